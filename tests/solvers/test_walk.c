/* The sampler's moves, against the posterior of every support of a small problem. */
#include "check_main.h"
#include "fixtures.h"
#include "models/auto/walk.h"
#include "posterior/cholesky.h"
#include "vector.h"

#include <cblas.h>

enum { ROWS = 6, COLUMNS = 5, SUPPORTS = 1 << COLUMNS, MOST = 2 * ROWS };
enum { SCANS = 40000, RIDGE_DRAWS = 1000 };

/* Real, complex, joint, and both. */
static const struct { size_t parts, signals; } cases[] = {{1, 1}, {2, 1}, {1, 3}, {2, 2}};

typedef struct {
    double A[MOST * COLUMNS], y[3 * MOST], block[MOST * MOST];
    vb_operator *given;
    vb_design design;
    vb_system system;
    vb_slab slab;
    vb_walk walk;
    double *storage;
} bench;

/* Each column is much like the last, so that every kind of move is taken. */
static void make_problem(bench *it, size_t parts, size_t signals) {
    random_stream stream = random_stream_from(parts + 2 * signals);
    for (size_t i = 0; i < COUNT_OF(it->A); i++)
        it->A[i] =
            random_normal(&stream) + (i % (COLUMNS * parts) < parts ? 0 : 2 * it->A[i - parts]);
    for (size_t i = 0; i < COUNT_OF(it->y); i++)
        it->y[i] = random_normal(&stream);
    it->given = (parts == 2 ? vb_operator_dense_complex : vb_operator_dense)(ROWS, COLUMNS, it->A);
    vb_problem problem = {it->given, it->y, signals, .y_is_complex = parts == 2};
    vb_settings settings = settings_named("auto");
    ck_assert(vb_design_init(&it->design, &problem, &settings));
    ck_assert(vb_system_init(&it->system, &it->design, signals));
    vb_system_load(&it->system, &problem, 0, true);
}

static void set_up(bench *it, int run) {
    vb_use_threads(1);
    make_problem(it, cases[run].parts, cases[run].signals);
    const vb_system *system = &it->system;
    size_t slab_size = vb_slab_size(system, system->width);
    it->storage = vb_doubles(slab_size + vb_walk_size(system, system->width));
    ck_assert_ptr_nonnull(it->storage);
    vb_slab_init(&it->slab, system, system->width, 0, it->storage);
    it->slab.noise_variance = it->slab.variance = 1;
    vb_walk_init(&it->walk, &it->slab, system, system->width, it->storage + slab_size);
    vb_subset_load(&it->walk.subset, it->block);
}

static void tear_down(bench *it) {
    free(it->storage);
    vb_system_free(&it->system);
    vb_design_free(&it->design);
    vb_operator_free(it->given);
}

/* The density of y, from its covariance, for one draw of the members' ridges. */
static double likelihood(bench *it, unsigned support) {
    size_t rows = it->system.rows, width = it->system.width;
    double covariance[MOST * MOST] = {0}, whitened[MOST], log_determinant, exponent = 0;
    for (size_t i = 0; i < rows; i++)
        covariance[i * rows + i] = 1;
    for (size_t n = 0; n < COLUMNS; n++) {
        double variance = (support >> n & 1) / vb_slab_draw_ridge(&it->slab, 0, 0);
        for (size_t j = n; j < width; j += COLUMNS)
            cblas_dsyr(CblasColMajor, CblasLower, rows, variance, it->block + j, width, covariance,
                       rows);
    }
    ck_assert(vb_cholesky(rows, covariance, &log_determinant));
    for (size_t signal = 0; signal < it->system.signals; signal++) {
        cblas_dcopy(rows, it->system.y + signal * rows, 1, whitened, 1);
        cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, rows, covariance, rows,
                    whitened, 1);
        exponent += log_determinant + cblas_ddot(rows, whitened, 1, whitened, 1);
    }
    return exp(-exponent / 2);
}

static unsigned support_of(const vb_subset *subset) {
    unsigned support = 0;
    for (size_t place = 0; place < subset->count; place++)
        support |= 1U << vb_subset_entry_at(subset, place);
    return support;
}

START_TEST(each_support_comes_up_as_often_as_its_posterior_says) {
    bench it = {0};
    set_up(&it, _i);
    double exact[SUPPORTS] = {0}, seen[SUPPORTS] = {0};
    for (unsigned support = 0; support < SUPPORTS; support++)
        for (size_t draw = 0; draw < RIDGE_DRAWS; draw++)
            exact[support] += likelihood(&it, support);
    cblas_dscal(SUPPORTS, 1 / cblas_dasum(SUPPORTS, exact, 1), exact, 1);
    for (size_t scan = 0; scan < SCANS; scan++) {
        vb_subset_refresh(&it.walk.subset);
        vb_walk_scan(&it.walk);
        seen[support_of(&it.walk.subset)] += 1.0 / SCANS;
    }
    double distance = 0;
    for (unsigned support = 0; support < SUPPORTS; support++)
        distance += fabs(seen[support] - exact[support]) / 2;
    ck_assert_double_lt(distance, 0.03);
    tear_down(&it);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_support_comes_up_as_often_as_its_posterior_says, 0,
                        COUNT_OF(cases));
}
