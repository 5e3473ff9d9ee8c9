// Thread ids, barriers, atomics and warp operations.
#include "gen/ir/walk.h"
#include "gen/print/printer.h"

// The simplest query with the same value in this launch.
static ThreadQuery simplest(const Kernel *kernel, ThreadQuery query) {
    return query == THREAD_LOCAL && kernel_threads(kernel) == kernel_block_threads(kernel) ? THREAD_GLOBAL
                                                                                           : query;
}

const char *thread_name(const Printer *printer, ThreadQuery query) {
    static const char *const names[THREAD_QUERY_COUNT] = {"t",  "lid", "group", "tx", "ty",
                                                          "tz", "bx",  "by",    "bz", "width"};
    return names[simplest(printer->kernel, query)];
}

static const char *axis_text(Printer *printer, bool of_group, unsigned axis) {
    if (printer->is_cuda)
        return FORMAT(printer, "%s.%c", of_group ? "blockIdx" : "threadIdx", "xyz"[axis]);
    return FORMAT(printer, "%s(%u)", of_group ? "get_group_id" : "get_local_id", axis);
}

static const char *linear_text(Printer *printer, bool of_group, uint32_t stride) {
    const uint32_t *sizes = of_group ? printer->kernel->grid : printer->kernel->block;
    StringList terms = {0};
    for (unsigned axis = 0; axis < 3; stride *= sizes[axis++]) {
        const char *id = axis_text(printer, of_group, axis);
        if (axis == 0 || sizes[axis] > 1)
            LIST_PUSH(printer->arena, &terms, stride == 1 ? id : FORMAT(printer, "%u * %s", stride, id));
    }
    return printer_join(printer, &terms, " + ");
}

static const char *query_text(Printer *printer, ThreadQuery query) {
    const Kernel *kernel = printer->kernel;
    switch (query) {
    case THREAD_GLOBAL:
        if (kernel_threads(kernel) == kernel_block_threads(kernel))
            return linear_text(printer, false, 1);
        if (kernel_threads(kernel) == kernel->block[0] * kernel->grid[0])
            return printer->is_cuda ? "blockIdx.x * blockDim.x + threadIdx.x" : "get_global_id(0)";
        return FORMAT(printer, "%s + %s", linear_text(printer, false, 1),
                      linear_text(printer, true, kernel_block_threads(kernel)));
    case THREAD_LOCAL:
    case THREAD_GROUP: return linear_text(printer, query == THREAD_GROUP, 1);
    case THREAD_BLOCK_X: return printer->is_cuda ? "blockDim.x" : "get_local_size(0)";
    default: return axis_text(printer, query >= THREAD_GROUP_X, (query - THREAD_LOCAL_X) % 3);
    }
}

typedef struct {
    const Kernel *kernel;
    uint32_t asked; // bit n: ThreadQuery n
} Queries;

static void note_query(void *context, Expr **slot) {
    Queries *queries = context;
    if ((*slot)->kind == EXPR_THREAD)
        queries->asked |= 1u << simplest(queries->kernel, (ThreadQuery)(*slot)->index);
}

void threads_declare(Printer *printer, const Function *function) {
    Queries queries = {printer->kernel, 0};
    walk_block(&(Walker){.expr = note_query, .context = &queries}, &function->body);
    for (ThreadQuery query = 0; query < THREAD_QUERY_COUNT; query++) {
        if (queries.asked >> query & 1)
            printer_line(printer, "%s %s = %s;", type_text(printer, type_scalar(SCALAR_U32)),
                         thread_name(printer, query), query_text(printer, query));
    }
}

const char *barrier_text(const Printer *printer, const Stmt *stmt) {
    if (printer->is_cuda)
        return "__syncthreads();";
    return stmt->fences_global ? "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
                               : "barrier(CLK_LOCAL_MEM_FENCE);";
}

const char *atomic_text(Printer *printer, const Stmt *stmt) {
    const char *op = op_info(stmt->op)->name, *address = address_code(printer, stmt->target).text;
    Code value = expr_code(printer, stmt->value);
    if (printer->is_cuda)
        return FORMAT(printer, "atomic%c%s(%s, %s);", op[0] - 'a' + 'A', op + 1, address,
                      code_exact(printer, value).text);
    if (!stmt->by_subgroup)
        return FORMAT(printer, "atomic_%s(%s, %s);", op, address, code_exact(printer, value).text);
    printer->uses_subgroups = true;
    // A signed sum might overflow.
    value = stmt->op == OP_ADD ? code_convert(printer, value, type_scalar(SCALAR_U32))
                               : code_exact(printer, value);
    return FORMAT(printer,
                  "{ %s w = sub_group_reduce_%s(%s); if (get_sub_group_local_id() == 0) atomic_%s(%s, w); }",
                  type_text(printer, stmt->value->type), op, value.text, op, address);
}

const char *warp_text(Printer *printer, const Stmt *stmt) {
    static const char *const names[WARP_KIND_COUNT] = {"shfl", "shfl_up", "shfl_down", "shfl_xor", "ballot",
                                                       "any",  "all",     "match_any", "reduce_"};
    uint32_t threads = kernel_block_threads(printer->kernel);
    uint32_t mask = threads >= WARP_SIZE ? UINT32_MAX : (1u << threads) - 1;
    const char *arguments =
        FORMAT(printer, "0x%x, %s", mask, code_exact(printer, expr_code(printer, stmt->value)).text);
    if (stmt->warp <= WARP_SHUFFLE_XOR) {
        arguments = FORMAT(printer, "%s, %s", arguments, expr_assigned(printer, stmt->args.items[0]));
        if (stmt->width != WARP_SIZE)
            arguments = FORMAT(printer, "%s, %u", arguments, stmt->width);
    }
    // The votes promise only a value that is not zero.
    return FORMAT(printer, "__%s%s_sync(%s)%s", names[stmt->warp],
                  stmt->warp == WARP_REDUCE ? op_info(stmt->op)->name : "", arguments,
                  stmt->warp == WARP_ANY || stmt->warp == WARP_ALL ? " != 0" : "");
}
