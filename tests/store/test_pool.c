/* The pool of workers, on a real store. */
#include "server/workers/pool.h"
#include "tests/store/fixture.h"

#include <stdatomic.h>

enum { BUDGET = 100, ENDLESS = 1000000 };

static worker_pool *pool;
static array_cache *cache;
static atomic_int ends, announcements;

static void count_end(job_news news, const char *id, void *context) {
    (void)id, (void)context;
    ends += news == NEWS_OF_END;
}

static void count_announcement(const char *id, void *context) {
    (void)id, (void)context;
    announcements++;
}

static void start(int workers) {
    cache = array_cache_new(store, 0, &error);
    store_listen(store, count_end, NULL);
    pool_config config = {store, cache, workers, BUDGET, count_announcement, NULL};
    pool = pool_start(&config, &error);
    ASSERT_OK(pool != NULL);
}

static void stop(void) {
    ck_assert(pool_stop(pool));
    array_cache_free(cache);
}

static void queue(const char *id, int iterations, job_submission submission) {
    uint64_t state = 1;
    job_spec job = {
        .fields = json_pack("{ss s{si si}}", "model", "gig", "options", "tolerance", 0,
                            "max_iterations", iterations),
        .arrays = {
            [JOB_A] = {.rank = 2, .shape = {100, 200}}, [JOB_Y] = {.rank = 1, .shape = {100}}}};
    for (job_array role = JOB_A; role <= JOB_Y; role++) {
        ASSERT_OK(array_allocate(&job.arrays[role], "", &error));
        for (size_t i = 0; i < array_count(&job.arrays[role]); i++)
            job.arrays[role].values[i] = random_uniform(&state);
    }
    buffer header = {0};
    ASSERT_OK(job_spec_validate(&job, &error) &&
              job_to_parts(&job, JOB_AS_STORED, &header, submission.parts, &error));
    submission.owner = submission.owner ? submission.owner : "ann";
    ASSERT_OK(try_insert(id, submission));
    buffer_free(&header);
    job_spec_free(&job);
}

static void await_iteration(const char *id, size_t iteration) {
    vb_iteration progress;
    while (!pool_progress(pool, id, &progress) || progress.iteration < iteration)
        usleep(1000);
}

static void await_ends(int count) {
    while (ends < count)
        usleep(1000);
}

static void cancel(const char *owner, const char *id) {
    ASSERT_OK(store_cancel(store, owner, id, &error));
    pool_abandon(pool, id);
}

START_TEST(a_large_job_waits_for_memory_and_is_not_overtaken) {
    queue("first", ENDLESS, (job_submission){.memory_bytes = 30});
    queue("second", ENDLESS, (job_submission){.memory_bytes = 30});
    queue("large", ENDLESS, (job_submission){.memory_bytes = 95});
    queue("small", 1, (job_submission){.memory_bytes = 10});
    start(4);
    await_iteration("first", 1);
    await_iteration("second", 20);
    ck_assert_double_eq(pool_count(pool).memory_reserved, 60);
    cancel("ann", "first");
    cancel("ann", "second");
    await_iteration("large", 20);
    ck_assert_int_eq(record_of("ann", "small").status, JOB_QUEUED);
    cancel("ann", "large");
    await_ends(1);
    ck_assert_int_eq(record_of("ann", "small").status, JOB_SUCCEEDED);
    stop();
}
END_TEST

START_TEST(a_job_that_can_never_fit_is_refused_and_holds_nobody_up) {
    queue("huge", 1, (job_submission){.memory_bytes = BUDGET + 1});
    queue("exact", 1, (job_submission){.memory_bytes = BUDGET});
    start(2);
    ASSERT_REFUSED(pool_admits(pool, BUDGET + 1, false, &error), API_TOO_LARGE);
    await_ends(store_is_shared(store) ? 1 : 2);
    job_record huge = record_of("ann", "huge"); /* a cluster leaves it to a larger worker */
    ck_assert(store_is_shared(store) ? huge.status == JOB_QUEUED
                                     : huge.error.status == API_TOO_LARGE);
    ck_assert_int_eq(record_of("ann", "exact").status, JOB_SUCCEEDED);
    stop();
}
END_TEST

START_TEST(one_job_does_not_wait_behind_another_owners_many) {
    for (const char *id = "abcdefgh"; *id; id++)
        queue((char[]){*id, '\0'}, ENDLESS, (job_submission){0});
    start(1);
    await_iteration("a", 1);
    queue("lone", 1, (job_submission){.owner = "al"});
    cancel("ann", "a");
    await_iteration("b", 1);
    ck_assert_int_eq(record_of("al", "lone").status, JOB_SUCCEEDED);
    stop();
}
END_TEST

START_TEST(a_long_job_among_quick_ones_holds_neither_their_results_nor_their_claims) {
    for (const char *id = "abcdefghij"; *id; id++)
        queue((char[]){*id, '\0'}, *id == 'g' ? ENDLESS : 1, (job_submission){0});
    start(1);
    await_ends(6);
    await_iteration("g", 1);
    while (counts_now().jobs[JOB_QUEUED] < 3)
        usleep(1000);
    cancel("ann", "g");
    await_ends(9);
    stop();
    ck_assert_int_eq(counts_now().jobs[JOB_SUCCEEDED], 9);
}
END_TEST

START_TEST(a_suspect_runs_alone_and_a_stop_hands_it_back) {
    queue("suspect", ENDLESS, (job_submission){0});
    queue("other", 1, (job_submission){0});
    reopen(short_lease);
    for (int deaths = store_is_shared(store) ? 2 : 1; deaths > 0; deaths--) {
        assert_claims("suspect");
        lose_claims(1);
    }
    reopen((store_config){0});
    start(2);
    await_iteration("suspect", 20);
    stop();
    ck_assert_int_eq(counts_now().jobs[JOB_QUEUED], 2);
}
END_TEST

START_TEST(progress_is_announced_and_can_be_resumed) {
    progress_event events[4];
    queue("job", ENDLESS, (job_submission){0});
    start(1);
    await_iteration("job", 10);
    ck_assert_int_eq(announcements, 1);
    ck_assert_uint_eq(pool_events(pool, "job", 5, events, 4), 4);
    for (size_t i = 0; i < 4; i++) {
        ck_assert_uint_eq(events[i].number, 6 + i);
        ck_assert_uint_eq(events[i].iteration.iteration, 6 + i);
    }
    while (announcements < 2)
        usleep(1000);
    ck_assert_uint_eq(pool_events(pool, "other", 0, events, 4), 0);
    stop();
}
END_TEST

START_TEST(jobs_expire_even_without_workers) {
    queue("job", 1, (job_submission){.expires = true});
    start(0);
    cancel("ann", "job");
    while (store_get(store, "ann", "job", &(job_record){0}, &error))
        usleep(20000);
    ck_assert_int_eq(error.status, API_NOT_FOUND);
    stop();
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, store_setup, store_teardown);
    tcase_add_test(tests, a_large_job_waits_for_memory_and_is_not_overtaken);
    tcase_add_test(tests, a_job_that_can_never_fit_is_refused_and_holds_nobody_up);
    tcase_add_test(tests, one_job_does_not_wait_behind_another_owners_many);
    tcase_add_test(tests, a_long_job_among_quick_ones_holds_neither_their_results_nor_their_claims);
    tcase_add_test(tests, a_suspect_runs_alone_and_a_stop_hands_it_back);
    tcase_add_test(tests, progress_is_announced_and_can_be_resumed);
    tcase_add_test(tests, jobs_expire_even_without_workers);
}
