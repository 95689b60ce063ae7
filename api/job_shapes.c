#include "api/job_shapes.h"

#include <math.h>
#include <string.h>

array shape_as_array(const vb_shape *shape, size_t y_columns) {
    array shaped = {.rank = shape->rank};
    memcpy(shaped.shape, shape->length, shape->rank * sizeof(size_t));
    if (y_columns > 1)
        shaped.shape[shaped.rank++] = y_columns;
    return shaped;
}

static array flat_shape(size_t length, size_t y_columns) {
    return shape_as_array(&(vb_shape){1, {length}}, y_columns);
}

static bool rows_are_a_mask(const job_spec *job) {
    const array *rows = &job->arrays[JOB_ROWS];
    size_t count = array_count(rows);
    for (size_t i = 0; i < count; i++)
        if (rows->values[i] > 1)
            return false;
    return count == vb_operator_columns(job->A) && count > 2; /* [0, 1] lists both of two */
}

static bool refuse_mask(api_error *error) {
    return API_FAIL(
        error, API_INVALID, "A.rows",
        "A.rows: found a 0 or a 1 for each entry of x, which looks like a mask; expected "
        "the indices that were measured, with only their values in y");
}

bool job_looks_swapped(const job_spec *job) {
    const array *A = &job->arrays[JOB_A], *y = &job->arrays[JOB_Y];
    return A->values && array_is_vector(A) && y->rank == 2 && !array_is_vector(y) &&
           y->shape[0] == array_count(A);
}

static const char *likely_cause(const job_spec *job) {
    const array *y = &job->arrays[JOB_Y];
    size_t rows = vb_operator_rows(job->A), columns = vb_operator_columns(job->A);
    if (y->rank == 1 && y->shape[0] == rows + 1 && !y->is_complex && y->values[0] == 0)
        return "; its first value, 0, may be a header, as pandas writes for a series";
    if (y->rank == 2 && y->shape[1] == rows)
        return "; y is probably transposed, as each problem is one column";
    if (y->shape[0] == columns && job->arrays[JOB_A].values)
        return "; y matches the columns of A, so A is probably transposed";
    if (array_count(y) == columns && job->arrays[JOB_ROWS].values)
        return "; y has the size of x, but must hold only the values that A.rows lists";
    return "";
}

static bool refuse_y(const job_spec *job, api_error *error) {
    const array *y = &job->arrays[JOB_Y];
    size_t rows = vb_operator_rows(job->A), columns = vb_operator_columns(job->A);
    if (y->rank == 1)
        return API_FAIL(error, API_INVALID, "y",
                        "y: found %zu values, expected %zu, one for each row of A (%zu x %zu)%s",
                        y->shape[0], rows, rows, columns, likely_cause(job));
    return API_FAIL(error, API_INVALID, "y",
                    "y: found an array of shape %s, expected (%zu,) or (%zu, L), a row for each "
                    "row of A (%zu x %zu)%s",
                    array_shape_text(y).text, rows, rows, rows, columns, likely_cause(job));
}

bool job_fit_y(job_spec *job, api_error *error) {
    if (rows_are_a_mask(job))
        return refuse_mask(error);
    array *y = &job->arrays[JOB_Y];
    size_t rows = vb_operator_rows(job->A), count = array_count(y);
    bool one_row_each = rows == 1 && y->rank == 2 && y->shape[0] == 1 && count > 1;
    if (array_is_vector(y) && !one_row_each) {
        y->rank = 1;
        y->shape[0] = count;
    }
    job->y_columns = count / rows;
    array by_rows = flat_shape(rows, job->y_columns);
    /* A square A, such as a blur, gives a y that is a picture like x. */
    array like_x = shape_as_array(&job->shape, job->y_columns);
    bool fits = array_same_shape(y, &by_rows) ||
                (rows == vb_operator_columns(job->A) && array_same_shape(y, &like_x));
    return (fits && count == rows * job->y_columns) || refuse_y(job, error);
}

array job_x_shape(const job_spec *job) {
    return job->shape.rank > 0 ? shape_as_array(&job->shape, job->y_columns)
                               : flat_shape(vb_operator_columns(job->A), job->y_columns);
}

static bool check_x_true(const job_spec *job, api_error *error) {
    const array *truth = &job->arrays[JOB_X_TRUE];
    size_t columns = vb_operator_columns(job->A), count = columns * job->y_columns;
    array x = job_x_shape(job), by_rows = flat_shape(columns, job->y_columns);
    if (array_is_vector(truth) && array_count(truth) != count)
        return API_FAIL(error, API_INVALID, "x_true",
                        "x_true: found %zu values, expected %zu, as x has shape %s",
                        array_count(truth), count, array_shape_text(&x).text);
    if (!array_is_vector(truth) && !array_same_shape(truth, &x) &&
        !array_same_shape(truth, &by_rows))
        return API_FAIL(error, API_INVALID, "x_true",
                        "x_true: found an array of shape %s, expected %s like x, or a flat list",
                        array_shape_text(truth).text, array_shape_text(&x).text);
    for (size_t i = 0, doubles = array_doubles(truth); i < doubles; i++)
        if (!isfinite(truth->values[i]))
            return API_FAIL(error, API_INVALID, "x_true",
                            "x_true[%zu]: found %g, expected a finite number",
                            i / array_parts(truth), truth->values[i]);
    return true;
}

bool job_check_x(const job_spec *job, api_error *error) {
    array x = job_x_shape(job);
    array coefficients =
        flat_shape(job->dictionary ? vb_operator_columns(job->dictionary) : 0, job->y_columns);
    return array_check_size(&x, "x", error) &&
           array_check_size(&coefficients, "coefficients", error) &&
           (!job->arrays[JOB_X_TRUE].values || check_x_true(job, error));
}
