/* A study or a tune. Each of its candidates, which are models or searched values, is solved in
 * each scenario, once a round. A round is a trial, or one fold of a trial. */
#pragma once

#include "api/experiments/keys.h"
#include "api/job_spec.h"
#include "vbrecon/experiments.h"

/* Owns everything that it points to, and never changes once it is read. */
struct experiment {
    bool is_tune;
    bool has_own_y; /* and so has one scenario, which nothing is generated for */
    json_t *values[EXPERIMENT_KEY_COUNT]; /* a list for each key, as values_read leaves it */
    vb_settings *models;                  /* one for each of a study's models; one for a tune */
    size_t searched_count;
    size_t searched[VB_GROUP_CAPACITY]; /* indices of the model's hyperparameters */
    double *searched_values;            /* a row of searched_count for each candidate */
    size_t candidates, scenarios, rounds;
    size_t folds; /* 1 unless rows are held out */
    size_t batches;
    double batch_bytes;
};

/* Sets job->experiment, and job->settings to its first model. Needs the job's arrays and shape. */
bool experiment_read(job_spec *job, api_error *error);

/* Refuses a key of a study or a tune in a job of another kind. */
bool experiment_check_keys(const job_spec *job, api_error *error);

/* Accepts NULL. */
void experiment_free(experiment *plan);

/* The key's first value, or NAN if it has none. */
double experiment_value(const experiment *plan, experiment_key_id key);
double experiment_largest(const experiment *plan, experiment_key_id key);
bool experiment_includes(const experiment *plan, int choice);

/* The scenario's value on that axis, or NAN where the user's own arrays decide. */
double experiment_axis(const experiment *plan, size_t scenario, experiment_key_id axis);
vb_scenario experiment_scenario(const experiment *plan, size_t scenario);
vb_settings experiment_candidate(const experiment *plan, size_t candidate);

/* Solves are numbered by round, then scenario, then candidate. So neighbours share a problem, and
 * batches cost about the same. */
size_t experiment_solves(const experiment *plan);

/* The peak bytes of one batch or of the combining, beyond the job's arrays. */
double experiment_memory_estimate(const job_spec *job);
