// block: 32
// in: ffdfffe0 3fe073e3 20001c 80000000 ff20001a 7fffffff dfffe4 80000000 ff200010 7fffffff
// in: 200010 80000000 ffdfffee 3fe04bed ffdfffe1 3fe06fe4 ffe00018 3fdf941b ffe0001b 3fdf981a
// in: e0001d 80000000 e0001c 80000000 ffdfffe4 3fe063e7 200018 80000000 ff1fffe6 7fffffff e00018
// in: 80000000 ff20000c 7fffffff ffdffff3 3fe037f2 dffff5 80000000 20000a 80000000 ff200000
// in: 7fffffff ff200001 7fffffff ff20000e 7fffffff ff20000f 7fffffff ffdfffe8 3fe053eb ffdfffeb
// in: 3fe057ea dfffed 80000000 200012 80000000 dffff7 80000000 ffdffff7 3fe027f6 200009 80000000
// in: 200016 80000000
// expect: 3fc073c3 8020001c 7f200019 80dfffe4 7f20000f 80200010 3fc04bdb 3fc06fc5 3fbf9433 3fbf9835
// expect: 80e0001d 80e0001c 3fc063cb 80200018 7f1fffe5 80e00018 7f20000b 3fc037e5 80dffff5 8020000a
// expect: 7f1fffff 7f200000 7f20000d 7f20000e 3fc053d3 3fc057d5 80dfffed 80200012 80dffff7 3fc027ed
// expect: 80200009 80200016
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = (uint)mad_sat(1, (int)in[t * 2], (int)in[t * 2 + 1]);
}
