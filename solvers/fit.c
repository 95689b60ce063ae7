#include "fit.h"

#include "models/model.h"
#include "vector.h"

#include <cblas.h>

bool vb_fit_init(vb_fit *fit, const vb_problem *problem, const vb_settings *settings,
                 const vb_design *design, size_t first_column, size_t signals) {
    *fit = (vb_fit){.first_column = first_column, .settings = *settings, .may_stop = true};
    fit->model = vb_model_for(problem, settings);
    fit->paper = vb_setting(settings, &vb_schedule) == VB_SCHEDULE_PAPER;
    if (!vb_system_init(&fit->system, design, signals))
        return false;
    vb_system_load(&fit->system, problem, first_column, !fit->paper);
    size_t columns = design->columns, components = fit->system.components;
    size_t values = components * columns, measured = signals * fit->system.rows;
    double *next =
        vb_doubles(2 * values + 4 * columns + vb_estimate_size(columns, components) + measured);
    if (!next)
        return false;
    fit->previous_mean = vb_carve(&next, values);
    fit->prior.variance = vb_carve(&next, columns);
    fit->posterior.mean = vb_carve(&next, values);
    fit->posterior.variance = vb_carve(&next, columns);
    fit->posterior.determined = vb_carve(&next, columns);
    fit->posterior.residual = vb_carve(&next, measured);
    fit->estimate = vb_estimate_carve(&next, columns, components);
    fit->reported_variance = vb_carve(&next, columns);
    return true;
}

bool vb_fit_use_step(vb_fit *fit, vb_step_maker *make) {
    vb_step_free(fit->step);
    fit->step = make(&fit->system, vb_setting(&fit->settings, &vb_seed));
    return fit->step != NULL;
}

void vb_diagnostics_free(vb_diagnostics *diagnostics) {
    free(diagnostics->trace);
    free(diagnostics->support_history);
    *diagnostics = (vb_diagnostics){0};
}

void vb_fit_free(vb_fit *fit) {
    vb_diagnostics_free(&fit->diagnostics);
    vb_step_free(fit->step);
    free(fit->spare);
    free(fit->state);
    free(fit->previous_mean);
    vb_system_free(&fit->system);
}

vb_status vb_fit_step(vb_fit *fit) {
    /* C fails to factor only when the noise is lost in the rounding of the signal. */
    for (int attempt = 0; attempt < (fit->paper ? 1 : 12); attempt++) {
        if (fit->step->solve(fit->step, &fit->prior, &fit->posterior)) {
            fit->log_evidence = fit->posterior.log_evidence;
            return VB_OK;
        }
        if (vb_system_cancelled(&fit->system))
            return VB_CANCELLED;
        fit->prior.noise_variance *= 30;
    }
    return VB_NUMERICAL;
}

double vb_fit_misfit(vb_fit *fit, const double *x) {
    double *residual = fit->posterior.residual;
    vb_system_residual(&fit->system, x, residual);
    return cblas_ddot(fit->system.rows * fit->system.signals, residual, 1, residual, 1);
}

void *vb_fit_allocate(vb_fit *fit, size_t size, size_t doubles) {
    return fit->state = vb_zeroed(size + doubles * sizeof(double));
}

void vb_warn(vb_diagnostics *diagnostics, const char *text) {
    for (size_t k = 0; k < diagnostics->warning_count; k++)
        if (diagnostics->warnings[k] == text)
            return;
    if (diagnostics->warning_count < VB_MAX_WARNINGS)
        diagnostics->warnings[diagnostics->warning_count++] = text;
}

void vb_fit_warn(vb_fit *fit, const char *text) {
    vb_warn(&fit->diagnostics, text);
}
