#include "api/formats/json_writer.h"

#include "api/formats/number.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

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

/* How many lists start just before the value at `place`, or end just before it. */
static size_t lists_at(const array *values, size_t place) {
    size_t count = 0;
    for (size_t axis = values->rank; axis-- > 0 && place % values->shape[axis] == 0; count++)
        place /= values->shape[axis];
    return count;
}

static char *put_value(char *at, double value) {
    return isfinite(value) ? at + number_format(value, at) : stpcpy(at, "null");
}

/* Values of one innermost list, with the brackets and the comma that are due. */
static void write_run(buffer *out, const array *values, const double *next, size_t first,
                      size_t count) {
    char *room = buffer_reserve(out, count * (NUMBER_TEXT_SIZE + 1) + 2 * values->rank), *at = room;
    if (!room)
        return;
    size_t parts = array_parts(values);
    if (first > 0)
        *at++ = ',';
    at = put_value(mempcpy(at, "[[[[[[[[", lists_at(values, first)), *next);
    for (size_t i = 1; i < count; i++) {
        *at++ = ',';
        at = put_value(at, next[i * parts]);
    }
    at = mempcpy(at, "]]]]]]]]", lists_at(values, first + count));
    buffer_commit(out, at - room);
}
_Static_assert(ARRAY_MAX_RANK == 8, "write_run has a bracket for each axis");

void write_array_range(buffer *out, const array *values, size_t first, size_t count) {
    enum { LONGEST_RUN = 128 };
    size_t row = values->rank > 0 ? values->shape[values->rank - 1] : 1;
    for (size_t done = 0, run; done < count; done += run) {
        run = MIN(MIN(count - done, LONGEST_RUN), row - (first + done) % row);
        write_run(out, values, values->values + done * array_parts(values), first + done, run);
    }
}

static void write_part(buffer *out, const char *key, array values, size_t part) {
    size_t count = array_count(&values);
    start_value(out, key);
    if (count == 0) {
        buffer_append_text(out, "[]");
        return;
    }
    values.values += part;
    write_array_range(out, &values, 0, count);
}

void write_array(buffer *out, const char *key, const array *values) {
    if (!values->is_complex) {
        write_part(out, key, *values, 0);
        return;
    }
    write_object_start(out, key);
    write_part(out, "re", *values, 0);
    write_part(out, "im", *values, 1);
    write_object_end(out);
}

void write_counts(buffer *out, const char *key, const size_t *values, size_t count) {
    write_list_start(out, key);
    for (size_t i = 0; i < count; i++)
        write_number(out, NULL, values[i]);
    write_list_end(out);
}
