#include "cli/remote/remote_job.h"

#include "api/result_reader.h"
#include "cli/terminal/interrupt.h"
#include "server/clock.h"

#include <ctype.h>
#include <string.h>

enum { WATCHED_WAIT_S = 1, UNWATCHED_WAIT_S = 30 };

bool remote_id_take(const char *text, char id[JOB_ID_SIZE], api_error *error) {
    size_t length = 0;
    while (text && isalnum((unsigned char)text[length]))
        length++;
    if (length == 0 || length >= JOB_ID_SIZE || text[length])
        return API_FAIL(error, API_MALFORMED, "id",
                        "found the id \"%.64s\", expected %d letters and digits", text ? text : "",
                        JOB_ID_SIZE - 1);
    memcpy(id, text, length + 1);
    return true;
}

static const char *text_in(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* The result is a job's last member. It stays text, as a tree of it would be many times larger. */
static void split_reply(buffer *reply, remote_job *job) {
    const char *result = result_member(reply->data, "result");
    const char *end = result ? strrchr(result, '}') : NULL;
    if (!end)
        return;
    buffer head = {0};
    buffer_append(&head, reply->data, result - reply->data);
    buffer_append_text(&head, "null}");
    job->record = head.failed ? NULL : json_loads(head.data, 0, NULL);
    json_object_del(job->record, "result");
    buffer_free(&head);
    if (*result != '{')
        return;
    reply->size = end - reply->data;
    buffer_drop_start(reply, result - reply->data);
    job->result = *reply;
    *reply = (buffer){0};
}

bool remote_job_call(remote *server, const remote_request *request, remote_job *job,
                     api_error *error) {
    buffer reply = {0};
    remote_request asked = *request;
    asked.is_minimal = job->omits_arrays;
    bool ok = remote_call(server, &asked, &reply, error);
    if (ok) {
        remote_job_free(job);
        split_reply(&reply, job);
        job->status = job_status_named(text_in(job->record, "status"));
        ok = (job->status != JOB_STATUS_COUNT &&
              remote_id_take(text_in(job->record, "id"), job->id, error)) ||
             remote_refuse_reply(server, error);
    }
    buffer_free(&reply);
    return ok;
}

bool remote_job_get(remote *server, remote_job *job, int wait_s, api_error *error) {
    request_path path = remote_path("jobs", job->id, "");
    return remote_job_call(server, &(remote_request){"GET", path.text, .wait_s = wait_s}, job,
                           error);
}

bool remote_job_cancel(remote *server, remote_job *job, api_error *error) {
    request_path path = remote_path("jobs", job->id, "/cancel");
    return remote_job_call(server, &(remote_request){"POST", .path = path.text}, job, error);
}

static size_t count_in(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

progress_text remote_job_state(const json_t *record) {
    const json_t *progress = json_object_get(record, "progress");
    progress_text state = {""};
    if (json_object_get(progress, "total"))
        snprintf(state.text, sizeof state, "%zu of %zu batches", count_in(progress, "done"),
                 count_in(progress, "total"));
    else if (json_object_get(progress, "iteration"))
        state = progress_of_iteration(
            &(vb_iteration){.iteration = count_in(progress, "iteration"),
                            .column = count_in(progress, "column"),
                            .change = json_number_value(json_object_get(progress, "change"))},
            0);
    return state;
}

static void show_progress(const remote_job *job) {
    const json_t *progress = json_object_get(job->record, "progress");
    progress_text state = remote_job_state(job->record);
    if (json_object_get(progress, "total"))
        progress_count(count_in(progress, "done"), count_in(progress, "total"), "batches");
    else
        progress_say("%s", state.text[0] ? state.text : job_status_names[job->status]);
}

/* Polls need no resuming after a restart. A daemon with no room to hold one answers at once, so
 * they are spaced out here too. */
bool remote_job_follow(remote *server, remote_job *job, void (*on_news)(const remote_job *job),
                       api_error *error) {
    int wait_s = on_news || progress_is_shown() ? WATCHED_WAIT_S : UNWATCHED_WAIT_S;
    for (double next_poll = 0; job->status == JOB_QUEUED || job->status == JOB_RUNNING;) {
        show_progress(job);
        if (on_news)
            on_news(job);
        pause_until(next_poll);
        next_poll = clock_seconds() + WATCHED_WAIT_S;
        if (!interrupt_check(error) || !remote_job_get(server, job, wait_s, error))
            return false;
    }
    return true;
}

bool remote_job_check_success(const remote_job *job, api_error *error) {
    if (job->status == JOB_FAILED)
        return API_FAIL(error, API_CONFLICT, "", "job %s failed: %s", job->id,
                        text_in(json_object_get(job->record, "error"), "detail"));
    return job->result.size > 0 ||
           API_FAIL(error, API_CONFLICT, "", "job %s has no result: its status is %s", job->id,
                    job_status_names[job->status]);
}

void remote_job_free(remote_job *job) {
    json_decref(job->record);
    job->record = NULL;
    buffer_free(&job->result);
}
