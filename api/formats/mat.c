/* MATLAB's .mat files. Versions 6 and 7 have the layout of version 5, which is the one written. */
#include "api/formats/formats.h"
#include "api/formats/mat73_process.h"
#include "api/formats/mat_unpack.h"
#include "api/formats/mat_values.h"
#include "api/formats/streams.h"

#include <matio.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The header ends with the version and "MI", in the writer's byte order. */
static int version_of(const char *start, size_t size) {
    const char *end = start + MAT_HEADER_BYTES - 4;
    if (size >= MAT_HEADER_BYTES && (!memcmp(end, "\0\1IM", 4) || !memcmp(end, "\1\0MI", 4)))
        return MAT_FT_MAT5;
    if (size >= MAT_HEADER_BYTES && (!memcmp(end, "\0\2IM", 4) || !memcmp(end, "\2\0MI", 4)))
        return MAT_FT_MAT73;
    return mat4_recognise(start, size) ? MAT_FT_MAT4 : MAT_FT_UNDEFINED;
}

static bool recognise(const char *start, size_t size) {
    return version_of(start, size) != MAT_FT_UNDEFINED;
}

static void ignore_message(int level, char *message) {
    (void)level;
    (void)message;
}

static void install_logger(void) {
    /* Versions of matio differ on whether the message is const. */
    __extension__ Mat_LogInitFunc("vbrecon", (void *)ignore_message);
}

static void silence_matio(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_logger);
}

static bool read_file(FILE *file, const read_options *options, array *values, api_error *error) {
    char header[MAT_HEADER_BYTES];
    int version = version_of(header, fread(header, 1, sizeof header, file));
    rewind(file);
    if (version == MAT_FT_MAT73)
        return mat73_read_apart(file, options, values, error);
    FILE *copy = stream_temporary();
    if (!copy)
        return stream_refuse_write(error);
    silence_matio();
    bool is_sparse_table = false;
    bool ok = (version == MAT_FT_MAT4 ? mat4_unpack(file, copy, options, &is_sparse_table, error)
                                      : mat5_unpack(file, copy, options, error)) &&
              ((fflush(copy) == 0 && !ferror(copy)) || stream_refuse_write(error)) &&
              mat_read_values(stream_path_of(copy).text, is_sparse_table, options, values, error);
    fclose(copy);
    return ok;
}

/* All real parts, then all imaginary ones. The caller frees them. */
static double *copy_by_columns(const array *values) {
    size_t count = array_count(values), parts = array_parts(values);
    double *by_columns = malloc((count * parts + 1) * sizeof(double));
    for (size_t i = 0; by_columns && i < count; i++)
        for (size_t part = 0; part < parts; part++)
            by_columns[part * count + i] =
                values->values[position_by_rows(values, i) * parts + part];
    return by_columns;
}

/* A flat list becomes a column. */
static bool write_variable(mat_t *mat, const named_array *named) {
    const array *values = named->values;
    size_t count = array_count(values);
    bool is_in_order = values->rank < 2 && !values->is_complex;
    double *by_columns = is_in_order ? values->values : copy_by_columns(values);
    if (!by_columns)
        return false;
    size_t shape[ARRAY_MAX_RANK] = {1, 1};
    memcpy(shape, values->shape, values->rank * sizeof *shape);
    mat_complex_split_t split = {by_columns, by_columns + count};
    matvar_t *variable = Mat_VarCreate(
        named->name, MAT_C_DOUBLE, MAT_T_DOUBLE, values->rank < 2 ? 2 : (int)values->rank, shape,
        values->is_complex ? (void *)&split : by_columns,
        MAT_F_DONT_COPY_DATA | (values->is_complex ? MAT_F_COMPLEX : 0));
    bool ok = variable && Mat_VarWrite(mat, variable, MAT_COMPRESSION_NONE) == 0;
    Mat_VarFree(variable);
    if (!is_in_order)
        free(by_columns);
    return ok;
}

static bool write_variables(const char *path, const named_array *arrays, size_t count) {
    silence_matio();
    mat_t *mat = Mat_CreateVer(path, "MATLAB 5.0 MAT-file, written by vbrecon", MAT_FT_MAT5);
    bool ok = mat != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = write_variable(mat, &arrays[i]);
    return Mat_Close(mat) == 0 && ok;
}

/* matio needs a path, seeks, and overlooks failed writes, so it writes to memory. */
static bool write_file(FILE *file, const named_array *arrays, size_t count, api_error *error) {
    for (size_t i = 0; i < count; i++)
        if (array_doubles(arrays[i].values) * sizeof(double) > INT32_MAX - 1024)
            return API_FAIL(error, API_NOT_ACCEPTABLE, "format",
                            "format: %s is over the 2 GiB that mat holds; use npz", arrays[i].name);
    FILE *memory = stream_in_memory();
    if (!memory)
        return stream_refuse_write(error);
    bool ok =
        (write_variables(stream_path_of(memory).text, arrays, count) || API_NO_MEMORY(error)) &&
        stream_copy(memory, file, SIZE_MAX, error);
    fclose(memory);
    return ok;
}

const file_format mat_format = {"mat",     "application/x-matlab-data", true, recognise, read_file,
                                write_file};
