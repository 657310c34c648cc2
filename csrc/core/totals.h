/* The one container of totals: outputs by planes, in pages that each keep their own window. */
#ifndef EFP_TOTALS_H
#define EFP_TOTALS_H

#include <pthread.h>
#include <stdatomic.h>

#include "poll.h"
#include "rows.h"

/* What can be summed for an output. The byte format and the wire depend on this order. Up to COUNT,
 * these are the quantities of stored totals. */
typedef enum {
    SUM_REAL,
    SUM_IMAG,
    SQUARES,
    WEIGHT_REAL,
    WEIGHT_IMAG,
    COUNT,
    QUANTITIES = COUNT + 3,
    SQUARED_WEIGHTS = WEIGHT_IMAG, /* for a covariance whose formula `squares_weights` */
    /* The places that two variables take. They are real. */
    COVARIATE_SUM = SUM_IMAG,
    COVARIATE_SQUARES = COUNT + 1,
    PRODUCTS, /* of the values and the covariate */
    /* Those that the wide sums of one real variable take: see efp_wide_place. */
    CUBES = SUM_IMAG,
    CUBES_BEYOND = WEIGHT_IMAG,
    FOURTHS = COVARIATE_SQUARES,
    FOURTHS_BEYOND = PRODUCTS
} efp_quantity;

/* Each quantity has a plane for its finite part, and one for each count of poison. */
typedef enum {
    FINITE,
    NANS,
    POSITIVE_INFINITIES,
    NEGATIVE_INFINITIES,
    PLANES_PER_QUANTITY
} efp_plane_kind;

enum { PLANES = QUANTITIES * PLANES_PER_QUANTITY, PAGE_TOTALS = 256 };
_Static_assert(PLANES <= 8 * sizeof(unsigned), "a set of planes must fit an unsigned");

EFP_INLINE int plane_of(int quantity, int kind) { return quantity * PLANES_PER_QUANTITY + kind; }
EFP_INLINE unsigned planes_of(int quantity) {
    return ((1U << PLANES_PER_QUANTITY) - 1) << plane_of(quantity, 0);
}

/* Whether a plane holds whole numbers that are not negative. */
EFP_INLINE bool is_count(int plane) {
    return plane % PLANES_PER_QUANTITY != FINITE || plane / PLANES_PER_QUANTITY == COUNT;
}

/* A bit for each plane that sums of these quantities can reach. A count has no poison. */
EFP_INLINE unsigned planes_of_all(unsigned quantities) {
    unsigned planes = 0;
    EACH_BIT(q, quantities) planes |= q == COUNT ? 1U << plane_of(q, FINITE) : planes_of(q);
    return planes;
}

EFP_INLINE efp_plane_kind poison_kind(double poison) {
    if (poison != poison) return NANS;
    return poison > 0 ? POSITIVE_INFINITIES : NEGATIVE_INFINITIES;
}

/* Stored digits are below 2**36 in magnitude, and lanes past `count` are zero. Rows have whole
 * vectors, unless there is only one total. */
struct efp_totals {
    size_t count;
    atomic_size_t sharers;   /* owners beyond the first; while there are any, nothing changes */
    efp_rows *pages[PLANES]; /* NULL for a plane of zeros */
    pthread_mutex_t lock;    /* for the calls of efp.h that take an index, as totals share pages */
};

/* Totals first, first + step, ..., or with `index`, index[0], index[step], ... */
typedef struct {
    size_t first, n;
    ptrdiff_t step;
    const ptrdiff_t *index;
} efp_lanes;

EFP_INLINE size_t efp_lane(efp_lanes lanes, size_t i) {
    ptrdiff_t position = (ptrdiff_t)lanes.first + (ptrdiff_t)i * lanes.step;
    return (size_t)(lanes.index ? lanes.index[position] : position);
}

/* The totals from `first` to the end of a page's worth. */
EFP_INLINE efp_lanes efp_page_lanes(size_t first, size_t count) {
    return (efp_lanes){.first = first, .n = LEAST(count - first, PAGE_TOTALS), .step = 1};
}

/* The page that holds total `index`, at lane index % PAGE_TOTALS. */
const efp_rows *efp_totals_page(const efp_totals *totals, int plane, size_t index);
/* The one after it, or an empty one. */
const efp_rows *efp_totals_next_page(const efp_totals *totals, int plane, size_t index);
/* Widens the page of total `index` to include [low, high). No value changes, unless the caller
 * `overwrites` the whole page. */
efp_status efp_totals_reserve(efp_totals *totals, int plane, size_t index, int low, int high,
                              bool overwrites);

void efp_totals_get(const efp_totals *totals, int plane, size_t index, efp_number *number);
efp_status efp_totals_set(efp_totals *totals, int plane, size_t index, efp_number *number);
/* The same for a normalized number whose digits have been reserved. */
void efp_totals_overwrite(efp_totals *totals, int plane, size_t index, const efp_number *number);

/* Adds the totals at `lanes`, times `sign`, to the first lanes of `scratch`. */
void efp_totals_read(const efp_totals *totals, int plane, efp_lanes lanes, int sign,
                     efp_rows *scratch);
/* Carries `scratch`, stores it at `lanes` and clears it. */
efp_status efp_totals_write(efp_totals *totals, int plane, efp_lanes lanes, efp_rows *scratch);

/* A bit for each plane that may hold anything but zeros. */
unsigned efp_totals_planes(const efp_totals *totals);
size_t efp_totals_bytes(const efp_totals *totals);
/* A copy that costs nothing. Each owner calls efp_destroy. */
efp_totals *efp_totals_share(efp_totals *totals);
/* Makes `*totals` safe to change: if they are shared, it gives them up for a real copy. */
efp_status efp_totals_unshare(efp_totals **totals, efp_poll *poll);
/* Gives `totals` the contents of `fresh`, and destroys `fresh`. */
void efp_totals_replace(efp_totals *totals, efp_totals *fresh);

/* New totals a + sign * b, where `a` may be NULL. Poison is counted, never cancelled, except that
 * TAKE_BACK as the sign undoes an earlier addition of b. */
enum { TAKE_BACK = 0 };
efp_status efp_totals_combine(const efp_totals *a, const efp_totals *b, int sign,
                              efp_totals **result, efp_poll *poll);
/* New totals: number i is the one at index[i]. */
efp_status efp_totals_gather(const efp_totals *totals, const ptrdiff_t *index, size_t count,
                             efp_totals **result, efp_poll *poll);
/* New totals: the sums along the middle axis of the shape (any, terms, inner). */
efp_status efp_totals_sum_along(const efp_totals *totals, size_t terms, size_t inner,
                                efp_totals **result, efp_poll *poll);
/* New totals: each finite sum of `a` times each real one of `b`, whose index runs fastest. */
efp_status efp_totals_outer(const efp_totals *a, const efp_totals *b, efp_totals **result,
                            efp_poll *poll);
/* Sets same[i] if both have the same finite parts and counts of poison in total i. */
efp_status efp_totals_compare(const efp_totals *a, const efp_totals *b, bool *same, efp_poll *poll);
/* Overwrites `to.n` totals. Plane p comes from plane source[p] of `values`, or is kept if that is
 * negative. Unless it was interrupted, a call that fails has changed nothing. */
efp_status efp_totals_assign(efp_totals *totals, efp_lanes to, const efp_totals *values,
                             size_t from, const int source[PLANES], efp_poll *poll);

#endif
