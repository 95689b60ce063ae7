/* A job as it is stored: a small JSON header, then each array's doubles as they lie in memory.
 * The part of an absent array is empty, and so is that of an upload, whose id is in the header. */
#pragma once

#include "api/job_spec.h"

enum { JOB_PART_COUNT = 1 + JOB_ARRAY_COUNT, JOB_FINGERPRINT_SIZE = 33 };

typedef struct {
    const void *data;
    size_t size;
} byte_span;

typedef enum {
    JOB_AS_STORED, /* once validated: with its model, and copies of the uploads that it keeps */
    JOB_AS_SENT    /* with nothing added, so it needs no validation and no uploads */
} job_form;

/* `parts` borrow from `job` and from `header`, which the caller frees. */
bool job_to_parts(const job_spec *job, job_form form, buffer *header,
                  byte_span parts[JOB_PART_COUNT], api_error *error);

/* A hash in hexadecimal, the same for a repeated submission whatever its spacing and key order. */
void job_fingerprint(const byte_span parts[JOB_PART_COUNT], char text[JOB_FINGERPRINT_SIZE]);

/* `read` appends one stored part to the caller's `bytes`. */
typedef struct {
    bool (*read)(void *context, int part, buffer *bytes, api_error *error);
    void *context;
} part_source;

/* Fills `job`, which is empty but for its resolver, from the parts that it has, and validates it.
 * The caller frees the job, also after a failure. */
bool job_from_parts(const part_source *source, job_spec *job, api_error *error);
