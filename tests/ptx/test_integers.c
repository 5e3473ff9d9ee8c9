// Integer instructions at their edges. The expected values follow the pseudocode of the PTX ISA.
#include "tests/ptx/kernels.h"

static void arithmetic(NO_STATE) {
    static const InstructionCase cases[] = {
        {"add.s32 d, a, b", 0x7fffffff, 1, 0, 0x80000000},
        {"add.sat.s32 d, a, b", 0x7fffffff, 1, 0, 0x7fffffff},
        {"sub.sat.s32 d, a, b", 0x80000000, 1, 0, 0x80000000},
        {"sub.sat.s32 d, a, b", 0, 0x80000000, 0, 0x7fffffff},
        {"add.u16x2 d, a, b", 0x0001ffff, 0x00010001, 0, 0x00020000},
        {"sub.s64 D, A, B", 0, 1, 0, UINT64_MAX},
        {"neg.s16 hd, ha; cvt.s32.s16 d, hd", 0x8000, 0, 0, 0xffff8000},
        {"abs.s32 d, a", 0x80000000, 0, 0, 0x80000000},
        {"abs.s16 hd, ha", 0xfffe, 0, 0, 2},
        {"mul.lo.s16 hd, ha, hb", 0x100, 0x101, 0, 0x100},
        {"mul.hi.s16 hd, ha, hb", 0x8000, 2, 0, 0xffff},
        {"mul.hi.u32 d, a, b", 0xffffffff, 0xffffffff, 0, 0xfffffffe},
        {"mul.hi.s32 d, a, b", 0xffffffff, 0xffffffff, 0, 0},
        {"mul.hi.u64 D, A, B", UINT64_MAX, UINT64_MAX, 0, 0xfffffffffffffffe},
        {"mul.hi.s64 D, A, B", 0x8000000000000000, 0x8000000000000000, 0, 0x4000000000000000},
        {"mul.wide.s32 D, a, b", 0x80000000, 2, 0, 0xffffffff00000000},
        {"mul.wide.u16 d, ha, hb", 0xffff, 0xffff, 0, 0xfffe0001},
        {"mad.wide.u32 D, a, b, C", 1572066143, 3, 1, 4716198430},
        {"mad.hi.sat.s32 d, a, b, c", 0x80000000, 0x80000000, 0x40000000, 0x7fffffff},
        {"mul24.lo.s32 d, a, b", 0x12800000, 2, 0, 0xff000000},
        {"mul24.lo.u32 d, a, b", 0x12800000, 2, 0, 0x01000000},
        {"mul24.hi.u32 d, a, b", 0xffffff, 0xffffff, 0, 0xfffffe00},
        {"mad24.hi.s32 d, a, b, c", 0xffffff, 1, 5, 4},
        {"mad24.hi.sat.s32 d, a, b, c", 0x800000, 0x800000, 0x40000000, 0x7fffffff},
        {"div.s32 d, a, b", 0xfffffff9, 2, 0, 0xfffffffd},
        {"rem.s32 d, a, b", 0xfffffff9, 2, 0, 0xffffffff},
        {"div.u16 hd, ha, hb", 0xfff9, 2, 0, 0x7ffc},
        {"div.s64 D, A, B", 0x8000000000000000, UINT64_MAX, 0, 0x8000000000000000},
        {"rem.s64 D, A, B", 0x8000000000000000, UINT64_MAX, 0, 0},
        {"div.u32 d, a, b", 5, 0, 0, 0xffffffff},
        {"sad.s32 d, a, b, c", 0x80000000, 0x7fffffff, 1, 0},
        {"sad.u32 d, a, b, c", 0x80000000, 0x7fffffff, 1, 2},
        {"min.s16 hd, ha, hb", 0x8000, 1, 0, 0x8000},
        {"max.u64 D, A, B", 0x8000000000000000, 1, 0, 0x8000000000000000},
        {"max.s32.relu d, a, b", 0xffffffff, 0xfffffffe, 0, 0},
        {"min.s16x2.relu d, a, b", 0x00058000, 0x00070001, 0, 0x00050000},
        {"max.u16x2 d, a, b", 0x00058000, 0x00070001, 0, 0x00078000},
        {"dp4a.s32.u32 d, a, b, c", 0x80ff0102, 0x01ff0304, 1000, 628},
        {"dp4a.u32.u32 d, a, b, c", 0xffffffff, 0xffffffff, 0, 260100},
        {"dp2a.lo.s32.s32 d, a, b, c", 0xffff0002, 0x010203ff, 0, 0xfffffffb},
        {"dp2a.hi.u32.s32 d, a, b, c", 0xffff0002, 0xff0203ff, 0, 0xffff0005},
    };
    expect_instructions(cases, COUNT_OF(cases));
}

static void carries(NO_STATE) {
    static const InstructionCase cases[] = {
        {"add.cc.u32 e, a, b; addc.u32 d, c, 0", 0xffffffff, 1, 7, 8},
        {"add.cc.s32 e, a, b; addc.s32 d, c, 0", 0x7fffffff, 1, 7, 7},
        {"add.cc.u32 e, a, a; addc.cc.u32 e, b, 0; addc.u32 d, 0, 0", 0x80000000, 0xffffffff, 0, 1},
        {"add.cc.u32 e, a, a; addc.u32 e, 0, 0; addc.u32 d, e, 0", 0x80000000, 0, 0, 2},
        {"sub.cc.u32 e, a, b; subc.u32 d, c, 0", 0, 1, 7, 6},
        {"sub.cc.u32 e, a, b; subc.cc.u32 e, c, c; subc.u32 d, 0, 0", 0, 1, 0xffffffff, 0xffffffff},
        {"sub.cc.u32 e, a, b; addc.u32 d, c, 0", 1, 1, 7, 8},
        {"add.cc.u64 E, A, B; addc.u64 D, C, 0", UINT64_MAX, 1, 7, 8},
        {"mad.lo.cc.u32 e, a, b, c; madc.hi.u32 d, a, b, 0", 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff},
        {"mad.hi.cc.u32 a, a, b, c; addc.u32 d, a, 4", 0xffffffff, 0xffffffff, 2, 5},
    };
    expect_instructions(cases, COUNT_OF(cases));
}

static void bits(NO_STATE) {
    static const InstructionCase cases[] = {
        {"shl.b32 d, a, b", 1, 32, 0, 0},
        {"shl.b64 D, A, b", 1, 0x100, 0, 0},
        {"shr.s32 d, a, b", 0x80000000, 0xffffffff, 0, 0xffffffff},
        {"shr.b16 hd, ha, b", 0x18000, 15, 0, 1},
        {"shr.s16 hd, ha, b", 0x8000, 16, 0, 0xffff},
        {"shr.u64 D, A, b", UINT64_MAX, 64, 0, 0},
        {"shf.l.wrap.b32 d, a, b, c", 0x11223344, 0x55667788, 40, 0x66778811},
        {"shf.l.clamp.b32 d, a, b, c", 0x11223344, 0x55667788, 40, 0x11223344},
        {"shf.r.wrap.b32 d, a, b, c", 0x11223344, 0x55667788, 32, 0x11223344},
        {"shf.r.clamp.b32 d, a, b, c", 0x11223344, 0x55667788, 33, 0x55667788},
        {"cnot.b16 hd, ha", 0x10000, 0, 0, 1},
        {"not.b32 d, a", 0xf, 0, 0, 0xfffffff0},
        {"lop3.b32 d, a, b, c, 0x1e", 0xf0, 0xcc, 0xaa, 0x1e},
        {"lop3.b32 d, a, b, c, 0x01", 0xf0, 0xcc, 0xaa, 0xffffff01},
        {"popc.b32 d, a", UINT64_MAX, 0, 0, 32},
        {"clz.b32 d, a", 0, 0, 0, 32},
        {"clz.b64 d, A", 1, 0, 0, 63},
        {"brev.b32 d, a", 0x12345678, 0, 0, 0x1e6a2c48},
        {"brev.b64 D, A", 3, 0, 0, 0xc000000000000000},
        {"bfind.u32 d, a", 0, 0, 0, 0xffffffff},
        {"bfind.s32 d, a", 0xffffffff, 0, 0, 0xffffffff},
        {"bfind.s32 d, a", 0xfffffeff, 0, 0, 8},
        {"bfind.shiftamt.u64 d, A", 0x100, 0, 0, 55},
        {"bfind.shiftamt.u32 d, a", 0, 0, 0, 0xffffffff},
        {"fns.b32 d, a, b, c", 0xaaaaaaaa, 2, 1, 3},
        {"fns.b32 d, a, b, c", 0xaaaaaaaa, 2, 0xffffffff, 1},
        {"fns.b32 d, a, b, c", 0xaaaaaaaa, 2, 0, 0xffffffff},
        {"fns.b32 d, a, b, c", 0xaaaaaaaa, 29, 3, 0xffffffff},
        {"bfe.s32 d, a, b, c", 0x00800000, 16, 8, 0xffffff80},
        {"bfe.s32 d, a, b, c", 0xffffffff, 3, 0, 0},
        {"bfe.s32 d, a, b, c", 0x80000000, 40, 1, 0xffffffff},
        {"bfe.u32 d, a, b, c", 0xf0000000, 28, 8, 0xf},
        {"bfe.u32 d, a, b, c", 0xabcd, 0x104, 0x108, 0xbc},
        {"bfe.s64 D, A, b, c", 0x8000000000000000, 60, 200, 0xfffffffffffffff8},
        {"bfi.b32 d, a, b, c, 8", 0xff, 0, 28, 0xf0000000},
        {"bfi.b32 d, a, b, c, 8", 0xff, 5, 32, 5},
        {"bfi.b64 D, A, B, c, 0", 0xff, 5, 0, 5},
        {"szext.clamp.s32 d, a, b", 0x80, 8, 0, 0xffffff80},
        {"szext.clamp.u32 d, a, b", 0xffffffff, 32, 0, 0xffffffff},
        {"szext.wrap.s32 d, a, b", 0xffffffff, 32, 0, 0},
        {"bmsk.wrap.b32 d, a, b", 33, 34, 0, 6},
        {"bmsk.clamp.b32 d, a, b", 4, 40, 0, 0xfffffff0},
        {"bmsk.clamp.b32 d, a, b", 32, 1, 0, 0},
        {"prmt.b32 d, a, b, c", 0x83828180, 0x07060504, 0xffff8c17, 0xff008107},
        {"prmt.b32.f4e d, a, b, c", 0x13121110, 0x17161514, 7, 0x16151413},
        {"prmt.b32.b4e d, a, b, c", 0x13121110, 0x17161514, 1, 0x16171011},
        {"prmt.b32.rc8 d, a, b, c", 0x13121110, 0x17161514, 2, 0x12121212},
        {"prmt.b32.ecl d, a, b, c", 0x13121110, 0x17161514, 1, 0x13121111},
        {"prmt.b32.ecr d, a, b, c", 0x13121110, 0x17161514, 2, 0x12121110},
        {"prmt.b32.rc16 d, a, b, c", 0x13121110, 0x17161514, 3, 0x13121312},
    };
    expect_instructions(cases, COUNT_OF(cases));
}

static void comparisons(NO_STATE) {
    static const InstructionCase cases[] = {
        {"setp.lt.s16 p, ha, hb", 0x8000, 0, 0, 1},
        {"setp.lo.u32 p, a, b", 0x80000000, 0, 0, 0},
        {"setp.hs.u64 p, A, B", 0x8000000000000000, 1, 0, 1},
        {"setp.eq.b32 p, a, b", 0x100000005, 5, 0, 1},
        {"setp.le.s64 q|p, A, B", 1, 0, 0, 1},
        {"setp.ne.b32 r, c, 0; setp.gt.xor.s32 p, a, b, !r", 1, 0, 0, 0},
        {"setp.ne.b32 r, c, 0; setp.gt.or.s32 q|p, a, b, r", 1, 0, 1, 1},
        {"setp.eq.b32 q, c, 0; @q setp.gt.s32 q|p, a, b", 0, 1, 0, 1},
        {"set.lt.u32.s32 d, a, b", 0xffffffff, 0, 0, 0xffffffff},
        {"set.ge.f32.u32 d, a, b", 0xffffffff, 0, 0, 0x3f800000},
        {"slct.u32.s32 d, a, b, c", 7, 8, 0, 7},
        {"slct.u32.s32 d, a, b, c", 7, 8, 0x80000000, 8},
        {"slct.u32.f32 d, a, b, c", 7, 8, 0x80000000, 7},
        {"setp.eq.b32 q, a, b; @!q mov.b32 d, 9", 1, 1, 0, 0},
    };
    expect_instructions(cases, COUNT_OF(cases));
}

static void conversions(NO_STATE) {
    static const InstructionCase cases[] = {
        {"cvt.s32.s8 d, a", 0x180, 0, 0, 0xffffff80},
        {"cvt.u64.s32 D, a", 0x80000000, 0, 0, 0xffffffff80000000},
        {"cvt.s64.u16 D, a", 0x18000, 0, 0, 0x8000},
        {"cvt.s8.u32 d, a", 0x180, 0, 0, 0xffffff80},
        {"cvt.u8.s32 hd, a", 0xffffff80, 0, 0, 0x80},
        {"cvt.sat.s8.u32 d, a", 0x80000000, 0, 0, 0x7f},
        {"cvt.sat.u32.s64 d, A", UINT64_MAX, 0, 0, 0},
        {"cvt.sat.s64.u64 D, A", UINT64_MAX, 0, 0, 0x7fffffffffffffff},
        {"cvt.pack.sat.s16.s32 d, a, b", 0x12345, 0xfff00000, 0, 0x7fff8000},
        {"cvt.pack.sat.u8.s32.b32 d, a, b, c", 0xffffffff, 300, 0x12345678, 0x567800ff},
        {"cvt.pack.sat.s4.s32.b32 d, a, b, c", 9, 0xfffffff0, 0x12345678, 0x34567878},
        {"mov.b64 D, {a, b}", 1, 2, 0, 0x200000001},
        {"mov.b64 D, {ha, hb, hc, ha}", 0x10001, 2, 3, 0x0001000300020001},
        {"mov.b32 {_, hd}, a", 0x12345678, 0, 0, 0x1234},
        {"{ .reg .b32 d; mov.b32 d, 5; mov.b32 e, d; } add.s32 d, d, e", 0, 0, 0, 5},
    };
    expect_instructions(cases, COUNT_OF(cases));
}

static void video(NO_STATE) {
    static const InstructionCase cases[] = {
        {"vadd.s32.u32.s32.sat d, a, b", 0xffffffff, 0xffffffff, 0, 0x7fffffff},
        {"vsub.u32.u32.u32.sat d, a.b1, b.h1", 0x0100, 0x00020000, 0, 0},
        {"vadd.s32.s32.s32.sat d.b1, a.b0, b.b0, c", 0x80, 0xff, 0x11223344, 0x11228044},
        {"vabsdiff.u32.s32.s32.add d, a, b, c", 0x80000000, 0x7fffffff, 2, 1},
        {"vmin.s32.u32.s32.max d, a.h0, b.h0, c", 0xffff, 0xfffe, 0xffffff00, 0xfffffffe},
        {"vmax.u32.u32.u32.min d, a, b, c", 1, 2, 0xffffffff, 2},
        {"vshl.u32.u32.u32.wrap d, a.b0, b", 0x181, 33, 0, 0x102},
        {"vshr.s32.s32.u32.clamp d, a, b", 0x80000000, 40, 0, 0xffffffff},
        {"vset.s32.u32.lt d, a, b", 0xffffffff, 0xffffffff, 0, 1},
        {"vset.u32.u32.eq.add d, a.b3, b.b0, c", 0x07000000, 7, 9, 10},
        {"vmad.u32.u32.u32.po.shr7 d, a.b0, b.b0, c", 0xff, 0xff, 126, 509},
        {"vmad.s32.s32.u32.sat d, a, b, -c", 0x80000000, 1, 1, 0x80000000},
        {"vmad.s32.s32.s32 d, -a.h0, b.h1, c", 0xfffe, 0x00030000, 1, 7},
        {"vadd2.s32.s32.s32.sat d, a, b, c", 0x7fff8000, 0x0001ffff, 0, 0x7fff8000},
        {"vsub2.u32.u32.u32 d.h1, a.h01, b.h22, c", 0x00010009, 2, 0xaaaabbbb, 0x0007bbbb},
        {"vavrg2.s32.s32.s32 d, a, b, c", 0x0001ffff, 0x0002fffe, 0, 0x0002fffe},
        {"vabsdiff4.u32.u32.u32.add d, a, b, c", 0x00ff0102, 0xff000201, 1, 513},
        {"vmin4.s32.s32.u32 d.b20, a.b0123, b.b4444, c", 0x80017f05, 3, 0xaabbccdd, 0xaa03cc80},
        {"vset4.s32.s32.ge d, a, b, c", 0x807f0001, 0x7f800002, 0, 0x00010100},
    };
    expect_instructions(cases, COUNT_OF(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic),  cmocka_unit_test(carries),     cmocka_unit_test(bits),
        cmocka_unit_test(comparisons), cmocka_unit_test(conversions), cmocka_unit_test(video),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
