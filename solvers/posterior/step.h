/* The Gaussian step that every model shares.
 *
 * Given x[n] ~ N(m[n], d[n]) and noise of variance v, let C = v I + A diag(d) A'. With
 * S[n] = a_n' C^-1 a_n and Q[n] = a_n' C^-1 (y - A m), the posterior of x[n] has mean m + d Q and
 * variance d (1 - g), where g = d S. Means have a plane for each component, and the components of
 * an entry share d and g. */
#pragma once

#include "system.h"

/* Below this share of y's power, noise is lost in the rounding of a Cholesky factor. */
#define VB_LEAST_NOISE_VARIANCE 1e-13

typedef struct {
    double *mean;     /* m. NULL means zero. */
    double *variance; /* d. Where it is 0 the column is dead, and costs nothing. */
    double noise_variance;
} vb_prior;

typedef struct {
    double *mean;
    double *variance;   /* all but the message step take NULL, and then skip it and g */
    double *determined; /* g: 0 where the prior decides the entry, 1 where the data does */
    double *residual;   /* room for y - A mean, which every step but the spectral one leaves here */
    double misfit;      /* |y - A mean|^2 */
    double log_evidence; /* log N(y; A m, C); NAN from a step that has no determinant */
} vb_posterior;

typedef struct vb_step vb_step;

/* Each back end starts its own struct with this one. */
struct vb_step {
    /* Allocates nothing. False when the arithmetic breaks down, or the solve is cancelled. */
    bool (*solve)(vb_step *step, const vb_prior *prior, vb_posterior *posterior);
    /* Frees what the step holds, but not the step. May be NULL. */
    void (*release)(vb_step *step);
};

/* Makes a step that borrows `system`. NULL when out of memory. */
typedef vb_step *vb_step_maker(vb_system *system, uint64_t seed);

/* Accepts NULL. */
void vb_step_free(vb_step *step);

/* For a variance for each entry. The first picks the faster of the next two. */
vb_step_maker vb_entrywise_step;
vb_step_maker vb_direct_step;  /* exact, by Cholesky factors. It stores A. */
vb_step_maker vb_probing_step; /* by conjugate gradients, with variances from random probes */

/* The order of the largest matrix that the direct step factors, and the doubles in all of them. */
size_t vb_direct_order(size_t rows, size_t columns);
size_t vb_direct_doubles(size_t rows, size_t columns);

/* For a prior mean and one variance, variance[0], for all entries. They give one posterior variance
 * for all, and need only products. The first picks the faster of the next two. */
vb_step_maker vb_shared_step;
vb_step_maker vb_spectral_step;  /* exact, where the design has an eigenbasis */
vb_step_maker vb_iterative_step; /* by conjugate gradients, on any A */

/* The same, by one round of message passing for each call. So it reaches the posterior only as the
 * prior comes to rest, and only if the entries of A are like independent draws. It measures the
 * noise for itself, whatever the prior says. */
vb_step_maker vb_message_step;

/* Sets the misfit from the residual. */
void vb_posterior_measure(const vb_system *system, vb_posterior *posterior);
