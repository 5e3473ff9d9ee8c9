// Runs a cubin, or PTX, through the CUDA driver. A context takes about a second and half a gigabyte, so these
// workers hold no compiler: a few of them serve every NVRTC version, and a compiler's crash costs none.
#include "exec/backend/cuda/driver.h"

#include "exec/backend/cuda/api.h"
#include "exec/worker/memory.h"
#include "exec/worker/worker.h"
#include "util/text.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdlib.h>

typedef struct {
#define FIELD(name, optional, parameters) int(*name) parameters; // NOLINT(bugprone-macro-parentheses)
    CUDA_DRIVER_FUNCTIONS(FIELD)
    void *context;
    uint64_t memory; // on the device; kept between jobs
    size_t memory_size;
    void *module; // the last job's, if that was one of a batch
    uint64_t batch;
} Gpu;

#define SYMBOL(name, optional, parameters) {#name, offsetof(Gpu, name), optional},
static const Symbol symbols[] = {CUDA_DRIVER_FUNCTIONS(SYMBOL)};

typedef struct {
    Worker *worker;
    Gpu *gpu;
    const Request *request;
    Reply *reply;
    void *module, *function;
    LaunchMemory memory;
    uint64_t *handles; // for each argument, its buffer's address or its texture object
} GpuRun;

static const char *status_name(const Gpu *gpu, int status) {
    const char *name = NULL;
    return gpu->cuGetErrorName(status, &name) == CUDA_SUCCESS && name ? name : "an unknown CUDA error";
}

// For a call whose failure cannot be the kernel's fault.
static bool require(const Gpu *gpu, int status, const char *call, Reply *reply) {
    return status == CUDA_SUCCESS ||
           reply_trouble(reply, status == CUDA_ERROR_OUT_OF_MEMORY ? TROUBLE_MEMORY : TROUBLE_DEVICE,
                         "%s from %s", status_name(gpu, status), call);
}
#define CALL(gpu, reply, name, ...) require(gpu, (gpu)->name(__VA_ARGS__), #name, reply)

static bool load_driver(Gpu *gpu, Reply *reply) {
    void *library = library_open("libcuda.so.1", reply);
    if (!library || !library_bind(library, symbols, COUNT_OF(symbols), gpu, reply))
        return false;
    int status = gpu->cuInit(0);
    reply->outcome.absent = status == CUDA_ERROR_NO_DEVICE || status == CUDA_ERROR_STUB_LIBRARY;
    return require(gpu, status, "cuInit", reply);
}

static Gpu *open_driver(Worker *worker, Reply *reply) {
    Gpu gpu = {0};
    if (!worker->state && load_driver(&gpu, reply))
        worker->state = memcpy(checked_calloc(1, sizeof gpu), &gpu, sizeof gpu);
    return worker->state;
}

bool gpu_is_exclusive(uint32_t device_index) {
    Gpu gpu = {0};
    int device, mode;
    return load_driver(&gpu, &(Reply){0}) && gpu.cuDeviceGet(&device, (int)device_index) == CUDA_SUCCESS &&
           gpu.cuDeviceGetAttribute(&mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, device) == CUDA_SUCCESS &&
           mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS;
}

// The API does not tell the driver's release, but its file is named after it: libcuda.so.580.95.05.
static const char *driver_release(Arena *arena, const Gpu *gpu, int cuda_version) {
    static const char stem[] = "libcuda.so.";
    const char *cuda = arena_format(arena, "CUDA %d.%d", cuda_version / 1000, cuda_version % 1000 / 10);
    Dl_info info;
    char *path = dladdr((void *)gpu->cuInit, &info) ? realpath(info.dli_fname, NULL) : NULL;
    const char *name = path ? strstr(path, stem) : NULL;
    if (name && strchr(name + strlen(stem), '.'))
        cuda = arena_format(arena, "%s (%s)", name + strlen(stem), cuda);
    free(path);
    return cuda;
}

static bool describe_device(const Gpu *gpu, DeviceFacts *facts, Reply *reply) {
    int device, major, minor, threads, shared;
    size_t memory;
    if (!CALL(gpu, reply, cuDeviceGet, &device, (int)facts->device_index) ||
        !CALL(gpu, reply, cuDeviceGetName, facts->name, (int)sizeof facts->name - 1, device) ||
        !CALL(gpu, reply, cuDeviceTotalMem_v2, &memory, device) ||
        !CALL(gpu, reply, cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
              device) ||
        !CALL(gpu, reply, cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
              device) ||
        !CALL(gpu, reply, cuDeviceGetAttribute, &threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
              device) ||
        !CALL(gpu, reply, cuDeviceGetAttribute, &shared, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK,
              device))
        return false;
    facts->arch = (uint32_t)(major * 10 + minor);
    facts->max_block = (uint32_t)threads;
    facts->max_shared = (uint64_t)shared;
    facts->memory = memory;
    return true;
}

static void probe(Arena *arena, const Gpu *gpu, Reply *reply) {
    int count, version;
    if (!CALL(gpu, reply, cuDriverGetVersion, &version) || !CALL(gpu, reply, cuDeviceGetCount, &count))
        return;
    for (int i = 0; i < count; i++) {
        DeviceFacts facts = {.device_index = (uint32_t)i, .cuda_version = (uint32_t)version, .is_gpu = true};
        COPY_TEXT(facts.driver, driver_release(arena, gpu, version));
        if (!describe_device(gpu, &facts, reply))
            return;
        buffer_append(&reply->parts[PART_OUTPUT], &facts, sizeof facts);
    }
}

static bool make_context(GpuRun *run) {
    Gpu *gpu = run->gpu;
    int device;
    uint32_t index = run->worker->spec.device_index;
    if (gpu->context || (CALL(gpu, run->reply, cuDeviceGet, &device, (int)index) &&
                         CALL(gpu, run->reply, cuDevicePrimaryCtxRetain, &gpu->context, device) &&
                         CALL(gpu, run->reply, cuCtxSetCurrent, gpu->context)))
        return true;
    run->reply->outcome.exclusive = gpu_is_exclusive(index);
    return false;
}

static bool make_texture(GpuRun *run, uint64_t address, size_t size, uint64_t *texture) {
    CudaResourceDescription resource;
    memset(&resource, 0, sizeof resource); // the reserved bytes of the union too
    resource.type = CU_RESOURCE_TYPE_LINEAR;
    resource.resource.linear.address = address;
    resource.resource.linear.format = CU_AD_FORMAT_UNSIGNED_INT32;
    resource.resource.linear.channels = 1;
    resource.resource.linear.size = size;
    CudaTextureDescription description = {.flags = CU_TRSF_READ_AS_INTEGER};
    return CALL(run->gpu, run->reply, cuTexObjectCreate, texture, &resource, &description, NULL);
}

static bool upload(GpuRun *run) {
    enum { LEAST_MEMORY = 4 << 20 };
    Gpu *gpu = run->gpu;
    const Launch *launch = &run->request->launch;
    run->memory = launch_memory_create(&run->worker->arena, launch);
    if (run->memory.size > gpu->memory_size) {
        if (gpu->memory_size && !CALL(gpu, run->reply, cuMemFree_v2, gpu->memory))
            return false;
        gpu->memory_size = MAX_OF(run->memory.size, (size_t)LEAST_MEMORY);
        if (!CALL(gpu, run->reply, cuMemAlloc_v2, &gpu->memory, gpu->memory_size))
            return false;
    }
    for (size_t i = 0; i < launch->arg_count; i++) {
        const LaunchArg *arg = &launch->args[i];
        uint64_t address = gpu->memory + run->memory.offsets[i];
        if (arg->kind == ARG_LOCAL)
            return reply_misuse(run->reply, "%s: CUDA has no local arguments", arg->name);
        if (arg->kind == ARG_BUFFER)
            run->handles[i] = address;
        if (arg->kind == ARG_TEXTURE && !make_texture(run, address, arg->size, &run->handles[i]))
            return false;
    }
    // Waiting here makes a GPU that is busy or lost show before the kernel can be blamed for it.
    return CALL(gpu, run->reply, cuMemcpyHtoD_v2, gpu->memory, run->memory.bytes, run->memory.size) &&
           require(gpu, gpu->cuCtxSynchronize(), "cuCtxSynchronize", run->reply);
}

static bool judge_load(GpuRun *run, int status) {
    switch (status) {
    case CUDA_ERROR_INVALID_PTX: return build_failed(run->reply);
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_INVALID_SOURCE:
    case CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND:
    case CUDA_ERROR_NOT_FOUND:
        return reply_verdict(run->reply, VERDICT_UNSUPPORTED, "the driver cannot load the code: %s",
                             status_name(run->gpu, status));
    default: return require(run->gpu, status, "loading the code", run->reply);
    }
}

static bool load_ptx(GpuRun *run) {
    uintptr_t level = 4;
    LIST_EACH(option, &run->request->options)
        if (text_starts_with(*option, "-Xptxas=-O"))
            level = strtoul(*option + strlen("-Xptxas=-O"), NULL, 10);
    // ptxas refuses to optimise code that was built for a debugger.
    const char *target = strstr(run->request->code, "\n.target ");
    if (target && memmem(target, 1 + strcspn(target + 1, "\n"), "debug", strlen("debug")))
        level = 0;
    char log[8192] = "";
    int keys[] = {CU_JIT_OPTIMIZATION_LEVEL, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {(void *)level, log, (void *)(sizeof log - 1)}; // NOLINT(performance-no-int-to-ptr)
    watchdog_enter(&run->worker->watchdog, PHASE_COMPILE);
    int status = run->gpu->cuModuleLoadDataEx(&run->module, run->request->code, COUNT_OF(keys), keys, values);
    buffer_puts(&run->reply->parts[PART_LOG], log);
    return judge_load(run, status);
}

// What -rdc=true makes must be linked first.
static bool load_relocatable(GpuRun *run, void *cubin) {
    Gpu *gpu = run->gpu;
    void *link, *linked;
    size_t size;
    if (!CALL(gpu, run->reply, cuLinkCreate_v2, 0, NULL, NULL, &link))
        return false;
    int status = gpu->cuLinkAddData_v2(link, CU_JIT_INPUT_CUBIN, cubin, run->request->code_size, "kernel", 0,
                                       NULL, NULL);
    if (status == CUDA_SUCCESS)
        status = gpu->cuLinkComplete(link, &linked, &size);
    if (status == CUDA_SUCCESS)
        status = gpu->cuModuleLoadDataEx(&run->module, linked, 0, NULL, NULL);
    bool loaded = judge_load(run, status);
    return CALL(gpu, run->reply, cuLinkDestroy, link) && loaded;
}

static bool load_module(GpuRun *run) {
    const Request *request = run->request;
    Gpu *gpu = run->gpu;
    void *kept = gpu->module;
    gpu->module = NULL;
    if (kept && gpu->batch == request->flags.batch) {
        run->module = kept;
        return true;
    }
    if (kept && !CALL(gpu, run->reply, cuModuleUnload, kept))
        return false;
    if (request->code_size < sizeof(Elf64_Ehdr) || memcmp(request->code, ELFMAG, SELFMAG) != 0)
        return load_ptx(run);
    Elf64_Ehdr *cubin = arena_copy(&run->worker->arena, request->code, request->code_size + 1, 1); // aligned
    if (cubin->e_type == ET_REL)
        return load_relocatable(run, cubin);
    return judge_load(run, run->gpu->cuModuleLoadDataEx(&run->module, cubin, 0, NULL, NULL));
}

// The driver reads as many bytes as the kernel wants, whatever it is given.
static bool check_parameters(GpuRun *run) {
    const Launch *launch = &run->request->launch;
    size_t count = 0, offset, size;
    for (; run->gpu->cuFuncGetParamInfo(run->function, count, &offset, &size) == CUDA_SUCCESS; count++) {
        const LaunchArg *arg = count < launch->arg_count ? &launch->args[count] : NULL;
        if (arg && size != (arg->kind == ARG_SCALAR ? arg->size : sizeof(uint64_t)))
            return reply_misuse(run->reply, "the argument %s does not fit its parameter of %zu bytes",
                                arg->name, size);
    }
    return count == launch->arg_count ||
           reply_misuse(run->reply, "the kernel has %zu parameters, and the launch %zu arguments", count,
                        launch->arg_count);
}

static bool find_function(GpuRun *run) {
    const char *entry = run->request->launch.entry;
    int status = run->gpu->cuModuleGetFunction(&run->function, run->module, entry);
    if (status == CUDA_ERROR_NOT_FOUND)
        return reply_misuse(run->reply, "the source has no kernel named %s", entry);
    return judge_load(run, status) &&
           (!run->request->flags.users_kernel || !run->gpu->cuFuncGetParamInfo || check_parameters(run));
}

static bool set_variables(GpuRun *run) {
    const Launch *launch = &run->request->launch;
    for (size_t i = 0; i < launch->variable_count; i++) {
        const LaunchArg *variable = &launch->variables[i];
        uint64_t address;
        size_t size;
        if (!run->gpu->cuModuleGetGlobal_v2 ||
            run->gpu->cuModuleGetGlobal_v2(&address, &size, run->module, variable->name) != CUDA_SUCCESS ||
            size < variable->size)
            return reply_misuse(run->reply, "the source has no variable %s of %zu bytes", variable->name,
                                variable->size);
        if (!CALL(run->gpu, run->reply, cuMemcpyHtoD_v2, address, variable->data, variable->size))
            return false;
    }
    return true;
}

static bool judge_run(GpuRun *run, int status) {
    const char *name = status == CUDA_SUCCESS ? "" : status_name(run->gpu, status);
    if (status == CUDA_ERROR_ILLEGAL_ADDRESS || status == CUDA_ERROR_ASSERT ||
        (status >= CUDA_ERROR_HARDWARE_STACK_ERROR && status <= CUDA_ERROR_LAUNCH_FAILED))
        return reply_verdict(run->reply, VERDICT_KERNEL_CRASH, "%s", name);
    if (status == CUDA_ERROR_LAUNCH_TIMEOUT)
        return reply_verdict(run->reply, VERDICT_KERNEL_HANG, "%s", name);
    if (status == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES || status == CUDA_ERROR_INVALID_VALUE)
        return reply_verdict(run->reply, VERDICT_UNSUPPORTED, "the launch is too big for the GPU: %s", name);
    return require(run->gpu, status, "the launch", run->reply);
}

static void launch_kernel(GpuRun *run) {
    Gpu *gpu = run->gpu;
    const Launch *launch = &run->request->launch;
    void **parameters = ARENA_ARRAY(&run->worker->arena, void *, launch->arg_count + 1);
    for (size_t i = 0; i < launch->arg_count; i++)
        parameters[i] = launch->args[i].kind == ARG_SCALAR ? (void *)launch->args[i].data : &run->handles[i];
    const uint32_t *grid = launch->grid, *block = launch->block;
    unsigned shared = (unsigned)launch->dynamic_shared;
    watchdog_enter(&run->worker->watchdog, PHASE_RUN);
    if (shared &&
        !judge_run(run, gpu->cuFuncSetAttribute(
                            run->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)shared)))
        return;
    if (judge_run(run, gpu->cuLaunchKernel(run->function, grid[0], grid[1], grid[2], block[0], block[1],
                                           block[2], shared, NULL, parameters, NULL)) &&
        judge_run(run, gpu->cuCtxSynchronize()) &&
        judge_run(run, gpu->cuMemcpyDtoH_v2(run->memory.bytes, gpu->memory, run->memory.size)))
        launch_memory_collect(&run->memory, launch, run->reply);
}

// After a fault every call fails, and the process is about to end anyway.
static void release(GpuRun *run) {
    bool *retire = &run->reply->outcome.retire;
    const Launch *launch = &run->request->launch;
    for (size_t i = 0; i < launch->arg_count && !*retire; i++)
        if (launch->args[i].kind == ARG_TEXTURE && run->handles[i])
            *retire = run->gpu->cuTexObjectDestroy(run->handles[i]) != CUDA_SUCCESS;
    if (run->module && run->request->flags.batch) {
        run->gpu->module = run->module;
        run->gpu->batch = run->request->flags.batch;
    } else if (run->module && !*retire)
        *retire = run->gpu->cuModuleUnload(run->module) != CUDA_SUCCESS;
}

static void gpu_serve(Worker *worker, const Request *request, Reply *reply) {
    GpuRun run = {.worker = worker, .gpu = open_driver(worker, reply), .request = request, .reply = reply};
    if (!run.gpu)
        return;
    if (request->flags.probe) {
        probe(&worker->arena, run.gpu, reply);
        return;
    }
    run.handles = ARENA_ARRAY(&worker->arena, uint64_t, request->launch.arg_count);
    if (make_context(&run) && upload(&run) && load_module(&run) && !request->flags.compile_only &&
        find_function(&run) && set_variables(&run))
        launch_kernel(&run);
    release(&run);
}

const WorkerType gpu_worker = {"gpu", gpu_serve, .environment = (const char *const[]){NO_CUDA_CACHE, NULL}};

void gpus_search(Discovery *discovery, const char *stem) {
    discovery_probe(discovery, (Probe){.type = &gpu_worker,
                                       .library = "libcuda.so.1",
                                       .origin = ORIGIN_GUESSED,
                                       .stems = {stem},
                                       .language = LANG_CUDA,
                                       .starts_gpu = true});
}

DeviceList gpus_found(const Discovery *discovery) {
    LIST_EACH(probe, &discovery->probes)
        if (probe->type == &gpu_worker)
            return devices_of(discovery->arena, &probe->answer.reply);
    return (DeviceList){0};
}
