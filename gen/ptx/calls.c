// Helpers and their calls. Arguments and results pass through the parameter space, as bytes.
#include "gen/ptx/writer.h"

static Place slot(const char *name, const Type *type) {
    return (Place){.base = name, .space = ".param", .alignment = type_alignment(type), .is_param = true};
}

const char *asm_helper_head(Writer *writer) {
    const Function *helper = writer->function;
    StringList params = {0};
    LIST_EACH(each, &helper->params) {
        const Var *param = *each;
        const char *name = TEXT(writer, "param%zu", params.count);
        LIST_PUSH(writer->arena, &params, asm_storage(writer, ".param", name, param->type));
        if (!writer->vars[param->id].is_used)
            continue;
        Place place = asm_variable(writer, param);
        place.alignment = type_alignment(param->type);
        asm_store(writer, place, param->type, asm_load(writer, slot(name, param->type), param->type));
    }
    const char *result =
        helper->result ? TEXT(writer, "(%s) ", asm_storage(writer, ".param", "result", helper->result)) : "";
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
        const char *name = TEXT(writer, "arg%zu", i);
        asm_line(writer, "%s;", asm_storage(writer, ".param", name, type));
        asm_store(writer, slot(name, type), type, values[i]);
        LIST_PUSH(writer->arena, &arguments, name);
    }
    if (callee->result)
        asm_line(writer, "%s;", asm_storage(writer, ".param", "returned", callee->result));
    asm_emit(writer, "call %s%s, (%s)%s", callee->result ? "(returned), " : "", function,
             printer_join(writer->printer, &arguments, ", "), targets);
    if (stmt->target)
        asm_put(writer, stmt->target, asm_load(writer, slot("returned", callee->result), callee->result));
    asm_line(writer, "}");
}

void asm_return(Writer *writer, const Stmt *stmt) {
    const Type *type = writer->function->result;
    if (type)
        asm_store(writer, slot("result", type), type, asm_values(writer, stmt->value));
    bool exits = has_style(writer, STYLE_ROUNDABOUT) && writer->function == writer->kernel->entry;
    asm_emit(writer, "%s", exits ? "exit" : "ret");
}
