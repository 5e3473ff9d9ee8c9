// block: 1 4 4
// grid: 3
// in: 0 ffffffff ffffffff 1 f 1 fffffffe ffffffff 1 e 2 ffffffff ffffffff 1 d 3 ffffffff ffffffff
// in: 1 c 4 ffffffff ffffffff 1 b 5 ffffffff ffffffff 1 a 6 ffffffff ffffffff 1 9 7 ffffffff
// in: ffffffff 1 8 8 ffffffff ffffffff 1 7 9 ffffffff ffffffff 1 6 a ffffffff ffffffff 1 5 b
// in: ffffffff ffffffff 1 4 c ffffffff ffffffff 1 3 d ffffffff ffffffff 1 2 e ffffffff fffffffe
// in: 1 1 f ffffffff ffffffff 1 0 0 ffffffff ffffffff 1 f 1 ffffffff fffffffe 1 e 2 ffffffff
// in: fffffffe 1 d 3 ffffffff ffffffff 1 c 4 ffffffff ffffffff 1 b 5 fffffffe fffffffe 1 a 6
// in: ffffffff ffffffff 1 9 7 fffffffe ffffffff 1 8 8 ffffffff fffffffe 1 7 9 ffffffff ffffffff
// in: 1 6 a fffffffe fffffffe 1 5 b ffffffff ffffffff 1 4 c ffffffff ffffffff 1 3 d fffffffe
// in: ffffffff 1 2 e fffffffe ffffffff 1 1 f ffffffff ffffffff 1 0 0 fffffffe fffffffe 1 f 1
// in: ffffffff ffffffff 1 e 2 ffffffff ffffffff 1 d 3 fffffffe ffffffff 1 c 4 fffffffe fffffffe
// in: 1 b 5 ffffffff ffffffff 1 a 6 ffffffff ffffffff 1 9 7 fffffffe ffffffff 1 8 8 ffffffff
// in: fffffffe 1 7 9 ffffffff ffffffff 1 6 a ffffffff ffffffff 1 5 b fffffffe fffffffe 1 4 c
// in: ffffffff fffffffe 1 3 d ffffffff ffffffff 1 2 e ffffffff ffffffff 1 1 f fffffffe fffffffe
// in: 1 0
// expect: fffffffe fffffffd fffffffe fffffffe fffffffe fffffffe fffffffe fffffffe fffffffe fffffffe
// expect: fffffffe fffffffe fffffffe fffffffe fffffffd fffffffe fffffffe fffffffd fffffffd fffffffe
// expect: fffffffe fffffffc fffffffe fffffffd fffffffd fffffffe fffffffc fffffffe fffffffe fffffffd
// expect: fffffffd fffffffe fffffffc fffffffe fffffffe fffffffd fffffffc fffffffe fffffffe fffffffd
// expect: fffffffd fffffffe fffffffe fffffffc fffffffd fffffffe fffffffe fffffffc
kernel void k(global const uint *in, global uint *out) {
    local uint s0[16];
    uint t = get_local_id(0) + get_local_id(1) + 4 * get_local_id(2) + 16 * get_group_id(0);
    s0[in[t * 5]] = in[t * 5 + 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    s0[in[t * 5]] += in[t * 5 + 2];
    if (in[3]) {
    } else {
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[t] = s0[in[t * 5 + 4]];
}
