/* Seeded jobs and JSON look-ups for the tests of the API, the daemon and the command line. */
#pragma once

#include "api/buffer.h"

#include <jansson.h>
#include <stdint.h>

/* Advances `state`, which starts as any seed. */
uint64_t random_bits(uint64_t *state);
/* In [-1, 1). */
double random_uniform(uint64_t *state);

/* A job whose x_true has a few non-zeros, with little noise. The caller owns it. */
json_t *sample_job(uint64_t seed, size_t rows, size_t columns);

/* A result document as the JSON that a client gets. The caller owns it. */
json_t *result_as_json(const buffer *document);

/* The value at a path such as "diagnostics.iterations", borrowed. The test fails without one. */
json_t *value_at(const json_t *object, const char *path);
const char *text_at(const json_t *object, const char *path);
double number_at(const json_t *object, const char *path);

void assert_contains(const char *text, const char *part);
