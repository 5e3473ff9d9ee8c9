// Memory, calls, threads, and the ways in which a plain run ends.
#include "tests/ptx/kernels.h"

#define ALONE(code) ((TestKernel){.body = (code)})
#define THREADS(count, code) ((TestKernel){.body = (code), .threads = (count)})
#define WITH(module_scope, count, code)                                                                      \
    ((TestKernel){.body = (code), .declarations = (module_scope), .threads = (count)})

static void loads_extend_and_vectors_keep_their_order(NO_STATE) {
    EXPECT_WORDS(ALONE("ld.global.s8 d, [in+112];"), 0xffffff80);
    EXPECT_WORDS(ALONE("ld.global.nc.v4.u32 {a, b, c, d}, [in+16]; st.v2.u32 [out+8], {b, a};"), 107, 0, 105,
                 104);
    EXPECT_WORDS(ALONE("mov.b64 A, in; ld.v2.u64 {A, B}, [A]; cvt.u32.u64 d, B;"), 102);
    EXPECT_WORDS(ALONE("ld.param.u64 A, [k2]; tex.1d.v4.u32.s32 {d, a, b, c}, [A, {5}];"), 105);
}

static void generic_addresses_reach_every_space(NO_STATE) {
    EXPECT_WORDS(WITH(".shared .u32 s[2];", 1,
                      "cvta.shared.u64 A, s; st.u32 [A+4], 7; mov.u32 a, s; ld.shared.u32 d, [a+4];"),
                 7);
    EXPECT_WORDS(THREADS(3, ".local .u32 l; cvta.local.u64 A, l; st.u32 [A], t; cvta.to.local.u64 A, A; "
                            "ld.local.u32 d, [A];"),
                 0, 1, 2);
    EXPECT_WORDS(
        WITH(".const .s16 table[4] = {1, -2}; .global .u64 pointer = generic(table)+2;", 1,
             "ld.global.u64 A, [pointer]; ld.s16 d, [A]; ld.const.u16 a, [table+6]; add.s32 d, d, a;"),
        0xfffffffe);
    EXPECT_WORDS(WITH(".const .align 4 .b8 zeros[8] = {};", 1, "ld.const.u32 d, [zeros+4]; add.s32 d, d, 3;"),
                 3);
    EXPECT_WORDS(ALONE("isspacep.global p, in; isspacep.shared q, in; selp.b32 d, 1, 0, p; @q mov.b32 d, 2;"),
                 1);
    TestKernel dynamic = WITH(".extern .shared .b8 one[]; .extern .shared .b8 two[];", 1,
                              "st.shared.u32 [one+4], 9; ld.shared.u32 d, [two+4];");
    dynamic.dynamic_shared = 8;
    EXPECT_WORDS(dynamic, 9);
}

static const char functions[] =
    ".func (.param .b32 result) twice(.param .b32 x) { .reg .b32 v; ld.param.b32 v, [x]; add.s32 v, v, v; "
    "st.param.b32 [result], v; }\n"
    ".func (.param .b32 result) factorial(.param .b32 x) { .reg .b32 n, v; .reg .pred p; ld.param.b32 n, "
    "[x];\n"
    "  st.param.b32 [result], 1; setp.eq.s32 p, n, 0; @p ret; sub.s32 v, n, 1;\n"
    "  { .param .b32 i, o; st.param.b32 [i], v; call (o), factorial, (i); ld.param.b32 v, [o]; }\n"
    "  mul.lo.s32 v, v, n; st.param.b32 [result], v; }\n"
    ".func endless() { call endless; }\n"
    ".global .u64 table[2] = {twice, factorial};\n";

static void calls_diverge_and_recurse(NO_STATE) {
    EXPECT_WORDS(WITH(functions, 6,
                      "and.b32 a, t, 1; mov.u64 A, table; mad.wide.u32 A, a, 8, A; ld.global.u64 A, [A];\n"
                      "{ .param .b32 i, o; st.param.b32 [i], t; kind: .callprototype (.param .b32 _) _ "
                      "(.param .b32 _);\n"
                      "call (o), A, (i), kind; ld.param.b32 d, [o]; }"),
                 0, 1, 4, 6, 8, 120);
    expect_stop(WITH(functions, 1, "call endless;"), PTX_UNSUPPORTED, "stack");
    expect_stop(WITH(functions, 1, "call in, (), none;"), PTX_FAULT, "no function");
}

static void calls_pass_registers(NO_STATE) {
    const char *function = ".func (.reg .b32 sum) f(.reg .b32 x, .reg .b32 y) { .reg .b32 z;\n"
                           "add.u32 x, x, y; mov.b32 sum, x; mov.b32 z, 77; ret; }";
    EXPECT_WORDS(WITH(function, 3,
                      "setp.ne.u32 p, t, 1; @p call (a), f, (t, 10); selp.b32 a, a, 0, p; add.u32 d, a, t;"),
                 10, 1, 14);
    expect_stop(WITH(function, 1, "{ .param .b32 i; call (d), f, (i, t); }"), PTX_UNSUPPORTED, "call");
}

static void jumps_part_and_join_lanes(NO_STATE) {
    EXPECT_WORDS(THREADS(4, "mov.b32 a, t; again: setp.eq.s32 p, a, 0; @p bra done; add.s32 d, d, a; sub.s32 "
                            "a, a, 1; bra again; done:"),
                 0, 1, 3, 6);
    EXPECT_WORDS(THREADS(3, "list: .branchtargets two, one, none; brx.idx t, list; two: add.s32 d, d, 1; "
                            "one: add.s32 d, d, 1; none:"),
                 2, 1, 0);
    EXPECT_WORDS(
        ALONE("{ bra skip; mov.b32 d, 8; skip: } { bra skip; mov.b32 d, 9; skip: add.s32 d, d, 1; }"), 1);
    EXPECT_WORDS(THREADS(3, "setp.eq.s32 p, t, 1; @p bra late; activemask.b32 a; bra on; late: "
                            "activemask.b32 a; on: activemask.b32 b; mad.lo.s32 d, b, 16, a;"),
                 0x75, 0x72, 0x75);
}

static void barriers_wait_for_the_living(NO_STATE) {
    EXPECT_WORDS(WITH(".shared .u32 s[64];", 64,
                      "mov.u32 a, s; mad.lo.s32 b, t, 4, a; st.shared.u32 [b], t; bar.sync 0;\n"
                      "xor.b32 b, t, 63; mad.lo.s32 b, b, 4, a; ld.shared.u32 d, [b];"),
                 63, 62);
    EXPECT_WORDS(THREADS(70, "setp.ge.u32 q, t, 41; @q exit; and.b32 a, t, 1; setp.eq.s32 p, a, 1; "
                             "bar.red.popc.u32 d, 0, !p;"),
                 21);
    EXPECT_WORDS(THREADS(40, "setp.eq.s32 p, t, 39; bar.red.or.pred q, 0, p; bar.red.and.pred r, 0, p; "
                             "selp.b32 d, 1, 0, q; @r mov.b32 d, 2;"),
                 1);
    EXPECT_WORDS(WITH(".shared .u32 s;", 64,
                      "setp.lt.u32 p, t, 32; @p bra take; st.shared.u32 [s], 5; bar.arrive 1, 64; exit;\n"
                      "take: bar.sync 1, 64; ld.shared.u32 d, [s];"),
                 5);
}

static void warps_exchange_values(NO_STATE) {
    EXPECT_WORDS(THREADS(32, "shfl.sync.up.b32 d|p, t, 1, 0x1e00, -1; @!p add.s32 d, d, 100;"), 100, 0, 102,
                 2);
    EXPECT_WORDS(THREADS(32, "shfl.sync.down.b32 d, t, 2, 0x1c1f, -1;"), 2, 3, 2, 3, 6);
    EXPECT_WORDS(THREADS(32, "shfl.sync.bfly.b32 t, t, 2, 0x1e1f, -1; mov.b32 d, t;"), 0, 1, 0, 1);
    EXPECT_WORDS(THREADS(32, "shfl.sync.idx.b32 d, t, 37, 0x1c1f, -1;"), 1, 1, 1, 1, 5);
    EXPECT_WORDS(THREADS(2, "setp.eq.s32 p, t, 0; @p shfl.sync.bfly.b32 d, 7, 1, 31, 3; @!p "
                            "shfl.sync.bfly.b32 d, 8, 1, 31, 3;"),
                 8, 7);
    EXPECT_WORDS(THREADS(5, "setp.eq.s32 p, t, 1; vote.sync.ballot.b32 d, !p, -1;"), 0x1d);
    EXPECT_WORDS(THREADS(4, "setp.eq.s32 p, t, 0; setp.lt.u32 q, t, 2; selp.b32 a, 3, 12, q; "
                            "vote.sync.uni.pred r, p, a; selp.b32 d, 1, 0, r;"),
                 0, 0, 1, 1);
    EXPECT_WORDS(THREADS(3, "and.b32 a, t, 1; match.any.sync.b32 d, a, 7;"), 5, 2, 5);
    EXPECT_WORDS(THREADS(3, "match.all.sync.b64 d|p, in, 7; @p add.s32 d, d, 16;"), 23);
    EXPECT_WORDS(
        THREADS(
            4,
            "sub.s32 a, t, 2; redux.sync.min.s32 b, a, 15; redux.sync.add.u32 c, t, 15; mul.lo.s32 d, b, c;"),
        0xfffffff4);
}

static void atomics_return_the_old_value(NO_STATE) {
    EXPECT_WORDS(THREADS(5, "atom.global.inc.u32 d, [out+20], 2;"), 0, 1, 2, 0, 1, 2);
    EXPECT_WORDS(THREADS(3, "atom.dec.u32 d, [out+12], 5;"), 0, 5, 4, 3);
    EXPECT_WORDS(THREADS(2, "atom.cas.b32 d, [out+8], 0, 9;"), 0, 9, 9);
    EXPECT_WORDS(
        THREADS(
            2,
            "sub.s32 a, t, 1; red.min.s32 [out+8], a; red.max.u32 [out+12], a; red.add.f32 [out+16], 1.0;"),
        0, 0, 0xffffffff, 0xffffffff, 0x40000000);
}

static void a_spinning_thread_starves_no_other(NO_STATE) {
    EXPECT_WORDS(
        WITH(".global .u32 lock;", 40,
             "mov.b32 d, 1; wait: atom.exch.b32 a, [lock], 1; setp.ne.s32 p, a, 0; @p bra wait; membar.gl;\n"
             "ld.u32 a, [out]; add.s32 a, a, 1; st.u32 [out], a; membar.gl; atom.exch.b32 a, [lock], 0; "
             "exit;"),
        40);
}

static void printf_formats_its_arguments(NO_STATE) {
    Arena arena = {0};
    // The format is "%3d|%llx|%.1f|%n%.2s\n".
    PtxResult result =
        run_kernel(&arena, WITH(".extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);\n"
                                ".global .b8 format[22] = "
                                "{37,51,100,124,37,108,108,120,124,37,46,49,102,124,37,110,37,46,50,115,10};",
                                2,
                                ".local .align 8 .b8 list[32]; sub.s32 a, t, 1; st.local.u32 [list], a; "
                                "st.local.u64 [list+8], 0x100000000;\n"
                                "st.local.f64 [list+16], 2.5; mov.u64 A, format; st.local.u64 [list+24], A; "
                                "cvta.local.u64 B, list;\n"
                                "{ .param .b64 x, y; .param .b32 z; st.param.b64 [x], A; st.param.b64 [y], "
                                "B; call (z), vprintf, (x, y); }"));
    assert_string_equal(result.printed, " -1|100000000|2.5|%n%3\n  0|100000000|2.5|%n%3\n");
    arena_free(&arena);
}

static void unwritten_values_are_no_error_and_repeat(NO_STATE) {
    Arena arena = {0};
    TestKernel kernel = WITH(".shared .u32 s;", 1, "ld.shared.u32 a, [s]; add.s32 d, a, b;");
    PtxResult first = run_kernel(&arena, kernel);
    PtxResult second = run_kernel(&arena, kernel);
    assert_int_equal(output_word(&first, 0), output_word(&second, 0));
    arena_free(&arena);
}

static void faults_and_limits_end_the_run(NO_STATE) {
    expect_stop(ALONE("st.u32 [out+512], 0;"), PTX_FAULT, "outside the 512 bytes of out");
    expect_stop(ALONE("ld.u32 d, [in+2];"), PTX_FAULT, "misaligned");
    expect_stop(ALONE("ld.u32 d, [0];"), PTX_FAULT, "in no buffer");
    expect_stop(WITH(".const .u32 c0;", 1, "cvta.const.u64 A, c0; st.u32 [A], 0;"), PTX_FAULT, "read-only");
    expect_stop(THREADS(9, "setp.eq.s32 p, t, 7;\n@p trap;"), PTX_FAULT, "thread 7 of block 0 at line 2");
    expect_stop(THREADS(32, "again: bra again;"), PTX_STEP_LIMIT, "still running");
    expect_stop(THREADS(2, "bar.sync t;"), PTX_STEP_LIMIT, "never reach");
    expect_stop(THREADS(1025, ""), PTX_BAD_LAUNCH, "1024 threads");
}

static void what_is_not_known_is_unsupported(NO_STATE) {
    static const char *const instructions[] = {
        "frobnicate.b32 d, a;",
        "add.odd.s32 d, a, b;",
        "add.s32 d, a;",
        "add.s32.s32 d, a, b;",
        "mov.u32 d, %clock;",
        "add.s32 d, a.b0, b;",
        "add.s32 d, -a, b;",
        "bra nowhere;",
        "vshl.u32.u32.u32.sat.clamp d, a, b;",
        "sin.approx.f32 d, 0f00000000;",
        "div.full.f32 d, 1.0, 3.0;",
    };
    for (size_t i = 0; i < COUNT_OF(instructions); i++)
        expect_stop(ALONE(instructions[i]), PTX_UNSUPPORTED, "");
    expect_stop(ALONE("frobnicate.b32 d, a;"), PTX_UNSUPPORTED, "frobnicate.b32");
    EXPECT_WORDS(ALONE("bra past; frobnicate.b32 d, a; past: mov.b32 d, 1;"), 1);
}

static void launches_must_fit_the_parameters(NO_STATE) {
    static const char text[] = ".version 8.0 .entry f(.param .u64 .ptr .global .align 4 o, .param .u16 n, "
                               ".param .u64 .ptr .shared s) {"
                               ".reg .b32 %r<3>; .reg .b64 %rd<2>; ld.param.u64 %rd0, [o]; ld.param.u16 %r0, "
                               "[n]; ld.param.u64 %rd1, [s];"
                               "mov.b32 %r1, %envreg3; mov.u32 %r2, %ctaid.z; mad.lo.s32 %r0, %r0, %r2, %r1; "
                               "st.shared.u32 [%rd1], %r0;"
                               "ld.shared.u32 %r0, [%rd1]; red.global.add.u32 [%rd0], %r0; }";
    Arena arena = {0};
    LaunchArg args[] = {{ARG_BUFFER, "o", NULL, 4, true},
                        {ARG_SCALAR, "n", &(uint16_t){7}, 2, false},
                        {ARG_LOCAL, "s", NULL, 4, false}};
    Launch launch = {.entry = "f", .block = {1, 1, 1}, .grid = {1, 2, 3}, .args = args, .arg_count = 3};
    PtxResult result = ptx_run_text(&arena, text, sizeof text, &launch, (PtxOptions){.check = true});
    assert_int_equal(output_word(&result, 0), 42);
    args[1].size = 1;
    assert_int_equal(ptx_run_text(&arena, text, sizeof text, &launch, (PtxOptions){0}).status,
                     PTX_BAD_LAUNCH);
    launch.entry = "g";
    assert_string_equal(ptx_run_text(&arena, text, sizeof text, &launch, (PtxOptions){0}).message,
                        "there is no kernel named g");
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_extend_and_vectors_keep_their_order),
        cmocka_unit_test(generic_addresses_reach_every_space),
        cmocka_unit_test(calls_diverge_and_recurse),
        cmocka_unit_test(calls_pass_registers),
        cmocka_unit_test(jumps_part_and_join_lanes),
        cmocka_unit_test(barriers_wait_for_the_living),
        cmocka_unit_test(warps_exchange_values),
        cmocka_unit_test(atomics_return_the_old_value),
        cmocka_unit_test(a_spinning_thread_starves_no_other),
        cmocka_unit_test(printf_formats_its_arguments),
        cmocka_unit_test(unwritten_values_are_no_error_and_repeat),
        cmocka_unit_test(faults_and_limits_end_the_run),
        cmocka_unit_test(what_is_not_known_is_unsupported),
        cmocka_unit_test(launches_must_fit_the_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
