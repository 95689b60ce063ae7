#include "models/image/error_bars.h"
#include "random.h"
#include "vector.h"

#include <cblas.h>

enum { LEAST_SWEEPS = 6, MOST_SWEEPS = 60, REACH = 3, RIM = 2 };

static const double STILL_FALLING = 0.97; /* of the error, over one sweep */
static const double SPILL_LEVEL = 0.2;
/* Where the estimate is flat the truth may still have texture, so each pixel takes this much of
 * its variance from the whole picture. */
static const double POOLED_SHARE = 0.15;

/* In units of the sensor's noise, since the probe's y has variance 1. */
VB_VECTORISED static void draw_picture(const vb_rehearsal *rehearsal, const vb_fit *fit,
                                       double level) {
    uint64_t stream = (uint64_t)vb_setting(&fit->settings, &vb_seed) + 2;
    float width = sqrt(3 / fit->prior.noise_variance);
    float *draw = rehearsal->draw, *scratch = rehearsal->scratch;
    for (size_t n = 0; n < vb_frame_values(rehearsal->frame); n++)
        scratch[n] = width * (float)vb_random_signed(stream, n);
    vb_details_colour(rehearsal->details, rehearsal->picture, scratch, draw);
    /* The bands overlap, so a draw spills into places where the prior allows nothing. */
    vb_details_filter(rehearsal->details, rehearsal->picture, draw, SPILL_LEVEL * level, scratch);
    vb_details_filter(rehearsal->details, rehearsal->picture, scratch, SPILL_LEVEL * level, draw);
}

/* The chain holds the estimate less the draw, so its y is the noise alone. The error ends up as the
 * fit's posterior mean. */
static bool reconstruct_draw(const vb_rehearsal *rehearsal, vb_fit *fit, double level) {
    size_t values = vb_frame_values(rehearsal->frame);
    const float *draw = rehearsal->draw;
    vb_chain *chain = rehearsal->chain;
    for (size_t n = 0; n < values; n++) {
        chain->estimate[n] = -draw[n];
        chain->removed[n] = 0;
    }
    double before = INFINITY;
    for (size_t sweep = 1; sweep <= MOST_SWEEPS; sweep++) {
        if (isnan(vb_chain_pull(chain, fit, level).misfit))
            return false;
        double size = cblas_dnrm2(values, fit->posterior.mean, 1);
        if (sweep >= LEAST_SWEEPS && size >= STILL_FALLING * before)
            break;
        before = size;
        for (size_t n = 0; n < values; n++)
            rehearsal->scratch[n] = chain->removed[n] + draw[n];
        vb_details_filter(rehearsal->details, rehearsal->picture, rehearsal->scratch, level,
                          chain->estimate);
        cblas_saxpy(values, -1, draw, 1, chain->estimate, 1);
        vb_chain_accept(chain, values);
    }
    return true;
}

/* The mean of `squares` around each pixel of a row, over those measured as it is. */
VB_VECTORISED static void average_row(vb_frame frame, const float *squares, const float *measured,
                                      size_t row, double *mean, float *count) {
    size_t here = row * frame.columns;
    for (size_t n = here; n < here + frame.columns; n++)
        mean[n] = count[n] = 0;
    for (size_t near = row > REACH ? row - REACH : 0; near <= row + REACH && near < frame.rows;
         near++)
        for (size_t shift = 0; shift <= 2 * (size_t)REACH; shift++) {
            size_t first = shift < REACH ? REACH - shift : 0;
            size_t cut = shift > REACH ? shift - REACH : 0;
            size_t end = cut < frame.columns ? frame.columns - cut : 0;
            size_t there = near * frame.columns + shift - REACH;
#pragma omp simd
            for (size_t i = first; i < end; i++) {
                float alike = measured[here + i] == measured[there + i];
                mean[here + i] += alike * squares[there + i];
                count[here + i] += alike;
            }
        }
    for (size_t n = here; n < here + frame.columns; n++)
        mean[n] /= count[n];
}

static double pool_and_scale(const vb_rehearsal *rehearsal, double unit, double *variance) {
    size_t pixels = vb_frame_pixels(rehearsal->frame);
    double sum[2] = {0}, count[2] = {0};
    for (size_t n = 0; n < pixels; n++) {
        sum[rehearsal->measured[n] > 0] += variance[n];
        count[rehearsal->measured[n] > 0]++;
    }
    for (size_t n = 0; n < pixels; n++) {
        size_t kind = rehearsal->measured[n] > 0;
        variance[n] = unit * (variance[n] + POOLED_SHARE * (sum[kind] / count[kind] - variance[n]));
    }
    return unit * (sum[0] + sum[1]) / pixels;
}

/* The steps along rows and columns from each pixel to the nearest measured one. */
static void measure_depth(vb_frame frame, const float *measured, float *depth) {
    size_t pixels = vb_frame_pixels(frame), columns = frame.columns;
    for (size_t n = 0; n < pixels; n++)
        depth[n] = measured[n] > 0 ? 0 : frame.rows + columns;
    for (ptrdiff_t way = 1; way >= -1; way -= 2) {
        float *pixel = way > 0 ? depth : depth + pixels - 1;
        for (size_t row = 0; row < frame.rows; row++)
            for (size_t i = 0; i < columns; i++) {
                float *here = pixel + way * (ptrdiff_t)(row * columns + i);
                if (i > 0)
                    *here = vb_at_most(*here, here[-way] + 1);
                if (row > 0)
                    *here = vb_at_most(*here, here[-way * (ptrdiff_t)columns] + 1);
            }
    }
}

/* Inside a hole the estimate is smooth for want of data, and so is the draw. The truth wanders from
 * the rim like a random walk. */
static void widen_in_holes(const vb_rehearsal *rehearsal, double roughness, double *variance) {
    float *depth = rehearsal->draw;
    measure_depth(rehearsal->frame, rehearsal->measured, depth);
    for (size_t n = 0; n < vb_frame_pixels(rehearsal->frame); n++)
        variance[n] = vb_at_least(variance[n], roughness * (depth[n] - RIM));
}

double vb_rehearse(const vb_rehearsal *rehearsal, vb_fit *fit, double level) {
    vb_frame frame = rehearsal->frame;
    size_t pixels = vb_frame_pixels(frame);
    double roughness = vb_details_roughness(rehearsal->details, rehearsal->picture);
    /* The level barely changes where the sweeps end, but a low one makes them slow. */
    level = fmax(level, roughness);
    draw_picture(rehearsal, fit, level);
    if (!reconstruct_draw(rehearsal, fit, level))
        return NAN;
    float *squares = rehearsal->draw;
    const double *error = fit->posterior.mean;
    for (size_t n = 0; n < pixels; n++) {
        squares[n] = 0;
        for (size_t plane = 0; plane < frame.planes; plane++)
            squares[n] += vb_square(error[plane * pixels + n]) / frame.planes;
    }
#pragma omp parallel for if (pixels >= VB_PIXELS_FOR_THREADS)
    for (size_t row = 0; row < frame.rows; row++)
        average_row(frame, squares, rehearsal->measured, row, fit->estimate.variance,
                    rehearsal->scratch);
    double mean = pool_and_scale(rehearsal, fit->prior.noise_variance, fit->estimate.variance);
    widen_in_holes(rehearsal, roughness, fit->estimate.variance);
    return mean;
}
