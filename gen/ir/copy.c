#include "gen/ir/copy.h"

#include "gen/ir/build.h"

// With no `from`, the copy stays in its kernel, and shares variables, types and callees with the original.
typedef struct {
    Kernel *into;
    const Kernel *from;
    Var **vars; // by the id in `from`
    size_t first_record, first_helper;
    bool keeps_ids;
} Copier;

static const Type *copy_type(const Copier *copier, const Type *type) {
    if (!type || !copier->from || type_is_number(type))
        return type;
    if (type_is_record(type))
        return copier->into->records.items[copier->first_record + record_position(copier->from, type)];
    Type *copy = arena_copy(copier->into->arena, type, 1, sizeof *type);
    copy->element = copy_type(copier, type->element);
    return copy;
}

static Expr *copy_expr(const Copier *copier, const Expr *expr) {
    if (!expr)
        return NULL;
    Expr *copy = arena_copy(copier->into->arena, expr, 1, sizeof *expr);
    copy->args = (ExprList){0};
    LIST_EACH(arg, &expr->args)
        LIST_PUSH(copier->into->arena, &copy->args, copy_expr(copier, *arg));
    if (expr->var && copier->from)
        copy->var = copier->vars[expr->var->id];
    // Places share the type objects of their variable, so that resizing `in` or `out` reaches them.
    if (expr->kind == EXPR_VAR) {
        REQUIRE(copy->var);
        copy->type = copy->var->type;
    } else if (expr->kind == EXPR_INDEX && expr->type->kind == TYPE_ARRAY && copy->args.count) {
        copy->type = copy->args.items[0]->type->element;
    } else {
        copy->type = copy_type(copier, expr->type);
    }
    return copy;
}

static Block copy_block(const Copier *copier, const Block *block);

static Stmt *copy_stmt(const Copier *copier, const Stmt *stmt) {
    Stmt *copy = arena_copy(copier->into->arena, stmt, 1, sizeof *stmt);
    copy->target = copy_expr(copier, stmt->target);
    copy->value = copy_expr(copier, stmt->value);
    copy->args = (ExprList){0};
    LIST_EACH(arg, &stmt->args)
        LIST_PUSH(copier->into->arena, &copy->args, copy_expr(copier, *arg));
    copy->body = copy_block(copier, &stmt->body);
    copy->other = copy_block(copier, &stmt->other);
    if (stmt->callee && copier->from)
        copy->callee =
            copier->into->helpers.items[copier->first_helper + helper_position(copier->from, stmt->callee)];
    return copy;
}

static Block copy_block(const Copier *copier, const Block *block) {
    Block copy = {0};
    LIST_EACH(stmt, block)
        block_add(copier->into, &copy, copy_stmt(copier, *stmt));
    return copy;
}

static void copy_vars(const Copier *copier, VarList *into, const VarList *from) {
    LIST_EACH(each, from) {
        const Var *var = *each;
        Var *copy = var_new(copier->into, into, copy_type(copier, var->type), var->space);
        copy->id = copier->keeps_ids ? var->id : copy->id;
        copy->is_volatile = var->is_volatile;
        copy->is_restrict = var->is_restrict;
        copy->is_reference = var->is_reference;
        copy->style = var->style;
        copy->initial = copy_expr(copier, var->initial);
        copier->vars[var->id] = copy;
    }
}

static Block copy_kernel(Kernel *into, const Kernel *from, bool keeps_ids) {
    Arena *arena = into->arena;
    Copier copier = {
        into,     from, ARENA_ARRAY(arena, Var *, from->var_ids), into->records.count, into->helpers.count,
        keeps_ids};
    copier.vars[from->in->id] = into->in;
    copier.vars[from->out->id] = into->out;
    LIST_EACH(record, &from->records) {
        Type *copy = record_new(into, (*record)->kind);
        copy->alignment = (*record)->alignment;
        copy->style = (*record)->style;
        LIST_EACH(field, &(*record)->fields)
            LIST_PUSH(arena, &copy->fields, copy_type(&copier, *field));
    }
    copy_vars(&copier, &into->globals, &from->globals);
    LIST_EACH(helper, &from->helpers) {
        Function *copy = ARENA_NEW(arena, Function);
        LIST_PUSH(arena, &into->helpers, copy);
        copy->result = copy_type(&copier, (*helper)->result);
        copy->style = (*helper)->style;
        copy_vars(&copier, &copy->params, &(*helper)->params);
        copy_vars(&copier, &copy->locals, &(*helper)->locals);
        copy->body = copy_block(&copier, &(*helper)->body);
    }
    copy_vars(&copier, &into->entry->locals, &from->entry->locals);
    return copy_block(&copier, &from->entry->body);
}

Block kernel_import(Kernel *into, const Kernel *from) {
    return copy_kernel(into, from, false);
}

Kernel *kernel_clone(Arena *arena, const Kernel *kernel) {
    Kernel *copy = kernel_new(arena);
    memcpy(copy->block, kernel->block, sizeof copy->block);
    memcpy(copy->grid, kernel->grid, sizeof copy->grid);
    kernel_resize_input(copy, var_rows(kernel->in), var_columns(kernel->in));
    kernel_resize_output(copy, var_rows(kernel->out), var_columns(kernel->out));
    memcpy(copy->input, kernel->input, type_size(kernel->in->type));
    copy->in->is_restrict = kernel->in->is_restrict;
    copy->in->style = kernel->in->style;
    copy->out->is_restrict = kernel->out->is_restrict;
    copy->entry->body = copy_kernel(copy, kernel, true);
    copy->var_ids = kernel->var_ids;
    copy->style = kernel->style;
    return copy;
}

Expr *expr_copy(Kernel *kernel, const Expr *expr) {
    return copy_expr(&(Copier){.into = kernel}, expr);
}

Stmt *stmt_copy(Kernel *kernel, const Stmt *stmt) {
    return copy_stmt(&(Copier){.into = kernel}, stmt);
}
