// block: 16
// in: 1 9 a 9 1 c 6 7 1 1 a 1 1 1 1 1
// expect: 14 2 2 2 14 1 3 2 14 14 2 14 14 14 14 14
#include <cstdint>
#include <cstring>
#include <sycl/sycl.hpp>

void k(sycl::queue &q, const unsigned *input, unsigned *output) {
    sycl::buffer<unsigned> in_buffer(input, 16), out_buffer(output, 16);
    q.submit([&](sycl::handler &h) {
        sycl::accessor<unsigned, 1, sycl::access_mode::read> in(in_buffer, h);
        sycl::accessor<unsigned> out(out_buffer, h);
        h.parallel_for(sycl::nd_range<1>(16, 16), [=](sycl::nd_item<1> item) {
            unsigned t = item.get_local_id(0);
            out[t] = 20 / in[t];
        });
    });
}
