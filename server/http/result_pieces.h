/* The stored result of the job request->id, read a piece at a time: it may be large, and have many
 * readers at once. */
#pragma once

#include "server/http/request.h"

/* Makes the result the reply: alone, or in the job's document if there is a `record`. */
bool result_reply(http_request *request, const job_record *record, api_error *error);

/* Fills the caller's empty `summary` with a reconstruction's result, less x and the other arrays.
 */
bool result_read_summary(const http_request *request, buffer *summary, api_error *error);

/* Appends all of it to the caller's `result`. */
bool result_read_whole(const http_request *request, buffer *result, api_error *error);
