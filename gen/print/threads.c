// Thread ids.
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

static const char *axis_text(const Printer *printer, bool of_group, unsigned axis) {
    return (of_group ? printer->dialect->group_id : printer->dialect->local_id)[axis];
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
            return printer->dialect->global_id_x;
        return FORMAT(printer, "%s + %s", linear_text(printer, false, 1),
                      linear_text(printer, true, kernel_block_threads(kernel)));
    case THREAD_LOCAL:
    case THREAD_GROUP: return linear_text(printer, query == THREAD_GROUP, 1);
    case THREAD_BLOCK_X: return printer->dialect->group_width;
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

static void note_cooperation(void *context, Stmt *stmt) {
    *(bool *)context |= stmt->kind == STMT_BARRIER || stmt->kind == STMT_WARP || stmt->by_subgroup;
}

bool function_cooperates(const Function *function) {
    bool cooperates = false;
    walk_block(&(Walker){.stmt = note_cooperation, .context = &cooperates}, &function->body);
    return cooperates;
}

static void note_thread(void *context, Expr **slot) {
    *(bool *)context |= (*slot)->kind == EXPR_THREAD;
}

bool function_asks_thread(const Function *function) {
    bool asks = false;
    walk_block(&(Walker){.expr = note_thread, .context = &asks}, &function->body);
    return asks;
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
