/* Batches of lanes, as the quick rounding reads them. Each of its steps is a short loop over a
 * batch, so that their long chains of dependent operations overlap. */
#ifndef EFP_KERNELS_BALL_BATCH_H
#define EFP_KERNELS_BALL_BATCH_H

#include "../simd/load.h"
#include "arithmetic.h"
#include "interface.h"

enum { BATCH = 256 };

typedef struct {
    _Alignas(CACHE_LINE) double high[BATCH], low[BATCH], bound[BATCH];
} workspace;

static const _Alignas(CACHE_LINE) double no_lanes[BATCH];

/* Balls that are only read. They point into a summary or a workspace, or at no_lanes. */
typedef struct {
    const double *high, *low, *bound;
} ball_arrays;

EFP_INLINE ball ball_at(ball_arrays balls, size_t i) {
    return (ball){load(balls.high + i), load(balls.low + i), load(balls.bound + i)};
}
EFP_INLINE void put(workspace *to, size_t i, ball value) {
    store_ball((efp_balls){to->high, to->low, to->bound}, i, value);
}
EFP_INLINE ball_arrays arrays_of(const workspace *balls) {
    return (ball_arrays){balls->high, balls->low, balls->bound};
}

EFP_INLINE vec scaled(efp_part part, size_t lane) {
    return product_of(load(part.lanes + lane), splat(part.scale));
}

EFP_INLINE efp_part from_lane(efp_part part, size_t lane) {
    return (efp_part){part.lanes + lane, part.scale};
}

static const double *lanes_of(const efp_summary *summary, efp_role role, int number, batch lanes,
                              double *room) {
    if (number >= summary->count[role]) return no_lanes;
    efp_part part = summary->parts[role][number];
    if (part.scale == 1) return part.lanes + lanes.first;
    EACH_VECTOR(i, lanes) store(room + i, scaled(part, lanes.first + i));
    return room;
}

/* The sum of the magnitudes of a role's parts. A lone one is taken as it is. */
static const double *sum_of_role(const efp_summary *summary, efp_role role, batch lanes,
                                 double *room) {
    if (summary->count[role] == 0 ||
        (summary->count[role] == 1 && summary->parts[role][0].scale == 1))
        return lanes_of(summary, role, 0, lanes, room);
    const double *sum = no_lanes;
    for (int number = 0; number < summary->count[role]; number++, sum = room) {
        efp_part part = summary->parts[role][number];
        EACH_VECTOR(i, lanes)
        store(room + i, load(sum + i) + magnitude(scaled(part, lanes.first + i)));
    }
    return room;
}

static ball_arrays collapse(const efp_summary *summary, batch lanes, workspace *room) {
    const double *bound = sum_of_role(summary, BOUND, lanes, room->bound);
    const efp_part *parts = summary->parts[VALUE];
    if (summary->count[VALUE] <= 2) {
        return (ball_arrays){lanes_of(summary, VALUE, 0, lanes, room->high),
                             lanes_of(summary, VALUE, 1, lanes, room->low), bound};
    }
    for (int number = 2; number < summary->count[VALUE]; number++) {
        efp_part high = number == 2 ? from_lane(parts[0], lanes.first) : (efp_part){room->high, 1};
        efp_part low = number == 2 ? from_lane(parts[1], lanes.first) : (efp_part){room->low, 1};
        efp_part next = from_lane(parts[number], lanes.first);
        EACH_VECTOR(i, lanes)
        put(room, i,
            add_low(renormalize((ball){scaled(high, i), scaled(low, i), load(bound + i)}),
                    scaled(next, i)));
        bound = room->bound;
    }
    return arrays_of(room);
}

static ball_arrays collapse_renormalized(const efp_summary *summary, batch lanes, workspace *room) {
    ball_arrays sum = collapse(summary, lanes, room);
    if (sum.low == no_lanes) return sum;
    EACH_VECTOR(i, lanes) put(room, i, renormalize(ball_at(sum, i)));
    return arrays_of(room);
}

/* Makes `marks` nonzero in the lanes where any part in this role is. */
static void mark_lanes(const efp_summary *summary, efp_role role, batch lanes, double *marks) {
    for (int number = 0; number < summary->count[role]; number++) {
        efp_part part = summary->parts[role][number];
        EACH_VECTOR(i, lanes)
        store(marks + i, load(marks + i) + magnitude(load(part.lanes + lanes.first + i)));
    }
}

/* A batch's results that are certainly NaN or infinite, with zeros in the other lanes. They add as
 * IEEE numbers do. Most batches have none, and then `lanes` is not filled in. */
typedef struct {
    bool any;
    _Alignas(CACHE_LINE) double lanes[BATCH];
} specials;

static double *special_lanes(specials *special, batch lanes) {
    if (!special->any) memset(special->lanes, 0, padded(lanes.n) * sizeof(double));
    special->any = true;
    return special->lanes;
}

EFP_INLINE void add_special(double *special, size_t i, ivec where, vec value) {
    store(special + i, load(special + i) + zero_unless(where, value));
}

/* Adds each kind of poison that a quantity has, times `factor`. */
static void add_poison(const efp_summary *summary, double factor, batch lanes, specials *special) {
    static const double poison[] = {
        [NAN_COUNT] = NAN, [PLUS_INFINITY_COUNT] = INFINITY, [MINUS_INFINITY_COUNT] = -INFINITY};
    for (efp_role role = NAN_COUNT; role < ROLES; role++) {
        for (int number = 0; number < summary->count[role]; number++) {
            const double *counts = summary->parts[role][number].lanes + lanes.first;
            double *to = special_lanes(special, lanes);
            vec value = splat(factor * poison[role]);
            EACH_VECTOR(i, lanes) add_special(to, i, load(counts + i) != 0, value);
        }
    }
}

/* For a renormalized value. */
EFP_INLINE ivec is_positive(ball value) { return value.high > 2 * value.bound; }
EFP_INLINE ivec is_not_positive(ball value) { return value.high <= -2 * value.bound; }

#endif
