// The C++ types __half and __nv_bfloat16. NVRTC comes without their headers, so for it a kernel defines what
// it uses of them, with the instructions that the headers use.
#include "gen/dialect/cuda_halves.h"

// Of the type T, its name N in functions, and its name P in PTX.
static const char *const definitions[] = {
    "#define HALF_ASM(T, text, ...) { T r; asm(text : \"=h\"(r.x) : __VA_ARGS__); return r; }",
    "#define HALF_1(T, f, op) __device__ inline T f(T a) HALF_ASM(T, op \" %0, %1;\", \"h\"(a.x))",
    "#define HALF_2(T, f, op) __device__ inline T f(T a, T b) HALF_ASM(T, op \" %0, %1, %2;\", \"h\"(a.x), "
    "\"h\"(b.x))",
    "#define HALF_OF(T, f, op) __device__ inline T f(float a) HALF_ASM(T, op \".f32 %0, %1;\", \"f\"(a))",
    "#define HALF_TYPE(T, N, P) \\",
    "  struct T { unsigned short x; __device__ operator float() const { float r; "
    "asm(\"cvt.f32.\" P \" %0, %1;\" : \"=f\"(r) : \"h\"(x)); return r; } }; \\",
    "  __device__ inline T __ushort_as_##N(unsigned short x) { return T{x}; } \\",
    "  __device__ inline unsigned short __##N##_as_ushort(T a) { return a.x; } \\",
    "  __device__ inline T __hfma(T a, T b, T c) "
    "HALF_ASM(T, \"fma.rn.\" P \" %0, %1, %2, %3;\", \"h\"(a.x), \"h\"(b.x), \"h\"(c.x)) \\",
    "  HALF_1(T, operator-, \"neg.\" P) HALF_1(T, __habs, \"abs.\" P) HALF_2(T, __hmin, \"min.\" P) \\",
    "  HALF_2(T, __hadd_rn, \"add.rn.\" P) HALF_2(T, __hsub_rn, \"sub.rn.\" P) "
    "HALF_2(T, __hmul_rn, \"mul.rn.\" P) \\",
    "  HALF_OF(T, __float2##N##_rn, \"cvt.rn.\" P) HALF_OF(T, __float2##N##_rz, \"cvt.rz.\" P) \\",
    "  HALF_OF(T, __float2##N##_rd, \"cvt.rm.\" P) HALF_OF(T, __float2##N##_ru, \"cvt.rp.\" P)",
};

static bool uses_any(const Printer *printer, OpId first, OpId last) {
    while (first < last && !printer->results_used[first])
        first++;
    return printer->results_used[first];
}

void cuda_define_halves(Printer *printer) {
    bool f16 = uses_any(printer, OP_CXX_F16_BINARY, OP_CXX_F16_TO_FLOAT);
    bool bf16 = uses_any(printer, OP_CXX_BF16_BINARY, OP_CXX_BF16_TO_FLOAT);
    if (!f16 && !bf16)
        return;
    printer_line(printer, "#ifdef __CUDACC_RTC__");
    for (size_t i = 0; i < COUNT_OF(definitions); i++)
        printer_line(printer, "%s", definitions[i]);
    if (f16)
        printer_line(printer, "HALF_TYPE(__half, half, \"f16\")");
    if (bf16)
        printer_line(printer, "HALF_TYPE(__nv_bfloat16, bfloat16, \"bf16\")");
    printer_line(printer, "#else");
    if (f16)
        printer_line(printer, "#include <cuda_fp16.h>");
    if (bf16)
        printer_line(printer, "#include <cuda_bf16.h>");
    printer_line(printer, "#endif");
}
