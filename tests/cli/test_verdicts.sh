#!/bin/bash
# What may be concluded from PTX that goes straight to ptxas, and from targets that only compile.
# shellcheck source=tests/cli/campaign.sh
# shellcheck disable=SC2016 # scripts are written in single quotes
source "$(dirname "$0")/campaign.sh"

PTXAS=(--target ptx --arch 90 --lang ptx --level default --json)
MINE=(--compiler my.ini --target cmd)

# ptx FILE HEADER INSTRUCTIONS: after a header of one line, the instructions are on line 5.
ptx() {
    printf '%s\n' '// in: 5' '// expect: 0' "$2" '.visible .entry k(.param .u64 in, .param .u64 out) {' "${3:-} ret; }" >"$1"
}

# compiler LANGUAGE BODY: it only compiles. The body gets the source as $1, and the level as $2.
compiler() {
    printf '%s\n' '[compiler]' 'name = mine' "language = $1" 'compile = sh {here}/cc {source} {options}' \
        'output = object' '[levels]' 'default = -O3' 'O0 = -O0' >my.ini
    echo "$2" >cc
}

# ir STATEMENTS
ir() { printf '%s\n' 'lanesmith-ir 1' 'block 1' 'in[1][1] { 3e8 }' 'out[1][1]' "kernel { $1 }" >k.ir; }

test_a_header_may_be_laid_out_in_any_way() {
    need_target ptx
    ptx comment.ptx $'// It needs .address_size 64\n.version 7.0 /* or later */ .target sm_70, texmode_unified\n.address_size 64'
    ptx short.ptx $'.version 7.0\n.target sm_70'
    ptx joined.ptx '.version 7.0 .target sm_70 .address_size 64 .global .u32 g;' 'st.global.u32 [g], 1;'
    expect_status 0 lanesmith run comment.ptx short.ptx joined.ptx "${PTXAS[@]}"
    expect_json 'all(.verdict == "pass")'
}

test_only_a_ptxas_that_knows_the_ptx_may_refuse_it() {
    need_target ptx
    ptx arch.ptx '.version 7.0 .target sm_100a .address_size 64' 'later;'
    ptx version.ptx '.version 99.0 .target sm_70 .address_size 64' 'later;'
    ptx typo.ptx '.version 7.0 .target sm_70 .address_size 64' 'later;'
    expect_status 1 lanesmith run arch.ptx version.ptx typo.ptx "${PTXAS[@]}"
    expect_json 'all(if .file == "typo.ptx" then .blame == "kernel" and (.detail | contains("line 5;"))
        else .verdict == "unsupported" end)'
}

test_options_for_cuda_neither_fail_nor_skip_ptxas() {
    need_target ptx
    ir 'out[0][0] = in[0][0]'
    expect_status 0 lanesmith run k.ir "${PTXAS[@]}" --options -G
    expect_status 0 lanesmith fuzz "${PTXAS[@]}" --seed 1 --kernels 2 --size 1 --options -G
    expect_status '2|3' lanesmith fuzz "${PTXAS[@]}" --seed 1 --kernels 1 --size 1 --options -arch=compute_90
}

test_printed_ptx_that_fails_in_the_interpreter_blames_no_compiler() {
    need_target ptx
    ir 'var i: u32 = 0 while (lt(i, in[0][0])) { out[$global][0] = i i = add(i, 1) }'
    sed -i 's/block 1/block 32/; s/out\[1\]/out[32]/' k.ir
    expect_status 1 lanesmith run k.ir "${PTXAS[@]}" --run-timeout 0.001
    expect_json 'all(.verdict == "kernel-hang" and .blame == "undecided")'
    expect_status 125 lanesmith run k.ir "${PTXAS[@]}" --run-timeout 0.001 --bisect
}

test_a_level_that_only_compiles_has_accepted_the_file() {
    printf '%s\n' '// in: 1' '// expect: 1' 'void k() {} // MARK' >a.hip
    compiler hip '! grep -q MARK "$1" || [ "$2" = -O0 ]'
    expect_status 1 lanesmith run a.hip "${MINE[@]}" --json
    expect_json 'all(.blame == "compiler")'
    # An optimiser may have removed the mistake.
    compiler hip '! grep -q MARK "$1" || [ "$2" = -O3 ]'
    expect_status 1 lanesmith run a.hip "${MINE[@]}" --json
    expect_json 'all(.blame == "undecided")'
    compiler hip '! grep -q MARK "$1" || [ "$2" != -mwide ]'
    echo 'wide = -mwide' >>my.ini
    expect_status 1 lanesmith run a.hip "${MINE[@]}" --json
    expect_json 'all(.blame == "undecided")'
}

test_what_is_named_is_tested_or_missed() {
    need_target ptx
    local range=(--arch 90 --seed 1 --kernels 1 --size 1 --json) twin
    expect_status 3 lanesmith fuzz --target ptx --lang cuda,ptx --level debug "${range[@]}"
    expect_json '.shortfall | contains("--lang ptx was not tested")'
    twin=$(lanesmith devices "${PTXAS[@]}" | jq -r '.[0].name')
    expect_status 0 lanesmith fuzz --target "$twin" --target "${twin%:ptx}" --level default "${range[@]}"
    expect_json '.targets | length == 2'
}

test_a_target_that_lacks_a_feature_is_not_missing() {
    ir 'out[0][0] = convert<u32>(convert<f64>(in[0][0]))'
    compiler cl :
    expect_status 3 lanesmith run k.ir "${MINE[@]}"
    expect_stdout "lacks a feature"
    expect_not_in_file "$STDERR" "there is no target"
}

test_wrong_code_does_not_pass_where_nothing_runs() {
    compiler cl :
    sed 's/mine/runs/; s/^output.*/&\nrun = sh {here}\/board {source}/' my.ini >runs.ini
    cat >board <<'END'
grep -q "get_local_id(0)] + 1" "$1" || exec echo bad
for word in $(tail -n 1); do printf '%x\n' $((0x$word + 1)); done
END
    ir 'out[0][0] = in[0][0]'
    expect_status 0 lanesmith reduce k.ir --out out "${MINE[@]}" --compiler runs.ini
    cp out/*/finding.json "$STDOUT"
    expect_json '[.results[].target] | unique == ["cmd:runs-0"]'
}

test_a_verifiers_pass_is_not_said_to_come_from_a_bisection() {
    compiler hip 'grep -q "] + 1" "$1" && exit
        printf "%s\n" "# After Sinking" "*** Bad machine code: Illegal register ***" "LLVM ERROR: Found 1 machine code errors."; exit 1'
    ir 'out[0][0] = in[0][0]'
    expect_status 0 lanesmith reduce k.ir --out out "${MINE[@]}"
    expect_in_file out/*/report.md 'verifier first refuses the code after `Sinking`'
    expect_not_in_file out/*/report.md -opt-bisect-limit
}

run_tests
