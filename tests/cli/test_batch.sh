#!/bin/bash
# Several kernels in one compile, on a compiler and a runner that are scripts with planted faults.
# shellcheck source=tests/cli/campaign.sh
# shellcheck disable=SC2016 # scripts are written in single quotes
source "$(dirname "$0")/campaign.sh"

MINE=(--compiler my.ini --target cmd --size 3 --json)
RANGE=(--seed 1 --kernels 10)

# describe BATCH [COMPILER_FAULT [RUNNER_FAULT]]: a fault is a line of shell. It can use `count`, of the kernels in
# the file, and `strikes N`, which is true the first N times that the victim is there; a fault that lasted would
# only cost a reduction. In the runner it can change `out`, the words that are printed.
describe() {
    local common='text=$(<"$1") count=$(grep -c "__global__.* k(" "$1")
        [[ $text != *"out[threadIdx.x] = in[threadIdx.x] + 1;"* ]] || count=0 # the trivial kernel
        strikes() { [[ $text == *"$(<"${0%/*}/victim")"* ]] && echo >>"${0%/*}/struck" && (($(wc -l <"${0%/*}/struck") <= $1)); }'
    printf '%s\n' '[compiler]' 'name = mine' 'language = cuda' 'compile = {here}/cc {source} {output}' \
        'output = program' 'run = {here}/board {output}' "batch = $1" >my.ini
    printf '%s\n' '#!/bin/bash' "$common" '((count == 0)) || echo "$count" >>"${0%/*}/compiles"' \
        "${2:-}" 'cp "$1" "$2"' >cc
    printf '%s\n' '#!/bin/bash' "$common" \
        '((count < 2)) || text=$(sed -n "/^#define k $LANESMITH_ENTRY$/,/^#undef k$/p" "$1")' \
        'read -ra out < <(sed -n "s|^// expect:||p" <<<"$text" | tr "\n" " ")' "${3:-}" 'echo "${out[@]}"' >board
    chmod +x cc board
    : >compiles && : >struck
}

# The victim is the kernel of seed 6, which is known by its whole header.
choose_victim() {
    describe 1 '((count == 0)) || sed -n "/^[^/]/q; p" "$1" >"${0%/*}/victim"'
    expect_status 0 lanesmith fuzz "${MINE[@]}" --seed 6 --kernels 1 --db chosen
}

SPOIL='out[0]=$(printf %x $((0x${out[0]} ^ 1)))'
expect_compiles() { expect_equal "$(sort -n compiles | xargs)" "$1"; }

test_the_range_alone_decides_the_batches() {
    describe 4
    expect_status 0 lanesmith fuzz "${MINE[@]}" "${RANGE[@]}" -j 3
    expect_json '.kernels == 10 and .runs == 10 and .failures_in_company == 0'
    expect_compiles '2 4 4'
    describe 2
    expect_status 0 lanesmith fuzz "${MINE[@]}" --kernels 3 -j 1
    expect_json '.kernels == 3 and .runs == 3'
    expect_compiles '1 2'
}

test_a_failure_in_company_is_counted_and_never_filed() {
    describe 2 '' "((count < 2)) || $SPOIL"
    expect_status 0 lanesmith fuzz "${MINE[@]}" --seed 1 --kernels 2
    expect_json '.runs == 2 and .failures == 0 and .failures_in_company == 2 and .findings == []'
    describe 10 '((count < 5)) || kill -SEGV $$'
    expect_status 0 lanesmith fuzz --compiler my.ini --target cmd --size 3 "${RANGE[@]}"
    expect_stdout '1 failure only where kernels shared a compile'
    expect_compiles '2 4 4 10'
}

# expect_victim_alone VERDICT
expect_victim_alone() {
    expect_status '0|1' lanesmith fuzz "${MINE[@]}" --seed 5 --kernels 4 --db "$1"
    expect_json --arg kind "$1" '.runs == 4 and .failures == 1 and .failures_in_company == 0 and
        (.findings | length == 1 and .[0].kind == $kind and (.[0].refind | contains("--seed 6 ")))'
}

test_one_kernels_failure_is_its_own() {
    choose_victim
    describe 4 '! strikes 2 || kill -SEGV $$'
    expect_victim_alone compiler-crash
    describe 4 '' '! strikes 2 || kill -SEGV $$'
    expect_victim_alone kernel-crash
}

test_company_cannot_hide_a_failure_from_a_gate() {
    choose_victim
    describe 4 '' "((count > 1)) || ! strikes 1 || $SPOIL"
    mkdir none
    expect_status 1 lanesmith fuzz "${MINE[@]}" --seed 5 --kernels 3 --known none
    expect_json '.failures == 1'
}

test_opencl_kernels_share_a_compile_under_new_names() {
    need_program clang
    printf '%s\n' '[compiler]' 'name = mine' 'language = cl' 'compile = {here}/cc {source}' 'output = object' 'batch = 20' >my.ini
    printf '%s\n' '#!/bin/sh' 'grep -c "^#define k " "$1" >>"${0%/*}/compiles"' 'exec clang -cl-std=CL1.2 -w -fsyntax-only "$1"' >cc
    chmod +x cc
    expect_status 0 lanesmith fuzz --compiler my.ini --target cmd --seed 1 --kernels 20 --json
    expect_json '.runs == 20 and .failures_in_company == 0'
    expect_compiles '0 20'
}

test_nvrtc_takes_joined_kernels() {
    need_target ptx
    expect_status '0|1' lanesmith fuzz --target ptx --arch 90 --lang cuda --lang ptx --level default --size 3 \
        --seed 1 --kernels 3 --json
    expect_json '.runs == 6 and .failures_in_company == 0 and .unsupported == 0'
}

test_a_batch_needs_a_runner_that_takes_only_the_output() {
    describe 4
    sed -i 's/board {output}/board {source}/' my.ini
    expect_status 2 lanesmith devices --compiler my.ini
    expect_stderr "my.ini:7: batch: a batch's runner gets only {output}"
}

run_tests
