#include "server/http/result_pieces.h"

#include <string.h>

/* A job that keep_s will delete sooner than this might go before a slow client has its result. */
enum { LONGEST_DOWNLOAD_MS = 3600 * 1000 };

typedef struct {
    int64_t offset, size;
    const char *ending;
} download;

static bool read_between(const http_request *request, int64_t from, int64_t to, buffer *out,
                         api_error *error) {
    part_range range = {STORE_RESULT_PART, from, to};
    return store_read_range(request->service->store, request->owner, request->id, range, out,
                            error);
}

static bool read_piece(const http_request *request, int64_t offset, buffer *out, api_error *error) {
    return read_between(request, offset, offset + STORE_CHUNK_BYTES, out, error);
}

bool result_read_whole(const http_request *request, buffer *result, api_error *error) {
    return read_between(request, 0, INT64_MAX, result, error);
}

static bool produce_piece(http_request *request, api_error *error) {
    download *current = request->state;
    if (!read_piece(request, current->offset, &request->reply.body, error))
        return false;
    current->offset += STORE_CHUNK_BYTES;
    request->reply.ended = current->offset >= current->size;
    if (request->reply.ended)
        buffer_append_text(&request->reply.body, current->ending);
    return true;
}

/* The reply ends with the first piece. */
static bool stream_rest(http_request *request, download rest, api_error *error) {
    request_drop_state(request);
    download *current = request_keep(request, sizeof *current, NULL, error);
    if (!current)
        return false;
    *current = rest;
    request->reply.size = request->reply.body.size + rest.size - rest.offset + strlen(rest.ending);
    request->reply.produce = produce_piece;
    return true;
}

bool result_reply(http_request *request, const job_record *record, api_error *error) {
    buffer *out = &request->reply.body;
    if (record)
        job_record_start(out, record, NULL);
    size_t start = out->size;
    result_extent whole = {0};
    if (!read_piece(request, 0, out, error) ||
        (out->size - start == STORE_CHUNK_BYTES &&
         !store_measure_result(request->service->store, request->owner, request->id, &whole,
                               error)))
        return false;
    if (whole.size > STORE_CHUNK_BYTES && whole.life_ms > LONGEST_DOWNLOAD_MS)
        return stream_rest(request,
                           (download){STORE_CHUNK_BYTES, whole.size, record ? "}\n" : "\n"}, error);
    if (whole.size > 0 && !read_between(request, STORE_CHUNK_BYTES, INT64_MAX, out, error))
        return false;
    buffer_append_text(out, record ? "}" : "");
    return true;
}

/* result_document_write puts the arrays first, and the diagnostics straight after them. */
bool result_read_summary(const http_request *request, buffer *summary, api_error *error) {
    static const char key[] = "\"diagnostics\":";
    for (int64_t offset = 0;; offset += STORE_CHUNK_BYTES) {
        size_t kept = summary->size;
        if (!read_piece(request, offset, summary, error))
            return false;
        bool has_more = summary->size - kept == STORE_CHUNK_BYTES;
        char *found = summary->size > 0 ? strstr(summary->data, key) : NULL;
        if (found) {
            *--found = '{';
            buffer_drop_start(summary, found - summary->data);
            return !has_more ||
                   read_between(request, offset + STORE_CHUNK_BYTES, INT64_MAX, summary, error);
        }
        if (!has_more)
            return API_FAIL(error, API_INTERNAL, "", "the stored result cannot be read");
        buffer_drop_start(summary, summary->size - sizeof key); /* it may span two pieces */
    }
}
