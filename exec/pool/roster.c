#include "exec/pool/roster.h"

#include <stdlib.h>

void roster_init(Roster *roster) {
    REQUIRE(pthread_mutex_init(&roster->lock, NULL) == 0 && pthread_cond_init(&roster->returned, NULL) == 0);
}

// Stopping can take seconds on a GPU, so it is never done under the lock.
static void dismiss(Member *member) {
    if (member->process.folder)
        process_stop(&member->process);
    free((char *)member->spec.library);
    free(member);
}

void roster_destroy(Roster *roster) {
    for (Member *member = roster->members; member; member = member->next) {
        REQUIRE(!member->is_busy);
        process_kill(&member->process);
    }
    for (Member *member = roster->members, *next; member; member = next) {
        next = member->next;
        dismiss(member);
    }
    pthread_cond_destroy(&roster->returned);
    pthread_mutex_destroy(&roster->lock);
}

static bool same_spec(const WorkerSpec *a, const WorkerSpec *b) {
    return a->kind == b->kind && a->variant == b->variant && a->platform_index == b->platform_index &&
           a->device_index == b->device_index && strcmp(a->library, b->library) == 0;
}

typedef struct {
    size_t total, alike;
    Member *newest_alike, *oldest_alike, *oldest; // of the idle ones
} Census;

static Census take_census(const Roster *roster, const WorkerSpec *spec) {
    Census census = {0};
    for (Member *member = roster->members; member; member = member->next) {
        bool alike = same_spec(&member->spec, spec);
        census.total++;
        census.alike += alike;
        if (member->is_busy)
            continue;
        census.oldest = member;
        if (alike) {
            census.newest_alike = census.newest_alike ? census.newest_alike : member;
            census.oldest_alike = member;
        }
    }
    return census;
}

static void unlink_member(Roster *roster, const Member *member) {
    Member **link = &roster->members;
    while (*link != member)
        link = &(*link)->next;
    *link = member->next;
}

static void link_member(Roster *roster, Member *member) {
    member->next = roster->members;
    roster->members = member;
}

// Returns an idle member, or a new one with no process. `evicted` is the one that made way, or NULL.
static Member *reserve(Roster *roster, const WorkerSpec *spec, size_t most, bool fresh, Member **evicted) {
    pthread_mutex_lock(&roster->lock);
    Census census = take_census(roster, spec);
    while (census.alike >= most && !census.oldest_alike) {
        pthread_cond_wait(&roster->returned, &roster->lock);
        census = take_census(roster, spec);
    }
    Member *member = fresh ? NULL : census.newest_alike;
    *evicted = NULL;
    if (!member) {
        if (census.alike >= most)
            *evicted = census.oldest_alike;
        else if (census.total >= roster->capacity)
            *evicted = census.oldest;
        if (*evicted)
            unlink_member(roster, *evicted);
        member = checked_calloc(1, sizeof *member);
        member->spec = *spec;
        member->spec.library = checked_strdup(spec->library);
        link_member(roster, member);
    }
    member->is_busy = true;
    pthread_mutex_unlock(&roster->lock);
    return member;
}

Member *roster_borrow(Roster *roster, const WorkerSpec *spec, size_t most, bool fresh, Reply *reply) {
    Member *evicted, *member = reserve(roster, spec, most, fresh, &evicted);
    if (evicted)
        dismiss(evicted);
    if (process_is_alive(&member->process))
        return member;
    if (member->process.folder) // it was killed while idle
        process_stop(&member->process);
    member->jobs_done = 0;
    if (process_start(&member->process, roster->program, roster->scratch, spec, reply))
        return member;
    roster_return(roster, member, true);
    return NULL;
}

void roster_return(Roster *roster, Member *member, bool retire) {
    retire |= ++member->jobs_done >= roster->member_jobs;
    pthread_mutex_lock(&roster->lock);
    unlink_member(roster, member);
    member->is_busy = false;
    if (!retire)
        link_member(roster, member);
    pthread_cond_broadcast(&roster->returned);
    pthread_mutex_unlock(&roster->lock);
    if (retire)
        dismiss(member);
}
