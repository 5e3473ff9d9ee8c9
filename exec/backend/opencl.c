// Any OpenCL runtime, through its ICD (cl:...).
#include "exec/backend/backend.h"
#include "exec/backend/cuda/driver.h"
#include "exec/backend/opencl/controls.h"
#include "exec/backend/opencl/oclgrind.h"
#include "exec/backend/opencl/pocl.h"
#include "exec/backend/opencl/search.h"
#include "exec/backend/opencl/stages.h"
#include "exec/backend/options.h"
#include "exec/backend/ptx.h"
#include "util/hash.h"
#include "util/text.h"

#include <ctype.h>

extern const WorkerType opencl_worker;

#define NEEDS_POCL "POCL (apt install pocl-opencl-icd; --icd names another copy)"

// ---- Targets ----

static const Level levels[] = {
    {.name = "default", .options = "", .is_default = true},
    {.name = OPENCL_OFF_LEVEL, .options = "-cl-opt-disable", .is_debug = true},
};

// A runtime's name in its targets' names, and for people.
typedef struct {
    const char *name, *title;
} Vendor;

// Runtimes name themselves freely, so each known one has a row here.
static Vendor vendor_of(Arena *arena, const char *platform) {
    static const struct {
        const char *word;
        Vendor vendor;
    } vendors[] = {
        {POCL_PLATFORM, {"pocl", "POCL"}},    {"NVIDIA", {"nvidia", "NVIDIA OpenCL"}},
        {"Intel", {"intel", "Intel OpenCL"}}, {"Oclgrind", {"oclgrind", "Oclgrind"}},
        {"AMD", {"amd", "AMD OpenCL"}},       {"rusticl", {"mesa", "Mesa"}},
        {"Clover", {"mesa", "Mesa"}},
    };
    for (size_t i = 0; i < COUNT_OF(vendors); i++)
        if (strstr(platform, vendors[i].word))
            return vendors[i].vendor;
    char *word = arena_strndup(arena, platform, strcspn(platform, " "));
    size_t length = 0;
    for (const char *at = word; *at; at++)
        if (isalnum((unsigned char)*at))
            word[length++] = (char)tolower((unsigned char)*at);
    word[length] = '\0';
    return length ? (Vendor){word, word} : (Vendor){"unknown", "OpenCL"};
}

// The first run of digits and dots: "3.1" of "3.1+debian", "21.10" of "Oclgrind 21.10".
static const char *version_in(Arena *arena, const char *text) {
    const char *start = text + strcspn(text, "0123456789");
    size_t length = strspn(start, "0123456789.");
    while (length && start[length - 1] == '.')
        length--;
    return length ? arena_strndup(arena, start, length) : "0";
}

static int major_and_minor_length(const char *version) {
    size_t length = strcspn(version, ".");
    return (int)(version[length] ? length + 1 + strcspn(version + length + 1, ".") : length);
}

static void set_stages(Arena *arena, Target *target) {
    Stage *stages = opencl_set_stages(arena, target);
    for (size_t i = 0; i < target->stage_count; i++)
        controls_offer(target, &stages[i]);
    if (*target->arch)
        ptx_set_stages(arena, target, NULL);
}

static Target make_target(Arena *arena, const char *library, const DeviceFacts *device) {
    Vendor vendor = vendor_of(arena, device->platform);
    // Intel's compiler for GPUs shares little with its compiler for CPUs.
    bool is_intel_gpu = device->is_gpu && strcmp(vendor.name, "intel") == 0;
    const char *version = version_in(arena, device->driver);
    const char *arch = device->arch ? arena_format(arena, "sm_%u", device->arch) : "";
    const char *place = *arch ? arch : device->is_gpu ? "gpu" : device->is_cpu ? "cpu" : "device";
    Target target = {
        .name = arena_format(arena, "cl:%s-%.*s:%s", vendor.name, major_and_minor_length(version), version,
                             place),
        .kind = device->is_gpu ? "cl-gpu" : "cl",
        .weight = device->is_gpu ? 12 : 4,
        .quick_seconds = 3,
        .language = LANG_OPENCL,
        .compiler = is_intel_gpu ? "intel-gpu" : vendor.name,
        .title = is_intel_gpu ? "Intel GPU OpenCL" : vendor.title,
        .version = version,
        .device = arena_strdup(arena, device->name),
        .driver = arena_strdup(arena, device->driver),
        .arch = arch,
        .fingerprint = hash_text(hash_text(device->library_size, device->platform_version), device->driver),
        .capabilities = device->capabilities,
        .max_block = device->max_block,
        .max_extent = {device->max_extent[0], device->max_extent[1], device->max_extent[2]},
        .max_shared = device->max_shared,
        .is_gpu = device->is_gpu,
        .is_cpu = device->is_cpu,
        .levels = levels,
        .level_count = COUNT_OF(levels),
        .library = library,
        .library_file = arena_strdup(arena, device->library_file),
        .platform = arena_strdup(arena, device->platform),
        .platform_index = device->platform_index,
        .device_index = device->device_index,
        .device_memory = device->memory,
        .cheap_options = "-w",
        .own = device,
    };
    set_stages(arena, &target);
    return target;
}

// Two .icd files may name one library by two of its links, which only loading it shows.
static bool is_known_device(const Discovery *discovery, const Target *target) {
    LIST_EACH(known, &discovery->targets) {
        if (known->platform && (!strchr(known->library, '/') || !strchr(target->library, '/')) &&
            known->fingerprint == target->fingerprint && known->platform_index == target->platform_index &&
            known->device_index == target->device_index && strcmp(known->device, target->device) == 0)
            return true;
    }
    return false;
}

// Whether a runtime that failed is only without its hardware, or was only guessed at.
static bool is_absent(const Discovery *discovery, const Probe *probe) {
    const Reply *reply = &probe->answer.reply;
    bool has_no_device = reply->outcome.trouble == TROUBLE_DEVICE;
    if (!probe->stems[0] || (reply->outcome.absent && probe->origin == ORIGIN_GUESSED))
        return true;
    // A container's image has nvidia.icd, and gets the library only along with a GPU.
    if (strcmp(probe->stems[0], "cl:nvidia") == 0 && (has_no_device || reply->outcome.absent))
        return !gpus_found(discovery).count;
    return has_no_device && opencl_needs_hardware(probe);
}

extern const Backend opencl_backend;

static bool add_targets(Discovery *discovery) {
    Checker checker = {.title = "Oclgrind"};
    size_t first = discovery->targets.count;
    LIST_EACH(probe, &discovery->probes) {
        if (probe->type != &opencl_worker)
            continue;
        probe->answer.reply.outcome.absent = is_absent(discovery, probe);
        DeviceList devices = devices_of(discovery->arena, &probe->answer.reply);
        LIST_EACH(device, &devices) {
            Target target = make_target(discovery->arena, probe->library, device);
            target.backend = &opencl_backend;
            if (discovery->query->want_checker && strcmp(target.compiler, "oclgrind") == 0) {
                checker.target = arena_copy(discovery->arena, &target, 1, sizeof target);
                checker.level = OPENCL_OFF_LEVEL;
            }
            if (probe->stems[0] && !is_known_device(discovery, &target))
                discovery_add(discovery, target);
        }
    }
    while (first < discovery->targets.count)
        discovery->targets.items[first++].checker = checker;
    return true;
}

// ---- Jobs ----

// llvmpipe makes machine code during the launch, so a fault in a library is its compiler's. A user's kernel
// may have damaged the library's memory.
static bool is_crash_of_llvmpipe(const Job *job, const Reply *reply) {
    const char *log = buffer_text(&reply->parts[PART_LOG]);
    return reply->outcome.verdict == VERDICT_KERNEL_CRASH && !job->users_kernel &&
           text_starts_with(job->target->device, "llvmpipe") &&
           (strstr(log, "\n" CRASH_SITE_SIGN " ") || strstr(log, "LLVM ERROR: "));
}

static void run(Steps *steps) {
    const Job *job = steps->job;
    const Target *target = job->target;
    StringList *options = &steps->request.options;
    options_split(&steps->arena, steps_options(steps), options);
    options_add_defaults(&steps->arena, steps->level->options, options);
    options_add_defaults(&steps->arena, target->cheap_options, options);
    if (job->wants_warnings)
        options_allow_warnings(options);
    Need need = steps_compiler(steps, &opencl_worker);
    if (controls_among(options))
        need.fresh = need.once = true;
    need.spec.platform_index = target->platform_index;
    need.spec.device_index = target->device_index;
    // NVIDIA's numbers the GPUs as CUDA does.
    need.gpu = (uint64_t)(*target->arch != '\0') << target->device_index % 64;
    if (target->is_gpu)
        steps_share_gpu(steps, &need);

    Reply *reply = &steps->answer.reply;
    if (job->check) {
        oclgrind_check(steps, need);
    } else if (job->stop_after && job->compile_only) {
        reply_verdict(reply, VERDICT_UNSUPPORTED, "%s cannot leave out ptxas", target->name);
    } else if (job->stop_after) {
        steps->request.flags.compile_only = true;
        if (!job->start_from && !steps_take(steps, &need))
            return;
        if (!job->start_from)
            steps_pass_on(steps, PART_CODE);
        ptx_interpret(steps);
    } else if (steps_take(steps, &need)) {
        oclgrind_notice_fatal_error(steps);
    } else if (is_crash_of_llvmpipe(job, reply)) {
        reply->outcome.verdict = VERDICT_COMPILER_CRASH;
    } else if (steps->was_used && steps->answer.died && pocl_may_run_old_kernels(target) &&
               (reply->outcome.verdict == VERDICT_KERNEL_CRASH ||
                reply->outcome.verdict == VERDICT_KERNEL_HANG)) {
        buffer_truncate(&steps->result->log, 0);
        need.fresh = true;
        steps_take(steps, &need);
    }
}

static const TargetStem stems[] = {
    {"cl:", "an OpenCL runtime, such as " NEEDS_POCL, IN_OPENCL},
    {"cl:pocl", NEEDS_POCL, IN_OPENCL},
    {"cl:nvidia", "an NVIDIA GPU, and its driver's libnvidia-opencl.so.1", IN_OPENCL},
    {"cl:intel", "Intel's OpenCL runtime (lanesmith-compilers install intel-cpu; --icd names another copy)",
     IN_OPENCL},
    {"cl:amd", "an AMD GPU and its OpenCL runtime", IN_OPENCL},
    {"cl:mesa", "Mesa's OpenCL (lanesmith-compilers install rusticl)", IN_OPENCL},
    {"cl:oclgrind", "Oclgrind (apt install oclgrind)", IN_OPENCL},
    {0},
};

const Backend opencl_backend = {stems, opencl_search, add_targets, run, NULL, NULL};
