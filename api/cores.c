#include "api/cores.h"

#include "api/control_group.h"
#include "vbrecon/runtime.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>

int cores_available(void) {
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return (int)fmin(count, ceil(control_group_cores()));
}

int cores_for_one_job(void) {
    const char *setting = getenv("OMP_NUM_THREADS");
    long cap = setting ? strtol(setting, NULL, 10) : 0;
    int cores = cores_available();
    return cap >= 1 && cap < cores ? (int)cap : cores;
}

int cores_safe_for_solves(int wanted) {
    return wanted > 1 && vb_blas_threading_in_use() == VB_BLAS_SERIAL ? 1 : wanted;
}
