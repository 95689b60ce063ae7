/* What element-wise loops share. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* A function marked VB_VECTORISED is compiled for three generations of x86-64, and the loader
 * picks one. The loader does that before ThreadSanitizer is ready, so its builds go without. */
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12 && !defined(__SANITIZE_THREAD__)
#define VB_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
/* glibc has vector forms of these, but declares them only under -ffast-math. */
__attribute__((simd("notinbranch"))) double exp(double);
__attribute__((simd("notinbranch"))) double log(double);
#else
#define VB_VECTORISED
#endif

#define VB_LOG_TWO_PI 1.8378770664093453

/* Unlike fmin and fmax, these are one vector instruction. A NaN in `value` passes through. */
static inline double vb_at_most(double value, double bound) {
    return value > bound ? bound : value;
}

static inline double vb_at_least(double value, double bound) {
    return value < bound ? bound : value;
}

static inline double vb_clamp(double value, double low, double high) {
    return vb_at_most(vb_at_least(value, low), high);
}

static inline double vb_square(double value) {
    return value * value;
}

/* Given a constant, GCC takes exp of the bound ahead of time, and then of each value unbounded. */
extern const double vb_widest_exponent;

/* exp(value) for weights. It stops short of underflow, where the vector form turns slow. */
static inline double vb_exp_weight(double value) {
    return exp(vb_clamp(value, -vb_widest_exponent, vb_widest_exponent));
}

static inline double vb_logistic(double log_odds) {
    return 1 / (1 + vb_exp_weight(-log_odds));
}

/* Zeroed bytes, or NULL. The caller frees them. */
void *vb_zeroed(size_t bytes);

/* Zeroed doubles, or NULL. The caller frees them. */
static inline double *vb_doubles(size_t count) {
    return count < SIZE_MAX / sizeof(double) ? vb_zeroed((count + 1) * sizeof(double)) : NULL;
}

/* Takes the next `count` doubles of a larger allocation. */
static inline double *vb_carve(double **next, size_t count) {
    double *taken = *next;
    *next += count;
    return taken;
}

static inline void vb_fill(double *values, size_t count, double value) {
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}
