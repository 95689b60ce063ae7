#include "models/auto/sampler.h"

#include "models/auto/priors.h"
#include "models/auto/windows.h"
#include "models/noise.h"
#include "vector.h"

#include <cblas.h>
#include <omp.h>

enum { MOST_COLUMNS = 4096, MOST_PLACES = 512 };
enum { BURN_IN_SWEEPS = 4, LEAST_SWEEPS = 20, MOST_SCANS = 50 };
/* In multiplications: the most for one scan, and what a sweep's batch of scans aims at. */
static const double MOST_SCAN_COST = 5e7;
static const double SWEEP_COST = 1e7;

/* At first the noise falls by no more than this factor a scan, or the first support would fit it.
 */
static const double SLOW_START = 0.9;
enum { SLOW_START_SCANS = 12 };

enum { SWEEPS_A_REHEATING = 3, LEAST_SCANS_A_REHEATING = 40, HOT_SCANS = 3, COOL_SCANS = 6 };
/* A factor on the noise variance, and the most that it may make of it. */
static const double REHEATING = 8, MOST_HEAT = 0.3;

enum { WINDOW_SCANS = 5 };
/* Windows start with all of y as noise, and a share of the rows as non-zeros. The noise falls by
 * no more than this factor a scan, or a spike would freeze as the first few that stood in for it.
 */
static const double FIRST_USE = 0.05, COOLING = 0.8;

struct vb_sampler {
    vb_slab slab;
    vb_walk walk;       /* over all of x, */
    vb_windows windows; /* unless this has a system */
    vb_estimate scan;
    size_t sweeps, scans, scans_a_sweep, scans_averaged;
    double storage[];
};

static double scan_cost(const vb_system *system, double places) {
    return system->width * (places * (places + system->signals) + 1000);
}

bool vb_sampler_suits(const vb_fit *fit, double density) {
    const vb_system *system = &fit->system;
    return !vb_setting(&fit->settings, &vb_nonnegative) && system->width <= MOST_COLUMNS &&
           vb_system_can_store(system) &&
           scan_cost(system, density * system->width) <= MOST_SCAN_COST;
}

static size_t most_places(size_t rows, size_t width) {
    return vb_at_most(vb_at_most(width, 3 * rows), MOST_PLACES);
}

size_t vb_sampler_doubles(size_t rows, size_t width) {
    size_t places = most_places(rows, width);
    return width <= MOST_COLUMNS ? width * (width + rows + places) + 2 * places * places : 0;
}

static void choose_first_support(vb_sampler *sampler, vb_estimate first) {
    vb_subset *subset = &sampler->walk.subset;
    vb_slab *slab = &sampler->slab;
    const vb_system *system = subset->system;
    for (size_t n = 0; n < system->columns && vb_subset_has_room(subset); n++)
        if (gsl_rng_uniform(&slab->random) < first.support_probability[n])
            vb_subset_enrol(subset, n);
    slab->variance = (double)system->rows / (subset->count + system->parts);
    vb_mean_squares(first.mean, first.count, first.components, subset->ridge);
    for (size_t n = 0; n < system->columns; n++)
        subset->ridge[n] = slab->noise_variance / (slab->variance + subset->ridge[n]);
    /* On a large problem, a sweep may cost a little of what each direct step did. */
    double budget =
        vb_at_least((double)system->rows * system->width * system->width / 30, SWEEP_COST);
    sampler->scans_a_sweep = vb_clamp(budget / scan_cost(system, subset->count), 3, MOST_SCANS);
}

/* Its storage starts with `doubles` for the caller. */
static vb_sampler *with_slab(vb_fit *fit, size_t capacity, size_t doubles) {
    size_t all = doubles + vb_slab_size(&fit->system, capacity);
    vb_sampler *sampler = calloc(1, sizeof *sampler + all * sizeof(double));
    if (sampler)
        vb_slab_init(&sampler->slab, &fit->system, capacity, vb_setting(&fit->settings, &vb_seed),
                     sampler->storage + doubles);
    return sampler;
}

vb_sampler *vb_sampler_new(vb_fit *fit, vb_estimate first, double noise_variance) {
    vb_system *system = &fit->system;
    size_t capacity = most_places(system->rows, system->width);
    size_t size = vb_walk_size(system, capacity);
    vb_sampler *sampler = vb_system_store(system)
                              ? with_slab(fit, capacity, size + system->rows * system->width)
                              : NULL;
    if (!sampler)
        return NULL;
    vb_walk_init(&sampler->walk, &sampler->slab, system, capacity, sampler->storage);
    vb_subset_load(&sampler->walk.subset, sampler->storage + size);
    sampler->scan = sampler->walk.scan;
    sampler->slab.noise_fixed = vb_noise_fix(fit);
    sampler->slab.noise_variance =
        vb_at_least(sampler->slab.noise_fixed ? fit->prior.noise_variance : noise_variance,
                    VB_LEAST_SAMPLED_NOISE);
    sampler->slab.heat = sampler->slab.noise_fixed ? 0 : noise_variance;
    choose_first_support(sampler, first);
    return sampler;
}

vb_sampler *vb_sampler_in_windows(vb_fit *fit) {
    const vb_system *system = &fit->system;
    size_t size = vb_estimate_size(system->columns, system->components) + vb_windows_size(system);
    vb_sampler *sampler = with_slab(fit, vb_windows_capacity(system), size);
    if (!sampler)
        return NULL;
    vb_slab *slab = &sampler->slab;
    double *next = sampler->storage;
    sampler->scan = vb_estimate_carve(&next, system->columns, system->components);
    vb_windows_init(&sampler->windows, slab, system, next);
    sampler->scans_a_sweep = WINDOW_SCANS;
    slab->noise_fixed = vb_noise_fix(fit);
    if (slab->noise_fixed)
        slab->least_noise = vb_at_least(fit->prior.noise_variance, slab->least_noise);
    else
        fit->prior.noise_variance = 1;
    slab->noise_variance = vb_at_least(slab->least_noise, 1);
    slab->variance = 1 / FIRST_USE;
    slab->log_odds = log(FIRST_USE * vb_at_most((double)system->rows / system->width, 1));
    return sampler;
}

static void add_scan_to_average(vb_sampler *sampler, vb_fit *fit, vb_members sums) {
    double share = 1.0 / ++sampler->scans_averaged;
    vb_estimate_mix(fit->estimate, sampler->scan, share);
    if (!sampler->slab.noise_fixed)
        fit->prior.noise_variance *=
            pow(sampler->slab.noise_variance / fit->prior.noise_variance, share);
    vb_choice *choice = &fit->choice;
    double amplitude = sqrt(sums.power / vb_at_least(sums.count, 1));
    choice->density += share * (sums.count / fit->system.width - choice->density);
    choice->amplitude += share * (amplitude - choice->amplitude);
    choice->measurement_use +=
        share * (sums.determined / fit->system.rows - choice->measurement_use);
}

/* Draws x, then every hyperparameter and each member's ridge. */
static bool draw_all(vb_walk *walk) {
    double misfit = vb_slab_draw_x(walk->slab, &walk->subset);
    if (isnan(misfit))
        return false;
    vb_slab_learn(walk->slab, misfit);
    vb_slab_draw_ridges(walk->slab, &walk->subset);
    return vb_slab_refresh(walk->slab, &walk->subset);
}

/* The draw factors afresh, so it comes last: with dependent columns and no noise, the scan's
 * updates can lose every digit of the mean. */
static bool scan_once(vb_sampler *sampler) {
    vb_walk_scan(&sampler->walk);
    return !vb_system_cancelled(sampler->slab.system) && draw_all(&sampler->walk);
}

bool vb_could_be_chance(const vb_system *system, double use, double noise_variance) {
    double share = vb_at_most(use * system->rows / system->width, 0.5);
    double log_supports = -(share * log(share) + (1 - share) * log(1 - share)) * system->columns;
    return log_supports > -log(noise_variance) * system->signals * (1 - use) * system->rows / 2;
}

/* A chance fit of the noise holds a chain for far longer than it deserves. It melts under a little
 * more noise. These scans are left out of the average. */
static bool reheat(vb_sampler *sampler) {
    vb_slab *slab = &sampler->slab;
    double noise = slab->noise_variance, usual = VB_USUAL_NOISE_VARIANCE;
    double use = vb_at_least((double)sampler->walk.subset.count / slab->system->rows, 0.5);
    /* Unless chance can reach the noise that the prior expects, more true supports would melt than
     * false ones. */
    if (slab->noise_fixed || noise >= MOST_HEAT || !vb_could_be_chance(slab->system, 0.5, usual) ||
        !vb_could_be_chance(slab->system, use, noise))
        return true;
    double heat = vb_clamp(REHEATING * noise, 2 * usual, MOST_HEAT);
    for (size_t scan = 0; scan < HOT_SCANS + COOL_SCANS; scan++) {
        slab->heat = scan < HOT_SCANS ? heat : 0;
        if (!scan_once(sampler))
            return false;
    }
    return true;
}

static bool scan_all(vb_sampler *sampler, vb_members *sums) {
    size_t period =
        vb_at_least(SWEEPS_A_REHEATING * sampler->scans_a_sweep, LEAST_SCANS_A_REHEATING);
    vb_slab *slab = &sampler->slab;
    slab->heat = sampler->scans < SLOW_START_SCANS ? SLOW_START * slab->heat : 0;
    if (sampler->scans++ == 0 && !draw_all(&sampler->walk))
        return false;
    if ((sampler->scans % period == 0 && !reheat(sampler)) || !scan_once(sampler))
        return false;
    vb_walk_record(&sampler->walk, sums);
    return true;
}

static bool scan_windows(vb_sampler *sampler, vb_members *sums) {
    vb_slab *slab = &sampler->slab;
    double misfit = vb_windows_scan(&sampler->windows, sampler->scan, sums);
    if (isnan(misfit))
        return false;
    slab->heat = COOLING * slab->noise_variance;
    if (slab->noise_fixed)
        slab->noise_variance = slab->least_noise;
    vb_slab_learn(slab, misfit);
    return true;
}

/* Whether the noise is above the given level, or well below its average so far. */
static bool is_cooling(const vb_slab *slab, const vb_fit *fit) {
    return slab->noise_fixed ? slab->noise_variance > slab->least_noise
                             : slab->noise_variance < COOLING * fit->prior.noise_variance;
}

static bool run_scans(vb_sampler *sampler, vb_fit *fit) {
    bool in_windows = sampler->windows.system;
    if (sampler->sweeps <= BURN_IN_SWEEPS)
        sampler->scans_averaged = 0;
    for (size_t scan = 0; scan < sampler->scans_a_sweep; scan++) {
        vb_members sums = {0};
        if (!(in_windows ? scan_windows : scan_all)(sampler, &sums))
            return false;
        add_scan_to_average(sampler, fit, sums);
    }
    sampler->sweeps = in_windows && is_cooling(&sampler->slab, fit) ? 0 : sampler->sweeps + 1;
    fit->choice.prior = "student";
    fit->log_evidence = NAN;
    return isfinite(fit->choice.amplitude + fit->choice.measurement_use +
                    cblas_dasum(fit->estimate.count, fit->estimate.variance, 1));
}

bool vb_sampler_sweep(vb_sampler *sampler, vb_fit *fit) {
    /* Its many small products would only keep other threads spinning. */
    int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    bool sound = run_scans(sampler, fit);
    omp_set_num_threads(threads);
    return sound;
}

bool vb_sampler_is_warm(const vb_sampler *sampler) {
    return sampler->sweeps >= BURN_IN_SWEEPS + LEAST_SWEEPS;
}
