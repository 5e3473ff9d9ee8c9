// The outline of a kernel: its launch, its inputs and objects, a body, and its outputs.
#include "gen/generate/generate.h"

#include "gen/generate/generator.h"
#include "util/hash.h"

void generator_start(Generator *g, Kernel *kernel, const Recipe *recipe, uint64_t attempt) {
    *g = (Generator){
        .kernel = kernel, .recipe = recipe, .random = pcg_seed(hash_mix(recipe->seed), hash_mix(attempt))};
    g->policy = policy_draw(&g->random, recipe);
    g->budget = (int)g->policy.statements;
    g->scope = (Scope){.function = kernel->entry, .palette = g->policy.palette, .rounds = 1};
}

// Moves a factor of the first extent to the other two.
static void spread(Generator *g, uint32_t extent[3], bool is_block) {
    for (size_t axis = 1; axis < 3; axis++) {
        uint32_t factor = between(g, 1, 4);
        if (extent[0] % factor == 0 && (!is_block || factor <= g->recipe->extent[axis])) {
            extent[0] /= factor;
            extent[axis] = factor;
        }
    }
}

static void draw_launch(Generator *g) {
    static const uint32_t whole_warps[] = {32, 64, 64, 96, 128},
                          others[] = {128, 128, 64, 64, 64, 32, 48, 33, 16};
    static const uint32_t small[] = {1, 2, 3, 4, 6, 8, 8, 12, 16, 16, 32};
    Kernel *kernel = g->kernel;
    uint32_t threads = uses(g, FEATURE_WARP) ? PICK_FROM(g, whole_warps) : PICK_FROM(g, others);
    if (uses(g, FEATURE_GRID)) {
        threads = uses(g, FEATURE_WARP) ? WARP_SIZE : PICK_FROM(g, small);
        kernel->grid[0] = MAX_OF(2, 48 / threads);
    }
    // A power of two suits warps too.
    while (threads > MIN_OF(g->recipe->threads, g->recipe->extent[0]))
        threads = threads & (threads - 1) ? threads & (threads - 1) : threads / 2;
    kernel->block[0] = threads;
    if (uses(g, FEATURE_GRID) && chance(g, 60)) {
        spread(g, kernel->block, true);
        spread(g, kernel->grid, false);
    }
}

static Expr *read_input(Generator *g, const Expr *row, uint32_t column, Scalar scalar) {
    Kernel *kernel = g->kernel;
    Expr *value = expr_word(kernel, kernel->in, again(g, row), column);
    // A narrow value is sometimes cut from a wide one, which takes other instructions.
    if (scalar_bits(scalar) == 64 || (scalar_bits(scalar) < 32 && uses(g, FEATURE_INT64) && chance(g, 35))) {
        Expr *high =
            expr_convert(kernel, SCALAR_U64, expr_word(kernel, kernel->in, again(g, row), column + 1));
        high = expr_binary(kernel, OP_SHL, high, expr_const(kernel, high->type, 32));
        value = expr_binary(kernel, OP_OR, expr_convert(kernel, SCALAR_U64, value), high);
    }
    return (scalar_is_float(scalar) ? expr_bitcast : expr_convert)(kernel, scalar, value);
}

// Inputs are never assigned, so that edge values reach the last statement as well as the first.
static void declare_inputs(Generator *g) {
    Kernel *kernel = g->kernel;
    Scalar scalars[MAX_TARGETS];
    uint32_t count = g->policy.inputs + g->policy.variables, columns = 0;
    for (uint32_t i = 0; i < count; i++) {
        scalars[i] = i == 0 || i == g->policy.inputs ? pick_integer(g) : pick_scalar(g);
        columns += scalar_bits(scalars[i]) == 64 ? 2 : 1;
    }
    g->small_column = columns;
    kernel_resize_input(kernel, kernel_threads(kernel), columns + 1);
    for (size_t row = 0; row < kernel_threads(kernel); row++)
        kernel->input[row * (columns + 1) + g->small_column] = below(g, SMALL_INPUT_LIMIT);

    Expr *own_row = expr_thread(kernel, THREAD_GLOBAL), *first_row = expr_u32(kernel, 0);
    for (uint32_t i = 0, column = 0; i < count; i++) {
        fill_input(g, column, scalars[i], 0);
        // GPUs keep what is the same across a warp in other registers, with other instructions.
        bool is_input = i < g->policy.inputs, is_uniform = is_input && i >= 2 && chance(g, 18);
        bool is_literal = i >= 2 && chance(g, g->policy.literals);
        Var *var =
            declare_local(g, &kernel->entry->body,
                          is_literal ? make_constant(g, type_scalar(scalars[i]))
                                     : read_input(g, is_uniform ? first_row : own_row, column, scalars[i]));
        column += scalar_bits(scalars[i]) == 64 ? 2 : 1;
        if (is_uniform)
            LIST_PUSH(kernel->arena, &g->scope.uniforms, var);
        if (is_input) {
            LIST_PUSH(kernel->arena, &g->scope.values, var);
        } else {
            var->is_volatile = uses(g, FEATURE_VOLATILE) && chance(g, 35);
            add_target(g, var);
        }
    }
}

static void declare_table(Generator *g) {
    Kernel *kernel = g->kernel;
    const Type *element = type_scalar(pick_integer(g));
    const Type *type =
        type_array(kernel->arena, element, chance(g, 70) ? 4u << below(g, 4) : between(g, 2, 20));
    Var *table = var_new(kernel, &kernel->globals, type, SPACE_CONSTANT);
    table->initial = expr_new(kernel, EXPR_BUILD, type);
    for (uint32_t i = 0; i < type->count; i++)
        LIST_PUSH(kernel->arena, &table->initial->args, make_constant(g, element));
    LIST_PUSH(kernel->arena, &g->scope.objects, table);
}

static void declare_array(Generator *g, Block *block) {
    const Type *element = type_scalar(pick_scalar(g));
    const Type *type = type_array(g->kernel->arena, element, between(g, 2, 9));
    if (type->count <= 3 && chance(g, 40))
        type = type_array(g->kernel->arena, type, 2);
    Var *array = declare_object(g, block, type);
    array->is_volatile = type->element == element && uses(g, FEATURE_VOLATILE) && chance(g, 30);
}

// At least two of the type, so that one can be copied to another.
static void declare_records(Generator *g, Block *block, const Type *type) {
    declare_object(g, block, type);
    bool in_array = type->style != RECORD_CONSTRUCTOR && type_size(type) <= 32 && chance(g, 25);
    declare_object(g, block, in_array ? type_array(g->kernel->arena, type, 2) : type);
}

static Expr *pick_pointee(Generator *g) {
    Kernel *kernel = g->kernel;
    if (chance(g, 20))
        return expr_word(kernel, kernel->in, expr_thread(kernel, THREAD_GLOBAL),
                         below(g, var_columns(kernel->in)));
    Expr *object = chance(g, 65) ? pick_object(g, false) : NULL;
    if (!object)
        return expr_var(kernel, PICK(g, &g->scope.targets));
    return object->type->kind == TYPE_ARRAY || chance(g, 50) ? pick_scalar_within(g, object) : object;
}

// Into private memory, the input or a constant table.
static void declare_pointer(Generator *g, Block *block) {
    Expr *place = pick_pointee(g);
    if (!place_is_addressable(place))
        return;
    Expr *address = expr_address(g->kernel, place, place_is_const(g->kernel, place));
    Var *pointer = declare_local(g, block, address);
    LIST_PUSH(g->kernel->arena, &g->scope.objects, pointer);
}

static void declare_objects(Generator *g, Block *block) {
    if (uses(g, FEATURE_CONSTANT))
        declare_table(g);
    for (uint32_t left = uses(g, FEATURE_VECTOR) ? between(g, uses(g, FEATURE_PUN) ? 1 : 2, 3) : 0; left > 0;
         left--)
        declare_object(g, block, pick_vector(g));
    if (uses(g, FEATURE_ARRAY))
        declare_array(g, block);
    if (uses(g, FEATURE_UNION) && (!uses(g, FEATURE_SHARED) || chance(g, 35)))
        declare_records(g, block, make_union(g));
    if (uses(g, FEATURE_STRUCT)) {
        if (chance(g, 50))
            make_struct(g, false);
        declare_records(g, block, make_struct(g, true));
    }
    for (uint32_t left = uses(g, FEATURE_POINTER) ? between(g, 1, 2) : 0; left > 0; left--)
        declare_pointer(g, block);
    declare_pools(g, block);
    if (uses(g, FEATURE_MBARRIER))
        declare_mbarrier(g, block);
    if (uses(g, FEATURE_BOOL))
        declare_flags(g, block);
}

static void output_variables(Generator *g, Block *block) {
    LIST_EACH(target, &g->scope.targets)
        output_scalar(g, block, expr_var(g->kernel, *target));
    LIST_EACH(flag, &g->scope.flags)
        output_object(g, block, expr_var(g->kernel, *flag));
    LIST_EACH(object, &g->scope.objects) {
        if ((*object)->space == SPACE_PRIVATE && (*object)->type->kind != TYPE_POINTER)
            output_object(g, block, expr_var(g->kernel, *object));
    }
}

static void write_kernel(Generator *g) {
    Kernel *kernel = g->kernel;
    Block *body = &kernel->entry->body;
    draw_launch(g);
    declare_inputs(g);
    declare_objects(g, body);
    bool cooperates = uses(g, FEATURE_BARRIER) || uses(g, FEATURE_WARP);
    g->scope.convergent = cooperates;
    g->scope.can_return = !cooperates;
    make_statements(g, body, UINT32_MAX);
    output_pools(g, body);
    // Past the last barrier, threads may leave.
    if (cooperates && uses(g, FEATURE_RETURN)) {
        g->scope.convergent = false;
        g->scope.can_return = true;
        make_return(g, body);
    }
    output_variables(g, body);
    draw_forms(g);
    kernel_resize_output(kernel, kernel_threads(kernel), g->out_columns);
    kernel->in->is_restrict = kernel->out->is_restrict =
        uses(g, FEATURE_RESTRICT) && !uses(g, FEATURE_GLOBAL);
}

Kernel *generate(Arena *arena, const Recipe *recipe, Evaluation *evaluation) {
    REQUIRE(recipe->version == GENERATOR_VERSION && recipe->size <= MAX_SIZE &&
            recipe->capabilities & CAPABILITY_LANGUAGE);
    for (uint64_t attempt = 0;; attempt++) {
        ArenaMark mark = arena_mark(arena);
        Generator g;
        generator_start(&g, kernel_new(arena), recipe, attempt);
        write_kernel(&g);
        if (type_size(g.kernel->out->type) <= MAX_TYPE_BYTES && g.kernel->var_ids < MAX_VARS) {
            *evaluation = tune_and_repair(&g);
            draw_styles(&g);
            if (!evaluation->fault && recipe_admits(recipe, g.kernel))
                return g.kernel;
        }
        arena_release(arena, mark);
        REQUIRE(attempt < 100);
    }
}
