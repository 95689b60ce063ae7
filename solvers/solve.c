/* A whole solve: one design, then a fit for each column of y, or one for them all. */
#include "backends/gpu.h"
#include "backends/placement.h"
#include "driver.h"
#include "models/model.h"
#include "posterior/spectral.h"
#include "result.h"
#include "sharing.h"
#include "vbrecon/runtime.h"
#include "vector.h"

#include <omp.h>
#include <stdatomic.h>
#include <time.h>

typedef struct {
    const vb_problem *problem;
    const vb_settings *settings;
    const vb_observer *observer;
    vb_design design;
    vb_result *result;
    size_t signals;              /* the columns in each fit */
    vb_diagnostics *diagnostics; /* of each fit */
    _Atomic vb_status status;    /* the first failure */
    const char *gpu_fault;
    int calling_level; /* of OpenMP's nesting */
} job;

static void fail(job *work, vb_status status) {
    atomic_compare_exchange_strong(&work->status, &(vb_status){VB_OK}, status);
}

static bool has_stopped(void *context) {
    job *work = context;
    const vb_observer *observer = work->observer;
    if (observer && observer->should_stop && observer->should_stop(observer->context))
        fail(work, VB_CANCELLED);
    if (vb_backend_of(work->design.A)->fault(work->design.A))
        fail(work, VB_GPU_FAILED);
    return work->status != VB_OK;
}

/* Only the caller's own thread reports progress. */
static bool relay(const vb_iteration *iteration, void *context) {
    const job *work = context;
    const vb_observer *observer = work->observer;
    bool calling_thread = omp_get_level() == work->calling_level || omp_get_thread_num() == 0;
    return !observer || !observer->on_iteration || !calling_thread ||
           observer->on_iteration(iteration, observer->context);
}

/* Advances a fit until it is done, or until its next step can be shared with others. A fit that
 * has ended is freed, and then this returns false. */
static bool carry_on(job *work, vb_fit *fit, vb_status status, bool step_is_taken) {
    while (status == VB_OK && !fit->done && (step_is_taken || !vb_spectral_can_batch(fit->step))) {
        status = vb_drive_advance(fit);
        step_is_taken = false;
    }
    if (status == VB_OK && !fit->done)
        return true;
    fail(work, status == VB_OK ? vb_result_take(work->result, fit, work->problem) : status);
    work->diagnostics[fit->first_column / work->signals] = fit->diagnostics;
    fit->diagnostics = (vb_diagnostics){0};
    vb_fit_free(fit);
    return false;
}

/* The fits of a group go in step, so that their products with A become one matrix product. */
static void run_group(job *work, size_t first, size_t count) {
    vb_fit *fits = calloc(count, sizeof *fits), *waiting[VB_BATCH];
    double *room = vb_doubles(count > 1 ? vb_spectral_batch_size(&work->design) : 0);
    size_t left = 0;
    if (!fits || !room)
        fail(work, VB_NO_MEMORY);
    for (size_t k = 0; k < count && fits && work->status == VB_OK; k++) {
        bool ready = vb_fit_init(&fits[k], work->problem, work->settings, &work->design,
                                 (first + k) * work->signals, work->signals);
        if (carry_on(work, &fits[k], ready ? vb_drive_start(&fits[k]) : VB_NO_MEMORY, false))
            waiting[left++] = &fits[k];
    }
    while (left > 0) {
        vb_spectral_call calls[VB_BATCH];
        for (size_t k = 0; k < left; k++)
            calls[k] =
                (vb_spectral_call){waiting[k]->step, &waiting[k]->prior, &waiting[k]->posterior};
        if (left > 1)
            vb_spectral_batch(calls, left, room);
        size_t before = left;
        for (size_t k = left = 0; k < before; k++)
            if (carry_on(work, waiting[k], VB_OK, true))
                waiting[left++] = waiting[k];
    }
    free(room);
    free(fits);
}

/* A large group saves passes over U, but the fits of a small one stay in the cache. */
static size_t group_size(const vb_operator *U) {
    return U && U->values ? vb_clamp(U->rows / 8.0, VB_BATCH / 4.0, VB_BATCH) : 1;
}

static void run_fits(job *work, size_t count) {
    size_t size = group_size(work->design.eigenbasis), threads = omp_get_max_threads();
    /* Only the OpenMP build of OpenBLAS knows to stay on one thread inside ours. */
    if (threads > 1 && !work->design.A->backend && count > (threads - 1) * size &&
        vb_blas_threading_in_use() == VB_BLAS_OPENMP) {
#pragma omp parallel for schedule(dynamic)
        for (size_t first = 0; first < count; first += size)
            run_group(work, first, count - first < size ? count - first : size);
    } else {
        for (size_t first = 0; first < count; first += size)
            run_group(work, first, count - first < size ? count - first : size);
    }
}

/* Waits while other solves hold the GPU's memory. */
static bool move_to_gpu(job *work) {
    while ((work->gpu_fault = vb_design_to_gpu(&work->design)) == vb_gpu_busy && !has_stopped(work))
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    return !work->gpu_fault;
}

static vb_status run(job *work, double started) {
    size_t columns = vb_y_columns(work->problem);
    work->signals = vb_setting(work->settings, &vb_joint) ? columns : 1;
    size_t count = columns / work->signals;
    const vb_model *model = vb_model_for(work->problem, work->settings);
    bool on_gpu = vb_needs_cuda(work->settings);
    bool shares = model == &vb_auto && !on_gpu; /* which only a CPU does */
    if (!vb_design_init(&work->design, work->problem, work->settings) ||
        (shares && !vb_design_share(&work->design, count)) ||
        !vb_result_init(work->result, work->problem, work->settings, &work->design) ||
        !(work->diagnostics = calloc(count, sizeof *work->diagnostics)))
        return VB_NO_MEMORY;
    if (on_gpu && !move_to_gpu(work))
        return work->status == VB_OK ? VB_GPU_FAILED : work->status;
    work->design.observer = (vb_observer){relay, work, has_stopped};
    work->design.deadline = started + vb_setting(work->settings, &vb_time_limit);
    run_fits(work, count);
    vb_result_summarise(work->result, work->diagnostics, count);
    const vb_backend *backend = vb_backend_of(work->design.A);
    work->result->diagnostics.device = backend->name;
    work->gpu_fault = backend->fault(work->design.A);
    return work->gpu_fault && work->status != VB_CANCELLED ? VB_GPU_FAILED : work->status;
}

static vb_status explain(vb_status status, const job *work, vb_error *error) {
    if (status == VB_CANCELLED)
        return vb_fail(error, status, "", "the solve was cancelled");
    if (status == VB_GPU_FAILED)
        return vb_fail(error, status, "options.device",
                       "options.device is \"cuda\", but the GPU could not solve this %zu x %zu "
                       "problem: %s",
                       work->problem->A->rows, work->problem->A->columns, work->gpu_fault);
    if (status == VB_NO_MEMORY)
        return vb_fail(error, status, "", "not enough memory for a %zu x %zu problem",
                       work->problem->A->rows, work->problem->A->columns);
    return vb_fail(error, status, "", "the arithmetic broke down: %s",
                   vb_setting(work->settings, &vb_schedule) == VB_SCHEDULE_PAPER
                       ? "the paper schedule needs A, y and the hyperparameters near unit scale, "
                         "which the fast schedule does not"
                       : "x or a hyperparameter is too far from the scale of A and y for double "
                         "precision");
}

vb_status vb_solve(const vb_problem *problem, const vb_settings *settings,
                   const vb_observer *observer, vb_result *result, vb_error *error) {
    double started = vb_seconds_now();
    *result = (vb_result){0};
    vb_status status = vb_validate(problem, settings, error);
    if (status != VB_OK)
        return status;
    if (vb_needs_cuda(settings) && vb_gpu_obstacle())
        return vb_fail(error, VB_INVALID, "options.device",
                       "options.device is \"cuda\", but %s; expected \"auto\" or \"cpu\"",
                       vb_gpu_obstacle());
    job work = {problem, settings, observer, .result = result, .calling_level = omp_get_level()};
    status = run(&work, started);
    free(work.diagnostics);
    vb_design_free(&work.design);
    if (status != VB_OK) {
        vb_result_free(result);
        return explain(status, &work, error);
    }
    result->diagnostics.solve_seconds = vb_seconds_now() - started;
    return VB_OK;
}
