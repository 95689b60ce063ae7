/* The loop that joins the data to a prior: relaxed ADMM. A sweep is
 *
 *     vb_chain_pull     the Gaussian step around x - u, which leaves a noisy picture r in `removed`
 *     a denoiser        x = the denoised r
 *     vb_chain_accept   u = r - x
 *
 * With a denoiser D for noise of variance v, and sensor noise of variance s, it comes to rest where
 * x = D(x + v / s A'(y - A x)). Unlike message passing, it does not need A to be random. */
#pragma once

#include "fit.h"

/* Each vector has a plane for each component, and belongs to the chain's owner. */
typedef struct {
    vb_step *step;
    float *estimate;      /* x */
    float *removed;       /* u, and between the two calls r */
    const double *offset; /* for each plane, a constant left out of the floats; may be NULL */
    float relaxation;     /* 1 is plain ADMM. Up to 2 it is faster, but may swing for ever. */
} vb_chain;

/* What the Gaussian step saw. With x its mean and e = y - A x: */
typedef struct {
    double misfit;   /* e' e */
    double leftover; /* y' e */
} vb_pull;

/* Runs the step at the fit's noise variance, with prior variance `level`. It overwrites the fit's
 * prior mean and posterior. NAN where the arithmetic breaks down. */
vb_pull vb_chain_pull(vb_chain *chain, vb_fit *fit, double level);

/* Follows the writing of the next estimate. */
void vb_chain_accept(vb_chain *chain, size_t values);

/* out = the estimate, with its offsets. */
void vb_chain_read(const vb_chain *chain, const vb_system *system, double *out);

/* The shared Gaussian step, and a second one whose y is random signs. A chain on the second follows
 * a change in y through the loop. */
typedef struct {
    vb_step base;
    vb_step *data, *probe;
    vb_system probed;
} vb_step_pair;

vb_step_maker vb_step_pair_new;
