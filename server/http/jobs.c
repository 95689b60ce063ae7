#include "server/http/jobs.h"

#include "server/clock.h"
#include "server/http/result_pieces.h"

#include <math.h>
#include <microhttpd.h>

/* In a cluster a wait looks again this often, in case the news was lost. */
static const double POLL_SECONDS = 2;

bool jobs_get(const http_request *request, job_record *record, api_error *error) {
    return store_get(request->service->store, request->owner, request->id, record, error);
}

void jobs_write(http_request *request, const job_record *record) {
    const service *parts = request->service;
    progress_event last;
    bool live =
        record->status == JOB_RUNNING && record->batches == 0 &&
        (pool_progress(parts->pool, record->id, &last.iteration) ||
         (store_is_shared(parts->store) && store_read_last_event(parts->store, record, &last)));
    job_record_write(&request->reply.body, record, live ? &last.iteration : NULL, NULL);
}

bool jobs_reply(http_request *request, const job_record *record, api_error *error) {
    if (record->status != JOB_SUCCEEDED) {
        jobs_write(request, record);
        return true;
    }
    if (record->batches > 0 || !request_prefers_minimal(request))
        return result_reply(request, record, error);
    buffer summary = {0};
    bool ok = result_read_summary(request, &summary, error);
    if (ok)
        job_record_write(&request->reply.body, record, NULL, &summary);
    buffer_free(&summary);
    return ok;
}

/* A wait is only a preference, so one for which there is no room is answered at once. */
void jobs_prepare_wait(http_request *request) {
    double now = clock_seconds();
    if (!request->has_slept)
        request->waits_until = now + request_wait_seconds(request);
    if (now < request->waits_until && !request->wait.dismissed &&
        request_hold(request, &(api_error){0}))
        request_watch(request, NEWS_OF_END);
}

bool jobs_look(http_request *request, job_record *record, api_error *error) {
    jobs_prepare_wait(request);
    if (jobs_get(request, record, error))
        return true;
    *record = (job_record){.status = JOB_QUEUED};
    return request->has_slept && request->wait.joined && store_was_away(error);
}

bool jobs_wait(http_request *request, const job_record *record) {
    bool sleeps = request->wait.joined && !job_has_ended(record);
    double poll = store_is_shared(request->service->store) ? POLL_SECONDS : INFINITY;
    if (sleeps)
        request_sleep(request, fmin(request->waits_until, clock_seconds() + poll));
    return sleeps;
}

bool jobs_show(http_request *request, api_error *error) {
    job_record record;
    return jobs_look(request, &record, error) &&
           (jobs_wait(request, &record) || jobs_reply(request, &record, error));
}

bool jobs_cancel(http_request *request, api_error *error) {
    job_record record;
    if (!store_cancel(request->service->store, request->owner, request->id, error) ||
        !jobs_get(request, &record, error))
        return false;
    if (record.status != JOB_CANCELLED)
        return API_FAIL(error, API_CONFLICT, "", "job %s cannot be cancelled: it has %s", record.id,
                        job_status_names[record.status]);
    return jobs_reply(request, &record, error);
}

bool jobs_delete(http_request *request, api_error *error) {
    if (!store_remove(request->service->store, request->owner, request->id, error))
        return false;
    request->reply.status = MHD_HTTP_NO_CONTENT;
    return true;
}
