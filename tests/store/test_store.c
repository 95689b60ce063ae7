/* The contract of server/store/store.h, for jobs. */
#include "tests/store/fixture.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The ids of a page, run together. */
static const char *listed(const char *owner, job_status status, int64_t before, size_t limit) {
    static char ids[64];
    job_record records[8];
    size_t count, length = 0;
    ASSERT_OK(
        store_list(store, &(job_filter){owner, status, before, limit}, records, &count, &error));
    ids[0] = '\0';
    for (size_t i = 0; i < count; i++)
        length += snprintf(ids + length, sizeof ids - length, "%s", records[i].id);
    return ids;
}

START_TEST(jobs_are_claimed_once_each_oldest_first) {
    insert("ann", "b");
    insert("ann", "a");
    job_claim claim = assert_claims("b");
    ASSERT_OK(store_release(store, &claim, &error));
    ck_assert(!assert_claims("b").alone);
    assert_claims("a");
    assert_claims("");
}
END_TEST

START_TEST(owners_take_turns) {
    const char *owners[] = {"bob", "bob", "bob", "bob", "", "cy", "cy"};
    for (int i = 0; i < 7; i++)
        insert(owners[i], (char[]){'0' + i, '\0'});
    for (const char *id = "0541623"; *id; id++)
        assert_claims((char[]){*id, '\0'});
}
END_TEST

START_TEST(a_job_ends_only_once) {
    insert("ann", "cancelled");
    insert("ann", "finished");
    job_claim cancelled = assert_claims("cancelled"), finished = assert_claims("finished");
    ASSERT_OK(store_cancel(store, "ann", "cancelled", &error));
    ck_assert(!finish(&cancelled, word));
    ck_assert_int_eq(record_of("ann", "cancelled").status, JOB_CANCELLED);
    assert_part("cancelled", STORE_RESULT_PART, (byte_span){0});

    ck_assert(finish(&finished, word));
    ck_assert(!finish(&finished, (byte_span){"other", 5}));
    ASSERT_OK(store_cancel(store, "ann", "finished", &error));
    ASSERT_OK(store_release(store, &finished, &error));
    ck_assert_int_eq(record_of("ann", "finished").status, JOB_SUCCEEDED);
    assert_part("finished", STORE_RESULT_PART, word);
    assert_part("finished", 1, (byte_span){0});

    ASSERT_OK(store_remove(store, "ann", "finished", &error));
    ck_assert(!finish(&finished, word));
    ASSERT_REFUSED(store_remove(store, "ann", "finished", &error), API_NOT_FOUND);
    store_counts counts = counts_now();
    for (job_status status = 0; status < JOB_STATUS_COUNT; status++)
        ck_assert_int_eq(counts.jobs[status], status == JOB_CANCELLED);
}
END_TEST

START_TEST(a_part_of_several_chunks_comes_back_whole) {
    enum { COUNT = 300001 };
    uint64_t state = 1, *values = malloc(COUNT * sizeof *values);
    for (size_t i = 0; i < COUNT; i++)
        values[i] = random_bits(&state);
    byte_span input = {values, COUNT * sizeof *values};
    ASSERT_OK(try_insert("large", (job_submission){.owner = "ann", .parts = {word, input}}));
    assert_part("large", 1, input);
    free(values);
}
END_TEST

START_TEST(an_owner_sees_only_their_own_jobs_newest_first) {
    for (const char *id = "abcd"; *id; id++)
        insert("ann", (char[]){*id, '\0'});
    insert("bob", "e");
    assert_claims("a");
    ASSERT_OK(store_cancel(store, "ann", "c", &error));
    ck_assert_str_eq(listed("ann", JOB_STATUS_COUNT, INT64_MAX, 8), "dcba");
    ck_assert_str_eq(listed("ann", JOB_STATUS_COUNT, record_of("ann", "d").sequence, 2), "cb");
    ck_assert_str_eq(listed("ann", JOB_QUEUED, INT64_MAX, 8), "db");
    ck_assert_str_eq(listed("bob", JOB_STATUS_COUNT, INT64_MAX, 8), "e");
    ASSERT_REFUSED(store_get(store, "bob", "a", &(job_record){0}, &error), API_NOT_FOUND);
    ASSERT_REFUSED(store_get(store, "ann", "\xff'", &(job_record){0}, &error), API_NOT_FOUND);
    ASSERT_REFUSED(store_read_part(store, "bob", "a", 0, &(buffer){0}, &error), API_NOT_FOUND);
    ASSERT_REFUSED(store_cancel(store, "bob", "a", &error), API_NOT_FOUND);
    ASSERT_REFUSED(store_remove(store, "bob", "a", &error), API_NOT_FOUND);
}
END_TEST

START_TEST(a_key_makes_one_job_for_each_owner) {
    reopen((store_config){.queued_jobs = 1}); /* a repeat takes no place */
    job_submission job = {.owner = "ann", .idempotency_key = "k\xff", .fingerprint = word};
    ASSERT_OK(try_insert("first", job));
    job_record repeat = {.id = "second"};
    ASSERT_OK(store_insert(store, &job, &repeat, &error));
    ck_assert_str_eq(repeat.id, "first");
    job.fingerprint = (byte_span){"ward", 4};
    ASSERT_REFUSED(try_insert("third", job), API_CONFLICT);
    job.owner = "bob";
    ASSERT_OK(try_insert("fourth", job));
    ck_assert_int_eq(counts_now().jobs[JOB_QUEUED], 2);
}
END_TEST

START_TEST(a_patient_job_with_no_company_is_stored_all_the_same) {
    ASSERT_OK(try_insert("a", (job_submission){.owner = "ann", .is_patient = true}));
    ck_assert_int_eq(record_of("ann", "a").status, JOB_QUEUED);
}
END_TEST

START_TEST(a_full_queue_or_store_refuses_until_there_is_room) {
    static const char large[600000];
    reopen((store_config){.queued_jobs = 2, .disk_bytes = 1 << 20});
    job_submission job = {.owner = "bob", .parts = {{large, sizeof large}}};
    insert("ann", "a");
    insert("ann", "b");
    ASSERT_REFUSED(try_insert("c", (job_submission){.owner = "ann"}), API_TOO_MANY);
    assert_claims("a");
    insert("ann", "c");
    ASSERT_OK(try_insert("d", job));
    ASSERT_REFUSED(try_insert("e", job), API_DISK_FULL);
    ASSERT_OK(store_remove(store, "bob", "d", &error));
    ASSERT_OK(try_insert("e", job));
}
END_TEST

enum { WRITERS = 8, ROUNDS = 40 };

/* All try the same keys with fingerprints of their own, so most turns are refusals. */
static void *race_for_keys(void *context) {
    int *wins = context;
    for (int round = 0; round < ROUNDS; round++) {
        char key[16];
        job_record record = {0};
        api_error refusal;
        snprintf(key, sizeof key, "%d", round);
        snprintf(record.id, sizeof record.id, "%d %p", round, context);
        job_submission job = {.owner = "ann",
                              .idempotency_key = key,
                              .fingerprint = {&context, sizeof context},
                              .is_patient = round % 4 > 0};
        if (store_insert(store, &job, &record, &refusal))
            *wins += store_get(store, "ann", record.id, &record, &refusal);
        else
            ck_assert_int_eq(refusal.status, API_CONFLICT);
    }
    return NULL;
}

static int sum_over_threads(void *(*count)(void *)) {
    pthread_t threads[WRITERS];
    int counts[WRITERS] = {0}, total = 0;
    for (int i = 0; i < WRITERS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, count, &counts[i]), 0);
    for (int i = 0; i < WRITERS; i++) {
        pthread_join(threads[i], NULL);
        total += counts[i];
    }
    return total;
}

START_TEST(a_refusal_does_not_undo_the_writes_that_share_its_commit) {
    ck_assert_int_eq(sum_over_threads(race_for_keys), ROUNDS);
    ck_assert_int_eq(counts_now().jobs[JOB_QUEUED], ROUNDS);
}
END_TEST

START_TEST(only_an_ended_job_past_its_keep_s_is_swept) {
    ASSERT_OK(try_insert("w", (job_submission){.owner = "ann", .expires = true}));
    ASSERT_OK(try_insert("x", (job_submission){.owner = "ann", .expires = true, .keep_s = 900}));
    insert("ann", "y");
    ASSERT_OK(try_insert("z", (job_submission){.owner = "ann", .expires = true}));
    for (const char *id = "xyz"; *id; id++)
        ASSERT_OK(store_cancel(store, "ann", (char[]){*id, '\0'}, &error));
    SWEEP_UNTIL(counts_now().jobs[JOB_CANCELLED] < 3);
    ck_assert_str_eq(listed("ann", JOB_STATUS_COUNT, INT64_MAX, 8), "yxw");
}
END_TEST

START_TEST(a_death_in_company_makes_suspects_and_a_lone_one_a_wait) {
    reopen(short_lease);
    insert("ann", "a");
    insert("ann", "b");
    for (int deaths = store_is_shared(store) ? 2 : 1; deaths > 0; deaths--) {
        ck_assert(!assert_claims("a").alone && !assert_claims("b").alone);
        lose_claims(2);
    }
    job_claim claim;
    ASSERT_OK(store_claim(store, (job_offer){idle.powers, .memory_bytes = 1e9}, &claim, &error));
    ck_assert_str_eq(claim.id, "");
    for (int stop = 0; stop < 10; stop++) { /* clean stops do not count */
        claim = assert_claims("a");
        ck_assert(claim.alone);
        ASSERT_OK(store_release(store, &claim, &error));
        reopen(short_lease);
    }
    assert_claims("a");
    lose_claims(1);
    ck_assert(assert_claims("b").alone);
    ck_assert_int_eq(record_of("ann", "a").status, JOB_QUEUED);
}
END_TEST

START_TEST(a_lost_claim_can_change_nothing) {
    reopen(short_lease);
    insert("ann", "a");
    job_claim lost = assert_claims("a");
    lose_claims(1);
    job_claim fresh = assert_claims("a");
    bool held;
    ASSERT_OK(store_renew(store, &lost, NULL, 0, &held, &error));
    ck_assert(!held);
    ASSERT_OK(store_release(store, &lost, &error));
    ck_assert(!finish(&lost, (byte_span){"stale", 5}));
    ck_assert_int_eq(record_of("ann", "a").status, JOB_RUNNING);
    ck_assert(finish(&fresh, word));
    assert_part("a", STORE_RESULT_PART, word);
}
END_TEST

static void *claim_all(void *count) {
    api_error cause;
    for (task_end end = {.output = word};
         store_claim(store, idle, &end.claim, &cause) && end.claim.id[0];)
        *(int *)count += store_finish(store, &end, 1, &cause);
    return NULL;
}

START_TEST(workers_side_by_side_get_each_job_once) {
    for (int i = 0; i < ROUNDS; i++)
        insert((char[]){'a' + i % 3, '\0'}, (char[]){'0' + i, '\0'});
    ck_assert_int_eq(sum_over_threads(claim_all), ROUNDS);
    ck_assert_int_eq(counts_now().jobs[JOB_SUCCEEDED], ROUNDS);
}
END_TEST

START_TEST(jobs_of_one_size_are_claimed_and_finished_together) {
    for (const char *id = "abcde"; *id; id++)
        ASSERT_OK(try_insert((char[]){*id, '\0'},
                             (job_submission){.owner = "ann", .memory_bytes = *id == 'd' ? 9 : 7}));
    job_claim claims[5];
    job_offer offer = {idle.powers, .idle = true, .alike_bytes = 7, .more = 4};
    ASSERT_OK(store_claim(store, offer, claims, &error));
    ck_assert(strcmp(claims[2].id, "c") == 0 && !claims[3].id[0]);
    ASSERT_OK(store_cancel(store, "ann", "b", &error));
    task_end ends[] = {{.claim = claims[0], .output = word},
                       {.claim = claims[1]},
                       {.claim = claims[2], .failure.status = API_INVALID}};
    ASSERT_OK(store_finish(store, ends, 3, &error));
    ck_assert(ends[0].held && !ends[1].held && ends[2].held);
    assert_part("a", STORE_RESULT_PART, word);
    ck_assert_int_eq(record_of("ann", "c").status, JOB_FAILED);
    ASSERT_OK(store_claim(store, offer, claims, &error));
    ck_assert(strcmp(claims[0].id, "d") == 0 && !claims[1].id[0]);
}
END_TEST

START_TEST(a_bundle_leaves_idle_workers_their_share) {
    for (const char *id = "abcdefg"; *id; id++)
        insert("ann", (char[]){*id, '\0'});
    job_claim claims[8];
    job_offer offer = {idle.powers, .idle = true, .more = 7, .idle_workers = 3};
    for (const char *last = "ceg"; *last; last++, offer.idle_workers--) {
        size_t share = *last == 'c' ? 3 : 2;
        ASSERT_OK(store_claim(store, offer, claims, &error));
        ck_assert(claims[share - 1].id[0] == *last && !claims[share].id[0]);
    }
}
END_TEST

START_TEST(a_worker_whose_gpu_breaks_down_gets_no_more_jobs_for_it) {
    ASSERT_OK(store_enlist(store, 1, idle.powers, &error));
    ASSERT_OK(store_enlist(store, 1, (worker_powers){INFINITY, false}, &error));
    ASSERT_REFUSED(try_insert("gpu", (job_submission){.owner = "ann", .needs_cuda = true}),
                   API_INVALID);
}
END_TEST

START_TEST(kept_parts_outlive_the_end) {
    ASSERT_OK(try_insert(
        "a", (job_submission){.owner = "ann", .parts = {word, word, word}, .kept_parts = 5}));
    ASSERT_OK(store_cancel(store, "ann", "a", &error));
    for (int part = 0; part < 3; part++)
        assert_part("a", part, part == 1 ? (byte_span){0} : word);
}
END_TEST

START_TEST(a_job_beyond_a_workers_powers_is_left_to_others_and_blocks_nothing) {
    if (store_is_shared(store))
        ASSERT_OK(store_enlist(store, 1, idle.powers, &error));
    ASSERT_OK(try_insert("gpu", (job_submission){.owner = "ann", .needs_cuda = true}));
    ASSERT_OK(try_insert("large", (job_submission){.owner = "ann", .memory_bytes = 101}));
    insert("ann", "plain");
    job_claim claim;
    for (int i = 0; i < 2; i++) {
        ASSERT_OK(store_claim(store, (job_offer){{100, false}, .idle = true}, &claim, &error));
        ck_assert_str_eq(claim.id, i == 0 ? "plain" : "");
    }
    assert_claims("gpu");
    assert_claims("large");
}
END_TEST

START_TEST(a_cluster_refuses_what_no_worker_can_run) {
    job_submission gpu = {.owner = "ann", .needs_cuda = true},
                   large = {.owner = "ann", .memory_bytes = 101};
    ASSERT_REFUSED(try_insert("gpu", gpu), API_INVALID);
    ck_assert_str_eq(error.field, "options.device");
    ASSERT_OK(try_insert("early", large)); /* before any worker has started */
    ASSERT_OK(store_enlist(store, 2, (worker_powers){100, true}, &error));
    ck_assert_int_eq(counts_now().workers, 2);
    ASSERT_REFUSED(try_insert("large", large), API_TOO_LARGE);
    ASSERT_OK(try_insert("gpu", gpu));
    insert("ann", "plain");
    ASSERT_OK(store_enlist(store, 0, (worker_powers){100, true}, &error));
    reopen(short_lease);
    SWEEP_UNTIL(store_enlist(store, 1, (worker_powers){100, false}, &error) &&
                counts_now().jobs[JOB_FAILED] == 2);
    ck_assert_int_eq(record_of("ann", "early").error.status, API_TOO_LARGE);
    ck_assert_str_eq(record_of("ann", "gpu").error.field, "options.device");
    assert_claims("plain");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, store_setup, store_teardown);
    tcase_add_test(tests, jobs_are_claimed_once_each_oldest_first);
    tcase_add_test(tests, owners_take_turns);
    tcase_add_test(tests, a_job_ends_only_once);
    tcase_add_test(tests, a_part_of_several_chunks_comes_back_whole);
    tcase_add_test(tests, an_owner_sees_only_their_own_jobs_newest_first);
    tcase_add_test(tests, a_key_makes_one_job_for_each_owner);
    tcase_add_test(tests, a_patient_job_with_no_company_is_stored_all_the_same);
    tcase_add_test(tests, a_full_queue_or_store_refuses_until_there_is_room);
    tcase_add_test(tests, a_refusal_does_not_undo_the_writes_that_share_its_commit);
    tcase_add_test(tests, only_an_ended_job_past_its_keep_s_is_swept);
    tcase_add_test(tests, a_death_in_company_makes_suspects_and_a_lone_one_a_wait);
    tcase_add_test(tests, a_lost_claim_can_change_nothing);
    tcase_add_test(tests, workers_side_by_side_get_each_job_once);
    tcase_add_test(tests, jobs_of_one_size_are_claimed_and_finished_together);
    tcase_add_test(tests, a_bundle_leaves_idle_workers_their_share);
    if (getenv("DATABASE"))
        tcase_add_test(tests, a_worker_whose_gpu_breaks_down_gets_no_more_jobs_for_it);
    tcase_add_test(tests, kept_parts_outlive_the_end);
    tcase_add_test(tests, a_job_beyond_a_workers_powers_is_left_to_others_and_blocks_nothing);
    if (getenv("DATABASE"))
        tcase_add_test(tests, a_cluster_refuses_what_no_worker_can_run);
}
