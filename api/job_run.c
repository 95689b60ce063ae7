#include "api/job_run.h"

#include "api/experiments/experiment.h"
#include "api/result_document.h"
#include "vbrecon/runtime.h"

static bool run_batches(const job_spec *job, const vb_observer *observer, job_result *result,
                        api_error *error) {
    buffer outcomes = {0};
    bool ok = true;
    for (size_t batch = 0; ok && batch < job_batch_count(job); batch++)
        ok = job_run_batch(job, batch, observer, &outcomes, error);
    ok = ok && job_combine(job, (byte_span){outcomes.data, outcomes.size}, result, error);
    buffer_free(&outcomes);
    return ok;
}

bool job_run(const job_spec *job, const vb_observer *observer, job_result *result,
             api_error *error) {
    if (job->experiment)
        return run_batches(job, observer, result, error);
    vb_problem problem = job_spec_problem(job);
    vb_result *solved = &result->solved;
    vb_error cause = {.status = VB_CANCELLED, .message = "the solve was cancelled"};
    if (!api_solver_ok(vb_solve(&problem, &job->settings, observer, solved, &cause), &cause, error))
        return false;
    result_document_write(&result->document, job, solved);
    return !result->document.failed || API_NO_MEMORY(error);
}

static double input_bytes(const job_spec *job) {
    double bytes = 0;
    /* An operator keeps its own copy of sparse entries and of a transform's lists. */
    for (job_array role = 0; role < JOB_ARRAY_COUNT; role++) {
        const array *values = &job->arrays[role];
        double copies = values->is_sparse || role >= JOB_ROWS ? 2 : 1;
        bytes += copies * array_doubles(values) * sizeof(double);
    }
    return bytes;
}

static double document_bytes(const job_spec *job) {
    enum { COLUMN_BYTES = 256, OTHER_BYTES = 64 * 1024 };
    bool is_complex = job->arrays[JOB_Y].is_complex || vb_operator_is_complex(job->A) ||
                      job->arrays[JOB_DICTIONARY].is_complex;
    double parts = is_complex ? 2 : 1, columns = vb_operator_columns(job->A);
    double unknowns = job->dictionary ? vb_operator_columns(job->dictionary) : columns;
    const struct {
        const char *name;
        double numbers;
    } arrays[] = {{"x", parts * columns},
                  {"std", columns},
                  {"coefficients", parts * unknowns},
                  {"support_probability", unknowns},
                  {"precision", unknowns},
                  {"fitted", parts * vb_operator_rows(job->A)}};
    double each_column = COLUMN_BYTES;
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        if (job_outputs_have(job->outputs, arrays[i].name))
            each_column += sizeof(double) * arrays[i].numbers;
    return OTHER_BYTES + each_column * job->y_columns;
}

double job_memory_estimate(const job_spec *job) {
    if (job->experiment) /* a trial may copy nearly all rows of A and y */
        return 2 * input_bytes(job) + experiment_memory_estimate(job);
    vb_problem problem = job_spec_problem(job);
    return input_bytes(job) + vb_memory_estimate(&problem, &job->settings) + document_bytes(job);
}

void job_result_free(job_result *result) {
    buffer_free(&result->document);
    vb_result_free(&result->solved);
}
