#include "api/job_reader.h"
#include "check_main.h"
#include "tests/api/job_samples.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static bool read_in_pieces(const char *text, size_t piece, job_spec *job, api_error *error) {
    json_split *reader = job_reader_new();
    bool ok = true;
    for (size_t at = 0, size = strlen(text); ok && at < size; at += piece)
        ok = json_split_feed(reader, text + at, MIN(piece, size - at), error);
    ok = ok && job_reader_finish(reader, job, error);
    json_split_free(reader);
    return ok;
}

/* Whether `lists` is rectangular and numeric and equals `values` from `*next` on. */
static bool holds(const json_t *lists, const array *values, size_t axis, size_t *next) {
    if (axis == values->rank)
        return json_is_number(lists) && json_number_value(lists) == values->values[(*next)++];
    bool same = json_is_array(lists) && json_array_size(lists) == values->shape[axis];
    for (size_t i = 0; same && i < values->shape[axis]; i++)
        same = holds(json_array_get(lists, i), values, axis + 1, next);
    return same;
}

static void assert_agrees_with_jansson(const char *text, const job_spec *job) {
    json_t *expected = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
    ck_assert_msg(expected != NULL, "accepted %s", text);
    for (job_array role = 0; role < JOB_ARRAY_COUNT; role++) {
        const json_t *lists = json_object_get(expected, job_array_name(role));
        size_t next = 0;
        ck_assert_msg(lists ? holds(lists, &job->arrays[role], 0, &next)
                            : !job->arrays[role].values,
                      "misread %s", text);
        json_object_del(expected, job_array_name(role));
    }
    ck_assert_msg(json_equal(expected, job->fields), "misread the rest of %s", text);
    json_decref(expected);
}

static char *random_job_text(uint64_t *state) {
    size_t rows = 1 + random_bits(state) % 4, columns = 1 + random_bits(state) % 5;
    json_t *job = sample_job(random_bits(state), rows, columns);
    json_object_set_new(job, "name", json_string("\"A\": [1] \\"));
    json_object_set_new(job, "options", json_pack("{s[i]}", "y", 7));
    size_t indent = random_bits(state) % 3, digits = 1 + random_bits(state) % 20;
    char *text = json_dumps(job, JSON_INDENT(indent) | JSON_REAL_PRECISION(digits) |
                                     (digits % 2 ? JSON_SORT_KEYS : JSON_COMPACT));
    json_decref(job);
    return text;
}

START_TEST(any_layout_in_any_pieces_reads_as_jansson_reads_it) {
    uint64_t state = 1;
    for (size_t trial = 0; trial < 1000; trial++) {
        char *text = random_job_text(&state);
        job_spec job = {0};
        api_error error;
        ck_assert_msg(read_in_pieces(text, 1 + trial % 97, &job, &error), "%s", error.detail);
        assert_agrees_with_jansson(text, &job);
        job_spec_free(&job);
        free(text);
    }
}
END_TEST

START_TEST(damaged_text_is_refused_or_read_as_jansson_reads_it) {
    static const char damage[] = "[]{},:\"\\ \n-+.eE019xn\xff";
    uint64_t state = 2;
    int accepted = 0;
    for (size_t trial = 0; trial < 10000; trial++) {
        char *text = random_job_text(&state);
        for (size_t hits = 1 + trial % 3; hits > 0; hits--) {
            size_t at = random_bits(&state) % strlen(text);
            text[at] = damage[random_bits(&state) % strlen(damage)];
        }
        job_spec job = {0};
        api_error error;
        if (read_in_pieces(text, 1 + trial % 61, &job, &error)) {
            assert_agrees_with_jansson(text, &job);
            accepted++;
        }
        job_spec_free(&job);
        free(text);
    }
    ck_assert_int_gt(accepted, 500);
}
END_TEST

#define PROBLEM "\"A\": [[1, 2, 3], [4, 5, 6]], \"y\": [1, 2]"
#define WITH_A(A) "{\"A\": " A ", \"y\": [1, 2]}"
#define WITH_Y(y) "{\"A\": [[1, 2, 3], [4, 5, 6]], \"y\": " y "}"
#define WITH(more) "{" PROBLEM ", " more "}"
#define WITH_SIGNAL(members) WITH("\"signal\": {" members "}")
#define SPARSE(shape, row, col, value)                                                             \
    "{\"shape\": " shape ", \"row\": " row ", \"col\": " col ", \"value\": " value "}"
#define DCT(members) "{\"operator\": \"dct\", " members "}"
#define SHAPED(A, y) "{\"A\": " A ", \"y\": " y ", \"signal\": {\"shape\": [2, 3]}}"

static const char *const accepted_jobs[] = {
    "\xEF\xBB\xBF\r\n{" PROBLEM "}\r\n",
    WITH_Y("[[1, 2]]"),
    WITH_Y("[[1], [2]]"),
    "{\"\\u0041\": [[1, 2, 3], [4, 5, 6]], \"y\": [1, 2]}",
    WITH("\"kind\": \"reconstruct\", \"x_true\": null, \"model\": null, \"signal\": {}"),
};

START_TEST(equivalent_forms_are_accepted) {
    job_spec job = {0};
    api_error error;
    ck_assert_msg(read_in_pieces(accepted_jobs[_i], 1, &job, &error) &&
                      job_spec_validate(&job, &error),
                  "%s", error.detail);
    ck_assert_uint_eq(vb_operator_columns(job.A), 3);
    ck_assert_double_eq(job_spec_problem(&job).y[1], 2);
    job_spec_free(&job);
}
END_TEST

static const struct {
    const char *text;
    api_status status;
    const char *detail;
} refusals[] = {
    {"", 400, "found no text"},
    {"job.json", 400, "starts with 'j'"},
    {"\xFF\xFE{", 400, "UTF-16"},
    {"{\"A\": [[1, 2], [3", 400, "A[1][0]: found the end"},
    {"{\"A\": [[1],\n[2]],\n\"y\" 1}", 400, "line 3"},
    {WITH("\"y\": [3, 4]"), 400, "duplicate"},
    {WITH_A("[[1, 2,], [3, 4]]"), 400, "A[0][2]: found ] after a comma"},
    {WITH_A("[[1 2], [3 4]]"), 400, "expected a comma"},
    {"{\"y\": [1]}", 422, "A: missing"},
    {"{\"A\": [[1]]}", 422, "y: missing"},
    {WITH_A("[[1, 2], [3]]"), 422, "A[1]: found 1 values, expected 2"},
    {WITH_A("[[1, 2], 3]"), 422, "A[1]: found a number, expected a list"},
    {WITH_A("[[1, [2]], [3, 4]]"), 422, "A[0][1]: found a list"},
    {WITH_A("[]"), 422, "empty array"},
    {WITH_A("[[], []]"), 422, "empty array of shape (2, 0)"},
    {WITH_A("[1, 2]"), 422, "shape (2,), expected a matrix"},
    {WITH_A("[[[[[[[[[1]]]]]]]]]"), 422, "nested over 8"},
    {WITH_A("[[1, 2], [3, NaN]]"), 422, "A[1][1]: found NaN, expected a finite number"},
    {WITH_A("[[1, 2], [\"3\", 4]]"), 422, "A[1][0]: found \"3\""},
    {WITH_A("\"A.npy\""), 422, "found the string \"A.npy\""},
    {WITH_A("{\"real\": [[1]], \"imag\": [[2]]}"), 422, "nearest is \"re\""},
    {WITH_Y("{}"), 422, "y: found an empty object"},
    {WITH_Y("{\"re\": [1, 2]}"), 422, "y.im: missing"},
    {WITH_Y("{\"re\": [1, 2], \"imag\": [1, 2]}"), 422,
     "y.imag: unknown key \"imag\"; the nearest is \"im\""},
    {WITH_Y("{\"re\": [1, 2], \"im\": [1]}"), 422, "y.im: found shape (1,), expected (2,)"},
    {WITH_Y("{\"re\": [1, 2], \"im\": [1, NaN]}"), 422, "y.im[1]: found NaN"},
    {WITH_Y("{\"re\": {\"re\": 1, \"im\": 1}, \"im\": 1}"), 422, "y.re: found complex values"},
    {WITH_A(SPARSE("[2]", "0", "0", "1")), 422, "A.shape: found 1 lengths, expected two"},
    {WITH_A(SPARSE("[2, 0]", "0", "0", "1")), 422, "A.shape[1]: found 0"},
    {WITH_A(SPARSE("[2, 3]", "[1, 2]", "[1, 1]", "[1, 1]")), 422,
     "A.row[1]: found 2, expected a whole number from 0 to 1; indices start at 0"},
    {WITH_A(SPARSE("[2, 3]", "0", "0.5", "1")), 422, "A.col[0]: found 0.5"},
    {WITH_A(SPARSE("[2, 3]", "[0, 1]", "0", "[1, 1]")), 422, "A.col: found 1 indices, expected 2"},
    {WITH_A(SPARSE("[2, 3]", "0", "0", "{\"re\": [1], \"im\": [null]}")), 422,
     "A.value.im[0]: found null"},
    {WITH_Y(SPARSE("[2, 1]", "-1", "0", "1")), 422, "y.row[0]: found -1"},
    {WITH_Y(SPARSE("[2, 1]", "[0, 0]", "[0, 0]", "[1e308, 1e308]")), 422, "y[0] is inf"},
    {WITH_Y(SPARSE("[2, 2e8]", "0", "0", "1")), 413,
     "y: found shape (2, 200000000), expected at most"},
    {WITH_A("{\"rows\": [0, 1]}"), 422, "A.operator: missing"},
    {WITH_A("{\"operator\": 7}"), 422, "A.operator: found a number, expected a name"},
    {WITH_A("{\"operator\": \"haddamard\"}"), 422, "nearest is \"hadamard\""},
    {WITH_A(DCT("\"row\": [0, 1]")), 422, "A.row: unknown key \"row\"; the nearest is \"rows\""},
    {WITH_A(DCT("\"shape\": [2]")), 422, "belongs in \"signal\""},
    {WITH_A(DCT("\"order\": \"sequency\"")), 422, "A.order"},
    {WITH_A(DCT("\"rows\": [0, 1]")), 422, "signal.shape: missing, and needed"},
    {WITH_A(DCT("\"rows\": [0, true]")), 422, "A.rows[1]: found true"},
    {WITH_A(DCT("\"signs\": [[1, 1], [1, 1]]")), 422, "A.signs: found an array of shape (2, 2)"},
    {WITH_A("{\"operator\": \"convolution\", \"kernel\": [[[[1]]]]}"), 422,
     "A.kernel: found an array of shape (1, 1, 1, 1)"},
    {SHAPED(DCT("\"rows\": [0, 6]"), "[1, 2]"), 422, "A.rows[1]"},
    {SHAPED(DCT("\"rows\": [[0, 1], [1, 2]]"), "[1, 2]"), 422, "expected a flat list"},
    {SHAPED(DCT("\"rows\": [[0, 1, 0], [0, 0, 1]]"), "[1, 2]"), 422, "looks like a mask"},
    {SHAPED(DCT("\"rows\": [[0, 1, 0], [0, 0, 1]]"), "[[0, 1, 0], [0, 0, 2]]"), 422,
     "looks like a mask"},
    {SHAPED(DCT("\"rows\": [0, 5]"), "[0, 1, 2]"), 422, "may be a header"},
    {SHAPED(DCT("\"rows\": [0, 5]"), "[[1, 2, 3], [4, 5, 6], [7, 8, 9]]"), 422,
     "expected (2,) or (2, L)"},
    {SHAPED(DCT("\"rows\": [0, 5]"), "[1, 2, 3, 4, 5, 6]"), 422,
     "only the values that A.rows lists"},
    {WITH_SIGNAL("\"shape\": [2, 2]"), 422, "signal.shape"},
    {WITH_SIGNAL("\"shape\": [1, 1, 1, 3]"), 422, "signal.shape: found 4 lengths"},
    {WITH_SIGNAL("\"shape\": [1.5, 2]"), 422, "found the length 1.5"},
    {WITH_SIGNAL("\"shape\": \"1x3\""), 422, "found the string \"1x3\""},
    {WITH_SIGNAL("\"shape\": [1e8, 1e8, 1e8]"), 413, "expected at most"},
    {WITH_SIGNAL("\"kind\": [\"image\"]"), 422, "signal.kind: found a list"},
    {WITH_SIGNAL("\"dictionery\": [[1]]"), 422, "nearest is \"dictionary\""},
    {WITH_SIGNAL("\"dictionary\": \"D.npy\""), 422, "found the string \"D.npy\""},
    {WITH_SIGNAL("\"dictionary\": [1, 2, 3]"), 422, "shape (3,), expected a matrix"},
    {WITH_SIGNAL("\"dictionary\": [[1], [2]]"), 422, "signal.dictionary"},
    {WITH_SIGNAL("\"dictionary\": " SPARSE("[3, 1]", "[0, 0]", "[0, 0]", "[1e308, 1e308]")), 422,
     "signal.dictionary.value adds up"},
    {WITH_SIGNAL("\"basis\": [[1], [2, 3]]"), 422, "signal.basis[1]: found 2 values"},
    {WITH_SIGNAL("\"basis\": [[1]], \"dictionary\": [[1]]"), 422, "one or the other"},
    {WITH("\"options\": {\"shape\": 3}"), 422, "belongs in \"signal\""},
    {WITH_Y("[1, -Infinity]"), 422, "y[1]: found -Infinity"},
    {WITH_Y("[null, 1]"), 422, "y[0]: found null"},
    {WITH_Y("[1e999, 1]"), 422, "y[0]: found 1e999"},
    {WITH_Y("[1, 2, 3, 4]"), 422, "y: found 4 values, expected 2"},
    {WITH_Y("[1, 2, 3]"), 422, "transposed"},
    {"{\"A\": [[1]], \"y\": [1], \"max_iterations\": 3}", 422, "belongs in \"options\""},
    {"{\"A\": {\"operator\": \"convolution\", \"kernel\": [[1, 2], [3, 4]]}, \"y\": [[1, 2], [3, "
     "4]]}",
     422, "signal.shape: found none with several axes, expected 2"},
    {WITH_Y("[[[1], [2]], [[3], [4]]]"), 422, "y: found an array of shape (2, 2, 1)"},
    {WITH_Y("[[1, 2], [3, 4], [5, 6], [7, 8]]"), 422, "y is probably transposed"},
    {WITH_Y("[[1, 2], [3, 4]], \"x_true\": [[1, 2, 3], [4, 5, 6]]"), 422,
     "shape (2, 3), expected (3, 2) like x"},
    {WITH("\"x_true\": [1, 2]"), 422, "x_true: found 2 values, expected 3"},
    {WITH("\"modle\": \"gig\""), 422, "nearest is \"model\""},
    {WITH("\"model\": \"GIG\""), 422, "nearest is \"gig\""},
    {WITH("\"modle\": 1"), 422, "options, signal)"},
    {WITH("\"trails\": 1"), 422, "nearest is \"trials\""},
    {WITH("\"kind\": \"image\""), 422, "belongs in signal.kind"},
    {"{\"A\": [1, 2], \"y\": [[1, 2, 3], [4, 5, 6]]}", 422, "probably swapped"},
    {"{\"A\": [[1, 2]], \"y\": [[1, 2, 3], [4, 5, 6]]}", 422, "probably swapped"},
    {WITH("\"kind\": \"studdy\""), 422, "the nearest is \"study\""},
    {WITH("\"name\": 7"), 422, "name: found a number"},
    {WITH("\"options\": []"), 422, "options: found a list, expected an object"},
    {WITH("\"options\": {\"tol\": 1}"), 422, "nearest is \"tolerance\""},
    {WITH("\"options\": {\"noise_std\": 1}"), 422, "belongs in \"hyperparameters\""},
    {WITH("\"options\": {\"tolerance\": \"1\"}"), 422, "options.tolerance: found the string"},
    {WITH("\"options\": {\"tolerance\": true}"), 422, "found true, expected a number"},
    {WITH("\"options\": {\"max_iterations\": 1.5}"), 422, "max_iterations"},
    {WITH("\"options\": {\"schedule\": \"slow\"}"), 422, "paper"},
    {WITH("\"hyperparameters\": {\"noise_std\": -1}"), 422, "hyperparameters.noise_std"},
    {WITH("\"name\": [[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]"), 422, "nested over 16"},
    {WITH("\"a\\nb\": 1"), 422, "\"a?b\""},
};

static void assert_refused(const char *text, size_t piece, api_status status, const char *detail) {
    job_spec job = {0};
    api_error error;
    ck_assert(!(read_in_pieces(text, piece, &job, &error) && job_spec_validate(&job, &error)));
    assert_contains(error.detail, detail);
    ck_assert_int_eq(error.status, status);
    job_spec_free(&job);
}

START_TEST(a_refusal_names_the_place_and_the_cause) {
    assert_refused(refusals[_i].text, 1, refusals[_i].status, refusals[_i].detail);
    assert_refused(refusals[_i].text, 4096, refusals[_i].status, refusals[_i].detail);
}
END_TEST

static const struct {
    const char *start, *repeated;
    size_t count;
    const char *end;
    api_status status;
    const char *detail;
} floods[] = {
    {"{\"name\": [", "{},", JSON_REST_MAX_BYTES, "{}]}", 413, "at the key \"name\""},
    {"{\"a\": [", "[1],", JSON_REST_MAX_BYTES, "[1]]}", 422, "nearest is \"A\""},
    {"{" PROBLEM ", \"signal\": {\"dict\": [", "[1],", JSON_REST_MAX_BYTES, "[1]]}}", 422,
     "nearest is \"dictionary\""},
    {"{\"y\": [0.", "1", 5000, "]}", 422, "y[0]: found 0.111"},
    {"{\"A\": {", "\"k\": [1],", JSON_MAX_ARRAYS + 1, "}}", 422, "more than 32 arrays"},
    {"{" PROBLEM ", \"name\": \"", "n", JOB_NAME_MAX_BYTES + 1, "\"}", 422, "at most 255"},
};

START_TEST(each_limit_holds) {
    buffer text = {0};
    buffer_append_text(&text, floods[_i].start);
    for (size_t i = 0; i < floods[_i].count; i++)
        buffer_append_text(&text, floods[_i].repeated);
    buffer_append_text(&text, floods[_i].end);
    assert_refused(text.data, 1 << 16, floods[_i].status, floods[_i].detail);
    buffer_free(&text);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, any_layout_in_any_pieces_reads_as_jansson_reads_it);
    tcase_add_test(tests, damaged_text_is_refused_or_read_as_jansson_reads_it);
    tcase_add_loop_test(tests, equivalent_forms_are_accepted, 0,
                        sizeof accepted_jobs / sizeof *accepted_jobs);
    tcase_add_loop_test(tests, a_refusal_names_the_place_and_the_cause, 0,
                        sizeof refusals / sizeof *refusals);
    tcase_add_loop_test(tests, each_limit_holds, 0, sizeof floods / sizeof *floods);
}
