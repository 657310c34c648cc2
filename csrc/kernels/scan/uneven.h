/* Windows whose lengths differ, from result to result and from lane to lane.
 *
 * A window is still a suffix of one block and a prefix of the next, and is summed by the steps of
 * windows.h and variances.h. But each lane cuts blocks of its own, and masks tell where. */
#ifndef EFP_KERNELS_SCAN_UNEVEN_H
#define EFP_KERNELS_SCAN_UNEVEN_H

#include "copies.h"
#include "variances.h"

/* A place counts the doubles of a lane buffer. */
EFP_INLINE ivec places_of(size_t step) {
    return (ivec){EACH_LANE(PLUS, 0)} + (int64_t)step * WIDTH;
}

/* The place of each window's first value. All the buffers of a request have the same. */
typedef struct {
    const mask_vec *places;
    size_t lead;
    bool are_shared; /* by the lanes */
} window_starts;

EFP_INLINE window_starts starts_of(const efp_scan_request *request) {
    return (window_starts){(const mask_vec *)request->arrays[STARTS], request->lead,
                           !request->lengths || !request->spacing};
}

static void read_starts(const efp_scan_request *request) {
    const size_t results = efp_scan_results(request), window = request->window;
    mask_vec *starts = (mask_vec *)request->arrays[STARTS];
    const bool are_shared = starts_of(request).are_shared;
    const ptrdiff_t size = sizeof(int64_t);
    const efp_strided lengths = {.data = (char *)request->lengths,
                                 .lane = (ptrdiff_t)request->spacing * size,
                                 .step = size,
                                 .type = EFP_FLOAT64}; /* whose bits are only moved */
    if (!are_shared) read_buffers(&lengths, (vec *)starts, results, WIDTH, results);
    for (size_t i = 0; i < results; i++) {
        const ivec length = !are_shared        ? (ivec)starts[i]
                            : request->lengths ? (ivec){0} + request->lengths[i]
                                               : (ivec){0} + (int64_t)window;
        starts[i] = places_of(i + request->lead + 1) - length * WIDTH;
    }
}

/* What an array with a vector for each step has at the start of window `i`. */
EFP_INLINE vec at_start(const vec *array, window_starts starts, size_t i) {
    typedef int64_t __attribute__((may_alias)) place;
    const place *places = (const place *)(starts.places + i);
    const double *doubles = (const double *)array;
#define AT(lane, unused) doubles[places[lane]]
    return starts.are_shared ? load(doubles + places[0]) : (vec){EACH_LANE(AT, 0)};
#undef AT
}

/* Each block ends with a pivot, which is the last of the `anchors` when it is chosen. A window that
 * has lost its pivot chooses the next one, and is then a suffix alone. This marks those results.
 * If `anchors` is NULL, every step is one (lemma "uneven blocks"). */
static const mask_vec *find_cuts(const efp_scan_request *request, const mask_vec *anchors) {
    const window_starts starts = starts_of(request);
    mask_vec *cuts = (mask_vec *)request->arrays[CUTS];
    const size_t n = efp_scan_results(request);
    ivec last = ~(ivec){0}, pivot = last, place = places_of(starts.lead);
    if (!anchors && starts.are_shared) { /* integers have the shorter chain */
        const int64_t *lengths = request->lengths;
        for (ptrdiff_t i = 0, cut = -(ptrdiff_t)request->window; i < (ptrdiff_t)n; i++) {
            const bool is_cut = i - cut >= (lengths ? lengths[i] : (int64_t)request->window);
            cuts[i] = (ivec){0} - (int64_t)is_cut;
            cut = is_cut ? i : cut;
        }
    } else if (!anchors) {
        for (size_t i = 0; i < n; i++, place += WIDTH)
            pivot = pick_bits(cuts[i] = starts.places[i] > pivot, place, pivot);
    } else {
        for (size_t step = 0; step < starts.lead; step++)
            last = pick_bits(anchors[step], places_of(step), last);
        for (size_t i = 0; i < n; i++, place += WIDTH) {
            last = pick_bits(anchors[i + starts.lead], place, last);
            const ivec is_cut = cuts[i] = (starts.places[i] > pivot) & ~(starts.places[i] > last);
            pivot = pick_bits(is_cut, last, pivot);
        }
    }
    return cuts;
}

EFP_INLINE running_sum restarted(running_sum sum, ivec where, int length) {
    UNROLLED for (int part = 0; part < length; part++) sum.parts[part] =
        zero_unless(~where, sum.parts[part]);
    sum.size = zero_unless(~where, sum.size);
    return sum;
}

EFP_INLINE running_sum suffix_at(sum_arrays suffixes, window_starts starts, size_t i, int length,
                                 bool has_size) {
    running_sum sum = {.size = has_size ? at_start(suffixes.bounds, starts, i) : splat(0)};
    UNROLLED for (int part = 0; part < length; part++) sum.parts[part] =
        at_start(suffixes.parts[part], starts, i);
    return sum;
}

/* Sums and counts */

/* An exact sum is the difference of two running sums. A NaN is counted and not added. */
EFP_INLINE void subtract_prefixes(buffer_group group, terms from, vec grid, sum_arrays to,
                                  prefetchers *ahead, int length, bool has_nan) {
    const window_starts starts = starts_of(group.request);
    const sum_arrays before = sums_of(group.request, SUFFIXES);
    for (size_t b = 0, i = 0, out = 0; b < group.buffers; b++) {
        exact_sum sum = {0};
        prefetch_lead(ahead, starts.lead);
        for (size_t step = 0; step < group.steps; step++, i++) {
            before.parts[0][step] = sum.high;
            if (length > 1) before.parts[1][step] = sum.low;
            if (has_nan) before.bounds[step] = (vec)sum.nans;
            sum = add_exact(sum, exact_term(&from, i, grid, length, has_nan));
            if (step < starts.lead) continue;
            prefetch_step(ahead);
            const running_sum gone = suffix_at(before, starts, step - starts.lead, length, has_nan);
            const exact_sum own = {sum.high - gone.parts[0], sum.low - gone.parts[1],
                                   sum.nans - (ivec)gone.size};
            put_exact_sum(to, out++, own, length, has_nan);
        }
    }
}

/* As in slide_block, `least` is of the window's two blocks. */
EFP_INLINE void slide_by_uneven_blocks(buffer_group group, terms from, sum_arrays to,
                                       prefetchers *ahead, int length) {
    const window_starts starts = starts_of(group.request);
    const sum_arrays suffixes = sums_of(group.request, SUFFIXES);
    const mask_vec *cuts = find_cuts(group.request, NULL);
    const vec spare = spare_bits(&from.measured), none = (vec)no_measures().least;
    for (size_t b = 0, first = 0, out = 0; b < group.buffers; b++, first += group.steps) {
        running_sum sum = {0};
        uvec least = (uvec)none, earlier = least;
        for (size_t step = group.steps; step-- > 0;) {
            if (step >= starts.lead) sum = restarted(sum, cuts[step - starts.lead], length);
            put_sum(suffixes, step, sum = add_term(sum, &from, first + step, length), length);
            if (step < starts.lead)
                least = lesser_unless_zero(least, magnitude(from.high[first + step]));
        }
        prefetch_lead(ahead, starts.lead);
        for (size_t i = 0, last = first + starts.lead; i < group.results; i++, last++) {
            prefetch_step(ahead);
            sum = restarted(add_term(sum, &from, last, length), cuts[i], length);
            least = lesser_unless_zero(least, magnitude(from.high[last]));
            earlier = (uvec)pick(cuts[i], (vec)least, (vec)earlier);
            least = (uvec)pick(cuts[i], none, (vec)least);
            const vec exact_below = product_of((vec)lesser_halves(least, earlier), spare);
            const running_sum suffix = suffix_at(suffixes, starts, i, length, true);
            put_complete_sum(to, out++, add_sum(sum, suffix, length, length),
                             length < 3 ? exact_below : splat(0), length);
        }
    }
}

static sum_arrays slide_unevenly(const buffer_group *given, const terms *from, sum_arrays to,
                                 prefetchers *ahead) {
    const buffer_group group = *given;
    const vec size = (vec)from->measured.largest * (double)(group.steps + 1);
    int length = exact_length(from, size, from->exact_below, group.steps + 1);
    if (length && !from->measured.has_infinity) {
        efp_count_loop(LOOP_SCAN_ON_GRID);
#define SLIDE(length) \
    subtract_prefixes(group, *from, grid_for(size), to, ahead, length, from->measured.has_poison)
        length == 1 ? SLIDE(1) : SLIDE(2);
#undef SLIDE
        return filled(to, length, false);
    }
    efp_count_loop(LOOP_UNEVEN_BLOCKS);
    from->low ? slide_by_uneven_blocks(group, *from, to, ahead, 3)
              : slide_by_uneven_blocks(group, *from, to, ahead, 2);
    return filled(to, from->low ? 3 : 2, true);
}

/* `kept` is NULL if all are. */
static void count_unevenly(buffer_group group, const mask_vec *kept, vec *counts) {
    const window_starts starts = starts_of(group.request);
    const uvec zero = (uvec)splat(0x1p52); /* as in count_windows */
    vec *before = (vec *)group.request->arrays[SUFFIXES];
    for (size_t b = 0; b < group.buffers; b++, counts += group.results) {
        for (size_t i = 0; !kept && i < group.results; i++) {
            const uvec length = (uvec)(places_of(i + starts.lead + 1) - starts.places[i]) / WIDTH;
            counts[i] = (vec)(zero + length) - 0x1p52;
        }
        uvec count = zero;
        for (size_t step = 0; kept && step < group.steps; step++) {
            before[step] = (vec)count;
            count -= (uvec)kept[b * group.steps + step];
            if (step < starts.lead) continue;
            counts[step - starts.lead] = (vec)count - at_start(before, starts, step - starts.lead);
        }
    }
}

/* Moments */

/* What the sums of w a and of w a b need, where a and b are the deviations of two variables. They
 * may be the same, and without weights they are. */
typedef struct {
    moment_arrays of[2]; /* the first has the weights, and the sums */
    vec scales[2];       /* of each variable */
    block_limits limits;
    const mask_vec *anchors; /* the steps that can be a pivot, or NULL if all can */
    int length;              /* of the sums */
} uneven_moments;

typedef struct {
    ball of[2];
} two_values;

EFP_INLINE ball pick_value(ivec where, ball yes, ball no) {
    return (ball){.high = pick(where, yes.high, no.high), .low = pick(where, yes.low, no.low)};
}

EFP_INLINE void pick_values(two_values *to, ivec where, const uneven_moments *in, size_t i,
                            moment_kind kind) {
    UNROLLED for (int v = 0; v <= kind.is_weighted; v++) to->of[v] =
        pick_value(where, value_at(&in->of[v], i, in->scales[v], kind), to->of[v]);
}

/* The sums start again in the lanes that are cut. */
EFP_INLINE void add_uneven(moments *sums, ivec is_cut, const uneven_moments *in, size_t i,
                           const two_values *pivots, moment_kind kind) {
    renormalize_at(sums, i, kind.length);
    UNROLLED for (int d = 0; d < DEGREES; d++) sums->of[d] =
        restarted(sums->of[d], is_cut, kind.length);
    const ball first = deviation_at(&in->of[0], i, in->scales[0], pivots->of[0], kind);
    const ball second =
        kind.is_weighted ? deviation_at(&in->of[1], i, in->scales[1], pivots->of[1], kind) : first;
    add_deviations(sums, &in->of[0], i, first, second, kind);
}

EFP_INLINE void slide_uneven_moments_as(buffer_group group, uneven_moments in, prefetchers *ahead,
                                        moment_kind kind) {
    const window_starts starts = starts_of(group.request);
    const moment_arrays suffixes = {
        .to = {sums_of(group.request, SUFFIXES), sums_of(group.request, SECOND_SUFFIXES)}};
    const mask_vec *cuts = in.anchors ? NULL : find_cuts(group.request, NULL);
    for (size_t b = 0, first = 0, out = 0; b < group.buffers; b++, first += group.steps) {
        const mask_vec *anchors =
            kind.has_gaps ? (in.anchors ? in.anchors : in.of[0].kept) + first : NULL;
        if (in.anchors) cuts = find_cuts(group.request, in.anchors + first);
        two_values pivots = {0}, last = {0};
        ivec seeks = {0}; /* the pivot of a cut, which is the next anchor on the way back */
        moments sums, prefix;
        clear_moments(&sums);
        for (size_t step = group.steps; step-- > 0;) {
            if (step >= starts.lead) seeks |= cuts[step - starts.lead];
            const ivec is_pivot = kind.has_gaps ? seeks & anchors[step] : seeks;
            seeks ^= is_pivot;
            pick_values(&pivots, is_pivot, &in, first + step, kind);
            add_uneven(&sums, is_pivot, &in, first + step, &pivots, kind);
            put_moments(&suffixes, step, &sums, kind);
        }
        prefetch_lead(ahead, starts.lead);
        for (size_t step = 0; kind.has_gaps && step < starts.lead; step++)
            pick_values(&last, anchors[step], &in, first + step, kind);
        clear_moments(&sums);
        for (size_t i = 0, step = starts.lead; i < group.results; i++, step++, out++) {
            prefetch_step(ahead);
            pick_values(&last, kind.has_gaps ? (ivec)anchors[step] : ~(ivec){0}, &in, first + step,
                        kind);
            UNROLLED for (int v = 0; v <= kind.is_weighted; v++) pivots.of[v] =
                pick_value(cuts[i], last.of[v], pivots.of[v]);
            add_uneven(&sums, cuts[i], &in, first + step, &pivots, kind);
            UNROLLED for (int d = 0; d < DEGREES; d++) prefix.of[d] =
                add_sum(suffix_at(suffixes.to[d], starts, i, kind.length, kind.is_weighted),
                        sums.of[d], kind.length, kind.length);
            bound_moments(&in.of[0], out, &prefix, &in.limits, kind);
        }
    }
}

/* The sum of a window with no anchor means nothing, but then there is no weight to divide by. */
static void slide_uneven_moments(const buffer_group *group, uneven_moments *in,
                                 prefetchers *ahead) {
    efp_count_loop(in->length == 1 ? LOOP_WINDOWS_IN_ONE_DOUBLE : LOOP_UNEVEN_MOMENTS);
#define SLIDE(work, ...)                                                               \
    (in->length == 1                                                                   \
         ? slide_uneven_moments_as(*group, work, ahead, (moment_kind){1, __VA_ARGS__}) \
         : slide_uneven_moments_as(*group, work, ahead, (moment_kind){2, __VA_ARGS__}))
    if (in->of[0].weights) {
        SLIDE(*in, true, true);
        return;
    }
    set_shares(&in->of[0], group->request->window, in->length);
    uneven_moments own = *in;
    own.of[0].value_lows = NULL;
    in->anchors ? SLIDE(own, true, false) : SLIDE(own, false, false);
#undef SLIDE
}

#endif
