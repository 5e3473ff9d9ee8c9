#include "tests/gen/ir_text.h"

#include "tests/unit.h"
#include "util/files.h"

Kernel *ir_text_kernel(Arena *arena, const char *text) {
    Error error;
    Kernel *kernel = ir_parse(arena, "test.ir", text, strlen(text), &error);
    if (!kernel)
        fail_msg("%s", error.message);
    return kernel;
}

static const char *keep(Arena *arena, Buffer *text) {
    const char *copy = arena_strdup(arena, buffer_text(text));
    buffer_free(text);
    return copy;
}

const char *ir_text_load(Arena *arena, const char *path) {
    Error error;
    Buffer text = {0};
    if (!file_read(arena_format(arena, SOURCE_DIR "/%s", path), IR_TEXT_MAX_BYTES, &text, &error))
        fail_msg("%s", error.message);
    return keep(arena, &text);
}

const char *ir_text_of(Arena *arena, const Kernel *kernel) {
    Buffer text = {0};
    ir_write(&text, kernel);
    return keep(arena, &text);
}

void assert_holds(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("'%s' is not in: %s", part, text);
}

const char *line_of(Arena *arena, const char *text, uint32_t line) {
    assert_true(line > 0);
    while (--line)
        text = strchr(text, '\n') + 1;
    return arena_strndup(arena, text, strcspn(text, "\n"));
}
