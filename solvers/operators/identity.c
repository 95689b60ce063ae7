#include "operators/transform.h"

#include <stdlib.h>
#include <string.h>

static void copy(const vb_operator *A, const double *in, double *out, double *work) {
    (void)work;
    memcpy(out, in, A->rows * sizeof *in);
}

vb_operator *vb_identity_new(size_t size) {
    static const vb_operator_methods methods = {.apply = copy, .adjoint = copy};
    vb_operator *A = malloc(sizeof *A);
    if (A)
        *A = (vb_operator){&methods, .rows = size, .columns = size};
    return A;
}

static vb_status make_core(const vb_transform *transform, size_t size, vb_core *core,
                           vb_error *error) {
    (void)transform, (void)error;
    *core = (vb_core){vb_identity_new(size), .gain = 1, .is_identity = true};
    return VB_OK;
}

const vb_transform_kind vb_identity_transform = {"identity", .make = make_core};
