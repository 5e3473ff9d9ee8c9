// Containers and batch systems set their limits through cgroups, of version 1 or 2. Where those files are
// missing, there is no limit.
#include "exec/pool/machine.h"

#include "exec/pool.h"
#include "util/files.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

// The number at `position` in a file of numbers; 0 if there is none, as for "max" or -1.
static uint64_t read_limit(const char *folder, const char *name, int position) {
    Buffer path = {0}, text = {0};
    buffer_printf(&path, "/sys/fs/cgroup%s/%s", folder, name);
    long long value = 0;
    if (file_read(path.data, 256, &text, NULL) && text.length) {
        char *at = text.data;
        for (int i = 0; i <= position; i++)
            value = strtoll(at, &at, 10);
    }
    buffer_free(&path);
    buffer_free(&text);
    return value > 0 ? (uint64_t)value : 0;
}

static uint64_t cores_in(const char *folder) {
    uint64_t quota = read_limit(folder, "cpu.max", 0), period = read_limit(folder, "cpu.max", 1);
    if (!quota) {
        quota = read_limit(folder, "cpu/cpu.cfs_quota_us", 0);
        period = read_limit(folder, "cpu/cpu.cfs_period_us", 0);
    }
    return period ? (quota + period - 1) / period : 0;
}

static uint64_t memory_in(const char *folder) {
    uint64_t limit = read_limit(folder, "memory.max", 0);
    return limit ? limit : read_limit(folder, "memory/memory.limit_in_bytes", 0);
}

// The least of `amount` and the limits of our cgroup and those above it.
static uint64_t within_cgroups(uint64_t amount, uint64_t (*limit_in)(const char *folder)) {
    Buffer groups = {0};
    char root[] = "";
    char *line = file_read("/proc/self/cgroup", 1 << 16, &groups, NULL) && groups.length
                     ? strstr(groups.data, "0::/")
                     : NULL;
    char *folder = line ? line + strlen("0::") : root;
    folder[strcspn(folder, "\n")] = '\0';
    for (char *slash = folder; slash;) {
        uint64_t limit = limit_in(folder);
        amount = limit ? MIN_OF(amount, limit) : amount;
        slash = strrchr(folder, '/');
        if (slash)
            *slash = '\0';
    }
    buffer_free(&groups);
    return amount;
}

unsigned pool_default_jobs(void) {
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                     : sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)within_cgroups(cores > 0 ? (uint64_t)cores : 1, cores_in);
}

uint64_t machine_memory_bytes(void) {
    long pages = sysconf(_SC_PHYS_PAGES);
    return within_cgroups(pages > 0 ? (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE) : UINT64_MAX,
                          memory_in);
}

uint64_t machine_claim_files(void) {
    enum { ENOUGH = 16384 };
    struct rlimit files;
    REQUIRE(getrlimit(RLIMIT_NOFILE, &files) == 0);
    struct rlimit raised = {MIN_OF(files.rlim_max, (rlim_t)ENOUGH), files.rlim_max};
    return raised.rlim_cur > files.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur
                                                                                      : files.rlim_cur;
}
