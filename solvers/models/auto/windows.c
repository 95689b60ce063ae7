#include "models/auto/windows.h"

#include "operators/chunks.h"
#include "vector.h"

#include <cblas.h>

/* About how many sites a window has, by the number of axes along which columns overlap. */
static const double SITES[] = {64, 64, 144, 216};

static vb_box window_of(vb_overlap overlap) {
    size_t axes = 0;
    for (size_t axis = 0; axis < VB_MOST_AXES; axis++)
        axes += overlap.reach[axis] > 0;
    vb_box box = {0};
    for (size_t axis = 0; axis < VB_MOST_AXES; axis++) {
        size_t side = overlap.reach[axis] > 0 ? lround(pow(SITES[axes], 1.0 / axes)) : 1;
        box.length[axis] = vb_fewer(side, overlap.grid[axis]);
    }
    return box;
}

static vb_system sizes_of_window(const vb_system *system) {
    vb_box box = window_of(system->design->overlap);
    size_t sites = box.length[0] * box.length[1] * box.length[2];
    return (vb_system){.columns = sites,
                       .parts = system->parts,
                       .signals = system->signals,
                       .components = system->components,
                       .width = system->parts * sites};
}

size_t vb_windows_capacity(const vb_system *system) {
    return sizes_of_window(system).width;
}

size_t vb_windows_size(const vb_system *system) {
    vb_system sizes = sizes_of_window(system);
    return sizes.columns + system->signals * (2 * system->width + system->design->measure->rows) +
           vb_walk_size(&sizes, sizes.width) + vb_band_size(system->design->overlap, system->parts);
}

/* This also refits an intercept, which then stays as it is for a scan. */
static double measure_residual(vb_windows *windows) {
    const vb_system *system = windows->system;
    vb_system_residual(system, windows->x, windows->residual);
    vb_system_adjoint_all(system, windows->residual, windows->projection);
    return cblas_ddot(system->signals * system->rows, windows->residual, 1, windows->residual, 1);
}

void vb_windows_init(vb_windows *windows, vb_slab *slab, const vb_system *system, double *storage) {
    *windows = (vb_windows){system, .box = window_of(system->design->overlap),
                            .sizes = sizes_of_window(system)};
    const vb_system *sizes = &windows->sizes;
    windows->entries = (size_t *)vb_carve(&storage, sizes->columns);
    windows->x = vb_carve(&storage, system->signals * system->width);
    windows->projection = vb_carve(&storage, system->signals * system->width);
    windows->residual = vb_carve(&storage, system->signals * system->design->measure->rows);
    vb_walk_init(&windows->walk, slab, sizes, sizes->width,
                 vb_carve(&storage, vb_walk_size(sizes, sizes->width)));
    vb_band_init(&windows->band, system, storage, windows->projection, windows->residual);
    measure_residual(windows);
}

/* Sets one component of an entry of the draw. */
static void set_x(vb_windows *windows, size_t signal, size_t column, double value) {
    size_t first = signal * windows->system->width;
    vb_band_add(&windows->band, column, windows->x[first + column] - value,
                windows->projection + first);
    windows->x[first + column] = value;
}

/* Takes an entry out of the draw, and returns its sum of squares. */
static double take_out(vb_windows *windows, size_t entry) {
    const vb_system *system = windows->system;
    double power = 0;
    for (size_t signal = 0; signal < system->signals; signal++)
        for (size_t column = entry; column < system->width; column += system->columns) {
            double value = windows->x[signal * system->width + column];
            power += value * value;
            if (value != 0)
                set_x(windows, signal, column, 0);
        }
    return power;
}

/* Leaves the walk with the window's share of y to explain, and the members that explained it. */
static bool enter(vb_windows *windows) {
    vb_walk *walk = &windows->walk;
    vb_subset *subset = &walk->subset;
    size_t sites = windows->sizes.columns, *entries = windows->entries;
    vb_band_entries(&windows->band, windows->box, entries);
    vb_band_gram(&windows->band, windows->box, entries, subset->gram);
    vb_subset_clear(subset);
    for (size_t k = 0; k < sites; k++)
        if (entries[k] != VB_UNMEASURED &&
            (walk->slab->power[k] = take_out(windows, entries[k])) > 0)
            vb_subset_enrol(subset, k);
    for (size_t c = 0; c < windows->system->components; c++)
        for (size_t k = 0; k < sites; k++)
            if (entries[k] != VB_UNMEASURED)
                subset->projection[c * sites + k] =
                    windows->projection[c * windows->system->columns + entries[k]];
    vb_slab_draw_ridges(walk->slab, subset);
    return vb_slab_refresh(walk->slab, subset);
}

static void copy_scan(const vb_windows *windows, vb_estimate scan) {
    const vb_estimate own = windows->walk.scan;
    for (size_t k = 0; k < own.count; k++) {
        size_t entry = windows->entries[k];
        if (entry == VB_UNMEASURED)
            continue;
        scan.variance[entry] = own.variance[k];
        scan.support_probability[entry] = own.support_probability[k];
        for (size_t c = 0; c < own.components; c++)
            scan.mean[c * scan.count + entry] = own.mean[c * own.count + k];
    }
}

static bool scan_window(vb_windows *windows, vb_estimate scan, vb_members *sums) {
    vb_walk *walk = &windows->walk;
    vb_subset *subset = &walk->subset;
    if (!enter(windows))
        return false;
    vb_walk_scan(walk);
    if (!vb_slab_refresh(walk->slab, subset) || isnan(vb_slab_draw_x(walk->slab, subset)))
        return false;
    vb_walk_record(walk, sums);
    copy_scan(windows, scan);
    for (size_t k = 0; k < subset->count; k++) {
        size_t part = subset->member[k] / windows->sizes.columns;
        size_t column =
            part * windows->system->columns + windows->entries[vb_subset_entry_at(subset, k)];
        for (size_t signal = 0; signal < windows->system->signals; signal++)
            set_x(windows, signal, column, walk->slab->x[signal * subset->count + k]);
    }
    return true;
}

/* False past the last window. */
static bool move_on(vb_box *box, const vb_box *first, const size_t *grid) {
    for (size_t axis = VB_MOST_AXES; axis-- > 0;) {
        if ((box->start[axis] += box->length[axis]) < grid[axis])
            return true;
        box->start[axis] = first->start[axis];
    }
    return false;
}

double vb_windows_scan(vb_windows *windows, vb_estimate scan, vb_members *sums) {
    const size_t *grid = windows->band.overlap.grid;
    vb_box *box = &windows->box;
    /* The borders move from scan to scan, so that no two neighbours stay apart. */
    for (size_t axis = 0; axis < VB_MOST_AXES; axis++)
        box->start[axis] =
            box->length[axis] < grid[axis]
                ? -gsl_rng_uniform_int(&windows->walk.slab->random, box->length[axis])
                : 0;
    const vb_box first = *box;
    do {
        if (vb_system_cancelled(windows->system) || !scan_window(windows, scan, sums))
            return NAN;
    } while (move_on(box, &first, grid));
    return measure_residual(windows);
}
