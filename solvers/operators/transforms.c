/* The table of transforms, and the making of an operator from its description. */
#include "operators/lists.h"
#include "operators/sampled.h"
#include "vector.h"

#include <string.h>

#define EACH_TRANSFORM(ROW) ROW(identity) ROW(hadamard) ROW(dct) ROW(fourier) ROW(convolution)

#define DECLARE(name) extern const vb_transform_kind vb_##name##_transform;
#define ADDRESS(name) &vb_##name##_transform,
EACH_TRANSFORM(DECLARE)
static const vb_transform_kind *const kinds[] = {EACH_TRANSFORM(ADDRESS)};

enum { KIND_COUNT = sizeof kinds / sizeof(const vb_transform_kind *) };

const char *vb_transform_name(size_t index) {
    return index < KIND_COUNT ? kinds[index]->name : NULL;
}

bool vb_transform_takes(size_t index, const char *key) {
    if (index >= KIND_COUNT)
        return false;
    if (strcmp(key, "order") == 0 || strcmp(key, "values") == 0)
        return kinds[index]->has_patterns;
    return strcmp(key, "kernel") != 0 || kinds[index]->has_kernel;
}

static vb_status find_kind(const vb_transform *transform, size_t *index, vb_error *error) {
    const char *names[KIND_COUNT + 1];
    for (size_t i = 0; i <= KIND_COUNT; i++)
        names[i] = vb_transform_name(i);
    if (vb_read_choice(transform->name ? transform->name : "", names, "A.operator", index, error))
        return VB_INVALID;
    const vb_transform_kind *kind = kinds[*index];
    const char *stray = transform->order && !kind->has_patterns         ? "A.order"
                        : transform->values && !kind->has_patterns      ? "A.values"
                        : transform->kernel.values && !kind->has_kernel ? "A.kernel"
                                                                        : NULL;
    if (stray)
        return vb_fail(error, VB_INVALID, stray, "%s is given; expected none for %s", stray,
                       kind->name);
    return VB_OK;
}

static vb_status read_permutation(vb_sampled *self, vb_list list, vb_error *error) {
    const char *field = "A.permutation";
    size_t size = self->base.columns;
    if (!list.values)
        return VB_OK;
    if (vb_check_count(list, size, field, "one for each entry of x", error))
        return VB_INVALID;
    vb_status status = vb_read_indices(list, size, field, &self->permutation, error);
    if (status)
        return status;
    bool *seen = calloc(size, sizeof *seen);
    if (!seen)
        return vb_operator_out_of_memory(error);
    size_t i = 0;
    while (i < size && !seen[self->permutation[i]])
        seen[self->permutation[i++]] = true;
    free(seen);
    if (i < size)
        return vb_fail(error, VB_INVALID, field, "%s[%zu] is %u again; expected each index once",
                       field, i, self->permutation[i]);
    return VB_OK;
}

static vb_status read_rows(vb_sampled *self, vb_list list, vb_error *error) {
    if (!list.values)
        return VB_OK;
    if (list.count == 0)
        return vb_fail(error, VB_INVALID, "A.rows", "A.rows is empty; expected at least one row");
    self->base.rows = list.count;
    return vb_read_indices(list, self->base.columns, "A.rows", &self->rows, error);
}

static vb_status check_signs(vb_list list, size_t size, vb_error *error) {
    if (!list.values)
        return VB_OK;
    if (vb_check_count(list, size, "A.signs", "one for each entry of x", error))
        return VB_INVALID;
    return vb_check_finite(list, "A.signs", error);
}

/* The signs and T become complex if either is. False when out of memory. */
static bool take_signs(vb_sampled *self, vb_list list) {
    if (!list.values)
        return true;
    if (list.is_complex && !self->core.T->is_complex)
        self->core.T = vb_complex_of(self->core.T);
    if (!self->core.T)
        return false;
    size_t parts = 1 + self->core.T->is_complex, given = 1 + list.is_complex;
    self->signs = vb_doubles(list.count * parts);
    for (size_t i = 0; self->signs && i < list.count; i++)
        for (size_t part = 0; part < given; part++)
            self->signs[i * parts + part] = list.values[i * given + part];
    return self->signs;
}

/* Another order of the rows of T is only another list of rows. False when out of memory. */
static bool reorder_rows(vb_sampled *self) {
    if (!self->core.place_of)
        return true;
    uint32_t *given = self->rows;
    if (!given)
        self->rows = malloc(self->base.rows * sizeof *self->rows);
    for (size_t i = 0; self->rows && i < self->base.rows; i++)
        self->rows[i] = self->core.place_of(&self->shape, given ? given[i] : i);
    return self->rows;
}

static vb_status build(vb_sampled *self, const vb_transform_kind *kind,
                       const vb_transform *transform, vb_error *error) {
    vb_status status = check_signs(transform->signs, self->base.columns, error);
    if (!status)
        status = read_permutation(self, transform->permutation, error);
    if (!status)
        status = read_rows(self, transform->rows, error);
    if (!status)
        status = kind->make(transform, self->base.columns, &self->core, error);
    if (status)
        return status;
    if (!self->core.T || !take_signs(self, transform->signs) || !reorder_rows(self))
        return vb_operator_out_of_memory(error);
    self->base.is_complex = self->core.T->is_complex;
    self->base.work = vb_sampled_work(self);
    if (!self->permutation)
        self->base.overlap = self->core.overlap;
    return VB_OK;
}

static void release(vb_operator *A) {
    vb_sampled *self = (vb_sampled *)A;
    vb_operator_free(self->core.T);
    free(self->permutation);
    free(self->rows);
    free(self->signs);
}

vb_status vb_operator_transform(const vb_transform *transform, vb_operator **A, vb_error *error) {
    static const vb_operator_methods methods = {vb_sampled_apply, vb_sampled_adjoint,
                                                .diagonalise = vb_sampled_diagonalise,
                                                .release = release};
    *A = NULL;
    size_t kind, size;
    if (find_kind(transform, &kind, error) ||
        vb_check_shape(transform->shape, "signal.shape", &size, error))
        return VB_INVALID;
    vb_sampled *self = malloc(sizeof *self);
    if (!self)
        return vb_operator_out_of_memory(error);
    *self = (vb_sampled){{&methods, .rows = size, .columns = size}, .shape = transform->shape};
    vb_status status = build(self, kinds[kind], transform, error);
    if (status)
        vb_operator_free(&self->base);
    else
        *A = &self->base;
    return status;
}
