// The closest of two hits.
// in: 2 5 1 9 2
// expect: 5 1
struct Hit { unsigned distance, id; };
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    Hit best = {in[3], in[4]};
#pragma unroll 1
    for (unsigned i = 0; i < in[0]; i++) {
        Hit hit = {in[2 * i + 1], in[2 * i + 2]};
        if (hit.distance + hit.id < best.distance + best.id)
            best = hit;
    }
    out[0] = best.distance;
    out[1] = best.id;
}
