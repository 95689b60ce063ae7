#include "server/http/service.h"

#include "server/http/metrics.h"
#include "server/http/origin.h"
#include "server/http/scratch_file.h"

#include <stdlib.h>

/* Writes that wait together share one sync, so the store's lane is wide. */
static const int lane_threads[LANE_COUNT] = {
    [LANE_STORE] = 32, [LANE_FILES] = 2, [LANE_LARGE_UPLOADS] = 1, [LANE_LINGER] = 2};

/* A node that solves nothing reads arrays only to check the jobs that name them. */
enum { API_NODE_CACHE_BYTES = 32 << 20 };

static void hear(job_news news, const char *id, void *context) {
    service *parts = context;
    if (news == NEWS_OF_WORK)
        pool_notify(parts->pool);
    else if (news == NEWS_OF_ARRAY_REMOVAL)
        array_cache_forget(parts->arrays, id);
    else
        waiters_tell(parts->waiters, id, news);
    if (news == NEWS_OF_CANCEL)
        pool_abandon(parts->pool, id);
}

static void tell_progress(const char *id, void *waiters) {
    waiters_tell(waiters, id, NEWS_OF_PROGRESS);
}

static bool open_access(service *parts, api_error *error) {
    if (parts->config.serves_api && !scratch_folder_make(parts->config.data_folder, error))
        return false;
    parts->users = users_load(&parts->config, parts->loopback, parts->store, error);
    return parts->users &&
           origin_list_check(parts->config.allowed_origins,
                             users_need_tokens(parts->users) || !parts->config.serves_api, error);
}

static bool start_threads(service *parts, int workers, api_error *error) {
    for (lane_name name = 0; name < LANE_COUNT; name++)
        if (!(parts->lanes[name] = lane_start(lane_threads[name], error)))
            return false;
    if (!(parts->waiters = waiters_start(parts->lanes[LANE_STORE], error)))
        return false;
    parts->pool = pool_start(&(pool_config){.store = parts->store,
                                            .arrays = parts->arrays,
                                            .workers = workers,
                                            .memory_bytes = parts->memory.jobs,
                                            .on_progress = tell_progress,
                                            .context = parts->waiters},
                             error);
    if (parts->pool)
        store_listen(parts->store, hear, parts);
    return parts->pool;
}

bool service_open(service *parts, int workers, api_error *error) {
    parts->memory = memory_shares_of(parts->config.serves_api);
    if (!open_access(parts, error))
        return false;
    if (!(parts->metrics = metrics_new()))
        return API_NO_MEMORY(error);
    size_t cache_bytes = workers > 0 ? (size_t)parts->memory.cache : API_NODE_CACHE_BYTES;
    parts->arrays = array_cache_new(parts->store, cache_bytes, error);
    return parts->arrays && start_threads(parts, workers, error);
}

bool service_reserve_input(service *parts, size_t bytes, api_error *error) {
    return atomic_fetch_add(&parts->input_bytes, bytes) + bytes <=
               (size_t)parts->memory.all_inputs ||
           API_FAIL(error, API_TOO_MANY, "",
                    "the jobs and uploads being received fill a quarter of the daemon's memory; "
                    "try again");
}

bool service_close(service *parts) {
    store_listen(parts->store, NULL, NULL);
    if (parts->pool && !pool_stop(parts->pool))
        return false;
    waiters_free(parts->waiters);
    for (lane_name name = 0; name < LANE_COUNT; name++)
        lane_free(parts->lanes[name]);
    if (parts->arrays)
        array_cache_free(parts->arrays);
    free(parts->metrics);
    users_free(parts->users);
    return true;
}
