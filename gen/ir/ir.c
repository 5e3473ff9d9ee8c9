#include "gen/ir/ir.h"

// The buffer's expressions share its two type objects, so changing those in place retypes them all.
static void reshape(Var *buffer, uint32_t rows, uint32_t columns) {
    ((Type *)buffer->type)->count = rows;
    ((Type *)buffer->type->element)->count = columns;
}

void kernel_resize_input(Kernel *kernel, uint32_t rows, uint32_t columns) {
    uint32_t *words = ARENA_ARRAY(kernel->arena, uint32_t, (size_t)rows * columns);
    size_t old_columns = var_columns(kernel->in);
    for (size_t row = 0; row < MIN_OF(rows, var_rows(kernel->in)); row++)
        memcpy(&words[row * columns], &kernel->input[row * old_columns], 4 * MIN_OF(columns, old_columns));
    kernel->input = words;
    reshape(kernel->in, rows, columns);
}

void kernel_resize_output(Kernel *kernel, uint32_t rows, uint32_t columns) {
    reshape(kernel->out, rows, columns);
}

uint32_t kernel_block_threads(const Kernel *kernel) {
    return kernel->block[0] * kernel->block[1] * kernel->block[2];
}

size_t kernel_shared_bytes(const Kernel *kernel) {
    size_t bytes = 0;
    LIST_EACH(global, &kernel->globals)
        bytes += (*global)->space == SPACE_SHARED ? type_size((*global)->type) : 0;
    return bytes;
}

uint32_t kernel_threads(const Kernel *kernel) {
    return kernel_block_threads(kernel) * kernel->grid[0] * kernel->grid[1] * kernel->grid[2];
}

size_t record_position(const Kernel *kernel, const Type *record) {
    size_t at = 0;
    while (at < kernel->records.count && kernel->records.items[at] != record)
        at++;
    return at;
}

size_t helper_position(const Kernel *kernel, const Function *helper) {
    size_t at = 0;
    while (at < kernel->helpers.count && kernel->helpers.items[at] != helper)
        at++;
    return at;
}

Expr *stmt_warp_mask(const Stmt *stmt) {
    if (stmt->kind == STMT_WARP_SYNC)
        return stmt->value;
    size_t at = stmt->warp <= WARP_SHUFFLE_XOR;
    return at < stmt->args.count ? stmt->args.items[at] : NULL;
}

static bool may_leave(const Block *block) {
    LIST_EACH(each, block) {
        const Stmt *stmt = *each;
        if (stmt->kind == STMT_BREAK || stmt->kind == STMT_RETURN || stmt->kind == STMT_GOTO ||
            may_leave(&stmt->body) || may_leave(&stmt->other))
            return true;
    }
    return false;
}

bool stmt_is_endless(const Stmt *stmt) {
    return stmt->kind == STMT_LOOP && stmt->value->kind == EXPR_CONST && stmt->value->bits &&
           !may_leave(&stmt->body);
}

bool expr_is_place(const Expr *expr) {
    if (expr->kind == EXPR_LANE)
        return expr->args.items[0]->kind != EXPR_SPAN && expr_is_place(expr->args.items[0]);
    return expr->kind >= EXPR_VAR;
}

// The variable or the pointer that the path to a place starts from.
static const Expr *place_start(const Expr *place) {
    while (place->kind > EXPR_VAR || place->kind == EXPR_SWIZZLE)
        place = place->args.items[0];
    return place;
}

bool place_is_indirect(const Expr *place) {
    const Expr *start = place_start(place);
    return start != place && start->type->kind == TYPE_POINTER;
}

Var *place_root(const Expr *place) {
    const Expr *start = place_start(place);
    return start->kind == EXPR_ADDRESS ? place_root(start->args.items[0]) : start->var;
}

Space place_space(const Expr *place) {
    const Expr *start = place_start(place);
    return place_is_indirect(place) ? start->type->space : start->var ? start->var->space : SPACE_PRIVATE;
}

bool place_is_const(const Kernel *kernel, const Expr *place) {
    const Expr *start = place_start(place);
    return place_space(place) == SPACE_CONSTANT ||
           (place_is_indirect(place) ? start->type->is_const : start->var == kernel->in);
}

bool place_is_addressable(const Expr *place) {
    while (place->kind == EXPR_MEMBER || place->kind == EXPR_INDEX) {
        place = place->args.items[0];
        if (place->type->kind == TYPE_UNION)
            return false;
        if (place->type->kind == TYPE_POINTER)
            return true;
    }
    return place->kind == EXPR_VAR && !place->var->is_volatile && place->var->style != VAR_BOOL;
}

const Type *expr_operand_type(const Expr *operation) {
    const char *letters = op_info(operation->op)->operands;
    return operation->args.items[strchr(letters, 'T') - letters]->type;
}

bool expr_arg_is_modes(const Expr *expr, size_t arg) {
    return expr->kind == EXPR_OP && op_info(expr->op)->operands[arg] == 'm';
}

uint64_t expr_modes(const Expr *operation) {
    return op_has_modes(operation->op) ? operation->args.items[operation->args.count - 1]->bits : 0;
}

const Spelling *expr_spelling(const Expr *operation, Language language) {
    return op_spelling(operation->op, operation->spelling, language, expr_operand_type(operation),
                       operation->type, operation->guarded);
}

bool expr_equal(const Expr *a, const Expr *b) {
    if (a->kind != b->kind || a->args.count != b->args.count || a->bits != b->bits || a->var != b->var ||
        a->index != b->index || a->op != b->op || a->spelling != b->spelling || a->guarded != b->guarded ||
        memcmp(a->lanes, b->lanes, sizeof a->lanes) != 0 || !type_equal(a->type, b->type))
        return false;
    for (size_t i = 0; i < a->args.count; i++) {
        if (!expr_equal(a->args.items[i], b->args.items[i]))
            return false;
    }
    return true;
}
