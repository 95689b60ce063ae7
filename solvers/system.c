#include "system.h"

#include "operators/combine.h"
#include "vector.h"

#include <cblas.h>
#include <string.h>

bool vb_system_init(vb_system *system, const vb_design *design, size_t signals) {
    const vb_operator *A = design->A, *U = design->eigenbasis;
    *system = (vb_system){
        .design = design,
        .rows = A->rows,
        .columns = design->columns,
        .parts = design->parts,
        .signals = signals,
        .components = design->parts * signals,
        .width = design->parts * design->columns,
        .shape = design->shape,
        .energy = design->energy,
        .A = A,
    };
    system->y = vb_doubles(signals * A->rows + design->row_parts);
    system->scratch = vb_work_new((vb_system_can_store(system) ? signals : 1) * A->columns);
    system->work = vb_work_new(U && U->work > A->work ? U->work : A->work);
    system->scratch_columns = malloc(A->columns * sizeof(size_t));
    return system->y && system->scratch && system->work && system->scratch_columns;
}

void vb_system_free(vb_system *system) {
    vb_operator_free(system->stored);
    free(system->scratch_columns);
    free(system->work);
    free(system->scratch);
    free(system->y);
}

void vb_system_load(vb_system *system, const vb_problem *problem, size_t first, bool rescale) {
    const vb_design *design = system->design;
    size_t rows = problem->A->rows, given = 1 + problem->y_is_complex, parts = design->row_parts;
    size_t stride = given * vb_y_columns(problem), count = system->signals * system->rows;
    for (size_t signal = 0; signal < system->signals; signal++) {
        double *y = system->y + signal * system->rows, sums[2];
        for (size_t i = 0; i < rows; i++)
            for (size_t part = 0; part < parts; part++)
                y[i * parts + part] =
                    part < given ? problem->y[i * stride + (first + signal) * given + part] : 0;
        if (design->intercept)
            vb_remove_constant(rows, parts, y, sums);
    }
    system->y_unit = count == 0 ? 0 : rescale ? cblas_dnrm2(count, system->y, 1) / sqrt(count) : 1;
    for (size_t i = 0; i < count && system->y_unit > 0; i++)
        system->y[i] /= system->y_unit;
    system->noise_unit = system->y_unit * sqrt(parts);
    system->typical_unit = system->y_unit * design->typical_weight;
}

static bool is_plain(const vb_system *system) {
    return system->columns == system->A->columns && !system->design->reordered;
}

/* From planes to the operator's layout, and back. NULL weights count as 1. */
VB_VECTORISED static void spread(const vb_system *system, const double *x, const double *weight,
                                 double *restrict out) {
    const size_t *source = system->design->source;
    size_t columns = system->columns, parts = system->parts;
    if (is_plain(system) && weight) {
        for (size_t n = 0; n < columns; n++)
            out[n] = x[n] * weight[n];
        return;
    }
    if (system->width < system->A->columns)
        vb_fill(out, system->A->columns, 0);
    for (size_t part = 0; part < parts; part++, x += columns)
        for (size_t n = 0; n < columns; n++)
            out[source[n] * parts + part] = weight ? x[n] * weight[n] : x[n];
}

VB_VECTORISED static void collect(const vb_system *system, const double *in, const double *weight,
                                  double *restrict x) {
    const size_t *source = system->design->source;
    size_t columns = system->columns, parts = system->parts;
    if (is_plain(system) && weight) {
        for (size_t n = 0; n < columns; n++)
            x[n] = in[n] * weight[n];
        return;
    }
    for (size_t part = 0; part < parts; part++, x += columns)
        for (size_t n = 0; n < columns; n++)
            x[n] = in[source[n] * parts + part] * (weight ? weight[n] : 1);
}

void vb_system_apply(const vb_system *system, const double *x, double *y) {
    spread(system, x, system->design->weight, system->scratch);
    system->A->methods->apply(system->A, system->scratch, y, system->work);
}

void vb_system_adjoint(const vb_system *system, const double *y, double *x) {
    system->A->methods->adjoint(system->A, y, system->scratch, system->work);
    collect(system, system->scratch, system->design->weight, x);
}

/* One matrix product reads A once, where a product for each signal would wait on memory. */
static bool multiplies_at_once(const vb_system *system) {
    enum { FEWEST_SIGNALS = 6 };
    return system->A->values && !system->A->backend && system->signals >= FEWEST_SIGNALS;
}

static void apply_all(const vb_system *system, const double *x, double *y) {
    const vb_operator *A = system->A;
    if (!multiplies_at_once(system)) {
        for (size_t signal = 0; signal < system->signals; signal++)
            vb_system_apply(system, x + signal * system->width, y + signal * system->rows);
        return;
    }
    for (size_t signal = 0; signal < system->signals; signal++)
        spread(system, x + signal * system->width, system->design->weight,
               system->scratch + signal * A->columns);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, system->signals, A->rows, A->columns, 1,
                system->scratch, A->columns, A->values, A->columns, 0, y, A->rows);
}

void vb_system_adjoint_all(const vb_system *system, const double *y, double *x) {
    const vb_operator *A = system->A;
    if (!multiplies_at_once(system)) {
        for (size_t signal = 0; signal < system->signals; signal++)
            vb_system_adjoint(system, y + signal * system->rows, x + signal * system->width);
        return;
    }
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, system->signals, A->columns, A->rows, 1,
                y, A->rows, A->values, A->columns, 0, system->scratch, A->columns);
    for (size_t signal = 0; signal < system->signals; signal++)
        collect(system, system->scratch + signal * A->columns, system->design->weight,
                x + signal * system->width);
}

void vb_system_to_spectrum(const vb_system *system, const double *x, double *z) {
    const vb_operator *U = system->design->eigenbasis;
    if (!is_plain(system))
        spread(system, x, NULL, system->scratch);
    U->methods->apply(U, is_plain(system) ? x : system->scratch, z, system->work);
}

void vb_system_from_spectrum(const vb_system *system, const double *z, double *x) {
    const vb_operator *U = system->design->eigenbasis;
    U->methods->adjoint(U, z, is_plain(system) ? x : system->scratch, system->work);
    if (!is_plain(system))
        collect(system, system->scratch, NULL, x);
}

void vb_system_residual(const vb_system *system, const double *x, double *residual) {
    size_t count = system->signals * system->rows;
    if (!x) {
        memcpy(residual, system->y, count * sizeof(double));
        return;
    }
    apply_all(system, x, residual);
    for (size_t i = 0; i < count; i++)
        residual[i] = system->y[i] - residual[i];
}

bool vb_system_can_store(const vb_system *system) {
    return system->A->values || vb_fits_stored(system->A->rows, system->A->columns);
}

bool vb_system_store(vb_system *system) {
    if (!system->A->values && (system->stored = vb_operator_stored(system->A)))
        system->A = system->stored;
    return system->A->values != NULL;
}

vb_selection vb_system_select(const vb_system *system, size_t count, const size_t *columns,
                              const double *factors) {
    size_t *restrict from = system->scratch_columns;
    double *restrict weights = system->scratch;
    for (size_t k = 0; k < count; k++) {
        size_t part = columns[k] >= system->columns, n = columns[k] - part * system->columns;
        from[k] = system->design->source[n] * system->parts + part;
        weights[k] = system->design->weight[n] * (factors ? factors[k] : 1);
    }
    bool adjacent = system->parts == 1 && count > 0 && from[count - 1] - from[0] == count - 1;
    return (vb_selection){count, from, weights, adjacent};
}

void vb_system_gather(const vb_system *system, size_t count, const size_t *columns,
                      const double *factors, double *out) {
    vb_cpu.gather(system->A, vb_system_select(system, count, columns, factors), out);
}
