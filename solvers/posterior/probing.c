/* The Gaussian step for a variance for each entry, from products alone.
 *
 * With B = A diag(sqrt(d / v)), the posterior mean is sqrt(d) u, where
 * (I + B' B) u = m / sqrt(d) + B' y / sqrt(v). With white noise z in place of m / sqrt(d), and more
 * in place of y / sqrt(v), u is a draw from the posterior: its variance is 1 - g, and that of u - z
 * is g. A few such probes, the same in every sweep, give g. */
#include "estimate.h"
#include "posterior/conjugate_gradients.h"
#include "posterior/step.h"
#include "random.h"
#include "vector.h"

#include <cblas.h>
#include <gsl/gsl_sf_psi.h>

enum { PROBES = 6, MOST_ROUNDS = 60 };
/* In posterior variances for each entry. Each solve starts from the last sweep's answer. */
static const double ERROR_ALLOWED = 1e-3;

typedef struct {
    vb_step base;
    const vb_system *system;
    vb_design design; /* the system's, but with the weights that make B of A */
    vb_system whitened;
    uint64_t seed;
    vb_gradient_solver solver;
    double *scale, *preconditioner; /* sqrt(d), and 1 / diag(I + B' B), over one signal's planes */
    double *cavities;               /* of each probe: what its data said of x in the last sweep */
    double *solution, *start, *remainder;
    double *target;       /* y / sqrt(v), or a probe's noise */
    double *energy;       /* about the squared length of each column */
    double *moved, *kept; /* the sums of (u - z)^2 and of u^2 */
    double storage[];
} probing;

/* Finds u, given z in `start`. It begins from z where the prior decides an entry, and from `guess`,
 * a value of x, where the data does. */
VB_VECTORISED static void solve_one(probing *step, const double *guess) {
    size_t width = step->system->width;
    const double *scale = step->scale, *weak = step->preconditioner, *start = step->start;
    double *restrict solution = step->solution, *restrict remainder = step->remainder;
    double *misfit = step->solver.between;
    for (size_t j = 0; j < width; j++)
        solution[j] = weak[j] * start[j] + (1 - weak[j]) * guess[j] / (scale[j] + 1e-300);
    vb_system_apply(&step->whitened, solution, misfit);
    for (size_t i = 0; i < step->system->rows; i++)
        misfit[i] = step->target[i] - misfit[i];
    vb_system_adjoint(&step->whitened, misfit, step->remainder);
    for (size_t j = 0; j < width; j++)
        remainder[j] += start[j] - solution[j];
    vb_conjugate_gradients(&step->solver, solution, remainder);
    /* A barely coupled entry is solved by itself, which keeps its small u - z accurate. */
    for (size_t j = 0; j < width; j++)
        solution[j] += vb_square(weak[j]) * remainder[j];
}

/* The cavity is the guess that would give this u at once. It hardly depends on the entry's own
 * prior, so it stays a good guess when that changes. */
VB_VECTORISED static void run_probe(probing *step, size_t probe) {
    size_t width = step->system->width, columns = step->system->columns;
    uint64_t stream = 2 * (step->seed * PROBES + probe);
    const double *scale = step->scale, *weak = step->preconditioner, *solution = step->solution;
    double *start = step->start, *cavity = step->cavities + probe * width;
    double *moved = step->moved, *kept = step->kept;
    vb_random_signs(stream, width, start);
    vb_random_signs(stream + 1, step->system->rows, step->target);
    solve_one(step, cavity);
    for (size_t at = 0; at < width; at += columns)
#pragma omp simd
        for (size_t n = 0; n < columns; n++) {
            size_t j = at + n;
            double move = solution[j] - start[j];
            moved[n] += vb_square(move);
            kept[n] += vb_square(solution[j]);
            cavity[j] = scale[j] * (start[j] + move / (1 - weak[j] + 1e-9));
        }
}

VB_VECTORISED static void find_mean(probing *step, const vb_prior *prior, size_t signal,
                                    double *mean) {
    const vb_system *system = step->system;
    size_t width = system->width;
    const double *scale = step->scale, *y = system->y + signal * system->rows;
    double noise_std = sqrt(prior->noise_variance);
    for (size_t i = 0; i < system->rows; i++)
        step->target[i] = y[i] / noise_std;
    for (size_t j = 0; j < width; j++)
        step->start[j] =
            prior->mean && scale[j] > 0 ? prior->mean[signal * width + j] / scale[j] : 0;
    solve_one(step, mean);
    for (size_t j = 0; j < width; j++)
        mean[j] = scale[j] * step->solution[j];
}

VB_VECTORISED static double sum_determined(size_t count, const double *odds, double factor) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t n = 0; n < count; n++)
        sum += factor * odds[n] / (1 + factor * odds[n]);
    return sum;
}

/* With almost no noise the solves miss what A cannot see, and every entry looks determined. But M
 * rows determine at most M numbers, so this finds the factor on the odds that keeps to that. */
static double factor_to_fit_rows(const vb_system *system, const double *odds) {
    double most = 0.98 * system->rows / system->parts, low = -60, high = 0;
    if (sum_determined(system->columns, odds, 1) <= most)
        return 1;
    while (high - low > 0.01) {
        double middle = (low + high) / 2;
        *(sum_determined(system->columns, odds, exp(middle)) > most ? &high : &low) = middle;
    }
    return exp(low);
}

/* g / (1 - g) over d is the precision that the data gives an entry. On most operators that is
 * nearly the same for all, so each noisy estimate is drawn toward their mean, as far as their
 * spread is no more than the probes' own. */
VB_VECTORISED static void write_variances(probing *step, const vb_prior *prior,
                                          vb_posterior *posterior) {
    size_t columns = step->system->columns;
    /* z is +1 or -1, so the larger sum is almost exact, and the smaller is chi-squared. */
    double half = PROBES * step->system->parts / 2.0;
    double bias = gsl_sf_psi(half) - log(half), probe_spread = gsl_sf_psi_1(half);
    const double *d = prior->variance;
    double *log_precision = step->moved, *kept = step->kept;
    double live = 1e-9, sum = 0, sum_of_squares = 0;
#pragma omp simd reduction(+ : live, sum, sum_of_squares)
    for (size_t n = 0; n < columns; n++) {
        double odds = step->moved[n] / kept[n] + 1e-30, is_live = d[n] > 0;
        log_precision[n] = log(odds / vb_at_least(d[n], 1e-200)) - bias * (1 - odds) / (1 + odds);
        live += is_live;
        sum += is_live * log_precision[n];
        sum_of_squares += is_live * vb_square(log_precision[n]);
    }
    double mean = sum / live, spread = sum_of_squares / live - mean * mean;

    double trust = spread > probe_spread ? 1 - probe_spread / spread : 0;
#pragma omp simd
    for (size_t n = 0; n < columns; n++)
        kept[n] = d[n] * exp(mean + trust * (log_precision[n] - mean));
    double factor = factor_to_fit_rows(step->system, kept);
#pragma omp simd
    for (size_t n = 0; n < columns; n++) {
        double odds = factor * kept[n];
        posterior->determined[n] = odds / (1 + odds);
        posterior->variance[n] = d[n] / (1 + odds);
    }
}

VB_VECTORISED static void take_prior(probing *step, const vb_prior *prior) {
    const vb_system *system = step->system;
    size_t columns = system->columns;
    const double *d = prior->variance, *weight = system->design->weight;
    double precision = 1 / prior->noise_variance;
    for (size_t at = 0; at < system->width; at += columns)
#pragma omp simd
        for (size_t n = 0; n < columns; n++) {
            step->scale[at + n] = sqrt(d[n]);
            step->preconditioner[at + n] = 1 / (1 + d[n] * step->energy[n] * precision);
            step->design.weight[n] = weight[n] * (sqrt(d[n]) * sqrt(precision));
        }
}

static bool solve(vb_step *base, const vb_prior *prior, vb_posterior *posterior) {
    probing *step = (probing *)base;
    const vb_system *system = step->system;
    take_prior(step, prior);
    for (size_t signal = 0; signal < system->signals; signal++)
        find_mean(step, prior, signal, posterior->mean + signal * system->width);
    vb_system_residual(system, posterior->mean, posterior->residual);
    vb_posterior_measure(system, posterior);
    posterior->log_evidence = NAN;
    if (posterior->variance) {
        vb_fill(step->moved, system->columns, 0);
        vb_fill(step->kept, system->columns, 0);
        for (size_t probe = 0; probe < PROBES; probe++)
            run_probe(step, probe);
        write_variances(step, prior, posterior);
    }
    return isfinite(posterior->misfit);
}

/* A column that A barely sees must not be preconditioned as a strong one. Probes show those, but
 * are too noisy to improve on the design's figure for the rest. */
static void measure_columns(probing *step) {
    enum { ROUNDS = 12 };
    const vb_system *system = step->system;
    for (size_t round = 0; round < ROUNDS; round++) {
        vb_random_signs(~round, system->rows, step->target);
        vb_system_adjoint(system, step->target, step->solution);
        vb_mean_squares(step->solution, system->columns, system->parts, step->moved);
        cblas_daxpy(system->columns, 1.0 / ROUNDS, step->moved, 1, step->energy, 1);
    }
    for (size_t n = 0; n < system->columns; n++)
        step->energy[n] = vb_clamp(system->energy[n], step->energy[n] / 3, 4 * step->energy[n]);
}

vb_step *vb_probing_step(vb_system *system, uint64_t seed) {
    size_t width = system->width, doubles = (11 + PROBES) * width + 2 * system->rows;
    probing *step = vb_zeroed(sizeof *step + doubles * sizeof(double));
    if (!step)
        return NULL;
    *step = (probing){{solve, NULL}, system, *system->design, *system, .seed = seed};
    step->whitened.design = &step->design;
    double *next = step->storage;
    double **vectors[] = {&step->scale, &step->preconditioner, &step->solution,
                          &step->start, &step->design.weight,  &step->remainder,
                          &step->moved, &step->kept,           &step->energy};
    for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++)
        *vectors[k] = vb_carve(&next, width);
    step->cavities = vb_carve(&next, PROBES * width);
    step->target = vb_carve(&next, system->rows);
    step->solver = (vb_gradient_solver){&step->whitened,
                                        .shift = 1,
                                        .preconditioner = step->preconditioner,
                                        .enough = ERROR_ALLOWED * width,
                                        .most_rounds = MOST_ROUNDS,
                                        .direction = next,
                                        .product = next + width,
                                        .between = next + 2 * width};
    measure_columns(step);
    return &step->base;
}
