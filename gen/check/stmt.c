// The rules of statements.
#include "gen/check/checker.h"

typedef struct {
    unsigned depth;
    bool can_break, can_continue;
    const Stmt *in_switch; // the switch whose own body this is
} Nesting;

enum { TARGET = 1, VALUE = 2, ARGS = 4, BODY = 8, OTHER = 16, CALLEE = 32 };

static const struct {
    const char *name;
    unsigned needs, allows;
} shapes[] = {
    [STMT_ASSIGN] = {"an assignment", TARGET | VALUE, 0},
    [STMT_IF] = {"an if", VALUE, BODY | OTHER},
    [STMT_LOOP] = {"a loop", VALUE, BODY | OTHER},
    [STMT_SWITCH] = {"a switch", VALUE | BODY, 0},
    [STMT_CASE] = {"a case", 0, 0},
    [STMT_BREAK] = {"a break", 0, 0},
    [STMT_CONTINUE] = {"a continue", 0, 0},
    [STMT_RETURN] = {"a return", 0, VALUE},
    [STMT_GOTO] = {"a goto", 0, 0},
    [STMT_LABEL] = {"a label", 0, 0},
    [STMT_CALL] = {"a call", CALLEE, TARGET | ARGS},
    [STMT_BARRIER] = {"a barrier", 0, TARGET | VALUE},
    [STMT_ATOMIC] = {"an atomic", TARGET | VALUE, 0},
    [STMT_WARP] = {"a warp operation", TARGET | VALUE, ARGS},
    [STMT_WARP_SYNC] = {"a warp's barrier", 0, VALUE},
    [STMT_FETCH] = {"a fetch", VALUE | ARGS, TARGET},
    [STMT_INSTRUCTION] = {"an instruction", 0, TARGET | ARGS},
    [STMT_TRAP] = {"a trap", 0, VALUE},
    [STMT_PRINT] = {"a printf", 0, ARGS},
};

static bool check_shape(Checker *checker, const Stmt *stmt) {
    static const char *const parts[] = {"target", "value", "operand list", "body", "second block", "callee"};
    RULE(checker, stmt->kind < COUNT_OF(shapes), "a statement is of no known kind");
    const bool has[] = {stmt->target,     stmt->value,       stmt->args.count,
                        stmt->body.count, stmt->other.count, stmt->callee};
    unsigned needs = shapes[stmt->kind].needs, allows = needs | shapes[stmt->kind].allows;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        RULE(checker, has[i] || !(needs >> i & 1), "%s lacks its %s", shapes[stmt->kind].name, parts[i]);
        RULE(checker, !has[i] || allows >> i & 1, "%s cannot have a %s", shapes[stmt->kind].name, parts[i]);
    }
    if ((stmt->target && !check_expr(checker, stmt->target, 0)) ||
        (stmt->value && !check_expr(checker, stmt->value, 0)))
        return false;
    LIST_EACH(arg, &stmt->args) {
        if (!check_expr(checker, *arg, 0))
            return false;
    }
    return true;
}

static bool check_target(Checker *checker, const Expr *target, const Type *value) {
    RULE(checker, type_equal(target->type, value), "a value is stored to a place of another type");
    RULE(checker, value->kind != TYPE_ARRAY, "a whole array is assigned");
    if (target->kind == EXPR_SWIZZLE) {
        uint32_t seen = 0;
        for (uint32_t i = 0; i < target->type->count; seen |= 1u << target->lanes[i++])
            RULE(checker, !(seen >> target->lanes[i] & 1), "a swizzle that is stored to repeats a lane");
        target = target->args.items[0];
        RULE(checker, target->kind != EXPR_SPAN, "the lanes of a span cannot be stored to");
    }
    RULE(checker, expr_is_place(target), "the target of a store is not a place");
    RULE(checker, !place_is_const(checker->kernel, target),
         "a store goes to `in`, to constant memory or through a const pointer");
    RULE(checker, !target->var || !target->var->is_reference, "a reference parameter is assigned");
    return true;
}

static bool check_result(Checker *checker, const Stmt *stmt, const Type *result) {
    RULE(checker, stmt->target->kind == EXPR_VAR && stmt->target->var->space == SPACE_PRIVATE,
         "the result of %s goes to a private variable", shapes[stmt->kind].name);
    return check_target(checker, stmt->target, result);
}

static bool check_call(Checker *checker, const Stmt *stmt) {
    size_t at = 0;
    while (at < checker->helper_count && checker->kernel->helpers.items[at] != stmt->callee)
        at++;
    RULE(checker, at < checker->helper_count, "a callee is not a helper that comes before its caller");
    const VarList *params = &stmt->callee->params;
    RULE(checker, stmt->args.count == params->count, "f%zu takes %zu arguments, not %zu", at, params->count,
         stmt->args.count);
    for (size_t i = 0; i < params->count; i++)
        RULE(checker, type_equal(stmt->args.items[i]->type, params->items[i]->type),
             "argument %zu of f%zu has the wrong type", i + 1, at);
    RULE(checker, !stmt->target || stmt->callee->result, "f%zu has no result to store", at);
    return !stmt->target || check_result(checker, stmt, stmt->callee->result);
}

static bool is_arithmetic_fold(OpId op) {
    return op == OP_ADD || op == OP_MIN || op == OP_MAX;
}

static bool is_bitwise_fold(OpId op) {
    return op == OP_AND || op == OP_OR || op == OP_XOR;
}

static bool check_atomic(Checker *checker, const Stmt *stmt) {
    const Type *type = stmt->value->type;
    if (!check_target(checker, stmt->target, type))
        return false;
    Space space = place_space(stmt->target);
    RULE(checker, place_is_addressable(stmt->target) && (space == SPACE_SHARED || space == SPACE_GLOBAL),
         "an atomic needs a place in shared or global memory whose address can be taken");
    RULE(checker,
         is_arithmetic_fold(stmt->op) ||
             (!stmt->by_subgroup && (is_bitwise_fold(stmt->op) || stmt->op == OP_SUB)),
         "an atomic is add, min or max, or without a sub-group also sub, and, or or xor");
    RULE(checker,
         type_is(type, SCALAR_I32) || type_is(type, SCALAR_U32) ||
             (type_is(type, SCALAR_U64) && stmt->op != OP_SUB),
         "an atomic works on i32 or u32, or but for sub on u64");
    return true;
}

static bool check_fetch_op(Checker *checker, const Stmt *stmt) {
    bool is_wide = type_is(stmt->value->type, SCALAR_U64);
    bool is_fold = is_arithmetic_fold(stmt->op) || is_bitwise_fold(stmt->op);
    switch (stmt->fetch) {
    case FETCH_OP:
        RULE(checker, is_fold || (stmt->op == OP_SUB && !is_wide),
             "a fetch is add, min, max, and, or or xor, or on 32 bits sub");
        return true;
    case FETCH_LOOP:
        RULE(checker, is_fold || stmt->op == OP_SUB || stmt->op == OP_MUL,
             "a fetch by a loop is add, sub, mul, min, max, and, or or xor");
        return true;
    case FETCH_BY_WARP:
        RULE(checker, is_fold && !is_wide && !stmt->target,
             "a fetch by a warp is add, min, max, and, or or xor on 32 bits, and has no result");
        return true;
    case FETCH_EXCHANGE:
    case FETCH_COMPARE: return true;
    default: return FAIL(checker->error, "a fetch is of no known kind");
    }
}

static bool check_fetch(Checker *checker, const Stmt *stmt) {
    const Type *type = stmt->value->type, *pointer = stmt->args.items[0]->type;
    RULE(checker, type_is(type, SCALAR_I32) || type_is(type, SCALAR_U32) || type_is(type, SCALAR_U64),
         "a fetch works on i32, u32 or u64");
    RULE(checker,
         pointer->kind == TYPE_POINTER && pointer->element == type && !pointer->is_const &&
             (pointer->space == SPACE_SHARED || pointer->space == SPACE_GLOBAL),
         "a fetch needs a pointer to its value's type, in shared or global memory and not const");
    RULE(checker,
         stmt->fetch == FETCH_COMPARE ? stmt->args.count == 2 && stmt->args.items[1]->type == type
                                      : stmt->args.count == 1,
         "a compare-and-swap has an expected value of its type, and other fetches none");
    if (!check_fetch_op(checker, stmt))
        return false;
    if (!stmt->target || place_space(stmt->target) == SPACE_PRIVATE)
        return !stmt->target || check_result(checker, stmt, type);
    RULE(checker, place_space(stmt->target) == pointer->space && place_is_addressable(stmt->target),
         "a tally is a place in its fetch's space whose address can be taken");
    return check_target(checker, stmt->target, type);
}

static bool check_algorithm(Checker *checker, const Stmt *stmt) {
    const Type *type = stmt->value->type;
    RULE(checker, stmt->algorithm < GROUP_ALGORITHM_COUNT && stmt->target && !stmt->fences_global,
         "a group algorithm is unknown, has no result, or orders memory");
    RULE(checker, stmt->algorithm < GROUP_ANY ? type_is_integer(type) : type_is(type, SCALAR_I32),
         "a group's any, all and none take an i32, and its other algorithms an integer");
    bool wraps = !scalar_is_signed(type->scalar) &&
                 (stmt->op == OP_ADD || (stmt->op == OP_MUL && scalar_bits(type->scalar) >= 32));
    RULE(checker,
         stmt->algorithm >= GROUP_BROADCAST || wraps || stmt->op == OP_MIN || stmt->op == OP_MAX ||
             is_bitwise_fold(stmt->op),
         "a group combines by min, max, and, or or xor; by add on an unsigned type; or by mul on u32 or u64");
    RULE(checker, stmt->bits < MAX_BLOCK_THREADS, "a broadcast names a thread past any group");
    return check_result(checker, stmt, type);
}

static bool check_barrier(Checker *checker, const Stmt *stmt) {
    if (stmt_is_algorithm(stmt))
        return check_algorithm(checker, stmt);
    if (!stmt->value && !stmt->target)
        return true;
    RULE(checker,
         stmt->value && stmt->target && type_is(stmt->value->type, SCALAR_I32) &&
             (stmt->op == OP_ADD || stmt->op == OP_AND || stmt->op == OP_OR),
         "a barrier's vote is add, and or or on an i32, and has a result");
    return check_result(checker, stmt, stmt->value->type);
}

static bool check_print(Checker *checker, const Stmt *stmt) {
    RULE(checker, stmt->args.count <= MAX_PARAMS, "a printf has more than %d operands", MAX_PARAMS);
    LIST_EACH(arg, &stmt->args)
        RULE(checker, type_is_integer((*arg)->type), "an operand of a printf is not an integer");
    return true;
}

static bool check_lanes(Checker *checker, const Stmt *stmt) {
    uint32_t threads = kernel_block_threads(checker->kernel);
    const Expr *mask = stmt_warp_mask(stmt);
    RULE(checker, threads <= WARP_SIZE || threads % WARP_SIZE == 0,
         "warp operations need a group of at most 32 threads, or of a multiple of 32");
    RULE(checker, !mask || type_is(mask->type, SCALAR_U32), "a warp's mask is not a u32");
    return true;
}

static bool check_warp(Checker *checker, const Stmt *stmt) {
    const Type *type = stmt->value->type;
    bool is_wide = type->kind == TYPE_SCALAR && scalar_bits(type->scalar) >= 32;
    RULE(checker, stmt->warp < WARP_KIND_COUNT, "a warp operation is unknown");
    RULE(checker, stmt->args.count - (stmt_warp_mask(stmt) != NULL) == (stmt->warp <= WARP_SHUFFLE_XOR),
         "a shuffle names one lane, and other warp operations none");
    switch (stmt->warp) {
    case WARP_BALLOT:
    case WARP_ANY:
    case WARP_ALL:
        RULE(checker, type_is(type, SCALAR_I32), "a vote takes an i32");
        return check_result(checker, stmt, stmt->warp == WARP_BALLOT ? type_scalar(SCALAR_U32) : type);
    case WARP_MATCH:
        RULE(checker, is_wide && type_is_integer(type), "a match takes an integer of 32 or 64 bits");
        return check_result(checker, stmt, type_scalar(SCALAR_U32));
    case WARP_REDUCE:
        RULE(checker,
             type_is(type, SCALAR_U32) ? is_arithmetic_fold(stmt->op) || is_bitwise_fold(stmt->op)
                                       : type_is(type, SCALAR_I32) && is_arithmetic_fold(stmt->op),
             "a warp reduction is add, min or max on i32 or u32, or and, or or xor on u32");
        return check_result(checker, stmt, type);
    default:
        RULE(checker, is_wide && type_is(stmt->args.items[0]->type, SCALAR_U32),
             "a shuffle takes a scalar of 32 or 64 bits, and a u32 lane");
        RULE(checker, stmt->width >= 2 && stmt->width <= WARP_SIZE && !(stmt->width & (stmt->width - 1)),
             "a shuffle's width is a power of two from 2 to 32");
        return check_result(checker, stmt, type);
    }
}

// C promises this many, and it keeps the searches for a repeat short.
enum { MAX_CASES = 1023, MAX_LABELS = 1023 };

static bool check_case(Checker *checker, const Stmt *stmt, const Stmt *owner) {
    RULE(checker, owner, "a case is not directly in a switch");
    RULE(checker, stmt->is_default || stmt->bits == scalar_wrap(owner->value->type->scalar, stmt->bits),
         "a case does not fit its switch's type");
    size_t earlier = 0;
    for (Stmt *const *each = owner->body.items; *each != stmt; each++) {
        if ((*each)->kind != STMT_CASE)
            continue;
        RULE(checker, ++earlier < MAX_CASES, "a switch has more than %d cases", MAX_CASES);
        RULE(checker,
             (*each)->is_default != stmt->is_default || (!stmt->is_default && (*each)->bits != stmt->bits),
             "a switch repeats a case");
    }
    return true;
}

static bool check_label(Checker *checker, const Stmt *stmt) {
    RULE(checker, checker->labels.count < MAX_LABELS, "a function has more than %d labels", MAX_LABELS);
    LIST_EACH(label, &checker->labels)
        RULE(checker, *label != stmt->label, "the label L%u is repeated", stmt->label);
    LIST_PUSH(&checker->arena, &checker->labels, stmt->label);
    size_t kept = 0;
    LIST_EACH(jump, &checker->open_gotos) {
        if ((*jump)->label != stmt->label)
            checker->open_gotos.items[kept++] = *jump;
    }
    checker->open_gotos.count = kept;
    return true;
}

static bool check_block(Checker *checker, const Block *block, Nesting nesting);

static bool check_loop(Checker *checker, const Stmt *stmt, Nesting inner) {
    RULE(checker, type_is_integer(stmt->value->type), "a loop's condition is not an integer");
    RULE(checker, !stmt->tests_last || !stmt->other.count, "a do-while has steps");
    LIST_EACH(step, &stmt->other)
        RULE(checker, *step && (*step)->kind == STMT_ASSIGN, "a loop's step is not an assignment");
    inner.can_break = inner.can_continue = true;
    return check_block(checker, &stmt->other, inner) && check_block(checker, &stmt->body, inner);
}

static bool check_switch(Checker *checker, const Stmt *stmt, Nesting inner) {
    RULE(checker, type_is(stmt->value->type, SCALAR_I32) || type_is(stmt->value->type, SCALAR_U32),
         "a switch is not on an i32 or a u32");
    RULE(checker, stmt->body.items[0] && stmt->body.items[0]->kind == STMT_CASE,
         "a switch does not start with a case");
    inner.can_break = true;
    inner.in_switch = stmt;
    return check_block(checker, &stmt->body, inner);
}

static bool check_stmt(Checker *checker, const Stmt *stmt, Nesting nesting) {
    const Type *result = checker->function->result;
    Nesting inner = {nesting.depth + 1, nesting.can_break, nesting.can_continue, NULL};
    switch (stmt->kind) {
    case STMT_ASSIGN:
        RULE(checker, stmt->embedding < EMBED_COUNT, "an assignment is embedded in the next in no known way");
        RULE(checker, !stmt->by_memcpy || (type_is_record(stmt->value->type) && expr_is_place(stmt->value)),
             "memcpy copies only a record in memory");
        return check_target(checker, stmt->target, stmt->value->type);
    case STMT_IF:
        RULE(checker, type_is_integer(stmt->value->type), "an if's condition is not an integer");
        return check_block(checker, &stmt->body, inner) && check_block(checker, &stmt->other, inner);
    case STMT_LOOP: return check_loop(checker, stmt, inner);
    case STMT_SWITCH: return check_switch(checker, stmt, inner);
    case STMT_CASE: return check_case(checker, stmt, nesting.in_switch);
    case STMT_BREAK:
        return nesting.can_break || FAIL(checker->error, "a break is outside any loop or switch");
    case STMT_CONTINUE: return nesting.can_continue || FAIL(checker->error, "a continue is outside any loop");
    case STMT_RETURN:
        RULE(checker, stmt->value ? result && type_equal(stmt->value->type, result) : !result,
             "a return does not match its function's result");
        return true;
    case STMT_GOTO: LIST_PUSH(&checker->arena, &checker->open_gotos, stmt); return true;
    case STMT_LABEL: return check_label(checker, stmt);
    case STMT_CALL: return check_call(checker, stmt);
    case STMT_BARRIER: return check_barrier(checker, stmt);
    case STMT_ATOMIC: return check_atomic(checker, stmt);
    case STMT_WARP: return check_lanes(checker, stmt) && check_warp(checker, stmt);
    case STMT_WARP_SYNC: return check_lanes(checker, stmt);
    case STMT_FETCH: return check_fetch(checker, stmt);
    case STMT_TRAP:
        RULE(checker, !stmt->value || type_is_integer(stmt->value->type),
             "an assertion is not of an integer");
        return true;
    case STMT_PRINT: return check_print(checker, stmt);
    case STMT_INSTRUCTION: return check_instruction(checker, stmt);
    }
    UNREACHABLE();
}

static bool check_block(Checker *checker, const Block *block, Nesting nesting) {
    LIST_EACH(stmt, block) {
        RULE(checker, *stmt, "a statement is missing");
        checker->culprit = *stmt;
        RULE(checker, nesting.depth < MAX_STMT_DEPTH, "statements nest more than %d deep", MAX_STMT_DEPTH);
        if (!check_node(checker, *stmt) || !check_shape(checker, *stmt) ||
            !check_stmt(checker, *stmt, nesting))
            return false;
    }
    return true;
}

bool check_body(Checker *checker, const Function *function) {
    checker->labels.count = 0;
    if (!check_block(checker, &function->body, (Nesting){0}))
        return false;
    checker->culprit = checker->open_gotos.count ? checker->open_gotos.items[0] : NULL;
    RULE(checker, !checker->culprit, "a goto has no label L%u after it in its function",
         checker->culprit->label);
    return true;
}
