// Instructions, labels, temporaries and immediates.
#include "gen/ptx/writer.h"

#include "util/text.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
    const char *type, *prefix;
} classes[REGISTER_CLASSES] = {{"pred", "%p"}, {"b8", "%b"}, {"b16", "%h"}, {"b32", "%r"}, {"b64", "%d"}};

static void add_line(Writer *writer, const char *format, va_list arguments, const char *end) {
    char small[160];
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(small, sizeof small, format, arguments);
    char *text = ARENA_ARRAY(writer->arena, char, length + strlen(end) + 1);
    if (length < sizeof small)
        memcpy(text, small, length);
    else
        vsnprintf(text, length + 1, format, again);
    va_end(again);
    memcpy(text + length, end, strlen(end) + 1);
    LIST_PUSH(writer->arena, &writer->lines, (Line){.text = text, .stmt = writer->stmt});
}

// All but a computation from registers into temporaries.
static bool has_effect(const char *instruction) {
    const char *first = strchr(instruction, ' ');
    return !first || first[1 + (first[1] == '{')] != '%' || strchr(first, '[') ||
           strstr(instruction, ".sync") || text_starts_with(instruction, "bar") ||
           text_starts_with(instruction, "call");
}

void asm_emit(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_line(writer, format, arguments, ";");
    va_end(arguments);
    Line *line = &writer->lines.items[writer->lines.count - 1];
    if (writer->guard && line->text[0] != '@' && (!writer->speculates || has_effect(line->text)))
        line->guard = writer->guard;
}

void asm_line(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_line(writer, format, arguments, "");
    va_end(arguments);
    writer->lines.items[writer->lines.count - 1].stmt = NULL;
}

const char *asm_label(Writer *writer) {
    return TEXT(writer, "B%u", writer->labels++);
}

const char *asm_temporary(Writer *writer, unsigned bits) {
    int class = bits == PREDICATE_BITS ? 0 : __builtin_ctz(bits) - 2;
    REQUIRE(class >= 0 && class < REGISTER_CLASSES);
    uint32_t number = writer->temporaries.next[class]++;
    writer->declared.next[class] = MAX_OF(writer->declared.next[class], number + 1);
    return TEXT(writer, "%s%u", classes[class].prefix, number);
}

const char *asm_destination(Writer *writer, const char *into, unsigned bits) {
    return into ? into : asm_temporary(writer, bits);
}

void asm_release(Writer *writer, Temporaries mark) {
    if (has_style(writer, STYLE_REUSING))
        writer->temporaries = mark;
}

void asm_declare_temporaries(Writer *writer) {
    for (int class = 0; class < REGISTER_CLASSES; class ++) {
        if (writer->declared.next[class])
            printer_line(writer->printer, ".reg .%s %s<%u>;", classes[class].type, classes[class].prefix,
                         writer->declared.next[class]);
    }
}

Operand asm_constant(Writer *writer, Scalar scalar, uint64_t bits) {
    enum { DECIMAL_LIMIT = 1000 };
    bits = scalar_wrap(scalar, bits);
    bool is_negative = scalar_is_signed(scalar) && (int64_t)bits < 0;
    uint64_t size = is_negative ? -bits : bits;
    const char *text = scalar == SCALAR_F32   ? TEXT(writer, "0f%08" PRIX64, bits)
                       : scalar == SCALAR_F64 ? TEXT(writer, "0d%016" PRIX64, bits)
                       : size < DECIMAL_LIMIT
                           ? TEXT(writer, "%s%" PRIu64, is_negative ? "-" : "", size)
                           : TEXT(writer, "%s0x%" PRIx64, is_negative && size << 1 ? "-" : "", size);
    return (Operand){text, bits, .is_constant = true};
}

void asm_move(Writer *writer, Scalar scalar, const char *to, Operand from) {
    if (strcmp(to, from.text) != 0)
        asm_emit(writer, "mov.%s %s, %s", asm_register_type(scalar), to, from.text);
}

const char *asm_held(Writer *writer, Scalar scalar, Operand operand) {
    if (!operand.is_constant)
        return operand.text;
    const char *held = asm_temporary(writer, register_bits(scalar));
    asm_move(writer, scalar, held, operand);
    return held;
}

const char *asm_widened(Writer *writer, Scalar scalar, Operand operand) {
    unsigned bits = 2 * register_bits(scalar);
    if (!has_style(writer, STYLE_WIDENED) || operand.is_constant || bits > 64)
        return operand.text;
    const char *wide = asm_temporary(writer, bits);
    asm_emit(writer, "mov.b%u %s, {%s, %s}", bits, wide, operand.text, operand.text);
    return wide;
}
