#include "campaign/bugs.h"

#include "triage/evidence.h"

#include <stdlib.h>

static void widen_cure(Bugs *bugs, Bug *bug) {
    bug->known.wider = cure_widen(&bugs->run->arena, &bugs->starts, bug->known.cure, bug->known.wider);
}

// Views may still point at the old text, which therefore stays.
static void take_kernel(Bugs *bugs, Bug *bug, const Bucket *bucket) {
    Arena *arena = &bugs->run->arena;
    bug->revision = ++bugs->revision;
    bug->lines = bucket->row.lines;
    bug->known = (KnownBug){.compiler = arena_strdup(arena, bucket->row.compiler),
                            .language = bucket->example.language,
                            .level = arena_strdup(arena, bucket->example.setup.level),
                            .kind = bucket->row.kind,
                            .key = arena_strdup(arena, bucket->key),
                            .cure = arena_strdup(arena, bucket->cure),
                            .ir = arena_strdup(arena, bucket->example.ir),
                            .wider = bug->known.wider};
    widen_cure(bugs, bug);
}

static Bug *add(Bugs *bugs, const Bucket *bucket) {
    Bug *bug = ARENA_NEW(&bugs->run->arena, Bug);
    bug->id = bucket->row.id;
    bug->state = bucket->row.state;
    bug->earlier_hits = bucket->row.hits;
    take_kernel(bugs, bug, bucket);
    LIST_EACH(name, &bucket->features)
        (void)features_parse(*name, &bug->features, NULL); // another version's features cannot be steered by
    bug->steers = ARENA_ARRAY(&bugs->run->arena, Steer, bugs->run->targets->count);
    LIST_PUSH(&bugs->run->arena, &bugs->all, bug);
    return bug;
}

Bugs *bugs_create(Run *run) {
    const CampaignSettings *settings = &run->settings;
    Bugs *bugs = ARENA_NEW(&run->arena, Bugs);
    bugs->run = run;
    bugs->steerings = ARENA_ARRAY(&run->arena, Steering, run->targets->count);
    LIST_EACH(entry, &settings->corpus)
        LIST_PUSH(&run->arena, &bugs->corpus, *entry);
    for (size_t i = 0; i < settings->baseline.count; i++) {
        Bug *bug = add(bugs, &settings->baseline.items[i]);
        bug->finding = &settings->baseline.items[i];
        bug->is_live = ARENA_ARRAY(&run->arena, bool, run->targets->count);
        bug->hits = settings->earlier ? settings->earlier->baseline.items[i].hits : 0;
    }
    (void)bugs_refresh(bugs);
    return bugs;
}

Bug *bugs_find(const Bugs *bugs, BucketId id) {
    LIST_EACH(bug, &bugs->all) {
        if (!(*bug)->finding && strcmp((*bug)->id.text, id.text) == 0)
            return *bug;
    }
    return NULL;
}

static bool refresh_row(Bugs *bugs, Arena *arena, const BucketRow *row, Error *error) {
    Run *run = bugs->run;
    Bug *bug = bugs_find(bugs, row->id);
    Bucket *bucket = NULL;
    ArenaMark mark = arena_mark(arena);
    bool ok = (bug && bug->lines == row->lines) ||
              store_get(run->settings.store, arena, row->id.text, &bucket, error);
    if (bucket && bug) {
        take_kernel(bugs, bug, bucket);
    } else if (bucket) {
        bug = add(bugs, bucket);
        if (run->settings.mutate && !run->is_fixed)
            LIST_PUSH(&run->arena, &bugs->corpus, (NamedKernel){bug->id.text, bug->known.ir});
    }
    if (bug)
        bug->state = row->state;
    arena_release(arena, mark);
    return ok;
}

bool bugs_refresh(Bugs *bugs) {
    Store *store = bugs->run->settings.store;
    Arena arena = {0};
    Error error;
    StoreChanges changes = {0};
    BucketRowList rows = {0};
    bool ok = store_changes(store, &changes, &error) &&
              (changes.catalog == bugs->store_changes || store_list(store, &arena, &rows, &error));
    bugs->store_changes = changes.catalog;
    LIST_EACH(row, &rows)
        ok = ok && (!row->reduced || refresh_row(bugs, &arena, row, &error));
    arena_free(&arena);
    return run_check(bugs->run, ok, &error);
}

// The baseline comes first, so that nothing else takes the hits that it explains.
static int compare_likelihood(const void *left, const void *right) {
    const Bug *a = *(Bug *const *)left, *b = *(Bug *const *)right;
    if (!a->finding != !b->finding)
        return a->finding ? -1 : 1;
    if ((a->state == STATE_FIXED) != (b->state == STATE_FIXED))
        return a->state == STATE_FIXED ? 1 : -1;
    if (a->hits != b->hits)
        return a->hits > b->hits ? -1 : 1;
    if (a->earlier_hits != b->earlier_hits)
        return a->earlier_hits > b->earlier_hits ? -1 : 1;
    return strcmp(a->id.text, b->id.text);
}

BugView bugs_view(Bugs *bugs, Arena *arena, const Target *target, uint64_t since, bool live_only) {
    Bug **shown = ARENA_ARRAY(arena, Bug *, bugs->all.count);
    size_t count = 0;
    LIST_EACH(bug, &bugs->all) {
        bool is_shown =
            !live_only || !(*bug)->finding || (*bug)->is_live[run_target_index(bugs->run, target)];
        if (is_shown && (*bug)->revision > since && strcmp((*bug)->known.compiler, target->compiler) == 0)
            shown[count++] = *bug;
    }
    qsort(shown, count, sizeof *shown, compare_likelihood);
    KnownBug *known = ARENA_ARRAY(arena, KnownBug, count);
    for (size_t i = 0; i < count; i++) {
        known[i] = shown[i]->known;
        // A guess must not reopen a bucket, nor lose a failure in one that nobody looks at.
        known[i].wider = bucket_state_is_open(shown[i]->state) ? known[i].wider : NULL;
    }
    return (BugView){{known, count}, shown, bugs->revision};
}

Bug *bugs_view_bug(const BugView *view, const KnownBug *known) {
    return known ? view->bugs[known - view->known.items] : NULL;
}

void bugs_grow_cure(Bugs *bugs, Bug *bug, const char *cure) {
    Run *run = bugs->run;
    Arena arena = {0};
    Error error;
    cure = cure_merge(&arena, bug->known.cure, cure);
    if (strcmp(cure, bug->known.cure) != 0) {
        bug->known.cure = arena_strdup(&run->arena, cure);
        widen_cure(bugs, bug);
        bug->revision = ++bugs->revision;
        (void)run_check(run, store_set_cure(run->settings.store, bug->id.text, cure, &error), &error);
    }
    arena_free(&arena);
}

// The 4th, 16th, 64th and so on, and at least one in so many.
bool bug_samples_hit(Bug *bug) {
    enum { GROWTH = 4, LONGEST_GAP = 200 };
    if (++bug->probable_hits < MAX_OF(bug->next_sample, GROWTH))
        return false;
    bug->next_sample = MIN_OF(GROWTH * bug->probable_hits, bug->probable_hits + LONGEST_GAP);
    return true;
}

void bugs_set_live(Bugs *bugs, Bug *bug, const Target *target) {
    bug->is_live[run_target_index(bugs->run, target)] = true;
    bug->revision = ++bugs->revision;
}

bool bug_was_fixed(const Bug *bug, const TrialSetup *setup, const Trial *failure) {
    Arena arena = {0};
    Setup recorded = evidence_setup(&arena, setup, failure);
    bool was_fixed = bug->finding && versions_after_fix(bug->finding, &recorded);
    arena_free(&arena);
    return was_fixed;
}

Steering *bugs_steering(const Bugs *bugs, const Target *target) {
    return &bugs->steerings[run_target_index(bugs->run, target)];
}

static Steer *steer_of(const Bugs *bugs, const Bug *bug, const Target *target) {
    return &bug->steers[run_target_index(bugs->run, target)];
}

// Whether the bug is in a feature of the focus, in an operation of such a family, or in what one needs.
static bool is_in_focus(const Bug *bug, const FeatureSet *focus, const Job *job) {
    Recipe without = job_recipe(job, 0);
    features_add_all(&without.avoid, &bug->features);
    bool found = false;
    for (Feature each = 0; each < (Feature)FEATURE_COUNT; each++)
        found |= features_has(focus, each) &&
                 (features_has(&bug->features, each) || !recipe_reaches(&without, each));
    for (OpId op = 0; op < OP_COUNT; op++)
        found |= features_has(&bug->features, FEATURE_OF_OP(op)) && features_has(focus, op_info(op)->family);
    return found;
}

// What the user focuses on is never steered round.
void bugs_charge_hit(Bugs *bugs, Bug *bug, const Failure *failure, double seconds) {
    const Run *run = bugs->run;
    if (!run->is_fixed && failure->origin.is_steered &&
        !is_in_focus(bug, &run->settings.focus, &failure->setup.job))
        steering_record_hit(bugs_steering(bugs, failure->target), steer_of(bugs, bug, failure->target),
                            (Hit){bug->earlier_hits + bug->hits, failure->origin.made_at, seconds});
}

bool bugs_avoid(const Bugs *bugs, const Bug *bug, const Target *target) {
    return steering_avoids(bugs_steering(bugs, target), steer_of(bugs, bug, target));
}

Cures bugs_steer(const Bugs *bugs, Arena *arena, const Target *target, FeatureSet *avoid) {
    Cures cures = {0};
    LIST_EACH(bug, &bugs->all) {
        if (steering_cures(bugs_steering(bugs, target), steer_of(bugs, *bug, target)))
            LIST_PUSH(arena, &cures, known_cure(arena, &(*bug)->known));
        if (bugs_avoid(bugs, *bug, target))
            features_add_all(avoid, &(*bug)->features);
    }
    return cures;
}
