/* For a real matrix, adding the rows into a few buckets with random signs keeps each correlation to
 * about a tenth, and one near 1 much more closely, for one pass over A. */
#include "models/auto/likeness.h"

#include "random.h"
#include "vector.h"

#include <cblas.h>

enum { BUCKETS = 96, BLOCK = 128, MOST_TRIALS = 32 };
/* Look-alikes split their probability, so even odds would miss them. */
static const double PLAUSIBLE = 0.1;

typedef struct {
    const vb_system *system;
    size_t buckets, support_size;
    size_t *columns;
    double *block, *sketch, *support_sketch, *products;
} comparison;

/* Writes the columns' sketches, of length 1, as `count` values for each bucket. */
VB_VECTORISED static void sketch(const comparison *work, const size_t *columns, size_t count,
                                 double *restrict out, size_t stride) {
    double scale[BLOCK] = {0};
    vb_system_gather(work->system, count, columns, NULL, work->block);
    for (size_t i = 0; i < work->system->rows; i++) {
        double sign = copysign(1, vb_random_signed(0, i)),
               *bucket = out + i % work->buckets * stride;
        const double *row = work->block + i * count;
        for (size_t k = 0; k < count; k++)
            bucket[k] = (i < work->buckets ? 0 : bucket[k]) + sign * row[k];
    }
    for (size_t b = 0; b < work->buckets; b++)
        for (size_t k = 0; k < count; k++)
            scale[k] += vb_square(out[b * stride + k]);
    for (size_t k = 0; k < count; k++)
        scale[k] = 1 / sqrt(scale[k] + 1e-300);
    for (size_t b = 0; b < work->buckets; b++)
        for (size_t k = 0; k < count; k++)
            out[b * stride + k] *= scale[k];
}

static size_t block_size(size_t start, size_t end) {
    return end - start < BLOCK ? end - start : BLOCK;
}

static double compare(const comparison *work) {
    size_t size = work->support_size, all = work->system->columns, block_columns[BLOCK];
    for (size_t at = 0; at < size; at += BLOCK)
        sketch(work, work->columns + at, block_size(at, size), work->support_sketch + at, size);
    double greatest = 0;
    for (size_t at = 0; at < all; at += BLOCK) {
        size_t count = block_size(at, all);
        for (size_t k = 0; k < count; k++)
            block_columns[k] = at + k;
        sketch(work, block_columns, count, work->sketch, count);
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, size, count, work->buckets, 1,
                    work->support_sketch, size, work->sketch, count, 0, work->products, count);
        for (size_t k = 0; k < size; k++)
            if (work->columns[k] >= at && work->columns[k] < at + count)
                work->products[k * count + work->columns[k] - at] = 0; /* itself */
        greatest = vb_at_least(fabs(work->products[cblas_idamax(size * count, work->products, 1)]),
                               greatest);
    }
    return greatest;
}

static double likeness_by_sketch(const vb_system *system, vb_estimate estimate) {
    comparison work = {system, .buckets = system->rows < BUCKETS ? system->rows : BUCKETS};
    if (!(work.columns = calloc(system->columns, sizeof(size_t))))
        return NAN;
    for (size_t n = 0; n < system->columns; n++)
        if (estimate.support_probability[n] > PLAUSIBLE)
            work.columns[work.support_size++] = n;
    size_t width = block_size(0, system->columns), size = work.support_size;
    double *next = work.block =
        malloc(((system->rows + BUCKETS + size) * width + BUCKETS * size) * sizeof(double));
    double greatest = next ? 0 : NAN;
    if (next && size > 0) {
        next += system->rows * width;
        work.sketch = vb_carve(&next, BUCKETS * width);
        work.products = vb_carve(&next, size * width);
        work.support_sketch = next;
        greatest = compare(&work);
    }
    free(work.block);
    free(work.columns);
    return greatest;
}

/* The greatest correlation of one entry's column with another, given A' A times it. */
static double greatest_overlap(const vb_system *system, size_t entry, double *overlaps,
                               double *squares) {
    double own = overlaps[entry], greatest = 0;
    vb_mean_squares(overlaps, system->columns, system->parts, squares);
    for (size_t n = 0; n < system->columns; n++)
        if (n != entry)
            greatest = vb_at_least(squares[n] / vb_at_least(system->energy[n], own), greatest);
    return own > 0 ? sqrt(system->parts * greatest / own) : 0;
}

/* Operators are alike from column to column, so a few of them tell. Returns how many it chose. */
static size_t choose_trials(const vb_system *system, vb_estimate estimate, size_t *trials) {
    size_t plausible = 0, seen = 0, count = 0, most = system->A->values ? MOST_TRIALS : 3;
    for (size_t n = 0; n < system->columns; n++)
        plausible += estimate.support_probability[n] > PLAUSIBLE;
    for (size_t n = 0; n < system->columns; n++)
        if (estimate.support_probability[n] > PLAUSIBLE && seen++ % (plausible / most + 1) == 0)
            trials[count++] = n;
    return count;
}

/* A' A times each trial entry, in one pass over a stored A. `room` is for their columns and the
 * products in A's own layout. */
static void overlap_stored(const vb_system *system, const size_t *trials, size_t count,
                           double *room, double *overlaps) {
    const vb_operator *A = system->A;
    const vb_design *design = system->design;
    double *products = room + count * A->rows;
    vb_system_gather(system, count, trials, NULL, room);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, count, A->columns, A->rows, 1, room, count,
                A->values, A->columns, 0, products, A->columns);
    for (size_t k = 0; k < count; k++, products += A->columns)
        for (size_t part = 0; part < system->parts; part++)
            for (size_t n = 0; n < system->columns; n++)
                *overlaps++ =
                    products[design->source[n] * system->parts + part] * design->weight[n];
}

static void overlap_by_products(const vb_system *system, const size_t *trials, size_t count,
                                double *room, double *overlaps) {
    for (size_t k = 0; k < count; k++, overlaps += system->width) {
        overlaps[trials[k]] = 1;
        vb_system_apply(system, overlaps, room);
        vb_system_adjoint(system, room, overlaps);
    }
}

static double likeness_by_trials(const vb_system *system, vb_estimate estimate) {
    size_t trials[MOST_TRIALS], count = choose_trials(system, estimate, trials);
    if (count == 0)
        return 0;
    double *overlaps = vb_doubles(count * (system->width + system->rows + system->A->columns));
    if (!overlaps)
        return NAN;
    double *room = overlaps + count * system->width, greatest = 0;
    (system->A->values ? overlap_stored : overlap_by_products)(system, trials, count, room,
                                                               overlaps);
    for (size_t k = 0; k < count; k++)
        greatest = vb_at_least(
            greatest_overlap(system, trials[k], overlaps + k * system->width, room), greatest);
    free(overlaps);
    return greatest;
}

double vb_greatest_likeness(const vb_system *system, vb_estimate estimate) {
    bool real_matrix = system->A->values && system->parts == 1;
    return (real_matrix ? likeness_by_sketch : likeness_by_trials)(system, estimate);
}
