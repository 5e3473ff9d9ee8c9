#!/bin/bash
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"
hide_shipped_findings

standin=$BINARY_DIR/tests/standin_icd/libstandin_icd.so
on_ptx=(--target ptx --arch 90 --level default)

# Makes a file of each kernel in proof/$1. A kernel starts with "=== FILE BLAME PATTERN": the pattern must be in the first
# sentence of its conclusion, and so must the number of a line that ends in "// here". Unless it has `arg` lines, it
# gets the head of k(in, out), with the thread's number in t, at its "{".
unpack() {
    awk -v OFS='\t' '
        function finish() { if (file) print file, blame, line, pattern >"wanted" }
        /^===/ { finish(); file = $2; blame = $3; line = count = 0; pattern = $0; sub(/^=== [^ ]+ [^ ]+ ?/, "", pattern); next }
        !file { next }
        $0 == "{" && file ~ /cl$/ { $0 = "kernel void k(global const uint *in, global uint *out) { uint t = get_local_id(0);" }
        $0 == "{" { $0 = "extern \"C\" __global__ void k(const unsigned *in, unsigned *out) { unsigned t = threadIdx.x;" }
        { print >file; count++ }
        /\/\/ here$/ { line = count }
        END { finish() }' "$SOURCE_DIR/tests/cli/proof/$1"
}

# judge FILE FLAG...
judge() {
    need_program clang
    unpack "$1"
    local file blame line pattern got wrong=
    expect_status '0|1' lanesmith run ./*.c[lu] --json "${@:2}"
    while IFS=$'\t' read -r file blame line pattern; do
        got=$(jq -r --arg file "./$file" 'map(select(.file == $file) | .blame + " " + .conclusion[0]) | unique[]' "$STDOUT")
        [[ $got == "$blame "* && $got =~ $pattern && ($line == 0 || $got =~ (line |\()$line\)) ]] || wrong+=$'\n'"$file: $got"
    done <wanted
    : >"$STDOUT"
    expect_equal "$wrong" ""
}

test_mistakes_in_cuda() {
    need_target ptx
    judge mistakes-cuda.txt "${on_ptx[@]}"
}

test_mistakes_in_opencl() {
    need_target cl:oclgrind
    judge mistakes-opencl.txt --target cl:oclgrind --level opt-disable
}

test_sound_cuda() {
    need_target ptx
    judge sound-cuda.txt "${on_ptx[@]}"
}

# write FILE HEADER BODY...
write() {
    local head='kernel void k(global const uint *in, global uint *out) { uint t = get_local_id(0);'
    [[ $1 == *.cl ]] || head='extern "C" __global__ void k(const unsigned *in, unsigned *out) { unsigned t = threadIdx.x;'
    printf '%s\n' '// block: 4' '// in: 1 2 3 4' "// $2" "$head" "${@:3}" '}' >"$1"
}

test_a_swap_loop_is_sound_in_opencl() {
    need_program clang
    need_target cl:oclgrind
    write a.cl 'expect: 4' 'for (uint seen = *out; seen < in[t];) seen = atomic_cmpxchg(out, seen, in[t]);'
    expect_status 0 lanesmith run a.cl --target cl:oclgrind --level opt-disable
}

test_without_clang_nothing_is_proved() {
    need_target ptx
    write a.cu 'expect: 2 3 4 5' '#ifdef __CUDACC_DEBUG__' 'out[t] = in[t] + 1;' '#endif'
    expect_status 1 env PATH="$BINARY_DIR" lanesmith run a.cu --target ptx --arch 90 --level default,debug --json
    expect_json 'all(.blame == "undecided" and (.conclusion[0] | test("^Undecided.*overflow.*install clang")))'
}

test_narrowing_keeps_the_verdict() {
    need_target ptx
    write a.cu 'out: 4' '#ifndef __CUDACC_DEBUG__' 'static_assert(sizeof t == 1, "");' '#endif'
    expect_status 1 lanesmith run a.cu "${on_ptx[@]}" --json
    expect_json 'length == 1 and first.blame == "compiler"'
    write a.cu 'options: -G' '// out: 4' '#ifdef __CUDACC_DEBUG__' 'static_assert(sizeof t == 1, "");' '#endif'
    expect_status 1 lanesmith run a.cu "${on_ptx[@]}" --json
    expect_json 'first.blame == "compiler"'
    need_target cl:oclgrind
    need_target cl:pocl --icd "$standin"
    write a.cl 'out: 4' 'out[t] = in[t] + 1;'
    STANDIN_ICD_REWRITE='+ 1=>+ oops' expect_status 1 lanesmith run a.cl --target cl:pocl --icd "$standin" --json
    expect_json 'all(.blame == "undecided" and (.conclusion[0] | test("unportable")))'
}

test_printed_text_is_a_result_in_opencl() {
    need_program clang
    need_target cl:oclgrind
    need_target cl:pocl --icd "$standin"
    write a.cl 'out: 4' 'printf("%u\n", in[t] + 1);'
    expect_status 0 lanesmith run a.cl --target cl:pocl --icd "$standin"
    STANDIN_ICD_REWRITE='+ 1=>+ 2' STANDIN_ICD_OPTIMISED_ONLY=1 \
        expect_status 1 lanesmith run a.cl --target cl:pocl --icd "$standin" --json
    expect_json 'all(.blame == "compiler" and .verdict == "disagree")'
}

test_warnings_are_shown() {
    need_target ptx
    write a.cu 'expect: 1 2 3 4' 'int spare;' 'out[t] = in[t];'
    expect_status 0 lanesmith run a.cu "${on_ptx[@]}"
    expect_stdout 'variable "spare" was declared but never referenced'
}

test_a_bad_struct_is_refused() {
    local arg
    for arg in 'struct { int n; float a; } p = 1|member a takes 1' 'struct { int n; } p = 1 2|more values than members' \
        'struct { float *x; } p = 1|cannot be a pointer' 'in struct { int n; } p[2] = 1 2|expected one struct'; do
        printf '// arg: out int y[1]\n// arg: %s\n' "${arg%|*}" >a.cu
        expect_status 2 lanesmith run a.cu
        expect_stderr "${arg#*|}"
    done
}

run_tests
