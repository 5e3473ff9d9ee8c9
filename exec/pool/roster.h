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
    bool is_busy;
} Member;

typedef struct {
    const char *program, *scratch;
    size_t capacity;      // more than can be busy at once
    unsigned member_jobs; // a worker is replaced after this many

    pthread_mutex_t lock;
    pthread_cond_t returned;
    Member *members; // the most recently returned first
} Roster;

// The first four fields are set, and the rest are zero.
void roster_init(Roster *roster);
void roster_destroy(Roster *roster);

// Waits while `most` workers of this spec are busy. NULL, with the reason in the reply, if none can start.
Member *roster_borrow(Roster *roster, const WorkerSpec *spec, size_t most, bool fresh, Reply *reply);
void roster_return(Roster *roster, Member *member, bool retire);
