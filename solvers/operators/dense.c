#include "operators/operator.h"
#include "vector.h"

#include <cblas.h>
#include <omp.h>

static const double ONE[2] = {1, 0}, ZERO[2] = {0, 0};

static void multiply(const vb_operator *A, CBLAS_TRANSPOSE form, const double *in, double *out) {
    if (A->is_complex)
        cblas_zgemv(CblasRowMajor, form, A->rows, A->columns, ONE, A->values, A->columns, in, 1,
                    ZERO, out, 1);
    else
        cblas_dgemv(CblasRowMajor, form, A->rows, A->columns, 1, A->values, A->columns, in, 1, 0,
                    out, 1);
}

static void apply(const vb_operator *A, const double *x, double *y, double *work) {
    (void)work;
    multiply(A, CblasNoTrans, x, y);
}

static void adjoint(const vb_operator *A, const double *y, double *x, double *work) {
    (void)work;
    multiply(A, CblasConjTrans, y, x);
}

/* The even rows of a real form are the conjugate of its complex matrix. */
static void multiply_paired(const vb_operator *A, CBLAS_TRANSPOSE form, const double *in,
                            double *out) {
    cblas_zgemv(CblasRowMajor, form, A->rows / 2, A->columns / 2, ONE, A->values, A->columns, in, 1,
                ZERO, out, 1);
}

static void apply_paired(const vb_operator *A, const double *x, double *y, double *work) {
    (void)work;
    multiply_paired(A, CblasConjNoTrans, x, y);
}

static void adjoint_paired(const vb_operator *A, const double *y, double *x, double *work) {
    (void)work;
    multiply_paired(A, CblasTrans, y, x);
}

VB_VECTORISED static void sum_squares(size_t rows, size_t count, const double *row, size_t stride,
                                      double *restrict sums) {
    vb_fill(sums, count, 0);
    for (size_t i = 0; i < rows; i++, row += stride)
        for (size_t n = 0; n < count; n++)
            sums[n] += row[n] * row[n];
}

void vb_column_energies(size_t rows, size_t columns, const double *matrix, double *energies) {
    if (rows * columns < VB_PASS_FOR_THREADS) {
        sum_squares(rows, columns, matrix, columns, energies);
        return;
    }
    size_t strip = vb_work_round(columns / omp_get_max_threads() + 1);
#pragma omp parallel for
    for (size_t first = 0; first < columns; first += strip)
        sum_squares(rows, vb_at_most(strip, columns - first), matrix + first, columns,
                    energies + first);
}

static void real_column_norms(const vb_operator *A, double *norms) {
    size_t columns = A->columns;
    vb_column_energies(A->rows, columns, A->values, norms);
    for (size_t n = 0; n < columns; n++) {
        /* dnrm2 is much slower down a column, but its squares never leave the range. */
        bool in_range = norms[n] > 1e-280 && norms[n] < 1e280;
        norms[n] = in_range ? sqrt(norms[n]) : cblas_dnrm2(A->rows, A->values + n, columns);
    }
}

static vb_status validate(const vb_operator *A, const char *name, vb_error *error) {
    size_t parts = 1 + A->is_complex, count = A->rows * A->columns * parts;
    size_t bad = vb_first_not_finite(A->values, count);
    if (bad == count)
        return VB_OK;
    return vb_fail(error, VB_INVALID, name, "%s[%zu][%zu] is %g; expected a finite number", name,
                   bad / parts / A->columns, bad / parts % A->columns, A->values[bad]);
}

static vb_operator *make(size_t rows, size_t columns, bool is_complex, const double *values,
                         size_t owned) {
    static const vb_operator_methods methods[2] = {
        {apply, adjoint, .column_norms = real_column_norms, .validate = validate},
        {apply, adjoint, .validate = validate},
    };
    vb_operator *A = vb_zeroed(sizeof *A + owned * sizeof(double));
    if (A)
        *A = (vb_operator){&methods[is_complex], rows, columns, is_complex, .values = values};
    return A;
}

vb_operator *vb_operator_dense(size_t rows, size_t columns, const double *values) {
    return make(rows, columns, false, values, 0);
}

vb_operator *vb_operator_dense_complex(size_t rows, size_t columns, const double *values) {
    return make(rows, columns, true, values, 0);
}

vb_operator *vb_operator_blank(size_t rows, size_t columns, double **values) {
    vb_operator *A = make(rows, columns, false, NULL, rows * columns);
    if (A)
        A->values = *values = (double *)(A + 1);
    return A;
}

void vb_operator_pair_up(vb_operator *blank) {
    static const vb_operator_methods methods = {apply_paired, adjoint_paired,
                                                .column_norms = real_column_norms};
    blank->methods = &methods;
}
