#include "tests/api/job_samples.h"

#include "api/result_export.h"

#include <check.h>
#include <string.h>

uint64_t random_bits(uint64_t *state) {
    uint64_t bits = 0;
    for (int half = 0; half < 2; half++) {
        *state = *state * 6364136223846793005ULL + 1;
        bits = bits << 32 | *state >> 32;
    }
    return bits;
}

double random_uniform(uint64_t *state) {
    return (double)(int64_t)random_bits(state) * 0x1p-63;
}

static double true_entry(size_t column) {
    return column % 16 == 3 ? 1.5 : 0;
}

json_t *sample_job(uint64_t seed, size_t rows, size_t columns) {
    json_t *A = json_array(), *y = json_array(), *x = json_array();
    for (size_t i = 0; i < rows; i++) {
        json_t *row = json_array();
        double sum = 1e-3 * random_uniform(&seed);
        for (size_t j = 0; j < columns; j++) {
            double entry = random_uniform(&seed);
            json_array_append_new(row, json_real(entry));
            sum += entry * true_entry(j);
        }
        json_array_append_new(A, row);
        json_array_append_new(y, json_real(sum));
    }
    for (size_t j = 0; j < columns; j++)
        json_array_append_new(x, json_real(true_entry(j)));
    return json_pack("{so so so}", "A", A, "y", y, "x_true", x);
}

json_t *result_as_json(const buffer *document) {
    FILE *file = tmpfile();
    api_error error;
    ck_assert_msg(result_export(document, "json", NULL, file, &error), "%s", error.detail);
    rewind(file);
    json_t *json = json_loadf(file, JSON_REJECT_DUPLICATES, NULL);
    fclose(file);
    ck_assert_ptr_nonnull(json);
    return json;
}

json_t *value_at(const json_t *object, const char *path) {
    size_t length = strcspn(path, ".");
    json_t *value = json_object_getn(object, path, length);
    ck_assert_msg(value != NULL, "no \"%s\" in %.900s", path, json_dumps(object, 0));
    return path[length] ? value_at(value, path + length + 1) : value;
}

const char *text_at(const json_t *object, const char *path) {
    ck_assert_msg(json_is_string(value_at(object, path)), "%s is no string", path);
    return json_string_value(value_at(object, path));
}

double number_at(const json_t *object, const char *path) {
    ck_assert_msg(json_is_number(value_at(object, path)), "%s is no number", path);
    return json_number_value(value_at(object, path));
}

void assert_contains(const char *text, const char *part) {
    ck_assert_msg(strstr(text, part) != NULL, "expected \"%s\" in \"%.900s\"", part, text);
}
