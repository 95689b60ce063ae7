/* A reconstruction's result document is this index, then its arrays as raw doubles, then all else
 * as a JSON object. Text costs many times what a copy does, so the arrays become text only for a
 * client that asks for JSON. A study's document, or one that a daemon has sent, is JSON alone. */
#pragma once

#include "api/buffer.h"
#include "api/formats/array.h"

#include <stdint.h>

enum { RESULT_ARRAY_COUNT = 8 };

/* In the order of the document, then NULL. */
extern const char *const result_array_names[RESULT_ARRAY_COUNT + 1];

/* Places are bytes from the start of the document. */
typedef struct {
    char mark[8];
    uint64_t json_start;
    struct {
        uint64_t start; /* 0 if the result lacks it */
        uint32_t rank, is_complex, shape[ARRAY_MAX_RANK];
    } arrays[RESULT_ARRAY_COUNT];
} result_index;

/* The position in result_array_names, or RESULT_ARRAY_COUNT. */
size_t result_array_named(const char *name);

/* Starts the empty `document`. Add its arrays, which are copied, then its JSON object. */
void result_index_start(buffer *document);
void result_index_add(buffer *document, const char *name, const array *values);

/* From the first bytes of a document. All zeros for one that is JSON alone. */
result_index result_index_of(const buffer *document);

/* The shape and type of the array at that position, with no values. */
array result_index_layout(const result_index *index, size_t position);

/* The document's JSON object, borrowed. NULL if the document is empty. */
const char *result_json(const buffer *document);
