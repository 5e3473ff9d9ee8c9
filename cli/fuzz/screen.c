#include "cli/fuzz/screen.h"

#include "campaign/coverage.h"
#include "campaign/outlook.h"
#include "campaign/report.h"
#include "cli/fuzz/terminal.h"
#include "util/text.h"

#include <inttypes.h>
#include <math.h>

enum { WIDE = 76, RATE_SECONDS = 3, MOST_BUGS = 8, SHORT_ID = 8 };

// One drawing of the screen.
typedef struct {
    Panel panel;
    Arena arena;
    const CampaignReport *report;
    bool is_wide;
    int spare; // rows that the lists may take beyond their first
} Frame;

// Compiles, not kernels, so that a target which is reducing shows that it is alive.
static void sample_rates(Screen *screen, Arena *arena, const CampaignReport *report) {
    if (!screen->rates) {
        *screen = (Screen){report->seconds, ARENA_ARRAY(arena, uint64_t, report->targets.count),
                           ARENA_ARRAY(arena, double, report->targets.count)};
    }
    double seconds = report->seconds - screen->sampled_at;
    for (size_t i = 0; i < report->targets.count && seconds >= RATE_SECONDS; i++) {
        screen->rates[i] = (double)(report->targets.items[i].compiles - screen->compiles[i]) / seconds;
        screen->compiles[i] = report->targets.items[i].compiles;
        screen->sampled_at = report->seconds;
    }
}

static void draw_heading(Panel *panel, const char *title, const char *aside) {
    panel_rule(panel, 2);
    panel_print(panel, INK_TITLE, " %s ", title);
    panel_rule(panel, panel->width - (*aside ? (int)strlen(aside) + 4 : 0));
    if (*aside)
        panel_print(panel, INK_BOLD, " %s ", aside);
    panel_rule(panel, panel->width);
    panel_end_line(panel);
}

// How many of a list's rows there is room for. One more says what is left off.
static size_t take_rows(Frame *frame, size_t wanted) {
    size_t shown = wanted <= (size_t)frame->spare + 1 ? wanted : (size_t)MAX_OF(frame->spare, 1);
    frame->spare = MAX_OF(frame->spare + 1 - (int)MAX_OF(shown, 1) - (shown < wanted), 0);
    return shown;
}

static void draw_rest(Panel *panel, size_t shown, size_t total, const char *none) {
    if (total == 0)
        panel_print(panel, INK_DIM, " %s", none);
    else if (shown < total)
        panel_print(panel, INK_DIM, " and %zu more", total - shown);
    if (panel->column > 0)
        panel_end_line(panel);
}

static void draw_figure(Frame *frame, Ink ink, uint64_t value, const char *label) {
    Panel *panel = &frame->panel;
    const char *number = arena_format(&frame->arena, "%" PRIu64, value);
    if (panel->column + (int)(strlen(number) + strlen(label)) + 2 > panel->width)
        panel_end_line(panel);
    panel_print(panel, value ? ink : INK_PLAIN, " %s", number);
    panel_print(panel, INK_PLAIN, " %s  ", label);
}

static void draw_totals(Frame *frame) {
    const CampaignReport *report = frame->report;
    Panel *panel = &frame->panel;
    Arena *arena = &frame->arena;
    double kernels = (double)report->tally.kernels;
    double by_time = report->seconds_limit > 0 ? report->seconds / report->seconds_limit : 0;
    double part = fmin(fmax(by_time, report->kernels_limit ? kernels / (double)report->kernels_limit : 0), 1);
    const char *left =
        part > 0                ? arena_format(arena, "%s%s left", part > by_time ? "about " : "",
                                               duration_text(arena, fmin(report->seconds * (1 / part - 1), UINT32_MAX)))
        : report->kernels_limit ? "starting"
                                : "until Ctrl-C";
    draw_heading(panel, "lanesmith",
                 arena_format(arena, "%s, %s", duration_text(arena, report->seconds), left));
    if (report->seconds_limit > 0 || report->kernels_limit) {
        panel_print(panel, INK_PLAIN, " ");
        panel_bar(panel, panel->width - 6, part);
        panel_print(panel, INK_PLAIN, " %3.0f%%", floor(100 * part));
        panel_end_line(panel);
    }
    draw_figure(frame, INK_BOLD, report->tally.kernels,
                arena_format(arena, "kernels (%.1f/s)", kernels / fmax(report->seconds, 1)));
    draw_figure(frame, INK_BAD, report->outlook.bugs, "new");
    draw_figure(frame, INK_WARN, report->pending, "to reduce");
    draw_figure(frame, INK_BOLD, report->tally.known_hits, "known hits");
    panel_end_line(panel);
}

static double percent_had(Arena *arena, const TargetReport *target, bool of_operations) {
    Covered covered = coverage_list(arena, &target->coverage, of_operations);
    return floor(100 * (double)covered.had.count /
                 fmax((double)(covered.had.count + covered.missing.count), 1));
}

static void draw_target(Frame *frame, const TargetReport *target, int width, double rate) {
    Panel *panel = &frame->panel;
    panel_print(panel, INK_PLAIN, "%c%-*.*s %6.1f", target->target->only_compiles ? '*' : ' ', width, width,
                target->target->name, rate);
    if (frame->is_wide)
        panel_print(panel, INK_PLAIN, " %8" PRIu64 " %6" PRIu64 " %7.0f%% %4.0f%%", target->tally.runs,
                    target->tally.failures, percent_had(&frame->arena, target, false),
                    percent_had(&frame->arena, target, true));
    bool is_at_work = strstr(target->activity, "fuzzing") || strstr(target->activity, "reducing");
    panel_print(panel,
                target->set_aside ? INK_BAD
                : is_at_work      ? INK_GOOD
                                  : INK_WARN,
                "  %s", target->activity);
    panel_end_line(panel);
    const char *aside = target->set_aside ? target->set_aside : target->level_aside;
    if (frame->spare > 0 && (aside || target->reasons[0].runs)) {
        if (aside)
            panel_print(panel, INK_BAD, "   %s", aside);
        else
            panel_print(panel, INK_DIM, "   %" PRIu64 " unsupported: %s", target->reasons[0].runs,
                        target->reasons[0].text);
        panel_end_line(panel);
        frame->spare--;
    }
}

static void draw_targets(Frame *frame, const Screen *screen) {
    enum { WIDE_REST = 54, NARROW_REST = 20 };
    const CampaignReport *report = frame->report;
    Panel *panel = &frame->panel;
    int width = (int)strlen("Targets   ");
    LIST_EACH(target, &report->targets)
        width = MAX_OF(width, MIN_OF((int)strlen(target->target->name),
                                     panel->width - (frame->is_wide ? WIDE_REST : NARROW_REST)));
    panel_rule(panel, 2);
    panel_print(panel, INK_TITLE, " Targets ");
    panel_rule(panel, width + 1);
    panel_print(panel, INK_DIM, " comp/s%s  state", frame->is_wide ? "     runs failed features   ops" : "");
    panel_end_line(panel);
    bool has_footnote = false;
    LIST_EACH(target, &report->targets)
        has_footnote |= target->target->only_compiles && frame->spare > 0;
    frame->spare -= has_footnote;
    size_t shown = take_rows(frame, report->targets.count);
    for (size_t i = 0; i < shown; i++)
        draw_target(frame, &report->targets.items[i], width, screen->rates[i]);
    draw_rest(panel, shown, report->targets.count, "");
    if (has_footnote) {
        panel_print(panel, INK_DIM, "*only compiles: no wrong code can show there");
        panel_end_line(panel);
    }
}

static void draw_reductions(Frame *frame) {
    const CampaignReport *report = frame->report;
    Panel *panel = &frame->panel;
    size_t waiting = report->pending - report->reductions.count;
    draw_heading(panel, "Reducing", waiting ? arena_format(&frame->arena, "%zu waiting", waiting) : "");
    int for_bugs = frame->spare / 2;
    frame->spare -= for_bugs;
    size_t shown = take_rows(frame, report->reductions.count);
    frame->spare += for_bugs;
    for (size_t i = 0; i < shown; i++) {
        const ReductionReport *each = &report->reductions.items[i];
        panel_print(panel, INK_PLAIN, " %-14s ", verdict_name(each->kind));
        if (frame->is_wide)
            panel_bar(panel, 8, 1 - (double)each->lines / (double)each->first_lines);
        panel_print(panel, INK_BOLD, "%4zu", each->lines);
        panel_print(panel, INK_PLAIN, " of %zu lines, ", each->first_lines);
        if (frame->is_wide)
            panel_print(panel, INK_PLAIN, "%u compiles, ", each->compiles);
        panel_print(panel, each->is_paused ? INK_WARN : INK_PLAIN, "%s",
                    each->is_paused ? "paused" : duration_text(&frame->arena, each->seconds));
        if (frame->is_wide)
            panel_print(panel, INK_DIM, "  %s", each->target->name);
        panel_end_line(panel);
    }
    draw_rest(panel, shown, report->reductions.count, "nothing");
}

static void draw_bugs(Frame *frame, Store *store) {
    const CampaignReport *report = frame->report;
    Panel *panel = &frame->panel;
    LIST_OF(const Finding *) bugs = {0};
    LIST_EACH(finding, &report->findings) {
        if (finding->reduced_at > 0 || finding->reopened)
            LIST_PUSH(&frame->arena, &bugs, finding);
    }
    draw_heading(panel, "Newest bugs", "");
    frame->spare = MIN_OF(frame->spare, MOST_BUGS);
    size_t shown = take_rows(frame, bugs.count);
    for (size_t i = 0; i < shown; i++) {
        const Finding *finding = bugs.items[bugs.count - 1 - i];
        Bucket *bucket = NULL;
        // The campaign reports a database that cannot be read.
        (void)store_get(store, &frame->arena, finding->id.text, &bucket, NULL);
        if (frame->is_wide)
            panel_print(panel, INK_DIM, " %6s ago",
                        duration_text(&frame->arena, report->seconds - finding->found_at));
        panel_print(panel, INK_BAD, " %.*s ", SHORT_ID, finding->id.text);
        panel_print(panel, INK_WARN, "%s",
                    finding->reopened               ? "reopened "
                    : bucket && bucket->row.suspect ? "suspect "
                                                    : "");
        panel_print(panel, INK_PLAIN, "%s", bucket ? bucket->row.title : "");
        panel_end_line(panel);
    }
    draw_rest(panel, shown, bugs.count, "none yet");
}

static void draw_outlook(Frame *frame) {
    const CampaignReport *report = frame->report;
    Panel *panel = &frame->panel;
    if (report->is_gate || report->is_fixed || report->tally.runs == report->tally.unsupported)
        return;
    draw_heading(panel, "Outlook", "");
    panel_wrap(panel, INK_PLAIN, outlook_evidence(&frame->arena, &report->outlook));
    panel_end_line(panel);
    panel_wrap(panel, INK_BOLD, outlook_forecast(&frame->arena, &report->outlook, report->seconds));
    panel_end_line(panel);
}

void screen_draw(Screen *screen, Arena *arena, Store *store, const CampaignReport *report) {
    enum { WIDE_ROWS = 14, NARROW_ROWS = 17 }; // with a row in each list, and a line of what is left off
    sample_rates(screen, arena, report);
    Frame frame = {.panel = panel_begin(), .report = report};
    frame.is_wide = frame.panel.width >= WIDE;
    frame.spare = MAX_OF(frame.panel.height - (frame.is_wide ? WIDE_ROWS : NARROW_ROWS), 0);
    draw_totals(&frame);
    draw_targets(&frame, screen);
    draw_reductions(&frame);
    draw_bugs(&frame, store);
    draw_outlook(&frame);
    panel_show(&frame.panel);
    arena_free(&frame.arena);
}
