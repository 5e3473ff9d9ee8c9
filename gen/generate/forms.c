// Other ways to write the same kernel: bool for what is 0 or 1, and the styles of what is already written.
#include "gen/generate/generator.h"
#include "gen/ir/walk.h"

void declare_flags(Generator *g, Block *block) {
    Kernel *kernel = g->kernel;
    for (uint32_t left = between(g, 1, 3); left > 0; left--) {
        const Type *type = type_scalar(SCALAR_I32);
        bool is_array = uses(g, FEATURE_ARRAY) && chance(g, 40);
        Var *flag = new_local(g, is_array ? type_array(kernel->arena, type, between(g, 2, 5)) : type);
        flag->style = VAR_BOOL;
        for (uint32_t i = 0; i < flag->type->count; i++) {
            Expr *place = is_array ? expr_part(kernel, expr_var(kernel, flag), i) : expr_var(kernel, flag);
            block_add(kernel, block, stmt_assign(kernel, place, make_condition(g, below(g, 2))));
        }
        LIST_PUSH(kernel->arena, &g->scope.flags, flag);
        if (!is_array)
            LIST_PUSH(kernel->arena, &g->scope.values, flag);
    }
}

Expr *pick_flag(Generator *g) {
    return pick_scalar_within(g, expr_var(g->kernel, PICK(g, &g->scope.flags)));
}

bool make_flag_update(Generator *g, Block *block) {
    static const OpId connectives[] = {OP_LOGIC_AND, OP_LOGIC_OR, OP_AND, OP_OR, OP_XOR, OP_EQ, OP_NE};
    if (!g->scope.flags.count)
        return false;
    Expr *flag = pick_flag(g), *value = make_condition(g, below(g, 3));
    OpId op = PICK_FROM(g, connectives);
    if (allows(g, op) && chance(g, 60))
        value = spell_binary(g, op, again(g, flag), value);
    if (allows(g, OP_LOGIC_NOT) && chance(g, 20))
        value = expr_unary(g->kernel, OP_LOGIC_NOT, value);
    // Tuning could put another number in the place of a truth value.
    block_add(g->kernel, block, stmt_assign(g->kernel, flag, value));
    return true;
}

static void draw_embedding(void *context, Stmt *stmt) {
    Pcg *random = context;
    const Var *var = stmt->kind == STMT_ASSIGN ? stmt->target->var : NULL;
    if (var && var->type->kind == TYPE_SCALAR && pcg_percent(random, 45))
        stmt->embedding = pcg_percent(random, 70) ? EMBED_NESTED : EMBED_COMMA;
}

void draw_forms(Generator *g) {
    Kernel *kernel = g->kernel;
    if (uses(g, FEATURE_COMMA)) {
        // How much this draws depends on the dead regions, which must leave no trace in the generator.
        Pcg random = pcg_seed(pcg_next64(&g->random), 0);
        walk_kernel(&(Walker){.stmt = draw_embedding, .context = &random}, kernel);
    }
    for (unsigned style = 0; recipe_has(g->recipe, HAS_HOST_CODE) && style < HOST_STYLE_COUNT; style++)
        kernel->style |= (uint32_t)chance(g, 40) << style;
    if (uses(g, FEATURE_LDG))
        kernel->in->style = VAR_LDG;
    Var *last = NULL;
    LIST_EACH(global, &kernel->globals) {
        if ((*global)->style == VAR_DYNAMIC)
            return;
        if ((*global)->space == SPACE_SHARED && (*global)->type->kind == TYPE_ARRAY && !(*global)->style)
            last = *global;
    }
    if (last && uses(g, FEATURE_DYNAMIC))
        last->style = VAR_DYNAMIC;
}
