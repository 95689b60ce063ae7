/* What each kind of operator provides. Every array belongs to the caller. */
#pragma once

#include "vbrecon/error.h"
#include "vbrecon/operator.h"

/* `work` has A->work doubles, from vb_work_new. The vectors may have any alignment. */
typedef void vb_product(const vb_operator *A, const double *in, double *out, double *work);

typedef struct {
    vb_product *apply, *adjoint;

    /* The rest may be NULL. */

    /* The length of each column, if that costs about one product. */
    void (*column_norms)(const vb_operator *A, double *norms);
    /* VB_INVALID, naming the place, if A borrows a value that is not finite. */
    vb_status (*validate)(const vb_operator *A, const char *name, vb_error *error);
    /* Gives a fast real orthogonal operator U, which the caller frees before A, with
     * Re(A' A) = U' diag(eigenvalues) U. U acts on N doubles if A or x is real, and otherwise on
     * the 2 N doubles of a complex x. Leaves *U NULL where there is none. False when out of memory.
     */
    bool (*diagonalise)(const vb_operator *A, bool real_x, vb_operator **U, double *eigenvalues);
    /* Frees what the operator holds, but not the operator. */
    void (*release)(vb_operator *A);
} vb_operator_methods;

typedef struct vb_backend vb_backend;

/* Where the columns are the sites of a grid, and any two that lie further apart on some axis than
 * its reach are orthogonal. Otherwise all zero. */
typedef struct {
    size_t grid[VB_MOST_AXES], reach[VB_MOST_AXES];
} vb_overlap;

/* Each kind starts its own struct with this one. */
struct vb_operator {
    const vb_operator_methods *methods;
    size_t rows, columns;
    bool is_complex;
    size_t work;               /* the doubles of workspace that a product needs */
    const double *values;      /* by rows, if the matrix is stored densely */
    const vb_backend *backend; /* NULL, unless a device has a copy of those values */
    vb_overlap overlap;
};

/* Workspace aligned to 64 bytes, or NULL. The caller frees it. */
double *vb_work_new(size_t doubles);

/* Rounds a count of doubles up, so that what follows them in a workspace stays aligned. */
static inline size_t vb_work_round(size_t doubles) {
    return (doubles + 7) / 8 * 8;
}

/* The index of the first NaN or infinity, or `count` when there is none. */
size_t vb_first_not_finite(const double *values, size_t count);

/* A pass over this many doubles is bound by one core's share of the memory, so it takes threads. */
enum { VB_PASS_FOR_THREADS = 1 << 22 };

/* The sum of squares down each column of a matrix that is stored by rows. */
void vb_column_energies(size_t rows, size_t columns, const double *matrix, double *energies);

/* A real dense operator that owns its values, which start as zero and are the caller's to fill.
 * NULL when out of memory. */
vb_operator *vb_operator_blank(size_t rows, size_t columns, double **values);

/* Declares that it is made of blocks [a -b; b a], so that a product reads only half of it. */
void vb_operator_pair_up(vb_operator *blank);
