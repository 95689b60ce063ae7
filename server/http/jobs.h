/* The handlers under /v1/jobs. */
#pragma once

#include "server/http/request.h"

http_handler jobs_submit, jobs_show, jobs_show_result, jobs_show_events, jobs_cancel, jobs_delete;

/* What they share. All of it is about the job request->id. */
bool jobs_get(const http_request *request, job_record *record, api_error *error);

/* "Prefer: wait" in two halves: call the first before reading the job. The second says whether the
 * request now sleeps. */
void jobs_prepare_wait(http_request *request);
bool jobs_wait(http_request *request, const job_record *record);

/* The first half, then jobs_get. A wait sits out an outage, in which the job counts as queued. */
bool jobs_look(http_request *request, job_record *record, api_error *error);

/* Makes the job the reply, with its result if it has one. */
bool jobs_reply(http_request *request, const job_record *record, api_error *error);

/* Appends the job to the reply, with its live progress and no result. */
void jobs_write(http_request *request, const job_record *record);
