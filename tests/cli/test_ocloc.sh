#!/bin/bash
# Intel's compiler for GPUs, with stand-ins for ocloc and for the runtime; and what is said of a target that only compiles.
# shellcheck source=tests/cli/campaign.sh
# shellcheck disable=SC2016 # scripts are written in single quotes
source "$(dirname "$0")/campaign.sh"

OCLOC=(--compiler ocloc --arch skl --target cmd --level default)

# fake_ocloc BODY: the body runs on every kernel but the probes, as $3.
fake_ocloc() {
    mkdir -p tools
    printf '%s\n' '#!/bin/bash' '[[ $1 != query ]] || exec echo 22.43.1 >OCL_DRIVER_VERSION' \
        '[[ $5 != dg2 ]] || ! grep -q double "$3" || exit 245' 'grep -q "= in\[get_local_id(0)\] + 1" "$3" && exit' "$1" >tools/ocloc
    chmod +x tools/ocloc
    PATH=$PWD/tools:$PATH
}

# The stack is as glibc prints it, with the library loaded at another address each time.
crash_at() {
    printf %s 'base=$((0x7f0000000000 + RANDOM * 4096))
printf "[0]: /lib/libocloc.so(_ZN16SafetyGuardLinux9sigActionEi+0x30) [0x7ff97a983aa0]
[1]: /lib/libc.so.6(+0x3c050) [0x7ff97a6c2050]
[2]: /lib/libigc.so.1(_ZN4llvm3useEv+0x10) [0x%x]
[3]: /lib/libigc.so.1(+0x2000) [0x%x]\n" $((base + '"$1"')) $((base + 0x2000))
kill -ABRT $$'
}

test_each_generation_keeps_what_it_compiles() {
    expect_status 3 env PATH="$BINARY_DIR" lanesmith devices "${OCLOC[@]}"
    expect_stderr "ocloc is not found on PATH; \`lanesmith-compilers --help"
    fake_ocloc :
    expect_status 0 lanesmith devices --compiler ocloc --arch skl,dg2 --target cmd --json
    expect_json 'map([.name, (.capabilities | index("doubles") != null)]) ==
        [["cmd:ocloc-22.43.1:skl", true], ["cmd:ocloc-22.43.1:dg2", false]]'
}

test_crashes_are_told_apart_by_their_site() {
    # Without its loads, a kernel would meet the second crash, so the reducer must keep one.
    local first second
    first="if grep -q 'in\\[' \"\$3\"; then $(crash_at 0x1230); fi" second=$(crash_at 0x4560)
    fake_ocloc "$first; $second"
    expect_status 1 lanesmith fuzz "${OCLOC[@]}" --db db --seed 1 --kernels 2 --size 5
    fake_ocloc "$second"
    expect_status 1 lanesmith fuzz "${OCLOC[@]}" --db db --seed 3 --kernels 1 --size 5
    expect_rows db 'length == 2 and all(.kind == "compiler-crash")'
    lanesmith list --db db --json | jq -r '.[].id' | xargs -n 1 lanesmith show --db db >shown
    expect_in_file shown "crashed at libigc.so.1+0x1230 libigc.so.1+0x2000"
    expect_in_file shown "crashed at libigc.so.1+0x4560 libigc.so.1+0x2000"
}

test_a_crash_that_moves_is_reduced_and_is_one_bug() {
    fake_ocloc "echo >>'$PWD/runs'; $(crash_at "(\$(wc -l <'$PWD/runs') / 2 % 3) * 16")"
    expect_status 1 lanesmith fuzz "${OCLOC[@]}" --db db --seed 1 --kernels 3 --size 5
    expect_rows db 'length == 1 and .[0].reduced and .[0].lines <= 3 and .[0].state == "new"'
}

test_it_shares_buckets_with_the_runtime_of_a_gpu() {
    need_standin
    fake_ocloc 'echo "error: planted rejection"; exit 245'
    export STANDIN_ICD_PLATFORM="Intel(R) OpenCL HD Graphics" STANDIN_ICD_TYPE=4 STANDIN_ICD_VERSION=22.43.1
    STANDIN_ICD_REJECT=$EVERY_KERNEL expect_status 1 fuzz "${OCLOC[@]}" --db db --seed 1 --kernels 1
    expect_json '[.targets[] | [.name, .failures, .only_compiles]] ==
        [["cl:intel-22.43:gpu", 1, false], ["cmd:ocloc-22.43.1:skl", 1, true]]'
    expect_rows db 'length == 1 and .[0].compiler == "intel-gpu" and .[0].stage == "codegen"'
}

test_a_campaign_says_that_it_only_compiles() {
    fake_ocloc :
    expect_status 0 lanesmith devices "${OCLOC[@]}"
    expect_stdout "no wrong code can show here"
    expect_status 0 lanesmith fuzz "${OCLOC[@]}" --db db --kernels 1 --size 5
    expect_stdout "only compiles: no wrong code can show here"
    expect_status 0 lanesmith export --db db --html site
    grep -rqE '"only_compiles": ?true' site
}

run_tests
