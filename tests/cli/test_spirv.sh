#!/bin/bash
# A front end whose output goes to an OpenCL runtime. Its modules are source behind SPIR-V's magic number, which the
# stand-in ICD takes.
# shellcheck source=tests/cli/campaign.sh
# shellcheck disable=SC2016 # the script is written in single quotes
source "$(dirname "$0")/campaign.sh"

MINE=(--compiler my.ini --icd "${STANDIN[1]}" --target cmd --json)

describe() {
    printf '%s\n' '[compiler]' 'name = mine' 'language = cl' 'compile = {here}/cc {source} {output} {options}' \
        'output = spirv' 'batch = 2' '[levels]' 'default = -DMINE -Xruntime=-DRUNTIMES' >my.ini
    printf '%s\n' '#!/bin/bash' '[[ $3 == -DMINE && $* != *RUNTIMES* ]] || exit 1' \
        'printf "\3\2#\7#ifndef RUNTIMES\n#error no option\n#endif\n" | cat - "$1" >"$2"' >cc
    chmod +x cc
}

test_with_no_runtime_it_only_compiles() {
    need_standin
    describe
    expect_status 0 lanesmith devices "${MINE[@]}"
    expect_json 'map(.name) == ["cmd:mine-0"]'
    sed -i 's/\\3\\2/text/' cc
    expect_status 3 lanesmith devices "${MINE[@]}"
    expect_stderr "its output is not SPIR-V"
}

test_a_runtime_builds_a_batch_once_and_runs_each_kernel() {
    need_standin
    describe
    # A second build in one process would fail.
    STANDIN_ICD_IL=SPIR-V_1.2 STANDIN_ICD_STALE='' expect_status 0 \
        lanesmith fuzz "${MINE[@]}" --seed 1 --kernels 2 --size 1 --avoid barrier -j 1
    expect_json '.runs == 2 and .unsupported == 0 and .failures_in_company == 0 and
        (.targets[0].name | startswith("cmd:mine-0:pocl-"))'
}

test_one_vendors_runtimes_leave_the_blame_undecided() {
    need_standin
    describe
    cp "${STANDIN[1]}" second.so
    mkdir none
    printf '%s\n' '// block: 1' '// in: 1' '// expect: 1' \
        'kernel void k(global const uint *in, global uint *out) { out[0] = in[0]; } // MARK' >a.cl
    STANDIN_ICD_IL=SPIR-V_1.2 STANDIN_ICD_CRASH=MARK expect_status 1 \
        lanesmith run a.cl --compiler my.ini --icd "${STANDIN[1]}" --icd ./second.so --target cmd --known none
    expect_stdout ":cpu:2"
    tr -s ' \n' ' ' <"$STDOUT" >unwrapped
    expect_in_file unwrapped "undecided whether the front end or the runtime"
}

test_a_reports_commands_name_the_runtime() {
    need_standin
    describe
    printf '%s\n' 'lanesmith-ir 1' 'block 1' 'in[1][1] { 3 }' 'out[1][1]' \
        'kernel { out[$global][0] = popcount(in[$global][0]) }' >a.ir
    export STANDIN_ICD_IL=SPIR-V_1.2 STANDIN_ICD_CRASH='// expect'
    expect_status 0 lanesmith reduce a.ir --compiler my.ini --icd "${STANDIN[1]}" --target cmd --out out
    cd out/*/
    expect_in_file report.md "OCL_ICD_VENDORS=$(realpath "${STANDIN[1]}") sh repro.sh"
    expect_status 1 sh -c "$(grep '^lanesmith run' report.md) --json"
    expect_json 'map(.observed) == ["compiler-crash"]'
}

run_tests
