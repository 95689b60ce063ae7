#include "api/result_reader.h"

#include "api/formats/array_forms.h"

#include <math.h>
#include <string.h>

/* From the opening quote to just after the closing one. */
static const char *skip_string(const char *at) {
    for (at++; *at && *at != '"'; at++)
        at += at[0] == '\\' && at[1];
    return *at ? at + 1 : at;
}

/* Gives the comma or the bracket that follows the value. */
static const char *skip_value(const char *at) {
    for (size_t depth = 0;;) {
        at += strcspn(at, depth > 0 ? "\"[]{}" : "\"[]{},");
        if (*at == '"') {
            at = skip_string(at);
            continue;
        }
        bool opens = *at == '[' || *at == '{';
        if (!*at || (!opens && depth == 0))
            return at;
        depth = opens ? depth + 1 : depth - 1;
        at++;
    }
}

const char *result_member(const char *object, const char *key) {
    size_t length = strlen(key);
    for (const char *at = object; at && (*at == '{' || *at == ','); at = skip_value(at + 1))
        if (at[1] == '"' && strncmp(at + 2, key, length) == 0 &&
            strncmp(at + 2 + length, "\":", 2) == 0)
            return at + length + strlen(",\"\":");
    return NULL;
}

size_t result_value_size(const char *value) {
    return skip_value(value) - value;
}

const char *result_list_next(const char *at) {
    return (*at == '[' || *at == ',') && at[1] != ']' ? at + 1 : NULL;
}

size_t result_list_length(const char *value) {
    size_t count = 0;
    for (const char *at = value; (at = result_list_next(at)); count++)
        at = skip_value(at);
    return count;
}

static bool holds_arrays_everywhere(const char *outer, const char *key, bool *holds_arrays,
                                    api_error *error) {
    (void)outer, (void)key, (void)error;
    return *holds_arrays = true;
}

static bool read_numbers(const char *value, size_t size, array *values, api_error *error) {
    static const char start[] = "{\"result\":";
    json_split *split = json_split_new(holds_arrays_everywhere);
    if (!split)
        return API_NO_MEMORY(error);
    bool ok = json_split_feed(split, start, strlen(start), error) &&
              json_split_feed(split, value, size, error) && json_split_feed(split, "}", 1, error);
    json_t *holder = ok ? json_split_finish(split, error) : NULL;
    ok = holder && array_take(json_object_get(holder, "result"), split, "result", values, error);
    json_decref(holder);
    json_split_free(split);
    return ok;
}

bool result_array_read(const char *value, array *values, api_error *error) {
    if (*value == 't' || *value == 'f' || *value == 'n') {
        if (!array_allocate(values, "result", error))
            return false;
        values->values[0] = *value == 'n' ? NAN : (double)(*value == 't');
        return true;
    }
    size_t size = result_value_size(value);
    if (!read_numbers(value, size, values, error))
        return false;
    if (!memchr(value, '[', size))
        values->rank = 0;
    return true;
}
