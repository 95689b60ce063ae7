/* Doubles to and from JSON text, exactly. Integers of 128 bits make that several times faster
 * than the C library, which handles only rare magnitudes. */
#pragma once

#include <stddef.h>

enum { NUMBER_MAX_LENGTH = 400, NUMBER_TEXT_SIZE = 56 };

/* Reads the JSON number that starts at `text`, rounded as strtod rounds it, and returns its end.
 * NULL when none starts there, or it is longer than NUMBER_MAX_LENGTH or overflows a double. */
const char *number_parse(const char *text, const char *end, double *value);

/* Writes the finite `value` so that it reads back the same. Returns the length; any bytes may
 * follow. */
size_t number_format(double value, char text[NUMBER_TEXT_SIZE]);
