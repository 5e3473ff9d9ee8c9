// Reduction and rewrites of a kernel that holds every instruction.
#include "gen/ir/walk.h"
#include "gen/ops/tensor.h"
#include "tests/gen/ir_text.h"
#include "tests/unit.h"
#include "triage/reduce/reduce.h"
#include "triage/sign/rewrites.h"

static const Kernel *every_row(Arena *arena) {
    return ir_text_kernel(arena, ir_text_load(arena, "tests/oracle/instructions.ir"));
}

static void write_instruction(void *context, Stmt *stmt) {
    if (stmt->kind == STMT_INSTRUCTION)
        buffer_printf(context, "%s<%x> ", stmt_instruction(stmt)->spelling.name, (unsigned)stmt->bits);
}

static const char *instructions_of(Arena *arena, const Kernel *kernel) {
    Buffer text = {0};
    walk_kernel(&(Walker){.stmt = write_instruction, .context = &text}, kernel);
    return buffer_take(&text, arena);
}

// The compiler crashes on any instruction whose name holds the context.
static bool judge(void *context, const Candidate *current, Candidate *const *candidates, size_t count) {
    (void)current;
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(evaluate(candidates[i]->arena, candidates[i]->kernel, NULL).fault, FAULT_NONE);
        candidates[i]->interesting =
            strstr(instructions_of(candidates[i]->arena, candidates[i]->kernel), context);
    }
    return true;
}

static void only_the_instructions_that_are_needed_are_left(NO_STATE) {
    static const char *const cases[][2] = {
        {"m16n8k64", "mma_m16n8k64_i4<0> "},
        {"_bf16", "mma_m16n8k8_bf16<0> "},
        {"stmatrix", "stmatrix_x1<0> "},
        {"cp_async_8", "cp_async_8<0> cp_async_wait_all<0> "},
        {"try_wait<", "mbarrier_init<0> mbarrier_arrive_many<0> mbarrier_try_wait<0> "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Arena arena = {0};
        ReduceGoal goal = {.language = LANG_CUDA,
                           .capabilities = CAPABILITIES_ALL,
                           .judge = judge,
                           .context = (void *)cases[i][0]};
        const Kernel *reduced = reduce(&arena, every_row(&arena), &goal).kernel;
        assert_string_equal(instructions_of(&arena, reduced), cases[i][1]);
        arena_free(&arena);
    }
}

static void each_instruction_can_be_bypassed(NO_STATE) {
    Arena arena = {0};
    SiteMap map = site_map_of(&arena, every_row(&arena), LANG_CUDA);
    for (InstructionId id = 0; id < INSTRUCTION_COUNT; id++) {
        const char *name = instruction_info(id)->spelling.name;
        SiteList sites = {0};
        site_map_find(&map, (Rule){REWRITE_BYPASS, name}, &sites);
        const Kernel *rewritten = sites_rewrite(&map, &sites);
        if (!rewritten || strstr(instructions_of(&arena, rewritten), arena_format(&arena, "%s<", name)))
            fail_msg("%s stays", name);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_instructions_that_are_needed_are_left),
        cmocka_unit_test(each_instruction_can_be_bypassed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
