#include "exec/backend/command/search.h"

#include "exec/backend/command/extras.h"
#include "exec/backend/command/runtime.h"
#include "exec/backend/command/worker.h"
#include "exec/backend/cuda/driver.h"
#include "exec/backend/opencl/search.h"
#include "exec/backend/ptx.h"
#include "exec/discover/installed.h"
#include "util/text.h"

#include <unistd.h>

// The shipped description that is used without being named where its program is on PATH. The others are where
// scripts/compilers has installed theirs.
#define FOUND_UNASKED "nvcc"

// Its PTX shows whether the compiler rounds as the language says.
static const char float_probe[] = "extern \"C\" __global__ void floats(float *x) {\n"
                                  "    x[0] = sqrtf(x[1]) / x[2] + x[3];\n"
                                  "}\n";

// --arch may name architectures for several compilers, and each takes those of the kind that it lists.
static StringList choose_archs(Discovery *discovery, const Description *description) {
    StringList archs = {0};
    if (!words_mention(&description->compile, "{arch}")) {
        LIST_PUSH(discovery->arena, &archs, "");
        return archs;
    }
    LIST_EACH(text, &discovery->query->archs) {
        const char *name = ptx_arch_name(discovery->arena, *text);
        if (!description->archs.count ||
            !name == !ptx_arch_name(discovery->arena, description->archs.items[0]))
            LIST_PUSH(discovery->arena, &archs, name ? name : *text);
    }
    return archs.count ? archs : description->archs;
}

static Request compile_request(Arena *arena, const Compiler *compiler, const char *arch,
                               const char *options) {
    const Description *description = &compiler->description;
    bool asks_floats = description->language == LANG_CUDA && description->output == OUTPUT_PTX;
    static const uint32_t ones[3] = {1, 1, 1};
    Launch launch = launch_standard(arena, ones, ones, ones, 1, 1, false);
    Request request = {.code = arena_format(arena, "%s%s",
                                            language_probe_file(arena, description->language, &launch),
                                            asks_floats ? float_probe : ""),
                       .file_name = arena_format(arena, "k.%s", language_extension(description->language))};
    if (runtime_has_probe(description))
        runtime_probe(arena, &request);
    request.code_size = strlen(request.code);
    compiler_add_main(arena, compiler, &request);
    compiler_request(arena, compiler, arch,
                     arena_format(arena, "%s %s", description->levels.items[0].options, options), false,
                     &request);
    if (!runtime_has_probe(description))
        request.runner = (StringList){0};
    return request;
}

static Request extra_request(Arena *arena, const Compiler *compiler, const char *arch, const Extra *extra) {
    const Description *description = &compiler->description;
    if (description->language != LANG_OPENCL || !(description->offers & extra->capability))
        return (Request){0};
    Request request = compile_request(arena, compiler, arch, extra->options);
    request.code = arena_format(arena, "%s%s", request.code, extra->source);
    request.code_size = strlen(request.code);
    return request;
}

// A request with no words is not made, and counts as passed.
static void ask(Discovery *discovery, const Candidate *candidate, Request request) {
    const Description *description = &candidate->compiler.description;
    request.file_name = request.file_name ? request.file_name : "empty";
    LIST_PUSH(discovery->arena, &discovery->probes,
              (Probe){.type = &command_worker,
                      .library = description->path,
                      .request = request,
                      .origin = candidate->given ? ORIGIN_GIVEN : ORIGIN_FOUND,
                      .language = description->language,
                      .is_judged = true,
                      .is_moot = !request.options.count,
                      .context = candidate});
}

static void add_probes(Discovery *discovery, Candidate *candidate) {
    Arena *arena = discovery->arena;
    const Compiler *compiler = &candidate->compiler;
    const Description *description = &compiler->description;
    candidate->first_probe = discovery->probes.count;
    ask(discovery, candidate, (Request){.options = compiler_command(arena, compiler, description->version)});
    // In a build with shared libraries, the program itself seldom changes.
    StringList ldd = {0};
    LIST_PUSH(arena, &ldd, "ldd");
    LIST_EACH(file, &compiler->files)
        LIST_PUSH(arena, &ldd, *file);
    ask(discovery, candidate, (Request){.options = compiler_command(arena, compiler, ldd)});
    bool may_know_unfused = description->language == LANG_CUDA && !description->unfused &&
                            words_mention(&description->compile, "{options}");
    ask(discovery, candidate,
        may_know_unfused ? compile_request(arena, compiler, candidate->archs.items[0], UNFUSED_OPTION)
                         : (Request){0});
    LIST_EACH(arch, &candidate->archs)
        ask(discovery, candidate,
            compile_request(arena, compiler, *arch, description->unfused ? UNFUSED_OPTION : ""));
    LIST_EACH(arch, &candidate->archs)
        for (size_t i = 0; i < OPENCL_EXTRA_COUNT; i++)
            ask(discovery, candidate, extra_request(arena, compiler, *arch, &opencl_extras[i]));
    if (runs_on_nvidia(description))
        gpus_search(discovery, "cmd:");
}

bool candidate_refuse(Discovery *discovery, const Candidate *candidate, const char *cause) {
    const char *name = candidate->compiler.description.name;
    if (candidate->compiler.prefix || candidate->is_spare)
        name = arena_format(discovery->arena, "%s %s%s", name, candidate->is_spare ? "on PATH" : "in ",
                            candidate->is_spare ? "" : candidate->compiler.prefix);
    if (!candidate->given || candidate->is_spare) {
        DISCOVERY_NOTE(discovery, "skipped %s: %s", name, cause);
        return true;
    }
    discovery->cannot_test = true;
    return DISCOVERY_REFUSE(
        discovery, candidate->given, "cannot test %s: %s%s", name, cause,
        candidate->compiler.description.has_siblings ? "; --lang chooses among its languages" : "");
}

static const char *shipped_path(Arena *arena, const TargetQuery *query, const char *name) {
    const char *path = arena_format(arena, "%s/%s%s", query->descriptions ? query->descriptions : "", name,
                                    text_ends_with(name, ".ini") ? "" : ".ini");
    return query->descriptions && access(path, F_OK) == 0 ? path : NULL;
}

// A bare name means a shipped description first, since the current folder may hold the compiler itself.
static bool find_description(Discovery *discovery, const char *given, const char **path) {
    Arena *arena = discovery->arena;
    const char *folder = "config/compilers/",
               *name = given + (text_starts_with(given, folder) ? strlen(folder) : 0);
    const char *shipped = strchr(name, '/') ? NULL : shipped_path(arena, discovery->query, name), *all = "";
    bool exists = access(given, F_OK) == 0;
    *path = shipped && (!exists || !strpbrk(given, "./")) ? shipped : given;
    if (shipped || exists || strchr(given, '/'))
        return true;
    StringList paths = {0};
    if (discovery->query->descriptions)
        paths_matching(arena, discovery->query->descriptions, "*.ini", &paths);
    LIST_EACH(each, &paths)
        all = arena_format(arena, "%s%s%s", all, *all ? ", " : ": ",
                           fill_in(arena, strrchr(*each, '/') + 1, ".ini", ""));
    return DISCOVERY_REFUSE(discovery, given, "--compiler %s is neither a file nor a shipped description%s",
                            given, all);
}

static const char *real_program(Arena *arena, const Compiler *compiler) {
    const char *path = path_resolve(arena, compiler->files.items[0]);
    return path ? path : "";
}

static bool is_listed(const Discovery *discovery, const Candidate *candidate) {
    const Compiler *compiler = &candidate->compiler;
    LIST_EACH(probe, &discovery->probes) {
        const Compiler *other = probe->type == &command_worker ? probe->context : NULL;
        if (other && other->description.hash == compiler->description.hash &&
            other->description.language == compiler->description.language &&
            strcmp(other->description.here, compiler->description.here) == 0 &&
            strcmp(real_program(discovery->arena, other), real_program(discovery->arena, compiler)) == 0)
            return true;
    }
    return false;
}

static bool add_candidate(Discovery *discovery, Candidate wanted) {
    Arena *arena = discovery->arena;
    Candidate *candidate = arena_copy(arena, &wanted, 1, sizeof wanted);
    const Description *description = &candidate->compiler.description;
    const char *given = candidate->given, *path = description->path;
    candidate->archs = choose_archs(discovery, description);
    if (!candidate->archs.count)
        return DISCOVERY_REFUSE(discovery, given,
                                "%s: compile has {arch}, so it needs the key 'arch', or --arch", path);
    Error error;
    if (!compiler_locate(arena, &candidate->compiler, &error))
        return !given || candidate->is_spare ||
               candidate_refuse(
                   discovery, candidate,
                   arena_format(arena, "%s%s", error.message,
                                candidate->is_shipped
                                    ? "; `lanesmith-compilers --help` lists what can be installed"
                                    : ""));
    if (is_listed(discovery, candidate))
        return true;
    if (given && discovery->query->archs.count && !*candidate->archs.items[0])
        DISCOVERY_NOTE(discovery, "%s: compile has no {arch}, so --arch only limits the kernels", path);
    add_probes(discovery, candidate);
    return !runs_in_opencl(description) || opencl_search_all(discovery);
}

// An unnamed compiler is not probed in vain, since that may take seconds.
static bool is_of_use(const Discovery *discovery, const Description *description) {
    LanguageSet languages = discovery->query->languages;
    return (!languages || languages >> description->language & 1) &&
           discovery_wants(discovery, arena_format(discovery->arena, "cmd:%s-", description->name));
}

// A shipped description stands for each installed copy of its program, and then for PATH's.
static bool add_description(Discovery *discovery, const Description *description, const char *given,
                            bool takes_path) {
    Arena *arena = discovery->arena;
    const char *shipped = discovery->query->descriptions, *program = command_program(&description->compile);
    shipped = shipped ? path_resolve(arena, shipped) : NULL;
    Candidate candidate = {.compiler.description = *description,
                           .given = given,
                           .is_shipped = shipped && strcmp(shipped, description->here) == 0};
    StringList prefixes = candidate.is_shipped ? installed_prefixes(arena) : (StringList){0};
    LIST_EACH(prefix, &prefixes) {
        if (access(arena_format(arena, "%s/bin/%s", *prefix, program), X_OK) != 0)
            continue;
        if (!add_candidate(
                discovery,
                (Candidate){{*description, .prefix = *prefix}, .given = given, .is_shipped = true}))
            return false;
        candidate.is_spare = true;
    }
    return !takes_path || add_candidate(discovery, candidate);
}

static bool add_file(Discovery *discovery, const char *path, const char *given, bool takes_path) {
    DescriptionList descriptions = {0};
    Error error;
    if (!description_read(discovery->arena, path, discovery->query, &descriptions, &error))
        return !given || DISCOVERY_REFUSE(discovery, given, "%s", error.message);
    bool is_any_of_use = false;
    LIST_EACH(description, &descriptions)
        is_any_of_use |= is_of_use(discovery, description);
    LIST_EACH(description, &descriptions)
        if ((is_of_use(discovery, description) || (given && !is_any_of_use)) &&
            !add_description(discovery, description, given, takes_path))
            return false;
    return true;
}

bool command_search(Discovery *discovery) {
    const TargetQuery *query = discovery->query;
    StringList shipped = {0};
    if (query->descriptions && !query->compilers.count)
        paths_matching(discovery->arena, query->descriptions, "*.ini", &shipped);
    LIST_EACH(path, &shipped)
        if (!add_file(discovery, *path, NULL,
                      !query->nvrtc.count && strcmp(basename(*path), FOUND_UNASKED ".ini") == 0))
            return false;
    const char *path;
    LIST_EACH(given, &query->compilers)
        if (!find_description(discovery, *given, &path) || !add_file(discovery, path, *given, true))
            return false;
    return true;
}
