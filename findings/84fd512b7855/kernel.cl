// block: 32
// in: 0 ffffffff 4000000 0 ffffffff 4000000 0 ffffffff 4000000 0 ffffffff 4000000 0 ffffffff
// in: 4000000 0 ffffffff 4000000 0 ffffffff 4000000 0 ffffffff 4000000 0 ffffffff fe000000 0
// in: ffffffff 4000000 0 ffffffff 4000000 0 ffffffff d8000000 0 ffffffff fe000000 0 ffffffff
// in: 4000000 0 ffffffff 4000000 0 ffffffff 4000000 0 ffffffff 4000000 0 ffffffff 4000000 0
// in: ffffffff fc000000 0 ffffffff 4000000 0 ffffffff 3c000000 0 ffffffff 4000000 0 ffffffff
// in: 4000000 0 ffffffff 54000000 0 ffffffff fe000000 0 ffffffff 0 0 ffffffff 4000000 0 ffffffff
// in: 4000000 0 ffffffff 4000000 0 ffffffff 4000000 0 ffffffff fe000000 0 ffffffff 4000000
// expect: 4000000 4000000 4000000 4000000 4000000 4000000 4000000 4000000 fe000000 4000000 4000000
// expect: d8000000 fe000000 4000000 4000000 4000000 4000000 4000000 fc000000 4000000 3c000000
// expect: 4000000 4000000 54000000 fe000000 0 4000000 4000000 4000000 4000000 fe000000 4000000
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    if ((long)in[t * 3] <= (long)(int)((uint)(int)t * 256u + 0x7ffffffeu) - (long)((ulong)in[t * 3 + 1] << 32))
        out[t] = in[t * 3 + 2];
}
