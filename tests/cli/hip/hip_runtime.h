// Stands in for HIP's runtime. Threads run one after another, so a kernel may have no barriers and no warps.
// With NO_GPU in the environment, there is no device.
#pragma once

#include <stdlib.h>
#include <string.h>

enum hipError_t { hipSuccess, hipErrorInvalidValue };
enum { hipMemcpyHostToDevice, hipMemcpyDeviceToHost };
enum { hipResourceTypeLinear = 2, hipChannelFormatKindUnsigned = 1, hipReadModeElementType = 0 };
typedef const unsigned __attribute__((address_space(4))) * hipTextureObject_t;

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

struct hipResourceDesc {
    int resType;
    struct {
        struct {
            void *devPtr;
            struct {
                int x, y, z, w, f;
            } desc;
            size_t sizeInBytes;
        } linear;
    } res;
};

struct hipTextureDesc {
    int readMode;
};

static dim3 workitem_id, workgroup_id, workgroup_size;
#define AXIS(name, axis)                                                                                     \
    inline unsigned __builtin_amdgcn_##name##_##axis() {                                                     \
        return name.axis;                                                                                    \
    }
#define AXES(name) AXIS(name, x) AXIS(name, y) AXIS(name, z)
AXES(workitem_id)
AXES(workgroup_id)
AXES(workgroup_size)

inline const char *hipGetErrorName(hipError_t) {
    return "hipErrorInvalidValue";
}

// New memory holds a pattern.
inline hipError_t hipMalloc(void **memory, size_t size) {
    *memory = getenv("NO_GPU") ? NULL : malloc(size);
    return *memory && memset(*memory, 0x55, size) ? hipSuccess : hipErrorInvalidValue;
}

inline hipError_t hipMemcpy(void *to, const void *from, size_t size, int) {
    memcpy(to, from, size);
    return hipSuccess;
}

inline hipError_t hipCreateTextureObject(hipTextureObject_t *texture, const hipResourceDesc *resource,
                                         const hipTextureDesc *, void *) {
    *texture = (hipTextureObject_t)(size_t)resource->res.linear.devPtr;
    return resource->resType == hipResourceTypeLinear && resource->res.linear.desc.x == 32
               ? hipSuccess
               : hipErrorInvalidValue;
}

typedef float Texel __attribute__((ext_vector_type(4)));
extern "C" inline Texel __ockl_image_load_1Db(hipTextureObject_t texture, int i) {
    return {((const float *)(size_t)texture)[i], 0, 0, 0};
}

inline dim3 position(unsigned number, dim3 sizes) {
    return dim3(number % sizes.x, number / sizes.x % sizes.y, number / sizes.x / sizes.y);
}

inline hipError_t hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t,
                                  void *) {
    unsigned threads = block.x * block.y * block.z;
    workgroup_size = block;
    for (unsigned i = 0; i < threads * grid.x * grid.y * grid.z; i++) {
        workitem_id = position(i % threads, block);
        workgroup_id = position(i / threads, grid);
        ((void (*)(void *, void *, void *))kernel)(*(void **)arguments[0], *(void **)arguments[1],
                                                   *(void **)arguments[2]);
    }
    return hipSuccess;
}

inline hipError_t hipDeviceSynchronize() {
    return hipSuccess;
}
