#include "cli/files/result_file.h"

#include "api/formats/formats.h"
#include "api/formats/streams.h"
#include "api/result_export.h"
#include "cli/files/output_file.h"
#include "cli/terminal/progress.h"
#include "cli/terminal/summary.h"

#include <string.h>
#include <unistd.h>

void result_file_add_flags(flag_list *flags, bool has_arrays) {
    flag_list_add(flags, (flag){"output", "OUT",
                                has_arrays ? "Write the result to a .json, .npz or .mat file, or x "
                                             "to a .npy, .csv or .png file."
                                           : "Write the result to a .json or .csv file, and print "
                                             "a summary.",
                                .letter = 'o'});
    flag_list_add(flags, (flag){.name = "format",
                                .value_name = "NAME",
                                .meaning = "Such as csv. Default: the extension of OUT, or json"});
    flag_list_add(flags,
                  (flag){"field", "NAME",
                         .meaning = has_arrays
                                        ? "Write only this array of the result, such as std."
                                        : "Write only this table: points, fewest_rows or best."});
}

static bool refuse_format(const char *found, const char *expected, const char *mark,
                          api_error *error) {
    buffer known = {0};
    for (size_t i = 0; format_at(i); i++)
        if (format_at(i)->write) {
            buffer_append_text(&known, known.size > 0 ? ", " : "");
            buffer_append_text(&known, mark);
            buffer_append_text(&known, format_at(i)->name);
        }
    api_error_set(error, API_INVALID, "", "%s: expected %s one of %s", found, expected,
                  known.failed ? "..." : known.data);
    buffer_free(&known);
    return false;
}

static bool check_screen(const result_file *file, api_error *error) {
    bool is_text = strcmp(file->format, "json") == 0 ||
                   strncmp(format_named(file->format)->media_type, "text/", strlen("text/")) == 0;
    return is_text || !isatty(STDOUT_FILENO) ||
           API_FAIL(error, API_INVALID, "", "%s is not text; name a file with -o, or redirect it",
                    file->format);
}

bool result_file_choose(const arguments *parsed, result_file *file, api_error *error) {
    const char *path = arguments_named(parsed, "output"), *name = arguments_named(parsed, "format");
    path = path && strcmp(path, "-") == 0 ? NULL : path;
    const file_format *format =
        path && !name ? format_of_path(path) : format_named(name ? name : "json");
    if (!format || !format->write)
        return name ? refuse_format(name, "--format to be", "", error)
                    : refuse_format(path, "an output that ends in", ".", error);
    *file = (result_file){path, format->name, arguments_named(parsed, "field")};
    if (!path)
        return check_screen(file, error);
    return output_file_check(path, error) &&
           output_file_check_distinct(path, arguments_named(parsed, "token-file"), error) &&
           output_file_check_distinct(path, arguments_named(parsed, "ca-file"), error);
}

bool result_file_check_job(const result_file *file, const job_spec *job, api_error *error) {
    return result_export_check(job, file->format, file->field, error);
}

bool result_file_narrow_job(const result_file *file, job_spec *job, api_error *error) {
    bool holds_all = format_named(file->format)->holds_many || strcmp(file->format, "json") == 0;
    if (job->experiment || (holds_all && !file->field))
        return true;
    json_t *names = json_pack("[ss]", file->field ? file->field : "x", "metrics");
    bool ok = (names || API_NO_MEMORY(error)) && job_outputs_read(names, &job->outputs, error);
    json_decref(names);
    return ok;
}

typedef struct {
    const result_file *file;
    const buffer *document, *made;
} export;

static bool fill(FILE *out, const void *context, api_error *error) {
    const export *what = context;
    if (what->made)
        return (fwrite(what->made->data, 1, what->made->size, out) == what->made->size &&
                fflush(out) == 0) ||
               stream_refuse_write(error);
    return result_export(what->document, what->file->format, what->file->field, out, error);
}

static void print_solve(const buffer *document) {
    text_table table = {0};
    summary_add_solve(&table, document);
    table_print(&table);
}

bool result_file_write(const result_file *file, const buffer *document, const buffer *made,
                       api_error *error) {
    export what = {file, document, made};
    progress_erase();
    if (!(file->path ? output_file_write(file->path, fill, &what, error)
                     : fill(stdout, &what, error)))
        return false;
    if (file->path)
        summary_print_experiment(document);
    if (file->path && isatty(STDOUT_FILENO))
        print_solve(document);
    /* Only JSON has room for them, and a redirected result is easily left unread. */
    summary_print_warnings(document);
    return true;
}
