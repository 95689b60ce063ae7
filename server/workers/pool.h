/* The threads that take jobs from the store and solve them. */
#pragma once

#include "server/workers/array_cache.h"

typedef struct worker_pool worker_pool;

/* Runs on a worker, with no lock of the pool's held. */
typedef void job_callback(const char *id, void *context);

/* The pool borrows all of it until pool_stop. */
typedef struct {
    job_store *store;
    array_cache *arrays;
    int workers;         /* may be 0 */
    double memory_bytes; /* for all running jobs together */
    /* May be NULL. After a job's first iteration, and the first after each pool_events for it. */
    job_callback *on_progress;
    void *context;
} pool_config;

/* NULL on failure. */
worker_pool *pool_start(const pool_config *config, api_error *error);

/* Refuses, as API_TOO_LARGE, a job that would not fit the memory budget even alone, and as
 * API_INVALID one that needs a GPU that this process lacks. */
bool pool_admits(const worker_pool *pool, double memory_bytes, bool needs_cuda, api_error *error);

/* What it can run now: a GPU may break down. */
worker_powers pool_powers(const worker_pool *pool);

/* Says that a job was queued. */
void pool_notify(worker_pool *pool);

/* Says that a job was cancelled or removed. Its solve, if any, stops at the next BLAS call. */
void pool_abandon(worker_pool *pool, const char *id);

/* The last iteration. False unless the job is running here and has finished one. */
bool pool_progress(worker_pool *pool, const char *id, vb_iteration *progress);

/* Copies up to `capacity` events with numbers above `after`, oldest first, and returns how many.
 * The last KEPT_EVENTS are kept, and only while the job runs here. */
size_t pool_events(worker_pool *pool, const char *id, uint64_t after, progress_event *events,
                   size_t capacity);

typedef struct {
    int workers, busy;
    double memory_budget, memory_reserved;
    uint64_t succeeded, failed; /* since the start */
    double busy_seconds;        /* of all workers */
} pool_counts;

pool_counts pool_count(worker_pool *pool);

/* Hands running jobs back to the queue and frees the pool. False when a solve did not stop within
 * a moment: it still uses the pool and the store, so the caller must end the process. */
bool pool_stop(worker_pool *pool);

/* The same without the freeing, for a process that is about to end while others use the pool. */
bool pool_hand_back(worker_pool *pool);
