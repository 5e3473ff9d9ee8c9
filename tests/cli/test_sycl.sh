#!/bin/bash
# SYCL with no DPC++: g++ runs the kernels with a header of the tests' own, and a script plants faults.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"
hide_shipped_findings

readonly HERE=$SOURCE_DIR/tests/cli/sycl
readonly HOST=(g++ -std=c++17 -w -pthread -ffp-contract=off -frounding-math "-I$HERE")

# styled STYLE...: writes styled.ir.
styled() { sed "s/^kernel /kernel $* /" "$HERE/groups.ir" >styled.ir; }

describe_planted() {
    cat >planted.ini <<END
[compiler]
name = planted
language = sycl
compile = $HERE/planted {source} {output} {options}
output = program
frontend-off = -plain
runtime-off = PLAIN=1
runtime-limit = PASSES={limit}
END
}

test_group_algorithms_have_the_answers_worked_by_hand() {
    expect_status 0 lanesmith gen --lang sycl "$HERE/groups.ir"
    expect_equal "$(sed -n 's|^// expect:||p' "$STDOUT" | xargs)" \
        "d2 5 ffffffff 25 1 0 1 11 d2 8 5 25 1 0 1 11 d2 f 3 25 1 0 1 11 d2 11 3 25 1 0 1 11"
    expect_status 2 lanesmith gen --lang cuda "$HERE/groups.ir"
    sed 's/reduce mul(x)/reduce sub(x)/' "$HERE/groups.ir" >bad.ir
    expect_status 2 lanesmith gen --lang sycl bad.ir
    expect_stderr "a group combines by"
}

test_an_algorithm_orders_no_memory() {
    sed '0,/^  barrier$/s//  y = group reduce add(x)/' "$HERE/groups.ir" >race.ir
    describe_planted
    expect_status '0|1' lanesmith run race.ir --compiler planted.ini --target cmd
    expect_stdout race
}

test_each_style_prints_and_survives_the_text_form() {
    local style shape
    lanesmith gen --lang sycl "$HERE/groups.ir" >plain.cpp
    while IFS=: read -r style shape; do
        styled "$style"
        expect_status 0 lanesmith gen --lang ir styled.ir
        expect_stdout "kernel $style {"
        expect_status 0 lanesmith gen --lang sycl styled.ir
        expect_stdout "$shape"
        expect_not_in_file plain.cpp "$shape"
    done <<'END'
functor:void operator()(sycl::nd_item<2> item) const
usm:sycl::malloc_device<unsigned>(32, q)
bundle:args.out[
tables:    unsigned c0[4] = {10, 20, 30, 40};
marray:sycl::muint2{
scans:inclusive_scan_over_group(sg
shuffles:shift_group_left(sg
END
    sed 's/^kernel /kernel range /' "$SOURCE_DIR/seeds/widen.ir" >range.ir
    expect_status 0 lanesmith gen --lang sycl range.ir
    expect_stdout "[=](sycl::item<1> item)"
    # Groups are of use here, so they stay.
    styled range
    expect_status 0 lanesmith gen --lang sycl styled.ir
    expect_stdout "sycl::nd_range<2>({2, 2}, {2, 2})"
}

test_seeds_and_generated_kernels_pass_on_the_host() {
    need_program g++
    cat >host.ini <<END
[compiler]
name = host
language = sycl
compile = ${HOST[*]@Q} {source} -o {output}
output = program
batch = 40
END
    expect_status 0 lanesmith fuzz --compiler host.ini --target cmd --seed 1 --kernels 10 --size 50 --json \
        --focus vector,group,subgroup,constant,call
    expect_json '.kernels == 10'
}

test_the_program_says_which_device_it_has() {
    describe_planted
    expect_status 0 lanesmith devices --compiler planted.ini --target cmd --json
    expect_json '.[0] | .device == "board" and .driver == "1" and .capabilities == ["exact-floats", "images", "subgroups"]'
    NO_DEVICE=1 expect_status 3 lanesmith devices --compiler planted.ini --target cmd
    expect_stderr "cannot run a trivial kernel"
    expect_stderr "no device is here"
    sed -i 's/PLAIN=1/-O0/' planted.ini
    expect_status 2 lanesmith devices --compiler planted.ini
    expect_stderr "planted.ini:7: runtime-off: '-O0' is not NAME=VALUE"
}

test_blame_tells_the_front_end_from_the_runtime() {
    describe_planted
    styled usm
    FAULTY=runtime expect_status 1 lanesmith run styled.ir --compiler planted.ini --target cmd
    expect_stdout "the runtime's optimiser"
    FAULTY=frontend expect_status 1 lanesmith run styled.ir --compiler planted.ini --target cmd
    expect_stdout "the front end's optimiser"
    FAULTY=both expect_status 1 lanesmith run styled.ir --compiler planted.ini --target cmd
    expect_stdout "the unoptimised code"
    # Nothing checks source, so the same failure of a file with no IR proves nothing.
    lanesmith gen --lang sycl styled.ir >styled.cpp
    FAULTY=runtime expect_status 1 lanesmith run styled.cpp --compiler planted.ini --target cmd --json
    expect_json '.[0] | .observed == "wrong-code" and .blame == "undecided"'
}

test_a_finding_keeps_one_style_and_is_one_program() {
    need_program g++
    describe_planted
    styled functor usm bundle tables marray scans
    FAULTY=runtime expect_status '0|1' lanesmith reduce styled.ir --compiler planted.ini --target cmd --out found
    cd found/*/
    expect_in_file kernel.ir "kernel usm {"
    expect_equal "$(jq -r '[.stage, .pass] | join(" ")' finding.json)" "runtime second"
    expect_in_file report.md "planted repro.cpp repro && ./repro"
    "${HOST[@]}" repro.cpp -o repro
    expect_status 0 ./repro
    expect_stdout right
}

run_tests
