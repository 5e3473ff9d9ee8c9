#!/usr/bin/env bash
# One bug through its life: found, fixed by an upgrade, and back again.
# shellcheck source=tests/cli/campaign.sh
source "$(dirname "$0")/campaign.sh"

retest() { lanesmith retest "${STANDIN[@]}" --db db "$@"; }

test_the_life_of_a_bug() {
    need_standin
    export STANDIN_ICD_OPTIMISED_ONLY=1
    STANDIN_ICD_VERSION=5.0 STANDIN_ICD_REJECT=$EVERY_KERNEL expect_status 1 fuzz --db db --seed 1 --kernels 1 --level default
    expect_status 0 lanesmith export --db db --out known

    # That an older compiler passes is no fix.
    STANDIN_ICD_VERSION=4.0 expect_status 3 retest
    expect_stdout "left as it is: needs cl:pocl-5.0"
    expect_rows db '.[0].state == "new"'

    STANDIN_ICD_VERSION=6.0 expect_status '0|1' fuzz --db db --known known --seed 1 --kernels 1 --level default
    expect_stderr "retesting 1 open bucket"
    expect_json '.known[0].result == "gone"'
    expect_rows db 'map(select(.kind == "compile-error").state) == ["fixed"]'
    local id
    id=$(jq -r '.[] | select(.kind == "compile-error").id' "$STDOUT")

    export STANDIN_ICD_VERSION=7.0 STANDIN_ICD_REJECT=$EVERY_KERNEL
    expect_status 1 retest "${id:0:6}" --json
    expect_json 'length == 1 and (.[0] | .result == "fails" and .change == "reopened" and .state == "new" and
        .first_bad == "5.0" and .first_fixed == "")'

    expect_status 0 lanesmith mark "$id" fixed --db db
    expect_status 1 fuzz --db db --seed 2 --kernels 1 --level default
    expect_json '.new_buckets == 0 and .findings[0].reopened'
    expect_status 2 retest ffffffffffff
}

run_tests
