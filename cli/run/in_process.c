#include "cli/run/in_process.h"

#include "api/cores.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/progress.h"
#include "server/workers/memory.h"
#include "vbrecon/runtime.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static bool show_iteration(const vb_iteration *iteration, void *columns) {
    if (progress_is_shown())
        progress_say("%s", progress_of_iteration(iteration, *(size_t *)columns).text);
    return !interrupted();
}

static bool is_interrupted(void *unused) {
    (void)unused;
    return interrupted();
}

static bool solve(const job_spec *job, job_result *result, api_error *error) {
    vb_problem problem = job_spec_problem(job);
    vb_use_threads(vb_gains_from_threads(&problem) ? cores_for_one_job() : 1);
    progress_say("solving");
    return job_run(job, &(vb_observer){show_iteration, &problem.y_columns, is_interrupted}, result,
                   error);
}

typedef struct {
    const job_spec *job;
    size_t count;
    buffer *outcomes; /* one for each batch */
    atomic_size_t next, done;
    atomic_bool has_failed;
    api_error *error; /* of the first that failed */
} batches;

static bool should_stop(void *context) {
    return ((batches *)context)->has_failed || interrupted();
}

static void *take_batches(void *context) {
    batches *all = context;
    vb_observer observer = {.context = all, .should_stop = should_stop};
    vb_use_threads(1);
    for (size_t batch; !should_stop(all) && (batch = all->next++) < all->count;) {
        api_error cause;
        if (job_run_batch(all->job, batch, &observer, &all->outcomes[batch], &cause))
            progress_count(++all->done, all->count, "batches");
        else if (!atomic_exchange(&all->has_failed, true))
            *all->error = cause;
    }
    return NULL;
}

static int threads_for(const batches *all, int workers) {
    double fit_in_memory = memory_shares_of(false).jobs / job_memory_estimate(all->job);
    return (int)fmax(1, fmin(fmin(cores_safe_for_solves(workers), all->count), fit_in_memory));
}

/* The calling thread works too, so the job is done even if no other can be started. */
static void run_batches(batches *all, int threads) {
    pthread_t helpers[MAX_WORKERS];
    int started = 0;
    progress_count(0, all->count, "batches");
    vb_use_threads(1);
    while (started < threads - 1 && pthread_create(&helpers[started], NULL, take_batches, all) == 0)
        started++;
    take_batches(all);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}

static bool run_experiment(const job_spec *job, int workers, job_result *result, api_error *error) {
    batches all = {.job = job, .count = job_batch_count(job), .error = error};
    if (!(all.outcomes = calloc(all.count, sizeof(buffer))))
        return API_NO_MEMORY(error);
    run_batches(&all, threads_for(&all, workers));
    buffer joined = {0};
    for (buffer *each = all.outcomes; each < all.outcomes + all.count; each++) {
        if (each->size > 0)
            buffer_append(&joined, each->data, each->size);
        buffer_free(each);
    }
    free(all.outcomes);
    bool ok = !should_stop(&all) && (!joined.failed || API_NO_MEMORY(error)) &&
              job_combine(job, (byte_span){joined.data, joined.size}, result, error);
    buffer_free(&joined);
    return ok;
}

bool run_in_process(const job_spec *job, int workers, job_result *result, api_error *error) {
    bool ok = job_batch_count(job) > 0 ? run_experiment(job, workers, result, error)
                                       : solve(job, result, error);
    return interrupt_check(error) && ok;
}
