/* The orthonormal DCT-II by Makhoul's method: the real FFT of the even samples followed by the odd
 * ones reversed, then a rotation of each frequency. Unlike FFTW's own DCT, it is vectorised. */
#include "operators/fft.h"
#include "operators/transform.h"
#include "vector.h"

typedef struct {
    vb_line_plans plans;
    double *cosines, *sines; /* of pi k / (2 length), for k up to length / 2 */
} dct_axis;

typedef struct {
    vb_operator base;
    vb_grid grid;
    dct_axis axes[VB_MOST_AXES];
} dct;

/* Both directions leave out a factor of sqrt(2 / length). */
VB_VECTORISED static void forward_line(const void *context, size_t length, double *restrict in,
                                       double *restrict out) {
    const dct_axis *axis = context;
    const double *cosines = axis->cosines, *sines = axis->sines;
    size_t half = length / 2;
    out[half] = in[length - 1]; /* stays if the length is odd */
#pragma omp simd
    for (size_t i = 0; i < half; i++) {
        out[i] = in[2 * i];
        out[length - 1 - i] = in[2 * i + 1];
    }
    fftw_execute_dft_r2c(axis->plans.forward, out, (fftw_complex *)in);
    out[0] = M_SQRT1_2 * in[0];
    out[half] = M_SQRT1_2 * in[2 * half]; /* stays if the length is even */
#pragma omp simd
    for (size_t k = 1; k < length - half; k++) {
        out[k] = cosines[k] * in[2 * k] + sines[k] * in[2 * k + 1];
        out[length - k] = sines[k] * in[2 * k] - cosines[k] * in[2 * k + 1];
    }
}

VB_VECTORISED static void inverse_line(const void *context, size_t length, double *restrict in,
                                       double *restrict out) {
    const dct_axis *axis = context;
    const double *cosines = axis->cosines, *sines = axis->sines;
    size_t half = length / 2;
    out[0] = M_SQRT1_2 * in[0];
    out[1] = 0;
#pragma omp simd
    for (size_t k = 1; k <= half; k++) {
        out[2 * k] = (cosines[k] * in[k] + sines[k] * in[length - k]) / 2;
        out[2 * k + 1] = (sines[k] * in[k] - cosines[k] * in[length - k]) / 2;
    }
    fftw_execute_dft_c2r(axis->plans.backward, (fftw_complex *)out, in);
    out[length - 1] = in[half]; /* stays if the length is odd */
#pragma omp simd
    for (size_t i = 0; i < half; i++) {
        out[2 * i] = in[i];
        out[2 * i + 1] = in[length - 1 - i];
    }
}

static void along_every_axis(const dct *self, vb_line_function *line, const double *in, double *out,
                             double *work) {
    out[0] = in[0]; /* the whole transform of a single value */
    for (size_t axis = VB_MOST_AXES; axis-- > 0 && self->grid.length[axis] > 1; in = out) {
        double scale = sqrt(2.0 / self->grid.length[axis]);
        vb_pass pass = {&self->grid, &self->grid, axis, line, &self->axes[axis], scale};
        vb_run_pass(&pass, in, out, work);
    }
}

static void forward(const vb_operator *A, const double *in, double *out, double *work) {
    along_every_axis((const dct *)A, forward_line, in, out, work);
}

static void backward(const vb_operator *A, const double *in, double *out, double *work) {
    along_every_axis((const dct *)A, inverse_line, in, out, work);
}

static void release(vb_operator *A) {
    dct *self = (dct *)A;
    for (size_t axis = 0; axis < VB_MOST_AXES; axis++) {
        vb_line_plans_release(&self->axes[axis].plans);
        free(self->axes[axis].cosines);
    }
}

static bool prepare_axis(dct_axis *axis, size_t length) {
    size_t count = length / 2 + 1;
    axis->cosines = vb_doubles(2 * count);
    if (!axis->cosines)
        return false;
    axis->sines = axis->cosines + count;
    for (size_t k = 0; k < count; k++)
        sincos(M_PI_2 * k / length, &axis->sines[k], &axis->cosines[k]);
    return vb_line_plans_init(&axis->plans, length, false);
}

vb_operator *vb_dct_new(vb_shape shape, bool inverse) {
    static const vb_operator_methods methods[2] = {
        {forward, backward, .release = release},
        {backward, forward, .release = release},
    };
    dct *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    vb_grid grid = vb_grid_of(shape, 1);
    size_t size = vb_grid_size(&grid);
    *self = (dct){{&methods[inverse], size, size, .work = vb_pass_work(&grid)}, .grid = grid};
    for (size_t axis = 0; axis < VB_MOST_AXES; axis++) {
        if (grid.length[axis] > 1 && !prepare_axis(&self->axes[axis], grid.length[axis])) {
            vb_operator_free(&self->base);
            return NULL;
        }
    }
    return &self->base;
}

static vb_status make_core(const vb_transform *transform, size_t size, vb_core *core,
                           vb_error *error) {
    (void)size, (void)error;
    *core = (vb_core){vb_dct_new(transform->shape, false), .gain = 1};
    return VB_OK;
}

const vb_transform_kind vb_dct_transform = {"dct", .make = make_core};
