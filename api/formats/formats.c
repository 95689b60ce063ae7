#include "api/formats/formats.h"

#include "api/formats/foreign.h"
#include "api/formats/reading.h"
#include "api/formats/streams.h"
#include "api/formats/text_lines.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* Each is a file that defines NAME_format. Delimited text has no signature, so it comes last and
 * takes whatever is left. */
#define EACH_FORMAT(ROW) ROW(npy) ROW(npz) ROW(png) ROW(mat) ROW(octave) ROW(mtx) ROW(json) ROW(csv)

#define DECLARE(name) extern const file_format name##_format;
#define ADDRESS(name) &name##_format,
EACH_FORMAT(DECLARE)
static const file_format *const formats[] = {EACH_FORMAT(ADDRESS)};

const file_format *format_at(size_t index) {
    return index < sizeof formats / sizeof formats[0] ? formats[index] : NULL;
}

const file_format *format_named(const char *name) {
    const file_format *format;
    for (size_t i = 0; (format = format_at(i)) && strcasecmp(format->name, name) != 0;)
        i++;
    return format;
}

const file_format *format_of_path(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot ? format_named(dot + 1) : NULL;
}

typedef struct {
    char bytes[1024];
    size_t size;
} file_start;

static const file_format *recognise(FILE *file, file_start *start) {
    start->size = fread(start->bytes, 1, sizeof start->bytes - 1, file);
    start->bytes[start->size] = '\0';
    rewind(file);
    const file_format *const *format = formats;
    while ((*format)->recognise && !(*format)->recognise(start->bytes, start->size))
        format++;
    return *format;
}

const file_format *format_of_content(const char *path) {
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return NULL;
    file_start start;
    const file_format *format = recognise(file, &start);
    fclose(file);
    return format;
}

static bool read_recognised(FILE *file, const read_options *options, array *values,
                            api_error *error) {
    file_start start;
    const file_format *format = recognise(file, &start);
    bool is_table = format == &csv_format;
    if (is_table && !foreign_check(start.bytes, start.size, options, error))
        return false;
    if (options->variable && !format->holds_many && !is_table)
        return READ_INVALID(error, options,
                            "found a %s file, which has no variables, expected a .mat or .npz "
                            "file with the variable %.64s",
                            format->name, options->variable);
    return format->read(file, options, values, error);
}

typedef bool file_copier(FILE *from, FILE *to, const read_options *options, api_error *error);

static bool copy_pipe(FILE *from, FILE *to, const read_options *options, api_error *error) {
    (void)options;
    return stream_copy(from, to, SIZE_MAX, error);
}

/* Puts a temporary copy in the place of `*file`. */
static bool replace(FILE **file, file_copier *copy, const read_options *options, api_error *error) {
    FILE *scratch = stream_temporary();
    if (!scratch)
        return stream_refuse_write(error);
    bool ok = copy(*file, scratch, options, error) &&
              (fseek(scratch, 0, SEEK_SET) == 0 || stream_refuse_write(error));
    fclose(*file);
    *file = scratch;
    return ok;
}

static bool read_file(FILE **file, const read_options *options, array *values, api_error *error) {
    struct stat status;
    if (fstat(fileno(*file), &status) != 0 || S_ISDIR(status.st_mode))
        return READ_INVALID(error, options, "found a folder, expected a file");
    return (S_ISREG(status.st_mode) || replace(file, copy_pipe, options, error)) &&
           (!text_is_utf16(*file) || replace(file, text_from_utf16, options, error)) &&
           read_recognised(*file, options, values, error);
}

bool format_read(const char *path, const read_options *options, array *values, api_error *error) {
    read_options limited = *options;
    if (limited.max_bytes == 0)
        limited.max_bytes = (size_t)ARRAY_MAX_FILE_VALUES * sizeof(double);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return READ_FAIL(error, errno == ENOMEM || errno == EMFILE ? API_UNAVAILABLE : API_INVALID,
                         options, "%s", strerror(errno));
    bool ok = read_file(&file, &limited, values, error);
    fclose(file);
    if (ok || error->status != API_NOT_FOUND)
        return ok;
    error->status = API_INVALID;
    return options->is_optional;
}

bool format_write(const file_format *format, FILE *file, const named_array *arrays, size_t count,
                  api_error *error) {
    if (!format->write)
        return API_FAIL(error, API_NOT_ACCEPTABLE, "format", "format: %s is read but not written",
                        format->name);
    if (count != 1 && !format->holds_many)
        return API_FAIL(error, API_NOT_ACCEPTABLE, "format",
                        "format: found %zu arrays, but %s holds one; use npz or mat", count,
                        format->name);
    for (size_t i = 0; i < count; i++)
        if (arrays[i].values->is_sparse)
            return API_FAIL(error, API_NOT_ACCEPTABLE, "format",
                            "format: found a sparse matrix, expected a dense array");
    return format->write(file, arrays, count, error) &&
           ((fflush(file) == 0 && !ferror(file)) || stream_refuse_write(error));
}
