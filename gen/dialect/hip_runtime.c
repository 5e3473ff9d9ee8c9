// A HIP kernel includes HIP's headers where the compiler has them. A bare clang (-nogpuinc) has none, so the
// kernel also defines what it uses of them. It then compiles in a tenth of the time, and a bug report needs
// no ROCm.
#include "gen/dialect/hip.h"

#include "util/text.h"

#include <ctype.h>

#define MACRO(name, text)                                                                                    \
    { #name, "#define " #name text }
#define ATTRIBUTE(name) MACRO(__##name##__, " __attribute__((" #name "))")
#define BUILTIN(name) MACRO(name, " __builtin_" #name)
#define REAL(name) BUILTIN(name), BUILTIN(name##f)
#define FUNCTION(result, name, parameters, value)                                                            \
    { #name, "__device__ inline " result " " #name "(" parameters ") { return " value "; }" }
#define TEMPLATE(result, name, parameters, value)                                                            \
    { #name, "template <class T> __device__ " result " " #name "(" parameters ") { return " value "; }" }
#define BIT_CAST(to, name, from) FUNCTION(to, name, from " a", "__builtin_bit_cast(" to ", a)")
// C++ makes a bool of what the IR has as an int, so no type is deduced from a value as it stands.
#define VALUE "decltype(+*p)"
#define ATOMIC(name, op)                                                                                     \
    TEMPLATE("T", name, "T *p, " VALUE " v", "__atomic_fetch_" #op "(p, v, __ATOMIC_RELAXED)")
#define IDS(name, stem)                                                                                      \
    MACRO(name, " (Ids{__builtin_amdgcn_" stem "_x(), __builtin_amdgcn_" stem "_y(), __builtin_amdgcn_" stem \
                "_z()})")
#define SHUFFLE(name, source)                                                                                \
    TEMPLATE("decltype(+T())", name, "T v, unsigned n, unsigned width", "from_lane(+v, " source ")")
#define PAIR "unsigned a, unsigned b"
#define ULLONG "unsigned long long"

// A definition may use those above it. Before clang 16, HIP is C++11.
static const struct {
    const char *name, *text;
} definitions[] = {
    ATTRIBUTE(global),
    ATTRIBUTE(device),
    ATTRIBUTE(shared),
    ATTRIBUTE(constant),
    ATTRIBUTE(noinline),
    MACRO(__forceinline__, " inline __attribute__((always_inline))"),
    {"Ids", "struct Ids { unsigned x, y, z; };"},
    IDS(threadIdx, "workitem_id"),
    IDS(blockIdx, "workgroup_id"),
    IDS(blockDim, "workgroup_size"),
    MACRO(__syncthreads,
          "() (__builtin_amdgcn_fence(__ATOMIC_RELEASE, \"workgroup\"), __builtin_amdgcn_s_barrier(), "
          "__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, \"workgroup\"))"),
    BUILTIN(memcpy),
    MACRO(assert, "(holds) ((holds) ? (void)0 : __builtin_trap())"),
    {"printf", "extern \"C\" __device__ int printf(const char *, ...);"},
    {"hipTextureObject_t", "typedef const unsigned __attribute__((address_space(4))) *hipTextureObject_t;"},
    {"Texel", "typedef float Texel __attribute__((ext_vector_type(4)));"},
    {"tex1Dfetch", "extern \"C\" __device__ Texel __ockl_image_load_1Db(hipTextureObject_t, int);"},
    {"tex1Dfetch", "template <class T> __device__ T tex1Dfetch(hipTextureObject_t tex, int i) { "
                   "float x = __ockl_image_load_1Db(tex, i).x; return __builtin_bit_cast(T, x); }"},

    BUILTIN(abs),
    BUILTIN(llabs),
    {"min", "template <class A, class B> __device__ auto min(A a, B b) -> decltype(a + b) { return a < b ? a "
            ": b; }"},
    {"max", "template <class A, class B> __device__ auto max(A a, B b) -> decltype(a + b) { return a > b ? a "
            ": b; }"},
    MACRO(__popc, " __builtin_popcount"),
    MACRO(__popcll, " __builtin_popcountll"),
    MACRO(__ffs, " __builtin_ffs"),
    MACRO(__ffsll, " __builtin_ffsll"),
    MACRO(__brev, " __builtin_bitreverse32"),
    MACRO(__brevll, " __builtin_bitreverse64"),
    FUNCTION("int", __clz, "int a", "a ? __builtin_clz(a) : 32"),
    FUNCTION("int", __clzll, "long long a", "a ? __builtin_clzll(a) : 64"),
    FUNCTION("int", __mulhi, "int a, int b", "(long long)a * b >> 32"),
    FUNCTION("unsigned", __umulhi, PAIR, "(" ULLONG ")a * b >> 32"),
    FUNCTION("long long", __mul64hi, "long long a, long long b", "(__int128)a * b >> 64"),
    FUNCTION(ULLONG, __umul64hi, ULLONG " a, " ULLONG " b", "(unsigned __int128)a * b >> 64"),
    FUNCTION("int", __mul24, PAIR, "((int)(a << 8) >> 8) * ((int)(b << 8) >> 8)"),
    FUNCTION("int", __umul24, PAIR, "(a & 0xffffff) * (b & 0xffffff)"),
    FUNCTION("unsigned", __usad, PAIR ", unsigned c", "max(a, b) - min(a, b) + c"),
    FUNCTION("unsigned", __funnelshift_l, PAIR ", unsigned n",
             "n & 31 ? __builtin_amdgcn_alignbit(b, a, -n) : b"),
    FUNCTION("unsigned", __funnelshift_r, PAIR ", unsigned n", "__builtin_amdgcn_alignbit(b, a, n)"),
    FUNCTION("unsigned", __funnelshift_lc, PAIR ", unsigned n", "n < 32 ? __funnelshift_l(a, b, n) : a"),
    FUNCTION("unsigned", __funnelshift_rc, PAIR ", unsigned n", "n < 32 ? __funnelshift_r(a, b, n) : b"),
    FUNCTION(
        "unsigned", __byte_perm, PAIR ", unsigned s",
        "__builtin_amdgcn_perm(b, a, (s & 7) | (s & 0x70) << 4 | (s & 0x700) << 8 | (s & 0x7000) << 12)"),

    BIT_CAST("float", __int_as_float, "int"),
    BIT_CAST("float", __uint_as_float, "unsigned"),
    BIT_CAST("int", __float_as_int, "float"),
    BIT_CAST("unsigned", __float_as_uint, "float"),
    BIT_CAST("double", __longlong_as_double, "long long"),
    BIT_CAST("long long", __double_as_longlong, "double"),
    REAL(sqrt),
    REAL(fma),
    REAL(fabs),
    REAL(floor),
    REAL(ceil),
    REAL(trunc),
    REAL(rint),
    REAL(round),
    REAL(fmin),
    REAL(fmax),
    REAL(copysign),
    BUILTIN(isnan),
    BUILTIN(isinf),
    BUILTIN(isfinite),

    ATOMIC(atomicAdd, add),
    ATOMIC(atomicSub, sub),
    ATOMIC(atomicAnd, and),
    ATOMIC(atomicOr, or),
    ATOMIC(atomicXor, xor),
    ATOMIC(atomicMin, min),
    ATOMIC(atomicMax, max),
    TEMPLATE("T", atomicExch, "T *p, " VALUE " v", "__atomic_exchange_n(p, v, __ATOMIC_RELAXED)"),
    TEMPLATE("T", atomicCAS, "T *p, " VALUE " old, " VALUE " v",
             "__atomic_compare_exchange_n(p, &old, v, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED), old"),
    {"__syncthreads_count",
     "__device__ inline int __syncthreads_count(int p) { __shared__ int n; __syncthreads(); "
     "atomicExch(&n, 0); __syncthreads(); atomicAdd(&n, +!!p); __syncthreads(); return n; }"},
    FUNCTION("int", __syncthreads_and, "int p", "!__syncthreads_count(!p)"),
    MACRO(__syncthreads_or, " __syncthreads_count"),
    FUNCTION("unsigned", __lane_id, "", "__builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0))"),
    // 33 is LLVM's number for "not equal".
    FUNCTION(ULLONG, __ballot, "int p", "__builtin_amdgcn_uicmp(p, 0, 33)"),
    {"from_lane",
     "template <class T> __device__ T from_lane(T v, int lane) { struct Words { int at[sizeof(T) / 4]; }; "
     "Words w = __builtin_bit_cast(Words, v); for (int &x : w.at) "
     "x = __builtin_amdgcn_ds_bpermute(4 * lane, x); return __builtin_bit_cast(T, w); }"},
    SHUFFLE(__shfl, "(__lane_id() & -width) + n % width"),
    SHUFFLE(__shfl_up, "__lane_id() - (__lane_id() % width >= n ? n : 0)"),
    SHUFFLE(__shfl_down, "__lane_id() + (__lane_id() % width + n < width ? n : 0)"),
    SHUFFLE(__shfl_xor, "__lane_id() ^ ((__lane_id() ^ n) <= (__lane_id() | (width - 1)) ? n : 0)"),
};

static bool is_name_part(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

static bool mentions(const StringList *texts, const char *name) {
    LIST_EACH(text, texts)
        for (const char *at = *text; (at = strstr(at, name)); at++)
            if ((at == *text || !is_name_part(at[-1])) && !is_name_part(at[strlen(name)]))
                return true;
    return false;
}

// HIP's own are structs round such a vector.
static void define_vector(Printer *printer, const StringList *texts, const Type *vector) {
    const ScalarWords *words = &printer->dialect->scalars[vector->scalar];
    const char *name = type_text(printer, vector), *lane = words->meaning ? words->meaning : words->name;
    printer_line(printer, "typedef %s %s __attribute__((ext_vector_type(%u)));", lane, name, vector->count);
    if (mentions(texts, FORMAT(printer, "make_%s", name)))
        printer_line(printer, "template <class... T> __device__ %s make_%s(T... x) { return {(%s)x...}; }",
                     name, name, lane);
}

void hip_print_runtime(Printer *printer) {
    StringList texts = {0};
    LIST_PUSH(printer->arena, &texts, printer->functions);
    LIST_EACH(each, &printer->support)
        LIST_PUSH(printer->arena, &texts, FORMAT(printer, "__device__ %s", each->rest));
    if (strstr(printer->functions, "make_"))
        LIST_PUSH(printer->arena, &texts, "__device__");
    size_t first = texts.count;
    for (size_t i = COUNT_OF(definitions); i--;)
        if (mentions(&texts, definitions[i].name))
            LIST_PUSH(printer->arena, &texts, definitions[i].text);

    printer_line(printer, "#ifdef __global__");
    printer_line(printer, "#include <hip/hip_runtime.h>");
    printer_line(printer, "#else");
    for (size_t i = texts.count; i-- > first;)
        printer_line(printer, "%s", texts.items[i]);
    for (Scalar scalar = 0; scalar < SCALAR_COUNT; scalar++)
        for (uint32_t lanes = 2; lanes <= MAX_LANES; lanes++)
            if (printer->lanes_used[scalar] >> lanes & 1 &&
                printer->dialect->has_vector_type(type_vector(scalar, lanes)))
                define_vector(printer, &texts, type_vector(scalar, lanes));
    printer_line(printer, "#endif");
}
