#include "gen/ops/manuals.h"

#include "gen/ops/instructions.h"
#include "util/text.h"

// In each table, the first row that fits counts.
typedef struct {
    const char *section;
    const char *names;   // with a space on each side
    const char *only_on; // a part of the instruction or of the call, or NULL
} Row;

static const Row PTX[] = {
    {"Extended-Precision Integer Arithmetic Instructions", " add sub mad ", ".cc"},
    {"Extended-Precision Integer Arithmetic Instructions", " addc subc madc ", NULL},
    {"Half Precision Comparison Instructions", " set setp ", "f16"},
    {"Half Precision Floating Point Instructions", " add sub mul fma neg abs min max ", "f16"},
    {"Floating Point Instructions", " testp copysign add sub mul fma mad div abs neg min max rcp sqrt ",
     ".f"},
    {"Integer Arithmetic Instructions",
     " add sub mul mad mul24 mad24 sad div rem abs neg min max popc clz bfind fns brev bfe bfi szext bmsk "
     "dp4a dp2a ",
     NULL},
    {"Comparison and Selection Instructions", " set setp selp slct ", NULL},
    {"Logic and Shift Instructions", " and or xor not cnot lop3 shf shl shr ", NULL},
    {"Data Movement and Conversion Instructions", " mov prmt cvt cp ", NULL},
    {"Warp Level Matrix Multiply-Accumulate Instructions", " mma ldmatrix stmatrix movmatrix ", NULL},
    {"Parallel Synchronization and Communication Instructions", " mbarrier ", NULL},
    {"Scalar Video Instructions", " vadd vsub vabsdiff vmin vmax vshl vshr vmad vset ", NULL},
    {"SIMD Video Instructions",
     " vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 vset2 vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4 ", NULL},
    {0},
};

// By the operation's name. What is not here is plain from its spelling.
static const Row CXX_OPERATORS[] = {
    {"Additive operators [expr.add]", " add sub ", NULL},
    {"Multiplicative operators [expr.mul]", " mul mad mul_wide div rem fdiv ", NULL},
    {"Unary operators [expr.unary.op]", " neg not logic_not ", NULL},
    {"Shift operators [expr.shift]", " shl shr ", NULL},
    {"Relational operators [expr.rel]", " lt le gt ge mask_lt mask_le mask_gt mask_ge ", NULL},
    {"Equality operators [expr.eq]", " eq ne mask_eq mask_ne ", NULL},
    {"Bitwise AND operator [expr.bit.and]", " and ", NULL},
    {"Bitwise exclusive OR operator [expr.xor]", " xor ", NULL},
    {"Bitwise inclusive OR operator [expr.or]", " or ", NULL},
    {"Logical AND operator [expr.log.and]", " logic_and ", NULL},
    {"Logical OR operator [expr.log.or]", " logic_or ", NULL},
    {"Conditional operator [expr.cond]", " select pick ", NULL},
    {0},
};

static const Row OPENCL_BUILTINS[] = {
    {"Vector Data Load and Store Functions", NULL, "_half"},
    {"Explicit Conversions", NULL, "convert_"},
    {"Reinterpreting Types Using as_type() and as_typen()", NULL, "as_"},
    {"Relational Functions", " select bitselect ", NULL},
    {"Integer Functions",
     " abs abs_diff add_sat sub_sat hadd rhadd clamp clz mad_hi mad_sat min max mul_hi rotate upsample "
     "popcount mad24 mul24 ",
     NULL},
    {"Math Functions", " sqrt fma copysign fdim fabs fmin fmax floor ceil trunc rint round ", NULL},
    {0},
};

static const char *section_of(Arena *arena, const Row *rows, const char *name, const char *text) {
    for (; rows->section; rows++)
        if ((!rows->names || strstr(rows->names, arena_format(arena, " %s ", name))) &&
            (!rows->only_on || strstr(text, rows->only_on)))
            return rows->section;
    return NULL;
}

static const char *cite(Arena *arena, const char *manual, const char *section) {
    return section ? arena_format(arena, "%s, \"%s\"", manual, section) : NULL;
}

// With the marks that the name of a builtin may hold filled in.
static const char *text_of(Arena *arena, const Expr *operation, const Spelling *spelling) {
    Scalar type = expr_operand_type(operation)->scalar;
    Buffer text = {0};
    for (const char *at = spelling_with_modes(arena, spelling, expr_modes(operation)); *at; at++) {
        if (*at != '$' || (at[1] != 'F' && at[1] != 'P'))
            buffer_putc(&text, *at);
        else
            buffer_puts(&text, *++at == 'P' ? asm_type(type) : type == SCALAR_F32 ? "f" : "");
    }
    return buffer_take(&text, arena);
}

StringList manual_instructions(Arena *arena, const Expr *operation, Language language) {
    StringList lines = spelling_instructions(arena, operation, expr_spelling(operation, language));
    StringList words = text_split(arena, strings_join(arena, &lines, " "), " ");
    StringList instructions = {0};
    for (int with_moves = 0; with_moves <= 1 && !instructions.count; with_moves++)
        LIST_EACH(word, &words)
            if (manual_of_instruction(arena, *word) && (with_moves || !text_starts_with(*word, "mov.")))
                LIST_PUSH(arena, &instructions, *word);
    return instructions;
}

const char *manual_of_instruction(Arena *arena, const char *instruction) {
    if (text_starts_with(instruction, "v_"))
        return cite(arena, "AMD Instruction Set Architecture", "Instructions");
    const char *name = arena_strndup(arena, instruction, strcspn(instruction, "."));
    return cite(arena, "PTX ISA", section_of(arena, PTX, name, instruction));
}

static const char *cuda_section(const Expr *operation, const char *name) {
    Scalar type = expr_operand_type(operation)->scalar;
    bool is_intrinsic = text_starts_with(name, "__");
    if (op_info(operation->op)->result == 'A' || op_info(operation->op)->result == 'B')
        return "Type Casting Intrinsics";
    if (type == SCALAR_F32)
        return is_intrinsic ? "Single Precision Intrinsics" : "Single Precision Mathematical Functions";
    if (type == SCALAR_F64)
        return is_intrinsic ? "Double Precision Intrinsics" : "Double Precision Mathematical Functions";
    return text_starts_with(name, "__v") ? "SIMD Intrinsics"
           : is_intrinsic                ? "Integer Intrinsics"
                                         : "Integer Mathematical Functions";
}

static const char *cxx_section(Arena *arena, const Expr *operation) {
    int floats =
        scalar_is_float(expr_operand_type(operation)->scalar) + scalar_is_float(operation->type->scalar);
    if (operation->op != OP_CONVERT)
        return section_of(arena, CXX_OPERATORS, op_info(operation->op)->name, "");
    return (const char *[]){"Standard conversions [conv]", "Floating-integral conversions [conv.fpint]",
                            "Floating-point conversions [conv.double]"}[floats];
}

const char *manual_of_operation(Arena *arena, const Expr *operation, Language language, const char **name) {
    const Spelling *spelling = expr_spelling(operation, language);
    const char *text = text_of(arena, operation, spelling);
    const char *called = arena_strndup(arena, text, strcspn(text, "("));
    bool is_builtin = strcmp(spelling->name, "builtin") == 0 && spelling->form != FORM_OPERATOR;
    *name = is_builtin && spelling->form == FORM_CALL && *called && !strchr(called, '$') ? called : NULL;
    if (language == LANG_OPENCL) {
        bool is_float_minmax = *name && strstr(" min max clamp ", arena_format(arena, " %s ", *name)) &&
                               scalar_is_float(operation->type->scalar);
        return cite(arena, "OpenCL C",
                    is_float_minmax               ? "Common Functions"
                    : is_builtin                  ? section_of(arena, OPENCL_BUILTINS, called, text)
                    : operation->op == OP_CONVERT ? "Conversions and Type Casting"
                                                  : "Operators");
    }
    if (language == LANG_SYCL && strstr(text, "sycl::"))
        return cite(arena, "SYCL 2020",
                    operation->op == OP_BITCAST ? "Supported data types"
                                                : "SYCL built-in functions for SYCL host and device");
    if (*name && language == LANG_CUDA)
        return cite(arena, "CUDA Math API", cuda_section(operation, *name));
    return cite(arena, "C++", is_builtin ? NULL : cxx_section(arena, operation));
}
