/* A job that a daemon has. */
#pragma once

#include "api/job_record.h"
#include "cli/remote/remote.h"
#include "cli/terminal/progress.h"

/* Start from {0}. Each call that fills it frees what it held. */
typedef struct {
    char id[JOB_ID_SIZE];
    job_status status;
    json_t *record;    /* as the daemon sent it, but without the result */
    buffer result;     /* empty unless the job has succeeded */
    bool omits_arrays; /* set by the caller, to get a reconstruction's result without them */
} remote_job;

/* Copies an id, unless it has no form that a daemon gives and so might lead out of its path. */
bool remote_id_take(const char *text, char id[JOB_ID_SIZE], api_error *error);

/* Makes a request that is answered with a job. */
bool remote_job_call(remote *server, const remote_request *request, remote_job *job,
                     api_error *error);

/* Both need only job->id. */
bool remote_job_get(remote *server, remote_job *job, int wait_s, api_error *error);
bool remote_job_cancel(remote *server, remote_job *job, api_error *error);

/* Waits for the end, whatever it is, with a line of progress. `on_news` may be NULL, and is
 * otherwise called about once a second. */
bool remote_job_follow(remote *server, remote_job *job, void (*on_news)(const remote_job *job),
                       api_error *error);

/* Fails for a job without a result, with the job's own error if it has one. */
bool remote_job_check_success(const remote_job *job, api_error *error);

/* How far the job of that record is; empty unless it is running. */
progress_text remote_job_state(const json_t *record);

void remote_job_free(remote_job *job);
