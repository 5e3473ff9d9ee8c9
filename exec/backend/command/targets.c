#include "exec/backend/command/targets.h"

#include "exec/backend/capabilities.h"
#include "exec/backend/command/extras.h"
#include "exec/backend/command/failure.h"
#include "exec/backend/command/runtime.h"
#include "exec/backend/command/search.h"
#include "exec/backend/command/spirv.h"
#include "exec/backend/command/worker.h"
#include "exec/backend/cuda/driver.h"
#include "exec/backend/harness/harness.h"
#include "exec/backend/opencl/stages.h"
#include "exec/backend/ptx.h"
#include "util/hash.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>

// ---- Answers ----

static const char *log_of(const Probe *probe) {
    return buffer_text(&probe->answer.reply.parts[PART_LOG]);
}

// A loader or a wrapper may speak first, and its paths and warnings hold numbers too.
static const char *without_asides(Arena *arena, const char *text) {
    Buffer kept = {0};
    StringList lines = text_split(arena, text, "\n");
    LIST_EACH(line, &lines) {
        StringList words = text_split(arena, strcasestr(*line, "warning") ? "" : *line, " \t");
        LIST_EACH(word, &words)
            buffer_printf(&kept, " %s", strchr("/.", **word) ? "" : *word);
    }
    return buffer_take(&kept, arena);
}

// The first dotted number, or else the first number.
static const char *version_in(Arena *arena, const char *text) {
    const char *first = NULL;
    text = without_asides(arena, text);
    for (size_t length; *(text += strcspn(text, "0123456789")); text += length) {
        length = strspn(text, "0123456789.");
        char *number = arena_strndup(arena, text, length);
        for (size_t end = length; number[end - 1] == '.';)
            number[--end] = '\0';
        if (strchr(number, '.'))
            return number;
        first = first ? first : number;
    }
    return first ? first : "0";
}

// Files that the commands name may be sources or logs, so they are not watched while a campaign runs.
static uint64_t take_fingerprint(Arena *arena, Compiler *compiler, const Probe *probes) {
    StringList words = text_split(arena, log_of(&probes[ASK_LIBRARIES]), "\n");
    LIST_EACH(line, &words) {
        const char *path = strstr(*line, "=> /"), *end = path ? strrchr(path, '(') : NULL;
        if (end)
            LIST_PUSH(arena, &compiler->files, arena_strndup(arena, path + 3, (size_t)(end - path) - 4));
    }
    compiler->stamp = files_stamp(&compiler->files);
    const Description *description = &compiler->description;
    return hash_text(description->hash ^ hash_mix(compiler->stamp) ^ files_stamp(&description->compile) ^
                         hash_mix(files_stamp(&description->run)),
                     log_of(&probes[ASK_VERSION]));
}

static uint32_t lost_to_ptx(const char *ptx) {
    const char *version = strstr(ptx, ".version ");
    double number = version ? strtod(version + strlen(".version "), NULL) : 0;
    return (number < 7.55 ? CAPABILITY_PTX76 : 0) | (number < 7.95 ? CAPABILITY_PTX80 : 0) |
           (number < 8.35 ? CAPABILITY_PTX84 : 0) |
           (strstr(ptx, ".approx.") || strstr(ptx, "div.full.") ? CAPABILITY_EXACT_DIVISION : 0) |
           (strstr(ptx, ".ftz.") ? CAPABILITY_EXACT_FLOATS : 0);
}

// What was asked for, or else what the PTX or the compile line says. "" if nothing does.
static const char *arch_of(Arena *arena, const Description *description, const char *asked, const char *ptx) {
    const char *at = strstr(ptx, ".target sm_"), *stem = description->language == LANG_HIP ? "gfx" : "sm_";
    at = at ? at + strlen(".target ") : NULL;
    LIST_EACH(word, &description->compile)
        at = at ? at : strstr(*word, stem);
    at = at ? at : strstr(description->levels.items[0].options, stem);
    return *asked || !at ? asked : arena_strndup(arena, at, 3 + strspn(at + 3, "0123456789acf"));
}

static uint32_t capabilities_of(Discovery *discovery, const Candidate *candidate, const char *arch,
                                const char *ptx) {
    const Description *description = &candidate->compiler.description;
    const Probe *unfused = &discovery->probes.items[candidate->first_probe + ASK_UNFUSED];
    uint32_t has = CAPABILITIES_USUAL | description->offers, lost = *ptx ? lost_to_ptx(ptx) : 0;
    has |= has & CAPABILITY_EXACT_FLOATS ? CAPABILITY_EXACT_DOUBLES : 0;
    // SYCL promises sub-groups, and reads a texture as plain memory. The device may take the rest away.
    if (runtime_has_probe(description))
        has |= CAPABILITY_DOUBLES | CAPABILITIES_EXACT | CAPABILITY_IMAGES | CAPABILITY_SUBGROUPS;
    if (description->language == LANG_CUDA) {
        // The language promises these. Only a runner that says so makes textures.
        has |= CAPABILITY_DOUBLES | CAPABILITIES_EXACT | CAPABILITY_SM80 | CAPABILITY_SM90 |
               (description->run.count ? 0 : CAPABILITY_IMAGES);
        lost |= lost_to_arch(ptx_arch_number(arch) ? ptx_arch_number(arch) : 35);
        lost |= description->unfused || (!unfused->is_moot && reply_passed(&unfused->answer.reply))
                    ? 0
                    : CAPABILITY_UNFUSED;
    }
    if (description->language == LANG_HIP) {
        // Warp reductions are made of shuffles there.
        has |= CAPABILITY_DOUBLES | CAPABILITIES_EXACT | CAPABILITY_WARP_REDUCE;
        lost |= lost_to_amd_arch(arch);
    }
    const char *options = "";
    LIST_EACH(word, &description->compile)
        options = arena_format(discovery->arena, "%s %s", options, *word);
    LIST_EACH(level, &description->levels)
        options = arena_format(discovery->arena, "%s %s", options, level->options);
    LIST_EACH(text, &discovery->query->archs) {
        const char *name = ptx_arch_name(discovery->arena, *text);
        lost |= name && !*candidate->archs.items[0] ? lost_to_arch(ptx_arch_number(name)) : 0;
    }
    return has & ~(lost | lost_to_options(options));
}

static uint32_t extras_refused(const Probe *probes) {
    uint32_t refused = 0;
    for (size_t i = 0; i < OPENCL_EXTRA_COUNT; i++)
        refused |= reply_passed(&probes[i].answer.reply) ? 0 : opencl_extras[i].capability;
    return refused;
}

// ---- Targets ----

static const char *lower_case(Arena *arena, const char *name) {
    char *lower = arena_strdup(arena, name);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

static void set_stages(Arena *arena, const Description *description, Target *target) {
    if (runtime_set_stages(arena, description, target))
        return;
    if (target->only_compiles && !description->stage && target_find_level(target, OPENCL_OFF_LEVEL)) {
        Stage *pair = opencl_set_stages(arena, target);
        pair[0].pass_limit = pair[1].pass_limit = description->pass_limit;
        return;
    }
    const char *name = lower_case(arena, description->stage ? description->stage : "compiler");
    Stage *stages = ARENA_ARRAY(arena, Stage, 2);
    stages[0] = (Stage){name, description->stage ? description->stage : "the compiler",
                        description->stage ? description->stage : description->name, target->version,
                        .pass_limit = description->pass_limit};
    target->stages = stages;
    target->stage_count = 1;
    if (description->output != OUTPUT_PTX || description->run.count)
        return;
    stages[0].output = "PTX";
    stages[target->stage_count++] =
        (Stage){"ptxas", "the driver's ptxas", "ptxas", .version = target->driver};
    for (size_t i = description->levels.count; i--;)
        if (description->levels.items[i].is_debug)
            target->checker = ptx_checker(description->levels.items[i].name);
}

// With no GPU, this is the target that is interpreted, has a runner, or only compiles.
static void add_target(Discovery *discovery, const Candidate *candidate, Target target,
                       const DeviceFacts *gpu) {
    Arena *arena = discovery->arena;
    const Description *description = &candidate->compiler.description;
    target.name = arena_format(arena, "cmd:%s-%s%s%s%s", description->name, target.version,
                               *target.arch ? ":" : "", target.arch, gpu ? ":gpu" : "");
    target.kind = arena_format(arena, "cmd:%s%s", description->name, gpu ? ":gpu" : "");
    target.weight = (candidate->given ? 8 : candidate->compiler.prefix ? 4 : 0.5) * (gpu ? 5 : 1);
    target.interpreted = !gpu && runs_on_nvidia(description) && description->output == OUTPUT_PTX;
    target.only_compiles = !gpu && !target.interpreted && !description->run.count;
    // A program may have said which device it has.
    if (!target.device) {
        target.device = target.interpreted     ? PTX_INTERPRETER
                        : target.only_compiles ? NO_DEVICE
                        : gpu                  ? arena_strdup(arena, gpu->name)
                                               : "its own runner";
        target.driver = gpu ? arena_strdup(arena, gpu->driver) : "";
        target.is_cpu = description->run.count > 0; // for all that is known
    }
    target.is_gpu = gpu != NULL;
    target.device_index = gpu ? gpu->device_index : 0;
    target.device_memory = gpu ? gpu->memory : 0;
    set_stages(arena, description, &target);
    if (!runs_in_opencl(description) || !spirv_add_targets(discovery, target))
        discovery_add(discovery, target);
}

// A driver assembles PTX for any later GPU, unless it is for one architecture alone, as sm_90a is.
static bool fits_gpu(const Description *description, const char *arch, const DeviceFacts *gpu) {
    unsigned number = ptx_arch_number(arch);
    if (!runs_on_nvidia(description) || number > gpu->arch)
        return false;
    return !number ||
           (text_ends_with(arch, "a")                                          ? number == gpu->arch
            : description->output == OUTPUT_CUBIN || text_ends_with(arch, "f") ? number / 10 == gpu->arch / 10
                                                                               : true);
}

// A shipped description is for all releases of its compiler, and an old one lacks some of the architectures
// that it lists.
static bool may_skip(const Candidate *candidate, const Probe *probes) {
    bool compiles_any = false;
    for (size_t i = 0; i < candidate->archs.count; i++)
        compiles_any |= reply_passed(&probes[ASK_FIRST_ARCH + i].answer.reply);
    return compiles_any && candidate->is_shipped &&
           candidate->archs.items == candidate->compiler.description.archs.items;
}

static bool add_targets_of(Discovery *discovery, Candidate *candidate) {
    Arena *arena = discovery->arena;
    Compiler *compiler = &candidate->compiler;
    const Description *description = &compiler->description;
    Probe *probes = &discovery->probes.items[candidate->first_probe];
    if (!reply_passed(&probes[ASK_VERSION].answer.reply))
        return candidate_refuse(discovery, candidate,
                                arena_format(arena, "its version command failed: %s",
                                             probes[ASK_VERSION].answer.reply.outcome.detail));
    // Where nothing is declared: what CUDA has always had, and what any OpenCL device may be asked for.
    bool is_cuda = description->language == LANG_CUDA;
    Target target = {
        .language = description->language,
        .compiler = lower_case(arena, description->family ? description->family : description->name),
        .title = description->name,
        .version = version_in(arena, log_of(&probes[ASK_VERSION])),
        .fingerprint = take_fingerprint(arena, compiler, probes),
        .max_block = description->max_block ? description->max_block
                     : is_cuda              ? 1024
                                            : 128,
        .max_extent = {0, 0, is_cuda ? 64 : 0},
        .max_shared = description->max_shared ? description->max_shared : (is_cuda ? 48 : 32) << 10,
        .lacks = description->lacks,
        .lacks_headers = strings_hold(&description->compile, "-nogpuinc") ||
                         strings_hold(&description->compile, "-nocudainc"),
        .batch = description->batch,
        .levels = description->levels.items,
        .level_count = description->levels.count,
        .library = arena_format(arena, "%s/%s", description->here, basename(description->path)),
        .library_file = compiler->files.items[0],
        .own = compiler};
    DeviceList gpus = gpus_found(discovery);
    StringList skipped = {0};
    const char *why_skipped = NULL;
    for (size_t i = 0; i < candidate->archs.count; i++) {
        Answer *answer = &probes[ASK_FIRST_ARCH + i].answer;
        command_judge(arena, NULL, &answer->reply);
        const char *ptx = buffer_text(&answer->reply.parts[PART_CODE]), *cause = NULL;
        if (!reply_passed(&answer->reply))
            cause = answer->reply.outcome.detail;
        else if (description->output == OUTPUT_PTX && !strstr(ptx, ".target "))
            cause = "its output is not PTX";
        else if (description->output == OUTPUT_SPIRV && !spirv_is_module(&answer->reply.parts[PART_BINARY]))
            cause = "its output is not SPIR-V";
        if (cause && runtime_has_probe(description) && answer->spent[PHASE_RUN] > 0)
            return candidate_refuse(discovery, candidate,
                                    arena_format(arena, "it cannot run a trivial kernel: %s: %.*s", cause,
                                                 (int)strcspn(log_of(&probes[ASK_FIRST_ARCH + i]), "\n"),
                                                 log_of(&probes[ASK_FIRST_ARCH + i])));
        if (!reply_passed(&answer->reply) && may_skip(candidate, probes)) {
            LIST_PUSH(arena, &skipped, candidate->archs.items[i]);
            why_skipped = why_skipped ? why_skipped : cause;
            continue;
        }
        if (cause)
            return candidate_refuse(discovery, candidate,
                                    arena_format(arena, "it cannot compile a trivial kernel: %s", cause));
        target.arch = arch_of(arena, description, candidate->archs.items[i], ptx);
        target.capabilities =
            capabilities_of(discovery, candidate, target.arch, ptx) &
            ~extras_refused(&probes[ASK_FIRST_ARCH + candidate->archs.count + i * OPENCL_EXTRA_COUNT]);
        if (runtime_has_probe(description) && !runtime_read_device(arena, &answer->reply, &target))
            return candidate_refuse(discovery, candidate,
                                    "its device has no name, no groups or under 1 KiB of local memory");
        target.quick_seconds = 1 + 4 * answer->spent[PHASE_COMPILE];
        size_t before = discovery->targets.count;
        LIST_EACH(gpu, &gpus)
            if (fits_gpu(description, target.arch, gpu))
                add_target(discovery, candidate, target, gpu);
        if (description->output == OUTPUT_PTX || discovery->targets.count == before)
            add_target(discovery, candidate, target, NULL);
    }
    if (skipped.count)
        DISCOVERY_NOTE(discovery, "skipped %s %s for %s: %s", description->name, target.version,
                       strings_join(arena, &skipped, ", "), why_skipped);
    return true;
}

bool command_add_targets(Discovery *discovery) {
    for (size_t i = 0; i < discovery->probes.count; i++) {
        const Probe *probe = &discovery->probes.items[i];
        Candidate *candidate = probe->type == &command_worker ? (Candidate *)probe->context : NULL;
        if (candidate && candidate->first_probe == i && !add_targets_of(discovery, candidate))
            return false;
    }
    return true;
}
