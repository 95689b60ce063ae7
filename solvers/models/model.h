/* What a model provides. A new model is one file and one row in registry.c. */
#pragma once

#include "fit.h"

struct vb_model {
    const char *name, *summary;
    const vb_parameter *const *hyperparameters; /* ends with NULL */
    bool unpublished;                           /* it has no paper schedule */
    bool serves_nonnegative;
    bool needs_columns; /* it cannot work from products alone, so the design stores A */
    bool whole_signal;  /* its prior is on x as a whole, so it has no support and drops no column */
    size_t needs_axes;  /* the least rank of signal.shape */
    bool merges_ties;   /* it sees one column for each group of identical ones */
    double laxity; /* how many times looser than usual its default tolerance is; 0 counts as 1 */
    /* Allocates fit->state, picks a Gaussian step and sets the first prior. */
    vb_status (*start)(vb_fit *fit);
    /* One iteration: a Gaussian step, then fit->estimate and the next prior. */
    vb_status (*sweep)(vb_fit *fit);
    /* Runs once the driver has judged a sweep, and may change course. May be NULL. */
    vb_status (*review)(vb_fit *fit);
    /* Last touches to fit->estimate. May be NULL. */
    vb_status (*finish)(vb_fit *fit);
};

/* The model that runs, given the kind of signal. NULL if there is none for that kind. */
const vb_model *vb_model_for(const vb_problem *problem, const vb_settings *settings);

/* The default, and what stands in for it on the other kinds of signal. */
extern const vb_model vb_auto, vb_waveform, vb_image;
