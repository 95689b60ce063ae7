#include "models/auto/walk.h"

#include "vector.h"

size_t vb_walk_size(const vb_system *system, size_t capacity) {
    return 3 * system->columns + vb_estimate_size(system->columns, system->components) +
           vb_subset_size(system, capacity);
}

void vb_walk_init(vb_walk *walk, vb_slab *slab, const vb_system *system, size_t capacity,
                  double *storage) {
    walk->slab = slab;
    walk->energy = vb_carve(&storage, system->columns);
    walk->odds = vb_carve(&storage, system->columns);
    walk->barred = vb_carve(&storage, system->columns);
    walk->scan = vb_estimate_carve(&storage, system->columns, system->components);
    vb_subset_init(&walk->subset, system, capacity, storage);
}

/* How much better y is explained with the entry than without it. */
static inline double log_bayes_factor(vb_remainder left, double ridge, double components,
                                      double noise_variance) {
    double variance = 1 / (left.energy + ridge);
    return (components * log(ridge * variance) + left.power * variance / noise_variance) / 2;
}

/* A change of side is taken whenever it is the likelier, which mixes faster than a fair draw. */
static void visit(vb_walk *walk, size_t entry) {
    vb_subset *subset = &walk->subset;
    vb_slab *slab = walk->slab;
    bool inside = subset->place[entry] != VB_OUTSIDE;
    vb_remainder left = vb_subset_remainder(subset, entry);
    if (!inside)
        subset->ridge[entry] = vb_slab_draw_ridge(slab, 0, 0);
    double ridge = subset->ridge[entry];
    double odds =
        vb_exp_weight(slab->log_odds +
                      log_bayes_factor(left, ridge, walk->scan.components, slab->noise_variance));
    double chance = walk->scan.support_probability[entry] = odds / (1 + odds);
    /* So that an entry that is never drawn still has an error bar. */
    walk->scan.variance[entry] = chance * slab->noise_variance / (left.energy + ridge);
    double luck = gsl_rng_uniform(&slab->random);
    if (inside && luck * odds < 1)
        vb_subset_remove(subset, entry);
    if (!inside && luck < odds && vb_subset_has_room(subset))
        vb_subset_add(subset, entry);
}

/* Sets the odds of each entry to hold a member's place, and returns their sum. */
VB_VECTORISED static double weigh_successors(vb_walk *walk, size_t member) {
    vb_subset *subset = &walk->subset;
    size_t count = walk->scan.count;
    double *odds = walk->odds, *energy = walk->energy, *barred = walk->barred, total = 0;
    double ridge = subset->ridge[member], components = walk->scan.components,
           noise = walk->slab->noise_variance;
    double own = log_bayes_factor(vb_subset_remainder(subset, member), ridge, components, noise);
    vb_subset_remainders_without(subset, member, energy, odds);
#pragma omp simd
    for (size_t n = 0; n < count; n++)
        odds[n] = vb_exp_weight(
            barred[n] +
            log_bayes_factor((vb_remainder){energy[n], odds[n]}, ridge, components, noise) - own);
    for (size_t place = 0; place < subset->count; place++)
        odds[vb_subset_entry_at(subset, place)] = 0;
#pragma omp simd reduction(+ : total)
    for (size_t n = 0; n < count; n++)
        total += odds[n];
    return total;
}

/* Between columns that the other members leave alike, the way through having both or neither is too
 * unlikely to be taken. So a member's place is drawn afresh among all entries. */
static void try_swap(vb_walk *walk) {
    vb_subset *subset = &walk->subset;
    gsl_rng *random = &walk->slab->random;
    size_t member = vb_subset_entry_at(subset, gsl_rng_uniform_int(random, subset->count));
    double left = (1 + weigh_successors(walk, member)) * gsl_rng_uniform(random) - 1;
    for (size_t other = 0; left >= 0 && other < walk->scan.count; other++)
        if ((left -= walk->odds[other]) < 0) {
            subset->ridge[other] = subset->ridge[member];
            vb_subset_remove(subset, member);
            vb_subset_add(subset, other);
        }
}

void vb_walk_scan(vb_walk *walk) {
    vb_subset *subset = &walk->subset;
    vb_subset_survey(subset);
    for (size_t n = 0; n < walk->scan.count; n++) {
        bool empty = subset->gram[n * (subset->system->width + 1)] <= 0;
        walk->barred[n] = empty ? -INFINITY : 0;
        if (!empty)
            visit(walk, n);
    }
    size_t swaps = (subset->count / subset->system->parts + 1) / 2;
    for (size_t swap = 0; swap < swaps; swap++)
        try_swap(walk);
}

void vb_walk_record(vb_walk *walk, vb_members *sums) {
    const vb_subset *subset = &walk->subset;
    const vb_system *system = subset->system;
    vb_fill(walk->scan.mean, system->signals * system->width, 0);
    for (size_t k = 0; k < subset->count; k++) {
        size_t column = subset->member[k], entry = vb_subset_entry_at(subset, k);
        for (size_t signal = 0; signal < system->signals; signal++) {
            double mean = subset->mean[signal * subset->capacity + k];
            walk->scan.mean[signal * system->width + column] = mean;
            sums->power += mean * mean / system->signals;
        }
        double inverse = subset->inverse[k * (subset->capacity + 1)];
        walk->scan.variance[entry] = vb_at_least(walk->slab->noise_variance * inverse, 0);
        sums->determined += 1 - subset->ridge[entry] * inverse;
    }
    sums->count += subset->count;
}
