/* A result document as JSON, made a little at a time from any piece of it that is at hand. */
#pragma once

#include "api/result_index.h"

/* A plain value that owns nothing. Only `offset` is public. */
typedef struct {
    size_t offset; /* of the next byte of the document that it needs */
    result_index index;
    size_t position, part, done; /* the array, its real or imaginary part, and the values written */
} result_text;

/* `first` is the document, or its first piece. Appends the opening brace to `out`. */
result_text result_text_start(const buffer *first, buffer *out);

/* Appends up to about 100 KB more to `out`, which may have been emptied since. `piece` is the
 * document from `piece_start` on, a multiple of 8, and holds text->offset. The JSON is complete
 * when that offset is the document's size. */
void result_text_continue(result_text *text, const buffer *piece, size_t piece_start, buffer *out);
