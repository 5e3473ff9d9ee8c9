// kernel: saxpy
// block: 4
// shared: 64
// tolerance: 1e-5
// arg: unsigned int n = 4
// arg: float4 a = 2.5 -inf nan 0x1p-4
// arg: in float x[] = 1..4
// in: x = 9..0
// arg: inout double y[4] = 1*4
// arg: out word z[2]
// arg: texture u32 t[2] = 0xff 7
// expect: y = 3.5 6 8.5 11
