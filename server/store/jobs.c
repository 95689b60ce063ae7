/* What owners do with their jobs. */
#include "server/store/internal.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#define SELECT_RECORDS                                                                             \
    "SELECT sequence, id, status, kind, model, name, batches, batches_done, created_at,"           \
    " started_at, finished_at, error_status, error_field, error_detail FROM jobs "
#define SELECT_JOB SELECT_RECORDS "WHERE id = ? AND owner = ?"
#define SELECT_PAGE(status)                                                                        \
    SELECT_RECORDS "WHERE owner = ?1 AND sequence < ?2 AND status = " status                       \
                   " ORDER BY 1 DESC LIMIT ?3"
#define PAGE_OF(status) "SELECT * FROM (" SELECT_PAGE("'" status "'") ") AS " status
#define OR_PAGE_OF(status) " UNION ALL " PAGE_OF(status)

static void read_record(db_connection *db, job_record *record) {
    char status[16];
    record->sequence = db_integer(db, 0);
    db_copy_text(db, 1, record->id, sizeof record->id);
    db_copy_text(db, 2, status, sizeof status);
    record->status = job_status_named(status);
    db_copy_text(db, 3, record->kind, sizeof record->kind);
    db_copy_text(db, 4, record->model, sizeof record->model);
    db_copy_text(db, 5, record->name, sizeof record->name);
    record->batches = db_integer(db, 6);
    record->batches_done = db_integer(db, 7);
    record->created_at = db_integer(db, 8);
    record->started_at = db_integer(db, 9);
    record->finished_at = db_integer(db, 10);
    record->error.status = db_integer(db, 11);
    db_copy_text(db, 12, record->error.field, sizeof record->error.field);
    db_copy_text(db, 13, record->error.detail, sizeof record->error.detail);
    if (record->status == JOB_STATUS_COUNT)
        DB_FAIL(db, API_INTERNAL, "", "job %s has the unknown status \"%s\"", record->id, status);
}

static void refuse_unknown(db_connection *db, const char *id) {
    DB_FAIL(db, API_NOT_FOUND, "id", "no job has the id \"%s\"", id);
}

/* Fails the turn when there is no such job. */
static job_record require_job(db_connection *db, const char *owner, const char *id, bool locks) {
    job_record record = {0};
    asked_id asked = store_asked_id(id);
    if (db_find(db, locks ? DB_LOCKING(db, SELECT_JOB, "FOR UPDATE") : SELECT_JOB,
                DB_VALUES(DB_TEXT(asked.text), DB_TEXT(owner))))
        read_record(db, &record);
    else
        refuse_unknown(db, id);
    return record;
}

/* In chunks, as both engines copy a value whole and refuse one over 1 GB. */
void store_write_part(db_connection *db, int64_t job, int part, int64_t start, byte_span bytes) {
    for (size_t done = 0; done < bytes.size; done += STORE_CHUNK_BYTES)
        db_run(db, "INSERT INTO chunks VALUES (?, ?, ?, ?)",
               DB_VALUES(DB_INTEGER(job), DB_INTEGER(part), DB_INTEGER(start + done),
                         DB_BLOB((const char *)bytes.data + done,
                                 MIN(STORE_CHUNK_BYTES, bytes.size - done))));
}

/* A header may hold any bytes, so a key is not text. */
static db_value key_of(const job_submission *job) {
    return DB_BLOB(job->idempotency_key, job->idempotency_key ? strlen(job->idempotency_key) : 0);
}

static bool find_repeat(db_connection *db, const job_submission *job, job_record *record) {
    if (!job->idempotency_key ||
        !db_find(db, "SELECT id, fingerprint FROM jobs WHERE owner = ? AND idempotency_key = ?",
                 DB_VALUES(DB_TEXT(job->owner), key_of(job))))
        return false;
    char id[JOB_ID_SIZE];
    db_copy_text(db, 0, id, sizeof id);
    byte_span stored = db_bytes(db, 1), offered = job->fingerprint;
    if (!memmem(stored.data, stored.size, offered.data,
                MIN(offered.size, JOB_FINGERPRINT_SIZE - 1)))
        DB_FAIL(db, API_CONFLICT, "Idempotency-Key",
                "Idempotency-Key: found the key of job %s, which is a different job; expected "
                "the same job or a new key",
                id);
    *record = require_job(db, job->owner, id, false);
    return true;
}

static void require_place(job_store *store, db_connection *db, const job_submission *job) {
    int64_t limit = store->config.queued_jobs, bytes = 0;
    int64_t queued = db_scalar(
        db, "SELECT CAST(sum(amount) AS BIGINT) FROM tallies WHERE status = 'queued' AND owner = ?",
        DB_VALUES(DB_TEXT(job->owner)));
    if (limit > 0 && queued >= limit)
        DB_FAIL(db, API_TOO_MANY, "",
                "the queue is full: you have %" PRId64 " jobs waiting, and the limit is %" PRId64,
                queued, limit);
    for (int part = 0; part < JOB_PART_COUNT; part++)
        bytes += (int64_t)job->parts[part].size;
    store_require_room(store, db, bytes, bytes);
    if (store_is_shared(store))
        store_require_worker(db, job);
}

/* False when another node has just taken the key. */
static bool add_row(db_connection *db, const job_submission *job, job_record *record) {
    if (!db_find(db,
                 "INSERT INTO jobs (id, owner, status, kind, model, name, batches, created_at,"
                 " idempotency_key, fingerprint, keep_ms, kept_parts, memory_bytes, needs_cuda)"
                 " VALUES (?, ?, 'queued', ?, ?, ?, ?, now_ms(), ?, ?, nullif(?, -1), ?, ?, ?)"
                 " ON CONFLICT DO NOTHING RETURNING sequence, created_at",
                 DB_VALUES(DB_TEXT(record->id), DB_TEXT(job->owner), DB_TEXT(record->kind),
                           DB_TEXT(record->model), DB_TEXT(record->name),
                           DB_INTEGER(record->batches), key_of(job),
                           DB_BLOB(job->fingerprint.data, job->fingerprint.size),
                           DB_INTEGER(job->expires ? MIN(job->keep_s, 1e15) * 1000 : -1),
                           DB_INTEGER(job->kept_parts), store_bytes_value(job->memory_bytes),
                           DB_INTEGER(job->needs_cuda))))
        return false;
    record->status = JOB_QUEUED;
    record->sequence = db_integer(db, 0);
    record->created_at = db_integer(db, 1);
    return true;
}

/* The expiry moves a little further than it must, so that a stream of jobs seldom writes it. */
static void use_upload(db_connection *db, int64_t job, int64_t upload) {
    db_run(db, "INSERT INTO uses VALUES (?, ?) ON CONFLICT DO NOTHING",
           DB_VALUES(DB_INTEGER(job), DB_INTEGER(upload)));
    db_run(db,
           "UPDATE arrays SET expires_at = now_ms() + keep_ms + keep_ms / 100"
           " WHERE sequence = ? AND expires_at - keep_ms < now_ms()",
           DB_VALUES(DB_INTEGER(upload)));
}

static bool add_job(job_store *store, db_connection *db, const job_submission *job,
                    job_record *record) {
    int64_t uploads[JOB_PART_COUNT];
    require_place(store, db, job);
    for (int i = 0; i < JOB_PART_COUNT; i++)
        uploads[i] =
            job->array_ids[i] ? store_require_upload(db, job->owner, job->array_ids[i]) : 0;
    if (!add_row(db, job, record))
        return false;
    db_run(db, "INSERT INTO tasks (job, batch, owner, turn) VALUES (?1, 0, ?2, ?1)",
           DB_VALUES(DB_INTEGER(record->sequence), DB_TEXT(job->owner)));
    for (int i = 0; i < JOB_PART_COUNT; i++) {
        store_write_part(db, record->sequence, i, 0, job->parts[i]);
        if (uploads[i])
            use_upload(db, record->sequence, uploads[i]);
    }
    return true;
}

bool store_insert(job_store *store, const job_submission *job, job_record *record,
                  api_error *error) {
    db_connection *db = store_begin(store, job->is_patient ? DB_PATIENT : DB_DURABLE);
    if (!find_repeat(db, job, record) && !add_job(store, db, job, record) &&
        !find_repeat(db, job, record))
        DB_FAIL(db, API_UNAVAILABLE, "", "a job with this key was being deleted; try again");
    return db_end(db, error) && store_announce(store, NEWS_OF_WORK, record->id);
}

bool store_find_repeat(job_store *store, const job_submission *job, job_record *record,
                       api_error *error) {
    db_connection *db = store_begin(store, DB_READ);
    if (!find_repeat(db, job, record))
        DB_FAIL(db, API_NOT_FOUND, "Idempotency-Key", "no job has this key");
    return db_end(db, error);
}

bool store_get(job_store *store, const char *owner, const char *id, job_record *record,
               api_error *error) {
    db_connection *db = store_begin(store, DB_READ);
    *record = require_job(db, owner, id, false);
    return db_end(db, error);
}

bool store_list(job_store *store, const job_filter *filter, job_record *records, size_t *count,
                api_error *error) {
    /* Merging five ranges of one index saves writing another. */
    static const char any_status[] = PAGE_OF("queued") OR_PAGE_OF("running") OR_PAGE_OF("succeeded")
        OR_PAGE_OF("failed") OR_PAGE_OF("cancelled") " ORDER BY 1 DESC LIMIT ?3";
    db_connection *db = store_begin(store, DB_READ);
    db_value owner = DB_TEXT(filter->owner), before = DB_INTEGER(filter->before),
             limit = DB_INTEGER(filter->limit);
    if (filter->status == JOB_STATUS_COUNT)
        db_query(db, any_status, DB_VALUES(owner, before, limit));
    else
        db_query(db, SELECT_PAGE("?4"),
                 DB_VALUES(owner, before, limit, DB_TEXT(job_status_names[filter->status])));
    for (*count = 0; db_next(db); ++*count)
        read_record(db, &records[*count]);
    return db_end(db, error);
}

bool store_read_part(job_store *store, const char *owner, const char *id, int part, buffer *bytes,
                     api_error *error) {
    return store_read_range(store, owner, id, (part_range){part, 0, INT64_MAX}, bytes, error);
}

bool store_read_range(job_store *store, const char *owner, const char *id, part_range range,
                      buffer *bytes, api_error *error) {
    db_connection *db = store_begin(store, DB_READ);
    asked_id asked = store_asked_id(id);
    bool found = db_find(db,
                         "SELECT bytes FROM chunks WHERE job = (SELECT sequence FROM jobs"
                         " WHERE id = ? AND owner = ?) AND part = ?"
                         " AND start >= ? AND start < ? ORDER BY start",
                         DB_VALUES(DB_TEXT(asked.text), DB_TEXT(owner), DB_INTEGER(range.part),
                                   DB_INTEGER(range.from), DB_INTEGER(range.to)));
    if (!found)
        require_job(db, owner, id, false);
    for (; found && !bytes->failed; found = db_next(db)) {
        byte_span chunk = db_bytes(db, 0);
        buffer_append(bytes, chunk.data, chunk.size);
    }
    return db_end(db, error) && (!bytes->failed || API_NO_MEMORY(error));
}

bool store_life_left(job_store *store, const char *owner, const char *id, int64_t *life_ms,
                     api_error *error) {
    db_connection *db = store_begin(store, DB_READ);
    asked_id asked = store_asked_id(id);
    if (!db_find(db,
                 "SELECT coalesce(finished_at + keep_ms - now_ms(), ?) FROM jobs"
                 " WHERE id = ? AND owner = ?",
                 DB_VALUES(DB_INTEGER(INT64_MAX), DB_TEXT(asked.text), DB_TEXT(owner))))
        refuse_unknown(db, id);
    *life_ms = db_integer(db, 0);
    return db_end(db, error);
}

bool store_cancel(job_store *store, const char *owner, const char *id, api_error *error) {
    db_connection *db = store_begin(store, DB_DURABLE);
    job_record job = require_job(db, owner, id, true);
    if (!job_has_ended(&job))
        db_run(db,
               "UPDATE jobs SET status = 'cancelled', finished_at = now_ms() WHERE sequence = ?",
               DB_VALUES(DB_INTEGER(job.sequence)));
    return db_end(db, error) && store_announce(store, NEWS_OF_CANCEL, id);
}

bool store_remove(job_store *store, const char *owner, const char *id, api_error *error) {
    db_connection *db = store_begin(store, DB_DURABLE);
    int64_t job = require_job(db, owner, id, true).sequence;
    db_run(db, "DELETE FROM jobs WHERE sequence = ?", DB_VALUES(DB_INTEGER(job)));
    return db_end(db, error) && store_announce(store, NEWS_OF_CANCEL, id);
}
