// Steps that go straight to the failure by looking at which words came out wrong.
#include "triage/reduce/reducer.h"
#include "util/hash.h"

enum {
    MAX_COLUMNS_WEIGHED = 32,
    MAX_COLUMNS_TRIED = 2,
    MAX_PROBES = 400,
    MIN_PROBES = 4, // fewer statements are as quickly tried one by one
};

// Whether a step has not yet been tried on a kernel of about this size. From now on, it has.
static bool is_first_attempt(Reducer *reducer, const char *step, uint64_t variant) {
    uint64_t size = (uint64_t)__builtin_clzll(reducer->current->cost);
    uint64_t key = hash_text(hash_mix(variant) + size, step);
    if (keys_hold(&reducer->refused, key))
        return false;
    LIST_PUSH(&reducer->arena, &reducer->refused, key);
    return true;
}

static bool is_wrong(const Specimen *specimen, size_t word) {
    return specimen->candidate.actual && specimen->candidate.actual[word] != specimen->evaluation.out[word];
}

// ---- Outputs ----

static bool column_is_wrong(const Specimen *specimen, uint32_t column) {
    for (size_t word = column; word < specimen->evaluation.out_count;
         word += var_columns(specimen->candidate.kernel->out)) {
        if (is_wrong(specimen, word))
            return true;
    }
    return false;
}

// Without the stores to other columns, bar those that the kernel reads back.
static Specimen *slice(Reducer *reducer, const Specimen *base, uint32_t wanted) {
    Draft draft;
    Specimen *specimen = specimen_start(base->candidate.kernel, NULL, &draft);
    Kernel *kernel = draft.kernel;
    bool *kept = ARENA_ARRAY(kernel->arena, bool, var_columns(kernel->out));
    uint32_t column;
    kept[wanted] = true;
    LIST_EACH(node, &draft.survey.nodes) {
        if (node->is_value && expr_is_word_of(node->expr, kernel->out, &column) &&
            column < var_columns(kernel->out))
            kept[column] = true;
    }
    for (size_t i = draft.survey.nodes.count; i--;) {
        const Node *node = draft_node(&draft, i);
        if (!node->expr && node->stmt->target && expr_is_word_of(node->stmt->target, kernel->out, &column) &&
            column < var_columns(kernel->out) && !kept[column])
            draft_replace(&draft, i, (Block){0});
    }
    tidy_columns(kernel, kernel->out);
    return specimen_finish(reducer, specimen, &draft, base, 0);
}

// Tries the smallest slices of `base` that end in a wrong column.
static void try_slices(Reducer *reducer, const Specimen *base) {
    Specimen *slices[MAX_COLUMNS_WEIGHED];
    size_t count = 0;
    for (uint32_t column = 0; column < var_columns(base->candidate.kernel->out) && count < COUNT_OF(slices);
         column++) {
        Specimen *specimen = column_is_wrong(base, column) ? slice(reducer, base, column) : NULL;
        if (!specimen || specimen->cost >= reducer->current->cost) {
            specimen_free(specimen);
            continue;
        }
        size_t at = count++;
        for (; at && slices[at - 1]->cost > specimen->cost; at--)
            slices[at] = slices[at - 1];
        slices[at] = specimen;
    }
    bool done = false;
    for (size_t i = 0; i < count; i++) {
        if (done || i >= MAX_COLUMNS_TRIED)
            specimen_free(slices[i]);
        else
            done = reducer_try(reducer, slices[i]);
    }
}

void focus_output(Reducer *reducer) {
    const Specimen *base = reducer->current;
    uint32_t columns = var_columns(base->candidate.kernel->out);
    if (columns > 1 && is_first_attempt(reducer, "output", 0))
        try_slices(reducer, base);
    if (columns == 1 || reducer->current != base)
        return;
    Draft draft;
    Specimen *packed = specimen_start(base->candidate.kernel, NULL, &draft);
    tidy_columns(draft.kernel, draft.kernel->out);
    if (var_columns(draft.kernel->out) < columns && is_first_attempt(reducer, "columns", columns))
        reducer_try(reducer, specimen_finish(reducer, packed, &draft, base, 0));
    else
        specimen_free(packed);
}

// ---- Probes ----

typedef struct {
    Draft draft;
    uint32_t columns; // of `out`, the probes' included
} Prober;

static void probe_word(Prober *prober, size_t stmt, Expr *value) {
    Kernel *kernel = prober->draft.kernel;
    Expr *word = expr_word(kernel, kernel->out, expr_thread(kernel, THREAD_GLOBAL), prober->columns++);
    draft_insert(&prober->draft, stmt, stmt_assign(kernel, word, expr_convert(kernel, SCALAR_U32, value)),
                 false);
}

// Stores a copy of the value before the statement.
static void probe(Prober *prober, size_t stmt, const Expr *value) {
    Kernel *kernel = prober->draft.kernel;
    if (value->kind == EXPR_CONST || expr_is_plain_word(kernel, value) || prober->columns >= MAX_PROBES)
        return;
    if (value->kind == EXPR_BUILD) {
        LIST_EACH(part, &value->args)
            probe(prober, stmt, *part);
    } else if (value->type->kind == TYPE_VECTOR) {
        for (uint32_t lane = 0; lane < value->type->count; lane++)
            probe(prober, stmt, expr_part(kernel, expr_copy(kernel, value), lane));
    } else if (value->type->kind == TYPE_SCALAR) {
        Expr *bits = expr_as_integer(kernel, expr_copy(kernel, value));
        bits->guarded |= bits->type != value->type;
        probe_word(prober, stmt, bits);
        if (scalar_bits(value->type->scalar) == 64)
            probe_word(
                prober, stmt,
                expr_binary(kernel, OP_SHR, expr_copy(kernel, bits), expr_const(kernel, bits->type, 32)));
    }
}

void focus_first_wrong_value(Reducer *reducer) {
    const Specimen *base = reducer->current;
    if (!base->candidate.actual || !is_first_attempt(reducer, "probe", 0))
        return;
    Prober prober = {.columns = var_columns(base->candidate.kernel->out)};
    Specimen *probed = specimen_start(base->candidate.kernel, NULL, &prober.draft);
    Kernel *kernel = prober.draft.kernel;
    for (size_t i = 0; i < prober.draft.survey.nodes.count; i++) {
        const Node *node = draft_node(&prober.draft, i);
        bool is_step = node->parent != NO_NODE &&
                       node->block == &draft_node(&prober.draft, node->parent)->stmt->other &&
                       draft_node(&prober.draft, node->parent)->stmt->kind == STMT_LOOP;
        if (!node->expr && node->function == kernel->entry && node->stmt->value &&
            node->stmt->kind != STMT_LOOP && !is_step &&
            !(node->stmt->target && place_root(node->stmt->target) == kernel->out))
            probe(&prober, i, node->stmt->value);
    }
    if (prober.columns < var_columns(kernel->out) + MIN_PROBES) {
        specimen_free(probed);
        return;
    }
    kernel_resize_output(kernel, MAX_OF(var_rows(kernel->out), kernel_threads(kernel)), prober.columns);
    probed = specimen_finish(reducer, probed, &prober.draft, base, 0);
    if (probed)
        reducer_judge(reducer, &probed, 1);
    if (probed && probed->candidate.interesting)
        try_slices(reducer, probed);
    specimen_free(probed);
}

// ---- Threads ----

typedef enum {
    SHRINK_LAUNCH,    // the source stays as it is
    SHRINK_CONSTANTS, // numbers that look like the group's size follow it
    SHRINK_KEEP_IDS,  // the threads read their old ids from the input
    SHRINK_COUNT
} Shrinking;

static void rescale_constants(Draft *draft, uint32_t from, uint32_t to) {
    LIST_EACH(node, &draft->survey.nodes) {
        Expr *expr = node->expr;
        if (!expr || expr->kind != EXPR_CONST || node->is_plumbing || scalar_is_float(expr->type->scalar))
            continue;
        uint64_t bits = expr->bits;
        bits = bits == from ? to : bits == from - 1 ? to - 1 : bits == from / 2 && to > 1 ? to / 2 : bits;
        expr->bits = scalar_wrap(expr->type->scalar, bits);
    }
}

static void keep_ids(Draft *draft, uint32_t first) {
    for (size_t i = 0; i < draft->survey.nodes.count; i++) {
        const Node *node = draft_node(draft, i);
        const uint64_t *ids = draft->traces[i].values;
        if (!ids || node->expr->kind != EXPR_THREAD)
            continue;
        const Expr *parent = draft_node(draft, node->parent)->expr;
        bool is_row = parent && parent->kind == EXPR_INDEX && parent->args.items[0]->var &&
                      parent->args.items[0]->var->space == SPACE_GLOBAL;
        if (is_row)
            continue;
        *node->slot = node->function == draft->kernel->entry
                          ? draft_input(draft, node->expr->type, ids + first, node->expr->index)
                          : expr_u32(draft->kernel, (uint32_t)ids[first]);
    }
}

// A cut turns a thread's id, or its neighbour's, into an input. Where such a column picks from an array with
// an element for each thread, it wraps round the `count` threads that are left.
static void wrap_indices(Draft *draft, uint32_t count) {
    Kernel *kernel = draft->kernel;
    uint32_t columns = var_columns(kernel->in), column;
    LIST_EACH(node, &draft->survey.nodes) {
        if (!node->expr || node->expr->kind != EXPR_INDEX)
            continue;
        const Expr *array = node->expr->args.items[0], *index = node->expr->args.items[1];
        index = index->kind == EXPR_OP && index->op == OP_CONVERT ? index->args.items[0] : index;
        uint32_t length = array->type->count;
        if (place_space(node->expr) == SPACE_PRIVATE ||
            (length != kernel_block_threads(kernel) && length != kernel_threads(kernel)) ||
            !expr_is_word_of(index, kernel->in, &column) || column >= columns)
            continue;
        for (size_t row = 0; row < var_rows(kernel->in); row++)
            kernel->input[row * columns + column] %= count;
    }
}

// The extents of a group, then those of the grid.
typedef struct {
    uint32_t extents[6];
} Shape;

static Shape row_of(uint32_t threads) {
    return (Shape){{threads, 1, 1, 1, 1, 1}};
}

static uint32_t shape_threads(Shape shape) {
    uint32_t threads = 1;
    for (size_t axis = 0; axis < COUNT_OF(shape.extents); axis++)
        threads *= shape.extents[axis];
    return threads;
}

// A launch of this shape, with the rows of the threads from `first` on.
static Specimen *with_threads(Reducer *reducer, const Trace *traces, uint32_t first, Shape shape,
                              Shrinking shrinking) {
    const Specimen *base = reducer->current;
    Draft draft;
    Specimen *specimen = specimen_start(base->candidate.kernel, traces, &draft);
    Kernel *kernel = draft.kernel;
    uint32_t threads = kernel_threads(kernel), group = kernel_block_threads(kernel);
    uint32_t columns = var_columns(kernel->in), count = shape_threads(shape);
    wrap_indices(&draft, count);
    if (var_rows(kernel->in) >= threads) {
        memmove(kernel->input, &kernel->input[(size_t)first * columns], 4 * (size_t)count * columns);
        if (!survey_reads_texture(&draft.survey))
            kernel_resize_input(kernel, count, columns);
    }
    if (var_rows(kernel->out) == threads)
        kernel_resize_output(kernel, count, var_columns(kernel->out));
    memcpy(kernel->block, shape.extents, sizeof kernel->block);
    memcpy(kernel->grid, shape.extents + 3, sizeof kernel->grid);
    if (shrinking == SHRINK_CONSTANTS)
        rescale_constants(&draft, group, kernel_block_threads(kernel));
    if (shrinking == SHRINK_KEEP_IDS)
        keep_ids(&draft, first);
    return specimen_finish(reducer, specimen, &draft, base, 0);
}

static bool try_threads(Reducer *reducer, uint32_t thread, Shape shape) {
    Arena arena = {0};
    const Trace *traces = survey_trace(&arena, &reducer->current->survey);
    uint32_t count = shape_threads(shape);
    uint32_t first =
        MIN_OF(thread / count * count, kernel_threads(reducer->current->candidate.kernel) - count);
    bool done = false;
    for (Shrinking shrinking = 0; shrinking < SHRINK_COUNT && !done; shrinking++) {
        if (shrinking == (count == 1 ? SHRINK_CONSTANTS : SHRINK_KEEP_IDS))
            continue;
        Specimen *specimen = with_threads(reducer, traces, first, shape, shrinking);
        if (specimen && is_first_attempt(reducer, "threads", hash_bytes(shrinking, &shape, sizeof shape)))
            done = reducer_try(reducer, specimen);
        else
            specimen_free(specimen);
    }
    arena_free(&arena);
    return done;
}

// Where no single row will do, each axis in turn gets one thread, or else two.
static bool try_axes(Reducer *reducer, uint32_t thread) {
    const Kernel *kernel = reducer->current->candidate.kernel;
    Shape present;
    memcpy(present.extents, kernel->block, sizeof kernel->block);
    memcpy(present.extents + 3, kernel->grid, sizeof kernel->grid);
    for (size_t axis = COUNT_OF(present.extents); axis--;) {
        for (uint32_t extent = 1; extent <= 2 && extent < present.extents[axis]; extent++) {
            Shape shape = present;
            shape.extents[axis] = extent;
            if (try_threads(reducer, thread, shape))
                return true;
        }
    }
    return false;
}

bool focus_threads(Reducer *reducer, bool thorough) {
    const Specimen *base = reducer->current;
    const Kernel *kernel = base->candidate.kernel;
    uint32_t threads = kernel_threads(kernel), group = kernel_block_threads(kernel);
    size_t word = 0;
    while (word < base->evaluation.out_count && !is_wrong(base, word))
        word++;
    uint32_t thread = (uint32_t)(word / var_columns(kernel->out));
    thread = word < base->evaluation.out_count && thread < threads ? thread : 0;
    if (threads == 1 || try_threads(reducer, thread, row_of(1)))
        return threads > 1;
    static const uint32_t counts[] = {2, 4, 8, 16, WARP_SIZE, 64};
    for (size_t i = 0; thorough && i < COUNT_OF(counts) && counts[i] < group; i++) {
        if (try_threads(reducer, thread, row_of(counts[i])))
            return true;
    }
    return threads != kernel->block[0] &&
           (try_threads(reducer, thread, row_of(group)) || (thorough && try_axes(reducer, thread)));
}
