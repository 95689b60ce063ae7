/* What the readers of all formats share. Here `max_bytes` is never 0. */
#pragma once

#include "api/formats/formats.h"

/* Fill the error, after the file's name, and give false. */
#define READ_FAIL(error, status, options, ...)                                                     \
    (read_error_set(error, status, options, __VA_ARGS__), false)
#define READ_DAMAGED(error, options, ...) READ_FAIL(error, API_MALFORMED, options, __VA_ARGS__)
#define READ_INVALID(error, options, ...) READ_FAIL(error, API_INVALID, options, __VA_ARGS__)
void read_error_set(api_error *error, api_status status, const read_options *options,
                    const char *format, ...) __attribute__((format(printf, 4, 5)));

/* Sizes that a file claims are doubles, as their products can overflow an integer. */
bool read_check_bytes(double bytes, const read_options *options, api_error *error);
bool read_check_rank(size_t rank, const read_options *options, api_error *error);

/* As array_allocate, within the limit. */
bool read_allocate(array *values, const read_options *options, api_error *error);

/* Where the value at `position`, counted by columns, lies when stored by rows. */
size_t position_by_rows(const array *values, size_t position);

/* Picks the variable to read from those of a file. Start from {.options = options}. */
typedef struct {
    const read_options *options;
    size_t count; /* of numeric variables */
    bool found, found_other;
    char names[256];
} variable_choice;

/* Whether this is the one to read, provided that variable_chosen agrees once all are offered. */
bool variable_offer(variable_choice *choice, const char *name, bool is_numeric);
/* API_NOT_FOUND stands for a missing variable until format_read has seen it. */
bool variable_chosen(const variable_choice *choice, api_error *error);
