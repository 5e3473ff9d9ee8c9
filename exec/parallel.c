#include "exec/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    size_t count;
    void (*work)(void *context, size_t index);
    void *context;
    atomic_size_t next;
} Loop;

static void *take_turns(void *argument) {
    Loop *loop = argument;
    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;)
        loop->work(loop->context, index);
    return NULL;
}

void parallel_for(size_t count, size_t threads, void (*work)(void *context, size_t index), void *context) {
    Loop loop = {.count = count, .work = work, .context = context};
    size_t wanted = MIN_OF(count, threads), started = 0;
    pthread_t *others = checked_calloc(wanted + 1, sizeof *others);
    // With fewer threads than were wanted, it only takes longer.
    while (started + 1 < wanted && pthread_create(&others[started], NULL, take_turns, &loop) == 0)
        started++;
    take_turns(&loop);
    for (size_t i = 0; i < started; i++)
        REQUIRE(pthread_join(others[i], NULL) == 0);
    free(others);
}
