#include "design.h"
#include "models/auto/sampler.h"
#include "models/model.h"
#include "posterior/band.h"
#include "posterior/spectral.h"
#include "vbrecon/runtime.h"
#include "vector.h"

#include <omp.h>

/* A stored copy of an operator, and the direct step's matrices and the sampler's. */
static double matrix_doubles(double rows, double width, bool given_dense, bool may_sample) {
    if (!given_dense && !vb_fits_stored(rows, width))
        return 0;
    double sampler = may_sample ? vb_sampler_doubles(rows, width) : 0;
    double packed = vb_at_most(rows * width, 0x1p22); /* by BLAS, for its products */
    return (given_dense ? 0 : rows * width) + packed + vb_direct_doubles(rows, width) + sampler;
}

double vb_memory_estimate(const vb_problem *problem, const vb_settings *settings) {
    const vb_model *model = vb_model_for(problem, settings);
    vb_design outline = vb_design_outline(problem, settings);
    double rows = problem->A->rows * outline.row_parts, columns = vb_y_columns(problem);
    double width = outline.parts * vb_at_least(outline.unknowns, problem->A->columns);
    bool dense = problem->A->values, joint = vb_setting(settings, &vb_joint);
    bool synthesised = vb_setting(settings, &vb_basis) > 0 || problem->dictionary;
    size_t kind = model->whole_signal ? vb_setting(settings, &vb_kind) : VB_KIND_SPARSE;

    /* Measured: the vectors of a fit, for each value of x and y. Posterior draws take most. */
    static const double vectors[] = {
        [VB_KIND_SPARSE] = 45, [VB_KIND_WAVEFORM] = 420, [VB_KIND_IMAGE] = 45};
    double draws = !synthesised ? 0 : dense || vb_fits_stored(rows, width) ? 160 : 100;
    double fit = (vectors[kind] + draws) * (rows + width) * (joint ? columns : 1);
    double matrices = kind == VB_KIND_SPARSE ? matrix_doubles(rows, width, dense, model == &vb_auto)
                      : kind == VB_KIND_WAVEFORM ? matrix_doubles(rows, 5 * width, false, false)
                                                 : 0;
    if (model == &vb_auto)
        matrices += vb_band_size(outline.overlap, outline.parts);
    if (model->needs_columns && vb_setting(settings, &vb_schedule) == VB_SCHEDULE_PAPER)
        matrices += 3 * width * width;
    double threads = joint || columns == 1 ? 1 : vb_at_most(columns, omp_get_num_procs());
    double batch = dense && !joint ? vb_at_most(columns, VB_BATCH) : 1;
    double copies = (outline.row_parts > 1) + outline.intercept + synthesised + (batch > 1 ? 3 : 0);
    double result = columns * (5 * width + rows);
    return sizeof(double) *
           (threads * (batch * fit + matrices) + (dense ? copies * rows * width : 0) + result);
}
