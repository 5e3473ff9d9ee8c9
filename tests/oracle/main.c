// Makes the cases, shares them among threads, and sums up. scripts/check-oracle has the usage.
#include "cli/settings.h"
#include "gen/check.h"
#include "gen/generate/generate.h"
#include "gen/print/print.h"
#include "gen/text/text.h"
#include "tests/oracle/oracle.h"
#include "util/files.h"
#include "util/text.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    Language language;
} witnesses[WITNESS_COUNT] = {
    {"oclgrind", LANG_OPENCL}, {"host-cl", LANG_OPENCL}, {"host-cuda", LANG_CUDA},
    {"host-hip", LANG_HIP},    {"nvrtc", LANG_CUDA},     {"pocl", LANG_OPENCL},
};

enum { DEFAULT_COUNT = 200 }; // more than the table fills

typedef struct {
    Settings settings;
    Court court;
    Recipe recipe;
    bool is_table, is_called[WITNESS_COUNT];
    uint64_t count;
    atomic_uint_fast64_t next, tally[WITNESS_COUNT][OUTCOME_COUNT];
    atomic_uint seats;
} Trial;

static _Noreturn void give_up(const char *message) {
    (void)fprintf(stderr, "check-oracle: %s\n", message);
    _Exit(STATUS_USAGE);
}

// An OpenCL kernel counts as having inline PTX if its CUDA form would.
static bool host_lacks(const FeatureSet *features, Language language) {
    for (Feature feature = 0; feature < NAMED_FEATURE_COUNT; feature++) {
        if (host_lacks_family(language, feature) && features_has(features, feature) &&
            (feature != FEATURE_ASM || language == LANG_CUDA))
            return true;
    }
    return false;
}

static uint32_t capabilities_for(const Trial *trial, Witness witness) {
    const Target *target = trial->court.targets[witness];
    return witness == WITNESS_NVRTC || witness == WITNESS_POCL
               ? target->capabilities
               : CAPABILITIES_DEFAULT | CAPABILITY_SUBGROUPS | CAPABILITY_WARP_REDUCE;
}

static void add_host_lacks(Witness witness, FeatureSet *features) {
    for (Feature feature = 0; witness_is_host(witness) && feature < NAMED_FEATURE_COUNT; feature++) {
        if (host_lacks_family(witnesses[witness].language, feature))
            features_add(features, feature);
    }
}

static Kernel *generated_kernel(Arena *arena, const Trial *trial, Witness witness, uint64_t seed) {
    Recipe recipe = trial->recipe;
    Evaluation evaluation;
    recipe.seed = seed;
    recipe.languages = 1u << witnesses[witness].language;
    recipe.capabilities = capabilities_for(trial, witness);
    add_host_lacks(witness, &recipe.avoid);
    return generate(arena, &recipe, &evaluation);
}

// NULL if the witness cannot take the kernel.
static const char *text_of_kernel(Arena *arena, Case *each, Witness witness, const char *name) {
    const Kernel *kernel = each->kernel;
    Error error;
    if (!kernel_check(kernel, &error))
        give_up(arena_format(arena, "%s: %s", name, error.message));
    KernelTraits traits = kernel_traits(kernel);
    Language language = witnesses[witness].language;
    if (!(traits.languages >> language & 1) ||
        (witness_is_host(witness) && host_lacks(&traits.features, language)))
        return NULL;
    Evaluation evaluation = evaluate(arena, kernel, NULL);
    if (evaluation.fault != FAULT_NONE)
        give_up(arena_format(arena, "%s has %s", name, fault_description(evaluation.fault)));
    Buffer text = {0};
    Printed printed = print_kernel(arena, kernel, language);
    print_file(&text, &printed, &evaluation);
    const char *copy = arena_strdup(arena, buffer_text(&text));
    buffer_free(&text);
    return copy;
}

static const char *text_of_file(Arena *arena, Case *each, const char *path, Witness witness) {
    Error error;
    Buffer bytes = {0};
    if (!file_read(path, KERNEL_FILE_MAX_BYTES, &bytes, &error))
        give_up(error.message);
    const char *text = arena_strdup(arena, buffer_text(&bytes));
    buffer_free(&bytes);
    if (!text_ends_with(path, ".ir"))
        return text_ends_with(path, language_extension(witnesses[witness].language)) ? text : NULL;
    each->kernel = ir_parse(arena, path, text, strlen(text), &error);
    if (!each->kernel)
        give_up(error.message);
    return text_of_kernel(arena, each, witness, path);
}

static bool make_case(Arena *arena, const Trial *trial, Witness witness, uint64_t number, Case *each) {
    Language language = witnesses[witness].language;
    uint64_t seed = trial->settings.seed;
    const char *stem;
    if (trial->is_table) {
        stem = arena_format(arena, "table%" PRIu64, number);
        TableQuery query = {
            .language = language, .capabilities = capabilities_for(trial, witness), .seed = seed};
        add_host_lacks(witness, &query.without);
        each->kernel = table_kernel(arena, &query, number, &each->labels);
        each->text = each->kernel ? text_of_kernel(arena, each, witness, stem) : NULL;
    } else if (trial->settings.operands.count) {
        stem = basename(trial->settings.operands.items[number]);
        each->text = text_of_file(arena, each, trial->settings.operands.items[number], witness);
    } else {
        stem = arena_format(arena, "%" PRIu64, seed + number);
        each->kernel = generated_kernel(arena, trial, witness, seed + number);
        each->text = text_of_kernel(arena, each, witness, stem);
    }
    each->name = arena_format(arena, "%s-%s.%s", stem, witnesses[witness].name, language_extension(language));
    Error error;
    if (each->text &&
        !kernel_file_parse(arena, each->name, language, each->text, strlen(each->text), &each->file, &error))
        give_up(error.message);
    if (each->text && (!each->file.is_standard || !each->file.expected))
        give_up(arena_format(arena, "%s is not a k(in, out) with expected words", stem));
    return each->text;
}

static void report(Arena *arena, const Trial *trial, const Case *each, Testimony testimony) {
    static const char *const verbs[OUTCOME_COUNT] = {"agrees", "the tool's bug", "not run", "EXCEPTION"};
    Error error;
    if (testimony.outcome != OUTCOME_AGREES) {
        Buffer line = {0};
        text_append_printable(
            &line, arena_format(arena, "%s: %s: %s", each->name, verbs[testimony.outcome], testimony.detail),
            true);
        puts(buffer_text(&line));
        buffer_free(&line);
    }
    if (trial->settings.out && (trial->is_table || testimony.outcome != OUTCOME_AGREES) &&
        !file_write(arena_format(arena, "%s/%s", trial->settings.out, each->name), each->text,
                    strlen(each->text), &error))
        give_up(error.message);
}

static void *sit(void *context) {
    Trial *trial = context;
    unsigned seat = trial->seats++;
    for (uint64_t turn = trial->next++; turn < trial->count * WITNESS_COUNT; turn = trial->next++) {
        Witness witness = (Witness)(turn % WITNESS_COUNT);
        Arena arena = {0};
        Case each = {0};
        if (trial->is_called[witness] && make_case(&arena, trial, witness, turn / WITNESS_COUNT, &each)) {
            Testimony testimony = witness_hear(&arena, &trial->court, witness, &each, seat);
            trial->tally[witness][testimony.outcome]++;
            report(&arena, trial, &each, testimony);
        }
        arena_free(&arena);
    }
    return NULL;
}

static void read_settings(Trial *trial, int argc, char **argv) {
    Settings *settings = &trial->settings;
    Error error;
    const FlagSet allowed = FLAG(COUNT) | FLAG(SEED) | FLAG(JOBS) | FLAG(FOCUS) | FLAG(AVOID) | FLAG(SIZE) |
                            FLAG(OUT) | FLAG(TARGET) | FLAG(NVRTC) | FLAG(ICD) | FLAG(ARCH);
    bool is_read = settings_read_arguments(settings, allowed, argc, argv, &error);
    trial->recipe = recipe_default(0, IN_BOTH);
    trial->recipe.size = (uint32_t)settings->size;
    LIST_EACH(name, &settings->focus)
        is_read = is_read && features_parse(*name, &trial->recipe.focus, &error);
    LIST_EACH(name, &settings->avoid)
        is_read = is_read && features_parse(*name, &trial->recipe.avoid, &error);
    if (!is_read || (settings->out && !folder_create(settings->out, &error)))
        give_up(error.message);
    trial->is_table = settings->operands.count == 1 && strcmp(settings->operands.items[0], "table") == 0;
    trial->count = settings_given(settings, FLAG(COUNT)) ? settings->count : DEFAULT_COUNT;
    if (settings->operands.count && !trial->is_table)
        trial->count = settings->operands.count;
    for (Witness witness = 0; witness < WITNESS_COUNT; witness++)
        trial->is_called[witness] =
            !settings->targets.count && (witness != WITNESS_POCL || settings->operands.count);
    LIST_EACH(name, &settings->targets) {
        Witness witness = 0;
        while (witness < WITNESS_COUNT && strcmp(witnesses[witness].name, *name) != 0)
            witness++;
        if (witness == WITNESS_COUNT)
            give_up("--target takes oclgrind, host-cl, host-cuda, host-hip, nvrtc or pocl");
        trial->is_called[witness] = true;
    }
}

static void excuse(Trial *trial, Witness witness, const char *reason) {
    if (trial->is_called[witness])
        printf("skipped: %s: %s\n", witnesses[witness].name, reason);
    trial->is_called[witness] = false;
}

static void find_targets(Trial *trial) {
    const Settings *settings = &trial->settings;
    TargetQuery query = {
        .nvrtc = settings->nvrtc, .icd = settings->icd, .archs = settings->arch, .want_checker = true};
    TargetSet set = {0};
    Error error;
    if (targets_discover(settings->arena, &query, &set, &error) == STATUS_USAGE)
        give_up(error.message);
    const Target **targets = trial->court.targets;
    for (size_t i = set.count; i-- > 0;) {
        if (set.items[i].language == LANG_CUDA && strcmp(set.items[i].title, "NVRTC") == 0)
            targets[WITNESS_NVRTC] = &set.items[i];
        if (set.items[i].checker.target)
            targets[WITNESS_OCLGRIND] = set.items[i].checker.target;
        if (strcmp(set.items[i].compiler, "pocl") == 0)
            targets[WITNESS_POCL] = &set.items[i];
    }
    for (Witness witness = 0; witness < WITNESS_COUNT; witness++) {
        if (!targets[witness] && !witness_is_host(witness))
            excuse(trial, witness, "it is not installed");
    }
}

static void open_court(Trial *trial) {
    const bool *is_called = trial->is_called;
    const char *temporary = secure_getenv("TMPDIR");
    char *folder =
        arena_format(trial->settings.arena, "%s/check-oracle-XXXXXX", temporary ? temporary : "/tmp");
    Error error;
    if (is_called[WITNESS_OCLGRIND] || is_called[WITNESS_NVRTC] || is_called[WITNESS_POCL])
        find_targets(trial);
    trial->court.pool = pool_create(
        &(PoolSettings){.jobs = (unsigned)trial->settings.jobs, .compile_limit = 120, .run_limit = 120},
        &error);
    trial->court.folder = trial->court.pool ? mkdtemp(folder) : NULL;
    if (!trial->court.folder)
        give_up("cannot make a temporary folder");
    if ((is_called[WITNESS_HOST_CL] || is_called[WITNESS_HOST_CUDA] || is_called[WITNESS_HOST_HIP]) &&
        !host_prepare(&trial->court, is_called[WITNESS_HOST_CL], &error))
        for (Witness witness = WITNESS_HOST_CL; witness_is_host(witness); witness++)
            excuse(trial, witness, error.message);
}

static ExitStatus sum_up(const Trial *trial) {
    uint64_t heard = 0, exceptions = 0;
    printf("%-10s %8s %11s %8s %11s\n", "", "agree", "tool's bug", "not run", "exceptions");
    for (Witness witness = 0; witness < WITNESS_COUNT; witness++) {
        uint64_t tally[OUTCOME_COUNT];
        for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
            tally[outcome] = trial->tally[witness][outcome];
        if (trial->is_called[witness])
            printf("%-10s %8" PRIu64 " %11" PRIu64 " %8" PRIu64 " %11" PRIu64 "\n", witnesses[witness].name,
                   tally[OUTCOME_AGREES], tally[OUTCOME_KNOWN_BUG], tally[OUTCOME_UNABLE],
                   tally[OUTCOME_OBJECTS]);
        heard += tally[OUTCOME_AGREES] + tally[OUTCOME_KNOWN_BUG];
        exceptions += tally[OUTCOME_OBJECTS];
    }
    return exceptions ? STATUS_FINDING : heard ? STATUS_CLEAN : STATUS_CANNOT_TEST;
}

int main(int argc, char **argv) {
    if (worker_requested(argc, argv))
        return worker_main(argc, argv);
    Arena arena = {0};
    Trial trial = {.settings = settings_default(&arena)};
    REQUIRE(setvbuf(stdout, NULL, _IOLBF, 0) == 0);
    read_settings(&trial, argc, argv);
    open_court(&trial);
    unsigned jobs = pool_jobs(trial.court.pool);
    pthread_t *threads = ARENA_ARRAY(&arena, pthread_t, jobs);
    for (unsigned i = 0; i < jobs; i++)
        REQUIRE(pthread_create(&threads[i], NULL, sit, &trial) == 0);
    for (unsigned i = 0; i < jobs; i++)
        REQUIRE(pthread_join(threads[i], NULL) == 0);
    pool_destroy(trial.court.pool);
    Error error;
    if (!folder_remove(trial.court.folder, &error))
        give_up(error.message);
    ExitStatus status = sum_up(&trial);
    arena_free(&arena);
    return (int)status;
}
