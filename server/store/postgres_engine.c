/* PostgreSQL, through a few connections that are opened when they are first needed. */
#include "server/clock.h"
#include "server/log.h"
#include "server/store/postgres_news.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum { CONNECTIONS = 8, START_SECONDS = 10, START_PAUSE_MS = 200 };

typedef struct {
    postgres_connection connection;
    bool taken;
    unsigned losses; /* the engine's count when it was last taken */
} pooled;

typedef struct {
    db_engine engine;
    postgres_news *news;
    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t returned;
    unsigned losses;
    pooled pool[CONNECTIONS];
} postgres_engine;

/* The turn of a thread that is refused at once, as the database is known to be away. */
static _Thread_local db_connection refused;

/* Large arrays and results can keep all the others busy for longer than a lease. */
static pooled *first_free(postgres_engine *self, db_access access) {
    int usable = access == DB_LEASE ? CONNECTIONS : CONNECTIONS - 1;
    for (int i = 0; i < usable; i++)
        if (!self->pool[i].taken)
            return &self->pool[i];
    return NULL;
}

/* Whatever cut one connection has probably cut the others. And an idle one has nothing to read,
 * unless the server has said goodbye. */
static bool is_stale(const pooled *entry, unsigned losses) {
    struct pollfd socket = {.fd = PQsocket(entry->connection.link), .events = POLLIN};
    return entry->losses != losses || poll(&socket, 1, 0) > 0;
}

/* NULL while the database is away. */
static pooled *take(postgres_engine *self, db_access access) {
    pooled *entry = NULL;
    pthread_mutex_lock(&self->lock);
    while (postgres_news_in_touch(self->news) && !(entry = first_free(self, access)))
        pthread_cond_wait(&self->returned, &self->lock);
    if (entry)
        entry->taken = true;
    else
        self->losses++;
    unsigned losses = self->losses;
    pthread_mutex_unlock(&self->lock);
    if (!entry) {
        pthread_cond_signal(&self->returned); /* the next in line is refused too */
        return NULL;
    }
    if (is_stale(entry, losses))
        postgres_disconnect(&entry->connection);
    entry->losses = losses;
    return entry;
}

static db_connection *begin(db_engine *engine, db_access access) {
    pooled *entry = take((postgres_engine *)engine, access);
    if (!entry) {
        refused = (db_connection){.engine = engine};
        postgres_refuse_away(&refused);
        return &refused;
    }
    db_connection *db = &entry->connection.db;
    api_error cause;
    if (!postgres_connect(&entry->connection, &cause))
        log_line("%s", cause.detail);
    if (access != DB_READ)
        db_run_script(db, db_syncs(access) ? "BEGIN" : "BEGIN; SET LOCAL synchronous_commit = off");
    return db;
}

static void give_back(postgres_engine *self, pooled *entry) {
    pthread_mutex_lock(&self->lock);
    entry->taken = false;
    self->losses += entry->connection.was_cut;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_signal(&self->returned);
}

static bool end_turn(db_connection *db, api_error *error) {
    bool is_pooled = db != &refused;
    if (is_pooled)
        postgres_settle((postgres_connection *)db);
    bool ok = !db->failed;
    if (!ok)
        *error = db->failure;
    if (is_pooled)
        give_back((postgres_engine *)db->engine, (pooled *)db);
    return ok;
}

static int64_t bytes_in_use(db_connection *db) {
    return db_scalar(db, "SELECT CAST(sum(amount) AS BIGINT) FROM tallies WHERE status = 'bytes'",
                     NULL);
}

static void broadcast(db_engine *engine, job_news news, const char *id) {
    postgres_news_send(((postgres_engine *)engine)->news, news, id);
}

static void close_engine(db_engine *engine) {
    postgres_engine *self = (postgres_engine *)engine;
    if (self->news)
        postgres_news_stop(self->news);
    for (int i = 0; i < CONNECTIONS; i++)
        postgres_disconnect(&self->pool[i].connection);
    pthread_cond_destroy(&self->returned);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

/* The database may be starting beside us, but a login that it refuses is not worth a wait. */
static bool connect_at_start(postgres_connection *connection, api_error *error) {
    double deadline = clock_seconds() + START_SECONDS;
    while (!postgres_is_up(connection->url) && clock_seconds() < deadline)
        usleep(START_PAUSE_MS * 1000);
    return postgres_connect(connection, error);
}

db_engine *postgres_open(const char *url, double lease_seconds, news_listener *hear, void *context,
                         api_error *error) {
    static const db_methods methods = {postgres_query, postgres_next,    postgres_integer,
                                       postgres_bytes, postgres_changes, postgres_script,
                                       end_turn};
    postgres_engine *self = calloc(1, sizeof *self);
    if (!self) {
        api_error_no_memory(error);
        return NULL;
    }
    self->engine = (db_engine){.methods = &methods,
                               .is_shared = true,
                               .begin = begin,
                               .bytes_in_use = bytes_in_use,
                               .broadcast = broadcast,
                               .close = close_engine};
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->returned, NULL);
    postgres_connection closed = {.db.engine = &self->engine,
                                  .url = url,
                                  .lease_seconds = lease_seconds},
                        first = closed;
    for (int i = 0; i < CONNECTIONS; i++)
        self->pool[i].connection = closed;
    if (postgres_check_url(url, error) && connect_at_start(&first, error) &&
        (self->news = postgres_news_start(first, hear, context, error)))
        return &self->engine;
    close_engine(&self->engine);
    return NULL;
}
