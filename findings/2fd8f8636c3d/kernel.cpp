// block: 1
// in: 0
// expect: bf800000
#include <cstdint>
#include <cstring>
#include <sycl/sycl.hpp>

void k(sycl::queue &q, const unsigned *input, unsigned *output) {
    sycl::buffer<unsigned> in_buffer(input, 1), out_buffer(output, 1);
    q.submit([&](sycl::handler &h) {
        sycl::accessor<unsigned, 1, sycl::access_mode::read> in(in_buffer, h);
        sycl::accessor<unsigned> out(out_buffer, h);
        h.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1> item) {
            out[0] = sycl::bit_cast<unsigned>((float)-(0 >= (int)in[0]));
        });
    });
}
