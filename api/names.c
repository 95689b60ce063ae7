#include "api/names.h"

#include "vbrecon/settings.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { COMPARED_LENGTH = 64 };

/* Levenshtein distance, ignoring case. */
static size_t edit_distance(const char *a, const char *b) {
    size_t a_length = strnlen(a, COMPARED_LENGTH), b_length = strnlen(b, COMPARED_LENGTH);
    size_t row[COMPARED_LENGTH + 1];
    for (size_t j = 0; j <= COMPARED_LENGTH; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            bool differ = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]);
            size_t best = MIN(diagonal + differ, MIN(row[j], row[j + 1]) + 1);
            diagonal = row[j + 1];
            row[j + 1] = best;
        }
    }
    return row[b_length];
}

/* An abbreviation, such as "tol", is nearer to its word than its length suggests. */
static size_t distance_to(const char *name, const char *known) {
    size_t distance = edit_distance(name, known);
    return strlen(name) >= 3 && strcasestr(known, name) ? MIN(distance, 1) : distance;
}

const char *nearest_name(const char *name, const char *const *known) {
    const char *nearest = known[0];
    for (; *known; known++)
        if (distance_to(name, *known) < distance_to(name, nearest))
            nearest = *known;
    return nearest;
}

void refuse_unknown_name(api_error *error, const char *field, const char *what, const char *name,
                         const char *const *known) {
    if (!known[0]) {
        api_error_set(error, API_INVALID, field, "%s: unknown %s \"%.64s\"; expected none", field,
                      what, name);
        return;
    }
    buffer list = {0};
    for (size_t i = 0; known[i]; i++) {
        buffer_append_text(&list, i > 0 ? ", " : "");
        buffer_append_text(&list, known[i]);
    }
    api_error_set(error, API_INVALID, field,
                  "%.96s: unknown %s \"%.64s\"; the nearest is \"%s\" (expected one of %s)", field,
                  what, name, nearest_name(name, known), list.failed ? "..." : list.data);
    buffer_free(&list);
}

void refuse_wrong_type(api_error *error, const char *field, const json_t *found,
                       const char *expected) {
    static const char *const types[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "a list", [JSON_INTEGER] = "a number",
        [JSON_REAL] = "a number",    [JSON_TRUE] = "true",    [JSON_FALSE] = "false",
        [JSON_NULL] = "null",
    };
    if (json_is_string(found))
        api_error_set(error, API_INVALID, field, "%s: found the string \"%.64s\", expected %s",
                      field, json_string_value(found), expected);
    else
        api_error_set(error, API_INVALID, field, "%s: found %s, expected %s", field,
                      types[json_typeof(found)], expected);
}

field_name field_in(const char *place, const char *key) {
    field_name field;
    snprintf(field.text, sizeof field.text, "%.46s.%.48s", place, key);
    return field;
}

bool check_keys(json_t *object, const char *place, const char *const *known, api_error *error) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at), *const *match = known;
        while (*match && strcmp(*match, key) != 0)
            match++;
        if (!*match) {
            refuse_unknown_name(error, field_in(place, key).text, "key", key, known);
            return false;
        }
    }
    return true;
}

json_t *member_if_given(const json_t *object, const char *key) {
    json_t *member = json_object_get(object, key);
    return json_is_null(member) ? NULL : member;
}

bool check_not_a_setting(const char *key, api_error *error) {
    const vb_model *model;
    for (size_t i = 0; (model = vb_model_at(i)); i++)
        for (vb_group group = 0; group < VB_GROUP_COUNT; group++)
            if (vb_parameter_named(model, group, key))
                return API_FAIL(error, API_INVALID, key,
                                "%s: unknown key; \"%s\" belongs in \"%s\"", key, key,
                                vb_group_name(group));
    return true;
}
