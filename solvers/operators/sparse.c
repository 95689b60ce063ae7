/* A sparse matrix is kept by rows and by columns, so that either product is a sum for each output
 * and threads share nothing. */
#include "operators/chunks.h"
#include "operators/lists.h"
#include "operators/operator.h"
#include "vector.h"

#include <cblas.h>

/* The entries of line i are those from start[i] to start[i + 1]. */
typedef struct {
    size_t lines, parts;
    uint32_t *start, *index;
    double *values;
} compressed;

typedef struct {
    vb_operator base;
    compressed by_rows, by_columns;
} sparse;

/* The scattered reads keep the processor too busy to foresee that it will need later entries. */
static inline void prefetch_past(const compressed *matrix, size_t line) {
    enum { AHEAD = 256, CACHE_LINE = 8 };
    size_t end = vb_fewer(matrix->start[line + 1] + AHEAD, matrix->start[matrix->lines]);
    for (size_t k = matrix->start[line] + AHEAD; k < end; k += CACHE_LINE) {
        __builtin_prefetch(matrix->values + k * matrix->parts);
        __builtin_prefetch(matrix->index + k);
    }
}

/* `sign` is -1 to conjugate the entries. */
static void multiply_line(const compressed *matrix, size_t line, double sign, const double *in,
                          double *out) {
    const double *values = matrix->values;
    double re = 0, im = 0;
    prefetch_past(matrix, line);
    if (matrix->parts == 1) {
        for (size_t k = matrix->start[line]; k < matrix->start[line + 1]; k++)
            re += values[k] * in[matrix->index[k]];
        out[line] = re;
        return;
    }
    for (size_t k = matrix->start[line]; k < matrix->start[line + 1]; k++) {
        const double *x = in + 2 * (size_t)matrix->index[k];
        re += values[2 * k] * x[0] - sign * values[2 * k + 1] * x[1];
        im += values[2 * k] * x[1] + sign * values[2 * k + 1] * x[0];
    }
    out[2 * line] = re;
    out[2 * line + 1] = im;
}

static void multiply(const compressed *matrix, double sign, const double *in, double *out) {
#pragma omp parallel for if (matrix->start[matrix->lines] >= VB_THREADED_SIZE)
    for (size_t line = 0; line < matrix->lines; line++)
        multiply_line(matrix, line, sign, in, out);
}

static void apply(const vb_operator *A, const double *x, double *y, double *work) {
    (void)work;
    multiply(&((const sparse *)A)->by_rows, 1, x, y);
}

static void adjoint(const vb_operator *A, const double *y, double *x, double *work) {
    (void)work;
    multiply(&((const sparse *)A)->by_columns, -1, y, x);
}

static void column_norms(const vb_operator *A, double *norms) {
    const compressed *matrix = &((const sparse *)A)->by_columns;
    for (size_t n = 0; n < A->columns; n++)
        norms[n] = cblas_dnrm2((matrix->start[n + 1] - matrix->start[n]) * matrix->parts,
                               matrix->values + matrix->start[n] * matrix->parts, 1);
}

static void release_compressed(compressed *matrix) {
    free(matrix->start);
    free(matrix->index);
    free(matrix->values);
}

static void release(vb_operator *A) {
    release_compressed(&((sparse *)A)->by_rows);
    release_compressed(&((sparse *)A)->by_columns);
}

/* A counting sort, which keeps the entries of a line in their order. */
static void sort_by_line(compressed *matrix, const uint32_t *line, const uint32_t *index,
                         vb_list value) {
    uint32_t *start = matrix->start;
    for (size_t k = 0; k < value.count; k++)
        start[line[k]]++;
    for (size_t i = 0; i < matrix->lines; i++)
        start[i + 1] += start[i];
    for (size_t k = value.count; k-- > 0;) {
        size_t place = --start[line[k]];
        matrix->index[place] = index[k];
        for (size_t part = 0; part < matrix->parts; part++)
            matrix->values[place * matrix->parts + part] = value.values[k * matrix->parts + part];
    }
}

/* `after` arrives as zeros. For each index, it holds the place after that index's last entry. */
static void add_repeats(compressed *matrix, uint32_t *after) {
    size_t kept = 0, parts = matrix->parts;
    for (size_t line = 0, k = 0; line < matrix->lines; line++) {
        matrix->start[line] = kept;
        for (; k < matrix->start[line + 1]; k++) {
            uint32_t index = matrix->index[k];
            bool repeats = after[index] > matrix->start[line];
            if (!repeats) {
                matrix->index[kept] = index;
                after[index] = ++kept;
            }
            double *sum = matrix->values + (after[index] - 1) * parts;
            for (size_t part = 0; part < parts; part++)
                sum[part] = (repeats ? sum[part] : 0) + matrix->values[k * parts + part];
        }
    }
    matrix->start[matrix->lines] = kept;
}

/* False when out of memory. Either way, the caller releases the matrix. */
static bool compress(compressed *matrix, size_t lines, size_t line_length, const uint32_t *line,
                     const uint32_t *index, vb_list value) {
    size_t parts = 1 + value.is_complex;
    *matrix =
        (compressed){lines, parts, calloc(lines + 1, sizeof(uint32_t)),
                     calloc(value.count + 1, sizeof(uint32_t)), vb_doubles(value.count * parts)};
    uint32_t *after = calloc(line_length, sizeof *after);
    bool allocated = matrix->start && matrix->index && matrix->values && after;
    if (allocated) {
        sort_by_line(matrix, line, index, value);
        add_repeats(matrix, after);
    }
    free(after);
    return allocated;
}

static vb_status check_sums(const compressed *matrix, vb_error *error) {
    size_t count = matrix->start[matrix->lines] * matrix->parts;
    size_t bad = vb_first_not_finite(matrix->values, count);
    if (bad == count)
        return VB_OK;
    return vb_fail(error, VB_INVALID, "A.value",
                   "A.value adds up to %g at one place in column %u; expected a finite number",
                   matrix->values[bad], matrix->index[bad / matrix->parts]);
}

static vb_status check(const vb_sparse *matrix, vb_error *error) {
    size_t rows = matrix->rows, columns = matrix->columns, count = matrix->value.count;
    if (vb_fewer(rows, columns) < 1 || vb_more(rows, columns) > VB_MOST_ENTRIES)
        return vb_fail(error, VB_INVALID, "A.shape",
                       "A.shape is [%zu, %zu]; expected lengths from 1 to %d", rows, columns,
                       VB_MOST_ENTRIES);
    if (vb_check_count(matrix->value, count, "A.value", "as its count says", error) ||
        vb_check_count(matrix->row, count, "A.row", "as A.value has", error) ||
        vb_check_count(matrix->col, count, "A.col", "as A.value has", error))
        return VB_INVALID;
    return vb_check_finite(matrix->value, "A.value", error);
}

static vb_status build(sparse *self, const vb_sparse *matrix, vb_error *error) {
    size_t rows = matrix->rows, columns = matrix->columns;
    uint32_t *row = NULL, *col = NULL;
    vb_status status = vb_read_indices(matrix->row, rows, "A.row", &row, error);
    if (!status)
        status = vb_read_indices(matrix->col, columns, "A.col", &col, error);
    if (!status) {
        bool built = compress(&self->by_rows, rows, columns, row, col, matrix->value) &&
                     compress(&self->by_columns, columns, rows, col, row, matrix->value);
        status = built ? check_sums(&self->by_rows, error) : vb_operator_out_of_memory(error);
    }
    free(row);
    free(col);
    return status;
}

vb_status vb_operator_sparse(const vb_sparse *matrix, vb_operator **A, vb_error *error) {
    static const vb_operator_methods methods = {apply, adjoint, .column_norms = column_norms,
                                                .release = release};
    *A = NULL;
    if (check(matrix, error))
        return VB_INVALID;
    sparse *self = malloc(sizeof *self);
    if (!self)
        return vb_operator_out_of_memory(error);
    *self = (sparse){
        .base = {&methods, matrix->rows, matrix->columns, .is_complex = matrix->value.is_complex}};
    vb_status status = build(self, matrix, error);
    if (status)
        vb_operator_free(&self->base);
    else
        *A = &self->base;
    return status;
}
