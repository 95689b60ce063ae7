#include "models/auto/walk.h"

#include "vector.h"

/* Up to this many members, a scan can afford more moves for each. */
enum { FEW_MEMBERS = 8 };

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

/* Sets the log-odds of each entry to hold a member's place, against the member. Returns the
 * highest. */
VB_VECTORISED static double weigh_successors(vb_walk *walk, size_t member) {
    vb_subset *subset = &walk->subset;
    size_t count = walk->scan.count;
    double *odds = walk->odds, *energy = walk->energy, *barred = walk->barred, top = 0;
    double ridge = subset->ridge[member], components = walk->scan.components,
           noise = walk->slab->noise_variance;
    double own = log_bayes_factor(vb_subset_remainder(subset, member), ridge, components, noise);
    vb_subset_remainders_without(subset, member, energy, odds);
#pragma omp simd
    for (size_t n = 0; n < count; n++)
        odds[n] = barred[n] +
                  log_bayes_factor((vb_remainder){energy[n], odds[n]}, ridge, components, noise) -
                  own;
    for (size_t place = 0; place < subset->count; place++)
        odds[vb_subset_entry_at(subset, place)] = -INFINITY;
#pragma omp simd reduction(max : top)
    for (size_t n = 0; n < count; n++)
        top = odds[n] > top ? odds[n] : top;
    return top;
}

/* The odds of a member and of all that could succeed it, in units of exp(log_unit). */
typedef struct {
    double own, others, log_unit;
} succession;

/* Leaves each entry's odds in walk->odds. */
VB_VECTORISED static succession sum_successors(vb_walk *walk, size_t member) {
    double top = weigh_successors(walk, member), *odds = walk->odds, others = 0;
    size_t count = walk->scan.count;
#pragma omp simd reduction(+ : others)
    for (size_t n = 0; n < count; n++) {
        odds[n] = (odds[n] > -INFINITY) * vb_exp_weight(odds[n] - top);
        others += odds[n];
    }
    return (succession){vb_exp_weight(-top), others, top};
}

static double log_total(succession odds) {
    return odds.log_unit + log(odds.own + odds.others);
}

/* VB_OUTSIDE comes up for as much of `total` as the odds leave over. */
static size_t draw_successor(vb_walk *walk, double total) {
    double left = total * gsl_rng_uniform(&walk->slab->random);
    for (size_t n = 0; n < walk->scan.count; n++)
        if ((left -= walk->odds[n]) < 0)
            return n;
    return VB_OUTSIDE;
}

static size_t draw_member(vb_walk *walk) {
    return vb_subset_entry_at(&walk->subset,
                              gsl_rng_uniform_int(&walk->slab->random, walk->subset.count));
}

static void swap(vb_subset *subset, size_t member, size_t other) {
    subset->ridge[other] = subset->ridge[member];
    vb_subset_remove(subset, member);
    vb_subset_add(subset, other);
}

/* Between columns that the other members leave alike, the way through having both or neither is too
 * unlikely to be taken. So a member is offered a successor from among all entries. */
static void try_swap(vb_walk *walk) {
    size_t member = draw_member(walk);
    succession odds = sum_successors(walk, member);
    size_t other = draw_successor(walk, odds.others);
    if (other != VB_OUTSIDE &&
        gsl_rng_uniform(&walk->slab->random) * (odds.own + (odds.others - walk->odds[other])) <
            odds.others)
        swap(&walk->subset, member, other);
}

static bool is_free_look_alike(const vb_subset *subset, size_t entry, size_t other) {
    size_t width = subset->system->width, columns = subset->system->columns;
    if (other >= columns || subset->place[other] != VB_OUTSIDE)
        return false;
    const double *row = subset->gram + entry * width;
    double overlap = 0;
    for (size_t j = other; j < width; j += columns)
        overlap += vb_square(row[j]);
    return 2 * overlap > row[entry] * subset->gram[other * (width + 1)];
}

/* Two spikes under one blur can each be wrong so as to make up for the other, and then neither can
 * move alone. So one takes a step, judged over every place that the other could then take. */
static void try_moving_two(vb_walk *walk) {
    vb_subset *subset = &walk->subset;
    size_t leader = draw_member(walk), follower = draw_member(walk);
    size_t step = gsl_rng_uniform(&walk->slab->random) < 0.5 ? leader - 1 : leader + 1;
    if (leader == follower || !is_free_look_alike(subset, leader, step))
        return;
    double log_ratio = -log_total(sum_successors(walk, follower));
    weigh_successors(walk, leader);
    log_ratio += walk->odds[step];
    swap(subset, leader, step);
    succession after = sum_successors(walk, follower);
    bool accepted = vb_slab_accepts(walk->slab, log_ratio + log_total(after));
    size_t other = accepted ? draw_successor(walk, after.own + after.others) : VB_OUTSIDE;
    /* With the follower in its old place, the leader could never step back. */
    if (!accepted || other == leader)
        swap(subset, step, leader);
    else if (other != VB_OUTSIDE)
        swap(subset, follower, other);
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
    size_t members = subset->count / subset->system->parts;
    for (size_t k = 0; k < vb_clamp(FEW_MEMBERS, members / 2.0, members); k++)
        try_swap(walk);
    for (size_t k = 0; members > 1 && k < vb_at_most(2 * members, FEW_MEMBERS); k++)
        try_moving_two(walk);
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
