/* The variance of each pixel, by rehearsal: draw a picture from the learned wavelet prior, measure
 * it through A with noise, reconstruct it, and see where that goes wrong. */
#pragma once

#include "models/image/details.h"
#include "models/image/splitting.h"

typedef struct {
    vb_frame frame;
    vb_details *details;
    vb_chain *chain;       /* on the probe's step */
    const float *picture;  /* the estimate, from which the prior is learned */
    float *draw, *scratch; /* room for a picture each */
    const float *measured; /* for each pixel, 1 if any row of A touches it, and otherwise 0 */
} vb_rehearsal;

/* Sets the fit's variances for the estimate, and returns their mean, holes aside. It
 * overwrites the rehearsal's chain, draw and scratch. NAN where the arithmetic breaks down. */
double vb_rehearse(const vb_rehearsal *rehearsal, vb_fit *fit, double level);
