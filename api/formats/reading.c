#include "api/formats/reading.h"

#include <stdarg.h>
#include <string.h>

void read_error_set(api_error *error, api_status status, const read_options *options,
                    const char *format, ...) {
    char text[sizeof error->detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    api_error_set(error, status, options->place, "%s: %s", options->place, text);
}

bool read_check_bytes(double bytes, const read_options *options, api_error *error) {
    return bytes <= options->max_bytes ||
           READ_FAIL(error, API_TOO_LARGE, options,
                     "found data that unpacks to %.0f bytes, expected at most %zu", bytes,
                     options->max_bytes);
}

bool read_check_rank(size_t rank, const read_options *options, api_error *error) {
    return rank <= ARRAY_MAX_RANK ||
           READ_INVALID(error, options, "found %zu axes, expected at most %d", rank,
                        ARRAY_MAX_RANK);
}

bool read_allocate(array *values, const read_options *options, api_error *error) {
    double bytes = sizeof(double) * array_parts(values);
    for (size_t axis = 0; axis < values->rank; axis++)
        bytes *= values->shape[axis];
    return array_check_file_size(values, options->place, error) &&
           read_check_bytes(bytes, options, error) && array_allocate(values, options->place, error);
}

size_t position_by_rows(const array *values, size_t position) {
    size_t by_rows = 0;
    for (size_t axis = 0; axis < values->rank; axis++) {
        by_rows = by_rows * values->shape[axis] + position % values->shape[axis];
        position /= values->shape[axis];
    }
    return by_rows;
}

bool variable_offer(variable_choice *choice, const char *name, bool is_numeric) {
    const char *wanted = choice->options->variable;
    bool matches = !wanted || strcmp(name, wanted) == 0;
    if (!is_numeric) {
        choice->found_other |= matches;
        return false;
    }
    size_t length = strlen(choice->names);
    snprintf(choice->names + length, sizeof choice->names - length, "%s%s",
             choice->count++ > 0 ? ", " : "", name);
    bool first = matches && !choice->found;
    choice->found |= matches;
    return first;
}

bool variable_chosen(const variable_choice *choice, api_error *error) {
    const read_options *options = choice->options;
    if (choice->found && (options->variable || choice->count == 1))
        return true;
    if (choice->found)
        return READ_INVALID(error, options, "found %zu arrays, so name the variable to read: %s",
                            choice->count, choice->names);
    if (choice->found_other)
        return READ_FAIL(error, API_NOT_FOUND, options,
                         "found text, a cell, a struct or an object in %.64s, expected a "
                         "numeric array saved as a variable of its own",
                         options->variable ? options->variable : "every variable");
    if (choice->count == 0)
        return READ_INVALID(error, options, "found no numeric array");
    return READ_FAIL(error, API_NOT_FOUND, options, "found no variable %.64s, expected one of: %s",
                     options->variable, choice->names);
}
