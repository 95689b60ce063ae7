/* With P the permutation, D the signs and W how often each row is taken, A' A = (T D P)' W (T D P).
 * So U is T D P, scaled, wherever that is orthogonal. */
#include "operators/sampled.h"
#include "vector.h"

/* How far signs may be from one magnitude, or from real, as a share of that magnitude. */
static const double ROUNDING = 1e-14;

static size_t parts_of(const vb_sampled *self) {
    return 1 + self->core.T->is_complex;
}

static double squared_sign(const vb_sampled *self, size_t i) {
    if (!self->signs)
        return 1;
    const double *sign = self->signs + i * parts_of(self);
    return vb_square(sign[0]) + (parts_of(self) == 2 ? vb_square(sign[1]) : 0);
}

static bool signs_are_orthogonal(const vb_sampled *self, bool must_be_real) {
    double square = squared_sign(self, 0), magnitude = sqrt(square);
    for (size_t i = 0; self->signs && i < self->base.columns; i++)
        if (fabs(squared_sign(self, i) - square) > ROUNDING * square ||
            (must_be_real && fabs(self->signs[2 * i + 1]) > ROUNDING * magnitude))
            return false;
    return isnormal(square);
}

/* False for a T that is not orthogonal, and for signs whose squares leave the range. */
static bool has_eigenvalues(const vb_sampled *self) {
    double largest = squared_sign(self, 0);
    for (size_t i = 1; self->signs && i < self->base.columns; i++)
        largest = vb_at_least(largest, squared_sign(self, i));
    return isnormal(self->core.gain * largest * self->base.rows);
}

/* Returns whether every row has the same weight. */
static bool count_rows(const vb_sampled *self, double *weights) {
    size_t size = self->base.columns;
    vb_fill(weights, size, self->rows ? 0 : 1);
    for (size_t i = 0; self->rows && i < self->base.rows; i++)
        weights[self->rows[i]]++;
    size_t same = 1;
    while (same < size && weights[same] == weights[0])
        same++;
    return same == size;
}

/* Where T' W T is diagonal, so is A' A. `eigenvalues` arrives as W. */
static vb_operator *already_diagonal(const vb_sampled *self, size_t parts, double *eigenvalues) {
    size_t size = self->base.columns;
    double *mixed = vb_doubles(size);
    if (!mixed)
        return NULL;
    for (size_t i = 0; i < size; i++)
        mixed[i] = self->core.gain * eigenvalues[i] * squared_sign(self, i);
    for (size_t i = 0; i < size; i++)
        eigenvalues[self->permutation ? self->permutation[i] : i] = mixed[i];
    free(mixed);
    return vb_identity_new(size * parts);
}

/* U borrows the permutation from A, and T too unless it has the real twin of T. */
static void release_signs(vb_operator *U) {
    free(((vb_sampled *)U)->signs);
}

static void release_signs_and_twin(vb_operator *U) {
    release_signs(U);
    vb_operator_free(((vb_sampled *)U)->core.T);
}

/* The signs times `scale`, each as `parts` doubles. */
static double *scaled_signs(const vb_sampled *self, size_t parts, double scale) {
    double *signs = vb_doubles(self->base.columns * parts);
    for (size_t i = 0; signs && i < self->base.columns; i++)
        for (size_t part = 0; part < parts; part++)
            signs[i * parts + part] =
                scale * (self->signs ? self->signs[i * parts_of(self) + part] : part == 0);
    return signs;
}

/* `eigenvalues` arrives as W. */
static vb_operator *without_rows(const vb_sampled *self, size_t parts, double *eigenvalues) {
    static const vb_operator_methods methods[2] = {
        {vb_sampled_apply, vb_sampled_adjoint, .release = release_signs},
        {vb_sampled_apply, vb_sampled_adjoint, .release = release_signs_and_twin},
    };
    vb_sampled *U = malloc(sizeof *U);
    if (!U)
        return NULL;
    size_t size = self->base.columns;
    bool twin = parts < parts_of(self);
    *U =
        (vb_sampled){{&methods[twin], .rows = size * parts, .columns = size * parts},
                     .core.T = twin ? self->core.real_twin(self->shape, eigenvalues) : self->core.T,
                     .core.with_signs = self->core.with_signs,
                     .permutation = self->permutation};
    double scale = 1 / sqrt(squared_sign(self, 0) * (twin ? 1 : self->core.gain));
    bool has_signs = self->signs || scale != 1;
    U->signs = has_signs ? scaled_signs(self, parts, scale) : NULL;
    if (!U->core.T || (has_signs && !U->signs)) {
        vb_operator_free(&U->base);
        return NULL;
    }
    U->base.work = vb_sampled_work(U);
    double gain = self->core.gain * squared_sign(self, 0);
    for (size_t i = 0; i < size; i++)
        eigenvalues[i] *= gain;
    return &U->base;
}

bool vb_sampled_diagonalise(const vb_operator *A, bool real_x, vb_operator **U,
                            double *eigenvalues) {
    const vb_sampled *self = (const vb_sampled *)A;
    *U = NULL;
    if (!has_eigenvalues(self))
        return true;
    size_t parts = A->is_complex && !real_x ? 2 : 1;
    bool needs_twin = A->is_complex && real_x;
    if (count_rows(self, eigenvalues) || self->core.is_identity)
        *U = already_diagonal(self, parts, eigenvalues);
    else if ((!needs_twin || self->core.real_twin) && signs_are_orthogonal(self, needs_twin))
        *U = without_rows(self, parts, eigenvalues);
    else
        return true;
    if (parts == 2)
        for (size_t i = 2 * A->columns; i-- > 0;)
            eigenvalues[i] = eigenvalues[i / 2];
    return *U != NULL;
}
