// Each kind of undefined behaviour, with the harmless code that most resembles it.
#include "tests/ptx/kernels.h"

static const char variables[] = ".shared .align 8 .u32 s[4]; .shared .u32 next[4];\n"
                                ".func synchronise() { bar.sync 0; }";

static TestKernel kernel_of(uint32_t threads, const char *body) {
    return (TestKernel){.body = body, .declarations = variables, .threads = threads, .check = true};
}

static void expect_report(TestKernel kernel, PtxUndefined kind, uint32_t thread, uint32_t line,
                          const char *text) {
    Arena arena = {0};
    PtxResult result = run_kernel(&arena, kernel);
    if (result.status != PTX_UNDEFINED || result.undefined != kind || result.thread[0] != thread ||
        result.line != line || !strstr(result.message, text))
        fail_msg("%s\n%s: %s", kernel.body, ptx_undefined_name(result.undefined), result.message);
    assert_string_equal(result.file, "case.cu");
    arena_free(&arena);
}

static void expect_clean(uint32_t threads, const char *body) {
    expect_stop(kernel_of(threads, body), PTX_FINISHED, "");
}

static void races(NO_STATE) {
    expect_report(kernel_of(2, "st.shared.u32 [s], t;"), PTX_UNDEFINED_RACE, 1, 1,
                  "a write of s races with a write by thread 0");
    expect_report(
        kernel_of(
            64,
            "setp.eq.s32 p, t, 0; @p st.shared.u32 [s], 1;\nsetp.eq.s32 p, t, 40; @p ld.shared.u8 d, [s+3];"),
        PTX_UNDEFINED_RACE, 40, 2, "thread 0 of block 0 at line 1");
    expect_report(kernel_of(3, "ld.u32 a, [out+64];\nsetp.eq.s32 p, t, 0; @p st.u32 [out+64], 1;"),
                  PTX_UNDEFINED_RACE, 0, 2, "with a read");
    expect_report(kernel_of(2, "red.add.u32 [out+64], 1;\nld.u32 d, [out+64];"), PTX_UNDEFINED_RACE, 0, 2,
                  "out");
    expect_report(
        kernel_of(64,
                  "setp.eq.s32 p, t, 0; @p st.shared.u32 [s], 1; bar.warp.sync -1;\nld.shared.u32 d, [s];"),
        PTX_UNDEFINED_RACE, 32, 2, "s");
    TestKernel blocks = kernel_of(1, "mov.u32 d, %ctaid.x; bar.sync 0;");
    blocks.blocks = 2;
    expect_report(blocks, PTX_UNDEFINED_RACE, 0, 2, "block 1");
}

static void ordered_accesses_are_no_race(NO_STATE) {
    expect_clean(64, "setp.eq.s32 p, t, 0; @p st.shared.u32 [s], 1; bar.sync 0; ld.shared.u32 d, [s];");
    expect_clean(32, "setp.eq.s32 p, t, 0; @p st.shared.u32 [s], 1; bar.warp.sync -1; ld.shared.u32 d, [s];");
    expect_clean(4, "mov.u32 a, s; add.s32 a, a, t; st.shared.u8 [a], t;");
    expect_clean(64, "red.add.u32 [out+256], t;");
    expect_clean(64, "st.u32 [out+256], 1;");
    TestKernel blocks = kernel_of(1, "mov.u32 a, %ctaid.x; st.shared.u32 [s], a;");
    blocks.blocks = 2;
    expect_stop(blocks, PTX_FINISHED, "");
}

static void bad_addresses(NO_STATE) {
    expect_report(kernel_of(5, "mov.u32 a, s; mad.lo.s32 a, t, 4, a;\nst.shared.u32 [a], 0;"),
                  PTX_UNDEFINED_OUT_OF_BOUNDS, 4, 2, "byte 16 is outside the 16 bytes of s");
    expect_report(kernel_of(1, "ld.u32 d, [in+-4];"), PTX_UNDEFINED_OUT_OF_BOUNDS, 0, 1, "byte -4");
    expect_report(kernel_of(1, ".local .u32 l[2]; st.local.u32 [l+8], 0;"), PTX_UNDEFINED_OUT_OF_BOUNDS, 0, 1,
                  "local");
    expect_report(kernel_of(1, "ld.param.u64 A, [k2]; tex.1d.v4.u32.s32 {d, a, b, c}, [A, {128}];"),
                  PTX_UNDEFINED_OUT_OF_BOUNDS, 0, 1, "texel 128");
    expect_report(kernel_of(2, "ld.v2.u32 {a, b}, [mine];"), PTX_UNDEFINED_MISALIGNED, 1, 1, "byte 4 of out");
}

static void divergent_barriers(NO_STATE) {
    expect_report(kernel_of(4, "setp.lt.u32 p, t, 2; @p bar.sync 0;\n@!p bar.sync 0;"),
                  PTX_UNDEFINED_DIVERGENT_BARRIER, 2, 2, "thread 0 of block 0 at line 1");
    expect_report(kernel_of(4, "setp.lt.u32 p, t, 2; @p call synchronise;\n@!p call synchronise;"),
                  PTX_UNDEFINED_DIVERGENT_BARRIER, 2, 2, "not the one");
    expect_report(kernel_of(4, "setp.lt.u32 p, t, 2;\n@p bar.sync 0;"), PTX_UNDEFINED_DIVERGENT_BARRIER, 0, 2,
                  "skipped by thread 2");
    expect_clean(4, "st.u32 [mine], 1; setp.lt.u32 p, t, 2; @p ret;\nbar.sync 0;");
    expect_clean(4, "setp.lt.u32 p, t, 2; @p barrier.sync 0; @!p barrier.sync 0;");
}

static void idle_lanes(NO_STATE) {
    expect_report(kernel_of(4, "\nshfl.sync.down.b32 d, t, 1, 31, 15;"), PTX_UNDEFINED_IDLE_LANE, 3, 2,
                  "takes no part");
    expect_report(kernel_of(4, "shfl.sync.idx.b32 d, t, 0, 31, 7;"), PTX_UNDEFINED_IDLE_LANE, 3, 1,
                  "0x00000007");
    expect_report(kernel_of(2, "setp.eq.s32 p, t, 0; @p bar.warp.sync 3;\nbar.sync 0;"),
                  PTX_UNDEFINED_IDLE_LANE, 0, 1, "never joins");
    expect_clean(4, "shfl.sync.down.b32 a, t, 1, 31, 15; setp.lt.u32 p, t, 3; selp.b32 d, a, 0, p;");
    expect_report(kernel_of(4, "shfl.sync.down.b32 a, t, 1, 31, 15; mov.b32 d, e;"),
                  PTX_UNDEFINED_UNINITIALISED, 0, 2, "out");
}

static void uninitialised_values_count_when_used(NO_STATE) {
    expect_report(kernel_of(2, "ld.shared.u32 a, [s]; mul.lo.s32 d, a, 3;"), PTX_UNDEFINED_UNINITIALISED, 0,
                  2, "byte 0 of out");
    expect_report(kernel_of(1, "setp.eq.s32 p, a, 0;\n@p bra on; on:"), PTX_UNDEFINED_UNINITIALISED, 0, 2,
                  "branch");
    expect_report(kernel_of(1, "and.b32 a, a, 4; mad.wide.u32 A, a, 1, in;\nld.u32 d, [A];"),
                  PTX_UNDEFINED_UNINITIALISED, 0, 2, "address");
    expect_report(kernel_of(1, "st.shared.u8 [s], 1; ld.shared.u16 d, [s];"), PTX_UNDEFINED_UNINITIALISED, 0,
                  2, "byte 1");
}

static void uninitialised_values_may_be_copied(NO_STATE) {
    expect_clean(1, "st.shared.u8 [s], 1; ld.shared.u64 A, [s]; mov.b64 {a, b}, A; st.shared.u32 [next], a; "
                    "ld.shared.s8 d, [next];");
    expect_clean(1, "and.b32 a, a, 0xffffff0f; or.b32 a, a, 0x50; shr.u32 a, a, 4; and.b32 d, a, 15;");
    expect_clean(1, "bfi.b32 a, t, a, 8, 8; prmt.b32 d, a, 0, 0x4441;");
    expect_clean(1, "st.u32 [mine], a;");
}

static void approximation_hides_no_report_and_gives_no_result(NO_STATE) {
    expect_report(kernel_of(2, "ex2.approx.f32 a, t;\nst.shared.u32 [s], t;"), PTX_UNDEFINED_RACE, 1, 2, "s");
    expect_stop(kernel_of(2, "ex2.approx.f32 d, t;"), PTX_UNSUPPORTED, "ex2.approx.f32");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(races),
        cmocka_unit_test(ordered_accesses_are_no_race),
        cmocka_unit_test(bad_addresses),
        cmocka_unit_test(divergent_barriers),
        cmocka_unit_test(idle_lanes),
        cmocka_unit_test(uninitialised_values_count_when_used),
        cmocka_unit_test(uninitialised_values_may_be_copied),
        cmocka_unit_test(approximation_hides_no_report_and_gives_no_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
