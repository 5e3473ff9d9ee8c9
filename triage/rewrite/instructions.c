// Plainer statements to put in the place of an instruction.
#include "gen/ops/tensor.h"
#include "triage/rewrite/draft.h"

static Expr *pointee(Kernel *kernel, Expr *pointer) {
    return expr_index(kernel, pointer, expr_u32(kernel, 0));
}

static Stmt *assignment(Kernel *kernel, Expr *target, Expr *value) {
    return stmt_assign(kernel, target, expr_coerce(kernel, value, target->type));
}

// A product's factors stay in use, as an operation's operands do when it is bypassed.
static Expr *mixed_operands(Kernel *kernel, const Stmt *stmt) {
    const Type *words = op_letter_type('U', stmt->target->type);
    Expr *mixed = NULL;
    LIST_EACH(arg, &stmt->args) {
        Expr *operand = expr_coerce(kernel, *arg, words);
        mixed = mixed ? expr_binary(kernel, OP_XOR, mixed, operand) : operand;
    }
    return mixed;
}

static Stmt *stand_in(Kernel *kernel, const Stmt *stmt) {
    Expr *const *args = stmt->args.items;
    switch (stmt_instruction(stmt)->action) {
    case ACTION_MULTIPLY:
    case ACTION_TRANSPOSE: return assignment(kernel, stmt->target, mixed_operands(kernel, stmt));
    case ACTION_LOAD: return assignment(kernel, stmt->target, pointee(kernel, args[0]));
    case ACTION_STORE: return assignment(kernel, pointee(kernel, args[0]), args[1]);
    case ACTION_COPY: return assignment(kernel, pointee(kernel, args[0]), args[2]);
    case ACTION_TEST: return assignment(kernel, stmt->target, args[1]);
    default: return NULL;
    }
}

static bool has_action(const Stmt *stmt, Action action) {
    return stmt->kind == STMT_INSTRUCTION && stmt_instruction(stmt)->action == action;
}

// The arrival before this node in its block and its phase, or NO_NODE.
static size_t previous_arrival(const Draft *draft, size_t node) {
    const Block *block = draft_node(draft, node)->block;
    while (node--) {
        const Node *earlier = draft_node(draft, node);
        if (earlier->expr || earlier->block != block)
            continue;
        if (has_action(earlier->stmt, ACTION_WAIT))
            break;
        if (has_action(earlier->stmt, ACTION_ARRIVE) || has_action(earlier->stmt, ACTION_TRACK))
            return node;
    }
    return NO_NODE;
}

// A wait cannot go without its arrivals.
static void bypass_phase(Draft *draft, size_t wait) {
    Stmt *finish = stmt_new(draft->kernel, STMT_INSTRUCTION),
         *barrier = stmt_new(draft->kernel, STMT_BARRIER);
    finish->instruction = INSTRUCTION_WAIT_ALL;
    bool tracks = false;
    for (size_t node = wait; (node = previous_arrival(draft, node)) != NO_NODE;) {
        tracks |= has_action(draft_node(draft, node)->stmt, ACTION_TRACK);
        draft_replace(draft, node, (Block){0});
    }
    draft_replace(draft, wait, (Block){(Stmt *[]){finish, barrier} + !tracks, 1u + tracks, 2});
}

void draft_bypass_instruction(Draft *draft, size_t node) {
    if (has_action(draft_node(draft, node)->stmt, ACTION_WAIT)) {
        bypass_phase(draft, node);
        return;
    }
    Stmt *plain = stand_in(draft->kernel, draft_node(draft, node)->stmt);
    draft_replace(draft, node, (Block){&plain, plain != NULL, 1});
}

bool instruction_can_become(const Stmt *stmt, unsigned other) {
    const Instruction *own = stmt_instruction(stmt), *row = instruction_info((InstructionId)other);
    return row->action == own->action && row->result == own->result && row->bytes == own->bytes &&
           row->fraction_bits == own->fraction_bits && strlen(row->operands) <= stmt->args.count;
}

void draft_change_instruction(Draft *draft, size_t node, unsigned other) {
    Stmt *stmt = draft_node(draft, node)->stmt;
    const Instruction *row = instruction_info((InstructionId)other);
    stmt->instruction = (uint8_t)other;
    stmt->args.count = strlen(row->operands);
    for (size_t i = 0; i < stmt->args.count; i++) {
        const Type *type = instruction_letter_type(row->operands[i]);
        size_t arrival = row->operands[i] == 's' ? previous_arrival(draft, node) : NO_NODE;
        if (arrival != NO_NODE && draft_node(draft, arrival)->stmt->target)
            stmt->args.items[i] = expr_copy(draft->kernel, draft_node(draft, arrival)->stmt->target);
        else if (type)
            stmt->args.items[i] = expr_coerce(draft->kernel, stmt->args.items[i], type);
    }
    for (unsigned place = 0; place < MODE_PLACES; place++)
        stmt->bits = modes_with(stmt->bits, place,
                                mode_at(stmt->bits, place) % spelling_mode_count(&row->spelling, place));
}
