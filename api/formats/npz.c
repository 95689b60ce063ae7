/* NumPy's .npz archives. */
#include "api/formats/npz.h"

#include "api/formats/formats.h"
#include "api/formats/npy_header.h"
#include "api/formats/npz_sparse.h"
#include "api/formats/streams.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static bool recognise(const char *start, size_t size) {
    return starts_with(start, size, "PK\3\4") || starts_with(start, size, "PK\5\6");
}

static bool read_archive(zip_t *archive, const read_options *options, array *values,
                         api_error *error) {
    if (!options->variable && npz_is_sparse(archive))
        return npz_read_sparse(archive, options, values, error);
    variable_choice choice = {.options = options};
    char name[256], chosen[sizeof name] = "";
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
        const char *file_name = zip_get_name(archive, i, 0);
        const char *dot = file_name ? strrchr(file_name, '.') : NULL;
        if (!dot || strcmp(dot, ".npy") != 0)
            continue;
        snprintf(name, sizeof name, "%.*s", (int)(dot - file_name), file_name);
        if (variable_offer(&choice, name, true))
            memcpy(chosen, name, sizeof name);
    }
    if (choice.count == 0)
        return READ_INVALID(error, options,
                            "found a zip archive with no .npy file in it, expected one written by "
                            "numpy.savez; save a spreadsheet as CSV");
    return variable_chosen(&choice, error) &&
           npz_read_member(archive, chosen, options, values, error);
}

/* libzip dates each member with mktime, whose own lock ThreadSanitizer cannot see. */
static zip_t *open_archive(FILE *file, int *cause) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&turn);
    zip_t *archive = zip_open(stream_path_of(file).text, ZIP_RDONLY, cause);
    pthread_mutex_unlock(&turn);
    return archive;
}

static bool read_file(FILE *file, const read_options *options, array *values, api_error *error) {
    int cause = 0;
    zip_t *archive = open_archive(file, &cause);
    if (!archive && cause == ZIP_ER_MEMORY)
        return API_NO_MEMORY(error);
    if (!archive)
        return READ_DAMAGED(error, options, "the .npz archive is cut short or damaged");
    bool ok = read_archive(archive, options, values, error);
    zip_discard(archive);
    return ok;
}

/* libzip borrows each member's header and values until the archive is closed. */
typedef struct {
    zip_t *archive;
    npy_header *headers;
    size_t count;
    double sparse_shape[2];
} archive_draft;

enum { SPARSE_MEMBERS = 5 };

/* Members are stored, as numpy.savez stores them: doubles hardly deflate. */
static bool add_bytes(archive_draft *draft, const char *member, npy_header header,
                      const void *values, size_t size) {
    zip_buffer_fragment_t pieces[] = {{(void *)&draft->headers[draft->count], sizeof header},
                                      {(void *)values, size}};
    draft->headers[draft->count++] = header;
    zip_t *archive = draft->archive;
    zip_source_t *source = zip_source_buffer_fragment(archive, pieces, size > 0 ? 2 : 1, 0);
    if (!source)
        return false;
    char name[256];
    snprintf(name, sizeof name, "%s.npy", member);
    zip_int64_t index = zip_file_add(archive, name, source, 0);
    if (index < 0)
        zip_source_free(source);
    return index >= 0 && zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0;
}

static bool add_array(archive_draft *draft, const char *member, const array *values) {
    return add_bytes(draft, member, npy_header_of(values, NULL), values->values,
                     array_doubles(values) * sizeof(double));
}

/* In SciPy's coo layout, but with doubles for indices. */
static bool add_sparse(archive_draft *draft, const array *sparse) {
    for (size_t axis = 0; axis < 2; axis++)
        draft->sparse_shape[axis] = sparse->shape[axis];
    array shape = {.rank = 1, .shape = {2}, .values = draft->sparse_shape};
    array data = {.rank = 1, .shape = {sparse->entries}}, row = data, column = data;
    data.is_complex = sparse->is_complex;
    data.values = sparse->values;
    row.values = array_indices(sparse, 0);
    column.values = array_indices(sparse, 1);
    return add_bytes(draft, "format", npy_header_of(&(array){0}, "|S3"), "coo", 3) &&
           add_array(draft, "shape", &shape) && add_array(draft, "data", &data) &&
           add_array(draft, "row", &row) && add_array(draft, "col", &column);
}

/* An open file as libzip's target, which it takes for an empty archive. */
static zip_int64_t serve_libzip(void *file, void *data, zip_uint64_t size, zip_source_cmd_t what) {
    const zip_source_args_seek_t *seek = data;
    switch (what) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT:
        zip_stat_init(data);
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_WRITE:
        return fwrite(data, 1, size, file) == size ? (zip_int64_t)size : -1;
    case ZIP_SOURCE_TELL_WRITE:
        return ftello(file);
    case ZIP_SOURCE_SEEK_WRITE:
        return fseeko(file, seek->offset, seek->whence);
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&(zip_error_t){.zip_err = ZIP_ER_WRITE}, data, size);
    default:
        return 0;
    }
}

static bool write_archive(FILE *file, const named_array *arrays, size_t count, api_error *error) {
    zip_source_t *target = zip_source_function_create(serve_libzip, file, NULL);
    archive_draft draft = {target ? zip_open_from_source(target, ZIP_TRUNCATE, NULL) : NULL,
                           .headers = calloc(count + SPARSE_MEMBERS, sizeof(npy_header))};
    if (!draft.archive)
        zip_source_free(target);
    bool ok = draft.archive && draft.headers;
    for (size_t i = 0; ok && i < count; i++)
        ok = arrays[i].values->is_sparse ? add_sparse(&draft, arrays[i].values)
                                         : add_array(&draft, arrays[i].name, arrays[i].values);
    ok = (ok && zip_close(draft.archive) == 0) ||
         (ferror(file) ? stream_refuse_write(error) : API_NO_MEMORY(error));
    if (!ok)
        zip_discard(draft.archive);
    free(draft.headers);
    return ok;
}

/* libzip goes back to each member's header, so for a pipe the archive is built in memory. */
static bool write_file(FILE *file, const named_array *arrays, size_t count, api_error *error) {
    if (stream_is_rewritable(file))
        return write_archive(file, arrays, count, error);
    FILE *memory = stream_in_memory();
    if (!memory)
        return stream_refuse_write(error);
    bool ok = write_archive(memory, arrays, count, error) &&
              (fseeko(memory, 0, SEEK_SET) == 0 || stream_refuse_write(error)) &&
              stream_copy(memory, file, SIZE_MAX, error);
    fclose(memory);
    return ok;
}

bool npz_write_sparse(FILE *file, const array *sparse, api_error *error) {
    return write_file(file, &(named_array){"", sparse}, 1, error);
}

const file_format npz_format = {"npz", "application/x-npz", true, recognise, read_file, write_file};
