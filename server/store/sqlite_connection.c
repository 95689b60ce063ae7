#include "server/store/sqlite_connection.h"

#include "server/clock.h"

#include <errno.h>
#include <semaphore.h>
#include <time.h>

/* Each member holds a thread, so few may be kept waiting for nothing. */
enum { MAX_MEMBERS = 64, MAX_PATIENT_MEMBERS = 16 };
static const double patience_seconds = 0.005;

/* On the stack of a thread that waits in end_turn. */
typedef struct member {
    struct member *next;
    int position;
    sem_t settled; /* not a condition of the turn, which the next group holds through its sync */
    bool ok;
    api_error *error;
} member;

/* SQLite reports a quota, a file-size limit or a failed sync as a plain I/O error, and in a commit
 * it does not record the cause, so that comes from errno. */
static bool is_out_of_room(int code) {
    return code == SQLITE_FULL ||
           (code == SQLITE_IOERR && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG));
}

static bool check(sqlite_connection *self, int code) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return !self->db.failed;
    if (is_out_of_room(code))
        DB_FAIL(&self->db, API_DISK_FULL, "", "the server's disk is full");
    else
        DB_FAIL(&self->db, API_UNAVAILABLE, "", "the job store failed: %s",
                code == SQLITE_NOMEM ? "out of memory" : sqlite3_errmsg(self->handle));
    self->broken = true;
    return false;
}

static void now_ms(sqlite3_context *call, int count, sqlite3_value **arguments) {
    (void)count, (void)arguments;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    sqlite3_result_int64(call, (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000);
}

bool sqlite_connect(sqlite_connection *self, db_engine *engine, const char *path,
                    api_error *error) {
    db_connection *db = &self->db;
    db->engine = engine;
    pthread_mutex_init(&self->turn, NULL);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    /* As a deterministic function, the clock is read once for each run of a statement. */
    if (check(self, sqlite3_open_v2(path, &self->handle, flags, NULL)))
        check(self,
              sqlite3_create_function(self->handle, "now_ms", 0, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                      NULL, now_ms, NULL, NULL));
    /* Debian turns secure_delete on, which would write every finished job's input once more. */
    db_run_script(db,
                  "PRAGMA busy_timeout = 10000; PRAGMA page_size = 4096; PRAGMA journal_mode = WAL;"
                  "PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;"
                  "PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 67108864");
    self->syncs = true;
    return !db->failed ||
           API_FAIL(error, db->failure.status, "", "%s: %s", path, db->failure.detail);
}

void sqlite_disconnect(sqlite_connection *self) {
    if (!self->handle)
        return;
    for (size_t i = 0; i < DB_MAX_STATEMENTS; i++)
        sqlite3_finalize(self->statements[i]);
    sqlite3_close(self->handle);
    pthread_mutex_destroy(&self->turn);
}

static void drop_rows(sqlite_connection *self) {
    if (!self->current)
        return;
    check(self, sqlite3_reset(self->current));
    sqlite3_clear_bindings(self->current); /* a reset keeps the borrowed bytes */
    self->current = NULL;
}

static void begin_writing(sqlite_connection *self, bool syncs) {
    /* This pragma acts when it is compiled, so it cannot be kept prepared. After a failure its
     * state is unknown, and false is the safe guess. */
    if (syncs != self->syncs)
        db_run_script(&self->db,
                      syncs ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
    self->syncs = syncs && !self->db.failed;
    db_run(&self->db, "BEGIN IMMEDIATE", NULL);
}

db_connection *sqlite_take_turn(sqlite_connection *self, db_access access) {
    self->queued++;
    pthread_mutex_lock(&self->turn);
    self->db.failed = self->broken = false;
    self->reads = access == DB_READ;
    self->changes_before_turn = sqlite3_total_changes64(self->handle);
    self->is_patient = access == DB_PATIENT && (!self->members || self->is_patient);
    if (!self->reads && !self->members)
        begin_writing(self, db_syncs(access));
    return &self->db;
}

static void roll_back(sqlite_connection *self) {
    /* Out of memory it may not compile, and the transaction must not stay open. */
    while (!sqlite3_get_autocommit(self->handle) &&
           sqlite3_exec(self->handle, "ROLLBACK", NULL, NULL, NULL) == SQLITE_NOMEM)
        sqlite3_sleep(1);
    /* An emptied log is written over from its start, which takes no new room. */
    if (self->db.failure.status == API_DISK_FULL)
        sqlite3_wal_checkpoint(self->handle, NULL);
}

static void settle(sqlite_connection *self) {
    db_connection *db = &self->db;
    if (!self->reads)
        db_run(db, "COMMIT", NULL);
    drop_rows(self);
    if (db->failed)
        roll_back(self);
    for (member *each = self->members, *next; each; each = next) {
        next = each->next;
        if (db->failed) {
            each->ok = false;
            *each->error = db->failure;
        }
        sem_post(&each->settled);
    }
    self->members = NULL;
}

/* Leaves the semaphore as it is. */
static bool is_settled_within(member *caller, double seconds) {
    struct timespec deadline = deadline_in(seconds);
    return sem_clockwait(&caller->settled, CLOCK_MONOTONIC, &deadline) == 0 &&
           sem_post(&caller->settled) == 0;
}

/* The first member of a patient transaction commits it, unless another turn does so in time. */
static void keep_time(sqlite_connection *self, member *first) {
    if (is_settled_within(first, patience_seconds))
        return;
    pthread_mutex_lock(&self->turn);
    if (!is_settled_within(first, 0))
        settle(self);
    pthread_mutex_unlock(&self->turn);
}

static bool end_turn(db_connection *db, api_error *error) {
    sqlite_connection *self = (sqlite_connection *)db;
    drop_rows(self);
    member caller = {.next = self->members,
                     .position = self->members ? self->members->position + 1 : 1,
                     .ok = !db->failed,
                     .error = error};
    sem_init(&caller.settled, 0, 0);
    self->members = &caller;
    if (db->failed)
        *error = db->failure;
    /* A refusal that changed nothing leaves the others' work alone. */
    if (!self->broken && sqlite3_total_changes64(self->handle) == self->changes_before_turn)
        db->failed = false;
    bool others_queued = --self->queued > 0;
    bool waits = self->is_patient && caller.position < MAX_PATIENT_MEMBERS;
    if (db->failed || self->reads || !self->syncs || !(others_queued || waits) ||
        caller.position == MAX_MEMBERS)
        settle(self);
    pthread_mutex_unlock(&self->turn);
    if (waits && caller.position == 1)
        keep_time(self, &caller);
    while (sem_wait(&caller.settled) != 0)
        continue;
    sem_destroy(&caller.settled);
    return caller.ok; /* NOLINT(clang-analyzer-core.StackAddressEscape): settle has unlinked it */
}

static int bind_value(sqlite3_stmt *query, int position, const db_value *value) {
    if (value->type == DB_IS_INTEGER)
        return sqlite3_bind_int64(query, position, value->number);
    if (value->type == DB_IS_TEXT)
        return sqlite3_bind_text(query, position, value->bytes, -1, SQLITE_STATIC);
    return sqlite3_bind_blob64(query, position, value->bytes, value->number, SQLITE_STATIC);
}

static void start_query(db_connection *db, size_t slot, const char *sql, const db_value *values) {
    sqlite_connection *self = (sqlite_connection *)db;
    sqlite3_stmt **statement = &self->statements[slot];
    drop_rows(self);
    if (db->failed || (!db->prepared[slot] &&
                       !check(self, sqlite3_prepare_v2(self->handle, sql, -1, statement, NULL))))
        return;
    db->prepared[slot] = sql;
    self->current = *statement;
    for (int i = 0; values[i].type; i++)
        check(self, bind_value(self->current, i + 1, &values[i]));
}

static bool next_row(db_connection *db) {
    sqlite_connection *self = (sqlite_connection *)db;
    errno = 0;
    int code = sqlite3_step(self->current);
    return check(self, code) && code == SQLITE_ROW;
}

static int64_t column_integer(db_connection *db, int column) {
    return sqlite3_column_int64(((sqlite_connection *)db)->current, column);
}

static byte_span column_bytes(db_connection *db, int column) {
    sqlite_connection *self = (sqlite_connection *)db;
    const void *bytes = sqlite3_column_blob(self->current, column);
    if (!bytes && sqlite3_errcode(self->handle) == SQLITE_NOMEM)
        check(self, SQLITE_NOMEM);
    return (byte_span){bytes, sqlite3_column_bytes(self->current, column)};
}

static int64_t count_changes(db_connection *db) {
    return sqlite3_changes64(((sqlite_connection *)db)->handle);
}

static void run_script(db_connection *db, const char *script) {
    sqlite_connection *self = (sqlite_connection *)db;
    drop_rows(self);
    errno = 0;
    check(self, sqlite3_exec(self->handle, script, NULL, NULL, NULL));
}

const db_methods sqlite_methods = {start_query,   next_row,   column_integer, column_bytes,
                                   count_changes, run_script, end_turn};
