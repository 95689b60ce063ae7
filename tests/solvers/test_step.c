/* The Gaussian step's contract, against its formulas in long double, on every device present. */
#include "backends/placement.h"
#include "check_main.h"
#include "fixtures.h"
#include "posterior/step.h"
#include "vector.h"

enum { MOST = 200, ROUNDS = 4 };

typedef struct {
    size_t rows, columns, parts, signals;
    double noise_variance;
} step_case;

static const step_case cases[] = {
    {1, 1, 1, 1, 0.1},     {40, 97, 1, 1, 0.1},  {97, 40, 1, 1, 0.1},
    {131, 170, 1, 1, 0.1}, {70, 200, 1, 3, 0.1}, {33, 80, 2, 1, 0.1},
    {80, 45, 2, 2, 0.1},   {90, 70, 1, 1, 1e-8}, {21, 35, 2, 7, 0.1},
};
enum { CASE_COUNT = COUNT_OF(cases) };

typedef struct {
    double A[MOST * MOST], y[3 * MOST], block[MOST * MOST];
    double mean[3 * MOST], variance[MOST];
    double found_mean[3 * MOST], found_variance[MOST], determined[MOST], residual[3 * MOST];
    long double lower[MOST][MOST];
    random_stream stream;
    vb_operator *given;
    vb_design design;
    vb_system system;
    vb_prior prior;
    vb_posterior posterior;
} bench;

/* Runs past CASE_COUNT are on the GPU. */
static bench *set_up(int run) {
    step_case chosen = cases[run % CASE_COUNT];
    bench *it = calloc(1, sizeof *it);
    ck_assert_ptr_nonnull(it);
    vb_use_threads(1);
    it->stream = random_stream_from(run % CASE_COUNT);
    for (size_t i = 0; i < COUNT_OF(it->A); i++)
        it->A[i] = random_normal(&it->stream);
    for (size_t i = 0; i < COUNT_OF(it->y); i++)
        it->y[i] = random_normal(&it->stream);
    it->given = (chosen.parts == 2 ? vb_operator_dense_complex
                                   : vb_operator_dense)(chosen.rows, chosen.columns, it->A);
    vb_problem problem = {it->given, it->y, chosen.signals, .y_is_complex = chosen.parts == 2};
    vb_settings settings = settings_named("ard");
    ck_assert(vb_design_init(&it->design, &problem, &settings));
    if (run >= CASE_COUNT)
        ck_assert_pstr_eq(vb_design_to_gpu(&it->design), NULL);
    ck_assert(vb_system_init(&it->system, &it->design, chosen.signals));
    vb_system_load(&it->system, &problem, 0, true);

    size_t all[MOST];
    for (size_t n = 0; n < it->system.width; n++)
        all[n] = n;
    vb_system_gather(&it->system, it->system.width, all, NULL, it->block);
    for (size_t n = 0; n < COUNT_OF(it->mean); n++)
        it->mean[n] = random_normal(&it->stream);
    it->prior = (vb_prior){it->mean, it->variance, chosen.noise_variance};
    it->posterior = (vb_posterior){it->found_mean, it->found_variance, it->determined,
                                   .residual = it->residual};
    return it;
}

static void tear_down(bench *it, vb_step *step) {
    vb_step_free(step);
    vb_system_free(&it->system);
    vb_design_free(&it->design);
    vb_operator_free(it->given);
    free(it);
}

static long double entry(const bench *it, size_t row, size_t column) {
    return it->block[row * it->system.width + column];
}

/* C = L L'. Returns log |C|. */
static long double factor_covariance(bench *it) {
    long double log_determinant = 0;
    for (size_t i = 0; i < it->system.rows; i++) {
        for (size_t j = 0; j <= i; j++) {
            long double sum = i == j ? it->prior.noise_variance : 0;
            for (size_t n = 0; n < it->system.width; n++)
                sum += entry(it, i, n) * it->variance[n % it->system.columns] * entry(it, j, n);
            for (size_t k = 0; k < j; k++)
                sum -= it->lower[i][k] * it->lower[j][k];
            it->lower[i][j] = i == j ? sqrtl(sum) : sum / it->lower[j][j];
        }
        log_determinant += 2 * logl(it->lower[i][i]);
    }
    return log_determinant;
}

static void whiten(const bench *it, long double *vector) {
    for (size_t i = 0; i < it->system.rows; i++) {
        for (size_t k = 0; k < i; k++)
            vector[i] -= it->lower[i][k] * vector[k];
        vector[i] /= it->lower[i][i];
    }
}

static long double dot(const bench *it, const long double *a, const long double *b) {
    long double sum = 0;
    for (size_t i = 0; i < it->system.rows; i++)
        sum += a[i] * b[i];
    return sum;
}

static long double residual_of(const bench *it, const double *x, size_t signal, size_t row) {
    long double left = it->system.y[signal * it->system.rows + row];
    for (size_t n = 0; n < it->system.width; n++)
        left -= entry(it, row, n) * x[signal * it->system.width + n];
    return left;
}

/* Returns r' C^-1 r, for r = y - A m. */
static long double check_signal(const bench *it, size_t signal, double tolerance, bool exact) {
    long double surprise[MOST] = {0}, column[MOST] = {0};
    for (size_t i = 0; i < it->system.rows; i++) {
        surprise[i] = residual_of(it, it->mean, signal, i);
        ck_assert_double_eq_tol(it->residual[signal * it->system.rows + i],
                                residual_of(it, it->found_mean, signal, i), tolerance);
    }
    whiten(it, surprise);
    for (size_t n = 0, at = signal * it->system.width; n < it->system.width; n++, at++) {
        for (size_t i = 0; i < it->system.rows; i++)
            column[i] = entry(it, i, n);
        whiten(it, column);
        double d = it->variance[n % it->system.columns], g = d * dot(it, column, column);
        ck_assert_double_eq_tol(it->found_mean[at], it->mean[at] + d * dot(it, column, surprise),
                                tolerance);
        if (exact && n < it->system.columns) {
            ck_assert_double_eq_tol(it->determined[n], g, tolerance);
            ck_assert_double_eq_tol(it->found_variance[n], d * (1 - g), tolerance);
        }
    }
    return dot(it, surprise, surprise);
}

static void check_posterior(bench *it, double tolerance, bool exact) {
    long double volume = it->system.rows * VB_LOG_TWO_PI + factor_covariance(it), evidence = 0;
    for (size_t signal = 0; signal < it->system.signals; signal++)
        evidence -= (volume + check_signal(it, signal, tolerance, exact)) / 2;
    if (exact)
        ck_assert_double_eq_tol(it->posterior.log_evidence / evidence, 1, tolerance);
}

/* Columns die from round to round, as in a solve, and at last some come back. */
START_TEST(the_direct_step_is_exact) {
    static const double live_share[ROUNDS] = {1, 0.3, 0.2, 0.8};
    bench *it = set_up(_i);
    vb_step *step = vb_direct_step(&it->system, 0);
    ck_assert_ptr_nonnull(step);
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t n = 0; n < it->system.columns; n++)
            it->variance[n] = (n * 7 % 10 < 10 * live_share[round]) * random_uniform(&it->stream);
        ck_assert(step->solve(step, &it->prior, &it->posterior));
        check_posterior(it, 1e-8, true);
    }
    tear_down(it, step);
}
END_TEST

START_TEST(the_iterative_step_reaches_the_posterior_mean) {
    bench *it = set_up(_i);
    vb_step *step = vb_iterative_step(&it->system, 0);
    ck_assert_ptr_nonnull(step);
    vb_fill(it->variance, it->system.columns, 0.5);
    for (int round = 0; round < 2 * ROUNDS; round++)
        ck_assert(step->solve(step, &it->prior, &it->posterior));
    check_posterior(it, 1e-7, false);
    tear_down(it, step);
}
END_TEST

static double total_determined(const bench *it) {
    double sum = 0;
    for (size_t n = 0; n < it->system.columns; n++)
        sum += it->determined[n];
    return sum;
}

/* Each solve starts from what the last prior left, and that must not linger. */
START_TEST(the_probing_step_follows_a_changing_prior) {
    bench *it = set_up(_i);
    vb_step *step = vb_probing_step(&it->system, 0), *exact = vb_direct_step(&it->system, 0);
    ck_assert(step && exact);
    vb_fill(it->mean, COUNT_OF(it->mean), 0);
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t n = 0; n < it->system.columns; n++)
            it->variance[n] = ((n + round) % 3 > 0) * random_uniform(&it->stream);
        ck_assert(exact->solve(exact, &it->prior, &it->posterior));
        double determined = total_determined(it);
        vb_fill(it->found_mean, COUNT_OF(it->found_mean), 0);
        ck_assert(step->solve(step, &it->prior, &it->posterior));
        check_posterior(it, 0.1, false);
        ck_assert_double_eq_tol(total_determined(it), determined, 0.15 * determined + 0.5);
    }
    vb_step_free(exact);
    tear_down(it, step);
}
END_TEST

START_TEST(a_prior_that_is_not_finite_is_reported) {
    bench *it = set_up(_i);
    vb_step *step = vb_direct_step(&it->system, 0);
    ck_assert_ptr_nonnull(step);
    vb_fill(it->variance, it->system.columns, INFINITY);
    ck_assert(!step->solve(step, &it->prior, &it->posterior));
    vb_fill(it->variance, it->system.columns, 1);
    ck_assert(step->solve(step, &it->prior, &it->posterior));
    check_posterior(it, 1e-8, true);
    tear_down(it, step);
}
END_TEST

void add_tests(TCase *tests) {
    int runs = CASE_COUNT * (1 + use_gpu_if_present());
    tcase_add_loop_test(tests, the_direct_step_is_exact, 0, runs);
    tcase_add_loop_test(tests, the_iterative_step_reaches_the_posterior_mean, 0, runs);
    tcase_add_loop_test(tests, the_probing_step_follows_a_changing_prior, 0, runs);
    tcase_add_loop_test(tests, a_prior_that_is_not_finite_is_reported, 0, runs);
}
