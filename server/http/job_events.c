/* A job's server-sent events: "progress" for each iteration or as batches finish, then "end". */
#include "server/http/jobs.h"

#include "api/formats/json_writer.h"
#include "api/result_trace.h"
#include "api/whole_number.h"
#include "server/clock.h"
#include "server/http/result_pieces.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 256 };
/* A quick solve's iterations go out in batches, so that its watchers do not take its core. */
static const double REST_SECONDS = 0.1, YOUNG_SECONDS = 1, HEARTBEAT_SECONDS = 5;

typedef struct {
    uint64_t last_number;
    double rests_until, next_heartbeat, opened_at;
} event_stream;

/* `data` is apart from the reply because JSON's writers would put a comma before it. */
static void write_event(buffer *out, const char *start, buffer *data) {
    buffer_append_text(out, start);
    out->failed |= data->failed;
    if (!out->failed)
        buffer_append(out, data->data, data->size);
    buffer_append_text(out, "\n\n");
    buffer_free(data);
}

static void write_progress_event(http_request *request, uint64_t number, buffer *data) {
    char start[64];
    snprintf(start, sizeof start, "id: %" PRIu64 "\nevent: progress\ndata: ", number);
    write_event(&request->reply.body, start, data);
    ((event_stream *)request->state)->last_number = number;
}

static void write_iteration(http_request *request, uint64_t number, const vb_iteration *iteration) {
    buffer data = {0};
    job_progress_write(&data, NULL, iteration);
    write_progress_event(request, number, &data);
}

/* Of a job that runs here, or else of the `elsewhere` one. Both give how many events they wrote. */
static size_t write_iterations(http_request *request, const job_record *elsewhere) {
    const service *parts = request->service;
    uint64_t after = ((event_stream *)request->state)->last_number;
    progress_event events[BATCH];
    size_t count = elsewhere ? store_read_events(parts->store, elsewhere, after, events, BATCH)
                             : pool_events(parts->pool, request->id, after, events, BATCH);
    for (size_t i = 0; i < count; i++)
        write_iteration(request, events[i].number, &events[i].iteration);
    return count;
}

static size_t write_stored_progress(http_request *request, const job_record *record) {
    if (record->batches == 0)
        return record->status == JOB_RUNNING && store_is_shared(request->service->store)
                   ? write_iterations(request, record)
                   : 0;
    if ((uint64_t)record->batches_done <= ((event_stream *)request->state)->last_number)
        return 0;
    buffer data = {0};
    job_batches_write(&data, NULL, record);
    write_progress_event(request, record->batches_done, &data);
    return 1;
}

/* The pool forgets a job when it ends, and the result's trace has what this stream missed. */
static bool write_missed_events(http_request *request, const event_stream *stream,
                                api_error *error) {
    buffer result = {0};
    vb_iteration *trace = NULL;
    size_t count = 0;
    bool ok = result_read_summary(request, &result, error)
                  ? result_trace_read(&result, &trace, &count, error)
                  : error->status == API_NOT_FOUND;
    for (size_t i = stream->last_number; ok && i < count; i++)
        write_iteration(request, i + 1, &trace[i]);
    free(trace);
    buffer_free(&result);
    return ok;
}

/* `record` is NULL for a job that has been deleted. */
static bool write_end(http_request *request, const job_record *record, api_error *error) {
    if (record && record->status == JOB_SUCCEEDED && record->batches == 0 &&
        !write_missed_events(request, request->state, error))
        return false;
    buffer data = {0};
    if (record) {
        job_record_write(&data, record, NULL, NULL);
    } else {
        write_object_start(&data, NULL);
        write_string(&data, "id", request->id);
        write_string(&data, "status", "deleted");
        write_object_end(&data);
    }
    write_event(&request->reply.body, "event: end\ndata: ", &data);
    return request->reply.ended = true;
}

static bool write_news(http_request *request, event_stream *stream, double now, api_error *error) {
    size_t count = write_iterations(request, NULL);
    if (count == 0) {
        job_record record;
        if (!jobs_get(request, &record, error))
            return error->status == API_NOT_FOUND && write_end(request, NULL, error);
        count = write_stored_progress(request, &record);
        if (job_has_ended(&record))
            return write_end(request, &record, error);
    }
    if (count > 0)
        stream->rests_until = count < BATCH ? now + REST_SECONDS : now;
    return true;
}

/* A job may end while its events are being sent, and no news will say so again. Only for a quick
 * one is the delay of a rest worth a look. */
static bool has_ended_early(const http_request *request, const event_stream *stream, double now) {
    job_record record;
    return now - stream->opened_at < YOUNG_SECONDS && jobs_get(request, &record, &(api_error){0}) &&
           job_has_ended(&record);
}

static bool produce_events(http_request *request, api_error *error) {
    event_stream *stream = request->state;
    buffer *out = &request->reply.body;
    if (request->wait.dismissed)
        return request->reply.ended = true;
    double now = clock_seconds();
    bool rests = now < stream->rests_until;
    request_watch(request, rests ? NEWS_OF_END : NEWS_OF_PROGRESS);
    if (rests && !has_ended_early(request, stream, now)) {
        request_sleep(request, stream->rests_until);
        stream->rests_until = 0;
        return true;
    }
    if (!write_news(request, stream, now, error) && !store_was_away(error))
        return false;
    if (out->size == 0 && now >= stream->next_heartbeat)
        buffer_append_text(out, ": heartbeat\n\n");
    if (out->size == 0 && !out->failed)
        request_sleep(request, stream->next_heartbeat);
    else
        stream->next_heartbeat = now + HEARTBEAT_SECONDS;
    return true;
}

bool jobs_show_events(http_request *request, api_error *error) {
    const char *last_id = request_header(request, "Last-Event-ID");
    int64_t last_number = 0;
    job_record record;
    if ((last_id && last_id[0] &&
         !whole_number_read("Last-Event-ID", last_id, 0, INT64_MAX, &last_number, error)) ||
        !jobs_get(request, &record, error) || !request_hold(request, error))
        return false;
    event_stream *stream = request_keep(request, sizeof *stream, NULL, error);
    if (!stream)
        return false;
    stream->last_number = last_number;
    stream->opened_at = clock_seconds();
    stream->next_heartbeat = stream->opened_at + HEARTBEAT_SECONDS;
    request->reply.content_type = "text/event-stream";
    request->reply.produce = produce_events;
    buffer_append_text(&request->reply.body, ": open\n\n");
    return true;
}
