#!/bin/bash
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

standin=$BINARY_DIR/tests/standin_icd/libstandin_icd.so

test_lists_targets_and_levels() {
    need_target cl:pocl
    expect_status 0 lanesmith devices --json
    expect_json 'all(.levels[0] == "default") and ([.[].name] | length == (unique | length))'
    expect_json 'any(.compiler == "pocl" and .level_options["opt-disable"] == "-cl-opt-disable")'
    expect_json 'all(.compiler != "oclgrind")'
}

test_two_copies_get_two_names() {
    need_target cl:pocl --icd "$standin"
    cp "$standin" copy.so
    printf ' %s\r\n' "$PWD/copy.so" >copy.icd
    expect_status 0 lanesmith devices --target cl --icd "$standin" --icd copy.icd --icd copy.so --json
    expect_json 'length == 2 and .[1].name == .[0].name + ":2"'
}

test_architectures() {
    need_target ptx
    expect_status 0 lanesmith devices --target ptx --arch compute_75 --lang cuda --json
    expect_json 'all(.arch == "sm_75" and .level_options.debug == "-arch=sm_75 -G" and .evidence == "interpreted")'
    expect_status 2 lanesmith devices --target ptx --arch 99
    expect_stderr "no NVRTC here compiles for it"
}

test_languages_choose_targets() {
    need_target ptx
    need_target cl:pocl --icd "$standin"
    expect_status 0 lanesmith devices --icd "$standin" --lang CL --json
    expect_json 'map(.language) == ["cl"]'
    expect_status 0 lanesmith devices --icd "$standin" --lang cl --lang cuda --json
    expect_json 'map(.language) | unique == ["cl", "cuda"]'
    expect_status 3 lanesmith fuzz --db db --icd "$standin" --target cl --lang cuda
    expect_stderr "--lang cuda was not tested: the targets here take only cl"
    expect_status 2 lanesmith fuzz --db db --lang ir
    expect_stderr "no compiler takes ir"
}

test_ptx_goes_straight_to_ptxas() {
    need_target ptx
    expect_status 0 lanesmith devices --target ptx --arch 90 --lang ptx --json
    expect_json 'all((.name | endswith(":sm_90:ptx")) and .evidence == "none" and .level_options["ptxas-O0"] == "-arch=sm_90 -Xptxas=-O0")'
    local range=(--target ptx --arch 90 --seed 1 --kernels 1 --size 5 --level default --json)
    expect_status '0|1' lanesmith fuzz "${range[@]}" --db cuda
    expect_json '.targets | all(.name | endswith(":sm_90"))'
    expect_status '0|1' lanesmith fuzz "${range[@]}" --db ptx --lang ptx
    expect_json '.targets | all((.name | endswith(":ptx")) and .runs == 1 and .unsupported == 0)'
}

test_bad_choices() {
    echo text >junk.so
    : >empty.icd
    expect_status 2 lanesmith devices --nvrtc missing
    expect_stderr "--nvrtc missing: No such file"
    expect_status 2 lanesmith devices --nvrtc "$SOURCE_DIR/docs"
    expect_stderr "there is no libnvrtc.so"
    expect_status 2 lanesmith devices --target ptx --nvrtc "$standin"
    expect_stderr "no function nvrtcVersion"
    expect_status 2 lanesmith devices --target cl --icd junk.so
    expect_stderr "cannot load"
    expect_status 2 lanesmith devices --icd empty.icd
    expect_stderr "names no library"
    expect_status 2 lanesmith devices --arch hopper
    expect_stderr "such as sm_90"
    expect_status 2 lanesmith devices --target vulkan
    expect_stderr "matches no target"
}

test_says_what_to_install() {
    OCL_ICD_VENDORS=$PWD expect_status 3 lanesmith devices --target cl --json
    expect_stderr "apt install pocl-opencl-icd"
    expect_json 'length == 0'
}

test_says_what_rusticl_needs() {
    cp "$standin" libRusticlOpenCL.so
    echo "$PWD/libRusticlOpenCL.so" >mesa.icd
    RUSTICL_ENABLE=zink STANDIN_ICD_REAL=missing OCL_ICD_VENDORS=$PWD expect_status 3 lanesmith devices --target cl
    expect_stderr "no device with RUSTICL_ENABLE=zink"
}

run_tests
