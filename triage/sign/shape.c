#include "triage/sign/shape.h"

#include "gen/ops/tensor.h"
#include "gen/text/words.h"
#include "util/text.h"

enum { MAX_VARIABLE_HOPS = 3 };

// ---- Facts ----

const FactInfo *fact_info(Fact fact) {
    static const FactInfo facts[FACT_COUNT] = {
        [FACT_ENDLESS] = {"endless", "an endless loop that is never entered", FEATURE_ENDLESS},
        [FACT_TRAP] = {"trap", "a trap that is never reached", FEATURE_TRAP},
        [FACT_PRINTF] = {"printf", "a printf that is never reached", FEATURE_PRINTF},
        [FACT_INSTRUCTION] = {"instruction", "a matrix or asynchronous instruction", FEATURE_MATRIX},
        [FACT_VOTE] = {"vote", "a barrier that votes", FEATURE_VOTE},
        [FACT_RETURN_WITH_BARRIER] = {"return-with-barrier", "an early return in a kernel with barriers",
                                      FEATURE_RETURN},
        [FACT_GOTO_WITH_BARRIER] = {"goto-with-barrier", "a goto in a kernel with barriers", FEATURE_GOTO},
        [FACT_BARRIER_IN_LOOP] = {"barrier-in-loop", "a barrier in a loop", FEATURE_BARRIER},
        [FACT_BARRIER_IN_BRANCH] = {"barrier-in-branch", "a barrier in a branch", FEATURE_BARRIER},
        [FACT_BARRIER_IN_HELPER] = {"barrier-in-helper", "a barrier in a called function", FEATURE_CALL},
        [FACT_LOOP_WITH_BARRIER] = {"loop-with-barrier", "a loop beside a barrier", FEATURE_BARRIER},
        [FACT_BRANCH_WITH_BARRIER] = {"branch-with-barrier", "a branch beside a barrier", FEATURE_BARRIER},
        [FACT_BARRIER] = {"barrier", "a value that crosses a barrier", FEATURE_BARRIER},
        [FACT_MASK] = {"mask", "a warp's mask", FEATURE_MASK},
        [FACT_WARP] = {"warp", "a warp operation", FEATURE_WARP},
        [FACT_ATOMIC] = {"atomic", "an atomic", FEATURE_ATOMIC},
        [FACT_TEXTURE] = {"texture", "a texture read", FEATURE_TEXTURE},
        [FACT_PUN] = {"pun", "a union or a cast pointer", FEATURE_PUN},
        [FACT_STRUCT_COPY] = {"struct-copy", "a struct copy", FEATURE_STRUCT},
        [FACT_CALL] = {"call", "a call", FEATURE_CALL},
        [FACT_SHARED] = {"shared", "shared memory", FEATURE_SHARED},
        [FACT_CONSTANT] = {"constant", "constant memory", FEATURE_CONSTANT},
        [FACT_VOLATILE] = {"volatile", "a volatile variable", FEATURE_VOLATILE},
        [FACT_SPAN] = {"span", "a vector load or store", FEATURE_VECTOR},
        [FACT_BOOL] = {"bool", "a bool", FEATURE_BOOL},
        [FACT_GOTO] = {"goto", "a goto", FEATURE_GOTO},
        [FACT_SWITCH] = {"switch", "a switch", FEATURE_SWITCH},
        [FACT_LOOP] = {"loop", "a loop", FEATURE_LOOP},
        [FACT_ARRAY] = {"array", "a private array", FEATURE_ARRAY},
        [FACT_VECTOR] = {"vector", "a vector", FEATURE_VECTOR},
        [FACT_BRANCH] = {"branch", "a branch", FEATURE_BRANCH},
    };
    return &facts[fact];
}

static FactSet fact_if(Fact fact, bool holds) {
    return (FactSet)holds << fact;
}

static bool reaches_barrier(const Survey *survey, size_t node) {
    for (size_t i = node; i < survey->nodes.items[node].end; i++) {
        const Node *inside = &survey->nodes.items[i];
        if (inside->expr)
            continue;
        if (inside->stmt->kind == STMT_BARRIER)
            return true;
        const Block *callee = inside->stmt->callee ? &inside->stmt->callee->body : &(Block){0};
        LIST_EACH(stmt, callee) {
            if (reaches_barrier(survey, survey_find(survey, *stmt)))
                return true;
        }
    }
    return false;
}

static FactSet facts_of_stmt(const Survey *survey, size_t number, bool barriers) {
    const Node *node = &survey->nodes.items[number];
    const Stmt *stmt = node->stmt;
    bool around = barriers && reaches_barrier(survey, number);
    switch (stmt->kind) {
    case STMT_ASSIGN:
        return fact_if(FACT_STRUCT_COPY, type_is_record(stmt->target->type) && expr_is_place(stmt->value));
    case STMT_IF:
    case STMT_SWITCH:
        return fact_if(stmt->kind == STMT_IF ? FACT_BRANCH : FACT_SWITCH, true) |
               fact_if(FACT_BRANCH_WITH_BARRIER, barriers) | fact_if(FACT_BARRIER_IN_BRANCH, around);
    case STMT_LOOP:
        if (stmt_is_endless(stmt))
            return fact_if(FACT_ENDLESS, true);
        return fact_if(FACT_LOOP, true) | fact_if(FACT_LOOP_WITH_BARRIER, barriers) |
               fact_if(FACT_BARRIER_IN_LOOP, around);
    case STMT_RETURN: return fact_if(FACT_RETURN_WITH_BARRIER, barriers && node->parent != NO_NODE);
    case STMT_GOTO: return fact_if(FACT_GOTO, true) | fact_if(FACT_GOTO_WITH_BARRIER, barriers);
    case STMT_CALL: return fact_if(FACT_CALL, true) | fact_if(FACT_BARRIER_IN_HELPER, around);
    case STMT_BARRIER: return fact_if(FACT_BARRIER, true) | fact_if(FACT_VOTE, stmt->value);
    case STMT_ATOMIC:
    case STMT_FETCH: return fact_if(FACT_ATOMIC, true);
    case STMT_WARP:
    case STMT_WARP_SYNC: return fact_if(FACT_WARP, true) | fact_if(FACT_MASK, stmt_warp_mask(stmt));
    case STMT_INSTRUCTION: return fact_if(FACT_INSTRUCTION, true);
    case STMT_TRAP: return fact_if(FACT_TRAP, true);
    case STMT_PRINT: return fact_if(FACT_PRINTF, true);
    default: return 0;
    }
}

FactSet facts_of_node(const Survey *survey, size_t node, bool kernel_has_barrier) {
    const Expr *expr = survey->nodes.items[node].expr;
    if (!expr)
        return facts_of_stmt(survey, node, kernel_has_barrier);
    const Var *var = expr->var;
    return fact_if(FACT_TEXTURE, expr->kind == EXPR_TEXTURE) | fact_if(FACT_SPAN, expr->kind == EXPR_SPAN) |
           fact_if(FACT_PUN, expr->kind == EXPR_VIEW || expr->type->kind == TYPE_UNION) |
           fact_if(FACT_VECTOR, expr->type->kind == TYPE_VECTOR) |
           fact_if(FACT_ARRAY, expr->type->kind == TYPE_ARRAY && place_space(expr) == SPACE_PRIVATE) |
           fact_if(FACT_SHARED, var && var->space == SPACE_SHARED) |
           fact_if(FACT_CONSTANT, var && var->space == SPACE_CONSTANT) |
           fact_if(FACT_BOOL, var && var->style == VAR_BOOL) |
           fact_if(FACT_VOLATILE, var && var->is_volatile);
}

FactSet facts_of(const Survey *survey) {
    bool barriers = false;
    LIST_EACH(node, &survey->nodes)
        barriers |= node->stmt->kind == STMT_BARRIER;
    FactSet facts = 0;
    for (size_t i = 0; i < survey->nodes.count; i++)
        facts |= facts_of_node(survey, i, barriers);
    return facts;
}

// Among threads, control flow is the whole story. A lone thread's barrier only keeps memory from being
// optimised away.
FactSet facts_that_matter(const Survey *survey) {
    FactSet facts = facts_of(survey), of_barriers = (2u << FACT_BARRIER) - 1;
    if (facts & ((1u << FACT_RETURN_WITH_BARRIER) - 1))
        return facts & -facts;
    // An atomic's total cannot be read without a plain barrier, so that says nothing.
    FactSet telling = facts >> FACT_ATOMIC & 1 ? (1u << FACT_LOOP_WITH_BARRIER) - 1 : of_barriers;
    if (facts & telling && kernel_block_threads(survey->kernel) > 1)
        return facts & -facts;
    facts &= ~of_barriers;
    FactSet first = facts & -facts;
    if (first == 1u << FACT_MASK)
        return first | 1u << FACT_WARP;
    return first == 1u << FACT_PUN ? facts & (first | 1u << FACT_SHARED) : first;
}

// ---- Values ----

static const char *width_name(Scalar scalar) {
    static const char *const names[SCALAR_COUNT] = {"8",  "8",  "16", "16",  "32",
                                                    "32", "64", "64", "f32", "f64"};
    return names[scalar];
}

const char *shape_of_operation(Arena *arena, const Expr *expr) {
    if (expr->kind != EXPR_OP)
        return NULL;
    Scalar from = expr_operand_type(expr)->scalar, to = expr->type->scalar;
    const char *name = op_info(expr->op)->name;
    if (expr->op != OP_CONVERT && expr->op != OP_BITCAST)
        return arena_format(arena, "%s.%s", name, width_name(from));
    if (scalar_is_float(from) || scalar_is_float(to))
        return arena_format(arena, "%s.%s.%s", name, width_name(to), width_name(from));
    if (scalar_bits(to) == scalar_bits(from))
        return NULL;
    return scalar_bits(to) < scalar_bits(from)
               ? arena_format(arena, "trunc.%s", width_name(to))
               : arena_format(arena, "%s.%s", scalar_is_signed(from) ? "sext" : "zext", width_name(from));
}

bool operation_is_filler(const Expr *expr) {
    bool of_integers =
        !scalar_is_float(expr->type->scalar) && !scalar_is_float(expr_operand_type(expr)->scalar);
    return of_integers && !expr->spelling &&
           (expr->op == OP_ADD || expr->op == OP_CONVERT || expr->op == OP_BITCAST);
}

static const char *memory_shape(Arena *arena, const char *access, const Expr *place) {
    static const char *const spaces[] = {"private", "shared", "global", "constant"};
    bool is_pun = false;
    for (const Expr *step = place; step->args.count; step = step->args.items[0])
        is_pun |= step->kind == EXPR_VIEW || step->args.items[0]->type->kind == TYPE_UNION;
    return arena_format(arena, "%s.%s%s", access, spaces[place_space(place)], is_pun ? ".pun" : "");
}

static void add_producers(Arena *arena, const Survey *survey, const Expr *value, int hops,
                          StringList *shapes) {
    const char *operation = shape_of_operation(arena, value);
    if (operation) {
        strings_add(arena, shapes, operation);
    } else if (value->kind == EXPR_CONST || value->kind == EXPR_THREAD || value->kind == EXPR_TEXTURE) {
        strings_add(arena, shapes,
                    value->kind == EXPR_CONST    ? "const"
                    : value->kind == EXPR_THREAD ? "thread"
                                                 : "texture");
    } else if (!expr_is_place(value)) {
        LIST_EACH(arg, &value->args)
            add_producers(arena, survey, *arg, hops, shapes);
    } else if (place_root(value) == survey->kernel->in) {
        strings_add(arena, shapes, "input");
    } else {
        bool is_private = place_space(value) == SPACE_PRIVATE;
        if (value->kind != EXPR_VAR || !is_private)
            strings_add(arena, shapes, memory_shape(arena, "load", value));
        for (size_t i = 0; is_private && hops && i < survey->nodes.count; i++) {
            const Node *node = &survey->nodes.items[i];
            const Stmt *stmt = node->stmt;
            if (node->expr || !stmt->target || place_root(stmt->target) != place_root(value))
                continue;
            if (stmt->kind == STMT_ASSIGN)
                add_producers(arena, survey, stmt->value, hops - 1, shapes);
            else
                strings_add(arena, shapes, shape_of_statement(arena, survey, i));
        }
    }
}

StringList shapes_of_producers(Arena *arena, const Survey *survey, const Expr *value) {
    StringList shapes = {0};
    add_producers(arena, survey, value, MAX_VARIABLE_HOPS, &shapes);
    return shapes;
}

const char *shape_of_consumer(Arena *arena, const Survey *survey, size_t node) {
    size_t number = survey->nodes.items[node].parent;
    const Node *parent = &survey->nodes.items[number];
    const Expr *expr = parent->expr, *target = parent->stmt->target;
    if (expr && expr->kind == EXPR_INDEX)
        return memory_shape(arena, "index", expr);
    if (expr)
        return expr->kind == EXPR_TEXTURE ? "texture"
               : expr->kind == EXPR_BUILD ? "build"
                                          : shape_of_operation(arena, expr);
    if (parent->stmt->kind != STMT_ASSIGN)
        return shape_of_statement(arena, survey, number);
    bool is_variable = target->kind == EXPR_VAR && target->var->space == SPACE_PRIVATE;
    return is_variable || place_root(target) == survey->kernel->out ? NULL
                                                                    : memory_shape(arena, "store", target);
}

const char *shape_of_statement(Arena *arena, const Survey *survey, size_t node) {
    static const char *const kinds[] = {"assign",   "if",     "loop",      "switch", "case", "break",
                                        "continue", "return", "goto",      "label",  "call", "barrier",
                                        "atomic",   "warp",   "warp_sync", "fetch",  "trap", "printf"};
    const Stmt *stmt = survey->nodes.items[node].stmt;
    // The sub-group's part is the rare one, whichever atomic it feeds.
    if (stmt->kind == STMT_ATOMIC && stmt->by_subgroup)
        return "subgroup.reduce";
    if (stmt->kind == STMT_INSTRUCTION)
        return stmt_instruction(stmt)->spelling.name;
    if (stmt_is_endless(stmt))
        return "endless";
    if (stmt_is_algorithm(stmt))
        return arena_format(arena, "group.%s", ir_algorithm_words[stmt->algorithm]);
    bool names_op = stmt->kind == STMT_ATOMIC || (stmt->kind == STMT_FETCH && !stmt->fetch) ||
                    (stmt->kind == STMT_BARRIER && stmt->value);
    const char *detail = stmt->kind == STMT_WARP    ? ir_warp_words[stmt->warp]
                         : names_op                 ? op_info(stmt->op)->name
                         : stmt->kind == STMT_FETCH ? ir_fetch_words[stmt->fetch]
                         : stmt->kind != STMT_BARRIER && reaches_barrier(survey, node) ? "barrier"
                                                                                       : NULL;
    return detail ? arena_format(arena, "%s.%s", kinds[stmt->kind], detail) : kinds[stmt->kind];
}
