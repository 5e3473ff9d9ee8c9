// Runs a kernel that was built as a shared library: runner LIBRARY LAUNCH OUTPUT WAVE_SIZE.
//
// LAUNCH holds 32-bit words: the block, the grid, the lengths of `in` and `out`, then `in`. Each thread is a
// fiber that runs alone up to its next barrier or wave operation, last thread first: a schedule as far from
// the evaluator's lockstep as any. Groups run one after another, so shared memory can be static.
#include "host.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

enum { STACK_BYTES = 1 << 20, CPU_SECONDS = 60 };

typedef struct {
    ucontext_t context;
    unsigned long site; // of the barrier that it waits at; 0 once it has returned
    int is_in_wave;     // it waits for its wave instead, with `value`
    unsigned value;
} Fiber;

static struct {
    HostIds block, grid;
    unsigned in_count, out_count;
} launch;
static unsigned *in, *out;
static void (*entry)(const unsigned *, unsigned *, void *);
static ucontext_t scheduler;
static Fiber *fibers;
static HostWave *waves;
static unsigned thread, group, wave_size;

static void need(int holds, const char *complaint) {
    if (holds)
        return;
    (void)fprintf(stderr, "runner: error: %s\n", complaint);
    _Exit(1);
}

static HostIds split(unsigned id, HostIds sizes) {
    return (HostIds){id % sizes.x, id / sizes.x % sizes.y, id / sizes.x / sizes.y};
}

HostIds host_local_id(void) {
    return split(thread, launch.block);
}

HostIds host_group_id(void) {
    return split(group, launch.grid);
}

HostIds host_block_size(void) {
    return launch.block;
}

void host_barrier(unsigned long site) {
    fibers[thread].site = site;
    need(swapcontext(&fibers[thread].context, &scheduler) == 0, "swapcontext failed");
}

unsigned host_lane(void) {
    return thread % wave_size;
}

const HostWave *host_wave(unsigned value) {
    fibers[thread].is_in_wave = 1;
    fibers[thread].value = value;
    need(swapcontext(&fibers[thread].context, &scheduler) == 0, "swapcontext failed");
    return &waves[thread / wave_size];
}

unsigned host_texel(int index, int slack) {
    need(index >= 0 && (unsigned)index < launch.in_count + (unsigned)slack, "a texture read is out of range");
    return (unsigned)index < launch.in_count ? in[index] : 0;
}

void host_require(int is_in_domain) {
    need(is_in_domain, "an operand is outside a builtin's domain");
}

static void run_thread(void) {
    entry(in, out, NULL);
    fibers[thread].site = 0;
}

// Lets the threads that wait for their waves go on, and returns whether there were any.
static int run_waves(unsigned threads) {
    int any = 0;
    for (unsigned i = 0; i < threads; i++) {
        HostWave *wave = &waves[i / wave_size];
        if (i % wave_size == 0)
            *wave = (HostWave){.size = wave_size};
        wave->active |= (unsigned long)fibers[i].is_in_wave << i % wave_size;
        wave->values[i % wave_size] = fibers[i].value;
    }
    for (thread = threads; thread-- > 0;) {
        if (!fibers[thread].is_in_wave)
            continue;
        any = 1;
        fibers[thread].is_in_wave = 0;
        need(swapcontext(&scheduler, &fibers[thread].context) == 0, "swapcontext failed");
    }
    return any;
}

static void run_group(unsigned threads, char *stacks) {
    for (unsigned i = 0; i < threads; i++) {
        ucontext_t *context = &fibers[i].context;
        need(getcontext(context) == 0, "getcontext failed");
        context->uc_stack = (stack_t){.ss_sp = stacks + (size_t)i * STACK_BYTES, .ss_size = STACK_BYTES};
        context->uc_link = &scheduler;
        makecontext(context, run_thread, 0);
    }
    do {
        for (thread = threads; thread-- > 0;)
            need(swapcontext(&scheduler, &fibers[thread].context) == 0, "swapcontext failed");
        while (run_waves(threads))
            continue;
        for (unsigned i = 0; i < threads; i++)
            need(fibers[i].site == fibers[0].site, "part of a group misses a barrier");
    } while (fibers[0].site);
}

int main(int argc, char **argv) {
    need(argc == 5, "usage: runner LIBRARY LAUNCH OUTPUT WAVE_SIZE");
    wave_size = (unsigned)strtoul(argv[4], NULL, 10);
    need(setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS}) == 0, "setrlimit failed");
    void *library = dlopen(argv[1], RTLD_NOW);
    need(library != NULL, dlerror());
    *(void **)&entry = dlsym(library, "k");
    FILE *input = fopen(argv[2], "rb"), *output = fopen(argv[3], "wb");
    need(entry && input && output && fread(&launch, sizeof launch, 1, input) == 1, "cannot read the launch");

    unsigned threads = launch.block.x * launch.block.y * launch.block.z;
    in = calloc(launch.in_count, sizeof *in);
    out = calloc(launch.out_count, sizeof *out);
    fibers = calloc(threads, sizeof *fibers);
    waves = calloc(threads / wave_size + 1, sizeof *waves);
    char *stacks = mmap(NULL, (size_t)threads * STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    need(in && out && fibers && waves && stacks != MAP_FAILED, "out of memory");
    need(fread(in, sizeof *in, launch.in_count, input) == launch.in_count, "cannot read the input");
    for (group = launch.grid.x * launch.grid.y * launch.grid.z; group-- > 0;)
        run_group(threads, stacks);
    need(fwrite(out, sizeof *out, launch.out_count, output) == launch.out_count && fclose(output) == 0,
         "cannot write the output");
    _Exit(0);
}
