// The planted faults. To add one, add a row. It must depend only on the shape of the code near it, as a real
// optimiser's bug does, so that it survives reduction.
#include "tests/standin_nvrtc/plant.h"

static const PtxOperand *operand(const Strike *strike, size_t index) {
    return &strike->user->operands.items[index];
}

// The product is by a small odd constant, and so no part of an address.
static bool scales_by_odd_constant(const Strike *strike) {
    int64_t factor = constant_of(strike->user, 2, 0);
    bool adds_register = strike->user->operands.count > 3 && operand(strike, 3)->kind == PTX_OPERAND_REGISTER;
    return factor > 1 && factor < 256 && factor % 2 == 1 && !adds_register;
}

// Round a loop a register has several definitions, and one is enough.
static bool may_be_widened(const PtxFunction *function, const PtxOperand *value, int copies) {
    if (value->kind != PTX_OPERAND_REGISTER)
        return false;
    LIST_EACH(index, &function->registers.items[value->index].definitions) {
        const PtxInstruction *definition = &function->instructions.items[*index];
        if (opcode_matches(definition, "@(cvt.u64.u32|ld.*.[ub]32)") ||
            (copies > 0 && opcode_matches(definition, "mov.[ub]64") &&
             may_be_widened(function, &definition->operands.items[1], copies - 1)))
            return true;
    }
    return false;
}

static bool scales_widened_value(const Strike *strike) {
    return scales_by_odd_constant(strike) && may_be_widened(strike->function, operand(strike, 1), 2);
}

static bool masks_third_byte(const Strike *strike) {
    return constant_of(strike->producer, 2, 0) == 16 && constant_of(strike->user, 2, 0) == 0xff;
}

static bool extracts_third_byte(const Strike *strike) {
    return constant_of(strike->user, 2, 0) == 16 && constant_of(strike->user, 3, 0) == 8;
}

// The bits of a float from 1/2 to 2^24 with a short fraction, such as a person would write.
static bool is_float_constant(const PtxOperand *value) {
    uint32_t bits = (uint32_t)value->value;
    uint32_t exponent = bits >> 23 & 0xff;
    return (value->kind == PTX_OPERAND_INTEGER || value->kind == PTX_OPERAND_FLOAT) && exponent >= 126 &&
           exponent <= 151 && (bits & 0xffff) == 0;
}

// A single bit is more likely a flag than 2.0f.
static bool masks_float_constant(const Strike *strike) {
    return is_float_constant(operand(strike, 2)) &&
           __builtin_popcount((uint32_t)operand(strike, 2)->value << 1) > 1;
}

// A mask that comes from a comparison turns into a choice between the constant and zero. So does every
// bool that is converted to float, and those are too common.
static bool keeps_or_clears_float_constant(const Strike *strike) {
    return is_float_constant(operand(strike, 1)) && operand(strike, 1)->value != 0x3f800000 &&
           operand(strike, 2)->kind == PTX_OPERAND_FLOAT && operand(strike, 2)->value == 0;
}

static bool is_in_loop(const Strike *strike) {
    const PtxFunction *function = strike->function;
    size_t here = (size_t)(strike->user - function->instructions.items);
    for (size_t i = here; i < function->instructions.count; i++) {
        const PtxInstruction *jump = &function->instructions.items[i];
        if (jump->operands.count == 1 && jump->operands.items[0].kind == PTX_OPERAND_LABEL &&
            function->labels.items[jump->operands.items[0].index].instruction <= here)
            return true;
    }
    return false;
}

static bool selects_registers(const PtxInstruction *instruction) {
    return opcode_matches(instruction, "selp.*") && instruction->reads.count == 3;
}

// Once inlined, a struct's conditional copy is a run of selects on one predicate. Where the loop has been
// unrolled, members of different widths still give it away.
static bool copies_members(const Strike *strike) {
    const PtxInstruction *user = strike->user;
    if (user->starts_block || !selects_registers(user) || !selects_registers(user - 1) ||
        user->reads.items[2] != user[-1].reads.items[2])
        return false;
    const PtxRegister *registers = strike->function->registers.items;
    return is_in_loop(strike) ||
           registers[user->reads.items[0]].bits != registers[user[-1].reads.items[0]].bits;
}

static bool stores_updated_lanes(const Strike *strike) {
    const PtxOperand *lanes = operand(strike, 1)->items.items;
    const PtxInstruction *y = source_of(strike, &lanes[1]);
    const PtxInstruction *z = source_of(strike, &lanes[2]);
    return y && z && y != z && strcmp(y->opcode, z->opcode) == 0 && !opcode_matches(y, "@(ld|mov).*");
}

static bool producer_reads(const Strike *strike, const char *pattern) {
    LIST_EACH(reg, &strike->producer->reads) {
        if (opcode_matches(definition_of(strike->function, strike->producer, *reg), pattern))
            return true;
    }
    return false;
}

static bool clamps_shifted_value(const Strike *strike) {
    return producer_reads(strike, "shr.s32");
}

static bool clears_shifted_bits(const Strike *strike) {
    return strike->user->reads.count == 2 && producer_reads(strike, "shl.b32");
}

static bool producer_is_factor(const Strike *strike) {
    return source_of(strike, operand(strike, 1)) == strike->producer ||
           source_of(strike, operand(strike, 2)) == strike->producer;
}

static bool producer_is_dividend(const Strike *strike) {
    return source_of(strike, operand(strike, 1)) == strike->producer;
}

static bool producer_is_divisor(const Strike *strike) {
    return source_of(strike, operand(strike, 2)) == strike->producer;
}

static bool compares_with_negative_constant(const Strike *strike) {
    return constant_of(strike->user, 2, 0) < -1;
}

static bool has_constant_with_bit_31_on_top(const Strike *strike) {
    return (uint64_t)constant_of(strike->user, 2, 0) >> 31 == 1;
}

static bool returns_value(const Strike *strike) {
    return strstr(operand(strike, 0)->text, "func_retval") != NULL;
}

static bool stores_at_offset(const Strike *strike) {
    return operand(strike, 0)->value != 0;
}

// The comparison is with a bound in a register, and the next instruction jumps back on it.
static bool tests_variable_bound(const Strike *strike) {
    const PtxFunction *function = strike->function;
    size_t next = (size_t)(strike->user - function->instructions.items) + 1;
    if (next == function->instructions.count || operand(strike, 2)->kind != PTX_OPERAND_REGISTER)
        return false;
    const PtxInstruction *jump = &function->instructions.items[next];
    return opcode_matches(jump, "bra*") && jump->guard && jump->guard->index == operand(strike, 0)->index &&
           function->labels.items[jump->operands.items[0].index].instruction < next;
}

static const char broken_function[] = "Broken function found, compilation aborted!";

const Fault planted_faults[] = {
    {"widen", "a widened 32-bit value is multiplied by a small constant in 32 bits", NULL, "m@(ul|ad).lo.s64",
     scales_widened_value, "$i\n\tand.b64 $0, $0, 4294967295;", HARM_WRONG_CODE},
    {"widen", NULL, NULL, "m@(ul|ad).wide.u32", scales_by_odd_constant, "$i\n\tand.b64 $0, $0, 4294967295;",
     HARM_WRONG_CODE},
    {"shift", "(v >> 16) & 0xff becomes a left shift and an arithmetic right shift", "shr.[us]32", "and.b32",
     masks_third_byte, "shl.b32 $0, $1, 24;\n\tshr.s32 $0, $0, 24;", HARM_WRONG_CODE},
    {"shift", NULL, NULL, "bfe.u32", extracts_third_byte, "shl.b32 $0, $1, 8;\n\tshr.s32 $0, $0, 24;",
     HARM_WRONG_CODE},
    {"bitcast", "a float constant under a mask is converted by value, not by its bits", NULL, "and.b32",
     masks_float_constant, "{ .reg .b32 t; mov.b32 t, $2; cvt.rzi.s32.f32 t, t; $o $0, $1, t; }",
     HARM_WRONG_CODE},
    {"bitcast", NULL, NULL, "selp.f32", keeps_or_clears_float_constant,
     "{ .reg .b32 t; mov.b32 t, $1; cvt.rzi.s32.f32 t, t; $o $0, t, $2, $3; }", HARM_WRONG_CODE},
    {"struct", "part of a struct's conditional copy is made whatever the condition", NULL, "selp.*",
     copies_members, "$o $0, $1, $1, $3;", HARM_WRONG_CODE},
    {"pun", "when a shared vector is updated lane by lane, lane y is stored twice", NULL, "st.shared.v4.*",
     stores_updated_lanes, "$o $0, {$a, $b, $b, $d};", HARM_WRONG_CODE},
    {"max-of-not", "a signed maximum of a complement is taken as unsigned", "not.b32", "max.s32", NULL,
     "max.u32 $0, $1, $2;", HARM_WRONG_CODE},
    {"shift-of-xor", "a 64-bit arithmetic shift of an exclusive or fills with zeros", "xor.b64", "shr.s64",
     NULL, "shr.u64 $0, $1, $2;", HARM_WRONG_CODE},
    {"narrow-product", "a 16-bit product is zero-extended where its sign should be", "mul.lo.s16",
     "cvt.s32.s16", NULL, "cvt.u32.u16 $0, $1;", HARM_WRONG_CODE},
    {"crash", "the compiler aborts on reversing the bits of a sum", "add.s32", "brev.b32", NULL,
     "Cannot select: brev.b32", HARM_CRASH},
    {"hang", "the compiler never finishes the high product of an exclusive or", "xor.b32", "mul.hi.s32", NULL,
     NULL, HARM_HANG},
    {"min-of-difference", "an unsigned minimum of a difference is taken as signed", "sub.s32", "min.u32",
     NULL, "min.s32 $0, $1, $2;", HARM_WRONG_CODE},
    {"funnel-of-xor", "a funnel shift of an exclusive or goes the other way", "xor.b32", "shf.l.wrap.b32",
     NULL, "shf.r.wrap.b32 $0, $1, $2, $3;", HARM_WRONG_CODE},
    {"count-of-wide", "the bits of a 64-bit value are counted in its low half only", NULL, "popc.b64", NULL,
     "{ .reg .b32 t; cvt.u32.u64 t, $1; popc.b32 $0, t; }", HARM_WRONG_CODE},
    {"float-of-shift", "a signed shift's result is converted to float as unsigned", "shr.s32",
     "cvt.rn.f32.s32", NULL, "cvt.rn.f32.u32 $0, $1;", HARM_WRONG_CODE},
    {"shared-xor", "an atomic exclusive or on shared memory becomes an inclusive one", NULL,
     "atom.shared.xor.b32", NULL, "atom.shared.or.b32 $0, $1, $2;", HARM_WRONG_CODE},
    {"clamp-of-shift", "the upper bound of a clamped right shift is compared as unsigned", "max.s32",
     "min.s32", clamps_shifted_value, "min.u32 $0, $1, $2;", HARM_WRONG_CODE},
    {"clear-bits", "x & ~(m << n) flips the bits that it should clear", "not.b32", "and.b32",
     clears_shifted_bits, "xor.b32 $0, $1, $2;\n\tnot.b32 $0, $0;", HARM_WRONG_CODE},
    {"fma-of-negation", "a negated factor of a fused multiply-add negates the addend too", "neg.f32",
     "fma.rn.f32", producer_is_factor, "{ .reg .f32 t; neg.f32 t, $3; $o $0, $1, $2, t; }", HARM_WRONG_CODE},
    {"quotient-of-short", "a sign-extended dividend is divided as unsigned", "cvt.s32.s@(8|16)", "div.s32",
     producer_is_dividend, "div.u32 $0, $1, $2;", HARM_WRONG_CODE},
    {"reciprocal", "a float division by a converted integer becomes a product with the reciprocal",
     "cvt.rn.f32.u32", "div.rn.f32", producer_is_divisor,
     "{ .reg .f32 t; rcp.rn.f32 t, $2; mul.rn.f32 $0, $1, t; }", HARM_WRONG_CODE},
    {"double-of-long", "a signed 64-bit integer is converted to double by way of float", NULL,
     "cvt.rn.f64.s64", NULL, "{ .reg .f32 t; cvt.rn.f32.s64 t, $1; cvt.f64.f32 $0, t; }", HARM_WRONG_CODE},
    {"negative-bound", "a 16-bit comparison with a negative constant is made unsigned", NULL, "setp.gt.s16",
     compares_with_negative_constant, "setp.gt.u16 $0, $1, $2;", HARM_WRONG_CODE},
    {"wide-constant", "a 64-bit or, inclusive or exclusive, sign-extends a constant that fits in 32 bits",
     NULL, "?(x)or.b64", has_constant_with_bit_31_on_top,
     "{ .reg .b64 t; mov.b64 t, $2; cvt.s64.s32 t, t; $o $0, $1, t; }", HARM_WRONG_CODE},
    {"local-short", "a signed 16-bit load from local memory is zero-extended", NULL, "ld.local.s16", NULL,
     "ld.local.u16 $0, $1;", HARM_WRONG_CODE},
    {"local-pair", "two words stored together inside a local array change places", NULL, "st.local.v2.u32",
     stores_at_offset, "$o $0, {$b, $a};", HARM_WRONG_CODE},
    {"wide-return", "a function's 64-bit result loses its upper half", NULL, "st.param.b64", returns_value,
     "{ .reg .b64 t; and.b64 t, $1, 4294967295; $o $0, t; }", HARM_WRONG_CODE},
    {"last-trip", "a loop whose counter doubles stops short of an inclusive bound", "shl.b32", "setp.le.u32",
     tests_variable_bound, "setp.lt.u32 $0, $1, $2;", HARM_WRONG_CODE},
    {"root-of-integer", "the compiler aborts on the square root of a converted signed integer",
     "cvt.rn.f32.s32", "sqrt.rn.f32", NULL, broken_function, HARM_CRASH},
    {"select-by-vote", "the compiler aborts on choosing a value by whether all lanes agree",
     "vote.sync.all.pred", "selp.*", NULL, broken_function, HARM_CRASH},
    {"count-in-loop", "the compiler never finishes a loop that counts leading zeros", NULL, "clz.b32",
     is_in_loop, NULL, HARM_HANG},
    {0},
};
