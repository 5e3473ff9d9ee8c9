#include "exec/backend/command/runtime.h"

#include "util/hash.h"
#include "util/text.h"

#include <stdlib.h>

// ---- The device ----

typedef enum { IS_CPU, HAS_DOUBLES, HAS_EXACT_FLOATS, MAX_BLOCK, MAX_X, MAX_SHARED = MAX_X + 3, TEXT } Fact;
enum { PROBE_WORDS = 80 };

// It writes each Fact to its word, and then two lines of text. A kernel writes the first word.
static const char sycl_probe[] =
    "#include <algorithm>\n"
    "#include <cstdio>\n"
    "#include <sycl/sycl.hpp>\n"
    "void k(sycl::queue &q, const unsigned *, unsigned *output) {\n"
    "    namespace info = sycl::info::device;\n"
    "    sycl::device d = q.get_device();\n"
    "    auto floats = d.get_info<info::single_fp_config>();\n"
    "    auto has = [&](auto what) { return std::count(floats.begin(), floats.end(), what) > 0; };\n"
    "    output[1] = d.has(sycl::aspect::fp64);\n"
    "    output[2] = has(sycl::info::fp_config::denorm) && has(sycl::info::fp_config::round_to_nearest);\n"
    "    output[3] = d.get_info<info::max_work_group_size>();\n"
    "    for (int axis = 0; axis < 3; axis++)\n"
    "        output[4 + axis] = d.get_info<info::max_work_item_sizes<3>>()[2 - axis];\n"
    "    output[7] = std::min<unsigned long long>(d.get_info<info::local_mem_size>(), 1 << 20);\n"
    "    std::snprintf((char *)&output[8], 256, \"%.120s\\n%.120s\", d.get_info<info::name>().c_str(),\n"
    "                  d.get_info<info::driver_version>().c_str());\n"
    "    sycl::buffer<unsigned> first(output, 1);\n"
    "    q.submit([&](sycl::handler &h) {\n"
    "        sycl::accessor out(first, h, sycl::write_only);\n"
    "        h.single_task([=, is_cpu = d.is_cpu()] { out[0] = is_cpu; });\n"
    "    });\n"
    "}\n";

bool runtime_has_probe(const Description *description) {
    return description->language == LANG_SYCL && description->output == OUTPUT_PROGRAM;
}

void runtime_probe(Arena *arena, Request *request) {
    static const uint32_t ones[3] = {1, 1, 1};
    request->launch = launch_standard(arena, ones, ones, ones, 1, PROBE_WORDS, false);
    request->code = sycl_probe;
}

bool runtime_read_device(Arena *arena, const Reply *reply, Target *target) {
    const Buffer *output = &reply->parts[PART_OUTPUT];
    uint32_t facts[PROBE_WORDS] = {0};
    memcpy(facts, buffer_text(output), MIN_OF(output->length, sizeof facts - sizeof *facts));
    StringList lines = text_split(arena, (const char *)&facts[TEXT], "\n");
    if (!lines.count || facts[MAX_BLOCK] < 2 || facts[MAX_SHARED] < LEAST_SHARED_BYTES)
        return false;
    target->device = lines.items[0];
    target->driver = lines.count > 1 ? lines.items[1] : "";
    target->fingerprint = hash_text(target->fingerprint, (const char *)&facts[TEXT]);
    target->is_cpu = facts[IS_CPU];
    target->capabilities &= ~(uint32_t)((facts[HAS_DOUBLES] ? 0 : CAPABILITY_DOUBLES) |
                                        (facts[HAS_EXACT_FLOATS] ? 0 : CAPABILITY_EXACT_FLOATS));
    target->max_block = MIN_OF(target->max_block, facts[MAX_BLOCK]);
    memcpy(target->max_extent, &facts[MAX_X], sizeof target->max_extent);
    target->max_shared = MIN_OF(target->max_shared, (size_t)facts[MAX_SHARED]);
    return true;
}

// ---- Experiments ----

static bool is_variable(Arena *arena, const Description *description, const char *option) {
    const char *known =
        arena_format(arena, " %s %s %s", description->runtime_off ? description->runtime_off : "",
                     description->runtime_limit ? description->runtime_limit : "",
                     strings_join(arena, &description->runtime_switches, " "));
    return strchr(option, '=') &&
           strstr(known, arena_format(arena, " %.*s=", (int)strcspn(option, "="), option));
}

StringList runtime_take_variables(Arena *arena, const Description *description, StringList *options) {
    StringList variables = {0}, rest = {0};
    LIST_EACH(option, options)
        LIST_PUSH(arena, is_variable(arena, description, *option) ? &variables : &rest, *option);
    *options = rest;
    return variables;
}

static const char *with_runtime_off(Arena *arena, const Description *description, const char *options) {
    return options ? arena_format(arena, "%s %s", options, description->runtime_off) : NULL;
}

// The runtime comes first, since its experiment leaves the front end's code as it was. It stays off for the
// front end's, because both are made of LLVM and may have the same bug.
bool runtime_set_stages(Arena *arena, const Description *description, Target *target) {
    if (!description->runtime_off)
        return false;
    const char **switches = ARENA_ARRAY(arena, const char *, description->runtime_switches.count + 1);
    for (size_t i = 0; i < description->runtime_switches.count; i++)
        switches[i] = description->runtime_switches.items[i];
    Stage runtime = {"runtime",
                     "the runtime's optimiser",
                     arena_format(arena, "%s runtime", target->title),
                     *target->driver ? target->driver : target->version,
                     .off_options = description->runtime_off,
                     .switches = switches,
                     .pass_limit = description->runtime_limit,
                     .is_at_run = true};
    LIST_OF(Stage) stages = {0};
    LIST_PUSH(arena, &stages, runtime);
    if (description->frontend_off)
        LIST_PUSH(arena, &stages,
                  (Stage){"frontend", "the front end's optimiser",
                          arena_format(arena, "%s front end", target->title), target->version,
                          .off_options = with_runtime_off(arena, description, description->frontend_off),
                          .pass_limit = with_runtime_off(arena, description, description->pass_limit)});
    LIST_PUSH(arena, &stages,
              (Stage){"codegen", "the unoptimised code", target->title, target->version, .switches = switches,
                      .pass_limit = runtime.pass_limit, .is_at_run = true});
    target->stages = stages.items;
    target->stage_count = stages.count;
    return true;
}
