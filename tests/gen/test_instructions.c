// The instructions' rules. As in test_eval.c, each fault comes with a twin that is well defined.
#include "gen/eval/repair.h"
#include "gen/ir/walk.h"
#include "gen/ops/tensor.h"
#include "tests/gen/ir_text.h"
#include "tests/unit.h"

static const char *text_with(Arena *arena, const char *body) {
    return arena_format(
        arena,
        "lanesmith-ir 1 block 64 in[2][4] {1 2 3 4 5 6 7 8} out[64][1]\n"
        "shared tile: u32x4[64] shared gate: u64\n"
        "kernel { var t: u32 = $local var x: u32 var state: u64 var old: u64 var i: i32x2\n"
        "var f: f32x4 var h: u32x2 var own: *shared u32x4 = address(tile[t])\n"
        "var g: *shared u64 = address(gate) var from: *const global u32 = const_address(in[0][0])\n"
        "own[0] = u32x4{t, t, t, t} if (eq(t, 0)) { ptx mbarrier_init(g, 64) } barrier\n%s }",
        body);
}

typedef struct {
    Fault fault;
    const char *before, *undefined, *defined, *after;
} Pair;

#define HALVES "h = ptx mma_m16n8k8_f16_f16(u32x2{0x3c00, 0x3c00}, "
#define COPY "ptx cp_async_16(own, from, 1) "
#define COMMIT "ptx cp_async_commit() "
#define WAIT_ALL "ptx cp_async_wait_all() "
#define ARRIVE "state = ptx mbarrier_arrive(g) "
#define WAIT "ptx mbarrier_wait(g, state) "
#define READ_OTHER "x = tile[xor(t, 32)].x "

static const Pair pairs[] = {
    {FAULT_INEXACT, HALVES, "0x3800", "0x3c00", ", u32x2{0, 0})"},
    {FAULT_INEXACT, HALVES "0x3c00, u32x2{0, ", "0x67fc", "0x67fb", "})"}, // 2044 + 4
    {FAULT_INEXACT, HALVES "0x3c00, u32x2{0, ", "0xc400", "0xc500", "})"}, // -4 + 4
    {FAULT_INEXACT, HALVES "0, u32x2{0, ", "0x8000", "0", "})"},
    {FAULT_INEXACT, HALVES, "0x7e00", "0x4000", ", u32x2{0, 0})"},
    {FAULT_INEXACT, "f = ptx mma_m16n8k4_tf32(u32x2{0, 0}, ", "0x45001000", "0x44ffe000",
     ", f32x4{1.0:f32, 1.0:f32, 1.0:f32, 1.0:f32})"},
    {FAULT_INEXACT, "i = ptx mma_m8n8k16_i8<0x100>(", "0xff01", "0x0101",
     ", 0x101, i32x2{0x7ffffffe:i32, 0:i32})"},
    {FAULT_IDLE_LANE, "if (lt(t, ", "31", "32", ")) { x = ptx movmatrix(t) }"},
    {FAULT_RACE, "own[0].x = 1 ", "", "warp sync", " x = ptx ldmatrix_x1(own)"},
    {FAULT_RACE, "ptx stmatrix_x4(own, u32x4{t, t, t, t}) ", "", "warp sync", " x = own[0].x"},
    {FAULT_RACE, "ptx stmatrix_x1(address(tile[and(t, ", "38", "39", ")]), t)"},
    {FAULT_RESERVED, COPY, "barrier ", WAIT_ALL, "x = own[0].x " WAIT_ALL},
    {FAULT_RESERVED, COPY, "", COMMIT, "ptx cp_async_wait() own[0].x = 1 " WAIT_ALL},
    {FAULT_RESERVED, COPY COMMIT, "", COMMIT, "ptx cp_async_wait<1>() " COPY WAIT_ALL},
    {FAULT_RACE, COPY, "barrier " WAIT_ALL, WAIT_ALL "barrier ", READ_OTHER},
    {FAULT_UNAWAITED, COPY, COMMIT, WAIT_ALL, ""},
    {FAULT_DOMAIN, "ptx cp_async_16_part(own, from, 0, ", "17", "16", ") " WAIT_ALL},
    {FAULT_BOUNDS, "ptx cp_async_16(own, from, ", "2", "1", ") " WAIT_ALL},
    {FAULT_MISALIGNED, "ptx cp_async_16(own, const_address(in[0][", "2", "0", "]), 0) " WAIT_ALL},
    {FAULT_BOUNDS, "ptx cp_async_16(own, const_address(", "out", "in", "[0][0]), 0) " WAIT_ALL},
    {FAULT_RESERVED, COPY, "", "ptx mbarrier_track(g) ", ARRIVE WAIT READ_OTHER WAIT_ALL},
    {FAULT_UNAWAITED, "ptx mbarrier_track<1>(g) ", "", "ptx mbarrier_wait_parity(g, 0)", ""},
    {FAULT_RACE, "own[0].x = 1 " ARRIVE, READ_OTHER WAIT, WAIT READ_OTHER, ""},
    {FAULT_RACE, "", ARRIVE "own[0].x = 1 ", "own[0].x = 1 " ARRIVE, WAIT READ_OTHER},
    {FAULT_RACE, "own[0].x = 1 ", "ptx mbarrier_track<1>(g) ", ARRIVE,
     "ptx mbarrier_wait_parity(g, 0) " READ_OTHER},
    {FAULT_PHASE, ARRIVE, "", WAIT, ARRIVE},
    {FAULT_PHASE, ARRIVE "ptx mbarrier_wait_parity(g, ", "1", "0", ")"},
    {FAULT_PHASE, "old = ptx mbarrier_arrive(g) ptx mbarrier_wait(g, old) " ARRIVE "ptx mbarrier_wait(g, ",
     "old", "state", ")"},
    {FAULT_PHASE, ARRIVE, "state = 0:u64 ", "", WAIT},
    {FAULT_PHASE, "state = ptx mbarrier_arrive_many(g, ", "2", "1", ")"},
    {FAULT_PHASE, ARRIVE, "", WAIT, "x = ptx mbarrier_test(g, 0)"},
    {FAULT_RESERVED, ARRIVE "old = ", "state", "0:u64", ""},
    {FAULT_RESERVED, "old = ", "gate", "0:u64", ""},
    {FAULT_DIVERGENT_BARRIER, "if (lt(t, ", "32", "64", ")) { " ARRIVE "}"},
};

static void every_fault_is_caught_and_its_twin_is_not(NO_STATE) {
    for (const Pair *pair = pairs; pair < pairs + COUNT_OF(pairs); pair++) {
        Arena arena = {0};
        for (int is_bad = 0; is_bad < 2; is_bad++) {
            const char *body = arena_format(&arena, "%s%s%s", pair->before,
                                            is_bad ? pair->undefined : pair->defined, pair->after);
            Kernel *kernel = ir_text_kernel(&arena, text_with(&arena, body));
            Fault fault = evaluate(&arena, kernel, NULL).fault;
            if (fault != (is_bad ? pair->fault : FAULT_NONE))
                fail_msg("%s\n%s", body, fault_description(fault));
            assert_int_equal(kernel_repair(kernel, NULL).fault, FAULT_NONE);
        }
        arena_free(&arena);
    }
}

static void what_breaks_a_rule_is_refused(NO_STATE) {
    static const char *const cases[][2] = {
        {"ptx wgmma()", "unknown instruction 'wgmma'"},
        {"x = ptx movmatrix<1>(t)", "no such modes"},
        {"x = ptx movmatrix<a>(t)", "its modes"},
        {"x = ptx movmatrix()", "takes 1 operands"},
        {"ptx movmatrix(t)", "goes to a private variable"},
        {"h = ptx movmatrix(t)", "goes to a private variable"},
        {"x = ptx cp_async_commit()", "has no result"},
        {"x = ptx ldmatrix_x1(g)", "operand 1 of ldmatrix_x1"},
        {"ptx mbarrier_wait(g, 0:u64)", "operand 2 of mbarrier_wait"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Arena arena = {0};
        Error error;
        const char *text = text_with(&arena, cases[i][0]);
        assert_null(ir_parse(&arena, "bad.ir", text, strlen(text), &error));
        assert_holds(error.message, cases[i][1]);
        arena_free(&arena);
    }
}

static void a_variable_may_still_be_named_ptx(NO_STATE) {
    Arena arena = {0};
    Kernel *kernel = ir_text_kernel(&arena, text_with(&arena, "var ptx: u32 ptx = 7 out[t][0] = ptx"));
    assert_int_equal(evaluate(&arena, kernel, NULL).out[0], 7);
    arena_free(&arena);
}

static void note_row(void *context, Stmt *stmt) {
    ((bool *)context)[stmt->instruction] |= stmt->kind == STMT_INSTRUCTION;
}

// oracle.outside puts that kernel to the interpreter.
static void one_kernel_holds_every_row(NO_STATE) {
    Arena arena = {0};
    const Kernel *kernel = ir_text_kernel(&arena, ir_text_load(&arena, "tests/oracle/instructions.ir"));
    const char *written = ir_text_of(&arena, kernel);
    assert_string_equal(ir_text_of(&arena, ir_text_kernel(&arena, written)), written);
    bool seen[INSTRUCTION_COUNT] = {0};
    walk_kernel(&(Walker){.stmt = note_row, .context = seen}, kernel);
    for (InstructionId id = 0; id < INSTRUCTION_COUNT; id++) {
        if (!seen[id])
            fail_msg("it lacks %s", instruction_info(id)->spelling.name);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_fault_is_caught_and_its_twin_is_not),
        cmocka_unit_test(what_breaks_a_rule_is_refused),
        cmocka_unit_test(a_variable_may_still_be_named_ptx),
        cmocka_unit_test(one_kernel_holds_every_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
