/* Prefetching while lane buffers are summed, so that memory works when the CPU does. */
#ifndef EFP_KERNELS_SCAN_PREFETCH_H
#define EFP_KERNELS_SCAN_PREFETCH_H

#include "../simd/vector.h"
#include "interface.h"

/* A way through an array's part of a request, a vector at a time, in runs. */
typedef struct {
    uintptr_t place;
    ptrdiff_t left, run, move, jump;
} prefetcher;

/* The next request's input, and this one's results. */
typedef struct {
    prefetcher input, results;
} prefetchers;

static prefetcher prefetcher_for(const efp_strided *array, size_t lanes, size_t steps) {
    bool is_across = __builtin_labs(array->lane) < __builtin_labs(array->step);
    ptrdiff_t run = (ptrdiff_t)(((is_across ? lanes : steps) + WIDTH - 1) / WIDTH);
    ptrdiff_t move = WIDTH * (is_across ? array->lane : array->step);
    return (prefetcher){(uintptr_t)array->data + (uintptr_t)array->ahead, run, run, move,
                        (is_across ? array->step : array->lane) - run * move};
}

EFP_INLINE void prefetch_next(prefetcher *way) {
    __builtin_prefetch((const void *)way->place, 0, 2);
    way->place += (uintptr_t)way->move;
    if (__builtin_expect(--way->left > 0, 1)) return;
    way->left = way->run;
    way->place += (uintptr_t)way->jump;
}

/* These take NULL, for an input that is in the cache. */

EFP_INLINE void prefetch_step(prefetchers *ahead) {
    if (!ahead) return;
    prefetch_next(&ahead->input);
    prefetch_next(&ahead->results);
}

/* For a pass that follows prefetch_lead over the same steps. */
EFP_INLINE void prefetch_results(prefetchers *ahead) {
    if (ahead) prefetch_next(&ahead->results);
}

/* For the steps that have no result. */
EFP_INLINE void prefetch_lead(prefetchers *ahead, size_t steps) {
    for (size_t i = 0; ahead && i < steps; i++) prefetch_next(&ahead->input);
}

#endif
