/* Approximate message passing (Donoho, Maleki and Montanari, 2009) as a Gaussian step. */
#include "posterior/step.h"
#include "vector.h"

#include <cblas.h>

typedef struct {
    vb_step base;
    const vb_system *system;
    double cavity_variance; /* 0 before the first round */
    double variance;        /* of `estimate` */
    double *cavity;         /* what the data says of each entry, without its own prior */
    double *estimate;
    double *held_out; /* each measurement's residual, as if the fit had not seen it */
    double storage[];
} messages;

/* A little of the last estimate stays, or small problems ring. */
static const double NEW_SHARE = 0.85;

VB_VECTORISED static void apply_prior(messages *step, const vb_prior *prior) {
    double d = prior->variance[0], v = step->cavity_variance;
    double g = v > 0 ? d / (d + v) : 0, share = v > 0 ? NEW_SHARE : 1;
    const double *mean = prior->mean, *cavity = step->cavity;
    double *restrict estimate = step->estimate;
    for (size_t n = 0; n < step->system->signals * step->system->width; n++)
        estimate[n] += share * (mean[n] + g * (cavity[n] - mean[n]) - estimate[n]);
    step->variance += share * (d * (1 - g) - step->variance);
}

VB_VECTORISED static void write_posterior(const messages *step, const vb_prior *prior,
                                          vb_posterior *posterior) {
    const vb_system *system = step->system;
    size_t rows = system->rows, columns = system->columns;
    double d = prior->variance[0], v = step->cavity_variance, g = d / (d + v);
    const double *mean = prior->mean, *cavity = step->cavity;
    double *restrict out = posterior->mean;
    for (size_t n = 0; n < system->signals * system->width; n++)
        out[n] = mean[n] + g * (cavity[n] - mean[n]);
    vb_fill(posterior->variance, columns, g * v);
    vb_fill(posterior->determined, columns, g);
    /* The share of the held-out error that is noise, from the Marchenko-Pastur law. */
    double noise_share = vb_at_least(1 - system->width * g / rows, 0.01);
    for (size_t i = 0; i < system->signals * rows; i++)
        posterior->residual[i] = noise_share * step->held_out[i];
    vb_posterior_measure(system, posterior);
    posterior->log_evidence = NAN;
}

static bool solve(vb_step *base, const vb_prior *prior, vb_posterior *posterior) {
    messages *step = (messages *)base;
    const vb_system *system = step->system;
    size_t rows = system->signals * system->rows, columns = system->signals * system->width;
    apply_prior(step, prior);
    double echo =
        step->cavity_variance > 0 ? columns * step->variance / (rows * step->cavity_variance) : 0;
    vb_system_residual(step->system, step->estimate, posterior->residual);
    for (size_t i = 0; i < rows; i++)
        step->held_out[i] = posterior->residual[i] + echo * step->held_out[i];
    step->cavity_variance = vb_at_least(
        cblas_ddot(rows, step->held_out, 1, step->held_out, 1) / rows, VB_LEAST_NOISE_VARIANCE);
    vb_system_adjoint_all(system, step->held_out, step->cavity);
    cblas_daxpy(columns, 1, step->estimate, 1, step->cavity, 1);
    write_posterior(step, prior, posterior);
    /* y has a mean square of 1, so a larger error than this is divergence. */
    return step->cavity_variance < 4;
}

vb_step *vb_message_step(vb_system *system, uint64_t seed) {
    (void)seed;
    size_t values = system->signals * system->width, rows = system->signals * system->rows;
    messages *step = vb_zeroed(sizeof *step + (2 * values + rows) * sizeof(double));
    if (!step)
        return NULL;
    *step = (messages){.base.solve = solve, .system = system};
    step->cavity = step->storage;
    step->estimate = step->cavity + values;
    step->held_out = step->estimate + values;
    return &step->base;
}
