#!/usr/bin/env bash
# Campaigns keep within what the device, the architecture and the options define.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/../cli/lib.sh"

STANDIN=$BINARY_DIR/tests/standin_icd/libstandin_icd.so

# expect_clean KERNELS FLAG...: every kernel runs, and passes.
expect_clean() {
    rm -rf db
    expect_status 0 lanesmith fuzz --db db --json -j1 --level default --size 30 --seed 1 --kernels "$@"
    expect_json ".targets | all(.runs == $1 and .unsupported == 0 and .failures == 0)"
}

# expect_lacks OPTIONS NAMES: what the options take from a target that has everything.
expect_lacks() {
    expect_status 0 lanesmith devices --target ptx --arch 90 --json --options="$1"
    expect_equal "$1: $(jq -r '.[0] | ["doubles", "exact-floats", "sm90"] - .capabilities + .lacks | join(" ")' "$STDOUT")" "$1: $2"
}

test_each_spelling_of_an_option_counts() {
    need_target ptx --arch 90
    local option
    for option in -ftz=true '--ftz true' -Xnvvm=-ftz=1 -fgpu-flush-denormals-to-zero -cl-denorms-are-zero; do
        expect_lacks "$option" exact-floats
    done
    expect_lacks '--ftz=false -prec-div=true --fmad false -ffp-contract=off -Dftz=1 -I fma --std=c++17' ''
    expect_lacks -use_fast_math 'exact-floats unfused exact-division'
    expect_lacks '--prec-sqrt false' exact-division
    expect_lacks -ffp-contract=fast unfused
    expect_lacks -ffast-math 'doubles exact-floats float-values'
    expect_lacks --std=c++14 'doubles exact-floats float-values'
    expect_lacks -cl-single-precision-constant doubles
    expect_lacks '--gpu-architecture compute_70' 'sm90 sm72 sm75'
    expect_lacks '-gencode arch=compute_80,code=sm_80' sm90
}

test_cuda_options_raise_no_alarm() {
    need_target ptx --arch 90
    local option
    for option in --use_fast_math -ftz=true --fmad=true -fmad=false '--prec-div=false --prec-sqrt=false'; do
        expect_clean 8 --target ptx --arch 90 --focus float,add,fdiv,sqrt --options="$option"
    done
    expect_clean 4 --target ptx --arch 90 --focus half --options=-arch=sm_75
}

# NVRTC before 13 refuses an option that comes twice, and before 12 it has to be told to take C++17.
test_older_compilers_get_the_options_that_they_need() {
    local prefix prefixes
    IFS=: read -ra prefixes <<<"${LANESMITH_TEST_NVRTC:-}"
    ((${#prefixes[@]})) || skip "LANESMITH_TEST_NVRTC names no other NVRTC"
    for prefix in "${prefixes[@]}"; do
        expect_clean 2 --nvrtc "$prefix" --target ptx --arch 80 --focus float,add --options=-fmad=false
    done
}

test_opencl_options_raise_no_alarm() {
    need_target cl:pocl
    expect_clean 4 --target cl:pocl --focus bitcast --options=-cl-fast-relaxed-math
    expect_clean 2 --target cl:pocl --focus texture,popcount,bits --options=-cl-std=CL1.1 --avoid barrier
}

test_a_focus_out_of_reach_is_refused() {
    need_target cl:pocl
    expect_status 3 lanesmith fuzz --db db --kernels 1 --target cl:pocl --focus float --options=-cl-fast-relaxed-math
    expect_stderr "with these options cannot test float"
}

test_a_small_device_gets_kernels_that_fit() {
    need_target cl:pocl
    export STANDIN_ICD_PROFILE=EMBEDDED_PROFILE STANDIN_ICD_EXTENSIONS='' STANDIN_ICD_REJECT=long
    export STANDIN_ICD_GROUP=12 STANDIN_ICD_EXTENTS='8 2 1' STANDIN_ICD_LOCAL_MEMORY=1024
    expect_clean 4 --icd "$STANDIN" --target cl --focus widen,shared,vector
}

# expect_device SETTING=VALUE... FILTER
expect_device() {
    expect_status 0 env "${@:1:$#-1}" lanesmith devices --icd "$STANDIN" --target cl --json
    expect_json ".[0] | ${*: -1}"
}

test_devices_are_asked() {
    need_target cl:pocl
    expect_device '.lacks == []'
    expect_device STANDIN_ICD_PROFILE=EMBEDDED_PROFILE STANDIN_ICD_EXTENSIONS=cles_khr_int64 '.lacks == ["halves"]'
    expect_device STANDIN_ICD_C_VERSION='OpenCL C 1.1 ' '.lacks == ["cl1.2"] and (.capabilities | index("images") | not)'
    expect_device STANDIN_ICD_FLOATS=6 '.capabilities | index("exact-doubles") and (index("exact-floats") | not)'
    expect_device STANDIN_ICD_FLOATS=8 '.lacks == ["float-values"]'
    expect_device STANDIN_ICD_DOUBLES=6 '.capabilities | index("doubles") | not'
}

test_a_device_that_cannot_be_served_is_refused() {
    need_target cl:pocl
    expect_status 3 env STANDIN_ICD_LITTLE_ENDIAN=0 lanesmith devices --icd "$STANDIN" --target cl
    expect_stderr "is big-endian"
    expect_status 3 env STANDIN_ICD_C_VERSION='OpenCL C 1.0' lanesmith devices --icd "$STANDIN" --target cl
    expect_stderr "has OpenCL C 1.0"
}

# A change to these sums needs a new GENERATOR_VERSION. A feature that is added after grid changes none.
test_recipes_keep_their_kernels() {
    local recipe seed later sums=()
    later=$(sed '1,/"grid"/d' "$SOURCE_DIR/gen/features.def" | grep '^FEATURE' | cut -d'"' -f2 | paste -sd,)
    for recipe in 'cuda needs=7' 'cuda needs=55 focus=half,warp' 'cl needs=15' 'cl needs=5 focus=bitcast'; do
        sums+=("$(for seed in {1..10}; do
            lanesmith gen --lang "${recipe%% *}" --recipe "v3 seed=$seed lang=$recipe avoid=$later" | tail -n +2
        done | sha256sum | cut -c1-12)")
    done
    expect_equal "${sums[*]}" '5cc636c888ac 319abbeffda9 c819da1742fa b9a2079bb615'
}

run_tests
