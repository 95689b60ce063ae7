/* Reads numbers back out of a result's JSON, with no tree of the whole document. */
#pragma once

#include "api/buffer.h"
#include "api/formats/array.h"

/* Where the value of `key` starts in `object`, or NULL if either is absent. `object` points into
 * a result document's JSON, which ends with a zero. */
const char *result_member(const char *object, const char *key);

/* Reads the array, number or flag at `value` into the empty `values`, which the caller frees, also
 * after a failure. A flag gives 1 or 0, and null gives NAN. */
bool result_array_read(const char *value, array *values, api_error *error);

/* How many bytes the value at `value` takes. */
size_t result_value_size(const char *value);

/* The entry that follows the bracket or the comma at `at`, or NULL at the end of the list. */
const char *result_list_next(const char *at);

/* How many entries the list at `value` has. */
size_t result_list_length(const char *value);
