#include "server/http/jobs.h"

#include "api/job_input.h"
#include "api/job_run.h"
#include "server/http/job_receive.h"
#include "server/http/job_uploads.h"
#include "vbrecon/runtime.h"

#include <math.h>
#include <microhttpd.h>
#include <string.h>

enum { MAX_KEY_BYTES = 255 };

/* What makes a submission safe to repeat. */
typedef struct {
    const char *key; /* NULL if it has none */
    /* Of the job as it was sent, if it names uploads. That is all that can be known of a repeat
     * once they are gone. */
    char fingerprint[JOB_FINGERPRINT_SIZE];
} idempotency;

static bool read_key(const http_request *request, const char **key, api_error *error) {
    *key = request_header(request, "Idempotency-Key");
    return !*key || (**key && strlen(*key) <= MAX_KEY_BYTES) ||
           API_FAIL(error, API_MALFORMED, "Idempotency-Key",
                    "Idempotency-Key: found %zu bytes, expected 1 to %d", strlen(*key),
                    MAX_KEY_BYTES);
}

static bool fingerprint_as_sent(const job_spec *job, idempotency *repeat, api_error *error) {
    if (!repeat->key || job_spec_upload_ids(job, (const char *[JOB_ARRAY_COUNT]){0}) == 0)
        return true;
    buffer header = {0};
    byte_span parts[JOB_PART_COUNT];
    bool ok = job_to_parts(job, JOB_AS_SENT, &header, parts, error);
    if (ok)
        job_fingerprint(parts, repeat->fingerprint);
    buffer_free(&header);
    return ok;
}

/* For a job that has been refused with `error`, perhaps only because its uploads are gone. */
static bool find_repeat(const http_request *request, const idempotency *repeat, job_record *record,
                        api_error *error) {
    job_submission job = {.owner = request->owner,
                          .idempotency_key = repeat->key,
                          .fingerprint = {repeat->fingerprint, strlen(repeat->fingerprint)}};
    api_error cause;
    if (job.fingerprint.size == 0 || error->status != API_INVALID)
        return false;
    if (store_find_repeat(request->service->store, &job, record, &cause))
        return true;
    if (cause.status != API_NOT_FOUND)
        *error = cause;
    return false;
}

/* A client that waits for the end loses nothing by a later commit while no worker could start the
 * job. The next worker to finish commits it with its own results. */
static bool is_patient(const http_request *request) {
    pool_counts pool = pool_count(request->service->pool);
    return request->wait.joined && pool.busy == pool.workers;
}

static bool store_job(http_request *request, const job_spec *job, const idempotency *repeat,
                      job_record *record, api_error *error) {
    job_submission submission = {.owner = request->owner,
                                 .idempotency_key = repeat->key,
                                 .expires = isfinite(job->keep_s),
                                 .keep_s = job->keep_s,
                                 .memory_bytes = job_memory_estimate(job),
                                 .kept_parts = job_kept_parts(job),
                                 .needs_cuda = vb_needs_cuda(&job->settings),
                                 .is_patient = is_patient(request)};
    job_store *store = request->service->store;
    job_spec_upload_ids(job, submission.array_ids);
    buffer header = {0};
    bool ok =
        (store_is_shared(store) || pool_admits(request->service->pool, submission.memory_bytes,
                                               submission.needs_cuda, error)) &&
        job_to_parts(job, JOB_AS_STORED, &header, submission.parts, error);
    char fingerprint[2 * JOB_FINGERPRINT_SIZE];
    if (ok && repeat->key) {
        job_fingerprint(submission.parts, fingerprint);
        memcpy(fingerprint + strlen(fingerprint), repeat->fingerprint, JOB_FINGERPRINT_SIZE);
        submission.fingerprint = (byte_span){fingerprint, strlen(fingerprint)};
    }
    snprintf(record->kind, sizeof record->kind, "%s", job_spec_kind(job));
    snprintf(record->model, sizeof record->model, "%s", vb_model_name(job->settings.model));
    snprintf(record->name, sizeof record->name, "%s", job_spec_name(job));
    record->batches = (int64_t)job_batch_count(job);
    ok = ok && store_insert(store, &submission, record, error);
    buffer_free(&header);
    return ok;
}

/* A repeated Idempotency-Key makes the request one for the job that first had it. */
static bool follow_earlier_job(http_request *request, job_record *record, api_error *error) {
    waiters_leave(request->service->waiters, &request->wait);
    memcpy(request->id, record->id, sizeof record->id);
    return jobs_look(request, record, error);
}

static bool accept_job(http_request *request, job_record *record, api_error *error) {
    random_id(record->id);
    memcpy(request->id, record->id, sizeof record->id);
    jobs_prepare_wait(request);
    job_spec job = {0};
    upload_lender lender = {.request = request, .job = &job};
    job.resolver = upload_lender_resolver(&lender);
    idempotency repeat = {0};
    bool ok = jobs_take_received(request, &job, error) && read_key(request, &repeat.key, error) &&
              fingerprint_as_sent(&job, &repeat, error) &&
              (job_spec_validate(&job, error) ? store_job(request, &job, &repeat, record, error)
                                              : find_repeat(request, &repeat, record, error));
    job_spec_free(&job);
    request_drop_state(request);
    if (!ok)
        return false;
    snprintf(request->reply.location, sizeof request->reply.location, "/v1/jobs/%s", record->id);
    return strcmp(record->id, request->id) == 0 || follow_earlier_job(request, record, error);
}

/* The job is stored, so its client must learn that even if the database has gone since. */
static bool look_again(http_request *request, job_record *record, api_error *error) {
    if (jobs_look(request, record, error))
        return true;
    *record = *(job_record *)request->state;
    return store_was_away(error);
}

static bool remember(http_request *request, const job_record *record, api_error *error) {
    job_record *kept = request_keep(request, sizeof *kept, NULL, error);
    if (kept)
        *kept = *record;
    return kept;
}

bool jobs_submit(http_request *request, api_error *error) {
    job_record record = {0};
    if (!(request->has_slept
              ? look_again(request, &record, error)
              : accept_job(request, &record, error) && remember(request, &record, error)))
        return false;
    request->reply.status = job_has_ended(&record) ? MHD_HTTP_OK : MHD_HTTP_ACCEPTED;
    return jobs_wait(request, &record) || jobs_reply(request, &record, error);
}
