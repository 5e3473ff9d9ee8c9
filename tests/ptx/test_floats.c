// Float instructions at their edges, as bits.
#include "tests/ptx/kernels.h"

static void rounding(NO_STATE) {
    static const InstructionCase cases[] = {
        {"add.rn.f32 d, a, b", 0x3f800000, 0x33800000, 0, 0x3f800000},
        {"add.rn.f32 d, a, b", 0x3f800001, 0x33800000, 0, 0x3f800002},
        {"add.rp.f32 d, a, b", 0x3f800000, 1, 0, 0x3f800001},
        {"sub.rz.f32 d, a, b", 0x3f800000, 1, 0, 0x3f7fffff},
        {"sub.rm.f32 d, a, a", 0x3f800000, 0, 0, 0x80000000},
        {"mul.rz.f32 d, a, a", 0x7f000000, 0, 0, 0x7f7fffff},
        {"mul.rp.f64 D, A, A", 1, 0, 0, 1},
        {"fma.rn.f32 d, a, a, b", 0x3f800001, 0xbf800002, 0, 0x28800000},
        {"fma.rm.f64 D, A, B, C", 1, 0x8000000000000001, 0x3ff0000000000000, 0x3fefffffffffffff},
        {"div.rn.f32 d, a, b", 0x3f800000, 0x40400000, 0, 0x3eaaaaab},
        {"div.rz.f32 d, a, b", 0x3f800000, 0x40400000, 0, 0x3eaaaaaa},
        {"rcp.rp.f64 D, A", 0x4008000000000000, 0, 0, 0x3fd5555555555556},
        {"sqrt.rp.f32 d, a", 0x40000000, 0, 0, 0x3fb504f4},
        {"sqrt.rn.f32 d, a", 0xbf800000, 0, 0, 0x7fffffff},
        {"add.f32 d, a, 1.5", 0x3f800000, 0, 0, 0x40200000},
    };
    expect_instructions(cases, COUNT_OF(cases));
}

static void modifiers(NO_STATE) {
    static const InstructionCase cases[] = {
        {"add.f32 d, a, a", 1, 0, 0, 2},
        {"add.ftz.f32 d, a, a", 0x80000001, 0, 0, 0x80000000},
        {"mul.ftz.f32 d, a, 0f3F000000", 0x00800000, 0, 0, 0},
        {"add.sat.f32 d, a, a", 0x3f800000, 0, 0, 0x3f800000},
        {"add.sat.f32 d, a, a", 0x7fc00000, 0, 0, 0},
        {"neg.f32 d, a", 0, 0, 0, 0x80000000},
        {"abs.f64 D, A", 0xbff0000000000000, 0, 0, 0x3ff0000000000000},
        {"copysign.f32 d, a, b", 0x80000000, 0x3f800000, 0, 0xbf800000},
        {"min.f32 d, a, b", 0, 0x80000000, 0, 0x80000000},
        {"max.f32 d, a, b", 0x80000000, 0, 0, 0},
        {"max.f32 d, a, b", 0x7fc00000, 0xbf800000, 0, 0xbf800000},
        {"min.NaN.f32 d, a, b", 0x7fc00000, 0xbf800000, 0, 0x7fffffff},
        {"setp.ne.f32 p, a, a", 0x7fc00000, 0, 0, 0},
        {"setp.neu.f32 p, a, a", 0x7fc00000, 0, 0, 1},
        {"setp.geu.f64 p, A, B", 0, 1, 0, 0},
        {"setp.nan.f32 p, a, b", 0, 0x7f800001, 0, 1},
        {"setp.num.f32 p, a, b", 0, 0x7f800000, 0, 1},
        {"setp.eq.ftz.f32 p, a, b", 1, 0x80000000, 0, 1},
        {"testp.subnormal.f32 p, a", 0x80000001, 0, 0, 1},
        {"testp.normal.f64 p, A", 0, 0, 0, 1},
        {"testp.finite.f32 p, a", 0xff800000, 0, 0, 0},
    };
    expect_instructions(cases, COUNT_OF(cases));
}

static void conversions(NO_STATE) {
    static const InstructionCase cases[] = {
        {"cvt.rni.s32.f32 d, a", 0x40200000, 0, 0, 2},
        {"cvt.rmi.s32.f32 d, a", 0x80000001, 0, 0, 0xffffffff},
        {"cvt.rmi.ftz.s32.f32 d, a", 0x80000001, 0, 0, 0},
        {"cvt.rzi.s32.f32 d, a", 0x4f000000, 0, 0, 0x7fffffff},
        {"cvt.rzi.u32.f32 d, a", 0xbf800000, 0, 0, 0},
        {"cvt.rzi.u64.f64 D, A", 0x7ff0000000000000, 0, 0, UINT64_MAX},
        {"cvt.rzi.s32.f32 d, a", 0x7fc00000, 0, 0, 0},
        {"cvt.rzi.s64.f32 D, a", 0x7fc00000, 0, 0, 0x8000000000000000},
        {"cvt.rzi.u32.f64 d, A", 0x7ff8000000000000, 0, 0, 0x80000000},
        {"cvt.rn.f32.s32 d, a", 0x1000001, 0, 0, 0x4b800000},
        {"cvt.rp.f32.s32 d, a", 0x1000001, 0, 0, 0x4b800001},
        {"cvt.rn.f32.u64 d, A", 0x8000008000000001, 0, 0, 0x5f000001},
        {"cvt.rz.f32.u64 d, A", UINT64_MAX, 0, 0, 0x5f7fffff},
        {"cvt.rm.f64.s64 D, A", 0x8000000000000001, 0, 0, 0xc3e0000000000000},
        {"cvt.rz.f64.u64 D, A", UINT64_MAX, 0, 0, 0x43efffffffffffff},
        {"cvt.rm.f32.u32 d, a", 0, 0, 0, 0},
        {"cvt.rz.f32.f64 d, A", 0x7fe0000000000000, 0, 0, 0x7f7fffff},
        {"cvt.rm.f32.f64 d, A", 0x8000000000000001, 0, 0, 0x80000001},
        {"cvt.f64.f32 D, a", 1, 0, 0, 0x36a0000000000000},
        {"cvt.rpi.f32.f32 d, a", 0xbf000000, 0, 0, 0x80000000},
        {"cvt.sat.f32.f32 d, a", 0xbf000000, 0, 0, 0},
    };
    expect_instructions(cases, COUNT_OF(cases));
}

static void halves(NO_STATE) {
    static const InstructionCase cases[] = {
        {"cvt.rn.f16.f32 hd, a", 0x477ff000, 0, 0, 0x7c00},
        {"cvt.rz.f16.f32 hd, a", 0x477ff000, 0, 0, 0x7bff},
        {"cvt.rn.f16.f32 hd, a", 0x33000001, 0, 0, 1},
        {"cvt.f32.f16 d, ha", 0x8001, 0, 0, 0xb3800000},
        {"cvt.rn.bf16.f32 hd, a", 0x3f818000, 0, 0, 0x3f82},
        {"cvt.rn.f16x2.f32 d, a, b", 0x3f800000, 0xc0000000, 0, 0x3c00c000},
        {"add.f16x2 d, a, b", 0x3c000001, 0x3c000001, 0, 0x40000002},
        {"fma.rn.f16 hd, ha, hb, hc", 0x3c01, 0x3c01, 0xbc02, 0x0010},
        {"fma.rn.bf16 hd, ha, hb, hc", 0x3f88, 0x3f88, 0x0001, 0x3f91},
        {"fma.rn.relu.f16 hd, ha, hb, hc", 0x3c00, 0xbc00, 0, 0},
        {"neg.f16x2 d, a", 0x3c008000, 0, 0, 0xbc000000},
        {"set.ltu.f16x2.f16x2 d, a, b", 0x7fff3c00, 0x00003c00, 0, 0x3c000000},
        {"cvt.rn.satfinite.f16x2.f32 d, a, b", 0x477ff000, 0xff800000, 0, 0x7bfffbff},
        {"cvt.rp.ftz.f16.f32 hd, a", 1, 0, 0, 0},
        {"cvt.rn.ftz.f16.f32 hd, a", 0x33800000, 0, 0, 1},
        {"setp.eq.u32 q, a, a; set.lt.xor.s32.f16x2 d, a, b, q", 0x3c000000, 0x3c003c00, 0, 0xffff0000},
        {"set.eq.u32.bf16x2 d, a, b", 0x3f808000, 0, 0, 0xffff},
        {"setp.lt.f16 p, ha, hb", 0xbc00, 1, 0, 1},
    };
    expect_instructions(cases, COUNT_OF(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounding),
        cmocka_unit_test(modifiers),
        cmocka_unit_test(conversions),
        cmocka_unit_test(halves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
