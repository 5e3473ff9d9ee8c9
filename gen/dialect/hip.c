// HIP for AMD's GPUs from gfx900 on. It is CUDA but for its builtins, its assembly and its warps.
//
// A wave has 32 lanes or 64, and one source serves both: the IR's warp is a wave, or a half of one. Nothing
// here depends on what the other half is doing.
#include "gen/dialect/hip.h"

// The controls of data-parallel primitives (DPP), and the sizes of the groups that they work in.
enum { DPP_ROW_SHL = 0x100, DPP_ROW_SHR = 0x110, QUAD = 4, ROW = 16 };

static const char *ballot(Printer *printer, const char *condition) {
    return printer_call(printer, "warp_ballot", "unsigned",
                        "(int p) { return __ballot(p) >> (__lane_id() & 32); }", condition);
}

// A lane whose source is outside its row keeps its own value.
static const char *dpp(Printer *printer, const char *type, unsigned control, const char *value) {
    return printer_call(printer, "dpp", type,
                        FORMAT(printer,
                               "(%s v) { return __builtin_amdgcn_update_dpp(v, v, %#x, 15, 15, false); }",
                               type, control),
                        value);
}

// Lane n reads lane (n & kept) ^ flipped of its 32.
static const char *swizzle(Printer *printer, const char *type, unsigned kept, unsigned flipped,
                           const char *value) {
    if ((kept | (QUAD - 1)) != WARP_SIZE - 1 || flipped >= QUAD)
        return FORMAT(printer, "(%s)__builtin_amdgcn_ds_swizzle(%s, %#x)", type, value, flipped << 10 | kept);
    unsigned sources = 0;
    for (unsigned lane = 0; lane < QUAD; lane++)
        sources |= ((lane & kept) ^ flipped) << 2 * lane;
    return dpp(printer, type, sources, value);
}

// As tuned code moves a word by a constant pattern. NULL if no instruction has the pattern.
static const char *fixed_shuffle(Printer *printer, const Stmt *stmt, unsigned by, const char *value) {
    const char *type = type_text(printer, stmt->value->type);
    switch (stmt->warp) {
    case WARP_SHUFFLE: return swizzle(printer, type, WARP_SIZE - stmt->width, by % stmt->width, value);
    case WARP_SHUFFLE_XOR: return by < stmt->width ? swizzle(printer, type, WARP_SIZE - 1, by, value) : NULL;
    default:
        return stmt->width == ROW && by && by < ROW
                   ? dpp(printer, type, by + (stmt->warp == WARP_SHUFFLE_UP ? DPP_ROW_SHR : DPP_ROW_SHL),
                         value)
                   : NULL;
    }
}

static const char *shuffle(Printer *printer, const Stmt *stmt, const char *value) {
    static const char *const names[] = {"shfl", "shfl_up", "shfl_down", "shfl_xor"};
    const Type *type = stmt->value->type;
    Code by = code_bare(printer, code_wrapped(printer, expr_code(printer, stmt->args.items[0])));
    const char *fixed = by.is_literal && type_is_integer(type) && type_size(type) == sizeof(uint32_t)
                            ? fixed_shuffle(printer, stmt, (unsigned)by.bits % WARP_SIZE, value)
                            : NULL;
    if (fixed)
        return fixed;
    // HIP 5.2 does not take the lane modulo the width.
    if (stmt->warp == WARP_SHUFFLE && stmt->width < WARP_SIZE)
        by.text = FORMAT(printer, "%s & %u", code_within(printer, by, BINDS_AND, true), stmt->width - 1);
    return FORMAT(printer, "__%s(%s, %s, %u)", names[stmt->warp], value, by.text, stmt->width);
}

// Folds the value `w` of each lane `i` into `r`.
static const char *over_lanes(Printer *printer, const Stmt *stmt, const char *value) {
    const char *type = type_text(printer, stmt->value->type), *name = "match";
    const char *first = "0", *step = "r | (unsigned)(w == v) << i";
    if (stmt->warp == WARP_REDUCE) {
        name = op_info(stmt->op)->name;
        first = stmt->op == OP_ADD || stmt->op == OP_XOR ? "0" : "v";
        step = stmt->op == OP_ADD   ? "(unsigned)r + w"
               : stmt->op == OP_AND ? "r & w"
               : stmt->op == OP_OR  ? "r | w"
               : stmt->op == OP_XOR ? "r ^ w"
                                    : FORMAT(printer, "%s(r, w)", name);
    }
    const char *result = type_text(printer, stmt->target->type);
    return printer_call(printer, FORMAT(printer, "warp_%s", name), result,
                        FORMAT(printer,
                               "(%s v) { %s r = %s; for (int i = 0; i < %u; i++) { %s w = __shfl(v, i, 32); "
                               "r = %s; } return r; }",
                               type, result, first,
                               MIN_OF(kernel_block_threads(printer->kernel), (uint32_t)WARP_SIZE), type,
                               step),
                        value);
}

static const char *warp(Printer *printer, const Stmt *stmt) {
    Code value = code_exact(printer, expr_code(printer, stmt->value));
    switch (stmt->warp) {
    case WARP_BALLOT: return ballot(printer, value.text);
    case WARP_ANY: return FORMAT(printer, "%s != 0", ballot(printer, value.text));
    case WARP_ALL:
        return FORMAT(
            printer, "%s == 0",
            ballot(printer, FORMAT(printer, "!%s", code_within(printer, value, BINDS_UNARY, false))));
    case WARP_MATCH:
    case WARP_REDUCE: return over_lanes(printer, stmt, value.text);
    default: return shuffle(printer, stmt, value.text);
    }
}

static const char *prelude(Printer *printer) {
    hip_print_runtime(printer);
    if (printer->may_fuse || printer->results_used[OP_F16_BINARY])
        printer_line(printer, "#pragma clang fp contract(off)");
    return "";
}

static bool has_no_vector_type(const Type *vector) {
    (void)vector;
    return false;
}

static Code struct_literal(Printer *printer, const Type *vector, const Code *lanes) {
    const char *list = lanes_text(printer, lanes, vector->count, code_exact);
    return code_of(FORMAT(printer, "%s{%s}", type_text(printer, vector), list), BINDS_POSTFIX, vector);
}

// All other words are CUDA's.
static void fit(Printer *printer, Dialect *dialect) {
    *dialect = dialect_cuda;
    dialect->has = dialect_hip.has;
    dialect->alignment[0] = "alignas(";
    dialect->texture_param = "hipTextureObject_t tex";
    dialect->asm_constraints = "vvvvv";
    dialect->trap = "__builtin_trap();";
    dialect->warp = warp;
    dialect->prelude = prelude;
    // HIP 5.2's vectors have an assignment of their own, so a union that holds one has none.
    LIST_EACH(record, &printer->kernel->records) {
        if ((*record)->kind == TYPE_UNION) {
            dialect->has_vector_type = has_no_vector_type;
            dialect->vector = struct_literal;
        }
    }
}

const Dialect dialect_hip = {
    .has = HAS_ASM | HAS_WARPS | HAS_WIDE_ATOMICS | HAS_VIEWS | HAS_JUMPS_INTO_BLOCKS | HAS_CXX | HAS_PACKED |
           HAS_FREE_NEGATION | HAS_TRAPS | HAS_PRINTF | HAS_FETCH | HAS_BARRIER_VOTES | HAS_INT128,
    .spellings = IN_HIP,
    .fit = fit,
};
