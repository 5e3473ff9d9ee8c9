// Intel optimiser: a loop beside a barrier hangs the kernel.
//
//     cc -o repro repro.c -lOpenCL && ./repro
//
// Exit status: 1 if the bug shows, 0 if it does not, 3 if the test cannot run here.
// `./repro 'OPTIONS'` compiles the kernel with other options. In the environment:
//     REPRO_PLATFORM    a part of the name of the OpenCL platform to test
//     REPRO_TIME_LIMIT  the seconds after which it counts as a hang
//     REPRO_NO_FORK     if set, all runs in one process, as a debugger likes
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const char SOURCE[] =
    "// block: 128\n"
    "// in: 0 0 37 3220 0 7 7ffffffe 1 1 0 0 8 ffe00000 2 2 1 0 3 0 3 80000000 2 0 1 0 4 12 0 0 1\n"
    "// in: ffffffff 5 0 14 0 1 0 6 1 24 0 8 ffff8000 7 0 3 0 1 80000000 8 0 2 0 1 566fbb44 9 0 2\n"
    "// in: 0 1 80000000 a 62aa11a8 1 0 1 0 b 10000 0 0 1 0 c 2 1 0 3 ffffff00 d 2 fffffffd 0 6 0\n"
    "// in: e 29 0 0 5 ffffffff f ffffff00 0 0 1 0 10 ffffffff 3a 0 5 80000000 11 100 ffffffff 0 1\n"
    "// in: ffffffff 12 1 fffffffe 0 6 0 13 1 ffff8e49 0 5 a7e39ab5 14 eb135a6e 3ffe 0 8 0 15 0 2a\n"
    "// in: 0 1 ffffffff 16 ffff8000 1b 0 1 0 17 1 ffff8000 0 6 80000000 18 14c0a315 0 0 6 0 19 ffffffff\n"
    "// in: ffffff7e 0 7 2fffc 1a f0000000 ffffb9c8 0 1 0 1b 80000000 ffff9d33 0 1 ffffffff 1c ffff8000\n"
    "// in: fffffffc 0 1 ffffffff 1d 0 ffff8000 0 1 f1e42d9e 1e 3ffff ffffffff 0 5 8000 1f 17ffffd\n"
    "// in: fffffffc 0 4 fffffffe 20 cc42facb 1 0 1 ff7865f6 21 d3a546f6 0 0 1 80000000 22 2 1 0 7\n"
    "// in: fffc0000 23 0 fffffffe 0 1 0 24 100002 0 0 6 1f2400b6 25 ffffffff 0 0 4 ffffffff 26 ffffffc0\n"
    "// in: 0 0 1 8000000 27 2eb8e158 0 0 5 0 28 1 ffffae2f 0 1 ffffffff 29 80000000 0 0 1 808081fc\n"
    "// in: 2a fffffffc fffffffd 0 1 2000000 2b 0 fffffffe 0 1 0 2c 7bd743bb fffff000 0 5 7ff 2d 2\n"
    "// in: 7 0 5 380000 2e 3 0 0 7 80000000 2f fffffffc ffffffff 0 1 ffffffff 30 0 0 0 1 0 31 3 ffffffff\n"
    "// in: 0 7 fffffffe 32 56ee7fff 0 0 4 0 33 1 0 0 2 ffffffff 34 ffffffff 2 0 8 efb95cc2 35 fffffffd\n"
    "// in: 2 0 5 0 36 0 fffffffc 0 1 4e00080 37 0 3 0 1 8506007f 38 1 ffffffff 0 7 e3472a01 39 1ffffff\n"
    "// in: 10ad 0 4 ffffffff 3a ffff 1502 0 6 ffffffff 3b fffffc00 ffffffff 0 1 fc000000 3c 3 fffffffe\n"
    "// in: 0 1 ffffffff 3d ffffffff ffffffff 0 2 0 3e 0 0 0 1 0 3f 1 ffffffff 0 3 90029238 40 3 ffffffff\n"
    "// in: 0 6 0 41 440a2470 fffff18e 0 1 0 42 c27e178 31 0 1 ffffffff 43 ffff0000 2 0 1 8000fffc\n"
    "// in: 44 fffffffc 0 0 5 3edc9b17 45 284ff2d 261a 0 7 ffffff 46 2ff1e9f 0 0 5 805b4080 47 c0000000\n"
    "// in: 1 0 1 0 48 80 fffffffe 0 1 0 49 ffffffff 73c7 0 7 80000000 4a 0 ffffffff 0 1 ffffffff\n"
    "// in: 4b 1ffff ffffd626 0 3 ffffffc0 4c 2 0 0 3 0 4d 8000 ffffffff 0 1 0 4e ffffffff 29 0 8\n"
    "// in: 80000000 4f 0 2 0 1 ffffffff 50 0 0 0 1 0 51 17 ffff869e 0 2 0 52 0 0 0 1 9d6c1305 53\n"
    "// in: 0 0 0 1 80000000 54 ffffffff 3 0 4 ff 55 0 fffffeff 0 1 7fffffff 56 0 ffffa814 0 1 ffffffff\n"
    "// in: 57 80000001 1 0 5 fb03bafe 58 0 11 0 1 0 59 3 ffffd90a 0 4 7fe0003 5a c2fa7baa 0 0 3 3ffe5f4\n"
    "// in: 5b 7ffe fffffffc 0 4 80000000 5c ffffffff ffffffff 0 2 ffffffff 5d 3f118102 0 0 5 0 5e\n"
    "// in: 7fff 2 0 5 80000000 5f fcfdfe00 4000 0 1 0 60 913abe40 ffffffff 0 1 0 61 3 20fd 0 8 0\n"
    "// in: 62 ffffffff 37 0 4 ffffffff 63 80000000 0 0 1 0 64 100 ffff88b4 0 1 10000 65 20000000\n"
    "// in: ffffa45d 0 1 ffffffff 66 ffffffff 0 0 6 484a00c 67 787ec55a 3 0 1 80000000 68 10038 ffff8001\n"
    "// in: 0 1 0 69 ffe00000 e 0 1 ffffffff 6a 2d6003bc 2c 0 5 80000000 6b 7fffffff fffffffe 0 7\n"
    "// in: 4d01d656 6c fffffffd 0 0 7 4d0bebc4 6d ffffffff 1 0 7 b841ef5f 6e ffffffff 0 0 3 80000000\n"
    "// in: 6f 2 ffff82ed 0 1 80 70 fffc0000 7fff 0 1 42a8001 71 5b24f1ea 0 0 2 0 72 0 0 0 1 80000000\n"
    "// in: 73 210003 52 0 2 7fffffff 74 29 0 0 2 0 75 3f 1 0 5 7fffffff 76 2 0 0 4 7ffffff 77 0 0\n"
    "// in: 0 1 39b7de88 78 80000000 35 0 1 0 79 1ffff 0 0 2 eb683be8 7a 80378b1 ffffb40c 0 3 ffffffff\n"
    "// in: 7b f8828419 fffffffe 0 4 0 7c af7dba94 100 0 5 0 7d 0 ffffd8ce 0 1 3fffc 7e 0 2 0 1 f8000000\n"
    "// in: 7f 2 0 0 4\n"
    "// expect: 0 0 0 7ffffffe 0 ffe00000 0 0 0 0 0 ffffffff 0 0 0 ffff8000 0 80000000 0 566fbb44\n"
    "// expect: 0 80000000 0 0 0 0 0 ffffff00 0 0 0 ffffffff 0 0 0 80000000 0 ffffffff 0 0 0 a7e39ab5\n"
    "// expect: 0 0 0 ffffffff 0 0 0 80000000 0 0 0 2fffc 0 0 0 ffffffff 0 ffffffff 0 f1e42d9e 0 8000\n"
    "// expect: 0 fffffffe 0 ff7865f6 0 80000000 0 fffc0000 0 0 0 1f2400b6 0 ffffffff 0 8000000 0\n"
    "// expect: 0 0 ffffffff 0 808081fc 0 2000000 0 0 0 7ff 0 380000 0 80000000 0 ffffffff 0 0 0 fffffffe\n"
    "// expect: 0 0 0 ffffffff 0 efb95cc2 0 0 0 4e00080 0 8506007f 0 e3472a01 0 ffffffff 0 ffffffff\n"
    "// expect: 0 fc000000 0 ffffffff 0 0 0 0 0 90029238 0 0 0 0 0 ffffffff 0 8000fffc 0 3edc9b17\n"
    "// expect: 0 ffffff 0 805b4080 0 0 0 0 0 80000000 0 ffffffff 0 ffffffc0 0 0 0 0 0 80000000 0\n"
    "// expect: ffffffff 0 0 0 0 0 9d6c1305 0 80000000 0 ff 0 7fffffff 0 ffffffff 0 fb03bafe 0 0 0\n"
    "// expect: 7fe0003 0 3ffe5f4 0 80000000 0 ffffffff 0 0 0 80000000 0 0 0 0 0 0 0 ffffffff 0 0\n"
    "// expect: 0 10000 0 ffffffff 0 484a00c 0 80000000 0 0 0 ffffffff 0 80000000 0 4d01d656 0 4d0bebc4\n"
    "// expect: 0 b841ef5f 0 80000000 0 80 0 42a8001 0 0 0 80000000 0 7fffffff 0 0 0 7fffffff 0 7ffffff\n"
    "// expect: 0 39b7de88 0 0 0 eb683be8 0 ffffffff 0 0 0 0 0 3fffc 0 f8000000\n"
    "typedef struct {\n"
    "    uint m0;\n"
    "} S0;\n"
    "\n"
    "typedef struct {\n"
    "    ulong m0;\n"
    "    S0 m1;\n"
    "} S1;\n"
    "\n"
    "kernel void k(global const uint *in, global uint *out) {\n"
    "    local S1 s0[128];\n"
    "    uint t = get_local_id(0);\n"
    "    ulong v0 = (ulong)in[t * 6];\n"
    "    s0[in[t * 6 + 1]].m1.m0 = in[t * 6 + 2];\n"
    "    switch ((int)mul_hi((short)in[t * 6 + 3], (short)0)) {\n"
    "    case 2:\n"
    "        out[t * 2] = (uint)mul_hi((long)s0[t].m0, (long)in[4]);\n"
    "    }\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    for (uint i0 = 1; i0 <= in[t * 6 + 5]; i0 <<= 1) {\n"
    "    }\n"
    "    out[t * 2 + 1] = (uint)v0;\n"
    "}\n";

static const char OPTIONS[] = "";
static const char VERSION[] = "2026.22.10.0.01";
static const char PLATFORM[] = "Intel(R) OpenCL";
static const char DEVICE[] = "AMD EPYC";
enum { FAILS_TO_COMPILE = 0, HANG_SECONDS = 11, USES_TEXTURE = 0 };
enum { IN_WORDS = 768, OUT_WORDS = 256 };
static const unsigned BLOCK[3] = {128, 1, 1}, GRID[3] = {1, 1, 1};
static const unsigned INPUT[IN_WORDS] = {
    0x00000000, 0x00000000, 0x00000037, 0x00003220, 0x00000000, 0x00000007, 0x7ffffffe, 0x00000001,
    0x00000001, 0x00000000, 0x00000000, 0x00000008, 0xffe00000, 0x00000002, 0x00000002, 0x00000001,
    0x00000000, 0x00000003, 0x00000000, 0x00000003, 0x80000000, 0x00000002, 0x00000000, 0x00000001,
    0x00000000, 0x00000004, 0x00000012, 0x00000000, 0x00000000, 0x00000001, 0xffffffff, 0x00000005,
    0x00000000, 0x00000014, 0x00000000, 0x00000001, 0x00000000, 0x00000006, 0x00000001, 0x00000024,
    0x00000000, 0x00000008, 0xffff8000, 0x00000007, 0x00000000, 0x00000003, 0x00000000, 0x00000001,
    0x80000000, 0x00000008, 0x00000000, 0x00000002, 0x00000000, 0x00000001, 0x566fbb44, 0x00000009,
    0x00000000, 0x00000002, 0x00000000, 0x00000001, 0x80000000, 0x0000000a, 0x62aa11a8, 0x00000001,
    0x00000000, 0x00000001, 0x00000000, 0x0000000b, 0x00010000, 0x00000000, 0x00000000, 0x00000001,
    0x00000000, 0x0000000c, 0x00000002, 0x00000001, 0x00000000, 0x00000003, 0xffffff00, 0x0000000d,
    0x00000002, 0xfffffffd, 0x00000000, 0x00000006, 0x00000000, 0x0000000e, 0x00000029, 0x00000000,
    0x00000000, 0x00000005, 0xffffffff, 0x0000000f, 0xffffff00, 0x00000000, 0x00000000, 0x00000001,
    0x00000000, 0x00000010, 0xffffffff, 0x0000003a, 0x00000000, 0x00000005, 0x80000000, 0x00000011,
    0x00000100, 0xffffffff, 0x00000000, 0x00000001, 0xffffffff, 0x00000012, 0x00000001, 0xfffffffe,
    0x00000000, 0x00000006, 0x00000000, 0x00000013, 0x00000001, 0xffff8e49, 0x00000000, 0x00000005,
    0xa7e39ab5, 0x00000014, 0xeb135a6e, 0x00003ffe, 0x00000000, 0x00000008, 0x00000000, 0x00000015,
    0x00000000, 0x0000002a, 0x00000000, 0x00000001, 0xffffffff, 0x00000016, 0xffff8000, 0x0000001b,
    0x00000000, 0x00000001, 0x00000000, 0x00000017, 0x00000001, 0xffff8000, 0x00000000, 0x00000006,
    0x80000000, 0x00000018, 0x14c0a315, 0x00000000, 0x00000000, 0x00000006, 0x00000000, 0x00000019,
    0xffffffff, 0xffffff7e, 0x00000000, 0x00000007, 0x0002fffc, 0x0000001a, 0xf0000000, 0xffffb9c8,
    0x00000000, 0x00000001, 0x00000000, 0x0000001b, 0x80000000, 0xffff9d33, 0x00000000, 0x00000001,
    0xffffffff, 0x0000001c, 0xffff8000, 0xfffffffc, 0x00000000, 0x00000001, 0xffffffff, 0x0000001d,
    0x00000000, 0xffff8000, 0x00000000, 0x00000001, 0xf1e42d9e, 0x0000001e, 0x0003ffff, 0xffffffff,
    0x00000000, 0x00000005, 0x00008000, 0x0000001f, 0x017ffffd, 0xfffffffc, 0x00000000, 0x00000004,
    0xfffffffe, 0x00000020, 0xcc42facb, 0x00000001, 0x00000000, 0x00000001, 0xff7865f6, 0x00000021,
    0xd3a546f6, 0x00000000, 0x00000000, 0x00000001, 0x80000000, 0x00000022, 0x00000002, 0x00000001,
    0x00000000, 0x00000007, 0xfffc0000, 0x00000023, 0x00000000, 0xfffffffe, 0x00000000, 0x00000001,
    0x00000000, 0x00000024, 0x00100002, 0x00000000, 0x00000000, 0x00000006, 0x1f2400b6, 0x00000025,
    0xffffffff, 0x00000000, 0x00000000, 0x00000004, 0xffffffff, 0x00000026, 0xffffffc0, 0x00000000,
    0x00000000, 0x00000001, 0x08000000, 0x00000027, 0x2eb8e158, 0x00000000, 0x00000000, 0x00000005,
    0x00000000, 0x00000028, 0x00000001, 0xffffae2f, 0x00000000, 0x00000001, 0xffffffff, 0x00000029,
    0x80000000, 0x00000000, 0x00000000, 0x00000001, 0x808081fc, 0x0000002a, 0xfffffffc, 0xfffffffd,
    0x00000000, 0x00000001, 0x02000000, 0x0000002b, 0x00000000, 0xfffffffe, 0x00000000, 0x00000001,
    0x00000000, 0x0000002c, 0x7bd743bb, 0xfffff000, 0x00000000, 0x00000005, 0x000007ff, 0x0000002d,
    0x00000002, 0x00000007, 0x00000000, 0x00000005, 0x00380000, 0x0000002e, 0x00000003, 0x00000000,
    0x00000000, 0x00000007, 0x80000000, 0x0000002f, 0xfffffffc, 0xffffffff, 0x00000000, 0x00000001,
    0xffffffff, 0x00000030, 0x00000000, 0x00000000, 0x00000000, 0x00000001, 0x00000000, 0x00000031,
    0x00000003, 0xffffffff, 0x00000000, 0x00000007, 0xfffffffe, 0x00000032, 0x56ee7fff, 0x00000000,
    0x00000000, 0x00000004, 0x00000000, 0x00000033, 0x00000001, 0x00000000, 0x00000000, 0x00000002,
    0xffffffff, 0x00000034, 0xffffffff, 0x00000002, 0x00000000, 0x00000008, 0xefb95cc2, 0x00000035,
    0xfffffffd, 0x00000002, 0x00000000, 0x00000005, 0x00000000, 0x00000036, 0x00000000, 0xfffffffc,
    0x00000000, 0x00000001, 0x04e00080, 0x00000037, 0x00000000, 0x00000003, 0x00000000, 0x00000001,
    0x8506007f, 0x00000038, 0x00000001, 0xffffffff, 0x00000000, 0x00000007, 0xe3472a01, 0x00000039,
    0x01ffffff, 0x000010ad, 0x00000000, 0x00000004, 0xffffffff, 0x0000003a, 0x0000ffff, 0x00001502,
    0x00000000, 0x00000006, 0xffffffff, 0x0000003b, 0xfffffc00, 0xffffffff, 0x00000000, 0x00000001,
    0xfc000000, 0x0000003c, 0x00000003, 0xfffffffe, 0x00000000, 0x00000001, 0xffffffff, 0x0000003d,
    0xffffffff, 0xffffffff, 0x00000000, 0x00000002, 0x00000000, 0x0000003e, 0x00000000, 0x00000000,
    0x00000000, 0x00000001, 0x00000000, 0x0000003f, 0x00000001, 0xffffffff, 0x00000000, 0x00000003,
    0x90029238, 0x00000040, 0x00000003, 0xffffffff, 0x00000000, 0x00000006, 0x00000000, 0x00000041,
    0x440a2470, 0xfffff18e, 0x00000000, 0x00000001, 0x00000000, 0x00000042, 0x0c27e178, 0x00000031,
    0x00000000, 0x00000001, 0xffffffff, 0x00000043, 0xffff0000, 0x00000002, 0x00000000, 0x00000001,
    0x8000fffc, 0x00000044, 0xfffffffc, 0x00000000, 0x00000000, 0x00000005, 0x3edc9b17, 0x00000045,
    0x0284ff2d, 0x0000261a, 0x00000000, 0x00000007, 0x00ffffff, 0x00000046, 0x02ff1e9f, 0x00000000,
    0x00000000, 0x00000005, 0x805b4080, 0x00000047, 0xc0000000, 0x00000001, 0x00000000, 0x00000001,
    0x00000000, 0x00000048, 0x00000080, 0xfffffffe, 0x00000000, 0x00000001, 0x00000000, 0x00000049,
    0xffffffff, 0x000073c7, 0x00000000, 0x00000007, 0x80000000, 0x0000004a, 0x00000000, 0xffffffff,
    0x00000000, 0x00000001, 0xffffffff, 0x0000004b, 0x0001ffff, 0xffffd626, 0x00000000, 0x00000003,
    0xffffffc0, 0x0000004c, 0x00000002, 0x00000000, 0x00000000, 0x00000003, 0x00000000, 0x0000004d,
    0x00008000, 0xffffffff, 0x00000000, 0x00000001, 0x00000000, 0x0000004e, 0xffffffff, 0x00000029,
    0x00000000, 0x00000008, 0x80000000, 0x0000004f, 0x00000000, 0x00000002, 0x00000000, 0x00000001,
    0xffffffff, 0x00000050, 0x00000000, 0x00000000, 0x00000000, 0x00000001, 0x00000000, 0x00000051,
    0x00000017, 0xffff869e, 0x00000000, 0x00000002, 0x00000000, 0x00000052, 0x00000000, 0x00000000,
    0x00000000, 0x00000001, 0x9d6c1305, 0x00000053, 0x00000000, 0x00000000, 0x00000000, 0x00000001,
    0x80000000, 0x00000054, 0xffffffff, 0x00000003, 0x00000000, 0x00000004, 0x000000ff, 0x00000055,
    0x00000000, 0xfffffeff, 0x00000000, 0x00000001, 0x7fffffff, 0x00000056, 0x00000000, 0xffffa814,
    0x00000000, 0x00000001, 0xffffffff, 0x00000057, 0x80000001, 0x00000001, 0x00000000, 0x00000005,
    0xfb03bafe, 0x00000058, 0x00000000, 0x00000011, 0x00000000, 0x00000001, 0x00000000, 0x00000059,
    0x00000003, 0xffffd90a, 0x00000000, 0x00000004, 0x07fe0003, 0x0000005a, 0xc2fa7baa, 0x00000000,
    0x00000000, 0x00000003, 0x03ffe5f4, 0x0000005b, 0x00007ffe, 0xfffffffc, 0x00000000, 0x00000004,
    0x80000000, 0x0000005c, 0xffffffff, 0xffffffff, 0x00000000, 0x00000002, 0xffffffff, 0x0000005d,
    0x3f118102, 0x00000000, 0x00000000, 0x00000005, 0x00000000, 0x0000005e, 0x00007fff, 0x00000002,
    0x00000000, 0x00000005, 0x80000000, 0x0000005f, 0xfcfdfe00, 0x00004000, 0x00000000, 0x00000001,
    0x00000000, 0x00000060, 0x913abe40, 0xffffffff, 0x00000000, 0x00000001, 0x00000000, 0x00000061,
    0x00000003, 0x000020fd, 0x00000000, 0x00000008, 0x00000000, 0x00000062, 0xffffffff, 0x00000037,
    0x00000000, 0x00000004, 0xffffffff, 0x00000063, 0x80000000, 0x00000000, 0x00000000, 0x00000001,
    0x00000000, 0x00000064, 0x00000100, 0xffff88b4, 0x00000000, 0x00000001, 0x00010000, 0x00000065,
    0x20000000, 0xffffa45d, 0x00000000, 0x00000001, 0xffffffff, 0x00000066, 0xffffffff, 0x00000000,
    0x00000000, 0x00000006, 0x0484a00c, 0x00000067, 0x787ec55a, 0x00000003, 0x00000000, 0x00000001,
    0x80000000, 0x00000068, 0x00010038, 0xffff8001, 0x00000000, 0x00000001, 0x00000000, 0x00000069,
    0xffe00000, 0x0000000e, 0x00000000, 0x00000001, 0xffffffff, 0x0000006a, 0x2d6003bc, 0x0000002c,
    0x00000000, 0x00000005, 0x80000000, 0x0000006b, 0x7fffffff, 0xfffffffe, 0x00000000, 0x00000007,
    0x4d01d656, 0x0000006c, 0xfffffffd, 0x00000000, 0x00000000, 0x00000007, 0x4d0bebc4, 0x0000006d,
    0xffffffff, 0x00000001, 0x00000000, 0x00000007, 0xb841ef5f, 0x0000006e, 0xffffffff, 0x00000000,
    0x00000000, 0x00000003, 0x80000000, 0x0000006f, 0x00000002, 0xffff82ed, 0x00000000, 0x00000001,
    0x00000080, 0x00000070, 0xfffc0000, 0x00007fff, 0x00000000, 0x00000001, 0x042a8001, 0x00000071,
    0x5b24f1ea, 0x00000000, 0x00000000, 0x00000002, 0x00000000, 0x00000072, 0x00000000, 0x00000000,
    0x00000000, 0x00000001, 0x80000000, 0x00000073, 0x00210003, 0x00000052, 0x00000000, 0x00000002,
    0x7fffffff, 0x00000074, 0x00000029, 0x00000000, 0x00000000, 0x00000002, 0x00000000, 0x00000075,
    0x0000003f, 0x00000001, 0x00000000, 0x00000005, 0x7fffffff, 0x00000076, 0x00000002, 0x00000000,
    0x00000000, 0x00000004, 0x07ffffff, 0x00000077, 0x00000000, 0x00000000, 0x00000000, 0x00000001,
    0x39b7de88, 0x00000078, 0x80000000, 0x00000035, 0x00000000, 0x00000001, 0x00000000, 0x00000079,
    0x0001ffff, 0x00000000, 0x00000000, 0x00000002, 0xeb683be8, 0x0000007a, 0x080378b1, 0xffffb40c,
    0x00000000, 0x00000003, 0xffffffff, 0x0000007b, 0xf8828419, 0xfffffffe, 0x00000000, 0x00000004,
    0x00000000, 0x0000007c, 0xaf7dba94, 0x00000100, 0x00000000, 0x00000005, 0x00000000, 0x0000007d,
    0x00000000, 0xffffd8ce, 0x00000000, 0x00000001, 0x0003fffc, 0x0000007e, 0x00000000, 0x00000002,
    0x00000000, 0x00000001, 0xf8000000, 0x0000007f, 0x00000002, 0x00000000, 0x00000000, 0x00000004,
};
static const unsigned EXPECTED[OUT_WORDS] = {
    0x00000000, 0x00000000, 0x00000000, 0x7ffffffe, 0x00000000, 0xffe00000, 0x00000000, 0x00000000,
    0x00000000, 0x00000000, 0x00000000, 0xffffffff, 0x00000000, 0x00000000, 0x00000000, 0xffff8000,
    0x00000000, 0x80000000, 0x00000000, 0x566fbb44, 0x00000000, 0x80000000, 0x00000000, 0x00000000,
    0x00000000, 0x00000000, 0x00000000, 0xffffff00, 0x00000000, 0x00000000, 0x00000000, 0xffffffff,
    0x00000000, 0x00000000, 0x00000000, 0x80000000, 0x00000000, 0xffffffff, 0x00000000, 0x00000000,
    0x00000000, 0xa7e39ab5, 0x00000000, 0x00000000, 0x00000000, 0xffffffff, 0x00000000, 0x00000000,
    0x00000000, 0x80000000, 0x00000000, 0x00000000, 0x00000000, 0x0002fffc, 0x00000000, 0x00000000,
    0x00000000, 0xffffffff, 0x00000000, 0xffffffff, 0x00000000, 0xf1e42d9e, 0x00000000, 0x00008000,
    0x00000000, 0xfffffffe, 0x00000000, 0xff7865f6, 0x00000000, 0x80000000, 0x00000000, 0xfffc0000,
    0x00000000, 0x00000000, 0x00000000, 0x1f2400b6, 0x00000000, 0xffffffff, 0x00000000, 0x08000000,
    0x00000000, 0x00000000, 0x00000000, 0xffffffff, 0x00000000, 0x808081fc, 0x00000000, 0x02000000,
    0x00000000, 0x00000000, 0x00000000, 0x000007ff, 0x00000000, 0x00380000, 0x00000000, 0x80000000,
    0x00000000, 0xffffffff, 0x00000000, 0x00000000, 0x00000000, 0xfffffffe, 0x00000000, 0x00000000,
    0x00000000, 0xffffffff, 0x00000000, 0xefb95cc2, 0x00000000, 0x00000000, 0x00000000, 0x04e00080,
    0x00000000, 0x8506007f, 0x00000000, 0xe3472a01, 0x00000000, 0xffffffff, 0x00000000, 0xffffffff,
    0x00000000, 0xfc000000, 0x00000000, 0xffffffff, 0x00000000, 0x00000000, 0x00000000, 0x00000000,
    0x00000000, 0x90029238, 0x00000000, 0x00000000, 0x00000000, 0x00000000, 0x00000000, 0xffffffff,
    0x00000000, 0x8000fffc, 0x00000000, 0x3edc9b17, 0x00000000, 0x00ffffff, 0x00000000, 0x805b4080,
    0x00000000, 0x00000000, 0x00000000, 0x00000000, 0x00000000, 0x80000000, 0x00000000, 0xffffffff,
    0x00000000, 0xffffffc0, 0x00000000, 0x00000000, 0x00000000, 0x00000000, 0x00000000, 0x80000000,
    0x00000000, 0xffffffff, 0x00000000, 0x00000000, 0x00000000, 0x00000000, 0x00000000, 0x9d6c1305,
    0x00000000, 0x80000000, 0x00000000, 0x000000ff, 0x00000000, 0x7fffffff, 0x00000000, 0xffffffff,
    0x00000000, 0xfb03bafe, 0x00000000, 0x00000000, 0x00000000, 0x07fe0003, 0x00000000, 0x03ffe5f4,
    0x00000000, 0x80000000, 0x00000000, 0xffffffff, 0x00000000, 0x00000000, 0x00000000, 0x80000000,
    0x00000000, 0x00000000, 0x00000000, 0x00000000, 0x00000000, 0x00000000, 0x00000000, 0xffffffff,
    0x00000000, 0x00000000, 0x00000000, 0x00010000, 0x00000000, 0xffffffff, 0x00000000, 0x0484a00c,
    0x00000000, 0x80000000, 0x00000000, 0x00000000, 0x00000000, 0xffffffff, 0x00000000, 0x80000000,
    0x00000000, 0x4d01d656, 0x00000000, 0x4d0bebc4, 0x00000000, 0xb841ef5f, 0x00000000, 0x80000000,
    0x00000000, 0x00000080, 0x00000000, 0x042a8001, 0x00000000, 0x00000000, 0x00000000, 0x80000000,
    0x00000000, 0x7fffffff, 0x00000000, 0x00000000, 0x00000000, 0x7fffffff, 0x00000000, 0x07ffffff,
    0x00000000, 0x39b7de88, 0x00000000, 0x00000000, 0x00000000, 0xeb683be8, 0x00000000, 0xffffffff,
    0x00000000, 0x00000000, 0x00000000, 0x00000000, 0x00000000, 0x0003fffc, 0x00000000, 0xf8000000,
};

// ---- The rest is the same for any kernel. ----

enum { PASSED = 0, BUG = 1, CANNOT_RUN = 3 };
enum { STARTING, COMPILING, RUNNING, FINISHED };
enum { GUARD_WORDS = 1024, MOST_SHOWN = 16, PATIENCE_SECONDS = 300 };
#define GUARD 0xa5c3e187u

// How far the child process has got. The parent watches, to tell a crash or a hang.
static volatile int *stage;

// The output, between words that the kernel must leave alone.
static unsigned guarded[GUARD_WORDS + OUT_WORDS + GUARD_WORDS] __attribute__((aligned(4096)));
static unsigned *const output = guarded + GUARD_WORDS;

static void finish(int status, const char *format, ...) __attribute__((noreturn, format(printf, 2, 3)));
static void finish(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("%s: ", status == PASSED ? "PASS" : status == BUG ? "FAIL" : "CANNOT RUN");
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
    fflush(stdout);
    if (stage)
        *stage = FINISHED + status;
    _exit(status);
}

static void compare(void) {
    int wrong = 0;
    for (int i = -GUARD_WORDS; i < OUT_WORDS + GUARD_WORDS; i++)
        if ((i < 0 || i >= OUT_WORDS) && output[i] != GUARD)
            finish(BUG, "the kernel wrote to out[%d], outside its buffer", i);
    for (int i = 0; i < OUT_WORDS; i++)
        if (output[i] != EXPECTED[i] && wrong++ < MOST_SHOWN)
            printf("out[%d] is 0x%08x, expected 0x%08x\n", i, output[i], EXPECTED[i]);
    if (wrong)
        finish(BUG, "%d of %d output words are wrong", wrong, OUT_WORDS);
    finish(PASSED, "all %d output words are right", OUT_WORDS);
}

static void compile_and_run(const char *options);

static void watch(pid_t child) {
    const char *setting = getenv("REPRO_TIME_LIMIT");
    double limit = setting ? atof(setting) : HANG_SECONDS;
    int status = 0, seen = STARTING;
    for (double waited = 0; waitpid(child, &status, WNOHANG) == 0; waited += 0.01) {
        if (*stage != seen)
            waited = 0;
        seen = *stage;
        int is_hang = seen != STARTING && limit > 0;
        if (waited > (is_hang ? limit : (double)PATIENCE_SECONDS)) {
            kill(child, SIGKILL);
            waitpid(child, NULL, 0);
            finish(is_hang ? BUG : CANNOT_RUN, "still %s after %.0f s",
                   seen == STARTING ? "starting" : seen == COMPILING ? "compiling" : "running", waited);
        }
        usleep(10000);
    }
    if (*stage >= FINISHED)
        exit(*stage - FINISHED);
    const char *how = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the library called exit";
    if (*stage == STARTING || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL))
        finish(CANNOT_RUN, "the process ended early (%s)", how);
    finish(BUG, "crashed while %s (%s)", *stage == COMPILING ? "compiling" : "launching or running", how);
}

int main(int argc, char **argv) {
    const char *options = argc > 1 ? argv[1] : OPTIONS;
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc > 2)
        finish(CANNOT_RUN, "usage: %s ['COMPILER OPTIONS']", argv[0]);
    void *shared = mmap(NULL, sizeof *stage, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        finish(CANNOT_RUN, "out of memory");
    stage = (volatile int *)shared;
    for (int i = 0; i < GUARD_WORDS; i++)
        guarded[i] = output[OUT_WORDS + i] = GUARD;
    setenv("CUDA_CACHE_DISABLE", "1", 0);
    printf("Options: %s\n", *options ? options : "(none)");
    pid_t child = getenv("REPRO_NO_FORK") ? 0 : fork();
    if (child < 0)
        finish(CANNOT_RUN, "cannot start a process");
    if (child > 0)
        watch(child);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    compile_and_run(options);
    compare();
}

static void need(cl_int status, const char *what) {
    if (status != CL_SUCCESS)
        finish(CANNOT_RUN, "%s gave OpenCL error %d", what, status);
}

// The device of the named platform that is most like the one where the bug was seen.
static cl_device_id find_device(void) {
    const char *wanted = getenv("REPRO_PLATFORM") ? getenv("REPRO_PLATFORM") : PLATFORM;
    // NVIDIA's library is often installed with no .icd file to name it.
    if (strcasestr(wanted, "nvidia") && !getenv("OCL_ICD_VENDORS") &&
        access("/etc/OpenCL/vendors/nvidia.icd", F_OK) != 0) {
        setenv("OCL_ICD_VENDORS", "libnvidia-opencl.so.1", 0);
        setenv("OCL_ICD_FILENAMES", "libnvidia-opencl.so.1", 0);
    }
    cl_platform_id platforms[32];
    cl_uint platform_count = 0;
    clGetPlatformIDs(32, platforms, &platform_count);
    cl_device_id best = NULL;
    int best_score = -1;
    char chosen[2048] = "";
    for (cl_uint p = 0; p < platform_count && p < 32; p++) {
        char name[256] = "", version[512] = "";
        cl_device_id devices[32];
        cl_uint device_count = 0;
        clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof name, name, NULL);
        clGetPlatformInfo(platforms[p], CL_PLATFORM_VERSION, sizeof version, version, NULL);
        if (strcasestr(name, wanted))
            clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 32, devices, &device_count);
        for (cl_uint d = 0; d < device_count && d < 32; d++) {
            char device[256] = "", driver[256] = "";
            clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof device, device, NULL);
            clGetDeviceInfo(devices[d], CL_DRIVER_VERSION, sizeof driver, driver, NULL);
            int score = 4 * !strcmp(name, wanted) + 2 * !strncmp(driver, VERSION, strlen(VERSION)) +
                        !strcmp(device, DEVICE);
            if (score > best_score) {
                best = devices[d];
                best_score = score;
                snprintf(chosen, sizeof chosen, "Platform: %s, %s\nDevice: %s, driver %s", name, version,
                         device, driver);
            }
        }
    }
    if (!best)
        finish(CANNOT_RUN, "no OpenCL platform named \"%s\" has a device; set OCL_ICD_VENDORS to its .icd "
                           "file, or REPRO_PLATFORM to another name", wanted);
    printf("%s\nThe bug was seen on version %s\n", chosen, VERSION);
    return best;
}

static cl_kernel build(cl_context context, cl_device_id device, const char *options) {
    const char *source = SOURCE;
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    need(status, "clCreateProgramWithSource");
    *stage = COMPILING;
    status = clBuildProgram(program, 1, &device, options, NULL, NULL);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
        static char log[1 << 20];
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
        printf("%s\n", log);
        finish(FAILS_TO_COMPILE ? BUG : CANNOT_RUN, "the compiler rejected the kernel");
    }
    need(status, "clBuildProgram");
    cl_kernel kernel = clCreateKernel(program, "k", &status);
    if (status != CL_SUCCESS && FAILS_TO_COMPILE)
        finish(BUG, "clCreateKernel gave OpenCL error %d", status);
    need(status, "clCreateKernel");
    return kernel;
}

static void pass(cl_kernel kernel, cl_uint position, cl_mem memory) {
    need(memory ? clSetKernelArg(kernel, position, sizeof memory, &memory) : CL_INVALID_MEM_OBJECT,
         "making an argument");
}

// Input word i is channel i % 4 of pixel i / 4.
static cl_mem make_image(cl_context context) {
    static unsigned pixels[(IN_WORDS + 3) / 4][4];
    memcpy(pixels, INPUT, sizeof INPUT);
    cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT32};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = (IN_WORDS + 3) / 4};
    return clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, NULL);
}

static void compile_and_run(const char *options) {
    setenv("POCL_KERNEL_CACHE", "0", 0);
    setenv("NEO_CACHE_PERSISTENT", "0", 0);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 0);
    cl_device_id device = find_device();
    cl_int status;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    need(status, "clCreateContext");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    need(status, "clCreateCommandQueue");
    cl_kernel kernel = build(context, device, options);

    size_t out_size = sizeof guarded - GUARD_WORDS * sizeof *guarded;
    cl_mem out = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, out_size, output, NULL);
    pass(kernel, 0, clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof INPUT, (void *)INPUT, NULL));
    pass(kernel, 1, out);
    if (USES_TEXTURE)
        pass(kernel, 2, make_image(context));
    size_t local[3], global[3];
    cl_uint dimensions = 1;
    for (cl_uint i = 0; i < 3; i++) {
        local[i] = BLOCK[i];
        global[i] = (size_t)BLOCK[i] * GRID[i];
        if (global[i] > 1)
            dimensions = i + 1;
    }
    // Some runtimes make machine code only now, so a compiler's crash or hang can show here too.
    *stage = RUNNING;
    cl_event launch;
    need(clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, 0, NULL, &launch), "the launch");
    status = clFinish(queue);
    // A runtime may tell of a failed launch only through its event.
    if (status == CL_SUCCESS)
        need(clGetEventInfo(launch, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL),
             "clGetEventInfo");
    if (status == CL_SUCCESS)
        status = clEnqueueReadBuffer(queue, out, CL_TRUE, 0, out_size, output, 0, NULL, NULL);
    if (status != CL_SUCCESS)
        finish(status == CL_OUT_OF_HOST_MEMORY || status == CL_MEM_OBJECT_ALLOCATION_FAILURE ? CANNOT_RUN : BUG,
               "the kernel failed with OpenCL error %d", status);
}
