/* Operators that store no dense matrix. Each maker copies what it needs from its description, and
 * refuses a wrong one as VB_INVALID, naming the field as a job would: "A.rows[3]". */
#pragma once

#include "vbrecon/operator.h"

/* Numbers as a job gives them, so that an index too is a double. NULL values mean absent. */
typedef struct {
    size_t count;
    const double *values;
    bool is_complex;
} vb_list;

/* Entries that repeat a place add up. */
typedef struct {
    size_t rows, columns;
    vb_list row, col, value;
} vb_sparse;

vb_status vb_operator_sparse(const vb_sparse *matrix, vb_operator **A, vb_error *error);

/* y = T(signs * x[permutation])[rows], where T is the named transform. Indices start at 0. */
typedef struct {
    const char *name; /* one of vb_transform_name */
    vb_shape shape;
    vb_list rows, signs, permutation; /* each may be absent, and rows may repeat */
    const char *order, *values;       /* hadamard only; NULL for the default */
    vb_list kernel;                   /* convolution only */
    vb_shape kernel_shape;
} vb_transform;

/* The transforms in order, then NULL. Static. */
const char *vb_transform_name(size_t index);

/* Whether that transform may be given the member of vb_transform that `key` names. */
bool vb_transform_takes(size_t index, const char *key);

vb_status vb_operator_transform(const vb_transform *transform, vb_operator **A, vb_error *error);

/* The caller's own products. Several threads may call them at once. `context` is borrowed. */
typedef struct {
    size_t rows, columns;
    bool is_complex;
    void (*apply)(const double *x, double *y, void *context);
    void (*adjoint)(const double *y, double *x, void *context);
    void *context;
} vb_callbacks;

/* NULL when out of memory. */
vb_operator *vb_operator_callbacks(const vb_callbacks *callbacks);
