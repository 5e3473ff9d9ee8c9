#include "triage/definedness.h"

#include "gen/features.h"
#include "gen/ops/manuals.h"
#include "gen/print/print.h"
#include "triage/sign/shape.h"
#include "util/text.h"

#include <inttypes.h>

enum { MOST_OPERATIONS = 10 };

StringList definedness_of_kernel(Arena *arena, const Kernel *kernel, const Evaluation *evaluation,
                                 Language language) {
    FeatureSet features = kernel_traits(kernel).features;
    uint32_t idioms = evaluation_idioms(evaluation, language);
    const struct {
        bool holds;
        const char *sentence;
    } facts[] = {
        {true, "No operation gets an operand for which its result is undefined or unspecified."},
        {true,
         "Every access is in bounds and aligned, and no result depends on uninitialised or padding bytes."},
        {kernel_threads(kernel) > 1, "There is no data race."},
        {kernel_block_threads(kernel) > 1 && features_has(&features, FEATURE_BARRIER),
         "Each barrier is reached by all of a group, or by none."},
        {features_has(&features, FEATURE_ATOMIC), "The atomic operations give the same result in any order."},
        {features_has(&features, FEATURE_MASK),
         "Each mask names the caller's lane, and only lanes that make the same call with the same mask."},
        {features_has(&features, FEATURE_ENDLESS),
         "No thread enters an endless loop. Its condition is a constant, so C11 6.8.5 does not apply to it, "
         "and "
         "C++'s rule of forward progress concerns only a loop that is run."},
        {features_has(&features, FEATURE_MATRIX),
         "Whole warps reach each matrix instruction. No product depends on the order or the rounding of its "
         "sums, or on the sign of a zero."},
        {features_has(&features, FEATURE_ASYNC),
         "Nothing touches what a cp.async fills until a wait covers it."},
        {features_has(&features, FEATURE_MBARRIER), "Every thread arrives in each phase of an mbarrier, and "
                                                    "waits for it before it arrives in the next."},
        {features_has(&features, FEATURE_TRAP), "No thread reaches a trap, or fails an assertion."},
        {features_has(&features, FEATURE_PRINTF), "No thread reaches a printf."},
        {features_has(&features, FEATURE_FLOAT) || features_has(&features, FEATURE_HALF),
         "Each floating-point operation is exactly specified, and the bits of a computed NaN are not used."},
        {idioms & IDIOM_MOVED_NAN,
         "It does rely on a NaN's bits surviving a plain move, which the language does not promise."},
        {idioms & IDIOM_UNION_PUN, "It does read a union through another member than was stored, as GPU "
                                   "code often does. C++ does not define that."},
        {idioms & IDIOM_SHARED_VIEW, "It does use a shared array through a pointer cast, with that one type "
                                     "alone. C++ does not define that."},
    };
    StringList sentences = {0};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (facts[i].holds)
            LIST_PUSH(arena, &sentences, facts[i].sentence);
    return sentences;
}

static size_t case_first_wrong(const BucketCase *example) {
    for (size_t i = 0; i < MIN_OF(example->actual.count, example->expected.count); i++)
        if (example->actual.items[i] != example->expected.items[i])
            return i;
    return 0;
}

static const char *value_text(Arena *arena, Scalar scalar, uint64_t bits) {
    if (scalar_is_float(scalar)) {
        union {
            uint32_t bits;
            float value;
        } single = {(uint32_t)bits};
        union {
            uint64_t bits;
            double value;
        } wide = {bits};
        return scalar == SCALAR_F32 ? arena_format(arena, "%.9g", single.value)
                                    : arena_format(arena, "%.17g", wide.value);
    }
    bool is_small = scalar_is_signed(scalar) ? bits + 0x10000 <= 0x20000 : bits < 0x100;
    return is_small ? arena_format(arena, "%" PRId64, (int64_t)bits)
                    : arena_format(arena, "0x%" PRIx64, bits & UINT64_MAX >> (64 - scalar_bits(scalar)));
}

static const char *type_words(Arena *arena, Scalar scalar) {
    if (scalar_is_float(scalar))
        return scalar == SCALAR_F32 ? "float" : "double";
    return arena_format(arena, "%ssigned %u-bit", scalar_is_signed(scalar) ? "" : "un", scalar_bits(scalar));
}

typedef struct {
    Arena *arena;
    Language language;
    Survey survey;
    const Trace *traces;
    size_t thread; // whose values are shown
} Subject;

static bool is_assembly(const Subject *subject, const Expr *expr) {
    return expr_spelling(expr, subject->language)->form >= FORM_ASM;
}

// "takes 1, 2 and gives 3". `remark` gets a sentence where that is at the edge of what is defined.
static const char *behaviour_of(const Subject *subject, size_t number, const char **remark) {
    Arena *arena = subject->arena;
    const Expr *expr = subject->survey.nodes.items[number].expr;
    if (!subject->traces[number].values)
        return "is never run";
    uint64_t values[MAX_OPERANDS] = {0}, result = subject->traces[number].values[subject->thread];
    StringList operands = {0};
    for (size_t i = 0; i < expr->args.count; i++) {
        const Expr *arg = expr->args.items[i];
        const uint64_t *seen = subject->traces[survey_find(&subject->survey, arg)].values;
        values[i] = seen ? seen[subject->thread] : arg->bits;
        if (!expr_arg_is_modes(expr, i) && (seen || arg->kind == EXPR_CONST))
            LIST_PUSH(arena, &operands, value_text(arena, arg->type->scalar, values[i]));
    }
    // An instruction does not promote its operands, and neither does a vector.
    Operands plain = {values[0],
                      values[1],
                      values[2],
                      values[3],
                      expr_operand_type(expr)->scalar,
                      expr->type->scalar,
                      .in_vector = expr->type->count > 1 || is_assembly(subject, expr)};
    // An operand that is not always evaluated may have left the value of an earlier round.
    if (op_apply(expr->op, &plain) != result)
        return "is defined on its operands";
    if (plain.fault && is_assembly(subject, expr) && scalar_bits(plain.type) == 16)
        *remark = " That wraps at 16 bits, where the manual lets a machine keep more (" MANUAL_16_BITS ").";
    else if (plain.fault)
        *remark =
            arena_format(arena, " Its plainest form would have %s; as it is written here, it is defined.",
                         fault_description(plain.fault));
    else if (expr->op == OP_CONVERT_SAT && result != values[0])
        *remark = " The operand is out of range, and saturates as defined.";
    return arena_format(arena, "takes %s and gives %s%s", strings_join(arena, &operands, ", "),
                        value_text(arena, plain.result, result),
                        expr->type->count > 1 ? " in its first element" : "");
}

static const char *sentence_of(const Subject *subject, size_t number, uint32_t line, StringList *cited) {
    Arena *arena = subject->arena;
    const Expr *expr = subject->survey.nodes.items[number].expr;
    const char *name = NULL, *type = type_words(arena, expr_operand_type(expr)->scalar);
    StringList sections = {0};
    if (is_assembly(subject, expr)) {
        StringList instructions = manual_instructions(arena, expr, subject->language);
        name = strings_join(arena, &instructions, "; ");
        LIST_EACH(instruction, &instructions) {
            strings_add(arena, &sections, manual_of_instruction(arena, *instruction));
            strings_add(arena, cited, *instruction);
        }
    } else {
        const char *section = manual_of_operation(arena, expr, subject->language, &name);
        if (section)
            LIST_PUSH(arena, &sections, section);
    }
    char letter = op_info(expr->op)->result;
    name = name ? arena_format(arena, "`%s`", name)
           : letter == 'A' || letter == 'B'
               ? arena_format(arena, "the %s from %s to %s", letter == 'A' ? "conversion" : "bit-cast", type,
                              type_words(arena, expr->type->scalar))
               : arena_format(arena, "the %s `%s`", type, op_info(expr->op)->name);
    const char *remark = "", *behaviour = behaviour_of(subject, number, &remark);
    return arena_format(arena, "Line %u: %s %s%s%s%s.%s", line, name, behaviour, sections.count ? " (" : "",
                        strings_join(arena, &sections, "; "), sections.count ? ")" : "", remark);
}

static uint32_t lines_in(const char *text) {
    uint32_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

StringList definedness_of_operations(Arena *arena, const Kernel *kernel, const Bucket *bucket) {
    const BucketCase *example = &bucket->example;
    Subject subject = {arena, example->language, survey_kernel(arena, kernel), NULL,
                       case_first_wrong(example) / var_columns(kernel->out) % kernel_threads(kernel)};
    subject.traces = survey_trace(arena, &subject.survey);
    Printed printed = print_kernel(arena, kernel, example->language);
    uint32_t header = lines_in(example->kernel) - lines_in(printed.source);
    StringList sentences = {0}, cited = {0};
    // Backwards, so that operands come before their users.
    for (size_t number = subject.survey.nodes.count; number--;) {
        const Node *node = &subject.survey.nodes.items[number];
        if (!node->expr || node->is_plumbing || !shape_of_operation(arena, node->expr))
            continue;
        uint32_t line = header + printed_expr_line(&printed, node->expr);
        bool is_at_fault = !example->fault_lines.count;
        LIST_EACH(each, &example->fault_lines)
            is_at_fault |= *each == line;
        const char *sentence = is_at_fault ? sentence_of(&subject, number, line, &cited) : NULL;
        const char *start = arena_format(arena, "Line %u:", line);
        size_t at = 0;
        while (at < sentences.count && text_starts_with(sentences.items[at], start))
            at++;
        if (sentence && !strings_hold(&sentences, sentence))
            LIST_INSERT(arena, &sentences, at, sentence);
    }
    sentences.count = MIN_OF(sentences.count, (size_t)MOST_OPERATIONS);
    LIST_EACH(instruction, &bucket->row.operations) {
        const char *section = manual_of_instruction(arena, *instruction);
        if (section && strchr(*instruction, '.') && strstr(example->ptx, *instruction) &&
            !strings_hold(&cited, *instruction))
            LIST_PUSH(arena, &sentences,
                      arena_format(arena, "The generated code holds `%s` (%s).", *instruction, section));
    }
    return sentences;
}
