# shellcheck shell=bash
# What the tests of campaigns share. They run on the stand-in ICD.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

STANDIN=(--icd "$BINARY_DIR/tests/standin_icd/libstandin_icd.so" --target cl)
# Every generated kernel holds this text, and the trivial kernel that checks a target does not. A fault on it
# strikes before POCL compiles, which keeps the tests quick and free of any seed.
# shellcheck disable=SC2034 # the tests use it
EVERY_KERNEL='// expect'
# POCL's first compile in each worker would otherwise be most of a test's time. Faults strike before the cache.
export STANDIN_ICD_CACHE=$scratch/standin-cache

need_standin() {
    lanesmith devices "${STANDIN[@]}" >/dev/null 2>&1 || skip "POCL is not installed"
}

fuzz() { lanesmith fuzz "${STANDIN[@]}" --size 5 --json "$@"; }

# expect_rows DATABASE FILTER: the filter is true of `list --json`.
expect_rows() {
    expect_status 0 lanesmith list --db "$1" --json
    expect_json "$2"
}

has_rows() { [[ $(lanesmith list --db db --json | jq length) -gt 0 ]]; }

# wait_until COMMAND...
wait_until() {
    local tries
    for ((tries = 0; tries < 2000; tries++)); do
        ! "$@" >/dev/null 2>&1 || return 0
        sleep 0.1
    done
    fail "this never came true: $*"
}

# expect_exit STATUS PID
expect_exit() {
    local status=0
    wait "$2" || status=$?
    [[ $status =~ ^($1)$ ]] || fail "exit status $status, not $1"
}
