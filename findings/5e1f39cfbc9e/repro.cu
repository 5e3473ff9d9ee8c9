// ptxas: copysign.f32 then and.b32 gives a wrong result.
//
//     nvcc -o repro repro.cu && ./repro
//
// Exit status: 1 if the bug shows, 0 if it does not, 3 if the test cannot run here.
// `./repro 'OPTIONS'` compiles the kernel with other options. In the environment:
//     REPRO_NVRTC       the path of the libnvrtc.so to test
//     REPRO_TIME_LIMIT  the seconds after which it counts as a hang
//     REPRO_NO_FORK     if set, all runs in one process, as a debugger likes
#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>
#include <string>
#include <vector>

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
    "// in: cb0dec87 0\n"
    "// expect: c0700000\n"
    "extern \"C\" __global__ void k(const unsigned *in, unsigned *out) {\n"
    "    unsigned t = threadIdx.x;\n"
    "    out[t] = __float_as_uint(copysignf(-3.75f, copysignf(__uint_as_float(in[t * 2]), __uint_as_float(in[t * 2])))) + in[t * 2 + 1];\n"
    "}\n";

static const char OPTIONS[] = "-arch=sm_90";
static const char VERSION[] = "13.0.88";
enum { PTX_IS_WRONG = 0 };
enum { FAILS_TO_COMPILE = 0, HANG_SECONDS = 0, USES_TEXTURE = 0 };
enum { IN_WORDS = 2, OUT_WORDS = 1 };
static const unsigned BLOCK[3] = {1, 1, 1}, GRID[3] = {1, 1, 1};
static const unsigned INPUT[IN_WORDS] = {
    0xcb0dec87, 0x00000000,
};
static const unsigned EXPECTED[OUT_WORDS] = {
    0xc0700000,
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

// Both libraries are opened at run time, so any NVRTC can be tried, and compiling needs no GPU.
static void *nvrtc, *driver;

static void *find(void *library, const char *name) {
    void *function = dlsym(library, name);
    if (!function)
        finish(CANNOT_RUN, "the library has no %s", name);
    return function;
}

static void need(int status, const char *what) {
    if (status != 0)
        finish(CANNOT_RUN, "%s gave error %d", what, status);
}

#define QUOTED(name) #name
#define NVRTC(function) ((decltype(&function))find(nvrtc, QUOTED(function)))
#define DRIVER(function) ((decltype(&function))find(driver, QUOTED(function)))
#define NEED(call) need(call, #call)

// Returns its major version.
static int open_nvrtc(void) {
    char same_major[32];
    snprintf(same_major, sizeof same_major, "libnvrtc.so.%d", atoi(VERSION));
    const char *chosen = getenv("REPRO_NVRTC");
    const char *names[] = {same_major, "libnvrtc.so", "/usr/local/cuda/lib64/libnvrtc.so", "libnvrtc.so.13",
                           "libnvrtc.so.12"};
    for (size_t i = 0; i < sizeof names / sizeof *names && !nvrtc; i++)
        nvrtc = dlopen(chosen ? chosen : names[i], RTLD_NOW);
    if (!nvrtc)
        finish(CANNOT_RUN, "cannot load NVRTC (%s); set REPRO_NVRTC to the path of a libnvrtc.so", dlerror());
    int major, minor;
    NEED(NVRTC(nvrtcVersion)(&major, &minor));
    printf("NVRTC %d.%d; the bug was seen on %s\n", major, minor, VERSION);
    return major;
}

// Returns the GPU's architecture: 90 for sm_90.
static int open_gpu(void) {
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver)
        finish(CANNOT_RUN, "there is no NVIDIA driver (%s)", dlerror());
    CUdevice device;
    CUcontext context;
    char name[256];
    int major, minor;
    NEED(DRIVER(cuInit)(0));
    NEED(DRIVER(cuDeviceGet)(&device, 0));
    NEED(DRIVER(cuDeviceGetName)(name, sizeof name, device));
    NEED(DRIVER(cuDeviceGetAttribute)(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    NEED(DRIVER(cuDeviceGetAttribute)(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    NEED(DRIVER(cuDevicePrimaryCtxRetain)(&context, device));
    NEED(DRIVER(cuCtxSetCurrent)(context));
    printf("GPU: %s, sm_%d%d\n", name, major, minor);
    return 10 * major + minor;
}

// Splits at spaces; double quotes keep an option together.
static std::vector<std::string> split(const char *text) {
    std::vector<std::string> words(1);
    for (bool quoted = false; *text; text++) {
        if (*text == '"')
            quoted = !quoted;
        else if (*text != ' ' || quoted)
            words.back() += *text;
        else if (!words.back().empty())
            words.emplace_back();
    }
    if (words.back().empty())
        words.pop_back();
    return words;
}

static nvrtcProgram compile(const char *options) {
    std::vector<std::string> words = split(options);
    if (open_nvrtc() >= 13)
        words.push_back("--no-cache");
    std::vector<const char *> arguments;
    for (const std::string &word : words)
        arguments.push_back(word.c_str());
    nvrtcProgram program;
    NEED(NVRTC(nvrtcCreateProgram)(&program, SOURCE, "kernel.cu", 0, NULL, NULL));
    *stage = COMPILING;
    nvrtcResult status = NVRTC(nvrtcCompileProgram)(program, (int)arguments.size(), arguments.data());
    *stage = STARTING;
    if (status == NVRTC_SUCCESS)
        return program;
    size_t size;
    NEED(NVRTC(nvrtcGetProgramLogSize)(program, &size));
    std::string log(size, '\0');
    NEED(NVRTC(nvrtcGetProgramLog)(program, &log[0]));
    printf("%s\n", log.c_str());
    bool is_trouble = status == NVRTC_ERROR_INVALID_OPTION || status == NVRTC_ERROR_OUT_OF_MEMORY ||
                      status == NVRTC_ERROR_BUILTIN_OPERATION_FAILURE;
    finish(FAILS_TO_COMPILE && !is_trouble ? BUG : CANNOT_RUN, "%s", NVRTC(nvrtcGetErrorString)(status));
}

// Replaces the number that follows `prefix` at the start of a line with `label`, if it is above `most`.
static void relabel(std::string &ptx, const std::string &prefix, double most, const std::string &label) {
    size_t at = ptx.find("\n" + prefix);
    if (at == std::string::npos)
        return;
    at += 1 + prefix.size();
    if (atof(&ptx[at]) > most)
        ptx.replace(at, ptx.find_first_of(" ,\n", at) - at, label);
}

// Assembles the PTX unoptimised, so that a wrong result is the PTX's own. PTX for a newer GPU or driver is
// relabelled for this one, which is sound as long as it uses no newer instruction; if it does, it is refused.
static CUmodule load_ptx(std::string ptx, int architecture) {
    int driver_version;
    NEED(DRIVER(cuDriverGetVersion)(&driver_version));
    int ptx_major = driver_version / 1000 - 4; // CUDA 13.0 reads PTX 9.0
    relabel(ptx, ".target sm_", architecture, std::to_string(architecture));
    CUjit_option option = CU_JIT_OPTIMIZATION_LEVEL;
    void *level = NULL;
    CUmodule module;
    if (DRIVER(cuModuleLoadDataEx)(&module, ptx.c_str(), 1, &option, &level) == CUDA_SUCCESS)
        return module;
    relabel(ptx, ".version ", ptx_major, std::to_string(ptx_major) + ".0");
    NEED(DRIVER(cuModuleLoadDataEx)(&module, ptx.c_str(), 1, &option, &level));
    return module;
}

static CUmodule load(nvrtcProgram program, const char *options, int architecture) {
    size_t size;
    NEED(NVRTC(nvrtcGetCUBINSize)(program, &size));
    if (PTX_IS_WRONG || size == 0) {
        NEED(NVRTC(nvrtcGetPTXSize)(program, &size));
        std::string ptx(size, '\0');
        NEED(NVRTC(nvrtcGetPTX)(program, &ptx[0]));
        return load_ptx(ptx, architecture);
    }
    std::vector<char> cubin(size);
    NEED(NVRTC(nvrtcGetCUBIN)(program, cubin.data()));
    void *image = cubin.data();
    if (strstr(options, "-rdc=true") || strstr(options, "--relocatable-device-code=true")) {
        CUlinkState link;
        NEED(DRIVER(cuLinkCreate)(0, NULL, NULL, &link));
        NEED(DRIVER(cuLinkAddData)(link, CU_JIT_INPUT_CUBIN, image, size, "kernel", 0, NULL, NULL));
        NEED(DRIVER(cuLinkComplete)(link, &image, &size));
    }
    CUmodule module;
    CUresult status = DRIVER(cuModuleLoadData)(&module, image);
    if (status == CUDA_ERROR_NO_BINARY_FOR_GPU)
        finish(CANNOT_RUN, "the code is for another GPU; give the options again, with -arch=sm_%d", architecture);
    need(status, "cuModuleLoadData");
    return module;
}

static CUdeviceptr upload(const void *words, size_t size) {
    CUdeviceptr memory;
    NEED(DRIVER(cuMemAlloc)(&memory, size));
    NEED(DRIVER(cuMemcpyHtoD)(memory, words, size));
    return memory;
}

static CUtexObject make_texture(void) {
    CUDA_RESOURCE_DESC resource = {};
    resource.resType = CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear.devPtr = upload(INPUT, sizeof INPUT);
    resource.res.linear.format = CU_AD_FORMAT_UNSIGNED_INT32;
    resource.res.linear.numChannels = 1;
    resource.res.linear.sizeInBytes = sizeof INPUT;
    CUDA_TEXTURE_DESC reading = {};
    reading.flags = CU_TRSF_READ_AS_INTEGER;
    CUtexObject texture;
    NEED(DRIVER(cuTexObjectCreate)(&texture, &resource, &reading, NULL));
    return texture;
}

static void compile_and_run(const char *options) {
    nvrtcProgram program = compile(options);
    if (FAILS_TO_COMPILE)
        finish(PASSED, "the kernel compiled");
    CUmodule module = load(program, options, open_gpu());
    CUfunction kernel;
    NEED(DRIVER(cuModuleGetFunction)(&kernel, module, "k"));
    CUdeviceptr in = upload(INPUT, sizeof INPUT), memory = upload(guarded, sizeof guarded);
    CUdeviceptr out = memory + GUARD_WORDS * sizeof *guarded;
    CUtexObject texture = USES_TEXTURE ? make_texture() : 0;
    void *arguments[] = {&in, &out, &texture};
    *stage = RUNNING;
    NEED(DRIVER(cuLaunchKernel)(kernel, GRID[0], GRID[1], GRID[2], BLOCK[0], BLOCK[1], BLOCK[2], 0, NULL,
                                arguments, NULL));
    CUresult status = DRIVER(cuMemcpyDtoH)(guarded, memory, sizeof guarded);
    if (status == CUDA_ERROR_ILLEGAL_ADDRESS || status == CUDA_ERROR_LAUNCH_TIMEOUT ||
        (status >= CUDA_ERROR_HARDWARE_STACK_ERROR && status <= CUDA_ERROR_LAUNCH_FAILED)) {
        const char *name = "an error";
        DRIVER(cuGetErrorName)(status, &name);
        finish(BUG, "the kernel faulted with %s", name);
    }
    need(status, "reading the output");
}
