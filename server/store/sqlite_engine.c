/* SQLite in a data folder, which one process has to itself. */
#include "server/store/data_folder.h"
#include "server/store/sqlite_connection.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    READERS = 4,
    /* New work leaves this much of the disk, or a quarter of a small one, for results and
       deletions. */
    RESERVE_BYTES = 64 << 20,
};

typedef struct {
    db_engine engine;
    int folder; /* holds the lock */
    data_path path;
    /* Readers of their own, so that a poll waits neither for a sync nor for a large read. */
    sqlite_connection writer, readers[READERS];
} sqlite_engine;

static db_connection *begin(db_engine *engine, db_access access) {
    sqlite_engine *self = (sqlite_engine *)engine;
    sqlite_connection *chosen = access == DB_READ ? self->readers : &self->writer;
    for (int i = 1; access == DB_READ && i < READERS; i++)
        if (self->readers[i].queued < chosen->queued)
            chosen = &self->readers[i];
    return sqlite_take_turn(chosen, access);
}

/* Not the file's size: deleting leaves free pages in it, which later writes use. */
static int64_t bytes_in_use(db_connection *db) {
    int64_t pages = db_scalar(db, "PRAGMA page_count", NULL);
    return (pages - db_scalar(db, "PRAGMA freelist_count", NULL)) * SQLITE_PAGE_BYTES;
}

static int64_t reserve_of(const struct statvfs *disk) {
    return MIN(RESERVE_BYTES, (int64_t)(disk->f_blocks * disk->f_frsize / 4));
}

/* The log is copied into the database, with two syncs, whenever it reaches this size. SQLite's own
 * 4 MiB would do that three times in an upload of an 800 x 2000 matrix. */
static void size_log(sqlite_engine *self) {
    struct statvfs disk;
    if (fstatvfs(self->folder, &disk) == 0 && disk.f_blocks > 0)
        sqlite3_wal_autocheckpoint(self->writer.handle,
                                   (int)(reserve_of(&disk) / 2 / SQLITE_PAGE_BYTES));
}

static void require_disk(db_connection *db, int64_t bytes, int64_t at_once) {
    sqlite_engine *self = (sqlite_engine *)db->engine;
    struct statvfs disk;
    struct stat file;
    /* Where the size is unknown, the write itself finds out. */
    if (fstatvfs(self->folder, &disk) != 0 || disk.f_blocks == 0)
        return;
    int64_t spare = (int64_t)(disk.f_bavail * disk.f_frsize) - reserve_of(&disk);
    /* A transaction goes to the log first, so for a while it is there twice. */
    int64_t needed = bytes + at_once;
    /* Free pages, and pages that are still in the log, matter only when it is close. */
    if (needed + RESERVE_BYTES <= spare || stat(self->path.text, &file) != 0)
        return;
    spare += file.st_size - bytes_in_use(db);
    if (needed > spare)
        DB_FAIL(db, API_DISK_FULL, "",
                "the server's disk is full: this needs %" PRId64 " bytes, and %" PRId64
                " are to spare; delete jobs or arrays",
                needed, MAX(spare, 0));
}

static void close_engine(db_engine *engine) {
    sqlite_engine *self = (sqlite_engine *)engine;
    for (int i = 0; i < READERS; i++)
        sqlite_disconnect(&self->readers[i]);
    sqlite_disconnect(&self->writer);
    if (self->folder >= 0)
        close(self->folder);
    free(self);
}

db_engine *sqlite_open(const char *folder, api_error *error) {
    sqlite_engine *self = calloc(1, sizeof *self);
    if (!self) {
        api_error_no_memory(error);
        return NULL;
    }
    self->engine = (db_engine){.methods = &sqlite_methods,
                               .begin = begin,
                               .bytes_in_use = bytes_in_use,
                               .require_disk = require_disk,
                               .close = close_engine};
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* which takes one lock for every allocation */
    self->path = data_folder_file(folder, STORE_FILE);
    self->folder = data_folder_lock(folder, error);
    bool ok =
        self->folder >= 0 && sqlite_connect(&self->writer, &self->engine, self->path.text, error);
    for (int i = 0; ok && i < READERS; i++)
        ok = sqlite_connect(&self->readers[i], &self->engine, self->path.text, error);
    if (!ok) {
        close_engine(&self->engine);
        return NULL;
    }
    size_log(self);
    return &self->engine;
}
