#!/bin/bash
# A few kernels through each compiler that scripts/test could install.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"
hide_shipped_findings

# passes TARGET [FLAG...]: a wrong result may be the compiler's bug, but not all of them.
passes() {
    expect_status '0|1' lanesmith run "$SOURCE_DIR"/seeds/{widen,shift,pun_union}.ir --level default --target "$@" --json
    expect_json 'map(.observed) - ["unsupported"] | length >= 3 and index("pass") and . - ["pass", "wrong-code"] == []'
}

test_pocl() {
    need_compiler pocl
    passes cl:pocl-7
}

test_intel_cpu() {
    need_compiler intel-cpu
    passes cl:intel
}

test_rusticl() {
    need_compiler rusticl
    unset RUSTICL_ENABLE LP_CL
    passes cl:mesa
    RUSTICL_ENABLE=none expect_status 3 lanesmith devices --target cl:mesa
}

test_ocloc() {
    need_compiler ocloc
    expect_status 0 lanesmith devices --target cmd:ocloc --arch tgllp --json
    expect_json '.[0].capabilities | index("images") and (index("doubles") | not)'
    passes cmd:ocloc --arch skl
}

test_clang_cuda() {
    need_compiler clang
    passes cmd:clang-cuda
}

# clang declares less than NVRTC does unasked. These kernels hold CUDA's own words, such as assert and __half.
test_clang_takes_what_the_cuda_dialect_prints() {
    need_compiler clang
    expect_status 0 lanesmith run "$SOURCE_DIR"/tests/gen/print/{lanes,cuda}.ir --level default --target cmd:clang-cuda --json
    expect_json 'map(.observed) == ["pass", "pass"]'
}

test_clang_amdgpu() {
    need_compiler clang
    passes cmd:clang-amdgpu --arch gfx90a
    expect_json '[.[].target] | unique | length == 2'
}

test_dpcpp() {
    need_compiler dpcpp
    expect_status 0 lanesmith run "$SOURCE_DIR/seeds/widen.ir" --level default --target cmd:dpcpp --json
    expect_json 'length == 1 and .[0].observed == "pass"'
}

run_tests
