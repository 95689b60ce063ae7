#include "api/names.h"
#include "api/whole_number.h"
#include "cli/remote/job_list.h"
#include "cli/remote/remote_result.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/summary.h"
#include "cli/terminal/text.h"

#include <limits.h>
#include <string.h>

enum { STATUS, LIMIT, ALL, CURSOR, AS_JSON, FLAG_COUNT };

static const flag flags[FLAG_COUNT] = {
    [STATUS] = {"status", "NAME",
                "List only those queued, running, succeeded, failed or cancelled.",
                .fallback = NULL},
    [LIMIT] = {"limit", "N", "List at most this many.", .fallback = "20"},
    [ALL] = {.name = "all", .meaning = "List every job."},
    [CURSOR] = {"cursor", "TEXT", "List on from where an earlier list ended.", .fallback = NULL},
    [AS_JSON] = {.name = "json", .meaning = "Make list, show and follow print JSON."},
};

static void add_flags(flag_list *list) {
    result_file_add_flags(list, true);
    remote_add_flags(list, "http://127.0.0.1:8080");
}

/* What an action works on. */
typedef struct {
    const arguments *parsed;
    remote *server;
    remote_job *job; /* its id is set, unless the action takes none */
} subject;

static bool list(subject on, api_error *error) {
    job_list_query query = {arguments_value(on.parsed, STATUS), arguments_value(on.parsed, CURSOR),
                            INT64_MAX, arguments_value(on.parsed, AS_JSON) != NULL};
    return (arguments_value(on.parsed, ALL) ||
            whole_number_read("limit", arguments_value(on.parsed, LIMIT), 1, INT_MAX, &query.limit,
                              error)) &&
           job_list_print(on.server, query, error);
}

static void print_details(const remote_job *job) {
    text_table table = {0};
    const char *key;
    json_t *value;
    json_object_foreach(job->record, key, value) {
        if (json_is_null(value))
            continue;
        table_add(&table, "%s", key);
        if (strcmp(key, "progress") == 0)
            table_add(&table, "%s", remote_job_state(job->record).text);
        else
            table_add_value(&table,
                            json_is_object(value) ? json_object_get(value, "detail") : value, 6);
        table_end_row(&table);
    }
    summary_add_solve(&table, &job->result);
    table_print(&table);
}

static bool print_job(subject on, api_error *error) {
    progress_erase();
    if (arguments_value(on.parsed, AS_JSON))
        return print_json(on.job->record) || API_NO_MEMORY(error);
    print_details(on.job);
    if (on.job->result.size > 0) {
        summary_print_experiment(&on.job->result);
        summary_print_warnings(&on.job->result);
    }
    return true;
}

static bool show(subject on, api_error *error) {
    on.job->omits_arrays = true;
    return remote_job_get(on.server, on.job, 0, error) && print_job(on, error);
}

static void log_as_json(const remote_job *job) {
    progress_erase();
    print_json(job->record);
    fflush(stdout);
}

static void log_as_text(const remote_job *job) {
    progress_text state = remote_job_state(job->record);
    printf("%s%s%s\n", job_status_names[job->status], state.text[0] ? ": " : "", state.text);
    fflush(stdout);
}

/* The job is not this command's own, so Ctrl-C stops only the waiting. */
static bool await_end(subject on, void (*on_news)(const remote_job *job), api_error *error) {
    interrupt_catch();
    if (remote_job_get(on.server, on.job, 0, error) &&
        remote_job_follow(on.server, on.job, on_news, error))
        return true;
    return interrupted() && API_FAIL(error, API_CONFLICT, "",
                                     "job %s goes on; vbrecon jobs cancel stops it", on.job->id);
}

static bool follow(subject on, api_error *error) {
    void (*on_news)(const remote_job *) = arguments_value(on.parsed, AS_JSON) ? log_as_json
                                          : progress_is_shown()               ? NULL
                                                                              : log_as_text;
    on.job->omits_arrays = true;
    return await_end(on, on_news, error) && print_job(on, error) &&
           remote_job_check_success(on.job, error);
}

static bool fetch_result(subject on, api_error *error) {
    result_file output;
    if (!result_file_choose(on.parsed, &output, error))
        return false;
    remote_result_expect(on.job, &output);
    return await_end(on, NULL, error) && remote_job_check_success(on.job, error) &&
           remote_result_write(on.server, on.job, &output, error);
}

static bool cancel(subject on, api_error *error) {
    return remote_job_cancel(on.server, on.job, error);
}

static bool delete_job(subject on, api_error *error) {
    return remote_delete(on.server, "jobs", on.job->id, error);
}

typedef struct {
    const char *name;
    int most_ids;
    const char *flags; /* those that it takes beside the server's, each between spaces */
    bool (*run)(subject on, api_error *error);
} action;

static const action actions[] = {
    {"list", 0, " status limit all cursor json ", list},
    {"show", 1, " json ", show},
    {"follow", 1, " json ", follow},
    {"result", 1, " output format field ", fetch_result},
    {"cancel", INT_MAX, "", cancel},
    {"delete", INT_MAX, "", delete_job},
};
enum { ACTION_COUNT = sizeof actions / sizeof *actions };

static const action *action_of(const arguments *parsed, api_error *error) {
    const char *name = parsed->operand_count > 0 ? parsed->operands[0] : actions[0].name;
    const char *known[ACTION_COUNT + 1] = {0};
    for (size_t i = 0; i < ACTION_COUNT; i++)
        if (strcmp(known[i] = actions[i].name, name) == 0)
            return &actions[i];
    refuse_unknown_name(error, "jobs", "action", name, known);
    return NULL;
}

/* Ignoring another action's flag would mislead, as in "delete --status failed". */
static bool check_flag(const action *chosen, const char *name, api_error *error) {
    char word[64];
    snprintf(word, sizeof word, " %s ", name);
    for (const action *other = actions; other < actions + ACTION_COUNT; other++)
        if (strstr(other->flags, word) && !strstr(chosen->flags, word))
            return API_FAIL(error, API_MALFORMED, "", "--%s: a flag of jobs %s, not of jobs %s",
                            name, other->name, chosen->name);
    return true;
}

static bool check(const arguments *parsed, api_error *error) {
    const action *chosen = action_of(parsed, error);
    if (!chosen)
        return false;
    for (int i = 0; i < parsed->given_count; i++)
        if (!check_flag(chosen, parsed->flags.rows[parsed->given[i].flag].name, error))
            return false;
    int ids = parsed->operand_count > 0 ? parsed->operand_count - 1 : 0;
    return (ids <= chosen->most_ids && (ids > 0 || chosen->most_ids == 0)) ||
           API_FAIL(error, API_MALFORMED, "", "jobs %s: found %d ids, expected %s", chosen->name,
                    ids,
                    chosen->most_ids == 0   ? "none"
                    : chosen->most_ids == 1 ? "one"
                                            : "one or more");
}

/* A refusal of one id does not stop the rest. Each is told, the last by the caller. */
static bool run_on_each_id(const action *chosen, subject on, api_error *error) {
    bool ok = true;
    for (int i = 1; i < on.parsed->operand_count && !on.server->is_lost; i++) {
        api_error cause = {0};
        if (remote_id_take(on.parsed->operands[i], on.job->id, &cause) && chosen->run(on, &cause))
            continue;
        if (!ok)
            print_note("%s", error->detail);
        *error = cause;
        ok = false;
    }
    return ok;
}

static bool run(const arguments *parsed, api_error *error) {
    const action *chosen = action_of(parsed, error);
    remote server = {0};
    remote_job job = {0};
    subject on = {parsed, &server, &job};
    bool ok = chosen && remote_open(parsed, &server, error) &&
              (server.curl || API_FAIL(error, API_MALFORMED, "server",
                                       "server: found no URL, but only a daemon keeps jobs")) &&
              (chosen->most_ids == 0 ? chosen->run(on, error) : run_on_each_id(chosen, on, error));
    remote_job_free(&job);
    remote_close(&server);
    return ok;
}

const command jobs_command = {
    .name = "jobs",
    .summary = "List, show, follow, fetch, cancel or delete the jobs on a server.",
    .operands = "[list] | show ID | follow ID | result ID | cancel ID... | delete ID...",
    .max_operands = INT_MAX,
    .flags = flags,
    .flag_count = FLAG_COUNT,
    .add_flags = add_flags,
    .example = "vbrecon jobs list --status running --server http://127.0.0.1:8080",
    .check = check,
    .run = run,
};
