/* auto on a picture: the wavelet prior until it settles, which also finds the noise and the error
 * bars, and then the patch prior. */
#include "models/image/error_bars.h"
#include "models/image/levels.h"
#include "models/image/patches.h"
#include "models/model.h"
#include "models/noise.h"
#include "random.h"
#include "vector.h"

#include <cblas.h>
#include <float.h>

enum {
    EAGER_SWEEPS = 26,
    MOST_WAVELET_SWEEPS = 70, /* then the levels stay as they are, and the patch prior may start */
    MOST_SWEEPS = 200,        /* unless the user gave a tolerance */
    COOLING_SWEEPS = 20,
    SWEEPS_PER_MATCH = 5
};

/* The relaxation while the level still falls fast, and once it does not. */
static const float EAGER = 1.7F, CALM = 1.2F;
static const double NUDGE = 0.1; /* the size of the probe, as a share of the prediction error */
/* The patch prior's level falls between these multiples of the wavelet prior's variance. */
static const double HOTTEST = 6, COOLEST = 0.35;
static const double MOST_PATCH_CREDIT = 0.5;

typedef struct {
    vb_frame frame;
    vb_chain chain;
    vb_chain slope; /* the derivative of `chain` along the probe */
    vb_levels levels;
    bool nonnegative, wavelets_only;
    float *measured, *scratch;
    float *spare; /* the rehearsal's draw, and after it the wavelet prior's estimate */

    /* fit->spare holds whichever of these is not NULL. */
    vb_details *details;
    vb_patches *patches;
    size_t patch_sweeps;
    double wavelet_variance;

    double storage[];
} image;

static image *allocate(vb_fit *fit) {
    const vb_system *system = &fit->system;
    size_t columns = system->shape.length[system->shape.rank - 1];
    vb_frame frame = {system->columns / columns, columns, system->components};
    size_t values = vb_frame_values(frame), floats = 6 * values + system->columns;
    image *state = vb_fit_allocate(fit, sizeof *state, values + frame.planes + floats / 2 + 1);
    if (!state || !vb_fit_use_step(fit, vb_step_pair_new) || !(fit->spare = vb_details_new(frame)))
        return NULL;
    float *next = (float *)(state->storage + values + frame.planes);
    *state = (image){
        .frame = frame,
        .chain = {fit->step, next, next + values, NULL, EAGER},
        .slope = {((vb_step_pair *)fit->step)->probe, next + 2 * values, next + 3 * values, NULL,
                  EAGER},
        .scratch = next + 4 * values,
        .spare = next + 5 * values,
        .measured = next + 6 * values,
        .nonnegative = vb_setting(&fit->settings, &vb_nonnegative),
        .details = fit->spare,
    };
    fit->prior.mean = state->storage;
    return state;
}

/* Marks the pixels that A touches, and returns the mean eigenvalue of A' A. */
static double survey(image *state, vb_fit *fit) {
    const vb_system *system = &fit->system;
    double *weights = fit->posterior.residual, *echo = fit->prior.mean;
    for (size_t i = 0; i < system->rows; i++)
        weights[i] = vb_random_signed(vb_setting(&fit->settings, &vb_seed), i);
    vb_system_adjoint(system, weights, echo);
    double gain = vb_square(cblas_dnrm2(system->width, echo, 1)) / system->width * system->rows /
                  vb_square(cblas_dnrm2(system->rows, weights, 1));
    for (size_t n = 0; n < system->width; n++)
        if (vb_square(echo[n]) > 1e-20 * gain)
            state->measured[n % system->columns] = 1;
    return gain > 0 ? gain : 1; /* any will do for an A of zeros */
}

/* The flat picture that fits y best. Where A is blind to it, that is 0. */
static void fit_offsets(const image *state, vb_fit *fit, double gain, double *offset) {
    const vb_system *system = &fit->system;
    double *flat = fit->prior.mean, *seen = fit->posterior.residual;
    for (size_t part = 0; part < system->parts; part++) {
        vb_fill(flat, system->width, 0);
        vb_fill(flat + part * system->columns, system->columns, 1);
        vb_system_apply(system, flat, seen);
        double energy = cblas_ddot(system->rows, seen, 1, seen, 1) + 1e-12 * gain * system->columns;
        for (size_t signal = 0; signal < system->signals; signal++) {
            double best =
                cblas_ddot(system->rows, seen, 1, system->y + signal * system->rows, 1) / energy;
            offset[signal * system->parts + part] = state->nonnegative ? fmax(best, 0) : best;
        }
    }
}

static double measurements(const vb_fit *fit) {
    return fit->system.rows * fit->system.signals;
}

static void set_noise(const image *state, vb_fit *fit, double factor) {
    /* A given noise level waits too: far below the denoiser's, it would make the step stiff. */
    if (state->levels.hot || !vb_noise_fix(fit))
        fit->prior.noise_variance = factor * vb_levels_sensor(&state->levels);
}

static vb_status start(vb_fit *fit) {
    image *state = allocate(fit);
    if (!state)
        return VB_NO_MEMORY;
    double gain = survey(state, fit), *offset = state->storage + vb_frame_values(state->frame);
    fit_offsets(state, fit, gain, offset);
    state->chain.offset = offset;
    vb_chain_read(&state->chain, &fit->system, fit->estimate.mean);
    state->levels =
        vb_levels_start(vb_fit_misfit(fit, fit->estimate.mean) / measurements(fit), gain);
    set_noise(state, fit, 1);
    fit->log_evidence = NAN;
    fit->choice = (vb_choice){"splitting", "wavelet", NAN, NAN, NAN};
    state->wavelets_only =
        vb_setting(&fit->settings, &vb_effort) == VB_EFFORT_QUICK || !vb_groups_fit(state->frame);
    return VB_OK;
}

static void constrain(const image *state, float *picture) {
    size_t pixels = vb_frame_pixels(state->frame);
    for (size_t plane = 0; plane < state->frame.planes && state->nonnegative; plane++) {
        float least = -state->chain.offset[plane];
        for (size_t n = plane * pixels; n < (plane + 1) * pixels; n++)
            picture[n] = picture[n] < least ? least : picture[n];
    }
}

static void denoise_wavelets(const image *state, const float *picture, double level, float *out) {
    vb_details_denoise(state->details, picture, level, out);
    constrain(state, out);
}

/* The slope's denoiser is the derivative of the chain's, by a finite difference. */
VB_VECTORISED static void denoise_chains(image *state, double level) {
    size_t values = vb_frame_values(state->frame);
    float nudge = NUDGE * sqrt(state->levels.error), *nudged = state->scratch;
    vb_chain chain = state->chain, slope = state->slope;
    for (size_t n = 0; n < values; n++)
        nudged[n] = chain.removed[n] + nudge * slope.removed[n];
    denoise_wavelets(state, nudged, level, slope.estimate);
    denoise_wavelets(state, chain.removed, level, chain.estimate);
    vb_chain_accept(&chain, values);
    for (size_t n = 0; n < values; n++)
        slope.estimate[n] = (slope.estimate[n] - chain.estimate[n]) * (1 / nudge);
    vb_chain_accept(&slope, values);
}

static vb_status wavelet_sweep(image *state, vb_fit *fit) {
    double level = vb_levels_denoiser(&state->levels);
    state->chain.relaxation = state->slope.relaxation =
        fit->iteration < EAGER_SWEEPS ? EAGER : CALM;
    double misfit = vb_chain_pull(&state->chain, fit, level).misfit;
    double free_share = vb_chain_pull(&state->slope, fit, level).leftover / measurements(fit);
    if (!isfinite(misfit + free_share))
        return VB_NUMERICAL;
    denoise_chains(state, level);
    if (fit->iteration < MOST_WAVELET_SWEEPS)
        vb_levels_update(&state->levels, misfit / measurements(fit), free_share);
    set_noise(state, fit, 1);
    fit->may_stop =
        state->wavelets_only && (state->levels.at_rest || fit->iteration >= MOST_WAVELET_SWEEPS);
    fit->choice.measurement_use = vb_clamp(1 - free_share, 0, 1);
    vb_fill(fit->estimate.variance, fit->system.columns, level); /* until the rehearsal */
    return VB_OK;
}

static vb_status patch_sweep(image *state, vb_fit *fit) {
    size_t sweep = state->patch_sweeps++;
    double cooled = vb_at_most((double)sweep / COOLING_SWEEPS, 1);
    double level =
        fmax(state->wavelet_variance * HOTTEST * pow(COOLEST / HOTTEST, cooled), FLT_MIN);
    vb_chain *chain = &state->chain;
    chain->relaxation = sweep <= COOLING_SWEEPS ? EAGER : CALM;
    if (sweep <= COOLING_SWEEPS && sweep % SWEEPS_PER_MATCH == 0)
        vb_patches_match(state->patches, chain->estimate);
    if (!isfinite(vb_chain_pull(chain, fit, level).misfit))
        return VB_NUMERICAL;
    size_t values = vb_frame_values(state->frame);
    float *picture = state->scratch;
    cblas_scopy(values, chain->removed, 1, picture, 1);
    vb_patches_denoise(state->patches, picture, chain->estimate, level);
    constrain(state, picture);
    state->scratch = chain->estimate;
    chain->estimate = picture;
    vb_chain_accept(chain, values);
    fit->may_stop = sweep > COOLING_SWEEPS;
    return VB_OK;
}

static vb_status sweep(vb_fit *fit) {
    image *state = fit->state;
    vb_status status = state->patches ? patch_sweep(state, fit) : wavelet_sweep(state, fit);
    vb_chain_read(&state->chain, &fit->system, fit->estimate.mean);
    return status;
}

static double find_error_bars(image *state, vb_fit *fit) {
    state->slope.relaxation = EAGER;
    vb_rehearsal rehearsal = {state->frame, state->details, &state->slope,  state->chain.estimate,
                              state->spare, state->scratch, state->measured};
    return vb_rehearse(&rehearsal, fit, vb_levels_denoiser(&state->levels));
}

static vb_status review(vb_fit *fit) {
    image *state = fit->state;
    fit->exhausted = fit->iteration >= MOST_SWEEPS && !vb_is_set(&fit->settings, &vb_tolerance);
    bool done = (fit->at_rest && state->levels.at_rest) || fit->iteration >= MOST_WAVELET_SWEEPS;
    if (state->patches || state->wavelets_only || !done)
        return VB_OK;
    state->wavelet_variance = find_error_bars(state, fit);
    if (isnan(state->wavelet_variance))
        return VB_NUMERICAL;
    cblas_scopy(vb_frame_values(state->frame), state->chain.estimate, 1, state->spare, 1);
    set_noise(state, fit, vb_levels_without_texture(&state->levels));
    free(state->details);
    state->details = NULL;
    fit->spare = state->patches = vb_patches_new(state->frame);
    fit->choice.prior = "patch-groups";
    return state->patches ? VB_OK : VB_NO_MEMORY;
}

/* A better posterior mean loses as much variance as it moves. */
static void credit_patches(const image *state, vb_fit *fit) {
    size_t values = vb_frame_values(state->frame);
    double moved = 0;
    for (size_t n = 0; n < values; n++)
        moved += vb_square(state->chain.estimate[n] - state->spare[n]);
    double credit = fmin(moved / values / state->wavelet_variance, MOST_PATCH_CREDIT);
    cblas_dscal(fit->system.columns, 1 - credit, fit->estimate.variance, 1);
}

static vb_status finish(vb_fit *fit) {
    image *state = fit->state;
    if (state->patches)
        credit_patches(state, fit);
    else if (isnan(find_error_bars(state, fit)))
        return VB_NUMERICAL;
    /* Single precision can leave a pixel at the bound a rounding error below it. */
    for (size_t n = 0; n < vb_frame_values(state->frame) && state->nonnegative; n++)
        fit->estimate.mean[n] = vb_at_least(fit->estimate.mean[n], 0);
    return VB_OK;
}

static const vb_parameter *const hyperparameters[] = {&vb_noise_std, NULL};

const vb_model vb_image = {
    .name = "auto",
    .hyperparameters = hyperparameters,
    .unpublished = true,
    .serves_nonnegative = true,
    .whole_signal = true,
    .needs_axes = 2,
    .start = start,
    .sweep = sweep,
    .review = review,
    .finish = finish,
};
