#include "api/job_parts.h"
#include "api/job_reader.h"
#include "api/job_run.h"
#include "api/model_list.h"
#include "check_main.h"
#include "tests/api/job_samples.h"
#include "vbrecon/runtime.h"

enum { ROWS = 30, COLUMNS = 50 };

/* Takes over `document`. */
static job_spec job_of(json_t *document) {
    FILE *file = tmpfile();
    ck_assert_int_eq(json_dumpf(document, file, 0), 0);
    json_decref(document);
    rewind(file);
    job_spec job = {0};
    api_error error;
    ck_assert_msg(job_read_file(file, &job, &error) && job_spec_validate(&job, &error), "%s",
                  error.detail);
    fclose(file);
    return job;
}

/* Frees `job`. */
static json_t *result_of(job_spec job) {
    job_result result = {0};
    api_error error;
    ck_assert_msg(job_run(&job, NULL, &result, &error), "%s", error.detail);
    json_t *document = result_as_json(&result.document);
    job_result_free(&result);
    job_spec_free(&job);
    return document;
}

static void assert_exactly(const json_t *result, const char *key, const double *values,
                           size_t count) {
    const json_t *list = value_at(result, key);
    ck_assert_uint_eq(json_array_size(list), count);
    for (size_t i = 0; i < count; i++)
        ck_assert_double_eq(json_number_value(json_array_get(list, i)), values[i]);
}

static void use_one_thread(void) {
    vb_use_threads(1);
}

START_TEST(the_document_holds_the_solvers_answer_exactly) {
    job_spec job = job_of(sample_job(1, ROWS, COLUMNS));
    vb_problem problem = job_spec_problem(&job);
    vb_result solved;
    ck_assert_int_eq(vb_solve(&problem, &job.settings, NULL, &solved, &(vb_error){0}), VB_OK);
    json_t *result = result_of(job);

    assert_exactly(result, "x", solved.x, COLUMNS);
    assert_exactly(result, "std", solved.std, COLUMNS);
    assert_exactly(result, "support_probability", solved.support_probability, COLUMNS);
    assert_exactly(result, "precision", solved.precision, COLUMNS);
    assert_exactly(result, "fitted", solved.fitted, ROWS);
    ck_assert_double_eq(number_at(result, "noise_std"), solved.reports[0].noise_std);
    ck_assert_double_eq(number_at(result, "diagnostics.iterations"), solved.diagnostics.iterations);
    const json_t *precisions = value_at(result, "diagnostics.trace.noise_precision");
    ck_assert_uint_eq(json_array_size(precisions), solved.diagnostics.iterations);
    ck_assert_double_eq(json_number_value(json_array_get(precisions, 0)),
                        solved.diagnostics.trace[0].noise_precision);
    ck_assert_double_lt(number_at(result, "metrics.nmse_db"), -30);
    ck_assert_str_eq(text_at(result, "model"), vb_model_name(vb_model_at(0)));
    ck_assert_str_eq(text_at(result, "version"), vb_version());
    vb_result_free(&solved);
    json_decref(result);
}
END_TEST

static job_spec job_with_settings(void) {
    json_t *document = sample_job(2, ROWS, COLUMNS);
    json_object_del(document, "x_true");
    json_object_update_new(document,
                           json_pack("{ss s{sf} s{ss si si sb sI}}", "model", "gig",
                                     "hyperparameters", "noise_std", 0.1 + 0.2, "options",
                                     "schedule", "paper", "max_iterations", 4, "tolerance", 0,
                                     "support_history", 1, "seed", (json_int_t)123456789));
    return job_of(document);
}

START_TEST(settings_reach_the_solver_and_come_back) {
    json_t *result = result_of(job_with_settings());
    ck_assert_str_eq(text_at(result, "model"), "gig");
    ck_assert_str_eq(text_at(result, "options.schedule"), "paper");
    ck_assert_double_eq(number_at(result, "hyperparameters.noise_std"), 0.1 + 0.2);
    ck_assert_double_eq(number_at(result, "seed"), 123456789);
    ck_assert_str_eq(text_at(result, "diagnostics.stop_reason"), "max_iterations");
    ck_assert_ptr_null(json_object_get(result, "metrics"));
    const json_t *history = value_at(result, "diagnostics.support_history");
    const json_t *sizes = value_at(result, "diagnostics.trace.support_size");
    ck_assert_uint_eq(json_array_size(history), 4);
    for (size_t i = 0; i < 4; i++)
        ck_assert_int_eq(json_array_size(json_array_get(history, i)),
                         json_integer_value(json_array_get(sizes, i)));
    json_decref(result);
}
END_TEST

static bool copy_part(void *parts, int part, buffer *bytes, api_error *error) {
    byte_span stored = ((const byte_span *)parts)[part];
    buffer_append(bytes, stored.data, stored.size);
    return !bytes->failed || API_NO_MEMORY(error);
}

static bool store_and_load(const job_spec *job, size_t bytes_lost, job_spec *loaded) {
    buffer header = {0};
    byte_span parts[JOB_PART_COUNT];
    api_error error;
    ck_assert(job_to_parts(job, JOB_AS_STORED, &header, parts, &error));
    parts[1].size -= bytes_lost;
    bool ok = job_from_parts(&(part_source){copy_part, parts}, loaded, &error);
    buffer_free(&header);
    return ok;
}

START_TEST(a_stored_job_gives_the_same_answer_unless_it_is_damaged) {
    job_spec job = job_with_settings(), loaded = {0}, damaged = {0};
    ck_assert(store_and_load(&job, 0, &loaded));
    ck_assert(!store_and_load(&job, sizeof(double), &damaged));
    job_spec_free(&damaged);
    json_t *first = result_of(job), *second = result_of(loaded);
    json_object_del(value_at(first, "diagnostics"), "solve_seconds");
    json_object_del(value_at(second, "diagnostics"), "solve_seconds");
    ck_assert(json_equal(first, second));
    json_decref(first);
    json_decref(second);
}
END_TEST

START_TEST(every_listed_default_is_accepted_in_a_job) {
    buffer text = {0};
    model_list_write(&text);
    json_t *list = json_loads(text.data, 0, NULL), *model, *parameter;
    size_t m, p;
    json_array_foreach(value_at(list, "models"), m, model) {
        json_t *document = sample_job(3, 4, 6);
        json_object_set(document, "model", value_at(model, "name"));
        for (vb_group group = 0; group < VB_GROUP_COUNT; group++) {
            json_t *values = json_object();
            json_array_foreach(value_at(model, vb_group_name(group)), p, parameter) {
                json_object_set(values, text_at(parameter, "name"), value_at(parameter, "default"));
            }
            json_object_set_new(document, vb_group_name(group), values);
        }
        job_spec job = job_of(document);
        ck_assert_ptr_eq(job.settings.model, vb_model_at(m));
        job_spec_free(&job);
    }
    ck_assert_ptr_null(vb_model_at(m));
    json_decref(list);
    buffer_free(&text);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, use_one_thread, NULL);
    tcase_add_test(tests, the_document_holds_the_solvers_answer_exactly);
    tcase_add_test(tests, settings_reach_the_solver_and_come_back);
    tcase_add_test(tests, a_stored_job_gives_the_same_answer_unless_it_is_damaged);
    tcase_add_test(tests, every_listed_default_is_accepted_in_a_job);
}
