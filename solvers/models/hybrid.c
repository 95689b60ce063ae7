/* Hybrid: double-lomax for some sweeps, then ard. */
#include "models/double_lomax.h"
#include "models/model.h"
#include "models/noise.h"
#include "vector.h"

static const vb_parameter switch_after = {
    .name = "switch_after",
    .meaning = "The sweeps of double-lomax before ard takes over.",
    .type = VB_INTEGER,
    .maximum = 1e6,
    .default_value = 20,
};

static void rule(vb_fit *fit, vb_scale_mixture *mixture) {
    double last = vb_setting(&fit->settings, &switch_after);
    if (fit->iteration < last)
        vb_double_lomax_rule(fit, mixture);
    else
        vb_fill(mixture->shape, fit->system.columns, 1);
    /* The published rule may stop before the switch. At f = 0 fast has nothing to wait for. */
    fit->may_stop = fit->paper || vb_setting(&fit->settings, &vb_f) == 0 || fit->iteration > last;
}

static vb_status sweep(vb_fit *fit) {
    return vb_scale_mixture_sweep(fit, rule);
}

const vb_model vb_hybrid = {
    .name = "hybrid",
    .summary = "Double Lomax to find a good start, then ARD to finish.",
    .hyperparameters =
        (const vb_parameter *const[]){&vb_f, &vb_eta, &switch_after, VB_NOISE_HYPERPARAMETERS},
    .start = vb_double_lomax_start,
    .sweep = sweep,
    .review = vb_scale_mixture_review,
};
