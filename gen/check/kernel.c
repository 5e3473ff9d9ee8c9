// The rules of the launch, of variables and of functions.
#include "gen/check/checker.h"
#include "gen/features.h"
#include "gen/ops/real.h"

enum { MAX_BLOCK_DEPTH = 64 }; // the limit of GPUs on the third dimension

bool check_node(Checker *checker, const void *node) {
    RULE(checker, checker->nodes.count < MAX_NODES, "there are more than %d statements and expressions",
         MAX_NODES);
    RULE(checker, address_map_add(&checker->arena, &checker->nodes, node, 0), "a node has two parents");
    return true;
}

static bool check_launch(Checker *checker) {
    const Kernel *kernel = checker->kernel;
    uint64_t threads = 1;
    for (int axis = 0; axis < 3; axis++) {
        RULE(checker, kernel->block[axis] && kernel->grid[axis], "a size of the block or the grid is 0");
        threads = MIN_OF(threads * kernel->block[axis], MAX_THREADS + 1);
        threads = MIN_OF(threads * kernel->grid[axis], MAX_THREADS + 1);
    }
    RULE(checker, threads <= MAX_THREADS, "there are more than %d threads", MAX_THREADS);
    RULE(checker, kernel_block_threads(kernel) <= MAX_BLOCK_THREADS && kernel->block[2] <= MAX_BLOCK_DEPTH,
         "a block has more than %d threads, or is more than %d deep", MAX_BLOCK_THREADS, MAX_BLOCK_DEPTH);
    return true;
}

static bool check_style(Checker *checker, const Var *var, bool is_param) {
    switch (var->style) {
    case VAR_PLAIN: return true;
    case VAR_BOOL:
        RULE(checker, type_is(type_leaf(var->type), SCALAR_I32) && var->space <= SPACE_SHARED && !is_param,
             "only an i32 or an array of them, local or shared, can be bool");
        return true;
    case VAR_DYNAMIC:
        RULE(checker, var->space == SPACE_SHARED && var->type->kind == TYPE_ARRAY && !checker->has_dynamic,
             "only one shared array can be dynamic");
        checker->has_dynamic = true;
        return true;
    case VAR_LDG: return var == checker->kernel->in || FAIL(checker->error, "only `in` can be ldg");
    default: return FAIL(checker->error, "a variable's style is unknown");
    }
}

static bool declare(Checker *checker, const Var *var, bool is_param) {
    RULE(checker, var && var->id < checker->kernel->var_ids,
         "a variable is missing, or its id is not below var_ids");
    RULE(checker, !checker->vars[var->id].var, "a variable is declared twice, or two have the id %u",
         var->id);
    if (!check_type(checker, var->type))
        return false;
    checker->vars[var->id] = (VarFacts){var, checker->function};
    const Type *type = var->type, *leaf = type_leaf(type);
    bool is_pointer_param = is_param && type->kind == TYPE_POINTER;
    RULE(checker,
         !var->is_volatile || var->space == SPACE_SHARED ||
             (leaf->kind == TYPE_SCALAR && var->space == SPACE_PRIVATE),
         "only a private scalar, an array of them or a shared variable can be volatile");
    RULE(checker,
         !var->is_restrict || var->space == SPACE_GLOBAL ||
             (is_pointer_param && type->space == SPACE_PRIVATE),
         "only `in`, `out` and a parameter that points to private memory can be restrict");
    RULE(checker, !var->is_reference || is_pointer_param, "only a pointer parameter can be a reference");
    RULE(checker, !var->initial == (var->space != SPACE_CONSTANT),
         "constant memory has an initial value, and nothing else has");
    return check_style(checker, var, is_param);
}

static bool check_buffer(Checker *checker, const Var *var) {
    if (!declare(checker, var, false))
        return false;
    const Type *type = var->type;
    RULE(checker,
         var->space == SPACE_GLOBAL && type->kind == TYPE_ARRAY && type->element->kind == TYPE_ARRAY &&
             type_is(type->element->element, SCALAR_U32),
         "`in` and `out` are global arrays of rows of u32");
    RULE(checker, (uint64_t)var_rows(var) * var_columns(var) <= MAX_BUFFER_WORDS,
         "`in` or `out` has more than %d words", MAX_BUFFER_WORDS);
    return true;
}

static bool check_room(Checker *checker, const Var *var) {
    static const struct {
        const char *name;
        size_t limit;
    } spaces[] = {[SPACE_PRIVATE] = {"private", MAX_PRIVATE_BYTES},
                  [SPACE_SHARED] = {"shared", MAX_SHARED_BYTES},
                  [SPACE_CONSTANT] = {"constant", MAX_CONSTANT_BYTES}};
    size_t alignment = type_alignment(var->type), *used = &checker->bytes[var->space];
    *used = (*used + alignment - 1) / alignment * alignment + type_size(var->type);
    RULE(checker, *used <= spaces[var->space].limit, "the variables in %s memory take more than %zu bytes",
         spaces[var->space].name, spaces[var->space].limit);
    return true;
}

// Neither language has a literal for an infinity or a NaN, and a bit-cast is not a constant expression.
static bool is_literal_tree(const Expr *expr) {
    if (expr->kind == EXPR_CONST)
        return !scalar_is_float(expr->type->scalar) || isfinite(real_value(expr->type->scalar, expr->bits));
    LIST_EACH(part, &expr->args) {
        if (!is_literal_tree(*part))
            return false;
    }
    return expr->kind == EXPR_BUILD;
}

static bool check_global(Checker *checker, const Var *var) {
    if (!declare(checker, var, false))
        return false;
    RULE(checker, var->space == SPACE_SHARED || var->space == SPACE_CONSTANT,
         "a global is not in shared or constant memory");
    RULE(checker, var->type->kind != TYPE_POINTER && !type_holds_constructor(checker, var->type),
         "shared and constant memory hold no pointer, and no struct with a constructor");
    if (!check_room(checker, var) || (var->initial && !check_expr(checker, var->initial, 0)))
        return false;
    RULE(checker,
         !var->initial || (type_equal(var->initial->type, var->type) && is_literal_tree(var->initial)),
         "an initial value is not of its variable's type, or is not made of finite constants");
    return true;
}

static bool check_privates(Checker *checker, const VarList *vars, bool are_params) {
    LIST_EACH(var, vars) {
        if (!declare(checker, *var, are_params))
            return false;
        RULE(checker, (*var)->space == SPACE_PRIVATE, "a parameter or a local is not private");
        RULE(checker, !are_params || (*var)->type->kind != TYPE_ARRAY, "a parameter is an array");
        if (!check_room(checker, *var))
            return false;
    }
    return true;
}

static bool check_function(Checker *checker, const Function *function) {
    RULE(checker, function, "it is missing");
    if (!check_node(checker, function) || (function->result && !check_type(checker, function->result)))
        return false;
    checker->function = function;
    RULE(checker, !function->result || type_is_number(function->result) || type_is_record(function->result),
         "a result is a number or a record");
    RULE(checker, function->style < FUNCTION_STYLE_COUNT, "its style is unknown");
    RULE(checker, function->params.count <= MAX_PARAMS, "it has more than %d parameters", MAX_PARAMS);
    RULE(checker,
         function != checker->kernel->entry ||
             (!function->result && !function->params.count && function->style == FUNCTION_PLAIN),
         "it has parameters, a result or a style");
    return check_privates(checker, &function->params, true) &&
           check_privates(checker, &function->locals, false) && check_body(checker, function);
}

static bool check_kernel(Checker *checker) {
    const Kernel *kernel = checker->kernel;
    RULE(checker, kernel->var_ids <= MAX_VARS, "there are more than %d variables", MAX_VARS);
    RULE(checker, kernel->helpers.count <= MAX_HELPERS, "there are more than %d helpers", MAX_HELPERS);
    checker->vars = ARENA_ARRAY(&checker->arena, VarFacts, kernel->var_ids);
    if (!check_launch(checker) || !check_records(checker) || !check_buffer(checker, kernel->in) ||
        !check_buffer(checker, kernel->out))
        return false;
    RULE(checker, kernel->input, "`in` has no words");
    RULE(checker, kernel->in->is_restrict == kernel->out->is_restrict,
         "only one of `in` and `out` is restrict");
    for (size_t i = 0; i < kernel->globals.count; i++) {
        if (!check_global(checker, kernel->globals.items[i]))
            return FAIL(checker->error, "global %zu: %s", i, checker->error->message);
    }
    for (; checker->helper_count < kernel->helpers.count; checker->helper_count++) {
        if (!check_function(checker, kernel->helpers.items[checker->helper_count]))
            return FAIL(checker->error, "helper %zu: %s", checker->helper_count, checker->error->message);
    }
    if (!check_function(checker, kernel->entry))
        return FAIL(checker->error, "the entry: %s", checker->error->message);
    RULE(checker, kernel_traits(kernel).languages, "no one language has all the parts of the kernel");
    return true;
}

bool kernel_check_located(const Kernel *kernel, const Stmt **culprit, Error *error) {
    Error unread;
    Checker checker = {.kernel = kernel, .error = error ? error : &unread};
    bool is_sound = check_kernel(&checker);
    *culprit = checker.culprit;
    arena_free(&checker.arena);
    return is_sound;
}

bool kernel_check(const Kernel *kernel, Error *error) {
    const Stmt *culprit;
    return kernel_check_located(kernel, &culprit, error);
}
