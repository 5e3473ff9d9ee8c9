#include "exec/pool/roster.h"

#include <stdlib.h>

void roster_init(Roster *roster) {
    REQUIRE(pthread_mutex_init(&roster->lock, NULL) == 0 && pthread_cond_init(&roster->returned, NULL) == 0);
}

// Ends a list of members. Stopping can take seconds on a GPU, so it is never done under the lock.
static void dismiss(Member *member) {
    for (Member *next; member; member = next) {
        next = member->next;
        if (member->process.folder)
            process_stop(&member->process);
        free((char *)member->spec.library);
        free(member);
    }
}

void roster_destroy(Roster *roster) {
    for (Member *member = roster->members; member; member = member->next) {
        REQUIRE(!member->is_busy);
        process_kill(&member->process);
    }
    dismiss(roster->members);
    pthread_cond_destroy(&roster->returned);
    pthread_mutex_destroy(&roster->lock);
}

static bool same_spec(const WorkerSpec *a, const WorkerSpec *b) {
    return a->type == b->type && a->variant == b->variant && a->platform_index == b->platform_index &&
           a->device_index == b->device_index && strcmp(a->library, b->library) == 0;
}

typedef struct {
    size_t total, alike;
    bool gpu_is_taken;
    Member *best_alike, *oldest_alike, *oldest; // of the idle ones
} Census;

static Census take_census(const Roster *roster, const Need *need) {
    Census census = {0};
    for (Member *member = roster->members; member; member = member->next) {
        bool alike = same_spec(&member->spec, &need->spec);
        census.total++;
        census.alike += alike;
        census.gpu_is_taken |= member->is_busy && (member->gpu & need->gpu & roster->exclusive_gpus);
        if (member->is_busy)
            continue;
        census.oldest = member;
        if (alike) {
            if (!census.best_alike || (need->batch && member->batch == need->batch))
                census.best_alike = member;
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

static void evict(Roster *roster, Member *member, Member **evicted) {
    unlink_member(roster, member);
    member->next = *evicted;
    *evicted = member;
}

// Returns an idle member, or a new one with no process. Those that made way are added to `evicted`.
static Member *reserve(Roster *roster, const Need *need, Member **evicted) {
    pthread_mutex_lock(&roster->lock);
    Census census = take_census(roster, need);
    while (census.gpu_is_taken || (census.alike >= need->most && !census.oldest_alike)) {
        pthread_cond_wait(&roster->returned, &roster->lock);
        census = take_census(roster, need);
    }
    Member *member = need->fresh ? NULL : census.best_alike;
    if (!member) {
        if (census.alike >= need->most)
            evict(roster, census.oldest_alike, evicted);
        else if (census.total >= roster->capacity && census.oldest)
            evict(roster, census.oldest, evicted);
        member = checked_calloc(1, sizeof *member);
        *member = (Member){.spec = need->spec, .gpu = need->gpu};
        member->spec.library = checked_strdup(need->spec.library);
        link_member(roster, member);
    }
    member->is_busy = true;
    member->batch = need->batch;
    for (Member *other = roster->members, *next; other; other = next) {
        next = other->next;
        if (other != member && (other->gpu & need->gpu & roster->exclusive_gpus))
            evict(roster, other, evicted);
    }
    pthread_mutex_unlock(&roster->lock);
    return member;
}

void roster_make_exclusive(Roster *roster, uint64_t gpu) {
    pthread_mutex_lock(&roster->lock);
    roster->exclusive_gpus |= gpu;
    pthread_mutex_unlock(&roster->lock);
}

Member *roster_borrow(Roster *roster, const Need *need, Reply *reply) {
    Member *evicted = NULL, *member = reserve(roster, need, &evicted);
    dismiss(evicted);
    if (process_is_alive(&member->process))
        return member;
    if (member->process.folder) // it was killed while idle
        process_stop(&member->process);
    member->jobs_done = 0;
    if (process_start(&member->process, roster->program, roster->scratch, &need->spec, reply))
        return member;
    roster_return(roster, member, true);
    return NULL;
}

void roster_return(Roster *roster, Member *member, bool retire) {
    retire |= ++member->jobs_done >= roster->member_jobs;
    // Its context must be gone before the next worker asks for one.
    if (retire && member->gpu && member->process.folder)
        process_stop(&member->process);
    Member *retired = NULL;
    pthread_mutex_lock(&roster->lock);
    member->is_busy = false;
    if (retire) {
        evict(roster, member, &retired);
    } else {
        unlink_member(roster, member);
        link_member(roster, member);
    }
    pthread_cond_broadcast(&roster->returned);
    pthread_mutex_unlock(&roster->lock);
    dismiss(retired);
}
