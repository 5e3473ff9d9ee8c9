// Where each variable lives, and its declaration.
#include "gen/ir/walk.h"
#include "gen/ptx/writer.h"

enum { MAX_BYTES_IN_REGISTERS = 128 };

static void add_leaves(Arena *arena, LeafList *leaves, const Type *type, size_t offset) {
    if (type->kind == TYPE_SCALAR || type->kind == TYPE_POINTER) {
        LIST_PUSH(arena, leaves,
                  (Leaf){(uint32_t)offset, type->kind == TYPE_SCALAR ? type->scalar : SCALAR_U64});
    } else if (type->kind == TYPE_UNION) {
        size_t word = MIN_OF(type_alignment(type), sizeof(uint64_t));
        for (size_t at = 0; at < type_size(type); at += word)
            add_leaves(arena, leaves, type_scalar(scalar_integer(8 * (unsigned)word, false)), offset + at);
    } else {
        for (size_t part = 0; part < type_part_count(type); part++)
            add_leaves(arena, leaves, type_part(type, part), offset + type_part_offset(type, part));
    }
}

LeafList asm_leaves(Writer *writer, const Type *type) {
    LeafList leaves = {0};
    add_leaves(writer->arena, &leaves, type, 0);
    return leaves;
}

// ---- The survey ----

typedef struct {
    const Kernel *kernel;
    VarUse *vars;
} Survey;

// An array stays in memory even where its indices are constant: to put it in registers is the assembler's
// job.
static bool needs_address(const Expr *expr) {
    if (expr->kind == EXPR_MEMBER)
        return expr->args.items[0]->type->kind == TYPE_UNION;
    return expr->kind == EXPR_ADDRESS || expr->kind == EXPR_VIEW || expr->kind == EXPR_INDEX;
}

static void note_expr(void *context, Expr **slot) {
    Survey *survey = context;
    const Expr *expr = *slot;
    if (expr->kind == EXPR_VAR) {
        const Var *var = expr->var;
        survey->vars[var->id].is_used = true;
        survey->vars[var->id].is_in_memory |=
            var->space != SPACE_PRIVATE || var->is_volatile || type_size(var->type) > MAX_BYTES_IN_REGISTERS;
    } else if (needs_address(expr)) {
        const Expr *place = expr->args.items[0];
        if (place->type->kind != TYPE_POINTER && !place_is_indirect(place))
            survey->vars[place_root(place)->id].is_in_memory = true;
    }
}

static void note_stmt(void *context, Stmt *stmt) {
    Survey *survey = context;
    if (stmt->target && stmt->target->kind == EXPR_VAR)
        survey->vars[stmt->target->var->id].assignments++;
}

static bool is_uniform_place(const VarUse *vars, const Kernel *kernel, const Expr *place) {
    if (place->kind == EXPR_VAR)
        return vars[place->var->id].is_uniform || place->var == kernel->in || place->var->initial;
    return place->kind == EXPR_INDEX && is_uniform_place(vars, kernel, place->args.items[0]) &&
           asm_is_uniform(vars, kernel, place->args.items[1]);
}

bool asm_is_uniform(const VarUse *vars, const Kernel *kernel, const Expr *expr) {
    if (expr->kind == EXPR_THREAD)
        return expr->index == THREAD_GROUP || expr->index >= THREAD_GROUP_X;
    if (expr->kind != EXPR_OP)
        return expr->kind == EXPR_CONST || is_uniform_place(vars, kernel, expr);
    LIST_EACH(arg, &expr->args) {
        if (!asm_is_uniform(vars, kernel, *arg))
            return false;
    }
    return true;
}

// Only what is set once counts, since threads that meet may be in different rounds of a loop.
static void note_uniform(void *context, Stmt *stmt) {
    Survey *survey = context;
    if (stmt->kind != STMT_ASSIGN || stmt->target->kind != EXPR_VAR)
        return;
    VarUse *use = &survey->vars[stmt->target->var->id];
    use->is_uniform = use->assignments == 1 && !use->is_in_memory && !use->is_param &&
                      stmt->target->type->kind == TYPE_SCALAR &&
                      asm_is_uniform(survey->vars, survey->kernel, stmt->value);
}

VarUse *asm_survey(Arena *arena, const Kernel *kernel) {
    Survey survey = {kernel, ARENA_ARRAY(arena, VarUse, kernel->var_ids)};
    LIST_EACH(helper, &kernel->helpers) {
        LIST_EACH(param, &(*helper)->params)
            survey.vars[(*param)->id].is_param = true;
    }
    walk_kernel(&(Walker){note_stmt, note_expr, &survey}, kernel);
    walk_kernel(&(Walker){.stmt = note_uniform, .context = &survey}, kernel);
    return survey.vars;
}

// ---- Names and declarations ----

const char *asm_space(Space space) {
    static const char *const names[] = {".local", ".shared", ".global", ".const"};
    return names[space];
}

static bool is_predicate(const Writer *writer, const Var *var) {
    return var->style == VAR_BOOL && !writer->vars[var->id].is_in_memory;
}

bool asm_is_predicate(const Writer *writer, const Expr *expr) {
    return expr->kind == EXPR_VAR && is_predicate(writer, expr->var);
}

Place asm_variable(Writer *writer, const Var *var) {
    return (Place){.base = writer->printer->names[var->id],
                   .space = writer->vars[var->id].is_in_memory ? asm_space(var->space) : NULL,
                   .own_space = var->space,
                   .is_named = true,
                   .is_scalar = var->type->kind == TYPE_SCALAR || var->type->kind == TYPE_POINTER,
                   .is_predicate = is_predicate(writer, var),
                   .is_volatile = var->is_volatile};
}

const char *asm_register_at(Writer *writer, const Place *place, uint32_t offset) {
    return place->is_scalar ? place->base
                            : TEXT(writer, "%s_%u", place->base, (uint32_t)place->offset + offset);
}

const char *asm_storage(Writer *writer, const char *space, const char *name, const Type *type) {
    return TEXT(writer, "%s .align %zu .b8 %s[%zu]", space, MIN_OF(type_alignment(type), PORTABLE_ALIGNMENT),
                name, type_size(type));
}

// Those in registers are only added to the lists, of 16, 32 and 64 bits.
static void declare_all(Writer *writer, const VarList *vars, StringList *registers) {
    LIST_EACH(each, vars) {
        const Var *var = *each;
        if (!writer->vars[var->id].is_used || var->space == SPACE_CONSTANT ||
            asm_takes_register(writer, writer->function, var))
            continue;
        Place place = asm_variable(writer, var);
        if (place.space) {
            printer_line(writer->printer, "%s;", asm_storage(writer, place.space, place.base, var->type));
            continue;
        }
        if (place.is_predicate) {
            printer_line(writer->printer, ".reg .pred %s;", place.base);
            continue;
        }
        LeafList leaves = asm_leaves(writer, var->type);
        LIST_EACH(leaf, &leaves)
            LIST_PUSH(writer->arena, &registers[register_bits(leaf->scalar) / 32],
                      asm_register_at(writer, &place, leaf->offset));
    }
}

void asm_declare(Writer *writer) {
    const Function *function = writer->function;
    StringList registers[] = {{0}, writer->preset[1], writer->preset[2]};
    if (writer->spills)
        printer_line(writer->printer, ".local .align 8 .b8 spill[8];");
    LIST_EACH(name, &writer->preset[0])
        printer_line(writer->printer, ".reg .pred %s;", *name);
    declare_all(writer, function == writer->kernel->entry ? &writer->kernel->globals : &function->params,
                registers);
    declare_all(writer, &function->locals, registers);
    for (size_t i = 0; i < COUNT_OF(registers); i++) {
        if (registers[i].count)
            printer_line(writer->printer, ".reg .b%u %s;", 16u << i,
                         printer_join(writer->printer, &registers[i], ", "));
    }
}
