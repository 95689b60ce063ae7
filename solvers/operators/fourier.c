/* The orthonormal DFT, and the Hartley transform that takes its place for a real x. */
#include "operators/chunks.h"
#include "operators/fft.h"
#include "operators/transform.h"
#include "vector.h"

typedef struct {
    vb_operator base;
    vb_fft fft;
} fourier;

static void apply(const vb_operator *A, const double *x, double *y, double *work) {
    vb_fft_forward(&((const fourier *)A)->fft, x, y, work);
}

static void adjoint(const vb_operator *A, const double *y, double *x, double *work) {
    vb_fft_backward(&((const fourier *)A)->fft, y, x, x, work);
}

static void release(vb_operator *A) {
    vb_fft_release(&((fourier *)A)->fft);
}

static size_t negated(size_t frequency, size_t length) {
    return frequency ? length - frequency : 0;
}

/* The line along the last axis whose other frequencies are the negatives of this one's. */
static size_t opposite_line(const vb_grid *grid, size_t line) {
    size_t across = grid->length[1];
    return negated(line / across, grid->length[0]) * across + negated(line % across, across);
}

/* Re - Im at each frequency. The half that a real FFT leaves out is the conjugate of the other. */
VB_VECTORISED static void unfold(const double *restrict half, size_t length, double *line,
                                 double *opposite) {
    for (size_t k = 0; k <= length / 2; k++)
        line[k] = half[2 * k] - half[2 * k + 1];
    for (size_t k = 1; k < (length + 1) / 2; k++)
        opposite[length - k] = half[2 * k] + half[2 * k + 1];
}

/* It is symmetric, and its own inverse. */
static void hartley(const vb_operator *A, const double *in, double *out, double *work) {
    const vb_fft *fft = &((const fourier *)A)->fft;
    double *spectrum = work + fft->work;
    vb_fft_forward(fft, in, spectrum, work);
    size_t length = fft->signal.length[VB_LAST_AXIS], lines = A->rows / length;
#pragma omp parallel for if (A->rows >= VB_THREADED_SIZE)
    for (size_t line = 0; line < lines; line++)
        unfold(spectrum + line * fft->spectrum.stride[1], length, out + line * length,
               out + opposite_line(&fft->signal, line) * length);
}

static vb_operator *make(vb_shape shape, bool is_complex) {
    static const vb_operator_methods methods[2] = {
        {hartley, hartley, .release = release},
        {apply, adjoint, .release = release},
    };
    fourier *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    bool planned = vb_fft_init(&self->fft, shape, is_complex);
    size_t size = vb_grid_size(&self->fft.signal);
    size_t work = self->fft.work + (is_complex ? 0 : 2 * vb_grid_size(&self->fft.spectrum));
    self->base = (vb_operator){&methods[is_complex], size, size, is_complex, .work = work};
    if (planned)
        return &self->base;
    vb_operator_free(&self->base);
    return NULL;
}

/* For a real x, a sample at one frequency says as much about its negative. */
static vb_operator *real_twin(vb_shape shape, double *weights) {
    vb_grid grid = vb_grid_of(shape, 1);
    size_t length = grid.length[VB_LAST_AXIS], lines = grid.length[0] * grid.length[1];
    for (size_t line = 0; line < lines; line++) {
        double *here = weights + line * length;
        double *opposite = weights + opposite_line(&grid, line) * length;
        for (size_t k = 0; k <= length / 2; k++) {
            double *other = opposite + negated(k, length);
            here[k] = *other = (here[k] + *other) / 2;
        }
    }
    return make(shape, false);
}

static vb_status make_core(const vb_transform *transform, size_t size, vb_core *core,
                           vb_error *error) {
    (void)size, (void)error;
    *core = (vb_core){make(transform->shape, true), .gain = 1, .real_twin = real_twin};
    return VB_OK;
}

const vb_transform_kind vb_fourier_transform = {"fourier", .make = make_core};
