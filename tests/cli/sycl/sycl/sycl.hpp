// As much of SYCL 2020 as generated kernels use, for a host compiler. It is written from the specification and
// shares no code with the evaluator. It is strict where that is: builtins take arguments of one type, and
// abort on what is undefined. A work-item is a thread, and groups run one after another.
#pragma once

#include <algorithm>
#include <cassert>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <pthread.h>
#include <stdexcept>
#include <string>
#include <vector>

namespace sycl {

template <class T> using limits = std::numeric_limits<T>;
template <class T> using bits_of = std::make_unsigned_t<T>;
template <class T> constexpr int width = 8 * sizeof(T);
template <class T> using wide = std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>;
template <class T> using scalar = std::enable_if_t<std::is_arithmetic_v<T> && !std::is_same_v<T, bool>, T>;

template <class To, class From> constexpr To bit_cast(const From &from) {
    static_assert(sizeof(To) == sizeof(From));
    return __builtin_bit_cast(To, from);
}

// ---- Vectors ----

enum class rounding_mode { automatic, rte, rtz, rtn, rtp };

template <class To, class From> To rounded(From from, rounding_mode mode) {
    constexpr bool makes_whole = std::is_floating_point_v<From> && std::is_integral_v<To>;
    const int modes[] = {makes_whole ? FE_TOWARDZERO : FE_TONEAREST, FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD,
                         FE_UPWARD};
    std::fesetround(modes[(int)mode]);
    volatile From value = from;
    volatile To result = makes_whole ? (To)std::nearbyint(value) : (To)value;
    std::fesetround(FE_TONEAREST);
    return result;
}

template <class T, int N, bool IsVec>
struct alignas(IsVec ? std::min<size_t>(sizeof(T) * (N + (N == 3)), 64) : sizeof(T)) lanes {
    using element_type = T;
    T at[N + (IsVec && N == 3)];

    lanes() = default;
    template <class... A, class = std::enable_if_t<sizeof...(A) == N && (std::is_same_v<A, T> && ...)>>
    constexpr lanes(A... parts) : at{parts...} {}
    T &operator[](int i) { return at[i]; }
    const T &operator[](int i) const { return at[i]; }
#define LANE(name, i)                                                                                        \
    T &name() { return at[i]; }                                                                              \
    const T &name() const { return at[i]; }
    LANE(x, 0) LANE(y, 1) LANE(z, 2) LANE(w, 3)

    template <class F, class... More> auto map(F f, const More &...more) const {
        lanes<decltype(f(at[0], more[0]...)), N, IsVec> result{};
        for (int i = 0; i < N; i++)
            result[i] = f(at[i], more[i]...);
        return result;
    }
    template <class To, rounding_mode Mode = rounding_mode::automatic> auto convert() const {
        return map([](T a) { return rounded<To>(a, Mode); });
    }
    template <class To> To as() const { return bit_cast<To>(*this); }
    void load(size_t, const T *p) { std::copy_n(p, N, at); }
    void store(size_t, T *p) const { std::copy_n(at, N, p); }

    template <int... I> struct swizzled {
        lanes &of;
        operator lanes<T, sizeof...(I), IsVec>() const { return {of[I]...}; }
        void operator=(const lanes<T, sizeof...(I), IsVec> &from) {
            int i = 0;
            ((of[I] = from[i++]), ...);
        }
    };
    template <int... I> swizzled<I...> swizzle() { return {*this}; }
};
template <class T, int N> using vec = lanes<T, N, true>;

#define ALIAS(name, T, N)                                                                                    \
    using name##N = lanes<T, N, true>;                                                                       \
    using m##name##N = lanes<T, N, false>;
#define ALIASES(name, T) ALIAS(name, T, 2) ALIAS(name, T, 3) ALIAS(name, T, 4) ALIAS(name, T, 8) ALIAS(name, T, 16)
ALIASES(char, int8_t) ALIASES(uchar, uint8_t) ALIASES(short, int16_t) ALIASES(ushort, uint16_t)
ALIASES(int, int32_t) ALIASES(uint, uint32_t) ALIASES(long, int64_t) ALIASES(ulong, uint64_t)
ALIASES(float, float) ALIASES(double, double)

#define ON_LANES template <class T, int N, bool V>
#define LANES lanes<T, N, V>
#define BINARY(op)                                                                                           \
    ON_LANES LANES operator op(LANES a, LANES b) { return a.map([](T x, T y) { return (T)(x op y); }, b); }  \
    ON_LANES void operator op##=(LANES &a, LANES b) { a = a op b; }
BINARY(+) BINARY(-) BINARY(*) BINARY(/) BINARY(%) BINARY(&) BINARY(|) BINARY(^) BINARY(<<) BINARY(>>)
#define UNARY(op) ON_LANES LANES operator op(LANES a) { return a.map([](T x) { return (T)op x; }); }
UNARY(-) UNARY(~)
#define RELATION(op)                                                                                         \
    template <class T, int N> auto operator op(vec<T, N> a, vec<T, N> b) {                                   \
        return a.map([](T x, T y) { return (std::make_signed_t<T>)-(x op y); }, b);                          \
    }
RELATION(==) RELATION(!=) RELATION(<) RELATION(<=) RELATION(>) RELATION(>=)

// ---- Builtins ----

template <class T> T clamped(__int128 a) { return (T)std::clamp<__int128>(a, limits<T>::min(), limits<T>::max()); }
template <class T> T defined(bool is_defined, T result) { return assert(is_defined), result; }
template <class T> bool fits24(T a) { return a == (T)((unsigned)a << 8) >> 8; }

#define LIFT(name)                                                                                           \
    template <class T, int N, bool V, class... More> auto name(LANES a, More... more) {                      \
        return a.map([](auto... each) { return name(each...); }, more...);                                   \
    }
#define BUILTIN(name, params, ...)                                                                           \
    template <class T> scalar<T> name params { return (T)(__VA_ARGS__); }                                    \
    LIFT(name)
BUILTIN(min, (T a, T b), a < b ? a : b)
BUILTIN(max, (T a, T b), a > b ? a : b)
BUILTIN(clamp, (T a, T b, T c), defined(b <= c, min(max(a, b), c)))
BUILTIN(abs, (T a), defined(a != limits<T>::min(), a < 0 ? -a : a))
BUILTIN(abs_diff, (T a, T b), max(a, b) - min(a, b))
BUILTIN(add_sat, (T a, T b), clamped<T>((__int128)a + b))
BUILTIN(sub_sat, (T a, T b), clamped<T>((__int128)a - b))
BUILTIN(mad_sat, (T a, T b, T c), (wide<T>)a * b + c > limits<T>::max() ? limits<T>::max() : clamped<T>((wide<T>)a * b + c))
BUILTIN(hadd, (T a, T b), ((__int128)a + b) >> 1)
BUILTIN(rhadd, (T a, T b), ((__int128)a + b + 1) >> 1)
BUILTIN(mul_hi, (T a, T b), (wide<T>)a * b >> width<T>)
BUILTIN(mad_hi, (T a, T b, T c), mul_hi(a, b) + c)
BUILTIN(mul24, (T a, T b), defined(fits24(a) && fits24(b), (unsigned)a * (unsigned)b))
BUILTIN(mad24, (T a, T b, T c), mul24(a, b) + c)
BUILTIN(bitselect, (T a, T b, T c), (a & ~c) | (b & c))
BUILTIN(rotate, (T a, T b), ((unsigned __int128)a << width<T> | a) << b % width<T> >> width<T>)
BUILTIN(popcount, (T a), __builtin_popcountll((bits_of<T>)a))
BUILTIN(clz, (T a), a ? __builtin_clzll((bits_of<T>)a) - (64 - width<T>) : width<T>)
BUILTIN(ctz, (T a), a ? __builtin_ctzll(a) : width<T>)
BUILTIN(fma, (T a, T b, T c), std::fma(a, b, c))
#define MATH1(name) BUILTIN(name, (T a), std::name(a))
#define MATH2(name) BUILTIN(name, (T a, T b), std::name(a, b))
MATH1(sqrt) MATH1(fabs) MATH1(floor) MATH1(ceil) MATH1(trunc) MATH1(rint) MATH1(round) MATH1(logb)
MATH2(fmin) MATH2(fmax) MATH2(copysign) MATH2(fdim) MATH2(fmod) MATH2(remainder)
using std::isfinite, std::isinf, std::isnan;

#define UPSAMPLE(T, D)                                                                                       \
    inline D upsample(T high, bits_of<T> low) { return (D)((uint64_t)high << width<T> | low); }
UPSAMPLE(int8_t, int16_t) UPSAMPLE(uint8_t, uint16_t) UPSAMPLE(int16_t, int32_t) UPSAMPLE(uint16_t, uint32_t)
UPSAMPLE(int32_t, int64_t) UPSAMPLE(uint32_t, uint64_t)
LIFT(upsample)

template <class T> scalar<T> select(T a, T b, bool c) { return c ? b : a; }
template <class T, int N, class S> vec<T, N> select(vec<T, N> a, vec<T, N> b, vec<S, N> c) {
    return a.map([](T x, T y, S z) { return z < 0 ? y : x; }, b, c);
}

// ---- Groups ----

#define COMBINER(name, start, ...)                                                                           \
    template <class T> struct name {                                                                         \
        static constexpr T identity = (T)(start);                                                            \
        T operator()(T a, T b) const { return (T)(__VA_ARGS__); }                                            \
    };
COMBINER(plus, 0, a + b) COMBINER(multiplies, 1, a * b) COMBINER(bit_and, -1, a & b) COMBINER(bit_or, 0, a | b)
COMBINER(bit_xor, 0, a ^ b) COMBINER(minimum, limits<T>::max(), min(a, b))
COMBINER(maximum, limits<T>::min(), max(a, b))

struct team {
    pthread_barrier_t barrier;
    std::vector<const void *> offers;
};

struct sub_group {
    team *members;
    unsigned id;
    bool leader() const { return id == 0; }
    unsigned get_local_linear_id() const { return id; }
    unsigned get_local_linear_range() const { return members->offers.size(); }
};

inline void group_barrier(sub_group g) { pthread_barrier_wait(&g.members->barrier); }

template <class T, class Op> T fold(sub_group g, T a, size_t first, size_t end, T result, Op op) {
    g.members->offers[g.id] = &a;
    group_barrier(g);
    for (size_t i = first; i < std::min<size_t>(end, g.get_local_linear_range()); i++)
        result = op(result, *(const T *)g.members->offers[i]);
    group_barrier(g);
    return result;
}
#define FOLD(name, end)                                                                                      \
    template <class T, template <class> class Op> T name(sub_group g, T a, Op<T> op) {                       \
        return fold(g, a, 0, end, op.identity, op);                                                          \
    }
FOLD(reduce_over_group, SIZE_MAX) FOLD(inclusive_scan_over_group, g.id + 1) FOLD(exclusive_scan_over_group, g.id)

// What lies past the end is unspecified.
template <class T> T select_from_group(sub_group g, T a, size_t from) {
    T junk;
    std::memset((void *)&junk, 0x5a, sizeof junk);
    return fold(g, a, from, from + 1, junk, [](T, T b) { return b; });
}
template <class T> T shift_group_left(sub_group g, T a, unsigned by) { return select_from_group(g, a, g.id + by); }
template <class T> T group_broadcast(sub_group g, T a, size_t from) {
    return select_from_group(g, a, defined(from < g.get_local_linear_range(), from));
}
inline bool any_of_group(sub_group g, bool a) { return reduce_over_group(g, (int)a, bit_or<int>()); }
inline bool none_of_group(sub_group g, bool a) { return !any_of_group(g, a); }
inline bool all_of_group(sub_group g, bool a) { return !any_of_group(g, !a); }

template <int D> struct range {
    size_t at[D];
    template <class... A> range(A... sizes) : at{(size_t)sizes...} { static_assert(sizeof...(A) == D); }
};
template <int D> struct nd_range {
    range<D> global, local;
    nd_range(range<D> g, range<D> l) : global(g), local(l) {}
};
template <int D> struct item {
    size_t id;
    size_t operator[](int) const { return id; }
    operator size_t() const { return id; }
};
template <int D> using id = item<D>;
template <int D> struct nd_item {
    size_t local[D], group[D], size[D];
    sub_group whole, part;
    size_t get_local_id(int d) const { return local[d]; }
    size_t get_group(int d) const { return group[d]; }
    size_t get_local_range(int d) const { return size[d]; }
    size_t get_global_id(int d) const { return group[d] * size[d] + local[d]; }
    sub_group get_group() const { return whole; }
    sub_group get_sub_group() const { return part; }
};

struct handler {
    static constexpr size_t SUB_GROUP = 7; // so that the last of a group is mostly short

    template <class K> void single_task(K kernel) { kernel(); }
    template <class K> void parallel_for(range<1> all, K kernel) {
        for (size_t i = all.at[0]; i--;)
            kernel(item<1>{i});
    }
    template <int D, class K> void parallel_for(nd_range<D> all, K kernel) {
        size_t size = 1, groups = 1;
        for (int d = 0; d < D; d++)
            size *= all.local.at[d], groups *= all.global.at[d] / all.local.at[d];
        std::vector<team> teams(1 + (size + SUB_GROUP - 1) / SUB_GROUP);
        for (size_t i = 0; i < teams.size(); i++) {
            teams[i].offers.resize(i ? std::min(SUB_GROUP, size - (i - 1) * SUB_GROUP) : size);
            pthread_barrier_init(&teams[i].barrier, nullptr, teams[i].offers.size());
        }
        struct work {
            const K *kernel;
            nd_item<D> item;
            pthread_t thread;
        };
        for (size_t group = groups; group--;) {
            std::vector<work> works(size);
            for (unsigned t = 0; t < size; t++) {
                nd_item<D> &item = works[t].item;
                item.whole = {&teams[0], t}, item.part = {&teams[1 + t / SUB_GROUP], t % (unsigned)SUB_GROUP};
                for (size_t d = D, l = t, g = group; d--;) {
                    size_t n = item.size[d] = all.local.at[d], m = all.global.at[d] / n;
                    item.local[d] = l % n, l /= n, item.group[d] = g % m, g /= m;
                }
                works[t].kernel = &kernel;
                auto run = [](void *w) -> void * { return (*((work *)w)->kernel)(((work *)w)->item), nullptr; };
                if (pthread_create(&works[t].thread, nullptr, run, &works[t]) != 0)
                    std::exit(125);
            }
            for (work &each : works)
                pthread_join(each.thread, nullptr);
        }
    }
};

// ---- Memory ----

enum class access_mode { read, write, read_write };
enum class memory_order { relaxed };
enum class memory_scope { work_group, device };
namespace access {
enum class address_space { global_space, local_space, generic_space };
enum class decorated { no };
} // namespace access
template <access::address_space, access::decorated, class T> T *address_space_cast(T *p) { return p; }

template <class T> struct buffer {
    T *words;
    size_t count;
    buffer(const T *p, size_t n) : words((T *)p), count(n) {}
};
constexpr int read_only = 0, write_only = 1;
template <class T, int = 1, access_mode Mode = access_mode::read_write> struct accessor {
    buffer<T> of;
    accessor(buffer<T> b, handler &, int = 0) : of(b) {}
    std::conditional_t<Mode == access_mode::read, const T, T> &operator[](size_t i) const {
        return of.words[defined(i <= of.count, i)];
    }
};
template <class T> struct local_accessor {
    std::shared_ptr<T[]> memory;
    local_accessor(range<1> count, handler &) : memory(new T[count.at[0]]) {
        std::memset((void *)memory.get(), 0xa5, count.at[0] * sizeof(T));
    }
    T &operator[](size_t i) const { return memory[i]; }
};

template <class T, memory_order, memory_scope, access::address_space> struct atomic_ref {
    T *word;
    explicit atomic_ref(T &a) : word(&a) {}
    bool compare_exchange_strong(T &expected, T a) const {
        return __atomic_compare_exchange_n(word, &expected, a, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    }
    template <class F> T update(F f) const {
        T old = __atomic_load_n(word, __ATOMIC_RELAXED);
        while (!compare_exchange_strong(old, (T)f(old))) {
        }
        return old;
    }
#define UPDATE(name, ...) T name(T a) const { return update([a](T old) { return __VA_ARGS__; }); }
    UPDATE(fetch_add, (bits_of<T>)old + a) UPDATE(fetch_sub, (bits_of<T>)old - a) UPDATE(fetch_and, old & a)
    UPDATE(fetch_or, old | a) UPDATE(fetch_xor, old ^ a) UPDATE(fetch_min, min(old, a))
    UPDATE(fetch_max, max(old, a)) UPDATE(exchange, (void)old, a)
};

// ---- The host ----

enum class errc { build };
struct exception : std::runtime_error {
    errc code() const { return errc::build; }
};

namespace info {
enum class fp_config { denorm, inf_nan, round_to_nearest };
namespace device {
#define INFO(name, T, ...)                                                                                   \
    struct name {                                                                                            \
        static T get() { return __VA_ARGS__; }                                                               \
    };
using configs = std::vector<fp_config>;
INFO(name, std::string, "host threads") INFO(driver_version, std::string, "1.0")
INFO(max_work_group_size, size_t, 128) INFO(local_mem_size, uint64_t, 32768)
INFO(single_fp_config, configs, {fp_config::denorm, fp_config::inf_nan, fp_config::round_to_nearest})
template <int> INFO(max_work_item_sizes, std::vector<size_t>, {128, 128, 128})
} // namespace device
} // namespace info

enum class aspect { fp64, atomic64, usm_device_allocations };
struct device {
    template <class Info> auto get_info() const { return Info::get(); }
    bool has(aspect) const { return true; }
    bool is_cpu() const { return true; }
};

struct queue {
    void wait() {}
    void wait_and_throw() {}
    device get_device() const { return {}; }
    template <class F> queue submit(F f) {
        handler h;
        return f(h), *this;
    }
    template <class T> queue copy(const T *from, T *to, size_t count) { return std::copy_n(from, count, to), *this; }
};
template <class T> T *malloc_device(size_t count, queue &) { return (T *)std::malloc(count * sizeof(T)); }
inline void free(void *p, queue &) { std::free(p); }

} // namespace sycl
