/* One HTTP request, as its handler sees it. */
#pragma once

#include "server/http/service.h"

typedef struct http_request http_request;

/* Fills request->reply, or returns false to answer with the error as a problem document. */
typedef bool http_handler(http_request *request, api_error *error);
/* Takes the next piece of the body. It runs on the socket's thread, so it must be quick. */
typedef bool http_receiver(http_request *request, const char *piece, size_t size, api_error *error);

/* Unknown until the end, but sent in large blocks. */
#define REPLY_LARGE_SIZE UINT64_MAX

typedef struct {
    unsigned status;          /* 200 unless the handler sets it */
    const char *content_type; /* static; NULL for JSON */
    const char *policy;       /* static; the Content-Security-Policy, or NULL */
    buffer body;
    /* If set, it is called each time `body` has been sent, to refill it, until it sets `ended`. */
    http_handler *produce;
    bool ended;
    uint64_t size; /* of all that it will produce, or REPLY_LARGE_SIZE, or 0 for live news */
    char location[96], allow[64];
    char attachment[64]; /* the name to save it under */
} http_reply;

struct http_request {
    service *service;
    struct MHD_Connection *connection;
    const char *owner;        /* NULL on a route that is open to all */
    char id[2 * JOB_ID_SIZE]; /* the path's {id}, with room to tell that it is too long */
    http_reply reply;

    void *state; /* see request_keep */
    void (*release)(http_request *request);

    http_handler *slow_part; /* see request_go_on */
    lane_name slow_lane;

    waiter wait;
    double waits_until;  /* the end of its "Prefer: wait" */
    double sleeps_until; /* 0 unless the handler has called request_sleep */
    bool has_slept, is_held;
};

/* Both are borrowed from the request, and NULL when absent. An empty parameter counts as absent. */
const char *request_header(const http_request *request, const char *name);
const char *request_query(const http_request *request, const char *name);

/* What Content-Length says, or 0. */
uint64_t request_body_size(const http_request *request);

/* The seconds in "Prefer: wait=N", up to an hour, or 0. */
double request_wait_seconds(const http_request *request);

/* Whether it has "Prefer: return=minimal". */
bool request_prefers_minimal(const http_request *request);

/* The request's state, which the first call makes as `size` zero bytes. NULL on failure.
 * request_drop_state, or the request's end, calls `release`, which may be NULL, and frees it. */
void *request_keep(http_request *request, size_t size, void (*release)(http_request *request),
                   api_error *error);
void request_drop_state(http_request *request);

/* Has `rest` finish the request on another lane, once this handler has returned true. */
void request_go_on(http_request *request, http_handler *rest, lane_name name);

/* Counts the request as one that stays open. Refuses with a 429 those that would crowd out all
 * other requests. */
bool request_hold(http_request *request, api_error *error);

/* To wait for the job request->id: watch it, look at it, then sleep and return true. The handler
 * is called again on news of the job, or once clock_seconds passes `deadline`. */
void request_watch(http_request *request, job_news news);
void request_sleep(http_request *request, double deadline);
