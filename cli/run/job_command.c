#include "cli/run/job_command.h"

#include "api/cores.h"
#include "api/job_settings.h"
#include "api/job_shapes.h"
#include "api/names.h"
#include "api/whole_number.h"
#include "cli/run/in_process.h"
#include "cli/run/on_server.h"
#include "cli/run/operator_flags.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/text.h"

#include <string.h>
#include <sys/param.h>

static void add(flag_list *flags, const char *name, const char *value_name, const char *meaning) {
    flag_list_add(flags, (flag){.name = name, .value_name = value_name, .meaning = meaning});
}

void job_command_add_flags(flag_list *flags, const job_style *style) {
    if (style->need != Y_UNWANTED) {
        add(flags, "model", "NAME", "One of `vbrecon models`.");
        add(flags, "x-true", ARRAY_FILE, "The true x, to score the result against.");
    }
    if (style->need != Y_REQUIRED)
        add(flags, "A", ARRAY_FILE, "Your own A, in place of generated matrices.");
    add(flags, "set", "NAME=VALUE",
        "A setting, such as noise_std=0.05 or signal.shape=64x64. Repeatable.");
    add(flags, "name", "TEXT", "A label for the job.");
    result_file_add_flags(flags, style->need == Y_REQUIRED);
    if (style->kind)
        add(flags, "workers", "N", "How many trials run at once, in process. Default: one a core");
    remote_add_flags(flags, NULL);
    add(flags, "keep-s", "N", "The daemon deletes the job this many seconds after it ends.");
    add(flags, "detach", NULL,
        "Leave the job with the daemon, and print its id for `vbrecon jobs`.");
}

bool job_command_set_text(json_t *object, const char *key, const char *text, api_error *error) {
    return json_object_set_new(object, key, json_string(text)) == 0 ||
           API_FAIL(error, API_MALFORMED, key, "%s: found \"%s\", expected UTF-8", key, text);
}

static bool apply_text(const arguments *parsed, const char *key, json_t *fields, api_error *error) {
    const char *text = arguments_named(parsed, key);
    return !text || job_command_set_text(fields, key, text, error);
}

static bool apply_keep_s(const char *text, json_t *fields, api_error *error) {
    int64_t seconds;
    return !text || (whole_number_read("keep-s", text, 0, INT32_MAX, &seconds, error) &&
                     (json_object_set_new(fields, "keep_s", json_integer(seconds)) == 0 ||
                      API_NO_MEMORY(error)));
}

static bool apply_kind(const char *kind, json_t *fields, api_error *error) {
    const json_t *stated = member_if_given(fields, "kind");
    if (!kind || !stated)
        return !kind || job_command_set_text(fields, "kind", kind, error);
    if (json_is_string(stated) && strcmp(json_string_value(stated), kind) == 0)
        return true;
    refuse_wrong_type(error, "kind", stated, kind);
    return false;
}

/* The settings come last, as the kind and the model decide which there are. */
static bool apply_flags(const arguments *parsed, const job_style *style, json_t *fields,
                        api_error *error) {
    bool ok = apply_kind(style->kind, fields, error) &&
              apply_text(parsed, "model", fields, error) &&
              apply_text(parsed, "name", fields, error) &&
              apply_keep_s(arguments_named(parsed, "keep-s"), fields, error) &&
              (!style->apply_flags || style->apply_flags(parsed, fields, error));
    const char *setting;
    for (int at = 0; ok && (setting = arguments_next(parsed, "set", &at));)
        ok = job_settings_assign(fields, setting, error);
    return ok;
}

/* Only --set leaves text there: a job file that names a file has been refused by now. */
static bool read_dictionary(const char *output, job_spec *job, api_error *error) {
    json_t *signal = json_object_get(job->fields, "signal");
    const char *file = json_string_value(json_object_get(signal, "dictionary"));
    bool ok = !file || job_files_read_array(file, output, job, JOB_DICTIONARY, error);
    json_object_del(signal, "dictionary");
    return ok;
}

static bool read_A(const char *file, const char *output, job_spec *job, api_error *error) {
    json_object_del(job->fields, "A");
    for (job_array role = JOB_ROWS; role <= JOB_KERNEL; role++)
        job_array_drop(job, role);
    return job_files_read_array(file, output, job, JOB_A, error);
}

static bool read_job(const arguments *parsed, const job_style *style, const char *output,
                     job_spec *job, api_error *error) {
    const char *A = arguments_named(parsed, "A"), *truth = arguments_named(parsed, "x-true");
    return (arguments_named(parsed, "operator")
                ? operator_flags_read(parsed, output, job, error)
                : job_files_read(parsed->operands, parsed->operand_count, style->need, output, job,
                                 error)) &&
           apply_flags(parsed, style, job->fields, error) && read_dictionary(output, job, error) &&
           (!A || read_A(A, output, job, error)) &&
           (!truth || job_files_read_array(truth, output, job, JOB_X_TRUE, error));
}

/* A slip is found before anything large is sent. Only the daemon can judge a job that names its
 * uploads. */
static bool check_job(job_spec *job, const remote *server, const result_file *output,
                      api_error *error) {
    const char *ids[JOB_ARRAY_COUNT];
    return (server->curl && job_spec_upload_ids(job, ids) > 0) ||
           (job_spec_validate(job, error) && result_file_check_job(output, job, error));
}

bool job_command_check(const arguments *parsed, api_error *error) {
    const char *server = arguments_named(parsed, "server");
    bool asks_for_result = arguments_named(parsed, "output") || arguments_named(parsed, "format") ||
                           arguments_named(parsed, "field");
    return !arguments_named(parsed, "detach") || (server && *server && !asks_for_result) ||
           API_FAIL(error, API_MALFORMED, "",
                    "--detach needs --server, and leaves the output to vbrecon jobs result");
}

static bool read_workers(const arguments *parsed, int64_t *workers, api_error *error) {
    const char *text = arguments_named(parsed, "workers");
    *workers = text ? 0 : MIN(cores_available(), MAX_WORKERS);
    return !text || whole_number_read("workers", text, 1, MAX_WORKERS, workers, error);
}

static bool run_here(job_spec *job, int workers, const result_file *output, api_error *error) {
    job_result result = {0};
    bool ok = result_file_narrow_job(output, job, error) &&
              run_in_process(job, workers, &result, error) &&
              result_file_write(output, &result.document, NULL, error);
    job_result_free(&result);
    return ok;
}

bool job_command_run(const arguments *parsed, const job_style *style, api_error *error) {
    remote server = {0};
    job_spec job = {0};
    result_file output;
    int64_t workers;
    bool ok = read_workers(parsed, &workers, error) && remote_open(parsed, &server, error) &&
              result_file_choose(parsed, &output, error) &&
              read_job(parsed, style, output.path, &job, error) &&
              check_job(&job, &server, &output, error);
    if (ok && job_looks_swapped(&job))
        print_note("warning: A has one column and y has many; if they are swapped, give A first");
    interrupt_catch();
    if (ok && arguments_named(parsed, "detach"))
        ok = leave_on_server(&server, &job, error);
    else if (ok)
        ok = server.curl ? run_on_server(&server, &job, &output, error)
                         : run_here(&job, (int)workers, &output, error);
    job_spec_free(&job);
    remote_close(&server);
    return ok;
}
