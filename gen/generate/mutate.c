// Mutation: kernels near one that is known to matter. The edits are blind, and repair makes the result
// defined.
#include "gen/generate/generate.h"

#include "gen/check.h"
#include "gen/generate/generator.h"
#include "gen/ir/copy.h"
#include "gen/ir/walk.h"

enum { WANTED_THREADS = 32, ATTEMPTS = 8 };

// The row of `in` or `out` that this indexes, if it does.
static bool is_row_of(const Expr *expr, const Var *buffer) {
    return expr->kind == EXPR_INDEX && expr->args.items[0]->var == buffer;
}

// A reduced kernel may have one thread, and constants for its rows.
static void give_threads_own_rows(void *context, Expr **slot) {
    Kernel *kernel = context;
    if (!is_row_of(*slot, kernel->in) && !is_row_of(*slot, kernel->out))
        return;
    Expr **row = &(*slot)->args.items[1];
    if ((*row)->kind == EXPR_THREAD || ((*row)->kind == EXPR_CONST && kernel_threads(kernel) == 1))
        *row = expr_thread(kernel, THREAD_GLOBAL);
}

// Adds threads with fresh inputs: as more groups if the group's size matters, else to the group.
static void add_threads(Generator *g, uint32_t columns) {
    Kernel *kernel = g->kernel;
    KernelTraits traits = kernel_traits(kernel);
    walk_kernel(&(Walker){.expr = give_threads_own_rows, .context = kernel}, kernel);
    bool size_matters =
        features_has(&traits.features, FEATURE_SHARED) || features_has(&traits.features, FEATURE_WARP);
    uint32_t factor = MAX_OF(1, WANTED_THREADS / kernel_threads(kernel));
    size_matters |= factor * kernel_block_threads(kernel) > MIN_OF(g->recipe->threads, g->recipe->extent[0]);
    (size_matters ? kernel->grid : kernel->block)[0] *= factor;
    uint32_t old_rows = var_rows(kernel->in), old_columns = var_columns(kernel->in);
    uint32_t rows = MAX_OF(old_rows, kernel_threads(kernel));
    kernel_resize_input(kernel, rows, MAX_OF(columns, old_columns));
    for (uint32_t column = 0; column < var_columns(kernel->in); column++)
        fill_input(g, column, SCALAR_U32, column < old_columns ? old_rows : 0);
}

static void change_operation(Generator *g, Expr *expr) {
    const OpInfo *own = op_info(expr->op);
    for (int tries = 0; tries < 40; tries++) {
        OpId op = tries == 0 && chance(g, 30) ? expr->op : (OpId)below(g, OP_COUNT);
        const OpInfo *other = op_info(op);
        const Type *t = expr_operand_type(expr);
        if (strcmp(other->operands, own->operands) != 0 || other->flags & OP_NOT_GENERATED ||
            !allows(g, op) || scalar_is_float(t->scalar) || scalar_is_float(expr->type->scalar) ||
            !op_accepts(op, t, expr->type) || !op_accepts_modes(op, expr_modes(expr)))
            continue;
        Expr *changed = spell(g, op, expr->type, expr->args.items);
        if (changed) {
            *expr = *changed;
            return;
        }
    }
}

// Changes operations and their constants, and leaves the paths to places alone.
static void perturb(Generator *g, Expr *expr) {
    if (expr->kind != EXPR_OP && expr->kind != EXPR_BUILD)
        return;
    for (size_t i = 0; i < expr->args.count; i++) {
        Expr **arg = &expr->args.items[i];
        bool is_immediate = expr->kind == EXPR_OP && op_is_immediate(expr->op, i);
        if ((*arg)->kind == EXPR_CONST && !is_immediate && chance(g, 15))
            *arg = make_constant(g, (*arg)->type);
        else
            perturb(g, *arg);
    }
    if (expr->kind == EXPR_OP && chance(g, 12))
        change_operation(g, expr);
}

// A loop's condition and steps stay, so that it still ends, and so does what a bool is given.
static void perturb_block(Generator *g, const Block *block) {
    LIST_EACH(each, block) {
        Stmt *stmt = *each;
        bool sets_bool = stmt->target && place_root(stmt->target)->style == VAR_BOOL;
        if (stmt->value && stmt->kind != STMT_LOOP && !sets_bool)
            perturb(g, stmt->value);
        perturb_block(g, &stmt->body);
        if (stmt->kind != STMT_LOOP)
            perturb_block(g, &stmt->other);
    }
}

static void find_last_label(void *context, Stmt *stmt) {
    Generator *g = context;
    g->labels = MAX_OF(g->labels, stmt->label + 1);
}

static void move_label(void *context, Stmt *stmt) {
    if (stmt->kind == STMT_GOTO || stmt->kind == STMT_LABEL)
        stmt->label += ((Generator *)context)->labels;
}

static void move_output_column(void *context, Expr **slot) {
    Generator *g = context;
    Expr *expr = *slot;
    if (expr->kind != EXPR_INDEX || !is_row_of(expr->args.items[0], g->kernel->out))
        return;
    Expr *column = expr_convert(g->kernel, SCALAR_U32, expr->args.items[1]);
    expr->args.items[1] = column->kind == EXPR_CONST
                              ? expr_u32(g->kernel, (uint32_t)column->bits + g->out_columns)
                              : expr_binary(g->kernel, OP_ADD, column, expr_u32(g->kernel, g->out_columns));
}

// Interleaves the donor's statements with the kernel's, each in their own order.
static void splice(Generator *g, const Kernel *donor) {
    Kernel *kernel = g->kernel;
    Block own = kernel->entry->body, added = kernel_import(kernel, donor), *merged = &kernel->entry->body;
    walk_block(&(Walker){move_label, move_output_column, g}, &added);
    g->out_columns += var_columns(donor->out);
    *merged = (Block){0};
    for (size_t a = 0, b = 0; a < own.count || b < added.count;) {
        bool takes_own = below(g, own.count - a + added.count - b) < own.count - a;
        block_add(kernel, merged, takes_own ? own.items[a++] : added.items[b++]);
    }
    walk_kernel(&(Walker){.stmt = find_last_label, .context = g}, kernel);
}

static bool is_listed(const VarList *list, const Var *var) {
    LIST_EACH(each, list) {
        if (*each == var)
            return true;
    }
    return false;
}

// New statements go between the old ones, and work on the scalars that those have set.
static void add_statements(Generator *g) {
    Kernel *kernel = g->kernel;
    Block old = kernel->entry->body, *body = &kernel->entry->body;
    *body = (Block){0};
    Var *own = new_local(g, type_scalar(SCALAR_U32));
    Expr *word = expr_word(kernel, kernel->in, expr_thread(kernel, THREAD_GLOBAL), 0);
    set_variable(g, body, own, word);
    add_target(g, own);
    g->budget = (int)between(g, 0, 10);
    LIST_EACH(each, &old) {
        Stmt *stmt = *each;
        block_add(kernel, body, stmt);
        Var *set = stmt->target ? stmt->target->var : NULL;
        if (set && set->type->kind == TYPE_SCALAR && set->space == SPACE_PRIVATE &&
            !is_listed(&g->scope.values, set))
            LIST_PUSH(kernel->arena, &g->scope.values, set);
        if (g->budget > 0 && chance(g, 40))
            make_statements(g, body, 2);
        if (set && type_is_integer(set->type) && !set->is_volatile && !set->style &&
            set->space == SPACE_PRIVATE && chance(g, 10))
            add_assignment(g, body, expr_var(kernel, set),
                           blend(g, expr_var(kernel, set), make_expr(g, set->type, 1)));
    }
    output_scalar(g, body, expr_var(kernel, own));
}

static bool can_splice(const Kernel *base, const Kernel *donor) {
    KernelTraits traits = kernel_traits(donor);
    return !features_has(&traits.features, FEATURE_WARP) &&
           kernel_shared_bytes(base) + kernel_shared_bytes(donor) <= 16384;
}

static void change(Generator *g, const Kernel *donor) {
    Kernel *kernel = g->kernel;
    g->out_columns = var_columns(kernel->out);
    // The base's inputs are not known to keep any region dead.
    g->policy.emphasis[FEATURE_DEAD] = g->policy.emphasis[FEATURE_RETURN] = 0;
    kernel->in->is_restrict = kernel->out->is_restrict = false;
    walk_kernel(&(Walker){.stmt = find_last_label, .context = g}, kernel);
    if (donor)
        splice(g, donor);
    add_threads(g, donor ? var_columns(donor->in) : 1);
    LIST_EACH(helper, &kernel->helpers)
        perturb_block(g, &(*helper)->body);
    perturb_block(g, &kernel->entry->body);
    add_statements(g);
    if (recipe_has(g->recipe, HAS_HOST_CODE))
        kernel->style ^= 1u << below(g, HOST_STYLE_COUNT);
    draw_forms(g);
    kernel_resize_output(kernel, MAX_OF(var_rows(kernel->out), kernel_threads(kernel)), g->out_columns);
}

Kernel *mutate(Arena *arena, const Recipe *recipe, const Kernel *base, const Kernel *donor,
               Evaluation *evaluation) {
    for (uint64_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        ArenaMark mark = arena_mark(arena);
        Generator g;
        generator_start(&g, kernel_clone(arena, base), recipe, attempt);
        change(&g, donor && attempt < ATTEMPTS / 2 && can_splice(base, donor) ? donor : NULL);
        if (kernel_check(g.kernel, NULL)) {
            *evaluation = tune_and_repair(&g);
            draw_styles(&g);
            if (!evaluation->fault && recipe_admits(recipe, g.kernel))
                return g.kernel;
        }
        arena_release(arena, mark);
    }
    return generate(arena, recipe, evaluation);
}
