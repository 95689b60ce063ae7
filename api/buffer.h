#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Growing bytes, always followed by a zero once any are written. Start from {0}.
 * After a failed allocation every write is dropped, so check `failed` once, at the end. */
typedef struct {
    char *data;
    size_t size, capacity;
    bool failed;
} buffer;

/* Room for `count` more bytes at the end, or NULL. Follow it with buffer_commit. */
char *buffer_reserve(buffer *bytes, size_t count);
void buffer_commit(buffer *bytes, size_t count);

/* Both copy. */
void buffer_append(buffer *bytes, const void *data, size_t count);
void buffer_append_text(buffer *bytes, const char *text);

/* Moves the rest to the front. `count` is at most the size, which is not 0. */
void buffer_drop_start(buffer *bytes, size_t count);

/* Frees the bytes and leaves an empty buffer. */
void buffer_free(buffer *bytes);
