/* Complex problems become real ones here, so that nothing after this is written twice. */
#include "operators/combine.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    vb_operator base;
    const vb_operator *A;
    size_t parts, row_parts;
} real_form;

static size_t longer_side(const vb_operator *A) {
    return vb_work_round(A->rows > A->columns ? A->rows : A->columns);
}

/* A real A acts on each part by itself. */
static void by_parts(const vb_operator *A, vb_product *product, size_t in_count, size_t in_parts,
                     const double *in, size_t out_count, size_t out_parts, double *out,
                     double *work) {
    double *part_in = work, *part_out = work + longer_side(A);
    memset(out, 0, out_count * out_parts * sizeof(double));
    for (size_t part = 0; part < in_parts && part < out_parts; part++) {
        cblas_dcopy(in_count, in + part, in_parts, part_in, 1);
        product(A, part_in, part_out, work + 2 * longer_side(A));
        cblas_dcopy(out_count, part_out, 1, out + part, out_parts);
    }
}

static void apply(const vb_operator *base, const double *x, double *y, double *work) {
    const real_form *form = (const real_form *)base;
    const vb_operator *A = form->A;
    if (!A->is_complex) {
        by_parts(A, A->methods->apply, A->columns, form->parts, x, A->rows, form->row_parts, y,
                 work);
        return;
    }
    for (size_t n = 0; form->parts == 1 && n < A->columns; n++) {
        work[2 * n] = x[n];
        work[2 * n + 1] = 0;
    }
    A->methods->apply(A, form->parts == 1 ? work : x, y, work + 2 * longer_side(A));
}

static void adjoint(const vb_operator *base, const double *y, double *x, double *work) {
    const real_form *form = (const real_form *)base;
    const vb_operator *A = form->A;
    if (!A->is_complex) {
        by_parts(A, A->methods->adjoint, A->rows, form->row_parts, y, A->columns, form->parts, x,
                 work);
        return;
    }
    A->methods->adjoint(A, y, form->parts == 1 ? work : x, work + 2 * longer_side(A));
    if (form->parts == 1)
        cblas_dcopy(A->columns, work, 2, x, 1);
}

/* Each entry a + ib becomes the block [a -b; b a], or as much of it as x and y have parts for. */
static vb_operator *dense_real_form(const vb_operator *A, size_t parts, size_t row_parts) {
    double *values;
    size_t width = A->columns * parts;
    vb_operator *real = vb_operator_blank(A->rows * row_parts, width, &values);
    for (size_t i = 0; real && i < A->rows; i++)
        for (size_t n = 0; n < A->columns; n++) {
            const double *entry = A->values + (i * A->columns + n) * (1 + A->is_complex);
            double b = A->is_complex ? entry[1] : 0, block[2][2] = {{entry[0], -b}, {b, entry[0]}};
            for (size_t r = 0; r < row_parts; r++)
                for (size_t c = 0; c < parts; c++)
                    values[(i * row_parts + r) * width + n * parts + c] = block[r % 2][c % 2];
        }
    if (real && parts == 2)
        vb_operator_pair_up(real);
    return real;
}

vb_operator *vb_operator_real_form(const vb_operator *A, size_t parts, size_t row_parts) {
    static const vb_operator_methods methods = {.apply = apply, .adjoint = adjoint};
    if (A && A->values)
        return dense_real_form(A, parts, row_parts);
    real_form *form = A ? malloc(sizeof *form) : NULL;
    if (!form)
        return NULL;
    vb_operator base = {&methods, A->rows * row_parts, A->columns * parts,
                        .work = 2 * longer_side(A) + A->work};
    *form = (real_form){base, A, parts, row_parts};
    return &form->base;
}
