#include "api/formats/npy.h"

#include "api/formats/formats.h"
#include "api/formats/npy_header.h"
#include "api/formats/reading.h"
#include "api/formats/streams.h"

#include <math.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are read as little-endian");

typedef struct {
    const char *name;
    size_t size; /* of one part, where a value is complex */
    double (*read)(const unsigned char *bytes);
} npy_dtype;

#define DEFINE_READ(name, type)                                                                    \
    static double name(const unsigned char *bytes) {                                               \
        type value;                                                                                \
        memcpy(&value, bytes, sizeof value);                                                       \
        return (double)value;                                                                      \
    }
DEFINE_READ(read_i1, int8_t)
DEFINE_READ(read_i2, int16_t)
DEFINE_READ(read_i4, int32_t)
DEFINE_READ(read_i8, int64_t)
DEFINE_READ(read_u1, uint8_t)
DEFINE_READ(read_u2, uint16_t)
DEFINE_READ(read_u4, uint32_t)
DEFINE_READ(read_u8, uint64_t)
DEFINE_READ(read_f4, float)
DEFINE_READ(read_f8, double)
DEFINE_READ(read_f16, long double)

static double read_f2(const unsigned char *bytes) {
    int exponent = bytes[1] >> 2 & 31, fraction = (bytes[1] & 3) << 8 | bytes[0];
    double size = exponent == 31  ? (fraction ? NAN : INFINITY)
                  : exponent == 0 ? ldexp(fraction, -24)
                                  : ldexp(1024 + fraction, exponent - 25);
    return bytes[1] & 128 ? -size : size;
}

static const npy_dtype *dtype_named(const char *name) {
    static const npy_dtype dtypes[] = {
        {"b1", 1, read_u1},    {"i1", 1, read_i1}, {"i2", 2, read_i2},  {"i4", 4, read_i4},
        {"i8", 8, read_i8},    {"u1", 1, read_u1}, {"u2", 2, read_u2},  {"u4", 4, read_u4},
        {"u8", 8, read_u8},    {"f2", 2, read_f2}, {"f4", 4, read_f4},  {"f8", 8, read_f8},
        {"f16", 16, read_f16}, {"c8", 4, read_f4}, {"c16", 8, read_f8}, {"c32", 16, read_f16},
    };
    for (size_t i = 0; i < sizeof dtypes / sizeof *dtypes; i++)
        if (strcmp(dtypes[i].name, name) == 0)
            return &dtypes[i];
    return NULL;
}

static void reverse(unsigned char *bytes, size_t size) {
    for (size_t i = 0; i < size / 2; i++) {
        unsigned char first = bytes[i];
        bytes[i] = bytes[size - 1 - i];
        bytes[size - 1 - i] = first;
    }
}

/* Faulting in small pages costs more than the reading. Huge ones waste none, filled in order. */
static size_t read_in_place(FILE *file, double *values, size_t count) {
    enum { FEWEST_BYTES_FOR_HUGE_PAGES = 4 << 20 };
    size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = count * sizeof *values;
    size_t lead = -(uintptr_t)values % page;
    if (bytes >= FEWEST_BYTES_FOR_HUGE_PAGES)
        madvise((char *)values + lead, (bytes - lead) / page * page, MADV_HUGEPAGE);
    return fread(values, sizeof *values, count, file);
}

/* Fills `count` more doubles of `values` after the first `done`, in the file's order. Returns how
 * many are then done. */
static size_t read_values(FILE *file, const npy_layout *layout, array *values, size_t done,
                          size_t count) {
    unsigned char block[1 << 16];
    const npy_dtype *dtype = dtype_named(layout->dtype);
    if (dtype->read == read_f8 && !layout->big_endian && !layout->fortran_order)
        return done + read_in_place(file, values->values + done, count);
    size_t parts = array_parts(values), end = done + count, got;
    while ((got = fread(block, dtype->size, MIN(end - done, sizeof block / dtype->size), file)))
        for (size_t i = 0; i < got; i++, done++) {
            unsigned char *bytes = block + i * dtype->size;
            if (layout->big_endian)
                reverse(bytes, dtype->size);
            size_t position = layout->fortran_order
                                  ? position_by_rows(values, done / parts) * parts + done % parts
                                  : done;
            values->values[position] = dtype->read(bytes);
        }
    return done;
}

static bool read_layout(FILE *file, const char *place, npy_layout *layout, array *values,
                        api_error *error) {
    if (!npy_read_header(file, place, layout, values, error))
        return false;
    values->is_complex = layout->dtype[0] == 'c';
    return dtype_named(layout->dtype) ||
           API_FAIL(error, API_INVALID, place, "%s: found the %sdtype %s, expected numbers", place,
                    layout->dtype[0] == 'O' ? "object " : "", layout->dtype);
}

bool npy_read(FILE *file, const read_options *options, array *values, api_error *error) {
    npy_layout layout;
    if (!read_layout(file, options->place, &layout, values, error) ||
        !read_allocate(values, options, error))
        return false;
    size_t found =
        read_values(file, &layout, values, 0, array_doubles(values)) / array_parts(values);
    return found == array_count(values) ||
           READ_DAMAGED(error, options, "the file is cut short: found %zu values, expected %zu",
                        found, array_count(values));
}

/* A file in pieces. Each is a band of whole rows, and in C's order every value counts as a row. */
typedef struct {
    npy_layout layout;
    array whole, band;
    size_t rows, columns, value_bytes;
    off_t start;
} banded_file;

/* By columns, a band takes a seek for each column, so it is large, and must have enough rows. */
enum { BAND_BYTES = 1 << 20, FORTRAN_BAND_BYTES = 32 << 20, FORTRAN_LEAST_ROWS = 16 };

/* False for a file that is small, damaged or too wide, and so is npy_read's. */
static bool plan_bands(FILE *file, banded_file *plan) {
    api_error error;
    struct stat status;
    *plan = (banded_file){0};
    rewind(file);
    if (!read_layout(file, "", &plan->layout, &plan->whole, &error) ||
        !array_check_file_size(&plan->whole, "", &error) || fstat(fileno(file), &status) != 0)
        return false;
    size_t parts = array_parts(&plan->whole), count = 1;
    for (size_t axis = 0; axis < plan->whole.rank; axis++)
        count *= plan->whole.shape[axis];
    plan->start = ftello(file);
    plan->value_bytes = parts * dtype_named(plan->layout.dtype)->size;
    if (count * sizeof(double) <= BAND_BYTES ||
        (size_t)(status.st_size - plan->start) < count * plan->value_bytes)
        return false;
    bool by_columns = plan->layout.fortran_order;
    plan->rows = by_columns ? plan->whole.shape[0] : count;
    plan->columns = count / plan->rows;
    plan->band = plan->whole;
    plan->band.rank = by_columns ? plan->whole.rank : 1;
    size_t band_rows =
        (by_columns ? FORTRAN_BAND_BYTES : BAND_BYTES) / (plan->columns * parts * sizeof(double));
    plan->band.shape[0] = MIN(band_rows, plan->rows);
    return band_rows >= FORTRAN_LEAST_ROWS;
}

bool npy_comes_in_pieces(FILE *file) {
    return plan_bands(file, &(banded_file){0});
}

static bool read_band(FILE *file, banded_file *plan, size_t first_row) {
    size_t done = 0, each = plan->band.shape[0] * array_parts(&plan->band);
    for (size_t column = 0; column < plan->columns; column++) {
        off_t offset = (off_t)((column * plan->rows + first_row) * plan->value_bytes);
        if (fseeko(file, plan->start + offset, SEEK_SET) == 0)
            done = read_values(file, &plan->layout, &plan->band, done, each);
    }
    return done == array_doubles(&plan->band);
}

bool npy_read_pieces(FILE *file, const read_options *options, piece_sink *sink, void *context,
                     api_error *error) {
    banded_file plan;
    if (!plan_bands(file, &plan))
        return READ_DAMAGED(error, options, "cannot read the file");
    array *band = &plan.band;
    size_t row_bytes = plan.columns * array_parts(band) * sizeof(double);
    bool ok = read_check_bytes((double)(plan.rows * row_bytes), options, error) &&
              array_allocate(band, options->place, error);
    for (size_t row = 0; ok && row < plan.rows; row += band->shape[0]) {
        band->shape[0] = MIN(band->shape[0], plan.rows - row);
        ok =
            (read_band(file, &plan, row) || READ_DAMAGED(error, options, "cannot read the file")) &&
            sink(&plan.whole, row * row_bytes, band->values, band->shape[0] * row_bytes, context,
                 error);
    }
    array_free(band);
    return ok;
}

/* On false, errno says why. */
static bool npy_write(FILE *file, const array *values) {
    npy_header header = npy_header_of(values, NULL);
    size_t count = array_doubles(values);
    return fwrite(&header, sizeof header, 1, file) == 1 &&
           fwrite(values->values, sizeof(double), count, file) == count;
}

static bool recognise(const char *start, size_t size) {
    return starts_with(start, size, NPY_MAGIC);
}

static bool write_file(FILE *file, const named_array *arrays, size_t count, api_error *error) {
    (void)count;
    return npy_write(file, arrays->values) || stream_refuse_write(error);
}

const file_format npy_format = {"npy", "application/x-npy", false, recognise, npy_read, write_file};
