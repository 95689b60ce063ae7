#pragma once

#include "system.h"

/* Solves H z = b, where H = G + shift I, and G is A' A or A A' of a system. */
typedef struct {
    const vb_system *system; /* which may be cancelled */
    bool by_rows;            /* G = A A' */
    double shift;
    const double *preconditioner; /* about 1 / diag(H) */
    /* It stops once |b - H z|^2 is below `enough`, or has fallen to `reduction` of its start. */
    double enough, reduction;
    int most_rounds;
    double *direction, *product; /* room for a z each */
    double *between;             /* and for a vector on the other side of A */
} vb_gradient_solver;

static inline size_t vb_gradient_order(const vb_gradient_solver *solver) {
    return solver->by_rows ? solver->system->rows : solver->system->width;
}

/* Sets solver->product to G vector, and returns vector' G vector. */
double vb_gram_product(const vb_gradient_solver *solver, const double *vector);

/* Improves `solution`. `remainder` is b - H z, before and after. */
void vb_conjugate_gradients(const vb_gradient_solver *solver, double *solution, double *remainder);
