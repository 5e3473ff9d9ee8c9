// Builds and runs an OpenCL kernel. On a CPU the kernel runs in this process, so its faults end the worker.
#include "exec/backend/cuda/driver.h"
#include "exec/backend/opencl/controls.h"
#include "exec/backend/opencl/pocl.h"
#include "exec/worker/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    Worker *worker;
    Arena *arena;
    OpenCl *cl;
    const Request *request;
    Reply *reply;
    bool is_pocl_cpu;
    cl_program program;
    cl_kernel kernel;
    cl_mem *objects; // for each argument
    cl_event event;
    LaunchMemory memory;
} ClRun;

// A relative folder is the user's, and the worker has left that. Options are one string, and not every
// runtime takes quotes in it, so a folder with a space or a quote in its name is reached through a link.
static const char *spell_include(ClRun *run, const char *folder, size_t index) {
    if (folder[0] != '/')
        folder = arena_format(run->arena, "%s/%s", run->cl->users_folder, folder);
    if (!strpbrk(folder, " \t\"'\\"))
        return arena_format(run->arena, "-I%s", folder);
    const char *link = arena_format(run->arena, "%s/include-%zu", run->worker->watchdog.folder, index);
    bool linked = (unlink(link) == 0 || errno == ENOENT) && symlink(folder, link) == 0;
    return arena_format(run->arena, linked ? "-I%s" : "\"-I%s\"", linked ? link : folder);
}

static const char *spell_option(ClRun *run, const char *option, size_t index) {
    if (strncmp(option, "-I", 2) == 0)
        return spell_include(run, option + 2, index);
    return strchr(option, ' ') ? arena_format(run->arena, "\"%s\"", option) : option;
}

static const char *join_options(ClRun *run) {
    const char *joined = "";
    for (size_t i = 0; i < run->request->options.count; i++)
        joined = arena_format(run->arena, "%s%s%s", joined, i ? " " : "",
                              spell_option(run, run->request->options.items[i], i));
    return joined;
}

static void fetch_log(ClRun *run) {
    const OpenCl *cl = run->cl;
    size_t size;
    if (cl->api.clGetProgramBuildInfo(run->program, cl->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) !=
        CL_SUCCESS)
        return;
    char *log = arena_alloc(run->arena, size + 1, 1);
    if (cl->api.clGetProgramBuildInfo(run->program, cl->device, CL_PROGRAM_BUILD_LOG, size, log, NULL) !=
        CL_SUCCESS)
        return;
    // POCL calls the source by the random name of its own copy.
    const char *copy = arena_format(run->arena, "%s/" POCL_FOLDER "/", run->worker->watchdog.folder);
    Buffer *into = &run->reply->parts[PART_LOG];
    for (char *at; (at = strstr(log, copy)); log = at + strlen(copy) + strcspn(at + strlen(copy), ": \n"))
        buffer_printf(into, "%.*s%s", (int)(at - log), log, run->request->file_name);
    buffer_puts(into, log);
}

// A module may use a version, an extension or a function that the runtime lacks, and that is no bug.
static bool refuse_spirv(ClRun *run, cl_int status) {
    static const char *const signs[] = {"extension",        "capability",
                                        "SPIR-V version",   "unimplemented function",
                                        "undefined symbol", "Cannot find symbol"};
    if (status == CL_OUT_OF_HOST_MEMORY)
        return opencl_require(status, "building SPIR-V", run->reply);
    OpenClError error = opencl_error(status);
    const char *lack = run->program ? NULL : error.name;
    for (size_t i = 0; i < COUNT_OF(signs) && !lack; i++)
        lack = strcasestr(buffer_text(&run->reply->parts[PART_LOG]), signs[i]);
    return lack ? reply_verdict(run->reply, VERDICT_UNSUPPORTED, "the runtime does not take this SPIR-V: %s",
                                lack)
                : build_failed(run->reply);
}

// Takes the program that the last job kept, if that was of the same batch.
static bool reuse_program(ClRun *run) {
    OpenCl *cl = run->cl;
    if (cl->program && cl->batch == run->request->flags.batch)
        run->program = cl->program;
    else if (cl->program)
        (void)cl->api.clReleaseProgram(cl->program); // a leak at worst, in a worker that is replaced in time
    cl->program = NULL;
    return run->program;
}

static bool build(ClRun *run) {
    typedef cl_program CreateWithIl(cl_context, const void *, size_t, cl_int *);
    const OpenCl *cl = run->cl;
    const char *source = run->request->code, *options = join_options(run);
    cl_int status;
    watchdog_enter(&run->worker->watchdog, PHASE_COMPILE);
    if (run->request->flags.is_spirv) {
        run->program = ((CreateWithIl *)cl->api.clCreateProgramWithIL)(cl->context, source,
                                                                       run->request->code_size, &status);
        if (status != CL_SUCCESS)
            return refuse_spirv(run, status);
    } else if (run->request->flags.is_compiled) {
        const unsigned char *binary = (const unsigned char *)source;
        size_t size = run->request->code_size + 1;
        run->program =
            cl->api.clCreateProgramWithBinary(cl->context, 1, &cl->device, &size, &binary, NULL, &status);
        if (status != CL_SUCCESS)
            return reply_misuse(run->reply, "the driver does not take this PTX as a binary");
    } else {
        run->program = cl->api.clCreateProgramWithSource(cl->context, 1, &source, NULL, &status);
    }
    if (!opencl_require(status, "clCreateProgramWithSource", run->reply))
        return false;
    status = cl->api.clBuildProgram(run->program, 1, &cl->device, options, NULL, NULL);
    fetch_log(run);
    if (status == CL_INVALID_BUILD_OPTIONS)
        return reply_misuse(run->reply, "the compiler refused the options %s", options);
    if (status != CL_SUCCESS && run->request->flags.is_spirv)
        return refuse_spirv(run, status);
    // NVIDIA's gives CL_INVALID_BINARY when ptxas fails.
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY)
        return build_failed(run->reply);
    return opencl_require(status, "clBuildProgram", run->reply);
}

// NVIDIA's binary is PTX. POCL generates machine code to answer.
static bool fetch_binary(ClRun *run) {
    const cl_icd_dispatch *api = &run->cl->api;
    size_t size = 0;
    cl_int status = api->clGetProgramInfo(run->program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    if (status == CL_SUCCESS && run->cl->facts.arch) {
        char *binary = arena_alloc(run->arena, size + 1, 1);
        status =
            api->clGetProgramInfo(run->program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL);
        buffer_puts(&run->reply->parts[PART_CODE], binary);
    }
    return opencl_require(status, "clGetProgramInfo", run->reply);
}

// Oclgrind must see the true end of a buffer.
static size_t size_with_guard(const ClRun *run, const LaunchArg *arg) {
    return arg->size + (run->request->flags.check ? 0 : GUARD_SIZE);
}

static cl_mem make_image(ClRun *run, const LaunchArg *arg, cl_int *status) {
    const size_t pixel_size = 4 * sizeof(uint32_t);
    cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT32};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D,
                           .image_width = (arg->size + pixel_size - 1) / pixel_size};
    void *pixels = arena_alloc(run->arena, shape.image_width, pixel_size);
    if (arg->data)
        memcpy(pixels, arg->data, arg->size);
    return run->cl->api.clCreateImage(run->cl->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format,
                                      &shape, pixels, status);
}

static bool make_objects(ClRun *run) {
    const OpenCl *cl = run->cl;
    const Launch *launch = &run->request->launch;
    // A CPU works in our memory, so the guard before a buffer counts there too.
    cl_mem_flags flags =
        cl->facts.is_cpu && !run->request->flags.check ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
    run->memory = launch_memory_create(run->arena, launch);
    for (size_t i = 0; i < launch->arg_count; i++) {
        const LaunchArg *arg = &launch->args[i];
        cl_int status = CL_SUCCESS;
        if (arg->kind == ARG_BUFFER)
            run->objects[i] =
                cl->api.clCreateBuffer(cl->context, CL_MEM_READ_WRITE | flags, size_with_guard(run, arg),
                                       run->memory.bytes + run->memory.offsets[i], &status);
        else if (arg->kind == ARG_TEXTURE)
            run->objects[i] = make_image(run, arg, &status);
        if (status == CL_INVALID_BUFFER_SIZE || status == CL_INVALID_IMAGE_SIZE ||
            status == CL_INVALID_OPERATION || status == CL_IMAGE_FORMAT_NOT_SUPPORTED)
            return reply_verdict(run->reply, VERDICT_UNSUPPORTED, "the device cannot hold %s (%s)", arg->name,
                                 opencl_error(status).name);
        if (!opencl_require(status, "making a buffer", run->reply))
            return false;
    }
    return true;
}

static bool has_kernel(ClRun *run, const char *name) {
    char names[4096] = "";
    cl_int status =
        run->cl->api.clGetProgramInfo(run->program, CL_PROGRAM_KERNEL_NAMES, sizeof names - 1, names, NULL);
    return status == CL_SUCCESS &&
           strstr(arena_format(run->arena, ";%s;", names), arena_format(run->arena, ";%s;", name));
}

static bool make_kernel(ClRun *run) {
    const cl_icd_dispatch *api = &run->cl->api;
    const Launch *launch = &run->request->launch;
    cl_int status;
    cl_uint count;
    run->kernel = api->clCreateKernel(run->program, launch->entry, &status);
    if (status == CL_INVALID_KERNEL_NAME && has_kernel(run, launch->entry))
        return reply_verdict(run->reply, VERDICT_COMPILER_CRASH,
                             "clCreateKernel failed for a kernel that was built");
    if (status == CL_INVALID_KERNEL_NAME)
        return reply_misuse(run->reply, "the source has no kernel named %s", launch->entry);
    if (!opencl_require(status, "clCreateKernel", run->reply) ||
        !opencl_require(api->clGetKernelInfo(run->kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL),
                        "clGetKernelInfo", run->reply))
        return false;
    if (count != launch->arg_count)
        return reply_misuse(run->reply, "the kernel has %u parameters, and the launch %zu arguments", count,
                            launch->arg_count);
    for (cl_uint i = 0; i < count; i++) {
        const LaunchArg *arg = &launch->args[i];
        status = run->objects[i]
                     ? api->clSetKernelArg(run->kernel, i, sizeof(cl_mem), (void *)&run->objects[i])
                     : api->clSetKernelArg(run->kernel, i, arg->size, arg->data);
        if (status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY)
            return opencl_require(status, "clSetKernelArg", run->reply);
        if (status != CL_SUCCESS)
            return reply_misuse(run->reply, "the argument %s does not fit its parameter (%s)", arg->name,
                                opencl_error(status).name);
    }
    return true;
}

// CPU runtimes do not all check this, and overrun their own memory.
static bool local_memory_fits(ClRun *run) {
    cl_ulong size = 0;
    cl_int status = run->cl->api.clGetKernelWorkGroupInfo(run->kernel, run->cl->device,
                                                          CL_KERNEL_LOCAL_MEM_SIZE, sizeof size, &size, NULL);
    return status != CL_SUCCESS || size <= run->cl->facts.max_shared ||
           reply_verdict(run->reply, VERDICT_UNSUPPORTED,
                         "the kernel needs more local memory than the device has");
}

static bool says_too_big(cl_int status) {
    return status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE ||
           status == CL_INVALID_GLOBAL_WORK_SIZE || status == CL_OUT_OF_RESOURCES;
}

static bool refuse_launch(ClRun *run, cl_int status) {
    return reply_verdict(run->reply, VERDICT_UNSUPPORTED, "the launch does not fit the device (%s)",
                         opencl_error(status).name);
}

static bool enqueue(ClRun *run) {
    const Launch *launch = &run->request->launch;
    size_t local[3], global[3];
    cl_uint rank = 1;
    for (cl_uint i = 0; i < 3; i++) {
        local[i] = launch->block[i];
        global[i] = local[i] * launch->grid[i];
        rank = global[i] > 1 ? i + 1 : rank;
    }
    if (run->is_pocl_cpu) {
        pocl_forget_kernels(run->worker->watchdog.folder);
        watchdog_await_codegen(&run->worker->watchdog);
    } else {
        watchdog_enter(&run->worker->watchdog, PHASE_RUN);
    }
    cl_int status = run->cl->api.clEnqueueNDRangeKernel(run->cl->queue, run->kernel, rank, NULL, global,
                                                        local, 0, NULL, &run->event);
    return says_too_big(status) ? refuse_launch(run, status)
                                : opencl_require(status, "clEnqueueNDRangeKernel", run->reply);
}

static cl_int read_back(ClRun *run) {
    const OpenCl *cl = run->cl;
    const Launch *launch = &run->request->launch;
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; i < launch->arg_count && status == CL_SUCCESS; i++)
        if (launch->args[i].kind == ARG_BUFFER)
            status = cl->api.clEnqueueReadBuffer(cl->queue, run->objects[i], CL_TRUE, 0,
                                                 size_with_guard(run, &launch->args[i]),
                                                 run->memory.bytes + run->memory.offsets[i], 0, NULL, NULL);
    return status;
}

// A GPU's fault comes as whatever error its vendor chose, from whichever call comes next. That is often
// CL_OUT_OF_RESOURCES, which a runtime that launches late also gives for a launch that is too big. The
// difference is that a fault ruins the context, so that nothing can be read from it any more.
static void judge_failed_run(ClRun *run, cl_int status) {
    if (status == CL_OUT_OF_HOST_MEMORY || status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
        status == CL_DEVICE_NOT_AVAILABLE) {
        opencl_require(status, "the launch", run->reply);
    } else if (says_too_big(status) && (run->cl->facts.is_cpu || read_back(run) == CL_SUCCESS)) {
        refuse_launch(run, status);
        run->reply->outcome.retire = true;
    } else {
        bool compiling = run->is_pocl_cpu && !pocl_kernel_is_built(run->worker->watchdog.folder);
        reply_verdict(run->reply, compiling ? VERDICT_COMPILER_CRASH : VERDICT_KERNEL_CRASH,
                      "the launch failed with %s", opencl_error(status).name);
    }
}

static void finish(ClRun *run) {
    const OpenCl *cl = run->cl;
    cl_int status = cl->api.clFinish(cl->queue), state = CL_COMPLETE;
    watchdog_enter(&run->worker->watchdog, PHASE_RUN);
    if (status == CL_SUCCESS)
        status =
            cl->api.clGetEventInfo(run->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (status == CL_SUCCESS)
        status = state < 0 ? state : read_back(run);
    if (run->is_pocl_cpu && !pocl_kernel_loads(run->worker->watchdog.folder))
        reply_verdict(run->reply, VERDICT_COMPILER_CRASH, "the compiled kernel cannot be loaded");
    else if (status == CL_SUCCESS)
        launch_memory_collect(&run->memory, &run->request->launch, run->reply);
    else
        judge_failed_run(run, status);
    controls_fetch_ir(cl, run->worker->watchdog.folder, &run->reply->parts[PART_CODE]);
}

static void release(ClRun *run) {
    const cl_icd_dispatch *api = &run->cl->api;
    bool failed = run->event && api->clReleaseEvent(run->event) != CL_SUCCESS;
    failed |= run->kernel && api->clReleaseKernel(run->kernel) != CL_SUCCESS;
    for (size_t i = 0; i < run->request->launch.arg_count; i++)
        failed |= run->objects[i] && api->clReleaseMemObject(run->objects[i]) != CL_SUCCESS;
    if (run->request->flags.batch && reply_passed(run->reply)) {
        run->cl->program = run->program;
        run->cl->batch = run->request->flags.batch;
    } else {
        failed |= run->program && api->clReleaseProgram(run->program) != CL_SUCCESS;
    }
    run->reply->outcome.retire = failed;
}

static void run_job(ClRun *run) {
    bool compile_only = run->request->flags.compile_only;
    if ((!compile_only && !make_objects(run)) || !(reuse_program(run) || build(run)))
        return;
    if ((run->cl->facts.arch || (compile_only && run->is_pocl_cpu && !run->request->flags.batch)) &&
        !fetch_binary(run))
        return;
    if (!compile_only && make_kernel(run) && local_memory_fits(run) && enqueue(run))
        finish(run);
}

static void opencl_serve(Worker *worker, const Request *asked, Reply *reply) {
    Request *request = arena_copy(&worker->arena, asked, 1, sizeof *asked);
    OpenCl *cl =
        controls_export(&worker->arena, &request->options, reply) ? opencl_open(worker, reply) : NULL;
    if (cl && request->flags.probe)
        opencl_probe(worker, cl, reply);
    if (!cl || request->flags.probe)
        return;
    if (controls_among(&asked->options))
        controls_apply(cl);
    if (!opencl_connect(worker, cl, reply)) {
        reply->outcome.exclusive = cl->facts.arch && gpu_is_exclusive(worker->spec.device_index);
        return;
    }
    ClRun run = {.worker = worker,
                 .arena = &worker->arena,
                 .cl = cl,
                 .request = request,
                 .reply = reply,
                 .is_pocl_cpu = cl->facts.is_cpu && strstr(cl->facts.platform, POCL_PLATFORM),
                 .objects = ARENA_ARRAY(&worker->arena, cl_mem, request->launch.arg_count)};
    run_job(&run);
    // A worker that is about to be replaced may hang or crash in any further call.
    if (!reply->outcome.retire)
        release(&run);
}

static const char *const environment[] = {
    // A cache would hide the compiler.
    "POCL_KERNEL_CACHE=0", NO_CUDA_CACHE, "NEO_CACHE_PERSISTENT=0", "MESA_SHADER_CACHE_DISABLE=true",
    "AMD_COMGR_CACHE=0",
    // The pool fills the cores, so each runtime gets one thread.
    "POCL_MAX_PTHREAD_COUNT=1", "POCL_CPU_MAX_CU_COUNT=1", "CL_CONFIG_CPU_TBB_NUM_WORKERS=1",
    "OCLGRIND_NUM_THREADS=1", "LP_NUM_THREADS=1", "OCLGRIND_MAX_ERRORS=1", NULL};

const WorkerType opencl_worker = {"opencl", opencl_serve, environment, .warm_up_seconds = 1.5,
                                  .code_is_built = pocl_kernel_is_built};
