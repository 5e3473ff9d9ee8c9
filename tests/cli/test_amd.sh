#!/bin/bash
# clang-amdgpu, hipcc, and descriptions with several languages.
# shellcheck source=tests/cli/lib.sh
# shellcheck disable=SC2016 # scripts and IR are written in single quotes
source "$(dirname "$0")/lib.sh"
hide_shipped_findings

HIPCC=(--compiler hipcc --arch gfx90a --target cmd --level default)

# install_clang BODY: a script that is first on PATH as clang.
install_clang() {
    mkdir -p bin
    printf '#!/bin/bash\n[[ $1 == --version ]] && echo 9.1 && exit\n%s\n' "$1" >bin/clang
    chmod +x bin/clang
    PATH=$PWD/bin:$PATH
}

# A kernel of two groups, in two dimensions. Its second column stays zero.
write_ir() {
    printf '%s\n' 'lanesmith-ir 1' 'block 1 2' 'grid 2' 'in[4][1] { 3 7 f 1f }' 'out[4][2]' \
        "kernel { out[\$global][0] = $1 }" >a.ir
}

test_each_language_has_its_keys_and_targets() {
    printf '%s\n' '[compiler]' 'name = two' 'language = cl, hip' 'compile = grep -q "kernel void" {source}' \
        'compile.hip = grep -q amdgcn {source}' 'output = object' >two.ini
    expect_status 0 lanesmith devices --compiler two.ini --target cmd --json
    expect_json '[.. | objects | select(.language) | [.name, .language, .compiler]] ==
        [["cmd:two-cl-0", "cl", "two"], ["cmd:two-hip-0", "hip", "two"]]'
    echo 'offers.cuda = images' >>two.ini
    expect_status 2 lanesmith devices --compiler two.ini --target cmd
    expect_stderr "two.ini:7: cuda is not one of its languages"
}

test_an_old_clang_may_lack_an_architecture_but_not_a_language() {
    install_clang '[[ $* =~ gfx(90a|1100) ]] || { echo "error: invalid target ID" >&2; exit 1; }
        [[ $* != *"-x cl"* || -d $HIP_DEVICE_LIB_PATH ]] || { echo "error: no device library" >&2; exit 1; }'
    unset HIP_DEVICE_LIB_PATH
    write_ir 'in[$global][0]'
    expect_status 3 lanesmith run a.ir --compiler clang-amdgpu --target cmd
    expect_stderr "cannot test clang-amdgpu-cl: it cannot compile a trivial kernel: error: no device library; --lang"
    expect_status 3 lanesmith fuzz --compiler clang-amdgpu --target cmd --arch gfx90a --time 1s
    expect_status 0 lanesmith run a.ir --compiler clang-amdgpu --target cmd:clang-amdgpu-hip --level default
    expect_status 0 lanesmith devices --compiler clang-amdgpu --target cmd --lang hip
    expect_stderr "skipped clang-amdgpu-hip 9.1 for gfx950, gfx1030, gfx1201: error: invalid target ID"
    expect_equal "$(grep -E '^cmd|^  lacks' "$STDOUT" | xargs)" \
        "cmd:clang-amdgpu-hip-9.1:gfx90a cmd:clang-amdgpu-hip-9.1:gfx1100 lacks sdot4"
    mkdir -p lib/amdgcn/bitcode
    expect_status 0 lanesmith devices --compiler clang-amdgpu --target cmd --arch gfx90a
    expect_stdout cmd:clang-amdgpu-cl-9.1:gfx90a
    expect_status 3 lanesmith devices --compiler clang-amdgpu --target cmd --arch gfx90a --arch gfx950
    expect_stderr "cannot compile a trivial kernel"
}

test_a_file_that_needs_the_headers_is_not_blamed() {
    install_clang '! grep -qs hipThreadIdx_x ./*.hip || { echo "error: undeclared identifier" >&2; exit 1; }'
    printf '%s\n' '// out: 1' 'extern "C" __global__ void k(const unsigned *in, unsigned *out) { out[0] = hipThreadIdx_x; }' >a.hip
    expect_status 1 lanesmith run a.hip --compiler clang-amdgpu --target cmd --arch gfx90a --level default --json
    expect_json 'map([.verdict, .blame]) == [["compile-error", "undecided"]]'
}

test_bad_machine_code_goes_to_a_report() {
    install_clang '[[ ! $BROKEN ]] || exit 1
        grep -qs __popc -- "$@" || exit 0
        printf "%s\n" "# After Legalizer" "*** Bad machine code: Illegal virtual register for instruction ***" \
            "fatal error: error in backend: Found 2 machine code errors." >&2; exit 70'
    write_ir 'popcount(in[$global][0])'
    expect_status 0 lanesmith reduce a.ir --compiler clang-amdgpu --arch gfx90a --lang hip --target cmd --out out
    grep -q ": Bad machine code: Illegal virtual register for instruction, after Legalizer$" "$STDOUT" || fail "the title is another"
    expect_equal "$(jq -r .pass out/*/finding.json)" Legalizer
    expect_status 1 sh out/*/repro.sh
    BROKEN=1 expect_status 3 sh out/*/repro.sh
}

test_clang_compiles_the_seeds() {
    need_program clang
    expect_status 0 lanesmith run "$SOURCE_DIR"/seeds/*.ir "$SOURCE_DIR/tests/oracle/waves.ir" --json \
        --compiler clang-amdgpu --arch gfx1030 --lang hip --target cmd --level wave64
    expect_json 'length == 7 and all(.observed == "pass")'
}

test_hipcc_runs_a_kernel_and_its_reproducer() {
    need_program clang
    PATH=$SOURCE_DIR/tests/cli/hip:$PATH
    write_ir 'popcount(texture(convert<i32>($global)))'
    expect_status 0 lanesmith gen --lang hip --out . a.ir
    # Nothing rules out a mistake in a kernel that comes as source.
    FAULT=1 expect_status 1 lanesmith run a.hip "${HIPCC[@]}" --json
    expect_json 'all(.observed == "wrong-code" and .blame == "undecided" and .difference_count == 4)'
    expect_status 0 lanesmith run a.hip "${HIPCC[@]}"
    "$BINARY_DIR/tests/store/file_finding" db a.hip \
        '{"target": "cmd:hipcc-1.0:gfx90a", "compile_line": "hipcc kernel.hip -o ./output"}' >/dev/null
    expect_status 0 lanesmith export --db db --out out
    cd out/*/
    expect_in_file repro.hip "//     hipcc repro.hip -o repro && ./repro"
    FAULT=1 expect_status 1 sh -c "hipcc repro.hip -o repro && ./repro"
    expect_stdout "out[0] is 0x0, not 0x2"
    expect_status 0 sh -c "hipcc repro.hip -o repro && ./repro"
    NO_GPU=1 expect_status 3 ./repro
}

test_the_real_hipcc_builds_a_program() {
    need_program hipcc
    expect_status '0|3' lanesmith run "$SOURCE_DIR/seeds/shift.ir" "${HIPCC[@]}"
    [[ -e /dev/kfd ]] || grep -qF "status 125" "$STDOUT" "$STDERR" || fail "the program did not say that there is no GPU"
}

run_tests
