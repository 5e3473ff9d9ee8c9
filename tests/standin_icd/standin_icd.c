// An ICD that is POCL with planted faults. It hands out POCL's platform, after putting its own functions into
// POCL's dispatch table. Each fault is an environment variable, and strikes when the source holds the
// variable's text; an empty text is in every source.
//
//     STANDIN_ICD_CRASH     an assertion fails         STANDIN_ICD_REJECT    the build fails
//     STANDIN_ICD_SEGV      SIGSEGV, with no message   STANDIN_ICD_MEMORY    memory grows without end
//     STANDIN_ICD_EXIT      exit(1), as LLVM does      STANDIN_ICD_CHATTER   megabytes on both streams
//     STANDIN_ICD_HANG      a busy loop                STANDIN_ICD_NO_SPACE  the disk seems full
//     STANDIN_ICD_BLOCK     a deadlock                 STANDIN_ICD_KILL      SIGKILL, as from outside
//     STANDIN_ICD_LITTER    a file is left in the current folder
//     STANDIN_ICD_STALE     the build fails, unless it is the first of its process
//     STANDIN_ICD_LATE_SEGV SIGSEGV in the library, at the launch
//     STANDIN_ICD_LAUNCH    the kernel runs, and its event says that it failed
//
//     STANDIN_ICD_REWRITE           lines of OLD=>NEW: each OLD in the source becomes NEW
//     STANDIN_ICD_OPTIMISED_ONLY    if set, -cl-opt-disable cures all of the above
//     STANDIN_ICD_UNOPTIMISED_ONLY  if set, they need it
//     STANDIN_ICD_PROBE             CRASH, HANG or another of the faults, on being asked for the platform
//     STANDIN_ICD_IL                the SPIR-V that it takes. A module is four bytes and then source
//     STANDIN_ICD_PLATFORM          the name of the platform
//     STANDIN_ICD_VERSION           the version to report; `answers` has the other facts of a device
//     STANDIN_ICD_CACHE             a folder where POCL keeps its kernels from one process to the next
//     STANDIN_ICD_FILE              more settings, as lines like VERSION=5.0, read when a process starts
//     STANDIN_ICD_REAL              the library to stand in for, if not that of the installed pocl.icd
#include "util/files.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static cl_icd_dispatch real;
static cl_platform_id platform;
static unsigned builds;
static char *last_source; // a worker builds each program as soon as it has made it

static const char *setting(const char *name) {
    char variable[64];
    REQUIRE(snprintf(variable, sizeof variable, "STANDIN_ICD_%s", name) < (int)sizeof variable);
    return getenv(variable);
}

static void say(const char *text) {
    (void)fputs(text, stderr);
}

static void crash(void) {
    say("standin: lib/Transforms/Planted.cpp:42: void planted::run(Function &): Assertion `Depth < Limit && "
        "\"planted fault\"' failed.\n");
    abort();
}

// A real fault, since LLVM's handler returns from a signal that is only raised.
static void segv(void) {
    volatile char *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *page = 0;
}

static void leave(void) {
    say("LLVM ERROR: Cannot select: planted node\n");
    _exit(1);
}

static void hang(void) {
    for (volatile unsigned spins = 0;;)
        spins = spins + 1;
}

static void block(void) {
    for (;;)
        pause();
}

static void eat_memory(void) {
    for (;;) {
        (void)mmap(NULL, 4 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        usleep(1000);
    }
}

static void chatter(void) {
    for (int i = 0; i < 30000; i++) {
        (void)fprintf(stderr, "remark %d: \033[31m<b>\xff of no importance whatever\n", i);
        printf("note %d\n", i);
    }
}

static void litter(void) {
    REQUIRE(file_write("litter.dot", "", 0, NULL));
    say("standin: wrote litter.dot\n");
}

static void no_space(void) {
    say("LLVM ERROR: IO failure on output stream: No space left on device\n");
    abort();
}

static void be_killed(void) {
    (void)raise(SIGKILL);
}

static const struct {
    const char *name;
    void (*strike)(void);
} faults[] = {
    {"LITTER", litter},     {"CHATTER", chatter}, {"CRASH", crash}, {"SEGV", segv},
    {"EXIT", leave},        {"HANG", hang},       {"BLOCK", block}, {"MEMORY", eat_memory},
    {"NO_SPACE", no_space}, {"KILL", be_killed},
};

static bool is_due(const char *fault) {
    return setting(fault) && strstr(last_source, setting(fault));
}

static void replace_all(Buffer *text, const char *old, const char *new) {
    Buffer result = {0};
    const char *rest = buffer_text(text);
    for (const char *at; *old && (at = strstr(rest, old)); rest = at + strlen(old))
        buffer_printf(&result, "%.*s%s", (int)(at - rest), rest, new);
    buffer_puts(&result, rest);
    buffer_free(text);
    *text = result;
}

// The options are not known yet, so the program holds both texts, and the build chooses.
static void add_rewritten(Buffer *source, const char *rules) {
    Buffer rewritten = {0};
    buffer_puts(&rewritten, last_source);
    char *copy = checked_strdup(rules), *rest = NULL;
    for (char *rule = strtok_r(copy, "\n", &rest); rule; rule = strtok_r(NULL, "\n", &rest)) {
        char *arrow = strstr(rule, "=>");
        REQUIRE(arrow);
        *arrow = '\0';
        replace_all(&rewritten, rule, arrow + 2);
    }
    buffer_truncate(source, 0);
    buffer_printf(source, "#ifdef STANDIN_FAULTY\n%s\n#else\n%s\n#endif\n", buffer_text(&rewritten),
                  last_source);
    buffer_free(&rewritten);
    free(copy);
}

static cl_program create_program(cl_context context, cl_uint count, const char **texts, const size_t *lengths,
                                 cl_int *status) {
    Buffer source = {0};
    for (cl_uint i = 0; i < count; i++)
        buffer_append(&source, texts[i], lengths && lengths[i] ? lengths[i] : strlen(texts[i]));
    free(last_source);
    last_source = checked_strdup(buffer_text(&source));
    if (setting("REWRITE"))
        add_rewritten(&source, setting("REWRITE"));
    const char *text = buffer_text(&source);
    cl_program program = real.clCreateProgramWithSource(context, 1, &text, NULL, status);
    buffer_free(&source);
    return program;
}

static cl_program create_with_il(cl_context context, const char *module, size_t size, cl_int *status) {
    return create_program(context, 1, (const char *[]){module + 4}, (size_t[]){size - 4}, status);
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *data) {
    options = options ? options : "";
    bool faulty = !setting(strstr(options, "-cl-opt-disable") ? "OPTIMISED_ONLY" : "UNOPTIMISED_ONLY");
    for (size_t i = 0; faulty && i < COUNT_OF(faults); i++)
        if (is_due(faults[i].name))
            faults[i].strike();
    bool is_first = builds++ == 0;
    if (faulty && (is_due("REJECT") || (is_due("STALE") && !is_first))) {
        say("error: planted rejection\n");
        return CL_BUILD_PROGRAM_FAILURE;
    }
    Buffer all = {0};
    buffer_printf(&all, "%s%s", options, faulty ? " -DSTANDIN_FAULTY" : "");
    cl_int status = real.clBuildProgram(program, count, devices, buffer_text(&all), notify, data);
    buffer_free(&all);
    return status;
}

// What a setting of each name answers: text, or `count` numbers of `width` bytes.
static const struct {
    const char *name;
    cl_device_info key;
    size_t width, count;
} answers[] = {
    {"VERSION", CL_DRIVER_VERSION, 0, 0},
    {"IL", 0x105b, 0, 0}, // CL_DEVICE_IL_VERSION
    {"PROFILE", CL_DEVICE_PROFILE, 0, 0},
    {"EXTENSIONS", CL_DEVICE_EXTENSIONS, 0, 0},
    {"C_VERSION", CL_DEVICE_OPENCL_C_VERSION, 0, 0},
    {"LITTLE_ENDIAN", CL_DEVICE_ENDIAN_LITTLE, sizeof(cl_bool), 1},
    {"FLOATS", CL_DEVICE_SINGLE_FP_CONFIG, sizeof(cl_device_fp_config), 1},
    {"DOUBLES", CL_DEVICE_DOUBLE_FP_CONFIG, sizeof(cl_device_fp_config), 1},
    {"GROUP", CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t), 1},
    {"EXTENTS", CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof(size_t), 3},
    {"TYPE", CL_DEVICE_TYPE, sizeof(cl_device_type), 1},
    {"LOCAL_MEMORY", CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong), 1},
};

static cl_int get_device_info(cl_device_id device, cl_device_info key, size_t room, void *value,
                              size_t *size) {
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        char *text = answers[i].key == key ? (char *)setting(answers[i].name) : NULL;
        if (!text)
            continue;
        size_t width = answers[i].width, length = width ? width * answers[i].count : strlen(text) + 1;
        if (size)
            *size = length;
        if (value && room < length)
            return CL_INVALID_VALUE;
        for (size_t at = 0; value && at < length; at += width ? width : length) {
            uint64_t number = width ? strtoull(text, &text, 0) : 0;
            memcpy((char *)value + at, width ? (void *)&number : text, width ? width : length);
        }
        return CL_SUCCESS;
    }
    return real.clGetDeviceInfo(device, key, room, value, size);
}

static cl_int get_platform_info(cl_platform_id id, cl_platform_info key, size_t room, void *value,
                                size_t *size) {
    const char *name = key == CL_PLATFORM_NAME ? setting("PLATFORM") : NULL;
    if (!name || !value || room <= strlen(name))
        return real.clGetPlatformInfo(id, key, room, value, size);
    memcpy(value, name, strlen(name) + 1);
    return CL_SUCCESS;
}

static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                             const size_t *global, const size_t *local, cl_uint waits,
                             const cl_event *awaited, cl_event *event) {
    if (is_due("LATE_SEGV"))
        segv();
    size_t threads = 1;
    char *extents = (char *)setting("EXTENTS");
    for (cl_uint axis = 0; local && axis < rank; threads *= local[axis++])
        if (extents && local[axis] > strtoull(extents, &extents, 0))
            return CL_INVALID_WORK_ITEM_SIZE;
    if (setting("GROUP") && threads > strtoull(setting("GROUP"), NULL, 0))
        return CL_INVALID_WORK_GROUP_SIZE;
    return real.clEnqueueNDRangeKernel(queue, kernel, rank, offset, global, local, waits, awaited, event);
}

static cl_int get_event_info(cl_event event, cl_event_info key, size_t room, void *value, size_t *size) {
    cl_int status = real.clGetEventInfo(event, key, room, value, size);
    if (status == CL_SUCCESS && value && key == CL_EVENT_COMMAND_EXECUTION_STATUS && is_due("LAUNCH"))
        *(cl_int *)value = -1;
    return status;
}

static void *open_real_library(void) {
    if (setting("REAL"))
        return dlopen(setting("REAL"), RTLD_LAZY);
    Buffer name = {0};
    void *library = NULL;
    if (file_read("/etc/OpenCL/vendors/pocl.icd", 4096, &name, NULL) && name.length) {
        name.data[strcspn(name.data, "\n")] = '\0';
        library = dlopen(name.data, RTLD_LAZY);
    }
    buffer_free(&name);
    return library;
}

static void read_settings_file(void) {
    Buffer text = {0};
    if (!setting("FILE") || !file_read(setting("FILE"), 4096, &text, NULL))
        return;
    Arena arena = {0};
    char *rest = NULL;
    for (char *line = strtok_r(text.data, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *value = strchr(line, '=');
        REQUIRE(value);
        *value++ = '\0';
        REQUIRE(setenv(arena_format(&arena, "STANDIN_ICD_%s", line), value, 1) == 0);
    }
    arena_free(&arena);
    buffer_free(&text);
}

static bool take_over(void) {
    read_settings_file();
    for (size_t i = 0; setting("PROBE") && i < COUNT_OF(faults); i++)
        if (strcmp(setting("PROBE"), faults[i].name) == 0)
            faults[i].strike();
    // A limit on LLVM's passes is no part of the cache's key.
    if (setting("CACHE") && !getenv("LANESMITH_LLVM_OPTION"))
        REQUIRE(setenv("POCL_KERNEL_CACHE", "1", 1) == 0 &&
                setenv("POCL_CACHE_DIR", setting("CACHE"), 1) == 0);
    void *library = open_real_library();
    void *(*find)(const char *) =
        library ? (void *(*)(const char *))dlsym(library, "clGetExtensionFunctionAddress") : NULL;
    if (!find ||
        ((clIcdGetPlatformIDsKHR_fn)find("clIcdGetPlatformIDsKHR"))(1, &platform, NULL) != CL_SUCCESS)
        return false;
    cl_icd_dispatch *table = *(cl_icd_dispatch **)platform;
    size_t used = offsetof(cl_icd_dispatch, clSetDefaultDeviceCommandQueue),
           into_page = (uintptr_t)table % (size_t)getpagesize();
    REQUIRE(mprotect((char *)table - into_page, into_page + used, PROT_READ | PROT_WRITE) == 0);
    memcpy(&real, table, used);
    table->clCreateProgramWithSource = create_program;
    if (setting("IL"))
        table->clCreateProgramWithIL = (void *)create_with_il;
    table->clBuildProgram = build_program;
    table->clGetPlatformInfo = get_platform_info;
    table->clGetDeviceInfo = get_device_info;
    table->clEnqueueNDRangeKernel = enqueue_kernel;
    table->clGetEventInfo = get_event_info;
    return true;
}

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    if (!platform && !take_over())
        return CL_PLATFORM_NOT_FOUND_KHR;
    if (room && platforms)
        platforms[0] = platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *name) {
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)get_platforms;
    return strcmp(name, "clGetPlatformInfo") == 0 ? (void *)get_platform_info : NULL;
}
