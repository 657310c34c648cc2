/* The sweeps that are compiled. Each sums a block to one lane, or to one for each row or column. */
#ifndef EFP_KERNELS_REDUCE_SWEEP_H
#define EFP_KERNELS_REDUCE_SWEEP_H

#include "sweep_loops.h"

/* The adder, the filter, the type and the factors. */
enum { DOUBLES, FLOATS };
/* clang-format off */
#define LEAVING_OUT(X, adder, single, factor) \
    X(adder, KEEP_ALL, single, factor) \
    X(adder, DROP_NAN, single, factor) \
    X(adder, BY_MASK, single, factor)
#define OF_EITHER_TYPE(X, estimate, single) \
    LEAVING_OUT(X, SPLIT, single, ALONE) \
    X(SPLIT, KEEP_EVEN, single, ALONE) \
    X(SPLIT, SWAP_BYTES, single, ALONE) \
    LEAVING_OUT(X, estimate, single, ALONE) \
    LEAVING_OUT(X, estimate, single, SQUARED) \
    X(estimate, KEEP_ALL, single, TIMES_Y) \
    X(estimate, BY_MASK, single, TIMES_Y) \
    X(estimate, KEEP_ALL, single, SQUARED_TIMES_Y) \
    X(estimate, BY_MASK, single, SQUARED_TIMES_Y) \
    LEAVING_OUT(X, CHECKED, single, ALONE) \
    X(RANGE, KEEP_ALL, single, ALONE) \
    X(RANGE, BY_MASK, single, ALONE)
#define EACH_VARIANT(X) \
    OF_EITHER_TYPE(X, PLAIN, FLOATS) \
    LEAVING_OUT(X, CHECKED, FLOATS, SQUARED) \
    X(CHECKED, KEEP_ALL, FLOATS, TIMES_Y) \
    X(COMPENSATED, KEEP_ALL, FLOATS, SQUARED) \
    OF_EITHER_TYPE(X, COMPENSATED, DOUBLES)
/* clang-format on */

/* Each is a function of its own, so that its loops have the registers to themselves. */
#define DEFINE_VARIANT(adder, filter, single, factor)                                \
    __attribute__((noinline)) static unsigned sweep_##adder##filter##single##factor( \
        efp_sweep *request, efp_extent extent) {                                     \
        return sweep_as((variant){adder, filter, single, factor}, request, extent);  \
    }
EACH_VARIANT(DEFINE_VARIANT)

#define LIST_VARIANT(adder, filter, single, factor) \
    [adder][filter][single][factor] = sweep_##adder##filter##single##factor,
static unsigned (*const variants[RANGE + 1][SWAP_BYTES + 1][2][SQUARED_TIMES_Y + 1])(efp_sweep *,
                                                                                     efp_extent) = {
    EACH_VARIANT(LIST_VARIANT)};

static factor_kind factor_of(const efp_sweep *request) {
    if (request->factors != 2) return request->factors == 3 ? SQUARED_TIMES_Y : ALONE;
    bool is_square = request->x.data == request->y.data && request->x.pitch == request->y.pitch &&
                     request->x.repeats == request->y.repeats;
    return is_square ? SQUARED : TIMES_Y;
}

static void repeat_first_vector(double *lanes, size_t n) {
    for (size_t i = WIDTH; lanes && i < n; i += WIDTH) store(lanes + i, load(lanes));
}

/* Weights that broadcast give every lane the same sum, so one vector of lanes is enough. */
static unsigned sweep(efp_sweep *request) {
    unsigned (*loop)(efp_sweep *, efp_extent) =
        variants[request->adder][request->filter][request->x.single][factor_of(request)];
    if (!loop) return UNLISTED_VARIANT;
    efp_extent extent = request->extent;
    size_t *lanes = request->loop == BY_ROW ? &extent.rows : &extent.columns;
    size_t all = *lanes;
    if (request->loop != ALONG && request->factors == 1 && request->filter == KEEP_ALL &&
        (request->loop == BY_ROW ? request->x.pitch == 0 : request->x.repeats))
        *lanes = LEAST(all, WIDTH);
    fpu_clear_flags();
    unsigned raised = loop(request, extent);
    if (*lanes == all) return raised;
    for (int k = 0; k < SUM_PARTS; k++) repeat_first_vector(request->out.parts[k], all);
    repeat_first_vector(request->out.bound, all);
    return raised;
}

#endif
