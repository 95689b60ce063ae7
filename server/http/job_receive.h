/* The body of a job, which is parsed as it arrives. */
#pragma once

#include "server/http/request.h"

http_receiver jobs_receive;

/* Moves it into the caller's `job`. It counts as input until request_drop_state. */
bool jobs_take_received(http_request *request, job_spec *job, api_error *error);
