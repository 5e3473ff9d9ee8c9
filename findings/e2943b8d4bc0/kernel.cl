// block: 32
// in: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// expect: 3fffffff 3fffffff c0000000 c0000000 c0000001 c0000001 c0000002 c0000002 c0000003 c0000003
// expect: c0000004 c0000004 c0000005 c0000005 c0000006 c0000006 c0000007 c0000007 c0000008 c0000008
// expect: c0000009 c0000009 c000000a c000000a c000000b c000000b c000000c c000000c c000000d c000000d
// expect: c000000e c000000e
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = (uint)((ulong)((long)(int)(t + 0x7ffffffe) + (long)in[t]) >> 1);
}
