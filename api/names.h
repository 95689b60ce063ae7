/* Refusals that tell the user what was found and what would have been right. */
#pragma once

#include "api/error.h"

#include <jansson.h>

/* Fills `error` for a `name` that is none of `known`, which ends with NULL, and names the nearest.
 * `what` is the kind of name, such as "key". */
void refuse_unknown_name(api_error *error, const char *field, const char *what, const char *name,
                         const char *const *known);

/* Fills `error` for a value of the wrong JSON type. `expected` reads like "a number". */
void refuse_wrong_type(api_error *error, const char *field, const json_t *found,
                       const char *expected);

typedef struct {
    char text[96];
} field_name;

/* "place.key", cut short if it is too long. */
field_name field_in(const char *place, const char *key);

/* Refuses a key of the borrowed `object` that is none of `known`, which ends with NULL. */
bool check_keys(json_t *object, const char *place, const char *const *known, api_error *error);

/* The member `key` of `object`, borrowed, or NULL when it is absent or null. */
json_t *member_if_given(const json_t *object, const char *key);

/* Refuses a key at the top of a job that some model has as a setting, and says where it belongs. */
bool check_not_a_setting(const char *key, api_error *error);

/* One of `known`, which ends with NULL. The first wins a tie. */
const char *nearest_name(const char *name, const char *const *known);
