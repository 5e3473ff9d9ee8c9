#!/bin/bash
# list, show, mark, merge and export, on made-up findings.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

# file_finding DB NAME [JSON]: prints the ID
file_finding() {
    printf '%s\n' '// block: 2' 'kernel void k(global const uint *in, global uint *out) {}' '// in: 1 2' \
        '// expect: ffff8000 1' >"$2.cl"
    "$BINARY_DIR/tests/store/file_finding" "$1" "$2.cl" "${@:3}"
}

test_list() {
    local id
    id=$(file_finding lanesmith-db a '{"title": "the first"}')
    file_finding lanesmith-db b '{"reduced": false}' >/dev/null
    expect_status 0 lanesmith list
    expect_stdout "$id  wrong-code  pocl/ptxas  new       1      3  the first"
    expect_stderr "1 not yet reduced"
    expect_status 0 lanesmith list --json
    # shellcheck disable=SC2016
    expect_json --arg id "$id" 'length == 2 and (.[] | select(.id == $id) | [.kind, .title, .compiler, .stage,
        .state, .hits, .reduced] == ["wrong-code", "the first", "pocl", "ptxas", "new", 1, true])'
}

test_show() {
    local id
    id=$(file_finding db a)
    expect_status 0 lanesmith show "${id:0:4}" --db db
    expect_stdout "> kernel void k"
    expect_stdout "out[1] is 00008000, expected 00000001  (thread 1: x)"
    expect_status 0 lanesmith show "${id^^}" --db db --json
    expect_json '.key == "a.cl" and .expected == "ffff8000 1"'
    expect_status 2 lanesmith show ../x --db db
    expect_stderr "no bucket ../x"
}

test_control_characters_never_reach_the_terminal() {
    local id
    id=$(file_finding lanesmith-db a '{"title": "t\u001b[2J", "log": "\u001b]0;x\u0007", "device": "\u001b"}')
    lanesmith mark "$id" --note $'\e[31m \xff' >all
    { lanesmith list && lanesmith show "$id" && lanesmith export --out out && cat out/README.md out/*/*; } >>all
    expect_in_file all '\x1b[31m'
    expect_not_in_file all $'\e'
}

test_mark() {
    local a b
    a=$(file_finding lanesmith-db a) b=$(file_finding lanesmith-db b)
    expect_status 0 lanesmith mark "$a" reported https://example.com/1 --note sent
    expect_status 0 lanesmith mark "$a" --note "and answered"
    expect_status 0 lanesmith mark "$b" duplicate "${a:0:5}"
    expect_stdout "$b is duplicate of $a"
    expect_status 0 lanesmith show "$a" --json
    expect_json '.state == "reported" and .link == "https://example.com/1" and [.notes[].text] == ["sent", "and answered"]'
    expect_status 2 lanesmith mark "$a" --duplicate-of "$b"
    expect_stderr "already a duplicate"
    expect_status 2 lanesmith mark "$a" fixd
    expect_stderr "did you mean fixed?"
    expect_status 2 lanesmith mark "$a" duplicate
    expect_status 2 lanesmith mark "$a" fixed "in 3.2"
    expect_status 2 lanesmith mark "$a"
}

test_merge() {
    local id
    id=$(file_finding one a)
    cp -r one two
    { file_finding one a && file_finding two a && file_finding two b && lanesmith mark "$id" confirmed --db two; } >/dev/null
    expect_status 2 lanesmith merge --db all one absent
    [[ ! -e all ]] || fail "a failed merge made the destination"
    expect_status 0 lanesmith merge --db all one two
    expect_status 0 lanesmith merge --db all two ./all one
    expect_stdout "two: 0 added, 0 updated"
    expect_status 0 lanesmith list --db all --json
    expect_json 'map([.hits, .state]) | sort == [[1, "new"], [3, "confirmed"]]'
}

test_export() {
    local a b
    a=$(file_finding lanesmith-db a '{"options": "-cl-opt-disable", "title": "a | b"}') b=$(file_finding lanesmith-db b)
    expect_status 2 lanesmith export "$a" nothing --out out
    [[ ! -e out ]] || fail "a failed export wrote something"
    expect_status 0 lanesmith export "$a" --out out
    expect_equal "$(cd "out/$a" && echo *)" "finding.json kernel.cl kernel.ir kernel.ptx report.md repro.c"
    cmp a.cl "out/$a/kernel.cl"
    expect_equal "$(jq -r '.id + .options' "out/$a/finding.json")" "$a-cl-opt-disable"
    expect_status 0 lanesmith export "$b" --out out
    expect_in_file out/README.md "| pocl | 3.1 |  | wrong-code | new | [a \\| b]($a/report.md) |"
    expect_in_file out/README.md "$b/report.md"
    echo mine >out/README.md
    expect_status 0 lanesmith export --out out
    expect_equal "$(cat out/README.md)" mine
    expect_status 2 lanesmith export --out a.cl
    expect_status 2 lanesmith export
    expect_status 2 lanesmith export "$a" --html site
    expect_status 0 lanesmith export --html site
    [[ -s site/index.html ]] || fail "there is no index.html"
}

test_no_command_makes_or_touches_a_bad_database() {
    local command before
    file_finding cut a >/dev/null
    truncate -s 9000 cut/data.mdb
    before=$(cksum cut/*)
    for command in list "show 1" "mark 1 fixed" "export --out out"; do
        # shellcheck disable=SC2086
        expect_status 2 lanesmith $command --db absent
        expect_stderr "no database at absent"
        # shellcheck disable=SC2086
        expect_status 2 lanesmith $command --db cut
        expect_stderr "cut short"
    done
    expect_equal "$(cksum cut/*)" "$before"
    [[ ! -e absent && ! -e out ]] || fail "something was created"
}

test_full_disk() {
    mkdir small
    unshare -rm mount -t tmpfs none small 2>/dev/null || skip "a private tmpfs cannot be mounted here"
    file_finding one a >/dev/null
    file_finding big b "$(jq -n '{log: ("x" * 100000)}')" >/dev/null
    expect_status 0 unshare -rm sh -c 'mount -t tmpfs -o size=128k none small && lanesmith merge --db small/db one &&
        ! lanesmith merge --db small/db big && lanesmith list --db small/db'
    expect_stderr "the disk is full"
    expect_stdout a.cl
}

run_tests
