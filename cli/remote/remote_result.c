#include "cli/remote/remote_result.h"

#include "api/experiments/export.h"
#include "api/result_index.h"
#include "cli/terminal/interrupt.h"

#include <string.h>

/* An unknown field is refused here, and never becomes part of a URL. */
void remote_result_expect(remote_job *job, const result_file *output) {
    job->omits_arrays = strcmp(output->format, "json") != 0 &&
                        (!output->field || result_array_named(output->field) < RESULT_ARRAY_COUNT);
}

static bool fetch_file(remote *server, const remote_job *job, const result_file *output,
                       buffer *file, api_error *error) {
    char ending[64];
    snprintf(ending, sizeof ending, "/result?format=%s&field=%s", output->format,
             output->field ? output->field : "");
    request_path path = remote_path("jobs", job->id, ending);
    if (remote_call(server, &(remote_request){"GET", .path = path.text}, file, error))
        return true;
    interrupt_check(error);
    return false;
}

bool remote_result_write(remote *server, remote_job *job, const result_file *output,
                         api_error *error) {
    if (!job->omits_arrays || is_experiment_result(&job->result))
        return result_file_write(output, &job->result, NULL, error);
    buffer file = {0};
    bool is_fetched = fetch_file(server, job, output, &file, error);
    bool ok = is_fetched && result_file_write(output, &job->result, &file, error);
    buffer_free(&file);
    if (is_fetched || error->status != API_DISK_FULL)
        return ok;
    /* A daemon with no room for the file can still send JSON. */
    job->omits_arrays = false;
    return remote_job_get(server, job, 0, error) && remote_result_write(server, job, output, error);
}
