#include "cli/run/on_server.h"

#include "cli/remote/remote_result.h"
#include "cli/remote/submission.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/text.h"

/* A job that is kept for less might be gone before its file is asked for. */
enum { SECOND_REQUEST_S = 30 };

/* Always gives false, as the command has no result. */
static bool cancel(remote *server, remote_job *job, api_error *error) {
    progress_say("cancelling on the server; Ctrl-C again to leave at once");
    if (remote_job_cancel(server, job, error))
        return API_FAIL(error, API_CONFLICT, "", "cancelled job %s", job->id);
    bool had_ended = error->status == API_CONFLICT || error->status == API_NOT_FOUND;
    return !had_ended && API_FAIL(error, API_UNAVAILABLE, "",
                                  "job %s may still run; vbrecon jobs cancel stops it", job->id);
}

/* The work may have been long, and is not lost. */
static bool mention_job(const remote_job *job) {
    print_note("the server has the job; fetch it with: vbrecon jobs result %s", job->id);
    return false;
}

static bool await_end(remote *server, remote_job *job, api_error *error) {
    if (remote_job_follow(server, job, NULL, error))
        return true;
    if (interrupted())
        return cancel(server, job, error);
    return error->status != API_NOT_FOUND && mention_job(job);
}

bool run_on_server(remote *server, const job_spec *job, const result_file *output,
                   api_error *error) {
    job_uploads uploads = {0};
    remote_job submitted = {0};
    if (job->keep_s >= SECOND_REQUEST_S)
        remote_result_expect(&submitted, output);
    bool ok = submission_send(server, job, &uploads, &submitted, error) &&
              await_end(server, &submitted, error) && remote_job_check_success(&submitted, error);
    submission_remove_uploads(server, &uploads); /* first, as a closed pipe ends the process */
    ok = ok && (remote_result_write(server, &submitted, output, error) || mention_job(&submitted));
    remote_job_free(&submitted);
    return ok;
}

bool leave_on_server(remote *server, const job_spec *job, api_error *error) {
    job_uploads uploads = {0};
    remote_job submitted = {0};
    bool ok = submission_send(server, job, &uploads, &submitted, error) &&
              (!interrupted() || cancel(server, &submitted, error));
    progress_erase();
    if (ok)
        puts(submitted.id);
    else
        submission_remove_uploads(server, &uploads);
    remote_job_free(&submitted);
    return ok;
}
