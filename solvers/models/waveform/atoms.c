#include "models/waveform/atoms.h"

#include "operators/combine.h"
#include "posterior/draws.h"
#include "random.h"
#include "vector.h"

#include <cblas.h>
#include <string.h>

enum { ENERGY_PROBES = 16, FEWEST_ROWS_FOR_OFFSET = 8 };
/* Past this many multiplications a sweep, the direct step is too slow even on a stored A. */
static const double MOST_FOR_DIRECT = 1e10;

static const vb_operator *own(vb_design *design, vb_operator *made) {
    return design->owned[design->owned_count++] = made;
}

static bool build_design(vb_atoms *atoms, const vb_system *waveform) {
    vb_design *design = &atoms->design;
    size_t parts = design->parts = waveform->parts, count = design->columns = atoms->frame->atoms;
    const vb_operator *sum = own(design, &atoms->frame->base);
    if (parts > 1)
        sum = own(design, vb_operator_real_form(sum, parts, parts));
    double rows = waveform->rows, width = parts * count;
    bool small = vb_fits_stored(waveform->rows, parts * count) &&
                 rows * width * vb_at_most(rows, width) <= MOST_FOR_DIRECT;
    design->A = own(design, (small ? vb_operator_product : vb_operator_chain)(waveform->A, sum));
    design->source = calloc(count, sizeof *design->source);
    design->weight = vb_doubles(2 * count);
    if (!design->A || !design->source || !design->weight)
        return false;
    design->energy = design->weight + count;
    vb_fill(design->weight, count, waveform->design->typical_weight);
    for (size_t k = 0; k < count; k++)
        design->source[k] = k;
    return true;
}

/* Only rough lengths are needed: they scale the first prior and precondition the solves. */
static bool measure_energies(vb_atoms *atoms) {
    const vb_system *system = &atoms->system;
    double *energy = atoms->design.energy, *response = vb_doubles(system->width);
    if (!response)
        return false;
    if (system->A->values) {
        system->A->methods->column_norms(system->A, response);
        for (size_t k = 0; k < system->columns; k++)
            energy[k] = vb_square(response[k * system->parts] * atoms->design.weight[k]);
    }
    for (size_t probe = 0; !system->A->values && probe < ENERGY_PROBES; probe++) {
        vb_random_signs(probe, system->rows, system->y);
        vb_system_adjoint(system, system->y, response);
        for (size_t k = 0; k < system->columns; k++)
            energy[k] += vb_square(response[k]) / ENERGY_PROBES;
    }
    free(response);
    return true;
}

/* A constant that makes up most of y would swamp the first prior and stiffen every solve. A lesser
 * one is left to the atoms, since A may barely see it. */
static bool take_out_offsets(vb_atoms *atoms, const vb_system *waveform) {
    size_t rows = waveform->rows, length = waveform->columns;
    double *constant = vb_doubles(waveform->width + rows), *seen = constant + waveform->width;
    if (!constant)
        return false;
    memcpy(atoms->system.y, waveform->y, waveform->signals * rows * sizeof(double));
    for (size_t part = 0; part < waveform->parts && rows >= FEWEST_ROWS_FOR_OFFSET; part++) {
        vb_fill(constant, waveform->width, 0);
        vb_fill(constant + part * length, length, 1);
        vb_system_apply(waveform, constant, seen);
        double energy = cblas_ddot(rows, seen, 1, seen, 1);
        for (size_t signal = 0; signal < waveform->signals && energy > 1e-6 * length; signal++) {
            double *y = atoms->system.y + signal * rows;
            double offset = cblas_ddot(rows, seen, 1, y, 1) / energy;
            if (2 * waveform->parts * offset * offset * energy < cblas_ddot(rows, y, 1, y, 1))
                continue;
            cblas_daxpy(rows, -offset, seen, 1, y, 1);
            atoms->offsets[signal * waveform->parts + part] = offset;
        }
    }
    free(constant);
    return true;
}

static bool solve(vb_step *base, const vb_prior *prior, vb_posterior *posterior) {
    vb_step *inner = ((vb_atoms *)base)->inner;
    return inner->solve(inner, prior, posterior);
}

static void release(vb_step *base) {
    vb_atoms *atoms = (vb_atoms *)base;
    vb_step_free(atoms->inner);
    vb_system_free(&atoms->system);
    vb_design_free(&atoms->design);
    free(atoms->offsets);
    free(atoms->work);
}

vb_step *vb_atoms_step(vb_system *system, uint64_t seed) {
    vb_atoms *atoms = malloc(sizeof *atoms);
    if (!atoms)
        return NULL;
    *atoms = (vb_atoms){{solve, release},
                        vb_atom_frame_new(system->columns),
                        .offsets = vb_doubles(system->components)};
    if (atoms->frame && build_design(atoms, system) && atoms->offsets &&
        (atoms->work = vb_work_new(atoms->frame->base.work)) &&
        vb_system_init(&atoms->system, &atoms->design, system->signals) &&
        (atoms->inner = vb_entrywise_step(&atoms->system, seed)) && measure_energies(atoms) &&
        take_out_offsets(atoms, system))
        return &atoms->base;
    vb_step_free(&atoms->base);
    return NULL;
}

void vb_atoms_sum(const vb_atoms *atoms, const double *weights, double *signal) {
    const vb_operator *frame = &atoms->frame->base;
    frame->methods->apply(frame, weights, signal, atoms->work);
}

vb_status vb_atoms_sample_variances(vb_atoms *atoms, const vb_prior *prior, uint64_t seed,
                                    double *variance) {
    size_t length = atoms->frame->length;
    double *error = vb_doubles(length);
    vb_draws draws = {0};
    vb_status status =
        error ? vb_draw_errors(&atoms->system, prior->variance, prior->noise_variance, seed, &draws)
              : VB_NO_MEMORY;
    size_t planes = draws.count * atoms->system.parts;
    vb_fill(variance, length, 0);
    for (size_t plane = 0; plane < planes && status == VB_OK; plane++) {
        vb_atoms_sum(atoms, draws.errors + plane * atoms->frame->atoms, error);
        for (size_t n = 0; n < length; n++)
            variance[n] += vb_square(error[n]) / planes;
    }
    free(draws.errors);
    free(error);
    return status;
}
