// block: 16
// texture: yes
// in: 1 0 2 1 3 1 4 0 5 0 6 1 7 1 8 1 9 1 a 1 b 1 c 1 d 1 e 1 f 1 10 0
// expect: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
uint fetch(read_only image1d_t tex, int i) { uint4 p = read_imageui(tex, i >> 2); return i & 2 ? (i & 1 ? p.w : p.z) : (i & 1 ? p.y : p.x); }

kernel void k(global const uint *in, global uint *out, read_only image1d_t tex) {
    uint t = get_local_id(0);
    uint v0 = 0;
    if (in[t * 2 + 1])
        v0 = fetch(tex, (int)in[0]);
    out[t] = v0;
}
