#include "gen/check.h"
#include "gen/generate/generate.h"
#include "gen/ir/build.h"
#include "gen/ir/walk.h"
#include "gen/print/print.h"
#include "tests/gen/ir_text.h"
#include "tests/unit.h"
#include "util/pcg.h"

#define ENTRY(body) "kernel { var x: u32 var v: u32x4 var a: u32[4] var p: *u32 " body " }"

static void test_rules_that_text_can_break(NO_STATE) {
    static const char *const cases[][2] = {
        {"grid 4096 kernel {}", "more than 4096 threads"},
        {"struct S align 3 {x: u8} kernel {}", "not a power of two"},
        {"union U template {x: u8} kernel {}", "only a struct has a style"},
        {"union U {x: u8x3} kernel {}", "layout differs"},
        {"struct S constructor {x: u8} union U {s: S[2]} kernel {}",
         "a union holds a struct with a constructor"},
        {"struct S constructor {x: u8} shared s: S kernel {}", "no struct with a constructor"},
        {"struct S {x: u64[262144][262144]} kernel {}", "larger than"},
        {"shared s: u8[32768] shared t: u8 kernel {}", "shared memory take more than"},
        {"kernel { var a: u8[65537] }", "private memory take more than"},
        {"constant c: f32 = 0x7f800000:f32 kernel {}", "finite constants"},
        {"constant c: u32 = add(1, 2) kernel {}", "finite constants"},
        {"constant c: u32 = 1 kernel { c = 2 }", "constant memory"},
        {"shared s: u32 function f() { s = 1 } kernel {}", "cannot be seen"},
        {"function f(): u32 { return texture(0:i32) } kernel {}", "only the entry reads"},
        {"function f(a: u8[2]) {} kernel {}", "a parameter is an array"},
        {"function f(p: restrict *shared u8) {} kernel {}", "can be restrict"},
        {"function f(p: reference *u8) { p = address(p[1]) } kernel {}", "reference parameter is assigned"},
        {"function f(p: *const u8) { p[0] = 1:u8 } kernel {}", "const pointer"},
        {"function f(): u8 { return 1 } kernel {}", "a return does not match"},
        {"function f(x: u8) {} kernel { call f(1) }", "argument 1 of f0"},
        {"function f(x: u8) {} kernel { call f() }", "takes 1 arguments"},
        {"function f() {}" ENTRY("x = call f()"), "no result to store"},
        {"function f(): u32 { return 1 }" ENTRY("a[0] = call f()"), "goes to a private variable"},
        {"union U {x: u32} kernel { var u: U var p: *u32 = address(u.x) }", "an address needs"},
        {"union U {x: u32} kernel { var u: U = U{1} }", "can be built"},
        {"struct S {a: u32[4]}" ENTRY("var s: S = S{a}"), "an array is copied"},
        {"struct S {x: u32}" ENTRY("x = S{1}.x"), "only a record in memory"},
        {ENTRY("x = add(x, 1:i32)"), "operand 2 of add"},
        {ENTRY("x = and!(x, x)"), "cannot be guarded"},
        {ENTRY("x = convert<u32>(x)"), "does not exist for these"},
        {ENTRY("x = convert!<u32>(1:i8)"), "no spelling in any language"},
        {ENTRY("x = lop3(x, x, x, x)"), "not a constant under 256"},
        {ENTRY("x = mad_sat(x, x, brev(x))"), "no one language has all"},
        {ENTRY("v = u32x4{1, 2}"), "4 parts is built from 2"},
        {ENTRY("v.xx = v.xy"), "repeats a lane"},
        {ENTRY("span<u32x2>(a[0]).x = 1"), "not a place"},
        {ENTRY("x = span<u8x2>(a[0]).x"), "a span is a vector"},
        {ENTRY("a = a"), "a whole array"},
        {ENTRY("x = a[1.0:f32]"), "an index is not an integer"},
        {ENTRY("in[0][0] = 1"), "a store goes to `in`"},
        {ENTRY("p = address(v.x)"), "an address needs"},
        {ENTRY("var q: *global u32 = address(in[0][0])"), "is not const"},
        {ENTRY("var w: volatile u32 p = address(w)"), "an address needs"},
        {ENTRY("x = view<u32[2]>(x)[0]"), "larger than its place"},
        {ENTRY("x = view<u32[2]>(out[0])[0]"), "can only be indexed"},
        {ENTRY("x = memcpy(x)"), "memcpy copies only a record"},
        {ENTRY("if (v) {}"), "condition is not an integer"},
        {ENTRY("break"), "outside any loop or switch"},
        {ENTRY("switch (x) { default continue }"), "outside any loop"},
        {ENTRY("switch (x) { x = 1 }"), "does not start with a case"},
        {ENTRY("switch (x) { case 1 case 1 }"), "repeats a case"},
        {ENTRY("switch (x) { default if (x) { default } }"), "not directly in a switch"},
        {ENTRY("while (x) {} step { barrier }"), "step is not an assignment"},
        {ENTRY("label L1 goto L1"), "no label L1 after it"},
        {ENTRY("label L1 label L1"), "L1 is repeated"},
        {ENTRY("atomic add(x, 1)"), "shared or global memory"},
        {ENTRY("atomic mul(out[0][0], 1)"), "an atomic is add"},
        {ENTRY("x = warp shuffle<3>(x, 1)"), "power of two"},
        {ENTRY("x = warp reduce mul(x)"), "a warp reduction is"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Arena arena = {0};
        Error error;
        const char *text = arena_format(&arena, SMALL_LAUNCH "%s", cases[i][0]);
        if (ir_parse(&arena, "t", text, strlen(text), &error))
            fail_msg("accepted: %s", cases[i][0]);
        assert_holds(error.message, cases[i][1]);
        arena_free(&arena);
    }
}

// Breaks the kernel of the test below in the way that has this number, and returns part of the message.
static const char *break_by_edit(Kernel *kernel, int number) {
    Stmt *call = kernel->entry->body.items[0], *store = kernel->entry->body.items[1];
    switch (number) {
    case 0: kernel->entry->locals.count = 0; return "is not declared";
    case 1: kernel->helpers.count = 0; return "not a helper that comes before";
    case 2: kernel->records.count = 0; return "does not define before it";
    case 3: kernel->records.items[0]->fields.count = 0; return "1 to 64 fields";
    case 4:
        kernel->records.items[0]->fields.items[0] = kernel->records.items[0];
        return "does not define before it";
    case 5: block_add(kernel, &kernel->entry->body, store); return "two parents";
    case 6: store->value->args.items[0] = store->value; return "two parents";
    case 7: store->value = NULL; return "lacks its value";
    case 8: store->value->args.items[0] = NULL; return "an expression is missing";
    case 9: call->args.items[0]->bits = 256; return "does not fit its type";
    case 10: store->value->spelling = 200; return "no spelling number 200";
    case 11: kernel->in->is_restrict = true; return "only one of";
    case 12: kernel->block[1] = 0; return "is 0";
    default: return NULL;
    }
}

static void test_rules_that_only_edits_can_break(NO_STATE) {
    const char *message = "";
    for (int number = 0; message; number++) {
        Arena arena = {0};
        Error error;
        Kernel *kernel = ir_text_kernel(&arena, SMALL_LAUNCH
                                        "struct S {x: u8} function f(x: u8): S { return S{x} }"
                                        "kernel { var s: S = call f(1:u8) out[0][0] = convert<u32>(s.x) }");
        message = break_by_edit(kernel, number);
        assert_int_equal(kernel_check(kernel, &error), !message);
        if (message)
            assert_holds(error.message, message);
        arena_free(&arena);
    }
}

typedef struct {
    Arena *arena;
    Block stmts;
    LIST_OF(Expr **) slots;
} Nodes;

static void list_stmt(void *context, Stmt *stmt) {
    LIST_PUSH(((Nodes *)context)->arena, &((Nodes *)context)->stmts, stmt);
}

static void list_expr(void *context, Expr **slot) {
    LIST_PUSH(((Nodes *)context)->arena, &((Nodes *)context)->slots, slot);
}

static void edit_carelessly(Kernel *kernel, Pcg *random) {
    Nodes nodes = {.arena = kernel->arena};
    walk_kernel(&(Walker){list_stmt, list_expr, &nodes}, kernel);
    Expr **slot = nodes.slots.items[pcg_below(random, (uint32_t)nodes.slots.count)];
    const Expr *other = *nodes.slots.items[pcg_below(random, (uint32_t)nodes.slots.count)];
    Stmt *stmt = nodes.stmts.items[pcg_below(random, (uint32_t)nodes.stmts.count)];
    switch (pcg_below(random, 8)) {
    case 0: (*slot)->kind = other->kind; break;
    case 1: (*slot)->type = other->type; break;
    case 2: (*slot)->op = (OpId)pcg_below(random, OP_COUNT + 1); break;
    case 3: stmt->kind = (StmtKind)pcg_below(random, STMT_INSTRUCTION + 2); break;
    case 4: kernel_remove_stmt(kernel, stmt); break;
    case 5:
        *stmt = *stmt_copy(kernel, nodes.stmts.items[pcg_below(random, (uint32_t)nodes.stmts.count)]);
        break;
    default: *slot = expr_copy(kernel, other); break;
    }
}

// Whatever the checker lets through, the evaluator, the printers and the text form must cope with.
static void test_careless_edits(NO_STATE) {
    unsigned accepted = 0, refused = 0;
    for (uint64_t seed = 0; seed < NAMED_FEATURE_COUNT; seed++) {
        Arena arena = {0};
        Pcg random = pcg_seed(seed, 1);
        Recipe recipe = recipe_default(seed, IN_CUDA);
        recipe.size = 30;
        features_add(&recipe.focus, (Feature)seed);
        Evaluation evaluation;
        const Kernel *original = generate(&arena, &recipe, &evaluation);
        for (int round = 0; round < 50; round++) {
            Kernel *kernel = kernel_clone(&arena, original);
            edit_carelessly(kernel, &random);
            if (!kernel_check(kernel, NULL)) {
                refused++;
                continue;
            }
            accepted++;
            evaluate(&arena, kernel, NULL);
            Language language = kernel_traits(kernel).languages & IN_CUDA ? LANG_CUDA : LANG_OPENCL;
            assert_holds(print_kernel(&arena, kernel, language).source, "void k(");
            const char *text = ir_text_of(&arena, kernel);
            assert_string_equal(ir_text_of(&arena, ir_text_kernel(&arena, text)), text);
        }
        arena_free(&arena);
    }
    assert_true(accepted > 100 && refused > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rules_that_text_can_break),
        cmocka_unit_test(test_rules_that_only_edits_can_break),
        cmocka_unit_test(test_careless_edits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
