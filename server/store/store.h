/* Where jobs and uploaded arrays live: in SQLite for one daemon, or in PostgreSQL for a cluster.
 * Any thread may call any function, and arguments are borrowed. A change is durable when its
 * function returns, unless it says otherwise. An id that is unknown, or another owner's, fails with
 * API_NOT_FOUND, and a write with no room for it with API_DISK_FULL.
 *
 *   queued --claim--> running --finish--> succeeded or failed
 *      ^----release------'                queued or running --cancel--> cancelled
 *
 * Workers claim tasks. A job is one task for each of its batches, if it has any, and then a last
 * task that makes the result. */
#pragma once

#include "api/job_parts.h"
#include "api/job_record.h"
#include "server/news.h"

enum {
    STORE_RESULT_PART = -1,   /* the input is parts 0 to JOB_PART_COUNT - 1, kept until the end */
    STORE_OUTCOMES_PART = -2, /* of the finished batches, in order, also kept until the end */
    OWNER_SIZE = 65,          /* a name with its final zero; it may be empty */
    ARRAY_ID_SIZE = JOB_ID_SIZE,
    STORE_CHUNK_BYTES = 1 << 20, /* stored results depend on it; each of their readers holds one */
};

typedef struct {
    const char *folder;   /* for SQLite */
    const char *database; /* a PostgreSQL URL, which takes the folder's place, or NULL */
    double lease_seconds;
    /* Zero means no limit. */
    int64_t queued_jobs; /* for each owner; past it, API_TOO_MANY */
    int64_t disk_bytes;  /* past it, new jobs and arrays get API_DISK_FULL */
} store_config;

typedef struct job_store job_store;

/* Makes or migrates the tables. NULL on failure. */
job_store *store_open(const store_config *config, api_error *error);
void store_close(job_store *store);

/* Whether other processes may be using it too. */
bool store_is_shared(const job_store *store);
double store_lease_seconds(const job_store *store);

/* Whether a call failed only because the database cannot be reached, and may be repeated. */
bool store_was_away(const api_error *error);

/* Tells `listener` of each change, by this process or another, until it is replaced by NULL. */
void store_listen(job_store *store, news_listener *listener, void *context);

/* Over all owners. */
typedef struct {
    int64_t jobs[JOB_STATUS_COUNT];
    int64_t arrays, array_bytes, disk_bytes;
    int64_t longest_wait_ms; /* the age of the oldest queued job */
    int64_t workers;         /* enlisted and alive */
    int64_t leases_lost;     /* the tasks that this process has taken back from dead workers */
} store_counts;

bool store_count(job_store *store, store_counts *counts, api_error *error);

/* Jobs, as their owners see them. */

typedef struct {
    const char *owner;
    byte_span parts[JOB_PART_COUNT];
    unsigned kept_parts; /* a bit for each part that stays until the job is removed */
    const char *array_ids[JOB_PART_COUNT]; /* the uploads that it uses, with NULL anywhere */
    const char *idempotency_key;           /* may be NULL */
    /* With a key: one or more hashes from job_fingerprint, joined. A job repeats a stored one if
     * its first hash is among that one's. */
    byte_span fingerprint;
    bool expires; /* whether it is deleted `keep_s` after it ends */
    double keep_s;
    double memory_bytes; /* the peak of one task, inputs included */
    bool needs_cuda;
    bool is_patient; /* storing it may take a few milliseconds longer, to share a sync */
} job_submission;

typedef struct {
    const char *owner;
    job_status status; /* JOB_STATUS_COUNT for any; arrays have none */
    int64_t before;    /* only lower sequence numbers */
    size_t limit;
} job_filter;

/* Queues the job with the id, kind, model, name and batches in `record`, and fills in the rest. If
 * the owner has a job with that key, `record` becomes that job, so its id changes; with another
 * fingerprint that is API_CONFLICT. An upload that is gone is API_INVALID. A shared store refuses
 * a job that needs a GPU that no enlisted worker has, or more memory than each of them has. */
bool store_insert(job_store *store, const job_submission *job, job_record *record,
                  api_error *error);
/* Only the part of that which finds a repeated job. API_NOT_FOUND if the key is new. */
bool store_find_repeat(job_store *store, const job_submission *job, job_record *record,
                       api_error *error);
bool store_get(job_store *store, const char *owner, const char *id, job_record *record,
               api_error *error);
/* Fills up to filter->limit `records`, newest first. */
bool store_list(job_store *store, const job_filter *filter, job_record *records, size_t *count,
                api_error *error);
/* Appends to the caller's `bytes`; nothing if the job has no such part. */
bool store_read_part(job_store *store, const char *owner, const char *id, int part, buffer *bytes,
                     api_error *error);

/* From one multiple of STORE_CHUNK_BYTES up to another, or to INT64_MAX. */
typedef struct {
    int part;
    int64_t from, to;
} part_range;

/* As store_read_part, for as much of the range as there is. */
bool store_read_range(job_store *store, const char *owner, const char *id, part_range range,
                      buffer *bytes, api_error *error);

/* Of a job that has ended: the time until keep_s deletes it, or INT64_MAX. */
bool store_life_left(job_store *store, const char *owner, const char *id, int64_t *life_ms,
                     api_error *error);

/* Does nothing to a job that has ended. */
bool store_cancel(job_store *store, const char *owner, const char *id, api_error *error);
bool store_remove(job_store *store, const char *owner, const char *id, api_error *error);

/* Tasks, as workers see them. */

/* What a process can run at all. Other tasks are left to other processes. */
typedef struct {
    double memory_bytes;
    bool has_cuda;
} worker_powers;

typedef struct {
    worker_powers powers;
    bool idle;           /* nothing runs in this process, so it takes any task within its powers */
    double memory_bytes; /* to spare now */
    /* If the first task is a reconstruction of just this size, it takes up to `more` like it, but
     * no more than its share of the waiting tasks, among the `idle_workers` of its process. */
    double alike_bytes;
    size_t more;
    int idle_workers;
} job_offer;

typedef struct {
    int64_t sequence;       /* the job's */
    int64_t batch, batches; /* equal for the last task */
    int64_t lease;          /* a random number, without which the task cannot be changed */
    double memory_bytes;
    char id[JOB_ID_SIZE], owner[OWNER_SIZE];
    bool alone; /* it is suspected of killing its process, so nothing may run beside it */
} job_claim;

/* Fills 1 + offer.more `claims`, and leaves the ids empty of those that it has no task for. Owners
 * take turns, each with their oldest task; a job's next batch joins the end of its owner's queue
 * when the one before is claimed. A task that needs more than is to spare keeps its turn. A claim
 * outlives the process, though perhaps not a power cut, and so does a release. */
bool store_claim(job_store *store, job_offer offer, job_claim *claims, api_error *error);

typedef struct {
    job_claim claim;
    byte_span output;  /* the result, or a batch's outcomes */
    api_error failure; /* which ends the job, unless its status is 0 */
    bool held;         /* set by store_finish */
} task_end;

/* Stores them all in one transaction. A batch's outcomes may not outlive a power cut. This and the
 * next two change nothing for a claim that is no longer held: the job may have ended, or the task
 * gone to another worker. */
bool store_finish(job_store *store, task_end *ends, size_t count, api_error *error);
bool store_release(job_store *store, const job_claim *claim, api_error *error);

enum { KEPT_EVENTS = 4096 };

typedef struct {
    uint64_t number; /* from 1, through all the columns of one run of the job */
    vb_iteration iteration;
} progress_event;

/* Starts the lease again, and shows other nodes `count` more events, which may be none. It fails
 * rather than wait for another transaction. */
bool store_renew(job_store *store, const job_claim *claim, const progress_event *events,
                 size_t count, bool *held, api_error *error);

/* Takes tasks back from dead workers, and deletes the jobs and uploads whose time has passed. In a
 * shared store a worker is dead once its lease has run out, and otherwise once its process is.
 * One thread at a time may sweep. */
bool store_sweep(job_store *store, api_error *error);

/* What only the nodes of a cluster need. */

/* Says that this process has so many workers for one more lease. With 0 it leaves. */
bool store_enlist(job_store *store, int workers, worker_powers powers, api_error *error);

/* Copies up to `capacity` of a running job's last KEPT_EVENTS events with numbers above `after`,
 * oldest first, and returns how many. Progress is not worth an error, so a failure gives none. */
size_t store_read_events(job_store *store, const job_record *job, uint64_t after,
                         progress_event *events, size_t capacity);
bool store_read_last_event(job_store *store, const job_record *job, progress_event *event);

/* Replaces `token`, of `size` bytes, with the first that any node proposed. */
bool store_agree_on_token(job_store *store, char *token, size_t size, api_error *error);

/* Uploaded arrays. */

/* A plain value that owns nothing. */
typedef struct {
    int64_t sequence;
    char id[ARRAY_ID_SIZE];
    array layout;         /* its `values` is NULL; the stored bytes are what that would point to */
    int64_t size;         /* in bytes */
    int64_t finite_bytes; /* before the first value that is not finite; set it before publishing */
    int64_t created_at;
} array_record;

/* An upload: begin with the id, layout and size in `record`, write the bytes in order, then publish
 * or discard. Nobody sees it until it is published, and one that stalls for four leases is
 * discarded. Unless `keep_s` is 0, it is deleted that long after it was published or last named by
 * a new job, or as soon afterwards as no job needs it. */
bool store_begin_array(job_store *store, const char *owner, array_record *record, api_error *error);
bool store_write_array(job_store *store, const array_record *record, int64_t offset,
                       byte_span bytes, api_error *error);
bool store_publish_array(job_store *store, const array_record *record, int64_t keep_s,
                         api_error *error);
void store_discard_array(job_store *store, const array_record *record);

bool store_get_array(job_store *store, const char *owner, const char *id, array_record *record,
                     api_error *error);
bool store_list_arrays(job_store *store, const job_filter *filter, array_record *records,
                       size_t *count, api_error *error);
/* Copies exactly `size` bytes, or fails with API_NOT_FOUND if the array has been removed. */
bool store_read_array(job_store *store, const array_record *record, int64_t offset, void *bytes,
                      size_t size, api_error *error);
/* API_CONFLICT while a queued or running job uses it. */
bool store_remove_array(job_store *store, const char *owner, const char *id, api_error *error);
