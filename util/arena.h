// Memory that is freed all at once. A zeroed Arena is empty and ready to use.
#pragma once

#include "util/base.h"

typedef struct ArenaChunk ArenaChunk;

typedef struct {
    ArenaChunk *chunk; // the newest
} Arena;

// A point to roll back to.
typedef struct {
    ArenaChunk *chunk;
    size_t used;
} ArenaMark;

// Zeroed, and aligned for any type.
void *arena_alloc(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, T) ((T *)arena_alloc(arena, 1, sizeof(T)))
#define ARENA_ARRAY(arena, T, count) ((T *)arena_alloc(arena, count, sizeof(T)))

void *arena_copy(Arena *arena, const void *data, size_t count, size_t size);
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_strdup(Arena *arena, const char *text);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

ArenaMark arena_mark(const Arena *arena);
// Frees all that was allocated since the mark.
void arena_release(Arena *arena, ArenaMark mark);
// Frees everything. The arena can be used again.
void arena_free(Arena *arena);
