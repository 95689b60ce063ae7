#include "server/workers/memory.h"

#include "api/control_group.h"

#include <math.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

static double limit_of_process(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? (double)limit.rlim_cur : INFINITY;
}

static double memory_available(void) {
    double least = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double limits[] = {control_group_memory_bytes(), limit_of_process(RLIMIT_AS),
                       limit_of_process(RLIMIT_DATA)};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        least = MIN(least, limits[i]);
    return least;
}

memory_shares memory_shares_of(bool serves_api) {
    double all = memory_available();
    return serves_api ? (memory_shares){0.6 * all, 0.05 * all, 0.25 * all, 0.27 * all}
                      : (memory_shares){.jobs = 0.75 * all, .cache = 0.1 * all};
}
