/* All the scales move down the picture together, a row at a time, and each keeps only the rows that
 * it still needs. So a picture of any size is read once, and the rest stays in the cache. */
#include "models/image/details.h"
#include "vector.h"

#include <cblas.h>
#include <omp.h>
#include <string.h>

enum { SCALES = 6, DIRECTIONS = 3, NEIGHBOURS = 3 };
/* A band first works through the rows above it, so a thinner one would gain little. */
enum { FEWEST_ROWS_A_THREAD = 32 };

/* Pictures have least on the diagonals, so more of what is there is noise. */
static const float DIRECTION_WEIGHT[DIRECTIONS] = {1, 1, 1.5F};

typedef enum { DENOISE, FILTER, COLOUR } rule;

/* The latest `count` rows of something, or all the rows of a picture. Row numbers run on past the
 * picture's last row, and so wrap around it. */
typedef struct {
    float *first;
    size_t count, row_pitch, plane_pitch;
} ring;

/* Level s + 1 is the mean of level s over the corners of squares with sides of 2^s. */
typedef struct {
    ring level[SCALES + 1];
} pyramid;

/* What one thread works with. */
typedef struct {
    pyramid work, guide; /* level 0 of each is the caller's picture */
    ring energy[SCALES]; /* a plane for each direction */
    ring lower[SCALES];  /* what each row of squares gives to its lower corners */
    ring scratch, gains; /* one row each, with a plane for each direction */
} band;

struct vb_details {
    vb_frame frame;
    int threads;
    size_t down[SCALES];      /* the rows from the top of a square to its bottom */
    size_t ahead[SCALES + 1]; /* the sum of those, from each scale on */
    band bands[];
};

/* One pass over the picture. */
typedef struct {
    const vb_details *details;
    rule how;
    float level;
    ring picture, guide, out;
} pass;

/* A run of squares, by their corners. A row is two runs, since the last squares wrap around. */
typedef struct {
    const float *a, *b, *c, *d; /* here, right, below, across */
    size_t first, count;
} run;

static float *row_of(const ring *rows, size_t row, size_t plane) {
    return rows->first + row % rows->count * rows->row_pitch + plane * rows->plane_pitch;
}

static ring rows_of(vb_frame frame, const float *picture) {
    return (ring){(float *)picture, frame.rows, frame.columns, vb_frame_pixels(frame)};
}

/* Rows start on a cache line, and an odd number of lines apart, so that they share no cache set. */
static ring take_ring(float *storage, size_t *used, size_t count, size_t planes, size_t columns) {
    size_t pitch = ((columns + 15) / 16 | 1) * 16, start = *used;
    *used += count * planes * pitch;
    return (ring){storage ? storage + start : NULL, count, planes * pitch, pitch};
}

/* Returns the floats that it took. With no storage, it only counts them. */
static size_t lay_out(const vb_details *details, float *storage, band *own) {
    size_t used = 0, planes = details->frame.planes, columns = details->frame.columns;
    for (size_t s = 0; s < SCALES; s++) {
        size_t kept = details->ahead[s + 1] + NEIGHBOURS;
        own->work.level[s + 1] = take_ring(storage, &used, kept, planes, columns);
        own->guide.level[s + 1] = take_ring(storage, &used, kept, planes, columns);
        own->energy[s] = take_ring(storage, &used, NEIGHBOURS, DIRECTIONS, columns);
        own->lower[s] = take_ring(storage, &used, details->down[s] + 1, planes, columns);
    }
    own->scratch = take_ring(storage, &used, 1, DIRECTIONS, columns);
    own->gains = take_ring(storage, &used, 1, DIRECTIONS, columns);
    return used;
}

vb_details *vb_details_new(vb_frame frame) {
    vb_details outline = {frame, .threads = 1};
    if (vb_frame_pixels(frame) >= VB_PIXELS_FOR_THREADS)
        outline.threads =
            vb_clamp((double)frame.rows / FEWEST_ROWS_A_THREAD, 1, omp_get_max_threads());
    for (size_t s = SCALES; s-- > 0;) {
        outline.down[s] = ((size_t)1 << s) % frame.rows;
        outline.ahead[s] = outline.ahead[s + 1] + outline.down[s];
    }
    size_t floats = lay_out(&outline, NULL, &(band){0});
    size_t head = (sizeof outline + outline.threads * sizeof(band) + 63) / 64 * 64;
    vb_details *details = aligned_alloc(64, head + outline.threads * floats * sizeof(float));
    if (!details)
        return NULL;
    *details = outline;
    for (int k = 0; k < details->threads; k++)
        lay_out(details, (float *)((char *)details + head) + k * floats, &details->bands[k]);
    return details;
}

static void find_runs(const vb_details *details, const pyramid *levels, size_t scale, size_t row,
                      size_t plane, run runs[2]) {
    const float *here = row_of(&levels->level[scale], row, plane);
    const float *below = row_of(&levels->level[scale], row + details->down[scale], plane);
    size_t columns = details->frame.columns;
    size_t wrapped = ((size_t)1 << scale) % columns, inner = columns - wrapped;
    runs[0] = (run){here, here + wrapped, below, below + wrapped, 0, inner};
    runs[1] = (run){here + inner, here, below + inner, below, inner, wrapped};
}

/* The mean of a square, and its three differences. */
typedef struct {
    float mean, by_column, by_row, diagonal;
} square;

static inline __attribute__((always_inline)) square square_at(const run *squares, size_t i) {
    float a = squares->a[i], b = squares->b[i], c = squares->c[i], d = squares->d[i];
    return (square){0.25F * ((a + b) + (c + d)), 0.25F * ((a - b) + (c - d)),
                    0.25F * ((a + b) - (c + d)), 0.25F * ((a - b) - (c - d))};
}

/* Makes a row of level `scale` + 1. */
VB_VECTORISED static void smooth_row(const vb_details *details, const pyramid *levels, size_t scale,
                                     size_t row) {
    for (size_t plane = 0; plane < details->frame.planes; plane++) {
        float *out = row_of(&levels->level[scale + 1], row, plane);
        run runs[2];
        find_runs(details, levels, scale, row, plane, runs);
        for (size_t k = 0; k < 2; k++) {
            const run squares = runs[k];
#pragma omp simd
            for (size_t i = 0; i < squares.count; i++)
                out[squares.first + i] = square_at(&squares, i).mean;
        }
    }
}

VB_VECTORISED static void measure_row(const vb_details *details, const pyramid *guide, size_t scale,
                                      size_t row, const ring *energy) {
    float *sums = row_of(energy, row, 0);
    memset(sums, 0, energy->row_pitch * sizeof *sums);
    for (size_t plane = 0; plane < details->frame.planes; plane++) {
        run runs[2];
        find_runs(details, guide, scale, row, plane, runs);
        for (size_t k = 0; k < 2; k++) {
            const run squares = runs[k];
            float *by_column = sums + squares.first, *by_row = by_column + energy->plane_pitch,
                  *diagonal = by_row + energy->plane_pitch;
#pragma omp simd
            for (size_t i = 0; i < squares.count; i++) {
                square found = square_at(&squares, i);
                by_column[i] += found.by_column * found.by_column;
                by_row[i] += found.by_row * found.by_row;
                diagonal[i] += found.diagonal * found.diagonal;
            }
        }
    }
}

/* The factor by which each scale thins white noise. */
static float thinning(vb_frame frame) {
    return (frame.rows > 1 ? 2 : 1) * (frame.columns > 1 ? 2 : 1);
}

/* Sums three columns into an energy, and turns that into a gain. `sums` has a spare value at each
 * end. */
static inline __attribute__((always_inline)) void
gains_from_sums(rule how, float unit, float level, size_t count, float *sums, float *gain) {
    sums[-1] = sums[0];
    sums[count] = sums[count - 1];
    const float *left = sums - 1;
    if (how == DENOISE)
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            float energy = unit * (left[i] + left[i + 1] + left[i + 2]);
            gain[i] = 1 - level / (energy > level ? energy : level);
        }
    else
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            float energy = unit * (left[i] + left[i + 1] + left[i + 2]);
            gain[i] = energy / (how == FILTER ? energy + level : 1);
        }
    for (size_t i = 0; i < count && how == COLOUR; i++)
        gain[i] = sqrtf(gain[i]);
}

VB_VECTORISED static void find_gains(const pass *job, const band *own, size_t scale, size_t row) {
    vb_frame frame = job->details->frame;
    /* White noise of variance 1 has an energy of 1. The errors of a reconstruction lie mostly at
     * fine scales, so the level falls. */
    float unit = thinning(frame) / (frame.planes * NEIGHBOURS * NEIGHBOURS), level = job->level;
    for (size_t s = 0; s < scale; s++) {
        unit *= thinning(frame);
        level /= 2;
    }
    const ring *energy = &own->energy[scale];
    const float *above = row_of(energy, row - (row % frame.rows > 0), 0);
    const float *below = row_of(energy, row + ((row + 1) % frame.rows > 0), 0);
    const float *here = row_of(energy, row, 0);
    float *sums = own->scratch.first + own->scratch.plane_pitch;
    for (size_t direction = 0; direction < DIRECTIONS; direction++) {
        size_t at = direction * energy->plane_pitch;
#pragma omp simd
        for (size_t i = 0; i < frame.columns; i++)
            sums[i] = above[at + i] + here[at + i] + below[at + i];
        gains_from_sums(job->how, unit, level * DIRECTION_WEIGHT[direction], frame.columns, sums,
                        own->gains.first + at);
    }
}

/* Rebuilds a row of squares from their new means, in `upper`, and their scaled differences. Each
 * pixel of `upper` and `lower` gets the two corners that fall on it. */
VB_VECTORISED static void rebuild_row(const band *own, const run runs[2], float *upper,
                                      float *lower) {
    const float *gains = own->gains.first;
    float *right = own->scratch.first;
    size_t pitch = own->gains.plane_pitch, columns = runs[0].count + runs[1].count;
    for (size_t k = 0; k < 2; k++) {
        const run squares = runs[k];
        size_t landing = k ? 0 : runs[1].count;
#pragma omp simd
        for (size_t i = 0; i < squares.count; i++) {
            size_t at = squares.first + i;
            square found = square_at(&squares, i);
            float mean = upper[at], by_column = gains[at] * found.by_column;
            float by_row = gains[pitch + at] * found.by_row;
            float diagonal = gains[2 * pitch + at] * found.diagonal;
            upper[at] = (mean + by_row) + (by_column + diagonal);
            lower[at] = (mean - by_row) + (by_column - diagonal);
            right[landing + i] = (mean + by_row) - (by_column + diagonal);
            right[pitch + landing + i] = (mean - by_row) - (by_column - diagonal);
        }
    }
#pragma omp simd
    for (size_t i = 0; i < columns; i++) {
        upper[i] += right[i];
        lower[i] += right[pitch + i];
    }
}

VB_VECTORISED static void average_corners(const float *upper, const float *lower, size_t columns,
                                          float *out) {
#pragma omp simd
    for (size_t i = 0; i < columns; i++)
        out[i] = 0.25F * (upper[i] + lower[i]);
}

/* The coarsest level's row takes on the details of one scale after another. A scale's first rows,
 * from `begins` on, only leave their lower corners for the rows to come. */
static void rebuild(const pass *job, const band *own, size_t scale, size_t begins, size_t row) {
    const vb_details *details = job->details;
    const pyramid *guide = job->how == DENOISE ? &own->work : &own->guide;
    for (size_t next = row == begins ? row - 1 : row + 1; next <= row + 1; next++)
        measure_row(details, guide, scale, next, &own->energy[scale]);
    find_gains(job, own, scale, row);
    for (size_t plane = 0; plane < details->frame.planes; plane++) {
        float *upper = row_of(&own->work.level[SCALES], row, plane);
        if (job->how == COLOUR && scale == SCALES - 1)
            memset(upper, 0, details->frame.columns * sizeof *upper);
        run runs[2];
        find_runs(details, &own->work, scale, row, plane, runs);
        rebuild_row(own, runs, upper, row_of(&own->lower[scale], row, plane));
        if (row >= begins + details->down[scale])
            average_corners(upper, row_of(&own->lower[scale], row - details->down[scale], plane),
                            details->frame.columns, scale ? upper : row_of(&job->out, row, plane));
    }
}

/* A row of the result draws on `reach` rows to either side, and on one more for the energies. */
static void run_band(const pass *job, band *own, size_t first, size_t end) {
    const vb_details *details = job->details;
    size_t reach = details->ahead[0], top = first - reach;
    own->work.level[0] = job->picture;
    own->guide.level[0] = job->guide;
    for (size_t row = top - reach - 2; row < end; row++) {
        for (size_t s = 0; s < SCALES && row + details->ahead[s + 1] + 2 >= top; s++) {
            smooth_row(details, &own->work, s, row + details->ahead[s + 1] + 1);
            if (job->how != DENOISE && s + 1 < SCALES)
                smooth_row(details, &own->guide, s, row + details->ahead[s + 1] + 1);
        }
        for (size_t s = SCALES; s-- > 0 && row >= top + details->ahead[s + 1];)
            rebuild(job, own, s, top + details->ahead[s + 1], row);
    }
}

static void scale_details(vb_details *details, rule how, const float *guide, const float *picture,
                          float level, float *out) {
    vb_frame frame = details->frame;
    pass job = {
        details, how, level, rows_of(frame, picture), rows_of(frame, guide), rows_of(frame, out)};
    size_t origin = (2 * details->ahead[0] + 2) * frame.rows; /* keeps row numbers positive */
    int bands = details->threads;
    /* The team keeps its size when there are fewer bands: libgomp would end the idle threads. */
#pragma omp parallel for if (bands > 1)
    for (int k = 0; k < bands; k++)
        run_band(&job, &details->bands[k], origin + frame.rows * k / bands,
                 origin + frame.rows * (k + 1) / bands);
}

void vb_details_denoise(vb_details *details, const float *picture, float level, float *out) {
    scale_details(details, DENOISE, picture, picture, level, out);
}

double vb_details_roughness(vb_details *details, const float *guide) {
    vb_frame frame = details->frame;
    const ring *energy = &details->bands->scratch;
    double sum = 0;
    for (size_t row = 0; row < frame.rows; row++) {
        measure_row(details, &(pyramid){{rows_of(frame, guide)}}, 0, row, energy);
        sum += cblas_sasum(energy->row_pitch, energy->first, 1);
    }
    return thinning(frame) * sum / (DIRECTIONS * vb_frame_values(frame));
}

void vb_details_colour(vb_details *details, const float *guide, const float *noise, float *out) {
    scale_details(details, COLOUR, guide, noise, 0, out);
}

void vb_details_filter(vb_details *details, const float *guide, const float *picture, float level,
                       float *out) {
    scale_details(details, FILTER, guide, picture, level, out);
}
