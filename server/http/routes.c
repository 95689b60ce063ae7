#include "server/http/routes.h"

#include "api/model_list.h"
#include "api/openapi.h"
#include "server/http/arrays.h"
#include "server/http/dashboard.h"
#include "server/http/job_input.h"
#include "server/http/job_receive.h"
#include "server/http/jobs.h"
#include "server/http/lists.h"
#include "server/http/metrics.h"

#include <stdio.h>
#include <string.h>

static bool show_models(http_request *request, api_error *error) {
    (void)error;
    model_list_write(&request->reply.body);
    return true;
}

static bool show_openapi(http_request *request, api_error *error) {
    (void)error;
    openapi_write(&request->reply.body);
    return true;
}

static bool show_health(http_request *request, api_error *error) {
    (void)error;
    buffer_append_text(&request->reply.body, "{\"status\":\"ok\"}");
    return true;
}

/* Ready means that the store answers. */
static bool show_readiness(http_request *request, api_error *error) {
    job_store *store = request->service->store;
    job_filter newest = {.owner = "", .status = JOB_STATUS_COUNT, .before = INT64_MAX, .limit = 1};
    job_record record;
    size_t count;
    return store_list(store, &newest, &record, &count, error) && show_health(request, error);
}

const route routes[] = {
    {"POST", "/v1/jobs", jobs_submit, .lane = LANE_STORE, .receive = jobs_receive},
    {"GET", "/v1/jobs", jobs_list, .lane = LANE_STORE},
    {"GET", "/v1/jobs/{id}", jobs_show, .lane = LANE_STORE},
    {"DELETE", "/v1/jobs/{id}", jobs_delete, .lane = LANE_STORE},
    {"GET", "/v1/jobs/{id}/result", jobs_show_result, .lane = LANE_STORE},
    {"GET", "/v1/jobs/{id}/spec", jobs_show_input, .lane = LANE_FILES},
    {"GET", "/v1/jobs/{id}/events", jobs_show_events, .lane = LANE_STORE},
    {"POST", "/v1/jobs/{id}/cancel", jobs_cancel, .lane = LANE_STORE},
    {"POST", "/v1/arrays", arrays_upload, .lane = LANE_FILES, .receive = arrays_receive},
    {"GET", "/v1/arrays", arrays_list, .lane = LANE_STORE},
    {"GET", "/v1/arrays/{id}", arrays_show, .lane = LANE_STORE},
    {"DELETE", "/v1/arrays/{id}", arrays_delete, .lane = LANE_STORE},
    {"GET", "/v1/models", show_models, .lane = LANE_NONE},
    {"GET", "/openapi.json", show_openapi, .lane = LANE_NONE},
    {"GET", "/metrics", metrics_show, .lane = LANE_STORE},
    {"GET", "/healthz", show_health, .lane = LANE_NONE, .is_probe = true},
    {"GET", "/readyz", show_readiness, .lane = LANE_STORE, .is_probe = true},
    {"GET", "/", dashboard_show, .lane = LANE_NONE, .is_page = true},
    {"GET", "/dashboard/{file}", dashboard_show, .lane = LANE_NONE, .is_page = true},
};
const size_t route_count = sizeof routes / sizeof *routes;

/* An {id} is one segment of the path, and a {file} is all the rest. */
static bool matches(const char *pattern, const char *path, http_request *request) {
    const char *slot = strchr(pattern, '{');
    if (!slot)
        return strcmp(pattern, path) == 0;
    if (strncmp(pattern, path, slot - pattern) != 0)
        return false;
    const char *id = path + (slot - pattern);
    size_t length = strcspn(id, strcmp(slot, "{file}") == 0 ? "" : "/");
    if (length == 0 || strcmp(strchr(slot, '}') + 1, id + length) != 0)
        return false;
    snprintf(request->id, sizeof request->id, "%.*s", (int)length, id);
    return true;
}

static bool is_served(const route *row, const http_request *request) {
    return request->service->config.serves_api || row->is_probe || row->handle == metrics_show;
}

const route *route_find(http_request *request, const char *method, const char *path,
                        api_error *error) {
    const char *wanted = strcmp(method, "HEAD") == 0 ? "GET" : method;
    char allow[sizeof request->reply.allow] = "";
    for (const route *row = routes; row < routes + route_count; row++) {
        if (!is_served(row, request) || !matches(row->path, path, request))
            continue;
        if (strcmp(row->method, wanted) == 0)
            return row;
        size_t length = strlen(allow);
        snprintf(allow + length, sizeof allow - length, "%s%s", length ? ", " : "", row->method);
    }
    memcpy(request->reply.allow, allow, sizeof allow);
    if (allow[0])
        api_error_set(error, API_WRONG_METHOD, "", "%.128s: found the method %.16s, expected %s",
                      path, method, allow);
    else if (!request->service->config.serves_api)
        api_error_set(error, API_NOT_FOUND, "", "this is a worker; send requests to an API node");
    else
        api_error_set(error, API_NOT_FOUND, "", "nothing is at %.128s; jobs are at /v1/jobs", path);
    return NULL;
}
