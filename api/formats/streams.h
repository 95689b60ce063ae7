/* Open files, as the formats and their libraries need them. Each function leaves them open. */
#pragma once

#include "api/error.h"

#include <stdio.h>

/* Fills `error` from errno after a failed write, and gives false. */
bool stream_refuse_write(api_error *error);

/* As tmpfile, but in $TMPDIR if that is set, since /tmp may be small or read-only. */
FILE *stream_temporary(void);

/* The same in memory. NULL, with errno set, on failure. */
FILE *stream_in_memory(void);

/* Whether it is a regular file at its start, in which a write can go back over an earlier one. */
bool stream_is_rewritable(FILE *file);

/* Copies up to `most` bytes, fewer if `from` ends first. */
bool stream_copy(FILE *from, FILE *to, size_t most, api_error *error);

typedef struct {
    char text[32];
} stream_path;

/* A name for the open file, for libraries that take nothing else. */
stream_path stream_path_of(FILE *file);

bool starts_with(const char *start, size_t size, const char *prefix);
