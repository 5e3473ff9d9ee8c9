#include "tests/unit.h"
#include "util/files.h"
#include "util/pcg.h"
#include "util/text.h"

static void pcg_gives_the_published_vector(NO_STATE) {
    static const uint32_t published[] = {0xa15c02b7, 0x7b47f409, 0xba1d3330,
                                         0x83d2f293, 0xbfa4784b, 0xcbed606e};
    Pcg pcg = pcg_seed(42, 54);
    for (size_t i = 0; i < COUNT_OF(published); i++)
        assert_int_equal(pcg_next(&pcg), published[i]);
}

static void a_zero_weight_is_never_drawn(NO_STATE) {
    static const uint32_t weights[] = {0, 1, 0, 3};
    int drawn[4] = {0};
    Pcg pcg = pcg_seed(1, 1);
    for (int i = 0; i < 4000; i++)
        drawn[pcg_weighted(&pcg, weights, 4)]++;
    assert_int_equal(drawn[0] + drawn[2], 0);
    assert_in_range(drawn[1], 900, 1100);
}

static void released_memory_comes_back_zeroed(NO_STATE) {
    Arena arena = {0};
    const char *kept = arena_format(&arena, "%d", 42);
    ArenaMark mark = arena_mark(&arena);
    memset(arena_alloc(&arena, 64, 1), 0xff, 64);
    arena_alloc(&arena, 1 << 20, 1);
    arena_release(&arena, mark);
    assert_int_equal(*ARENA_NEW(&arena, uint64_t), 0);
    assert_string_equal(kept, "42");
    arena_free(&arena);
}

static void lists_keep_their_order(NO_STATE) {
    Arena arena = {0};
    LIST_OF(int) list = {0};
    for (int i = 0; i < 10; i++)
        LIST_PUSH(&arena, &list, i);
    LIST_REMOVE(&list, 1, 7);
    LIST_INSERT(&arena, &list, 1, 5);
    static const int expected[] = {0, 5, 8, 9};
    assert_int_equal(list.count, 4);
    assert_memory_equal(list.items, expected, sizeof expected);
    arena_free(&arena);
}

static void buffers_take_long_text(NO_STATE) {
    Buffer buffer = {0};
    buffer_printf(&buffer, "a%1000sz", "");
    assert_int_equal(strlen(buffer_text(&buffer)), 1002);
    assert_true(text_ends_with(buffer.data, " z"));
    buffer_free(&buffer);
}

static void an_endless_file_is_refused(NO_STATE) {
    Buffer contents = {0};
    Error error;
    assert_false(file_read("/dev/zero", 100, &contents, &error));
    assert_string_equal(error.message, "/dev/zero is larger than the limit of 100 bytes");
    buffer_free(&contents);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pcg_gives_the_published_vector),
        cmocka_unit_test(a_zero_weight_is_never_drawn),
        cmocka_unit_test(released_memory_comes_back_zeroed),
        cmocka_unit_test(lists_keep_their_order),
        cmocka_unit_test(buffers_take_long_text),
        cmocka_unit_test(an_endless_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
