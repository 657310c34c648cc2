/* Prefetching while lane buffers are summed, so that memory works when the CPU does. */
#ifndef EFP_KERNELS_SCAN_PREFETCH_H
#define EFP_KERNELS_SCAN_PREFETCH_H

#include "../simd/vector.h"
#include "interface.h"

enum { PREFETCH_INTERVAL = 16 }; /* results */

/* A way through an array's part of a request, a cache line at a time, in runs. */
typedef struct {
    uintptr_t place;
    ptrdiff_t move, jump;
    size_t left, run, burst;
} prefetcher;

/* The bursts cover `steps` of each lane while `results` are made. */
static prefetcher prefetcher_for(const efp_strided *array, size_t lanes, size_t steps,
                                 size_t results) {
    if (!array->data) return (prefetcher){0};
    bool is_across = __builtin_labs(array->lane) < __builtin_labs(array->step);
    ptrdiff_t near = is_across ? array->lane : array->step;
    size_t spacing = LEAST((size_t)__builtin_labs(near), CACHE_LINE);
    size_t run = ((is_across ? lanes : steps) - 1) * spacing / CACHE_LINE + 1 + is_across;
    ptrdiff_t move = spacing == CACHE_LINE ? near : near < 0 ? -CACHE_LINE : CACHE_LINE;
    size_t lines = run * (is_across ? steps : lanes);
    return (prefetcher){(uintptr_t)array->data + (uintptr_t)array->ahead,
                        move,
                        (is_across ? array->step : array->lane) - (ptrdiff_t)run * move,
                        run,
                        run,
                        lines * PREFETCH_INTERVAL * WIDTH / (lanes * results) + 1};
}

EFP_INLINE void prefetch_burst(prefetcher *way) {
    uintptr_t place = way->place;
    size_t left = way->left;
    for (size_t count = way->burst; count > 0; count--) {
        __builtin_prefetch((const void *)place, 0, 2);
        place += (uintptr_t)way->move;
        if (--left > 0) continue;
        left = way->run;
        place += (uintptr_t)way->jump;
    }
    way->place = place;
    way->left = left;
}

/* The next request's values and this one's results, or the next weights. */
typedef struct {
    prefetcher ways[2];
} prefetchers;

/* `ahead` may be NULL. */
EFP_INLINE void prefetch_at(prefetchers *ahead, size_t result) {
    if (__builtin_expect(!ahead || result % PREFETCH_INTERVAL != 0, 1)) return;
    for (int i = 0; i < 2; i++) prefetch_burst(&ahead->ways[i]);
}

#endif
