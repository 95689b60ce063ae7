/* Random numbers as a function of a counter: no state to share, and loops vectorise. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* Uniform in [-1, 1), by the SplitMix64 finaliser. */
static inline double vb_random_signed(uint64_t stream, uint64_t index) {
    uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15U + stream * 0xd1342543de82ef95U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return (int32_t)(bits >> 32) * 0x1p-31;
}

static inline void vb_random_signs(uint64_t stream, size_t count, double *signs) {
    for (size_t i = 0; i < count; i++)
        signs[i] = copysign(1, vb_random_signed(stream, i));
}
