/* Where a result goes: a file whose extension names its format, or standard output. */
#pragma once

#include "api/job_spec.h"
#include "cli/command.h"

/* Borrows from the command line. */
typedef struct {
    const char *path; /* NULL for standard output */
    const char *format;
    const char *field; /* the one array to write, or NULL */
} result_file;

/* Adds --output, --format and --field, described for a result of arrays or else of tables. */
void result_file_add_flags(flag_list *flags, bool has_arrays);

/* These come before the reading and before the work, so that a slip throws no long one away. */
bool result_file_choose(const arguments *parsed, result_file *file, api_error *error);
bool result_file_check_job(const result_file *file, const job_spec *job, api_error *error);

/* Leaves out of the validated job's outputs the arrays that the file will not hold. */
bool result_file_narrow_job(const result_file *file, job_spec *job, api_error *error);

/* Writes the result, then tells its warnings and, for a study or a tune in a file, its summary.
 * `made` is the file's content if a daemon has made it, or else NULL. */
bool result_file_write(const result_file *file, const buffer *document, const buffer *made,
                       api_error *error);
