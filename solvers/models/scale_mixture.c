#include "models/scale_mixture.h"

#include "models/noise.h"
#include "vector.h"

#include <string.h>

static const double PUBLISHED_FIRST_VARIANCE = 1e3;
static const double PUBLISHED_THRESHOLD = 1e-3;
/* Full steps from the flat start would drop entries before the fit can tell which matter. */
enum { DAMPED_SWEEPS = 4 };
/* A column that the evidence shrinks is dropped once its g is this share of where it began. */
static const double PRUNE_SHARE = 0.003;
/* It comes back if it explains this many rows' worth of the residual, which chance does not. */
static const double RESTORE_SCORE = 30;
enum { MOST_RESTORINGS = 8 };

vb_scale_mixture *vb_scale_mixture_start(vb_fit *fit, size_t extra) {
    size_t columns = fit->system.columns;
    vb_scale_mixture *mixture = vb_fit_allocate(fit, sizeof *mixture, 4 * columns + extra);
    if (!mixture || !vb_fit_use_step(fit, vb_entrywise_step))
        return NULL;
    double *next = mixture->storage;
    mixture->shape = vb_carve(&next, columns);
    mixture->rate = vb_carve(&next, columns);
    mixture->power = vb_carve(&next, columns);
    mixture->score = vb_carve(&next, columns);
    mixture->extra = next;
    mixture->threshold = PUBLISHED_THRESHOLD;
    vb_fill(mixture->shape, columns, 1);
    double share_of_power = (double)fit->system.rows / fit->system.width;
    vb_fill(fit->prior.variance, columns, fit->paper ? PUBLISHED_FIRST_VARIANCE : share_of_power);
    vb_noise_start(fit);
    return mixture;
}

static void update_published(vb_fit *fit, const vb_scale_mixture *mixture) {
    const vb_posterior *posterior = &fit->posterior;
    for (size_t n = 0; n < fit->system.columns; n++) {
        double second_moment = mixture->power[n] + posterior->variance[n];
        fit->prior.variance[n] = (mixture->rate[n] + second_moment) / mixture->shape[n];
        fit->estimate.support_probability[n] = fabs(posterior->mean[n]) > mixture->threshold;
    }
}

/* With variance = d (1 - g), a fixed point has d (g + shape - 1) = mean^2 + rate. Each side keeps
 * its positive terms. */
VB_VECTORISED static void update_fast(vb_fit *fit, const vb_scale_mixture *mixture) {
    const vb_posterior posterior = fit->posterior;
    const double *shape = mixture->shape, *rate = mixture->rate, *powers = mixture->power;
    double *variance = fit->prior.variance;
    double damped = fit->iteration < fit->stage_start + DAMPED_SWEEPS;
    double prune_below = PRUNE_SHARE * vb_at_most((double)fit->system.rows / fit->system.width, 1);
#pragma omp simd
    for (size_t n = 0; n < fit->system.columns; n++) {
        double now = variance[n], g = posterior.determined[n], power = powers[n];
        double support = rate[n] + now * vb_at_least(1 - shape[n], 0);
        double next = (power + support) / (g + vb_at_least(shape[n] - 1, 0) + 1e-14);
        bool doomed = (support == 0) & (g < prune_below) & (power < g * posterior.variance[n]);
        variance[n] = doomed ? 0 : damped > 0 ? sqrt(next * now) : next;
    }
}

/* These models have no support variable. Even odds are set where mean / std reaches the largest
 * value that noise alone is likely to give among this many entries. */
VB_VECTORISED static void derive_support(vb_fit *fit, const double *score) {
    double *probability = fit->estimate.support_probability;
    double even = vb_at_least(2 * log(fit->system.columns), 4);
#pragma omp simd
    for (size_t n = 0; n < fit->system.columns; n++)
        probability[n] = vb_logistic((score[n] - even) / 2);
}

VB_VECTORISED vb_status vb_scale_mixture_step(vb_fit *fit) {
    vb_scale_mixture *mixture = fit->state;
    size_t columns = fit->system.columns, others = fit->system.components - 1;
    vb_status status = vb_fit_step(fit);
    vb_mean_squares(fit->posterior.mean, columns, others + 1, mixture->power);
    const double *power = mixture->power, *variance = fit->posterior.variance;
    double *restrict score = mixture->score;
    for (size_t n = 0; n < columns; n++)
        score[n] = vb_at_most(power[n] / (variance[n] + 1e-300), 1e20);
    for (size_t n = 0; n < columns && others > 0; n++)
        score[n] += others * (score[n] - log1p(score[n]));
    return status;
}

vb_status vb_scale_mixture_sweep(vb_fit *fit, vb_scale_rule *rule) {
    /* The published evidence is taken after the updates, so that step also serves the next sweep.
     */
    vb_status status = fit->paper && fit->iteration > 0 ? VB_OK : vb_scale_mixture_step(fit);
    if (status != VB_OK)
        return status;
    vb_scale_mixture *mixture = fit->state;
    size_t bytes = fit->system.columns * sizeof(double);
    memcpy(fit->estimate.mean, fit->posterior.mean, fit->system.components * bytes);
    memcpy(fit->estimate.variance, fit->posterior.variance, bytes);
    if (rule)
        rule(fit, mixture);
    if (fit->paper) {
        update_published(fit, mixture);
    } else {
        update_fast(fit, mixture);
        derive_support(fit, mixture->score);
    }
    memcpy(fit->reported_variance, fit->prior.variance, bytes);
    vb_noise_update(fit, mixture, 0);
    return fit->paper ? vb_scale_mixture_step(fit) : VB_OK;
}

/* Early sweeps can drop a true entry, and the fit then comes to rest with that entry as noise. */
static bool restore_dropped(vb_fit *fit, vb_scale_mixture *mixture) {
    const vb_system *system = &fit->system;
    double *overlaps = fit->previous_mean, *variance = fit->prior.variance;
    /* Below the noise variance, the evidence might drop it again. */
    double bar =
        vb_at_least(RESTORE_SCORE * fit->posterior.misfit / (system->rows * system->signals),
                    fit->prior.noise_variance);
    vb_system_adjoint_all(system, fit->posterior.residual, overlaps);
    vb_mean_squares(overlaps, system->columns, system->components, mixture->power);
    bool restored = false;
    for (size_t n = 0; n < system->columns; n++)
        if (variance[n] == 0 && mixture->power[n] > bar * system->energy[n]) {
            variance[n] = mixture->power[n] / vb_square(system->energy[n]);
            restored = true;
        }
    return restored;
}

vb_status vb_scale_mixture_review(vb_fit *fit) {
    vb_scale_mixture *mixture = fit->state;
    if (!fit->paper && (fit->at_rest || fit->settled) && mixture->restorings < MOST_RESTORINGS &&
        restore_dropped(fit, mixture)) {
        mixture->restorings++;
        fit->settled = false;
    }
    return VB_OK;
}
