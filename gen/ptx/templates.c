// Operations: fills in their assembly spellings, whose syntax is in gen/ops/ops.h.
//
// A spelling's own registers become temporaries. It passes truth values as words: where it starts by testing
// an operand, or ends by making 1 or 0 of a predicate, the predicate itself is passed instead.
#include "gen/ptx/writer.h"

#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>

#define TEST "setp.ne.s32 "
#define TRUTH "selp.s32 %0, 1, 0, "

typedef struct {
    const char *name, *stands_for;
} Alias;

typedef struct {
    const Expr *operation;
    StringList instructions;
    Scalar result;
    Operand operands[MAX_OPERANDS];
    LIST_OF(Alias) names;
    const char *output; // %0
} Use;

// The operand that the instruction only compares with zero, counting from 1; or 0.
static size_t tested_operand(const char *instruction) {
    const char *rest = text_starts_with(instruction, TEST) ? strchr(instruction, ',') : NULL;
    return rest && rest[2] == '%' && isdigit((unsigned char)rest[3]) && strcmp(rest + 4, ", 0") == 0
               ? (size_t)(rest[3] - '0')
               : 0;
}

static bool is_only_tested(const Use *use, size_t number) {
    const char name[] = {'%', (char)('0' + number), '\0'};
    size_t tests = 0, others = 0;
    LIST_EACH(each, &use->instructions) {
        if (strstr(*each, name))
            ++*(tested_operand(*each) == number ? &tests : &others);
    }
    return tests == 1 && !others;
}

static void bind(Writer *writer, Use *use, const char *name, size_t length, const char *stands_for) {
    LIST_INSERT(writer->arena, &use->names, 0,
                (Alias){arena_strndup(writer->arena, name, length), stands_for});
}

static size_t name_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

// Such as ".reg .b32 x, y".
static void declare(Writer *writer, Use *use, const char *declaration) {
    const char *type = declaration + strlen(".reg ."), *at = strchr(type, ' ');
    unsigned bits = (unsigned)strtoul(type + strcspn(type, "0123456789 "), NULL, 10);
    bits = text_starts_with(type, "pred") ? PREDICATE_BITS : at[-2] == 'x' ? 2 * bits : bits;
    for (size_t length; (length = name_length(at += strspn(at, ", "))); at += length)
        bind(writer, use, at, length, asm_temporary(writer, bits));
}

static const char *look_up(const Use *use, const char *name, size_t length) {
    LIST_EACH(each, &use->names) {
        if (strlen(each->name) == length && memcmp(each->name, name, length) == 0)
            return each->stands_for;
    }
    return NULL;
}

// The manual shows no immediates for the video instructions, and there are no literals of 16-bit floats or
// pairs.
// A bit field's last two operands are bytes, and code that never runs may have any constant there.
static bool takes_immediate(const char *instruction, const char *word, uint64_t bits) {
    const char *next = strchr(word, ',');
    // The manual lets an immediate be cut to the instruction's type, and ptxas does that to a shift's count.
    if (!next && text_starts_with(instruction, "sh") && strstr(instruction, "16 "))
        return bits <= UINT16_MAX;
    if (text_starts_with(instruction, "bfe.") || text_starts_with(instruction, "bfi."))
        return bits <= UINT8_MAX || (next && strchr(next + 1, ','));
    return instruction[0] != 'v' && !strstr(instruction, "f16") && !strstr(instruction, "16x2");
}

bool asm_is_plain_conversion(const char *instruction) {
    return text_starts_with(instruction, "cvt.") && !strstr(instruction, ".pack") &&
           !strstr(instruction, "x2") && !strstr(instruction, "bf16");
}

// %2 is an operand, and %u2 the same as a u32.
static const char *operand_text(Writer *writer, const Use *use, const char *instruction, const char *word) {
    size_t arg = (size_t)(word[1 + (word[1] == 'u')] - '1');
    const Operand *operand = &use->operands[arg];
    Scalar scalar = use->operation->args.items[arg]->type->scalar;
    bool converts = word[1] == 'u' && scalar_bits(scalar) != 32;
    if (operand->is_constant) {
        scalar = converts ? SCALAR_U32 : scalar;
        Operand constant = converts ? asm_constant(writer, scalar, operand->bits) : *operand;
        return !has_style(writer, STYLE_HELD) && takes_immediate(instruction, word, constant.bits)
                   ? constant.text
                   : asm_held(writer, scalar, constant);
    }
    if (!converts)
        return asm_is_plain_conversion(instruction) ? asm_widened(writer, scalar, *operand) : operand->text;
    const char *count = asm_temporary(writer, 32);
    asm_emit(writer, "cvt.u32.%s %s, %s", asm_type(scalar), count, operand->text);
    return count;
}

static const char *filled(Writer *writer, const Use *use, const char *instruction) {
    char text[256], *end = text;
    for (const char *at = instruction; *at;) {
        size_t length = MAX_OF((*at == '%' || *at == '.') + name_length(at + (*at == '%' || *at == '.')), 1);
        const char *word = NULL;
        if (*at == '%' && isdigit((unsigned char)at[1 + (at[1] == 'u')]))
            word = at[1] == '0' ? "%0" : operand_text(writer, use, instruction, at);
        else if (at > instruction && isalpha((unsigned char)*at))
            word = look_up(use, at, length);
        REQUIRE(end + (word ? strlen(word) : length) < text + sizeof text);
        end = word ? stpcpy(end, word) : (char *)memcpy(end, at, length) + length;
        at += length;
    }
    return arena_strndup(writer->arena, text, (size_t)(end - text));
}

static void emit_with_output(Writer *writer, const char *instruction, const char *output) {
    for (const char *at; (at = strstr(instruction, "%0"));)
        instruction =
            TEXT(writer, "%.*s%s%s", (int)(at - instruction), instruction, output, at + strlen("%0"));
    asm_emit(writer, "%s", instruction);
}

// Whether 8-bit operands that are extended to 16 bits give a result that is too.
static bool stays_extended(const Use *use) {
    static const char *const opcodes[] = {"and.", "or.", "xor.", "min.", "max.", "shr.", "rem."};
    const char *last = use->instructions.items[use->instructions.count - 1];
    for (size_t i = 0; i < COUNT_OF(opcodes) && use->instructions.count == 1; i++) {
        if (text_starts_with(last, opcodes[i]))
            return true;
    }
    return text_starts_with(last, "cvt.") || use->operation->op == OP_SELECT;
}

// With STYLE_IN_PLACE, copies the first operand whose register is as wide as the result's. Else NULL.
static const char *copy_to_overwrite(Writer *writer, Use *use) {
    const ExprList *args = &use->operation->args;
    for (size_t arg = 0; arg < args->count && has_style(writer, STYLE_IN_PLACE); arg++) {
        Operand *operand = &use->operands[arg];
        const Expr *expr =
            use->operation->op == OP_CONVERT ? asm_uncut(writer, args->items[arg]) : args->items[arg];
        if (!operand->text || operand->is_predicate || expr != args->items[arg] ||
            register_bits(expr->type->scalar) != register_bits(use->result))
            continue;
        const char *copy = asm_temporary(writer, register_bits(use->result));
        asm_move(writer, expr->type->scalar, copy, *operand);
        *operand = in_register(copy);
        return copy;
    }
    return NULL;
}

// The result takes the place of the temporaries since `mark`, unless that is NULL.
static Operand apply(Writer *writer, Use use, const char *into, bool as_predicate, const Temporaries *mark) {
    unsigned bits = register_bits(use.result);
    const char *guard = writer->guard, *copy = copy_to_overwrite(writer, &use);
    into = copy ? copy : into;
    LIST_EACH(each, &use.instructions) {
        const char *instruction = *each;
        bool is_last = each + 1 == use.instructions.items + use.instructions.count;
        size_t tested = tested_operand(instruction);
        if (instruction[0] == '.') {
            declare(writer, &use, instruction);
        } else if (tested && use.operands[tested - 1].is_predicate) {
            const char *name = instruction + strlen(TEST);
            bind(writer, &use, name, name_length(name), use.operands[tested - 1].text);
        } else if (is_last && as_predicate && text_starts_with(instruction, TRUTH)) {
            const char *name = instruction + strlen(TRUTH);
            return (Operand){look_up(&use, name, strlen(name)), .is_predicate = true};
        } else {
            const char *text = filled(writer, &use, instruction);
            // A result that is built in steps, or under a predicate, must overwrite nothing.
            bool is_final = is_last && instruction[0] != '@';
            if (!use.output && is_final && mark && !copy)
                asm_release(writer, *mark);
            if (!use.output && strstr(instruction, "%0"))
                use.output = asm_destination(writer, is_final ? into : NULL, bits);
            if (is_final && copy && !guard)
                writer->guard = asm_always(writer);
            emit_with_output(writer, text, use.output);
            writer->guard = guard;
        }
    }
    if (scalar_bits(use.result) == 8 && !stays_extended(&use))
        asm_emit(writer, "cvt.%s.%s %s, %s", asm_register_type(use.result), asm_type(use.result), use.output,
                 use.output);
    return in_register(use.output);
}

static Use use_of(Writer *writer, const Expr *operation) {
    const Spelling *spelling = expr_spelling(operation, writer->printer->language);
    writer->needs |= spelling->needs;
    return (Use){operation, spelling_instructions(writer->arena, operation, spelling),
                 .result = operation->type->scalar};
}

static Operand scalar_operand(Writer *writer, const Use *use, size_t arg) {
    const Expr *expr = use->operation->args.items[arg];
    if (is_only_tested(use, arg + 1))
        return (Operand){asm_condition(writer, expr), .is_predicate = true};
    bool cuts = use->operation->op == OP_CONVERT && !use->operation->spelling;
    Operand operand = asm_scalar(writer, cuts ? asm_uncut(writer, expr) : expr, NULL);
    return cuts && operand.is_constant ? asm_constant(writer, expr->type->scalar, operand.bits) : operand;
}

Operand asm_operation(Writer *writer, const Expr *operation, const char *into, bool as_predicate) {
    Temporaries mark = writer->temporaries;
    size_t lines = writer->lines.count;
    Operand result = asm_fused(writer, operation, into, as_predicate);
    if (!result.text) {
        Use use = use_of(writer, operation);
        for (size_t arg = 0; arg < operation->args.count && !op_is_immediate(operation->op, arg); arg++)
            use.operands[arg] = scalar_operand(writer, &use, arg);
        result = apply(writer, use, into, as_predicate, &mark);
    }
    if (writer->lines.count > lines && !writer->lines.items[writer->lines.count - 1].operation)
        writer->lines.items[writer->lines.count - 1].operation = operation;
    return has_style(writer, STYLE_SPILLED) && !result.is_predicate
               ? asm_spilled(writer, operation->type->scalar, result, into)
               : result;
}

Operand *asm_vector_operation(Writer *writer, const Expr *operation) {
    Use use = use_of(writer, operation);
    const Operand *lanes[MAX_OPERANDS] = {0};
    for (size_t arg = 0; arg < operation->args.count && !op_is_immediate(operation->op, arg); arg++) {
        if (operation->args.items[arg]->type->kind == TYPE_VECTOR)
            lanes[arg] = asm_values(writer, operation->args.items[arg]);
        else
            use.operands[arg] = scalar_operand(writer, &use, arg);
    }
    Operand *results = ARENA_ARRAY(writer->arena, Operand, operation->type->count);
    for (uint32_t lane = 0; lane < operation->type->count; lane++) {
        for (size_t arg = 0; arg < MAX_OPERANDS; arg++)
            use.operands[arg] = lanes[arg] ? lanes[arg][lane] : use.operands[arg];
        results[lane] = apply(writer, use, NULL, false, NULL);
        writer->lines.items[writer->lines.count - 1].operation = operation;
    }
    return results;
}
