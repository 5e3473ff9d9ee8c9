// Helpers and their calls. Arguments and results pass through the parameter space, as bytes. A helper
// with a style has registers instead, where ptxas allows them: for scalars of 32 or 64 bits.
#include "gen/ptx/writer.h"

static Place slot(const char *name, const Type *type) {
    return (Place){.base = name, .space = ".param", .alignment = type_alignment(type), .is_param = true};
}

static bool is_register(const Function *helper, const Type *type) {
    return helper->style != FUNCTION_PLAIN && (type->kind == TYPE_SCALAR || type->kind == TYPE_POINTER) &&
           type_size(type) >= 4;
}

bool asm_takes_register(const Writer *writer, const Function *helper, const Var *param) {
    const VarUse *use = &writer->vars[param->id];
    return use->is_param && !use->is_in_memory && is_register(helper, param->type);
}

bool asm_has_only_registers(const Writer *writer, const Function *helper) {
    LIST_EACH(param, &helper->params) {
        if (!asm_takes_register(writer, helper, *param))
            return false;
    }
    return !helper->result || is_register(helper, helper->result);
}

static const char *formal(Writer *writer, const char *name, const Type *type, bool in_register) {
    return in_register ? TEXT(writer, ".reg .b%zu %s", 8 * type_size(type), name)
                       : asm_storage(writer, ".param", name, type);
}

const char *asm_helper_head(Writer *writer) {
    const Function *helper = writer->function;
    StringList params = {0};
    LIST_EACH(each, &helper->params) {
        const Var *param = *each;
        bool is_own = asm_takes_register(writer, helper, param);
        const char *name =
            is_own ? writer->printer->names[param->id] : TEXT(writer, "param%zu", params.count);
        LIST_PUSH(writer->arena, &params, formal(writer, name, param->type, is_own));
        if (is_own || !writer->vars[param->id].is_used)
            continue;
        Place place = asm_variable(writer, param);
        place.alignment = type_alignment(param->type);
        asm_store(writer, place, param->type, asm_load(writer, slot(name, param->type), param->type));
    }
    const char *result =
        helper->result ? TEXT(writer, "(%s) ",
                              formal(writer, "result", helper->result, is_register(helper, helper->result)))
                       : "";
    return TEXT(writer, ".func %sf%zu(%s)", result, helper_position(writer->kernel, helper),
                printer_join(writer->printer, &params, ", "));
}

void asm_call(Writer *writer, const Stmt *stmt) {
    const Function *callee = stmt->callee;
    const Operand **values = ARENA_ARRAY(writer->arena, const Operand *, stmt->args.count);
    for (size_t i = 0; i < stmt->args.count; i++) {
        const Expr *arg = stmt->args.items[i];
        values[i] =
            arg->type->kind != TYPE_POINTER
                ? asm_values(writer, arg)
                : arena_copy(writer->arena, (Operand[]){asm_pointer(writer, arg, true)}, 1, sizeof(Operand));
    }
    const char *function = TEXT(writer, "f%zu", helper_position(writer->kernel, callee)), *targets = "";
    if (has_style(writer, STYLE_INDIRECT)) {
        const char *address = asm_temporary(writer, 64), *label = asm_label(writer);
        asm_emit(writer, "mov.u64 %s, %s", address, function);
        asm_emit(writer, "@!%s mov.u64 %s, 0", asm_always(writer), address);
        // A prototype would let the assembler suspect recursion, and then it cannot size the stack.
        asm_line(writer, "%s: .calltargets %s;", label, function);
        function = address;
        targets = TEXT(writer, ", %s", label);
    }
    asm_line(writer, "{");
    StringList arguments = {0};
    for (size_t i = 0; i < stmt->args.count; i++) {
        const Type *type = stmt->args.items[i]->type;
        if (asm_takes_register(writer, callee, callee->params.items[i])) {
            LIST_PUSH(writer->arena, &arguments, values[i]->text);
            continue;
        }
        const char *name = TEXT(writer, "arg%zu", i);
        asm_line(writer, "%s;", asm_storage(writer, ".param", name, type));
        asm_store(writer, slot(name, type), type, values[i]);
        LIST_PUSH(writer->arena, &arguments, name);
    }
    const char *returned = callee->result ? "returned" : NULL;
    bool gives_register = returned && is_register(callee, callee->result);
    if (gives_register)
        returned = asm_destination(writer, stmt->target ? asm_register_of(writer, stmt->target) : NULL,
                                   scalar_bits(callee->result->scalar));
    else if (returned)
        asm_line(writer, "%s;", asm_storage(writer, ".param", returned, callee->result));
    asm_emit(writer, "call %s%s, (%s)%s", returned ? TEXT(writer, "(%s), ", returned) : "", function,
             printer_join(writer->printer, &arguments, ", "), targets);
    if (stmt->target)
        asm_put(writer, stmt->target,
                gives_register ? &(Operand){.text = returned}
                               : asm_load(writer, slot(returned, callee->result), callee->result));
    asm_line(writer, "}");
}

void asm_return(Writer *writer, const Stmt *stmt) {
    const Type *type = writer->function->result;
    if (type && is_register(writer->function, type))
        asm_move(writer, type->scalar, "result", asm_scalar(writer, stmt->value, "result"));
    else if (type)
        asm_store(writer, slot("result", type), type, asm_values(writer, stmt->value));
    bool exits = has_style(writer, STYLE_ROUNDABOUT) && writer->function == writer->kernel->entry;
    asm_emit(writer, "%s", exits ? "exit" : "ret");
}
