// Builds the operation table from its rows, and answers questions about it.
#include "gen/ops/meaning.h"

// The shorthand of the rows.
enum {
    I8 = 1 << SCALAR_I8,
    U8 = 1 << SCALAR_U8,
    I16 = 1 << SCALAR_I16,
    U16 = 1 << SCALAR_U16,
    I32 = 1 << SCALAR_I32,
    U32 = 1 << SCALAR_U32,
    I64 = 1 << SCALAR_I64,
    U64 = 1 << SCALAR_U64,
    F32 = 1 << SCALAR_F32,
    F64 = 1 << SCALAR_F64,
    BITS8 = I8 | U8,
    BITS16 = I16 | U16,
    BITS32 = I32 | U32,
    BITS64 = I64 | U64,
    UP_TO_32 = BITS8 | BITS16 | BITS32,
    WORDS = BITS16 | BITS32 | BITS64, // what a PTX register holds
    SIGNED = I8 | I16 | I32 | I64,
    UNSIGNED = U8 | U16 | U32 | U64,
    INTEGERS = SIGNED | UNSIGNED,
    FLOATS = F32 | F64,
    NUMBERS = INTEGERS | FLOATS,

    COMMUTES = OP_COMMUTES,
    LIFTS = OP_LIFTS,
    MAY_FAULT = OP_MAY_FAULT,
    MAY_FUSE = OP_MAY_FUSE,
    TAKES_COUNT = OP_TAKES_COUNT,
    NOT_GENERATED = OP_NOT_GENERATED,
    SUMS_LANES = OP_SUMS_LANES,

    IN_CXX = IN_CUDA | IN_HIP | IN_SYCL,
    IN_C = IN_OPENCL | IN_CXX, // plain C

    PLAIN = SPELLING_PLAIN,
    GUARDED = SPELLING_GUARDED,
    VECTORS = SPELLING_VECTORS,
    ONLY_VECTORS = SPELLING_VECTORS | SPELLING_NO_SCALARS,
};

#define LANES(scalar) ((SCALAR_##scalar + 1) << OP_LANE_SHIFT)
#define SPELLING(form_, name_, languages_, types_, text_, ...)                                               \
    {                                                                                                        \
        .form = (form_), .name = (name_), .languages = (languages_), .types = (types_), .text = (text_),     \
        .flags = __VA_ARGS__                                                                                 \
    }
#undef C
#define C(...) SPELLING(FORM_OPERATOR, __VA_ARGS__)
#define CALL(...) SPELLING(FORM_CALL, __VA_ARGS__)
// SYCL took most of OpenCL's builtins.
#define BUILTIN(types, text, ...)                                                                            \
    CALL("builtin", IN_OPENCL, types, text, __VA_ARGS__),                                                    \
        CALL("builtin", IN_SYCL, types, "sycl::" text, __VA_ARGS__)
#define HELPER(...) SPELLING(FORM_HELPER, __VA_ARGS__)
#define PTX(name, ...) SPELLING(FORM_INSTRUCTIONS, name, IN_PTX, __VA_ARGS__)
// What is inline assembly in CUDA is a spelling in PTX too, and there it may serve `more` types.
#define WIDER(name, types, more, ...)                                                                        \
    SPELLING(FORM_ASM, name, IN_CUDA, types, __VA_ARGS__), PTX(name, (types) | (more), __VA_ARGS__)
#define ASM(name, types, ...) WIDER(name, types, 0, __VA_ARGS__)
// For AMD's GPUs. The compiler adds no wait states round an asm statement, so each is one instruction that
// needs none, and that every generation from gfx900 on takes under that name.
#define GCN(...) SPELLING(FORM_ASM, "asm", IN_HIP, __VA_ARGS__)

static const OpInfo table[OP_COUNT] = {
#define OP(id, name, result, operands, types, flags, family, meaning, ...)                                   \
    [OP_##id] = {name,                                                                                       \
                 result,                                                                                     \
                 operands,                                                                                   \
                 types,                                                                                      \
                 flags,                                                                                      \
                 FEATURE_##family,                                                                           \
                 meaning_##id,                                                                               \
                 (const Spelling[]){__VA_ARGS__},                                                            \
                 COUNT_OF(((const Spelling[]){__VA_ARGS__}))},
#include "gen/ops/all.def"
#undef OP
};

const char *fault_description(Fault fault) {
    static const char *const descriptions[] = {
#define FAULT(id, description) description,
#include "gen/ops/faults.def"
    };
    return descriptions[fault];
}

const OpInfo *op_info(OpId op) {
    REQUIRE(op < OP_COUNT);
    return &table[op];
}

size_t op_arity(OpId op) {
    return strlen(op_info(op)->operands);
}

bool op_is_immediate(OpId op, size_t operand) {
    char letter = op_info(op)->operands[operand];
    return letter == 'k' || letter == 'm';
}

const Type *op_letter_type(char letter, const Type *t) {
    unsigned bits = scalar_bits(t->scalar);
    switch (letter) {
    case 'T': return t;
    case 'U': return type_vector(scalar_integer(bits, false), t->count);
    case 'S': return type_vector(scalar_integer(bits, true), t->count);
    case 'D':
        return bits < 64 ? type_vector(scalar_integer(2 * bits, scalar_is_signed(t->scalar)), t->count)
                         : NULL;
    case 'W': return type_vector(bits == 64 ? SCALAR_U64 : SCALAR_U32, t->count);
    case 'P': return t->kind == TYPE_SCALAR && bits < 32 ? type_scalar(SCALAR_I32) : t;
    case 'i': return type_scalar(SCALAR_I32);
    case 'h': return type_scalar(SCALAR_U16);
    case 'f': return type_scalar(SCALAR_F32);
    case 'l': return type_scalar(SCALAR_I64);
    case 'd': return type_scalar(SCALAR_F64);
    case 'u':
    case 'm':
    case 'k': return type_scalar(SCALAR_U32);
    default: return NULL;
    }
}

bool op_accepts(OpId op, const Type *t, const Type *result) {
    const OpInfo *info = op_info(op);
    if (!type_is_number(t) || !type_is_number(result) || !(info->types >> t->scalar & 1) ||
        (t->kind == TYPE_VECTOR && !(info->flags & OP_LIFTS)))
        return false;
    if (info->result != 'A' && info->result != 'B')
        return result == op_letter_type(info->result, t);
    return result != t && result->count == t->count && info->types >> result->scalar & 1 &&
           (info->result == 'A' || scalar_bits(result->scalar) == scalar_bits(t->scalar));
}

uint32_t op_needs(OpId op, const Type *t, const Type *result) {
    if (op == OP_BITCAST || op == OP_SELECT || op == OP_OPAQUE)
        return 0;
    ScalarSet types = 1u << t->scalar | 1u << result->scalar | (strchr(table[op].operands, 'f') ? F32 : 0);
    return (types & F32 ? CAPABILITY_EXACT_FLOATS : 0) | (types & F64 ? CAPABILITY_EXACT_DOUBLES : 0) |
           (types & FLOATS && table[op].flags & OP_MAY_FUSE ? CAPABILITY_UNFUSED : 0);
}

bool spelling_is_native(const Spelling *spelling, Language language, const Type *t) {
    return t->kind == TYPE_VECTOR && spelling->flags & SPELLING_VECTORS &&
           language_has(language, HAS_VECTORS);
}

static bool spelling_fits(const Spelling *spelling, Language language, const Type *t, const Type *result,
                          bool guarded) {
    return spelling->languages & dialect_of(language)->spellings && spelling->types >> t->scalar & 1 &&
           (spelling->form != FORM_ASM || language_has(language, HAS_ASM)) &&
           (!spelling->results || spelling->results >> result->scalar & 1) &&
           !(spelling->flags & (guarded ? SPELLING_PLAIN : SPELLING_GUARDED)) &&
           (!(spelling->flags & SPELLING_NO_SCALARS) || spelling_is_native(spelling, language, t));
}

const Spelling *op_spelling(OpId op, size_t preferred, Language language, const Type *t, const Type *result,
                            bool guarded) {
    const OpInfo *info = op_info(op);
    REQUIRE(preferred < info->spelling_count);
    const Spelling *best = NULL;
    int best_rank = -1;
    for (const Spelling *each = info->spellings; each < info->spellings + info->spelling_count; each++) {
        if (!spelling_fits(each, language, t, result, guarded))
            continue;
        int rank = 2 * spelling_is_native(each, language, t) +
                   (strcmp(each->name, info->spellings[preferred].name) == 0);
        if (rank > best_rank) {
            best = each;
            best_rank = rank;
        }
    }
    return best;
}

bool op_spelling_leads(OpId op, size_t spelling) {
    const Spelling *spellings = op_info(op)->spellings;
    size_t first = 0;
    while (strcmp(spellings[first].name, spellings[spelling].name) != 0)
        first++;
    return first == spelling;
}

// The lanes wrap, so their faults do not count.
static uint64_t apply_packed(const OpInfo *info, Scalar lane, const Operands *word) {
    unsigned bits = scalar_bits(lane);
    uint64_t result = 0;
    for (unsigned at = 0; at < 32; at += bits) {
        Operands operands = {.a = scalar_wrap(lane, word->a >> at),
                             .b = scalar_wrap(lane, word->b >> at),
                             .c = scalar_wrap(lane, word->c >> at),
                             .type = lane,
                             .result = lane};
        result += (info->meaning(&operands) & low_ones(bits)) << (info->flags & OP_SUMS_LANES ? 0 : at);
    }
    return result;
}

uint64_t op_apply(OpId op, Operands *operands) {
    uint32_t lane = table[op].flags >> OP_LANE_SHIFT;
    operands->fault = FAULT_NONE;
    const char *letters = table[op].operands;
    operands->modes = !letters[1] || !letters[2] ? operands->b : !letters[3] ? operands->c : operands->d;
    if (lane)
        return apply_packed(&table[op], (Scalar)(lane - 1), operands);
    return scalar_wrap(operands->result, table[op].meaning(operands));
}
