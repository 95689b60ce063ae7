/* The square transforms T of y = T(signs * x[permutation])[rows]. A new one is a file that
 * defines vb_NAME_transform, and a row in transforms.c. */
#pragma once

#include "operators/operator.h"
#include "vbrecon/implicit.h"

typedef struct {
    vb_operator *T;   /* N x N. The vectors of a product do not overlap. */
    double gain;      /* T' T = gain I, or 0 where that does not hold */
    bool is_identity; /* then any signs leave A' A diagonal */
    vb_overlap overlap;

    /* These may be NULL. */

    /* For a real T: T diag(signs) or its adjoint, in fewer passes than the two would take. */
    void (*with_signs)(const vb_operator *T, const double *signs, bool adjoint, const double *in,
                       double *out);
    /* The row of T that a job means by `row`, for an order that T does not have itself. */
    size_t (*place_of)(const vb_shape *shape, size_t row);
    /* For a complex T: a new real orthogonal R, or NULL when out of memory. It changes `weights`
     * from w to v, where Re(T' diag(w) T) = gain R' diag(v) R. */
    vb_operator *(*real_twin)(vb_shape shape, double *weights);
} vb_core;

typedef struct {
    const char *name;
    /* Fills a zeroed `core` for a valid shape of `size` entries. The caller frees core->T. T is
     * NULL after VB_OK when out of memory. */
    vb_status (*make)(const vb_transform *transform, size_t size, vb_core *core, vb_error *error);
    bool has_patterns, has_kernel; /* it takes `order` and `values`; it takes `kernel` */
} vb_transform_kind;

/* The caller frees each of these. NULL when out of memory. */

vb_operator *vb_identity_new(size_t size);

/* The orthonormal DCT-II over every axis, or its inverse. */
vb_operator *vb_dct_new(vb_shape shape, bool inverse);

/* A real square T as a complex operator. It takes T, even when it fails. */
vb_operator *vb_complex_of(vb_operator *T);
