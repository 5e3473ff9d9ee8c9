#!/usr/bin/env bash
# One shard of config/slurm.sh, with a mock for the fuzzer and no Slurm. slurm_check.sh has the real ones.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

# shard MINUTES: the mock ends at once, and appends each slice's seconds to its database.
shard() {
    mkdir -p results/logs node-disk
    cat >mock <<'EOF'
#!/bin/bash
mkdir -p "${*: -3:1}" && echo "${*: -1}" >>"${*: -3:1}/data.mdb"
EOF
    chmod +x mock
    LANESMITH=$PWD/mock LOCAL_DISK=$PWD/node-disk SLURM_ARRAY_JOB_ID=7 SLURM_ARRAY_TASK_ID=0 \
        "$SOURCE_DIR/config/slurm.sh" --shard "$PWD/results" 2 "$1"
}

test_no_slice_is_too_short_to_test() {
    SLICE_SECONDS=55 expect_status 0 shard 3
    expect_equal "$(xargs <results/shards/0/data.mdb)" "55 55 70"
    echo 175 >results/logs/7-0.seconds
    SLICE_SECONDS=55 expect_status 0 shard 3
    expect_equal "$(xargs <results/shards/0/data.mdb)" "55 55 70"
    expect_equal "$(ls node-disk)" ""
}

test_a_failed_save_loses_nothing() {
    mkdir -p results/shards/0 bin
    echo earlier >results/shards/0/data.mdb
    # As on a full disk: a copy into the results stops part-way.
    cat >bin/cp <<EOF
#!/bin/bash
[[ \$2 == */results/* ]] || exec $(command -v cp) "\$@"
head -c 3 "\$1" >"\$2"
exit 1
EOF
    chmod +x bin/cp
    PATH=$PWD/bin:$PATH expect_status 3 shard 1
    expect_stderr "cannot save"
    expect_equal "$(cat results/shards/0/*)" earlier
    expect_equal "$(xargs <node-disk/*/db/data.mdb)" "earlier 60"
}

run_tests
