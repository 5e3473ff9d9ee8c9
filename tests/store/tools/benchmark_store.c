// Fills a new database with 10,000 buckets, and times the store's calls on it.
//
//     benchmark_store DB
#include "tests/store/fixture.h"
#include "util/clock.h"

#include <stdio.h>

enum { BUCKETS = 10000, REPEATS = 50, PTX_BYTES = 3000 };

#define TIME(name, repeats, statement)                                                                       \
    do {                                                                                                     \
        double start = clock_monotonic();                                                                    \
        for (int i = 0; i < (repeats); i++) {                                                                \
            ArenaMark mark = arena_mark(&f->arena);                                                          \
            statement;                                                                                       \
            arena_release(&f->arena, mark);                                                                  \
        }                                                                                                    \
        printf("%-16s %9.3f ms\n", name, 1000 * (clock_monotonic() - start) / (repeats));                    \
    } while (0)

static void add(Fixture *f, int number) {
    Bucket bucket = sample_bucket(&f->arena, arena_format(&f->arena, "bug %d", number), 3);
    bucket.example.ptx = memset(arena_alloc(&f->arena, PTX_BYTES + 1, 1), 'p', PTX_BYTES);
    MUST(store_add(f->store, &bucket, false, NULL, &f->error));
}

static void reopen(Fixture *f, const char *path, StoreMode mode) {
    store_close(f->store);
    f->store = store_open(path, mode, &f->error);
    MUST(f->store);
}

int main(int argc, char **argv) {
    if (argc != 2 || store_exists(argv[1])) {
        (void)fputs("usage: benchmark_store NEW_DB\n", stderr);
        return STATUS_USAGE;
    }
    Fixture fixture = {0}, *f = &fixture;
    BucketId id = bucket_id_of_key("bug 0");
    StoreChanges changes;
    reopen(f, argv[1], STORE_CREATE);
    TIME("add a bucket", BUCKETS, add(f, i));
    TIME("count a hit", REPEATS, fixture_hit(f, f->store, id, 1));
    TIME("list all", REPEATS, fixture_rows(f, f->store));
    TIME("get one", REPEATS, fixture_get(f, f->store, id));
    TIME("poll", REPEATS, MUST(store_changes(f->store, &changes, &f->error)));
    TIME("open to write", 3, reopen(f, argv[1], STORE_WRITE));
    TIME("open to read", 3, reopen(f, argv[1], STORE_READ));
    store_close(f->store);
    arena_free(&f->arena);
    return STATUS_CLEAN;
}
