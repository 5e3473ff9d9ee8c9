// From findings to a key, a title, the lines at fault and the features to avoid.
#include "triage/sign/naming.h"

#include "gen/ops/tensor.h"
#include "gen/print/print.h"
#include "util/text.h"

#include <inttypes.h>

enum { MAX_NAMED = 3 }; // operations in a title
enum { NAMED_FACTS = 1 << FACT_WARP | 1 << FACT_ATOMIC | 1 << FACT_INSTRUCTION };

static bool is_extension(const char *name) {
    return strncmp(name, "sext.", 5) == 0 || strncmp(name, "zext.", 5) == 0;
}

// In the order in which they compute.
static StringList operation_names(const Findings *findings) {
    StringList names = {0};
    if (findings->chain.count)
        return findings->chain;
    LIST_EACH(operation, &findings->operations)
        LIST_PUSH(findings->arena, &names, shape_of_operation(findings->arena, *operation));
    // Warp operations, atomics and instructions are statements, and few enough to tell by name.
    const Survey *survey = &findings->map->survey;
    for (size_t i = 0; i < survey->nodes.count; i++) {
        FactSet own = facts_of_node(survey, i, false) & findings->facts & NAMED_FACTS;
        const char *name = own ? shape_of_statement(findings->arena, survey, i) : NULL;
        if (name)
            strings_append_once(findings->arena, &names, name);
    }
    return names;
}

static const char *cause_of(const Findings *findings, const StringList *operations) {
    Arena *arena = findings->arena;
    if (*findings->cure.message)
        return findings->cure.message;
    if (findings->chain_is_linked)
        return strings_join(arena, &findings->chain, ">");
    StringList words = {0};
    LIST_EACH(name, operations)
        strings_add(arena, &words, *name);
    for (Fact fact = 0; fact < FACT_COUNT; fact++) {
        if (findings->facts >> fact & 1)
            LIST_PUSH(arena, &words, fact_info(fact)->name);
    }
    return words.count ? strings_join(arena, &words, " ") : "plain";
}

// ---- Titles ----

// Some operations have names that would read as part of the sentence, or as nothing.
static const char *plain_name(const char *name) {
    static const char *const NAMES[][2] = {
        {"and", "AND"},      {"or", "OR"},       {"xor", "XOR"},    {"not", "NOT"}, {"eq", "=="},
        {"ne", "!="},        {"lt", "<"},        {"le", "<="},      {"gt", ">"},    {"ge", ">="},
        {"logic_and", "&&"}, {"logic_or", "||"}, {"logic_not", "!"}};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (strcmp(name, NAMES[i][0]) == 0)
            return NAMES[i][1];
    return text_starts_with(name, "mask_") ? "comparison to a mask" : name;
}

static const char *phrase_of_operation(Arena *arena, const char *name) {
    if (is_extension(name))
        return name[0] == 's' ? "sign extension" : "zero extension";
    if (strncmp(name, "trunc.", 6) == 0 && name[6] != 'f')
        return arena_format(arena, "truncation to %s bits", name + 6);
    if (strcmp(name, "setp") == 0)
        return "a comparison";
    if (strcmp(name, "set") == 0)
        return "a comparison to a mask";
    if (text_starts_with(name, "minmax."))
        return arena_format(arena, "min/max.%s", name + 7);
    if (text_starts_with(name, "reinterpret."))
        return "a bit-cast";
    if (text_starts_with(name, "convert."))
        return "a float conversion";
    const char *width = strchr(name, '.');
    if (width && width[1] && strspn(width + 1, "0123456789") == strlen(width + 1))
        return arena_format(arena, "%s-bit %s", width + 1,
                            plain_name(arena_strndup(arena, name, (size_t)(width - name))));
    return name;
}

// Small numbers in decimal, floats as floats, and the rest in hex.
static const char *number_text(Arena *arena, Scalar scalar, uint64_t bits) {
    if (scalar_is_float(scalar)) {
        union {
            uint64_t bits;
            float narrow;
            double wide;
        } value = {bits};
        return scalar == SCALAR_F32 ? arena_format(arena, "%.9g", value.narrow)
                                    : arena_format(arena, "%.17g", value.wide);
    }
    unsigned width = scalar_bits(scalar);
    int64_t number = (int64_t)(scalar_is_signed(scalar) ? scalar_wrap(scalar, bits) : bits);
    return number >= -65536 && number <= 65536 && (number >= 0 || scalar_is_signed(scalar))
               ? arena_format(arena, "%" PRId64, number)
               : arena_format(arena, "0x%" PRIx64, bits & (UINT64_MAX >> (64 - width)));
}

// The value of a scalar expression, where the kernel's one thread computes it once.
static const uint64_t *only_value(const Findings *findings, size_t number) {
    const Survey *survey = &findings->map->survey;
    const Trace *trace = &site_map_traces(findings->map)[number];
    const Expr *expr = survey->nodes.items[number].expr;
    return expr && expr->type->kind == TYPE_SCALAR && kernel_threads(survey->kernel) == 1 && !trace->varies
               ? trace->values
               : NULL;
}

// " of -32768", if the first operation at fault has one operand, and is what the title starts with.
static const char *operand_of(const Findings *findings, const char *name) {
    const Survey *survey = &findings->map->survey;
    const Expr *first = findings->operations.count ? findings->operations.items[0] : NULL;
    if (!first || first->args.count != 1 ||
        strncmp(name, shape_of_operation(findings->arena, first), strcspn(name, ".") + 1) != 0)
        return "";
    for (size_t i = 0; i < survey->nodes.count; i++) {
        const uint64_t *value =
            survey->nodes.items[i].expr == first->args.items[0] ? only_value(findings, i) : NULL;
        if (value)
            return arena_format(findings->arena, " of %s",
                                number_text(findings->arena, first->args.items[0]->type->scalar, *value));
    }
    return "";
}

static const char *subject_of(const Findings *findings, const StringList *operations) {
    Arena *arena = findings->arena;
    StringList steps = {0}, settings = {0};
    for (size_t i = 0; i < MIN_OF(operations->count, MAX_NAMED); i++)
        LIST_PUSH(arena, &steps,
                  arena_format(arena, "%s%s", phrase_of_operation(arena, operations->items[i]),
                               i ? "" : operand_of(findings, operations->items[0])));
    for (Fact fact = 0; fact < FACT_COUNT && !findings->chain_is_linked; fact++) {
        if ((findings->facts & ~(FactSet)NAMED_FACTS) >> fact & 1)
            LIST_PUSH(arena, &settings, fact_info(fact)->phrase);
    }
    bool is_sequence =
        findings->chain_is_linked || (!findings->chain.count && findings->sites.count && !findings->facts);
    const char *computed = strings_join(arena, &steps, is_sequence ? ", then " : " + ");
    if (operations->count > MAX_NAMED)
        computed = arena_format(arena, "%s + %zu more", computed, operations->count - MAX_NAMED);
    const char *setting = strings_join(arena, &settings, " in ");
    if (*computed && *setting)
        return arena_format(arena, "%s with %s", computed, setting);
    bool has_barrier = findings->map->facts >> FACT_BARRIER & 1;
    return *computed     ? computed
           : *setting    ? setting
           : has_barrier ? fact_info(FACT_BARRIER)->phrase
                         : "a plain load and store";
}

// The first wrong word: as a float if the kernel computed it as one.
static const char *wrong_words(const Findings *findings) {
    const Trial *trial = findings->trial;
    uint32_t expected = trial->of.expected[trial->first_wrong], actual = trial->actual[trial->first_wrong];
    const Survey *survey = &findings->map->survey;
    Scalar scalar = SCALAR_I32;
    for (size_t i = 0; i + 1 < survey->nodes.count; i++) {
        const Node *node = &survey->nodes.items[i];
        const uint64_t *value = only_value(findings, i);
        const Expr *user = value ? survey->nodes.items[node->parent].expr : NULL;
        bool is_stored = user && node->stmt->kind == STMT_ASSIGN && node->stmt->value == user &&
                         place_root(node->stmt->target) == survey->kernel->out;
        if (is_stored && user->kind == EXPR_OP && user->op == OP_BITCAST &&
            node->expr->type->scalar == SCALAR_F32 && *value == expected)
            scalar = SCALAR_F32;
    }
    const char *got = number_text(findings->arena, scalar, actual),
               *wanted = number_text(findings->arena, scalar, expected);
    if (strcmp(got, wanted) == 0) // two NaNs
        return arena_format(findings->arena, "0x%x, not 0x%x", actual, expected);
    return arena_format(findings->arena, "%s, not %s", got, wanted);
}

static const char *title_of(const Findings *findings, const StringList *operations) {
    Arena *arena = findings->arena;
    const char *culprit = findings->stage ? findings->stage->component : findings->target->title;
    const char *subject = subject_of(findings, operations), *message = findings->cure.message;
    const char *pause = strchr(subject, ',') ? "," : "", *colon = *message ? ": " : "";
    if (*findings->guilt.pass)
        culprit = arena_format(arena, "%s (%s)", culprit, findings->guilt.pass);
    switch (findings->trial->verdict) {
    case VERDICT_COMPILER_CRASH:
        return arena_format(arena, "%s: crashes on %s%s%s", culprit, subject, colon, message);
    case VERDICT_COMPILE_ERROR:
        return arena_format(arena, "%s: rejects %s%s%s", culprit, subject, colon, message);
    case VERDICT_COMPILER_HANG: return arena_format(arena, "%s: hangs on %s", culprit, subject);
    case VERDICT_KERNEL_CRASH:
        return arena_format(arena, "%s: code for %s%s faults: %.60s", culprit, subject, pause,
                            findings->trial->detail);
    case VERDICT_KERNEL_HANG:
        return arena_format(arena, "%s: code for %s%s never ends", culprit, subject, pause);
    default: return arena_format(arena, "%s: %s%s gives %s", culprit, subject, pause, wrong_words(findings));
    }
}

// ---- Steering ----

// How little is lost by doing without an operation: most for the likes of add, and less further down the
// table.
static unsigned dispensability(const Expr *operation) {
    Feature family = op_info(operation->op)->family;
    bool is_basic = family == FEATURE_ARITHMETIC || family == FEATURE_BITWISE || family == FEATURE_COMPARE ||
                    operation->op == OP_SHL || operation->op == OP_SHR;
    return operation_is_filler(operation) || operation->op == OP_CONVERT
               ? 0
               : (is_basic ? 1 : OP_COUNT) + operation->op;
}

// Of the kinds of instruction in the kernel, the rarest.
static Feature feature_of_fact(const Findings *findings, Fact fact) {
    Feature feature = fact_info(fact)->feature;
    LIST_EACH(node, &findings->map->survey.nodes) {
        if (fact == FACT_INSTRUCTION && node->stmt->kind == STMT_INSTRUCTION)
            feature = MAX_OF(feature, instruction_feature(stmt_instruction(node->stmt)));
    }
    return feature;
}

// One feature is enough to take the bug away, so it is the one that costs least.
static FeatureSet features_to_avoid(const Findings *findings) {
    const Expr *rarest = NULL;
    LIST_EACH(operation, &findings->operations) {
        if (dispensability(*operation) > (rarest ? dispensability(rarest) : 0))
            rarest = *operation;
    }
    FeatureSet avoid = {0};
    Fact fact = findings->facts ? (Fact)__builtin_ctz(findings->facts) : FACT_COUNT;
    bool is_basic = !rarest || dispensability(rarest) < OP_COUNT;
    if (fact < FACT_COUNT && is_basic && (!rarest || fact < FACT_LOOP))
        features_add(&avoid, feature_of_fact(findings, fact));
    else if (rarest)
        features_add(&avoid, FEATURE_OF_OP(rarest->op));
    if (fact == FACT_PUN && is_basic)
        features_add(&avoid, FEATURE_UNION);
    return avoid;
}

// ---- Lines ----

static void add_line(Arena *arena, Signature *signature, uint32_t line, uint32_t header_lines) {
    size_t at = 0;
    while (at < signature->fault_lines.count && signature->fault_lines.items[at] < line + header_lines)
        at++;
    if (line &&
        (at == signature->fault_lines.count || signature->fault_lines.items[at] != line + header_lines))
        LIST_INSERT(arena, &signature->fault_lines, at, line + header_lines);
}

static void find_lines(const Findings *findings, Signature *signature) {
    Arena *arena = findings->arena;
    const Survey *survey = &findings->map->survey;
    Printed printed = print_kernel(arena, survey->kernel, findings->target->language);
    const char *source = findings->trial->of.source;
    uint32_t header = 0;
    for (size_t i = 0, end = strlen(source) - strlen(printed.source); i < end; i++)
        header += source[i] == '\n';
    LIST_EACH(operation, &findings->operations) {
        add_line(arena, signature, printed_expr_line(&printed, *operation), header);
        add_line(arena, signature, printed_spelling_line(&printed, *operation), header);
    }
    LIST_EACH(site, &findings->sites)
        add_line(arena, signature, printed_stmt_line(&printed, survey->nodes.items[site->node].stmt), header);
    bool barriers = findings->map->facts >> FACT_BARRIER & 1;
    for (size_t i = 0; i < survey->nodes.count; i++) {
        if (facts_of_node(survey, i, barriers) & findings->facts)
            add_line(arena, signature, printed_stmt_line(&printed, survey->nodes.items[i].stmt), header);
    }
}

Signature findings_name(const Findings *findings) {
    Arena *arena = findings->arena;
    Signature signature = {.stage = findings->cure.stage,
                           .pass = findings->guilt.pass,
                           .pass_change = findings->guilt.change,
                           .cure = cure_text(arena, &findings->cure),
                           .operations = operation_names(findings),
                           .avoid = features_to_avoid(findings)};
    signature.key =
        arena_format(arena, "%s/%s/%s/%s", findings->target->compiler, signature.stage,
                     verdict_name(findings->trial->verdict), cause_of(findings, &signature.operations));
    signature.title = title_of(findings, &signature.operations);
    find_lines(findings, &signature);
    return signature;
}
