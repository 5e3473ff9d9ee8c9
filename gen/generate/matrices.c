// Products and moves of matrices, where whole warps are known to arrive together.
//
// Products of floats are exact by construction. Their factors are small whole numbers. The first is even and
// the sum starts odd, so that it is never a zero, whose sign is unspecified.
#include "gen/generate/instructions.h"

static Expr *result_of(Generator *g, Block *block, Stmt *stmt) {
    stmt->target = expr_var(g->kernel, new_local(g, instruction_letter_type(stmt_instruction(stmt)->result)));
    block_add(g->kernel, block, stmt);
    return again(g, stmt->target);
}

static Expr *vector_of(Generator *g, const Type *type, Expr *const *lanes) {
    if (type->count == 1)
        return lanes[0];
    Expr *vector = expr_new(g->kernel, EXPR_BUILD, type);
    for (uint32_t lane = 0; lane < type->count; lane++)
        LIST_PUSH(g->kernel->arena, &vector->args, lanes[lane]);
    return vector;
}

static Expr *lane_of_variable(Generator *g, const Expr *variable, uint32_t lane) {
    return variable->type->count > 1 ? expr_part(g->kernel, again(g, variable), lane) : again(g, variable);
}

// ---- Moves ----

static Expr *load_matrices(Generator *g, Block *block, Pool *tile, uint32_t count) {
    switch_pool_mode(g, block, tile, POOL_READ);
    Stmt *load = new_instruction(g, INSTRUCTION_LOAD_1 + count / 2);
    add_operand(g, load, expr_address(g->kernel, pool_readable_slot(g, tile), false));
    return result_of(g, block, load);
}

// Lanes name distinct rows of their own warp, but any lane may store to them.
static bool store_matrices(Generator *g, Block *block, Expr *words) {
    Kernel *kernel = g->kernel;
    InstructionId id = INSTRUCTION_STORE_1 + words->type->count / 2;
    Pool *tile = pick_tile(g, instruction_info(id)->bytes);
    if (!tile || !offers_instruction(g, id))
        return false;
    bool stays_own = tile->mode == POOL_OWN && uses(g, FEATURE_MASK);
    Expr *row = expr_thread(kernel, THREAD_LOCAL);
    if (chance(g, 50))
        row = expr_binary(kernel, OP_XOR, row, expr_u32(kernel, below(g, WARP_SIZE)));
    Stmt *store = new_instruction(g, id);
    add_operand(g, store, expr_address(kernel, pool_slot(g, tile, row), false));
    add_operand(g, store, expr_var(kernel, declare_local(g, block, words)));
    for (int side = 0; side < 2; side++) {
        if (stays_own)
            block_add(kernel, block, stmt_new(kernel, STMT_WARP_SYNC));
        else
            add_barrier(g, block);
        if (side == 0)
            block_add(kernel, block, store);
    }
    tile->mode = stays_own || chance(g, 40) ? POOL_OWN : POOL_READ;
    keep(g, block, pick_scalar_within(g, pool_readable_slot(g, tile)));
    return true;
}

static Expr *transposed(Generator *g, Block *block, Expr *word) {
    if (!offers_instruction(g, INSTRUCTION_TRANSPOSE))
        return word;
    Stmt *stmt = new_instruction(g, INSTRUCTION_TRANSPOSE);
    add_operand(g, stmt, word);
    return result_of(g, block, stmt);
}

// A variable of any integers, from shared memory or from ordinary code.
static Expr *make_words(Generator *g, Block *block, const Type *type) {
    Pool *tile = type->scalar == SCALAR_U32 && chance(g, 40) ? pick_tile(g, 16) : NULL;
    if (tile)
        return load_matrices(g, block, tile, type->count);
    if (type->count > 1 && uses(g, FEATURE_VECTOR) && chance(g, 40))
        return expr_var(g->kernel, declare_local(g, block, make_expr(g, type, below(g, 2))));
    Expr *lanes[MAX_LANES];
    for (uint32_t lane = 0; lane < type->count; lane++) {
        const Type *word = type_scalar(type->scalar);
        lanes[lane] = lane > 0 && chance(g, 10) ? again(g, lanes[lane - 1])
                      : chance(g, 10)           ? make_constant(g, word)
                                                : make_expr(g, word, chance(g, 40));
        if (type->scalar == SCALAR_U32 && chance(g, 5))
            lanes[lane] = transposed(g, block, lanes[lane]);
    }
    return expr_var(g->kernel, declare_local(g, block, vector_of(g, type, lanes)));
}

// A few lanes may go unused.
static void keep_fragment(Generator *g, Block *block, const Expr *variable) {
    const Type *type = variable->type;
    if (scalar_bits(type->scalar) == 32 && chance(g, 25) &&
        store_matrices(g, block,
                       expr_convert(g->kernel, SCALAR_U32, expr_as_integer(g->kernel, again(g, variable)))))
        return;
    uint32_t separately = chance(g, 35) ? 100 : 15, first = below(g, type->count);
    Expr *sum = NULL;
    for (uint32_t i = 0; i < type->count; i++) {
        Expr *lane = lane_of_variable(g, variable, (first + i) % type->count);
        if (i > 0 && chance(g, 10))
            continue;
        if (scalar_is_float(type->scalar))
            lane = coerce(g, scalar_integer(scalar_bits(type->scalar), true), lane);
        if (sum && chance(g, separately)) {
            keep(g, block, sum);
            sum = NULL;
        }
        sum = sum ? blend(g, sum, lane) : lane;
    }
    keep(g, block, sum);
}

bool make_matrix_move(Generator *g, Block *block) {
    if (!g->scope.convergent)
        return false;
    const Type *type = type_vector(SCALAR_U32, 1u << below(g, 3));
    Pool *tile = chance(g, 75) ? pick_tile(g, 16) : NULL;
    if (!tile)
        keep(g, block, transposed(g, block, make_expr(g, type_scalar(SCALAR_U32), below(g, 3))));
    else if (chance(g, 50) || !store_matrices(g, block, make_words(g, block, type)))
        keep_fragment(g, block, load_matrices(g, block, tile, type->count));
    return true;
}

// ---- Products ----

// What the steps of one sum share.
typedef struct {
    Stmt form;          // the instruction and its modes
    unsigned digits[3]; // of each operand's whole numbers, if they are floats
    bool is_one_signed; // each factor's elements have one sign, so that a sum may saturate
} Product;

// In every element of a register.
static uint64_t repeated(Element element, uint64_t bits) {
    return element.bits == 64 ? bits : UINT32_MAX / ((1ULL << element.bits) - 1) * bits;
}

static Expr *with_bits(Generator *g, Expr *words, uint64_t kept, uint64_t set) {
    Kernel *kernel = g->kernel;
    words = expr_binary(kernel, OP_AND, words, expr_const(kernel, words->type, kept));
    return set ? expr_binary(kernel, OP_OR, words, expr_const(kernel, words->type, set)) : words;
}

// The exponent is fixed, and the words give the signs and the digits after the first.
static Expr *masked_to_whole(Generator *g, Expr *words, Element element, unsigned digits, unsigned operand) {
    uint64_t sign = 1ULL << (element.bits - 1), one = 1ULL << (element.fraction_bits - (digits - 1));
    uint64_t exponent = (sign >> 1) + (((uint64_t)digits - 2) << element.fraction_bits);
    uint64_t fraction = (1ULL << element.fraction_bits) - one;
    // The top bit of any exponent, alone, makes a 2.
    if (operand < 2 && digits >= 2 && chance(g, 15))
        return with_bits(g, words, repeated(element, sign | sign >> 1), 0);
    return with_bits(g, words, repeated(element, sign | (operand == 0 ? fraction & ~one : fraction)),
                     repeated(element, exponent | (operand == 2 ? fraction & one : 0)));
}

static Expr *converted_to_whole(Generator *g, Scalar scalar, unsigned digits, unsigned operand) {
    Kernel *kernel = g->kernel;
    Expr *value = make_expr(g, type_scalar(SCALAR_I32), below(g, 2));
    value = with_bits(g, value, (1u << digits) - 1 - (operand == 0), operand == 2);
    return expr_convert(
        kernel, scalar,
        expr_binary(kernel, OP_SUB, value, expr_const(kernel, value->type, 1u << (digits - 1))));
}

// NULL where the kernel cannot convert to such elements.
static Expr *make_converted(Generator *g, const Type *type, Element element, unsigned digits,
                            unsigned operand) {
    OpId pack = element.fraction_bits == 10 ? OP_TO_F16X2 : OP_TO_BF16X2;
    Expr *lanes[MAX_LANES];
    if (!uses(g, FEATURE_FLOAT) || !(g->recipe->capabilities & CAPABILITY_EXACT_FLOATS) || digits < 2 ||
        element.bits < 16 || (element.bits == 16 && !(uses(g, FEATURE_HALF) && allows(g, pack))))
        return NULL;
    for (uint32_t lane = 0; lane < type->count; lane++) {
        lanes[lane] = converted_to_whole(g, element.bits == 64 ? SCALAR_F64 : SCALAR_F32, digits, operand);
        if (element.bits == 16) {
            Expr *low = converted_to_whole(g, SCALAR_F32, digits, operand);
            lanes[lane] =
                spell(g, pack, type_scalar(SCALAR_U32), (Expr *[]){lanes[lane], low, expr_u32(g->kernel, 0)});
        }
        if (!lanes[lane])
            return NULL;
        lanes[lane] = expr_bitcast(g->kernel, type->scalar, lanes[lane]);
    }
    return vector_of(g, type, lanes);
}

static Var *make_fragment(Generator *g, Block *block, const Product *product, unsigned operand) {
    Kernel *kernel = g->kernel;
    const Type *type = instruction_letter_type(stmt_instruction(&product->form)->operands[operand]);
    Element element = product_element(&product->form, operand);
    unsigned digits = product->digits[operand];
    Expr *value =
        element.fraction_bits && chance(g, 50) ? make_converted(g, type, element, digits, operand) : NULL;
    if (value)
        return declare_local(g, block, value);
    const Type *words = element.fraction_bits ? op_letter_type('U', type) : type;
    value = operand == 2 && chance(g, 20) ? expr_const(kernel, words, 0) : make_words(g, block, words);
    uint64_t signs = repeated(element, 1ULL << (element.bits - 1));
    if (element.fraction_bits)
        value = expr_bitcast(kernel, type->scalar, masked_to_whole(g, value, element, digits, operand));
    else if (operand < 2 && product->is_one_signed && element.is_signed)
        value = with_bits(g, value, ~signs, chance(g, 50) ? signs : 0);
    else if (operand == 2 && !product->is_one_signed && product_saturates(&product->form))
        value = expr_binary(kernel, OP_SHR, value, expr_const(kernel, type, 1));
    return value->kind == EXPR_VAR ? value->var : declare_local(g, block, value);
}

// The factors get as many digits as leave three quarters of the limit for all the steps' terms.
static void draw_factor_digits(Generator *g, Product *product, uint32_t steps) {
    const Instruction *row = stmt_instruction(&product->form);
    uint32_t depth = instruction_letter_type(row->operands[1])->count * 4 * MAX_OF(32 / row->bits, 1);
    unsigned *digits = product->digits;
    digits[0] = 2;
    digits[1] = 1;
    for (uint32_t tries = between(g, 2, 16); tries > 0; tries--) {
        unsigned operand = below(g, 2);
        digits[operand]++;
        double size = (double)((1u << digits[0]) - 2) * ((1u << digits[1]) - 1) * depth * steps;
        digits[operand] -= size > 0.75 * product_sum_limit(&product->form) ||
                           1u << digits[operand] > FACTOR_LIMIT ||
                           digits[operand] > product_element(&product->form, operand).fraction_bits + 1;
    }
}

static bool can_multiply(const Generator *g, InstructionId id) {
    const Type *sum = instruction_letter_type(instruction_info(id)->result);
    return offers_instruction(g, id) && !(scalar_needs(sum->scalar) & ~g->recipe->capabilities) &&
           (!scalar_is_float(sum->scalar) || allows(g, OP_BITCAST)) &&
           (sum->scalar != SCALAR_F64 || uses(g, FEATURE_INT64));
}

// One more term for each sum. They often share a factor, as the tiles of a larger product do.
static void add_step(Generator *g, Block *block, const Product *product, Var *const *sums, size_t count,
                     Var **factors) {
    Kernel *kernel = g->kernel;
    for (size_t i = 0; i < count; i++) {
        Stmt *stmt = arena_copy(kernel->arena, &product->form, 1, sizeof *stmt);
        for (unsigned operand = 0; operand < 2; operand++) {
            if (!factors[operand] || chance(g, 40))
                factors[operand] = make_fragment(g, block, product, operand);
            add_operand(g, stmt, expr_var(kernel, factors[operand]));
        }
        add_operand(g, stmt, expr_var(kernel, sums[i]));
        stmt->target = expr_var(kernel, sums[i]);
        bool is_skippable = uses(g, FEATURE_BRANCH) && chance(g, 15);
        Stmt *guard = is_skippable ? stmt_new(kernel, STMT_IF) : NULL;
        if (guard) {
            guard->value = make_uniform(g, true);
            add_tunable(g, block, guard, TUNE_USUALLY);
        }
        block_add(kernel, guard ? &guard->body : block, stmt);
        g->budget -= 2;
    }
    if (sums[0]->type->scalar == SCALAR_I32 && !product_saturates(&product->form) && chance(g, 25)) {
        Expr *lane = pick_scalar_within(g, expr_var(kernel, sums[below(g, count)]));
        add_assignment(g, block, lane, blend(g, again(g, lane), make_expr(g, lane->type, 1)));
    }
    if (g->budget > 0 && chance(g, 40))
        make_statements(g, block, between(g, 1, 2));
}

bool make_product(Generator *g, Block *block) {
    InstructionId id = (InstructionId)below(g, INSTRUCTION_LOAD_1);
    for (int tries = 0; tries < 8 && !can_multiply(g, id); tries++)
        id = (InstructionId)below(g, INSTRUCTION_LOAD_1);
    if (!g->scope.convergent || g->budget < 2 || !can_multiply(g, id))
        return false;
    Product product = {.form = *new_instruction(g, id)};
    product.is_one_signed = product_saturates(&product.form) && chance(g, 60);
    product.digits[2] = between(g, 1, 9);
    Var *sums[3], *factors[2] = {0};
    size_t count = chance(g, 60) ? 1 : between(g, 2, COUNT_OF(sums));
    for (size_t i = 0; i < count; i++)
        sums[i] = make_fragment(g, block, &product, 2);
    Scope outer = g->scope;
    bool loops = uses(g, FEATURE_LOOP) && has_room_for_loop(g) && chance(g, 40);
    Block *body = loops ? &enter_loop(g, block, true, &outer)->body : block;
    uint32_t steps = loops || chance(g, 50) ? 1 : between(g, 2, 3);
    draw_factor_digits(g, &product, loops ? g->scope.rounds / outer.rounds + 1 : steps);
    for (; steps > 0; steps--)
        add_step(g, body, &product, sums, count, factors);
    if (loops)
        leave_block(g, body, &outer);
    for (size_t i = 0; i < count; i++)
        keep_fragment(g, block, expr_var(g->kernel, sums[i]));
    return true;
}
