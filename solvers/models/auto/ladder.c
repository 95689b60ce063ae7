/* The model auto. It climbs the rungs until one gives an answer that passes the check. */
#include "models/auto/likeness.h"
#include "models/auto/octaves.h"
#include "models/auto/rungs.h"
#include "models/auto/sampler.h"
#include "models/model.h"
#include "vector.h"

#include <cblas.h>

/* A fit that spends more than this share of the measurements has not pinned x down. */
static const double MOST_USE = 0.75;
/* The same for one whose wide error bars could hide a slow drift, and a sharp one that could be
 * chance. */
static const double MOST_VAGUE_USE = 0.65, MOST_CHANCE_USE = 0.5;
enum { ROWS_TO_TELL_FAINT = 150 };
/* The user is warned when the expected squared error is more than this share of x's power. */
static const double WORRYING_ERROR = 0.1;

/* What one rung made of the problem. */
typedef struct {
    vb_estimate estimate;
    vb_choice choice;
    double noise_variance, lead;
    size_t sweeps; /* how many it averages; 0 when there is no answer */
    bool rested, settled;
    bool trusted; /* its method did not diverge */
} answer;

typedef struct {
    const vb_rung *rung;
    size_t sweeps, budget;
    bool diverged, convinced;
    vb_climb_notes notes;
    vb_propagation propagation;
    vb_sampler *sampler;
    answer latest, best;
    double storage[];
} climb;

/* Returns the first rung from `rung` on that has a budget, which it gives, or NULL. */
static const vb_rung *next_rung(const vb_fit *fit, const climb *state, const vb_rung *rung,
                                size_t *budget) {
    for (; rung->name; rung++)
        if ((*budget = rung->budget(fit, &state->notes)) > 0)
            return rung;
    return NULL;
}

/* A fit that used up the measurements may have fitted the noise, and a chain leaves that state far
 * more slowly than it leaves too much noise. */
static double noise_to_sample_from(const answer *best) {
    return best->choice.measurement_use > MOST_USE ? vb_at_least(best->noise_variance, 0.2)
                                                   : best->noise_variance;
}

static vb_status begin_rung(vb_fit *fit, climb *state, const vb_rung *rung) {
    state->rung = rung;
    state->sweeps = state->latest.sweeps = 0;
    state->diverged = state->convinced = false;
    fit->choice.method = rung->name;
    if (rung->method.step)
        return vb_propagation_start(&state->propagation, fit, &rung->method) ? VB_OK : VB_NO_MEMORY;
    fit->spare = state->sampler =
        rung->in_windows
            ? vb_sampler_in_windows(fit)
            : vb_sampler_new(fit, state->best.estimate, noise_to_sample_from(&state->best));
    return state->sampler ? VB_OK : VB_NO_MEMORY;
}

/* To the variational fit, which is less accurate where propagation works, but never diverges. */
static vb_status hand_over(vb_fit *fit) {
    free(fit->state);
    fit->state = fit->prior.mean = NULL;
    fit->settled = false;
    fit->may_stop = true;
    fit->model = &vb_octaves;
    fit->stage_start = fit->iteration;
    return vb_octaves.start(fit);
}

static vb_status start(vb_fit *fit) {
    if (vb_octaves_suit(fit))
        return hand_over(fit);
    size_t columns = fit->system.columns, components = fit->system.components;
    climb *state = vb_fit_allocate(fit, sizeof *state,
                                   2 * vb_estimate_size(columns, components) +
                                       vb_propagation_size(&fit->system));
    if (!state)
        return VB_NO_MEMORY;
    double *next = state->storage;
    state->latest.estimate = vb_estimate_carve(&next, columns, components);
    state->best.estimate = vb_estimate_carve(&next, columns, components);
    vb_propagation_init(&state->propagation, fit, next);
    fit->may_stop = false;
    if (!vb_notes_start(&state->notes, fit))
        return VB_NO_MEMORY;
    return begin_rung(fit, state, next_rung(fit, state, vb_rungs, &state->budget));
}

static vb_status sweep(vb_fit *fit) {
    climb *state = fit->state;
    state->sweeps++;
    state->diverged = !(state->sampler ? vb_sampler_sweep(state->sampler, fit)
                                       : vb_propagation_sweep(&state->propagation, fit));
    if (state->diverged) /* so that the trace stays finite */
        vb_estimate_mix(fit->estimate, state->best.estimate, 1);
    return VB_OK;
}

/* Propagation that never comes to rest wanders among explanations of y. Their average is a better
 * answer than the last, and its error bars take in the wandering. Only the step's mean is sure to
 * fit y on the way, though it can be negative. */
static void note_sweep(vb_fit *fit, climb *state) {
    answer *latest = &state->latest;
    bool moving = !state->sampler && !state->convinced && !fit->at_rest && !fit->settled;
    bool wandering = moving && 2 * state->sweeps > state->budget;
    vb_estimate seen = fit->estimate;
    if ((wandering || (moving && !state->rung->method.shared_variance)) &&
        !vb_setting(&fit->settings, &vb_nonnegative))
        seen.mean = fit->posterior.mean;
    latest->sweeps = wandering ? latest->sweeps + 1 : 1;
    double share = 1.0 / latest->sweeps;
    vb_estimate_mix(latest->estimate, seen, share);
    latest->noise_variance =
        (1 - share) * latest->noise_variance + share * fit->prior.noise_variance;
    latest->choice = fit->choice;
    latest->rested = state->sampler || fit->at_rest || fit->settled;
    latest->settled = fit->settled;
    latest->lead = state->propagation.lead;
}

static bool is_resting(const vb_fit *fit, const climb *state) {
    return !state->diverged && (fit->at_rest || fit->settled) &&
           (state->sampler ? vb_sampler_is_warm(state->sampler) : state->sweeps > 2);
}

static bool is_vague(vb_estimate estimate) {
    double error = estimate.components * cblas_dasum(estimate.count, estimate.variance, 1);
    double power =
        cblas_ddot(estimate.components * estimate.count, estimate.mean, 1, estimate.mean, 1);
    return error > WORRYING_ERROR * (power + error);
}

static bool leaves_rows_to_spare(const vb_system *system, const answer *latest) {
    double use = latest->choice.measurement_use;
    if (is_vague(latest->estimate))
        return use <= MOST_VAGUE_USE;
    return use <=
           (vb_could_be_chance(system, use, latest->noise_variance) ? MOST_CHANCE_USE : MOST_USE);
}

/* The check: could another support explain y as well? Not if this one leaves measurements to
 * spare, leads by much evidence, and has no column with a look-alike. A search, which assumed its
 * prior, must also lead the answer before it. The sampler has weighed every rival already. */
static vb_status check(const vb_fit *fit, climb *state) {
    const vb_rung *rung = state->rung;
    const answer *latest = &state->latest;
    double to_beat = rung->method.searches ? vb_at_least(state->best.lead, 0) : 0;
    state->convinced = state->sampler != NULL;
    if (state->convinced)
        return VB_OK;
    double likeness = fit->system.design->likeness;
    if (likeness > rung->most_likeness)
        likeness = vb_greatest_likeness(&fit->system, latest->estimate);
    bool distinct = likeness <= rung->most_likeness;
    state->notes.rested |= distinct;
    /* A compressible signal has no last non-zero to find, so it rightly uses every measurement. It
     * takes many of them to tell its faint entries from noise. */
    bool compressible = latest->choice.prior == vb_many_scales.name &&
                        fit->system.rows >= ROWS_TO_TELL_FAINT &&
                        latest->lead >= 2 * rung->least_lead;
    bool spare = compressible || leaves_rows_to_spare(&fit->system, latest);
    state->convinced = distinct && spare && latest->lead >= to_beat + rung->least_lead;
    return isnan(likeness) ? VB_NO_MEMORY : VB_OK;
}

/* A later rung is the more careful one, unless it broke down, was cut short, or was a search that
 * failed. */
static void keep_if_better(climb *state, bool cut_short) {
    bool doubtful =
        state->diverged || ((cut_short || state->rung->method.searches) && !state->convinced);
    if (state->latest.sweeps == 0 || (doubtful && state->best.sweeps > 0))
        return;
    answer replaced = state->best;
    state->best = state->latest;
    state->best.trusted = !state->diverged;
    state->latest = replaced;
    state->latest.sweeps = 0;
}

static vb_status move_on(vb_fit *fit, climb *state) {
    keep_if_better(state, false);
    state->notes.unruly |= state->diverged && state->rung->method.step == vb_message_step;
    state->notes.best = state->best.choice;
    const vb_rung *next = next_rung(fit, state, state->rung + 1, &state->budget);
    if (next)
        return begin_rung(fit, state, next);
    if (!state->best.rested && !vb_setting(&fit->settings, &vb_nonnegative))
        return hand_over(fit);
    if (state->best.sweeps == 0)
        return VB_NUMERICAL;
    fit->may_stop = fit->settled = state->best.settled;
    /* A tolerance of 0 asks for every iteration. */
    fit->exhausted = state->diverged || vb_setting(&fit->settings, &vb_tolerance) != 0;
    state->budget = SIZE_MAX;
    return VB_OK;
}

static vb_status review(vb_fit *fit) {
    climb *state = fit->state;
    if (!state->sampler && (fit->at_rest || fit->settled) && !vb_propagation_agrees(fit))
        fit->at_rest = fit->settled = false;
    if (!state->diverged)
        note_sweep(fit, state);
    bool resting = is_resting(fit, state);
    if (resting && !state->convinced && check(fit, state) != VB_OK)
        return VB_NO_MEMORY;
    fit->may_stop = state->convinced && !state->diverged;
    bool ended = state->diverged || state->sweeps >= state->budget ||
                 (resting && fit->settled && !state->rung->method.searches);
    return ended && !fit->may_stop ? move_on(fit, state) : VB_OK;
}

static const char *why_vague(const vb_system *system, const answer *best) {
    if (system->rows <= 2 * system->width)
        return "There are too few measurements to pin down this signal at this noise level. x "
               "is the average of many signals that fit, and std shows how much they differ.";
    double noise = best->noise_variance, error_of_fit = best->choice.measurement_use * noise;
    return error_of_fit > WORRYING_ERROR * (1 - noise)
               ? "The noise hides most of this signal, or there is none. std shows how little is "
                 "known of x."
               : "Columns of A are so alike that many signals fit about equally well. A x is "
                 "better known than x, and std shows how much they differ.";
}

static vb_status finish(vb_fit *fit) {
    climb *state = fit->state;
    keep_if_better(state, state->best.trusted);
    const answer *best = &state->best;
    size_t columns = fit->system.columns;
    vb_estimate_mix(fit->estimate, best->estimate, 1);
    vb_mean_squares(best->estimate.mean, columns, best->estimate.components,
                    fit->reported_variance);
    cblas_daxpy(columns, 1, best->estimate.variance, 1, fit->reported_variance, 1);
    fit->prior.noise_variance = best->noise_variance;
    fit->choice = best->choice;
    fit->choice.amplitude *= fit->system.typical_unit * sqrt(fit->system.parts);
    if (is_vague(best->estimate))
        vb_fit_warn(fit, why_vague(&fit->system, best));
    return VB_OK;
}

const vb_model vb_auto = {
    .name = "auto",
    .summary = "A spike-and-mixture prior learned from the data. It picks its own method, and has "
               "nothing to tune.",
    .hyperparameters = (const vb_parameter *const[]){&vb_noise_std, NULL},
    .unpublished = true,
    .serves_nonnegative = true,
    .merges_ties = true,
    .start = start,
    .sweep = sweep,
    .review = review,
    .finish = finish,
};
