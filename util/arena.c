#include "util/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 64 * 1024 };

struct ArenaChunk {
    ArenaChunk *previous;
    size_t used, capacity;
    alignas(max_align_t) unsigned char bytes[];
};

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t bytes;
    REQUIRE(!__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 2);
    bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    ArenaChunk *chunk = arena->chunk;
    if (!chunk || chunk->capacity - chunk->used < bytes) {
        size_t capacity = MAX_OF(bytes, CHUNK_BYTES);
        chunk = checked_realloc(NULL, 1, sizeof *chunk + capacity);
        chunk->previous = arena->chunk;
        chunk->used = 0;
        chunk->capacity = capacity;
        arena->chunk = chunk;
    }
    void *memory = chunk->bytes + chunk->used;
    chunk->used += bytes;
    return memset(memory, 0, bytes);
}

void *arena_copy(Arena *arena, const void *data, size_t count, size_t size) {
    void *copy = arena_alloc(arena, count, size);
    return count && size ? memcpy(copy, data, count * size) : copy;
}

char *arena_strndup(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_strdup(Arena *arena, const char *text) {
    return arena_strndup(arena, text, strlen(text));
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    REQUIRE(length >= 0);
    char *text = arena_alloc(arena, (size_t)length + 1, 1);
    va_start(arguments, format);
    REQUIRE(vsnprintf(text, (size_t)length + 1, format, arguments) == length);
    va_end(arguments);
    return text;
}

ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->chunk, arena->chunk ? arena->chunk->used : 0};
}

void arena_release(Arena *arena, ArenaMark mark) {
    while (arena->chunk != mark.chunk) {
        ArenaChunk *chunk = arena->chunk;
        arena->chunk = chunk->previous;
        free(chunk);
    }
    if (arena->chunk)
        arena->chunk->used = mark.used;
}

void arena_free(Arena *arena) {
    arena_release(arena, (ArenaMark){0});
}
