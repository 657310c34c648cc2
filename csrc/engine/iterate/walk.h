/* The one walk over arrays: some of their axes, cut into views that can be visited in any order. */
#ifndef EFP_ENGINE_ITERATE_WALK_H
#define EFP_ENGINE_ITERATE_WALK_H

#include "../engine.h"

/* A view spans up to `size.columns` along axis `inner` and `size.rows` along axis `outer`. */
typedef struct {
    int dimensions; /* at least two, the fastest first; some may have length one */
    int inner, outer;
    efp_extent size;
    size_t elements, views;
    efp_axis axes[MAX_AXES + 2];
} efp_walk;

/* A two-dimensional piece of every operand. */
typedef struct {
    efp_offsets at;
    efp_extent extent;
    const efp_offsets *pitch, *stride;
} efp_block_view;

/* Takes the axes in `chosen`, merged where possible. With `origin`, it may also reverse and
 * reorder them to follow memory, and moves the origin to match; without, they stay in C order. */
void efp_walk_arrange(efp_walk *walk, const efp_input *input, uint64_t chosen, efp_offsets *origin);
void efp_walk_copy(efp_walk *copy, const efp_walk *walk);

/* The fastest axis of at least `length` elements, or else the longest. */
int efp_walk_long_axis(const efp_walk *walk, size_t length);

void efp_walk_cut(efp_walk *walk, int inner, efp_extent size);
/* Cuts into views of up to `elements`. Unless `in_order`, a long axis is made the inner one. */
void efp_walk_cut_whole(efp_walk *walk, size_t elements, bool in_order);

void efp_walk_locate(const efp_walk *walk, size_t number, const efp_offsets *origin,
                     efp_block_view *view);

/* Trades a view that is a whole piece of one long row for as many elements in several rows,
 * which lie far apart. The traded views still cover the row once. `pitch` is room for the view's.
 */
bool efp_walk_fold(const efp_walk *walk, size_t number, size_t rows, efp_block_view *view,
                   efp_offsets *pitch);

/* The stride that a walk follows: that of the values, or the longer one of two variables, since the
 * other may be a short series. If they have none, it is that of the groups. */
EFP_INLINE ptrdiff_t efp_leading_stride(const efp_offsets *stride) {
    ptrdiff_t own = stride->of[VALUES];
    if (__builtin_labs(stride->of[COVARIATE]) > __builtin_labs(own)) return stride->of[COVARIATE];
    return own ? own : stride->of[GROUP];
}

/* How far apart in memory an axis's elements are. */
size_t efp_axis_spacing(const efp_axis *axis);

EFP_INLINE void efp_prefetch_outputs(const efp_formula *formula, efp_target target,
                                     efp_lanes lanes) {
    const size_t size = efp_result_size(formula);
    for (size_t i = 0; lanes.step == 1 && i < lanes.n * size; i += CACHE_LINE)
        __builtin_prefetch(target.values + lanes.first * size + i, 1);
}

EFP_INLINE void efp_advance(efp_offsets *at, const efp_offsets *stride, ptrdiff_t steps) {
    for (int operand = 0; operand < OPERANDS; operand++)
        at->of[operand] += steps * stride->of[operand];
}

#endif
