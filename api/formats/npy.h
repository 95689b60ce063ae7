/* NumPy's .npy files. The functions leave the file open. */
#pragma once

#include "api/formats/formats.h"

/* Reads any numeric dtype into the empty `values`, which the caller frees, also after a failure. */
bool npy_read(FILE *file, const read_options *options, array *values, api_error *error);

/* Takes the next `size` bytes of the doubles of an array, whose `layout` has no values. */
typedef bool piece_sink(const array *layout, size_t offset, const void *bytes, size_t size,
                        void *context, api_error *error);

/* Whether the regular file is one that npy_read_pieces reads. Both start at its beginning. */
bool npy_comes_in_pieces(FILE *file);

/* Reads an array of any size in little memory. */
bool npy_read_pieces(FILE *file, const read_options *options, piece_sink *sink, void *context,
                     api_error *error);
