/* Which problems an experiment solves: the user's own, random signals through the user's A, or
 * random signals through random matrices. */
#include "api/experiments/stages.h"
#include "api/job_operators.h"
#include "api/job_settings.h"
#include "api/names.h"

#include <math.h>

enum { DEFAULT_TRIALS = 100, DEFAULT_FOLDS = 10, DEFAULT_ROW_STEPS = 20 };

static bool is_given(const job_spec *job, experiment_key_id key) {
    return member_if_given(job->fields, experiment_keys[key].name) != NULL;
}

static bool refuse_key(const char *name, const char *why, api_error *error) {
    return API_FAIL(error, API_INVALID, name, "%s: %s", name, why);
}

/* The key has no part to play, for the reason `why`. */
static bool rule_out(job_spec *job, experiment_key_id key, const char *why, api_error *error) {
    json_array_clear(job->experiment->values[key]);
    return !is_given(job, key) || refuse_key(experiment_keys[key].name, why, error);
}

static bool add_value(experiment *plan, experiment_key_id key, double value, api_error *error) {
    return json_array_append_new(plan->values[key], json_real(value)) == 0 || API_NO_MEMORY(error);
}

static bool default_to(experiment *plan, experiment_key_id key, double value, api_error *error) {
    return json_array_size(plan->values[key]) > 0 || add_value(plan, key, value, error);
}

static bool check_at_most(const experiment *plan, experiment_key_id key, double most,
                          const char *what, api_error *error) {
    const char *name = experiment_keys[key].name;
    double largest = experiment_largest(plan, key);
    return largest <= most ||
           API_FAIL(error, API_INVALID, name, "%s: found %.0f, expected at most %.0f, %s", name,
                    largest, most, what);
}

static bool read_folds(job_spec *job, api_error *error) {
    experiment *plan = job->experiment;
    double rows = vb_operator_rows(job->A);
    if (!default_to(plan, KEY_FOLDS, fmax(fmin(DEFAULT_FOLDS, rows), 2), error) ||
        !check_at_most(plan, KEY_FOLDS, rows, "the rows of A", error))
        return false;
    plan->folds = (size_t)experiment_value(plan, KEY_FOLDS);
    return true;
}

static bool read_own_score(job_spec *job, api_error *error) {
    static const char *const why = "found with your own y and x_true, where each point takes one "
                                   "solve; expected it only with the score \"held_out\"";
    experiment *plan = job->experiment;
    bool has_truth = job->arrays[JOB_X_TRUE].values != NULL;
    bool holds_out = !has_truth || is_given(job, KEY_FOLDS);
    if (!default_to(plan, KEY_SCORE, holds_out ? SCORE_HELD_OUT : SCORE_NMSE_DB, error))
        return false;
    if (experiment_value(plan, KEY_SCORE) == SCORE_HELD_OUT)
        return read_folds(job, error);
    if (!has_truth)
        return refuse_key("score", "found one that needs x_true, expected \"held_out\"", error);
    return rule_out(job, KEY_FOLDS, why, error) && rule_out(job, KEY_TRIALS, why, error);
}

static bool read_own_problem(job_spec *job, api_error *error) {
    static const char *const why = "found with your own y, expected only for generated problems";
    experiment *plan = job->experiment;
    if (!plan->is_tune)
        return refuse_key("y", "found in a study, which makes its own; expected none", error);
    for (experiment_key_id axis = 0; axis < AXIS_COUNT; axis++)
        if (!rule_out(job, axis, why, error))
            return false;
    if (experiment_includes(plan, INCLUDE_PROBLEMS))
        return refuse_key("include", "found \"problems\" with your own y, expected \"values\"",
                          error);
    return job_spec_check_problem(job, error) && read_own_score(job, error) &&
           add_value(plan, KEY_ROWS, vb_operator_rows(job->A), error) &&
           add_value(plan, KEY_COLUMNS, vb_operator_columns(job->A), error) &&
           default_to(plan, KEY_TRIALS, 1, error);
}

static bool read_own_matrix(job_spec *job, api_error *error) {
    static const char *const why = "found with your own A, expected only one of the two";
    experiment *plan = job->experiment;
    return rule_out(job, KEY_MATRIX, why, error) && rule_out(job, KEY_COLUMNS, why, error) &&
           job_operators_make(job, error) &&
           add_value(plan, KEY_COLUMNS, vb_operator_columns(job->A), error) &&
           default_to(plan, KEY_ROWS, vb_operator_rows(job->A), error) &&
           check_at_most(plan, KEY_ROWS, vb_operator_rows(job->A), "the rows of A", error);
}

static bool read_random_matrices(job_spec *job, api_error *error) {
    experiment *plan = job->experiment;
    double columns = experiment_largest(plan, KEY_COLUMNS),
           steps = fmin(DEFAULT_ROW_STEPS, columns);
    if (!is_given(job, KEY_COLUMNS))
        return refuse_key("columns", "missing; expected the length of x, or your own A", error);
    if (job->shape.rank > 0)
        return refuse_key("signal.shape", "found for random matrices, expected only with A", error);
    for (int step = 1; !is_given(job, KEY_ROWS) && step <= steps; step++)
        if (!add_value(plan, KEY_ROWS, round(columns * step / steps), error))
            return false;
    double rows = experiment_largest(plan, KEY_ROWS);
    return rows * columns <= MOST_MATRIX_ENTRIES ||
           API_FAIL(error, API_INVALID, "columns",
                    "columns: found a matrix of %.0f x %.0f, expected at most %d entries; an "
                    "operator as A has no such limit",
                    rows, columns, MOST_MATRIX_ENTRIES);
}

static bool check_plain_signal(const job_spec *job, api_error *error) {
    const experiment *plan = job->experiment;
    bool plain = !job->arrays[JOB_DICTIONARY].values;
    for (size_t i = 0; i < plan->candidates; i++)
        plain &= !(job_setting(&plan->models[i], VB_SIGNAL, "basis") > 0 ||
                   job_setting(&plan->models[i], VB_SIGNAL, "kind") > 0);
    return plain || refuse_key("signal",
                               "found a kind, a basis or a dictionary, but a generated x is itself "
                               "sparse; expected none, with any basis multiplied into A",
                               error);
}

static bool check_nonzeros(const job_spec *job, api_error *error) {
    const json_t *columns = job->experiment->values[KEY_COLUMNS];
    bool ok = is_given(job, KEY_NONZEROS) ||
              refuse_key("nonzeros", "missing; expected how many entries of x are not zero", error);
    for (size_t i = 0; ok && i < json_array_size(columns); i++)
        ok = check_at_most(job->experiment, KEY_NONZEROS,
                           json_number_value(json_array_get(columns, i)), "the columns", error);
    return ok;
}

static bool read_generated(job_spec *job, api_error *error) {
    experiment *plan = job->experiment;
    bool has_A = job->arrays[JOB_A].values || member_if_given(job->fields, "A");
    if (job->arrays[JOB_X_TRUE].values)
        return refuse_key("x_true", "found without y, expected only in a tune on your own y",
                          error);
    if (experiment_value(plan, KEY_SCORE) == SCORE_HELD_OUT)
        return refuse_key("score", "found \"held_out\", expected it only with your own y", error);
    return rule_out(job, KEY_FOLDS, "found without y, expected only with your own y", error) &&
           check_plain_signal(job, error) &&
           (has_A ? read_own_matrix : read_random_matrices)(job, error) &&
           check_nonzeros(job, error) && default_to(plan, KEY_SCORE, SCORE_NMSE_DB, error) &&
           default_to(plan, KEY_TRIALS, DEFAULT_TRIALS, error);
}

bool experiment_read_problems(job_spec *job, api_error *error) {
    experiment *plan = job->experiment;
    plan->folds = plan->scenarios = 1;
    if (!(plan->has_own_y ? read_own_problem : read_generated)(job, error))
        return false;
    plan->rounds = plan->folds * (size_t)experiment_value(plan, KEY_TRIALS);
    /* Six lists of MOST_LIST_VALUES stay within 64 bits. */
    for (experiment_key_id axis = 0; axis < AXIS_COUNT; axis++)
        if (json_array_size(plan->values[axis]) > 0)
            plan->scenarios *= json_array_size(plan->values[axis]);
    return true;
}
