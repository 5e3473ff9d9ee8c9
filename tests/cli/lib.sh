# shellcheck shell=bash
# The harness of the end-to-end tests. A test is a script test_NAME.sh in this folder:
#
#     # shellcheck source=tests/cli/lib.sh
#     source "$(dirname "$0")/lib.sh"
#
#     test_bad_seed() {
#         expect_status 2 lanesmith gen --seed x
#         expect_stderr "not a whole number"
#     }
#
#     run_tests
#
# Each test_* function runs under `set -e` in its own empty folder. `bash tests/cli/test_NAME.sh [FUNCTION...]`
# runs a script by hand against build/. `lanesmith` is on PATH; SOURCE_DIR and BINARY_DIR are the two trees.
set -uo pipefail

SOURCE_DIR=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BINARY_DIR=$(cd "${BINARY_DIR:-$SOURCE_DIR/build}" && pwd) || exit
export SOURCE_DIR BINARY_DIR PATH=$BINARY_DIR:$PATH
# By default a sanitizer exits with 1, which a test would take for a finding.
export ASAN_OPTIONS=exitcode=99:${ASAN_OPTIONS:-} UBSAN_OPTIONS=exitcode=99:print_stacktrace=1:${UBSAN_OPTIONS:-}
# The compilers that the user has installed would change what the tests find.
export LANESMITH_COMPILERS=/dev/null
readonly SKIPPED=77
chosen_tests=("$@")
scratch=$(mktemp -d) || exit
trap 'chmod -R u+rwX "$scratch"; rm -rf "$scratch"' EXIT

# Ends the test, showing what the last expect_status captured.
fail() {
    echo "FAILED: $*" >&2
    tail -v -n 30 "$STDOUT" "$STDERR" >&2
    exit 1
}

# Ends the test, or outside a test the whole script, as skipped.
skip() {
    echo "skipped: $*"
    exit $SKIPPED
}

need_program() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

# need_target PREFIX [FLAG...]
need_target() {
    lanesmith devices --target "$@" >/dev/null 2>&1 || skip "there is no $1 target"
}

# need_compiler NAME: Lanesmith finds this one of the compilers that scripts/compilers has put in LANESMITH_TEST_COMPILERS.
need_compiler() {
    local found=("${LANESMITH_TEST_COMPILERS:-$SOURCE_DIR/build-compilers}/$1"-[0-9]*/lanesmith.env)
    [[ -f ${found[-1]} ]] || skip "$1 is not installed for the tests"
    LANESMITH_COMPILERS=$PWD/.compilers
    mkdir -p .compilers && ln -s "$(realpath "${found[-1]%/*}")" .compilers
}

# `run` and `reduce` compile each shipped finding that is like a failure, to name it, which takes seconds.
hide_shipped_findings() {
    export LANESMITH_DATA=$scratch/data
    mkdir "$LANESMITH_DATA" && ln -s "$SOURCE_DIR"/{config,seeds} "$LANESMITH_DATA"
}

# expect_status STATUS COMMAND...: STATUS may be several, as in '0|1'. The output goes to $STDOUT and $STDERR.
expect_status() {
    local wanted=$1 status=0
    shift
    "$@" >"$STDOUT" 2>"$STDERR" || status=$?
    [[ $status =~ ^($wanted)$ ]] || fail "exit status $status, not $wanted: $*"
}

# These take fixed text, not a pattern.
expect_in_file() { grep -qF -- "$2" "$1" || fail "$1 lacks '$2'"; }
expect_not_in_file() { [[ $(grep -cF -- "$2" "$1") == 0 ]] || fail "$1 is missing, or has '$2'"; }
expect_stdout() { expect_in_file "$STDOUT" "$1"; }
expect_stderr() { expect_in_file "$STDERR" "$1"; }

# expect_json [JQ_OPTION...] FILTER: standard output is one JSON value, and the filter is true of it.
expect_json() {
    [[ $(jq -s length "$STDOUT") == 1 ]] || fail "standard output is not one JSON value"
    jq -e "$@" "$STDOUT" >/dev/null || fail "not true of the JSON: ${*: -1}"
}

# expect_equal ACTUAL EXPECTED
expect_equal() { [[ $1 == "$2" ]] || fail "'$1' is not '$2'"; }

stop_background_jobs() {
    local job
    for job in $(jobs -p); do
        kill -KILL "$job" 2>/dev/null || true
    done
}

run_one_test() (
    set -eE
    mkdir "$scratch/$1"
    cd "$scratch/$1"
    touch "$STDOUT" "$STDERR"
    # Not inside $(...), where a failure does not end the test.
    # shellcheck disable=SC2034 # the trap reads it
    test_depth=$BASH_SUBSHELL
    trap '((BASH_SUBSHELL > test_depth)) || echo "${BASH_SOURCE[0]}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
    trap stop_background_jobs EXIT
    "$1"
)

# The script fails if a test failed, and counts as skipped if all were.
run_tests() {
    local name passed=0 failed=0 skipped=0 TIMEFORMAT='%1R s, and %1U + %1S s of CPU'
    ((${#chosen_tests[@]})) || mapfile -t chosen_tests < <(compgen -A function test_)
    for name in "${chosen_tests[@]}"; do
        STDOUT=$scratch/$name.stdout STDERR=$scratch/$name.stderr
        time run_one_test "$name"
        case $? in
        0) echo "[ OK ] $name" && ((++passed)) ;;
        "$SKIPPED") echo "[ SKIPPED ] $name" && ((++skipped)) ;;
        *) echo "[ FAILED ] $name" && ((++failed)) ;;
        esac
    done
    ((failed == 0 && passed + skipped > 0)) || exit 1
    ((passed > 0)) || exit $SKIPPED
}
