// Literals, casts and parentheses. A cast is printed only where C's own type or value would differ.
#include "gen/ops/real.h"
#include "gen/print/printer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

Code code_of(const char *text, Binding binding, const Type *type) {
    return (Code){.text = text, .binding = binding, .type = type, .c_type = type, .is_wrapped = true};
}

static const char *magnitude_text(Printer *printer, uint64_t magnitude, const char *suffix) {
    bool is_mask = magnitude >= 127 && (magnitude & (magnitude + 1)) == 0;
    return magnitude >= 4096 || is_mask ? FORMAT(printer, "0x%" PRIx64 "%s", magnitude, suffix)
                                        : FORMAT(printer, "%" PRIu64 "%s", magnitude, suffix);
}

static Code integer_literal(Printer *printer, const Type *type, const Type *c_type, uint64_t bits) {
    Scalar scalar = c_type->scalar;
    const char *suffix = printer->dialect->scalars[scalar].suffix;
    Code code = {.type = type, .c_type = c_type, .is_wrapped = true, .is_literal = true, .bits = bits};
    if (!scalar_is_signed(scalar) || (int64_t)bits >= 0) {
        code.text = magnitude_text(printer, bits, suffix);
    } else if (bits == scalar_min(scalar)) {
        code.text = FORMAT(printer, "(-%s - 1)", magnitude_text(printer, scalar_max(scalar), suffix));
    } else {
        code.text = FORMAT(printer, "-%s", magnitude_text(printer, -bits, suffix));
        code.binding = BINDS_UNARY;
    }
    return code;
}

// Short decimals where they are exact enough to read back, and else hexadecimal.
static const char *finite_text(Printer *printer, double value, bool is_single) {
    const char *text = FORMAT(printer, "%.7g", value);
    bool is_normal = value == 0 || (is_single ? isnormal((float)value) : isnormal(value));
    if (!is_normal || (is_single ? strtof(text, NULL) : strtod(text, NULL)) != value)
        text = FORMAT(printer, "%a", value);
    return FORMAT(printer, "%s%s%s", text, strpbrk(text, ".ep") ? "" : ".0", is_single ? "f" : "");
}

static Code float_literal(Printer *printer, const Type *type, uint64_t bits) {
    bool is_single = type->scalar == SCALAR_F32;
    const char *suffix = printer->dialect->scalars[type->scalar].suffix;
    double value = real_value(type->scalar, bits);
    printer->lanes_used[type->scalar] |= 1u << 1;
    if (isfinite(value))
        return code_of(finite_text(printer, value, is_single), signbit(value) ? BINDS_UNARY : BINDS_POSTFIX,
                       type);
    const char *from_bits = is_single ? printer->dialect->float_of_bits : printer->dialect->double_of_bits;
    return code_of(FORMAT(printer, "%s(0x%" PRIx64 "%s)", from_bits, bits, suffix), BINDS_POSTFIX, type);
}

Code code_literal(Printer *printer, const Type *type, uint64_t bits) {
    if (scalar_is_float(type->scalar))
        return float_literal(printer, type, bits);
    return integer_literal(printer, type, op_letter_type('P', type), bits);
}

Code code_bare(Printer *printer, Code code) {
    if (!code.is_literal || code.c_type->scalar == SCALAR_I32)
        return code;
    bool fits = scalar_is_signed(code.type->scalar) ? code.bits == scalar_wrap(SCALAR_I32, code.bits)
                                                    : code.bits <= INT32_MAX;
    return fits ? integer_literal(printer, code.type, type_scalar(SCALAR_I32), code.bits) : code;
}

static Code cast(Printer *printer, Code code, const Type *to) {
    if (code.is_literal && type_is_integer(to) && scalar_bits(to->scalar) >= 32)
        return code_literal(printer, to, scalar_wrap(to->scalar, code.bits));
    const char *operand = code_within(printer, code, BINDS_UNARY, false);
    return code_of(FORMAT(printer, "(%s)%s", type_text(printer, to), operand), BINDS_UNARY, to);
}

Code code_wrapped(Printer *printer, Code code) {
    return code.is_wrapped ? code : cast(printer, code, code.type);
}

Code code_exact(Printer *printer, Code code) {
    bool is_exact =
        code.c_type == code.type && !(code.is_narrow && printer->dialect->has & HAS_TEMPLATE_BUILTINS);
    return is_exact ? code : cast(printer, code, code.type);
}

Code code_convert(Printer *printer, Code code, const Type *to) {
    // Only the low bits matter to a conversion that does not widen.
    if (!type_is_integer(to) || scalar_bits(to->scalar) > scalar_bits(code.type->scalar))
        code = code_wrapped(printer, code);
    if (code.c_type != to)
        return cast(printer, code, to);
    code.type = to;
    code.is_wrapped = true;
    return code;
}

const char *lanes_text(Printer *printer, const Code *lanes, uint32_t count,
                       Code (*convert)(Printer *, Code)) {
    StringList texts = {0};
    for (const Code *lane = lanes; lane < lanes + count; lane++)
        LIST_PUSH(printer->arena, &texts, (lane->is_literal ? code_bare : convert)(printer, *lane).text);
    return printer_join(printer, &texts, ", ");
}

Code code_lane(Printer *printer, Code vector, uint32_t lane) {
    const char *member = printer->dialect->lane ? printer->dialect->lane(printer, vector.type, lane)
                                                : FORMAT(printer, ".%s", lane_text(vector.type, lane));
    const char *text = FORMAT(printer, "%s%s", code_within(printer, vector, BINDS_POSTFIX, true), member);
    return code_of(text, BINDS_POSTFIX, type_scalar(vector.type->scalar));
}

// Parentheses are left out only where no reader has to look the precedence up.
static bool reads_bare(Binding inner, Binding context, bool is_left) {
    if (context == BINDS_NOTHING || inner == BINDS_POSTFIX)
        return true;
    if (inner == BINDS_UNARY)
        return context != BINDS_POSTFIX;
    if (inner == context)
        return is_left && inner != BINDS_SHIFT && inner != BINDS_COMPARE && inner != BINDS_CONDITIONAL;
    if (context == BINDS_ADD || context == BINDS_COMPARE)
        return inner < context && inner <= BINDS_ADD;
    return context >= BINDS_LOGIC_AND && inner <= BINDS_COMPARE;
}

const char *code_within(Printer *printer, Code code, Binding context, bool is_left) {
    return reads_bare(code.binding, context, is_left) ? code.text : FORMAT(printer, "(%s)", code.text);
}
