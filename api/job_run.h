/* The one way from a job to its result, for the daemon and the command line alike. */
#pragma once

#include "api/job_parts.h"

/* Start from {0}. */
typedef struct {
    vb_result solved; /* empty for a study or a tune */
    buffer document;  /* the whole result, as result_index.h describes */
} job_result;

/* Solves the validated `job` on the calling thread, or runs every batch in turn and combines them.
 * `observer` may be NULL; a job that it cancels fails. The caller frees `result`, also after a
 * failure. */
bool job_run(const job_spec *job, const vb_observer *observer, job_result *result,
             api_error *error);

/* A study or a tune is cut into batches, by the job alone. A reconstruction has none. */
size_t job_batch_count(const job_spec *job);

/* Appends the batch's bytes to the caller's `outcomes`. The caller gives it one thread, and may run
 * several batches of one job at once. Of `observer`, which may be NULL, only should_stop is used.
 */
bool job_run_batch(const job_spec *job, size_t batch, const vb_observer *observer, buffer *outcomes,
                   api_error *error);

/* Makes result->document from the bytes of all batches, joined in order. The caller frees
 * `result`, also after a failure. */
bool job_combine(const job_spec *job, byte_span outcomes, job_result *result, api_error *error);

/* The peak bytes of the validated `job`: its arrays, uploads included, the solve and the result.
 * For a study or a tune it covers one batch or the combining. */
double job_memory_estimate(const job_spec *job);

void job_result_free(job_result *result);
