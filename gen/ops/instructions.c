#include "gen/ops/instructions.h"

#include "util/text.h"

const char *asm_type(Scalar scalar) {
    static const char *const names[SCALAR_COUNT] = {"s8",  "u8",  "s16", "u16", "s32",
                                                    "u32", "s64", "u64", "f32", "f64"};
    return names[scalar];
}

const char *asm_register_type(Scalar scalar) {
    return asm_type(scalar_bits(scalar) == 8 ? scalar_integer(16, scalar_is_signed(scalar)) : scalar);
}

// Only a conversion knows 8-bit types.
static const char *type_in(const char *instruction, Scalar scalar) {
    return text_starts_with(instruction, "cvt.") ? asm_type(scalar) : asm_register_type(scalar);
}

static void append_mark(Buffer *text, const Expr *operation, char mark) {
    Scalar type = expr_operand_type(operation)->scalar, result = operation->type->scalar;
    const char *so_far = buffer_text(text);
    switch (mark) {
    case 'P': buffer_puts(text, type_in(so_far, type)); break;
    case 'Q': buffer_puts(text, type_in(so_far, result)); break;
    case 'B':
    case 'Z': buffer_printf(text, "b%u", register_bits(mark == 'B' ? type : result)); break;
    case 'N':
    case 'M': buffer_printf(text, "%u", scalar_bits(type) - (mark == 'M')); break;
    case 'U':
    case 'S':
    case 'D': buffer_puts(text, type_in(so_far, op_letter_type(mark, type_scalar(type))->scalar)); break;
    default:
        REQUIRE(mark >= 'a' && mark < 'a' + MAX_OPERANDS);
        buffer_printf(text, "0x%x", (unsigned)operation->args.items[mark - 'a']->bits);
    }
}

StringList spelling_instructions(Arena *arena, const Expr *operation, const Spelling *spelling) {
    StringList instructions = {0};
    Buffer text = {0};
    const char *at = op_has_modes(operation->op) ? spelling_with_modes(arena, spelling, expr_modes(operation))
                                                 : spelling->text;
    while (*(at += strspn(at, "{}; "))) {
        buffer_truncate(&text, 0);
        while (*at && *at != ';') {
            size_t plain = strcspn(at, "$;");
            buffer_append(&text, at, plain);
            at += plain;
            if (*at == '$') {
                append_mark(&text, operation, at[1]);
                at += 2;
            }
        }
        LIST_PUSH(arena, &instructions, arena_strdup(arena, buffer_text(&text)));
    }
    buffer_free(&text);
    return instructions;
}
