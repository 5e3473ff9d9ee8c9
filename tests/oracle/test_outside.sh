#!/usr/bin/env bash
# A small run of the outside check, and proof that it can fail. scripts/check-oracle does the large ones.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/../cli/lib.sh"

# expect_check STATUS ARGUMENT...
expect_check() {
    expect_status "$1|3" check_oracle "${@:2}"
    grep '^skipped: ' "$STDOUT" || true
    grep -qE '^(oclgrind|host-cl|host-cuda|host-hip|nvrtc|pocl) ' "$STDOUT" || skip "none of the tools is here"
    expect_stdout agree
    [[ $1 == 1 ]] || grep -qE '^[a-z-]+ +[1-9]' "$STDOUT" || fail "no kernel was run"
}

test_generated_kernels() {
    expect_check 0 --seed 1 --count 4
}

test_one_kernel_of_the_operation_table() {
    expect_check 0 table --count 1
}

test_written_kernels() {
    expect_check 0 "$SOURCE_DIR"/{seeds,tests/gen/print,tests/oracle}/*.ir --target oclgrind,host-cl,host-cuda,host-hip,nvrtc
}

test_bugs_of_oclgrind_are_traced() {
    expect_status '0|3' check_oracle "$SOURCE_DIR"/tests/oracle/oclgrind/*_of_* --target oclgrind
    grep -q '^oclgrind ' "$STDOUT" || skip "oclgrind is not installed"
    grep -qE '^oclgrind +[0-9]+ +[0-9]+ +0 +0$' "$STDOUT" || fail "an example is not accounted for"
}

# doctor NAME EXPECT STATEMENTS: two threads, with the largest int as their input.
doctor() {
    local header="// block: 2"$'\n'"// in: 7fffffff"$'\n'"// expect: $2"
    printf '%s\nkernel void k(global const uint *in, global uint *out) { uint t = get_local_id(0); %s }\n' "$header" "$3" >"$1.cl"
    printf '%s\nextern "C" __global__ void k(const unsigned *in, unsigned *out) { unsigned t = threadIdx.x; %s }\n' "$header" "$3" >"$1.cu"
}

# expect_objection WITNESS FILE TEXT
expect_objection() {
    grep -q "^$1 " "$STDOUT" || return 0
    grep -qE "^$2-$1.*: EXCEPTION: .*$3" "$STDOUT" || fail "$1 does not object to $2"
}

test_doctored_kernels_fail() {
    # The builtin with a known bug must not excuse a wrong answer.
    doctor wrong '7fffffff 0' 'out[t] = in[0] + t; /* mad_sat( */'
    doctor overflow '80000000 80000000' 'out[t] = (int)in[0] + 1;'
    doctor bounds '0 0' 'out[t] = in[t] * 0;'
    doctor race 1 'out[0] = t;'
    expect_check 1 wrong.c? overflow.c? bounds.cu race.c? --target oclgrind,host-cl,host-cuda,nvrtc
    expect_objection oclgrind wrong.cl 'out\[1\] is 80000000, not 0'
    expect_objection host-cl wrong.cl 'out\[1\] is 80000000, not 0'
    expect_objection host-cuda wrong.cu 'out\[1\] is 80000000, not 0'
    expect_objection nvrtc wrong.cu 'out\[1\] is 80000000, not 0'
    expect_objection host-cl overflow.cl 'signed integer overflow'
    expect_objection host-cuda overflow.cu 'signed integer overflow'
    expect_objection host-cuda bounds.cu 'heap-buffer-overflow'
    expect_objection oclgrind race.cl 'race'
    expect_objection nvrtc race.cu 'race'
}

test_hip_must_be_right_in_both_waves() {
    local head='extern "C" __attribute__((global)) void k(const unsigned *in, unsigned *out) {'
    printf '// block: 64\n// in: 0\n// expect: 1\n%s %s }\n' "$head" \
        'out[0] = __builtin_amdgcn_uicmp(1, 0, 33) == 0xffffffff;' >wave.hip
    printf '// block: 1\n// in: 21\n// expect: 0\n%s %s }\n' "$head" \
        'unsigned r; asm("v_lshlrev_b32 %0, %1, 1" : "=v"(r) : "v"(in[0])); out[0] = r;' >shift.hip
    expect_check 1 wave.hip shift.hip "$SOURCE_DIR/tests/oracle/folded.hip" --target host-hip
    expect_objection host-hip wave.hip 'in waves of 64, out\[0\] is 0, not 1'
    expect_objection host-hip shift.hip 'in waves of 32, out\[0\] is 2, not 0'
    grep -qE '^host-hip +1 +0 +0 +2$' "$STDOUT" || fail "host-hip does not agree with LLVM"
}

test_llvm_folds_the_builtins_alike() {
    need_program clang
    local file=$SOURCE_DIR/tests/oracle/folded.hip
    clang -x hip --cuda-device-only -nogpuinc -nogpulib --offload-arch=gfx90a -O2 -fno-slp-vectorize -S -emit-llvm "$file" -o ir
    expect_equal "$(sed -n 's/^ *store i32 \(-\?[0-9]*\),.*/\1/p' ir | while read -r word; do printf ' %x' $((word & 0xffffffff)); done)" \
        "$(sed -n 's|^// expect:||p' "$file")"
}

run_tests
