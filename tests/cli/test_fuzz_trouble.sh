#!/usr/bin/env bash
# Campaigns that meet broken targets, lost workers, signals and full disks.
# shellcheck source=tests/cli/campaign.sh
source "$(dirname "$0")/campaign.sh"

test_a_target_that_fails_on_everything_fills_nothing() {
    need_standin
    STANDIN_ICD_CRASH='' expect_status 3 fuzz --db db --seed 1 --kernels 100 --junit out.xml
    expect_stderr "is set aside"
    expect_stderr "planted fault"
    expect_json '.runs < 20 and .new_buckets == 0 and .targets[0].set_aside != null'
    expect_in_file out.xml 'errors="1"'
    expect_rows db 'length == 0'
}

test_a_gate_does_not_pass_without_the_compiler_that_it_was_meant_for() {
    need_standin
    need_target ptx
    local range=(--db db --target ptx --arch 90 --level default --size 5 --seed 1 --kernels 1 --junit out.xml)
    local standin=${STANDIN[1]}
    STANDIN_ICD_PROBE=CRASH expect_status 3 lanesmith fuzz "${range[@]}" --icd "$standin" --target cl
    expect_in_file out.xml "libstandin_icd.so was not tested"
    expect_status 3 lanesmith fuzz "${range[@]}" --icd "$standin" --target cl:intel
    expect_stderr "was not tested: --target matches none"

    # An installed runtime that crashes counts too, unless the wanted targets are there without it.
    export OCL_ICD_FILENAMES=$standin STANDIN_ICD_PROBE=CRASH
    mkdir no-vendors
    OCL_ICD_VENDORS=no-vendors expect_status 3 lanesmith fuzz "${range[@]}" --target cl:pocl
    expect_status '0|1' lanesmith fuzz "${range[@]}" --target cl:pocl
    expect_in_file out.xml 'errors="0"'
}

test_a_target_that_mends_is_used_again() {
    need_target ptx
    lanesmith fuzz --db db --target ptx --arch 90 --level default --size 5 --kernels 50 --jobs 1 --json \
        "--options=--pre-include=$PWD/late.h" >"$STDOUT" 2>"$STDERR" &
    wait_until grep "is set aside" "$STDERR"
    touch late.h
    expect_exit '0|1' $!
    expect_stderr "works again"
    expect_json '.kernels == 50 and .targets[0].set_aside == null and all(.findings[]; .kind != "compile-error")'
}

has_hits() { lanesmith list --db first --json | jq -e '.[0].hits > 20'; }
has_resumed() { (($(grep -c fuzzing "$STDERR") == 2)); }

test_the_hits_of_a_known_finding_outlast_an_upgrade() {
    need_standin
    export STANDIN_ICD_REJECT=$EVERY_KERNEL
    expect_status 1 fuzz --db first --seed 1 --kernels 1 --level default
    expect_status 0 lanesmith export --db first --out known
    cp "${STANDIN[1]}" libcopy.so
    # The bucket is in the database too, so the hits show there while the run goes on.
    lanesmith fuzz --icd "$PWD/libcopy.so" --target cl --db first --known known --size 5 --level default --jobs 1 --json \
        >"$STDOUT" 2>"$STDERR" &
    wait_until has_hits
    touch -d yesterday libcopy.so
    wait_until has_resumed
    kill -TERM $!
    expect_exit 0 $!
    expect_json '.known[0].hits >= 20 and (.targets | length) == 1 and .runs >= .known[0].hits'
}

test_trouble_of_the_machine_is_no_finding() {
    need_standin
    STANDIN_ICD_KILL=$EVERY_KERNEL expect_status 3 fuzz --db db --seed 1 --kernels 1 --level default
    expect_stderr "nothing was tested"
    expect_json '.troubles == 1 and .runs == 0'
    STANDIN_ICD_NO_SPACE='' expect_status 3 fuzz --db db
    expect_stderr "the disk is full"
    expect_rows db 'length == 0'
}

test_a_hang_outlives_a_killed_worker_and_a_killed_campaign() {
    need_standin
    need_program pgrep
    STANDIN_ICD_BLOCK=$EVERY_KERNEL lanesmith fuzz "${STANDIN[@]}" --db db --size 5 --seed 1 --kernels 1 --jobs 1 \
        --level default --compile-timeout 4 2>"$STDERR" &
    local campaign=$!
    wait_until grep fuzzing "$STDERR"
    wait_until pgrep -P $campaign
    # shellcheck disable=SC2046 # one word a worker
    kill -KILL $(pgrep -P $campaign)
    wait_until has_rows
    kill -KILL $campaign
    expect_exit 137 $campaign
    expect_rows db 'map([.kind, .reduced]) == [["compiler-hang", false]]'

    # To be quick, the kernel is now rejected. The row is taken up all the same.
    STANDIN_ICD_REJECT=$EVERY_KERNEL expect_status 1 fuzz --db db --seed 2 --kernels 1 --level default
    expect_stderr "going on with 1 pending reduction"
    expect_rows db 'map([.reduced, .hits]) == [[true, 2]]'
}

test_a_hang_is_measured_by_the_timeout_that_was_given() {
    printf '%s\n' '[compiler]' 'name = mine' 'language = cl' 'output = object' \
        "compile = sh -c 'grep -q \"+ 1;\" \$0 && test \$(wc -l <\$0) -lt 12 || while :; do :; done' {source}" >my.ini
    expect_status 1 lanesmith fuzz --compiler my.ini --target cmd --db db --size 5 --seed 1 --kernels 1 --compile-timeout 0.1
    lanesmith export --db db --out found
    grep -q 'It was stopped after 0\.1 s' found/*/report.md || fail "$(grep 'stopped after' found/*/report.md)"
}

test_a_pending_row_that_passes_is_fixed_only_on_a_later_version() {
    need_standin
    STANDIN_ICD_VERSION=5.0.1 STANDIN_ICD_BLOCK=$EVERY_KERNEL lanesmith fuzz "${STANDIN[@]}" --db db --size 5 --seed 1 \
        --kernels 1 --jobs 1 --level default --compile-timeout 1 2>"$STDERR" &
    wait_until has_rows
    kill -KILL $!
    expect_exit 137 $!
    local outcome
    for outcome in 5.0.0:new 5.0.1:flaky 5.0.2:fixed; do
        cp -r db "$outcome"
        STANDIN_ICD_VERSION=${outcome%:*} expect_status '0|1' fuzz --db "$outcome" --seed 2 --kernels 1 --level default
        [[ $outcome != *:new ]] || expect_stderr "stays unreduced: it passes here, and needs version 5.0.1"
        expect_rows "$outcome" "map(select(.kind == \"compiler-hang\").state) == [\"${outcome#*:}\"]"
    done
}

test_a_signal_stops_it_cleanly() {
    need_standin
    mkdir tmp
    TMPDIR=$PWD/tmp STANDIN_ICD_REJECT=$EVERY_KERNEL lanesmith fuzz "${STANDIN[@]}" --db db --size 5 --jobs 1 --json \
        >"$STDOUT" 2>"$STDERR" &
    wait_until has_rows
    kill -TERM $!
    expect_exit 1 $!
    expect_json '.ended == "interrupted" and .new_buckets >= 1'
    expect_stderr "new finding"
    expect_equal "$(ls -A tmp)" ""
}

test_the_time_limit_cuts_a_compile_short() {
    need_standin
    STANDIN_ICD_BLOCK='' expect_status 3 fuzz --db db --time 1s --compile-timeout 1h
    expect_json '.ended == "time limit" and .runs == 0'
}

test_a_database_that_cannot_be_written_ends_the_run() {
    need_standin
    need_program prlimit
    STANDIN_ICD_BLOCK='' lanesmith fuzz "${STANDIN[@]}" --db db --jobs 1 --compile-timeout 1h >"$STDOUT" 2>"$STDERR" &
    wait_until grep fuzzing "$STDERR"
    prlimit --pid $! --fsize=8192
    expect_exit 3 $!
    expect_stderr "cannot write to the database"
    expect_rows db 'length == 0'

    # No room to create one is no fault of the user's either: a service must start again.
    expect_status 3 prlimit --fsize=4096 lanesmith fuzz "${STANDIN[@]}" --db new --kernels 1
    expect_stderr "cannot create the database"
}

test_kills_at_random_moments() {
    need_standin
    LANESMITH=$BINARY_DIR/lanesmith LONGEST=2 STANDIN_ICD_REJECT=$EVERY_KERNEL \
        expect_status 0 "$SOURCE_DIR/scripts/stress-kill" 3 "${STANDIN[@]}" --size 5 --jobs 1
    expect_stdout "3 rounds passed"
}

run_tests
