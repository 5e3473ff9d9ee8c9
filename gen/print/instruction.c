// The statements of gen/ops/tensor.def, each as a call of a function that holds its inline PTX.
#include "gen/ops/tensor.h"
#include "gen/print/printer.h"

// Binds the variable's lanes to the assembly's next operands, and returns their names there.
static const char *bind(Printer *printer, StringList *bindings, const char *mode, const char *name,
                        const Type *type) {
    StringList registers = {0};
    const Type *held = type->kind == TYPE_POINTER ? type_scalar(SCALAR_U64) : type;
    for (uint32_t lane = 0; lane < held->count; lane++) {
        Code code = code_of(name, BINDS_POSTFIX, held);
        LIST_PUSH(printer->arena, &registers, FORMAT(printer, "%%%zu", bindings->count));
        LIST_PUSH(printer->arena, bindings,
                  asm_operand(printer, mode, held->count > 1 ? code_lane(printer, code, lane) : code));
    }
    return printer_join(printer, &registers, ", ");
}

static const char *shared_address(Printer *printer, const char *pointer) {
    return printer_call(printer, "shared_address", type_text(printer, type_scalar(SCALAR_U32)),
                        "(const void *p) { unsigned r; asm(\"{ .reg .u64 a; cvta.to.shared.u64 a, %1; "
                        "cvt.u32.u64 %0, a; }\" : \"=r\"(r) : \"l\"(p)); return r; }",
                        pointer);
}

const char *instruction_call(Printer *printer, const Stmt *stmt) {
    const Instruction *row = stmt_instruction(stmt);
    const Type *result = instruction_letter_type(row->result);
    StringList bindings = {0}, params = {0}, arguments = {0};
    const char *registers[1 + MAX_OPERANDS] = {result ? bind(printer, &bindings, "=", "r", result) : NULL};
    const char *outputs = printer_join(printer, &bindings, ", ");
    size_t output_count = bindings.count;
    for (size_t i = 0; i < stmt->args.count; i++) {
        bool is_shared = row->operands[i] == 'p';
        const Type *type = is_shared ? type_scalar(SCALAR_U32) : stmt->args.items[i]->type;
        const char *name = FORMAT(printer, "%c", (int)('a' + i)),
                   *argument = expr_assigned(printer, stmt->args.items[i]);
        registers[1 + i] = bind(printer, &bindings, "", name, type);
        LIST_PUSH(printer->arena, &params, declarator_text(printer, type, NULL, name));
        LIST_PUSH(printer->arena, &arguments, is_shared ? shared_address(printer, argument) : argument);
    }
    if (output_count)
        LIST_REMOVE(&bindings, 0, output_count);
    bool is_pure = row->action == ACTION_MULTIPLY || row->action == ACTION_TRANSPOSE;
    const char *type = result ? type_text(printer, result) : "void";
    const char *body = FORMAT(printer, "asm volatile(\"%s\" : %s : %s%s);",
                              instruction_text(printer->arena, stmt, registers), outputs,
                              printer_join(printer, &bindings, ", "), is_pure ? "" : " : \"memory\"");
    if (result)
        body = FORMAT(printer, "%s r; %s return r;", type, body);
    return printer_call(printer, row->spelling.name, type,
                        FORMAT(printer, "(%s) { %s }", printer_join(printer, &params, ", "), body),
                        printer_join(printer, &arguments, ", "));
}
