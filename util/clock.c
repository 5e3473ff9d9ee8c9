#include "util/clock.h"

#include <time.h>

static double read_clock(clockid_t clock) {
    struct timespec now;
    REQUIRE(clock_gettime(clock, &now) == 0);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double clock_monotonic(void) {
    return read_clock(CLOCK_MONOTONIC);
}

int64_t clock_unix(void) {
    return (int64_t)read_clock(CLOCK_REALTIME);
}

double clock_process_cpu(void) {
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

double clock_thread_cpu(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}
