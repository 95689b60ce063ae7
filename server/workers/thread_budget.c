#include "server/workers/thread_budget.h"

#include "api/cores.h"
#include "server/log.h"
#include "vbrecon/runtime.h"

#include <sys/param.h>

int thread_budget_init(thread_budget *budget, int workers) {
    static const char *const builds[] = {
        [VB_BLAS_SERIAL] = "serial", [VB_BLAS_PTHREADS] = "pthreads", [VB_BLAS_OPENMP] = "OpenMP"};
    vb_blas_threading build = vb_blas_threading_in_use();
    workers = cores_safe_for_solves(workers);
    /* Only the OpenMP build keeps a thread count for each caller. */
    budget->most_for_one_job = build == VB_BLAS_OPENMP ? cores_for_one_job() : 1;
    budget->cores = cores_available();
    atomic_init(&budget->running, 0);
    atomic_init(&budget->idle_cores_taken, false);
    if (build == VB_BLAS_PTHREADS)
        vb_use_threads(1);
    log_line("version %s; OpenBLAS build: %s, kernel: %s; cores: %d, workers: %d, most threads for "
             "one job: %d",
             vb_version(), builds[build], vb_blas_kernel(), budget->cores, workers,
             budget->most_for_one_job);
    return workers;
}

thread_share thread_share_take(thread_budget *budget, const vb_problem *problem) {
    thread_share share = {.budget = budget,
                          .large = budget->most_for_one_job > 1 && problem &&
                                   vb_gains_from_threads(problem)};
    budget->running++;
    thread_share_update(&share);
    return share;
}

void thread_share_update(thread_share *share) {
    thread_budget *budget = share->budget;
    if (share->large && !share->has_idle_cores)
        share->has_idle_cores = !atomic_exchange(&budget->idle_cores_taken, true);
    int idle = share->has_idle_cores ? budget->cores - budget->running : 0;
    int threads = MIN(1 + MAX(idle, 0), budget->most_for_one_job);
    if (threads != share->threads)
        vb_use_threads(threads);
    share->threads = threads;
}

void thread_share_return(thread_share *share) {
    if (share->has_idle_cores)
        share->budget->idle_cores_taken = false;
    share->budget->running--;
}
