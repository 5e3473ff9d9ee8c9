// Passes over the kernel's data.
#include "gen/ops/real.h"
#include "triage/reduce/cost.h"
#include "triage/reduce/reducer.h"
#include "triage/reduce/tidy.h"

// ---- A column becomes zeros, or each thread's number from 1 ----

enum { MAX_TIDIED_COLUMNS = 8 };

static void propose_inputs(Proposal *proposal) {
    uint32_t columns = var_columns(proposal->kernel->in);
    for (size_t column = 0; column < columns && columns <= MAX_TIDIED_COLUMNS; column++) {
        propose_other(proposal, column, column, 0);
        propose_other(proposal, column, column, 1);
    }
}

static void apply_input(Draft *draft, const Edit *edit) {
    Kernel *kernel = draft->kernel;
    size_t column = edit->site - draft->survey.nodes.count;
    for (uint32_t row = 0; row < var_rows(kernel->in); row++)
        kernel->input[(size_t)row * var_columns(kernel->in) + column] = edit->choice ? row + 1 : 0;
}

const Pass pass_inputs = {"inputs", propose_inputs, apply_input, PASS_DOUBTFUL};

// ---- A texture has only the words that are also read by name, and its indices wrap round those ----

static void propose_texture(Proposal *proposal) {
    if (survey_reads_texture(&proposal->base->survey))
        propose_other(proposal, 0, var_rows(proposal->kernel->in), var_columns(proposal->kernel->in));
}

static void apply_texture(Draft *draft, const Edit *edit) {
    (void)edit;
    Kernel *kernel = draft->kernel;
    shrink_texture(kernel);
    uint32_t columns = var_columns(kernel->in), words = var_rows(kernel->in) * columns, column;
    LIST_EACH(node, &draft->survey.nodes) {
        if (!node->expr || node->expr->kind != EXPR_TEXTURE)
            continue;
        Expr *index = node->expr->args.items[0];
        while (index->kind == EXPR_OP && index->op == OP_CONVERT)
            index = index->args.items[0];
        if (index->kind == EXPR_CONST)
            index->bits %= words;
        for (size_t at = expr_is_word_of(index, kernel->in, &column) ? column : words; at < words;
             at += columns)
            kernel->input[at] %= words;
    }
}

const Pass pass_texture = {"texture", propose_texture, apply_texture, 0};

// ---- A denormal becomes a small whole number of its sign ----

static void propose_denormals(Proposal *proposal) {
    uint32_t column;
    for (size_t i = 0; i < proposal->count; i++) {
        if (proposal->nodes[i].expr &&
            expr_reads_denormal(proposal->kernel, proposal->nodes[i].expr, &column))
            propose(proposal, i, 0);
    }
}

static uint64_t ordinary(Scalar type, uint64_t bits, uint32_t number) {
    return real_is_denormal(type, bits) ? real_bits(type, copysign(number, real_value(type, bits))) : bits;
}

static void apply_ordinary(Draft *draft, const Edit *edit) {
    Kernel *kernel = draft->kernel;
    Expr *expr = draft_node(draft, edit->site)->expr;
    uint32_t column;
    if (expr->kind == EXPR_CONST) {
        expr->bits = ordinary(expr->type->scalar, expr->bits, 1);
    } else if (expr_reads_denormal(kernel, expr, &column)) {
        for (uint32_t row = 0; row < var_rows(kernel->in); row++) {
            uint32_t *word = &kernel->input[(size_t)row * var_columns(kernel->in) + column];
            *word = (uint32_t)ordinary(SCALAR_F32, *word, row + 1);
        }
    }
}

const Pass pass_denormals = {"denormals", propose_denormals, apply_ordinary, PASS_REPAIRS};
