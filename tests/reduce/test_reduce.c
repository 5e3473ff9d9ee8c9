// The reducer against pure predicates. A pretend compiler miscompiles the IR, and the evaluator runs the
// result.
#include "gen/check.h"
#include "gen/eval/repair.h"
#include "gen/generate/generate.h"
#include "gen/ir/build.h"
#include "gen/ops/modes.h"
#include "gen/print/print.h"
#include "gen/text/text.h"
#include "tests/unit.h"
#include "triage/reduce/reduce.h"
#include "triage/sign/rewrites.h"
#include "util/hash.h"

#include <stdio.h>
#include <stdlib.h>

enum { SEEDS = 24 };

typedef struct {
    const char *link; // the operation at the end of such a link gets a wrong bit, for some operands
    bool crashes;     // or else the compiler dies on it
    unsigned stop_after, judged, widest, improvements;
    LIST_OF(uint64_t) seen;
    Arena *arena;
} Pretender;

static SiteList sites_of(SiteMap *map, const char *link) {
    SiteList sites = {0};
    site_map_find(map, (Rule){REWRITE_OPAQUE, link}, &sites);
    return sites;
}

static const uint32_t *miscompiled_output(Arena *arena, const Kernel *kernel, const char *link) {
    Kernel *copy = kernel_clone(arena, kernel);
    SiteMap map = site_map_of(arena, copy, LANG_CUDA);
    SiteList sites = sites_of(&map, link);
    for (size_t i = sites.count; i--;) {
        const Node *operand = &map.survey.nodes.items[sites.items[i].node];
        const Node *user = &map.survey.nodes.items[operand->parent];
        if (!type_is_integer(user->expr->type) || !type_is_integer(operand->expr->type))
            continue;
        Expr *bit = expr_convert(copy, user->expr->type->scalar, expr_copy(copy, operand->expr));
        bit = expr_binary(copy, OP_AND, bit, expr_const(copy, bit->type, 4));
        *user->slot = expr_binary(copy, OP_XOR, *user->slot, bit);
    }
    Evaluation run = kernel_repair(copy, NULL);
    return sites.count && !run.fault ? run.out : NULL;
}

static bool fails(const Pretender *pretender, Candidate *candidate) {
    if (pretender->crashes) {
        SiteMap map = site_map_of(candidate->arena, candidate->kernel, LANG_CUDA);
        return sites_of(&map, pretender->link).count;
    }
    const Evaluation *right = candidate->evaluation;
    candidate->actual = miscompiled_output(candidate->arena, candidate->kernel, pretender->link);
    return candidate->actual && memcmp(candidate->actual, right->out, 4 * right->out_count) != 0;
}

static uint64_t hash_of(const Kernel *kernel) {
    Buffer text = {0};
    ir_write(&text, kernel);
    uint64_t hash = hash_text(0, buffer_text(&text));
    buffer_free(&text);
    return hash;
}

static bool judge(void *context, const Candidate *current, Candidate *const *candidates, size_t count) {
    Pretender *pretender = context;
    assert_true(!current == !pretender->judged);
    pretender->widest = MAX_OF(pretender->widest, (unsigned)count);
    for (size_t i = 0; i < count; i++) {
        Candidate *candidate = candidates[i];
        assert_true(kernel_check(candidate->kernel, NULL));
        assert_int_equal(evaluate(candidate->arena, candidate->kernel, NULL).fault, FAULT_NONE);
        uint64_t hash = hash_of(candidate->kernel);
        LIST_EACH(dull, &pretender->seen)
            assert_true(*dull != hash);
        candidate->interesting = fails(pretender, candidate);
        if (!candidate->interesting)
            LIST_PUSH(pretender->arena, &pretender->seen, hash);
        pretender->judged++;
    }
    return !pretender->stop_after || pretender->judged < pretender->stop_after;
}

static void improved(void *context, const Kernel *kernel) {
    assert_true(kernel_check(kernel, NULL));
    ((Pretender *)context)->improvements++;
}

static bool is_failing(const Pretender *pretender, const Kernel *kernel) {
    Evaluation evaluation = evaluate(pretender->arena, kernel, NULL);
    return fails(pretender,
                 &(Candidate){.kernel = kernel, .evaluation = &evaluation, .arena = pretender->arena});
}

// Generates a kernel, and gives the pretender a bug that it meets: a link between two of its operations.
static const Kernel *kernel_with_bug(Pretender *pretender, uint64_t seed) {
    enum { STRIDE = 7919, ATTEMPTS = 40 };
    Recipe recipe = recipe_default(seed, IN_CUDA);
    Evaluation evaluation;
    const Kernel *kernel = generate(pretender->arena, &recipe, &evaluation);
    SiteMap map = site_map_of(pretender->arena, kernel, LANG_CUDA);
    const SiteList *sites = site_map_sites(&map, REWRITE_OPAQUE);
    for (size_t i = 0; i < ATTEMPTS && sites->count; i++) {
        const Site *site = &sites->items[(seed + i * STRIDE) % sites->count];
        const Node *node = &map.survey.nodes.items[site->node];
        const Expr *user = map.survey.nodes.items[node->parent].expr;
        pretender->link = site->rule.shape;
        if (user && user->kind == EXPR_OP && node->expr->kind == EXPR_OP && !operation_is_filler(user) &&
            !operation_is_filler(node->expr) && is_failing(pretender, kernel))
            return kernel;
    }
    return NULL;
}

static Reduction reduce_for(Pretender *pretender, const Kernel *kernel, unsigned width) {
    ReduceGoal goal = {.judge = judge,
                       .improved = improved,
                       .context = pretender,
                       .language = LANG_CUDA,
                       .capabilities = CAPABILITIES_DEFAULT,
                       .width = &width};
    return reduce(pretender->arena, kernel, &goal);
}

static int by_value(const void *a, const void *b) {
    return (int)*(const unsigned *)a - (int)*(const unsigned *)b;
}

static unsigned median(unsigned *values, size_t count) {
    qsort(values, count, sizeof *values, by_value);
    return values[count / 2];
}

static void check_reductions(uint64_t first_seed, bool crashes, unsigned width) {
    unsigned judged[SEEDS], lines[SEEDS], widest = 0;
    size_t count = 0;
    for (uint64_t seed = first_seed; seed < first_seed + SEEDS; seed++) {
        Arena arena = {0};
        Pretender pretender = {.crashes = crashes, .arena = &arena};
        const Kernel *kernel = kernel_with_bug(&pretender, seed);
        if (kernel) {
            uint64_t before = hash_of(kernel);
            Reduction reduction = reduce_for(&pretender, kernel, width);
            assert_true(hash_of(kernel) == before);
            assert_true(is_failing(&pretender, reduction.kernel));
            assert_int_equal(reduction.judged, pretender.judged);
            assert_true(pretender.improvements > 0);
            Printed printed = print_kernel(&arena, reduction.kernel, LANG_CUDA);
            if (getenv("SHOW_REDUCED"))
                printf("seed %d, %s: %u candidates, %u lines\n%s", (int)seed, pretender.link,
                       reduction.judged, printed.body_lines, printed.source);
            judged[count] = reduction.judged;
            lines[count++] = printed.body_lines;
            widest = MAX_OF(widest, pretender.widest);
        }
        arena_free(&arena);
    }
    assert_true(count > SEEDS / 2);
    assert_int_equal(widest, width);
    assert_in_range(median(judged, count), 1, 70);
    assert_in_range(median(lines, count), 1, 6);
}

static void wrong_code_comes_down_to_its_link(NO_STATE) {
    check_reductions(1, false, 1);
}

static void a_crash_comes_down_to_its_link(NO_STATE) {
    check_reductions(101, true, 1);
}

static void candidates_come_in_batches(NO_STATE) {
    check_reductions(201, false, 4);
}

static void a_kernel_that_does_not_fail_gives_nothing(NO_STATE) {
    Arena arena = {0};
    Pretender pretender = {.arena = &arena};
    const Kernel *kernel = kernel_with_bug(&pretender, 1);
    pretender.link = "no>such";
    Reduction reduction = reduce_for(&pretender, kernel, 1);
    assert_null(reduction.kernel);
    assert_int_equal(reduction.judged, 1);
    arena_free(&arena);
}

static void a_stopped_reduction_resumes_from_its_best(NO_STATE) {
    Arena arena = {0};
    Pretender pretender = {.arena = &arena, .stop_after = 4};
    const Kernel *kernel = kernel_with_bug(&pretender, 1);
    Reduction first = reduce_for(&pretender, kernel, 1);
    assert_true(first.stopped);
    assert_int_equal(first.judged, 4);
    assert_true(is_failing(&pretender, first.kernel));

    Pretender later = {.arena = &arena, .link = pretender.link};
    Reduction second = reduce_for(&later, first.kernel, 1);
    assert_false(second.stopped);
    assert_in_range(print_kernel(&arena, second.kernel, LANG_CUDA).body_lines, 1, 6);
    arena_free(&arena);
}

typedef struct {
    bool (*crashes)(const Survey *survey);
} Crash;

static bool judge_crash(void *context, const Candidate *current, Candidate *const *candidates, size_t count) {
    (void)current;
    for (size_t i = 0; i < count; i++) {
        Survey survey = survey_kernel(candidates[i]->arena, candidates[i]->kernel);
        candidates[i]->interesting = ((Crash *)context)->crashes(&survey);
    }
    return true;
}

static Survey reduced(Arena *arena, const char *text, bool (*crashes)(const Survey *survey)) {
    text = arena_format(arena, "lanesmith-ir 1\n%s", text);
    Error error = {""};
    const Kernel *kernel = ir_parse(arena, "test", text, strlen(text), &error);
    assert_string_equal(error.message, "");
    ReduceGoal goal = {.judge = judge_crash,
                       .context = &(Crash){crashes},
                       .language = LANG_CUDA,
                       .capabilities = CAPABILITIES_DEFAULT};
    kernel = reduce(arena, kernel, &goal).kernel;
    assert_non_null(kernel);
    return survey_kernel(arena, kernel);
}

// The first of each, or NULL.
static const Expr *operation(const Survey *survey, OpId op) {
    LIST_EACH(node, &survey->nodes) {
        if (node->expr && node->expr->kind == EXPR_OP && node->expr->op == op)
            return node->expr;
    }
    return NULL;
}

static const Stmt *statement(const Survey *survey, StmtKind kind) {
    LIST_EACH(node, &survey->nodes) {
        if (node->stmt->kind == kind)
            return node->stmt;
    }
    return NULL;
}

static bool has_bad_modes(const Survey *survey) {
    const Expr *merge = operation(survey, OP_VIDEO_MERGE);
    return merge && mode_at(expr_modes(merge), 5) == 5 && mode_at(expr_modes(merge), 6) != 0;
}

static void only_the_modes_at_fault_are_left(NO_STATE) {
    Arena arena = {0};
    Survey left = reduced(&arena,
                          "block 1 in[1][2] { 5 6 } out[1][1] kernel {\n"
                          "out[$global][0] = video_merge(in[$global][0], in[$global][1], 7, 0x23511114) }",
                          has_bad_modes);
    assert_int_equal(expr_modes(operation(&left, OP_VIDEO_MERGE)), 0x01500000);
    arena_free(&arena);
}

static bool has_branch(const Survey *survey) {
    return statement(survey, STMT_IF);
}

static void no_arm_is_left_empty(NO_STATE) {
    Arena arena = {0};
    Survey left = reduced(&arena,
                          "block 1 in[1][1] { 0 } out[1][1] kernel {\n"
                          "if (in[$global][0]) { } else { out[$global][0] = 1 } }",
                          has_branch);
    assert_int_equal(statement(&left, STMT_IF)->body.count, 1);
    assert_int_equal(statement(&left, STMT_IF)->other.count, 0);
    arena_free(&arena);
}

static bool has_predicated_branch(const Survey *survey) {
    return has_branch(survey) && statement(survey, STMT_IF)->styles >> STYLE_PREDICATED & 1;
}

static void only_the_style_at_fault_is_left(NO_STATE) {
    Arena arena = {0};
    Survey left =
        reduced(&arena,
                "block 1 in[1][1] { 1 } out[1][1] kernel {\n"
                "@reusing @predicated @uniform if (in[$global][0]) { @hinted out[$global][0] = 1 } }",
                has_predicated_branch);
    LIST_EACH(node, &left.nodes)
        assert_int_equal(node->stmt->styles, node->stmt->kind == STMT_IF ? 1u << STYLE_PREDICATED : 0);
    arena_free(&arena);
}

// Two accesses to shared memory have indices from the input, and the first thread's differ.
static bool has_exchange(const Survey *survey) {
    const Kernel *kernel = survey->kernel;
    size_t accesses = 0;
    uint32_t column = 0;
    LIST_EACH(node, &survey->nodes) {
        accesses += node->expr && node->expr->kind == EXPR_INDEX && place_space(node->expr) == SPACE_SHARED &&
                    expr_is_word_of(node->expr->args.items[1], kernel->in, &column);
    }
    return accesses == 2 && kernel->input[0] != kernel->input[column];
}

static void indices_that_are_inputs_follow_the_threads(NO_STATE) {
    Arena arena = {0};
    Survey left = reduced(&arena,
                          "block 6 in[6][2] { 0 5 1 4 2 3 3 2 4 1 5 0 } out[6][1] shared s: u32[6] kernel {\n"
                          "s[in[$global][0]] = 1\nbarrier\nout[$global][0] = s[in[$global][1]] }",
                          has_exchange);
    assert_int_equal(kernel_threads(left.kernel), 2);
    arena_free(&arena);
}

static bool has_second_axis(const Survey *survey) {
    return survey->kernel->block[1] > 1;
}

static void a_launch_keeps_only_the_axis_at_fault(NO_STATE) {
    Arena arena = {0};
    Survey left =
        reduced(&arena, "block 2 4 3 grid 2 in[1][1] { 0 } out[48][1] kernel { out[$global][0] = 1 }",
                has_second_axis);
    assert_int_equal(kernel_threads(left.kernel), 2);
    arena_free(&arena);
}

// The negation of a float that is not zero.
static bool negates_input(const Survey *survey) {
    const Expr *negation = operation(survey, OP_NEG);
    return negation && negation->args.items[0]->op == OP_BITCAST && survey->kernel->input[0] &&
           expr_is_word_of(negation->args.items[0]->args.items[0], survey->kernel->in, NULL);
}

static void a_denormal_becomes_an_ordinary_number(NO_STATE) {
    Arena arena = {0};
    Survey left = reduced(&arena,
                          "block 1 in[1][1] { 2 } out[1][1] kernel {\n"
                          "out[$global][0] = reinterpret<u32>(neg(reinterpret<f32>(in[$global][0]))) }",
                          negates_input);
    assert_int_equal(left.kernel->input[0], 0x3f800000);
    arena_free(&arena);
}

static void bit_casts_there_and_back_go(NO_STATE) {
    Arena arena = {0};
    Survey left = reduced(
        &arena,
        "block 1 in[1][1] { 3f800000 } out[1][1] kernel { out[$global][0] =\n"
        "reinterpret<u32>(reinterpret<f32>(reinterpret<u32>(neg(reinterpret<f32>(in[$global][0]))))) }",
        negates_input);
    assert_int_equal(operation(&left, OP_BITCAST)->args.items[0]->op, OP_NEG);
    arena_free(&arena);
}

// The product and the difference must be spelled alike, the exclusive or must be assembly, and a plain `or`
// must have no constant.
static bool has_product_of_difference(const Survey *survey) {
    const Expr *product = operation(survey, OP_MUL), *difference = operation(survey, OP_SUB);
    const Expr *either = operation(survey, OP_OR), *other = operation(survey, OP_XOR);
    return product && difference && !product->spelling == !difference->spelling && other && other->spelling &&
           either && (either->spelling || either->args.items[1]->kind != EXPR_CONST);
}

static void plain_source_is_tried_with_its_neighbours(NO_STATE) {
    Arena arena = {0};
    Survey left = reduced(&arena,
                          "block 1 in[1][1] { 0 } out[1][1] kernel {\n"
                          "var x: u32 = in[$global][0]\n"
                          "out[$global][0] = mul@asm(xor@asm(or@asm(x, 1), x), sub@asm(x, x)) }",
                          has_product_of_difference);
    assert_int_equal(operation(&left, OP_MUL)->spelling, 0);
    assert_int_equal(operation(&left, OP_OR)->spelling, 0);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_code_comes_down_to_its_link),
        cmocka_unit_test(a_crash_comes_down_to_its_link),
        cmocka_unit_test(candidates_come_in_batches),
        cmocka_unit_test(a_kernel_that_does_not_fail_gives_nothing),
        cmocka_unit_test(a_stopped_reduction_resumes_from_its_best),
        cmocka_unit_test(only_the_modes_at_fault_are_left),
        cmocka_unit_test(no_arm_is_left_empty),
        cmocka_unit_test(only_the_style_at_fault_is_left),
        cmocka_unit_test(indices_that_are_inputs_follow_the_threads),
        cmocka_unit_test(a_launch_keeps_only_the_axis_at_fault),
        cmocka_unit_test(a_denormal_becomes_an_ordinary_number),
        cmocka_unit_test(bit_casts_there_and_back_go),
        cmocka_unit_test(plain_source_is_tried_with_its_neighbours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
