// Lets a fixed number of threads through at a time: the highest priority first, then the longest waiting.
#pragma once

#include "exec/pool.h"

#include <pthread.h>

typedef struct GateWaiter {
    struct GateWaiter *next;
    Priority priority;
    bool admitted;
    pthread_cond_t wake;
} GateWaiter;

typedef struct {
    pthread_mutex_t lock;
    unsigned free_places;
    GateWaiter *waiters; // in the order of their turns
} Gate;

void gate_init(Gate *gate, unsigned places);
void gate_destroy(Gate *gate);
void gate_enter(Gate *gate, Priority priority);
void gate_leave(Gate *gate);
