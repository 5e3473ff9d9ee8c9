// block: 32
// in: 1 0 4 3 fffffffe 11f4ba20 2 4 3 fffffffe ffffffaa 4 4 3 fffffffe 6a852381 0 4 3 fffffffe
// in: 22 2 4 3 fffffffe 5266a77f 4 4 3 fffffffe f2305401 0 4 3 fffffffe ffffff80 2 4 3 fffffffe
// in: cb581b00 4 4 3 fffffffe ffffff80 0 4 3 fffffffe 82a16881 2 4 3 fffffffe e573e504 4 4 3
// in: fffffffe 608895fe 0 4 3 fffffffe 2 2 4 3 fffffffe f83546e0 4 4 3 fffffffe fffffffc 0 4
// in: 3 fffffffe 2768b680 2 4 3 fffffffe a98c8e7 4 4 3 fffffffe cb238701 0 4 3 fffffffe 3 2
// in: 4 3 fffffffe 3defb90f 4 4 3 fffffffe ffffff80 0 4 3 fffffffe a4675808 2 4 3 fffffffe fffffffd
// in: 4 4 3 fffffffe 1ebc1180 0 4 3 fffffffe 9 2 4 3 fffffffe efa88dfd 4 4 ffffff81 fffffffe
// in: ffffffbf 0 4 ffffffff fffffffe 337e9600 2 4 ffffff96 fffffffe 61 4 4 1 fffffffe 19 0 4
// in: 1 fffffffe eee1c880 2 4 ffffff81 fffffffe
// expect: fffffffe fffffffe fffffffe fffffffe fffffffe fffffffe fffffffe fffffffe fffffffe fffffffe
// expect: fffffffe fffffffe fffffffe fffffffe fffffffe fffffffe fffffffe fffffffe fffffffe fffffffe
// expect: fffffffe fffffffe fffffffe fffffffe fffffffe fffffffe fffffffe fffffffe fffffffe 61
// expect: 4 fffffffe
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    uint a0[6];
    a0[0] = in[t * 5];
    a0[in[t * 5 + 1]] = in[2];
    a0[in[t * 5 + 3] == 1] = in[4];
    out[t] = a0[0];
}
