#include "api/job_record.h"

#include "api/formats/json_writer.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

const char *const job_status_names[JOB_STATUS_COUNT + 1] = {"queued", "running",   "succeeded",
                                                            "failed", "cancelled", NULL};

job_status job_status_named(const char *name) {
    job_status status = 0;
    while (status < JOB_STATUS_COUNT && strcmp(job_status_names[status], name) != 0)
        status++;
    return status;
}

void random_id(char id[JOB_ID_SIZE]) {
    unsigned char random[JOB_ID_SIZE / 2];
    randombytes_buf(random, sizeof random);
    sodium_bin2hex(id, JOB_ID_SIZE, random, sizeof random);
}

bool job_has_ended(const job_record *record) {
    return record->status != JOB_QUEUED && record->status != JOB_RUNNING;
}

void write_time(buffer *out, const char *key, int64_t milliseconds) {
    time_t seconds = milliseconds / 1000;
    struct tm utc;
    if (milliseconds == 0 || !gmtime_r(&seconds, &utc)) {
        write_null(out, key);
        return;
    }
    char text[48];
    size_t length = strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &utc);
    snprintf(text + length, sizeof text - length, ".%03dZ", (int)(milliseconds % 1000));
    write_string(out, key, text);
}

void job_progress_write(buffer *out, const char *key, const vb_iteration *progress) {
    if (!progress) {
        write_null(out, key);
        return;
    }
    write_object_start(out, key);
    write_number(out, "column", progress->column);
    write_number(out, "iteration", progress->iteration);
    write_number(out, "log_evidence", progress->log_evidence);
    write_number(out, "noise_precision", progress->noise_precision);
    write_number(out, "change", progress->change);
    write_number(out, "support_size", progress->support_size);
    write_object_end(out);
}

void job_batches_write(buffer *out, const char *key, const job_record *record) {
    write_object_start(out, key);
    write_number(out, "done", record->batches_done);
    write_number(out, "total", record->batches);
    write_object_end(out);
}

void job_record_start(buffer *out, const job_record *record, const vb_iteration *progress) {
    write_object_start(out, NULL);
    write_string(out, "id", record->id);
    write_string(out, "status", job_status_names[record->status]);
    write_string(out, "kind", record->kind);
    write_string(out, "model", record->model);
    write_string(out, "name", record->name[0] ? record->name : NULL);
    write_time(out, "created_at", record->created_at);
    write_time(out, "started_at", record->started_at);
    write_time(out, "finished_at", record->finished_at);
    if (record->batches > 0)
        job_batches_write(out, "progress", record);
    else
        job_progress_write(out, "progress", progress);
    if (record->status == JOB_FAILED)
        api_error_write(out, "error", &record->error);
    else
        write_null(out, "error");
    write_json(out, "result", "", 0);
}

void job_record_write(buffer *out, const job_record *record, const vb_iteration *progress,
                      const buffer *result) {
    job_record_start(out, record, progress);
    if (result)
        buffer_append(out, result->data, result->size);
    else
        buffer_append_text(out, "null");
    write_object_end(out);
}
