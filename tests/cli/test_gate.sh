#!/usr/bin/env bash
# A gate passes only if every compiler ran the whole range, and each failure was shown to be a bug in the baseline.
# shellcheck source=tests/cli/campaign.sh
source "$(dirname "$0")/campaign.sh"

PLANTED=(--nvrtc "$BINARY_DIR/tests/standin_nvrtc" --target ptx --arch 90 --level default)
ONE_KERNEL=(--seed 1 --kernels 1 --size 5)

# gate_seeds DATABASE BASELINE [FLAG...]: the range is little more than the seed that the planted fault is modelled on.
gate_seeds() {
    mkdir -p data/seeds && cp "$SOURCE_DIR/seeds/$STANDIN_NVRTC_FAULTS.ir" data/seeds
    LANESMITH_DATA=$PWD/data lanesmith fuzz "${PLANTED[@]}" "${ONE_KERNEL[@]}" --replay --json --db "$1" --known "$2" "${@:3}"
}

# A baseline with the real bugs that the range meets, and the planted fault that is switched on.
make_baseline() {
    need_target ptx "${PLANTED[@]}"
    mkdir none
    expect_status 1 gate_seeds first none
    expect_status 0 lanesmith export --db first --out known
}

# edit_findings FILTER
edit_findings() {
    local file
    for file in known/*/finding.json; do
        jq "$1" "$file" >edited
        mv edited "$file"
    done
}

test_a_planted_fault_is_not_credited_to_the_shipped_findings() {
    need_target ptx "${PLANTED[@]}"
    mkdir known
    grep -lE '"stage": *"nvvm"' "$SOURCE_DIR"/findings/*/finding.json | xargs grep -L compiler-hang | xargs dirname |
        xargs cp -r -t known
    STANDIN_NVRTC_FAULTS=bitcast expect_status 1 gate_seeds db known
    expect_status 0 lanesmith export --db db --out found
    STANDIN_NVRTC_FAULTS=bitcast expect_status 1 lanesmith run "${PLANTED[@]}" found/*/kernel.cu
    expect_status 0 lanesmith run "${PLANTED[@]}" found/*/kernel.cu
}

test_a_finding_explains_nothing_unless_its_own_kernel_fails() {
    export STANDIN_NVRTC_FAULTS=shift
    make_baseline
    expect_status 0 gate_seeds db known
    expect_json '.failures > 0 and .known_hits == .failures and .new_buckets == 0'

    # The same keys and cures, on a kernel that passes.
    local folder
    for folder in known/*/; do
        cp "$SOURCE_DIR/seeds/widen.ir" "$folder/kernel.ir"
    done
    expect_status 1 gate_seeds db known
    expect_json '.new_findings > 0 and ([.findings[].id] - [.known[].id]) == [.findings[].id]'
    expect_status 0 lanesmith export --db db --out known
    expect_status 0 gate_seeds again known
}

test_a_fixed_finding_that_fails_on_a_later_version_is_a_regression() {
    export STANDIN_NVRTC_FAULTS=shift STANDIN_NVRTC_VERSION=12.7.1
    make_baseline
    edit_findings '.first_fixed = "12.8.1"'
    STANDIN_NVRTC_VERSION=12.7.5 expect_status 0 gate_seeds older known
    STANDIN_NVRTC_VERSION=12.9.1 expect_status 1 gate_seeds later known
    expect_stderr "is a regression"
    expect_json '([.findings[].id] | sort) == ([.known[].id] | sort)'
}

test_no_decision_in_the_database_passes_a_gate() {
    need_standin
    export STANDIN_ICD_REJECT=$EVERY_KERNEL
    mkdir none
    expect_status 1 fuzz --db db --known none --seed 1 --kernels 1 --level default
    local id state
    id=$(jq -r '.findings[0].id' "$STDOUT")
    for state in flaky invalid fixed; do
        expect_status 0 lanesmith mark "$id" $state --db db
        expect_status 1 fuzz --db db --known none --seed 1 --kernels 1 --level default
    done
    expect_status 0 lanesmith mark "$id" invalid --db db
    expect_status 1 fuzz --db db --known none --kernels 1 --level default
}

test_a_miscompile_at_every_level_counts() {
    need_target ptx
    local range=(--target ptx --arch 90 --level default --seed 1 --kernels 2 --size 10 --focus popcount --json
        "--options=-D__popc=__clz")
    mkdir none
    expect_status 1 lanesmith fuzz "${range[@]}" --db db --known none
    expect_json '.findings | length > 0 and all(.suspect and .counts)'
    expect_status 0 lanesmith fuzz "${range[@]}" --db campaign
    expect_json '.findings | length > 0 and all(.counts | not)'
}

test_an_unsupported_kernel_is_a_gap() {
    need_target ptx
    mkdir none
    # The interpreter knows no such instruction.
    printf '%s\n' '__device__ int odd(unsigned x) { asm volatile("pmevent 1;"); return __popc(x); }' '#define __popc odd' >odd.h
    expect_status 3 lanesmith fuzz --target ptx --arch 90 --level default --seed 1 --kernels 8 --size 5 --focus popcount \
        --json --known none "--options=--pre-include=$PWD/odd.h"
    expect_json '.unsupported > 0 and .unsupported < .runs and (.shortfall | contains("unsupported"))'
}

# start_nightly LIBRARY: fresh seeds on two compilers, of which the stand-in reads its faults from a file.
start_nightly() {
    need_standin
    need_target ptx
    mkdir none
    echo NONE= >faults
    STANDIN_ICD_FILE=$PWD/faults lanesmith fuzz --icd "$1" --target cl --target ptx --arch 90 --level default --size 1 \
        --focus bitwise --db db --known none --json --kernels 40 >"$STDOUT" 2>"$STDERR" &
    wait_until grep fuzzing "$STDERR"
}

# expect_no_pass PID TEXT: fresh seeds may also meet a real bug.
expect_no_pass() {
    expect_exit '1|3' "$1"
    # shellcheck disable=SC2016 # jq's variable
    expect_json --arg text "$2" '.shortfall | contains($text)'
}

test_a_nightly_gate_does_not_pass_a_compiler_that_dies() {
    start_nightly "${STANDIN[1]}"
    echo CRASH= >faults
    pkill -KILL -P $! || true
    expect_no_pass $! cl:pocl
}

test_a_nightly_gate_does_not_pass_a_compiler_that_is_deleted() {
    cp "${STANDIN[1]}" libcopy.so
    start_nightly "$PWD/libcopy.so"
    wait_until pgrep -P $!
    rm libcopy.so
    expect_no_pass $! ""
    expect_json '.ended == "a compiler was replaced"'
}

test_a_gate_that_is_cut_short_has_no_verdict() {
    need_standin
    mkdir none
    STANDIN_ICD_BLOCK=$EVERY_KERNEL lanesmith fuzz "${STANDIN[@]}" --db db --known none "${ONE_KERNEL[@]}" --jobs 1 \
        --level default --compile-timeout 1 --json >"$STDOUT" 2>"$STDERR" &
    wait_until has_rows
    kill -TERM $!
    expect_exit 3 $!
    expect_json '.new_findings == 0 and .findings[0].reduced == false'
    expect_stderr unjudged
}

test_a_cure_that_cannot_be_read_is_refused() {
    mkdir known
    cp -r "$SOURCE_DIR/findings/d2b4667de851" known
    edit_findings '.cure += "transmute loop\n"'
    expect_status 2 lanesmith fuzz --known known --kernels 1
    expect_stderr "d2b4667de851/finding.json: this version cannot read the line 'transmute loop'"
}

test_a_miscompile_that_shows_sometimes_keeps_its_kernel() {
    export STANDIN_NVRTC_FAULTS=shift STANDIN_NVRTC_ALTERNATE=$PWD/turns
    mkdir none turns
    need_target ptx "${PLANTED[@]}"
    expect_status 1 gate_seeds db none --jobs 1
    expect_json '.findings | any(.state == "flaky" and .counts and (.title | endswith("wrong-code in 6 of 12 runs")))'
    expect_status 0 lanesmith export --db db --out known
    rm -f turns/*
    expect_status 0 gate_seeds again known --jobs 1
}

run_tests
