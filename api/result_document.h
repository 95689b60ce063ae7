/* A solved job's result, in the shapes that the job used. */
#pragma once

#include "api/job_spec.h"

/* Fills the empty `out`, as result_index.h describes. */
void result_document_write(buffer *out, const job_spec *job, const vb_result *solved);
