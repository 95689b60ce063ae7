#include "api/formats/json_writer.h"

#include "api/formats/number.h"

#include <math.h>
#include <string.h>

static void start_value(buffer *out, const char *key) {
    if (out->size > 0 && out->data[out->size - 1] != '{' && out->data[out->size - 1] != '[')
        buffer_append(out, ",", 1);
    if (key) {
        buffer_append(out, "\"", 1);
        buffer_append_text(out, key);
        buffer_append(out, "\":", 2);
    }
}

void write_json(buffer *out, const char *key, const char *json, size_t size) {
    start_value(out, key);
    buffer_append(out, json, size);
}

void write_object_start(buffer *out, const char *key) {
    write_json(out, key, "{", 1);
}

void write_object_end(buffer *out) {
    buffer_append(out, "}", 1);
}

void write_list_start(buffer *out, const char *key) {
    write_json(out, key, "[", 1);
}

void write_list_end(buffer *out) {
    buffer_append(out, "]", 1);
}

void write_null(buffer *out, const char *key) {
    write_json(out, key, "null", strlen("null"));
}

void write_bool(buffer *out, const char *key, bool value) {
    const char *word = value ? "true" : "false";
    write_json(out, key, word, strlen(word));
}

void write_number(buffer *out, const char *key, double value) {
    if (!isfinite(value)) {
        write_null(out, key);
        return;
    }
    start_value(out, key);
    char *room = buffer_reserve(out, NUMBER_TEXT_SIZE);
    if (room)
        buffer_commit(out, number_format(value, room));
}

static int append_piece(const char *piece, size_t size, void *out) {
    buffer_append(out, piece, size);
    return 0;
}

void write_tree(buffer *out, const char *key, const json_t *tree) {
    start_value(out, key);
    if (!tree || json_dump_callback(tree, append_piece, out, JSON_ENCODE_ANY | JSON_COMPACT) != 0)
        out->failed = true;
}

static bool needs_no_escapes(const char *text) {
    while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
        text++;
    return !*text;
}

void write_string(buffer *out, const char *key, const char *text) {
    if (text && needs_no_escapes(text)) {
        write_json(out, key, "\"", 1);
        buffer_append_text(out, text);
        buffer_append(out, "\"", 1);
        return;
    }
    json_t *string = text ? json_string(text) : json_null();
    write_tree(out, key, string);
    json_decref(string);
}

/* Writes one part of the values from `next` on, and returns where it stopped. */
static const double *write_axis(buffer *out, const char *key, const array *values, size_t axis,
                                const double *next) {
    if (axis == values->rank) {
        write_number(out, key, *next);
        return next + array_parts(values);
    }
    write_list_start(out, key);
    for (size_t i = 0; i < values->shape[axis]; i++)
        next = write_axis(out, NULL, values, axis + 1, next);
    write_list_end(out);
    return next;
}

void write_array(buffer *out, const char *key, const array *values) {
    if (!values->is_complex) {
        write_axis(out, key, values, 0, values->values);
        return;
    }
    write_object_start(out, key);
    write_axis(out, "re", values, 0, values->values);
    write_axis(out, "im", values, 0, values->values + 1);
    write_object_end(out);
}

void write_counts(buffer *out, const char *key, const size_t *values, size_t count) {
    write_list_start(out, key);
    for (size_t i = 0; i < count; i++)
        write_number(out, NULL, values[i]);
    write_list_end(out);
}
