#include "gen/generate/instructions.h"

bool offers_instruction(const Generator *g, InstructionId id) {
    return !(instruction_info(id)->spelling.needs & ~g->recipe->capabilities);
}

Stmt *new_instruction(Generator *g, InstructionId id) {
    Stmt *stmt = stmt_new(g->kernel, STMT_INSTRUCTION);
    stmt->instruction = (uint8_t)id;
    for (unsigned place = 0; place < MODE_PLACES; place++)
        stmt->bits = modes_with(stmt->bits, place,
                                below(g, spelling_mode_count(&instruction_info(id)->spelling, place)));
    return stmt;
}

void add_operand(Generator *g, Stmt *stmt, Expr *operand) {
    LIST_PUSH(g->kernel->arena, &stmt->args, operand);
}

const Type *draw_tile_slot(Generator *g) {
    Scalar scalar = chance(g, 70) ? SCALAR_U32 : pick_integer(g);
    uint32_t bits = uses(g, FEATURE_MATRIX) || chance(g, 50) ? 128 : 32u << below(g, 2);
    return type_vector(scalar, MAX_OF(bits / scalar_bits(scalar), 1));
}

size_t tile_bytes(Generator *g, const Pool *pool) {
    const Expr *slot = pool_own_slot(g, pool);
    const Type *type = slot->type;
    bool fits = place_space(slot) == SPACE_SHARED && place_is_addressable(slot) && type_is_number(type) &&
                !scalar_is_float(type->scalar) && type->count != 3;
    return fits && type_size(type) >= 4 && type_size(type) <= 16 ? type_size(type) : 0;
}

Pool *pick_tile(Generator *g, size_t bytes) {
    Scope *scope = &g->scope;
    for (size_t i = 0, first = scope->pool_count ? below(g, scope->pool_count) : 0; i < scope->pool_count;
         i++) {
        Pool *pool = &scope->pools[(first + i) % scope->pool_count];
        size_t own = tile_bytes(g, pool);
        if (own &&
            (bytes ? own == bytes && can_synchronise(g) : pool->mode == POOL_OWN || can_synchronise(g)))
            return pool;
    }
    return NULL;
}
