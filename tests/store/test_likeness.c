#include "tests/unit.h"
#include "triage/store/likeness.h"

static Bucket case_with(const char *behaviour) {
    return (Bucket){.row = {.compiler = "nvidia", .kind = VERDICT_WRONG_CODE},
                    .example = {.ir = "", .setup.version = "1"},
                    .behaviour = behaviour};
}

static void the_narrowest_evidence_decides(NO_STATE) {
    static const struct {
        const char *a, *b;
        Likeness likeness;
    } pairs[] = {
        {"cut not>max\nlink not>max", "cut not>max\nlink not>clamp", LIKENESS_TIED},
        {"cut not>max\noperation max", "cut shr>max\noperation max", LIKENESS_NONE},
        {"cut xor>mul xor>add", "cut xor>mul xor>sub\ncut add>xor", LIKENESS_TIED},
        {"cut a>b\ncut b>c", "cut a>b\ncut b>d", LIKENESS_NONE},
        {"mode mad:mode4\noperation mad", "mode mad:mode5\noperation mad", LIKENESS_NONE},
        {"mode set:mode3\ncut set>cvt", "mode set:mode3\nmode set:mode0\ncut set>neg", LIKENESS_TIED},
        {"builtin abs\nlink abs>ne", "builtin abs\nlink abs>convert", LIKENESS_TIED},
        {"statement unroll loop\nlink a>b", "statement unroll loop\nlink c>d", LIKENESS_NONE},
        {"statement unroll loop\noperation a", "statement unroll loop", LIKENESS_NONE},
        {"setting barrier\nstatement volatile shared",
         "setting barrier\nstatement volatile shared\nstatement fence if", LIKENESS_TIED},
        {"symptom no\ncut add>brev", "symptom no\ncut cvt>sqrt", LIKENESS_NONE},
        {"symptom no\ncut add>brev", "symptom never\ncut add>brev", LIKENESS_NONE},
        {"operation shl\ncut xor>shf", "operation shl", LIKENESS_NONE},
        {"pass A\nstatement unroll loop", "pass A\nstatement unroll loop\nlink a>b", LIKENESS_TIED},
        {"pass A\nstatement unroll loop", "pass B\nstatement unroll loop\nlink a>b", LIKENESS_NONE},
        {"pass A", "pass A\noperation a", LIKENESS_NONE},
        {"pass A", "pass A", LIKENESS_NONE},
        {"pass A\ncut a>b", "pass B\ncut a>b", LIKENESS_NONE},
        {"cut a>b\nremoved c>d", "cut a>b\nremoved e>d", LIKENESS_NONE},
        {"removed a>b\nremoved b>c\nlink e>f", "removed a>b\nremoved b>c\nremoved c>d", LIKENESS_TIED},
        {"removed a>b\nlink e>f", "removed a>b\nremoved b>c", LIKENESS_NONE},
        {"setting barrier\ncut a>b", "cut a>b", LIKENESS_TIED},
        {"symptom no\nstatement inline call", "symptom no\nstatement inline call\nstatement flatten if",
         LIKENESS_TIED},
        {"setting barrier\nswitch A", "setting barrier\nswitch A\nstatement fence if", LIKENESS_NONE},
        {"setting barrier\nswitch A", "setting barrier\nswitch A\nswitch B", LIKENESS_NONE},
        {"switch A\nswitch B", "setting barrier\nswitch A\nswitch B", LIKENESS_TIED},
        {"switch A", "setting barrier\nswitch A", LIKENESS_NONE},
        {"symptom no", "symptom no", LIKENESS_TIED},
        {"site a+0x1\ncut a>b", "site a+0x2\ncut a>b", LIKENESS_NONE},
        {"site a+0x1\ncut a>b", "site a+0x2\nsite a+0x3\ncut a>b", LIKENESS_TIED},
        {"site a+0x1", "site a+0x1", LIKENESS_TIED},
        {"", "", LIKENESS_NONE},
        {"component nvvm\ncut a>b", "component ptxas\ncut a>b", LIKENESS_DIFFER},
        {"switch A=1\nlink a>b", "switch B=1\nlink a>b", LIKENESS_DIFFER},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        Bucket a = case_with(pairs[i].a), b = case_with(pairs[i].b);
        const char *why;
        assert_int_equal(likeness_of(&arena, &a, &b, &why), pairs[i].likeness);
        assert_int_equal(likeness_of(&arena, &b, &a, NULL), pairs[i].likeness);
        assert_int_equal(*why != '\0', pairs[i].likeness != LIKENESS_NONE);
    }
    arena_free(&arena);
}

static void add_result(Arena *arena, Bucket *bucket, const char *version, Verdict verdict) {
    LIST_PUSH(arena, &bucket->results,
              (SetupResult){{version, version, "", "", "default", "", ""}, verdict, .tested = true});
}

static void setups_that_cross_tell_cases_apart(NO_STATE) {
    Arena arena = {0};
    Bucket cases[] = {case_with("cut a>b"), case_with("cut a>b")}, one = case_with("cut a>b");
    add_result(&arena, &one, "12.6", VERDICT_WRONG_CODE);
    add_result(&arena, &one, "13.0", VERDICT_PASS);
    add_result(&arena, &cases[0], "12.6", VERDICT_WRONG_CODE);
    add_result(&arena, &cases[0], "13.0", VERDICT_WRONG_CODE);
    add_result(&arena, &cases[1], "12.6", VERDICT_PASS);
    add_result(&arena, &cases[1], "13.0", VERDICT_KERNEL_CRASH);
    assert_int_equal(likeness_to_any(&arena, &one, &(BucketList){cases, 1, 2}, NULL), LIKENESS_TIED);
    assert_int_equal(likeness_to_any(&arena, &one, &(BucketList){cases, 2, 2}, NULL), LIKENESS_DIFFER);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_narrowest_evidence_decides),
                                       cmocka_unit_test(setups_that_cross_tell_cases_apart)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
