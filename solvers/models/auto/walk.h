/* The moves of the collapsed Gibbs sampler, over the entries of one subset. */
#pragma once

#include "estimate.h"
#include "models/auto/slab.h"

typedef struct {
    vb_slab *slab;
    vb_subset subset;
    vb_estimate scan;      /* what the last scan made of each entry */
    double *energy, *odds; /* scratch, for each entry */
    double *barred; /* a log-odds of minus infinity for each entry whose column is empty, else 0 */
} vb_walk;

/* Sums over the members' columns. */
typedef struct {
    double count, power, determined;
} vb_members;

size_t vb_walk_size(const vb_system *system, size_t capacity);

/* Starts empty, in vb_walk_size doubles of `storage`. */
void vb_walk_init(vb_walk *walk, vb_slab *slab, const vb_system *system, size_t capacity,
                  double *storage);

/* Offers every entry a change of side, and then some of the members a swap. It follows a refresh.
 * An entry whose column is empty stays out. */
void vb_walk_scan(vb_walk *walk);

/* Completes walk->scan from a subset that has just been refreshed, and adds to the sums. */
void vb_walk_record(vb_walk *walk, vb_members *sums);
