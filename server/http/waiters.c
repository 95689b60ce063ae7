#include "server/http/waiters.h"

#include "server/clock.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 256 };
static const double HANG_UP_CHECK_SECONDS = 1, SHORTEST_ALARM_SECONDS = 0.02;

struct waiter_list {
    lane *threads;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t timer;
    double next_alarm;
    bool closed;
    LIST_HEAD(, waiter) buckets[BUCKETS];
};

static size_t bucket_of(const char *id) {
    size_t hash = 0;
    while (*id)
        hash = 31 * hash + (unsigned char)*id++;
    return hash % BUCKETS;
}

/* The entry may be freed from the moment it is on the lane. */
static void wake(waiter_list *list, waiter *entry) {
    LIST_REMOVE(entry, link);
    entry->joined = entry->asleep = false;
    entry->dismissed |= list->closed;
    lane_add(list->threads, entry->turn);
}

bool waiter_has_hung_up(const waiter *entry) {
    return poll(&(struct pollfd){.fd = entry->socket, .events = POLLRDHUP}, 1, 0) > 0;
}

/* libmicrohttpd does not watch a suspended connection, so one whose client gave up would count
 * against the limit on connections until its deadline. */
static void wake_overdue(waiter_list *list, double now, bool checks_hang_ups) {
    for (size_t i = 0; i < BUCKETS; i++)
        for (waiter *entry = LIST_FIRST(&list->buckets[i]), *next; entry; entry = next) {
            next = LIST_NEXT(entry, link);
            if (!entry->asleep)
                continue;
            entry->dismissed = list->closed || (checks_hang_ups && waiter_has_hung_up(entry));
            if (entry->dismissed || entry->deadline <= now)
                wake(list, entry);
            else
                list->next_alarm = fmin(list->next_alarm, entry->deadline);
        }
}

static void *watch_deadlines(void *context) {
    waiter_list *list = context;
    pthread_mutex_lock(&list->lock);
    for (double next_check = 0; !list->closed;) {
        double now = clock_seconds();
        bool checks_hang_ups = now >= next_check;
        if (checks_hang_ups)
            next_check = now + HANG_UP_CHECK_SECONDS;
        list->next_alarm = next_check;
        wake_overdue(list, now, checks_hang_ups);
        struct timespec alarm = deadline_in(fmax(list->next_alarm - now, SHORTEST_ALARM_SECONDS));
        pthread_cond_timedwait(&list->changed, &list->lock, &alarm);
    }
    pthread_mutex_unlock(&list->lock);
    return NULL;
}

waiter_list *waiters_start(lane *threads, api_error *error) {
    waiter_list *list = calloc(1, sizeof *list);
    if (list) {
        list->threads = threads;
        pthread_mutex_init(&list->lock, NULL);
        deadline_condition_init(&list->changed);
        if (pthread_create(&list->timer, NULL, watch_deadlines, list) == 0)
            return list;
    }
    free(list);
    api_error_no_memory(error);
    return NULL;
}

void waiters_join(waiter_list *list, waiter *entry) {
    pthread_mutex_lock(&list->lock);
    LIST_INSERT_HEAD(&list->buckets[bucket_of(entry->id)], entry, link);
    entry->joined = true;
    entry->has_news = false;
    pthread_mutex_unlock(&list->lock);
}

void waiters_leave(waiter_list *list, waiter *entry) {
    if (!entry->joined)
        return;
    pthread_mutex_lock(&list->lock);
    LIST_REMOVE(entry, link);
    entry->joined = false;
    pthread_mutex_unlock(&list->lock);
}

void waiters_sleep(waiter_list *list, waiter *entry, double deadline) {
    pthread_mutex_lock(&list->lock);
    entry->deadline = deadline;
    entry->asleep = true;
    if (entry->has_news || list->closed) {
        wake(list, entry);
    } else if (deadline < list->next_alarm) {
        list->next_alarm = deadline;
        pthread_cond_signal(&list->changed);
    }
    pthread_mutex_unlock(&list->lock);
}

void waiters_tell(waiter_list *list, const char *id, job_news news) {
    pthread_mutex_lock(&list->lock);
    for (waiter *entry = LIST_FIRST(&list->buckets[bucket_of(id)]), *next; entry; entry = next) {
        next = LIST_NEXT(entry, link);
        if (strcmp(entry->id, id) != 0 || (news == NEWS_OF_PROGRESS && !entry->wants_progress))
            continue;
        entry->has_news = true;
        if (entry->asleep)
            wake(list, entry);
    }
    pthread_mutex_unlock(&list->lock);
}

void waiters_close(waiter_list *list) {
    pthread_mutex_lock(&list->lock);
    list->closed = true;
    wake_overdue(list, 0, false);
    pthread_cond_signal(&list->changed);
    pthread_mutex_unlock(&list->lock);
}

void waiters_free(waiter_list *list) {
    if (!list)
        return;
    waiters_close(list);
    pthread_join(list->timer, NULL);
    pthread_cond_destroy(&list->changed);
    pthread_mutex_destroy(&list->lock);
    free(list);
}
