/* The state of a submitted job, and the document that shows it. */
#pragma once

#include "api/job_spec.h"

#include <stdint.h>

typedef enum {
    JOB_QUEUED,
    JOB_RUNNING,
    JOB_SUCCEEDED,
    JOB_FAILED,
    JOB_CANCELLED,
    JOB_STATUS_COUNT
} job_status;

/* By status, then NULL. */
extern const char *const job_status_names[JOB_STATUS_COUNT + 1];

/* JOB_STATUS_COUNT when no status has that name. */
job_status job_status_named(const char *name);

enum { JOB_ID_SIZE = 33 };

/* A plain value that owns nothing. */
typedef struct {
    int64_t sequence; /* grows with each submission */
    char id[JOB_ID_SIZE];
    job_status status;
    char kind[16], model[32];
    char name[JOB_NAME_MAX_BYTES + 1];
    int64_t batches, batches_done;               /* none for a reconstruction */
    int64_t created_at, started_at, finished_at; /* Unix milliseconds; 0 until it happens */
    api_error error;                             /* only for JOB_FAILED */
} job_record;

/* Makes up the id of a new job or array, or a key. */
void random_id(char id[JOB_ID_SIZE]);

bool job_has_ended(const job_record *record);

/* Appends the job to `out`. `progress` and the `result` document are borrowed and may be NULL.
 * A job with batches shows those as its progress. */
void job_record_write(buffer *out, const job_record *record, const vb_iteration *progress,
                      const buffer *result);

/* The same up to where the result goes. The caller appends that, and a closing brace. */
void job_record_start(buffer *out, const job_record *record, const vb_iteration *progress);

/* Some of its members, written as by json_writer.h. Unix milliseconds become RFC 3339, or null. */
void job_progress_write(buffer *out, const char *key, const vb_iteration *progress);
void job_batches_write(buffer *out, const char *key, const job_record *record);
void write_time(buffer *out, const char *key, int64_t milliseconds);
