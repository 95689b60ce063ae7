/* One problem as a model sees it: real, and in the solver's units, where y has a mean square of 1.
 *
 * An entry of x has `components` real numbers that share one prior: its `parts`, times the
 * `signals` that are solved jointly. A vector x is that many planes of `columns` doubles, signal by
 * signal, and a vector y is `signals` planes of `rows` doubles. */
#pragma once

#include "backends/backend.h"
#include "design.h"

typedef struct {
    const vb_design *design;
    size_t rows, columns, parts, signals;
    size_t components; /* parts * signals */
    size_t width;      /* parts * columns: the doubles in one signal's x */
    vb_shape shape;
    const double *energy; /* the squared length of each column */

    double *y;
    double y_unit;       /* the user's y = y * y_unit */
    double noise_unit;   /* the user's noise_std = the noise's standard deviation * noise_unit */
    double typical_unit; /* the geometric mean of vb_system_unit */

    const vb_operator *A; /* the design's, or `stored` */
    vb_operator *stored;
    double *scratch, *work;
    size_t *scratch_columns;
} vb_system;

/* Starts with y all zero. False when out of memory; free the system either way. */
bool vb_system_init(vb_system *system, const vb_design *design, size_t signals);
void vb_system_free(vb_system *system);

/* Takes the system's signals from the problem's y, starting at column `first`. */
void vb_system_load(vb_system *system, const vb_problem *problem, size_t first, bool rescale);

/* The user's value of 1 in a column. */
static inline double vb_system_unit(const vb_system *system, size_t column) {
    return system->y_unit * system->design->weight[column];
}

/* Whether the solve has been cancelled. Long work then ends early, and its output means nothing. */
static inline bool vb_system_cancelled(const vb_system *system) {
    const vb_observer *observer = &system->design->observer;
    return observer->should_stop && observer->should_stop(observer->context);
}

/* y = A x and x = A' y, for one signal. */
void vb_system_apply(const vb_system *system, const double *x, double *y);
void vb_system_adjoint(const vb_system *system, const double *y, double *x);

/* x = A' y, for every signal. */
void vb_system_adjoint_all(const vb_system *system, const double *y, double *x);

/* residual = y - A x, for every signal. A NULL x counts as zero. */
void vb_system_residual(const vb_system *system, const double *x, double *residual);

/* U x and U' z for one signal, where design->eigenbasis is not NULL. z has a double for each row of
 * U, and they go with design->eigenvalues. */
void vb_system_to_spectrum(const vb_system *system, const double *x, double *z);
void vb_system_from_spectrum(const vb_system *system, const double *z, double *x);

/* Whether A is stored, or could be. */
bool vb_system_can_store(const vb_system *system);

/* Makes sure that A is stored. False when out of memory. */
bool vb_system_store(vb_system *system);

/* Where the system's `columns` lie in a stored A. They ascend, and count through one signal's
 * planes. NULL factors count as 1. The selection lasts until the next call on the system. */
vb_selection vb_system_select(const vb_system *system, size_t count, const size_t *columns,
                              const double *factors);

/* out[i][k] = A[i][columns[k]] * factors[k], by rows and on the host. */
void vb_system_gather(const vb_system *system, size_t count, const size_t *columns,
                      const double *factors, double *out);
