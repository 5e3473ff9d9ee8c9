// For an assembly language: draws how each statement is laid out, and which instructions do each operation.
// It comes last, since neither changes what a kernel computes.
#include "gen/generate/generator.h"

#include "gen/ir/walk.h"

enum {
    ON_ASSIGNMENT = 1 << 0,
    ON_BRANCH = 1 << 1,
    ON_LOOP = 1 << 2,
    ON_SWITCH = 1 << 3,
    ON_BARRIER = 1 << 4,
    ON_ATOMIC = 1 << 5,
    ON_MEMORY = 1 << 6,
};

static const struct {
    uint32_t suits, needs;
} styles[STYLE_COUNT] = {
#define STYLE(id, word, suits, needs) {suits, needs},
#include "gen/ir/styles.def"
#undef STYLE
};

typedef struct {
    Generator *g;
    uint32_t percents[STYLE_COUNT], respelled;
} Stylist;

static void note_memory(void *context, Expr **slot) {
    *(uint32_t *)context |= (*slot)->kind > EXPR_VAR ? ON_MEMORY : 0;
}

static uint32_t traits_of(Stmt *stmt) {
    uint32_t traits = stmt->kind == STMT_ASSIGN                               ? ON_ASSIGNMENT
                      : stmt->kind == STMT_IF                                 ? ON_BRANCH
                      : stmt->kind == STMT_LOOP                               ? ON_LOOP
                      : stmt->kind == STMT_SWITCH                             ? ON_SWITCH
                      : stmt->kind == STMT_BARRIER                            ? ON_BARRIER
                      : stmt->kind == STMT_ATOMIC || stmt->kind == STMT_FETCH ? ON_ATOMIC
                                                                              : 0;
    if (traits & (ON_ASSIGNMENT | ON_ATOMIC))
        walk_stmt(&(Walker){.expr = note_memory, .context = &traits}, stmt);
    return traits;
}

static void draw_style(void *context, Stmt *stmt) {
    Stylist *stylist = context;
    uint32_t traits = traits_of(stmt);
    for (Style style = 0; style < STYLE_COUNT; style++) {
        if (styles[style].suits & traits && chance(stylist->g, stylist->percents[style]))
            stmt->styles |= 1u << style;
    }
}

static void draw_instructions(void *context, Expr **slot) {
    Stylist *stylist = context;
    Expr *expr = *slot;
    const Recipe *recipe = stylist->g->recipe;
    if (expr->kind != EXPR_OP)
        return;
    expr->spelling = 0;
    if (!chance(stylist->g, stylist->respelled))
        return;
    const OpInfo *info = op_info(expr->op);
    Language language = (Language)__builtin_ctz(recipe->languages);
    const Spelling *plain = expr_spelling(expr, language);
    const Type *t = expr_operand_type(expr);
    for (uint32_t i = 1, count = 0; i < info->spelling_count; i++) {
        const Spelling *other = op_spelling(expr->op, i, language, t, expr->type, expr->guarded);
        // A plain conversion is often no instruction of its own, so its spelling is another choice too.
        bool differs = other && (other != plain || expr->op == OP_CONVERT);
        if (differs && strcmp(other->name, info->spellings[i].name) == 0 && op_spelling_leads(expr->op, i) &&
            !(other->needs & ~recipe->capabilities) && below(stylist->g, ++count) == 0)
            expr->spelling = (uint8_t)i;
    }
}

void draw_styles(Generator *g) {
    static const uint32_t for_control[] = {0, 0, 30, 60}, for_memory[] = {0, 0, 0, 0, 0, 25, 60};
    static const uint32_t for_operations[] = {0, 10, 25, 50};
    if (!recipe_has(g->recipe, HAS_ONLY_ASM))
        return;
    Stylist stylist = {g, .respelled = PICK_FROM(g, for_operations)};
    for (Style style = 0; style < STYLE_COUNT; style++) {
        uint32_t percent =
            styles[style].suits & ON_MEMORY ? PICK_FROM(g, for_memory) : PICK_FROM(g, for_control);
        stylist.percents[style] = styles[style].needs & ~g->recipe->capabilities ? 0 : percent;
    }
    walk_kernel(&(Walker){draw_style, draw_instructions, &stylist}, g->kernel);
}
