// Barriers and warp operations.
#include "gen/ptx/writer.h"

void asm_barrier(Writer *writer, const Stmt *stmt) {
    // Only from sm_70 on may a barrier be without `.aligned`, which `bar` implies.
    bool is_unaligned = has_style(writer, STYLE_ORDERED);
    writer->needs |= is_unaligned ? CAPABILITY_SM70 : 0;
    const char *opcode = is_unaligned ? "barrier" : "bar";
    // Another barrier, with a count of its threads, which must be whole warps.
    uint32_t threads = kernel_block_threads(writer->kernel);
    const char *which = has_style(writer, STYLE_ROUNDABOUT) && threads % WARP_SIZE == 0
                            ? TEXT(writer, "1, %u", threads)
                            : "0";
    if (!stmt->value) {
        asm_emit(writer, "%s.sync %s", opcode, which);
        return;
    }
    const char *holds = asm_condition(writer, stmt->value), *result = asm_temporary(writer, 32);
    if (stmt->op == OP_ADD) {
        asm_emit(writer, "%s.red.popc.u32 %s, %s, %s", opcode, result, which, holds);
    } else {
        const char *vote = asm_temporary(writer, PREDICATE_BITS);
        asm_emit(writer, "%s.red.%s.pred %s, %s, %s", opcode, op_info(stmt->op)->name, vote, which, holds);
        asm_emit(writer, "selp.s32 %s, 1, 0, %s", result, vote);
    }
    asm_put(writer, stmt->target, &(Operand){.text = result});
}

static void shuffle(Writer *writer, const Stmt *stmt, const char *result, const char *mask) {
    static const char *const modes[] = {"idx", "up", "down", "bfly"};
    Scalar scalar = stmt->value->type->scalar;
    const char *value = asm_held(writer, scalar, asm_scalar(writer, stmt->value, NULL));
    const char *lane = asm_scalar(writer, stmt->args.items[0], NULL).text;
    unsigned segment = (WARP_SIZE - stmt->width) << 8 | (stmt->warp == WARP_SHUFFLE_UP ? 0 : WARP_SIZE - 1);
    const char *opcode = TEXT(writer, "shfl.sync.%s.b32", modes[stmt->warp]);
    const char *limits = TEXT(writer, "0x%x", segment);
    if (has_style(writer, STYLE_ROUNDABOUT)) {
        limits = asm_temporary(writer, 32);
        asm_emit(writer, "selp.b32 %s, 0x%x, 0, %s", limits, segment, asm_always(writer));
    }
    const char *rest = TEXT(writer, "%s, %s, %s", lane, limits, mask);
    if (scalar_bits(scalar) == 32 && has_style(writer, STYLE_PREDICATED)) {
        const char *taken = asm_temporary(writer, 32), *in_range = asm_temporary(writer, PREDICATE_BITS);
        asm_emit(writer, "%s %s|%s, %s, %s", opcode, taken, in_range, value, rest);
        asm_emit(writer, "selp.b32 %s, %s, %s, %s", result, taken, value, in_range);
        return;
    }
    if (scalar_bits(scalar) == 32) {
        asm_emit(writer, "%s %s, %s, %s", opcode, result, value, rest);
        return;
    }
    const char *low = asm_temporary(writer, 32), *high = asm_temporary(writer, 32);
    asm_emit(writer, "mov.b64 {%s, %s}, %s", low, high, value);
    asm_emit(writer, "%s %s, %s, %s", opcode, low, low, rest);
    asm_emit(writer, "%s %s, %s, %s", opcode, high, high, rest);
    asm_emit(writer, "mov.b64 %s, {%s, %s}", result, low, high);
}

// A ballot joins the lanes' own bits. The other votes ask whether all lanes agree with this one.
static void vote_roundabout(Writer *writer, const Stmt *stmt, const char *result, const char *mask) {
    const char *holds = asm_condition(writer, stmt->value), *word = asm_temporary(writer, 32);
    const char *agree = asm_temporary(writer, PREDICATE_BITS);
    writer->needs |= CAPABILITY_WARP_REDUCE;
    if (stmt->warp == WARP_BALLOT) {
        asm_emit(writer, "mov.u32 %s, %%lanemask_eq", word);
        asm_emit(writer, "selp.b32 %s, %s, 0, %s", word, word, holds);
        asm_emit(writer, "redux.sync.or.b32 %s, %s, %s", result, word, mask);
        return;
    }
    asm_emit(writer, "selp.s32 %s, 1, 0, %s", word, holds);
    if (has_style(writer, STYLE_INVERTED))
        asm_emit(writer, "match.all.sync.b32 %s|%s, %s, %s", asm_temporary(writer, 32), agree, word, mask);
    else
        asm_emit(writer, "vote.sync.uni.pred %s, %s, %s", agree, holds, mask);
    asm_emit(writer, "selp.s32 %s, %s, %d, %s", result, word, stmt->warp == WARP_ANY, agree);
}

void asm_warp(Writer *writer, const Stmt *stmt) {
    uint32_t threads = kernel_block_threads(writer->kernel);
    const char *mask = stmt_warp_mask(stmt)
                           ? asm_scalar(writer, stmt_warp_mask(stmt), NULL).text
                           : TEXT(writer, "0x%llx", (1ULL << MIN_OF(threads, WARP_SIZE)) - 1);
    if (stmt->kind == STMT_WARP_SYNC) {
        asm_emit(writer, "bar.warp.sync %s", mask);
        return;
    }
    Scalar scalar = stmt->value->type->scalar;
    const char *result = asm_destination(writer, asm_register_of(writer, stmt->target),
                                         scalar_bits(stmt->target->type->scalar));
    if (stmt->warp <= WARP_SHUFFLE_XOR) {
        shuffle(writer, stmt, result, mask);
    } else if (stmt->warp <= WARP_ALL && has_style(writer, STYLE_ROUNDABOUT)) {
        vote_roundabout(writer, stmt, result, mask);
    } else if (stmt->warp == WARP_BALLOT) {
        // The manual does not say what it shows of active lanes outside the mask.
        const char *lanes = stmt_warp_mask(stmt) ? asm_temporary(writer, 32) : result;
        asm_emit(writer, "vote.sync.ballot.b32 %s, %s, %s", lanes, asm_condition(writer, stmt->value), mask);
        if (lanes != result)
            asm_emit(writer, "and.b32 %s, %s, %s", result, lanes, mask);
    } else if (stmt->warp == WARP_ANY || stmt->warp == WARP_ALL) {
        const char *holds = asm_condition(writer, stmt->value), *vote = asm_temporary(writer, PREDICATE_BITS);
        bool inverts = has_style(writer, STYLE_INVERTED);
        asm_emit(writer, "vote.sync.%s.pred %s, %s%s, %s",
                 (stmt->warp == WARP_ANY) != inverts ? "any" : "all", vote, inverts ? "!" : "", holds, mask);
        asm_emit(writer, "selp.s32 %s, %d, %d, %s", result, !inverts, inverts, vote);
    } else {
        bool matches = stmt->warp == WARP_MATCH;
        writer->needs |= matches ? CAPABILITY_WARP_MATCH : CAPABILITY_WARP_REDUCE;
        const char *opcode = matches ? TEXT(writer, "match.any.sync.b%u", scalar_bits(scalar))
                                     : TEXT(writer, "redux.sync.%s", asm_fold(writer, stmt->op, scalar));
        asm_emit(writer, "%s %s, %s, %s", opcode, result, asm_scalar(writer, stmt->value, NULL).text, mask);
    }
    asm_put(writer, stmt->target, &(Operand){.text = result});
}
