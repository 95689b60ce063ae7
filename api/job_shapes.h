/* How the shapes of y, x and the other arrays of a job must agree. */
#pragma once

#include "api/job_spec.h"

/* An array with no values: `shape`, then an axis for the columns of y if there are several. */
array shape_as_array(const vb_shape *shape, size_t y_columns);

/* Sets job->y_columns, and makes a y of one row or column flat. Needs job->A. */
bool job_fit_y(job_spec *job, api_error *error);

/* The shape that x has in the result, with no values. Needs job->y_columns. */
array job_x_shape(const job_spec *job);

/* Refuses an x that would be too large, and an x_true that does not match it. */
bool job_check_x(const job_spec *job, api_error *error);

/* Whether A is a flat list, a row or a column, with a value for each row of a matrix y. */
bool job_looks_swapped(const job_spec *job);
