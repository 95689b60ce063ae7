/* A daemon's result in the user's file. The daemon makes the file where it can, which spares both
 * sides the arrays as JSON. */
#pragma once

#include "cli/files/result_file.h"
#include "cli/remote/remote_job.h"

/* Call it before the job is first fetched. */
void remote_result_expect(remote_job *job, const result_file *output);

/* As result_file_write, for a job that has succeeded. */
bool remote_result_write(remote *server, remote_job *job, const result_file *output,
                         api_error *error);
