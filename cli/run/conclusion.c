// Says what a table's rows mean. The first sentence gives the blame.
#include "cli/run/table.h"
#include "util/text.h"

typedef struct {
    const Table *table;
    Arena *arena;
    StringList paragraphs;
} Writer;

#define SAY(writer, ...)                                                                                     \
    LIST_PUSH((writer)->arena, &(writer)->paragraphs, arena_format((writer)->arena, __VA_ARGS__))

// "a, b and c"
static const char *enumerate(Arena *arena, const StringList *words) {
    const char *text = "";
    for (size_t i = 0; i < words->count; i++)
        text = arena_format(arena, "%s%s%s", text,
                            i == 0                 ? ""
                            : i + 1 < words->count ? ", "
                                                   : " and ",
                            words->items[i]);
    return text;
}

static const char *release_name(Arena *arena, const Target *target) {
    return arena_format(arena, "%s %s", target->title, target->version);
}

static const char *failure_phrase(Verdict verdict) {
    switch (verdict) {
    case VERDICT_DISAGREE:
    case VERDICT_WRONG_CODE: return "makes wrong code";
    case VERDICT_COMPILER_CRASH: return "crashes";
    case VERDICT_COMPILER_HANG: return "hangs";
    case VERDICT_COMPILE_ERROR: return "rejects the source";
    case VERDICT_KERNEL_CRASH: return "makes code that crashes";
    case VERDICT_KERNEL_HANG: return "makes code that does not end";
    default: UNREACHABLE();
    }
}

static bool same_fault(const Row *a, const Row *b) {
    return a->is_guilty && b->is_guilty && a->verdict == b->verdict &&
           strcmp(stage_name(a->stage), stage_name(b->stage)) == 0 &&
           strcmp(a->target->title, b->target->title) == 0;
}

static const char *stage_evidence(Arena *arena, const Row *row) {
    const Stage *stage = row->stage;
    if (row->target->runtime && !stage)
        return " It is undecided whether the front end or the runtime is at fault.";
    if (row->target->runtime && stage == row->target->stages)
        return " Either it makes no SPIR-V, or two vendors' runtimes fail the same on that, and pass on "
               "unoptimised SPIR-V.";
    if (row->target->runtime)
        return " The same SPIR-V gives the right words on another runtime, or with this one's optimiser off.";
    if (stage && stage->output)
        return arena_format(
            arena, row_compiled(row) ? " The %s is already wrong." : " That happens before there is any %s.",
            stage->output);
    if (stage_takes_code(row->target, stage))
        return arena_format(arena,
                            row_compiled(row) ? " The %s is right; only the machine code is wrong."
                                              : " That happens after the %s is made.",
                            stage[-1].output);
    if (stage && stage->off_options)
        return arena_format(arena, " With %s it passes.", stage->off_options);
    return stage && stage->off_level ? arena_format(arena, " At the level %s it passes.", stage->off_level)
                                     : "";
}

static void name_culprit(Writer *writer, const Row *first) {
    Arena *arena = writer->arena;
    StringList versions = {0}, levels = {0}, archs = {0};
    bool only_interpreted = true;
    LIST_EACH(row, &writer->table->rows) {
        if (!same_fault(first, row))
            continue;
        strings_append_once(arena, &versions, row->target->version);
        strings_append_once(arena, &levels, row->level->name);
        if (*row->target->arch)
            strings_append_once(arena, &archs, row->target->arch);
        only_interpreted &= row->result.interpreted;
    }
    SAY(writer, "Compiler bug in %s%s %s: it %s%s%s, at the level%s %s.%s%s",
        first->stage ? arena_format(arena, "%s of ", first->stage->title) : "", first->target->title,
        enumerate(arena, &versions), failure_phrase(first->verdict), archs.count ? " for " : "",
        enumerate(arena, &archs), levels.count > 1 ? "s" : "", enumerate(arena, &levels),
        stage_evidence(arena, first),
        only_interpreted ? " The evidence is from an interpreter, not from a GPU." : "");
}

static void name_culprits(Writer *writer) {
    const RowList *rows = &writer->table->rows;
    LIST_EACH(row, rows) {
        bool is_first = row->is_guilty;
        for (const Row *earlier = rows->items; earlier < row; earlier++)
            is_first &= !same_fault(earlier, row);
        if (is_first)
            name_culprit(writer, row);
    }
}

static void give_blame(Writer *writer) {
    const Table *table = writer->table;
    if (table->undefined) {
        SAY(writer, "The bug is in the kernel: %s.", table->undefined);
        SAY(writer, "Its behaviour is undefined, so any result is allowed. Found by %s.",
            table->undefined_by);
    } else if (table->blame == BLAME_KERNEL) {
        SAY(writer, "The bug is in the kernel: %s.", table->mistake);
        if (table->refusal)
            SAY(writer, "No compiler accepts the file, so the mistake is in the source or its options.");
    }
    name_culprits(writer);
    for (size_t i = 0; i < table->doubts.count && table->blame != BLAME_KERNEL && table->blame != BLAME_NONE;
         i++)
        SAY(writer, "%s %s.",
            table->blame == BLAME_COMPILER ? "For the other failures, rule out"
            : i                            ? "Also rule out"
                                           : "Undecided: rule out",
            table->doubts.items[i]);
    if (!writer->paragraphs.count)
        SAY(writer, "Undecided: the runs differ by more than the tolerance, though each is within it of the "
                    "checker's; add an `expect` line.");
}

static void name_clean_releases(Writer *writer) {
    StringList clean = {0};
    LIST_EACH(row, &writer->table->rows) {
        const char *release = release_name(writer->arena, row->target);
        bool passes = row->verdict == VERDICT_PASS;
        LIST_EACH(other, &writer->table->rows)
            passes &= !(row_failed(other) || other->result.trouble) ||
                      strcmp(release_name(writer->arena, other->target), release) != 0;
        if (passes)
            strings_append_once(writer->arena, &clean, release);
    }
    if (clean.count)
        SAY(writer, "It passes on %s.", enumerate(writer->arena, &clean));
}

static void explain_disagreement(Writer *writer) {
    const Table *table = writer->table;
    LIST_EACH(row, &table->rows) {
        if (table->blame == BLAME_COMPILER && row->verdict == VERDICT_DISAGREE && !row->is_guilty) {
            SAY(writer, "Answer %u is right: the checker's build gives it too.", row->answer);
            return;
        }
    }
    if (table->blame != BLAME_UNDECIDED)
        return;
    unsigned plain = 0;
    bool unanimous = true;
    LIST_EACH(row, &table->rows) {
        if (!row->answer || !row->level->is_debug)
            continue;
        unanimous &= !plain || plain == row->answer;
        plain = row->answer;
    }
    SAY(writer, "The runs give %u different answers, and the file does not say which is right.%s",
        table->answer_count,
        plain && unanimous
            ? arena_format(writer->arena,
                           " Every unoptimised build gives answer %u, which is a hint and no proof.", plain)
            : "");
}

static void summarise_passes(Writer *writer) {
    const Table *table = writer->table;
    size_t count = 0;
    const void *output = NULL;
    LIST_EACH(row, &table->rows) {
        count += row->verdict == VERDICT_PASS;
        output = row->output ? row->output : output;
    }
    const char *preview = output ? outputs_preview(table, output) : "";
    if (!count)
        SAY(writer, "Nothing could run this file, so nothing was tested.");
    else if (table->agreement)
        SAY(writer, "%s", table->agreement);
    else if (count < table->rows.count || table->left_out)
        SAY(writer, "The runs that were made, %zu of %zu, %s%s", count, table->rows.count,
            *preview ? "give: " : "give the expected result.", preview);
    else if (*preview)
        SAY(writer, "%s: %s",
            count > 1 ? arena_format(writer->arena, "All %zu runs agree", count) : "The one run gives",
            preview);
    else
        SAY(writer, "Every run gives the expected result.");
}

static void explain_checks(Writer *writer) {
    const Table *table = writer->table;
    const Row *source = table->source_check;
    bool on_device = false;
    if (table->subject->kernel)
        SAY(writer, "The evaluator found the kernel well defined.");
    else if (table->test.is_code)
        SAY(writer, "The interpreter checked the PTX for races, bad accesses, uninitialised values and "
                    "divergent barriers.");
    else if (source && source->output && !table->doubts.count && table->blame != BLAME_KERNEL)
        SAY(writer, "With these inputs, a checked build by clang shows no race, bad access, uninitialised "
                    "value, divergent "
                    "barrier, overflow, bad shift or conversion, or broken rule of aliasing or restrict.");
    for (size_t i = 0; i < table->doubts.count && table->blame == BLAME_NONE; i++)
        SAY(writer, "Not ruled out: %s.", table->doubts.items[i]);
    LIST_EACH(row, &table->rows)
        on_device |= row_tested(row) && !row->target->interpreted;
    if (!on_device && table->blame != BLAME_KERNEL)
        SAY(writer, "No GPU ran the machine code, so a fault in making that would not show.");
}

StringList table_conclusion(const Table *table) {
    Writer writer = {.table = table, .arena = table->arena};
    bool any_ran = false;
    LIST_EACH(row, &table->rows)
        any_ran |= row_tested(row) && row_compiled(row);
    if (table->blame == BLAME_NONE)
        summarise_passes(&writer);
    else
        give_blame(&writer);
    if (table->undefined)
        return writer.paragraphs;
    if (table->answer_count > 1)
        explain_disagreement(&writer);
    if (table->blame == BLAME_COMPILER || table->blame == BLAME_UNDECIDED)
        name_clean_releases(&writer);
    LIST_EACH(sentence, &table->known_bugs)
        SAY(&writer, "%s", *sentence);
    size_t lost = table_lost_runs(table);
    if (lost)
        SAY(&writer, "The test is incomplete: %zu %s lost to trouble of the machine.", lost,
            lost > 1 ? "runs were" : "run was");
    if (table->left_out)
        SAY(&writer, "The test is incomplete: %s", table->left_out);
    if (any_ran)
        explain_checks(&writer);
    return writer.paragraphs;
}
