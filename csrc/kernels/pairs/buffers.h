/* The buffers that hold some steps of a vector of lanes, and marking the pairs that count. */
#ifndef EFP_KERNELS_PAIRS_BUFFERS_H
#define EFP_KERNELS_PAIRS_BUFFERS_H

#include "../simd/steps.h"
#include "interface.h"

/* Each has a vector for every step. */
typedef struct {
    vec values[PAIR_VARIABLES][PAIR_STEPS], scratch[4][PAIR_STEPS];
    ivec kept[PAIR_STEPS]; /* all ones for a pair that counts */
} lane_buffers;
_Static_assert(sizeof(lane_buffers) == sizeof(vec) * PAIR_BUFFERS * PAIR_STEPS, "the request's");

EFP_INLINE bool needs(const efp_pair_steps *request, efp_quantity quantity) {
    return request->quantities >> quantity & 1;
}

EFP_INLINE bool is_weighted(const efp_pair_steps *request) {
    return request->of[PAIR_WEIGHTS].data;
}

/* Copies n <= WIDTH lanes of a variable. */
static limits fill_buffer(const efp_pair_steps *request, int variable, size_t lane, size_t n,
                          measure how) {
    PRECONDITION(request->steps <= PAIR_STEPS);
    const efp_source from = from_lane(request->of[variable], lane);
    vec *to = ((lane_buffers *)request->buffers)->values[variable];
#define READ(how)                                                                      \
    (from.type == EFP_FLOAT32 ? read_any_steps(from, request->steps, n, true, how, to) \
                              : read_any_steps(from, request->steps, n, false, how, to))
    return how == RANGE ? READ(RANGE) : how == MAGNITUDES ? READ(MAGNITUDES) : READ(NOTHING);
#undef READ
}

/* Puts zeros for the pairs that are left out, and measures the rest. */
EFP_INLINE limits copy_kept(const vec *values, const ivec *kept, size_t steps, measure how,
                            vec *to) {
    limits found = no_limits(how);
    _Pragma("GCC unroll 2") for (size_t s = 0; s < steps; s++) found =
        widened(found, to[s] = zero_unless(kept[s], values[s]), how);
    return found;
}

/* For a mask whose lanes are side by side. */
EFP_INLINE ivec kept_in_row(efp_source mask, size_t step, bool drops) {
    const char *at = mask.data + (ptrdiff_t)step * mask.pitch;
    __builtin_prefetch((const void *)beyond(at, (ptrdiff_t)2 * CACHE_LINE));
    return kept_by_mask(at, WIDTH, drops);
}

/* If a lane has its steps side by side, it takes a word of them at once. */
EFP_INLINE void read_mask(efp_source mask, bool drops, size_t steps, size_t n, ivec *restrict to) {
    enum { WORD = sizeof(uint64_t) };
    const ivec flip = (ivec)opaque((vec)((ivec){0} - !drops));
    size_t s = 0;
    if (mask.stride == 1 && n == WIDTH) {
        _Pragma("GCC unroll 4") for (; s < steps; s++) to[s] = kept_in_row(mask, s, drops);
    }
    for (; mask.pitch == 1 && n == WIDTH && s + WORD <= steps; s += WORD, mask.data += WORD) {
#define LANE(i, unused) read_bits(mask.data + (i) * mask.stride, WORD, false)
        const uvec words = {EACH_LANE(LANE, 0)};
#undef LANE
        UNROLLED for (size_t u = 0; u < WORD; u++) to[s + u] =
            (ivec)opaque((vec)((words & BYTE_MASK(u, 0)) == 0)) ^ flip;
    }
#define LANE(i, unused) ((i) < n ? mask.data[(i) * mask.stride] : 0)
    for (; s < steps; s++, mask.data += mask.pitch)
        to[s] = ((ivec){EACH_LANE(LANE, 0)} == 0) ^ flip;
#undef LANE
}

/* Marks the pairs that every mask keeps. */
static void read_masks(const efp_pair_steps *request, size_t lane, size_t n) {
    lane_buffers *own = (lane_buffers *)request->buffers;
    for (int m = 0; m < request->mask_count; m++) {
        ivec *marks = m == 0 ? own->kept : (ivec *)own->scratch[0];
        read_mask(from_lane(request->masks[m], lane), request->mask_drops[m], request->steps, n,
                  marks);
        for (size_t s = 0; m > 0 && s < request->steps; s++) own->kept[s] &= marks[s];
    }
}

/* Small counts as doubles. */
EFP_INLINE vec counted(ivec count) {
    const vec offset = splat(0x1p52);
    return (vec)(count | (ivec)offset) - offset;
}

/* A vector of lanes, once it is in the buffers. */
typedef struct {
    limits of[2]; /* a RANGE is of the pairs that count, but a series has its own */
    vec counts;
    const ivec *kept; /* NULL if every pair counts */
} buffered_pairs;

/* Leaves out the pairs with NaN too, and counts the rest. It finds the ranges of so many variables.
 */
EFP_INLINE void mark_pairs(lane_buffers *own, size_t steps, bool has_mask, bool skips_nan,
                           int variables, buffered_pairs *pairs) {
    UNROLLED for (int i = 0; i < variables; i++) pairs->of[i] = no_limits(RANGE);
    ivec count = {0};
    _Pragma("GCC unroll 4") for (size_t s = 0; s < steps; s++) {
        const vec both[] = {own->values[PAIR_Y][s], own->values[PAIR_X][s]};
        ivec kept = has_mask ? own->kept[s] : ~(ivec){0};
        if (skips_nan) own->kept[s] = kept &= is_number(both[0]) & is_number(both[1]);
        UNROLLED for (int i = 0; i < variables; i++) pairs->of[i] =
            widened(pairs->of[i], (vec)((ivec)both[i] | ~kept), RANGE);
        count -= kept;
    }
    pairs->counts = counted(count);
    pairs->kept = own->kept;
}

EFP_INLINE bool may_hold_nan(const lane_buffers *own, size_t steps, const limits of[2],
                             measure how) {
    if (how == MAGNITUDES) return any(~(is_finite(of[0].greatest) & is_finite(of[1].greatest)));
    ivec numbers = ~(ivec){0};
    _Pragma("GCC unroll 2") for (size_t s = 0; s < steps; s++) numbers &=
        is_number(own->values[PAIR_Y][s] + own->values[PAIR_X][s]);
    return any(~numbers);
}

/* Fills the buffers of x and y with n <= WIDTH lanes. A series is there already, and measured. */
EFP_INLINE buffered_pairs buffer_pairs(const efp_pair_steps *request, size_t lane, size_t n,
                                       limits series, measure how) {
    lane_buffers *own = (lane_buffers *)request->buffers;
    const size_t steps = request->steps;
    const bool has_mask = request->mask_count > 0;
    const measure first = has_mask && how == RANGE ? NOTHING : how;
    buffered_pairs pairs = {
        {fill_buffer(request, PAIR_Y, lane, n, first), series}, splat((double)steps), NULL};
    if (!request->has_series) pairs.of[PAIR_X] = fill_buffer(request, PAIR_X, lane, n, first);
    const bool skips_nan = request->skips_nan && may_hold_nan(own, steps, pairs.of, how);
    if (has_mask) read_masks(request, lane, n);
    if (skips_nan) {
        has_mask ? mark_pairs(own, steps, true, true, 2 * (how == RANGE), &pairs)
                 : mark_pairs(own, steps, false, true, 2 * (how == RANGE), &pairs);
    } else if (has_mask) {
        request->has_series ? mark_pairs(own, steps, true, false, how == RANGE, &pairs)
                            : mark_pairs(own, steps, true, false, 2 * (how == RANGE), &pairs);
    }
    return pairs;
}

/* One variable is paired with a series that has no NaN. */
EFP_INLINE void clear_missing_series(const efp_pair_steps *request) {
    if (request->skips_nan)
        memset(((lane_buffers *)request->buffers)->values[PAIR_X], 0, request->steps * sizeof(vec));
}

/* Whether each lane keeps all its steps or none, as land does. The sums of a series serve those. */
EFP_INLINE bool are_whole(vec counts, size_t steps) {
    return !any((counts != 0) & (counts != (double)steps));
}

/* Whether the sums of x are sure to be the same in all lanes, so that one vector holds them. */
EFP_INLINE bool shares_series(const efp_pair_steps *request) {
    return request->has_series && !request->skips_nan && !request->mask_count &&
           !is_weighted(request);
}

EFP_INLINE void add_counts(efp_pair_estimates *sums, size_t lane, vec counts, size_t steps) {
    double *to = sums->of[COUNT].high + lane;
    store(to, sums->is_started ? load(to) + counts : counts);
    sums->has_gaps |= any(counts != (double)steps);
}

#endif
