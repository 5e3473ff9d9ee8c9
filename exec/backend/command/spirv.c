#include "exec/backend/command/spirv.h"

#include "exec/backend/backend.h"
#include "exec/backend/harness/harness.h"
#include "exec/backend/opencl/search.h"
#include "exec/backend/opencl/stages.h"
#include "exec/backend/options.h"
#include "util/hash.h"
#include "util/text.h"

extern const Backend command_backend;

#define RUNTIME_OPTION "-Xruntime="
#define RUNTIME_OFF RUNTIME_OPTION "-cl-opt-disable"

bool spirv_is_module(const Buffer *code) {
    return text_starts_with(buffer_text(code), "\x03\x02\x23\x07");
}

// ---- Targets ----

static const char *for_runtime(Arena *arena, const char *option) {
    return option ? arena_format(arena, RUNTIME_OPTION "%s", option) : NULL;
}

static void set_stages(Arena *arena, Target *target, const Target *runtime) {
    Stage front = *target->stages, own = *runtime->stages;
    front.name = "producer";
    front.title = "the front end";
    for (size_t i = target->level_count; i--;)
        front.off_level = target->levels[i].is_debug ? target->levels[i].name : front.off_level;
    StringList switches = {0};
    for (const char *const *each = own.switches; each && *each; each++)
        LIST_PUSH(arena, &switches, for_runtime(arena, *each));
    LIST_PUSH(arena, &switches, NULL);
    const Stage stages[] = {front,
                            {"consumer", "the OpenCL runtime", runtime->title, runtime->version,
                             .off_options = RUNTIME_OFF, .switches = switches.items,
                             .pass_limit = for_runtime(arena, own.pass_limit)}};
    target->stage_count = COUNT_OF(stages);
    target->stages = arena_copy(arena, stages, COUNT_OF(stages), sizeof *stages);
}

static Target pair_with(Arena *arena, Target target, const Target *runtime) {
    set_stages(arena, &target, runtime);
    target.name = arena_format(arena, "%s%s", target.name, strchr(runtime->name, ':'));
    target.compiler = arena_format(arena, "%s-%s", target.compiler, runtime->compiler);
    target.title =
        arena_format(arena, "the pair of %s %s and %s", runtime->title, runtime->version, target.title);
    target.backend = &command_backend; // the peers are copied before discovery says so
    target.runtime = arena_copy(arena, runtime, 1, sizeof *runtime);
    target.device = runtime->device;
    target.driver = runtime->driver;
    target.fingerprint ^= hash_mix(runtime->fingerprint);
    // A module cannot ask for correctly rounded division, and the reproducer makes no images.
    target.capabilities &= runtime->capabilities & ~(uint32_t)(CAPABILITY_EXACT_DIVISION | CAPABILITY_IMAGES);
    target.max_block = MIN_OF(target.max_block, runtime->max_block);
    target.max_shared = MIN_OF(target.max_shared, runtime->max_shared);
    memcpy(target.max_extent, runtime->max_extent, sizeof target.max_extent);
    target.is_gpu = runtime->is_gpu;
    target.is_cpu = runtime->is_cpu;
    target.only_compiles = false;
    target.quick_seconds += runtime->quick_seconds;
    return target;
}

size_t spirv_add_targets(Discovery *discovery, Target front) {
    size_t first = discovery->targets.count;
    for (size_t i = 0; i < first; i++)
        if (opencl_takes_spirv(&discovery->targets.items[i]))
            discovery_add(discovery, pair_with(discovery->arena, front, &discovery->targets.items[i]));
    size_t count = discovery->targets.count - first;
    Target *pairs = discovery->targets.items + first, *peers = ARENA_ARRAY(discovery->arena, Target, count);
    for (size_t i = 0; i < count; i++) {
        pairs[i].peers = peers;
        pairs[i].peer_count = count;
        peers[i] = pairs[i];
    }
    return count;
}

// ---- Jobs ----

const char *spirv_probe(Language language) {
    return language != LANG_SYCL
               ? language_facts(language)->probe
               : "#include <sycl/sycl.hpp>\n"
                 "extern \"C\" "
                 "SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((sycl::ext::oneapi::experimental::nd_range_kernel<1>))\n"
                 "void k(const unsigned *in, unsigned *out) {\n"
                 "    size_t t = sycl::ext::oneapi::this_work_item::get_nd_item<1>().get_local_id(0);\n"
                 "    out[t] = in[t] + 1;\n"
                 "}\n";
}

StringList spirv_take_options(Arena *arena, StringList *options) {
    StringList taken = {0}, rest = {0};
    LIST_EACH(option, options) {
        if (text_starts_with(*option, RUNTIME_OPTION))
            LIST_PUSH(arena, &taken, *option + strlen(RUNTIME_OPTION));
        else
            LIST_PUSH(arena, &rest, *option);
    }
    *options = rest;
    return taken;
}

static const char *runtime_options(Arena *arena, const char *options) {
    StringList words = {0};
    options_split(arena, options, &words);
    words = spirv_take_options(arena, &words);
    return strings_join(arena, &words, " ");
}

StringList spirv_runner(Arena *arena, const Target *target, const char *options) {
    const char *words[] = {("./" SPIRV_RUNNER), target->runtime->platform, runtime_options(arena, options)};
    return (StringList){arena_copy(arena, (const void *)words, COUNT_OF(words), sizeof *words),
                        COUNT_OF(words), COUNT_OF(words)};
}

void spirv_run(Steps *steps, const char *options) {
    Arena *arena = &steps->arena;
    Request *request = &steps->request;
    steps_pass_on(steps, PART_BINARY);
    const char *renamed = arena_format(arena, "__sycl_kernel_%s", request->launch.entry);
    if (memmem(request->code, request->code_size, renamed, strlen(renamed) + 1))
        request->launch.entry = renamed;
    const Job *job = steps->job;
    Job own = *job;
    own.target = job->target->runtime;
    own.options = runtime_options(arena, options);
    own.limited = NULL;
    steps->job = &own;
    steps->level = target_find_level(own.target, strstr(options, RUNTIME_OFF) ? OPENCL_OFF_LEVEL : "default");
    request->options = (StringList){0};
    request->flags.is_spirv = true;
    own.target->backend->run(steps);
    steps->job = job;
}
