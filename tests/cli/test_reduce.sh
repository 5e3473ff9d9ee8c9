#!/bin/bash
# shellcheck source=tests/cli/campaign.sh
source "$(dirname "$0")/campaign.sh"
hide_shipped_findings

planted=(--nvrtc "$BINARY_DIR/tests/standin_nvrtc" --target ptx --arch 90 --level "default,debug")
lanes=(--target ptx:13.0:sm_90 --arch 90 --level "default,debug")
large=$SOURCE_DIR/tests/cli/reduce/tile_cipher.cu

need_tools() {
    need_program cvise
    need_program clang
    need_target "$@"
}

# kernel FILE HEADER BODY: the planted fault clear-bits gets `a & ~(b << c)` wrong.
kernel() {
    printf '%s\n' '// in: 1f 3 4' "// $2" 'extern "C" __global__ void k(const unsigned *in, unsigned *out) {' "$3" '}' >"$1"
}

test_source_becomes_a_report() {
    need_tools ptx --nvrtc "${planted[1]}"
    export STANDIN_NVRTC_FAULTS=clear-bits
    echo '__device__ unsigned noise(unsigned x) { return x * x + 1; }' >noise.h
    printf '%s\n' '// kernel: f' '// arg: in uint a[3] = 31 3 4' '// arg: out uint b[2]' '// expect: b = 962 15' \
        '#include "noise.h"' '__global__ void f(unsigned *a, unsigned *b) {' 'b[0] = noise(a[0]);' \
        'b[1] = a[0] & ~(a[1] << a[2]);' '}' >a.cu
    cp a.cu before.cu
    mkdir tmp
    TMPDIR=$PWD/tmp expect_status 0 lanesmith reduce a.cu --out out "${planted[@]}"
    cmp a.cu before.cu
    expect_equal "$(ls tmp)$(find out -name 'unfinished*')" ""
    expect_not_in_file out/*/kernel.cu noise
    expect_in_file out/*/report.md "wrong values"
    # The answer is the reduced kernel's own, and the folder reads back.
    expect_status 1 lanesmith run out/*/kernel.cu "${planted[@]}" --json
    expect_json '[.[] | [.verdict, .blame]] == [["wrong-code", "compiler"], ["pass", "compiler"]]'
    STANDIN_NVRTC_FAULTS='' expect_status 0 lanesmith run out/*/kernel.cu "${planted[@]}"
    expect_status 0 lanesmith export --from out --out again
    expect_status 2 lanesmith reduce out/*/kernel.cu --out out "${planted[@]}"
    expect_stderr "might be replaced"
}

test_refusals() {
    need_tools ptx --nvrtc "${planted[1]}"
    kernel passes.cu 'expect: 1f' 'out[0] = in[0];'
    expect_status 2 lanesmith reduce passes.cu --out out "${planted[@]}"
    expect_stderr "it does not fail"
    kernel shift.cu 'expect: f' 'out[0] = in[0] & ~(in[1] << (in[2] + 32));'
    STANDIN_NVRTC_FAULTS=clear-bits expect_status 2 lanesmith reduce shift.cu --out out "${planted[@]}"
    expect_stderr "the kernel is at fault"
    [[ ! -e out ]] || fail "it made a folder"
}

test_cvise_is_missing() {
    kernel a.cu 'out: 1' ''
    PATH=$BINARY_DIR expect_status 3 lanesmith reduce a.cu --out out
    expect_stderr "apt install cvise"
}

is_small() { [[ -s $(echo out/unfinished-*.cu) ]] && (($(cat out/unfinished-*.cu | grep -cv '^ *\(//\|$\)') < 25)); }

test_an_interrupt_keeps_the_best() {
    need_tools ptx:13.0:sm_90
    need_program pgrep
    mkdir tmp
    TMPDIR=$PWD/tmp lanesmith reduce "$large" --out out "${lanes[@]}" 2>"$STDERR" &
    local pid=$!
    wait_until is_small
    kill -TERM $pid
    expect_exit 3 $pid
    expect_stderr "is kept in out/unfinished-"
    expect_equal "$(ls tmp)" ""
    wait_until eval "! pgrep -f '/proc/$pid/'"
    is_small
    expect_status 1 lanesmith run out/unfinished-*.cu "${lanes[@]}" --json
    expect_json 'all(.blame == "compiler")'
}

test_a_kill_leaves_nothing() {
    need_tools ptx --nvrtc "${planted[1]}"
    need_program pgrep
    kernel a.cu 'expect: f' 'out[0] = in[0] & ~(in[1] << in[2]);'
    mkdir tmp
    TMPDIR=$PWD/tmp STANDIN_NVRTC_FAULTS=clear-bits lanesmith reduce a.cu --out out "${planted[@]}" 2>"$STDERR" &
    local pid=$!
    wait_until pgrep -f "cvise.*/proc/$pid/"
    kill -KILL $pid
    wait $pid 2>/dev/null || true
    wait_until eval "! pgrep -f '/proc/$pid/|__worker.*$PWD/tmp'"
    expect_equal "$(ls tmp)" ""
    expect_in_file out/unfinished-*.cu "expect: f"
}

test_a_crash_is_known_by_its_message() {
    need_tools ptx --nvrtc "${planted[1]}"
    export STANDIN_NVRTC_FAULTS=crash
    expect_status 0 lanesmith reduce "$SOURCE_DIR/tests/standin_nvrtc/kernels/crash.cu" --out known --time 0.001 "${planted[@]}"
    expect_stdout "more time may make it smaller"
    kernel a.cu 'out: 2' 'out[1] = 7 * __brev(in[2] + in[0]);'
    expect_status 1 lanesmith run a.cu --known known "${planted[@]}"
    expect_stdout "This is the known bug $(jq -r .id known/*/finding.json)"
}

test_the_reproducer_has_the_users_parameters() {
    need_tools cl:pocl --icd "${STANDIN[1]}"
    printf '%s\n' '// kernel: f' '// block: 2' '// arg: inout float x[2] = 0.5 1.5' '// arg: int n = 3' \
        '// arg: out char c[3]' 'kernel void f(global float *x, int n, global char *c) {' \
        'int t = get_local_id(0); x[t] += n; c[t] = n + 1; }' >a.cl
    export STANDIN_ICD_REWRITE='n + 1=>n + 2' STANDIN_ICD_OPTIMISED_ONLY=1
    expect_status 0 lanesmith reduce a.cl --out out --time 0.001 "${STANDIN[@]}"
    expect_in_file out/*/kernel.cl "// expect: x = 3.5 4.5"
    # A plain program cannot load a sanitized library.
    local compile=(cc)
    ! grep -q __asan_init "${STANDIN[1]}" || compile=(clang "-fsanitize=address,undefined")
    "${compile[@]}" -o repro out/*/repro.c -lOpenCL
    export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0
    OCL_ICD_VENDORS=${STANDIN[1]} expect_status 1 ./repro
    expect_stdout "out[2] is 0x00000505, expected 0x00000404"
    OCL_ICD_VENDORS=${STANDIN[1]} expect_status 0 ./repro -cl-opt-disable
}

test_ir_and_known_bugs() {
    need_target ptx --nvrtc "${planted[1]}"
    need_program clang
    export STANDIN_NVRTC_FAULTS=widen,clear-bits
    expect_status 0 lanesmith reduce "$SOURCE_DIR/seeds/widen.ir" --out known "${planted[@]}"
    local id
    id=$(jq -r .id known/*/finding.json)
    [[ -s known/$id/kernel.ir ]] || fail "there is no IR"
    jq '.first_fixed = "99.1"' "known/$id/finding.json" >edited && mv edited "known/$id/finding.json"
    local own=$SOURCE_DIR/tests/standin_nvrtc/kernels/widen.cu
    expect_status 1 lanesmith run "$own" --known known "${planted[@]}" --json
    expect_json ".[0].conclusion | any(contains(\"may be the known bug $id\") and contains(\"first fixed in 99.1\")
        and contains(\"Workaround\"))"
    # A finding of the same kind and stage, whose kernel passes here.
    STANDIN_NVRTC_FAULTS=clear-bits expect_status 1 lanesmith run "${own/widen/clear-bits}" --known known "${planted[@]}"
    expect_not_in_file "$STDOUT" "known bug"
}

run_tests
