#include "cli/remote/remote.h"

#include "cli/terminal/interrupt.h"
#include "cli/terminal/progress.h"
#include "server/clock.h"

#include <math.h>
#include <string.h>

enum { BAD_GATEWAY = 502, GATEWAY_TIMEOUT = 504 };
static const double FIRST_PAUSE_S = 0.05, LONGEST_PAUSE_S = 2;

bool remote_open(const arguments *parsed, remote *server, api_error *error) {
    return remote_settings_read(parsed, &server->settings, error) &&
           (!server->settings.url || (server->curl = curl_easy_init()) || API_NO_MEMORY(error));
}

void remote_close(remote *server) {
    curl_easy_cleanup(server->curl);
    remote_settings_free(&server->settings);
}

static bool may_pass(const remote *server, const transfer_outcome *outcome) {
    switch (outcome->code) {
    case CURLE_OK:
        return outcome->status == API_TOO_MANY ||
               (outcome->status >= BAD_GATEWAY && outcome->status <= GATEWAY_TIMEOUT);
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
        return true;
    case CURLE_COULDNT_RESOLVE_HOST: /* a container's name goes while it restarts */
    case CURLE_SSL_CONNECT_ERROR:
        return server->was_reached;
    default:
        return false;
    }
}

typedef struct {
    double first_failure, pause_s;
    bool may_have_arrived; /* an attempt whose answer was lost may have had its effect */
} retries;

/* After Ctrl-C, only what tidies up is tried again, and a job that may need cancelling. */
static double patience_s(const remote *server, const remote_request *request, const retries *past) {
    const remote_settings *settings = &server->settings;
    double usual = server->was_reached ? settings->retry_s : settings->first_retry_s;
    if (server->is_lost || !interrupted())
        return server->is_lost ? 0 : usual;
    bool tidies = request->body[0].size == 0 && strcmp(request->method, "GET") != 0;
    return tidies || (request->idempotency_key && past->may_have_arrived) ? fmin(usual, GRACE_S)
                                                                          : 0;
}

static bool wait_to_retry(remote *server, const remote_request *request,
                          const transfer_outcome *outcome, retries *past) {
    double now = clock_seconds();
    if (past->first_failure == 0)
        past->first_failure = now;
    past->may_have_arrived |= outcome->was_connected && outcome->status != API_TOO_MANY;
    double deadline = past->first_failure + patience_s(server, request, past);
    if (now >= deadline) {
        server->is_lost |= outcome->status == 0 && !interrupted();
        return false;
    }
    progress_say("the server is %s; trying again", outcome->status ? "busy" : "away");
    pause_until(fmin(now + fmax(past->pause_s, outcome->retry_after_s), deadline));
    past->pause_s = fmin(2 * past->pause_s, LONGEST_PAUSE_S);
    return true;
}

static bool refuse_status(const remote *server, const transfer_outcome *outcome,
                          const buffer *reply, api_error *error) {
    json_t *problem = reply->data ? json_loads(reply->data, 0, NULL) : NULL;
    const char *detail = json_string_value(json_object_get(problem, "detail"));
    const char *url = server->settings.url;
    api_status status = (api_status)outcome->status;
    if (outcome->cause[0])
        api_error_set(error, status, "", "%s redirects to %s; give --server the final address", url,
                      outcome->cause);
    else if (!detail)
        api_error_set(error, status, "", "%s answered with HTTP status %d", url, status);
    else
        api_error_set(error, status, "", "%s%s", detail,
                      status == API_UNAUTHORIZED ? "; see VBRECON_TOKEN and --token-file" : "");
    json_decref(problem);
    return false;
}

static bool judge(const remote *server, const transfer_outcome *outcome, const buffer *reply,
                  api_error *error) {
    if (outcome->status / 100 == 2)
        return true;
    if (reply->failed)
        return API_NO_MEMORY(error);
    if (outcome->status)
        return refuse_status(server, outcome, reply, error);
    bool is_untrusted =
        outcome->code == CURLE_PEER_FAILED_VERIFICATION && !server->settings.ca_file;
    bool is_absent = outcome->code == CURLE_COULDNT_CONNECT && !server->was_reached;
    return API_FAIL(error, API_UNAVAILABLE, "", "%s: %s%s", server->settings.url, outcome->cause,
                    is_untrusted ? "; --ca-file trusts a private authority"
                    : is_absent  ? "; start it with vbrecon serve, or name another with --server"
                                 : "");
}

bool remote_call(remote *server, const remote_request *request, buffer *reply, api_error *error) {
    retries past = {.pause_s = FIRST_PAUSE_S};
    transfer_outcome outcome;
    do {
        buffer_free(reply);
        outcome = transfer_run(server->curl, &server->settings, request, reply);
        server->was_reached |= outcome.was_connected;
    } while (may_pass(server, &outcome) && wait_to_retry(server, request, &outcome, &past));
    bool is_gone = outcome.status == API_NOT_FOUND && strcmp(request->method, "DELETE") == 0;
    return (is_gone && past.may_have_arrived) || judge(server, &outcome, reply, error);
}

bool remote_refuse_reply(const remote *server, api_error *error) {
    return API_FAIL(error, API_INTERNAL, "", "%s: found a reply that is not a vbrecon daemon's",
                    server->settings.url);
}

json_t *remote_call_json(remote *server, const remote_request *request, api_error *error) {
    buffer reply = {0};
    bool ok = remote_call(server, request, &reply, error);
    json_t *object = ok && reply.data ? json_loads(reply.data, 0, NULL) : NULL;
    buffer_free(&reply);
    if (ok && !object)
        remote_refuse_reply(server, error);
    return object;
}

request_path remote_path(const char *collection, const char *id, const char *ending) {
    request_path path;
    snprintf(path.text, sizeof path, "/v1/%s/%s%s", collection, id, ending);
    return path;
}

bool remote_delete(remote *server, const char *collection, const char *id, api_error *error) {
    request_path path = remote_path(collection, id, "");
    buffer reply = {0};
    bool ok = remote_call(server, &(remote_request){"DELETE", .path = path.text}, &reply, error);
    buffer_free(&reply);
    return ok;
}
