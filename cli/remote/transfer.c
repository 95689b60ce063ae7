#include "cli/remote/transfer.h"

#include "cli/terminal/interrupt.h"
#include "cli/terminal/progress.h"
#include "server/clock.h"
#include "vbrecon/runtime.h"

#include <string.h>
#include <sys/param.h>

/* A large upload waits its turn to be read and stored, and the daemon is silent meanwhile. */
enum { CONNECT_S = 10, SILENCE_S = 30, SILENCE_AFTER_BODY_S = 600 };
enum { MIB = 1 << 20, BLOCK_BYTES = 512 << 10, LINE_SIZE = 1024 };

typedef struct {
    const remote_request *request;
    size_t sent, size;
    buffer *reply;
    double gives_up_at; /* 0 until Ctrl-C */
} transfer;

static size_t send_body(char *out, size_t unit, size_t room, void *context) {
    transfer *current = context;
    const byte_span *part = current->request->body;
    size_t offset = current->sent;
    if (offset >= part->size)
        offset -= part++->size;
    size_t size = MIN(unit * room, part->size - offset);
    if (size > 0)
        memcpy(out, (const char *)part->data + offset, size);
    current->sent += size;
    return size;
}

/* For a kept connection that turns out to be closed. Without it libcurl fails, and some versions
 * then fail each later request on the handle too. */
static int rewind_body(void *context, curl_off_t offset, int origin) {
    ((transfer *)context)->sent = (size_t)offset;
    return origin == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_FAIL;
}

static size_t keep_reply(char *piece, size_t unit, size_t size, void *context) {
    buffer *reply = ((transfer *)context)->reply;
    buffer_append(reply, piece, unit * size);
    return reply->failed ? 0 : unit * size;
}

/* Only the answer to a change tells what there is to undo. Half an upload leaves nothing, but half
 * a job may be the repeat of a whole one. */
static bool should_give_up(transfer *current) {
    if (!interrupted())
        return false;
    if (current->gives_up_at == 0)
        current->gives_up_at = clock_seconds() + GRACE_S;
    const remote_request *request = current->request;
    bool is_half_upload = current->sent < current->size && !request->idempotency_key;
    return strcmp(request->method, "GET") == 0 || is_half_upload ||
           clock_seconds() > current->gives_up_at;
}

static int watch(void *context, curl_off_t to_receive, curl_off_t received, curl_off_t to_send,
                 curl_off_t sent) {
    if (to_receive > MIB)
        progress_count((double)received / MIB, (double)to_receive / MIB, "MiB received");
    else if (to_send > MIB && sent < to_send)
        progress_count((double)sent / MIB, (double)to_send / MIB, "MiB sent");
    else if (to_send > MIB)
        progress_say("the server is storing %.0f MiB", (double)to_send / MIB);
    return should_give_up(context);
}

static bool add_header(struct curl_slist **headers, const char *line) {
    struct curl_slist *longer = curl_slist_append(*headers, line);
    *headers = longer ? longer : *headers;
    return longer != NULL;
}

/* A job is the only body with a key, and the others are files. */
static bool list_headers(const remote_request *request, struct curl_slist **headers) {
    const char *key = request->idempotency_key;
    char wait_line[LINE_SIZE], key_line[LINE_SIZE];
    snprintf(wait_line, sizeof wait_line, "Prefer: wait=%d%s", request->wait_s,
             request->is_minimal ? ", return=minimal" : "");
    snprintf(key_line, sizeof key_line, "Idempotency-Key: %s", key ? key : "");
    return add_header(headers, key ? "Content-Type: application/json" : "Content-Type:") &&
           (!(request->wait_s || request->is_minimal) || add_header(headers, wait_line)) &&
           (!key || add_header(headers, key_line));
}

/* libcurl follows no redirect unless it is told to, so the token goes to this server alone. */
static void set_server(CURL *curl, const remote_settings *settings, const char *path) {
    char text[4 * LINE_SIZE];
    snprintf(text, sizeof text, "%s%s", settings->url, path);
    curl_easy_setopt(curl, CURLOPT_URL, text);
    snprintf(text, sizeof text, "vbrecon/%s", vb_version());
    curl_easy_setopt(curl, CURLOPT_USERAGENT, text);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_S);
    if (settings->ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, settings->ca_file);
    if (settings->token.size > 0) {
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, settings->token.data);
    }
}

static void set_request(CURL *curl, transfer *current) {
    const remote_request *request = current->request;
    if (strcmp(request->method, "POST") == 0) {
        curl_easy_setopt(curl, CURLOPT_POST, 1L);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)current->size);
        curl_easy_setopt(curl, CURLOPT_READFUNCTION, send_body);
        curl_easy_setopt(curl, CURLOPT_READDATA, current);
        curl_easy_setopt(curl, CURLOPT_SEEKFUNCTION, rewind_body);
        curl_easy_setopt(curl, CURLOPT_SEEKDATA, current);
        curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, (long)BLOCK_BYTES);
    } else {
        curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    }
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_reply);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, current);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, watch);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, current);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    long silence_s = current->size > MIB ? SILENCE_AFTER_BODY_S : SILENCE_S;
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, request->wait_s + silence_s);
}

static void read_outcome(CURL *curl, transfer_outcome *outcome) {
    long request_bytes = 0;
    curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &request_bytes);
    outcome->was_connected = request_bytes > 0;
    if (outcome->code != CURLE_OK)
        return;
    curl_off_t retry_after = 0;
    const char *elsewhere = NULL;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &outcome->status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
    curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &elsewhere);
    outcome->retry_after_s = (double)retry_after;
    snprintf(outcome->cause, sizeof outcome->cause, "%s", elsewhere ? elsewhere : "");
}

transfer_outcome transfer_run(CURL *curl, const remote_settings *settings,
                              const remote_request *request, buffer *reply) {
    transfer current = {request, .size = request->body[0].size + request->body[1].size,
                        .reply = reply};
    transfer_outcome outcome = {.code = CURLE_OUT_OF_MEMORY};
    struct curl_slist *headers = NULL;
    if (list_headers(request, &headers)) {
        set_server(curl, settings, request->path);
        set_request(curl, &current);
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
        curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, outcome.cause);
        outcome.code = curl_easy_perform(curl);
        read_outcome(curl, &outcome);
        curl_easy_reset(curl);
    }
    if (outcome.code != CURLE_OK && !outcome.cause[0])
        snprintf(outcome.cause, sizeof outcome.cause, "%s", curl_easy_strerror(outcome.code));
    curl_slist_free_all(headers);
    return outcome;
}
