#!/bin/bash
# Compilers that are commands. Most are scripts that the tests write.
# shellcheck source=tests/cli/campaign.sh
# shellcheck disable=SC2016 # scripts are written in single quotes
source "$(dirname "$0")/campaign.sh"

MINE=(--compiler my.ini --target cmd)
RUNNER="run = '$SOURCE_DIR/tests/cli/command/runner' {source}"

# script NAME BODY
script() {
    printf '#!/bin/bash\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

# describe OUTPUT [LINE...]: the compiler is the script cc, which gets the source, the output and the options.
describe() {
    printf '%s\n' '[compiler]' 'name = mine' 'language = cuda' 'compile = {here}/cc {source} {output} {options}' \
        "output = $1" "${@:2}" >my.ini
    [[ -e cc ]] || script cc 'cp "$1" "$2"'
    printf '%s\n' '// block: 2' '// in: 1 2' '// expect: 3 6' '// MARK' \
        'extern "C" __global__ void k(const unsigned *in, unsigned *out) { out[threadIdx.x] = in[threadIdx.x] * 3; }' >a.cu
}

# The compiler passes the trivial kernel, and does this on a.cu.
misbehave() { script cc 'cp "$1" "$2"; grep -q MARK "$1" || exit 0; '"$1"; }

# expect_verdict STATUS VERDICT DETAIL [FLAG...]
expect_verdict() {
    expect_status "$1" lanesmith run a.cu "${MINE[@]}" --json "${@:4}"
    expect_json --arg verdict "$2" --arg detail "$3" 'length == 1 and all(.verdict == $verdict and (.detail | contains($detail)))'
}

# refused LINE MESSAGE
refused() {
    describe object "$1"
    expect_status 2 lanesmith devices "${MINE[@]}"
    expect_stderr "my.ini:6: $2"
}

test_a_bad_description_names_its_line() {
    refused 'verison = cc' "unknown key 'verison'; did you mean 'version'?"
    refused 'name = other' "name is already set on line 2"
    refused 'run = board {ouptut}' "run: {ouptut} means nothing here"
    refused 'run = board {output} | tail' "run: '|' needs a shell"
    refused 'run = board "x' "run: the quote is not closed"
    refused 'pass-limit = -limit' "pass-limit: it has no {limit}"
    refused 'lacks = textur' "lacks: "
    refused 'lacks = bitwise' "lacks: kernels cannot do wholly without 'bitwise'"
    refused 'unoptimised = O0' "unoptimised: there is no level 'O0'"
    refused 'max-block = many' "max-block: 'many' is not a whole number"
    describe wasm
    expect_status 2 lanesmith devices "${MINE[@]}"
    expect_stderr "my.ini:5: output: unknown output 'wasm'"
    sed -i /^output/d my.ini
    expect_status 2 lanesmith devices "${MINE[@]}"
    expect_stderr "has no 'output'"
    expect_status 2 lanesmith devices --compiler nvvc
    expect_stderr "shipped description: clang-amdgpu, clang-cuda, "
}

test_a_missing_or_broken_compiler_cannot_be_tested() {
    describe object 'run = no-such-board'
    expect_status 3 lanesmith devices --compiler my.ini
    expect_stderr "no-such-board is not found on PATH"
    describe object
    script cc 'echo "error: no such header" >&2; exit 1'
    expect_status 3 lanesmith fuzz "${MINE[@]}" --kernels 1
    expect_stderr "it cannot compile a trivial kernel: error: no such header"
    expect_status 125 lanesmith run a.cu "${MINE[@]}" --bisect
    expect_status 255 lanesmith run absent.cu "${MINE[@]}" --bisect
}

test_words_reach_the_compiler_as_they_are() {
    mkdir 'a $b' && cd 'a $b'
    describe object 'version = echo "build 7 of 1.2.3git"' 'unfused = -no-fma' '[levels]' "O0 = -O0 '-DA=b c'" 'default = -O2'
    script cc 'printf "<%s>" "${@:3}"'
    printf '[fuzz]\ncompiler = my.ini\ntarget = cmd\n' >fuzz.ini
    expect_status 0 lanesmith fuzz --config fuzz.ini --kernels 1 --seed 1
    expect_stdout cmd:mine-1.2.3
    expect_status 0 lanesmith run a.cu "${MINE[@]}" --options '--fmad=false $(touch${IFS}x);*' -I inc --json
    expect_json '[.[].level] == ["default", "O0"] and .[1].log == "<-O0><-DA=b c><-no-fma><$(touch${IFS}x);*><-I\(env.PWD)/inc>"'
}

test_a_family_is_the_same_in_capitals() {
    describe object 'family = NVIDIA'
    expect_status 0 lanesmith devices "${MINE[@]}" --json
    expect_json '.[0].compiler == "nvidia"'
}

test_a_target_that_only_compiles_says_so() {
    describe object
    expect_status 0 lanesmith devices "${MINE[@]}"
    expect_stdout "it only compiles"
    expect_status 0 lanesmith run a.cu "${MINE[@]}"
    expect_stdout "the results were not checked"
    expect_not_in_file "$STDOUT" "expected result"
    expect_verdict 0 pass ""
    expect_json 'all(.evidence == "none")'
}

test_capabilities_are_asked_or_declared() {
    describe object 'offers = subgroups' 'lacks = warp' '[levels]' 'default = -arch=sm_75' 'fast = -ftz=true'
    script cc '[[ $* != *fmad* ]]'
    expect_status 0 lanesmith devices "${MINE[@]}" --json
    expect_json '.[0] | .name == "cmd:mine-0:sm_75" and .lacks == ["unfused"] and .lacks_features == ["warp"]'
    expect_json '.[0].capabilities | index("subgroups") and (index("sm80") or index("exact-floats") | not)'
    expect_status 0 lanesmith devices "${MINE[@]}" --arch 70 --json
    expect_json '.[0].lacks | index("sm75")'
    describe ptx
    script cc 'printf ".version 7.8\n.target sm_80\nsqrt.approx.f32" >"$2"'
    expect_status 0 lanesmith devices "${MINE[@]}" --json
    expect_json '.[0] | .arch == "sm_80" and .lacks == ["exact-division", "ptx8.0", "ptx8.4"]'
}

test_what_it_lacks_is_never_given_to_it() {
    describe object 'lacks = texture, loop'
    script cc '! grep -Eq "tex1Dfetch|\b(for|while) \(" "$1"'
    expect_status 0 lanesmith fuzz "${MINE[@]}" --seed 1 --kernels 30 --replay --json --db fixed
    expect_json '.kernels == 30 and .unsupported == 0'
    expect_status 0 lanesmith fuzz "${MINE[@]}" --kernels 60 --mutate --json --db open
    expect_json '.unsupported == 0'
}

test_crashes_errors_and_trouble_are_told_apart() {
    describe program
    misbehave 'kill -SEGV $$' && expect_verdict 1 compiler-crash SIGSEGV
    misbehave 'echo "nvcc error   : cicc died due to signal 6 " >&2; exit 6' && expect_verdict 1 compiler-crash SIGABRT
    expect_json 'all(.log == "")'
    misbehave 'printf "%s\n" "Stack dump:" "0  cc 0x00007f01 llvm::sys::PrintStackTrace(int) + 5" "1  libc.so.6 0x00007f02" \
        "2  cc 0x00007f03 llvm::Fold::run(int) + 7" "cc: error: frontend command failed due to signal" >&2; exit 1'
    expect_verdict 1 compiler-crash ""
    expect_json 'all(.log | endswith("\ncrashed at llvm::Fold::run\n"))'
    misbehave 'printf "%s\n" "error: bad $TMPDIR/x1f.s" "  // LLVM ERROR: in a comment" >&2; exit 1'
    expect_verdict 1 compile-error "error: bad tempfile"
    misbehave 'rm "$2"' && expect_verdict 1 compile-error "wrote no output"
    misbehave 'echo "cc: error: unable to execute command: Killed" >&2; exit 1' && expect_verdict 3 unsupported "signal 9"
    misbehave 'exit 137' && expect_verdict 3 unsupported "signal 9"
    misbehave 'echo "error: No space left on device" >&2; exit 1' && expect_verdict 3 unsupported "No space"
    misbehave 'echo "error: unknown argument: -x" >&2; exit 1' && expect_verdict 2 unsupported "unknown argument"
    misbehave 'printf "%s\n" "cc: warning: unsupported option -gz" "error: cannot select" >&2; exit 1'
    expect_verdict 1 compile-error "cannot select"
    misbehave 'touch "$0"; kill -SEGV $$' && expect_verdict 3 unsupported "has been rebuilt"
}

test_what_a_program_prints_and_returns() {
    describe program
    program() { script cc "printf '#!/bin/bash\n%s\n' '$1' >\"\$2\"; chmod +x \"\$2\""; }
    program 'test "$(xargs)" = "2 1 1 1 1 1 2 2 0 1 2" && echo 0x3 00000006' && expect_verdict 0 pass ""
    program 'echo 3 7' && expect_verdict 1 wrong-code "out[1]"
    program 'exit 1' && expect_verdict 1 kernel-crash "status 1"
    program 'exit 124' && expect_verdict 1 kernel-hang "timed out"
    program 'echo 3 7; exit 125' && expect_verdict 3 unsupported "could not test"
    program 'echo 3' && expect_verdict 3 unsupported "1 words, and not 2"
    program 'echo Welcome 3 6' && expect_verdict 3 unsupported "'Welcome'"
}

none_alive() {
    local pid
    for pid in $(<pids); do
        [[ $(ps -o stat= -p "$pid") != [^Z]* ]] || return
    done
}

test_limits_hold_for_the_whole_tree() {
    describe object
    mkdir tmp
    export TMPDIR=$PWD/tmp
    misbehave "(setsid sh -c 'echo \$\$ >>$PWD/pids; while :; do :; done' &); sleep 100"
    expect_verdict 1 compiler-hang "of CPU time" --compile-timeout 0.3
    wait_until none_alive
    misbehave "setsid sleep 100 & echo \$! >>$PWD/pids; touch litter \$TMPDIR/more"
    expect_verdict 0 pass ""
    none_alive
    expect_equal "$(ls -A tmp)$(find . -name litter)" ""
}

test_nothing_outlives_a_killed_lanesmith() {
    describe object
    mkdir tmp
    misbehave "setsid sleep 1000 & echo \$! \$\$ >$PWD/pids; wait"
    TMPDIR=$PWD/tmp lanesmith run a.cu "${MINE[@]}" --compile-timeout 1h >/dev/null &
    wait_until test -s pids
    kill -KILL $!
    wait_until none_alive
    wait_until rmdir tmp
}

test_a_crash_goes_from_fuzz_to_a_report_and_is_fixed_by_a_rebuild() {
    describe object 'version = echo 1.0'
    script cc '! grep -q __popc "$1" || { echo "LLVM ERROR: cannot count $RANDOM bits" >&2; kill -ABRT $$; }'
    local range=("${MINE[@]}" --seed 1 --kernels 4 --size 20 --focus popcount)
    expect_status 1 lanesmith fuzz "${range[@]}" --db db
    expect_rows db 'length == 1 and all(.kind == "compiler-crash" and .compiler == "mine" and .reduced and .lines < 6)'
    expect_status 0 lanesmith export --db db --out known
    expect_in_file known/*/report.md "$PWD/cc kernel.cu ./output.o"
    expect_status 1 sh known/*/repro.sh
    expect_status 0 lanesmith fuzz "${range[@]}" --db gate --known known
    expect_status 1 lanesmith run known/*/kernel.cu "${MINE[@]}" --bisect
    script cc true
    expect_status 0 sh known/*/repro.sh
    expect_status 0 lanesmith fuzz "${MINE[@]}" --kernels 1 --db db
    expect_stderr "has been upgraded"
    expect_rows db 'all(.state == "fixed")'
}

test_wrong_code_goes_from_fuzz_to_a_report_through_a_runner() {
    describe object "$RUNNER"
    export FAULT_ON=__popc
    expect_status 1 lanesmith fuzz "${MINE[@]}" --seed 1 --kernels 1 --size 20 --focus popcount --db db
    expect_rows db 'length == 1 and all(.kind == "wrong-code" and .reduced and .lines < 6)'
    expect_status 0 lanesmith export --db db --out out
    expect_in_file out/*/report.md "runner kernel.cu"
    expect_status 1 sh out/*/repro.sh
    FAULT_ON='' expect_status 0 sh out/*/repro.sh
    FAULT_ON='' expect_status 0 lanesmith retest "${MINE[@]}" --db db
    expect_rows db 'all(.state == "fixed")'
}

test_a_pass_without_a_flag_of_the_failure_is_no_fix() {
    describe object 'version = echo 1.0'
    sed -i '/^compile/s/$/ -fbold/' my.ini
    script cc '[ "$3" != -fbold ] || ! grep -q __popc "$1" || kill -ABRT $$'
    expect_status 1 lanesmith fuzz "${MINE[@]}" --seed 1 --kernels 1 --size 20 --focus popcount --db db
    sed -i 's/ -fbold//' my.ini
    expect_status '0|3' lanesmith retest "${MINE[@]}" --db db
    expect_rows db 'length == 1 and all(.state == "new")'
    echo 'watch = {here}' >>my.ini
    expect_status 3 lanesmith devices "${MINE[@]}"
    expect_stderr "is a folder"
}

test_a_retest_records_a_pass_on_another_architecture() {
    describe object 'version = echo 1.0' 'arch = sm_80'
    sed -i '/^compile/s/$/ --for={arch}/' my.ini
    script cc '[ "$3" != --for=sm_80 ] || ! grep -q __popc "$1" || kill -ABRT $$'
    printf '%s\n' 'lanesmith-ir 1' 'block 1' 'in[1][1] { 3 }' 'out[1][1]' \
        'kernel { out[$global][0] = popcount(in[$global][0]) }' >a.ir
    expect_status 0 lanesmith reduce a.ir "${MINE[@]}" --out out
    expect_status 0 lanesmith import out --db db
    expect_status 0 lanesmith retest "${MINE[@]}" --db db --arch 80 --arch 90
    expect_status 0 lanesmith show "$(basename out/*/)" --db db --json
    expect_json '[.results[] | .target[-5:] + " " + .verdict] == ["sm_80 compiler-crash", "sm_90 pass"]'
}

test_nvcc_reaches_a_gpu_at_every_level() {
    need_target cmd:nvcc
    describe object
    LD_LIBRARY_PATH=$BINARY_DIR/tests/exec/standin_cuda expect_status '0|1' lanesmith run a.cu --target cmd:nvcc --json
    expect_json 'map(select(.target | endswith(":gpu"))) | any(.level == "debug") and all(.verdict != "compile-error")'
}

test_a_warning_is_not_the_version() {
    describe object 'version = {here}/version'
    script version 'echo "cc: /opt/conda3.9/libtinfo.so.6: no version information available" >&2
        echo "Warning: CUDA 13.0 is too new" >&2; echo "cc version 19.1.0"'
    expect_status 0 lanesmith devices "${MINE[@]}" --json
    expect_json '.[0].name == "cmd:mine-19.1.0"'
}

test_a_refused_level_of_a_description_is_a_gap() {
    describe object '[levels]' 'default = -O2' 'high = -O33'
    script cc '[[ $3 != -O33 ]] || { echo "error: unknown argument: $3" >&2; exit 1; }'
    mkdir none
    expect_status 3 lanesmith fuzz "${MINE[@]}" --known none --seed 1 --kernels 2 --size 5
    expect_stderr "at level high"
}

test_the_command_of_a_report_works_in_its_folder() {
    describe object 'arch = sm_90' '[levels]' 'default = -O2'
    sed -i 's/{options}/{arch} {options}/' my.ini
    script cc '[[ ${*:3} != "sm_80 -O2 -DX" ]] || ! grep -q __popc "$1" || kill -ABRT $$'
    expect_status 1 lanesmith fuzz "${MINE[@]}" --arch 80 --options=-DX --seed 1 --kernels 1 --size 20 --focus popcount
    expect_status 0 lanesmith export --out out
    cd out/*/
    expect_status 1 bash -c "$(grep '^lanesmith run ' report.md)"
}

test_a_bug_that_shows_only_sometimes_is_not_closed() {
    describe object
    script cc '! grep -q __popc "$1" || kill -ABRT $$'
    expect_status 1 lanesmith fuzz "${MINE[@]}" --seed 1 --kernels 1 --size 20 --focus popcount --db db
    script cc 'grep -q __popc "$1" || exit 0; echo >>"$0.runs"; (($(wc -l <"$0.runs") % 6)) || kill -ABRT $$'
    expect_status 0 lanesmith retest "${MINE[@]}" --db db
    expect_rows db 'all(.state == "new")'
}

test_a_bug_that_a_rebuild_brought_back_can_be_accepted() {
    describe object
    local crash='! grep -q __popc "$1" || kill -ABRT $$' range=("${MINE[@]}" --seed 1 --kernels 1 --size 20 --focus popcount)
    script cc "$crash"
    expect_status 1 lanesmith fuzz "${range[@]}" --db db
    cp -r db stale
    script cc true
    expect_status 0 lanesmith retest "${MINE[@]}" --db db
    expect_status 0 lanesmith export --db db --out known
    script cc "$crash"
    expect_status 0 lanesmith export --db stale --out known
    expect_status 1 lanesmith fuzz "${range[@]}" --db db --known known
    expect_status 0 lanesmith export --db db --out known
    expect_status 0 lanesmith fuzz "${range[@]}" --db gate --known known
}

test_a_rebuilt_library_changes_the_fingerprint() {
    need_program cc
    echo 'int f(void) { return 0; }' | cc -shared -fPIC -x c - -o libf.so
    echo 'int f(void); int main(void) { return f(); }' | cc -x c - -L. -lf -Wl,-rpath,"$PWD" -o cc
    describe object
    fingerprint() { lanesmith devices "${MINE[@]}" --json | jq -er '.[0].fingerprint'; }
    local before
    before=$(fingerprint)
    expect_equal "$(fingerprint)" "$before"
    touch -d '1 hour' libf.so
    [[ $(fingerprint) != "$before" ]] || fail "the fingerprint is the same"
}

test_nvcc_is_found_and_may_be_broken() {
    need_target ptx
    mkdir bin
    script bin/nvcc 'echo "error: no host compiler" >&2; [[ $1 == --version ]]'
    describe object
    PATH=$PWD/bin:$PATH
    OCL_ICD_VENDORS=$PWD expect_status 0 lanesmith run a.cu --level default --arch 90
    expect_stderr "skipped nvcc: it cannot compile a trivial kernel: error: no host compiler"
    expect_status 3 lanesmith devices --target cmd
    expect_status 0 lanesmith devices --target ptx
    expect_not_in_file "$STDERR" nvcc
}

test_nvcc() {
    need_target cmd:nvcc
    describe cubin 'arch = sm_90'
    sed 's/extern "C" //' a.cu >mangled.cu
    expect_status 0 lanesmith run mangled.cu --target cmd --level default --arch 80 --json
    expect_json 'any((.target | test("^cmd:nvcc-[0-9.]+:sm_80$")) and .verdict == "pass" and .evidence == "interpreted")'
    sed -i 's/^compile.*/compile = nvcc -cubin -arch={arch} {source} -o {output}/' my.ini
    # Whatever the kernel, the stand-in for a GPU adds one.
    LD_LIBRARY_PATH=$BINARY_DIR/tests/exec/standin_cuda expect_verdict 1 wrong-code "out[0] is 2, not 3"
    expect_json '.[0].target == "cmd:mine-0:sm_90:gpu"'
}

test_the_reproducer_of_wrong_ptx_runs_the_command_line() {
    need_target cmd:nvcc
    lanesmith export d2b4667de851 --from findings --out out >/dev/null
    cd out/d2b4667de851
    # Its kernel, as if a script had been the compiler: the planted fault loses every store.
    script cc 'nvcc -ptx -G -arch=sm_90 "$1" -o "$2" && sed -i "/${LOSE:-^$}/d" "$2"'
    jq --arg line "$PWD/cc kernel.cu ./output.ptx" '.target = "cmd:mine-1" | .compile_line = $line' finding.json >new
    mv new finding.json
    lanesmith export --from . --out ../../again >/dev/null
    expect_status 0 sh ../../again/*/repro.sh
    LOSE='^\sst\.u32' expect_status 1 sh ../../again/*/repro.sh
}

# A commit whose compiler does not work is skipped.
test_git_bisect_finds_the_commit() {
    need_program git
    describe object
    git init -q && git config user.name test && git config user.email test@localhost
    local step=0 body
    for body in true 'exit 1' true 'true;' '! grep -q MARK "$1"' '! grep -q MARK "$1";'; do
        script cc "$body" && git add cc && git commit -qm "step $((++step))"
    done
    git bisect start HEAD HEAD~5 >/dev/null
    expect_status 0 git bisect run lanesmith run a.cu "${MINE[@]}" --bisect
    expect_equal "$(git log -1 --format=%s refs/bisect/bad)" "step 5"
}

run_tests
