#include "cli/gen_stats.h"

#include "cli/output.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    const char *key, *label;
    Share share;
} ShareRow;

enum { SHARE_ROWS = 5, LINE_WIDTH = 100 };

static ShareRow share_row(const Stats *stats, size_t row) {
    const ShareRow rows[SHARE_ROWS] = {
        {"run", "statements that some thread runs", stats->run},
        {"live", "sampled stores and calls whose removal changes the output", stats->live},
        {"undecided", "sampled stores and calls whose removal leaves the kernel undefined", stats->undecided},
        {"varying", "outputs that differ between threads", stats->varying},
        {"unguarded", "operations that could be undefined, and are left unguarded", stats->unguarded},
    };
    return rows[row];
}

static double ratio(uint64_t part, uint64_t whole) {
    return whole ? (double)part / (double)whole : 0;
}

// Neither is something that a kernel can be seen to hold.
static bool is_reported(int feature) {
    if (feature < NAMED_FEATURE_COUNT)
        return feature != FEATURE_DEAD;
    return !(op_info((OpId)(feature - NAMED_FEATURE_COUNT))->flags & OP_NOT_GENERATED);
}

static json_t *counts_json(const Stats *stats, int first, int end) {
    json_t *counts = json_object();
    for (int feature = first; feature < end; feature++) {
        if (is_reported(feature))
            json_object_set_new(counts, feature_name((Feature)feature),
                                json_integer((json_int_t)stats->features[feature]));
    }
    return counts;
}

static void print_json(const Stats *stats) {
    json_t *shares = json_object();
    for (size_t i = 0; i < SHARE_ROWS; i++) {
        ShareRow row = share_row(stats, i);
        json_object_set_new(shares, row.key,
                            json_pack("{s:I, s:I, s:f}", "part", (json_int_t)row.share.part, "whole",
                                      (json_int_t)row.share.whole, "share",
                                      ratio(row.share.part, row.share.whole)));
    }
    output_json(json_pack("{s:I, s:I, s:I, s:I, s:o, s:o, s:o}", "kernels", (json_int_t)stats->kernels,
                          "statements", (json_int_t)stats->statements, "operation_uses",
                          (json_int_t)stats->operations, "pairs", (json_int_t)stats_pair_count(stats),
                          "shares", shares, "features", counts_json(stats, 0, NAMED_FEATURE_COUNT),
                          "operations", counts_json(stats, NAMED_FEATURE_COUNT, FEATURE_COUNT)));
}

static void print_features(const Stats *stats) {
    int shown = 0;
    puts("\nKernels that hold each feature:");
    for (Feature feature = 0; feature < NAMED_FEATURE_COUNT; feature++) {
        if (is_reported((int)feature))
            printf("%s%5.1f%% %-11s",
                   shown++ % 5 ? " "
                   : shown > 1 ? "\n  "
                               : "  ",
                   100 * ratio(stats->features[feature], stats->kernels), feature_name(feature));
    }
    putchar('\n');
}

static void print_operations(const Stats *stats) {
    size_t covered = 0, all = 0, width = LINE_WIDTH;
    for (int feature = NAMED_FEATURE_COUNT; feature < FEATURE_COUNT; feature++) {
        all += is_reported(feature);
        covered += stats->features[feature] > 0;
    }
    printf("\n%zu of %zu operations, and %zu pairs of an operation and its operand.%s", covered, all,
           stats_pair_count(stats), covered < all ? " Not seen:" : "");
    for (int feature = NAMED_FEATURE_COUNT; feature < FEATURE_COUNT; feature++) {
        const char *name = feature_name((Feature)feature);
        if (!is_reported(feature) || stats->features[feature])
            continue;
        bool wraps = width + strlen(name) >= LINE_WIDTH;
        width = (wraps ? 1 : width) + 1 + strlen(name);
        printf("%s %s", wraps ? "\n " : "", name);
    }
    putchar('\n');
}

void gen_stats_print(const Stats *stats, bool as_json) {
    if (as_json) {
        print_json(stats);
        return;
    }
    printf("%" PRIu64 " kernels, with %.0f statements and %.0f operations on average:\n", stats->kernels,
           ratio(stats->statements, stats->kernels), ratio(stats->operations, stats->kernels));
    for (size_t i = 0; i < SHARE_ROWS; i++) {
        ShareRow row = share_row(stats, i);
        printf("  %5.1f%% %s (%" PRIu64 " of %" PRIu64 ")\n", 100 * ratio(row.share.part, row.share.whole),
               row.label, row.share.part, row.share.whole);
    }
    print_features(stats);
    print_operations(stats);
}
