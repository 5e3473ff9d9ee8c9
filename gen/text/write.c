// Writes the text form.
#include "gen/ops/real.h"
#include "gen/ops/tensor.h"
#include "gen/print/names.h"
#include "gen/text/text.h"
#include "gen/text/words.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    Buffer *text;
    Arena arena;
    const Kernel *kernel;
    const char **names;
    int indent;
} Writer;

#define WRITE(writer, ...) buffer_printf((writer)->text, __VA_ARGS__)

static void write_type(Writer *writer, const Type *type) {
    if (type->kind == TYPE_POINTER) {
        WRITE(writer, "*%s", type->is_const ? "const " : "");
        if (type->space != SPACE_PRIVATE)
            WRITE(writer, "%s ", ir_space_words[type->space]);
        type = type->element;
    }
    const Type *leaf = type_leaf(type);
    WRITE(writer, "%s",
          type_is_record(leaf) ? record_name(&writer->arena, writer->kernel, leaf)
                               : scalar_name(leaf->scalar));
    if (leaf->kind == TYPE_VECTOR)
        WRITE(writer, "x%u", leaf->count);
    for (; type != leaf; type = type->element)
        WRITE(writer, "[%u]", type->count);
}

static void write_integer(Writer *writer, Scalar scalar, uint64_t bits) {
    bool is_negative = scalar_is_signed(scalar) && (int64_t)bits < 0;
    uint64_t magnitude = is_negative ? -bits : bits;
    WRITE(writer, magnitude < 1024 ? "%s%" PRIu64 : "%s0x%" PRIx64, is_negative ? "-" : "", magnitude);
}

// As a short decimal where that is exact enough, and else as its bits.
static void write_float(Writer *writer, Scalar scalar, uint64_t bits) {
    char decimal[32];
    double value = real_value(scalar, bits);
    int length = snprintf(decimal, sizeof decimal, "%.6g", value);
    REQUIRE(length > 0 && (size_t)length < sizeof decimal);
    if (isfinite(value) && !strchr(decimal, 'e') && real_bits(scalar, strtod(decimal, NULL)) == bits)
        WRITE(writer, "%s%s", decimal, strchr(decimal, '.') ? "" : ".0");
    else
        WRITE(writer, "0x%" PRIx64, bits);
}

static void write_expr(Writer *writer, const Expr *expr);

static void write_list(Writer *writer, const char *brackets, const ExprList *list) {
    buffer_putc(writer->text, brackets[0]);
    LIST_EACH(each, list) {
        buffer_puts(writer->text, each == list->items ? "" : ", ");
        write_expr(writer, *each);
    }
    buffer_putc(writer->text, brackets[1]);
}

static void write_chosen_type(Writer *writer, const Type *type) {
    WRITE(writer, "<");
    write_type(writer, type);
    WRITE(writer, ">");
}

static void write_call_like(Writer *writer, const Expr *expr) {
    if (expr->kind == EXPR_OP) {
        const OpInfo *info = op_info(expr->op);
        const char *spelling = info->spellings[expr->spelling].name;
        WRITE(writer, "%s%s", info->name, expr->guarded ? "!" : "");
        if (strcmp(spelling, info->spellings[0].name) != 0)
            WRITE(writer, "@%s", spelling);
        if (info->result == 'A' || info->result == 'B')
            write_chosen_type(writer, expr->type);
    } else if (expr->kind == EXPR_ADDRESS) {
        WRITE(writer, "%s", expr->type->is_const ? "const_address" : "address");
    } else if (expr->kind == EXPR_TEXTURE) {
        WRITE(writer, "texture");
    } else {
        WRITE(writer, "%s", expr->kind == EXPR_SPAN ? "span" : "view");
        write_chosen_type(writer, expr->type);
    }
    write_list(writer, "()", &expr->args);
}

static void write_lanes(Writer *writer, const Expr *expr) {
    bool is_numbered = expr->args.items[0]->type->count > 4;
    write_expr(writer, expr->args.items[0]);
    WRITE(writer, ".%s", is_numbered ? "s" : "");
    for (uint32_t i = 0; i < expr->type->count; i++) {
        uint32_t lane = expr->kind == EXPR_LANE ? expr->index : expr->lanes[i];
        buffer_putc(writer->text, (is_numbered ? "0123456789abcdef" : "xyzw")[lane]);
    }
}

static void write_expr(Writer *writer, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_CONST:
        (scalar_is_float(expr->type->scalar) ? write_float : write_integer)(writer, expr->type->scalar,
                                                                            expr->bits);
        if (expr->type->scalar != SCALAR_U32)
            WRITE(writer, ":%s", scalar_name(expr->type->scalar));
        break;
    case EXPR_THREAD: WRITE(writer, "$%s", ir_thread_words[expr->index]); break;
    case EXPR_VAR: buffer_puts(writer->text, writer->names[expr->var->id]); break;
    case EXPR_BUILD:
        if (expr->type->kind != TYPE_ARRAY)
            write_type(writer, expr->type);
        write_list(writer, "{}", &expr->args);
        break;
    case EXPR_MEMBER:
        write_expr(writer, expr->args.items[0]);
        WRITE(writer, ".m%u", expr->index);
        break;
    case EXPR_INDEX:
        write_expr(writer, expr->args.items[0]);
        write_list(writer, "[]", &(ExprList){.items = expr->args.items + 1, .count = 1});
        break;
    case EXPR_SWIZZLE:
    case EXPR_LANE: write_lanes(writer, expr); break;
    case EXPR_OP:
    case EXPR_ADDRESS:
    case EXPR_TEXTURE:
    case EXPR_SPAN:
    case EXPR_VIEW: write_call_like(writer, expr); break;
    }
}

static void write_operands(Writer *writer, const char *before, Expr *first, Expr *second) {
    WRITE(writer, "%s", before);
    write_list(writer, "()", &(ExprList){.items = (Expr *[]){first, second}, .count = second ? 2 : 1});
}

static void write_stmt(Writer *writer, const Stmt *stmt, const Stmt *parent);

static void write_indent(Writer *writer) {
    WRITE(writer, "%*s", 2 * writer->indent, "");
}

// All but the opening brace.
static void write_rest_of_block(Writer *writer, const Block *block, const Stmt *parent) {
    writer->indent++;
    LIST_EACH(stmt, block) {
        write_indent(writer);
        for (Style style = 0; style < STYLE_COUNT; style++) {
            if ((*stmt)->styles >> style & 1)
                WRITE(writer, "@%s ", ir_style_words[style]);
        }
        write_stmt(writer, *stmt, parent);
        WRITE(writer, "\n");
    }
    writer->indent--;
    write_indent(writer);
    WRITE(writer, "}");
}

static void write_compound(Writer *writer, const Stmt *stmt) {
    bool is_loop = stmt->kind == STMT_LOOP, is_do = is_loop && stmt->tests_last;
    if (is_do)
        WRITE(writer, "do");
    else
        write_operands(writer,
                       is_loop                 ? "while "
                       : stmt->kind == STMT_IF ? "if "
                                               : "switch ",
                       stmt->value, NULL);
    if (is_loop && stmt->unroll == UNROLL_FULL)
        WRITE(writer, " unroll full");
    else if (is_loop && stmt->unroll)
        WRITE(writer, " unroll %u", stmt->unroll);
    WRITE(writer, " {\n");
    write_rest_of_block(writer, &stmt->body, stmt);
    if (stmt->other.count) {
        WRITE(writer, " %s {\n", is_loop ? "step" : "else");
        write_rest_of_block(writer, &stmt->other, stmt);
    }
    if (is_do)
        write_operands(writer, " while ", stmt->value, NULL);
}

// The args, with the value among them at position `at`.
static void write_value_among_args(Writer *writer, const Stmt *stmt, size_t at) {
    ExprList operands = {0};
    for (size_t i = 0; i <= stmt->args.count; i++)
        LIST_PUSH(&writer->arena, &operands, i == at ? stmt->value : stmt->args.items[i - (i > at)]);
    write_list(writer, "()", &operands);
}

static void write_right_side(Writer *writer, const Stmt *stmt) {
    if (stmt->kind == STMT_CALL) {
        WRITE(writer, "call f%zu", helper_position(writer->kernel, stmt->callee));
        write_list(writer, "()", &stmt->args);
    } else if (stmt->kind == STMT_WARP) {
        WRITE(writer, "warp %s", ir_warp_words[stmt->warp]);
        if (stmt->warp == WARP_REDUCE)
            WRITE(writer, " %s", op_info(stmt->op)->name);
        if (stmt->warp <= WARP_SHUFFLE_XOR)
            WRITE(writer, "<%u>", stmt->width);
        write_value_among_args(writer, stmt, 0);
    } else if (stmt->kind == STMT_FETCH) {
        WRITE(writer, "atomic fetch");
        if (stmt->fetch != FETCH_OP)
            WRITE(writer, " %s", ir_fetch_words[stmt->fetch]);
        if (stmt->fetch < FETCH_EXCHANGE)
            WRITE(writer, " %s", op_info(stmt->op)->name);
        write_value_among_args(writer, stmt, stmt->args.count);
    } else if (stmt_is_algorithm(stmt)) {
        WRITE(writer, "group %s", ir_algorithm_words[stmt->algorithm]);
        if (stmt->algorithm < GROUP_BROADCAST)
            WRITE(writer, " %s", op_info(stmt->op)->name);
        if (stmt->algorithm == GROUP_BROADCAST)
            WRITE(writer, "<%u>", (unsigned)stmt->bits);
        write_operands(writer, "", stmt->value, NULL);
    } else if (stmt->kind == STMT_BARRIER) {
        WRITE(writer, "barrier%s%s", stmt->fences_global ? " global" : "", stmt->value ? " " : "");
        if (stmt->value)
            write_operands(writer, op_info(stmt->op)->name, stmt->value, NULL);
    } else if (stmt->kind == STMT_INSTRUCTION) {
        WRITE(writer, "ptx %s", stmt_instruction(stmt)->spelling.name);
        if (stmt->bits)
            WRITE(writer, "<0x%x>", (unsigned)stmt->bits);
        write_list(writer, "()", &stmt->args);
    } else if (stmt->by_memcpy) {
        write_operands(writer, "memcpy", stmt->value, NULL);
    } else {
        if (stmt->embedding)
            WRITE(writer, "%s ", ir_embedding_words[stmt->embedding]);
        write_expr(writer, stmt->value);
    }
}

static void write_stmt(Writer *writer, const Stmt *stmt, const Stmt *parent) {
    switch (stmt->kind) {
    case STMT_ASSIGN:
    case STMT_CALL:
    case STMT_WARP:
    case STMT_FETCH:
    case STMT_INSTRUCTION:
    case STMT_BARRIER:
        if (stmt->target) {
            write_expr(writer, stmt->target);
            WRITE(writer, " = ");
        }
        write_right_side(writer, stmt);
        break;
    case STMT_IF:
    case STMT_LOOP:
    case STMT_SWITCH: write_compound(writer, stmt); break;
    case STMT_CASE:
        REQUIRE(parent);
        WRITE(writer, "%s", stmt->is_default ? "default" : "case ");
        if (!stmt->is_default)
            write_integer(writer, parent->value->type->scalar, stmt->bits);
        break;
    case STMT_BREAK: WRITE(writer, "break"); break;
    case STMT_CONTINUE: WRITE(writer, "continue"); break;
    case STMT_RETURN:
        WRITE(writer, "return%s", stmt->value ? " " : "");
        if (stmt->value)
            write_expr(writer, stmt->value);
        break;
    case STMT_GOTO: WRITE(writer, "goto L%u", stmt->label); break;
    case STMT_LABEL: WRITE(writer, "label L%u", stmt->label); break;
    case STMT_WARP_SYNC:
    case STMT_TRAP:
        WRITE(writer, "%s", stmt->kind == STMT_WARP_SYNC ? "warp sync" : stmt->value ? "assert" : "trap");
        if (stmt->value)
            write_operands(writer, "", stmt->value, NULL);
        break;
    case STMT_PRINT:
        WRITE(writer, "printf");
        write_list(writer, "()", &stmt->args);
        break;
    case STMT_ATOMIC:
        WRITE(writer, "atomic %s", stmt->by_subgroup ? "subgroup " : "");
        write_operands(writer, op_info(stmt->op)->name, stmt->target, stmt->value);
        break;
    }
}

static void write_var(Writer *writer, const char *before, const Var *var, const char *after) {
    WRITE(writer, "%s%s: %s%s%s", before, writer->names[var->id], var->is_volatile ? "volatile " : "",
          var->is_reference ? "reference " : "", var->is_restrict ? "restrict " : "");
    if (var->style)
        WRITE(writer, "%s ", ir_var_style_words[var->style]);
    write_type(writer, var->type);
    if (var->initial) {
        WRITE(writer, " = ");
        write_expr(writer, var->initial);
    }
    WRITE(writer, "%s", after);
}

static void write_body(Writer *writer, const Function *function) {
    WRITE(writer, " {\n");
    LIST_EACH(local, &function->locals)
        write_var(writer, "  var ", *local, "\n");
    write_rest_of_block(writer, &function->body, NULL);
    WRITE(writer, "\n");
}

static void write_helper(Writer *writer, const Function *helper, size_t position) {
    WRITE(writer, "\nfunction f%zu(", position);
    LIST_EACH(param, &helper->params)
        write_var(writer, param == helper->params.items ? "" : ", ", *param, "");
    WRITE(writer, ")%s", helper->result ? ": " : "");
    if (helper->result)
        write_type(writer, helper->result);
    if (helper->style != FUNCTION_PLAIN)
        WRITE(writer, " %s", ir_function_style_words[helper->style]);
    write_body(writer, helper);
}

static void write_record(Writer *writer, const Type *record) {
    WRITE(writer, "%s %s", record->kind == TYPE_UNION ? "union" : "struct",
          record_name(&writer->arena, writer->kernel, record));
    if (record->style != RECORD_PLAIN)
        WRITE(writer, " %s", ir_record_style_words[record->style]);
    if (record->alignment)
        WRITE(writer, " align %u", record->alignment);
    for (size_t i = 0; i < record->fields.count; i++) {
        WRITE(writer, "%sm%zu: ", i ? ", " : " {", i);
        write_type(writer, record->fields.items[i]);
    }
    WRITE(writer, "}\n");
}

static void write_sizes(Writer *writer, const char *key, const uint32_t sizes[3]) {
    WRITE(writer, "%s", key);
    for (int axis = 0; axis < (sizes[2] > 1 ? 3 : sizes[1] > 1 ? 2 : 1); axis++)
        WRITE(writer, " %u", sizes[axis]);
    WRITE(writer, "\n");
}

static void write_launch(Writer *writer) {
    const Kernel *kernel = writer->kernel;
    uint32_t rows = var_rows(kernel->in), columns = var_columns(kernel->in);
    write_sizes(writer, "block", kernel->block);
    if (kernel_threads(kernel) > kernel_block_threads(kernel))
        write_sizes(writer, "grid", kernel->grid);
    WRITE(writer, "%sin[%u][%u] %s{", kernel->in->is_restrict ? "restrict\n" : "", rows, columns,
          kernel->in->style == VAR_LDG ? "ldg " : "");
    // Whole rows on each line, where they fit.
    enum { LINE_WORDS = 12 };
    size_t per_line = columns > LINE_WORDS ? LINE_WORDS : LINE_WORDS / columns * columns;
    for (size_t i = 0; i < (size_t)rows * columns; i++)
        WRITE(writer, "%s %x", i % MAX_OF(per_line, columns) % per_line ? "" : "\n ", kernel->input[i]);
    WRITE(writer, "\n}\nout[%u][%u]\n", var_rows(kernel->out), var_columns(kernel->out));
}

void ir_write(Buffer *text, const Kernel *kernel) {
    Writer writer = {.text = text, .kernel = kernel};
    writer.names = names_of_vars(&writer.arena, kernel);
    WRITE(&writer, IR_TEXT_MAGIC " %d\n", IR_TEXT_VERSION);
    write_launch(&writer);
    LIST_EACH(record, &kernel->records)
        write_record(&writer, *record);
    LIST_EACH(global, &kernel->globals)
        write_var(&writer, (*global)->space == SPACE_SHARED ? "shared " : "constant ", *global, "\n");
    for (size_t i = 0; i < kernel->helpers.count; i++)
        write_helper(&writer, kernel->helpers.items[i], i);
    WRITE(&writer, "\nkernel");
    for (size_t style = 0; style < KERNEL_STYLE_COUNT; style++) {
        if (kernel->style >> style & 1)
            WRITE(&writer, " %s", ir_kernel_style_words[style]);
    }
    write_body(&writer, kernel->entry);
    arena_free(&writer.arena);
}
