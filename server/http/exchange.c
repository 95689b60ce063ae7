#include "server/http/exchange.h"

#include "api/formats/json_writer.h"
#include "server/clock.h"
#include "server/http/gate.h"
#include "server/http/linger.h"
#include "server/http/metrics.h"
#include "server/http/reply.h"
#include "server/log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A refused body up to this size is read, which keeps its connection open for the next request. */
enum { SMALL_BODY_BYTES = 64 * 1024, MOST_BYTES_PAST_LIMIT = 64 << 20 };
enum { HUNG_UP_SECONDS = 2 };

/* It belongs to the socket's thread, or to a lane or the waiters while it is suspended. */
typedef struct {
    http_request request;
    const route *route;
    http_handler *step; /* the route's handler, then the reply's producer */
    task turn;
    double started;
    uint64_t body_bytes;
    size_t sent_bytes; /* of reply.body, while it is produced in pieces */
    bool suspended, handled, body_unread;
    /* No reply can be sent in mid-upload, so a failure waits here while the body drains. */
    bool failed;
    api_error error;
} exchange;

static void run_step(exchange *current) {
    http_request *request = &current->request;
    request->sleeps_until = 0;
    current->failed = !current->step(request, &current->error) ||
                      (request->reply.body.failed && !API_NO_MEMORY(&current->error));
}

static void take_turn(void *context) {
    exchange *current = context;
    http_request *request = &current->request;
    run_step(current);
    if (!current->failed && request->sleeps_until > 0) {
        request->has_slept = true;
        waiters_sleep(request->service->waiters, &request->wait, request->sleeps_until);
        return;
    }
    waiters_leave(request->service->waiters, &request->wait);
    MHD_resume_connection(request->connection);
}

/* Counts before it looks, so that a stop either sees this request or is seen by it. */
static bool hand_to_lane(exchange *current, http_handler *step, lane_name name) {
    service *parts = current->request.service;
    parts->suspended_requests++;
    current->suspended = true;
    if (parts->stopping)
        return false;
    current->step = step;
    MHD_suspend_connection(current->request.connection);
    lane_add(parts->lanes[name], &current->turn);
    return true;
}

static void take_back(exchange *current) {
    if (current->suspended)
        current->request.service->suspended_requests--;
    current->suspended = false;
}

static ssize_t read_reply(void *context, uint64_t position, char *out, size_t room) {
    (void)position;
    exchange *current = context;
    http_reply *reply = &current->request.reply;
    take_back(current);
    if (current->failed)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    size_t count = MIN(room, reply->body.size - current->sent_bytes);
    if (count > 0) {
        memcpy(out, reply->body.data + current->sent_bytes, count);
        current->sent_bytes += count;
        return (ssize_t)count;
    }
    if (reply->ended)
        return MHD_CONTENT_READER_END_OF_STREAM;
    buffer_free(&reply->body);
    current->sent_bytes = 0;
    return hand_to_lane(current, reply->produce, LANE_STORE) ? 0
                                                             : MHD_CONTENT_READER_END_WITH_ERROR;
}

/* A client may put a token anywhere, so only text that the daemon has recognised is logged. */
static void log_request(const exchange *current, double seconds) {
    const http_request *request = &current->request;
    const route *row = current->route;
    unsigned status = request->reply.status;
    bool is_fault = status >= API_INTERNAL;
    if (!is_fault && (!request->service->config.logs_requests || (row && row->is_probe)))
        return;
    buffer line = {0};
    log_start(&line, is_fault ? "error" : "info", "request");
    write_string(&line, "method", row ? row->method : NULL);
    write_string(&line, "route", row ? row->path : NULL);
    write_number(&line, "status", status);
    write_number(&line, "seconds", round(seconds * 1e6) / 1e6);
    write_string(&line, "user", request->owner);
    if (status < API_MALFORMED && request->id[0])
        write_string(&line, "id", request->id);
    if (is_fault)
        write_string(&line, "detail", current->error.detail);
    log_finish(&line);
}

static enum MHD_Result send_reply(exchange *current) {
    http_request *request = &current->request;
    if (current->failed)
        reply_with_problem(request, &current->error);
    double seconds = clock_seconds() - current->started;
    metrics_count(request->service->metrics, current->route, request->reply.status, seconds);
    log_request(current, seconds);
    return reply_send(request, read_reply, current) ? MHD_YES : MHD_NO;
}

static enum MHD_Result read_headers(exchange *current, const char *method, const char *path) {
    http_request *request = &current->request;
    current->failed = !gate_admit(request, method, path, &current->route, &current->error);
    current->body_unread = current->failed && (request_body_size(request) > SMALL_BODY_BYTES ||
                                               request_header(request, "Transfer-Encoding"));
    return current->body_unread ? send_reply(current) : MHD_YES;
}

/* With epoll, libmicrohttpd misses a close that arrives together with the last bytes. Half a body
 * would then keep its memory or its file until the idle timeout. */
static void notice_hang_up(const exchange *current) {
    const http_request *request = &current->request;
    if (current->body_bytes != request_body_size(request) && waiter_has_hung_up(&request->wait))
        MHD_set_connection_option(request->connection, MHD_CONNECTION_OPTION_TIMEOUT,
                                  (unsigned)HUNG_UP_SECONDS);
}

static enum MHD_Result read_body(exchange *current, const char *piece, size_t size) {
    http_request *request = &current->request;
    current->body_bytes += size;
    notice_hang_up(current);
    if (current->failed)
        return current->body_bytes < request->service->config.max_body_bytes + MOST_BYTES_PAST_LIMIT
                   ? MHD_YES
                   : MHD_NO;
    http_receiver *receive = current->route->receive;
    current->failed = !gate_check_size(request, current->body_bytes, &current->error) ||
                      (receive && !receive(request, piece, size, &current->error));
    if (current->failed)
        request_drop_state(request);
    return MHD_YES;
}

static enum MHD_Result answer(exchange *current) {
    take_back(current);
    http_handler *slow_part = current->request.slow_part;
    current->request.slow_part = NULL;
    if (slow_part)
        return hand_to_lane(current, slow_part, current->request.slow_lane) ? MHD_YES : MHD_NO;
    if (current->failed || current->handled)
        return send_reply(current);
    current->handled = true;
    const route *row = current->route;
    if (row->lane != LANE_NONE)
        return hand_to_lane(current, row->handle, row->lane) ? MHD_YES : MHD_NO;
    current->step = row->handle;
    run_step(current);
    return send_reply(current);
}

static exchange *exchange_new(service *parts, struct MHD_Connection *connection) {
    exchange *current = malloc(sizeof *current);
    if (!current)
        return NULL;
    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    *current = (exchange){
        .request = {.service = parts,
                    .connection = connection,
                    .reply.status = MHD_HTTP_OK,
                    .wait = {.id = current->request.id, .socket = socket, .turn = &current->turn}},
        .turn = {.run = take_turn, .context = current},
        .started = clock_seconds()};
    parts->open_requests++;
    return current;
}

enum MHD_Result exchange_advance(void *context, struct MHD_Connection *connection, const char *path,
                                 const char *method, const char *version, const char *piece,
                                 size_t *size, void **state) {
    (void)version;
    if (!*state) {
        *state = exchange_new(context, connection);
        return *state ? read_headers(*state, method, path) : MHD_NO;
    }
    size_t count = *size;
    *size = 0;
    return count > 0 ? read_body(*state, piece, count) : answer(*state);
}

void exchange_end(void *context, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode reason) {
    (void)connection;
    (void)reason;
    service *parts = context;
    exchange *current = *state;
    if (!current)
        return;
    take_back(current);
    if (current->body_unread)
        linger_on(parts->lanes[LANE_LINGER], current->request.wait.socket);
    request_drop_state(&current->request);
    buffer_free(&current->request.reply.body);
    parts->held_requests -= current->request.is_held;
    parts->open_requests--;
    free(current);
    *state = NULL;
}
