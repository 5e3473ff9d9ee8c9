// POCL: subgroup.reduce crashes the kernel.
//
//     cc -o repro repro.c -lOpenCL && ./repro
//
// Exit status: 1 if the bug shows, 0 if it does not, 3 if the test cannot run here.
// `./repro 'OPTIONS'` compiles the kernel with other options. In the environment:
//     REPRO_PLATFORM    a part of the name of the OpenCL platform to test
//     REPRO_TIME_LIMIT  the seconds after which it counts as a hang
//     REPRO_NO_FORK     if set, all runs in one process, as a debugger likes
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const char SOURCE[] =
    "// block: 1\n"
    "// options: -cl-std=CL3.0\n"
    "// in: 0 0\n"
    "// expect: 0\n"
    "#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n"
    "\n"
    "kernel void k(global const uint *in, global uint *out) {\n"
    "    local uint s0;\n"
    "    uint t = get_local_id(0);\n"
    "    s0 = in[t * 2];\n"
    "    out[t] = s0;\n"
    "    { uint w = sub_group_reduce_add(in[t * 2 + 1]); if (get_sub_group_local_id() == 0) atomic_add(&s0, w); }\n"
    "}\n";

static const char OPTIONS[] = "-cl-std=CL3.0";
static const char VERSION[] = "5.0";
static const char PLATFORM[] = "Portable Computing Language";
static const char DEVICE[] = "cpu-skylake-avx512-AMD EPYC";
enum { FAILS_TO_COMPILE = 0, HANG_SECONDS = 0, USES_TEXTURE = 0 };
enum { IN_WORDS = 2, OUT_WORDS = 1 };
static const unsigned BLOCK[3] = {1, 1, 1}, GRID[3] = {1, 1, 1};
static const unsigned INPUT[IN_WORDS] = {
    0x00000000, 0x00000000,
};
static const unsigned EXPECTED[OUT_WORDS] = {
    0x00000000,
};

// ---- The rest is the same for any kernel. ----

enum { PASSED = 0, BUG = 1, CANNOT_RUN = 3 };
enum { STARTING, COMPILING, RUNNING, FINISHED };
enum { GUARD_WORDS = 1024, MOST_SHOWN = 16, PATIENCE_SECONDS = 300 };
#define GUARD 0xa5c3e187u

// How far the child process has got. The parent watches, to tell a crash or a hang.
static volatile int *stage;

// The output, between words that the kernel must leave alone.
static unsigned guarded[GUARD_WORDS + OUT_WORDS + GUARD_WORDS] __attribute__((aligned(4096)));
static unsigned *const output = guarded + GUARD_WORDS;

static void finish(int status, const char *format, ...) __attribute__((noreturn, format(printf, 2, 3)));
static void finish(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("%s: ", status == PASSED ? "PASS" : status == BUG ? "FAIL" : "CANNOT RUN");
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
    fflush(stdout);
    if (stage)
        *stage = FINISHED + status;
    _exit(status);
}

static void compare(void) {
    int wrong = 0;
    for (int i = -GUARD_WORDS; i < OUT_WORDS + GUARD_WORDS; i++)
        if ((i < 0 || i >= OUT_WORDS) && output[i] != GUARD)
            finish(BUG, "the kernel wrote to out[%d], outside its buffer", i);
    for (int i = 0; i < OUT_WORDS; i++)
        if (output[i] != EXPECTED[i] && wrong++ < MOST_SHOWN)
            printf("out[%d] is 0x%08x, expected 0x%08x\n", i, output[i], EXPECTED[i]);
    if (wrong)
        finish(BUG, "%d of %d output words are wrong", wrong, OUT_WORDS);
    finish(PASSED, "all %d output words are right", OUT_WORDS);
}

static void compile_and_run(const char *options);

static void watch(pid_t child) {
    const char *setting = getenv("REPRO_TIME_LIMIT");
    double limit = setting ? atof(setting) : HANG_SECONDS;
    int status = 0, seen = STARTING;
    for (double waited = 0; waitpid(child, &status, WNOHANG) == 0; waited += 0.01) {
        if (*stage != seen)
            waited = 0;
        seen = *stage;
        int is_hang = seen != STARTING && limit > 0;
        if (waited > (is_hang ? limit : (double)PATIENCE_SECONDS)) {
            kill(child, SIGKILL);
            waitpid(child, NULL, 0);
            finish(is_hang ? BUG : CANNOT_RUN, "still %s after %.0f s",
                   seen == STARTING ? "starting" : seen == COMPILING ? "compiling" : "running", waited);
        }
        usleep(10000);
    }
    if (*stage >= FINISHED)
        exit(*stage - FINISHED);
    const char *how = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the library called exit";
    if (*stage == STARTING || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL))
        finish(CANNOT_RUN, "the process ended early (%s)", how);
    finish(BUG, "crashed while %s (%s)", *stage == COMPILING ? "compiling" : "launching or running", how);
}

int main(int argc, char **argv) {
    const char *options = argc > 1 ? argv[1] : OPTIONS;
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc > 2)
        finish(CANNOT_RUN, "usage: %s ['COMPILER OPTIONS']", argv[0]);
    void *shared = mmap(NULL, sizeof *stage, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        finish(CANNOT_RUN, "out of memory");
    stage = (volatile int *)shared;
    for (int i = 0; i < GUARD_WORDS; i++)
        guarded[i] = output[OUT_WORDS + i] = GUARD;
    setenv("CUDA_CACHE_DISABLE", "1", 0);
    printf("Options: %s\n", *options ? options : "(none)");
    pid_t child = getenv("REPRO_NO_FORK") ? 0 : fork();
    if (child < 0)
        finish(CANNOT_RUN, "cannot start a process");
    if (child > 0)
        watch(child);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    compile_and_run(options);
    compare();
}

static void need(cl_int status, const char *what) {
    if (status != CL_SUCCESS)
        finish(CANNOT_RUN, "%s gave OpenCL error %d", what, status);
}

// The device of the named platform that is most like the one where the bug was seen.
static cl_device_id find_device(void) {
    const char *wanted = getenv("REPRO_PLATFORM") ? getenv("REPRO_PLATFORM") : PLATFORM;
    // NVIDIA's library is often installed with no .icd file to name it.
    if (strcasestr(wanted, "nvidia") && !getenv("OCL_ICD_VENDORS") &&
        access("/etc/OpenCL/vendors/nvidia.icd", F_OK) != 0) {
        setenv("OCL_ICD_VENDORS", "libnvidia-opencl.so.1", 0);
        setenv("OCL_ICD_FILENAMES", "libnvidia-opencl.so.1", 0);
    }
    cl_platform_id platforms[32];
    cl_uint platform_count = 0;
    clGetPlatformIDs(32, platforms, &platform_count);
    cl_device_id best = NULL;
    int best_score = -1;
    char chosen[2048] = "";
    for (cl_uint p = 0; p < platform_count && p < 32; p++) {
        char name[256] = "", version[512] = "";
        cl_device_id devices[32];
        cl_uint device_count = 0;
        clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof name, name, NULL);
        clGetPlatformInfo(platforms[p], CL_PLATFORM_VERSION, sizeof version, version, NULL);
        if (strcasestr(name, wanted))
            clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 32, devices, &device_count);
        for (cl_uint d = 0; d < device_count && d < 32; d++) {
            char device[256] = "", driver[256] = "";
            clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof device, device, NULL);
            clGetDeviceInfo(devices[d], CL_DRIVER_VERSION, sizeof driver, driver, NULL);
            int score = 4 * !strcmp(name, wanted) + 2 * !strncmp(driver, VERSION, strlen(VERSION)) +
                        !strcmp(device, DEVICE);
            if (score > best_score) {
                best = devices[d];
                best_score = score;
                snprintf(chosen, sizeof chosen, "Platform: %s, %s\nDevice: %s, driver %s", name, version,
                         device, driver);
            }
        }
    }
    if (!best)
        finish(CANNOT_RUN, "no OpenCL platform named \"%s\" has a device; set OCL_ICD_VENDORS to its .icd "
                           "file, or REPRO_PLATFORM to another name", wanted);
    printf("%s\nThe bug was seen on version %s\n", chosen, VERSION);
    return best;
}

static cl_kernel build(cl_context context, cl_device_id device, const char *options) {
    const char *source = SOURCE;
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    need(status, "clCreateProgramWithSource");
    *stage = COMPILING;
    status = clBuildProgram(program, 1, &device, options, NULL, NULL);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
        static char log[1 << 20];
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
        printf("%s\n", log);
        finish(FAILS_TO_COMPILE ? BUG : CANNOT_RUN, "the compiler rejected the kernel");
    }
    need(status, "clBuildProgram");
    cl_kernel kernel = clCreateKernel(program, "k", &status);
    if (status != CL_SUCCESS && FAILS_TO_COMPILE)
        finish(BUG, "clCreateKernel gave OpenCL error %d", status);
    need(status, "clCreateKernel");
    return kernel;
}

static void pass(cl_kernel kernel, cl_uint position, cl_mem memory) {
    need(memory ? clSetKernelArg(kernel, position, sizeof memory, &memory) : CL_INVALID_MEM_OBJECT,
         "making an argument");
}

// Input word i is channel i % 4 of pixel i / 4.
static cl_mem make_image(cl_context context) {
    static unsigned pixels[(IN_WORDS + 3) / 4][4];
    memcpy(pixels, INPUT, sizeof INPUT);
    cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT32};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = (IN_WORDS + 3) / 4};
    return clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, NULL);
}

static void compile_and_run(const char *options) {
    setenv("POCL_KERNEL_CACHE", "0", 0);
    setenv("NEO_CACHE_PERSISTENT", "0", 0);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 0);
    cl_device_id device = find_device();
    cl_int status;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    need(status, "clCreateContext");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    need(status, "clCreateCommandQueue");
    cl_kernel kernel = build(context, device, options);

    size_t out_size = sizeof guarded - GUARD_WORDS * sizeof *guarded;
    cl_mem out = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, out_size, output, NULL);
    pass(kernel, 0, clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof INPUT, (void *)INPUT, NULL));
    pass(kernel, 1, out);
    if (USES_TEXTURE)
        pass(kernel, 2, make_image(context));
    size_t local[3], global[3];
    cl_uint dimensions = 1;
    for (cl_uint i = 0; i < 3; i++) {
        local[i] = BLOCK[i];
        global[i] = (size_t)BLOCK[i] * GRID[i];
        if (global[i] > 1)
            dimensions = i + 1;
    }
    // Some runtimes make machine code only now, so a compiler's crash or hang can show here too.
    *stage = RUNNING;
    cl_event launch;
    need(clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, 0, NULL, &launch), "the launch");
    status = clFinish(queue);
    // A runtime may tell of a failed launch only through its event.
    if (status == CL_SUCCESS)
        need(clGetEventInfo(launch, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL),
             "clGetEventInfo");
    if (status == CL_SUCCESS)
        status = clEnqueueReadBuffer(queue, out, CL_TRUE, 0, out_size, output, 0, NULL, NULL);
    if (status != CL_SUCCESS)
        finish(status == CL_OUT_OF_HOST_MEMORY || status == CL_MEM_OBJECT_ALLOCATION_FAILURE ? CANNOT_RUN : BUG,
               "the kernel failed with OpenCL error %d", status);
}
