#include "models/auto/slab.h"

#include "models/auto/priors.h"
#include "vector.h"

#include <gsl/gsl_randist.h>

/* The degrees of freedom, and the log-odds of each before the data. */
static const struct { double freedom, log_odds; } tails[] = {{50, 2.5}, {8, 0}, {3, 0}, {1, 0}};

static size_t generator_size(void) {
    return gsl_rng_taus2->size / sizeof(double) + 1;
}

size_t vb_slab_size(const vb_system *system, size_t capacity) {
    return generator_size() + system->signals * capacity + 2 * system->columns;
}

void vb_slab_init(vb_slab *slab, const vb_system *system, size_t capacity, uint64_t seed,
                  double *storage) {
    /* gsl_rng_alloc would abort when out of memory. */
    *slab = (vb_slab){system, .random = {gsl_rng_taus2, vb_carve(&storage, generator_size())}};
    gsl_rng_set(&slab->random, seed + 1);
    slab->x = vb_carve(&storage, system->signals * capacity);
    slab->power = vb_carve(&storage, system->columns);
    slab->drawn = storage;
    slab->least_noise = VB_LEAST_SAMPLED_NOISE;
}

bool vb_slab_accepts(vb_slab *slab, double log_ratio) {
    return log(gsl_rng_uniform_pos(&slab->random)) < log_ratio;
}

/* The log-prior of the noise falls by this much for each e-fold from the usual level. */
static const double NOISE_PULL = 0.7;

static double noise_log_prior(double variance) {
    return -NOISE_PULL * hypot(1, log(variance / VB_USUAL_NOISE_VARIANCE));
}

/* The proposal takes in the prior's slope, or a noise that is far from the misfit would stay. */
static void draw_noise(vb_slab *slab, double misfit, double measured) {
    double away = log(vb_at_least(misfit / measured, slab->least_noise) / VB_USUAL_NOISE_VARIANCE);
    double slope = vb_at_most(-NOISE_PULL * away / hypot(1, away), measured / 4);
    double proposed =
        vb_at_least(misfit / gsl_ran_chisq(&slab->random, measured - 2 * slope), slab->least_noise);
    double now = slab->noise_variance;
    if (vb_slab_accepts(slab, noise_log_prior(proposed) - noise_log_prior(now) -
                                  slope * log(proposed / now)))
        slab->noise_variance = proposed;
}

/* Of the slab's variance and tail, given the drawn x. */
static double log_posterior(const vb_slab *slab, double variance, size_t tail) {
    const vb_system *system = slab->system;
    double freedom = tails[tail].freedom, components = system->components;
    double expected = (double)system->rows / ((slab->count + 1) * system->parts);
    int sign;
    double each = lgamma_r((freedom + components) / 2, &sign) - lgamma_r(freedom / 2, &sign) -
                  components / 2 * log(freedom * variance);
    double sum = tails[tail].log_odds + log(variance) / 2 - variance / (6 * expected);
    for (size_t k = 0; k < slab->count; k++)
        sum += each - (freedom + components) / 2 * log(1 + slab->drawn[k] / (freedom * variance));
    return sum;
}

static void draw_shape(vb_slab *slab) {
    double now = log_posterior(slab, slab->variance, slab->tail);
    double stride = 2.5 / sqrt(slab->count * slab->system->components + 1);
    for (int move = 0; move < 2; move++) {
        size_t tail =
            move ? gsl_rng_uniform_int(&slab->random, sizeof tails / sizeof *tails) : slab->tail;
        double variance = slab->variance * exp(gsl_ran_gaussian_ziggurat(&slab->random, stride));
        double proposed = log_posterior(slab, variance, tail);
        if (vb_slab_accepts(slab, proposed - now)) {
            slab->variance = variance;
            slab->tail = tail;
            now = proposed;
        }
    }
}

double vb_slab_draw_ridge(vb_slab *slab, size_t seen, double power) {
    double freedom = tails[slab->tail].freedom;
    return slab->noise_variance * gsl_ran_chisq(&slab->random, freedom + seen) /
           (freedom * slab->variance + power);
}

/* Its Beta prior expects a non-zero for nearly every second measurement, with the weight of two.
 */
static void draw_density(vb_slab *slab) {
    const double imagined = 2;
    const vb_system *system = slab->system;
    double count = slab->count;
    double expected = 0.45 * vb_at_most((double)system->rows / system->width, 1);
    double on = gsl_ran_gamma(&slab->random, count + imagined, 1);
    double off =
        gsl_ran_gamma(&slab->random, system->columns - count + imagined * (1 / expected - 1), 1);
    slab->log_odds = log(on / off);
}

/* Where the members' columns are dependent, only the ridges bound the inverse, and its updates lose
 * twice its digits. So the noise rises, for good, until the inverse is small enough. */
static bool keep_inverse_small(vb_slab *slab, vb_subset *subset) {
    const double largest_inverse = 1e7;
    double excess = 1;
    for (size_t k = 0; k < subset->count; k++)
        excess = vb_at_least(subset->inverse[k * (subset->capacity + 1)] / largest_inverse, excess);
    if (excess == 1)
        return true;
    slab->least_noise = slab->noise_variance *= excess;
    for (size_t n = 0; n < subset->system->columns; n++)
        subset->ridge[n] *= excess;
    return vb_subset_refresh(subset);
}

bool vb_slab_refresh(vb_slab *slab, vb_subset *subset) {
    return vb_subset_refresh(subset) && keep_inverse_small(slab, subset);
}

double vb_slab_draw_x(vb_slab *slab, vb_subset *subset) {
    const vb_system *system = subset->system;
    for (size_t k = 0; k < system->signals * subset->count; k++)
        slab->x[k] = gsl_ran_gaussian_ziggurat(&slab->random, sqrt(slab->noise_variance));
    double misfit = vb_subset_draw(subset, slab->x, slab->power);
    for (size_t k = 0; k < subset->count; k++)
        if (subset->member[k] < system->columns)
            slab->drawn[slab->count++] = slab->power[subset->member[k]];
    return misfit;
}

void vb_slab_learn(vb_slab *slab, double misfit) {
    if (!slab->noise_fixed)
        draw_noise(slab, misfit, slab->system->rows * slab->system->signals);
    slab->noise_variance = vb_at_least(slab->noise_variance, slab->heat);
    draw_shape(slab);
    draw_density(slab);
    slab->count = 0;
}

void vb_slab_draw_ridges(vb_slab *slab, vb_subset *subset) {
    const vb_system *system = subset->system;
    for (size_t k = 0; k < subset->count; k++) {
        size_t entry = subset->member[k];
        if (entry < system->columns)
            subset->ridge[entry] = vb_slab_draw_ridge(slab, system->components, slab->power[entry]);
    }
}
