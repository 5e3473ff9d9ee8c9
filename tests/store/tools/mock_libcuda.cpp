// A driver with one sm_90 GPU that reads PTX up to 8.0. Its only kernel copies the first input word to the
// first output word, through the texture if there is one. It says what it was given to load.
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

CUresult cuInit(unsigned) {
    return CUDA_SUCCESS;
}
CUresult cuDeviceGet(CUdevice *, int) {
    return CUDA_SUCCESS;
}
CUresult cuDevicePrimaryCtxRetain(CUcontext *, CUdevice) {
    return CUDA_SUCCESS;
}
CUresult cuCtxSetCurrent(CUcontext) {
    return CUDA_SUCCESS;
}
CUresult cuModuleGetFunction(CUfunction *, CUmodule, const char *) {
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) {
    *version = 12000;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice) {
    snprintf(name, size, "Mock");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice) {
    *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0;
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *, const void *image) {
    puts("mock: a cubin");
    return memcmp(image, "\177ELF", 4) == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleLoadDataEx(CUmodule *, const void *image, unsigned count, CUjit_option *options,
                            void **values) {
    const char *ptx = static_cast<const char *>(image);
    if (!strstr(ptx, "\n.version 8.0\n") || !strstr(ptx, "\n.target sm_90\n"))
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    if (count == 1 && options[0] == CU_JIT_OPTIMIZATION_LEVEL && !values[0])
        puts("mock: unoptimised PTX");
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *memory, size_t size) {
    *memory = reinterpret_cast<CUdeviceptr>(malloc(size));
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) {
    memcpy(reinterpret_cast<void *>(to), from, size);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size) {
    memcpy(to, reinterpret_cast<void *>(from), size);
    return CUDA_SUCCESS;
}

CUresult cuTexObjectCreate(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource,
                           const CUDA_TEXTURE_DESC *, const CUDA_RESOURCE_VIEW_DESC *) {
    puts("mock: a texture");
    *texture = resource->res.linear.devPtr;
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        CUstream, void **arguments, void **) {
    unsigned *in = *static_cast<unsigned **>(arguments[0]), *out = *static_cast<unsigned **>(arguments[1]);
    unsigned *texture = *static_cast<unsigned **>(arguments[2]);
    out[0] = texture ? texture[0] : in[0];
    return CUDA_SUCCESS;
}
