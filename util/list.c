#include "util/list.h"

void *list_open_gap(Arena *arena, void *items, size_t count, size_t *capacity, size_t size, size_t at) {
    REQUIRE(at <= count);
    if (count >= *capacity) {
        *capacity = MAX_OF(count * 2, 4);
        void *larger = arena_alloc(arena, *capacity, size);
        items = count ? memcpy(larger, items, count * size) : larger;
    }
    char *gap = (char *)items + at * size;
    memmove(gap + size, gap, (count - at) * size);
    return items;
}

void list_close_gap(void *items, size_t *count, size_t size, size_t at, size_t n) {
    REQUIRE(at <= *count && n <= *count - at);
    if (n == 0)
        return;
    char *gap = (char *)items + at * size;
    memmove(gap, gap + n * size, (*count - at - n) * size);
    *count -= n;
}
