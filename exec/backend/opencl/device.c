// Loads one ICD and describes its devices. The ICD loader is shown a private vendors folder that names only
// that ICD, since two runtimes in one process may each bring their own LLVM.
#include "exec/backend/opencl/device.h"

#include "exec/backend/opencl/oclgrind.h"
#include "exec/backend/opencl/pocl.h"
#include "util/files.h"
#include "util/text.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64, MOST_AXES = 16 };
enum { DEVICE_IL_VERSION = 0x105b, DEVICE_MAX_NUM_SUB_GROUPS = 0x105c }; // queries of OpenCL 2.1

#define API(name)                                                                                            \
    { #name, offsetof(cl_icd_dispatch, name), false }
static const Symbol symbols[] = {
    API(clGetPlatformIDs),
    API(clGetPlatformInfo),
    API(clGetDeviceIDs),
    API(clGetDeviceInfo),
    API(clCreateContext),
    API(clCreateCommandQueue),
    API(clCreateProgramWithSource),
    API(clCreateProgramWithBinary),
    {"clCreateProgramWithIL", offsetof(cl_icd_dispatch, clCreateProgramWithIL), true},
    API(clBuildProgram),
    API(clGetProgramBuildInfo),
    API(clGetProgramInfo),
    API(clReleaseProgram),
    API(clCreateKernel),
    API(clGetKernelInfo),
    API(clGetKernelWorkGroupInfo),
    API(clSetKernelArg),
    API(clReleaseKernel),
    API(clCreateBuffer),
    API(clCreateImage),
    API(clReleaseMemObject),
    API(clEnqueueNDRangeKernel),
    API(clEnqueueReadBuffer),
    API(clFinish),
    API(clGetEventInfo),
    API(clReleaseEvent),
};

bool opencl_require(cl_int status, const char *call, Reply *reply) {
    bool no_memory = status == CL_OUT_OF_HOST_MEMORY || status == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return status == CL_SUCCESS || reply_trouble(reply, no_memory ? TROUBLE_MEMORY : TROUBLE_DEVICE,
                                                 "%s from %s", opencl_error(status).name, call);
}

static bool is_rusticl(const Worker *worker) {
    return strcasestr(basename(worker->spec.library), "rusticl") != NULL;
}

static bool set_environment(Worker *worker, Reply *reply) {
    Arena *arena = &worker->arena;
    // Khronos's loader wants the slash.
    const char *folder = arena_format(arena, "%s/vendors/", worker->watchdog.folder);
    const char *line = arena_format(arena, "%s\n", worker->spec.library);
    Error error;
    if (!folder_create(folder, &error) ||
        !file_write(arena_format(arena, "%sonly.icd", folder), line, strlen(line), &error))
        return reply_trouble(reply, TROUBLE_DISK, "%s", error.message);
    unsigned variant = worker->spec.variant;
    const char *settings[][2] = {
        {"OCL_ICD_VENDORS", folder},
        {"POCL_CACHE_DIR", arena_format(arena, "%s/" POCL_FOLDER, worker->watchdog.folder)},
        {"OCLGRIND_DATA_RACES", variant == VARIANT_CHECK ? "1" : "0"},
        {"OCLGRIND_UNIFORM_WRITES", variant == VARIANT_CHECK ? "1" : "0"},
        {"OCLGRIND_UNINITIALIZED", variant == VARIANT_CHECK_UNINITIALISED ? "1" : "0"},
    };
    bool ok = unsetenv("OCL_ICD_FILENAMES") == 0;
    for (size_t i = 0; ok && i < COUNT_OF(settings); i++)
        ok = setenv(settings[i][0], settings[i][1], 1) == 0;
    // rusticl hides each driver that is not named, and llvmpipe has a switch of its own before Mesa 23.
    if (ok && is_rusticl(worker))
        ok = setenv("RUSTICL_ENABLE", "llvmpipe,iris,radeonsi", 0) == 0 && setenv("LP_CL", "1", 0) == 0;
    return ok || reply_trouble(reply, TROUBLE_MEMORY, "cannot set the environment");
}

typedef struct {
    void *(*clGetExtensionFunctionAddress)(const char *name);
} IcdEntry;

// For hosts that have a driver but no loader: every object of an ICD starts with its table of functions.
static bool bind_without_loader(OpenCl *cl, const IcdEntry *entry, Reply *reply) {
    clIcdGetPlatformIDsKHR_fn get_platforms =
        (clIcdGetPlatformIDsKHR_fn)entry->clGetExtensionFunctionAddress("clIcdGetPlatformIDsKHR");
    cl_platform_id platform;
    cl_uint count = 0;
    if (!get_platforms || get_platforms(1, &platform, &count) != CL_SUCCESS || count == 0)
        return reply_trouble(reply, TROUBLE_DEVICE, "it offers no OpenCL platform");
    const char *table = *(const char **)platform;
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        memcpy((char *)&cl->api + symbols[i].offset, table + symbols[i].offset, sizeof(void *));
    cl->api.clGetPlatformIDs = get_platforms;
    return true;
}

OpenCl *opencl_open(Worker *worker, Reply *reply) {
    static const Symbol entry_symbol = {"clGetExtensionFunctionAddress", 0, false};
    if (worker->state)
        return worker->state;
    if (!set_environment(worker, reply))
        return NULL;
    void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL);
    // A loader passes over a broken ICD in silence, so it is opened here first, for the reason.
    OpenCl cl = {.library = library_open(worker->spec.library, reply)};
    IcdEntry entry;
    if (!cl.library || !library_bind(cl.library, &entry_symbol, 1, &entry, reply))
        return NULL;
    if (loader ? !library_bind(loader, symbols, COUNT_OF(symbols), &cl.api, reply)
               : !bind_without_loader(&cl, &entry, reply))
        return NULL;
    worker->state = checked_calloc(1, sizeof cl);
    return memcpy(worker->state, &cl, sizeof cl);
}

// In these, what a runtime cannot answer is empty or zero: optional features are reported that way too.
static size_t list_platforms(const OpenCl *cl, cl_platform_id platforms[MOST_PLATFORMS]) {
    cl_uint count;
    return cl->api.clGetPlatformIDs(MOST_PLATFORMS, platforms, &count) == CL_SUCCESS
               ? MIN_OF(count, MOST_PLATFORMS)
               : 0;
}

static size_t list_devices(const OpenCl *cl, cl_platform_id platform, cl_device_id devices[MOST_DEVICES]) {
    cl_uint count;
    cl_int status = cl->api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count);
    return status == CL_SUCCESS ? MIN_OF(count, MOST_DEVICES) : 0;
}

enum { LONGEST_TEXT = 16384 };

static const char *platform_text(Arena *arena, const OpenCl *cl, cl_platform_id platform,
                                 cl_platform_info key) {
    char *text = arena_alloc(arena, LONGEST_TEXT + 1, 1);
    return cl->api.clGetPlatformInfo(platform, key, LONGEST_TEXT, text, NULL) == CL_SUCCESS ? text : "";
}

static const char *device_text(Arena *arena, const OpenCl *cl, cl_device_id device, cl_device_info key) {
    char *text = arena_alloc(arena, LONGEST_TEXT + 1, 1);
    return cl->api.clGetDeviceInfo(device, key, LONGEST_TEXT, text, NULL) == CL_SUCCESS ? text : "";
}

static uint64_t device_number(const OpenCl *cl, cl_device_id device, cl_device_info key) {
    union {
        uint32_t narrow;
        uint64_t wide;
    } value = {.wide = 0};
    size_t size;
    if (cl->api.clGetDeviceInfo(device, key, sizeof value, &value, &size) != CL_SUCCESS)
        return 0;
    return size == sizeof value.narrow ? value.narrow : value.wide;
}

// 12 for OpenCL C 1.2. Version 1.0 has no such query.
static unsigned language_version(Arena *arena, const OpenCl *cl, cl_device_id device) {
    const char *text = device_text(arena, cl, device, CL_DEVICE_OPENCL_C_VERSION);
    text += strcspn(text, "0123456789");
    return *text && text[1] == '.' && isdigit((unsigned char)text[2]) ? 10u * (*text - '0') + (text[2] - '0')
                                                                      : 10;
}

static uint32_t device_capabilities(Arena *arena, const OpenCl *cl, cl_device_id device) {
    const uint64_t exact = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
    const char *extensions = arena_format(arena, "%s ", device_text(arena, cl, device, CL_DEVICE_EXTENSIONS));
    uint64_t floats = device_number(cl, device, CL_DEVICE_SINGLE_FP_CONFIG);
    uint32_t capabilities = CAPABILITIES_USUAL;
    if (strcmp(device_text(arena, cl, device, CL_DEVICE_PROFILE), "FULL_PROFILE") != 0)
        capabilities &= ~(CAPABILITY_HALVES | (strstr(extensions, "cles_khr_int64 ") ? 0 : CAPABILITY_INT64));
    if ((floats & exact) == exact)
        capabilities |= CAPABILITIES_EXACT;
    if (!(floats & CL_FP_INF_NAN))
        capabilities &= ~CAPABILITY_FLOAT_VALUES;
    else if (strstr(extensions, "cl_khr_fp64 ") && capabilities & CAPABILITY_INT64 &&
             (device_number(cl, device, CL_DEVICE_DOUBLE_FP_CONFIG) & exact) == exact)
        capabilities |= CAPABILITY_DOUBLES | CAPABILITY_EXACT_DOUBLES;
    if (language_version(arena, cl, device) < 12)
        capabilities &= ~CAPABILITY_CL12;
    else if (device_number(cl, device, CL_DEVICE_IMAGE_SUPPORT))
        capabilities |= CAPABILITY_IMAGES;
    if (device_number(cl, device, DEVICE_MAX_NUM_SUB_GROUPS) &&
        text_starts_with(device_text(arena, cl, device, CL_DEVICE_VERSION), "OpenCL 3"))
        capabilities |= CAPABILITY_SUBGROUPS;
    return capabilities;
}

// Why no kernel of ours suits the device, or NULL.
static const char *refusal(Arena *arena, const OpenCl *cl, cl_device_id device, const DeviceFacts *facts) {
    if (!device_number(cl, device, CL_DEVICE_COMPILER_AVAILABLE))
        return "has no compiler";
    if (!device_number(cl, device, CL_DEVICE_ENDIAN_LITTLE))
        return "is big-endian, and expected results are little-endian";
    if (language_version(arena, cl, device) < 11)
        return "has OpenCL C 1.0, and kernels need 1.1";
    if (!facts->max_block || facts->max_shared < LEAST_SHARED_BYTES)
        return "has no groups with 1 KiB of local memory";
    return NULL;
}

static DeviceFacts describe(Arena *arena, const OpenCl *cl, cl_platform_id platform, cl_device_id device) {
    uint64_t type = device_number(cl, device, CL_DEVICE_TYPE);
    DeviceFacts facts = {
        .capabilities = device_capabilities(arena, cl, device),
        .max_block = (uint32_t)device_number(cl, device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        .max_shared = device_number(cl, device, CL_DEVICE_LOCAL_MEM_SIZE),
        .memory = device_number(cl, device, CL_DEVICE_GLOBAL_MEM_SIZE),
        .library_size = library_size(cl->library),
        .is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0,
    };
    size_t extents[MOST_AXES] = {0};
    (void)cl->api.clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof extents, extents, NULL);
    for (size_t axis = 0; axis < COUNT_OF(facts.max_extent); axis++)
        facts.max_extent[axis] = (uint32_t)MAX_OF(MIN_OF(extents[axis], facts.max_block), 1);
    facts.is_gpu = (type & CL_DEVICE_TYPE_GPU) && !facts.is_cpu; // Oclgrind claims to be both
    facts.takes_spirv =
        cl->api.clCreateProgramWithIL && strstr(device_text(arena, cl, device, DEVICE_IL_VERSION), "SPIR-V");
    COPY_TEXT(facts.library_file, library_file(cl->library));
    COPY_TEXT(facts.platform, platform_text(arena, cl, platform, CL_PLATFORM_NAME));
    COPY_TEXT(facts.platform_version, platform_text(arena, cl, platform, CL_PLATFORM_VERSION));
    COPY_TEXT(facts.name, device_text(arena, cl, device, CL_DEVICE_NAME));
    COPY_TEXT(facts.driver, device_text(arena, cl, device, CL_DRIVER_VERSION));
    if (strstr(facts.platform, "NVIDIA"))
        facts.arch = (uint32_t)(device_number(cl, device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) * 10 +
                                device_number(cl, device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
    return facts;
}

void opencl_probe(Worker *worker, const OpenCl *cl, Reply *reply) {
    Arena *arena = &worker->arena;
    struct statvfs disk;
    bool is_noexec = statvfs(worker->watchdog.folder, &disk) == 0 && disk.f_flag & ST_NOEXEC;
    cl_platform_id platforms[MOST_PLATFORMS];
    size_t platform_count = list_platforms(cl, platforms);
    const char *refused = "";
    for (uint32_t p = 0; p < platform_count; p++) {
        cl_device_id devices[MOST_DEVICES];
        size_t device_count = list_devices(cl, platforms[p], devices);
        for (uint32_t d = 0; d < device_count; d++) {
            DeviceFacts facts = describe(arena, cl, platforms[p], devices[d]);
            // POCL loads each kernel from a file that it has just written.
            if (is_noexec && facts.is_cpu && strstr(facts.platform, POCL_PLATFORM)) {
                reply_trouble(reply, TROUBLE_DISK,
                              "the temporary folder is mounted noexec; set TMPDIR to another place");
                return;
            }
            const char *reason = refusal(arena, cl, devices[d], &facts);
            if (reason) {
                refused = arena_format(arena, "%s%s%s %s", refused, *refused ? "; " : "", facts.name, reason);
                continue;
            }
            facts.platform_index = p;
            facts.device_index = d;
            buffer_append(&reply->parts[PART_OUTPUT], &facts, sizeof facts);
        }
    }
    const char *none =
        is_rusticl(worker)
            ? arena_format(arena, "it offers no device with RUSTICL_ENABLE=%s; it also needs libclc",
                           getenv("RUSTICL_ENABLE"))
            : "it offers no OpenCL device";
    if (!reply->parts[PART_OUTPUT].length)
        reply_trouble(reply, TROUBLE_DEVICE, "%s", *refused ? refused : none);
    else
        COPY_TEXT(reply->outcome.detail, refused);
}

// Compilers drop files where they stand: POCL 7.1 draws each function that it broke. The move waits until the
// runtime is loaded, since its path and the linker's may be relative.
static bool enter_own_folder(const Worker *worker, OpenCl *cl, Reply *reply) {
    if (!getcwd(cl->users_folder, sizeof cl->users_folder))
        COPY_TEXT(cl->users_folder, "."); // it is deleted, and holds nothing to include
    const char *folder = worker->watchdog.folder;
    return chdir(folder) == 0 ||
           reply_trouble(reply, TROUBLE_DISK, "cannot enter %s: %s", folder, strerror(errno));
}

bool opencl_connect(Worker *worker, OpenCl *cl, Reply *reply) {
    if (cl->queue)
        return true;
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_device_id devices[MOST_DEVICES];
    const WorkerSpec *spec = &worker->spec;
    if (spec->platform_index >= list_platforms(cl, platforms) ||
        spec->device_index >= list_devices(cl, platforms[spec->platform_index], devices))
        return reply_trouble(reply, TROUBLE_DEVICE, "the OpenCL device has gone");
    cl->device = devices[spec->device_index];
    cl->facts = describe(&worker->arena, cl, platforms[spec->platform_index], cl->device);
    cl_int status;
    cl->context = cl->api.clCreateContext(NULL, 1, &cl->device, NULL, NULL, &status);
    if (!opencl_require(status, "clCreateContext", reply))
        return false;
    cl->queue = cl->api.clCreateCommandQueue(cl->context, cl->device, 0, &status);
    return opencl_require(status, "clCreateCommandQueue", reply) && enter_own_folder(worker, cl, reply);
}
