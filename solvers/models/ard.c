/* Automatic relevance determination: 1 / d = 1 / <x^2>. */
#include "models/model.h"
#include "models/noise.h"
#include "models/scale_mixture.h"

static vb_status start(vb_fit *fit) {
    return vb_scale_mixture_start(fit, 0) ? VB_OK : VB_NO_MEMORY;
}

static vb_status sweep(vb_fit *fit) {
    return vb_scale_mixture_sweep(fit, NULL);
}

const vb_model vb_ard = {
    .name = "ard",
    .summary = "Automatic relevance determination: each entry learns its own prior variance, and "
               "most fall to zero.",
    .hyperparameters = (const vb_parameter *const[]){VB_NOISE_HYPERPARAMETERS},
    .start = start,
    .sweep = sweep,
    .review = vb_scale_mixture_review,
};
