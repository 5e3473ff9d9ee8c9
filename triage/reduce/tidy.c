#include "triage/reduce/tidy.h"

#include "gen/ir/walk.h"
#include "triage/rewrite/draft.h"

// ---- Casts ----

static bool is_integer_cast(const Expr *expr) {
    return expr->kind == EXPR_OP && (expr->op == OP_CONVERT || expr->op == OP_BITCAST) && !expr->spelling &&
           !scalar_is_float(expr->type->scalar) && !scalar_is_float(expr->args.items[0]->type->scalar);
}

// Whether `from` converted to `to` is the same with and without a stop at `via`.
static bool stop_is_needless(Scalar from, Scalar via, Scalar to) {
    return scalar_bits(via) >= scalar_bits(to) ||
           (scalar_bits(via) > scalar_bits(from) && (scalar_is_signed(via) || !scalar_is_signed(from)));
}

static Expr *without_casts(Kernel *kernel, Expr *cast) {
    Expr *operand = cast->args.items[0];
    while (is_integer_cast(operand) &&
           stop_is_needless(operand->args.items[0]->type->scalar, operand->type->scalar, cast->type->scalar))
        operand = operand->args.items[0];
    if (operand->kind == EXPR_CONST || operand->type == cast->type)
        return expr_coerce(kernel, operand, cast->type);
    cast->op = OP_CONVERT;
    cast->args.items[0] = operand;
    return cast;
}

static bool is_bare_bitcast(const Expr *expr) {
    return expr->kind == EXPR_OP && expr->op == OP_BITCAST && !expr->spelling && !expr->guarded;
}

// Edits leave these behind, as they fit a value to the type of what it replaces.
static bool is_round_trip(const Expr *expr) {
    return is_bare_bitcast(expr) && is_bare_bitcast(expr->args.items[0]) &&
           expr->args.items[0]->args.items[0]->type == expr->type;
}

// (&place)[0] is the place, and (&array[2])[1] is array[3].
static Expr *without_address(Kernel *kernel, Expr *element) {
    Expr *address = element->args.items[0], *offset = element->args.items[1];
    if (address->kind != EXPR_ADDRESS)
        return element;
    Expr *place = address->args.items[0];
    if (offset->kind == EXPR_CONST && !offset->bits)
        return place;
    if (place->kind != EXPR_INDEX || place->args.items[1]->kind != EXPR_CONST)
        return element;
    uint64_t start = place->args.items[1]->bits;
    if (offset->kind == EXPR_CONST)
        return expr_index(kernel, place->args.items[0], expr_u32(kernel, (uint32_t)(start + offset->bits)));
    return start ? element : expr_index(kernel, place->args.items[0], offset);
}

static void simplify(void *context, Expr **slot) {
    for (Expr *before = NULL; before != *slot;) {
        before = *slot;
        if (is_integer_cast(before))
            *slot = without_casts(context, before);
        else if (is_round_trip(before))
            *slot = before->args.items[0]->args.items[0];
        else if (before->kind == EXPR_INDEX)
            *slot = without_address(context, before);
        else if (before->kind == EXPR_LANE && before->args.items[0]->kind == EXPR_BUILD)
            *slot = before->args.items[0]->args.items[before->index];
    }
}

// ---- Columns ----

typedef struct {
    const Var *buffer;
    const Kernel *kernel;
    ExprList words;
    size_t mentions;
    bool escapes, spares_textures;
} ColumnUse;

static void note_column(void *context, Expr **slot) {
    ColumnUse *use = context;
    Expr *expr = *slot;
    if (expr_is_word_of(expr, use->buffer, NULL))
        LIST_PUSH(use->kernel->arena, &use->words, expr);
    use->mentions += expr->var == use->buffer;
    bool reaches_on = expr->kind == EXPR_ADDRESS || expr->kind == EXPR_SPAN || expr->kind == EXPR_VIEW;
    use->escapes |= reaches_on && place_root(expr->args.items[0]) == use->buffer;
    use->escapes |= expr->kind == EXPR_TEXTURE && use->spares_textures;
}

// A texture keeps every row of the input, and may have gone since.
static uint32_t rows_reached(const Kernel *kernel, const ExprList *words, uint32_t rows) {
    uint64_t reached = kernel_threads(kernel);
    LIST_EACH(word, words) {
        const Expr *row = (*word)->args.items[0]->args.items[1];
        if (row->kind == EXPR_CONST)
            reached = MAX_OF(reached, row->bits + 1);
        else if (row->kind != EXPR_THREAD || (row->index != THREAD_GLOBAL && row->index != THREAD_LOCAL))
            return rows;
    }
    return (uint32_t)MIN_OF(reached, rows);
}

static void keep_named_columns(Kernel *kernel, Var *buffer, bool spares_textures) {
    ColumnUse use = {.buffer = buffer, .kernel = kernel, .spares_textures = spares_textures};
    walk_kernel(&(Walker){.expr = note_column, .context = &use}, kernel);
    uint32_t rows = var_rows(buffer), columns = var_columns(buffer), kept = 0;
    LIST_EACH(word, &use.words)
        use.escapes |= (*word)->args.items[1]->bits >= columns;
    if (use.escapes || use.mentions != use.words.count)
        return;
    uint32_t *place_of = ARENA_ARRAY(kernel->arena, uint32_t, columns); // 1 + its new number
    LIST_EACH(word, &use.words) {
        Expr **column = &(*word)->args.items[1];
        uint32_t *place = &place_of[(*column)->bits];
        *place = *place ? *place : ++kept;
        *column = expr_u32(kernel, *place - 1);
    }
    if (buffer == kernel->out) {
        kernel_resize_output(kernel, rows, MAX_OF(kept, 1));
        return;
    }
    const uint32_t *old = kernel->input;
    rows = rows_reached(kernel, &use.words, rows);
    kernel_resize_input(kernel, rows, MAX_OF(kept, 1));
    memset(kernel->input, 0, type_size(buffer->type));
    for (size_t i = 0; i < (size_t)rows * columns; i++) {
        if (place_of[i % columns])
            kernel->input[i / columns * kept + place_of[i % columns] - 1] = old[i];
    }
}

void tidy_columns(Kernel *kernel, Var *buffer) {
    keep_named_columns(kernel, buffer, buffer == kernel->in);
}

void shrink_texture(Kernel *kernel) {
    keep_named_columns(kernel, kernel->in, false);
}

// ---- Declarations ----

typedef struct {
    Kernel *kernel;
    bool *vars;                   // by id
    LIST_OF(const void *) others; // helpers and records
    LIST_OF(uint32_t) labels;     // of the present function
} Mentions;

static bool is_mentioned(const Mentions *mentions, const void *thing) {
    LIST_EACH(other, &mentions->others) {
        if (*other == thing)
            return true;
    }
    return false;
}

static void mention_type(Mentions *mentions, const Type *type) {
    while (type && type->element)
        type = type->element;
    if (!type || !type_is_record(type) || is_mentioned(mentions, type))
        return;
    LIST_PUSH(mentions->kernel->arena, &mentions->others, type);
    LIST_EACH(field, &type->fields)
        mention_type(mentions, *field);
}

static void mention_expr(void *context, Expr **slot) {
    Mentions *mentions = context;
    if ((*slot)->var)
        mentions->vars[(*slot)->var->id] = true;
    mention_type(mentions, (*slot)->type);
}

static void mention_stmt(void *context, Stmt *stmt) {
    Mentions *mentions = context;
    if (stmt->callee)
        LIST_PUSH(mentions->kernel->arena, &mentions->others, stmt->callee);
    if (stmt->kind == STMT_GOTO)
        LIST_PUSH(mentions->kernel->arena, &mentions->labels, stmt->label);
}

static void drop_labels(const Mentions *mentions, Block *block) {
    for (size_t i = block->count; i--;) {
        Stmt *stmt = block->items[i];
        bool needed = stmt->kind != STMT_LABEL;
        LIST_EACH(label, &mentions->labels)
            needed |= *label == stmt->label;
        drop_labels(mentions, &stmt->body);
        drop_labels(mentions, &stmt->other);
        if (!needed)
            LIST_REMOVE(block, i, 1);
    }
}

static void drop_vars(const Mentions *mentions, VarList *vars) {
    for (size_t i = vars->count; i--;) {
        if (!mentions->vars[vars->items[i]->id])
            LIST_REMOVE(vars, i, 1);
    }
}

static void tidy_function(Mentions *mentions, Function *function) {
    mentions->labels.count = 0;
    walk_block(&(Walker){mention_stmt, mention_expr, mentions}, &function->body);
    drop_labels(mentions, &function->body);
    drop_vars(mentions, &function->locals);
    mention_type(mentions, function->result);
    LIST_EACH(param, &function->params)
        mention_type(mentions, (*param)->type);
}

static void tidy_declarations(Kernel *kernel) {
    Mentions mentions = {.kernel = kernel, .vars = ARENA_ARRAY(kernel->arena, bool, kernel->var_ids)};
    tidy_function(&mentions, kernel->entry);
    for (size_t i = kernel->helpers.count; i--;) {
        if (is_mentioned(&mentions, kernel->helpers.items[i]))
            tidy_function(&mentions, kernel->helpers.items[i]);
        else
            LIST_REMOVE(&kernel->helpers, i, 1);
    }
    drop_vars(&mentions, &kernel->globals);
    for (size_t i = kernel->records.count; i--;) {
        if (!is_mentioned(&mentions, kernel->records.items[i]))
            LIST_REMOVE(&kernel->records, i, 1);
    }
}

void tidy_kernel(Kernel *kernel, TidyLevel level) {
    if (level >= TIDY_CASTS)
        walk_kernel(&(Walker){.expr = simplify, .context = kernel}, kernel);
    if (level >= TIDY_DEAD_CODE)
        tidy_dead_code(kernel);
    if (level >= TIDY_DECLARATIONS)
        tidy_declarations(kernel);
    if (level >= TIDY_DEAD_CODE)
        tidy_columns(kernel, kernel->in);
}
