#include "server/http/reply.h"

#include "server/http/origin.h"

#include <stdio.h>

enum { STREAM_BLOCK_BYTES = 64 * 1024, UNSIZED_BLOCK_BYTES = 1024 };
_Static_assert(REPLY_LARGE_SIZE == MHD_SIZE_UNKNOWN, "the size is passed on as it is");

static bool add_header(struct MHD_Response *response, const char *name, const char *value) {
    return !value[0] || MHD_add_response_header(response, name, value) == MHD_YES;
}

static bool add_cors_headers(struct MHD_Response *response, const http_request *request) {
    const char *origin = request_header(request, "Origin");
    if (!origin_is_listed(request->service->config.allowed_origins, origin))
        return true;
    if (!add_header(response, "Access-Control-Allow-Origin", origin) ||
        !add_header(response, "Vary", "Origin"))
        return false;
    if (!request_header(request, "Access-Control-Request-Method"))
        return add_header(response, "Access-Control-Expose-Headers",
                          "Location, Retry-After, Content-Disposition");
    return add_header(response, "Access-Control-Allow-Methods", "GET, POST, DELETE") &&
           add_header(response, "Access-Control-Allow-Headers",
                      "Authorization, Content-Type, Idempotency-Key, Last-Event-ID, Prefer") &&
           add_header(response, "Access-Control-Max-Age", "600");
}

static bool add_headers(struct MHD_Response *response, const http_request *request) {
    const http_reply *reply = &request->reply;
    const char *type = reply->content_type ? reply->content_type : "application/json";
    char disposition[sizeof reply->attachment + 32] = "";
    if (reply->attachment[0])
        snprintf(disposition, sizeof disposition, "attachment; filename=\"%s\"", reply->attachment);
    bool is_live = reply->produce && reply->size == 0;
    return add_header(response, "Content-Type", reply->status == MHD_HTTP_NO_CONTENT ? "" : type) &&
           add_header(response, "Cache-Control", "no-store") &&
           add_header(response, "X-Content-Type-Options", "nosniff") &&
           add_header(response, "Content-Security-Policy", reply->policy ? reply->policy : "") &&
           add_header(response, "X-Accel-Buffering", is_live ? "no" : "") &&
           add_header(response, "Content-Disposition", disposition) &&
           add_header(response, "Location", reply->location) &&
           add_header(response, "Allow", reply->allow) &&
           add_header(response, "Retry-After", reply->status == API_TOO_MANY ? "1" : "") &&
           add_header(response, "WWW-Authenticate",
                      reply->status == API_UNAUTHORIZED ? "Bearer" : "") &&
           add_cors_headers(response, request);
}

static struct MHD_Response *whole_response(http_reply *reply) {
    if (reply->body.size > 0 && !reply->content_type)
        buffer_append_text(&reply->body, "\n");
    if (reply->body.failed)
        return NULL;
    return MHD_create_response_from_buffer(reply->body.size, reply->body.data,
                                           MHD_RESPMEM_PERSISTENT);
}

bool reply_send(http_request *request, MHD_ContentReaderCallback read, void *context) {
    http_reply *reply = &request->reply;
    struct MHD_Response *response =
        !reply->produce   ? whole_response(reply)
        : reply->size > 0 ? MHD_create_response_from_callback(reply->size, STREAM_BLOCK_BYTES, read,
                                                              context, NULL)
                          : MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, UNSIZED_BLOCK_BYTES,
                                                              read, context, NULL);
    if (!response)
        return false;
    bool ok = add_headers(response, request) &&
              MHD_queue_response(request->connection, reply->status, response) == MHD_YES;
    MHD_destroy_response(response);
    return ok;
}

void reply_with_problem(http_request *request, const api_error *error) {
    http_reply *reply = &request->reply;
    buffer_free(&reply->body);
    api_error_write(&reply->body, NULL, error);
    buffer_append_text(&reply->body, "\n");
    reply->status = error->status;
    reply->content_type = "application/problem+json";
    reply->produce = NULL;
    reply->attachment[0] = '\0';
}
