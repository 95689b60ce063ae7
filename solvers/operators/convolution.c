/* y[i] = the sum over j of kernel[j] x[i + (K - 1) / 2 - j] along each axis, where K is the
 * kernel's length and x is zero beyond its edges. */
#include "operators/chunks.h"
#include "operators/fft.h"
#include "operators/lists.h"
#include "operators/transform.h"
#include "vector.h"

#include <string.h>

/* With more non-zero doubles than this in the kernel, the FFT is faster. */
enum { MOST_DIRECT = 64 };

/* A non-zero of the kernel, which adds value * x[i - shift] to y[i]. */
typedef struct {
    ptrdiff_t shift[VB_MOST_AXES];
    double value[2];
} tap;

typedef struct {
    vb_operator base;
    vb_shape shape; /* with all three axes */
    size_t parts, tap_count;
    tap *taps;

    /* Only for the FFT. */
    vb_shape padded;
    vb_fft fft;
    double *response; /* the kernel's spectrum */
} convolution;

/* `sign` is 1 for A, and -1 for its adjoint, which reverses and conjugates the kernel. */
VB_VECTORISED static void add_multiple(const double *value, int sign, size_t parts, size_t count,
                                       const double *restrict in, double *restrict out) {
    double re = value[0], im = sign * value[1];
    if (parts == 1)
        for (size_t i = 0; i < count; i++)
            out[i] += re * in[i];
    else
        for (size_t i = 0; i < 2 * count; i += 2) {
            out[i] += re * in[i] - im * in[i + 1];
            out[i + 1] += re * in[i + 1] + im * in[i];
        }
}

/* The outputs from `start` to `end` of one line along the last axis. */
static void direct_piece(const convolution *self, int sign, size_t line, ptrdiff_t start,
                         ptrdiff_t end, const double *in, double *out) {
    const size_t *length = self->shape.length, parts = self->parts;
    size_t plane = line / length[1], row = line % length[1];
    out += line * length[2] * parts;
    vb_fill(out + start * parts, (end - start) * parts, 0);
    for (const tap *t = self->taps; t < self->taps + self->tap_count; t++) {
        /* An index below zero wraps around, and so fails the same test as one too large. */
        size_t from_plane = plane - sign * t->shift[0], from_row = row - sign * t->shift[1];
        ptrdiff_t shift = sign * t->shift[2], stop = (ptrdiff_t)length[2] + shift;
        ptrdiff_t first = start > shift ? start : shift, last = end < stop ? end : stop;
        if (from_plane >= length[0] || from_row >= length[1] || first >= last)
            continue;
        size_t from = (from_plane * length[1] + from_row) * length[2] + (first - shift);
        add_multiple(t->value, sign, parts, last - first, in + from * parts, out + first * parts);
    }
}

static void direct(const convolution *self, int sign, const double *in, double *out) {
    size_t length = self->shape.length[2], lines = self->base.rows / length;
#pragma omp parallel for collapse(2) if (self->base.rows >= VB_THREADED_SIZE)
    for (size_t line = 0; line < lines; line++)
        for (size_t start = 0; start < length; start += VB_CHUNK)
            direct_piece(self, sign, line, start, vb_fewer(start + VB_CHUNK, length), in, out);
}

/* Copies the corner that holds the signal from one layout to the other. */
static void copy_corner(const convolution *self, const vb_shape *from, const double *in,
                        const vb_shape *to, double *out) {
    const size_t *length = self->shape.length, parts = self->parts;
    for (size_t plane = 0; plane < length[0]; plane++)
        for (size_t row = 0; row < length[1]; row++)
            memcpy(out + (plane * to->length[1] + row) * to->length[2] * parts,
                   in + (plane * from->length[1] + row) * from->length[2] * parts,
                   length[2] * parts * sizeof *in);
}

VB_VECTORISED static void filter(const double *restrict response, int sign, size_t count,
                                 double *restrict spectrum) {
    for (size_t i = 0; i < 2 * count; i += 2) {
        double re = response[i], im = sign * response[i + 1], was = spectrum[i];
        spectrum[i] = re * was - im * spectrum[i + 1];
        spectrum[i + 1] = re * spectrum[i + 1] + im * was;
    }
}

static size_t padded_doubles(const convolution *self) {
    return vb_work_round(vb_grid_size(&self->fft.signal) * self->parts);
}

static void by_fft(const convolution *self, int sign, const double *in, double *out, double *work) {
    double *padded = work + self->fft.work, *spectrum = padded + padded_doubles(self);
    vb_fill(padded, padded_doubles(self), 0);
    copy_corner(self, &self->shape, in, &self->padded, padded);
    vb_fft_forward(&self->fft, padded, spectrum, work);
    filter(self->response, sign, vb_grid_size(&self->fft.spectrum), spectrum);
    vb_fft_backward(&self->fft, spectrum, spectrum, padded, work);
    copy_corner(self, &self->padded, padded, &self->shape, out);
}

static void convolve(const convolution *self, int sign, const double *in, double *out,
                     double *work) {
    if (self->response)
        by_fft(self, sign, in, out, work);
    else
        direct(self, sign, in, out);
}

static void apply(const vb_operator *A, const double *x, double *y, double *work) {
    convolve((const convolution *)A, 1, x, y, work);
}

static void adjoint(const vb_operator *A, const double *y, double *x, double *work) {
    convolve((const convolution *)A, -1, y, x, work);
}

static void release(vb_operator *A) {
    convolution *self = (convolution *)A;
    vb_fft_release(&self->fft);
    free(self->response);
    free(self->taps);
}

static vb_shape with_all_axes(vb_shape shape) {
    vb_shape full = {VB_MOST_AXES, {1, 1, 1}};
    memcpy(full.length + VB_MOST_AXES - shape.rank, shape.length, shape.rank * sizeof(size_t));
    return full;
}

/* Keeps the non-zeros that are near enough to the centre to reach an output. */
static bool find_taps(convolution *self, vb_list kernel, vb_shape kernel_shape) {
    self->taps = malloc(kernel.count * sizeof *self->taps);
    for (size_t j = 0; self->taps && j < kernel.count; j++) {
        tap found = {0};
        memcpy(found.value, kernel.values + j * self->parts, self->parts * sizeof(double));
        bool counts = found.value[0] != 0 || found.value[1] != 0;
        for (size_t axis = VB_MOST_AXES, rest = j; axis-- > 0; rest /= kernel_shape.length[axis]) {
            ptrdiff_t length = kernel_shape.length[axis];
            found.shift[axis] = (ptrdiff_t)rest % length - (length - 1) / 2;
            counts &= (size_t)labs(found.shift[axis]) < self->shape.length[axis];
        }
        if (counts)
            self->taps[self->tap_count++] = found;
    }
    return self->taps;
}

/* The least length of at least `least` that is a power of two times 1, 3, 5, 9 or 15. */
static size_t fast_length(size_t least) {
    const size_t odd_factors[] = {1, 3, 5, 9, 15};
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < sizeof odd_factors / sizeof *odd_factors; i++) {
        size_t length = odd_factors[i];
        while (length < least)
            length *= 2;
        best = vb_fewer(best, length);
    }
    return best;
}

/* Enough zeros follow the signal that nothing wraps around into it. */
static vb_shape padded_shape(const convolution *self) {
    vb_shape padded = {.rank = VB_MOST_AXES};
    for (size_t axis = 0; axis < VB_MOST_AXES; axis++) {
        size_t reach = 0;
        for (size_t t = 0; t < self->tap_count; t++)
            reach = vb_more(reach, labs(self->taps[t].shift[axis]));
        padded.length[axis] = fast_length(self->shape.length[axis] + reach);
    }
    return padded;
}

static void find_response(convolution *self, double *work) {
    double *kernel = work + self->fft.work, gain = sqrt(vb_grid_size(&self->fft.signal));
    const size_t *length = self->padded.length;
    vb_fill(kernel, padded_doubles(self), 0);
    for (const tap *t = self->taps; t < self->taps + self->tap_count; t++) {
        size_t place = 0;
        for (size_t axis = 0; axis < VB_MOST_AXES; axis++)
            place = place * length[axis] + (length[axis] + t->shift[axis]) % length[axis];
        for (size_t part = 0; part < self->parts; part++)
            kernel[place * self->parts + part] = gain * t->value[part];
    }
    vb_fft_forward(&self->fft, kernel, self->response, work);
}

static bool prepare_fft(convolution *self) {
    self->padded = padded_shape(self);
    if (!vb_fft_init(&self->fft, self->padded, self->base.is_complex))
        return false;
    size_t spectrum = 2 * vb_grid_size(&self->fft.spectrum);
    self->base.work = self->fft.work + padded_doubles(self) + spectrum;
    self->response = vb_work_new(spectrum);
    double *work = vb_work_new(self->base.work);
    bool allocated = self->response && work;
    if (allocated)
        find_response(self, work);
    free(work);
    return allocated;
}

static vb_overlap overlap_of(const convolution *self) {
    vb_overlap overlap;
    for (size_t axis = 0; axis < VB_MOST_AXES; axis++) {
        size_t length = overlap.grid[axis] = self->shape.length[axis], before = 0, after = 0;
        for (const tap *t = self->taps; t < self->taps + self->tap_count; t++) {
            size_t *side = t->shift[axis] < 0 ? &before : &after;
            *side = vb_more(*side, labs(t->shift[axis]));
        }
        overlap.reach[axis] = vb_fewer(before + after, length - 1);
    }
    return overlap;
}

static vb_status check_kernel(const vb_transform *transform, vb_error *error) {
    if (!transform->kernel.values)
        return vb_fail(error, VB_INVALID, "A.kernel",
                       "A.kernel is missing; expected an array for convolution");
    if (transform->kernel_shape.rank != transform->shape.rank)
        return vb_fail(error, VB_INVALID, "A.kernel",
                       "A.kernel has %zu axes; expected %zu, as signal.shape has",
                       transform->kernel_shape.rank, transform->shape.rank);
    size_t count;
    if (vb_check_shape(transform->kernel_shape, "A.kernel", &count, error) ||
        vb_check_count(transform->kernel, count, "A.kernel", "as its shape says", error))
        return VB_INVALID;
    return vb_check_finite(transform->kernel, "A.kernel", error);
}

static vb_status make_core(const vb_transform *transform, size_t size, vb_core *core,
                           vb_error *error) {
    static const vb_operator_methods methods = {apply, adjoint, .release = release};
    if (check_kernel(transform, error))
        return VB_INVALID;
    convolution *self = malloc(sizeof *self);
    if (!self)
        return vb_operator_out_of_memory(error);
    bool is_complex = transform->kernel.is_complex;
    *self = (convolution){{&methods, size, size, .is_complex = is_complex},
                          .shape = with_all_axes(transform->shape),
                          .parts = 1 + is_complex};
    core->T = &self->base;
    bool ready = find_taps(self, transform->kernel, with_all_axes(transform->kernel_shape)) &&
                 (self->tap_count * self->parts <= MOST_DIRECT || prepare_fft(self));
    core->overlap = overlap_of(self);
    return ready ? VB_OK : vb_operator_out_of_memory(error);
}

const vb_transform_kind vb_convolution_transform = {"convolution", .make = make_core,
                                                    .has_kernel = true};
