/* Doubles to and from JSON text, exactly. Common magnitudes take a path in 128-bit integers that
 * is several times faster than the C library, which handles the rest. */
#pragma once

#include <stddef.h>

enum { NUMBER_MAX_LENGTH = 400, NUMBER_TEXT_SIZE = 40 };

/* Reads the JSON number that starts at `text`, rounded as strtod rounds it, and returns its end.
 * NULL when none starts there, or it is longer than NUMBER_MAX_LENGTH or overflows a double. */
const char *number_parse(const char *text, const char *end, double *value);

/* Writes the finite `value` so that it reads back the same. Returns the length; a zero may not
 * follow. */
size_t number_format(double value, char text[NUMBER_TEXT_SIZE]);
