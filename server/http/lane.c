#include "server/http/lane.h"

#include <pthread.h>
#include <stdlib.h>

enum { STACK_BYTES = 2 << 20 };

struct lane {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    STAILQ_HEAD(, task) tasks;
    int sleepers;
    bool closed, is_waking;
    int thread_count;
    pthread_t threads[];
};

/* One thread is woken at a time, and wakes the next if tasks are left. So where the cores are busy,
 * few threads run a burst of short tasks. */
static void unlock_and_wake(lane *self) {
    bool wakes = !STAILQ_EMPTY(&self->tasks) && self->sleepers > 0 && !self->is_waking;
    self->is_waking |= wakes;
    pthread_mutex_unlock(&self->lock);
    if (wakes)
        pthread_cond_signal(&self->changed);
}

static task *take(lane *self) {
    pthread_mutex_lock(&self->lock);
    while (STAILQ_EMPTY(&self->tasks) && !self->closed) {
        self->sleepers++;
        pthread_cond_wait(&self->changed, &self->lock);
        self->sleepers--;
        self->is_waking = false;
    }
    task *next = STAILQ_FIRST(&self->tasks);
    if (next)
        STAILQ_REMOVE_HEAD(&self->tasks, link);
    unlock_and_wake(self);
    return next;
}

static void *run_tasks(void *self) {
    for (task *next; (next = take(self));)
        next->run(next->context);
    return NULL;
}

static bool start_threads(lane *self, int count) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    while (self->thread_count < count &&
           pthread_create(&self->threads[self->thread_count], &attributes, run_tasks, self) == 0)
        self->thread_count++;
    pthread_attr_destroy(&attributes);
    return self->thread_count == count;
}

lane *lane_start(int threads, api_error *error) {
    lane *self = calloc(1, sizeof *self + threads * sizeof(pthread_t));
    if (self) {
        pthread_mutex_init(&self->lock, NULL);
        pthread_cond_init(&self->changed, NULL);
        STAILQ_INIT(&self->tasks);
        if (start_threads(self, threads))
            return self;
    }
    lane_free(self);
    api_error_no_memory(error);
    return NULL;
}

void lane_add(lane *threads, task *next) {
    pthread_mutex_lock(&threads->lock);
    STAILQ_INSERT_TAIL(&threads->tasks, next, link);
    unlock_and_wake(threads);
}

void lane_free(lane *threads) {
    if (!threads)
        return;
    pthread_mutex_lock(&threads->lock);
    threads->closed = true;
    pthread_cond_broadcast(&threads->changed);
    pthread_mutex_unlock(&threads->lock);
    for (int i = 0; i < threads->thread_count; i++)
        pthread_join(threads->threads[i], NULL);
    pthread_cond_destroy(&threads->changed);
    pthread_mutex_destroy(&threads->lock);
    free(threads);
}
