/* The sweep of every model that learns one prior variance for each entry.
 *
 * Such a model is a rule for two numbers an entry. Its published update is then
 * 1 / d = shape / (rate + <x^2>), and the fast schedule reaches the same fixed points sooner. */
#pragma once

#include "fit.h"

typedef struct {
    double *shape, *rate; /* they start as 1 and 0, which is ARD */
    double *power;        /* of the posterior mean: each entry's mean square over its components */
    double *score; /* power / variance, as it would stand for one component of equal significance */
    double *extra; /* for the model's own use */
    double threshold; /* under paper, |x| above this is in the support */
    bool dense; /* the weak entries are signal too, so the noise update is the published one */
    size_t restorings; /* how often dropped entries were brought back */
    double storage[];
} vb_scale_mixture;

/* Sets shape and rate from fit->posterior. */
typedef void vb_scale_rule(vb_fit *fit, vb_scale_mixture *mixture);

/* Sets the first prior and makes fit->state, with `extra` doubles. NULL when out of memory. */
vb_scale_mixture *vb_scale_mixture_start(vb_fit *fit, size_t extra);

/* Runs the Gaussian step, and sets power and score. */
vb_status vb_scale_mixture_step(vb_fit *fit);

/* A NULL rule leaves shape and rate as they are. */
vb_status vb_scale_mixture_sweep(vb_fit *fit, vb_scale_rule *rule);

/* Before a fit stops, brings back the dropped entries that its residual plainly needs. */
vb_status vb_scale_mixture_review(vb_fit *fit);
