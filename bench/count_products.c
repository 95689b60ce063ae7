/* Linked into the program, this counts its products with A or its eigenbasis, and ends the standard
 * error with their number and the CPU milliseconds since its libraries were loaded. */
#include "system.h"

#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

typedef void product(const vb_system *system, const double *in, double *out);

static atomic_size_t products;

#define COUNT(name, count)                                                                         \
    product real_##name __asm__("__real_vb_system_" #name);                                        \
    product counted_##name __asm__("__wrap_vb_system_" #name);                                     \
    void counted_##name(const vb_system *system, const double *in, double *out) {                  \
        products += (count);                                                                       \
        real_##name(system, in, out);                                                              \
    }

COUNT(apply, 1)
COUNT(adjoint, 1)
COUNT(adjoint_all, system->signals)
COUNT(residual, in ? system->signals : 0)
COUNT(to_spectrum, 1)
COUNT(from_spectrum, 1)

static clock_t loaded;

__attribute__((constructor)) static void start(void) {
    loaded = clock();
}

__attribute__((destructor)) static void report(void) {
    fprintf(stderr, "\n%zu %f\n", (size_t)products,
            1e3 * (double)(clock() - loaded) / CLOCKS_PER_SEC);
}
