#include "cli/files/job_files.h"

#include "api/formats/formats.h"
#include "api/job_reader.h"
#include "cli/files/output_file.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    char path[PATH_MAX];
    const char *variable; /* borrowed; NULL if none is named */
} array_source;

/* A file whose own name has a colon is taken as it is. */
static array_source source_of(const char *operand) {
    array_source source = {0};
    snprintf(source.path, sizeof source.path, "%s", strcmp(operand, "-") ? operand : "/dev/stdin");
    char *colon = strrchr(source.path, ':');
    if (colon && !strchr(colon, '/') && access(operand, F_OK) != 0) {
        *colon = '\0';
        source.variable = operand + (colon - source.path) + 1;
    }
    return source;
}

static bool read_array(const char *path, const char *variable, array *values, api_error *error) {
    return format_read(path, &(read_options){.place = path, .variable = variable}, values, error);
}

/* For a variable that the user did not name. */
static bool read_usual_variable(const char *path, job_array role, job_spec *job, api_error *error) {
    const char *place = job_array_name(role), *dot = strrchr(place, '.');
    api_error cause;
    return read_array(path, dot ? dot + 1 : place, &job->arrays[role], &cause) ||
           API_FAIL(error, cause.status, cause.field, "%s%s", cause.detail,
                    cause.status == API_INVALID ? "; FILE:VARIABLE picks an array" : "");
}

/* A file's only array needs no name, and nor does one that is named after its role. */
static bool read_source(const array_source *source, job_array role, job_spec *job,
                        api_error *error) {
    if (read_array(source->path, source->variable, &job->arrays[role], error))
        return true;
    array_free(&job->arrays[role]);
    const file_format *format = format_of_content(source->path);
    return error->status == API_INVALID && !source->variable && format && format->holds_many &&
           read_usual_variable(source->path, role, job, error);
}

bool job_files_read_array(const char *operand, const char *output, job_spec *job, job_array role,
                          api_error *error) {
    array_source source = source_of(operand);
    job_array_drop(job, role);
    return output_file_check_distinct(output, source.path, error) &&
           read_source(&source, role, job, error);
}

static bool read_job(const char *path, job_spec *job, api_error *error) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return API_FAIL(error, API_INVALID, "", "%s: %s", path, strerror(errno));
    api_error cause;
    bool ok = job_read_file(file, job, &cause);
    fclose(file);
    return ok || API_FAIL(error, cause.status, cause.field, "%s: %s", path, cause.detail);
}

static bool start_job(job_spec *job, api_error *error) {
    job->fields = json_object();
    return job->fields || API_NO_MEMORY(error);
}

/* MATLAB's empty matrix stands for none. */
static bool read_truth_if_any(const char *path, job_spec *job, api_error *error) {
    read_options options = {path, job_array_name(JOB_X_TRUE), .is_optional = true};
    bool ok = format_read(path, &options, &job->arrays[JOB_X_TRUE], error);
    if (array_count(&job->arrays[JOB_X_TRUE]) == 0)
        job_array_drop(job, JOB_X_TRUE);
    return ok;
}

/* A pipe cannot be looked into, and is taken for a job. So is a .json file that starts wrongly. */
static bool read_one_file(const char *operand, y_need need, job_spec *job, api_error *error) {
    array_source source = source_of(operand);
    const file_format *format = format_of_content(source.path), *json = format_named("json");
    if (!format || format == json || format_of_path(source.path) == json)
        return read_job(source.variable ? operand : source.path, job, error);
    if (!start_job(job, error))
        return false;
    if (format->holds_many && !source.variable && need != Y_UNWANTED)
        return read_usual_variable(source.path, JOB_A, job, error) &&
               read_usual_variable(source.path, JOB_Y, job, error) &&
               read_truth_if_any(source.path, job, error);
    return read_source(&source, JOB_A, job, error) &&
           (need != Y_REQUIRED ||
            API_FAIL(error, API_INVALID, "",
                     "%s: found one array, expected two: A and y, or y with --operator", operand));
}

bool job_files_read(char *const *operands, int count, y_need need, const char *output,
                    job_spec *job, api_error *error) {
    if (count == 1)
        return output_file_check_distinct(output, source_of(operands[0]).path, error) &&
               read_one_file(operands[0], need, job, error);
    return start_job(job, error) &&
           (count == 0 || (job_files_read_array(operands[0], output, job, JOB_A, error) &&
                           job_files_read_array(operands[1], output, job, JOB_Y, error)));
}
