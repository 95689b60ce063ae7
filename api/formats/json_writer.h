/* Appends JSON to the caller's buffer, with no tree in between. Every argument is borrowed.
 * `key` is a plain name that needs no escapes, or NULL inside a list and at the top. */
#pragma once

#include "api/buffer.h"
#include "api/formats/array.h"

#include <jansson.h>

void write_object_start(buffer *out, const char *key);
void write_object_end(buffer *out);
void write_list_start(buffer *out, const char *key);
void write_list_end(buffer *out);

void write_null(buffer *out, const char *key);
void write_bool(buffer *out, const char *key, bool value);
/* Null when `value` is not finite. */
void write_number(buffer *out, const char *key, double value);
/* `text` is UTF-8, or NULL for null. */
void write_string(buffer *out, const char *key, const char *text);
/* A value that is JSON already. */
void write_json(buffer *out, const char *key, const char *json, size_t size);
void write_tree(buffer *out, const char *key, const json_t *tree);

/* A dense array as nested lists, or {"re", "im"} of two. With no axes it is a number. */
void write_array(buffer *out, const char *key, const array *values);
/* Of one part's nested lists, only `count` values from the one at `first` on, which is where
 * values->values points. Ranges in order add up to the whole, and `out` may be emptied between. */
void write_array_range(buffer *out, const array *values, size_t first, size_t count);
void write_counts(buffer *out, const char *key, const size_t *values, size_t count);
