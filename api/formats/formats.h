/* Arrays in users' files. Any thread may call these, and none prints or opens another path. */
#pragma once

#include "api/formats/array.h"

#include <stdio.h>

typedef struct {
    const char *place;    /* names the file in an error */
    const char *variable; /* which array of a .mat or .npz, or column of a table; may be NULL */
    size_t max_bytes;     /* on the array as doubles, and on what is decompressed; 0 for the most */
    bool is_optional;     /* a file without the variable is no error, and leaves the array empty */
} read_options;

typedef struct {
    const char *name; /* a letter, then letters, digits and underscores */
    const array *values;
} named_array;

typedef struct {
    const char *name; /* also its usual extension, such as "npy" */
    const char *media_type;
    bool holds_many; /* whether a file may hold several named arrays */

    /* Use format_read and format_write in place of these. The bytes to recognise are followed by a
     * zero, and a reader is given a seekable file at its first byte. */
    bool (*recognise)(const char *start, size_t size);
    bool (*read)(FILE *file, const read_options *options, array *values, api_error *error);
    bool (*write)(FILE *file, const named_array *arrays, size_t count, api_error *error);
} file_format;

/* The formats are static. Each of these gives NULL where there is none. One that is only read,
 * as Matrix Market is, has no `write`. */
const file_format *format_at(size_t index);
const file_format *format_named(const char *name);
const file_format *format_of_path(const char *path);    /* by its extension, in any case */
const file_format *format_of_content(const char *path); /* of a regular file, by its first bytes */

/* Reads the file, whose first bytes tell its format, into the empty `values`. That may come out
 * sparse, and the caller frees it, also after a failure. A pipe, such as /dev/stdin, will do. */
bool format_read(const char *path, const read_options *options, array *values, api_error *error);

/* Writes dense arrays and flushes `file`, which may be a pipe and stays open. Unless the format
 * holds many, `count` is 1. An array that the format cannot hold gives API_NOT_ACCEPTABLE before
 * anything is written, and a full disk gives API_DISK_FULL. */
bool format_write(const file_format *format, FILE *file, const named_array *arrays, size_t count,
                  api_error *error);
