#include "exec/pool/gate.h"

void gate_init(Gate *gate, unsigned places) {
    *gate = (Gate){.free_places = places};
    REQUIRE(pthread_mutex_init(&gate->lock, NULL) == 0);
}

void gate_destroy(Gate *gate) {
    REQUIRE(!gate->waiters);
    pthread_mutex_destroy(&gate->lock);
}

static void wait_in_line(Gate *gate, GateWaiter *waiter) {
    GateWaiter **place = &gate->waiters;
    while (*place && (*place)->priority >= waiter->priority)
        place = &(*place)->next;
    waiter->next = *place;
    *place = waiter;
    while (!waiter->admitted)
        pthread_cond_wait(&waiter->wake, &gate->lock);
}

void gate_enter(Gate *gate, Priority priority) {
    GateWaiter waiter = {.priority = priority, .wake = PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&gate->lock);
    if (gate->free_places > 0)
        gate->free_places--;
    else
        wait_in_line(gate, &waiter);
    pthread_mutex_unlock(&gate->lock);
    pthread_cond_destroy(&waiter.wake);
}

// The place passes straight to the next in line, so a newcomer cannot take it.
void gate_leave(Gate *gate) {
    pthread_mutex_lock(&gate->lock);
    GateWaiter *next = gate->waiters;
    if (next) {
        gate->waiters = next->next;
        next->admitted = true;
        pthread_cond_signal(&next->wake);
    } else {
        gate->free_places++;
    }
    pthread_mutex_unlock(&gate->lock);
}
