/* Double Lomax: 1 / d = eta sqrt(<v^2> / <x^2>), where v is a second latent scale. */
#include "models/double_lomax.h"

#include "models/model.h"
#include "models/noise.h"
#include "vector.h"

const vb_parameter vb_f = {
    .name = "f",
    .meaning = "The shape of the prior: 0 is sparsest, and large values approach a Laplace prior.",
    .maximum = INFINITY,
};

const vb_parameter vb_eta = {
    .name = "eta",
    .meaning = "The rate of the prior, in the inverse units of x. It has no effect at f = 0.",
    .maximum = INFINITY,
    .excludes_minimum = true,
    .default_value = NAN,
    .default_rule = "1 under paper. Under fast, the length of the entry's column over the root "
                    "mean square of y",
};

/* The trapezoid rule in log v, about the peak of q(v). These nodes give nine digits at any f. */
enum { NODES = 88, NODES_BELOW_PEAK = 63 };
static const double NODE_SPACING = 0.2;
/* Under fast, rounds of the inner update in each sweep, so that it keeps up with the outer one. */
enum { FAST_ROUNDS = 4 };

typedef struct {
    double f, power;      /* q(v) dv is proportional to v^power exp(...) d(log v) */
    double square[NODES]; /* (v / peak)^2 */
    double linear[NODES], quadratic[NODES]; /* how the two terms of -log q(v) rise from the peak */
    struct {
        double eta_squared, v_squared;
    } entry[];
} lomax;

static void place_nodes(lomax *state) {
    for (int j = 0; j < NODES; j++) {
        double t = (j - NODES_BELOW_PEAK) * NODE_SPACING / sqrt(state->power / 2);
        state->square[j] = exp(2 * t);
        state->linear[j] = expm1(t) - t;
        state->quadratic[j] = expm1(2 * t) / 2 - t;
    }
}

/* <v^2> under q(v) proportional to v^(f+k) exp(-c v^2 / 2 - f v), for k components. */
VB_VECTORISED static double second_moment(const lomax *state, double c) {
    double f = state->f;
    if (f == 0)
        return state->power / c;
    double share = f / state->power;
    double peak = 2 / (share + sqrt(share * share + 4 * c / state->power)), total = 0, moment = 0;
#pragma omp simd reduction(+ : total, moment)
    for (int j = 0; j < NODES; j++) {
        double weight =
            vb_exp_weight(-c * peak * peak * state->quadratic[j] - f * peak * state->linear[j]);
        total += weight;
        moment += weight * state->square[j];
    }
    return peak * peak * moment / total;
}

vb_status vb_double_lomax_start(vb_fit *fit) {
    size_t columns = fit->system.columns;
    vb_scale_mixture *mixture =
        vb_scale_mixture_start(fit, sizeof(lomax) / sizeof(double) + 2 * columns);
    if (!mixture)
        return VB_NO_MEMORY;
    lomax *state = (lomax *)mixture->extra;
    state->f = vb_setting(&fit->settings, &vb_f);
    state->power = state->f + fit->system.components + 1;
    place_nodes(state);
    double eta = vb_setting(&fit->settings, &vb_eta);
    for (size_t n = 0; n < columns; n++) {
        double eta_squared = isnan(eta) ? 1 : vb_square(eta * vb_system_unit(&fit->system, n));
        state->entry[n].eta_squared = eta_squared;
        state->entry[n].v_squared = 1 / (eta_squared * fit->prior.variance[n]);
    }
    vb_resolve(&fit->settings, &vb_eta, 1 / fit->system.typical_unit);
    return VB_OK;
}

void vb_double_lomax_rule(vb_fit *fit, vb_scale_mixture *mixture) {
    lomax *state = (lomax *)mixture->extra;
    if (!fit->paper && state->f == 0)
        return; /* the inner update settles at shape 1 */
    for (size_t n = 0; n < fit->system.columns; n++) {
        double x_squared =
            fit->system.components * (mixture->power[n] + fit->posterior.variance[n]);
        double scaled = state->entry[n].eta_squared * x_squared;
        double *v_squared = &state->entry[n].v_squared;
        for (int round = 0; round < (fit->paper ? 1 : FAST_ROUNDS) && x_squared > 0; round++) {
            double shape = sqrt(scaled * *v_squared);
            mixture->shape[n] = shape / fit->system.components;
            *v_squared = second_moment(state, (shape + 1) / *v_squared);
        }
    }
}

static vb_status sweep(vb_fit *fit) {
    return vb_scale_mixture_sweep(fit, vb_double_lomax_rule);
}

const vb_model vb_double_lomax = {
    .name = "double-lomax",
    .summary = "Double Lomax: a heavy-tailed prior that runs from ARD at f = 0 toward a Laplace "
               "prior as f grows.",
    .hyperparameters = (const vb_parameter *const[]){&vb_f, &vb_eta, VB_NOISE_HYPERPARAMETERS},
    .start = vb_double_lomax_start,
    .sweep = sweep,
    .review = vb_scale_mixture_review,
};
