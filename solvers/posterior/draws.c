/* Take a draw from the prior as the prior mean, and one of the noise as y. The posterior mean is
 * then distributed as the error of any posterior mean. Each draw is a signal of one joint system.
 */
#include "posterior/draws.h"

#include "posterior/step.h"
#include "random.h"
#include "vector.h"

#include <cblas.h>

VB_VECTORISED static void perturb(vb_system *joint, vb_prior *prior, uint64_t stream) {
    size_t columns = joint->columns, measured = joint->signals * joint->rows;
    for (size_t at = 0; at < joint->components * columns; at += columns)
#pragma omp simd
        for (size_t n = 0; n < columns; n++)
            prior->mean[at + n] =
                copysign(sqrt(prior->variance[n]), vb_random_signed(stream, at + n));
    vb_random_signs(stream - 1, measured, joint->y);
    cblas_dscal(measured, sqrt(prior->noise_variance), joint->y, 1);
}

static vb_status take_step(vb_system *joint, const vb_prior *prior, vb_posterior *posterior) {
    vb_step *step = (joint->A->values ? vb_direct_step : vb_probing_step)(joint, 0);
    if (!step)
        return VB_NO_MEMORY;
    bool solved = step->solve(step, prior, posterior);
    vb_step_free(step);
    return solved ? VB_OK : VB_NUMERICAL;
}

vb_status vb_draw_errors(const vb_system *system, const double *variance, double noise_variance,
                         uint64_t seed, vb_draws *draws) {
    /* Draws are cheap once A is factored, but each costs a solve from products. */
    size_t count = system->A->values ? 48 : 12;
    *draws = (vb_draws){count, vb_doubles(count * system->width)};
    vb_prior prior = {vb_doubles(count * system->width), (double *)variance, noise_variance};
    vb_posterior posterior = {draws->errors, .residual = vb_doubles(count * system->rows)};
    vb_system joint;
    vb_status status = VB_NO_MEMORY;
    if (vb_system_init(&joint, system->design, count) && draws->errors && prior.mean &&
        posterior.residual) {
        joint.A = system->A;
        perturb(&joint, &prior, ~seed);
        status = take_step(&joint, &prior, &posterior);
    }
    vb_system_free(&joint);
    free(posterior.residual);
    free(prior.mean);
    return status;
}
