#!/bin/bash
# Builds exported reproducers with the command that their reports give, and runs them. The findings are made up:
# a kernel that really is wrong, or really never ends, stands for one that a compiler broke.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

export POCL_CACHE_DIR=$scratch/pocl
PATH=$PATH:/usr/local/cuda/bin

# build KERNEL_FILE JSON: leaves ./repro
build() {
    local id command
    id=$("$BINARY_DIR/tests/store/file_finding" db "$1" "$2")
    expect_status 0 lanesmith export "$id" --db db --out out
    command=$(sed -n '/^```sh$/{n;p;q}' "out/$id/report.md")
    expect_in_file "out/$id/"repro.c* "//     $command"
    (cd "out/$id" && expect_status 0 sh -c "${command% && ./repro}")
    [[ ! -s $STDERR ]] || fail "the build gave warnings"
    mv "out/$id/repro" .
    rm -r db out
}

# opencl BODY JSON [HEADER_LINE [PARAMETER]]
opencl() {
    compgen -G '/etc/OpenCL/vendors/pocl*.icd' >/dev/null || skip "POCL is not installed"
    echo '#include <CL/cl.h>' | cc -E - &>/dev/null || skip "the OpenCL headers are not installed"
    printf '%s\n' '// block: 2' '// in: 5 6' '// expect: 6 7' "${3:-}" \
        "kernel void k(global const uint *in, global uint *out${4:-}) { uint t = get_local_id(0); $1 }" >k.cl
    build k.cl "$2"
}

# cuda BODY JSON [HEADER_LINE [PARAMETER]]
cuda() {
    need_program nvcc
    need_program c++
    printf '%s\n' '// block: 1' '// in: 5' '// expect: 5' "${3:-}" \
        "extern \"C\" __global__ void k(const unsigned *in, unsigned *out${4:-}) { $1 }" >k.cu
    build k.cu "$2"
}

with_mock_driver() {
    nvcc -shared -Xcompiler -fPIC --cudart none -o libcuda.so.1 "$SOURCE_DIR/tests/store/tools/mock_libcuda.cpp"
    LD_LIBRARY_PATH=$PWD:${LD_LIBRARY_PATH:-} "$@"
}

test_opencl_wrong_code_then_fixed() {
    opencl 'out[t] = in[t] + STEP; /* "quoted" \ ?? é */' \
        '{"options": "-DSTEP=2", "title": "a */ title\n#error that ends in \\", "device": "x\"??/"}'
    expect_status 1 ./repro
    expect_stdout "out[1] is 0x00000008, expected 0x00000007"
    expect_status 0 ./repro -DSTEP=1
    REPRO_PLATFORM=nothing expect_status 3 ./repro
    expect_stdout 'no OpenCL platform named "nothing"'
    REPRO_DEVICE=0 expect_status 1 ./repro
    REPRO_DEVICE=99 expect_status 3 ./repro
    expect_stdout "no device 99"
    REPRO_DEVICE=one expect_status 3 ./repro
}

test_the_compiler_that_failed_is_the_one_tested() {
    echo "not a library" >libnvrtc.so
    cuda 'out[0] = VALUE;' "{\"kind\": \"compile-error\", \"library\": \"$PWD/libnvrtc.so\"}"
    expect_status 3 ./repro
    expect_stdout "$PWD/libnvrtc.so"
    rm libnvrtc.so
    expect_status 1 ./repro
}

test_opencl_image() {
    opencl 'uint4 p = read_imageui(image, 0); out[t] = (t ? p.y : p.x) + 1;' '{}' '// texture: yes' \
        ', read_only image1d_t image'
    expect_status 0 ./repro
}

test_opencl_compile_error() {
    opencl 'out[t] = undeclared;' '{"kind": "compile-error"}'
    expect_status 1 ./repro
    expect_stdout undeclared
}

test_opencl_crash() {
    opencl 'out[WHERE] = 1;' '{"kind": "kernel-crash", "options": "-DWHERE=1UL<<44"}'
    expect_status 1 ./repro
    expect_stdout "crashed while"
    expect_status 1 ./repro -DWHERE=2
    expect_stdout "out[2], outside its buffer"
}

test_opencl_launch_that_fails_only_in_its_event() {
    opencl 'out[t] = in[t] + 1;' '{"kind": "kernel-crash"}'
    local standin=$BINARY_DIR/tests/standin_icd/libstandin_icd.so
    ! grep -q __asan_init "$standin" || skip "a plain program cannot load a sanitized library"
    OCL_ICD_VENDORS=$standin expect_status 0 ./repro
    OCL_ICD_VENDORS=$standin STANDIN_ICD_LAUNCH='' expect_status 1 ./repro
    expect_stdout "OpenCL error -1"
}

test_opencl_hang() {
    opencl 'while (*(volatile global const uint *)in) {}' '{"kind": "kernel-hang", "time_limit": 2}'
    expect_status 1 ./repro
    expect_stdout "FAIL: still"
}

test_cuda_compile_error_needs_no_gpu() {
    cuda 'out[0] = VALUE;' '{"kind": "compile-error"}'
    expect_status 1 ./repro
    expect_stdout VALUE
    expect_status 0 ./repro '-arch=sm_90 "-DVALUE=1 + 1"'
    expect_status 3 ./repro --no-such-option
    REPRO_NVRTC=$PWD/absent.so expect_status 3 ./repro
}

test_cuda_cubin() {
    cuda 'out[0] = in[0];' '{"expected": "6"}'
    with_mock_driver expect_status 1 ./repro
    expect_stdout "mock: a cubin"
    expect_stdout "out[0] is 0x00000005, expected 0x00000006"
}

test_ptx_reaches_the_assembler() {
    need_program nvcc
    need_program c++
    printf '%s\n' '// block: 1' '// in: 5' '// expect: 5' '.version 7.8' '.target sm_90' '.address_size 64' \
        '.visible .entry k(.param .u64 in, .param .u64 out) { .pragma "nounroll"; no_such_opcode; }' >k.ptx
    local id
    id=$("$BINARY_DIR/tests/store/file_finding" db k.ptx \
        '{"kind": "compile-error", "options": "-arch=sm_90 -Xptxas=-O1", "ptx": "the same"}')
    expect_status 0 lanesmith export "$id" --db db --out out
    cd "out/$id" || fail "there is no folder"
    expect_in_file kernel.ptx no_such_opcode
    expect_in_file report.md "ptxas -arch=sm_90 -O1 kernel.ptx -o kernel.cubin"
    expect_status 0 nvcc -o repro repro.cu
    expect_status 1 ./repro
    expect_stdout no_such_opcode
}

test_cuda_ptx_of_a_newer_gpu_with_a_texture() {
    need_program nvcc
    [[ $(nvcc --list-gpu-arch) == *compute_100* ]] || skip "this CUDA has no compute_100"
    cuda 'out[0] = tex1Dfetch<unsigned>(texture, 0);' '{"interpreted": true, "options": "-arch=sm_100"}' \
        '// texture: yes' ', cudaTextureObject_t texture'
    with_mock_driver expect_status 0 ./repro
    expect_stdout "mock: unoptimised PTX"
    expect_stdout "mock: a texture"
}

run_tests
