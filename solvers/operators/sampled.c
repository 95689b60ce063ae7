#include "operators/sampled.h"

#include "operators/chunks.h"
#include "vector.h"

/* One side of T: value i there is factors[i] times value index[i] of the caller's vector. */
typedef struct {
    size_t count, parts;
    const uint32_t *index; /* NULL for i itself */
    const double *factors; /* NULL for 1 */
} selection;

/* `sign` is -1 to conjugate the factor. */
static inline void move_value(const double *factors, size_t i, double sign, size_t parts,
                              const double *restrict from, double *restrict to) {
    if (!factors) {
        for (size_t part = 0; part < parts; part++)
            to[part] = from[part];
    } else if (parts == 1) {
        *to = factors[i] * *from;
    } else {
        double re = factors[2 * i], im = sign * factors[2 * i + 1];
        to[0] = re * from[0] - im * from[1];
        to[1] = re * from[1] + im * from[0];
    }
}

static inline void move_values(selection chosen, size_t parts, bool back, size_t start, size_t end,
                               const double *restrict in, double *restrict out) {
    if (!chosen.index)
        for (size_t i = start; i < end; i++)
            move_value(chosen.factors, i, back ? -1 : 1, parts, in + i * parts, out + i * parts);
    else if (back)
        for (size_t i = start; i < end; i++)
            move_value(chosen.factors, i, -1, parts, in + i * parts, out + chosen.index[i] * parts);
    else
        for (size_t i = start; i < end; i++)
            move_value(chosen.factors, i, 1, parts, in + chosen.index[i] * parts, out + i * parts);
}

VB_VECTORISED static void move_chunk(selection chosen, bool back, size_t start, const double *in,
                                     double *out) {
    size_t end = vb_fewer(start + VB_CHUNK, chosen.count);
    if (chosen.parts == 1)
        move_values(chosen, 1, back, start, end, in, out);
    else
        move_values(chosen, 2, back, start, end, in, out);
}

/* Selects from `in`. With `back` it is the adjoint, for an index that is a permutation. */
static void move(selection chosen, bool back, const double *in, double *out) {
#pragma omp parallel for if (chosen.count >= VB_THREADED_SIZE)
    for (size_t start = 0; start < chosen.count; start += VB_CHUNK)
        move_chunk(chosen, back, start, in, out);
}

/* The adjoint of selecting rows. They may repeat, so one thread adds them up. */
static void spread(selection rows, size_t size, const double *restrict in, double *restrict out) {
    vb_fill(out, size * rows.parts, 0);
    for (size_t i = 0; i < rows.count; i++) {
        double *to = out + rows.index[i] * rows.parts;
        to[0] += in[i * rows.parts];
        if (rows.parts == 2)
            to[1] += in[2 * i + 1];
    }
}

static selection mixing(const vb_sampled *self) {
    const vb_operator *T = self->core.T;
    return (selection){T->rows, 1 + T->is_complex, self->permutation, self->signs};
}

static selection sampling(const vb_sampled *self) {
    return (selection){self->base.rows, 1 + self->core.T->is_complex, self->rows, NULL};
}

static bool core_takes_signs(const vb_sampled *self) {
    return self->core.with_signs && self->signs && !self->permutation && !self->core.T->is_complex;
}

static bool mixes(const vb_sampled *self) {
    return (self->permutation || self->signs) && !core_takes_signs(self);
}

static void transform(const vb_sampled *self, bool back, const double *in, double *out,
                      double *work) {
    const vb_operator *T = self->core.T;
    if (core_takes_signs(self))
        self->core.with_signs(T, self->signs, back, in, out);
    else
        (back ? T->methods->adjoint : T->methods->apply)(T, in, out, work);
}

static size_t vector_room(const vb_sampled *self) {
    return vb_work_round(self->core.T->rows * (1 + self->core.T->is_complex));
}

size_t vb_sampled_work(const vb_sampled *self) {
    return (mixes(self) + (self->rows != NULL)) * vector_room(self) + self->core.T->work;
}

void vb_sampled_apply(const vb_operator *A, const double *x, double *y, double *work) {
    const vb_sampled *self = (const vb_sampled *)A;
    if (mixes(self)) {
        double *mixed = vb_carve(&work, vector_room(self));
        move(mixing(self), false, x, mixed);
        x = mixed;
    }
    double *full = self->rows ? vb_carve(&work, vector_room(self)) : y;
    transform(self, false, x, full, work);
    if (self->rows)
        move(sampling(self), false, full, y);
}

void vb_sampled_adjoint(const vb_operator *A, const double *y, double *x, double *work) {
    const vb_sampled *self = (const vb_sampled *)A;
    if (self->rows) {
        double *full = vb_carve(&work, vector_room(self));
        spread(sampling(self), self->core.T->rows, y, full);
        y = full;
    }
    double *mixed = mixes(self) ? vb_carve(&work, vector_room(self)) : x;
    transform(self, true, y, mixed, work);
    if (mixes(self))
        move(mixing(self), true, mixed, x);
}
