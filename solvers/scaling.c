#include "scaling.h"

#include "random.h"
#include "ties.h"
#include "vector.h"

#include <cblas.h>

static const double ROUNDING = 1e-10; /* of a computed column, beside the longest */

/* The root mean square length of a column, from the eigenvalues or from random probes. NAN when
 * out of memory. */
static double estimate_typical_norm(const vb_design *design, double *scratch) {
    enum { PROBES = 4 };
    const vb_operator *A = design->A;
    if (design->eigenbasis)
        return sqrt(cblas_dasum(A->columns, design->eigenvalues, 1) / A->columns);
    double *probe = vb_doubles(A->rows), norm = 0;
    if (!probe)
        return NAN;
    for (size_t k = 0; k < PROBES && !isnan(norm); k++) {
        vb_random_signs(k, A->rows, probe);
        bool done = vb_operator_adjoint(A, probe, scratch) == VB_OK;
        norm = done ? hypot(norm, cblas_dnrm2(A->columns, scratch, 1)) : NAN;
    }
    free(probe);
    return norm / sqrt(PROBES * A->columns);
}

/* Zeroes the length of each column that random vectors miss. Their entries are not mere signs,
 * which could cancel. False when out of memory. */
static bool find_empty_columns(const vb_design *design, double *norms) {
    enum { PROBES = 2 };
    const vb_operator *A = design->A;
    double *probe = vb_doubles(A->rows + PROBES * A->columns);
    if (!probe)
        return false;
    double *seen = probe + A->rows;
    bool done = true;
    for (size_t k = 0; k < PROBES && done; k++) {
        for (size_t i = 0; i < A->rows; i++)
            probe[i] = vb_random_signed(k, i);
        done = vb_operator_adjoint(A, probe, seen + k * A->columns) == VB_OK;
    }
    for (size_t n = 0, at = 0; n < design->unknowns; n++, at += design->parts)
        if (fabs(seen[at]) + fabs(seen[A->columns + at]) <= ROUNDING * norms[n])
            norms[n] = 0;
    free(probe);
    return done;
}

/* For an operator that cannot give its columns' lengths. The user's own A may know them, but for
 * the intercept; otherwise those that are not empty are taken to be alike. */
static double estimate_norms(const vb_design *design, vb_scaling scaling, double *norms) {
    size_t count = design->unknowns, kept = 0;
    bool known = scaling.each_column && scaling.given->methods->column_norms;
    double typical = estimate_typical_norm(design, norms);
    if (known)
        scaling.given->methods->column_norms(scaling.given, norms);
    else
        vb_fill(norms, count, typical);
    if (scaling.each_column && !find_empty_columns(design, norms))
        return NAN;
    for (size_t n = 0; n < count; n++)
        kept += norms[n] > 0;
    if (!known && kept > 0)
        cblas_dscal(count, sqrt((double)count / kept), norms, 1);
    return typical;
}

/* Gives a length for each unknown, and their root mean square or NAN. */
static double measure_norms(const vb_design *design, vb_scaling scaling, double *norms) {
    const vb_operator *A = design->A;
    size_t count = design->unknowns;
    if (!A->methods->column_norms)
        return estimate_norms(design, scaling, norms);
    A->methods->column_norms(A, norms);
    double least = scaling.exact_zeros ? 0 : ROUNDING * norms[cblas_idamax(A->columns, norms, 1)];
    for (size_t n = 0; n < count; n++) /* the parts of an entry have columns of one length */
        norms[n] = norms[n * design->parts] > least ? norms[n * design->parts] : 0;
    return cblas_dnrm2(count, norms, 1) / sqrt(count);
}

/* origin[n].column comes in as the first unknown that n is tied to. */
static void choose_columns(vb_design *design, vb_scaling scaling, const double *norms,
                           double typical_norm) {
    double log_sum = 0;
    for (size_t n = 0; n < design->unknowns; n++) {
        vb_origin *origin = &design->origin[n];
        double weight = !scaling.rescale ? 1 : 1 / (scaling.each_column ? norms[n] : typical_norm);
        origin->weight *= weight;
        if (scaling.drop_empty ? norms[n] == 0 : scaling.rescale && typical_norm == 0) {
            origin->column = VB_UNMEASURED;
        } else if (origin->column != n) {
            origin->column = design->origin[origin->column].column;
        } else {
            size_t column = origin->column = design->columns++;
            design->source[column] = n;
            design->weight[column] = weight;
            design->energy[column] = vb_square(norms[n] * weight);
            log_sum +=
                column > 0 && weight == design->weight[0] ? 0 : log(weight / design->weight[0]);
        }
    }
    design->typical_weight =
        design->columns ? design->weight[0] * exp(log_sum / design->columns) : 1;
}

/* The eigenbasis holds only while every column is kept, with one weight. */
static void weigh_eigenvalues(vb_design *design) {
    bool holds = design->columns == design->unknowns;
    for (size_t n = 1; holds && n < design->columns; n++)
        holds = fabs(design->weight[n] / design->weight[0] - 1) < 1e-12;
    if (holds)
        cblas_dscal(design->A->columns, vb_square(design->weight[0]), design->eigenvalues, 1);
    else
        design->eigenbasis = NULL;
}

bool vb_scale_columns(vb_design *design, vb_scaling scaling) {
    size_t count = design->unknowns;
    design->weight = vb_doubles(2 * count);
    design->source = calloc(count, sizeof *design->source);
    design->origin = calloc(count, sizeof *design->origin);
    double *norms = vb_doubles(design->A->columns);
    bool done = design->weight && design->source && design->origin && norms;
    double typical_norm = done && design->A->rows > 0 ? measure_norms(design, scaling, norms) : 0;
    done = done && !isnan(typical_norm);
    for (size_t n = 0; done && n < count; n++)
        design->origin[n] = (vb_origin){.column = n, .weight = 1, .share = 1};
    if (done && typical_norm > 0 && scaling.merge_ties && scaling.each_column &&
        design->A->methods->column_norms && !design->eigenbasis)
        done = vb_find_ties(design->A, norms, scaling.signed_ties, design->origin);
    if (done) {
        design->energy = design->weight + count;
        choose_columns(design, scaling, norms, typical_norm);
    }
    if (done && design->eigenbasis)
        weigh_eigenvalues(design);
    free(norms);
    return done;
}
