// A report as text.
#include "campaign/report.h"

#include "campaign/coverage.h"
#include "campaign/outlook.h"
#include "util/text.h"

#include <inttypes.h>

static const char *place_flags(Arena *arena, const char *target, const char *level) {
    Buffer text = {0};
    buffer_puts(&text, " --target ");
    text_append_shell_word(&text, target);
    buffer_puts(&text, " --level ");
    text_append_shell_word(&text, level);
    return buffer_take(&text, arena);
}

const char *finding_reproduce_command(Arena *arena, const Finding *finding, const RepeatFlags *flags) {
    const char *id = finding->id.text;
    if (!finding->bucket)
        return arena_format(arena, "lanesmith show %s%s", id, flags->database);
    const BucketCase *example = &finding->bucket->example;
    return arena_format(
        arena, "lanesmith export %s%s --out new-findings && lanesmith run new-findings/%s/kernel.%s%s%s", id,
        flags->database, id, language_extension(example->language),
        place_flags(arena, example->setup.target, example->setup.level), flags->compilers);
}

const char *finding_refind_command(Arena *arena, const Finding *finding, const RepeatFlags *flags) {
    if (!finding->from_seed)
        return NULL;
    return arena_format(arena, "lanesmith fuzz --seed %" PRIu64 " --kernels 1%s%s%s", finding->seed,
                        place_flags(arena, finding->target->name, finding->level->name), flags->recipes,
                        flags->compilers);
}

const char *standing_name(Standing standing) {
    static const char *const names[] = {
        [STANDING_UNTESTED] = "untested", [STANDING_FAILS] = "fails", [STANDING_GONE] = "gone"};
    return names[standing];
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

static void print_duration(Buffer *out, double seconds) {
    Arena arena = {0};
    buffer_puts(out, duration_text(&arena, seconds));
    arena_free(&arena);
}

void report_print_progress(Buffer *out, const CampaignReport *report) {
    const Tally *tally = &report->tally;
    size_t reduced = 0;
    LIST_EACH(finding, &report->findings)
        reduced += finding->reduced_at > 0;
    print_duration(out, report->seconds);
    buffer_printf(out, "  %" PRIu64 " kernel%s (%.1f/s)  %zu new  %zu to reduce  %" PRIu64 " known hit%s",
                  tally->kernels, plural(tally->kernels), ratio((double)tally->kernels, report->seconds),
                  reduced, report->pending, tally->known_hits, plural(tally->known_hits));
    if (tally->unsupported > 0)
        buffer_printf(out, "  %" PRIu64 " unsupported", tally->unsupported);
    LIST_EACH(reduction, &report->reductions)
        buffer_printf(out, "%s%zu of %zu lines left",
                      reduction == report->reductions.items ? "  reducing: " : ", ", reduction->lines,
                      reduction->first_lines);
}

static void print_targets(Buffer *out, const CampaignReport *report) {
    int width = (int)strlen("TARGET");
    LIST_EACH(target, &report->targets)
        width = MAX_OF(width, (int)strlen(target->target->name));
    buffer_printf(out, "\n%-*s %9s %9s %9s %12s %9s\n", width, "TARGET", "RUNS", "FAILURES", "KNOWN",
                  "UNSUPPORTED", "CPU");
    LIST_EACH(target, &report->targets) {
        const Tally *tally = &target->tally;
        buffer_printf(out, "%-*s %9" PRIu64 " %9" PRIu64 " %9" PRIu64 " %12" PRIu64 " %8.0fs", width,
                      target->target->name, tally->runs, tally->failures, tally->known_hits,
                      tally->unsupported, target->cpu_seconds);
        if (tally->troubles > 0)
            buffer_printf(out, "  %" PRIu64 " lost to trouble of the machine", tally->troubles);
        if (target->set_aside || target->level_aside)
            buffer_printf(out, "  set aside: %s",
                          target->set_aside ? target->set_aside : target->level_aside);
        buffer_putc(out, '\n');
        if (target->target->only_compiles)
            buffer_puts(out, "  only compiles: no wrong code can show here\n");
        EACH_REASON(reason, target)
        buffer_printf(out, "  %" PRIu64 " unsupported: %s\n", reason->runs, reason->text);
        if (tally->in_company > 0)
            buffer_printf(
                out, "  %" PRIu64 " failure%s only where kernels shared a compile or were cured; not filed\n",
                tally->in_company, plural(tally->in_company));
        if (target->levels_left_out)
            buffer_printf(out, "  levels left out: %s\n", target->levels_left_out);
    }
}

static void print_coverage(Buffer *out, Arena *arena, const TargetReport *target) {
    enum { MOST_NAMES = 6 };
    Covered features = coverage_list(arena, &target->coverage, false),
            operations = coverage_list(arena, &target->coverage, true);
    buffer_printf(out, "%s had %zu of %zu features and %zu of %zu operations", target->target->name,
                  features.had.count, features.had.count + features.missing.count, operations.had.count,
                  operations.had.count + operations.missing.count);
    LIST_EACH(name, &operations.missing)
        LIST_PUSH(arena, &features.missing, *name);
    for (size_t i = 0; i < MIN_OF(features.missing.count, MOST_NAMES); i++)
        buffer_printf(out, "%s%s", i ? ", " : "; not ", features.missing.items[i]);
    buffer_puts(out, features.missing.count > MOST_NAMES ? "...\n" : ".\n");
}

// Neither a gate nor a fixed range is a search that could go on.
static void print_outlook(Buffer *out, Arena *arena, const CampaignReport *report) {
    if (report->is_gate || report->is_fixed || report_shortfall(arena, report))
        return;
    buffer_putc(out, '\n');
    LIST_EACH(target, &report->targets)
        print_coverage(out, arena, target);
    buffer_printf(out, "%s %s\n", outlook_evidence(arena, &report->outlook),
                  outlook_forecast(arena, &report->outlook, report->seconds));
}

static void print_baseline(Buffer *out, Arena *arena, const CampaignReport *report) {
    size_t counts[STANDING_GONE + 1] = {0};
    LIST_EACH(known, &report->baseline)
        counts[known->standing]++;
    buffer_printf(out, "\nKnown findings: %zu still failing, %zu gone, %zu not testable here.\n",
                  counts[STANDING_FAILS], counts[STANDING_GONE], counts[STANDING_UNTESTED]);
    LIST_EACH(known, &report->baseline) {
        if (known->standing == STANDING_GONE)
            buffer_printf(out, "  gone  %s  %s\n", known->bucket->row.id.text,
                          text_printable(arena, known->bucket->row.title));
    }
}

static const char *finding_label(const Finding *finding) {
    const Bucket *bucket = finding->bucket;
    if (bucket && bucket->row.suspect)
        return "suspect";
    if (bucket && !bucket_state_is_open(bucket->row.state))
        return bucket_state_name(bucket->row.state);
    if (bucket && bucket_is_pending(&bucket->row) && !finding->counts)
        return "unjudged";
    return finding->reopened ? "reopened" : finding->added ? "new" : "not known";
}

static void print_findings(Buffer *out, Arena *arena, const CampaignReport *report,
                           const RepeatFlags *flags) {
    size_t counting = 0, unreduced = 0;
    LIST_EACH(finding, &report->findings) {
        counting += finding->counts;
        unreduced += finding->bucket && bucket_is_pending(&finding->bucket->row);
    }
    if (counting == 0)
        buffer_puts(out, report_shortfall(arena, report) ? "\nNo finding, but no pass either.\n"
                                                         : "\nNothing new.\n");
    else
        buffer_printf(out, "\n%zu new finding%s:\n", counting, plural(counting));
    LIST_EACH(finding, &report->findings) {
        buffer_printf(out, "  %-9s %s  %s\n", finding_label(finding), finding->id.text,
                      finding->bucket ? text_printable(arena, finding->bucket->row.title) : "");
        if (!finding->counts)
            continue;
        buffer_printf(out, "      reproduce: %s\n", finding_reproduce_command(arena, finding, flags));
        if (report->is_fixed && finding->from_seed)
            buffer_printf(out, "      or, without the database: %s\n",
                          finding_refind_command(arena, finding, flags));
    }
    if (unreduced > 0)
        buffer_printf(out, "%zu not yet reduced; `lanesmith fuzz%s%s` goes on from here.\n", unreduced,
                      flags->database, flags->compilers);
    if (report->findings.count > 0)
        buffer_printf(out, "See them with `lanesmith list%s`, or `lanesmith serve%s`.\n", flags->database,
                      flags->database);
}

void report_print_summary(Buffer *out, const CampaignReport *report, const RepeatFlags *flags) {
    Arena arena = {0};
    Buffer text = {0};
    const Tally *tally = &report->tally;
    buffer_printf(&text, "%" PRIu64 " kernel%s and %" PRIu64 " run%s in ", tally->kernels,
                  plural(tally->kernels), tally->runs, plural(tally->runs));
    print_duration(&text, report->seconds);
    buffer_printf(&text, " (%s).\nCPU: %.0f s, %.0f%% in the compilers, %.0f%% on known bugs.\n",
                  report->end_reason, report->cpu_total,
                  100 * ratio(report->cpu_compilers, report->cpu_total),
                  100 * ratio(report->tally.known_seconds, report->cpu_total));
    print_targets(&text, report);
    print_outlook(&text, &arena, report);
    if (report->baseline.count > 0)
        print_baseline(&text, &arena, report);
    print_findings(&text, &arena, report, flags);
    text_append_printable(out, buffer_text(&text), true);
    buffer_free(&text);
    arena_free(&arena);
}
