// SYCL's atomics, and its algorithms over groups and sub-groups.
#include "gen/dialect/sycl.h"

// ---- Atomics ----

static const char *atomic_ref(Printer *printer, const Type *type, Space space, const char *pointer) {
    const char *name = type_text(printer, type), *place = space == SPACE_SHARED ? "local" : "global";
    const char *rest = FORMAT(printer,
                              "(%s *p) { return sycl::atomic_ref<%s, sycl::memory_order::relaxed, "
                              "sycl::memory_scope::%s, sycl::access::address_space::%s_space>(*p); }",
                              name, name, space == SPACE_SHARED ? "work_group" : "device", place);
    return printer_call(printer, FORMAT(printer, "%s_atomic_%s", place, type_tag(printer, type)), "auto",
                        rest, pointer);
}

const char *sycl_fetch(Printer *printer, const Fetch *fetch) {
    const Type *type = fetch->type->element;
    const char *name = type_text(printer, type);
    const char *ref =
        atomic_ref(printer, type, fetch->type->space, fetch->kind == FETCH_COMPARE ? "p" : fetch->pointer);
    if (fetch->kind == FETCH_EXCHANGE)
        return FORMAT(printer, "%s.exchange(%s)", ref, fetch->value);
    if (fetch->kind != FETCH_COMPARE)
        return FORMAT(printer, "%s.fetch_%s(%s)", ref, op_info(fetch->op)->name, fetch->value);
    const char *rest =
        FORMAT(printer, "(%s *p, %s old, %s a) { %s.compare_exchange_strong(old, a); return old; }", name,
               name, name, ref);
    return printer_call(printer, FORMAT(printer, "compare_swap_%s", type_tag(printer, type)), name, rest,
                        FORMAT(printer, "%s, %s, %s", fetch->pointer, fetch->expected, fetch->value));
}

// ---- Groups ----

static const char *combiner(Printer *printer, OpId op, const Type *type) {
    const char *name = op == OP_ADD   ? "plus"
                       : op == OP_MUL ? "multiplies"
                       : op == OP_MIN ? "minimum"
                       : op == OP_MAX ? "maximum"
                                      : FORMAT(printer, "bit_%s", op_info(op)->name);
    return FORMAT(printer, "sycl::%s<%s>()", name, type_text(printer, type));
}

// Statements that leave the total of `a` in the item `owner` of `sg`, whatever its size.
static const char *subgroup_total(Printer *printer, const char *op, const char **owner) {
    *owner = "sg.leader()";
    switch (printer->kernel->style & (KERNEL_SCANS | KERNEL_SHUFFLES)) {
    case 0: return FORMAT(printer, "a = sycl::reduce_over_group(sg, a, %s);", op);
    case KERNEL_SCANS:
        *owner = "sg.get_local_linear_id() == sg.get_local_linear_range() - 1";
        return FORMAT(printer, "a = sycl::inclusive_scan_over_group(sg, a, %s);", op);
    case KERNEL_SHUFFLES:
        return FORMAT(printer,
                      "for (unsigned d = 1, n = sg.get_local_linear_range(); d < n; d *= 2) { "
                      "auto b = sycl::shift_group_left(sg, a, d); if (sg.get_local_linear_id() + d < n) a = "
                      "%s(a, b); }",
                      op);
    default:
        return FORMAT(printer,
                      "a = sycl::select_from_group(sg, %s(a, sycl::exclusive_scan_over_group(sg, a, %s)), "
                      "sg.get_local_linear_range() - 1);",
                      op, op);
    }
}

const char *sycl_atomic(Printer *printer, const Stmt *stmt, const char *address, Code value) {
    const Type *type = stmt->value->type;
    const char *op = op_info(stmt->op)->name;
    const char *ref = atomic_ref(printer, type, place_space(stmt->target), stmt->by_subgroup ? "p" : address);
    if (!stmt->by_subgroup)
        return FORMAT(printer, "%s.fetch_%s(%s);", ref, op, code_exact(printer, value).text);
    // A signed sum might overflow.
    const Type *summed = stmt->op == OP_ADD ? type_scalar(SCALAR_U32) : type;
    const char *owner, *total = subgroup_total(printer, combiner(printer, stmt->op, summed), &owner);
    const char *rest = FORMAT(printer, "(sycl::sub_group sg, %s *p, %s a) { %s if (%s) %s.fetch_%s(a); }",
                              type_text(printer, type), type_text(printer, summed), total, owner, ref, op);
    const char *arguments =
        FORMAT(printer, "item.get_sub_group(), %s, %s", address, code_wrapped(printer, value).text);
    return FORMAT(printer, "%s;",
                  printer_call(printer, FORMAT(printer, "sub_group_%s_%s", op, type_tag(printer, type)),
                               "void", rest, arguments));
}

static const char *algorithm_call(Printer *printer, const Stmt *stmt, GroupAlgorithm algorithm, Code value) {
    static const char *const names[GROUP_ALGORITHM_COUNT] = {"",
                                                             "reduce_over_group",
                                                             "inclusive_scan_over_group",
                                                             "exclusive_scan_over_group",
                                                             "group_broadcast",
                                                             "any_of_group",
                                                             "all_of_group",
                                                             "none_of_group"};
    const char *arguments = code_exact(printer, value).text;
    if (algorithm >= GROUP_ANY)
        arguments = value.binding == BINDS_COMPARE
                        ? value.text
                        : FORMAT(printer, "%s != 0", code_within(printer, value, BINDS_COMPARE, true));
    else if (algorithm == GROUP_BROADCAST)
        arguments = FORMAT(printer, "%s, %u", arguments,
                           (unsigned)stmt->bits % kernel_block_threads(printer->kernel));
    else
        arguments = FORMAT(printer, "%s, %s", arguments, combiner(printer, stmt->op, value.type));
    return FORMAT(printer, "sycl::%s(item.get_group(), %s)", names[algorithm], arguments);
}

// An algorithm orders no memory, so a vote has a barrier too, after its operand is read.
const char *sycl_vote(Printer *printer, const Stmt *stmt) {
    Code value = code_wrapped(printer, expr_code(printer, stmt->value));
    if (stmt_is_algorithm(stmt))
        return algorithm_call(printer, stmt, stmt->algorithm, value);
    GroupAlgorithm algorithm = stmt->op == OP_ADD ? GROUP_REDUCE : stmt->op == OP_AND ? GROUP_ALL : GROUP_ANY;
    Code operand = code_of(stmt->op == OP_ADD ? "(int)a" : "a", BINDS_UNARY, value.type);
    const char *rest = FORMAT(printer, "(%s, bool a) { %s return %s; }", printer->dialect->item_param,
                              printer->dialect->barrier, algorithm_call(printer, stmt, algorithm, operand));
    return printer_call(printer, FORMAT(printer, "vote_%s", op_info(stmt->op)->name), "int", rest,
                        FORMAT(printer, "item, %s", value.text));
}
