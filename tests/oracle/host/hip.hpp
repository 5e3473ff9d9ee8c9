// clang's builtins for AMD's GPUs, as host C++. Each is the instruction that it stands for. A HIP kernel brings
// the rest of what it uses, so this checks those definitions too.
extern "C" {
#include "host.h"
}

namespace amdgcn {
typedef unsigned U;

template <class T> HostRegister in_register(T value) {
    HostRegister bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return bits;
}
// host.c turns asm statements into calls of this.
template <class R, class... T> R instruction(const char *text, R &result, T... sources) {
    HostRegister operands[] = {in_register(sources)...}, bits = host_instruction(text, operands);
    __builtin_memcpy(&result, &bits, sizeof result);
    return result;
}

#define BUILTIN(T, name, text)                                                                               \
    inline T __builtin_amdgcn_##name(T a, T b, T c, bool clamp = false) {                                    \
        host_require(!clamp);                                                                                \
        return instruction(text " %0, %1, %2, %3", a, a, b, c);                                              \
    }
BUILTIN(U, ubfe, "v_bfe_u32") BUILTIN(U, sbfe, "v_bfe_i32") BUILTIN(U, perm, "v_perm_b32")
BUILTIN(U, alignbit, "v_alignbit_b32") BUILTIN(U, alignbyte, "v_alignbyte_b32") BUILTIN(U, lerp, "v_lerp_u8")
BUILTIN(U, sad_u8, "v_sad_u8") BUILTIN(U, sad_u16, "v_sad_u16") BUILTIN(float, fmed3f, "v_med3_f32")
BUILTIN(U, udot4, "v_dot4_u32_u8") BUILTIN(int, sdot4, "v_dot4_i32_i8")
typedef short Halves __attribute__((ext_vector_type(2)));
inline Halves __builtin_amdgcn_cvt_pk_i16(int a, int b) { Halves r; return instruction("v_cvt_pk_i16_i32 %0, %1, %2", r, a, b); }
inline Halves __builtin_amdgcn_cvt_pk_u16(U a, U b) { Halves r; return instruction("v_cvt_pk_u16_u32 %0, %1, %2", r, a, b); }

// The mask's bits: two kinds of NaN, then from -infinity through the normal, subnormal and zero to +infinity.
template <class T> bool is_of_class(T a, int mask) {
    int step = __builtin_fpclassify(0, 3, 2, 1, 0, a);
    return mask >> (a != a ? 1 : __builtin_signbit(a) ? 5 - step : 6 + step) & 1;
}
#define __builtin_amdgcn_class is_of_class<double>
#define __builtin_amdgcn_classf is_of_class<float>

#define IDS(name, ids)                                                                                       \
    inline U __builtin_amdgcn_##name##_x() { return ids().x; }                                               \
    inline U __builtin_amdgcn_##name##_y() { return ids().y; }                                               \
    inline U __builtin_amdgcn_##name##_z() { return ids().z; }
IDS(workitem_id, host_local_id) IDS(workgroup_id, host_group_id) IDS(workgroup_size, host_block_size)
#define __builtin_amdgcn_fence(order, scope) (void)0
#define __builtin_amdgcn_s_barrier() host_barrier(__LINE__)

inline U lanes_below(unsigned long long mask) { return __builtin_popcountll(mask & ((1ULL << host_lane()) - 1)); }
inline U __builtin_amdgcn_mbcnt_lo(U mask, U sum) { return sum + lanes_below(mask); }
inline U __builtin_amdgcn_mbcnt_hi(U mask, U sum) { return sum + lanes_below((unsigned long long)mask << 32); }

inline unsigned long long __builtin_amdgcn_uicmp(U a, U b, int relation) {
    host_require(relation == 33);
    const HostWave *wave = host_wave(a != b);
    unsigned long long lanes = 0;
    for (U lane = 0; lane < wave->size; lane++)
        lanes |= (unsigned long long)wave->values[lane] << lane;
    return lanes & wave->active;
}

inline int read_lane(int value, U lane, int if_idle) {
    const HostWave *wave = host_wave(value);
    return wave->active >> lane % wave->size & 1 ? wave->values[lane % wave->size] : if_idle;
}
inline int __builtin_amdgcn_ds_bpermute(int address, int value) { return read_lane(value, (U)address / 4, 0); }
inline int __builtin_amdgcn_ds_swizzle(int value, int offset) {
    host_require(offset < 0x8000);
    U lane = host_lane();
    return read_lane(value, (((lane & offset & 31) | (offset >> 5 & 31)) ^ offset >> 10) | (lane & 32), 0);
}
inline int __builtin_amdgcn_update_dpp(int old, int value, int control, int rows, int banks, bool zero_outside) {
    host_require(rows == 15 && banks == 15 && !zero_outside && control < 0x120 && (control < 0x100 || control & 15));
    int lane = host_lane(), step = control & 15;
    int source = control < 0x100 ? (lane & 0x3c) + (control >> lane % 4 * 2 & 3) : control < 0x110 ? lane + step : lane - step;
    int read = read_lane(value, source, old);
    return source >= 0 && source / 16 == lane / 16 ? read : old;
}

// clang 14 has no _Float16 on x86. A long double holds any a * b + c of halves that does not overflow.
struct Half {
    unsigned short bits;
    Half() = default;
    Half(long double value) {
        long double size = __builtin_fabsl(value);
        bits = size != size ? 0x7e00 : size >= 65520 ? 0x7c00 : 0;
        int binade = 0;
        while (!bits && size >= __builtin_ldexpl(1, binade - 13))
            binade++;
        if (!bits)
            bits = (binade << 10) + (int)__builtin_rintl(__builtin_ldexpl(size, 24 - binade));
        bits |= __builtin_signbit(value) ? 0x8000 : 0;
    }
    operator long double() const {
        int exponent = bits >> 10 & 31, fraction = bits & 1023;
        long double size = exponent == 31 ? (fraction ? __builtin_nanl("") : __builtin_infl())
                           : exponent     ? __builtin_ldexpl(1024 + fraction, exponent - 25)
                                          : __builtin_ldexpl(fraction, -24);
        return bits >> 15 ? -size : size;
    }
};
#define _Float16 Half
#define __builtin_fabsf16 __builtin_fabsl
#define __builtin_fmaf16(a, b, c) ((a) * (b) + (c))
} // namespace amdgcn

using namespace amdgcn;

typedef float Texel __attribute__((ext_vector_type(4)));
extern "C" Texel __ockl_image_load_1Db(const unsigned __attribute__((address_space(4))) *, int i) {
    return {__builtin_bit_cast(float, host_texel(i, 0)), 0, 0, 0};
}
