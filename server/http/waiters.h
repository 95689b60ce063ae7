/* Requests that wait for news of a job. Their connections are suspended, so they cost no thread.
 * A request joins, looks at the job, then sleeps or leaves: news in between is not lost. */
#pragma once

#include "server/http/lane.h"
#include "server/news.h"

typedef struct waiter {
    /* Set before joining. */
    const char *id;
    bool wants_progress;
    int socket;
    task *turn; /* what runs on the list's lane when it wakes */

    bool dismissed; /* its client has hung up or the daemon is stopping: it must not sleep again */

    /* The list's own. */
    bool joined, asleep, has_news;
    double deadline;
    LIST_ENTRY(waiter) link;
} waiter;

/* Whether its client has closed its side of the socket. */
bool waiter_has_hung_up(const waiter *entry);

typedef struct waiter_list waiter_list;

/* Borrows the lane. NULL on failure. Free it once the HTTP server and the workers have stopped. */
waiter_list *waiters_start(lane *threads, api_error *error);
void waiters_free(waiter_list *list);

/* The list borrows `entry`, whose id must not change, until it leaves or wakes. */
void waiters_join(waiter_list *list, waiter *entry);
void waiters_leave(waiter_list *list, waiter *entry);

/* Until there is news, clock_seconds passes `deadline` or it is dismissed. It may wake, on
 * another thread, before this returns. */
void waiters_sleep(waiter_list *list, waiter *entry, double deadline);

void waiters_tell(waiter_list *list, const char *id, job_news news);

/* Dismisses them all, for good: libmicrohttpd aborts if it stops with a connection suspended. */
void waiters_close(waiter_list *list);
