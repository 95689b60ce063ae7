/* The iterative Gaussian step. With one prior variance d it solves (G + v / d) z = b by conjugate
 * gradients, where G is the smaller of A A' and A' A. The posterior variance needs only the
 * spectrum of G, which one Lanczos run from a random probe gives for every sweep. */
#include "posterior/conjugate_gradients.h"
#include "posterior/step.h"
#include "random.h"
#include "vector.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

enum { LANCZOS_ROUNDS = 32, MOST_GRADIENT_ROUNDS = 300 };
/* Each solve starts from the last, so the error keeps falling from sweep to sweep. */
static const double REDUCTION = 4e-4;

typedef struct {
    vb_step base;
    const vb_system *system;
    vb_gradient_solver solver;
    size_t node_count;
    double node[LANCZOS_ROUNDS], node_weight[LANCZOS_ROUNDS]; /* a quadrature of the spectrum */
    double *solutions, *remainder;
    double storage[];
} iterative;

/* Leaves node_count at 0 if LAPACK fails, and the first solve reports that. */
static void measure_spectrum(iterative *step, uint64_t seed) {
    size_t order = vb_gradient_order(&step->solver), count = 0;
    double *now = step->solver.direction, *before = step->remainder, *next = step->solver.product;
    double coupling[LANCZOS_ROUNDS], length = 0;
    for (size_t i = 0; i < order; i++)
        now[i] = copysign(1 / sqrt(order), vb_random_signed(seed, i));
    do {
        step->node[count] = vb_gram_product(&step->solver, now);
        for (size_t i = 0; i < order; i++)
            next[i] -= step->node[count] * now[i] + length * before[i];
        coupling[count++] = length = sqrt(cblas_ddot(order, next, 1, next, 1));
        for (size_t i = 0; i < order && length > 0; i++) {
            before[i] = now[i];
            now[i] = next[i] / length;
        }
    } while (count < LANCZOS_ROUNDS && count < order && length > 1e-9 * step->node[0]);

    double vectors[LANCZOS_ROUNDS * LANCZOS_ROUNDS], work[2 * LANCZOS_ROUNDS];
    if (LAPACKE_dstev_work(LAPACK_COL_MAJOR, 'V', count, step->node, coupling, vectors, count,
                           work))
        return;
    for (size_t k = 0; k < count; k++) {
        step->node[k] = vb_at_least(step->node[k], 0);
        step->node_weight[k] = vb_square(vectors[k * count]) * order / step->system->width;
    }
    step->node_count = count;
}

static void write_variances(const iterative *step, double d, vb_posterior *posterior) {
    double shift = step->solver.shift, determined = 0;
    double left = 1 - (double)vb_gradient_order(&step->solver) / step->system->width;
    for (size_t k = 0; k < step->node_count; k++) {
        determined += step->node_weight[k] * step->node[k] / (step->node[k] + shift);
        left += step->node_weight[k] * shift / (step->node[k] + shift);
    }
    vb_fill(posterior->determined, step->system->columns, determined);
    vb_fill(posterior->variance, step->system->columns, d * left);
}

/* `remainder` comes in as b. */
static void improve(const vb_gradient_solver *solver, double *solution, double *remainder) {
    size_t order = vb_gradient_order(solver);
    vb_gram_product(solver, solution);
    for (size_t i = 0; i < order; i++)
        remainder[i] -= solver->product[i] + solver->shift * solution[i];
    vb_conjugate_gradients(solver, solution, remainder);
}

/* `residual` comes in as y - A m, and `move` leaves as the posterior mean less m. */
static void solve_signal(iterative *step, double *solution, double *residual, double *move) {
    const vb_system *system = step->system;
    if (step->solver.by_rows) {
        improve(&step->solver, solution, residual);
        vb_system_adjoint(system, solution, move);
        for (size_t i = 0; i < system->rows; i++)
            residual[i] = step->solver.shift * solution[i];
    } else {
        vb_system_adjoint(system, residual, step->remainder);
        improve(&step->solver, solution, step->remainder);
        memcpy(move, solution, system->width * sizeof(double));
        vb_system_apply(system, move, step->solver.between);
        cblas_daxpy(system->rows, -1, step->solver.between, 1, residual, 1);
    }
}

static bool solve(vb_step *base, const vb_prior *prior, vb_posterior *posterior) {
    iterative *step = (iterative *)base;
    const vb_system *system = step->system;
    step->solver.shift = prior->noise_variance / prior->variance[0];
    vb_system_residual(system, prior->mean, posterior->residual);
    for (size_t signal = 0; signal < system->signals; signal++)
        solve_signal(step, step->solutions + signal * vb_gradient_order(&step->solver),
                     posterior->residual + signal * system->rows,
                     posterior->mean + signal * system->width);
    cblas_daxpy(system->signals * system->width, 1, prior->mean, 1, posterior->mean, 1);
    if (posterior->variance)
        write_variances(step, prior->variance[0], posterior);
    vb_posterior_measure(system, posterior);
    posterior->log_evidence = NAN;
    return step->node_count > 0 && isfinite(posterior->misfit);
}

vb_step *vb_iterative_step(vb_system *system, uint64_t seed) {
    bool by_rows = system->rows < system->width;
    size_t order = by_rows ? system->rows : system->width;
    size_t doubles = (system->signals + 3) * order + system->rows + system->width;
    iterative *step = vb_zeroed(sizeof *step + doubles * sizeof(double));
    if (!step)
        return NULL;
    *step = (iterative){.base.solve = solve, .system = system};
    step->solver = (vb_gradient_solver){system, by_rows, .reduction = REDUCTION,
                                        .most_rounds = MOST_GRADIENT_ROUNDS};
    double *next = step->storage;
    step->solutions = vb_carve(&next, system->signals * order);
    step->remainder = vb_carve(&next, order);
    step->solver.direction = vb_carve(&next, order);
    step->solver.product = vb_carve(&next, order);
    step->solver.between = vb_carve(&next, by_rows ? system->width : system->rows);
    vb_fill(next, order, 1);
    step->solver.preconditioner = next;
    measure_spectrum(step, seed);
    return &step->base;
}
