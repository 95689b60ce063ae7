/* How large an experiment is, and how it is cut into batches. */
#include "api/experiments/outcome.h"
#include "api/experiments/stages.h"
#include "vbrecon/runtime.h"

#include <math.h>
#include <stdlib.h>

/* The most numbers that `include` adds to the result. */
static double included_numbers(const job_spec *job) {
    const experiment *plan = job->experiment;
    double numbers = 0;
    for (size_t i = 0; experiment_includes(plan, INCLUDE_PROBLEMS) && i < plan->scenarios; i++) {
        vb_scenario scenario = experiment_scenario(plan, i);
        double rows = scenario.rows, columns = scenario.columns, setting = 20;
        numbers += setting + (job->A ? 2 * (rows + columns) : rows * columns + rows + columns);
    }
    /* A tune repeats its best points. */
    if (experiment_includes(plan, INCLUDE_VALUES))
        numbers += (1.0 + plan->is_tune) * plan->scenarios * plan->candidates * MEASURE_COUNT;
    return numbers * plan->rounds;
}

static bool check_limit(const char *field, double found, const char *what, int most,
                        api_error *error) {
    return found <= most || API_FAIL(error, API_INVALID, field,
                                     "%s: found %.15g %s, expected at most %d; split the job",
                                     field, found, what, most);
}

static bool check_limits(const job_spec *job, api_error *error) {
    const experiment *plan = job->experiment;
    double points = (double)plan->scenarios * plan->candidates;
    return check_limit(plan->is_tune ? "search" : "models", points,
                       "points, counting every setting of the sweep", MOST_POINTS, error) &&
           check_limit("trials", points * plan->rounds, "solves in all", MOST_SOLVES, error) &&
           check_limit("include", included_numbers(job), "numbers to add", MOST_INCLUDED_NUMBERS,
                       error);
}

/* Generated problems pass for any size if they pass for one, with any values. */
static bool check_with_solver(const job_spec *job, api_error *error) {
    const experiment *plan = job->experiment;
    if (plan->has_own_y)
        return true;
    double *zeros = calloc(job->A ? vb_operator_rows(job->A) : 1, sizeof *zeros);
    vb_operator *smallest = vb_operator_dense(1, 1, zeros);
    vb_problem problem = {job->A ? job->A : smallest, zeros, .shape = job->shape};
    vb_error cause;
    bool ok = (zeros && smallest) || API_NO_MEMORY(error);
    for (size_t i = 0; ok && i < (plan->is_tune ? 1 : plan->candidates); i++)
        ok = api_solver_ok(vb_validate(&problem, &plan->models[i], &cause), &cause, error);
    vb_operator_free(smallest);
    free(zeros);
    return ok;
}

/* Adds the time of one round of the scenario to `seconds`, and raises plan->batch_bytes. */
static bool weigh_scenario(job_spec *job, size_t index, double *seconds, api_error *error) {
    static const double never_read = 0;
    experiment *plan = job->experiment;
    vb_scenario scenario = experiment_scenario(plan, index);
    vb_operator *outline = vb_operator_dense(scenario.rows, scenario.columns, &never_read);
    if (!outline)
        return API_NO_MEMORY(error);
    vb_problem problem = job_spec_problem(job);
    problem.A = job->A ? job->A : outline;
    double trial_doubles = 5.0 * (scenario.rows + scenario.columns) +
                           (job->A ? 0 : (double)scenario.rows * scenario.columns);
    size_t models = plan->is_tune ? 1 : plan->candidates;
    for (const vb_settings *model = plan->models; model < plan->models + models; model++) {
        *seconds +=
            vb_seconds_estimate(&problem, model, scenario.nonzeros) * plan->candidates / models;
        plan->batch_bytes = fmax(plan->batch_bytes, vb_memory_estimate(&problem, model) +
                                                        sizeof(double) * trial_doubles);
    }
    vb_operator_free(outline);
    return true;
}

/* A batch is long enough that storing it costs little. A short job has shorter ones, so that it
 * still spreads evenly over several workers. */
static size_t batches_for(double seconds, size_t solves) {
    const double usual_seconds = 0.1, shortest_seconds = 0.03, enough = 32, most = 4096;
    double batches = fmax(seconds / usual_seconds, fmin(seconds / shortest_seconds, enough));
    return (size_t)fmin(ceil(batches), fmin(most, solves));
}

bool experiment_measure(job_spec *job, api_error *error) {
    experiment *plan = job->experiment;
    double seconds = 0;
    if (!check_limits(job, error) || !check_with_solver(job, error))
        return false;
    for (size_t scenario = 0; scenario < plan->scenarios; scenario++)
        if (!weigh_scenario(job, scenario, &seconds, error))
            return false;
    plan->batches = batches_for(seconds * plan->rounds, experiment_solves(plan));
    return true;
}

double experiment_memory_estimate(const job_spec *job) {
    enum { NUMBER_BYTES = 24, POINT_BYTES = 2048 };
    const experiment *plan = job->experiment;
    double points = (1.0 + plan->is_tune) * plan->scenarios * plan->candidates;
    double outcomes = (double)experiment_solves(plan) * sizeof(outcome);
    return plan->batch_bytes + outcomes + points * POINT_BYTES +
           NUMBER_BYTES * included_numbers(job);
}
