// Probes every library in a worker of its own, all at once, and keeps the targets that the user chose.
#include "exec/discover/discover.h"

#include "exec/backend/table.h"
#include "exec/parallel.h"
#include "exec/scratch.h"
#include "util/text.h"

// A GPU's driver can take long to wake the device.
enum { PROBE_SECONDS = 10, GPU_PROBE_SECONDS = 60 };

typedef LIST_OF(TargetStem) StemList;

static StemList all_stems(Arena *arena) {
    StemList stems = {0};
    for (const Backend *const *backend = backends; *backend; backend++)
        for (const TargetStem *stem = (*backend)->stems; stem->stem; stem++)
            LIST_PUSH(arena, &stems, *stem);
    return stems;
}

const char *targets_kinds(Arena *arena, const char *separator) {
    const char *kinds = "";
    StemList stems = all_stems(arena);
    LIST_EACH(kind, &stems)
        if (text_ends_with(kind->stem, ":"))
            kinds = arena_format(arena, "%s%s%.*s", kinds, *kinds ? separator : "",
                                 (int)strlen(kind->stem) - 1, kind->stem);
    return kinds;
}

LanguageSet targets_languages(const char *prefix) {
    LanguageSet languages = 0;
    for (const Backend *const *backend = backends; *backend; backend++)
        for (const TargetStem *stem = (*backend)->stems; stem->stem; stem++)
            languages |= text_starts_with(prefix, stem->stem) || text_starts_with(stem->stem, prefix)
                             ? stem->languages
                             : 0;
    return languages;
}

typedef struct {
    const Discovery *discovery;
    const char *scratch;
} Probing;

static void run_probe(void *context, size_t index) {
    const Probing *probing = context;
    const TargetQuery *query = probing->discovery->query;
    Probe *probe = &probing->discovery->probes.items[index];
    double limit = probe->starts_gpu ? GPU_PROBE_SECONDS : PROBE_SECONDS;
    limit = query->probe_limit > 0 ? query->probe_limit : limit;
    // A library never reaches the compile limit, which gives it as much patience as a job on a loaded
    // machine.
    double compile_limit =
        MAX_OF(limit, probe->origin == ORIGIN_GIVEN || probe->is_judged ? query->compile_limit : 0);
    Request request = probe->request;
    request.flags.probe = true;
    request.flags.limits =
        (Limits){.seconds = {[PHASE_SETUP] = limit, [PHASE_COMPILE] = compile_limit, [PHASE_RUN] = limit},
                 .memory_mb = {[PHASE_SETUP] = probe->starts_gpu ? 0 : POOL_MEMORY_LIMIT_MB,
                               [PHASE_COMPILE] = POOL_MEMORY_LIMIT_MB,
                               [PHASE_RUN] = POOL_MEMORY_LIMIT_MB}};
    WorkerSpec spec = {.type = probe->type, .library = probe->library};
    Process process;
    if (probe->is_moot || !reply_passed(&probe->answer.reply) ||
        !process_start(&process, query->worker_path, probing->scratch, &spec, &probe->answer.reply))
        return;
    process_ask(&process, &request, -1, &probe->answer);
    process_stop(&process);
}

static bool run_probes(Discovery *discovery) {
    Scratch scratch;
    if (!scratch_create(&scratch, discovery->error))
        return false;
    Probing probing = {discovery, scratch.path};
    parallel_for(discovery->probes.count, discovery->probes.count, run_probe, &probing);
    scratch_remove(&scratch);
    return true;
}

static const char *last_line(Arena *arena, const Buffer *log) {
    const char *text = buffer_text(log);
    size_t end = log->length;
    while (end && text[end - 1] == '\n')
        end--;
    size_t start = end;
    while (start && text[start - 1] != '\n')
        start--;
    return arena_strndup(arena, text + start, MIN_OF(end - start, (size_t)300));
}

static bool report_failures(Discovery *discovery) {
    LIST_EACH(probe, &discovery->probes) {
        const Reply *reply = &probe->answer.reply;
        bool not_a_library = reply->outcome.misuse;
        if (reply_passed(reply) || probe->is_judged ||
            (not_a_library && reply->outcome.absent && probe->origin == ORIGIN_GUESSED))
            continue;
        if (not_a_library && probe->origin == ORIGIN_GIVEN)
            return DISCOVERY_REFUSE(discovery, probe->given, "%s %s: %s", probe->flag, probe->library,
                                    reply->outcome.detail);
        const char *said = probe->answer.died ? last_line(discovery->arena, &reply->parts[PART_LOG]) : "";
        DISCOVERY_NOTE(discovery, "skipped %s: %s%s%s", probe->library, reply->outcome.detail,
                       *said ? ": " : "", said);
    }
    return true;
}

// What to install, if the prefix names a kind of target that this machine has none of. Otherwise NULL.
static const char *missing_kind(const Discovery *discovery, const char *prefix) {
    const char *needs = NULL;
    StemList stems = all_stems(discovery->arena);
    LIST_EACH(kind, &stems) {
        bool fits = text_starts_with(prefix, kind->stem) || (!needs && text_starts_with(kind->stem, prefix));
        if (fits && !discovery_has(discovery, kind->stem))
            needs = kind->needs;
    }
    return needs;
}

static void refuse_prefix(Discovery *discovery, const char *prefix) {
    Arena *arena = discovery->arena;
    StemList stems = all_stems(arena);
    StringList names = {0};
    const char *here = "";
    LIST_EACH(kind, &stems)
        LIST_PUSH(arena, &names,
                  arena_strndup(arena, kind->stem, strlen(kind->stem) - text_ends_with(kind->stem, ":")));
    LIST_EACH(target, &discovery->targets) {
        LIST_PUSH(arena, &names, target->name);
        here = arena_format(arena, "%s%s%s", here, *here ? ", " : "; here are ", target->name);
    }
    const char *nearest = text_nearest(prefix, names.items, names.count);
    (void)DISCOVERY_REFUSE(discovery, prefix, "--target %s matches no target%s Names start with one of %s%s",
                           prefix, nearest ? arena_format(arena, "; did you mean '%s'?", nearest) : ".",
                           targets_kinds(arena, ", "), here);
}

static ExitStatus choose_targets(Discovery *discovery, TargetSet *set) {
    const StringList *prefixes = &discovery->query->targets;
    StringList missing = {0};
    LIST_EACH(prefix, prefixes) {
        if (discovery_has(discovery, *prefix))
            continue;
        const char *needs = missing_kind(discovery, *prefix);
        if (!needs) {
            refuse_prefix(discovery, *prefix);
            return STATUS_USAGE;
        }
        LIST_PUSH(discovery->arena, &missing,
                  arena_format(discovery->arena, "--target %s needs %s", *prefix, needs));
    }
    set->items = ARENA_ARRAY(discovery->arena, Target, discovery->targets.count);
    for (int is_weak = 0; is_weak <= 1; is_weak++) {
        LIST_EACH(target, &discovery->targets) {
            bool chosen = prefixes->count == 0;
            LIST_EACH(prefix, prefixes)
                chosen |= text_starts_with(target->name, *prefix);
            if (chosen && (target->interpreted || target->only_compiles) == is_weak)
                set->items[set->count++] = *target;
        }
    }
    for (size_t i = set->count ? 0 : 1; i < missing.count; i++)
        LIST_PUSH(discovery->arena, discovery->notes, missing.items[i]);
    if (set->count)
        return STATUS_CLEAN;
    error_set(discovery->error, "no usable target: %s", missing.count ? missing.items[0] : BACKENDS_ADVICE);
    return STATUS_CANNOT_TEST;
}

static ExitStatus discover(Discovery *discovery, TargetSet *set) {
    for (const Backend *const *backend = backends; *backend; backend++) {
        size_t first = discovery->probes.count;
        if (!(*backend)->search(discovery))
            return discovery->cannot_test ? STATUS_CANNOT_TEST : STATUS_USAGE;
        while (first < discovery->probes.count)
            discovery->probes.items[first++].backend = *backend;
    }
    if (!run_probes(discovery))
        return STATUS_CANNOT_TEST;
    if (!report_failures(discovery))
        return STATUS_USAGE;
    for (const Backend *const *backend = backends; *backend; backend++) {
        size_t first = discovery->targets.count;
        if (!(*backend)->add_targets(discovery))
            return discovery->cannot_test ? STATUS_CANNOT_TEST : STATUS_USAGE;
        while (first < discovery->targets.count)
            discovery->targets.items[first++].backend = *backend;
    }
    ExitStatus status = choose_targets(discovery, set);
    set->left_out = discovery_left_out(discovery, set);
    if (status == STATUS_CANNOT_TEST && set->left_out) // advice on what to install would mislead
        error_set(discovery->error, "no usable target: %s", set->left_out);
    return status;
}

ExitStatus targets_discover(Arena *arena, const TargetQuery *query, TargetSet *set, Error *error) {
    Error unread;
    *set = (TargetSet){0};
    Discovery discovery = {
        .arena = arena, .query = query, .notes = &set->notes, .error = error ? error : &unread};
    ExitStatus status = discover(&discovery, set);
    set->refused = discovery.refused;
    LIST_EACH(probe, &discovery.probes)
        reply_free(&probe->answer.reply);
    return status;
}

const Target *target_with_options(Arena *arena, const Target *target, const char *options) {
    Target *copy = arena_copy(arena, target, 1, sizeof *target);
    if (target->backend->apply_options)
        target->backend->apply_options(arena, copy, options);
    return copy;
}
