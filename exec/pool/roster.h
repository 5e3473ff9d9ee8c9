// A pool's workers. A job borrows one for each of its steps; an idle worker of the right kind is reused, and
// the one that has been idle longest makes way when there are too many.
#pragma once

#include "exec/process.h"

#include <pthread.h>

typedef struct Member {
    struct Member *next;
    WorkerSpec spec; // owns its library's name
    Process process;
    unsigned jobs_done;
    uint64_t gpu, batch; // as in Need
    bool is_busy;
} Member;

typedef struct {
    const char *program, *scratch;
    size_t capacity;      // more than can be busy at once
    unsigned member_jobs; // a worker is replaced after this many

    pthread_mutex_t lock;
    pthread_cond_t returned;
    Member *members;         // the most recently returned first
    uint64_t exclusive_gpus; // each of these has one worker at a time, of whatever spec
} Roster;

// The first four fields are set, and the rest are zero.
void roster_init(Roster *roster);
void roster_destroy(Roster *roster);

typedef struct {
    WorkerSpec spec;
    size_t most; // workers of this spec
    bool fresh;
    bool once;      // the worker is good for no other job
    uint64_t gpu;   // a bit for the GPU on which the worker holds a context, or 0
    uint64_t batch; // as in a request. The worker that had it last is preferred
} Need;

// Waits until there is room for the worker. NULL, with the reason in the reply, if none can start.
Member *roster_borrow(Roster *roster, const Need *need, Reply *reply);
void roster_make_exclusive(Roster *roster, uint64_t gpu);
void roster_return(Roster *roster, Member *member, bool retire);
