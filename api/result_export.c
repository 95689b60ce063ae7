#include "api/result_export.h"

#include "api/experiments/export.h"
#include "api/formats/formats.h"
#include "api/job_shapes.h"
#include "api/names.h"
#include "api/result_reader.h"
#include "api/result_text.h"

#include <errno.h>
#include <string.h>

static const struct {
    const char *object, *key;
} number_keys[] = {
    {"diagnostics", "converged"},
    {"diagnostics", "iterations"},
    {"diagnostics", "solve_seconds"},
    {"diagnostics", "residual_norm"},
    {"metrics", "nmse_db"},
    {"metrics", "relative_error"},
    {"metrics", "p_d"},
    {"metrics", "p_fa"},
};

enum {
    NUMBER_KEY_COUNT = sizeof number_keys / sizeof *number_keys,
    MOST_ARRAYS = RESULT_ARRAY_COUNT + NUMBER_KEY_COUNT + 1
};

/* `named` points to `arrays`. Those that are not views of the document are its own. */
typedef struct {
    array arrays[MOST_ARRAYS];
    bool is_view[MOST_ARRAYS];
    named_array named[MOST_ARRAYS];
    size_t count;
} array_set;

static array *add_empty(array_set *set, const char *name) {
    set->named[set->count] = (named_array){name, &set->arrays[set->count]};
    return &set->arrays[set->count++];
}

static bool add_if_present(array_set *set, const char *object, const char *key, api_error *error) {
    const char *value = result_member(object, key);
    return !value || result_array_read(value, add_empty(set, key), error);
}

static bool add_array(array_set *set, const buffer *document, size_t position, api_error *error) {
    const char *name = result_array_names[position];
    result_index index = result_index_of(document);
    if (!index.arrays[position].start)
        return add_if_present(set, result_json(document), name, error);
    set->is_view[set->count] = true;
    array *view = add_empty(set, name);
    *view = result_index_layout(&index, position);
    view->values = (double *)(document->data + index.arrays[position].start);
    return true;
}

static bool add_warning_count(array_set *set, const char *document, api_error *error) {
    const char *warnings = result_member(result_member(document, "diagnostics"), "warnings");
    array *count = add_empty(set, "warning_count");
    if (!array_allocate(count, "warning_count", error))
        return false;
    count->values[0] = warnings ? result_list_length(warnings) : 0;
    return true;
}

static bool add_all(array_set *set, const buffer *document, api_error *error) {
    const char *json = result_json(document);
    bool ok = true;
    for (size_t i = 0; ok && i < RESULT_ARRAY_COUNT; i++)
        ok = add_array(set, document, i, error);
    for (size_t i = 0; ok && i < NUMBER_KEY_COUNT; i++)
        ok = add_if_present(set, result_member(json, number_keys[i].object), number_keys[i].key,
                            error);
    return ok && add_warning_count(set, json, error);
}

static bool refuse_absent(const char *field, api_error *error) {
    return API_FAIL(error, API_NOT_ACCEPTABLE, "field",
                    "%s: not in the result, as it does not apply or the job's outputs leave it out",
                    field);
}

static bool add_one(array_set *set, const buffer *document, const char *field, api_error *error) {
    return add_array(set, document, result_array_named(field), error) &&
           (set->count == 1 || refuse_absent(field, error));
}

static bool check_field(const char *field, api_error *error) {
    if (result_array_named(field) < RESULT_ARRAY_COUNT)
        return true;
    refuse_unknown_name(error, "field", "array of a result", field, result_array_names);
    error->status = API_NOT_ACCEPTABLE;
    return false;
}

static const file_format *writable_format(const char *name, api_error *error) {
    enum { MOST_FORMATS = 16 };
    const file_format *format = format_named(name);
    if (format && format->write)
        return format;
    const char *known[MOST_FORMATS + 1] = {0};
    for (size_t i = 0, count = 0; i < MOST_FORMATS && format_at(i); i++)
        if (format_at(i)->write)
            known[count++] = format_at(i)->name;
    refuse_unknown_name(error, "format", "format of a result", name, known);
    error->status = API_NOT_ACCEPTABLE;
    return NULL;
}

static bool is_named(const file_format *format, const char *name) {
    return strcmp(format->name, name) == 0;
}

/* The one array that the file will hold, or NULL if it holds everything. */
static const char *field_meant(const file_format *format, const char *field) {
    return field || format->holds_many || is_named(format, "json") ? field : "x";
}

static bool check_axes(const file_format *format, const char *field, const array *values,
                       api_error *error) {
    if (is_named(format, "csv") && values->rank > 2)
        return API_FAIL(error, API_NOT_ACCEPTABLE, "format",
                        "csv: found %s of shape %s, expected at most two axes; npy, npz and mat "
                        "hold more",
                        field, array_shape_text(values).text);
    return !is_named(format, "png") || values->rank == 2 ||
           API_FAIL(error, API_NOT_ACCEPTABLE, "format",
                    "png: found %s of shape %s, expected two axes, as a signal.shape such as "
                    "[256, 256] gives to one column of y",
                    field, array_shape_text(values).text);
}

static bool write_text(const buffer *text, FILE *out, api_error *error) {
    return text->failed
               ? API_NO_MEMORY(error)
               : (fwrite(text->data, 1, text->size, out) == text->size && fflush(out) == 0) ||
                     API_FAIL(error, errno == ENOSPC ? API_DISK_FULL : API_INTERNAL, "",
                              "cannot write the result: %s", strerror(errno));
}

static bool export_json(const buffer *document, FILE *out, api_error *error) {
    buffer piece = {0};
    bool ok = true;
    for (result_text text = result_text_start(document, &piece); ok && text.offset < document->size;
         piece.size = 0) {
        result_text_continue(&text, document, 0, &piece);
        buffer_append_text(&piece, text.offset == document->size ? "\n" : "");
        ok = write_text(&piece, out, error);
    }
    buffer_free(&piece);
    return ok;
}

static bool export_experiment(const buffer *document, const char *format, const char *field,
                              FILE *out, api_error *error) {
    buffer file = {0};
    bool ok = experiment_export(document, format, field, &file, error);
    buffer_append_text(&file, "\n");
    ok = ok && write_text(&file, out, error);
    buffer_free(&file);
    return ok;
}

bool result_export(const buffer *document, const char *format, const char *field, FILE *out,
                   api_error *error) {
    if (is_experiment_result(document))
        return export_experiment(document, format, field, out, error);
    const file_format *writer = writable_format(format, error);
    if (!writer)
        return false;
    field = field_meant(writer, field);
    if (!field && is_named(writer, "json"))
        return export_json(document, out, error);
    array_set set = {0};
    bool ok = field ? check_field(field, error) && add_one(&set, document, field, error) &&
                          check_axes(writer, field, &set.arrays[0], error)
                    : add_all(&set, document, error);
    ok = ok && format_write(writer, out, set.named, set.count, error);
    for (size_t i = 0; i < set.count; i++)
        if (!set.is_view[i])
            array_free(&set.arrays[i]);
    return ok;
}

bool result_export_check(const job_spec *job, const char *format, const char *field,
                         api_error *error) {
    if (job->experiment)
        return experiment_export_check(job->kind == JOB_TUNE, format, field, error);
    const file_format *writer = writable_format(format, error);
    if (!writer)
        return false;
    field = field_meant(writer, field);
    array x = job_x_shape(job);
    return !field || (check_field(field, error) &&
                      (job_outputs_have(job->outputs, field) || refuse_absent(field, error)) &&
                      (strcmp(field, "x") != 0 || check_axes(writer, field, &x, error)));
}
