// Oclgrind 21.10 cannot create this kernel: it lacks llvm.experimental.noalias.scope.decl, which inlining leaves.
// block: 1
// in: 7
// expect: 7
__attribute__((always_inline)) uint f(uint *restrict p) { return *p; }
kernel void k(global const uint *in, global uint *out) { uint x = in[0]; out[0] = f(&x); }
