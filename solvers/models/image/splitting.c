#include "models/image/splitting.h"
#include "random.h"
#include "vector.h"

#include <cblas.h>

static double offset_of(const vb_chain *chain, size_t plane) {
    return chain->offset ? chain->offset[plane] : 0;
}

VB_VECTORISED static void set_prior_mean(const vb_chain *chain, const vb_system *system,
                                         double *mean) {
    for (size_t plane = 0; plane < system->components; plane++) {
        double offset = offset_of(chain, plane);
#pragma omp simd
        for (size_t n = plane * system->columns; n < (plane + 1) * system->columns; n++)
            mean[n] = offset + (chain->estimate[n] - chain->removed[n]);
    }
}

/* Returns x' (x - the prior mean). */
VB_VECTORISED static double relax(vb_chain *chain, const vb_system *system, const double *mean,
                                  const double *prior_mean) {
    float *removed = chain->removed;
    const float *estimate = chain->estimate, relaxation = chain->relaxation;
    double along = 0;
    for (size_t plane = 0; plane < system->components; plane++) {
        double offset = offset_of(chain, plane);
#pragma omp simd reduction(+ : along)
        for (size_t n = plane * system->columns; n < (plane + 1) * system->columns; n++) {
            float move = (float)(mean[n] - offset) - estimate[n];
            removed[n] += estimate[n] + relaxation * move;
            along += mean[n] * (mean[n] - prior_mean[n]);
        }
    }
    return along;
}

vb_pull vb_chain_pull(vb_chain *chain, vb_fit *fit, double level) {
    set_prior_mean(chain, &fit->system, fit->prior.mean);
    fit->prior.variance[0] = level;
    vb_posterior posterior = {fit->posterior.mean, .residual = fit->posterior.residual};
    if (!chain->step->solve(chain->step, &fit->prior, &posterior))
        return (vb_pull){NAN, NAN};
    /* y' e = e' e + x' A' e, and the step makes A' e = (x - its prior mean) s / v. */
    double along = relax(chain, &fit->system, posterior.mean, fit->prior.mean);
    double misfit = posterior.misfit;
    return (vb_pull){misfit, misfit + along * fit->prior.noise_variance / level};
}

void vb_chain_accept(vb_chain *chain, size_t values) {
    cblas_saxpy(values, -1, chain->estimate, 1, chain->removed, 1);
}

VB_VECTORISED void vb_chain_read(const vb_chain *chain, const vb_system *system, double *out) {
    for (size_t plane = 0; plane < system->components; plane++) {
        double offset = offset_of(chain, plane);
#pragma omp simd
        for (size_t n = plane * system->columns; n < (plane + 1) * system->columns; n++)
            out[n] = offset + chain->estimate[n];
    }
}

static bool solve_pair(vb_step *step, const vb_prior *prior, vb_posterior *posterior) {
    vb_step *data = ((vb_step_pair *)step)->data;
    return data->solve(data, prior, posterior);
}

static void release_pair(vb_step *step) {
    vb_step_pair *pair = (vb_step_pair *)step;
    vb_step_free(pair->probe);
    vb_step_free(pair->data);
    vb_system_free(&pair->probed);
}

vb_step *vb_step_pair_new(vb_system *system, uint64_t seed) {
    vb_step_pair *pair = calloc(1, sizeof *pair);
    if (!pair)
        return NULL;
    pair->base = (vb_step){solve_pair, release_pair};
    if (vb_system_init(&pair->probed, system->design, system->signals)) {
        vb_random_signs(seed + 1, system->signals * system->rows, pair->probed.y);
        pair->data = vb_shared_step(system, seed);
        pair->probe = vb_shared_step(&pair->probed, seed);
    }
    if (pair->data && pair->probe)
        return &pair->base;
    vb_step_free(&pair->base);
    return NULL;
}
