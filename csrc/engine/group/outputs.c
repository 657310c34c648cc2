/* Where the results of some bins go, and copying them there. */
#include "groups.h"

static size_t output_of(output_map map, size_t bin) {
    if (bin < map.run) return (size_t)(map.first + (ptrdiff_t)bin * map.step);
    return (size_t)(map.first + (ptrdiff_t)(bin / map.run) * map.pitch +
                    (ptrdiff_t)(bin % map.run) * map.step);
}

static bool is_evenly_spaced(output_map map, efp_lanes bins) {
    return map.count <= map.run || bins.first % map.run + bins.n <= map.run ||
           map.pitch == (ptrdiff_t)map.run * map.step;
}

/* `index` is room for a page of outputs. */
static efp_lanes outputs_of(output_map map, efp_lanes bins, ptrdiff_t *index) {
    if (is_evenly_spaced(map, bins))
        return (efp_lanes){output_of(map, bins.first), bins.n, map.step, NULL};
    for (size_t i = 0, column = bins.first % map.run; i < bins.n; column = 0) {
        ptrdiff_t output = (ptrdiff_t)output_of(map, bins.first + i);
        for (; column < map.run && i < bins.n; column++, output += map.step) index[i++] = output;
    }
    return (efp_lanes){0, bins.n, 1, index};
}

/* `size` is a constant. */
EFP_INLINE void copy_as(size_t size, char *restrict to, ptrdiff_t to_step, const char *from,
                        ptrdiff_t from_step, size_t n) {
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < (ptrdiff_t)n; i++)
        memcpy(to + i * to_step, from + i * from_step, size);
}

/* The steps count bytes. */
EFP_INLINE void copy_elements(size_t size, char *to, ptrdiff_t to_step, const char *from,
                              ptrdiff_t from_step, size_t n) {
    to_step == (ptrdiff_t)size &&from_step == to_step ? (void)memcpy(to, from, n * size)
    : size == 8                                       ? copy_as(8, to, to_step, from, from_step, n)
    : size == 4                                       ? copy_as(4, to, to_step, from, from_step, n)
    : size == 1 ? copy_as(1, to, to_step, from, from_step, n)
                : copy_as(size, to, to_step, from, from_step, n);
}

/* Copies the results of some bins, which `from` has from number `first` on, to their outputs. */
static void copy_results(const group_call *call, efp_target from, size_t first, output_map map,
                         efp_lanes bins) {
    size_t size = efp_result_size(&call->formula);
    size_t column = bins.first % map.run, start = output_of(map, bins.first - column);
    /* NOLINTBEGIN(clang-analyzer-core.NullPointerArithm): it takes the rounder for NULL */
    for (size_t i = first, end = first + bins.n; i < end; column = 0, start += (size_t)map.pitch) {
        size_t output = start + column * (size_t)map.step, n = LEAST(map.run - column, end - i);
        copy_elements(size, call->target.values + output * size, map.step * (ptrdiff_t)size,
                      from.values + i * size, (ptrdiff_t)size, n);
        if (from.empty)
            copy_as(1, (char *)call->target.empty + output, map.step, (char *)from.empty + i, 1, n);
        i += n;
    }
    /* NOLINTEND(clang-analyzer-core.NullPointerArithm) */
}

static efp_target dense_target(const group_call *call, page_rounder *rounder) {
    return (efp_target){(char *)rounder->results, call->target.empty ? rounder->empty : NULL};
}

/* Rounds the summaries, and returns the number of unproved lanes. `finish` writes only at even
 * steps. */
static size_t finish_page(const group_call *call, page_rounder *rounder, output_map map,
                          efp_lanes bins) {
    const efp_ball_loops *ball = call->engine->kernel->ball;
    if (is_evenly_spaced(map, bins))
        return ball->finish(&call->formula, rounder->summaries, outputs_of(map, bins, NULL),
                            call->target, rounder->unproved);
    efp_target dense = dense_target(call, rounder);
    size_t unproved = ball->finish(&call->formula, rounder->summaries,
                                   (efp_lanes){.n = bins.n, .step = 1}, dense, rounder->unproved);
    copy_results(call, dense, 0, map, bins);
    return unproved;
}
