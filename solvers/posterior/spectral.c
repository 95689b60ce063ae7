/* The Gaussian step in the eigenbasis of A' A, where one prior variance makes it element-wise. */
#include "posterior/spectral.h"

#include "vector.h"

#include <cblas.h>

typedef struct {
    vb_step base;
    const vb_system *system;
    size_t rank; /* the rows of U */
    bool solved_ahead;
    double unreachable; /* the part of |y|^2 that no x explains */
    double *target;     /* the least-squares x of each signal, in the eigenbasis */
    double *spectrum;
    double storage[];
} spectral;

/* Then the prior mean can go through U and back with its move, which saves a pass. */
static bool is_complete(const spectral *step) {
    return step->rank == step->system->width;
}

/* Moves the prior mean's spectrum toward the target, and returns the misfit that remains. If U is
 * not complete, it leaves the move alone. */
VB_VECTORISED static double shrink(const spectral *step, const double *target, double shift,
                                   double *spectrum) {
    const double *eigenvalues = step->system->design->eigenvalues;
    double misfit = 0, kept = is_complete(step);
#pragma omp simd reduction(+ : misfit)
    for (size_t j = 0; j < step->rank; j++) {
        double gap = target[j] - spectrum[j], inverse = 1 / (eigenvalues[j] + shift);
        spectrum[j] = kept * spectrum[j] + gap * eigenvalues[j] * inverse;
        misfit += eigenvalues[j] * vb_square(gap * shift * inverse);
    }
    return misfit;
}

VB_VECTORISED static void write_variances(const spectral *step, double d, double shift,
                                          vb_posterior *posterior) {
    const vb_system *system = step->system;
    const double *eigenvalues = system->design->eigenvalues;
    double determined = 0, left = system->width - step->rank;
#pragma omp simd reduction(+ : determined, left)
    for (size_t j = 0; j < step->rank; j++) {
        double inverse = 1 / (eigenvalues[j] + shift);
        determined += eigenvalues[j] * inverse;
        left += shift * inverse;
    }
    vb_fill(posterior->determined, system->columns, determined / system->width);
    vb_fill(posterior->variance, system->columns, d * left / system->width);
}

static double shift_of(const vb_prior *prior) {
    return prior->noise_variance / prior->variance[0];
}

static void find_moves(spectral *step, const vb_prior *prior, vb_posterior *posterior) {
    const vb_system *system = step->system;
    posterior->misfit = 0;
    for (size_t at = 0; at < system->signals * system->width; at += system->width) {
        vb_system_to_spectrum(system, prior->mean + at, step->spectrum);
        posterior->misfit += shrink(step, step->target + at, shift_of(prior), step->spectrum);
        vb_system_from_spectrum(system, step->spectrum, posterior->mean + at);
    }
}

static bool solve(vb_step *base, const vb_prior *prior, vb_posterior *posterior) {
    spectral *step = (spectral *)base;
    if (!step->solved_ahead)
        find_moves(step, prior, posterior);
    step->solved_ahead = false;
    if (!is_complete(step))
        cblas_daxpy(step->system->signals * step->system->width, 1, prior->mean, 1, posterior->mean,
                    1);
    if (posterior->variance)
        write_variances(step, prior->variance[0], shift_of(prior), posterior);
    posterior->misfit += step->unreachable;
    posterior->log_evidence = NAN;
    return isfinite(posterior->misfit);
}

bool vb_spectral_can_batch(const vb_step *step) {
    if (!step || step->solve != solve)
        return false;
    const vb_system *system = ((const spectral *)step)->system;
    const vb_operator *U = system->design->eigenbasis;
    return U->values && system->signals == 1 && system->columns == U->columns;
}

size_t vb_spectral_batch_size(const vb_design *design) {
    return VB_BATCH * (design->eigenbasis->rows + design->eigenbasis->columns);
}

void vb_spectral_batch(const vb_spectral_call *calls, size_t count, double *room) {
    const vb_operator *U = ((const spectral *)calls->step)->system->design->eigenbasis;
    size_t rank = U->rows, width = U->columns;
    double *means = room, *spectra = room + count * width;
    for (size_t k = 0; k < count; k++)
        cblas_dcopy(width, calls[k].prior->mean, 1, means + k * width, 1);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, count, rank, width, 1, means, width,
                U->values, width, 0, spectra, rank);
    for (size_t k = 0; k < count; k++) {
        spectral *step = (spectral *)calls[k].step;
        calls[k].posterior->misfit =
            shrink(step, step->target, shift_of(calls[k].prior), spectra + k * rank);
        step->solved_ahead = true;
    }
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, count, width, rank, 1, spectra, rank,
                U->values, width, 0, means, width);
    for (size_t k = 0; k < count; k++)
        cblas_dcopy(width, means + k * width, 1, calls[k].posterior->mean, 1);
}

static void find_target(spectral *step, const double *y, double *target, double *residual) {
    const vb_system *system = step->system;
    const double *eigenvalues = system->design->eigenvalues;
    const vb_operator *shortcut = system->design->to_target;
    if (shortcut) {
        shortcut->methods->apply(shortcut, y, target, system->work);
        return;
    }
    vb_system_adjoint(system, y, step->spectrum);
    vb_system_to_spectrum(system, step->spectrum, target);
    for (size_t j = 0; j < step->rank; j++)
        target[j] = eigenvalues[j] > 0 ? target[j] / eigenvalues[j] : 0;

    vb_system_from_spectrum(system, target, step->spectrum);
    vb_system_apply(system, step->spectrum, residual);
    cblas_daxpy(system->rows, -1, y, 1, residual, 1);
    step->unreachable += cblas_ddot(system->rows, residual, 1, residual, 1);
}

vb_step *vb_spectral_step(vb_system *system, uint64_t seed) {
    (void)seed;
    size_t doubles = (system->signals + 1) * system->width + system->rows;
    spectral *step = vb_zeroed(sizeof *step + doubles * sizeof(double));
    if (!step)
        return NULL;
    *step =
        (spectral){.base.solve = solve, .system = system, .rank = system->design->eigenbasis->rows};
    double *next = step->storage;
    step->spectrum = vb_carve(&next, system->width);
    step->target = vb_carve(&next, system->signals * system->width);
    for (size_t signal = 0; signal < system->signals; signal++)
        find_target(step, system->y + signal * system->rows, step->target + signal * system->width,
                    next);
    return &step->base;
}
