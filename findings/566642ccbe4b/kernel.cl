// block: 32
// in: 1 0 0 0 c8 710c4d1f 0 0 0 51 473e0016 0 0 0 53 200 0 0 0 ffffffd0 0 0 1 0 ffffffcb fff00000
// in: 0 1 1 1 fe000000 0 0 0 ac 0 0 1 0 6 0 0 0 0 4f 80000000 0 1 0 ffffffc1 ffffffff 0 1 0
// in: ffffffc6 80000000 0 0 0 ffffffcd f2590ffe 0 0 0 13 fff00000 0 0 0 ffffffcd 8e255a80 0
// in: 0 0 4d ffff8001 0 0 0 ffffffce fffffffe 0 0 0 ffffffce 3 0 0 0 51 5 0 0 0 4f ffffff00
// in: 0 1 0 ffffffaa 3ffffff 0 1 0 2 fff00000 0 0 0 ffffffd0 80000000 0 0 0 ffffffcd f 0 0 0
// in: 1a 7ffff 0 0 0 ffffffd4 2000 0 0 0 54 18 0 1 0 8 ffff8000 0 0 0 ffffffcb fffffffc 0 0
// in: 0 50 ffff0001 0 0 0 4e 7fffffff 0 1 0 ffffffac fffffffc 0 0 0 ffffffcb
// expect: c8 51 53 ffffffd0 ffffffcb fff00000 ac 6 4f ffffffc1 ffffffc6 ffffffcd 13 ffffffcd
// expect: 4d ffffffce ffffffce 51 4f ffffffaa 2 ffffffd0 ffffffcd 1a ffffffd4 54 8 ffffffcb
// expect: 50 4e ffffffac ffffffcb
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    uint a0[2];
    uint v0 = in[t * 5];
    uint *p0 = &a0[in[1]];
    if (in[t * 5 + 2]) {
        if (in[t * 5 + 3])
            p0 = &v0;
    }
    a0[0] = in[t * 5 + 4];
    out[t] = *p0;
}
