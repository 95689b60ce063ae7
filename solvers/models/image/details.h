/* The wavelet prior. Each detail coefficient of an undecimated Haar transform is Gaussian, with a
 * variance learned from the energy of its 3 x 3 neighbourhood in all planes. The transform is
 * periodic, so any shape will do. Pictures belong to the caller, and `out` overlaps no other. */
#pragma once

#include "models/image/frame.h"

typedef struct vb_details vb_details;

/* One allocation, which the caller frees. NULL when out of memory. */
vb_details *vb_details_new(vb_frame frame);

/* Learns the variances from a picture with noise of variance `level`, and removes that. */
void vb_details_denoise(vb_details *details, const float *picture, float level, float *out);

/* The next three take the variances from a clean picture, `guide`. */

/* The mean variance at the finest scale, as that of white noise with the same energy. */
double vb_details_roughness(vb_details *details, const float *guide);

/* Turns white noise of variance 1 into a draw from the prior. */
void vb_details_colour(vb_details *details, const float *guide, const float *noise, float *out);

/* The posterior mean of a picture with white noise of variance `level`. */
void vb_details_filter(vb_details *details, const float *guide, const float *picture, float level,
                       float *out);
