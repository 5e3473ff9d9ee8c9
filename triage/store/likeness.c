#include "triage/store/likeness.h"

#include "util/text.h"

// Each list holds the rest of the lines that start with its word.
typedef struct {
    StringList component, pass, symptom, setting, switches, modes, cuts, builtins, links, operations,
        statements, removed, sites;
} Behaviour;

static Behaviour behaviour_of(Arena *arena, const Bucket *bucket) {
    Behaviour all = {0};
    const struct {
        const char *start;
        StringList *list;
    } kinds[] = {{"component ", &all.component},
                 {"symptom ", &all.symptom},
                 {"setting ", &all.setting},
                 {"switch ", &all.switches},
                 {"mode ", &all.modes},
                 {"cut ", &all.cuts},
                 {"builtin ", &all.builtins},
                 {"link ", &all.links},
                 {"operation ", &all.operations},
                 {"statement ", &all.statements},
                 {"removed ", &all.removed},
                 {"pass ", &all.pass},
                 {"site ", &all.sites}};
    StringList lines = text_split(arena, bucket->behaviour ? bucket->behaviour : "", "\n");
    LIST_EACH(line, &lines)
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            if (text_starts_with(*line, kinds[i].start))
                LIST_PUSH(arena, kinds[i].list, *line + strlen(kinds[i].start));
    return all;
}

// The first of `a` that is in `b`, or NULL.
static const char *shared(const StringList *a, const StringList *b) {
    LIST_EACH(one, a)
        if (strings_hold(b, *one))
            return *one;
    return NULL;
}

static bool is_within(const StringList *a, const StringList *b) {
    LIST_EACH(one, a)
        if (!strings_hold(b, *one))
            return false;
    return true;
}

static bool are_equal(const StringList *a, const StringList *b) {
    return a->count == b->count && is_within(a, b);
}

// An entry is the links that one rewrite broke. If each of `a` broke one that some of `b` did, returns such a
// link.
static const char *covered(Arena *arena, const StringList *a, const StringList *b) {
    const char *link = NULL;
    LIST_EACH(entry, a) {
        StringList own = text_split(arena, *entry, " ");
        link = NULL;
        for (size_t i = 0; i < b->count && !link; i++) {
            StringList others = text_split(arena, b->items[i], " ");
            link = shared(&own, &others);
        }
        if (!link)
            break;
    }
    return link;
}

static const char *either_covered(Arena *arena, const StringList *a, const StringList *b) {
    const char *link = covered(arena, a, b);
    return link ? link : covered(arena, b, a);
}

// A setup on which `a` fails and `b` passes, or NULL.
static const Setup *fails_alone(const Bucket *a, const Bucket *b) {
    LIST_EACH(result, &a->results) {
        const SetupResult *other = results_find(&b->results, &result->setup);
        if (result->tested && result_fails(result) && other && other->tested &&
            other->verdict == VERDICT_PASS)
            return &result->setup;
    }
    return NULL;
}

static const char *difference(Arena *arena, const Bucket *a, const Bucket *b, const Behaviour *x,
                              const Behaviour *y) {
    if (strcmp(a->row.compiler, b->row.compiler) != 0 || !verdicts_alike(a->row.kind, b->row.kind))
        return "They are failures of different kinds, or of different compilers.";
    if (x->component.count && y->component.count && !shared(&x->component, &y->component))
        return arena_format(arena, "One is in %s, and the other in %s.", x->component.items[0],
                            y->component.items[0]);
    const Setup *first = fails_alone(a, b), *second = first ? fails_alone(b, a) : NULL;
    if (second)
        return arena_format(arena, "Only one fails on %s at %s, and only the other on %s at %s.",
                            first->target, first->level, second->target, second->level);
    if (x->switches.count && y->switches.count && !shared(&x->switches, &y->switches))
        return arena_format(arena, "Only one passes with %s, and only the other with %s.",
                            x->switches.items[0], y->switches.items[0]);
    return NULL;
}

static bool needs_pairs(const Behaviour *x) {
    return x->cuts.count || x->links.count;
}

// Whether `x` needs no operation, and whatever else cures it cures `y`. Its pass or message is then most of
// what is known.
static bool is_plainer(const Behaviour *x, const Behaviour *y) {
    if (needs_pairs(x) || x->operations.count)
        return false;
    return x->statements.count ? is_within(&x->statements, &y->statements)
                               : !y->statements.count && !y->operations.count;
}

// One pair alone is too common to stand for several.
static bool removes_part_of(const Behaviour *x, const Behaviour *y) {
    return x->removed.count && is_within(&x->removed, &y->removed) &&
           (x->removed.count > 1 || y->removed.count == 1);
}

#define BOTH(field) (x->field.count && y->field.count)
#define SAY(format, what) ((what) ? arena_format(arena, format, what) : NULL)

// The narrowest kind of rewrite that cures something of each decides. A broader one would tie bugs that only
// share an operation or a construct.
static const char *tie(Arena *arena, const Behaviour *x, const Behaviour *y) {
    if (!are_equal(&x->symptom, &y->symptom))
        return NULL;
    if (BOTH(modes))
        return SAY("Each passes without the same form of one instruction, %s.", shared(&x->modes, &y->modes));
    // Two bugs may well lie in one pass, so it takes a rewrite to go with it.
    const char *place = BOTH(symptom)                  ? "with one message"
                        : shared(&x->sites, &y->sites) ? "at one place in the compiler"
                        : BOTH(statements)             ? SAY("in %s", shared(&x->pass, &y->pass))
                                                       : NULL;
    if (place && (is_plainer(x, y) || is_plainer(y, x)))
        return SAY("Both go wrong %s, and one of them needs no particular operation.", place);
    // One switch may turn off a whole stage, so it takes several.
    if (x->switches.count > 1 && are_equal(&x->switches, &y->switches) && !x->operations.count &&
        !y->operations.count)
        return SAY("The same switches make both pass, such as %s.", x->switches.items[0]);
    // Among threads, the operations are incidental. A barrier that only one needs may just keep two parts
    // apart.
    if (BOTH(setting) || ((x->setting.count || y->setting.count) && !BOTH(cuts)))
        return shared(&x->setting, &y->setting)
                   ? SAY("One rewrite makes both pass: %s.", shared(&x->statements, &y->statements))
                   : NULL;
    if (removes_part_of(x, y) || removes_part_of(y, x))
        return SAY("Whatever makes either pass takes %s out of its code.", shared(&x->removed, &y->removed));
    if (BOTH(removed) && !shared(&x->removed, &y->removed))
        return NULL;
    if (BOTH(cuts))
        return SAY("Each passes if the compiler cannot see the pair of instructions %s.",
                   either_covered(arena, &x->cuts, &y->cuts));
    if (BOTH(builtins) && shared(&x->builtins, &y->builtins))
        return SAY("Each passes if %s is written another way.", shared(&x->builtins, &y->builtins));
    if (BOTH(links))
        return SAY("Each passes if the compiler cannot see the pair of operations %s.",
                   either_covered(arena, &x->links, &y->links));
    if (needs_pairs(x) || needs_pairs(y))
        return NULL;
    if (x->operations.count || y->operations.count)
        return are_equal(&x->operations, &y->operations)
                   ? SAY("Each passes without %s.", x->operations.items[0])
                   : NULL;
    if (!are_equal(&x->statements, &y->statements))
        return NULL;
    return x->statements.count ? SAY("One rewrite makes both pass: %s.", x->statements.items[0]) : NULL;
}

// A pass may only prepare the code for a later one's bug, and one bug may crash in several places, so this is
// no proof of two bugs. It does leave a tie in doubt.
static bool places_differ(const Bucket *a, const Bucket *b, const Behaviour *x, const Behaviour *y) {
    return ((BOTH(pass) && !shared(&x->pass, &y->pass)) ||
            (x->sites.count == 1 && y->sites.count == 1 && !shared(&x->sites, &y->sites))) &&
           strcmp(a->example.setup.version, b->example.setup.version) == 0;
}

Likeness likeness_of(Arena *arena, const Bucket *a, const Bucket *b, const char **why) {
    Behaviour x = behaviour_of(arena, a), y = behaviour_of(arena, b);
    const char *apart = difference(arena, a, b, &x, &y), *together = NULL;
    if (!apart && a->example.language == b->example.language && strcmp(a->example.ir, b->example.ir) == 0 &&
        *a->example.ir)
        together = "They are the same kernel.";
    else if (!apart && !places_differ(a, b, &x, &y))
        together = tie(arena, &x, &y);
    if (why)
        *why = apart ? apart : together ? together : "";
    return apart ? LIKENESS_DIFFER : together ? LIKENESS_TIED : LIKENESS_NONE;
}

Likeness likeness_to_any(Arena *arena, const Bucket *one, const BucketList *cases, const char **why) {
    Likeness overall = LIKENESS_NONE;
    for (size_t i = 0; i < cases->count && overall != LIKENESS_DIFFER; i++) {
        const char *reason;
        Likeness likeness = likeness_of(arena, one, &cases->items[i], &reason);
        if (why && (i == 0 || (likeness != LIKENESS_NONE && likeness != overall)))
            *why = reason;
        overall = likeness == LIKENESS_NONE ? overall : likeness;
    }
    return overall;
}
