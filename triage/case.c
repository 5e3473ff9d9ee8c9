#include "triage/case.h"

#include "exec/backend/capabilities.h"
#include "gen/dialect/dialect.h"
#include "gen/print/print.h"

static uint32_t job_capabilities(const Job *job) {
    return job->target->capabilities & ~lost_to_options(job->options);
}

// The first feature of the set that the kernel holds, or FEATURE_COUNT.
static int first_held(const Kernel *kernel, const FeatureSet *set) {
    FeatureSet holds = kernel_traits(kernel).features;
    int each = 0;
    while (each < FEATURE_COUNT && !(features_has(set, (Feature)each) && features_has(&holds, (Feature)each)))
        each++;
    return each;
}

// The generator needs some features for its inputs, outputs and guards, avoided or not. A sample shows which.
bool lacks_check(const char *names, Error *error) {
    enum { SAMPLES = 100, SAMPLE_SIZE = 50 };
    Recipe recipe = recipe_default(0, 0);
    recipe.size = SAMPLE_SIZE;
    if (!features_parse(names, &recipe.avoid, error))
        return false;
    int held = FEATURE_COUNT;
    for (; recipe.seed < SAMPLES && held == FEATURE_COUNT; recipe.seed++) {
        Arena arena = {0};
        recipe.languages = 1U << recipe.seed % LANG_COUNT;
        // An assembly language has none inline, though its kernels would in others.
        if (!language_has((Language)(recipe.seed % LANG_COUNT), HAS_ONLY_ASM))
            held = first_held(generate(&arena, &recipe, &(Evaluation){0}), &recipe.avoid);
        arena_free(&arena);
    }
    return held == FEATURE_COUNT ||
           FAIL(error, "kernels cannot do wholly without '%s'; --avoid makes it rare",
                feature_name((Feature)held));
}

Recipe job_recipe(const Job *job, uint64_t seed) {
    const Target *target = job->target;
    Recipe recipe = recipe_default(seed, 1U << target->language);
    // A job with no language still gets its kernels, and takes none of them.
    recipe.capabilities = job_capabilities(job) | CAPABILITY_LANGUAGE;
    REQUIRE(!target->lacks || features_parse(target->lacks, &recipe.avoid, NULL));
    recipe.threads = target->max_block ? target->max_block : recipe.threads;
    recipe.shared = target->max_shared ? (uint32_t)MIN_OF(target->max_shared, UINT32_MAX) : recipe.shared;
    for (size_t axis = 0; axis < 3; axis++)
        recipe.extent[axis] = target->max_extent[axis] ? target->max_extent[axis] : recipe.extent[axis];
    return recipe;
}

bool job_takes(const Job *job, const Kernel *kernel) {
    Recipe recipe = job_recipe(job, 0);
    if (job->target->lacks && first_held(kernel, &recipe.avoid) < FEATURE_COUNT)
        return false;
    return job_capabilities(job) & CAPABILITY_LANGUAGE && recipe_admits(&recipe, kernel);
}

bool job_reaches(const Job *job, const FeatureSet *focus, Error *error) {
    const char *name = job->target->name, *cause = job->options && *job->options ? " with these options" : "";
    if (!(job_capabilities(job) & CAPABILITY_LANGUAGE))
        return FAIL(error, "%s%s has a version of its language that no kernel is printed in", name, cause);
    Recipe recipe = job_recipe(job, 0);
    for (int each = 0; each < FEATURE_COUNT; each++) {
        if (features_has(focus, (Feature)each) &&
            (features_has(&recipe.avoid, (Feature)each) || !recipe_reaches(&recipe, (Feature)each)))
            return FAIL(error, "%s%s cannot test %s", name, cause, feature_name((Feature)each));
    }
    return true;
}

// A runtime that is handed SPIR-V launches the kernel itself, so there is no host code then.
static const Kernel *styled_for(Arena *arena, const Target *target, const Kernel *kernel) {
    bool is_free = target->runtime && language_has(target->language, HAS_HOST_CODE);
    if (is_free == ((kernel->style & KERNEL_FREE) != 0))
        return kernel;
    Kernel *copy = arena_copy(arena, kernel, 1, sizeof *kernel);
    copy->style ^= KERNEL_FREE;
    return copy;
}

Case case_of_kernel(Arena *arena, const Job *job, const Kernel *kernel, const Evaluation *evaluation) {
    if (!job_takes(job, kernel))
        return (Case){.kernel = kernel};
    kernel = styled_for(arena, job->target, kernel);
    Evaluation own = evaluation ? *evaluation : evaluate(arena, kernel, NULL);
    REQUIRE(!own.fault);
    Printed printed = print_kernel(arena, kernel, job->target->language);
    Buffer file = {0};
    print_file(&file, &printed, &own);
    return (Case){buffer_take(&file, arena), printed.options, printed.launch, own.out, own.out_count,
                  .kernel = kernel};
}

Job case_job(Arena *arena, const Case *test, Job job) {
    const char *users = job.options ? job.options : "";
    job.source = test->source;
    job.launch = &test->launch;
    job.options = arena_format(arena, "%s%s%s", test->options, *test->options && *users ? " " : "", users);
    job.file_name = test->path;
    job.users_kernel = test->file != NULL;
    job.compile_only |= job.target && job.target->only_compiles;
    if (test->is_code && job.target) {
        job.start_from = job.target->stages + 1;
        job.stop_after = job.check ? job.target->stages : job.stop_after;
    }
    return job;
}

Verdict case_judge(const Case *test, const JobResult *result, size_t *first_wrong) {
    const KernelFile *file = test->file;
    if (!file)
        return result_judge(result, test->expected, test->word_count, first_wrong);
    for (size_t n = 0; n < file->output_count && file->expected && result->verdict == VERDICT_PASS; n++) {
        const KernelOutput *output = &file->outputs[n];
        for (size_t i = 0; output->has_expected && i < output->count; i++)
            if (!kernel_output_same(file, output, i, result->output.data, file->expected))
                return VERDICT_WRONG_CODE;
    }
    return result->verdict;
}
