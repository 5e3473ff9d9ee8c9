#!/bin/bash
# Steering from end to end, on a compiler that is a script. About one kernel in five has its known fault.
# shellcheck source=tests/cli/lib.sh
# shellcheck disable=SC2016 # scripts are written in single quotes
source "$(dirname "$0")/lib.sh"

fuzz() {
    lanesmith fuzz --compiler my.ini --target cmd --size 10 --avoid int8,int16,int64,vector,float,mad -j 1 --json "$@"
}

# describe [FAULT]: a further line of shell. It can use `text`, and the file `passed`, which the last compile left if it did.
describe() {
    printf '%s\n' '[compiler]' 'name = mine' 'language = cl' 'compile = {here}/cc {source} {output}' 'output = object' >my.ini
    printf '%s\n' '#!/bin/bash' 'text=$(<"$1") passed=${0%/*}/passed' \
        'die() { : >"$passed"; echo "LLVM ERROR: $1" >&2; exit 1; }' "${1:-}" \
        '[[ ! $text =~ \+\ 0x ]] || die "a wide addend"' 'echo >"$2"; echo >"$passed"' >cc
    chmod +x cc
}

# The database and the folder `known` get that fault, with three hits. Its cure makes the addend opaque. Then comes a
# flaky fault that no kernel has as it was generated.
know_one_fault_and_plant_another() {
    describe
    mkdir -p data/seeds
    local addend
    for addend in 1 2 3; do
        echo "lanesmith-ir 1 in[1][1] {0} out[1][1] kernel { out[0][0] = add(in[0][0], 0x1234567$addend) }" >data/seeds/$addend.ir
    done
    LANESMITH_DATA=$PWD/data expect_status 1 fuzz --db db --replay --seed 1 --kernels 1 --size 1
    expect_status 0 lanesmith export --db db --out known
    describe '[[ $text != *opaque_* || ${#text} -lt 1000 || ! -s $passed ]] || die "now and then"'
}

test_a_campaign_tries_cured_kernels_and_counts_what_fails_only_so() {
    know_one_fault_and_plant_another
    expect_status '0|1' fuzz --db db --kernels 70
    expect_json '.known_hits > 0 and .failures_in_company > 0'
}

test_a_gate_judges_what_fails_only_when_cured() {
    know_one_fault_and_plant_another
    expect_status 1 fuzz --db gate --known known --kernels 70
    expect_json '.failures_in_company == 0 and any(.findings[]; .state == "flaky" and .counts and .refind == null)'
}

run_tests
