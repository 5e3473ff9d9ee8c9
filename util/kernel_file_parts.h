// What the files of the kernel file reader share. Nothing else includes this.
#pragma once

#include "util/kernel_file.h"
#include "util/list.h"

typedef enum {
    HEADER_BLOCK,
    HEADER_GRID,
    HEADER_IN,
    HEADER_EXPECT,
    HEADER_OUT,
    HEADER_OPTIONS,
    HEADER_TEXTURE,
    HEADER_KERNEL,
    HEADER_ARG,
    HEADER_SHARED,
    HEADER_TOLERANCE,
    HEADER_KEY_COUNT
} HeaderKey;

typedef struct {
    HeaderKey key;
    char *value; // trimmed, and with no trailing comment
    size_t number;
} HeaderLine;

typedef LIST_OF(HeaderLine) HeaderLines;

// What parts the items of a value.
#define HEADER_SEPARATORS " \t,;"

const char *header_key_name(HeaderKey key);
// Picks the header lines out of the source, which it cuts up.
bool header_find_lines(Arena *arena, const char *path, char *source, HeaderLines *lines, Error *error);

// From a name such as "float", "unsigned char" or "int4". A vector has several `lanes`.
bool element_type_parse(const char *name, ElementType *type, size_t *lanes, Error *error);
// Appends the values of a list, which it cuts up. `room` is how many more bytes the file may have.
bool element_list_parse(char *list, ElementType type, Buffer *bytes, size_t *room, Error *error);
// A whole number from `least` to `most`, in decimal or after 0x.
bool header_count_parse(const char *text, size_t least, size_t most, size_t *count, Error *error);
