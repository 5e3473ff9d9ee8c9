// Growable arrays in an arena. A zeroed list is empty. The macros evaluate `list` more than once.
#pragma once

#include "util/arena.h"

#include <string.h>

#define LIST_OF(T)                                                                                           \
    struct {                                                                                                 \
        T *items;                                                                                            \
        size_t count, capacity;                                                                              \
    }

typedef LIST_OF(const char *) StringList;

#define LIST_ITEM_SIZE(list) sizeof(__typeof__(*(list)->items))

#define LIST_INSERT(arena, list, at, ...)                                                                    \
    do {                                                                                                     \
        __typeof__(*(list)->items) list_item = __VA_ARGS__;                                                  \
        size_t list_at = (at);                                                                               \
        (list)->items = list_open_gap(arena, (list)->items, (list)->count, &(list)->capacity,                \
                                      LIST_ITEM_SIZE(list), list_at);                                        \
        (list)->items[list_at] = list_item;                                                                  \
        (list)->count++;                                                                                     \
    } while (0)

#define LIST_PUSH(arena, list, ...) LIST_INSERT(arena, list, (list)->count, __VA_ARGS__)

// Removes `n` items from position `at` on.
#define LIST_REMOVE(list, at, n) list_close_gap((list)->items, &(list)->count, LIST_ITEM_SIZE(list), at, n)

// `item` points at each item in turn. The list must not grow meanwhile.
#define LIST_EACH(item, list)                                                                                \
    for (__typeof__(*(list)->items) *item = (list)->items; item && item < (list)->items + (list)->count;     \
         item++)

void *list_open_gap(Arena *arena, void *items, size_t count, size_t *capacity, size_t size, size_t at)
    __attribute__((returns_nonnull));
void list_close_gap(void *items, size_t *count, size_t size, size_t at, size_t n);
