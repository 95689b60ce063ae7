/* The Walsh-Hadamard transform in Sylvester's order. The matrix is symmetric. */
#include "operators/chunks.h"
#include "operators/lists.h"
#include "operators/transform.h"
#include "vector.h"

#include <string.h>

/* In doubles: a vector, a block for the first-level cache, and one for the second. The stages
 * that span several large blocks work on a strip of each at a time. */
enum { LANES = 8, SMALL_BLOCK = 2048, LARGE_BLOCK = 32768, STRIP = 2048 };

enum { SYLVESTER, SEQUENCY };
enum { ORTHONORMAL, PLUS_MINUS, ZERO_ONE };

typedef struct {
    vb_operator base;
    double scale;
    bool is_zero_one;
} hadamard;

static inline void butterfly(double *a, double *b) {
    double sum = *a + *b;
    *b = *a - *b;
    *a = sum;
}

static inline void one_stage(double *restrict a, double *restrict b) {
    for (size_t i = 0; i < LANES; i++)
        butterfly(a + i, b + i);
}

static inline void two_stages(double *restrict a, double *restrict b, double *restrict c,
                              double *restrict d) {
#pragma omp simd
    for (size_t i = 0; i < LANES; i++) {
        double sum = a[i] + b[i], difference = a[i] - b[i];
        double far_sum = c[i] + d[i], far_difference = c[i] - d[i];
        a[i] = sum + far_sum;
        b[i] = difference + far_difference;
        c[i] = sum - far_sum;
        d[i] = difference - far_difference;
    }
}

/* Joins transforms of length `done` into one of `size`, in the first `width` places of each. */
VB_VECTORISED static void join(double *x, size_t done, size_t size, size_t width) {
    size_t span = done;
    for (; 4 * span <= size; span *= 4)
        for (size_t start = 0; start < size; start += 4 * span)
            for (size_t row = start; row < start + span; row += done)
                for (double *at = x + row; at < x + row + width; at += LANES)
                    two_stages(at, at + span, at + 2 * span, at + 3 * span);
    if (span < size)
        for (size_t row = 0; row < span; row += done)
            for (double *at = x + row; at < x + row + width; at += LANES)
                one_stage(at, at + span);
}

/* Transforms each LANES values by themselves. */
VB_VECTORISED static void first_stages(const double *restrict in, double *restrict out, size_t size,
                                       double scale) {
    for (size_t start = 0; start < size; start += LANES) {
        double x[LANES];
        for (size_t i = 0; i < LANES; i++)
            x[i] = scale * in[start + i];
        for (size_t i = 0; i < LANES; i += 2)
            butterfly(x + i, x + i + 1);
        for (size_t i = 0; i < LANES; i += 4) {
            butterfly(x + i, x + i + 2);
            butterfly(x + i + 1, x + i + 3);
        }
        for (size_t i = 0; i < LANES / 2; i++) {
            out[start + i] = x[i] + x[i + 4];
            out[start + i + 4] = x[i] - x[i + 4];
        }
    }
}

VB_VECTORISED static void multiply(const double *in, const double *signs, size_t size,
                                   double *out) {
#pragma omp simd
    for (size_t i = 0; i < size; i++)
        out[i] = signs[i] * in[i];
}

/* `signs` may be NULL. */
static void transform_block(const double *in, const double *signs, double *out, size_t size,
                            double scale) {
    _Alignas(64) double mixed[SMALL_BLOCK];
    size_t small = vb_fewer(size, SMALL_BLOCK);
    for (size_t start = 0; start < size; start += small) {
        if (signs)
            multiply(in + start, signs + start, small, mixed);
        first_stages(signs ? mixed : in + start, out + start, small, scale);
        join(out + start, LANES, small, LANES);
    }
    join(out, small, size, small);
}

/* A small matrix is a corner of a larger one. */
static void transform_few(const double *in, const double *signs, double *out, size_t size,
                          double scale) {
    double padded[LANES] = {0}, result[LANES];
    for (size_t i = 0; i < size; i++)
        padded[i] = signs ? signs[i] * in[i] : in[i];
    first_stages(padded, result, LANES, scale);
    memcpy(out, result, size * sizeof *out);
}

/* out = after * H (before * in), where NULL counts as ones. Each goes on while the values are in
 * the cache. */
static void transform(const hadamard *self, const double *before, const double *after,
                      const double *in, double *out) {
    size_t size = self->base.rows, large = vb_fewer(size, LARGE_BLOCK),
           strip = size > large ? STRIP : size;
#pragma omp parallel if (size >= VB_THREADED_SIZE)
    {
#pragma omp for
        for (size_t start = 0; start < size; start += large)
            (size < LANES ? transform_few : transform_block)(
                in + start, before ? before + start : NULL, out + start, large, self->scale);
#pragma omp for nowait
        for (size_t start = 0; start < large; start += strip) {
            join(out + start, large, size, strip);
            for (size_t at = start; after && at < size; at += large)
                multiply(out + at, after + at, strip, out + at);
        }
    }
}

static void with_signs(const vb_operator *A, const double *signs, bool adjoint, const double *in,
                       double *out) {
    transform((const hadamard *)A, adjoint ? NULL : signs, adjoint ? signs : NULL, in, out);
}

static void product(const vb_operator *A, const double *in, double *out, double *work) {
    (void)work;
    const hadamard *self = (const hadamard *)A;
    transform(self, NULL, NULL, in, out);
    if (self->is_zero_one) {
        /* The matrix is (H + 1) / 2, and the first row of H is all ones. */
        double half_sum = out[0];
        for (size_t i = 0; i < A->rows; i++)
            out[i] += half_sum;
    }
}

/* Along an axis, the row with k changes of sign is at the Gray code of k, read backwards. */
static size_t sequency_place(const vb_shape *shape, size_t row) {
    size_t place = 0, shift = 0;
    for (size_t axis = shape->rank; axis-- > 0;) {
        size_t bits = __builtin_ctzl(shape->length[axis]);
        size_t changes = (row >> shift) & (shape->length[axis] - 1), gray = changes ^ changes >> 1;
        for (size_t bit = 0; bit < bits; bit++)
            place |= (gray >> bit & 1) << (shift + bits - 1 - bit);
        shift += bits;
    }
    return place;
}

static vb_status make_core(const vb_transform *transform, size_t size, vb_core *core,
                           vb_error *error) {
    static const vb_operator_methods methods = {.apply = product, .adjoint = product};
    static const char *const orders[] = {"sylvester", "sequency", NULL};
    static const char *const kinds[] = {"orthonormal", "plus-minus", "zero-one", NULL};
    size_t order = SYLVESTER, values = ORTHONORMAL;
    if ((transform->order && vb_read_choice(transform->order, orders, "A.order", &order, error)) ||
        (transform->values && vb_read_choice(transform->values, kinds, "A.values", &values, error)))
        return VB_INVALID;
    if (size & (size - 1))
        return vb_fail(error, VB_INVALID, "signal.shape",
                       "signal.shape gives %zu entries; expected a power of two for hadamard",
                       size);

    const double scales[] = {[ORTHONORMAL] = 1 / sqrt(size), [PLUS_MINUS] = 1, [ZERO_ONE] = 0.5};
    const double gains[] = {[ORTHONORMAL] = 1, [PLUS_MINUS] = size, [ZERO_ONE] = 0};
    hadamard *self = malloc(sizeof *self);
    if (self)
        *self = (hadamard){
            {&methods, .rows = size, .columns = size}, scales[values], values == ZERO_ONE};
    *core = (vb_core){(vb_operator *)self, gains[values],
                      .with_signs = values == ZERO_ONE ? NULL : with_signs,
                      .place_of = order == SEQUENCY ? sequency_place : NULL};
    return VB_OK;
}

const vb_transform_kind vb_hadamard_transform = {"hadamard", .make = make_core,
                                                 .has_patterns = true};
