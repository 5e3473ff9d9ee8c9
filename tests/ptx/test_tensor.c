// Matrix instructions, asynchronous copies, mbarriers and 8-bit floats. The words are worked out by hand.
#include "tests/ptx/kernels.h"

#define WARP(text) ((TestKernel){.body = (text), .threads = 32, .declarations = TILE})
#define CHECKED(count, text)                                                                                 \
    ((TestKernel){.body = (text), .threads = (count), .declarations = TILE, .check = true})
#define TILE ".shared .align 16 .b32 tile[256]; .shared .align 8 .b64 gate;"
#define MMA "mma.sync.aligned."

static void integer_products(NO_STATE) {
    // Row g of A and column n of B hold the numbers of the lanes from 4g and from 4n.
    EXPECT_WORDS(WARP(MMA "m8n8k16.row.col.s32.s8.s8.s32 {d, e}, {t}, {t}, {1000, 0};"), 1014, 1062, 1110,
                 1158, 1038);
    EXPECT_WORDS(
        WARP(MMA "m16n8k32.row.col.s32.s8.u8.s32 {a, b, c, d}, {0, 0, 0, 0xff}, {7, t}, {0, 0, 0, 0};"),
        (uint32_t)-22, (uint32_t)-54);
    EXPECT_WORDS(WARP(MMA "m8n8k32.row.col.s32.u4.s4.s32 {d, e}, {0xf0}, {0xf0}, {0, 0};"), (uint32_t)-60);
    EXPECT_WORDS(WARP(MMA "m8n8k128.row.col.s32.b1.b1.s32.xor.popc {d, e}, {0xff}, {0x10f}, {1, 0};"), 21);
    EXPECT_WORDS(WARP(MMA "m8n8k16.row.col.s32.u8.u8.s32 {d, e}, {1}, {1}, {0x7fffffff, 0};"), 0x80000003);
    EXPECT_WORDS(WARP(MMA "m8n8k16.row.col.satfinite.s32.u8.u8.s32 {d, e}, {1}, {1}, {0x7ffffffe, 0};"),
                 0x7fffffff);
    expect_stop(
        WARP(MMA "m8n8k16.row.col.satfinite.s32.s8.s8.s32 {d, e}, {0xff01}, {0x101}, {0x7ffffffe, 0};"),
        PTX_UNSUPPORTED, "not exact");
}

#define HALF_PRODUCT(a, b, c)                                                                                \
    WARP(MMA "m16n8k8.row.col.f32.f16.f16.f32 {d, a, b, c}, {" a ", 0}, {" b "}, {" c ", 0, 0, 0};")

static void float_products_must_be_exact(NO_STATE) {
    // 1 + 4 * (2 * 3 + 0.5 * 3)
    EXPECT_WORDS(HALF_PRODUCT("0x38004000", "0x42004200", "0f3F800000"), 0x41f80000);
    EXPECT_WORDS(WARP(MMA "m16n8k8.row.col.f16.f16.f16.f16 {d, e}, {0x4000, 0}, {0x4200}, {0x3c000000, 0};"),
                 0x4e404e00);
    EXPECT_WORDS(
        WARP(MMA
             "m16n8k32.row.col.f32.e4m3.e5m2.f32 {d, a, b, c}, {0x44, 0, 0, 0}, {0x44, 0}, {0, 0, 0, 0};"),
        0x42400000);
    expect_stop(HALF_PRODUCT("0x3c00", "0x3c00", "0f4B800000"), PTX_UNSUPPORTED,
                "not exact"); // 2^24 + 1 + ...
    expect_stop(HALF_PRODUCT("0x3c00", "0x3c00", "0fC0800000"), PTX_UNSUPPORTED,
                "not exact"); // a zero's sign
    expect_stop(HALF_PRODUCT("0x0001", "0x3c00", "0"), PTX_UNSUPPORTED, "not exact");
    expect_stop(HALF_PRODUCT("0x7c00", "0x3c00", "0"), PTX_UNSUPPORTED, "not exact");
    expect_stop(WARP(MMA "m8n8k4.row.col.f32.f16.f16.f32 {d, e}, {a}, {b}, {0, 0};"), PTX_UNSUPPORTED,
                "lacks");
    expect_stop(CHECKED(31, "movmatrix.sync.aligned.m8n8.trans.b16 d, t;"), PTX_UNDEFINED,
                "only the lanes 0x7fffffff");
}

// Half i of the tile, or of the warp's `a`, holds i.
#define NUMBERED                                                                                             \
    "mad.lo.u32 a, t, 0x20002, 0x10000; mov.u32 e, tile; mad.lo.u32 b, t, 4, e; st.shared.u32 [b], a;\n"     \
    "bar.sync 0; and.b32 c, t, 7; xor.b32 c, c, 1; mad.lo.u32 c, c, 16, e;\n"

static void matrix_moves(NO_STATE) {
    EXPECT_WORDS(WARP(NUMBERED "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {d}, [c];"), 0x90008, 0xb000a,
                 0xd000c, 0xf000e, 0x10000);
    EXPECT_WORDS(WARP(NUMBERED "ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {a, d}, [c];"), 0x8, 0x100018);
    EXPECT_WORDS(WARP(NUMBERED "movmatrix.sync.aligned.m8n8.trans.b16 d, a;"), 0x80000, 0x180010, 0x280020,
                 0x380030, 0x90001);
    EXPECT_WORDS(
        WARP(NUMBERED
             "stmatrix.sync.aligned.m8n8.x1.trans.shared.b16 [c], {a}; bar.sync 0; ld.shared.u32 d, [b];"),
        0x90001, 0x190011);
    expect_stop(WARP("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {d}, [tile+8];"), PTX_FAULT, "misaligned");
    expect_stop(WARP("ldmatrix.sync.aligned.m8n8.x1.b16 {d}, [in];"), PTX_FAULT, "not in shared memory");
}

// Starts to copy in[t] to tile[t], whose address is b. A neighbour's is c.
#define COPYING                                                                                              \
    "mov.u32 e, tile; mad.lo.u32 b, t, 4, e; xor.b32 c, t, 33; mad.lo.u32 c, c, 4, e; mad.wide.u32 A, t, "   \
    "4, in;\n"                                                                                               \
    "cp.async.ca.shared.global [b], [A], 4;\n"

static void copies_land_at_their_waits(NO_STATE) {
    EXPECT_WORDS(WARP(COPYING "cp.async.wait_all; ld.shared.u32 d, [b];"), 100, 101);
    EXPECT_WORDS(
        WARP(COPYING
             "cp.async.commit_group; cp.async.commit_group; cp.async.wait_group 1; ld.shared.u32 d, [b];"),
        100, 101);
    EXPECT_WORDS(((TestKernel){
                     .declarations = TILE,
                     .body = "cp.async.cg.shared.global [tile], [in+16], 16, 5; cp.async.wait_all;\n"
                             "ld.shared.v4.u32 {d, a, b, c}, [tile]; st.u32 [out+4], a; st.u32 [out+8], b;"}),
                 104, 105, 0);
    expect_stop(CHECKED(1, COPYING "cp.async.commit_group; cp.async.wait_group 1; ld.shared.u32 d, [b];"),
                PTX_UNDEFINED, "uninitialised");
    expect_stop(CHECKED(1, COPYING "st.shared.u32 [b], 1; cp.async.wait_all;"), PTX_UNDEFINED,
                "written before this wait");
    expect_stop(CHECKED(64, COPYING "bar.sync 0; cp.async.wait_all; ld.shared.u32 d, [c];"), PTX_UNDEFINED,
                "races");
}

#define GATE "setp.eq.u32 p, t, 0; @p mbarrier.init.shared.b64 [gate], 64; bar.sync 0;\n"
#define GROUP(text) ((TestKernel){.body = GATE text, .threads = 64, .declarations = TILE})

static void mbarriers_order_a_group(NO_STATE) {
    EXPECT_WORDS(GROUP(COPYING
                       "cp.async.mbarrier.arrive.shared.b64 [gate]; mbarrier.arrive.shared.b64 B, [gate];\n"
                       "L: mbarrier.test_wait.shared.b64 p, [gate], B; @!p bra L; ld.shared.u32 d, [c];"),
                 133, 132);
    EXPECT_WORDS(
        GROUP(COPYING
              "cp.async.mbarrier.arrive.noinc.shared.b64 [gate];\n"
              "L: mbarrier.try_wait.parity.shared::cta.b64 p, [gate], 0; @!p bra L; ld.shared.u32 d, [c];"),
        133, 132);
    EXPECT_WORDS(GROUP("mbarrier.test_wait.parity.shared.b64 p, [gate], 0; selp.u32 d, 1, 2, p;"), 2);
    expect_stop(CHECKED(64, GATE COPYING
                        "cp.async.wait_all; mbarrier.arrive.shared.b64 _, [gate]; ld.shared.u32 d, [c];"),
                PTX_UNDEFINED, "races");
    expect_stop(CHECKED(1, "mbarrier.arrive.shared.b64 _, [gate];"), PTX_UNDEFINED, "not initialised");
}

static void byte_floats(NO_STATE) {
    static const InstructionCase cases[] = {
        {"cvt.rn.satfinite.e4m3x2.f32 hd, a, b", 0x3f800000, 0xff800000, 0, 0x38fe},
        {"cvt.rn.satfinite.e4m3x2.f32 hd, a, b", 0x3f880000, 0x3f980000, 0, 0x383a}, // ties
        {"cvt.rn.satfinite.e4m3x2.f32 hd, a, b", 0x3a800000, 0x3a800001, 0, 0x0001},
        {"cvt.rn.satfinite.relu.e5m2x2.f32 hd, a, b", 0xbf800000, 0x7f000000, 0, 0x007b},
        {"cvt.rn.satfinite.e5m2x2.f16x2 hd, a", 0x3c81bc80, 0, 0, 0x3dbc},
        {"cvt.rn.f16x2.e4m3x2 d, ha", 0x7e81, 0, 0, 0x5f009800},
        {"cvt.rn.relu.f16x2.e5m2x2 d, ha", 0x7cbc, 0, 0, 0x7c000000},
    };
    expect_instructions(cases, COUNT_OF(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_products),
        cmocka_unit_test(float_products_must_be_exact),
        cmocka_unit_test(matrix_moves),
        cmocka_unit_test(copies_land_at_their_waits),
        cmocka_unit_test(mbarriers_order_a_group),
        cmocka_unit_test(byte_floats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
