/* One attempt at one HTTP request. */
#pragma once

#include "api/job_parts.h"
#include "cli/remote/settings.h"

#include <curl/curl.h>

/* Everything is borrowed. */
typedef struct {
    const char *method, *path;
    byte_span body[2];           /* sent one after the other */
    const char *idempotency_key; /* or NULL */
    int wait_s;                  /* how long the server may hold the reply for the job's end */
    bool is_minimal;             /* whether a job's result may come without its arrays */
} remote_request;

typedef struct {
    CURLcode code;
    long status; /* 0 unless a whole reply came */
    double retry_after_s;
    bool was_connected;
    char cause[CURL_ERROR_SIZE]; /* of a failure, or where a redirect points */
} transfer_outcome;

/* How long a request that changes something may still take after Ctrl-C. */
enum { GRACE_S = 5 };

/* Appends the reply's body to `reply`. The handle keeps its connection for the next transfer. */
transfer_outcome transfer_run(CURL *curl, const remote_settings *settings,
                              const remote_request *request, buffer *reply);
