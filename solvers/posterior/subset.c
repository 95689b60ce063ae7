#include "posterior/subset.h"

#include "posterior/cholesky.h"
#include "vector.h"

#include <cblas.h>
#include <string.h>

static const double LEAST_ENERGY = 1e-14;

size_t vb_subset_size(const vb_system *system, size_t capacity) {
    size_t width = system->width, signals = system->signals;
    return width * (width + capacity + 5 + 2 * signals) + capacity * (2 * capacity + 1 + signals);
}

void vb_subset_init(vb_subset *subset, const vb_system *system, size_t capacity, double *storage) {
    size_t width = system->width, signals = system->signals;
    *subset = (vb_subset){.system = system, .capacity = capacity};
    subset->member = (size_t *)vb_carve(&storage, width);
    subset->place = (size_t *)vb_carve(&storage, width);
    subset->ridge = vb_carve(&storage, width);
    subset->projection = vb_carve(&storage, signals * width);
    subset->gram = vb_carve(&storage, width * width);
    subset->inverse = vb_carve(&storage, capacity * capacity);
    subset->factor = vb_carve(&storage, capacity * capacity);
    subset->mean = vb_carve(&storage, signals * capacity);
    subset->shares = vb_carve(&storage, capacity * width);
    subset->left_energy = vb_carve(&storage, width);
    subset->left_projection = vb_carve(&storage, signals * width);
    subset->by_place = vb_carve(&storage, capacity);
    subset->by_column = vb_carve(&storage, width);
    vb_subset_clear(subset);
}

void vb_subset_clear(vb_subset *subset) {
    subset->count = 0;
    for (size_t j = 0; j < subset->system->width; j++)
        subset->place[j] = VB_OUTSIDE;
}

void vb_subset_load(vb_subset *subset, double *room) {
    const vb_system *system = subset->system;
    size_t rows = system->rows, width = system->width, signals = system->signals;
    for (size_t j = 0; j < width; j++)
        subset->member[j] = j;
    vb_system_gather(system, width, subset->member, NULL, room);
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, width, rows, 1, room, width, 0,
                subset->gram, width);
    vb_mirror_lower(width, subset->gram, width);
    vb_system_adjoint_all(system, system->y, subset->projection);
    subset->y_power = cblas_ddot(signals * rows, system->y, 1, system->y, 1);
}

size_t vb_subset_entry_at(const vb_subset *subset, size_t place) {
    size_t column = subset->member[place];
    return column < subset->system->columns ? column : column - subset->system->columns;
}

static void seat(vb_subset *subset, size_t column) {
    subset->member[subset->count] = column;
    subset->place[column] = subset->count++;
}

void vb_subset_enrol(vb_subset *subset, size_t entry) {
    for (size_t j = entry; j < subset->system->width; j += subset->system->columns)
        seat(subset, j);
}

static bool factor(vb_subset *subset) {
    double *matrix = subset->factor, log_determinant;
    size_t count = subset->count;
    for (size_t j = 0; j < count; j++) {
        const double *row = subset->gram + subset->member[j] * subset->system->width;
        for (size_t i = 0; i < count; i++)
            matrix[j * count + i] = i < j ? 0 : row[subset->member[i]];
        matrix[j * count + j] += subset->ridge[vb_subset_entry_at(subset, j)];
    }
    return vb_cholesky(count, matrix, &log_determinant);
}

/* Picks the members' values into `by_place`. */
static inline void pick(vb_subset *subset, const double *by_column) {
    for (size_t k = 0; k < subset->count; k++)
        subset->by_place[k] = by_column[subset->member[k]];
}

bool vb_subset_refresh(vb_subset *subset) {
    size_t count = subset->count;
    if (count == 0)
        return true;
    if (!factor(subset))
        return false;
    vb_cholesky_invert_factor(count, subset->factor);
    cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, count, count, 1, subset->factor, count, 0,
                subset->inverse, subset->capacity);
    vb_mirror_lower(count, subset->inverse, subset->capacity);
    for (size_t signal = 0; signal < subset->system->signals; signal++) {
        pick(subset, subset->projection + signal * subset->system->width);
        cblas_dgemv(CblasColMajor, CblasNoTrans, count, count, 1, subset->inverse, subset->capacity,
                    subset->by_place, 1, 0, subset->mean + signal * subset->capacity, 1);
    }
    return true;
}

/* With L L' the matrix and w = L^-1 A' y, the draw is x = L^-T (w + noise), and
 * |y - A x|^2 + x' diag(ridge) x = |y|^2 - |w|^2 + |noise|^2. */
double vb_subset_draw(vb_subset *subset, double *noise, double *power) {
    size_t count = subset->count;
    double misfit = subset->y_power, *whitened = subset->by_place;
    if (count > 0 && !factor(subset))
        return NAN;
    vb_fill(power, subset->system->columns, 0);
    for (size_t signal = 0; count > 0 && signal < subset->system->signals;
         signal++, noise += count) {
        pick(subset, subset->projection + signal * subset->system->width);
        cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, count, subset->factor,
                    count, whitened, 1);
        misfit +=
            cblas_ddot(count, noise, 1, noise, 1) - cblas_ddot(count, whitened, 1, whitened, 1);
        cblas_daxpy(count, 1, whitened, 1, noise, 1);
        cblas_dtrsv(CblasColMajor, CblasLower, CblasTrans, CblasNonUnit, count, subset->factor,
                    count, noise, 1);
        for (size_t k = 0; k < count; k++) {
            size_t entry = vb_subset_entry_at(subset, k);
            power[entry] += vb_square(noise[k]);
            misfit -= subset->ridge[entry] * vb_square(noise[k]);
        }
    }
    return vb_at_least(misfit, 0);
}

VB_VECTORISED static void add_squares(size_t count, double weight, const double *values,
                                      double *restrict sums) {
    for (size_t j = 0; j < count; j++)
        sums[j] += weight * values[j] * values[j];
}

/* The refresh has left L^-1 in `factor`. */
void vb_subset_survey(vb_subset *subset) {
    size_t count = subset->count, width = subset->system->width, signals = subset->system->signals;
    double *shares = subset->shares;
    cblas_dcopy(width, subset->gram, width + 1, subset->left_energy, 1);
    memcpy(subset->left_projection, subset->projection, signals * width * sizeof(double));
    if (count == 0)
        return;
    for (size_t k = 0; k < count; k++)
        memcpy(shares + k * width, subset->gram + subset->member[k] * width,
               width * sizeof(double));
    for (size_t signal = 0; signal < signals; signal++)
        cblas_dgemv(CblasColMajor, CblasNoTrans, width, count, -1, shares, width,
                    subset->mean + signal * subset->capacity, 1, 1,
                    subset->left_projection + signal * width, 1);
    cblas_dtrmm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, width, count, 1,
                subset->factor, count, shares, width);
    for (size_t k = 0; k < count; k++)
        add_squares(width, -1, shares + k * width, subset->left_energy);
    cblas_dtrmm(CblasColMajor, CblasRight, CblasLower, CblasNoTrans, CblasNonUnit, width, count, 1,
                subset->factor, count, shares, width);
}

static double precision_at(const vb_subset *subset, size_t place) {
    return 1 / subset->inverse[place * (subset->capacity + 1)];
}

/* The parts of an entry stay orthogonal and of one length, whichever others are members. */
vb_remainder vb_subset_remainder(const vb_subset *subset, size_t entry) {
    const vb_system *system = subset->system;
    bool outside = subset->place[entry] == VB_OUTSIDE;
    double precision = outside ? 0 : precision_at(subset, subset->place[entry]);
    vb_remainder left = {
        vb_at_least(outside ? subset->left_energy[entry] : precision - subset->ridge[entry],
                    LEAST_ENERGY),
        0};
    for (size_t j = entry; j < system->width; j += system->columns)
        for (size_t signal = 0; signal < system->signals; signal++)
            left.power += vb_square(
                outside ? subset->left_projection[signal * system->width + j]
                        : precision * subset->mean[signal * subset->capacity + subset->place[j]]);
    return left;
}

VB_VECTORISED void vb_subset_remainders_without(vb_subset *subset, size_t member,
                                                double *restrict energy, double *restrict power) {
    size_t columns = subset->system->columns, width = subset->system->width;
    double *restrict regained = subset->by_column;
    memcpy(energy, subset->left_energy, columns * sizeof(double));
    for (size_t j = member; j < width; j += columns)
        add_squares(columns, precision_at(subset, subset->place[j]),
                    subset->shares + subset->place[j] * width, energy);
    for (size_t n = 0; n < columns; n++) {
        energy[n] = vb_at_least(energy[n], LEAST_ENERGY);
        power[n] = 0;
    }
    for (size_t signal = 0; signal < subset->system->signals; signal++) {
        memcpy(regained, subset->left_projection + signal * width, width * sizeof(double));
        for (size_t j = member; j < width; j += columns) {
            size_t place = subset->place[j];
            const double *shares = subset->shares + place * width;
            double weight =
                subset->mean[signal * subset->capacity + place] * precision_at(subset, place);
            for (size_t i = 0; i < width; i++)
                regained[i] += weight * shares[i];
        }
        for (size_t first = 0; first < width; first += columns)
            add_squares(columns, 1, regained + first, power);
    }
}

/* matrix += weight down across'. At these sizes dger spends most of its time on calls. */
VB_VECTORISED static void add_outer(size_t rows, size_t columns, double weight, const double *down,
                                    const double *across, double *restrict matrix, size_t stride) {
    for (size_t k = 0; k < rows; k++, matrix += stride) {
        double scale = weight * down[k];
#pragma omp simd
        for (size_t j = 0; j < columns; j++)
            matrix[j] += scale * across[j];
    }
}

/* Eliminates one column, or with a `sign` of -1 undoes that. `by_place` and `by_column` hold its
 * coupling to each member and to each column, and `target` that to each signal, `stride` apart. */
static void pivot(vb_subset *subset, double weight, double sign, const double *target,
                  size_t stride) {
    size_t count = subset->count, width = subset->system->width;
    const double *down = subset->by_place, *across = subset->by_column;
    add_outer(count, count, sign * weight, down, down, subset->inverse, subset->capacity);
    add_outer(count, width, -weight, down, across, subset->shares, width);
    add_squares(width, -sign * weight, across, subset->left_energy);
    for (size_t signal = 0; signal < subset->system->signals; signal++) {
        double pull = weight * target[signal * stride];
        cblas_daxpy(count, -pull, down, 1, subset->mean + signal * subset->capacity, 1);
        cblas_daxpy(width, -sign * pull, across, 1, subset->left_projection + signal * width, 1);
    }
}

static void add_column(vb_subset *subset, size_t column, double ridge) {
    size_t last = subset->count, stride = subset->capacity, width = subset->system->width;
    const double *overlaps = subset->gram + column * width;
    double variance = 1 / (vb_at_least(subset->left_energy[column], LEAST_ENERGY) + ridge);
    pick(subset, overlaps);
    memcpy(subset->by_column, overlaps, width * sizeof(double));
    cblas_dgemv(CblasColMajor, CblasNoTrans, width, last, -1, subset->shares, width,
                subset->by_place, 1, 1, subset->by_column, 1);
    cblas_dcopy(last, subset->shares + column, width, subset->by_place, 1);
    for (size_t signal = 0; signal < subset->system->signals; signal++)
        subset->mean[signal * stride + last] =
            variance * subset->left_projection[signal * width + column];
    pivot(subset, variance, 1, subset->left_projection + column, width);
    for (size_t k = 0; k < last; k++)
        subset->inverse[last * stride + k] = subset->inverse[k * stride + last] =
            -variance * subset->by_place[k];
    subset->inverse[last * stride + last] = variance;
    for (size_t j = 0; j < width; j++)
        subset->shares[last * width + j] = variance * subset->by_column[j];
    seat(subset, column);
}

void vb_subset_add(vb_subset *subset, size_t entry) {
    for (size_t j = entry; j < subset->system->width; j += subset->system->columns)
        add_column(subset, j, subset->ridge[entry]);
}

static void remove_column(vb_subset *subset, size_t column) {
    size_t place = subset->place[column], stride = subset->capacity, width = subset->system->width;
    double *inverse = subset->inverse, *shares = subset->shares;
    memcpy(subset->by_place, inverse + place * stride, subset->count * sizeof(double));
    memcpy(subset->by_column, shares + place * width, width * sizeof(double));
    pivot(subset, precision_at(subset, place), -1, subset->mean + place, stride);

    size_t last = --subset->count; /* it moves into the empty place */
    for (size_t k = 0; k <= last; k++)
        inverse[place * stride + k] = inverse[last * stride + k];
    for (size_t k = 0; k <= last; k++)
        inverse[k * stride + place] = inverse[k * stride + last];
    memmove(shares + place * width, shares + last * width, width * sizeof(double));
    for (size_t signal = 0; signal < subset->system->signals; signal++)
        subset->mean[signal * stride + place] = subset->mean[signal * stride + last];
    subset->member[place] = subset->member[last];
    subset->place[subset->member[place]] = place;
    subset->place[column] = VB_OUTSIDE;
}

void vb_subset_remove(vb_subset *subset, size_t entry) {
    for (size_t j = entry; j < subset->system->width; j += subset->system->columns)
        remove_column(subset, j);
}
