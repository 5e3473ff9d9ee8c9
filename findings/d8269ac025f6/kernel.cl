// block: 2
// in: 0 0 0 0 0 0 0 1 0 ffffffff
// expect: 0 0
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    if (in[0])
        return;
    while (in[1]) {
    }
    if (in[t * 5 + 2])
        return;
    if (in[t * 5 + 3])
        return;
    out[t] = in[t * 5 + 4];
}

// The failure needs these:
// options: -cl-opt-disable
