#!/usr/bin/env bash
# The PTX interpreter on what a real NVRTC emits, at every level.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

test_calls_tables_and_threads() {
    need_target ptx
    cat >k.cu <<'EOF'
// block: 4
// in: 0 1 2 3
// expect: d 15 23 1a
struct Padded { char a; long long b; short c[3]; };
struct Bits { int low : 3; unsigned high : 7; };
__constant__ int table[2][2] = {{1, 2}, {3, 4}};
__device__ int five = 5;
__device__ int *pointer = &five;
__device__ __noinline__ Padded bump(Padded p, int i) { p.c[i & 1] += p.a; return p; }
__device__ int triangle(int n) { return n ? n + triangle(n - 1) : 0; }
__device__ int look_up(int n) { return table[1][n & 1]; }
__device__ int (*functions[2])(int) = {triangle, look_up};
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    __shared__ int seen[4];
    int t = in[threadIdx.x];
    Padded p = {(char)t, 0, {1, 2, 3}};
    Bits bits;
    bits.high = t;
    seen[t] = functions[t & 1](t) + bump(p, t).c[0];
    int odd = __syncthreads_count(t & 1);
    switch (t) {
    case 0: odd += 1; break;
    case 1: odd *= 5; break;
    case 2: odd += 10;
    case 3: odd += *pointer;
    }
    out[t] = odd + seen[3 - t] + __shfl_xor_sync(15, seen[t], 1) + bits.high * 4;
}
EOF
    expect_status 0 lanesmith run k.cu --target ptx --json
    expect_json 'length >= 2 and all(.verdict == "pass")'
}

run_tests
