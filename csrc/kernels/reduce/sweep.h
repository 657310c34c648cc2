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
    X(SPLIT, SWAP_BYTES, single, ALONE) \
    X(SPLIT, SKIP_GAPS, single, ALONE) \
    LEAVING_OUT(X, estimate, single, ALONE) \
    X(estimate, SKIP_GAPS, single, ALONE) \
    LEAVING_OUT(X, estimate, single, SQUARED) \
    X(estimate, KEEP_ALL, single, TIMES_Y) \
    X(estimate, BY_MASK, single, TIMES_Y) \
    X(estimate, KEEP_ALL, single, SQUARED_TIMES_Y) \
    X(estimate, BY_MASK, single, SQUARED_TIMES_Y) \
    X(estimate, KEEP_ALL, single, TIMES_Y_AND_W) \
    X(estimate, KEEP_ALL, single, SQUARED_DIFFERENCE) \
    X(estimate, DROP_NAN, single, SQUARED_DIFFERENCE) \
    X(estimate, KEEP_ALL, single, WEIGHTED_DIFFERENCE) \
    LEAVING_OUT(X, CHECKED, single, ALONE) \
    X(RANGE, KEEP_ALL, single, ALONE) \
    X(RANGE, BY_MASK, single, ALONE)
#define EACH_VARIANT(X) \
    OF_EITHER_TYPE(X, PLAIN, FLOATS) \
    LEAVING_OUT(X, CHECKED, FLOATS, SQUARED) \
    X(CHECKED, KEEP_ALL, FLOATS, TIMES_Y) \
    X(CHECKED, DROP_NAN, FLOATS, TIMES_Y) \
    X(COMPENSATED, KEEP_ALL, FLOATS, SQUARED) \
    OF_EITHER_TYPE(X, COMPENSATED, DOUBLES) \
    X(SPLIT, HALVE_INTEGERS, DOUBLES, ALONE)
/* clang-format on */

/* Each is a function of its own, so that its loops have the registers to themselves, and a copy of
 * the request can stay in them. It leaves a chain for each lane in the output. */
typedef void sweep_loop(const efp_sweep *request, chain *unmerged);

#define DEFINE_VARIANT(adder, filter, single, factor)                                              \
    static void sweep_##adder##filter##single##factor(const efp_sweep *request, chain *unmerged) { \
        const variant how = {adder, filter, single, factor};                                       \
        const efp_sweep with = *request;                                                           \
        with.loop == BY_COLUMN        ? take_columns(how, &with)                                   \
        : transposes_rows(how, &with) ? take_transposed_rows(how, &with)                           \
        : has_short_rows(&with)       ? take_short_rows(how, &with)                                \
                                      : take_long_rows(how, &with, unmerged);                      \
    }
EACH_VARIANT(DEFINE_VARIANT)

#define LIST_VARIANT(adder, filter, single, factor) \
    [adder][filter][single][factor] = sweep_##adder##filter##single##factor,
static sweep_loop *const variants[RANGE + 1][FILTERS][2][FACTOR_KINDS] = {
    EACH_VARIANT(LIST_VARIANT)};

/* The most terms that a chain has taken. The end of a long row may add a step's vectors to one. */
static size_t longest_chain(variant how, const efp_sweep *request) {
    const efp_extent block = request->extent;
    if (request->loop == BY_COLUMN) return block.rows;
    if (transposes_rows(how, request)) return block.columns;
    if (has_short_rows(request)) return block.columns / WIDTH + 1;
    return (request->loop == ALONG ? block.rows : 1) *
           (block.columns / WIDTH / chains_of(how) + MOST_CHAINS);
}

static bool are_zeros(const double *lanes, size_t n) {
    for (size_t i = 0; i < n; i += WIDTH) {
        if (any((ivec)load(lanes + i) != 0)) return false;
    }
    return true;
}

/* Makes bounds of the sizes and doubles of the counts, and takes the arrays that are not needed out
 * of the request. Returns the flags, of which an infinity raises the invalid one, and MET_POISON.
 */
static unsigned conclude(variant how, efp_sweep *request) {
    const efp_sums out = request->out;
    const batch lanes = {0, lanes_in(request)};
    const double per_size = bound_per_size(how, longest_chain(how, request));
    int parts = parts_of(how);
    bool is_exact = !has_bound(how) || are_zeros(out.bound, lanes.n);
    if (is_exact && parts > 1 && how.adder != RANGE)
        parts -= are_zeros(out.parts[parts - 1], lanes.n);
    ivec poison = {0}, bounds = {0};
    EACH_VECTOR(i, lanes) poison |= (ivec)minus(load(out.parts[0] + i), load(out.parts[0] + i));
    /* A TwoSum of DBL_MAX may overflow on the way to a finite sum, and a size may miss that NaN. */
    for (size_t i = 0; is_exact && parts == SUM_PARTS && i < lanes.n; i += WIDTH)
        bounds |= (ivec)load(out.parts[parts - 1] + i);
    for (size_t i = 0; !is_exact && i < lanes.n; i += WIDTH) {
        vec size = load(out.bound + i);
        if (tracks_least(how))
            size = zero_unless(~has_never_rounded(how, size, load(out.parts[2] + i)), size);
        bounds |= (ivec)size;
        store(out.bound + i, size * per_size);
    }
    double *counts = request->counts;
    for (size_t i = 0; leaves_out(how.filter) && i < lanes.n; i += WIDTH)
        store(counts + i, (vec)((ivec)load(counts + i) | (ivec)splat(0x1p52)) - 0x1p52);
    for (int k = parts; k < SUM_PARTS; k++) request->out.parts[k] = NULL;
    if (!any(bounds != 0)) request->out.bound = NULL;
    pinned((vec)poison);
    return fpu_flags() | (any((vec)poison != 0) ? MET_POISON : 0);
}

/* Long chains of a split have used up their spare bits, so they are merged once the flags are read,
 * and with checks (lemma "split sum"). */
static unsigned split_along(sweep_loop *loop, efp_sweep *request) {
    const variant checked = {CHECKED, DROP_NAN, false, ALONE};
    chain chains[MOST_CHAINS];
    clear_chains(checked, chains, MOST_CHAINS);
    loop(request, chains);
    unsigned raised = fpu_flags();
    UNROLLED for (size_t u = 0; u < MOST_CHAINS; u++) {
        ball sum = two_sum(chains[u].parts[0], chains[u].parts[1]);
        chains[u].parts[0] = sum.high;
        chains[u].parts[1] = sum.low;
    }
    UNROLLED for (size_t u = 1; u < MOST_CHAINS; u++) merge(checked, chains, &chains[u]);
    UNROLLED for (int bit = 1; bit < WIDTH; bit *= 2) merge_lanes(checked, chains, chains, bit);
    store_chain(checked, request, chains, 0);
    return raised | (conclude(checked, request) & ~(unsigned)FPU_INEXACT);
}

static unsigned run_loop(variant how, sweep_loop *loop, efp_sweep *request) {
    fpu_clear_flags();
    if (how.adder == SPLIT && request->loop == ALONG &&
        request->extent.rows * request->extent.columns >= ALIGNED_COLUMNS)
        return split_along(loop, request);
    loop(request, NULL);
    return conclude(how, request);
}

static bool are_one(efp_stream x, efp_stream y) {
    return x.data == y.data && x.pitch == y.pitch && x.repeats == y.repeats;
}

static factor_kind factor_of(const efp_sweep *request) {
    if (request->subtracts) return request->factors == 3 ? WEIGHTED_DIFFERENCE : SQUARED_DIFFERENCE;
    if (request->factors == 1) return ALONE;
    if (request->factors == 2) return are_one(request->x, request->y) ? SQUARED : TIMES_Y;
    return are_one(request->x, request->w) ? SQUARED_TIMES_Y : TIMES_Y_AND_W;
}

static void repeat_first_vector(double *lanes, size_t n) {
    for (size_t i = WIDTH; lanes && i < n; i += WIDTH) store(lanes + i, load(lanes));
}

/* Weights that broadcast give every lane the same sum, so one vector of lanes is enough. */
static unsigned sweep(efp_sweep *request) {
    const variant how = {request->adder, request->filter, request->x.single, factor_of(request)};
    sweep_loop *loop = variants[how.adder][how.filter][how.single][how.factor];
    if (!loop) return UNLISTED_VARIANT;
    size_t *lanes = request->loop == BY_ROW ? &request->extent.rows : &request->extent.columns;
    size_t all = *lanes;
    if (request->loop != ALONG && request->factors == 1 && request->filter == KEEP_ALL &&
        (request->loop == BY_ROW ? request->x.pitch == 0 : request->x.repeats))
        *lanes = LEAST(all, WIDTH);
    unsigned raised = run_loop(how, loop, request);
    if (*lanes == all) return raised;
    for (int k = 0; k < SUM_PARTS; k++) repeat_first_vector(request->out.parts[k], all);
    repeat_first_vector(request->out.bound, all);
    return raised;
}

#endif
