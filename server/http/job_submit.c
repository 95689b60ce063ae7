#include "server/http/jobs.h"

#include "api/job_input.h"
#include "api/job_reader.h"
#include "api/job_run.h"
#include "server/http/job_uploads.h"
#include "vbrecon/runtime.h"

#include <math.h>
#include <microhttpd.h>
#include <string.h>

enum { MAX_KEY_BYTES = 255 };

typedef struct {
    json_split *reader;
    size_t input_bytes; /* its share of the service's */
} incoming_job;

static void release_incoming(http_request *request) {
    incoming_job *incoming = request->state;
    json_split_free(incoming->reader);
    request->service->input_bytes -= incoming->input_bytes;
}

static incoming_job *incoming_of(http_request *request, api_error *error) {
    incoming_job *incoming = request_keep(request, sizeof *incoming, release_incoming, error);
    if (!incoming || incoming->reader || (incoming->reader = job_reader_new()))
        return incoming;
    api_error_no_memory(error);
    return NULL;
}

/* A comma stands for a double, so the commas say what the text will take once it is read. */
static bool reserve_memory(service *parts, incoming_job *incoming, const char *piece, size_t size,
                           api_error *error) {
    unsigned commas = 0;
    for (size_t i = 0; i < size; i++)
        commas += piece[i] == ',';
    size_t bytes = commas * sizeof(double);
    size_t all = atomic_fetch_add(&parts->input_bytes, bytes) + bytes;
    incoming->input_bytes += bytes;
    if (incoming->input_bytes > parts->max_input_bytes)
        return API_FAIL(error, API_TOO_LARGE, "",
                        "found more than %zu numbers, expected no more than fill a quarter of the "
                        "daemon's memory",
                        parts->max_input_bytes / sizeof(double));
    return all <= parts->max_input_bytes ||
           API_FAIL(error, API_TOO_MANY, "",
                    "the jobs being received fill a quarter of the daemon's memory; try again");
}

bool jobs_receive(http_request *request, const char *piece, size_t size, api_error *error) {
    incoming_job *incoming = incoming_of(request, error);
    return incoming && reserve_memory(request->service, incoming, piece, size, error) &&
           json_split_feed(incoming->reader, piece, size, error);
}

static bool read_key(const http_request *request, const char **key, api_error *error) {
    *key = request_header(request, "Idempotency-Key");
    return !*key || (**key && strlen(*key) <= MAX_KEY_BYTES) ||
           API_FAIL(error, API_MALFORMED, "Idempotency-Key",
                    "Idempotency-Key: found %zu bytes, expected 1 to %d", strlen(*key),
                    MAX_KEY_BYTES);
}

/* A client that waits for the end loses nothing by a later commit while no worker could start the
 * job. The next worker to finish commits it with its own results. */
static bool is_patient(const http_request *request) {
    pool_counts pool = pool_count(request->service->pool);
    return request->wait.joined && pool.busy == pool.workers;
}

static bool store_job(http_request *request, const job_spec *job, job_record *record,
                      api_error *error) {
    job_submission submission = {.owner = request->owner,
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
        read_key(request, &submission.idempotency_key, error) &&
        (store_is_shared(store) || pool_admits(request->service->pool, submission.memory_bytes,
                                               submission.needs_cuda, error)) &&
        job_to_parts(job, &header, submission.parts, error);
    char fingerprint[JOB_FINGERPRINT_SIZE];
    if (ok && submission.idempotency_key) {
        job_fingerprint(submission.parts, fingerprint);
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
    incoming_job *incoming = incoming_of(request, error);
    bool ok = incoming && job_reader_finish(incoming->reader, &job, error) &&
              job_spec_validate(&job, error) && store_job(request, &job, record, error);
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
