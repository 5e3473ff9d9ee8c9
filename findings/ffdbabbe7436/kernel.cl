// block: 32
// in: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// expect: ffffffff fffffffd fffffffb fffffff9 fffffff7 fffffff5 fffffff3 fffffff1 ffffffef ffffffed
// expect: ffffffeb ffffffe9 ffffffe7 ffffffe5 ffffffe3 ffffffe1 ffffffdf ffffffdd ffffffdb ffffffd9
// expect: ffffffd7 ffffffd5 ffffffd3 ffffffd1 ffffffcf ffffffcd ffffffcb ffffffc9 ffffffc7 ffffffc5
// expect: ffffffc3 ffffffc1
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = ~t + (in[t] - t);
}
