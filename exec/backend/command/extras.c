#include "exec/backend/command/extras.h"

const Extra opencl_extras[OPENCL_EXTRA_COUNT] = {
    {CAPABILITY_DOUBLES, "", "kernel void doubles(global double *x) { x[0] += x[1]; }\n"},
    {CAPABILITY_IMAGES, "",
     "#ifndef __IMAGE_SUPPORT__\n#error no images\n#endif\n"
     "kernel void images(read_only image1d_t image, global uint4 *x) { x[0] = read_imageui(image, 0); }\n"},
    {CAPABILITY_SUBGROUPS, "-cl-std=CL3.0",
     "kernel void subgroups(global uint *x) { x[get_local_id(0)] = sub_group_reduce_add(x[0]); }\n"},
};
