/* The little that the store asks of a database, so that its logic and its SQL are written once.
 * Work comes in turns. After the first failure in a turn its other statements do nothing, and
 * db_end reports that failure. Both engines know `?` and `?N` for parameters, and now_ms(), the
 * database's clock in Unix milliseconds. Beside a key, write other conditions so that no index
 * fits them (`<>`, not `=`): PostgreSQL may have made its plan when the table was empty. */
#pragma once

#include "api/error.h"
#include "api/job_parts.h"
#include "server/news.h"

#include <stdint.h>

enum { DB_MAX_STATEMENTS = 96, DB_MAX_VALUES = 16 };

/* The field of an error that says only that the database is out of reach. */
#define DB_AWAY "database"

typedef enum {
    DB_READ,  /* its statements may see different moments */
    DB_WRITE, /* a transaction that outlives the process, and is synced with the next DB_DURABLE */
    DB_LEASE, /* the same, and it does not wait for a connection behind others */
    DB_DURABLE, /* one that outlives a power cut */
    DB_PATIENT  /* the same, and it may wait a few milliseconds for others to share its sync */
} db_access;

static inline bool db_syncs(db_access access) {
    return access == DB_DURABLE || access == DB_PATIENT;
}

/* A statement's parameter, whose type never varies. The bytes are borrowed until the next
 * statement, and are NULL for SQL's. */
typedef struct {
    enum { DB_NO_MORE, DB_IS_INTEGER, DB_IS_TEXT, DB_IS_BLOB } type;
    int64_t number; /* an integer, or the size of a blob */
    const void *bytes;
} db_value;

#define DB_INTEGER(value) ((db_value){DB_IS_INTEGER, (int64_t)(value), NULL})
#define DB_TEXT(text) ((db_value){DB_IS_TEXT, 0, (text)})
#define DB_BLOB(data, size) ((db_value){DB_IS_BLOB, (int64_t)(size), (data)})
#define DB_VALUES(...) ((const db_value[]){__VA_ARGS__, {0}})

typedef struct db_engine db_engine;

/* The start of each engine's own connection. */
typedef struct {
    db_engine *engine;
    bool failed;
    api_error failure;
    const char *prepared[DB_MAX_STATEMENTS];
} db_connection;

/* What is called on a connection is called only while its turn has not failed, but for `end`. */
typedef struct {
    void (*query)(db_connection *db, size_t slot, const char *sql, const db_value *values);
    bool (*next)(db_connection *db);
    int64_t (*integer)(db_connection *db, int column);
    byte_span (*bytes)(db_connection *db, int column);
    int64_t (*changes)(db_connection *db); /* by the statement that has just ended */
    void (*script)(db_connection *db, const char *script);
    bool (*end)(db_connection *db, api_error *error);
} db_methods;

/* The start of each engine's own state. */
struct db_engine {
    const db_methods *methods;
    bool is_shared; /* by processes, whose writers run side by side and lock rows */
    db_connection *(*begin)(db_engine *engine, db_access access);
    int64_t (*bytes_in_use)(db_connection *db);
    /* May be NULL. Fails the turn unless the disk has room for `bytes` more, `at_once` of them in
     * one transaction. */
    void (*require_disk)(db_connection *db, int64_t bytes, int64_t at_once);
    /* Only if it is shared: tells the other processes, soon or never. */
    void (*broadcast)(db_engine *engine, job_news news, const char *id);
    void (*close)(db_engine *engine);
};

/* Both give NULL on failure. `hear` is told what other processes broadcast. */
db_engine *sqlite_open(const char *folder, api_error *error);
db_engine *postgres_open(const char *url, double lease_seconds, news_listener *hear, void *context,
                         api_error *error);

/* A SELECT that locks its rows. SQLite has one writer at a time, and no such clause. */
#define DB_LOCKING(db, sql, clause) ((db)->engine->is_shared ? sql " " clause : (sql))

/* Returns once the turn's work is committed, or rolled back with false. */
bool db_end(db_connection *db, api_error *error);

/* Starts a statement, and drops the rows of the one before. `sql` is static, as its address finds
 * the prepared statement. `values` comes from DB_VALUES, or is NULL. */
void db_query(db_connection *db, const char *sql, const db_value *values);
/* Whether there is another row. */
bool db_next(db_connection *db);
/* Both of those: whether there is a first row. */
bool db_find(db_connection *db, const char *sql, const db_value *values);
/* Runs a statement to its end. */
void db_run(db_connection *db, const char *sql, const db_value *values);
/* The same for one that changes rows, and counts them, without those that triggers change. */
int64_t db_change(db_connection *db, const char *sql, const db_value *values);
/* The first value of the first row, or 0 if there is none. */
int64_t db_scalar(db_connection *db, const char *sql, const db_value *values);
/* Runs several statements that take no parameters. */
void db_run_script(db_connection *db, const char *script);

/* Columns of the current row, where NULL reads as 0 or as empty. The bytes last until the next. */
int64_t db_integer(db_connection *db, int column);
byte_span db_bytes(db_connection *db, int column);
void db_copy_text(db_connection *db, int column, char *text, size_t size);

/* Fails the turn for a reason of the caller's, unless it has failed already. Do it before changing
 * anything, or those who share the transaction fail too. */
#define DB_FAIL(db, ...)                                                                           \
    ((db)->failed ? (void)0 : ((db)->failed = true, api_error_set(&(db)->failure, __VA_ARGS__)))
