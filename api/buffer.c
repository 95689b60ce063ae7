#include "api/buffer.h"

#include <stdlib.h>
#include <string.h>

enum { SPARE_BYTES = 256 };

char *buffer_reserve(buffer *bytes, size_t count) {
    if (bytes->failed)
        return NULL;
    if (!bytes->data || count >= bytes->capacity - bytes->size) {
        size_t capacity = 2 * bytes->size + count + SPARE_BYTES;
        char *grown = realloc(bytes->data, capacity);
        if (!grown) {
            bytes->failed = true;
            return NULL;
        }
        bytes->data = grown;
        bytes->capacity = capacity;
    }
    return bytes->data + bytes->size;
}

void buffer_commit(buffer *bytes, size_t count) {
    bytes->size += count;
    bytes->data[bytes->size] = '\0';
}

void buffer_append(buffer *bytes, const void *data, size_t count) {
    char *room = buffer_reserve(bytes, count);
    if (!room)
        return;
    memcpy(room, data, count);
    buffer_commit(bytes, count);
}

void buffer_append_text(buffer *bytes, const char *text) {
    buffer_append(bytes, text, strlen(text));
}

void buffer_drop_start(buffer *bytes, size_t count) {
    bytes->size -= count;
    memmove(bytes->data, bytes->data + count, bytes->size);
    bytes->data[bytes->size] = '\0';
}

void buffer_free(buffer *bytes) {
    free(bytes->data);
    *bytes = (buffer){0};
}
