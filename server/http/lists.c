#include "server/http/lists.h"

#include "api/formats/json_writer.h"
#include "api/names.h"
#include "api/whole_number.h"
#include "server/http/arrays.h"
#include "server/http/jobs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_LIMIT = 100, MAX_LIMIT = 1000 };

/* An absent parameter leaves `*value` alone. */
static bool read_count(const http_request *request, const char *name, int64_t maximum,
                       int64_t *value, api_error *error) {
    const char *text = request_query(request, name);
    return !text || whole_number_read(name, text, 1, maximum, value, error);
}

/* Asks for one record more than the page holds, which tells whether a next page exists. */
static bool read_page(const http_request *request, job_filter *filter, api_error *error) {
    *filter =
        (job_filter){.owner = request->owner, .status = JOB_STATUS_COUNT, .before = INT64_MAX};
    int64_t limit = DEFAULT_LIMIT;
    bool ok = read_count(request, "limit", MAX_LIMIT, &limit, error) &&
              read_count(request, "cursor", INT64_MAX, &filter->before, error);
    filter->limit = limit + 1;
    return ok;
}

static bool read_status(const http_request *request, job_filter *filter, api_error *error) {
    const char *status = request_query(request, "status");
    if (!status || (filter->status = job_status_named(status)) != JOB_STATUS_COUNT)
        return true;
    refuse_unknown_name(error, "status", "status", status, job_status_names);
    error->status = API_MALFORMED;
    return false;
}

static void start_page(buffer *out, const char *key) {
    write_object_start(out, NULL);
    write_list_start(out, key);
}

/* `cursor` is 0 on the last page. */
static void end_page(buffer *out, int64_t cursor) {
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, cursor);
    write_list_end(out);
    write_string(out, "next", cursor ? text : NULL);
    write_object_end(out);
}

bool jobs_list(http_request *request, api_error *error) {
    job_filter filter;
    if (!read_page(request, &filter, error) || !read_status(request, &filter, error))
        return false;
    job_store *store = request->service->store;
    job_record *records = malloc(filter.limit * sizeof *records);
    size_t count, limit = filter.limit - 1;
    bool ok = records ? store_list(store, &filter, records, &count, error) : API_NO_MEMORY(error);
    if (ok) {
        start_page(&request->reply.body, "jobs");
        for (size_t i = 0; i < count && i < limit; i++)
            jobs_write(request, &records[i]);
        end_page(&request->reply.body, count > limit ? records[limit - 1].sequence : 0);
    }
    free(records);
    return ok;
}

bool arrays_list(http_request *request, api_error *error) {
    job_filter filter;
    if (!read_page(request, &filter, error))
        return false;
    job_store *store = request->service->store;
    array_record *records = malloc(filter.limit * sizeof *records);
    size_t count, limit = filter.limit - 1;
    bool ok =
        records ? store_list_arrays(store, &filter, records, &count, error) : API_NO_MEMORY(error);
    if (ok) {
        start_page(&request->reply.body, "arrays");
        for (size_t i = 0; i < count && i < limit; i++)
            arrays_write(&request->reply.body, &records[i]);
        end_page(&request->reply.body, count > limit ? records[limit - 1].sequence : 0);
    }
    free(records);
    return ok;
}
