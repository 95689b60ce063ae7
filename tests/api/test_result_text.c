#include "api/formats/json_writer.h"
#include "api/result_text.h"
#include "check_main.h"
#include "tests/api/job_samples.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* The nested lists of one part, by the plainest way. */
static const double *write_lists(buffer *out, const char *key, const array *values, size_t axis,
                                 const double *next) {
    if (axis == values->rank) {
        write_number(out, key, *next);
        return next + array_parts(values);
    }
    write_list_start(out, key);
    for (size_t i = 0; i < values->shape[axis]; i++)
        next = write_lists(out, NULL, values, axis + 1, next);
    write_list_end(out);
    return next;
}

static void add_random_array(uint64_t *state, const char *name, buffer *document, buffer *json) {
    array values = {.rank = random_bits(state) % 4, .is_complex = random_bits(state) % 2};
    for (size_t axis = 0; axis < values.rank; axis++)
        values.shape[axis] = 1 + random_bits(state) % (values.rank == 1 ? 9000 : 6);
    ck_assert(array_allocate(&values, name, &(api_error){0}));
    for (size_t i = 0; i < array_doubles(&values); i++)
        values.values[i] = random_bits(state) % 50 ? random_uniform(state) : INFINITY;
    result_index_add(document, name, &values);
    if (values.is_complex) {
        write_object_start(json, name);
        write_lists(json, "re", &values, 0, values.values);
        write_lists(json, "im", &values, 0, values.values + 1);
        write_object_end(json);
    } else {
        write_lists(json, name, &values, 0, values.values);
    }
    array_free(&values);
}

static buffer text_from_pieces(const buffer *document, size_t piece_size) {
    buffer whole = {0}, out = {0};
    for (result_text text = result_text_start(document, &out); text.offset < document->size;) {
        size_t start = text.offset - text.offset % piece_size;
        buffer piece = {document->data + start, .size = MIN(piece_size, document->size - start)};
        result_text_continue(&text, &piece, start, &out);
        buffer_append(&whole, out.data, out.size);
        buffer_free(&out);
    }
    return whole;
}

START_TEST(the_text_is_the_same_however_the_document_is_cut) {
    uint64_t state = 1 + _i;
    buffer document = {0}, expected = {0};
    result_index_start(&document);
    write_object_start(&expected, NULL);
    for (const char *const *name = result_array_names; *name; name++)
        if (random_bits(&state) % 8 < (uint64_t)_i % 9)
            add_random_array(&state, *name, &document, &expected);
    buffer_append_text(&document, "{\"seed\":1}");
    write_number(&expected, "seed", 1);
    write_object_end(&expected);
    ck_assert_str_eq(result_json(&document), "{\"seed\":1}");
    for (size_t piece_size = 8; piece_size < 1 << 20; piece_size *= 3) {
        buffer text = text_from_pieces(&document, piece_size);
        ck_assert(text.data && strcmp(text.data, expected.data) == 0);
        buffer_free(&text);
    }
    buffer_free(&document);
    buffer_free(&expected);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_text_is_the_same_however_the_document_is_cut, 0, 27);
}
