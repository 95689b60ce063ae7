#include "models/auto/propagation.h"

#include "models/noise.h"
#include "random.h"
#include "vector.h"

#include <cblas.h>

/* A stand-in's variance, beside its cavity's. Matching an undecided entry would take a negative
 * one, and the column form cannot recover a cavity from a vanishing one. */
static const double WIDEST = 20;
static const double NARROWEST = 1e-6;

static const double NUDGE_SIZE = 0.5;         /* of a search's shifts to the log-odds */
static const double SEARCH_FOUND_BELOW = 0.6; /* a share of the measurements in use */
enum { SWEEPS_A_PRIOR = 20 };

/* A family with less weight than this sits out, but for a sweep now and then. */
static const double LEAST_WEIGHT = 0.02;
enum { SWEEPS_A_REVIEW = 3 };

size_t vb_propagation_size(const vb_system *system) {
    size_t planes = 2 * system->components + 3 + (system->components > 1 ? 2 : 0);
    return planes * system->columns + VB_MOST_FAMILIES * vb_estimate_size(system->columns, 1);
}

void vb_propagation_init(vb_propagation *state, vb_fit *fit, double *storage) {
    size_t columns = fit->system.columns, components = fit->system.components;
    fit->prior.mean = vb_carve(&storage, components * columns);
    state->cavity_planes = vb_carve(&storage, components * columns);
    state->cavities =
        (vb_cavities){columns, components, state->cavity_planes, vb_carve(&storage, columns), NULL};
    state->nudge = vb_carve(&storage, 2 * columns);
    state->blend = fit->estimate;
    state->blend.components = 1;
    if (components > 1) {
        state->cavities.mean = vb_carve(&storage, columns);
        state->blend.mean = vb_carve(&storage, columns);
    }
    for (size_t f = 0; f < VB_MOST_FAMILIES; f++)
        state->moments[f] = vb_estimate_carve(&storage, columns, 1);
}

/* Those with means come last. */
static size_t family_count(const vb_propagation *state) {
    const vb_family *const *families = state->method->families;
    size_t count = 0;
    while (count < VB_MOST_FAMILIES && families[count] &&
           !(families[count]->has_means && state->cavities.components > 1))
        count++;
    return count;
}

static vb_scene scene_of(const vb_system *system) {
    return (vb_scene){.rows = (double)system->rows / system->parts, .columns = system->columns};
}

static void start_family(vb_propagation *state, const vb_fit *fit, size_t f, vb_scene scene) {
    state->method->families[f]->start(&state->mixtures[f], scene);
    state->mixtures[f].nonnegative = vb_setting(&fit->settings, &vb_nonnegative);
}

bool vb_propagation_start(vb_propagation *state, vb_fit *fit, const vb_method *method) {
    vb_scene scene = scene_of(&fit->system);
    state->method = method;
    state->sweeps = 0;
    state->noise_move = 0;
    state->cavities.nudge = method->searches ? state->nudge : NULL;
    for (size_t f = 0; f < family_count(state); f++)
        start_family(state, fit, f, scene);
    vb_fill(fit->prior.mean, fit->system.signals * fit->system.width, 0);
    vb_fill(fit->prior.variance, fit->system.columns, scene.rows / scene.columns);
    if (!vb_noise_fix(fit))
        fit->prior.noise_variance = VB_USUAL_NOISE_VARIANCE;
    return vb_fit_use_step(fit, method->step);
}

/* Divides each stand-in out of the step's posterior. */
VB_VECTORISED static vb_scene take_cavities(const vb_propagation *state, const vb_fit *fit) {
    const vb_posterior posterior = fit->posterior;
    const vb_cavities cavities = state->cavities;
    const double *mean = fit->prior.mean;
    double *planes = state->cavity_planes, *gain = cavities.variance, sharpness = 0, largest = 0;
    for (size_t n = 0; n < cavities.count; n++)
        gain[n] = 1 / vb_at_least(posterior.determined[n], 1e-15);
    for (size_t at = 0; at < cavities.components * cavities.count; at += cavities.count)
#pragma omp simd
        for (size_t n = 0; n < cavities.count; n++)
            planes[at + n] = mean[at + n] + (posterior.mean[at + n] - mean[at + n]) * gain[n];
    if (cavities.components > 1) {
        vb_mean_squares(planes, cavities.count, cavities.components, cavities.mean);
        for (size_t n = 0; n < cavities.count; n++)
            cavities.mean[n] = sqrt(cavities.mean[n]);
    }
#pragma omp simd reduction(+ : sharpness) reduction(max : largest)
    for (size_t n = 0; n < cavities.count; n++) {
        double variance = cavities.variance[n] = posterior.variance[n] * gain[n];
        double excess = vb_square(cavities.mean[n]) - 4 * variance;
        sharpness += 1 / variance;
        largest = excess > largest ? excess : largest;
    }
    vb_scene scene = scene_of(&fit->system);
    scene.blur = cavities.count / sharpness;
    scene.largest = largest;
    return scene;
}

/* Each component shrinks as their root mean square did. */
VB_VECTORISED static void shrink_components(const vb_propagation *state, double *restrict mean) {
    const vb_cavities cavities = state->cavities;
    const double *planes = state->cavity_planes, *shrunk = state->blend.mean;
    for (size_t at = 0; at < cavities.components * cavities.count; at += cavities.count)
        for (size_t n = 0; n < cavities.count; n++)
            mean[at + n] = planes[at + n] * shrunk[n] / (cavities.mean[n] + 1e-300);
}

/* Each shift drifts over about ten sweeps: long enough for the other entries to follow it. */
VB_VECTORISED static void drift_nudges(vb_propagation *state, uint64_t stream) {
    const double memory = 0.9;
    double fresh = NUDGE_SIZE * sqrt(3 * (1 - memory * memory));
    double *nudge = state->nudge;
    size_t count = 2 * state->cavities.count;
    for (size_t n = 0; n < count; n++)
        nudge[n] = memory * nudge[n] + fresh * vb_random_signed(stream, n);
}

static void describe(vb_choice *choice, const vb_mixture *mixture, const vb_tally *tally,
                     size_t columns) {
    double mass = 1e-300, power = 0;
    for (size_t j = mixture->negligible; j < mixture->count; j++) {
        mass += tally->components[j].mass;
        power += tally->components[j].sum_of_squares;
    }
    choice->density = mass / columns;
    choice->amplitude = sqrt(power / mass);
}

/* Sets the estimate to the families' posteriors, weighed by how well each explains the cavities,
 * and lets each family learn. Returns the log-likelihood of the cavities, or NAN on a breakdown. */
static double weigh_families(vb_propagation *state, vb_fit *fit, vb_scene scene) {
    size_t count = family_count(state);
    double score[VB_MOST_FAMILIES], best = -INFINITY, total = 0;
    bool all_run = state->sweeps % SWEEPS_A_REVIEW == 0;
    for (size_t f = 0; f < count; f++) {
        score[f] = -INFINITY;
        if (state->trailing[f] && !all_run)
            continue;
        const vb_family *family = state->method->families[f];
        vb_mixture *mixture = &state->mixtures[f];
        vb_tally tally = vb_mixture_posterior(mixture, &state->cavities, &state->moments[f]);
        score[f] = tally.log_likelihood - family->penalty;
        if (score[f] > best) {
            best = score[f];
            fit->choice.prior = family->name;
            describe(&fit->choice, mixture, &tally, fit->system.columns);
        }
        if (!state->lost)
            family->learn(mixture, &tally, scene);
    }
    for (size_t f = 0; f < count; f++) {
        double weight = vb_exp_weight(score[f] - best) - LEAST_WEIGHT;
        state->trailing[f] = weight <= 0 && state->sweeps >= SWEEPS_A_REVIEW - 1;
        if (weight > 0)
            vb_estimate_mix(state->blend, state->moments[f], weight / (total += weight));
    }
    if (state->cavities.components > 1)
        shrink_components(state, fit->estimate.mean);
    return best + log(total + LEAST_WEIGHT);
}

/* The sum over entries of the divergence of each posterior from its prior. */
VB_VECTORISED static double information_gained(const vb_propagation *state, double log_likelihood) {
    const vb_estimate blend = state->blend;
    const vb_cavities cavities = state->cavities;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t n = 0; n < cavities.count; n++)
        sum += log(cavities.variance[n]) +
               (vb_square(cavities.mean[n] - blend.mean[n]) + blend.variance[n]) /
                   cavities.variance[n];
    return -log_likelihood - cavities.components * sum / 2;
}

/* What replaces the stand-ins' evidence by that of the true prior. */
VB_VECTORISED static double evidence_correction(const vb_propagation *state, vb_prior prior,
                                                double log_likelihood) {
    const vb_cavities cavities = state->cavities;
    const double *planes = state->cavity_planes;
    double sum = 0;
    for (size_t at = 0; at < cavities.components * cavities.count; at += cavities.count)
#pragma omp simd reduction(+ : sum)
        for (size_t n = 0; n < cavities.count; n++) {
            double spread = cavities.variance[n] + prior.variance[n];
            sum += log(spread) + vb_square(planes[at + n] - prior.mean[at + n]) / spread;
        }
    return log_likelihood + sum / 2;
}

/* Separate variances can ring between similar columns, so their strides shorten with time. */
static double stride_now(const vb_propagation *state) {
    if (state->sweeps == 0)
        return 1;
    double ageing = state->method->shared_variance ? 1 : vb_clamp(12.0 / state->sweeps, 0.3, 1);
    return state->method->stride * ageing;
}

/* Sets the stand-ins so that, with the cavities, they give the estimate's mean and variance. */
VB_VECTORISED static void match_moments(const vb_propagation *state, vb_fit *fit, double blur) {
    const vb_cavities cavities = state->cavities;
    const vb_estimate estimate = fit->estimate;
    const double *planes = state->cavity_planes;
    vb_prior prior = fit->prior;
    double stride = stride_now(state), own = !state->method->shared_variance;
    double shared = (1 - own) * cblas_dasum(cavities.count, estimate.variance, 1) / cavities.count;
    /* The first family's moments have been used, so they serve as scratch. */
    double *width = state->moments[0].mean, *share = state->moments[0].variance;
#pragma omp simd
    for (size_t n = 0; n < cavities.count; n++) {
        double v = cavities.variance[n], ratio = (own * estimate.variance[n] + shared) / v;
        width[n] = vb_at_least(ratio / vb_at_least(1 - ratio, 1 / WIDEST),
                               NARROWEST * vb_at_most(blur / v, 1));
        double moved = stride / (width[n] * v);
        prior.variance[n] = 1 / (moved + (1 - stride) / prior.variance[n]);
        share[n] = moved * prior.variance[n];
    }
    for (size_t at = 0; at < cavities.components * cavities.count; at += cavities.count)
#pragma omp simd
        for (size_t n = 0; n < cavities.count; n++) {
            double mean =
                estimate.mean[at + n] + (estimate.mean[at + n] - planes[at + n]) * width[n];
            prior.mean[at + n] += share[n] * (mean - prior.mean[at + n]);
        }
}

static void learn_noise(vb_propagation *state, vb_fit *fit, double misfit) {
    double rows = fit->system.rows * fit->system.signals, now = fit->prior.noise_variance;
    /* With few rows to spare the data cannot tell noise from faint signal. A pull worth a row or
     * so then keeps the noise near the usual level. */
    double pull = vb_clamp(log(now / VB_USUAL_NOISE_VARIANCE) / 2, -1.5, 1.5);
    double next = misfit / vb_at_least(rows * (1 - fit->choice.measurement_use) + pull, 0.1);
    next = vb_at_least(vb_clamp(next, now / 10, 1.5 * now), misfit / rows);
    /* The noise and the stand-ins can chase each other for ever, so a move back goes halfway. */
    if ((next - now) * state->noise_move < 0)
        next = sqrt(now * next);
    state->noise_move = next - now;
    fit->prior.noise_variance = vb_clamp(next, VB_LEAST_NOISE_VARIANCE, 1);
}

/* A step with no determinant gets the Bethe approximation, which holds for A with independent
 * entries. It is good enough for the check, but is not reported. */
static void weigh_evidence(vb_propagation *state, vb_fit *fit, double misfit,
                           double log_likelihood) {
    double rows = fit->system.rows * fit->system.signals, spare = 1 - fit->choice.measurement_use;
    if (isnan(fit->log_evidence = fit->posterior.log_evidence)) {
        double held_out_error =
            vb_at_least(misfit / (rows * spare * spare), VB_LEAST_NOISE_VARIANCE);
        state->lead = rows * (1 - spare - log(held_out_error)) / 2 -
                      information_gained(state, log_likelihood);
        return;
    }
    if (state->sweeps == 0)
        state->flat_evidence = vb_at_least(fit->log_evidence, -rows * (VB_LOG_TWO_PI + 1) / 2);
    fit->log_evidence += evidence_correction(state, fit->prior, log_likelihood);
    state->lead = fit->log_evidence - state->flat_evidence;
}

/* Until a search finds something, learning only drifts toward a prior that explains nothing. So
 * it tries priors at random instead, and takes the noise to be small. */
static void shake(vb_propagation *state, const vb_fit *fit, vb_scene scene) {
    uint64_t stream = (uint64_t)vb_setting(&fit->settings, &vb_seed) << 32 | state->sweeps;
    drift_nudges(state, stream);
    if (state->lost && state->sweeps > 0 && state->sweeps % SWEEPS_A_PRIOR == 0) {
        scene.luck[0] = vb_random_signed(~stream, 0);
        scene.luck[1] = vb_random_signed(~stream, 1);
        start_family(state, fit, 0, scene);
    }
}

bool vb_propagation_sweep(vb_propagation *state, vb_fit *fit) {
    const vb_system *system = &fit->system;
    /* Only the direct step gains from trying again with more noise. */
    if (state->method->shared_variance ? !fit->step->solve(fit->step, &fit->prior, &fit->posterior)
                                       : vb_fit_step(fit) != VB_OK)
        return false;
    double misfit = fit->posterior.misfit;
    vb_scene scene = take_cavities(state, fit);
    double use =
        vb_at_most(cblas_dasum(system->columns, fit->posterior.determined, 1) / scene.rows, 0.99);
    if (!(misfit < 4 * system->rows * system->signals) || !isfinite(scene.blur + scene.largest))
        return false;
    fit->choice.measurement_use = use;
    state->lost = state->method->searches && use > SEARCH_FOUND_BELOW;
    if (state->method->searches)
        shake(state, fit, scene);
    weigh_evidence(state, fit, misfit, weigh_families(state, fit, scene));
    match_moments(state, fit, scene.blur);
    if (!vb_is_set(&fit->settings, &vb_noise_std)) {
        if (state->lost)
            fit->prior.noise_variance = VB_USUAL_NOISE_VARIANCE / 10;
        else
            learn_noise(state, fit, misfit);
    }
    state->sweeps++;
    return isfinite(state->lead);
}

bool vb_propagation_agrees(vb_fit *fit) {
    if (fit->system.design->likeness < 0.7) /* no columns are similar */
        return true;
    double noise = fit->system.rows * fit->system.signals * fit->prior.noise_variance;
    return vb_fit_misfit(fit, fit->estimate.mean) <= fit->posterior.misfit + noise;
}
