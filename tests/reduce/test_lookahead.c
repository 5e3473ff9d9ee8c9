#include "gen/text/text.h"
#include "tests/unit.h"
#include "triage/reduce/lookahead.h"
#include "triage/reduce/reducer.h"

static const char KERNEL[] = "lanesmith-ir 1\n"
                             "block 2 in[2][2] { 1 2 3 4 } out[2][2] kernel {\n"
                             "var x: u32 = add(in[$global][0], 7)\n"
                             "var y: u32 = or(sub(in[$global][1], x), and(x, 5))\n"
                             "var z: u32 = xor(add(x, y), or(y, 9))\n"
                             "out[$global][0] = sub(and(z, x), y)\n"
                             "out[$global][1] = add(mul(or(z, 3), sub(y, 2)), and(x, y)) }";

typedef struct {
    Arena arena;
    KeyList foreseen;
    unsigned compiles, unforeseen;
} Compiler;

static bool has_operation(const Candidate *candidate, OpId op) {
    Survey survey = survey_kernel(candidate->arena, candidate->kernel);
    LIST_EACH(node, &survey.nodes)
        if (node->expr && node->expr->kind == EXPR_OP && node->expr->op == op)
            return true;
    return false;
}

static bool judge(void *context, const Candidate *current, Candidate *const *candidates, size_t count) {
    Compiler *compiler = context;
    assert_int_equal(count, 1);
    compiler->unforeseen += current && !keys_hold(&compiler->foreseen, candidate_hash(*candidates));
    (*candidates)->interesting = has_operation(*candidates, OP_MUL) && has_operation(*candidates, OP_XOR);
    return true;
}

static void foresee(void *context, const Kernel *const *kernels, size_t count) {
    Compiler *compiler = context;
    compiler->compiles++;
    compiler->foreseen.count = 0;
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(&compiler->arena, &compiler->foreseen, candidate_hash(&(Candidate){.kernel = kernels[i]}));
}

static void few_compiles_serve_the_same_reduction(NO_STATE) {
    Compiler compiler = {0};
    const Kernel *kernel = ir_parse(&compiler.arena, "test", KERNEL, strlen(KERNEL), NULL);
    assert_non_null(kernel);
    ReduceGoal goal = {
        .judge = judge, .context = &compiler, .language = LANG_CUDA, .capabilities = CAPABILITIES_ALL};
    Reduction ahead = reduce_looking_ahead(&compiler.arena, kernel, &goal, foresee);
    assert_int_equal(compiler.unforeseen, 0);
    assert_true(ahead.judged > 2 * LOOKAHEAD_DEPTH &&
                compiler.compiles <= ahead.judged / LOOKAHEAD_DEPTH + 1);
    Reduction plain = reduce(&compiler.arena, kernel, &goal);
    assert_true(candidate_hash(&(Candidate){.kernel = ahead.kernel}) ==
                candidate_hash(&(Candidate){.kernel = plain.kernel}));
    arena_free(&compiler.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(few_compiles_serve_the_same_reduction)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
