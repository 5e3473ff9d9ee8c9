// Reads the definitions of a file, and has the kernel checked.
#include "gen/text/reader.h"
#include "gen/text/text.h"
#include "util/text.h"

// A definition, and how long the kernel's lists were once it had been read.
typedef struct {
    uint32_t line;
    size_t records, globals, helpers;
} Definition;

typedef enum { ONCE_BLOCK, ONCE_GRID, ONCE_RESTRICT, ONCE_IN, ONCE_OUT, ONCE_KERNEL, ONCE_COUNT } Once;

static const char *const once_words[ONCE_COUNT] = {"block", "grid", "restrict", "in", "out", "kernel"};

typedef struct {
    Reader reader;
    uint32_t once_lines[ONCE_COUNT]; // 0 until it is met
    LIST_OF(Definition) definitions;
} File;

static void read_version(Reader *reader) {
    if (!reader_accept(reader, IR_TEXT_MAGIC))
        reader_expected(reader, "'" IR_TEXT_MAGIC "', with which IR text starts");
    uint32_t line = reader->token.line, version = reader_number(reader, "a version", 1, UINT32_MAX);
    if (version > IR_TEXT_VERSION)
        reader_fail(reader, line,
                    "this is IR version %u, and this Lanesmith reads up to version %d: use a newer one",
                    version, IR_TEXT_VERSION);
}

static void read_sizes(Reader *reader, uint32_t sizes[3]) {
    for (int axis = 0; axis < 3 && (axis == 0 || token_is_number(reader->token)); axis++)
        sizes[axis] = reader_number(reader, "a size", 1, MAX_THREADS);
}

static void read_shape(Reader *reader, void (*resize)(Kernel *, uint32_t, uint32_t)) {
    reader_expect(reader, "[");
    uint32_t rows = reader_number(reader, "a number of rows", 1, MAX_BUFFER_WORDS);
    reader_expect(reader, "]");
    reader_expect(reader, "[");
    resize(reader->kernel, rows, reader_number(reader, "a number of columns", 1, MAX_BUFFER_WORDS / rows));
    reader_expect(reader, "]");
}

static void read_input(Reader *reader) {
    Kernel *kernel = reader->kernel;
    read_shape(reader, kernel_resize_input);
    size_t count = (size_t)var_rows(kernel->in) * var_columns(kernel->in);
    kernel->in->style = (VarStyle)reader_accept_any(reader, ir_var_style_words, VAR_STYLE_COUNT);
    reader_expect(reader, "{");
    for (size_t i = 0; i < count; i++) {
        uint64_t word;
        if (!digits_value(reader->token.start, reader->token.length, 16, &word) || word > UINT32_MAX)
            reader_expected(
                reader,
                arena_format(&reader->scratch, "input word %zu of %zu, as up to 8 hex digits", i + 1, count));
        kernel->input[i] = (uint32_t)word;
        reader_take(reader);
    }
    reader_expect(reader, "}");
}

static void read_once(File *file, Once once) {
    Reader *reader = &file->reader;
    Kernel *kernel = reader->kernel;
    uint32_t line = reader_take(reader).line;
    if (file->once_lines[once])
        reader_fail(reader, line, "'%s' was given on line %u already", once_words[once],
                    file->once_lines[once]);
    file->once_lines[once] = line;
    switch (once) {
    case ONCE_BLOCK: read_sizes(reader, kernel->block); break;
    case ONCE_GRID: read_sizes(reader, kernel->grid); break;
    case ONCE_RESTRICT: kernel->in->is_restrict = kernel->out->is_restrict = true; break;
    case ONCE_IN: read_input(reader); break;
    case ONCE_OUT: read_shape(reader, kernel_resize_output); break;
    default:
        for (size_t style; (style = token_find(reader->token, ir_kernel_style_words, KERNEL_STYLE_COUNT)) <
                           KERNEL_STYLE_COUNT;
             reader_take(reader))
            kernel->style |= 1u << style;
        read_body(reader, kernel->entry);
        break;
    }
}

static void read_record(Reader *reader, TypeKind kind) {
    Token name = reader_word(reader, "a record's name");
    if (reader->kernel->records.count == MAX_RECORDS)
        reader_fail(reader, name.line, "there are more than %d records", MAX_RECORDS);
    Type *record = record_new(reader->kernel, kind);
    record->style = (RecordStyle)reader_accept_any(reader, ir_record_style_words, RECORD_STYLE_COUNT);
    record->alignment = reader_accept(reader, "align") ? reader_number(reader, "an alignment", 1, 16) : 0;
    reader_expect(reader, "{");
    do {
        Token field = reader_word(reader, "a field's name");
        if (record->fields.count == MAX_FIELDS)
            reader_fail(reader, field.line, "a record has more than %d fields", MAX_FIELDS);
        symbol_add(reader, SYMBOL_FIELD, record, field, NULL)->position = (uint32_t)record->fields.count;
        reader_expect(reader, ":");
        LIST_PUSH(reader->kernel->arena, &record->fields, read_type(reader));
    } while (reader_accept(reader, ","));
    reader_expect(reader, "}");
    symbol_add(reader, SYMBOL_RECORD, NULL, name, record);
}

static void read_helper(Reader *reader) {
    Kernel *kernel = reader->kernel;
    Token name = reader_word(reader, "a function's name");
    if (kernel->helpers.count == MAX_HELPERS)
        reader_fail(reader, name.line, "there are more than %d helpers", MAX_HELPERS);
    Function *helper = reader->function = ARENA_NEW(kernel->arena, Function);
    reader_expect(reader, "(");
    while (!reader_accept(reader, ")")) {
        if (helper->params.count && !reader_accept(reader, ","))
            reader_expected(reader, "',' or ')'");
        read_var(reader, &helper->params, SPACE_PRIVATE);
    }
    helper->result = reader_accept(reader, ":") ? read_type(reader) : NULL;
    helper->style = (FunctionStyle)reader_accept_any(reader, ir_function_style_words, FUNCTION_STYLE_COUNT);
    read_body(reader, helper);
    LIST_PUSH(kernel->arena, &kernel->helpers, helper);
    symbol_add(reader, SYMBOL_HELPER, NULL, name, helper);
}

static void read_definition(File *file) {
    Reader *reader = &file->reader;
    Kernel *kernel = reader->kernel;
    uint32_t line = reader->token.line;
    if (reader_accept(reader, "struct")) {
        read_record(reader, TYPE_STRUCT);
    } else if (reader_accept(reader, "union")) {
        read_record(reader, TYPE_UNION);
    } else if (reader_accept(reader, "shared")) {
        read_var(reader, &kernel->globals, SPACE_SHARED);
    } else if (reader_accept(reader, "constant")) {
        Var *table = read_var(reader, &kernel->globals, SPACE_CONSTANT);
        reader_expect(reader, "=");
        table->initial = read_expr(reader, table->type, 0);
    } else if (reader_accept(reader, "function")) {
        read_helper(reader);
    } else {
        reader_expected(
            reader, "block, grid, restrict, in, out, struct, union, shared, constant, function or kernel");
    }
    LIST_PUSH(&reader->scratch, &file->definitions,
              (Definition){line, kernel->records.count, kernel->globals.count, kernel->helpers.count});
}

// Whether the kernel is sound with only the definitions up to `last`, and an empty entry.
static bool is_sound_up_to(const Kernel *kernel, Definition last) {
    Kernel part = *kernel;
    part.records.count = last.records;
    part.globals.count = last.globals;
    part.helpers.count = last.helpers;
    part.entry = &(Function){0};
    return kernel_check(&part, NULL);
}

static uint32_t line_at_fault(const File *file, const Stmt *culprit) {
    LIST_EACH(place, &file->reader.places) {
        if (place->stmt == culprit)
            return place->line;
    }
    if (!is_sound_up_to(file->reader.kernel, (Definition){0}))
        return MAX_OF(file->once_lines[ONCE_BLOCK], file->once_lines[ONCE_GRID]);
    size_t low = 0, high = file->definitions.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (is_sound_up_to(file->reader.kernel, file->definitions.items[middle]))
            low = middle + 1;
        else
            high = middle;
    }
    return low < file->definitions.count ? file->definitions.items[low].line : file->once_lines[ONCE_KERNEL];
}

static bool read_file(File *file) {
    Reader *reader = &file->reader;
    if (setjmp(reader->on_error))
        return false;
    reader_take(reader);
    read_version(reader);
    symbol_add(reader, SYMBOL_VAR, NULL, (Token){"in", 2, 1}, reader->kernel->in);
    symbol_add(reader, SYMBOL_VAR, NULL, (Token){"out", 3, 1}, reader->kernel->out);
    while (reader->token.length) {
        Once once = (Once)token_find(reader->token, once_words, ONCE_COUNT);
        if (once < ONCE_COUNT)
            read_once(file, once);
        else
            read_definition(file);
    }
    if (!file->once_lines[ONCE_KERNEL])
        reader_expected(reader, "'kernel'");
    const Stmt *culprit;
    Error complaint;
    if (!kernel_check_located(reader->kernel, &culprit, &complaint))
        reader_fail(reader, line_at_fault(file, culprit), "%s", complaint.message);
    return true;
}

Kernel *ir_parse(Arena *arena, const char *path, const char *bytes, size_t length, Error *error) {
    if (length > IR_TEXT_MAX_BYTES) {
        error_set(error, "%s: IR text is limited to %d MiB", path, IR_TEXT_MAX_BYTES >> 20);
        return NULL;
    }
    Buffer text = {0};
    File file = {.reader = {.path = path, .error = error, .kernel = kernel_new(arena)}};
    bool is_read = text_decode(path, bytes, length, &text, error);
    file.reader.token = (Token){.start = buffer_text(&text), .line = 1};
    is_read = is_read && read_file(&file);
    arena_free(&file.reader.scratch);
    buffer_free(&text);
    return is_read ? file.reader.kernel : NULL;
}
