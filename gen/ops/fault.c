#include "gen/ops/fault.h"

#include "util/base.h"

const char *fault_description(Fault fault) {
    static const char *const descriptions[FAULT_COUNT] = {
        [FAULT_NONE] = "no fault",
        [FAULT_OVERFLOW] = "signed overflow",
        [FAULT_SHIFT] = "a shift by a bad count, or of a negative value",
        [FAULT_DIVISION] = "a division by zero, or one that overflows",
        [FAULT_CONVERSION] = "a float converted to an integer that cannot hold it",
        [FAULT_DOMAIN] = "an operand outside a builtin's domain",
        [FAULT_NAN_BITS] = "a use of a computed NaN's bits",
        [FAULT_BOUNDS] = "an access out of bounds",
        [FAULT_MISALIGNED] = "a misaligned access",
        [FAULT_RESTRICT] = "an access against restrict",
        [FAULT_PUNNING] = "an access against the punning rules",
        [FAULT_UNSET] = "a use of uninitialised, padding or unwritten union bytes",
        [FAULT_OVERLAP] = "an assignment between objects that overlap",
        [FAULT_RACE] = "a data race",
        [FAULT_ATOMIC_ORDER] = "atomics whose result depends on their order",
        [FAULT_DIVERGENT_BARRIER] = "a barrier that part of a group misses",
        [FAULT_IDLE_LANE] = "a warp operation that involves an idle lane",
        [FAULT_NO_RESULT] = "a function that ends without its result",
        [FAULT_STEPS] = "too many steps",
    };
    REQUIRE(fault < FAULT_COUNT);
    return descriptions[fault];
}
