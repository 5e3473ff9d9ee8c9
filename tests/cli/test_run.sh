#!/bin/bash
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"
hide_shipped_findings

standin=$BINARY_DIR/tests/standin_icd/libstandin_icd.so

# kernel FILE ANSWER BODY...: four threads, each with its number in t. The body starts on line 5.
kernel() {
    local start='kernel void k(global const uint *in, global uint *out) { uint t = get_local_id(0);'
    [[ $1 == *.cl ]] || start='extern "C" __global__ void k(const unsigned *in, unsigned *out) { unsigned t = threadIdx.x;'
    printf '%s\n' '// block: 4' '// in: 1 2 3 4' "// $2" "$start" "${@:3}" '}' >"$1"
}

test_blames_the_optimiser() {
    need_target cl:pocl --icd "$standin"
    kernel a.cl 'expect: 2 3 4 5' 'out[t] = in[t] + 1;'
    export STANDIN_ICD_REWRITE='+ 1=>+ (t < 2)' STANDIN_ICD_OPTIMISED_ONLY=1
    expect_status 1 lanesmith run a.cl --target cl --icd "$standin"
    expect_stdout "out[2] is 3, not 4"
    expect_stdout "Compiler bug in the optimiser of POCL"
}

test_disagreement() {
    need_target cl:pocl --icd "$standin"
    kernel a.cl 'out: 4' 'out[t] = in[t] + 1;'
    export STANDIN_ICD_REWRITE='+ 1=>+ 2' STANDIN_ICD_OPTIMISED_ONLY=1
    expect_status 1 lanesmith run a.cl --target cl --icd "$standin" --json
    expect_json '[.[] | [.file, .level, .verdict, .answer]] ==
        [["a.cl", "default", "disagree", 1], ["a.cl", "opt-disable", "disagree", 2]]'
}

test_a_crash_log_cannot_drive_the_terminal() {
    need_target cl:pocl --icd "$standin"
    kernel a.cl 'out: 4' ''
    export STANDIN_ICD_CRASH='' STANDIN_ICD_CHATTER=''
    expect_status 1 lanesmith run a.cl --target cl --icd "$standin"
    expect_stdout "compiler-crash"
    expect_not_in_file "$STDOUT" $'\033'
}

test_trouble_is_not_a_pass() {
    need_target cl:pocl --icd "$standin"
    kernel a.cl 'out: 4' ''
    STANDIN_ICD_KILL='' expect_status 3 lanesmith run a.cl --target cl --icd "$standin" --json
    expect_json 'all(.verdict == "unsupported" and .trouble == "worker killed")'
}

test_no_worker_outlives_its_parent() {
    need_target cl:pocl --icd "$standin"
    need_program pgrep
    kernel a.cl 'out: 4' ''
    mkdir tmp
    TMPDIR=$PWD/tmp STANDIN_ICD_BLOCK='' \
        lanesmith run a.cl --target cl --icd "$standin" --compile-timeout 1h --jobs 2 >/dev/null &
    # "3,1" is an unoptimised OpenCL worker, which only a job starts.
    wait_until pgrep -f "__worker opencl 1,.*$PWD/tmp"
    kill -KILL $!
    wait $! 2>/dev/null || true
    wait_until eval "! pgrep -f '__worker.*$PWD/tmp'"
    expect_equal "$(ls tmp)" ""
}

wait_until() {
    for _ in {1..600}; do
        "$@" >/dev/null && return
        sleep 0.1
    done
    fail "never happened: $*"
}

# The stand-in GPU adds one whatever the cubin says.
use_standin_gpu() {
    export LD_LIBRARY_PATH=$BINARY_DIR/tests/exec/standin_cuda${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    gpu_icd=$BINARY_DIR/tests/exec/standin_cuda/libnvidia-opencl.so
}

test_a_lost_run_is_not_a_pass() {
    use_standin_gpu
    need_target cuda
    kernel a.cu 'expect: 2 3 4 5' 'out[t] = in[t] + 1;'
    STANDIN_CUDA_BUSY=1 expect_status 3 lanesmith run a.cu --arch 90 --level default --target cuda --target ptx
    expect_stdout "The test is incomplete: 1 run was lost"
    expect_not_in_file "$STDOUT" "Every run"
}

test_a_gpu_in_exclusive_process_mode() {
    use_standin_gpu
    need_target cuda
    need_target cl:pocl --icd "$standin"
    kernel a.cu 'expect: 2 3 4 5' 'out[t] = in[t] + 1;'
    kernel a.cl 'expect: 2 3 4 5' 'out[t] = in[t] + 1;'
    export STANDIN_CUDA_EXCLUSIVE=$PWD/gpu
    expect_status 0 lanesmith run a.cu --target cuda --jobs 4 --json
    expect_json 'length > 4 and all(.verdict == "pass")'
    expect_status 0 lanesmith run a.cl a.cu --target cuda --target cl --icd "$gpu_icd" --jobs 4 --json
    expect_json 'all(.verdict == "pass") and (map(select(.target | test("^cl:nvidia"))) | length == 2)'
    # Another program has the GPU.
    expect_status 3 flock gpu lanesmith run a.cu --target cuda --level default
}

test_out_of_resources_is_a_crash_only_after_a_fault() {
    need_target cl:pocl --icd "$standin"
    use_standin_gpu
    kernel a.cl 'expect: 2 3 4 5' 'out[t] = in[t] + 1;'
    local run=(lanesmith run a.cl --target cl --icd "$gpu_icd" --level default --json) fault
    STANDIN_OPENCL_FAULT=LAUNCH expect_status 3 "${run[@]}"
    expect_json 'first | .verdict == "unsupported" and (.detail | test("does not fit the device"))'
    STANDIN_OPENCL_FAULT=ARGUMENT expect_status 3 "${run[@]}"
    expect_json 'first.trouble != null'
    for fault in KERNEL READ; do
        STANDIN_OPENCL_FAULT=$fault expect_status 1 "${run[@]}"
        expect_json 'first.verdict == "kernel-crash"'
    done
}

# POCL checks the calls in a kernel, but not those in its assembly. Each bad kernel follows a good one of its name,
# which POCL 7 would run in its place: harmlessly with the first launch, and fatally with the second.
test_an_undefined_symbol_is_the_compilers_failure() {
    need_target cl:pocl
    [[ $(uname -m) == x86_64 ]] || skip "the kernel has x86 assembly"
    kernel good.cl 'expect: 2 3 4 5' 'out[(long)(in[0] - 1) << 40 | t] = in[t] + 1;'
    kernel bad.cl 'expect: 2 3 4 5' '__asm__ volatile("call _Z7nowherej@PLT");'
    sed 's/in: 1/in: 9/' bad.cl >worse.cl
    expect_status 1 lanesmith run good.cl bad.cl good.cl worse.cl --target cl:pocl --level default --jobs 1 --json
    expect_json 'map(select(.file != "good.cl")) | length > 1 and all(.verdict == "compiler-crash" and
        (.log | startswith("error: undefined symbol after linking: nowhere\n")))'
}

test_blames_ptxas() {
    use_standin_gpu
    need_target cuda
    kernel a.cu 'expect: 3 4 5 6' 'out[t] = in[t] + 2;'
    expect_status 1 lanesmith run a.cu --target cuda --level default --json
    expect_json 'all(.verdict == "wrong-code" and .stage == "ptxas" and .evidence == "hardware")'
}

test_blames_nvvm() {
    need_target ptx
    kernel a.cu 'expect: 2 3 4 5' '#ifdef __CUDACC_DEBUG__' 'out[t] = in[t] + 1;' '#endif'
    expect_status 1 lanesmith run a.cu --target ptx --arch 90 --level default,debug
    expect_stdout "Compiler bug in NVVM of NVRTC"
}

test_mistakes_are_not_blamed_on_compilers() {
    need_target ptx
    kernel syntax.cu 'out: 4' 'oops'
    kernel answer.cu 'expect: 9 9 9 9' 'out[t] = in[t];'
    expect_status 1 lanesmith run syntax.cu answer.cu --target ptx --arch 90 --level default
    expect_stdout "No compiler accepts the file"
    expect_stdout "No run gives the expected values"
    expect_not_in_file "$STDOUT" "Compiler bug"
    echo '// kernel: other' >>answer.cu
    expect_status 2 lanesmith run answer.cu --target ptx --arch 90 --level default
    expect_stderr "no kernel named other"
    expect_status 2 lanesmith run missing.cu
}

# expect_undefined EXTENSION SHARED_KEYWORD FLAG...
expect_undefined() {
    kernel "race.$1" 'out: 4' "$2 unsigned s[4]; s[t] = in[t];" 'out[t] = s[3 - t];'
    kernel "bounds.$1" 'expect: 0 1 2 3' 'out[t + 1] = in[t];'
    expect_status 1 lanesmith run "race.$1" "bounds.$1" --level default --json "${@:3}"
    expect_json 'all(.verdict == "undefined") and (first.detail | test("^race.*thread.*line 6"))
        and (last.detail | test("^out-of-bounds.*thread \\(?3.*line 5"))'
}

test_undefined_cuda() {
    need_target ptx
    expect_undefined cu __shared__ --target ptx --arch 90
}

test_undefined_opencl() {
    need_target cl:pocl
    need_target cl:oclgrind
    expect_undefined cl local --target cl:pocl
}

# Oclgrind by itself would report the copy of padding too.
test_uninitialised_opencl() {
    need_target cl:oclgrind
    kernel private.cl 'out: 4' 'uint a[4]; a[1] = 1; out[t] = a[t];'
    kernel local.cl 'expect: 1 2 3 4' 'local uint a, s[2][2]; s[t / 2][t % 2] += in[t]; out[t] = s[t / 2][t % 2];'
    printf '%s\n' '// arg: out uint out[1]' '// arg: local uint s[1]' \
        'kernel void k(global uint *out, local uint *s) { *out = *s; }' >argument.cl
    kernel padding.cl 'expect: 1 2 3 4' 'typedef struct { char c; int i; } S; local S s[4];' \
        'S a; a.c = 0; a.i = in[t]; s[t] = a; out[t] = s[t].i;'
    expect_status 1 lanesmith run private.cl local.cl argument.cl padding.cl --target cl:oclgrind --level opt-disable --json
    expect_json 'map(.verdict) == ["undefined", "undefined", "undefined", "pass"] and (first.detail | test("^uninit"))'
}

# shellcheck disable=SC2016 # $global is IR
test_ir_is_judged_by_the_evaluator() {
    need_target ptx
    printf '%s\n' 'lanesmith-ir 1' 'block 2' 'in[2][1] { 1 2 }' 'out[2][1]' 'kernel {' \
        'out[$global][0] = div(6, in[$global][0])' '}' >good.ir
    sed 's/{ 1 2 }/{ 1 0 }/' good.ir >zero.ir
    expect_status 1 lanesmith run good.ir zero.ir --target ptx --arch 90 --level default --json
    expect_json 'first.verdict == "pass" and last.verdict == "undefined" and (last.detail | test("thread 1"))'
}

test_a_persons_kernel() {
    need_target ptx
    echo '#define OFFSET 1' >offset.h
    cat >saxpy.cu <<'END'
// kernel: saxpy<float>
// options: -arch=sm_80
// block: 4
// shared: 16
// arg: float a = 2.5
// arg: in float x[] = 1..4
// arg: inout float y[4] = 1*4
// expect: y = 4.5 7 9.5 12
#include <stdio.h>
#include <cstdint>
#include "offset.h"
template <class T> __global__ void saxpy(T a, const T *x, T *y) {
    extern __shared__ T scaled[];
    int32_t i = threadIdx.x;
    scaled[i] = a * x[i];
    y[i] += scaled[i] + OFFSET;
    if (i == 0) printf("N is %d\n", N);
}
END
    expect_status 0 lanesmith run saxpy.cu -D N=7 --target ptx --level default --json
    expect_json 'all(.verdict == "pass" and .printed == "N is 7\n" and (.target | test(":sm_80")))'
}

test_includes_beside_an_opencl_file() {
    need_target cl:pocl
    mkdir 'my kernels'
    echo '#define STEP 1' >'my kernels/step.h'
    kernel 'my kernels/a.cl' 'expect: 2 3 4 5' '#include "step.h"' 'out[t] = in[t] + STEP;'
    expect_status 0 lanesmith run 'my kernels/a.cl' --target cl:pocl --level default
}

test_relative_include_folder_for_opencl() {
    need_target cl:pocl
    mkdir -p "Jo's work/headers" plain/headers
    local folder
    for folder in "Jo's work" plain; do
        cd "$folder"
        echo '#define STEP 1' >headers/step.h
        kernel a.cl 'expect: 2 3 4 5' '#include "step.h"' 'out[t] = in[t] + STEP;'
        expect_status 0 lanesmith run a.cl -I headers --target cl:pocl --level default
        cd ..
    done
}

test_a_compiler_leaves_no_file_with_the_user() {
    need_target cl:pocl --icd "$standin"
    kernel a.cl 'expect: 2 3 4 5' 'out[t] = in[t] + 1;'
    mkdir tmp
    TMPDIR=tmp STANDIN_ICD_LITTER='' STANDIN_ICD_CRASH='' \
        expect_status 1 lanesmith run a.cl --target cl --icd "$standin" --level default --json
    expect_stdout 'wrote litter.dot'
    expect_equal "$(find . -type f)" ./a.cl
}

run_tests
