#include "api/result_index.h"

#include <string.h>

const char *const result_array_names[RESULT_ARRAY_COUNT + 1] = {
    "x",         "std", "coefficients", "support_probability", "noise_std", "intercept", "fitted",
    "precision", NULL};

static const result_index empty_index = {"arrays", .json_start = sizeof(result_index)};

size_t result_array_named(const char *name) {
    size_t position = 0;
    while (position < RESULT_ARRAY_COUNT && strcmp(result_array_names[position], name) != 0)
        position++;
    return position;
}

void result_index_start(buffer *document) {
    buffer_append(document, &empty_index, sizeof empty_index);
}

void result_index_add(buffer *document, const char *name, const array *values) {
    buffer_append(document, values->values, array_doubles(values) * sizeof(double));
    if (document->failed)
        return;
    result_index index = result_index_of(document);
    size_t position = result_array_named(name);
    index.arrays[position].start = index.json_start;
    index.arrays[position].rank = values->rank;
    index.arrays[position].is_complex = values->is_complex;
    for (size_t axis = 0; axis < values->rank; axis++)
        index.arrays[position].shape[axis] = values->shape[axis];
    index.json_start = document->size;
    memcpy(document->data, &index, sizeof index);
}

result_index result_index_of(const buffer *document) {
    result_index index = {0};
    if (document->size >= sizeof index && strcmp(document->data, empty_index.mark) == 0)
        memcpy(&index, document->data, sizeof index);
    return index;
}

array result_index_layout(const result_index *index, size_t position) {
    array layout = {.rank = index->arrays[position].rank,
                    .is_complex = index->arrays[position].is_complex};
    for (size_t axis = 0; axis < layout.rank; axis++)
        layout.shape[axis] = index->arrays[position].shape[axis];
    return layout;
}

const char *result_json(const buffer *document) {
    return document->data ? document->data + result_index_of(document).json_start : NULL;
}
