#!/usr/bin/env bash
# The stand-in NVRTC. Each planted fault has a kernel of its name in tests/standin_nvrtc/kernels/.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"
hide_shipped_findings

prefix=$BINARY_DIR/tests/standin_nvrtc
kernels=$SOURCE_DIR/tests/standin_nvrtc/kernels

run_planted() {
    lanesmith run --json --nvrtc "$prefix" --target ptx --arch 90 --level default --level debug "$@"
}

test_no_fault_is_on_by_default() {
    need_target ptx --nvrtc "$prefix"
    expect_status 0 run_planted "$kernels"/*.cu
    expect_json 'all(.verdict == "pass")'
}

test_each_fault_strikes_only_optimised_builds() {
    need_target ptx --nvrtc "$prefix"
    local name verdict count=0
    while read -r name verdict _; do
        local flags=()
        [[ $verdict != compiler-hang ]] || flags=(--compile-timeout 2)
        STANDIN_NVRTC_FAULTS=$name expect_status 1 run_planted "${flags[@]}" "$kernels/$name.cu"
        # shellcheck disable=SC2016 # jq's variable
        expect_json --arg verdict "$verdict" \
            'any(.level == "default" and .verdict == $verdict) and any(.level == "debug" and .verdict == "pass")'
        count=$((count + 1))
    done < <("$prefix/bin/planted-faults")
    local files=("$kernels"/*.cu)
    ((count == ${#files[@]})) || fail "$count faults are listed for ${#files[@]} kernels"
}

test_two_crashes_have_one_message() {
    need_target ptx --nvrtc "$prefix"
    STANDIN_NVRTC_FAULTS=all expect_status 1 run_planted "$kernels"/{root-of-integer,select-by-vote}.cu
    expect_json 'map(select(.verdict == "compiler-crash") | tostring | contains("Broken function found")) ==
        [true, true]'
}

test_copies_of_the_prefix_stage_versions() {
    need_target ptx --nvrtc "$prefix"
    mkdir bad fixed
    cp "$prefix/lib/libnvrtc.so" bad
    cp "$prefix/lib/libnvrtc.so" fixed
    echo 12.7.1 >bad/VERSION
    echo widen,shift >bad/FAULTS
    echo 12.8.1 >fixed/VERSION
    expect_status 1 lanesmith run --json --nvrtc bad --nvrtc fixed --target ptx --arch 90 --level default \
        "$kernels/shift.cu"
    expect_json 'map([.target[:8], .verdict]) | sort ==
        [["ptx:12.7", "wrong-code"], ["ptx:12.8", "pass"]]'
}

test_a_mistyped_fault_leaves_no_target() {
    need_target ptx --nvrtc "$prefix"
    STANDIN_NVRTC_FAULTS=shift,wider expect_status '2|3' run_planted "$kernels/shift.cu"
}

run_tests
