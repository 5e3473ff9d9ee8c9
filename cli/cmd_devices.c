#include "cli/command.h"
#include "cli/output.h"
#include "cli/targets.h"
#include "exec/backend/capabilities.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdio.h>

static json_t *capabilities_json(uint32_t mask) {
    json_t *names = json_array();
    for (unsigned i = 0; i < CAPABILITY_COUNT; i++)
        if (mask >> i & 1)
            json_array_append_new(names, json_string(capability_name(i)));
    return names;
}

// Under the user's options.
static uint32_t offers(const Settings *settings, const Target *target) {
    return target->capabilities & ~lost_to_options(targets_compiler_options(settings->arena, settings));
}

static json_t *target_json(const Settings *settings, const Target *target) {
    json_t *levels = json_array(), *options = json_object();
    for (const Level *level = target->levels; level < target->levels + target->level_count; level++) {
        if (!targets_level_is_chosen(settings, level))
            continue;
        json_array_append_new(levels, json_string(level->name));
        json_object_set_new(options, level->name, json_string(level->options));
    }
    json_t *features = json_array();
    StringList names = text_split(settings->arena, target->lacks ? target->lacks : "", ", \t");
    LIST_EACH(name, &names)
        json_array_append_new(features, output_json_text(*name));
    uint32_t mask = offers(settings, target);
    return json_pack("{s:s, s:o, s:o, s:s, s:s, s:s, s:o, s:o, s:s, s:s, s:o, s:s, s:o, s:o, s:o, s:I, s:I}",
                     "name", target->name, "levels", levels, "level_options", options, "language",
                     language_name(target->language), "compiler", target->compiler, "version",
                     target->version, "device", output_json_text(target->device), "driver",
                     output_json_text(target->driver), "arch", target->arch, "evidence",
                     target->only_compiles ? "none"
                     : target->interpreted ? "interpreted"
                                           : "hardware",
                     "library", output_json_text(target->library), "fingerprint",
                     arena_format(settings->arena, "%016" PRIx64, target->fingerprint), "capabilities",
                     capabilities_json(capabilities_extra(mask)), "lacks",
                     capabilities_json(CAPABILITIES_USUAL & ~mask), "lacks_features", features, "max_block",
                     (json_int_t)target->max_block, "max_shared", (json_int_t)target->max_shared);
}

static void print_target(const Settings *settings, const Target *target) {
    Buffer text = {0};
    buffer_printf(&text, "%s\n", target->name);
    buffer_printf(&text, "  compiler  %s %s, %s\n", target->title, target->version, target->library);
    if (target->library_file && *target->library_file && strcmp(target->library_file, target->library) != 0)
        buffer_printf(&text, "  file      %s\n", target->library_file);
    buffer_printf(&text, "  device    %s%s%s\n", target->device, *target->driver ? ", driver " : "",
                  target->driver);
    if (target->only_compiles)
        buffer_puts(&text, "  finds     crashes, hangs and errors; no wrong code can show here\n");
    buffer_puts(&text, "  levels   ");
    for (const Level *level = target->levels; level < target->levels + target->level_count; level++)
        if (targets_level_is_chosen(settings, level))
            buffer_printf(&text, " %s", level->name);
    buffer_puts(&text, "\n  offers    ");
    uint32_t mask = offers(settings, target);
    capabilities_print(&text, capabilities_extra(mask), ", ");
    buffer_printf(&text, "%s%u threads a group", capabilities_extra(mask) ? ", " : "", target->max_block);
    buffer_puts(&text, CAPABILITIES_USUAL & ~mask ? "\n  lacks     " : "");
    capabilities_print(&text, CAPABILITIES_USUAL & ~mask, ", ");
    if (target->lacks)
        buffer_printf(&text, "\n  avoids    %s", target->lacks);
    Buffer safe = {0};
    text_append_printable(&safe, text.data, true);
    puts(safe.data);
    buffer_free(&safe);
    buffer_free(&text);
}

static ExitStatus run(const Settings *settings) {
    TargetSet set;
    ExitStatus status = targets_from_settings(settings, false, &set);
    if (status == STATUS_USAGE)
        return status;
    json_t *all = json_array();
    for (size_t i = 0; i < set.count; i++) {
        if (settings->json)
            json_array_append_new(all, target_json(settings, &set.items[i]));
        else
            print_target(settings, &set.items[i]);
    }
    if (settings->json)
        output_json(all);
    else
        json_decref(all);
    return status;
}

const Command command_devices = {
    .name = "devices",
    .summary = "list the compilers and devices that kernels can run on",
    .usage = "[flags]",
    .description =
        "Each target is a compiler with a device, and has levels: the ways to compile for it. A ptx "
        "target runs NVRTC's output in an interpreter, and needs no GPU. A cmd target is a compiler that is "
        "a command. A library that cannot be "
        "used is reported and skipped.",
    .example = "lanesmith devices\nlanesmith devices --nvrtc /opt/cuda-12.6 --nvrtc /opt/cuda-13.0 --json",
    .flags = FLAGS_FOR_TARGETS | FLAG(JSON),
    .run = run,
};
