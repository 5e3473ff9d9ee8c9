#!/bin/bash
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"
hide_shipped_findings

programs=$SOURCE_DIR/tests/cli/programs

# Only the interpreter, whatever the machine has.
run_program() { CUDA_VISIBLE_DEVICES='' lanesmith run --json "$@"; }

# program FILE KERNEL_BODY HOST_CODE: the kernel k(int *a) is on line 4, and main has an `a` of four ints.
program() {
    printf '%s\n' '#include <stdio.h>' '#include <time.h>' '#include <unistd.h>' "__global__ void k(int *a) { $2 }" \
        "int main() { int *a, h[4] = {}; cudaMalloc(&a, sizeof h); $3 }" >"$1"
}
show='cudaMemcpy(h, a, sizeof h, cudaMemcpyDeviceToHost); printf("%d\n", h[0]);'

test_the_runtime_leads_to_the_interpreter() {
    need_program nvcc
    expect_status 0 run_program "$programs/runtime.cu"
    expect_json 'length == 2 and all(.verdict == "pass" and .blame == "none" and .evidence == "interpreted")'
    expect_json 'all(.printed | contains("device sees 430\nsum 430, blocks 3, managed 1430 7\n")
        and contains("cudaErrorInvalidConfiguration\n") and contains("no error, then invalid argument\n"))'
    expect_json '.[0].conclusion[0] | contains("status 7")'
}

test_a_miscompile_is_proved_beside_a_time() {
    need_program nvcc
    need_program clang
    nvcc --version | grep -qE 'release (12\.|13\.0)' || skip "this nvcc does not have the bug"
    expect_status 1 run_program "$programs/lanes.cu"
    expect_json '[.[] | [.level, .verdict, .stage, .blame]] ==
        [["default", "wrong-code", "nvvm", "compiler"], ["debug", "pass", null, "compiler"]]'
}

test_the_program_is_at_fault() {
    need_program nvcc
    need_program clang
    program overflow.cu 'a[0] = a[1] + 1 > a[1];' \
        "h[1] = 0x7fffffff; cudaMemcpy(a, h, sizeof h, cudaMemcpyHostToDevice); k<<<1, 1>>>(a); $show"
    program unset.cu 'atomicAdd(a, 1);' "k<<<1, 4>>>(a); $show"
    expect_status 1 run_program overflow.cu unset.cu
    expect_json 'all(.blame == "kernel")'
    expect_json '.[0].detail | contains("overflow") and contains("line 4")'
    expect_json '.[2].detail | contains("uninitialised")'
}

test_what_varies_is_not_blamed_on_a_compiler() {
    need_program nvcc
    need_program clang
    # Two runs of one build get the same seed, as they would from the clock.
    program seed.cu 'a[0] += 1;' "char name[99] = {}; readlink(\"/proc/self/exe\", name, 98); struct stat s;
        stat(name, &s); h[0] = s.st_mtim.tv_nsec; cudaMemcpy(a, h, sizeof h, cudaMemcpyHostToDevice); k<<<1, 1>>>(a); $show"
    sed -i '1i #include <sys/stat.h>' seed.cu
    program fused.cu 'float *f = (float *)a; f[0] = f[1] * f[1] + f[2];' \
        "float f[4] = {0, 1.000244140625f, -1.00048828125f}; cudaMemcpy(a, f, sizeof f, cudaMemcpyHostToDevice);
        k<<<1, 1>>>(a); $show"
    sed -i 's/f\[0\] = f\[1\] \* f\[1\] + f\[2\]/float p = f[1] * f[1]; f[0] = p + f[2]/' fused.cu
    expect_status 1 run_program seed.cu fused.cu
    expect_json 'all(.blame == "undecided")'
    expect_json '(.[0].conclusion[0] | contains("inputs")) and (.[2].conclusion[0] | contains("--fmad=false"))'
}

test_another_call_is_named() {
    need_program nvcc
    program a.cu '' 'cudaGraph_t graph; cudaGraphCreate(&graph, 0);'
    expect_status 3 run_program a.cu --level debug
    expect_json 'all(.verdict == "unsupported" and .detail == "cudaGraphCreate needs a GPU")'
}

test_the_limits_hold() {
    need_program nvcc
    need_program pgrep
    program a.cu '' 'if (!fork()) { setsid(); execlp("sleep", "sleep", "98761", NULL); } for (volatile int i = 0;;) i = 1;'
    mkdir tmp
    TMPDIR=$PWD/tmp expect_status 1 run_program a.cu --level debug --run-timeout 0.05
    expect_json 'all(.verdict == "kernel-hang" and .blame != "compiler")'
    expect_equal "$(pgrep -cf '^sleep 98761')$(ls tmp)" 0
}

test_a_program_needs_nvcc() {
    program a.cu '' ''
    PATH=$BINARY_DIR expect_status 3 lanesmith run a.cu
    expect_stderr nvcc
}

# ptx FILE EXPECTED INSTRUCTIONS: %r1 is in[0], and %r2 goes to out[0].
ptx() {
    printf '%s\n' '// in: 5' "// expect: $2" '.version 7.0' '.target sm_70' '.address_size 64' \
        '.visible .entry k(.param .u64 in, .param .u64 out) {' '.reg .b32 %r<3>; .reg .b64 %rd<3>;' \
        'ld.param.u64 %rd1, [in]; ld.param.u64 %rd2, [out]; ld.global.u32 %r1, [%rd1];' "$3" \
        'st.global.u32 [%rd2], %r2; ret;' '}' >"$1"
}

test_ptx_files() {
    need_target ptx
    ptx good.ptx f 'mul.lo.u32 %r2, %r1, 3;'
    expect_status 0 lanesmith run good.ptx --target ptx --arch 90 --json
    expect_json 'all(.verdict == "pass") and any(.level == "ptxas-O0") and all(.level != "fast-max")'
    ptx wrong.ptx 10 'mul.lo.u32 %r2, %r1, 3;'
    ptx stray.ptx f 'ld.global.u32 %r2, [%rd1+64];'
    ptx typo.ptx f 'mul.u32 %r2, %r1, 3;'
    expect_status 1 lanesmith run wrong.ptx stray.ptx typo.ptx --target ptx --arch 90 --level default --json
    expect_json '[.[].verdict] == ["wrong-code", "undefined", "compile-error"] and all(.blame != "compiler")'
}

run_tests
