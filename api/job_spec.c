#include "api/job_spec.h"

#include "api/experiments/experiment.h"
#include "api/experiments/presets.h"
#include "api/job_operators.h"
#include "api/job_settings.h"
#include "api/job_shapes.h"
#include "api/job_signal.h"
#include "api/names.h"

#include <math.h>
#include <string.h>

static const char *const kind_names[] = {
    [JOB_RECONSTRUCT] = "reconstruct", [JOB_STUDY] = "study", [JOB_TUNE] = "tune", NULL};

static bool is_kind_of_signal(const char *name) {
    vb_settings settings = vb_settings_for(vb_model_at(0));
    return vb_settings_choose(&settings, VB_SIGNAL, "kind", name, &(vb_error){0}) == VB_OK;
}

static bool read_kind(const json_t *given, job_kind *kind, api_error *error) {
    const char *name = given ? json_string_value(given) : kind_names[JOB_RECONSTRUCT];
    if (!name) {
        refuse_wrong_type(error, "kind", given, "\"reconstruct\", \"study\" or \"tune\"");
        return false;
    }
    for (size_t i = 0; kind_names[i]; i++)
        if (strcmp(kind_names[i], name) == 0) {
            *kind = i;
            return true;
        }
    if (is_kind_of_signal(name))
        return API_FAIL(error, API_INVALID, "kind",
                        "kind: found \"%s\", which belongs in signal.kind; expected "
                        "\"reconstruct\", \"study\" or \"tune\"",
                        name);
    refuse_unknown_name(error, "kind", "kind", name, kind_names);
    return false;
}

const char *job_spec_kind(const job_spec *job) {
    return kind_names[job->kind];
}

static bool check_name(const json_t *name, api_error *error) {
    if (name && !json_is_string(name)) {
        refuse_wrong_type(error, "name", name, "a string");
        return false;
    }
    if (json_string_length(name) > JOB_NAME_MAX_BYTES)
        return API_FAIL(error, API_INVALID, "name", "name: found %zu bytes, expected at most %d",
                        json_string_length(name), JOB_NAME_MAX_BYTES);
    return true;
}

static bool read_keep_s(const json_t *value, double *keep_s, api_error *error) {
    const double longest = 1e10;
    *keep_s = value ? json_number_value(value) : INFINITY;
    if (value && !json_is_number(value)) {
        refuse_wrong_type(error, "keep_s", value, "a number of seconds");
        return false;
    }
    return !value || (*keep_s >= 0 && *keep_s <= longest) ||
           API_FAIL(error, API_INVALID, "keep_s",
                    "keep_s: found %g, expected 0 to %g seconds, or no keep_s to keep the job",
                    *keep_s, longest);
}

static bool check_y_given(const array *y, api_error *error) {
    return array_count(y) > 0 || array_refuse_shape(y, "y", "one value for each row of A", error);
}

/* One column is a possible A. */
static bool check_not_swapped(const job_spec *job, api_error *error) {
    const array *A = &job->arrays[JOB_A];
    return !job_looks_swapped(job) || (A->rank == 2 && A->shape[1] == 1) ||
           API_FAIL(error, API_INVALID, "A",
                    "A: found an array of shape %s, expected a matrix with a row for each row of y "
                    "%s; A and y are probably swapped",
                    array_shape_text(A).text, array_shape_text(&job->arrays[JOB_Y]).text);
}

static bool check_with_solver(const job_spec *job, api_error *error) {
    vb_problem problem = job_spec_problem(job);
    vb_error cause;
    return api_solver_ok(vb_validate(&problem, &job->settings, &cause), &cause, error);
}

bool job_spec_check_problem(job_spec *job, api_error *error) {
    return check_y_given(&job->arrays[JOB_Y], error) && check_not_swapped(job, error) &&
           job_operators_make(job, error) && job_fit_y(job, error) &&
           check_with_solver(job, error) && job_check_x(job, error);
}

static bool read_reconstruction(job_spec *job, api_error *error) {
    return job_outputs_read(member_if_given(job->fields, "outputs"), &job->outputs, error) &&
           job_settings_read(job->fields, &job->settings, error) &&
           job_spec_check_problem(job, error);
}

bool job_spec_validate(job_spec *job, api_error *error) {
    return preset_apply(job->fields, error) &&
           read_kind(member_if_given(job->fields, "kind"), &job->kind, error) &&
           experiment_check_keys(job, error) &&
           check_name(member_if_given(job->fields, "name"), error) &&
           read_keep_s(member_if_given(job->fields, "keep_s"), &job->keep_s, error) &&
           signal_shape_read(job->fields, &job->shape, error) && job_arrays_resolve(job, error) &&
           (job->kind == JOB_RECONSTRUCT ? read_reconstruction : experiment_read)(job, error);
}

vb_problem job_spec_problem(const job_spec *job) {
    return (vb_problem){.A = job->A,
                        .y = job->arrays[JOB_Y].values,
                        .y_columns = job->y_columns,
                        .y_is_complex = job->arrays[JOB_Y].is_complex,
                        .shape = job->shape,
                        .dictionary = job->dictionary};
}

const char *job_spec_name(const job_spec *job) {
    const char *name = json_string_value(json_object_get(job->fields, "name"));
    return name ? name : "";
}

size_t job_spec_upload_ids(const job_spec *job, const char *ids[JOB_ARRAY_COUNT]) {
    size_t count = 0;
    for (job_array role = 0; role < JOB_ARRAY_COUNT; role++) {
        const char *id = job->uploads[role].id;
        size_t seen = 0;
        while (seen < count && strcmp(ids[seen], id) != 0)
            seen++;
        if (id[0] && seen == count)
            ids[count++] = id;
    }
    return count;
}

void job_spec_free(job_spec *job) {
    experiment_free(job->experiment);
    vb_operator_free(job->A);
    vb_operator_free(job->dictionary);
    for (job_array role = 0; role < JOB_ARRAY_COUNT; role++)
        job_array_drop(job, role);
    json_decref(job->fields);
    *job = (job_spec){0};
}
