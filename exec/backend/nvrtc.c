// NVRTC, whose code runs on a GPU (cuda:...) or in the interpreter (ptx:...).
#include "exec/backend/backend.h"
#include "exec/backend/capabilities.h"
#include "exec/backend/cuda/driver.h"
#include "exec/backend/cuda/job.h"
#include "exec/backend/direct_ptx.h"
#include "exec/backend/options.h"
#include "exec/backend/ptx.h"
#include "exec/discover/installed.h"
#include "util/hash.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>

extern const Backend nvrtc_backend;

#define NEEDS_NVRTC "NVRTC (the CUDA toolkit, or conda-forge's cuda-nvrtc; --nvrtc names its prefix)"

typedef struct {
    unsigned number;   // 90
    const char *name;  // "sm_90", or "sm_90a"
    const char *given; // the query's string that named it, or NULL
} Arch;
typedef LIST_OF(Arch) ArchList;

// NVRTC 13 would start the driver to reach its cache. --minimal leaves textures and the runtime's types out
// of the built-in header.
enum { OPTION_NO_CACHE, OPTION_MINIMAL };
static const char *const cheap_options[NVRTC_CHEAP_OPTIONS] = {"--no-cache", "--minimal"};

static const Level common_levels[] = {
    {.name = "default", .options = "", .is_default = true},
    {.name = "ptxas-O0", .options = "-Xptxas=-O0", .is_late = true},
    {.name = "ptxas-O1", .options = "-Xptxas=-O1", .is_late = true},
    {.name = "ptxas-O2", .options = "-Xptxas=-O2", .is_late = true},
    {.name = "debug", .options = "-G", .is_debug = true},
};

static const Level probed_levels[] = {
    {.name = "nvvm-O0", .options = "-Xnvvm=-opt=0", .is_debug = true},
    {.name = "fast-min", .options = "-Ofc=min"},
    {.name = "fast-mid", .options = "-Ofc=mid"},
    {.name = "fast-max", .options = "-Ofc=max", .is_debug = true},
    {.name = "maxreg16", .options = "--maxrregcount=16"},
    {.name = "rdc", .options = "-rdc=true"},
    {.name = "jump-tables", .options = "-jtd=0"},
};

// The newest architecture of the old optimiser, and the first of the new.
static const unsigned default_archs[] = {90, 100};

// ---- Searching ----

static StringList probe_options(Arena *arena) {
    StringList options = {0};
    for (size_t i = 0; i < COUNT_OF(cheap_options); i++)
        LIST_PUSH(arena, &options, cheap_options[i]);
    for (size_t i = 0; i < COUNT_OF(probed_levels); i++)
        LIST_PUSH(arena, &options, probed_levels[i].options);
    return options;
}

// The libraries in the first of a prefix's usual folders that has any.
static StringList nvrtc_in(Arena *arena, const char *prefix) {
    static const char *const folders[] = {
        "targets/*-linux/lib", "lib64", "lib",
        "lib/*-linux-gnu",     ".",     "lib/python3*/site-packages/nvidia/*/lib",
    };
    StringList paths = {0};
    for (size_t i = 0; i < COUNT_OF(folders) && !paths.count; i++) {
        paths_matching(arena, prefix, arena_format(arena, "%s/libnvrtc.so.[0-9]*", folders[i]), &paths);
        if (!paths.count)
            paths_matching(arena, prefix, arena_format(arena, "%s/libnvrtc.so", folders[i]), &paths);
    }
    return paths;
}

static StringList usual_prefixes(Arena *arena) {
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV",
                                            "LD_LIBRARY_PATH"};
    StringList prefixes = {0}, installed = installed_prefixes(arena);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        paths_of_variable(arena, variables[i], &prefixes);
    paths_matching(arena, "/usr/local", "cuda*", &prefixes);
    paths_matching(arena, "/opt", "cuda*", &prefixes);
    LIST_PUSH(arena, &prefixes, "/usr");
    LIST_EACH(prefix, &installed)
        LIST_PUSH(arena, &prefixes, *prefix);
    return prefixes;
}

static bool search(Discovery *discovery) {
    Arena *arena = discovery->arena;
    bool given = discovery->query->nvrtc.count > 0;
    bool wanted = discovery_wants(discovery, "cuda:") || discovery_wants(discovery, "ptx:");
    StringList prefixes = given ? discovery->query->nvrtc : usual_prefixes(arena);
    size_t before = discovery->probes.count;
    LIST_EACH(prefix, &prefixes) {
        const char *path = path_resolve(arena, *prefix);
        if (given && !path)
            return DISCOVERY_REFUSE(discovery, *prefix, "--nvrtc %s: %s", *prefix, strerror(errno));
        StringList libraries = {0};
        if (path && path_is_folder(path))
            libraries = nvrtc_in(arena, path);
        else if (given)
            LIST_PUSH(arena, &libraries, path);
        if (given && !libraries.count)
            return DISCOVERY_REFUSE(
                discovery, *prefix,
                "--nvrtc %s: there is no libnvrtc.so in it, or in its lib, lib64 or targets/*/lib", *prefix);
        for (size_t i = 0; i < libraries.count && wanted; i++)
            discovery_probe(discovery, (Probe){.type = &nvrtc_worker,
                                               .request.options = probe_options(arena),
                                               .flag = "--nvrtc",
                                               .language = LANG_CUDA,
                                               .stems = {"cuda:", "ptx:"},
                                               .library = libraries.items[i],
                                               .origin = given ? ORIGIN_GIVEN : ORIGIN_FOUND,
                                               .given = given ? *prefix : NULL});
    }
    if (discovery->probes.count > before)
        gpus_search(discovery, "cuda:");
    return true;
}

// ---- Targets ----

static bool has_answered(const Probe *probe) {
    return probe->type == &nvrtc_worker && reply_passed(&probe->answer.reply);
}

static NvrtcFacts facts_of(const Probe *probe) {
    NvrtcFacts facts;
    const Buffer *output = &probe->answer.reply.parts[PART_OUTPUT];
    REQUIRE(output->length == sizeof facts);
    memcpy(&facts, output->data, sizeof facts);
    return facts;
}

static bool supports(const NvrtcFacts *facts, unsigned arch) {
    for (size_t i = 0; i < facts->arch_count; i++)
        if ((unsigned)facts->archs[i] == arch)
            return true;
    return false;
}

static void add_once(Arena *arena, ArchList *archs, Arch arch) {
    LIST_EACH(other, archs)
        if (strcmp(other->name, arch.name) == 0)
            return;
    LIST_PUSH(arena, archs, arch);
}

static void add_arch(Arena *arena, ArchList *archs, unsigned number) {
    add_once(arena, archs, (Arch){.number = number, .name = arena_format(arena, "sm_%u", number)});
}

static bool parse_archs(Discovery *discovery, ArchList *archs) {
    const TargetQuery *query = discovery->query;
    bool names_commands =
        query->compilers.count || (query->targets.count && discovery_wants(discovery, "cmd:"));
    LIST_EACH(text, &discovery->query->archs) {
        const char *name = ptx_arch_name(discovery->arena, *text);
        if (name)
            add_once(discovery->arena, archs, (Arch){ptx_arch_number(name), name, *text});
        else if (!names_commands) // which may be other vendors'
            return DISCOVERY_REFUSE(discovery, *text,
                                    "--arch %s: expected an architecture such as sm_90, compute_100 or 120",
                                    *text);
    }
    return true;
}

// Fails if no NVRTC that answered has one of them.
static bool check_archs(Discovery *discovery, const ArchList *archs) {
    LIST_EACH(arch, archs) {
        const char *offers = "";
        bool supported = false;
        LIST_EACH(probe, &discovery->probes) {
            if (!has_answered(probe))
                continue;
            NvrtcFacts facts = facts_of(probe);
            supported |= supports(&facts, arch->number);
            offers = arena_format(discovery->arena, "%s; %s has", offers, facts.version);
            for (size_t i = 0; i < facts.arch_count; i++)
                offers = arena_format(discovery->arena, "%s %d", offers, facts.archs[i]);
        }
        if (*offers && !supported && !discovery->query->compilers.count)
            return DISCOVERY_REFUSE(discovery, arch->given, "--arch %s: no NVRTC here compiles for it%s",
                                    arch->name, offers);
    }
    return true;
}

static void set_levels(Arena *arena, Target *target, uint64_t accepted) {
    Level *levels = ARENA_ARRAY(arena, Level, COUNT_OF(common_levels) + COUNT_OF(probed_levels));
    size_t count = COUNT_OF(common_levels);
    memcpy(levels, common_levels, sizeof common_levels);
    for (size_t i = 0; i < COUNT_OF(probed_levels); i++)
        if (accepted >> (NVRTC_CHEAP_OPTIONS + i) & 1)
            levels[count++] = probed_levels[i];
    // NVRTC 11 starts from C++03.
    const char *standard = target->capabilities & CAPABILITY_PTX80 ? "" : " --std=c++17";
    for (Level *level = levels; level < levels + count; level++)
        level->options = arena_format(arena, "-arch=%s%s%s%s", target->arch, standard,
                                      *level->options ? " " : "", level->options);
    target->levels = levels;
    target->level_count = count;
}

static Target make_target(Arena *arena, bool interpreted, const Probe *nvrtc, Arch arch) {
    NvrtcFacts facts = facts_of(nvrtc);
    bool no_cache = facts.accepted >> OPTION_NO_CACHE & 1, minimal = facts.accepted >> OPTION_MINIMAL & 1;
    Target target = {
        .name = arena_format(arena, "%s:%d.%d:%s", interpreted ? "ptx" : "cuda", facts.major, facts.minor,
                             arch.name),
        .kind = interpreted ? "ptx" : "cuda",
        .weight = interpreted ? 4 : 30,
        .quick_seconds = 1,
        .batch = 8,
        .backend = &nvrtc_backend,
        .checker = ptx_checker("debug"),
        .language = LANG_CUDA,
        .compiler = "nvidia",
        .title = "NVRTC",
        .version = arena_strdup(arena, facts.version),
        .device = PTX_INTERPRETER,
        .driver = "",
        .arch = arch.name,
        .fingerprint = hash_text(facts.library_size, facts.version),
        .capabilities = CAPABILITIES_ALL & ~(CAPABILITY_SUBGROUPS | lost_to_arch(arch.number) |
                                             lost_to_toolkit((unsigned)(100 * facts.major + facts.minor))),
        .max_block = 1024,
        .max_extent = {1024, 1024, 64},
        .max_shared = 48 << 10,
        .interpreted = interpreted,
        .library = nvrtc->library,
        .library_file = nvrtc->library,
        .cheap_options = arena_format(arena, "-w %s", no_cache ? cheap_options[OPTION_NO_CACHE] : ""),
        .minimal_options = minimal ? cheap_options[OPTION_MINIMAL] : "",
    };
    set_levels(arena, &target, facts.accepted);
    ptx_set_stages(arena, &target, "-Xnvvm=-Xopt -Xnvvm=-opt-bisect-limit={limit}");
    return target;
}

static void add_twins(Discovery *discovery, Target cuda) {
    Target direct = direct_ptx_target(discovery->arena, &cuda, discovery->query->want_checker);
    discovery_add(discovery, cuda);
    discovery_add(discovery, direct);
}

// A cubin runs on GPUs of its major version, from its minor version on.
static bool runs_on(unsigned arch, const DeviceFacts *gpu) {
    return arch / 10 == gpu->arch / 10 && arch <= gpu->arch;
}

static ArchList archs_for_gpu(Discovery *discovery, const ArchList *chosen, const NvrtcFacts *facts,
                              const DeviceFacts *gpu) {
    ArchList archs = {0};
    LIST_EACH(arch, chosen)
        if (runs_on(arch->number, gpu) && supports(facts, arch->number))
            LIST_PUSH(discovery->arena, &archs, *arch);
    for (unsigned arch = gpu->arch; !chosen->count && !archs.count && runs_on(arch, gpu); arch--)
        if (supports(facts, arch))
            add_arch(discovery->arena, &archs, arch);
    return archs;
}

static void add_gpu_targets(Discovery *discovery, const Probe *nvrtc, const ArchList *chosen,
                            const DeviceList *gpus) {
    Arena *arena = discovery->arena;
    NvrtcFacts facts = facts_of(nvrtc);
    for (size_t i = 0; i < gpus->count && discovery_wants(discovery, "cuda:"); i++) {
        DeviceFacts gpu = gpus->items[i];
        if ((unsigned)facts.major > gpu.cuda_version / 1000) {
            DISCOVERY_NOTE(discovery, "NVRTC %s is too new for the driver of %s, %s", facts.version, gpu.name,
                           gpu.driver);
            continue;
        }
        ArchList archs = archs_for_gpu(discovery, chosen, &facts, &gpu);
        if (!archs.count)
            DISCOVERY_NOTE(discovery, "%s is sm_%u, and runs none of the architectures %s NVRTC %s", gpu.name,
                           gpu.arch, chosen->count ? "chosen for" : "of", facts.version);
        LIST_EACH(arch, &archs) {
            Target target = make_target(arena, false, nvrtc, *arch);
            target.device = arena_strdup(arena, gpu.name);
            target.driver = arena_strdup(arena, gpu.driver);
            target.max_block = gpu.max_block;
            target.max_shared = gpu.max_shared;
            target.is_gpu = true;
            target.device_index = gpu.device_index;
            target.device_memory = gpu.memory;
            add_twins(discovery, target);
        }
    }
}

// `--target ptx:13.0:sm_120` needs no --arch.
static void add_archs_of_names(Discovery *discovery, ArchList *archs) {
    LIST_EACH(name, &discovery->query->targets) {
        const char *arch = text_starts_with(*name, "ptx:") ? strstr(*name, ":sm_") : NULL;
        if (arch)
            add_arch(discovery->arena, archs, (unsigned)strtoul(arch + strlen(":sm_"), NULL, 10));
    }
}

static void add_ptx_targets(Discovery *discovery, const Probe *nvrtc, ArchList archs,
                            const DeviceList *gpus) {
    Arena *arena = discovery->arena;
    NvrtcFacts facts = facts_of(nvrtc);
    if (!archs.count) {
        for (size_t i = 0; i < COUNT_OF(default_archs); i++)
            add_arch(arena, &archs, default_archs[i]);
        if (!supports(&facts, default_archs[0]))
            add_arch(arena, &archs, (unsigned)facts.archs[facts.arch_count - 1]);
        for (size_t i = 0; i < gpus->count; i++)
            add_arch(arena, &archs, gpus->items[i].arch);
        add_archs_of_names(discovery, &archs);
    }
    LIST_EACH(arch, &archs)
        if (supports(&facts, arch->number))
            add_twins(discovery, make_target(arena, true, nvrtc, *arch));
}

static bool add_targets(Discovery *discovery) {
    ArchList archs = {0};
    if (!parse_archs(discovery, &archs) || !check_archs(discovery, &archs))
        return false;
    DeviceList gpus = gpus_found(discovery);
    LIST_EACH(probe, &discovery->probes) {
        if (has_answered(probe)) {
            add_gpu_targets(discovery, probe, &archs, &gpus);
            add_ptx_targets(discovery, probe, archs, &gpus);
        }
    }
    return true;
}

static void apply_options(Arena *arena, Target *target, const char *options) {
    StringList words = {0};
    options_split(arena, options, &words);
    ptx_apply_arch(arena, target, options);
    // An optimiser may rightly add what looks undefined.
    if (strstr(options, "dopt"))
        target->checker = (Checker){0};
    Level *levels = arena_copy(arena, target->levels, target->level_count, sizeof *levels);
    for (Level *level = levels; level < levels + target->level_count; level++) {
        StringList levels_own = {0};
        options_split(arena, level->options, &levels_own);
        level->clashes = options_fix_ptxas_level(&words) && options_fix_ptxas_level(&levels_own);
    }
    target->levels = levels;
}

static const TargetStem stems[] = {
    {"cuda:", "an NVIDIA GPU, its driver, and " NEEDS_NVRTC, IN_CUDA | IN_PTX},
    {"ptx:", NEEDS_NVRTC, IN_CUDA | IN_PTX},
    {0},
};

const Backend nvrtc_backend = {stems, search, add_targets, nvrtc_run, apply_options, NULL};
