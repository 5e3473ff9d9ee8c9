/* A licence. */
// Block: 2x2, 1
// grid: 3
// in: 0x7fff, 8000 # edges
// expect: 8000 8001
// options: -DX=1
// texture: yes
