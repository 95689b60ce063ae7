#include "api/result_document.h"

#include "api/formats/json_writer.h"
#include "api/job_settings.h"
#include "api/job_shapes.h"
#include "api/result_index.h"
#include "vbrecon/metrics.h"
#include "vbrecon/runtime.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void write_trace_column(buffer *out, const char *key, const vb_diagnostics *diagnostics,
                               size_t offset) {
    write_list_start(out, key);
    for (size_t i = 0; i < diagnostics->iterations; i++) {
        double value;
        memcpy(&value, (const char *)&diagnostics->trace[i] + offset, sizeof value);
        write_number(out, NULL, value);
    }
    write_list_end(out);
}

static void write_trace(buffer *out, const vb_diagnostics *diagnostics) {
    write_object_start(out, "trace");
    write_trace_column(out, "log_evidence", diagnostics, offsetof(vb_iteration, log_evidence));
    write_trace_column(out, "noise_precision", diagnostics,
                       offsetof(vb_iteration, noise_precision));
    write_trace_column(out, "change", diagnostics, offsetof(vb_iteration, change));
    write_list_start(out, "support_size");
    for (size_t i = 0; i < diagnostics->iterations; i++)
        write_number(out, NULL, diagnostics->trace[i].support_size);
    write_list_end(out);
    write_object_end(out);
}

static void write_support_history(buffer *out, const vb_diagnostics *diagnostics) {
    const size_t *indices = diagnostics->support_history;
    write_list_start(out, "support_history");
    for (size_t i = 0; i < diagnostics->iterations; i++) {
        write_counts(out, NULL, indices, diagnostics->trace[i].support_size);
        indices += diagnostics->trace[i].support_size;
    }
    write_list_end(out);
}

static void write_warnings(buffer *out, const char *const *warnings, size_t count) {
    write_list_start(out, "warnings");
    for (size_t i = 0; i < count; i++)
        write_string(out, NULL, warnings[i]);
    write_list_end(out);
}

static void write_columns(buffer *out, const vb_result *solved) {
    write_list_start(out, "columns");
    for (size_t column = 0; column < solved->y_columns; column++) {
        const vb_column_report *report = &solved->reports[column];
        write_object_start(out, NULL);
        write_bool(out, "converged", report->converged);
        write_number(out, "iterations", report->iterations);
        write_warnings(out, report->warnings, report->warning_count);
        write_object_end(out);
    }
    write_list_end(out);
}

static void write_details(buffer *out, const vb_result *solved) {
    if (solved->y_columns > 1)
        write_columns(out, solved);
    write_trace(out, &solved->diagnostics);
    if (solved->diagnostics.support_history)
        write_support_history(out, &solved->diagnostics);
}

/* Whether x can be trusted is said even if the job did not ask. */
static void write_diagnostics(buffer *out, const vb_result *solved, bool in_full) {
    const vb_diagnostics *diagnostics = &solved->diagnostics;
    write_object_start(out, "diagnostics");
    write_bool(out, "converged", diagnostics->converged);
    write_string(out, "stop_reason", vb_stop_reason_name(diagnostics->stop_reason));
    write_number(out, "iterations", diagnostics->iterations);
    write_number(out, "solve_seconds", diagnostics->solve_seconds);
    write_string(out, "device", solved->diagnostics.device);
    write_number(out, "residual_norm", diagnostics->residual_norm);
    write_warnings(out, diagnostics->warnings, diagnostics->warning_count);
    if (in_full)
        write_details(out, solved);
    write_object_end(out);
}

static void write_choice(buffer *out, const char *key, const vb_choice *choice) {
    if (!choice->method) {
        write_null(out, key);
        return;
    }
    write_object_start(out, key);
    write_string(out, "method", choice->method);
    write_string(out, "prior", choice->prior);
    write_number(out, "density", choice->density);
    write_number(out, "amplitude", choice->amplitude);
    write_number(out, "measurement_use", choice->measurement_use);
    write_object_end(out);
}

static void write_choices(buffer *out, const vb_result *solved) {
    bool any = false;
    for (size_t column = 0; column < solved->y_columns; column++)
        any |= solved->reports[column].choice.method != NULL;
    if (!any)
        return;
    if (solved->y_columns == 1) {
        write_choice(out, "choice", &solved->reports[0].choice);
        return;
    }
    write_list_start(out, "choice");
    for (size_t column = 0; column < solved->y_columns; column++)
        write_choice(out, NULL, &solved->reports[column].choice);
    write_list_end(out);
}

static void write_metrics(buffer *out, vb_metrics metrics) {
    write_object_start(out, "metrics");
    write_number(out, "nmse_db", metrics.nmse_db);
    write_number(out, "relative_error", metrics.relative_error);
    write_number(out, "p_d", metrics.p_d);
    write_number(out, "p_fa", metrics.p_fa);
    write_object_end(out);
}

/* Borrows `values`, and takes only the axes from `shaped`. */
static array view_of(array shaped, double *values, bool is_complex) {
    shaped.values = values;
    shaped.is_complex = is_complex;
    return shaped;
}

static void write_view(buffer *out, job_outputs outputs, const char *key, array view) {
    if (view.values && job_outputs_have(outputs, key))
        result_index_add(out, key, &view);
}

/* The value at `offset` in each column's report: a list, or a number if there is one column. */
static void write_by_column(buffer *out, job_outputs outputs, const char *key,
                            const vb_result *solved, size_t offset, bool is_complex) {
    array list = view_of(shape_as_array(&(vb_shape){0}, solved->y_columns), NULL, is_complex);
    size_t parts = array_parts(&list);
    list.values = calloc(solved->y_columns * parts, sizeof(double));
    out->failed |= !list.values;
    for (size_t column = 0; list.values && column < solved->y_columns; column++)
        memcpy(list.values + column * parts, (const char *)&solved->reports[column] + offset,
               parts * sizeof(double));
    write_view(out, outputs, key, list);
    array_free(&list);
}

static void write_estimate(buffer *out, const job_spec *job, const vb_result *solved) {
    array x = view_of(job_x_shape(job), solved->x, solved->x_is_complex);
    array unknowns = job->dictionary || solved->unknowns != solved->columns
                         ? shape_as_array(&(vb_shape){1, {solved->unknowns}}, solved->y_columns)
                         : x;
    write_view(out, job->outputs, "x", x);
    write_view(out, job->outputs, "std", view_of(x, solved->std, false));
    write_view(out, job->outputs, "coefficients",
               view_of(unknowns, solved->coefficients, solved->x_is_complex));
    write_view(out, job->outputs, "support_probability",
               view_of(unknowns, solved->support_probability, false));
    write_by_column(out, job->outputs, "noise_std", solved, offsetof(vb_column_report, noise_std),
                    false);
    if (!isnan(solved->reports[0].intercept[0]))
        write_by_column(out, job->outputs, "intercept", solved,
                        offsetof(vb_column_report, intercept), solved->fitted_is_complex);
    write_view(out, job->outputs, "fitted",
               view_of(job->arrays[JOB_Y], solved->fitted, solved->fitted_is_complex));
    write_view(out, job->outputs, "precision", view_of(unknowns, solved->precision, false));
}

static void write_settings(buffer *out, const job_spec *job, const vb_settings *settings) {
    if (job_outputs_have(job->outputs, "model"))
        write_string(out, "model", vb_model_name(settings->model));
    for (vb_group group = 0; group < VB_GROUP_COUNT; group++)
        if (job_outputs_have(job->outputs, vb_group_name(group)))
            job_settings_write(out, settings, group, &job->shape);
    if (job_outputs_have(job->outputs, "seed"))
        write_number(out, "seed", job_setting(settings, VB_OPTIONS, "seed"));
    if (job_outputs_have(job->outputs, "version"))
        write_string(out, "version", vb_version());
}

void result_document_write(buffer *out, const job_spec *job, const vb_result *solved) {
    const array *truth = &job->arrays[JOB_X_TRUE];
    result_index_start(out);
    write_estimate(out, job, solved);
    buffer_append_text(out, "{");
    write_diagnostics(out, solved, job_outputs_have(job->outputs, "diagnostics"));
    if (job_outputs_have(job->outputs, "choice"))
        write_choices(out, solved);
    if (truth->values && job_outputs_have(job->outputs, "metrics"))
        write_metrics(out, vb_metrics_of(solved, truth->values, truth->is_complex));
    write_settings(out, job, &solved->settings);
    write_object_end(out);
}
