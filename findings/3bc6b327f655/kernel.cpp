// block: 1
// in: ffffffff
// expect: 4f7fffff
#include <cstdint>
#include <cstring>
#include <sycl/sycl.hpp>
float convert_rounded_u32_f32(unsigned a) { return sycl::vec<unsigned, 1>(a).convert<float, sycl::rounding_mode::rtz>()[0]; }

void k(sycl::queue &q, const unsigned *input, unsigned *output) {
    sycl::buffer<unsigned> in_buffer(input, 1), out_buffer(output, 1);
    q.submit([&](sycl::handler &h) {
        sycl::accessor<unsigned, 1, sycl::access_mode::read> in(in_buffer, h);
        sycl::accessor<unsigned> out(out_buffer, h);
        h.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1> item) {
            out[0] = sycl::bit_cast<unsigned>(convert_rounded_u32_f32(in[0]));
        });
    });
}
