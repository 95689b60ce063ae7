#include "api/job_parts.h"
#include "api/job_reader.h"
#include "api/job_run.h"
#include "check_main.h"
#include "tests/api/job_samples.h"
#include "vbrecon/runtime.h"

#include <math.h>

static double matrix[] = {2, 0, 1, 0, 3, 1}, measured[] = {2, 3}, picked[] = {0, 2};
static double sparse_matrix[] = {2, 1, 3, 1, 0, 0, 1, 1, 0, 2, 1, 2};
static double sparse_row[] = {2, 3, 0, 0, 0, 1}, pairs[] = {2, 1, 3, -1};

static const struct {
    const char *id;
    array values;
} uploads[] = {
    {"A", {.rank = 2, .shape = {2, 3}, .values = matrix}},
    {"y", {.rank = 2, .shape = {2, 1}, .values = measured}},
    {"rows", {.rank = 1, .shape = {2}, .values = picked}},
    {"complex", {.rank = 1, .shape = {2}, .is_complex = true, .values = pairs}},
    {"sparseA",
     {.rank = 2, .shape = {2, 3}, .is_sparse = true, .entries = 4, .values = sparse_matrix}},
    {"sparseY",
     {.rank = 2, .shape = {1, 2}, .is_sparse = true, .entries = 2, .values = sparse_row}},
};

enum { UPLOAD_COUNT = sizeof uploads / sizeof *uploads };

static int on_loan;

static const array *acquire(void *loans, const char *id, api_error *error) {
    for (size_t i = 0; i < UPLOAD_COUNT; i++)
        if (strcmp(uploads[i].id, id) == 0) {
            ++*(int *)loans;
            return &uploads[i].values;
        }
    api_error_set(error, API_NOT_FOUND, "", "no such array");
    return NULL;
}

static void release(void *loans, const array *lent) {
    ck_assert_ptr_nonnull(lent);
    --*(int *)loans;
}

static const job_spec empty_job = {.resolver = {acquire, release, &on_loan}};

/* `text` has single quotes for double ones. */
static bool read_job(const char *text, job_spec *job, api_error *error) {
    json_split *reader = job_reader_new();
    bool ok = true;
    for (; ok && *text; text++)
        ok = json_split_feed(reader, *text == '\'' ? "\"" : text, 1, error);
    ok = ok && job_reader_finish(reader, job, error) && job_spec_validate(job, error);
    json_split_free(reader);
    return ok;
}

static job_spec job_of(const char *text) {
    job_spec job = empty_job;
    api_error error;
    ck_assert_msg(read_job(text, &job, &error), "%s", error.detail);
    return job;
}

static bool copy_part(void *parts, int part, buffer *bytes, api_error *error) {
    byte_span stored = ((const byte_span *)parts)[part];
    buffer_append(bytes, stored.data, stored.size);
    return !bytes->failed || API_NO_MEMORY(error);
}

/* Stores the job, loads it again and solves that. */
static json_t *result_of(const char *text) {
    job_spec job = job_of(text), loaded = empty_job;
    job_result result = {0};
    buffer header = {0};
    byte_span parts[JOB_PART_COUNT];
    api_error error;
    ck_assert_msg(job_to_parts(&job, JOB_AS_STORED, &header, parts, &error) &&
                      job_from_parts(&(part_source){copy_part, parts}, &loaded, &error) &&
                      job_run(&loaded, NULL, &result, &error),
                  "%s", error.detail);
    ck_assert_double_gt(job_memory_estimate(&job), result.document.size);
    json_t *document = result_as_json(&result.document);
    job_result_free(&result);
    buffer_free(&header);
    job_spec_free(&loaded);
    job_spec_free(&job);
    ck_assert_int_eq(on_loan, 0);
    return document;
}

static const char *const same_jobs[][2] = {
    {"{'A': {'id': 'A'}, 'y': {'id': 'y'}}", "{'A': [[2,0,1],[0,3,1]], 'y': [2,3]}"},
    {"{'A': {'id': 'A'}, 'y': {'id': 'complex'}}",
     "{'A': [[2,0,1],[0,3,1]], 'y': {'re': [2,3], 'im': [1,-1]}}"},
    {"{'A': {'id': 'sparseA'}, 'y': {'id': 'sparseY'}}",
     "{'A': {'shape': [2,3], 'row': [0,0,1,1], 'col': [0,2,1,2], 'value': [2,1,3,1]}, 'y': [2,3]}"},
    {"{'A': {'operator': 'dct', 'rows': {'id': 'rows'}}, 'y': [2,3], 'signal': {'shape': 4}}",
     "{'A': {'operator': 'dct', 'rows': [0,2]}, 'y': [2,3], 'signal': {'shape': 4}}"},
    {"{'A': [[1,0],[1,1]], 'y': [2,3], 'x_true': {'id': 'y'}, 'signal': {'basis': {'id': 'A'}}}",
     "{'A': [[1,0],[1,1]], 'y': [2,3], 'x_true': [2,3], 'signal': {'basis': [[2,0,1],[0,3,1]]}}"},
};

START_TEST(an_id_gives_the_answer_of_the_array_itself) {
    json_t *by_id = result_of(same_jobs[_i][0]), *by_value = result_of(same_jobs[_i][1]);
    json_object_del(value_at(by_id, "diagnostics"), "solve_seconds");
    json_object_del(value_at(by_value, "diagnostics"), "solve_seconds");
    ck_assert(json_equal(by_id, by_value));
    json_decref(by_id);
    json_decref(by_value);
}
END_TEST

START_TEST(a_stored_job_keeps_ids_and_no_copies) {
    job_spec job = job_of("{'A': {'id': 'A'}, 'y': [2,3], 'signal': {'dictionary': null}}");
    buffer header = {0};
    byte_span parts[JOB_PART_COUNT];
    api_error error;
    ck_assert(job_to_parts(&job, JOB_AS_STORED, &header, parts, &error));
    ck_assert_ptr_eq(job.arrays[JOB_A].values, matrix);
    ck_assert_uint_eq(parts[1 + JOB_A].size, 0);
    buffer_free(&header);
    job_spec_free(&job);

    job = job_of("{'A': [[1,0],[1,1]], 'y': {'id': 'y'}, 'x_true': {'id': 'y'}}");
    const char *ids[JOB_ARRAY_COUNT];
    ck_assert_uint_eq(job_spec_upload_ids(&job, ids), 1);
    ck_assert_str_eq(ids[0], "y");
    job_spec_free(&job);
}
END_TEST

START_TEST(a_description_gives_the_layout_back) {
    const array *values = &uploads[_i].values;
    array layout;
    api_error error;
    ck_assert(upload_layout(upload_describe(values).text, &layout, &error));
    ck_assert(array_same_shape(&layout, values));
    ck_assert(layout.is_complex == values->is_complex && layout.is_sparse == values->is_sparse);
    ck_assert_uint_eq(upload_bytes(&layout), array_doubles(values) * sizeof(double));
}
END_TEST

static bool same_fingerprint(const char *first, const char *second) {
    char prints[2][JOB_FINGERPRINT_SIZE];
    for (int i = 0; i < 2; i++) {
        job_spec job = job_of(i ? second : first);
        buffer header = {0};
        byte_span parts[JOB_PART_COUNT];
        api_error error;
        ck_assert(job_to_parts(&job, JOB_AS_STORED, &header, parts, &error));
        job_fingerprint(parts, prints[i]);
        buffer_free(&header);
        job_spec_free(&job);
    }
    return strcmp(prints[0], prints[1]) == 0;
}

START_TEST(a_fingerprint_follows_the_meaning_of_a_job) {
    const char *job = "{'A': {'id': 'A'}, 'y': [2,3], 'name': 'a', 'keep_s': 5}";
    ck_assert(same_fingerprint(job, "{'keep_s':5.0,'name':'a','y':[2.0,3],'A':{'id':'A'}}"));
    ck_assert(!same_fingerprint(job, "{'A': {'id': 'A'}, 'y': [2,4], 'name': 'a', 'keep_s': 5}"));
    ck_assert(!same_fingerprint(job, "{'A': {'id': 'A'}, 'y': [2,3], 'name': 'b', 'keep_s': 5}"));
    ck_assert(
        !same_fingerprint(job, "{'A': {'id': 'sparseA'}, 'y': [2,3], 'name': 'a', 'keep_s': 5}"));
}
END_TEST

START_TEST(a_job_is_kept_for_ever_unless_it_says_otherwise) {
    job_spec kept = job_of("{'A': [[1]], 'y': 1}");
    job_spec brief = job_of("{'A': [[1]], 'y': 1, 'keep_s': 0.5}");
    ck_assert(isinf(kept.keep_s));
    ck_assert_double_eq(brief.keep_s, 0.5);
    job_spec_free(&kept);
    job_spec_free(&brief);
}
END_TEST

START_TEST(outputs_drop_all_else_but_what_warns) {
    json_t *result = result_of("{'A': {'id': 'A'}, 'y': [2,3], 'outputs': ['x'], 'model': 'gig',"
                               " 'options': {'max_iterations': 1}}");
    json_t *diagnostics = value_at(result, "diagnostics");
    ck_assert_uint_eq(json_object_size(result), 2);
    ck_assert_uint_eq(json_array_size(value_at(result, "x")), 3);
    ck_assert(json_is_false(value_at(diagnostics, "converged")));
    ck_assert_uint_gt(json_array_size(value_at(diagnostics, "warnings")), 0);
    ck_assert_ptr_null(json_object_get(diagnostics, "trace"));
    json_decref(result);
}
END_TEST

START_TEST(every_field_of_a_result_can_be_asked_for_alone) {
    const char *start = "{'A': [[1,0],[1,1]], 'y': [2,3], 'x_true': [2,3], 'signal': "
                        "{'intercept': true, 'basis': {'id': 'A'}}";
    char text[256];
    snprintf(text, sizeof text, "%s}", start);
    json_t *whole = result_of(text), *value;
    const char *key;
    json_object_foreach(whole, key, value) {
        snprintf(text, sizeof text, "%s, 'outputs': '%s'}", start, key);
        json_t *result = result_of(text);
        if (strcmp(key, "diagnostics") == 0)
            ck_assert_uint_eq(json_object_size(value_at(result, key)), json_object_size(value));
        else
            ck_assert(json_equal(value_at(result, key), value) && json_object_size(result) == 2);
        json_decref(result);
    }
    json_decref(whole);
}
END_TEST

static const char *const refusals[][2] = {
    {"{'A': {'id': 'A'}, 'y': {'id': 'gone'}}", "y: found the unknown id \"gone\""},
    {"{'A': {'id': '../A'}, 'y': 1}", "A: found the unknown id \"../A\""},
    {"{'A': {'id': 'file:///A.npy'}, 'y': 1}", "A: found the unknown id"},
    {"{'A': {'id': '0123456789abcdef0123456789abcdef0'}, 'y': 1}", "A: found the unknown id"},
    {"{'A': {'path': 'A.npy'}, 'y': 1}", "A.path: unknown key"},
    {"{'A': [[1]], 'y': 1, 'signal': {'dictionary': 'D.npy'}}", "found the string \"D.npy\""},
    {"{'A': {'id': 7}, 'y': 1}", "A.id: found a number"},
    {"{'A': {'id': 'A', 'shape': [3,2]}, 'y': 1}", "A.shape: unknown key"},
    {"{'A': {'id': 'A'}, 'y': [1,2,3]}", "y: found 3 values, expected 2"},
    {"{'A': [[1]], 'y': 1, 'outputs': ['x', 'stdd']}", "the nearest is \"std\""},
    {"{'A': [[1]], 'y': 1, 'outputs': []}", "outputs: found an empty list"},
    {"{'A': [[1]], 'y': 1, 'outputs': [1]}", "outputs: found a number"},
    {"{'A': [[1]], 'y': 1, 'keep_s': -1}", "keep_s: found -1"},
    {"{'A': [[1]], 'y': 1, 'keep_s': '1h'}", "keep_s: found the string"},
};

START_TEST(a_mistake_is_named_and_every_loan_returned) {
    job_spec job = empty_job;
    api_error error;
    ck_assert(!read_job(refusals[_i][0], &job, &error));
    ck_assert_int_eq(error.status, API_INVALID);
    ck_assert_msg(strstr(error.detail, refusals[_i][1]), "%s", error.detail);
    job_spec_free(&job);
    ck_assert_int_eq(on_loan, 0);
}
END_TEST

static void use_one_thread(void) {
    vb_use_threads(1);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, use_one_thread, NULL);
    tcase_add_loop_test(tests, an_id_gives_the_answer_of_the_array_itself, 0,
                        sizeof same_jobs / sizeof *same_jobs);
    tcase_add_test(tests, a_stored_job_keeps_ids_and_no_copies);
    tcase_add_loop_test(tests, a_description_gives_the_layout_back, 0, UPLOAD_COUNT);
    tcase_add_test(tests, a_fingerprint_follows_the_meaning_of_a_job);
    tcase_add_test(tests, a_job_is_kept_for_ever_unless_it_says_otherwise);
    tcase_add_test(tests, outputs_drop_all_else_but_what_warns);
    tcase_add_test(tests, every_field_of_a_result_can_be_asked_for_alone);
    tcase_add_loop_test(tests, a_mistake_is_named_and_every_loan_returned, 0,
                        sizeof refusals / sizeof *refusals);
}
