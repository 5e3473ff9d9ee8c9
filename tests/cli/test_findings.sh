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

test_a_pasted_link_is_trimmed() {
    local id
    id=$(file_finding lanesmith-db a)
    expect_status 0 lanesmith mark "$id" --link $' https://example.com/1 \n'
    expect_status 0 lanesmith show "$id" --json
    expect_json '.link == "https://example.com/1"'
    expect_status 0 lanesmith mark "$id" reported 'https://example.com/2 '
    expect_status 2 lanesmith mark "$id" --link 'https://example.com/a b'
}

test_a_report_claims_no_rerun_that_was_not_made() {
    local marked seen
    marked=$(file_finding lanesmith-db a) seen=$(file_finding lanesmith-db b '{"key": "flaky cl wrong-code", "state": "flaky"}')
    expect_status 0 lanesmith mark "$marked" flaky
    expect_status 0 lanesmith export --out out
    expect_in_file "out/$marked/report.md" "marked as flaky"
    expect_not_in_file "out/$marked/report.md" "did not repeat"
    expect_in_file "out/$seen/report.md" "did not repeat"
}

test_no_recipe_is_offered_that_gen_refuses() {
    local folder recipes
    expect_status 0 lanesmith import "$SOURCE_DIR/findings"
    for folder in "$SOURCE_DIR"/findings/*/; do
        lanesmith show "$(basename "$folder")"
    done >shown
    mapfile -t recipes < <(sed -n 's/^  recipe  */--recipe=/p' shown)
    expect_status 0 lanesmith gen --lang ir --out kernels "${recipes[@]}"
    expect_status 1 grep -re --recipe "$SOURCE_DIR/findings"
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
    expect_equal "$(head -n 4 "out/$a/kernel.cl")" "$(<a.cl)"
    expect_equal "$(tail -n 1 "out/$a/kernel.cl")" "// options: -cl-opt-disable"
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

# edit_json FILE FILTER
edit_json() {
    jq "$2" "$1" >edited && mv edited "$1"
}

test_exporting_again_keeps_what_the_user_wrote() {
    local id file
    id=$(file_finding lanesmith-db a '{"language": "cuda"}')
    expect_status 0 lanesmith export --out out --html site
    local edited=({out,site/buckets}/"$id"/{report.md,kernel.cl,kernel.cu,kernel.ir,kernel.ptx} out/README.md site/app.css)
    for file in "${edited[@]}"; do echo "// mine" >>"$file"; done
    edit_json "out/$id/finding.json" '.ticket = 7 | .title = "my title"'
    cksum "${edited[@]}" >before
    lanesmith mark "$id" reported https://example.com/1 >/dev/null
    for _ in 1 2; do
        expect_status 0 lanesmith export --out out --html site
        expect_equal "$(cksum "${edited[@]}")" "$(<before)"
        expect_stderr "kept out/$id/report.md"
        expect_stderr "kept site/app.css"
        expect_equal "$(jq -c '[.ticket, .title, .state]' "out/$id/finding.json")" '[7,"my title","reported"]'
    done
    expect_in_file "out/$id/repro.cu" "// my title"
    expect_not_in_file "out/$id/repro.cu" mine
    rm "out/$id/"{report.md,kernel.cu}
    expect_status 0 lanesmith export --out out
    expect_in_file "out/$id/report.md" https://example.com/1
    cmp a.cl "out/$id/kernel.cu"
}

test_a_better_kernel_leaves_a_copy_of_an_edited_one() {
    local id
    id=$(file_finding lanesmith-db a '{"language": "cuda"}')
    expect_status 0 lanesmith export --out out
    echo "; mine" >>"out/$id/kernel.ir"
    file_finding lanesmith-db a '{"lines": 1, "ir": "better", "ptx": ""}' >/dev/null
    expect_status 0 lanesmith export --out out
    expect_stderr "kept the old out/$id/kernel.ir as kernel.ir.old-"
    expect_status 0 lanesmith export --out out
    expect_equal "$(cd "out/$id" && echo * | sed 's/old-[0-9a-f]*/old/')" \
        "finding.json kernel.cl kernel.ir kernel.ir.old report.md repro.c"
    expect_equal "$(<"out/$id/kernel.ir")" better
    expect_in_file "out/$id/"kernel.ir.old-* "; mine"
}

# The archive has what version 0.1.0 wrote for `file_finding db a`, with a note, as out/ and site/.
test_exports_that_have_no_record() {
    local id file
    id=$(file_finding lanesmith-db a)
    lanesmith mark "$id" reported https://example.com/1 >/dev/null
    tar xf "$SOURCE_DIR/tests/cli/exported-by-0.1.0.tar.gz"
    expect_status 0 lanesmith export --out out --html site
    expect_stderr "kept out/$id/report.md"
    expect_in_file out/README.new.md reported
    expect_in_file "out/$id/report.new.md" https://example.com/1
    expect_in_file "out/$id/finding.json" "a secret note"
    expect_status 1 grep -r "a secret note" site
    expect_equal "$(cd "out/$id" && echo *.new.*)" "report.new.md repro.new.c"
    rm "out/$id/report.md"
    expect_status 0 lanesmith export --out out
    expect_in_file "out/$id/report.md" https://example.com/1
    [[ ! -e out/$id/report.new.md ]] || fail "the spare report is still there"

    for file in out/README.md site/app.js {out,site/buckets}/"$id"/{report.md,repro.c,kernel.{cl,cu,ir,ptx}}; do
        rm -r out site
        tar xf "$SOURCE_DIR/tests/cli/exported-by-0.1.0.tar.gz"
        echo "// mine" >>"$file"
        lanesmith export --out out --html site >/dev/null 2>&1
        lanesmith export --out out --html site >/dev/null 2>&1
        expect_equal "$(grep -rlF "// mine" out site)" "$file"
    done

    # A better kernel leaves a copy of an edited one, and of no other.
    rm -r out
    tar xf "$SOURCE_DIR/tests/cli/exported-by-0.1.0.tar.gz" out
    echo "// mine" >>"out/$id/kernel.ptx"
    file_finding better a '{"lines": 1, "kernel": "// better", "ir": "better", "ptx": "better"}' >/dev/null
    expect_status 0 lanesmith export --db better --out out
    expect_in_file "out/$id/kernel.ptx.old-"* "// mine"
    expect_status 1 compgen -G "out/$id/kernel.cl.old-*"

    rm -r site
    tar xf "$SOURCE_DIR/tests/cli/exported-by-0.1.0.tar.gz" site
    file_finding other b >/dev/null
    expect_status 0 lanesmith export --db other --html site
    expect_stderr "kept your own files in site/buckets/$id"
    expect_equal "$(cd "site/buckets/$id" && echo *)" "report.md repro.c"
}

test_the_index_puts_live_bugs_first() {
    local gone live unknown
    gone=$(file_finding db a) live=$(file_finding db b) unknown=$(file_finding db c)
    expect_status 0 lanesmith export --db db --out out
    # add_result ID VERDICT TESTED
    add_result() {
        edit_json "out/$1/finding.json" ".results += [{target: \"cl:pocl-9.0:cpu\", version: \"9.0\",
            level: \"default\", verdict: \"$2\", tested: $3, hits: 1}]"
    }
    add_result "$gone" pass true
    add_result "$live" compiler-crash true
    add_result "$unknown" wrong-code false
    expect_status 0 lanesmith export --from out --out again
    expect_equal "$(grep -oE '^## [A-Za-z]+|[0-9a-f]{12}' again/README.md | xargs)" \
        "## Live $live ## Not $unknown ## Gone $gone"
    expect_in_file again/README.md "the newest there are: POCL 9.0."
    expect_in_file again/README.md "| 3.1, 9.0 (compiler-crash) |"
    expect_equal "$(grep "$unknown" again/README.md | cut -d '|' -f 3)" " 3.1 "
}

# The bug is a real one of NVRTC before 13.4, seen by interpreting its PTX.
test_a_campaign_gathers_what_the_report_needs() {
    need_target ptx:13.0
    need_program nvcc
    cp -r "$SOURCE_DIR/findings/2c01b716616e" fixed
    edit_json fixed/finding.json '.state = "fixed" | .first_fixed = "12.8" | .results = []'
    expect_status 1 lanesmith fuzz --target ptx:13.0:sm_90 --known fixed --seed 1 --kernels 1 -j1 --db db
    expect_status 0 lanesmith export --db db --out out
    cd out/2c01b716616e
    expect_in_file report.md '`__mul24` takes'
    expect_in_file report.md 'CUDA Math API, "Integer Intrinsics"'
    expect_in_file report.md "Plain source reaches the bug"
    expect_in_file report.md "## Workaround"
    expect_in_file report.md "| Passes, with"
    expect_in_file report.md "| Also fails with | nvcc 13.0"
    expect_status 1 bash -c "$(grep '^lanesmith run .* --nvrtc /' report.md)"
}

test_export_joins_with_the_baseline() {
    local id
    id=$(file_finding old a '{"cure": "bypass a\n"}')
    lanesmith mark "$id" reported https://example.com/1 --note first --db old >/dev/null
    expect_status 0 lanesmith export --db old --out known
    edit_json "known/$id/finding.json" '.first_bad = "1.0" | .first_fixed = "9.0" |
        .results += [{target: "cl:pocl-9.0:cpu", version: "9.0", level: "default", verdict: "pass", tested: true}]'
    file_finding new a '{"cure": "bypass b\n"}' >/dev/null
    lanesmith mark "$id" --note second --db new >/dev/null
    expect_status 0 lanesmith export "$id" --db new --out known
    cp "known/$id/finding.json" once
    expect_status 0 cat once
    expect_json '[.state, .link, .first_bad, .first_fixed] == ["reported", "https://example.com/1", "1.0", "9.0"] and
        ([.notes[].text] | sort) == ["first", "second"] and any(.results[]; .version == "9.0") and
        (.cure | contains("bypass a") and contains("bypass b"))'
    expect_status 0 lanesmith export "$id" --db new --out known
    cmp once "known/$id/finding.json"

    echo '<<<<<<< ours' >>"known/$id/finding.json"
    expect_status 2 lanesmith export "$id" --db new --out known
    expect_stderr "known/$id/finding.json:"
    expect_in_file "known/$id/finding.json" '<<<<<<< ours'
}

test_pages_publish_nothing_private() {
    local id
    id=$(file_finding db a "$(jq -n '{title: "min/max fails in /home/secret/a.c", recipe: "seed=1 from=secret/b.ir",
        options: "-O2 -I/home/secret -I \"/opt/a secret\" -Isecret/x --include-path=~/secret -DX=1",
        log: "/tmp/a very secret/k.cl:3: error in file:///secret/x\nprocess 424242 died",
        kernel: "#include \"/home/secret/x.h\"\nint x = (a)/b; // so", ptx: ".file 1 \"../secret/k.cu\""}')")
    lanesmith mark "$id" reported https://example.com/a/1 --note "a secret" --db db >/dev/null
    expect_status 0 lanesmith export --db db --html site
    expect_status 1 grep -rE 'secret|424242' site/buckets site/{health,changes}.js
    expect_status 0 cat "site/buckets/$id/finding.json"
    expect_json '[.title, .options, .link, .log] == ["min/max fails in PATH",
        "-O2 -IPATH -I \"PATH\" -IPATH --include-path=PATH -DX=1", "https://example.com/a/1",
        "PATH:3: error in file:PATH\nprocess HIDDEN died"]'
    expect_in_file "site/buckets/$id/kernel.cl" "int x = (a)/b; // so"
    expect_status 0 lanesmith export --db db --html site --private
    expect_in_file "site/buckets/$id/bucket.js" '"text":"a secret"'
}

test_pages_publish_a_reports_evidence_but_not_the_compilers_path() {
    local id evidence='{"pass": "GVN", "pass_change": "-a", "behaviour": "pass GVN", "llvm": "15", "float_words": [1],
        "offline_fails": true, "plain_source": "It does.", "plain_change": "-b", "workaround": "Do so.",
        "workaround_change": "-c", "comparison": "-d"}'
    id=$(file_finding db a "$(jq '. + {library: "/opt/secret/libpocl.so", offline: "/opt/secret/nvcc 13",
        compile_line: "secret/cc {source}", run_line: "secret/board {output}"}' <<<"$evidence")")
    expect_status 0 lanesmith export --db db --html site
    expect_status 1 grep -r secret site/buckets
    expect_status 0 cat "site/buckets/$id/finding.json"
    # shellcheck disable=SC2016
    expect_json --argjson evidence "$evidence" 'contains($evidence) and .cases == 1'
    expect_json '[.offline, .compile_line, .run_line, .library] == ["PATH 13", "PATH {source}", "PATH {output}", ""]'
    id=$(file_finding db b '{"library": "/opt/secret/libpocl.so"}')
    expect_status 0 lanesmith export --db db --html site --private
    expect_in_file "site/buckets/$id/bucket.js" '"run_command":"lanesmith run kernel.cl --icd /opt/secret/libpocl.so '
}

test_pages_publish_no_machine() {
    "$BINARY_DIR/web_fixture" db dead
    expect_status 0 lanesmith export --db db --html site
    expect_status 1 grep -E 'node7|"pid":4242|lanesmith fuzz' site/health.js
    expect_in_file site/health.js cuda:13.0
    expect_status 0 lanesmith export --db db --html site --private
    expect_in_file site/health.js '"host":"node7","pid":4242'
}

test_pages_drop_the_last_databases_bugs() {
    local a b c
    a=$(file_finding one a) b=$(file_finding one b) c=$(file_finding two c)
    expect_status 0 lanesmith export --db one --html site
    mkdir site/buckets/mine
    echo mine | tee -a site/CNAME site/buckets/mine/report.md "site/buckets/$b/report.md" >/dev/null
    expect_status 0 lanesmith export --db two --html site
    expect_stderr "kept your own files in site/buckets/$b"
    [[ ! -e site/buckets/$a && -s site/buckets/$c/bucket.js && -s site/CNAME && -s site/buckets/mine/report.md ]]
    expect_equal "$(ls -A "site/buckets/$b")" report.md
}

# A limit on the size of files fails a write as a full disk does.
test_export_to_a_full_disk() {
    local id flag
    id=$(file_finding lanesmith-db a)
    for flag in out html; do
        expect_status 3 bash -c "ulimit -f 8 && lanesmith export --$flag $flag"
        expect_stderr "File too large"
        expect_equal "$(find "$flag" -path "*$id*")" ""
        expect_status 0 lanesmith export --$flag $flag
    done
    find out html -type f -exec cksum {} + | sort >before
    file_finding lanesmith-db a '{"lines": 1, "kernel": "// better", "ir": "better"}' >/dev/null
    expect_status 3 bash -c "ulimit -f 8 && lanesmith export --out out"
    expect_status 3 bash -c "ulimit -f 8 && lanesmith export --html html"
    expect_equal "$(find out html -type f -exec cksum {} + | sort)" "$(<before)"
}

test_a_damaged_baseline_is_refused() {
    local id=0873adb80749
    refuses() {
        rm -rf known && mkdir known && cp -r "$SOURCE_DIR/findings/$id" known
        (cd known && "${@:2}")
        expect_status 2 lanesmith fuzz --known known --nvrtc absent
        expect_stderr "$1"
    }
    refuses "$id/finding.json: \"format\" must be 1" edit_json $id/finding.json '.format = "2"'
    refuses '"format" must be 1' edit_json $id/finding.json 'del(.format)'
    refuses '"cure" is missing' edit_json $id/finding.json 'del(.cure)'
    refuses '"state" is missing' edit_json $id/finding.json '.state = null'
    refuses '"results" must be an array' edit_json $id/finding.json '.results = {}'
    refuses 'each with a "verdict"' edit_json $id/finding.json 'del(.results[0].verdict)'
    refuses 'duplicate object key' sed -i '2i "state": "fixed",' $id/finding.json
    refuses "$id/kernel.cu is empty" truncate -s 0 $id/kernel.cu
    refuses "cannot read known/$id/finding.json" rm $id/{finding.json,kernel.ir}
    refuses "nvidia/$id lies a level too deep" sh -c "mkdir nvidia && mv $id nvidia"
}

test_shipped_findings_give_their_reproducers() {
    local id=0873adb80749
    expect_status 0 lanesmith export 0873 --from findings --out out
    expect_equal "$(cd out && echo */*)" "$(echo $id/{finding.json,kernel.cu,kernel.ir,kernel.ptx,report.md,repro.cu})"
    expect_not_in_file out/$id/report.md "is not kept here"
    expect_status 2 lanesmith export 0 --from findings --out out
    expect_stderr "more than one"

    cp -r "$SOURCE_DIR/findings" .
    cd findings/$id
    HOME=$OLDPWD expect_status 0 bash -c "$(grep '^    lanesmith export' report.md) && test -s repro.cu"
    cd ../..
    expect_status 0 lanesmith export --from findings --out findings
    expect_equal "$(<"$STDERR")" ""
    expect_in_file findings/$id/report.md "is not kept here"
    expect_in_file findings/README.md "--from"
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
    file_finding big b "$(jq -n '{ir: "b", log: ("x" * 100000)}')" >/dev/null
    expect_status 0 unshare -rm sh -c 'mount -t tmpfs -o size=128k none small && lanesmith merge --db small/db one &&
        ! lanesmith merge --db small/db big && lanesmith list --db small/db'
    expect_stderr "the disk is full"
    expect_stdout a.cl
}

run_tests
