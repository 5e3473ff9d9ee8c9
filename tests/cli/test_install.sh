#!/usr/bin/env bash
# An installed copy and the archive's bundle work after a move, with no help from the source tree.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

test_a_moved_copy_finds_its_data_and_libraries() {
    cmake --install "$BINARY_DIR" --prefix "$PWD/first" >/dev/null
    cmake --install "$BINARY_DIR" --prefix "$PWD/first" --component bundle >/dev/null
    mv first "moved copy"
    ln -s "moved copy/bin/lanesmith" link
    [[ -s "moved copy/share/man/man1/lanesmith.1" && -x "moved copy/share/lanesmith/config/slurm.sh" ]]
    LANESMITH_COMPILERS=$PWD expect_status 0 "moved copy/bin/lanesmith-compilers" list
    compgen -G "moved copy/share/lanesmith/seeds/*.ir" >/dev/null

    printf '[fuzz]\nonly-in-this-copy = 1\n' >"moved copy/share/lanesmith/config/smoke.ini"
    expect_status 2 ./link fuzz --config config/smoke.ini
    expect_stderr "moved copy/share/lanesmith/config/smoke.ini:2:"

    ldd "moved copy/bin/lanesmith" >libraries
    expect_in_file libraries "moved copy/bin/../lib/lanesmith/liblmdb"
    expect_equal "$(grep '=>' libraries | grep -vE 'moved copy|lib(c|m|dl|rt|pthread|resolv)\.so')" ""
}

run_tests
