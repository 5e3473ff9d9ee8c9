// The rules of the statements of gen/ops/tensor.def.
#include "gen/check/checker.h"
#include "gen/ops/tensor.h"

static bool operand_fits(const Instruction *row, char letter, const Expr *operand) {
    const Type *type = operand->type, *pointee = type->element;
    if (letter == 'g')
        return type->kind == TYPE_POINTER && type->space == SPACE_GLOBAL && type_is(pointee, SCALAR_U32);
    if (letter != 'p')
        return type == instruction_letter_type(letter) && (letter != 's' || operand->kind == EXPR_VAR);
    // Such a number is aligned to its size.
    return type->kind == TYPE_POINTER && type->space == SPACE_SHARED && !type->is_const &&
           type_is_number(pointee) && !scalar_is_float(pointee->scalar) && pointee->count != 3 &&
           type_size(pointee) == row->bytes;
}

bool check_instruction(Checker *checker, const Stmt *stmt) {
    RULE(checker, stmt->instruction < INSTRUCTION_COUNT, "an instruction is unknown");
    const Instruction *row = stmt_instruction(stmt);
    const char *name = row->spelling.name;
    RULE(checker, stmt->args.count == strlen(row->operands), "%s takes %zu operands, not %zu", name,
         strlen(row->operands), stmt->args.count);
    for (size_t i = 0; i < stmt->args.count; i++)
        RULE(checker, operand_fits(row, row->operands[i], stmt->args.items[i]),
             "operand %zu of %s has the wrong type", i + 1, name);
    RULE(checker, stmt->bits <= UINT32_MAX, "%s has no such modes", name);
    for (unsigned place = 0; place < MODE_PLACES; place++)
        RULE(checker, mode_at(stmt->bits, place) < spelling_mode_count(&row->spelling, place),
             "%s has no such modes", name);
    RULE(checker,
         instruction_feature(row) != FEATURE_MATRIX || kernel_block_threads(checker->kernel) % WARP_SIZE == 0,
         "%s needs a group of whole warps", name);
    const Var *result = stmt->target ? stmt->target->var : NULL;
    RULE(checker, row->result || !stmt->target, "%s has no result", name);
    RULE(checker,
         !row->result || (result && result->space == SPACE_PRIVATE &&
                          result->type == instruction_letter_type(row->result)),
         "the result of %s goes to a private variable of its type", name);
    return true;
}
