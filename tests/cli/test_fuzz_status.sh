#!/usr/bin/env bash
# What a campaign says of itself while it runs, and whom it tells.
# shellcheck source=tests/cli/campaign.sh
source "$(dirname "$0")/campaign.sh"

terminal() { tmux -u -S "$PWD/tmux" -f /dev/null "$@"; }
shows() { terminal capture-pane -p -S - >"$STDOUT" && grep -qE -- "$1" "$STDOUT"; }

# in_terminal FLAG...: starts a campaign in a window of 100 by 30.
in_terminal() {
    need_program tmux
    trap 'terminal kill-server' EXIT
    LC_ALL=C.UTF-8 terminal new-session -d -x 100 -y 30 bash -c 'trap : INT; "$@"; echo "status $?"; read -r' - \
        lanesmith fuzz "${STANDIN[@]}" --db db --size 5 --level default --jobs 1 "$@"
}

test_the_screen_shows_targets_bugs_and_the_time_left() {
    need_standin
    STANDIN_ICD_REJECT=$EVERY_KERNEL in_terminal --time 1h
    wait_until shows '1 new bug: 0 seen once'
    wait_until shows '^ cl:\S+ +[1-9][0-9]*\.[0-9] +[0-9]+ +[0-9]+ +[0-9]+% +[0-9]+%  fuzzing'
    expect_stdout "too early to tell"
    shows 'lanesmith .* 5[0-9]m[0-9]+s left'
    shows "ago $(lanesmith list --db db --json | jq -r '.[0].id[:8]') POCL"
    terminal resize-window -x 44 -y 20
    wait_until shows 'comp/s  state'
    terminal send-keys C-c
    wait_until shows 'status 1'
    # The news and the summary stay, and the screen is gone.
    expect_stdout "lanesmith: new "
    expect_stdout "1 new finding"
    terminal capture-pane -p >visible
    expect_not_in_file visible "Newest bugs"
}

test_the_screen_marks_a_target_that_only_compiles() {
    need_standin
    printf '%s\n' '[compiler]' 'name = mine' 'language = cl' 'compile = true {source}' 'output = object' >my.ini
    in_terminal --compiler my.ini --target cmd
    wait_until shows '^\*only compiles: no wrong code can show there'
    shows '^\*cmd:mine-0 '
    shows '^ cl:'
}

test_the_screen_shows_how_far_a_reduction_is() {
    need_standin
    STANDIN_ICD_BLOCK=$EVERY_KERNEL in_terminal --compile-timeout 1.5
    wait_until shows 'compiler-hang .* of [0-9]+ lines, [1-9][0-9]* compiles'
    shows '%  reducing'
    shows 'until Ctrl-C'
    local left first
    read -r left _ first < <(grep -oE '[0-9]+ of [0-9]+' "$STDOUT")
    ((left < first)) || fail "$left of $first lines"
}

test_a_pipe_gets_plain_lines_and_the_summary_says_what_was_covered() {
    need_standin
    STANDIN_ICD_REJECT=$EVERY_KERNEL expect_status 1 fuzz --db db --kernels 3 --jobs 1 --level default --avoid float \
        --junit out.xml
    expect_not_in_file "$STDERR" $'\e'
    expect_stderr "1 new bug: 0 seen once, 0 twice."
    expect_json '.outlook | .bugs == 1 and .unseen == 0 and .next_seconds == null'
    expect_json '.targets[0] | .operations.add > 0 and (.features | has("float") | not)'
    expect_stderr "$(jq -r '.targets[0].operations | "\(map(select(. > 0)) | length) of \(length) operations"' "$STDOUT")"
    expect_equal "$(grep -cE '<testcase .* time="[0-9.]*[1-9][0-9]*"' out.xml)" 3

    STANDIN_ICD_REJECT=$EVERY_KERNEL expect_status 1 fuzz --db other --kernels 1 --level default
    expect_json '.outlook.once == 1 and .outlook.next_seconds > 0'
}

# No launch fits a kernel that asks for this size of group.
UNFIT='void k(=>__attribute__((reqd_work_group_size(997, 1, 1))) void k('

test_a_level_that_cannot_run_is_left_out_and_is_no_gap_unless_named() {
    need_standin
    mkdir known
    export STANDIN_ICD_REWRITE=$UNFIT STANDIN_ICD_UNOPTIMISED_ONLY=1
    expect_status 0 fuzz --db db --known known --seed 1 --kernels 4
    expect_stderr "cannot run level opt-disable, which is left out"
    expect_json '.unsupported == 0 and (.targets[0].levels_left_out | startswith("opt-disable ("))'
    expect_status 3 fuzz --db db --known known --seed 1 --kernels 1 --level default --level opt-disable
    expect_stderr "does not work: at level opt-disable"
}

test_unsupported_runs_are_counted_by_their_reason() {
    need_standin
    STANDIN_ICD_REWRITE=$UNFIT expect_status 3 fuzz --db db --seed 1 --kernels 2 --level default
    expect_json '.targets[0].unsupported_reasons | map(.runs) == [2]'
    expect_stderr "  2 unsupported: $(jq -r '.targets[0].unsupported_reasons[0].reason' "$STDOUT")"
    expect_stderr CL_INVALID_WORK_GROUP_SIZE
}

serve() {
    need_program curl
    mkfifo url
    lanesmith serve --db db --port 0 >url 2>/dev/null &
    read -r URL <url
}

health() { curl -s --noproxy '*' "${URL}api/health"; }
has_health() { health | jq -e "$1" >/dev/null; }
ptx_runs() { health | jq '.campaigns[0].targets[] | select(.name | startswith("ptx")).runs'; }
has_ptx_runs() { (($(ptx_runs) >= $1)); }

test_a_hang_starves_no_other_target_and_can_be_resumed() {
    need_standin
    need_target ptx
    serve
    STANDIN_ICD_BLOCK=$EVERY_KERNEL lanesmith fuzz "${STANDIN[@]}" --target ptx --arch 90 --db db --size 5 --jobs 1 \
        --level default --compile-timeout 2 >"$STDOUT" 2>"$STDERR" &
    wait_until has_rows
    wait_until has_ptx_runs $(($(ptx_runs) + 30))
    kill -TERM $!
    expect_exit 1 $!
    expect_stdout "not yet reduced; \`lanesmith fuzz --db db --icd ${STANDIN[1]} --arch 90 --compile-timeout 2\` goes on"
    expect_rows db 'any(.kind == "compiler-hang") and all(.kind != "compiler-hang" or (.reduced | not))'
}

test_a_killed_campaign_is_not_taken_for_running() {
    need_standin
    export STANDIN_ICD_REJECT=$EVERY_KERNEL
    serve
    lanesmith fuzz "${STANDIN[@]}" --db db --size 5 --jobs 1 --level default 2>"$STDERR" &
    wait_until has_health '.rate > 0 and (.campaign | (.outlook | length > 0) and (.targets[0].operations | length > 0))'
    kill -KILL $!
    expect_exit 137 $!
    has_health '.condition == "dead" and .rate == 0'
    expect_status '0|1' fuzz --db db --kernels 1 --level default
    has_health '.condition == "stopped" and .rate == 0'
}

test_on_new_posts_each_new_or_reopened_bug_to_a_webhook() {
    need_standin
    need_program curl
    need_program node
    mkfifo listening
    node -e 'const server = require("http").createServer((request, response) =>
            request.on("data", (data) => require("fs").appendFileSync("posts", data)).on("end", () => response.end("ok")));
        server.listen(0, "127.0.0.1", () => console.log(server.address().port));' >listening &
    local port
    read -r port <listening
    export STANDIN_ICD_REJECT=$EVERY_KERNEL WEBHOOK=http://127.0.0.1:$port/ no_proxy='*'
    # shellcheck disable=SC2016 # as the manual has it
    local hook=(--on-new 'curl -fsS -H "Content-Type: application/json" --data-binary @- $WEBHOOK')
    expect_status 1 fuzz --db db --seed 1 --kernels 2 --level default "${hook[@]}"
    local id
    id=$(jq -r '.findings[0].id' "$STDOUT")
    expect_status 0 fuzz --db db --seed 3 --kernels 1 --level default "${hook[@]}"
    expect_status 0 lanesmith mark "$id" fixed --db db
    STANDIN_ICD_VERSION=99.0 expect_status 1 fuzz --db db --seed 4 --kernels 2 --level default "${hook[@]}"
    wait_until grep Reopened posts
    jq -s . posts >"$STDOUT"
    # shellcheck disable=SC2016 # jq's variable
    expect_json --arg id "$id" 'map([.id, .reduced, .reopened]) == [[$id, true, false], [$id, true, true]] and
        (.[0].text | startswith("New bug \($id): POCL"))'
}

test_on_new_has_no_shell_and_holds_nothing_up() {
    local bad
    # shellcheck disable=SC2016 # they are not to be expanded
    for bad in 'true; touch made' 'cat >made' 'echo $(touch made)' 'echo "open' 'echo $NOT_SET_' no-such-program ' '; do
        expect_status 2 lanesmith fuzz --on-new "$bad"
        expect_stderr "--on-new"
    done
    [[ ! -e made ]]
    need_standin
    export STANDIN_ICD_REJECT=$EVERY_KERNEL
    expect_status 1 fuzz --db failing --seed 1 --kernels 1 --level default --on-new 'ls "a; b"'
    expect_stderr "ended with status 2: ls: cannot access 'a; b'"
    expect_json '.new_buckets == 1'
    expect_status 1 fuzz --db slow --kernels 3 --jobs 1 --level default --on-new 'sleep 59'
    expect_json '.kernels == 3'
    kill "$(sed -n 's/.*is still running, as process //p' "$STDERR")"
}

run_tests
