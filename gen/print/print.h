// The printer: a checked kernel as source, in some dialect, that needs no other file.
#pragma once

#include "gen/eval/eval.h"
#include "util/buffer.h"

// Lines count from 1, in Printed.source. All of a statement's own expressions are on its line; in assembly,
// they lead up to it.
typedef struct {
    const Stmt *stmt;
    uint32_t line;
} StmtLine;

// An operation that is spelled as a call of a one-line function; in assembly, any that has instructions.
typedef struct {
    const Expr *expr;
    uint32_t line; // of that function, or of the last of those
} SpellingLine;

typedef struct {
    Language language;
    const char *source;  // with no header comments
    const char *options; // those that the result depends on; "" if there are none
    Launch launch;       // refers to the kernel's input words
    uint32_t body_lines; // the lines of `source` that hold more than blanks and braces
    LIST_OF(StmtLine) stmt_lines;
    LIST_OF(SpellingLine) spelling_lines;
} Printed;

// The language must be among kernel_traits().languages. The result lives in `arena`.
Printed print_kernel(Arena *arena, const Kernel *kernel, Language language);
// Appends a whole kernel file: the header, then the source. With a NULL or faulty `evaluation` it states no
// expected words. Returns the number of header lines, by which the source's lines have moved down.
uint32_t print_file(Buffer *text, const Printed *printed, const Evaluation *evaluation);

// These return 0 for a node that has no such line.
uint32_t printed_stmt_line(const Printed *printed, const Stmt *stmt);
uint32_t printed_expr_line(const Printed *printed, const Expr *expr);
uint32_t printed_spelling_line(const Printed *printed, const Expr *expr);

// What a word of `out` holds, such as "thread 5, v3", or "thread 5, column 2" where that is no one variable.
const char *print_output_name(Arena *arena, const Kernel *kernel, size_t word);
