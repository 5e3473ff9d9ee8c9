#!/bin/bash
# scripts/compilers, and how Lanesmith finds what it installs. A stand-in for micromamba makes the compilers.
# shellcheck source=tests/cli/campaign.sh
# shellcheck disable=SC2016 # scripts are written in single quotes
source "$(dirname "$0")/campaign.sh"

compilers() { "$SOURCE_DIR/scripts/compilers" "$@"; }

# Its clang knows its version only under the variables of its own prefix. $AFTER runs when the files are there.
fake_conda() {
    mkdir tools
    cat >tools/micromamba <<'END'
#!/bin/bash
prefix=$4 version=${8#*=}
mkdir -p "$prefix/bin" "$prefix/etc/OpenCL/vendors" "$prefix/lib"
case $8 in
pocl*)
    cp "$BINARY_DIR/tests/standin_icd/libstandin_icd.so" "$prefix/lib"
    echo "$prefix/lib/libstandin_icd.so" >"$prefix/etc/OpenCL/vendors/pocl.icd"
    ;;
cuda-nvrtc*) echo junk >"$prefix/lib/libnvrtc.so.1" ;;
clangxx*)
    mkdir -p "$prefix/targets/any/include" "$prefix/lib/amdgcn/bitcode"
    echo "$version" >"$prefix/lib/amdgcn/bitcode/version"
    printf '%s\n' '#!/bin/bash' 'cat "$HIP_DEVICE_LIB_PATH/version" && echo ".target sm_90" >"./${*: -1}"' >"$prefix/bin/clang"
    chmod +x "$prefix/bin/clang"
    ;;
esac
eval "${AFTER:-}"
END
    chmod +x tools/micromamba
    export PATH=$PWD/tools:$PATH LANESMITH_COMPILERS="$PWD/my compilers"
}

test_two_versions_become_targets_with_their_own_variables() {
    fake_conda
    expect_status 0 compilers install clang=21.1 clang=22.1
    export HIP_DEVICE_LIB_PATH=elsewhere
    expect_status 0 compilers with clang=21 sh -c 'echo "$PATH"'
    expect_stdout "clang-21.1/bin:$PATH"
    expect_status 0 lanesmith devices --target cmd:clang-cuda --json
    expect_json 'map(.name) == ["cmd:clang-cuda-21.1:sm_90", "cmd:clang-cuda-22.1:sm_90"]'

    # A broken copy on PATH does not stop those that are installed, and one of those is not counted twice.
    ln -s "$(type -P false)" tools/clang
    expect_status 0 lanesmith devices --compiler clang-cuda --target cmd --json
    expect_json 'length == 2'
    expect_stderr "skipped clang-cuda on PATH"
    expect_status 0 compilers with clang-22.1 lanesmith devices --compiler clang-cuda --target cmd --json
    expect_json 'length == 2'

    expect_status 2 compilers remove clang
    expect_stderr "any of clang-21.1 clang-22.1"
    expect_status 0 compilers remove clang=21
    expect_status 0 compilers list
    expect_equal "$(cut -d' ' -f1 "$STDOUT")" clang-22.1
}

test_libraries_are_found_in_the_default_folder() {
    need_standin
    fake_conda
    unset LANESMITH_COMPILERS OCL_ICD_VENDORS
    export XDG_DATA_HOME=$PWD/data
    expect_status 0 compilers install pocl nvrtc
    echo STANDIN_ICD_VERSION=99.1 >>data/lanesmith/compilers/pocl-7.1/lanesmith.env
    expect_status 0 lanesmith devices --target cl:pocl --target ptx --json
    expect_json 'map(select(.version == "99.1")) | length == 1'
    expect_stderr "compilers/nvrtc-13.4/lib/libnvrtc.so.1"
}

test_an_interrupted_install_is_never_found() {
    fake_conda
    AFTER='exit 1' expect_status 3 compilers install clang
    expect_stderr "could not install clangxx=23"
    expect_equal "$(ls "$LANESMITH_COMPILERS")" ""
    AFTER='kill -KILL $PPID' expect_status 137 compilers install clang
    expect_status 0 compilers list
    expect_stdout "unfinished"
    expect_status '2|3' lanesmith devices --target cmd:clang-cuda
    expect_status 0 compilers install clang
    expect_status 0 lanesmith devices --target cmd:clang-cuda-23
    AFTER='exit 1' expect_status 0 compilers install clang
    expect_stdout "already installed"
}

test_mistakes_change_nothing() {
    fake_conda
    mkdir -p "$LANESMITH_COMPILERS/pocl-7.1/mine"
    expect_status 3 compilers install pocl
    expect_stderr "is not one of ours"
    expect_status 2 compilers remove pocl
    expect_status 2 compilers install clang gcc
    expect_stderr "unknown compiler 'gcc'"
    expect_status 2 compilers install clang=../x
    expect_status 2 compilers install ocloc=23
    expect_equal "$(cd "$LANESMITH_COMPILERS" && echo */*)" pocl-7.1/mine
    rm tools/micromamba
    for program in bash awk basename head realpath; do
        ln -s "$(type -P "$program")" tools
    done
    expect_status 3 env PATH="$PWD/tools" "$SOURCE_DIR/scripts/compilers" install clang
    expect_stderr "needs micromamba, mamba or conda"
}

run_tests
