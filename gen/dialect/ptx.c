// PTX, NVIDIA's virtual assembly language. gen/ptx/ prints it.
#include "gen/ptx/writer.h"

const Dialect dialect_ptx = {
    .has = HAS_ASM | HAS_ONLY_ASM | HAS_WARPS | HAS_WIDE_ATOMICS | HAS_VIEWS | HAS_JUMPS_INTO_BLOCKS |
           HAS_VOLATILE_AGGREGATES | HAS_UNION_PUNNING | HAS_PACKED | HAS_FREE_NEGATION | HAS_TRAPS |
           HAS_FETCH | HAS_WARP_MASKS | HAS_BARRIER_VOTES | HAS_LDG | HAS_INSTRUCTIONS,
    .spellings = IN_PTX,
    .print = asm_print,
};
