/* What the handlers share. */
#pragma once

#include "server/http/users.h"
#include "server/http/waiters.h"
#include "server/workers/memory.h"
#include "server/workers/pool.h"

#include <stdatomic.h>

typedef enum {
    LANE_STORE,         /* short calls that may wait for a sync */
    LANE_FILES,         /* reading and writing whole files, which takes time and memory */
    LANE_LARGE_UPLOADS, /* one at a time, as each may take a quarter of the memory */
    LANE_LINGER,        /* see linger.h */
    LANE_COUNT,
    LANE_NONE = LANE_COUNT /* work that never blocks stays on its socket's thread */
} lane_name;

typedef struct request_metrics request_metrics;

/* Start from the first three, and call service_open. */
typedef struct {
    http_config config;
    bool loopback;
    job_store *store; /* borrowed */

    array_cache *arrays;
    worker_pool *pool;
    user_list *users;
    lane *lanes[LANE_COUNT];
    waiter_list *waiters;
    request_metrics *metrics;

    memory_shares memory;
    atomic_size_t input_bytes; /* what is taken of memory.all_inputs */
    atomic_int open_requests;
    atomic_int held_requests; /* streams and waits */
    atomic_int suspended_requests;
    atomic_bool stopping;
} service;

/* Starts the workers and all that requests need. Call service_close, also after a failure. */
bool service_open(service *parts, int workers, api_error *error);

/* Takes `bytes` of the memory for inputs, or refuses with a 429. The caller subtracts them from
 * input_bytes afterwards, either way. */
bool service_reserve_input(service *parts, size_t bytes, api_error *error);

/* Hands running jobs back to the queue. False, with the rest left as it is, if a solve
 * has not stopped: the caller must then end the process. */
bool service_close(service *parts);
