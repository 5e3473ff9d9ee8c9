// For an assembly language: draws how each statement is laid out, and which instructions do each operation.
// It comes last, since neither changes what a kernel computes.
#include "gen/generate/generator.h"

#include "gen/ir/walk.h"
#include "util/hash.h"

enum {
    ON_ASSIGNMENT = 1 << 0,
    ON_BRANCH = 1 << 1,
    ON_LOOP = 1 << 2,
    ON_SWITCH = 1 << 3,
    ON_BARRIER = 1 << 4,
    ON_ATOMIC = 1 << 5,
    ON_WARP = 1 << 6,
    ON_MEMORY = 1 << 7,
    ON_THREAD_ID = 1 << 8,
    ON_CALL = 1 << 9,
    ON_RETURN = 1 << 10,
    RARELY = 1 << 11, // it stands between instructions that the assembler might have folded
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
    uint64_t swarm;
} Stylist;

static void note_operand(void *context, Expr **slot) {
    const Expr *expr = *slot;
    bool is_id = expr->kind == EXPR_THREAD && expr->index == THREAD_LOCAL;
    *(uint32_t *)context |= expr->kind > EXPR_VAR ? ON_MEMORY : is_id ? ON_THREAD_ID : 0;
}

static uint32_t traits_of(Stmt *stmt) {
    static const uint32_t kinds[] = {[STMT_ASSIGN] = ON_ASSIGNMENT, [STMT_IF] = ON_BRANCH,
                                     [STMT_LOOP] = ON_LOOP,         [STMT_SWITCH] = ON_SWITCH,
                                     [STMT_BARRIER] = ON_BARRIER,   [STMT_ATOMIC] = ON_ATOMIC,
                                     [STMT_WARP] = ON_WARP,         [STMT_FETCH] = ON_ATOMIC | ON_MEMORY,
                                     [STMT_CALL] = ON_CALL,         [STMT_RETURN] = ON_RETURN};
    uint32_t traits = stmt->kind < COUNT_OF(kinds) ? kinds[stmt->kind] : 0;
    Walker walker = {.expr = note_operand, .context = &traits};
    if (stmt->target)
        walk_expr(&walker, &stmt->target);
    if (stmt->value)
        walk_expr(&walker, &stmt->value);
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

// A kernel has only some of the spellings, so that one which is often miscompiled does not spoil most
// kernels.
static bool is_in_swarm(const Stylist *stylist, OpId op, const Spelling *spelling) {
    enum { ONE_IN = 3 };
    if (strstr(spelling->name, "video") && !uses(stylist->g, FEATURE_VIDEO))
        return false;
    return hash_mix(hash_text(stylist->swarm + op, spelling->name)) % ONE_IN == 0;
}

static void draw_instructions(void *context, Expr **slot) {
    Stylist *stylist = context;
    Expr *expr = *slot;
    const Recipe *recipe = stylist->g->recipe;
    if (expr->kind != EXPR_OP || expr->spelling || !chance(stylist->g, stylist->respelled))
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
            !(other->needs & ~recipe->capabilities) && is_in_swarm(stylist, expr->op, other) &&
            below(stylist->g, ++count) == 0)
            expr->spelling = (uint8_t)i;
    }
}

void draw_styles(Generator *g) {
    static const uint32_t for_control[] = {0, 0, 30, 60}, for_memory[] = {0, 0, 0, 0, 0, 25, 60};
    static const uint32_t for_rare[] = {15, 30, 60}, for_operations[] = {20, 40, 70};
    if (!recipe_has(g->recipe, HAS_ONLY_ASM))
        return;
    Stylist stylist = {g, .swarm = pcg_next64(&g->random)};
    stylist.respelled = uses(g, FEATURE_ASM) ? PICK_FROM(g, for_operations) : 0;
    for (Style style = 0; style < STYLE_COUNT; style++) {
        uint32_t percent = (styles[style].suits & ~ON_BARRIER) == ON_MEMORY ? PICK_FROM(g, for_memory)
                                                                            : PICK_FROM(g, for_control);
        if (styles[style].suits & RARELY)
            percent = chance(g, 12) ? PICK_FROM(g, for_rare) : 0;
        stylist.percents[style] = styles[style].needs & ~g->recipe->capabilities ? 0 : percent;
    }
    g->kernel->style = chance(g, 75) ? 0 : chance(g, 60) ? KERNEL_SIZED : KERNEL_BOUNDED;
    walk_kernel(&(Walker){draw_style, draw_instructions, &stylist}, g->kernel);
}
