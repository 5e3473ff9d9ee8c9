// Attribution and diagnosis from end to end, against the stand-in NVRTC.
#include "exec/discover/discover.h"
#include "tests/gen/ir_text.h"
#include "tests/unit.h"
#include "triage/store/likeness.h"
#include "triage/tie.h"

#include <stdio.h>
#include <stdlib.h>

// Statements that store to `a` and `b`, among others that do no harm.
#define MAX_OF_NOT "a = convert<u32>(max(not(convert<i32>(x)), convert<i32>(y)))\n"
#define CLAMP_OF_NOT "a = convert<u32>(clamp(convert<i32>(y), not(convert<i32>(x)), 0x7ffffff0:i32))\n"
#define NARROW_PRODUCT "b = convert<u32>(mul!@asm(convert<i16>(x), convert<i16>(y)))\n"
#define REVERSED_SUM "a = brev(add(x, y))\n"

typedef struct {
    Arena arena;
    TrialSetup setup;
    KnownBug bugs[2];
    size_t bug_count;
    unsigned improvements, stop_after;
    bool reduces_known;
    const Kernel *last_improved;
} Fixture;

static Fixture *fixture_of(void **state) {
    Fixture *fixture = *state;
    fixture->bug_count = fixture->improvements = fixture->stop_after = 0;
    fixture->reduces_known = false;
    return fixture;
}

static Trial trial_with(Fixture *fixture, const char *statements) {
    const char *text = arena_format(
        &fixture->arena,
        "lanesmith-ir 1\nblock 4\nin[4][3] {\n5 9 3\nfffff001 7 5\n3 f000 7\n1 1 9\n}\nout[4][3]\n"
        "kernel {\nvar x: u32 = in[$global][0]\nvar y: u32 = in[$global][1]\n"
        "var a: u32 = 0\nvar b: u32 = 0\n%s"
        "out[$global][0] = add(popcount(x), y)\n"
        "out[$global][1] = add(rotl(a, 3), b)\n"
        "out[$global][2] = mul_hi(x, y)\n}\n",
        statements);
    Error error = {""};
    const Kernel *kernel = ir_parse(&fixture->arena, "test", text, strlen(text), &error);
    assert_string_equal(error.message, "");
    return trial_run(&fixture->arena, &fixture->setup, kernel, NULL);
}

static void improved(void *context, const Kernel *kernel, Effort effort) {
    Fixture *fixture = context;
    assert_true(effort.compiles > fixture->improvements++);
    fixture->last_improved = kernel_clone(&fixture->arena, kernel);
}

static bool should_stop(void *context) {
    const Fixture *fixture = context;
    return fixture->stop_after && fixture->improvements >= fixture->stop_after;
}

static KnownBugs known_of(const Fixture *fixture) {
    return (KnownBugs){fixture->bugs, fixture->bug_count};
}

static Diagnosis diagnose_kernel(Fixture *fixture, const Kernel *kernel, Verdict kind) {
    fixture->improvements = 0;
    DiagnosisRequest request = {fixture->setup, kernel,      kind,    known_of(fixture),     1,
                                improved,       should_stop, fixture, fixture->reduces_known};
    return diagnose(&fixture->arena, &request);
}

static Diagnosis diagnose_with(Fixture *fixture, const char *statements) {
    Trial failure = trial_with(fixture, statements);
    assert_true(trial_failed(&failure));
    return diagnose_kernel(fixture, failure.of.kernel, failure.verdict);
}

static KnownBug *remember(Fixture *fixture, const Diagnosis *diagnosis) {
    assert_int_equal(diagnosis->status, DIAGNOSIS_SIGNED);
    Buffer ir = {0};
    ir_write(&ir, diagnosis->trial.of.kernel);
    KnownBug *bug = &fixture->bugs[fixture->bug_count++];
    *bug = (KnownBug){"nvidia",
                      LANG_CUDA,
                      diagnosis->trial.verdict,
                      diagnosis->signature.key,
                      diagnosis->signature.cure,
                      arena_strdup(&fixture->arena, ir.data),
                      .level = "default"};
    buffer_free(&ir);
    return bug;
}

static Attribution attribute_with(Fixture *fixture, const char *statements) {
    Trial failure = trial_with(fixture, statements);
    assert_true(trial_failed(&failure));
    return attribute(&fixture->setup, &failure, known_of(fixture));
}

static Likeness likeness(Fixture *fixture, const Diagnosis *a, const Diagnosis *b) {
    Bucket first = {.row = {.compiler = "", .kind = a->trial.verdict},
                    .example = {.ir = "", .setup.version = ""},
                    .behaviour = a->signature.behaviour},
           second = first;
    second.behaviour = b->signature.behaviour;
    return likeness_of(&fixture->arena, &first, &second, NULL);
}

static void a_bug_is_signed_and_then_recognised(void **state) {
    Fixture *fixture = fixture_of(state);
    Diagnosis first = diagnose_with(fixture, MAX_OF_NOT);
    KnownBug *bug = remember(fixture, &first);
    const Signature *signature = &first.signature;
    assert_string_equal(signature->key, "nvidia/nvvm/wrong-code/max.32 not.32");
    assert_string_equal(
        signature->title,
        "NVVM (Function Integration/Inlining): 32-bit NOT of 0, then 32-bit max, gives -1, not 0");
    assert_true(features_has(&signature->avoid, FEATURE_OF_OP(OP_MAX)));
    assert_int_equal(signature->fault_lines.count, 1);
    assert_non_null(
        strstr(line_of(&fixture->arena, first.trial.of.source, signature->fault_lines.items[0]), "max("));
    assert_int_equal(first.lines, 3);
    assert_int_equal(kernel_threads(first.trial.of.kernel), 1);

    Attribution hit = attribute_with(fixture, "x = add(x, y)\n" MAX_OF_NOT);
    assert_ptr_equal(hit.known, bug);
    assert_int_equal(hit.compiles, 1);
    Attribution other = attribute_with(fixture, NARROW_PRODUCT);
    assert_null(other.known);
    assert_int_equal(other.compiles, 0);

    // The known bug is in this kernel too, and is the easier to reduce to.
    assert_null(attribute_with(fixture, MAX_OF_NOT NARROW_PRODUCT).known);
    Diagnosis rare = diagnose_with(fixture, MAX_OF_NOT NARROW_PRODUCT);
    assert_null(rare.known);
    KnownBug *second = remember(fixture, &rare);
    assert_non_null(strstr(second->key, "mul.16"));
    assert_int_equal(likeness(fixture, &rare, &first), LIKENESS_NONE);
    assert_non_null(attribute_with(fixture, MAX_OF_NOT NARROW_PRODUCT).known);

    // Another face joins the bucket, whose cure then covers it.
    assert_null(attribute_with(fixture, CLAMP_OF_NOT).known);
    Diagnosis face = diagnose_with(fixture, CLAMP_OF_NOT);
    assert_int_equal(face.status, DIAGNOSIS_SIGNED);
    assert_int_equal(likeness(fixture, &face, &first), LIKENESS_TIED);
    bug->cure = cure_merge(&fixture->arena, bug->cure, face.signature.cure);
    assert_ptr_equal(attribute_with(fixture, CLAMP_OF_NOT).known, bug);
    assert_int_equal(diagnose_with(fixture, MAX_OF_NOT).status, DIAGNOSIS_KNOWN);
}

static Verdict verdict_with_cure(Fixture *fixture, const char *statements) {
    Arena *arena = &fixture->arena;
    Trial trial = trial_with(fixture, statements);
    assert_int_equal(trial.verdict, VERDICT_WRONG_CODE);
    Evaluation answer = evaluate(arena, trial.of.kernel, NULL);
    Cure cure = known_cure(arena, fixture->bugs);
    bool is_cured;
    Case test =
        cured_case(arena, &fixture->setup.job, trial.of.kernel, &answer, (Cures){&cure, 1, 1}, &is_cured);
    assert_true(is_cured);
    trial_run_batch(arena, &fixture->setup, &test, &trial, 1);
    return trial.verdict;
}

static void a_cured_kernel_still_shows_other_bugs(void **state) {
    Fixture *fixture = fixture_of(state);
    fixture->bugs[0] = (KnownBug){.cure = "opaque not.32>max.32\n"};
    assert_int_equal(verdict_with_cure(fixture, MAX_OF_NOT), VERDICT_PASS);
    assert_int_equal(verdict_with_cure(fixture, MAX_OF_NOT NARROW_PRODUCT), VERDICT_WRONG_CODE);
}

static void only_an_experiment_proves_a_tie(void **state) {
    Fixture *fixture = fixture_of(state);
    Diagnosis first = diagnose_with(fixture, MAX_OF_NOT);
    KnownBug *bug = remember(fixture, &first);
    Runner runner = {.setup = fixture->setup};
    fixture->reduces_known = true;
    Diagnosis again = diagnose_with(fixture, "x = add(x, y)\n" MAX_OF_NOT);
    assert_int_equal(again.status, DIAGNOSIS_SIGNED);
    assert_int_equal(again.rate.failures, again.rate.runs);

    // Unreduced, the known bug's kernel is another than the one in hand.
    Buffer failing = {0}, passing = {0}, other = {0};
    ir_write(&failing, trial_with(fixture, MAX_OF_NOT).of.kernel);
    ir_write(&passing, trial_with(fixture, "").of.kernel);
    ir_write(&other, trial_with(fixture, MAX_OF_NOT NARROW_PRODUCT).of.kernel);
    bug->ir = failing.data;
    assert_true(tie_is_proved(&runner, &again, bug));
    bug->ir = passing.data;
    assert_false(tie_is_proved(&runner, &again, bug));
    bug->ir = other.data; // it fails, but the cure that fixes ours does not fix it
    assert_false(tie_is_proved(&runner, &again, bug));
    buffer_free(&failing);
    buffer_free(&passing);
    buffer_free(&other);
}

static void a_crash_is_known_by_its_message_and_its_cure(void **state) {
    Fixture *fixture = fixture_of(state);
    Diagnosis crash = diagnose_with(fixture, REVERSED_SUM);
    const KnownBug *bug = remember(fixture, &crash);
    assert_non_null(strstr(bug->key, "nvidia/nvvm/compiler-crash/"));
    assert_in_range(crash.lines, 3, 4);
    Attribution hit = attribute_with(fixture, "x = xor(x, 77)\n" REVERSED_SUM);
    assert_ptr_equal(hit.known, bug);
    assert_int_equal(hit.compiles, 1);
    assert_null(attribute_with(fixture, MAX_OF_NOT).known);
}

static void a_kernel_that_passes_is_flaky(void **state) {
    Fixture *fixture = fixture_of(state);
    Trial trial = trial_with(fixture, "");
    assert_true(trial_passed(&trial));
    assert_int_equal(diagnose_kernel(fixture, trial.of.kernel, VERDICT_WRONG_CODE).status, DIAGNOSIS_FLAKY);
}

// It cancels the pool, so it goes last.
static void an_interrupted_diagnosis_decides_nothing(void **state) {
    Fixture *fixture = fixture_of(state);
    fixture->stop_after = 2;
    Diagnosis stopped = diagnose_with(fixture, MAX_OF_NOT);
    assert_int_equal(stopped.status, DIAGNOSIS_INTERRUPTED);
    assert_int_equal(stopped.trouble, TROUBLE_NONE);
    fixture->stop_after = 0;
    Diagnosis resumed = diagnose_kernel(fixture, fixture->last_improved, VERDICT_WRONG_CODE);
    assert_non_null(strstr(remember(fixture, &resumed)->key, "max.32 not.32"));

    Trial failure = trial_with(fixture, MAX_OF_NOT);
    pool_cancel(fixture->setup.pool);
    Attribution attribution = attribute(&fixture->setup, &failure, known_of(fixture));
    assert_int_equal(attribution.trouble, TROUBLE_CANCELLED);
    assert_null(attribution.known);
    Diagnosis cancelled = diagnose_kernel(fixture, failure.of.kernel, VERDICT_WRONG_CODE);
    assert_int_equal(cancelled.status, DIAGNOSIS_INTERRUPTED);
    assert_int_equal(cancelled.trouble, TROUBLE_CANCELLED);
}

int main(int argc, char **argv) {
    if (worker_requested(argc, argv))
        return worker_main(argc, argv);
    REQUIRE(setenv("STANDIN_NVRTC_FAULTS", "max-of-not,narrow-product,crash", 1) == 0);
    Fixture fixture = {0};
    TargetQuery query = {0};
    LIST_PUSH(&fixture.arena, &query.targets, "ptx");
    LIST_PUSH(&fixture.arena, &query.archs, "90");
    LIST_PUSH(&fixture.arena, &query.nvrtc, BINARY_DIR "/tests/standin_nvrtc");
    TargetSet targets;
    Error error;
    if (targets_discover(&fixture.arena, &query, &targets, &error) != STATUS_CLEAN) {
        printf("skipped, for want of NVRTC: %s\n", error.message);
        arena_free(&fixture.arena);
        return TEST_SKIPPED;
    }
    fixture.setup = (TrialSetup){
        pool_create(&(PoolSettings){.jobs = 1}, &error),
        {.target = targets.items, .compile_limit = POOL_COMPILE_LIMIT, .run_limit = POOL_RUN_LIMIT}};
    REQUIRE(fixture.setup.pool);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(a_bug_is_signed_and_then_recognised, &fixture),
        cmocka_unit_test_prestate(a_cured_kernel_still_shows_other_bugs, &fixture),
        cmocka_unit_test_prestate(only_an_experiment_proves_a_tie, &fixture),
        cmocka_unit_test_prestate(a_crash_is_known_by_its_message_and_its_cure, &fixture),
        cmocka_unit_test_prestate(a_kernel_that_passes_is_flaky, &fixture),
        cmocka_unit_test_prestate(an_interrupted_diagnosis_decides_nothing, &fixture),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    pool_destroy(fixture.setup.pool);
    arena_free(&fixture.arena);
    return failures;
}
