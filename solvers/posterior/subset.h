/* The Gaussian step over a small set of entries that changes one entry at a time. It keeps the
 * inverse of G + diag(ridge) for that set, where G = A' A and a ridge is noise variance over prior
 * variance, and what the set leaves of every column. So weighing an entry is free, and adding or
 * removing one costs K N. */
#pragma once

#include "system.h"

#define VB_OUTSIDE SIZE_MAX

/* Each part of a member entry is a column of A, and has a place in the inverse. */
typedef struct {
    const vb_system *system;
    size_t capacity, count; /* of places */
    size_t *member;         /* the column in each place */
    size_t *place;          /* the place of each column, or VB_OUTSIDE */
    double *ridge;          /* of each entry */
    double *gram;           /* both triangles */
    double *inverse;        /* capacity x capacity, both triangles */
    double *mean;           /* by place, `capacity` for each signal */
    double *projection;     /* A' y */
    double y_power;

    /* From vb_subset_survey until the next refresh or draw: */
    double *shares;          /* of each column that each member stands in for, a row a place */
    double *left_energy;     /* of each column */
    double *left_projection; /* of each column, for each signal */

    double *factor, *by_place, *by_column; /* scratch */
} vb_subset;

/* An entry as the other members leave it: what remains of its columns' squared length, and the sum
 * of squares of what remains of their inner products with y. */
typedef struct {
    double energy, power;
} vb_remainder;

size_t vb_subset_size(const vb_system *system, size_t capacity);

/* Starts empty, in vb_subset_size doubles of `storage`. It reads only the system's sizes. */
void vb_subset_init(vb_subset *subset, const vb_system *system, size_t capacity, double *storage);
void vb_subset_clear(vb_subset *subset);

/* Fills in G and what it needs of y from a stored A. `room` is as large as A. */
void vb_subset_load(vb_subset *subset, double *room);

size_t vb_subset_entry_at(const vb_subset *subset, size_t place);

static inline bool vb_subset_has_room(const vb_subset *subset) {
    return subset->count + subset->system->parts <= subset->capacity;
}

/* Makes an entry a member with no algebra. A refresh must follow. */
void vb_subset_enrol(vb_subset *subset, size_t entry);

/* Rebuilds the inverse and the mean from the ridges. False if the arithmetic breaks down. */
bool vb_subset_refresh(vb_subset *subset);

/* Turns `noise`, white with the noise's variance and `count` values for each signal, into a draw of
 * x from the posterior. Gives each member's sum of squares in `power`, by entry, and returns the
 * draw's squared residual, or NAN. */
double vb_subset_draw(vb_subset *subset, double *noise, double *power);

/* Finds what the members leave of every column. It follows a refresh, and comes before the rest of
 * these functions. */
void vb_subset_survey(vb_subset *subset);

vb_remainder vb_subset_remainder(const vb_subset *subset, size_t entry);

/* The remainder of every entry outside the set, had `member` left it. */
void vb_subset_remainders_without(vb_subset *subset, size_t member, double *energy, double *power);

/* Adds the entry with the ridge that is set for it. */
void vb_subset_add(vb_subset *subset, size_t entry);
void vb_subset_remove(vb_subset *subset, size_t entry);
