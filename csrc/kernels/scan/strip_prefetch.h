/* Prefetching while strips are summed, so that memory works when the CPU does. */
#ifndef EFP_KERNELS_SCAN_STRIP_PREFETCH_H
#define EFP_KERNELS_SCAN_STRIP_PREFETCH_H

#include "../simd/vector.h"
#include "strip_loops.h"

/* A way through the memory of an array's strips, a vector at a time, in runs. */
typedef struct {
    uintptr_t place;
    ptrdiff_t left, run, move, jump;
} prefetcher;

EFP_INLINE prefetcher prefetcher_for(const efp_strided *array, size_t lanes, size_t steps) {
    bool is_across = __builtin_labs(array->lane) < __builtin_labs(array->step);
    ptrdiff_t run = (ptrdiff_t)(((is_across ? lanes : steps) + WIDTH - 1) / WIDTH);
    ptrdiff_t move = WIDTH * (is_across ? array->lane : array->step);
    return (prefetcher){(uintptr_t)array->data + (uintptr_t)array->ahead, run, run, move,
                        (is_across ? array->step : array->lane) - run * move};
}

EFP_INLINE void prefetch_next(prefetcher *way) {
    __builtin_prefetch((const void *)way->place, 0, 2);
    way->place += (uintptr_t)way->move;
    if (--way->left > 0) return;
    way->left = way->run;
    way->place += (uintptr_t)way->jump;
}

/* The next request's values, and this one's results. Short loops work on a copy, in registers. */
typedef struct {
    prefetcher values, results;
} prefetchers;

EFP_INLINE void prefetch_step(prefetchers *ahead) {
    prefetch_next(&ahead->values);
    prefetch_next(&ahead->results);
}

#endif
