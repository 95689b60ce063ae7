/* Beside the product, a round makes just two passes over its vectors: on a long signal they no
 * longer fit in the cache, and each pass costs about as much as a transform. */
#include "posterior/conjugate_gradients.h"

#include "vector.h"

#include <cblas.h>

/* The squared length of the remainder, as it is and under the preconditioner. */
typedef struct {
    double plain, weighted;
} lengths;

double vb_gram_product(const vb_gradient_solver *solver, const double *vector) {
    const vb_system *system = solver->system;
    double *between = solver->between;
    (solver->by_rows ? vb_system_adjoint : vb_system_apply)(system, vector, between);
    (solver->by_rows ? vb_system_apply : vb_system_adjoint)(system, between, solver->product);
    return cblas_ddot(solver->by_rows ? system->width : system->rows, between, 1, between, 1);
}

VB_VECTORISED static lengths begin(const vb_gradient_solver *solver, const double *remainder) {
    const double *preconditioner = solver->preconditioner;
    double *direction = solver->direction, plain = 0, weighted = 0;
    size_t order = vb_gradient_order(solver);
#pragma omp simd reduction(+ : plain, weighted)
    for (size_t i = 0; i < order; i++) {
        direction[i] = 0;
        plain += vb_square(remainder[i]);
        weighted += vb_square(remainder[i]) * preconditioner[i];
    }
    return (lengths){plain, weighted};
}

/* Turns the direction toward the preconditioned remainder. Returns its squared length. */
VB_VECTORISED static double turn(const vb_gradient_solver *solver, const double *remainder,
                                 double kept) {
    const double *preconditioner = solver->preconditioner;
    double *direction = solver->direction, length = 0;
    size_t order = vb_gradient_order(solver);
#pragma omp simd reduction(+ : length)
    for (size_t i = 0; i < order; i++) {
        direction[i] = preconditioner[i] * remainder[i] + kept * direction[i];
        length += vb_square(direction[i]);
    }
    return length;
}

VB_VECTORISED static lengths advance(const vb_gradient_solver *solver, double stride,
                                     double *solution, double *remainder) {
    const double *direction = solver->direction, *product = solver->product;
    const double *preconditioner = solver->preconditioner;
    double shift = solver->shift, plain = 0, weighted = 0;
    size_t order = vb_gradient_order(solver);
#pragma omp simd reduction(+ : plain, weighted)
    for (size_t i = 0; i < order; i++) {
        double move = stride * direction[i];
        double left = remainder[i] - stride * product[i] - shift * move;
        solution[i] += move;
        remainder[i] = left;
        plain += left * left;
        weighted += left * left * preconditioner[i];
    }
    return (lengths){plain, weighted};
}

void vb_conjugate_gradients(const vb_gradient_solver *solver, double *solution, double *remainder) {
    lengths now = begin(solver, remainder);
    double enough = vb_at_least(solver->reduction * now.plain, solver->enough), kept = 0;
    for (int round = 0; round < solver->most_rounds && now.plain > enough; round++) {
        if (vb_system_cancelled(solver->system))
            return;
        double curvature = solver->shift * turn(solver, remainder, kept);
        curvature += vb_gram_product(solver, solver->direction);
        lengths next = advance(solver, now.weighted / curvature, solution, remainder);
        kept = next.weighted / now.weighted;
        now = next;
    }
}
