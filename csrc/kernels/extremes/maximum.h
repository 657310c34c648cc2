/* A running maximum in each lane. A `vec` here holds doubles or, if `single`, twice as many floats.
 * A minimum is the maximum of the negated values, and stays negated until it is finished. */
#ifndef EFP_KERNELS_EXTREMES_MAXIMUM_H
#define EFP_KERNELS_EXTREMES_MAXIMUM_H

#include "../simd/vector.h"

typedef struct {
    bool single, skips_nan, is_masked, mask_drops; /* constants, once inlined */
    ivec flip;                                     /* the sign bits, for a minimum */
} ordering;

/* The CPU's maximum passes over NaN, so the flags, which are all ones or zero, are kept apart. */
typedef struct {
    vec greatest;
    ivec is_nan, is_empty;
} running_maximum;

EFP_INLINE ivec in_each_lane(bool single, double value) {
    return single ? (ivec)((float)value - (fvec){0}) : (ivec)splat(value);
}

EFP_INLINE ivec nan_lanes(bool single, vec x) {
    return single ? (ivec)((fvec)x != (fvec)x) : x != x; /* NOLINT: NaN differs */
}

EFP_INLINE running_maximum of_nothing(ordering by) {
    return (running_maximum){(vec)in_each_lane(by.single, -INFINITY),
                             (ivec){0} - (int64_t)by.skips_nan, (ivec){0} - (int64_t)by.is_masked};
}

/* `is_empty` has the lanes of `x` to leave out, which become NaN so that they are passed over. */
EFP_INLINE running_maximum of_values(ordering by, vec x, ivec is_empty) {
    vec kept = (vec)((ivec)x | is_empty);
    ivec is_nan = nan_lanes(by.single, kept);
    return (running_maximum){kept, by.skips_nan ? is_nan : is_nan ^ is_empty, is_empty};
}

/* `a.greatest` has no NaN. */
EFP_INLINE running_maximum merged(ordering by, running_maximum a, running_maximum b) {
    return (running_maximum){by.single ? (vec)greater_floats((fvec)a.greatest, (fvec)b.greatest)
                                       : greater(a.greatest, b.greatest),
                             by.skips_nan ? a.is_nan & b.is_nan : a.is_nan | b.is_nan,
                             a.is_empty & b.is_empty};
}

/* In memory a running maximum is one vector. Under a mask, an empty lane is all ones, and any
 * other NaN has its sign bit clear. */
EFP_INLINE vec packed(ordering by, running_maximum so_far) {
    ivec bits = (ivec)so_far.greatest | so_far.is_nan;
    if (!by.is_masked) return (vec)bits;
    return (vec)((bits & ~(so_far.is_nan & in_each_lane(by.single, -0.0))) | so_far.is_empty);
}

EFP_INLINE ivec empty_lanes(ordering by, vec bits) {
    if (!by.is_masked) return (ivec){0};
    return by.single ? (ivec)((wvec)bits == -1) : (ivec)bits == -1;
}

EFP_INLINE running_maximum with_packed(ordering by, running_maximum so_far, vec bits) {
    return merged(by, so_far, of_values(by, bits, empty_lanes(by, bits)));
}

EFP_INLINE vec greater_packed(ordering by, vec a, vec b) {
    return packed(by, with_packed(by, with_packed(by, of_nothing(by), a), b));
}

EFP_INLINE vec result_of(ordering by, vec bits) {
    vec x = (vec)((ivec)bits ^ by.flip);
    x = by.single ? (vec)((fvec)x + 0) : x + 0;
    x = pick(nan_lanes(by.single, x), (vec)in_each_lane(by.single, NAN), x);
    return (vec)((ivec)x | empty_lanes(by, bits));
}

#endif
