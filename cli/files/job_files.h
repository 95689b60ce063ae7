/* The files that a job is read from. An array's file may be given as FILE:VARIABLE. */
#pragma once

#include "api/job_spec.h"

#define ARRAY_FILE "FILE[:VARIABLE]"

typedef enum { Y_REQUIRED, Y_OPTIONAL, Y_UNWANTED } y_need;

/* Fills the empty `job` from no file, from two, A and y, or from one: a job, a problem with the
 * variables A, y and perhaps x_true, or A alone. The caller frees the job, also after a failure.
 * `output` may be NULL; no input may be that same file. */
bool job_files_read(char *const *operands, int count, y_need need, const char *output,
                    job_spec *job, api_error *error);

/* Replaces one of the job's arrays. */
bool job_files_read_array(const char *operand, const char *output, job_spec *job, job_array role,
                          api_error *error);
