#include "campaign/coverage.h"

#include "util/text.h"

#include <ctype.h>
#include <stdio.h>

FeatureSet coverage_reachable(const CampaignSettings *settings, const Target *target) {
    Job job = compilers_setup(&settings->compilers, target, NULL).job;
    Recipe recipe = job_recipe(&job, 0);
    features_add_all(&recipe.avoid, &settings->avoid);
    FeatureSet reachable = {0};
    for (int each = 0; each < FEATURE_COUNT; each++) {
        // No kernel can be seen to hold these.
        bool is_hidden = each < NAMED_FEATURE_COUNT
                             ? each == FEATURE_DEAD
                             : op_info((OpId)(each - NAMED_FEATURE_COUNT))->flags & OP_NOT_GENERATED;
        if (!is_hidden && !features_has(&recipe.avoid, (Feature)each) &&
            recipe_reaches(&recipe, (Feature)each))
            features_add(&reachable, (Feature)each);
    }
    return reachable;
}

// The first line, with N for each number that may differ between kernels. An error's code stays.
static Reason reason_of(const Trial *trial) {
    const char *at = *trial->detail ? trial->detail : trial->log;
    at += strspn(at, " \n");
    Buffer text = {0};
    for (char before = ' '; *at && *at != '\n'; before = *at++) {
        if (isdigit((unsigned char)*at) && strchr(" (:", before) &&
            !text_ends_with(buffer_text(&text), "error ")) {
            at += strspn(at, "0123456789abcdefx") - 1;
            buffer_putc(&text, 'N');
        } else {
            buffer_putc(&text, *at);
        }
    }
    Reason reason = {0};
    (void)snprintf(reason.text, sizeof reason.text, "%s", text.length ? text.data : "no reason was given");
    buffer_free(&text);
    return reason;
}

// The last place is for all that find no other.
static void count_reason(Reason *reasons, Reason reason) {
    size_t at = 0;
    while (at < MOST_REASONS - 1 && reasons[at].runs && strcmp(reasons[at].text, reason.text) != 0)
        at++;
    if (at == MOST_REASONS - 1)
        reason = (Reason){.text = "other reasons"};
    reason.runs = reasons[at].runs + 1;
    for (; at > 0 && at < MOST_REASONS - 1 && reasons[at - 1].runs < reason.runs; at--)
        reasons[at] = reasons[at - 1];
    reasons[at] = reason;
}

void coverage_record(TargetReport *target, const Trial *trial, const FeatureSet *features) {
    if (trial->verdict == VERDICT_UNSUPPORTED) {
        count_reason(target->reasons, reason_of(trial));
        return;
    }
    for (int each = 0; each < FEATURE_COUNT; each++)
        target->coverage.runs[each] += features_has(features, (Feature)each);
}

Covered coverage_list(Arena *arena, const Coverage *coverage, bool of_operations) {
    Covered covered = {0};
    for (int each = 0; each < FEATURE_COUNT; each++) {
        StringList *names = coverage->runs[each] ? &covered.had : &covered.missing;
        if ((each >= NAMED_FEATURE_COUNT) == of_operations &&
            features_has(&coverage->reachable, (Feature)each))
            LIST_PUSH(arena, names, feature_name((Feature)each));
    }
    return covered;
}
