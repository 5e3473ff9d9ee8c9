// The value of `fuzz --json`. docs/fuzz.md lists its fields.
#include "campaign/report.h"

#include "campaign/coverage.h"
#include "triage/store/bucket_json.h"
#include "util/text.h"

#include <math.h>

static json_t *count(uint64_t value) {
    return json_integer((json_int_t)value);
}

static json_t *real(double value) {
    return json_real(round(value * 1000) / 1000);
}

static json_t *text(Arena *arena, const char *value) {
    return value ? json_string(text_as_utf8(arena, value)) : json_null();
}

static json_t *join(json_t *object, json_t *more) {
    REQUIRE(json_object_update_new(object, more) == 0);
    return object;
}

static void append(json_t *array, json_t *value) {
    REQUIRE(json_array_append_new(array, value) == 0);
}

static json_t *tally_to_json(const Tally *tally) {
    return json_pack("{so so so so so so so}", "kernels", count(tally->kernels), "runs", count(tally->runs),
                     "failures", count(tally->failures), "known_hits", count(tally->known_hits),
                     "unsupported", count(tally->unsupported), "troubles", count(tally->troubles),
                     "failures_in_company", count(tally->in_company));
}

static json_t *cpu_to_json(const CampaignReport *report) {
    static const char *const names[COST_COUNT] = {
        [COST_GENERATE] = "generate", [COST_EVALUATE] = "evaluate", [COST_COMPILE] = "compile",
        [COST_RUN] = "run",           [COST_CONFIRM] = "confirm",   [COST_REDUCE] = "reduce",
        [COST_STORE] = "store"};
    double total = report->cpu_total, other = total, known = report->tally.known_seconds;
    json_t *cpu = json_pack("{so so}", "total", real(total), "compilers", real(report->cpu_compilers));
    for (Cost cost = 0; cost < COST_COUNT; cost++) {
        join(cpu, json_pack("{so}", names[cost], real(report->costs[cost])));
        other -= report->costs[cost];
    }
    return join(cpu, json_pack("{so so so}", "other", real(fmax(other, 0)), "known", real(known),
                               "known_share", real(total > 0 ? known / total : 0)));
}

static json_t *coverage_to_json(const Coverage *coverage, int first, int end) {
    json_t *runs = json_object();
    for (int each = first; each < end; each++) {
        if (features_has(&coverage->reachable, (Feature)each))
            json_put(runs, feature_name((Feature)each), count(coverage->runs[each]));
    }
    return runs;
}

static json_t *outlook_to_json(const Outlook *outlook) {
    return json_pack("{so so so so so so so so}", "bugs", count(outlook->bugs), "once", count(outlook->once),
                     "twice", count(outlook->twice), "unreduced", count(outlook->unreduced), "unseen",
                     real(outlook->unseen), "unseen_most", real(outlook->unseen_most), "next_seconds",
                     outlook->next_seconds > 0 ? real(outlook->next_seconds) : json_null(),
                     "next_seconds_least",
                     outlook->next_seconds_least > 0 ? real(outlook->next_seconds_least) : json_null());
}

static json_t *target_to_json(Arena *arena, const TargetReport *target) {
    json_t *object = json_pack("{so so}", "name", text(arena, target->target->name), "version",
                               text(arena, target->target->version));
    json_t *reasons = json_array_at(object, "unsupported_reasons");
    EACH_REASON(reason, target)
    append(reasons, json_pack("{so so}", "reason", text(arena, reason->text), "runs", count(reason->runs)));
    json_put(object, "only_compiles", json_boolean(target->target->only_compiles));
    json_put(object, "levels_left_out", text(arena, target->levels_left_out));
    json_put(object, "features", coverage_to_json(&target->coverage, 0, NAMED_FEATURE_COUNT));
    json_put(object, "operations", coverage_to_json(&target->coverage, NAMED_FEATURE_COUNT, FEATURE_COUNT));
    return join(join(object, tally_to_json(&target->tally)),
                json_pack("{so so so so}", "restarts", count(target->restarts), "cpu",
                          real(target->cpu_seconds), "known_cpu", real(target->tally.known_seconds),
                          "set_aside", text(arena, target->set_aside)));
}

json_t *finding_to_json(const Finding *finding, const RepeatFlags *flags) {
    Arena scratch = {0}, *arena = &scratch;
    const Bucket *bucket = finding->bucket;
    json_t *object = bucket ? bucket_row_to_json(&bucket->row) : json_object();
    join(object,
         json_pack("{ss sb sb sb so so so so}", "id", finding->id.text, "added", finding->added, "reopened",
                   finding->reopened, "counts", finding->counts, "found_at", real(finding->found_at),
                   "reduced_at", finding->reduced_at > 0 ? real(finding->reduced_at) : json_null(), "target",
                   text(arena, finding->target->name), "level", text(arena, finding->level->name)));
    if (bucket)
        join(object,
             json_pack("{so so so}", "recipe", text(arena, bucket->example.recipe), "reduce_compiles",
                       count(bucket->reduce_compiles), "reduce_seconds", real(bucket->reduce_seconds)));
    join(object,
         json_pack("{so so}", "reproduce", text(arena, finding_reproduce_command(arena, finding, flags)),
                   "refind", text(arena, finding_refind_command(arena, finding, flags))));
    arena_free(arena);
    return object;
}

json_t *report_to_json(const CampaignReport *report, const RepeatFlags *flags) {
    Arena arena = {0};
    json_t *targets = json_array(), *findings = json_array(), *baseline = json_array();
    size_t added = 0, counting = 0;
    LIST_EACH(target, &report->targets)
        append(targets, target_to_json(&arena, target));
    LIST_EACH(finding, &report->findings) {
        append(findings, finding_to_json(finding, flags));
        added += finding->added;
        counting += finding->counts;
    }
    LIST_EACH(known, &report->baseline)
        append(baseline, json_pack("{ss so ss so}", "id", known->bucket->row.id.text, "title",
                                   text(&arena, known->bucket->row.title), "result",
                                   standing_name(known->standing), "hits", count(known->hits)));
    json_t *object = tally_to_json(&report->tally);
    join(object, json_pack("{so so so so so so so}", "seconds", real(report->seconds), "new_buckets",
                           count(added), "new_findings", count(counting), "replayed", count(report->replayed),
                           "compiles", count(report->compiles), "jobs", count(report->jobs), "peak_megabytes",
                           real(report->peak_megabytes)));
    join(object, json_pack("{so so so so so so}", "ended", text(&arena, report->end_reason), "shortfall",
                           text(&arena, report_shortfall(&arena, report)), "cpu", cpu_to_json(report),
                           "targets", targets, "findings", findings, "known", baseline));
    json_put(object, "outlook", outlook_to_json(&report->outlook));
    arena_free(&arena);
    return object;
}
