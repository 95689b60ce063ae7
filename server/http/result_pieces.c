#include "server/http/result_pieces.h"

#include "api/result_text.h"

/* A job that keep_s will delete sooner than this might go before a slow client has its result. */
enum { LONGEST_DOWNLOAD_MS = 3600 * 1000 };
enum { TEXT_PIECE_BYTES = 512 * 1024 };

typedef struct {
    result_text text;
    buffer stored; /* one chunk of the document, or all of it */
    size_t stored_start;
    bool is_whole;
    const char *ending;
} download;

static bool read_between(const http_request *request, size_t from, size_t to, buffer *out,
                         api_error *error) {
    part_range range = {STORE_RESULT_PART, (int64_t)from, (int64_t)to};
    return store_read_range(request->service->store, request->owner, request->id, range, out,
                            error);
}

static bool read_chunk(const http_request *request, size_t start, buffer *out, api_error *error) {
    return read_between(request, start, start + STORE_CHUNK_BYTES, out, error);
}

static size_t chunk_holding(size_t offset) {
    return offset - offset % STORE_CHUNK_BYTES;
}

bool result_read_whole(const http_request *request, buffer *result, api_error *error) {
    return read_between(request, 0, INT64_MAX, result, error);
}

/* Past the end of the document it finds nothing. */
static bool fetch_next(const http_request *request, download *current, api_error *error) {
    size_t start = chunk_holding(current->text.offset);
    if (current->is_whole || start == current->stored_start)
        return true;
    current->stored.size = 0;
    current->stored_start = start;
    return read_chunk(request, start, &current->stored, error);
}

static bool write_piece(http_request *request, download *current, api_error *error) {
    http_reply *reply = &request->reply;
    while (reply->body.size < TEXT_PIECE_BYTES && !reply->ended && !reply->body.failed) {
        if (!fetch_next(request, current, error))
            return false;
        reply->ended = current->text.offset >= current->stored_start + current->stored.size;
        if (reply->ended)
            buffer_append_text(&reply->body, current->ending);
        else
            result_text_continue(&current->text, &current->stored, current->stored_start,
                                 &reply->body);
    }
    return true;
}

static bool produce_piece(http_request *request, api_error *error) {
    if (!write_piece(request, request->state, error))
        return false;
    buffer_append_text(&request->reply.body, request->reply.ended ? "\n" : "");
    return true;
}

static void release_download(http_request *request) {
    buffer_free(&((download *)request->state)->stored);
}

/* Takes over what `rest` holds. */
static bool stream_rest(http_request *request, download *rest, api_error *error) {
    request_drop_state(request);
    download *current = request_keep(request, sizeof *current, release_download, error);
    if (!current)
        return false;
    *current = *rest;
    *rest = (download){0};
    request->reply.size = REPLY_LARGE_SIZE;
    request->reply.produce = produce_piece;
    return true;
}

static bool read_start(const http_request *request, download *first, api_error *error) {
    int64_t life_ms = INT64_MAX;
    if (!read_chunk(request, 0, &first->stored, error) ||
        (first->stored.size == STORE_CHUNK_BYTES &&
         !store_life_left(request->service->store, request->owner, request->id, &life_ms, error)))
        return false;
    first->is_whole = life_ms <= LONGEST_DOWNLOAD_MS;
    return !first->is_whole ||
           read_between(request, STORE_CHUNK_BYTES, INT64_MAX, &first->stored, error);
}

bool result_reply(http_request *request, const job_record *record, api_error *error) {
    download first = {.ending = record ? "}" : ""};
    if (record)
        job_record_start(&request->reply.body, record, NULL);
    bool ok = read_start(request, &first, error);
    first.text = result_text_start(&first.stored, &request->reply.body);
    ok = ok && write_piece(request, &first, error) &&
         (request->reply.ended || stream_rest(request, &first, error));
    buffer_free(&first.stored);
    return ok;
}

bool result_read_summary(const http_request *request, buffer *summary, api_error *error) {
    if (!read_chunk(request, 0, summary, error))
        return false;
    size_t json_start = result_index_of(summary).json_start, start = chunk_holding(json_start);
    if (summary->size == STORE_CHUNK_BYTES) {
        summary->size = 0;
        if (!read_between(request, start, INT64_MAX, summary, error))
            return false;
    }
    if (start + summary->size <= json_start)
        return API_FAIL(error, API_INTERNAL, "", "the stored result cannot be read");
    buffer_drop_start(summary, json_start - start);
    return true;
}
