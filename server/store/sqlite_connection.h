/* One SQLite connection that threads take turns on. Writers that queue up share one transaction,
 * and so one sync of the disk: they all commit, or they all fail. */
#pragma once

#include "server/store/sql.h"

#include <pthread.h>
#include <sqlite3.h>
#include <stdatomic.h>

enum { SQLITE_PAGE_BYTES = 4096 };

typedef struct {
    db_connection db;
    sqlite3 *handle;
    pthread_mutex_t turn;
    atomic_int queued;      /* threads that wait for a turn or have it */
    struct member *members; /* those whose turn is over and who wait for the commit */
    bool reads, syncs;      /* of the open transaction */
    bool is_patient;        /* every turn in it was DB_PATIENT */
    int64_t changes_before_turn;
    bool broken; /* the failure was SQLite's own */
    sqlite3_stmt *statements[DB_MAX_STATEMENTS], *current;
} sqlite_connection;

extern const db_methods sqlite_methods;

/* Opens into a zeroed `self`. Call sqlite_disconnect afterwards, also after a failure. */
bool sqlite_connect(sqlite_connection *self, db_engine *engine, const char *path, api_error *error);
void sqlite_disconnect(sqlite_connection *self);

/* A connection either always reads or always writes. */
db_connection *sqlite_take_turn(sqlite_connection *self, db_access access);
