// Writes the plainest form of the header, which other tools read too.
#include "util/kernel_file.h"

#include <string.h>

enum { LINE_WIDTH = 100 };

static void write_sizes(Buffer *text, const char *key, const uint32_t sizes[3]) {
    size_t count = sizes[2] > 1 ? 3 : sizes[1] > 1 ? 2 : 1;
    buffer_printf(text, "// %s:", key);
    for (size_t i = 0; i < count; i++)
        buffer_printf(text, " %u", sizes[i]);
    buffer_putc(text, '\n');
}

// Without printf: these words are most of the bytes of a generated kernel.
static void write_word(Buffer *text, uint32_t word) {
    char spelling[9];
    size_t start = sizeof spelling;
    do {
        spelling[--start] = "0123456789abcdef"[word & 15];
        word >>= 4;
    } while (word);
    spelling[--start] = ' ';
    buffer_append(text, spelling + start, sizeof spelling - start);
}

static void write_words(Buffer *text, const char *key, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count;) {
        size_t line_start = text->length;
        buffer_printf(text, "// %s:", key);
        while (i < count && text->length - line_start + strlen(" ffffffff") <= LINE_WIDTH)
            write_word(text, words[i++]);
        buffer_putc(text, '\n');
    }
}

void kernel_file_write_header(Buffer *text, const Launch *launch, const uint32_t *expected,
                              const char *options) {
    REQUIRE(launch->arg_count == 2 || launch->arg_count == 3);
    write_sizes(text, "block", launch->block);
    if (launch->grid[0] > 1 || launch->grid[1] > 1 || launch->grid[2] > 1)
        write_sizes(text, "grid", launch->grid);
    if (launch->dynamic_shared)
        buffer_printf(text, "// shared: %zu\n", launch->dynamic_shared);
    if (options && *options) {
        buffer_puts(text, "// options: ");
        // A line break would turn the rest into code.
        for (; *options; options++)
            buffer_append(text, *options == '\n' || *options == '\r' ? " " : options, 1);
        buffer_putc(text, '\n');
    }
    if (launch->arg_count == 3)
        buffer_puts(text, "// texture: yes\n");
    write_words(text, "in", launch->args[0].data, launch->args[0].size / sizeof(uint32_t));
    size_t out_count = launch->args[1].size / sizeof(uint32_t);
    if (expected)
        write_words(text, "expect", expected, out_count);
    else
        buffer_printf(text, "// out: %zu\n", out_count);
}
