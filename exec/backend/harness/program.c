// The host code of the short program that a report gives for nvcc.
#include "exec/backend/harness/harness.h"

static const char BUFFERS[] = "    unsigned *in, *out;\n"
                              "    cudaMallocManaged(&in, sizeof input);\n"
                              "    if (cudaMallocManaged(&out, sizeof expected) != cudaSuccess)\n"
                              "        return puts(\"no GPU\"), 3;\n"
                              "    memcpy(in, input, sizeof input);\n"
                              "    memset(out, 0, sizeof expected);\n";

static const char TEXTURE[] =
    "    cudaResourceDesc words = {cudaResourceTypeLinear};\n"
    "    words.res.linear = {in, cudaCreateChannelDesc<unsigned>(), sizeof input};\n"
    "    cudaTextureDesc reading = {};\n"
    "    cudaTextureObject_t texture;\n"
    "    cudaCreateTextureObject(&texture, &words, &reading, NULL);\n";

static const char CHECK[] =
    "    if (cudaError_t error = cudaGetLastError())\n"
    "        return puts(cudaGetErrorString(error)), 3;\n"
    "    if (cudaError_t error = cudaDeviceSynchronize())\n"
    "        return puts(cudaGetErrorString(error)), 1;\n"
    "    for (unsigned i = 0; i < sizeof expected / sizeof *expected; i++)\n"
    "        if (out[i] != expected[i])\n"
    "            return printf(\"out[%u] is 0x%x, not 0x%x\\n\", i, out[i], expected[i]), 1;\n"
    "    return puts(\"right\"), 0;\n"
    "}\n";

void harness_append_main(Buffer *out, const uint32_t grid[3], const uint32_t block[3], size_t dynamic_shared,
                         bool texture) {
    buffer_printf(out, "%s%s    k<<<dim3(%u, %u, %u), dim3(%u, %u, %u), %zu>>>(in, out%s);\n%s", BUFFERS,
                  texture ? TEXTURE : "", grid[0], grid[1], grid[2], block[0], block[1], block[2],
                  dynamic_shared, texture ? ", texture" : "", CHECK);
}
