#include "server/workers/pool.h"

#include "server/clock.h"
#include "server/log.h"
#include "server/workers/upkeep.h"
#include "vbrecon/runtime.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STOP_SECONDS = 2 };
static const double keep_loaded_seconds = 0.5, mebibyte = 1 << 20;

struct worker_pool {
    pool_config config;
    thread_budget cores;
    pool_upkeep upkeep;
    int started;
    pthread_mutex_t lock; /* over the rest; not held while the store claims */
    pthread_cond_t work_arrived;
    pool_counts counts;
    bool worth_claiming; /* something has changed since a claim last came back empty */
    bool claiming;       /* one worker at a time does, so that its offer stays true */
    bool claims_fail, running_alone, stopping;
    uint64_t abandons;
    worker workers[];
};

/* With the lock held. */
static void offer_work(worker_pool *pool) {
    pool->worth_claiming = true;
    if (!pool->claiming)
        pthread_cond_signal(&pool->work_arrived);
}

/* With the lock held, which it lets go of meanwhile. */
static bool ask_store(worker_pool *pool, task_bundle *bundle) {
    job_offer offer = {.powers = pool_powers(pool),
                       .idle_workers = pool->counts.workers - pool->counts.busy,
                       .idle = pool->counts.busy == 0,
                       .memory_bytes = pool->counts.memory_budget - pool->counts.memory_reserved};
    bundle_prepare(bundle, &offer);
    pool->worth_claiming = false;
    pool->claiming = true;
    pthread_mutex_unlock(&pool->lock);
    api_error error;
    bool ok = store_claim(pool->config.store, offer, bundle->claims, &error);
    pthread_mutex_lock(&pool->lock);
    if (!ok && !pool->claims_fail) { /* once more at once, then after each sweep */
        log_line("cannot claim a job: %s", error.detail);
        pool->worth_claiming = true;
    }
    pool->claims_fail = !ok;
    pool->claiming = false;
    return ok && bundle->claims->id[0];
}

/* With the lock held. The job that it has kept is outside the budget, so it is not kept long. */
static void await_work(worker *self, const struct timespec *unload_at) {
    worker_pool *pool = self->pool;
    if (!self->loaded)
        pthread_cond_wait(&pool->work_arrived, &pool->lock);
    else if (pthread_cond_timedwait(&pool->work_arrived, &pool->lock, unload_at) != 0)
        worker_unload(self);
}

/* Waits for a task. False when the pool is stopping. */
static bool claim_next(worker *self) {
    worker_pool *pool = self->pool;
    const job_claim *job = self->bundle.claims;
    bool claimed = false;
    struct timespec unload_at = deadline_in(keep_loaded_seconds);
    pthread_mutex_lock(&pool->lock);
    uint64_t abandons = 0;
    while (!claimed && !pool->stopping) {
        abandons = pool->abandons;
        if (pool->worth_claiming && !pool->claiming && !pool->running_alone)
            claimed = ask_store(pool, &self->bundle);
        else
            await_work(self, &unload_at);
    }
    if (claimed) {
        worker_assign(self, job);
        pool->counts.busy++;
        pool->counts.memory_reserved += job->memory_bytes;
        pool->running_alone = job->alone;
        offer_work(pool);
    }
    bool stopping = pool->stopping, missed_abandon = abandons != pool->abandons;
    pthread_mutex_unlock(&pool->lock);
    /* A stop or a cancel during the claim has not found the job on any worker. */
    if (claimed && stopping)
        worker_hand_back(self);
    else if (claimed && missed_abandon)
        worker_abandon_if_ended(self);
    return claimed;
}

static void count_end(worker *self, double start) {
    worker_pool *pool = self->pool;
    pthread_mutex_lock(&pool->lock);
    pool_counts *counts = &pool->counts;
    counts->busy--;
    counts->memory_reserved = counts->busy ? counts->memory_reserved - self->job.memory_bytes : 0;
    counts->succeeded += self->bundle.succeeded;
    counts->failed += self->bundle.failed;
    counts->busy_seconds += clock_seconds() - start;
    pool->running_alone = false;
    pool->worth_claiming = true;
    worker_assign(self, &(job_claim){0});
    pthread_mutex_unlock(&pool->lock);
}

static void *work(void *context) {
    worker *self = context;
    while (claim_next(self)) {
        double start = clock_seconds();
        worker_run(self);
        count_end(self, start);
    }
    worker_unload(self);
    return NULL;
}

/* All that can fail is done before any worker can claim a job. */
static bool start_threads(worker_pool *pool, api_error *error) {
    pthread_mutex_lock(&pool->lock);
    bool ok = upkeep_start(&pool->upkeep, error);
    while (ok && pool->started < pool->counts.workers) {
        worker *next = &pool->workers[pool->started];
        int code = pthread_create(&next->thread, NULL, work, next);
        ok = code == 0 ||
             API_FAIL(error, API_UNAVAILABLE, "", "cannot start a worker: %s", strerror(code));
        pool->started += ok;
    }
    pool->stopping = !ok;
    pthread_mutex_unlock(&pool->lock);
    return ok;
}

static void prepare_workers(worker_pool *pool) {
    for (worker *next = pool->workers; next < pool->workers + pool->counts.workers; next++) {
        next->pool = pool;
        next->config = &pool->config;
        next->cores = &pool->cores;
        pthread_mutex_init(&next->lock, NULL);
    }
    pool->upkeep.pool = pool;
    pool->upkeep.store = pool->config.store;
    pool->upkeep.workers = pool->workers;
    pool->upkeep.worker_count = pool->counts.workers;
    if (pool->counts.workers > 0)
        vb_cuda_available(); /* loads its libraries now, not under the first job */
}

/* Without other workers to leave a task to, it is better taken and refused than left waiting. */
worker_powers pool_powers(const worker_pool *pool) {
    return store_is_shared(pool->config.store)
               ? (worker_powers){pool->counts.memory_budget, vb_cuda_available()}
               : (worker_powers){INFINITY, true};
}

worker_pool *pool_start(const pool_config *config, api_error *error) {
    worker_pool *pool = calloc(1, sizeof *pool + config->workers * sizeof(worker));
    if (!pool) {
        api_error_no_memory(error);
        return NULL;
    }
    pool->config = *config;
    pool->counts.workers = thread_budget_init(&pool->cores, config->workers);
    pool->counts.memory_budget = config->memory_bytes;
    prepare_workers(pool);
    pool->worth_claiming = true;
    pthread_mutex_init(&pool->lock, NULL);
    deadline_condition_init(&pool->work_arrived);
    if (start_threads(pool, error))
        return pool;
    pool_stop(pool);
    return NULL;
}

bool pool_admits(const worker_pool *pool, double memory_bytes, bool needs_cuda, api_error *error) {
    if (needs_cuda && !vb_cuda_available())
        return API_FAIL(error, API_INVALID, "options.device",
                        "options.device: found \"cuda\", but this server has no GPU that it can "
                        "use; expected \"auto\" or \"cpu\"");
    return memory_bytes <= pool->counts.memory_budget ||
           API_FAIL(error, API_TOO_LARGE, "",
                    "the job needs about %.1f MiB of memory, expected at most %.1f MiB, which is "
                    "this server's budget for jobs",
                    memory_bytes / mebibyte, pool->counts.memory_budget / mebibyte);
}

void pool_notify(worker_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    offer_work(pool);
    pthread_mutex_unlock(&pool->lock);
}

void pool_abandon(worker_pool *pool, const char *id) {
    pthread_mutex_lock(&pool->lock);
    pool->abandons++;
    for (int i = 0; i < pool->started; i++)
        worker_abandon(&pool->workers[i], id);
    offer_work(pool); /* others may have been waiting behind it */
    pthread_mutex_unlock(&pool->lock);
}

bool pool_progress(worker_pool *pool, const char *id, vb_iteration *progress) {
    for (int i = 0; i < pool->started; i++)
        if (worker_progress(&pool->workers[i], id, progress))
            return true;
    return false;
}

size_t pool_events(worker_pool *pool, const char *id, uint64_t after, progress_event *events,
                   size_t capacity) {
    size_t count = 0;
    for (int i = 0; i < pool->started && count == 0; i++)
        count = worker_events(&pool->workers[i], id, after, events, capacity);
    return count;
}

pool_counts pool_count(worker_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool_counts counts = pool->counts;
    pthread_mutex_unlock(&pool->lock);
    return counts;
}

bool pool_hand_back(worker_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->work_arrived);
    pthread_mutex_unlock(&pool->lock); /* the store announces a release, to this pool too */
    for (int i = 0; i < pool->started; i++)
        worker_hand_back(&pool->workers[i]);
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += STOP_SECONDS;
    bool all_left = upkeep_stop(&pool->upkeep, &deadline);
    for (int i = 0; i < pool->started; i++)
        all_left &= pthread_timedjoin_np(pool->workers[i].thread, NULL, &deadline) == 0;
    return all_left;
}

bool pool_stop(worker_pool *pool) {
    if (!pool_hand_back(pool))
        return false;
    for (int i = 0; i < pool->counts.workers; i++)
        pthread_mutex_destroy(&pool->workers[i].lock);
    pthread_cond_destroy(&pool->work_arrived);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
    return true;
}
