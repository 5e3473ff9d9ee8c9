// Each kind of undefined behaviour comes as a pair of kernels that differ in one spot: one has it, one does
// not.
#include "gen/eval/repair.h"
#include "gen/text/text.h"
#include "tests/unit.h"

// Two groups of two threads. Row n of the input is thread n's.
static const char outline[] =
    "lanesmith-ir 1\n"
    "block 2\ngrid 2\n"
    "%s"
    "in[4][3] {\n 0 7fffffff 7f800000  1 80000000 7fa00001  2 ffff 4f000000  3 20 80000000\n}\n"
    "out[4][2]\n"
    "struct Padded {m0: u8, m1: u32}\n"
    "union Word {m0: u32, m1: f32, m2: u8, m3: u16[2]}\n"
    "union Wide {m0: Padded, m1: u32[2]}\n"
    "shared cells: u32[2]\nshared raw: u64x2[2]\nshared lanes: u32x2\n"
    "function both(p: restrict *u32, q: *u32) {\n p[0] = 1\n q[0] = 2\n}\n"
    "function positive(x: u32): u32 {\n if (x) {\n return x\n }\n}\n"
    "function stale(x: u32): u32 {\n var y: u32\n if (x) {\n y = x\n }\n return y\n}\n"
    "kernel {\n"
    " var t: u32\n var a: u32\n var b: u32\n var edge: i32\n var real: f32\n"
    " var row: u32[4]\n var p: *u32\n var s: Padded\n var r: Padded\n var u: Word\n"
    " var w: Wide\n var v: u32x4\n var i: i32\n var f: f32\n"
    " t = $global\n edge = convert<i32>(in[t][1])\n real = reinterpret<f32>(in[t][2])\n"
    "%s%s%s\n}\n";

typedef struct {
    Fault fault;
    const char *before, *undefined, *defined, *after;
} Pair;

#define FILLED_ROW "row[0] = 1\n row[1] = 2\n row[2] = 3\n row[3] = 4\n"
#define ZEROED_CELLS "cells[$local] = 0\n barrier\n"

static const Pair pairs[] = {
    {FAULT_OVERFLOW, "i = ", "add", "add!", "(edge, 1:i32)"},
    {FAULT_OVERFLOW, "i = ", "neg(edge)", "convert<i32>(neg(convert<i16>(edge)))", ""},
    {FAULT_OVERFLOW, "a = convert<u32>(mul(convert<u16>(edge), ", "0xffff", "0x7fff", ":u16))"},
    {FAULT_OVERFLOW, "a = ", "abs(edge)", "abs!(edge)", ""},
    {FAULT_OVERFLOW, "i = shl(convert<i32>(t), ", "30", "29", ":i32)"},
    {FAULT_OVERFLOW, "i = convert<i32>(add(i8x2{127:i8, 0:i8}, i8x2{", "1", "0", ":i8, 1:i8}).y)"},
    {FAULT_SHIFT, "a = shl(t, add(t, ", "29", "28", "))"},
    {FAULT_SHIFT, "i = shl(", "-1", "1", ":i32, 1:i32)"},
    {FAULT_DIVISION, "a = div(7, ", "t", "add(t, 1)", ")"},
    {FAULT_DIVISION, "i = rem(edge, ", "-1", "-2", ":i32)"},
    {FAULT_CONVERSION, "i = convert<i32>(", "2147483648.0", "2147483520.0", ":f32)"},
    {FAULT_CONVERSION, "a = convert<u32>(", "-1.0", "-0.5", ":f32)"},
    {FAULT_DOMAIN, "a = clamp(t, 2, ", "1", "2", ")"},
    {FAULT_DOMAIN, "a = mul24(", "0x1000000", "0xffffff", ", t)"},
    {FAULT_DOMAIN, "f = fmin(0.0:f32, ", "-0.0", "0.0", ":f32)"},
    {FAULT_NAN_BITS, "a = ", "reinterpret<u32>", "reinterpret!<u32>", "(sub(real, real))"},
    {FAULT_NAN_BITS, "u.m1 = ", "sub(real, real)", "real", "\n a = u.m0"},
    {FAULT_NAN_BITS, "a = reinterpret<u32>(select(", "gt(real, 1.0:f32)", "edge", ", 1.0:f32, real))"},
    {FAULT_BOUNDS, "row[add(t, ", "1", "0", ")] = 1"},
    {FAULT_BOUNDS, "row[sub(convert<i32>(t), ", "1", "0", ":i32)] = 1"},
    {FAULT_BOUNDS, "a = in[0][", "3", "2", "]"},
    {FAULT_BOUNDS, "p = address(row[2])\n p[", "2", "-2:i32", "] = 1"},
    {FAULT_BOUNDS, "p = address(s.m1)\n p[", "-1:i32", "0", "] = 1"},
    {FAULT_BOUNDS, FILLED_ROW "v = span<u32x4>(row[", "1", "0", "])"},
    {FAULT_BOUNDS, "a = texture(", "12", "11", ":i32)"},
    {FAULT_MISALIGNED, "if ($local) {\n view<u64[1]>(", "cells", "raw", ")[0] = 1:u64\n}"},
    {FAULT_RESTRICT, "call both(address(a), address(", "a", "b", "))"},
    {FAULT_PUNNING, "a = 1\n b = convert<u32>(view<", "u16[2]", "u8[4]", ">(a)[1])"},
    {FAULT_PUNNING, "view<u32[8]>(raw)[$local] = 1\n barrier\n i = convert<i32>(view<", "u16[16]", "u32[8]",
     ">(raw)[0])"},
    {FAULT_UNSET, "if (", "t", "1", ") {\n a = 1\n}\n b = a"},
    {FAULT_UNSET, "cells[$local] = 1\n barrier\n a = ", "lanes.x", "cells[0]", ""},
    {FAULT_UNSET, "s.m0 = 1:u8\n s.m1 = 2\n a = convert<u32>(view<u8[8]>(s)[", "1", "4", "])"},
    {FAULT_UNSET, "u.m0 = 1\n ", "u.m2 = 1:u8", "u.m3[0] = 1:u16", "\n a = u.m0"},
    {FAULT_UNSET, "w.m1[0] = 1\n w.m1[1] = 1\n w.m0.m1 = 2\n a = w.m1[", "0", "1", "]"},
    {FAULT_UNSET, "s.m1 = 1\n ", "", "s.m0 = 1:u8", "\n r = s"},
    {FAULT_UNSET, "a = call stale(1)\n b = call stale(", "0", "2", ")"},
    {FAULT_OVERLAP, "u.m0 = 1\n u.m0 = ", "convert<u32>(u.m3[0])", "u.m0", ""},
    {FAULT_RACE, "cells[", "0", "$local", "] = t"},
    {FAULT_RACE, "cells[$local] = t\n", "", "barrier", "\n a = cells[xor($local, 1)]"},
    {FAULT_RACE, ZEROED_CELLS "a = cells[0]\n", "", "barrier", "\n cells[$local] = 1"},
    {FAULT_RACE, "out[t][0] = t\n barrier", "", " global", "\n a = out[xor(t, 1)][0]"},
    {FAULT_RACE, "out[t][0] = t\n barrier global\n a = out[xor(t, ", "2", "1", ")][0]"},
    {FAULT_RACE, "if ($local) {\n lanes.x = 1\n}\n", "", "barrier",
     "\n if (logic_not($local)) {\n lanes.y = 1\n}"},
    {FAULT_RACE, ZEROED_CELLS "atomic add(cells[0], t)\n", "", "barrier", "\n a = cells[0]"},
    {FAULT_RACE, "cells[$local] = 0\n", "", "barrier", "\n atomic add(cells[0], t)"},
    {FAULT_ATOMIC_ORDER, ZEROED_CELLS "a = atomic fetch add(address(cells[", "0", "$local", "]), 1)"},
    {FAULT_ATOMIC_ORDER, ZEROED_CELLS "a = atomic fetch or(address(cells[0]), ", "$local", "0", ")"},
    {FAULT_ATOMIC_ORDER, ZEROED_CELLS "atomic fetch exchange(address(cells[0]), ", "t", "7", ")"},
    {FAULT_ATOMIC_ORDER, ZEROED_CELLS "atomic fetch compare_exchange(address(cells[0]), ", "$local", "0",
     ", 7)"},
    {FAULT_ATOMIC_ORDER, "atomic add(out[0][0], t)\n atomic fetch loop ", "mul", "sub",
     "(address(out[0][0]), t)"},
    {FAULT_ATOMIC_ORDER, "out[", "$group", "0", "][1] = atomic fetch add(address(out[0][0]), t)"},
    {FAULT_ATOMIC_ORDER, "out[0][1] = atomic fetch add(address(out[0][0]), t)\n atomic add(out[", "0", "1",
     "][0], 1)"},
    {FAULT_RACE, ZEROED_CELLS "a = cells[0]\n b = atomic fetch or(address(cells[", "0", "1", "]), 0)"},
    {FAULT_RACE, "cells[$local] = t\n warp sync", "(shl(1, $local))", "", "\n a = cells[xor($local, 1)]"},
    {FAULT_RACE, "out[t][0] = t\n warp sync\n a = out[xor(t, ", "2", "1", ")][0]"},
    {FAULT_IDLE_LANE, "if ($local) {\n a = warp ballot(edge, ", "3", "2", ")\n}"},
    {FAULT_IDLE_LANE, "warp sync(", "1", "3", ")"},
    {FAULT_IDLE_LANE, "warp sync(", "sub(3, $local)", "add($local, 1)", ")"},
    {FAULT_IDLE_LANE, "a = warp shuffle<32>(t, ", "0", "$local", ", shl(1, $local))"},
    {FAULT_DIVERGENT_BARRIER, "if (", "$local", "$group", ") {\n i = barrier or(edge)\n}"},
    {FAULT_TAKEN, "if (gt(t, ", "2", "3", ")) {\n trap\n}"},
    {FAULT_TAKEN, "assert(lt(t, ", "3", "4", "))"},
    {FAULT_TAKEN, "if (gt(t, ", "2", "3", ")) {\n printf(t)\n}"},
    {FAULT_STEPS, "if (gt(t, ", "2", "3", ")) {\n while (1) {}\n}"},
    {FAULT_BOOL, "var flag: bool i32 = convert<i32>(", "t", "$local", ")"},
    {FAULT_ATOMIC_ORDER, ZEROED_CELLS "atomic add(cells[0], t)\n atomic ", "xor", "sub", "(cells[0], t)"},
    {FAULT_ATOMIC_ORDER, "atomic add(out[0][0], t)\n barrier global\n atomic ", "max", "add",
     "(out[0][0], t)"},
    {FAULT_DIVERGENT_BARRIER, "if (", "$local", "$group", ") {\n barrier\n}"},
    {FAULT_DIVERGENT_BARRIER, "a = 0\n while (le(a, ", "$local", "$group",
     ")) {\n barrier\n} step {\n a = add(a, 1)\n}"},
    {FAULT_DIVERGENT_BARRIER, "if (eq(t, ", "3", "4", ")) {\n return\n}\n barrier"},
    {FAULT_DIVERGENT_BARRIER, "switch (", "$local", "$group", ") {\n case 0\n case 1\n barrier\n}"},
    {FAULT_IDLE_LANE, "if (", "$local", "$group", ") {\n a = warp shuffle<32>(t, 1)\n}"},
    {FAULT_IDLE_LANE, "a = warp shuffle<32>(t, ", "2", "1", ")"},
    {FAULT_NO_RESULT, "a = call positive(", "t", "1", ")"},
    {FAULT_STEPS, "a = 9\n while (a) {\n a = sub(a, ", "2", "3", ")\n}"},
};

static Kernel *kernel_with(Arena *arena, const char *flags, const char *before, const char *middle,
                           const char *after) {
    const char *text = arena_format(arena, outline, flags, before, middle, after);
    Error error;
    Kernel *kernel = ir_parse(arena, "test", text, strlen(text), &error);
    if (!kernel)
        fail_msg("%s%s%s: %s", before, middle, after, error.message);
    return kernel;
}

static Evaluation evaluate_body(Arena *arena, const char *body) {
    return evaluate(arena, kernel_with(arena, "", body, "", ""), NULL);
}

static void every_fault_is_caught_and_its_twin_is_not(NO_STATE) {
    bool covered[FAULT_COUNT] = {[FAULT_NONE] = true};
    for (const Pair *pair = pairs; pair < pairs + COUNT_OF(pairs); pair++) {
        Arena arena = {0};
        Fault bad =
            evaluate(&arena, kernel_with(&arena, "", pair->before, pair->undefined, pair->after), NULL).fault;
        Fault good =
            evaluate(&arena, kernel_with(&arena, "", pair->before, pair->defined, pair->after), NULL).fault;
        if (bad != pair->fault || good != FAULT_NONE)
            fail_msg("%s%s%s: %s, and its twin %s", pair->before, pair->undefined, pair->after,
                     fault_description(bad), fault_description(good));
        covered[bad] = true;
        arena_free(&arena);
    }
    // Those of instructions are in test_instructions.c.
    for (Fault fault = 0; fault < FAULT_COUNT; fault++)
        assert_true(covered[fault] || (fault >= FAULT_INEXACT && fault <= FAULT_UNAWAITED));
}

static void a_caller_may_lower_the_limit_on_steps(NO_STATE) {
    Arena arena = {0};
    Kernel *kernel = kernel_with(&arena, "", "a = 100\n while (a) {\n a = sub(a, 1)\n}", "", "");
    uint64_t steps = evaluate(&arena, kernel, NULL).steps;
    assert_int_equal(evaluate_within(&arena, kernel, steps).fault, FAULT_NONE);
    assert_int_equal(evaluate_within(&arena, kernel, steps / 2).fault, FAULT_STEPS);
    arena_free(&arena);
}

static void repair_mends_every_fault(NO_STATE) {
    for (const Pair *pair = pairs; pair < pairs + COUNT_OF(pairs); pair++) {
        Arena arena = {0};
        Kernel *kernel = kernel_with(&arena, "", pair->before, pair->undefined, pair->after);
        if (kernel_repair(kernel, NULL).fault || evaluate(&arena, kernel, NULL).fault)
            fail_msg("%s%s%s is not mended", pair->before, pair->undefined, pair->after);
        arena_free(&arena);
    }
}

static void repair_guards_only_what_is_unsafe(NO_STATE) {
    Arena arena = {0};
    Kernel *kernel = kernel_with(&arena, "", "i = mul(add(edge, 1:i32), 1:i32)", "", "");
    kernel_repair(kernel, NULL);
    const Expr *product = kernel->entry->body.items[3]->value;
    assert_false(product->guarded);
    assert_true(product->args.items[0]->guarded);
    arena_free(&arena);
}

static void a_restrict_output_is_not_shared_across_a_barrier(NO_STATE) {
    Arena arena = {0};
    Kernel *kernel =
        kernel_with(&arena, "restrict\n", "out[t][0] = t\n barrier global\n a = out[xor(t, 1)][0]", "", "");
    assert_int_equal(evaluate(&arena, kernel, NULL).fault, FAULT_RESTRICT);
    arena_free(&arena);
}

static void control_flow_gives_each_thread_its_own_result(NO_STATE) {
    static const struct {
        const char *body;
        uint32_t a[4];
    } cases[] = {
        {"a = 0\n switch (t) {\n case 1\n a = 10\n default\n a = add(a, 1)\n break\n case 3\n a = 30\n}",
         {1, 11, 1, 30}},
        {"a = 0\n b = 0\n while (lt(b, 4)) {\n if (eq(b, t)) {\n continue\n }\n if (gt(b, 2)) {\n break\n }\n"
         " a = add(a, shl(1, b))\n} step {\n b = add(b, 1)\n}",
         {6, 5, 3, 7}},
        {"a = 0\n do {\n a = add(a, 2)\n} while (lt(a, t))", {2, 2, 2, 4}},
        {"a = 0\n b = t\n if ($local) {\n goto L1\n}\n while (lt(b, 3)) {\n a = add(a, 10)\n label L1\n"
         " a = add(a, 1)\n} step {\n b = add(b, 1)\n}",
         {33, 12, 11, 1}},
        {"cells[$local] = mul(t, 5)\n barrier\n a = cells[xor($local, 1)]", {5, 0, 15, 10}},
        {"a = warp shuffle_down<2>(t, 1)", {1, 1, 3, 3}},
        {"a = warp ballot(gt(t, 2))", {0, 0, 2, 2}},
        {"u.m0 = add(0x10000, t)\n a = convert<u32>(add(u.m3[0], u.m3[1]))", {1, 2, 3, 4}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Arena arena = {0};
        Evaluation result = evaluate_body(&arena, arena_format(&arena, "%s\n out[t][0] = a", cases[i].body));
        assert_int_equal(result.fault, FAULT_NONE);
        for (size_t thread = 0; thread < 4; thread++)
            assert_int_equal(result.out[2 * thread], cases[i].a[thread]);
        arena_free(&arena);
    }
}

static void punning_tiers_are_told_apart(NO_STATE) {
    static const char *const cases[][3] = {
        {"a = 1\n b = convert<u32>(view<u8[4]>(a)[0])", "strict", "strict"},
        {"u.m0 = 1\n a = u.m0", "strict", "strict"},
        {"u.m0 = 1\n f = u.m1", "strict", "idiom"},
        {"a = reinterpret<u32>(real)", "idiom", "idiom"},
        {"a = reinterpret!<u32>(real)", "strict", "strict"},
        {"view<u32[8]>(raw)[$local] = 1", "idiom", "idiom"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Arena arena = {0};
        Evaluation result = evaluate_body(&arena, cases[i][0]);
        assert_int_equal(result.fault, FAULT_NONE);
        assert_string_equal(evaluation_tier(&result, LANG_OPENCL), cases[i][1]);
        assert_string_equal(evaluation_tier(&result, LANG_CUDA), cases[i][2]);
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_fault_is_caught_and_its_twin_is_not),
        cmocka_unit_test(a_caller_may_lower_the_limit_on_steps),
        cmocka_unit_test(repair_mends_every_fault),
        cmocka_unit_test(repair_guards_only_what_is_unsafe),
        cmocka_unit_test(a_restrict_output_is_not_shared_across_a_barrier),
        cmocka_unit_test(control_flow_gives_each_thread_its_own_result),
        cmocka_unit_test(punning_tiers_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
