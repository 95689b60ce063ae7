#include "server/http/request.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum { MAX_WAIT_SECONDS = 3600 };

const char *request_header(const http_request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *request_query(const http_request *request, const char *name) {
    const char *value =
        MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
    return value && value[0] ? value : NULL;
}

typedef struct {
    const char *name, *value;
} preference;

/* RFC 7240: preferences come as lists in any number of headers, and a wrong one is ignored. */
static enum MHD_Result find_preference(void *context, enum MHD_ValueKind kind, const char *name,
                                       const char *value) {
    (void)kind;
    preference *wanted = context;
    if (strcasecmp(name, "Prefer") != 0)
        return MHD_YES;
    for (const char *at = value; at; at = strchr(at, ',')) {
        at += strspn(at, ", \t");
        size_t length = strcspn(at, "=, \t");
        if (length == strlen(wanted->name) && strncasecmp(at, wanted->name, length) == 0) {
            wanted->value = at + length + strspn(at + length, "=\" \t");
            return MHD_NO;
        }
    }
    return MHD_YES;
}

/* The header from that preference's value on, or "". */
static const char *preferred(const http_request *request, const char *name) {
    preference wanted = {name, ""};
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, find_preference, &wanted);
    return wanted.value;
}

double request_wait_seconds(const http_request *request) {
    double seconds = strtod(preferred(request, "wait"), NULL);
    return seconds > 0 ? MIN(seconds, MAX_WAIT_SECONDS) : 0;
}

bool request_prefers_minimal(const http_request *request) {
    return strncmp(preferred(request, "return"), "minimal", strlen("minimal")) == 0;
}

uint64_t request_body_size(const http_request *request) {
    const char *length = request_header(request, "Content-Length");
    return length ? strtoull(length, NULL, 10) : 0;
}

void *request_keep(http_request *request, size_t size, void (*release)(http_request *request),
                   api_error *error) {
    if (!request->state && !(request->state = calloc(1, size)))
        api_error_no_memory(error);
    request->release = release;
    return request->state;
}

void request_drop_state(http_request *request) {
    if (request->state && request->release)
        request->release(request);
    free(request->state);
    request->state = NULL;
}

void request_go_on(http_request *request, http_handler *rest, lane_name name) {
    request->slow_part = rest;
    request->slow_lane = name;
}

bool request_hold(http_request *request, api_error *error) {
    service *parts = request->service;
    int limit = parts->config.max_connections / 4 * 3;
    if (request->is_held || parts->held_requests++ < limit)
        return request->is_held = true;
    parts->held_requests--;
    return API_FAIL(error, API_TOO_MANY, "",
                    "found %d open event streams and waits, which is the most (see "
                    "--max-connections)",
                    limit);
}

void request_watch(http_request *request, job_news news) {
    request->wait.wants_progress = news == NEWS_OF_PROGRESS;
    waiters_join(request->service->waiters, &request->wait);
}

void request_sleep(http_request *request, double deadline) {
    request->sleeps_until = deadline;
}
