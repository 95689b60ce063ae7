/* Delimited text. Each dialect is tried in turn, and a wrong one fails within a line or two. */
#include "api/formats/formats.h"
#include "api/formats/number.h"
#include "api/formats/streams.h"
#include "api/formats/table.h"

#include <math.h>
#include <string.h>

static const table_dialect dialects[] = {{',', '.'},  {';', '.'}, {'\t', '.'}, {' ', '.'},
                                         {'\t', ','}, {' ', ','}, {';', ','},  {',', ','}};

/* Lines such as "1,5" are two columns, or one with decimal commas. */
static bool settle_pairs(FILE *file, const read_options *options, table *found, api_error *error) {
    if (found->values.rank != 2 || found->values.shape[1] != 2 || found->has_header)
        return true;
    table column = {0};
    api_error cause;
    bool fits = table_read(file, (table_dialect){';', ','}, options, &column, &cause);
    if (fits && found->has_padded) {
        array_free(&found->values);
        *found = column;
        return true;
    }
    array_free(&column.values);
    if (!fits && cause.status == API_UNAVAILABLE)
        return API_NO_MEMORY(error);
    return !fits ||
           READ_INVALID(error, options,
                        "line %zu: \"%s\" may be two numbers or one with a decimal comma; add a "
                        "header such as a,b for two columns, or end the line with ; for one",
                        found->first_row.line, found->first_row.text);
}

/* Under a header such as "a,b", the lines "1,5" and "2" lack a value, and are not one column. */
static bool is_broken_pairs(const table *found) {
    return found->values.rank == 1 && found->heading_has_comma &&
           !strchr(found->first_row.text, ';');
}

static bool check_unambiguous(const table *found, table_dialect dialect,
                              const read_options *options, api_error *error) {
    /* Spreadsheets separate by semicolons just where the comma is the decimal mark. */
    bool has_semicolons = dialect.separator == ';' || strchr(found->first_row.text, ';');
    if (found->grouped.line > 0 && !found->has_decimal_comma && !has_semicolons)
        return READ_INVALID(error, options,
                            "line %zu: the comma in \"%s\" may mark decimals or thousands; save "
                            "the numbers with a decimal point and no thousands separator",
                            found->grouped.line, found->grouped.text);
    if (found->counting.line > 0 && found->has_fraction)
        return READ_INVALID(error, options,
                            "line %zu: \"%s\" may be values or column numbers; start the line "
                            "with # if it is a header, or write its 0 as 0.0",
                            found->counting.line, found->counting.text);
    return true;
}

/* If no dialect fits, the error is that of the one which got furthest, and then of the one which
 * found most columns. */
static bool read_file(FILE *file, const read_options *options, array *values, api_error *error) {
    size_t furthest = 0, widest = 0;
    for (size_t i = 0; i < sizeof dialects / sizeof *dialects; i++) {
        table found = {0};
        api_error cause;
        bool fits = table_read(file, dialects[i], options, &found, &cause);
        if (fits && i > 0 && is_broken_pairs(&found)) {
            array_free(&found.values);
            return false;
        }
        if (fits) {
            bool ok = (i > 0 || settle_pairs(file, options, &found, error)) &&
                      check_unambiguous(&found, dialects[i], options, error);
            *values = found.values;
            return ok;
        }
        array_free(&found.values);
        bool is_closer =
            found.count > furthest || (found.count == furthest && found.width > widest);
        if (i == 0 || is_closer || cause.status != API_INVALID) {
            furthest = found.count;
            widest = found.width;
            *error = cause;
        }
        if (cause.status != API_INVALID)
            break;
    }
    return false;
}

static void write_real(FILE *file, double value, bool with_point) {
    char text[NUMBER_TEXT_SIZE];
    if (isfinite(value))
        text[number_format(value, text)] = '\0';
    else
        snprintf(text, sizeof text, "%g", value);
    fputs(text, file);
    if (with_point && !strpbrk(text, ".en"))
        fputs(".0", file);
}

static bool write_file(FILE *file, const named_array *arrays, size_t count, api_error *error) {
    (void)count;
    const array *values = arrays->values;
    if (values->rank > 2)
        return API_FAIL(error, API_NOT_ACCEPTABLE, "format",
                        "format: %s has shape %s, but csv holds at most two axes; use npy",
                        arrays->name, array_shape_text(values).text);
    size_t width = values->rank == 2 ? values->shape[1] : 1;
    for (size_t i = 0, total = array_count(values); i < total; i++) {
        const double *value = values->values + i * array_parts(values);
        write_real(file, value[0], i == 0); /* one decimal point settles every ambiguity */
        if (values->is_complex) {
            fputc(signbit(value[1]) ? '-' : '+', file);
            write_real(file, fabs(value[1]), false);
            fputc('j', file);
        }
        if (fputc((i + 1) % width == 0 ? '\n' : ',', file) == EOF)
            return stream_refuse_write(error);
    }
    return true;
}

const file_format csv_format = {"csv", "text/csv", false, NULL, read_file, write_file};
