/* The loader: any dtype, byte order, stride and mask becomes doubles. */
#ifndef EFP_KERNELS_SIMD_UNIT_H
#define EFP_KERNELS_SIMD_UNIT_H

#include "interface.h"
#include "load.h"

/* A 64-bit integer is a signed lower half and the rest. Without `upper`, returns nonzero bits if a
 * 64-bit integer needs it. */
EFP_INLINE uint64_t load_one(const char *from, efp_type type, bool swapped, double *lower,
                             double *upper, size_t i) {
    uint64_t bits = read_bits(from, size_of(type), swapped);
    bool is_long = type == EFP_INT64 || type == EFP_UINT64;
    if (is_long && !upper) {
        lower[i] = double_of(bits_of(0x1.8p52) + bits) - 0x1.8p52;
        return type == EFP_INT64 ? (bits + (UINT64_C(1) << 31)) >> 32 : bits >> 31;
    }
    if (!is_long) {
        lower[i] = convert(bits, type);
        return 0;
    }
    /* Each half is made unsigned and laid in a double's fraction, which AVX2 can do in vectors. */
    uint64_t offset = type == EFP_INT64 ? SIGN_BIT : 0;
    const double lower_zero = NOT_A_BOUND(0x1p52 + 0x1p31), upper_zero = NOT_A_BOUND(0x1p84);
    uint64_t rounded_upper = (((bits ^ offset) >> 31) + 2 * bits_of(upper_zero) + 1) >> 1;
    lower[i] = double_of((bits & UINT32_MAX) ^ bits_of(lower_zero)) - lower_zero;
    upper[i] = double_of(rounded_upper) - (upper_zero + (double)offset);
    return 1;
}

EFP_INLINE bool load_rows(efp_source source, efp_extent extent, efp_type type, bool swapped,
                          ptrdiff_t stride, double *restrict lower, double *restrict upper) {
    uint64_t large = 0;
    for (size_t row = 0; row < extent.rows; row++) {
        const char *restrict from = source.data + (ptrdiff_t)row * source.pitch;
        size_t done = row * extent.columns;
        FOR_EACH_I_PREFETCHING(
            extent.columns, beyond(from, source.ahead), stride,
            large |= load_one(from + (ptrdiff_t)i * stride, type, swapped, lower, upper, done + i));
    }
    return large != 0;
}

/* The common layouts get constant strides, so that their loops vectorise. */
EFP_INLINE bool load_typed(efp_source source, efp_extent extent, efp_type type, double *lower,
                           double *upper) {
    ptrdiff_t size = size_of(type);
    if (source.swapped && size > 1) {
        if (source.stride == size) return load_rows(source, extent, type, true, size, lower, upper);
        return load_rows(source, extent, type, true, source.stride, lower, upper);
    }
    if (source.stride == size) return load_rows(source, extent, type, false, size, lower, upper);
    if (is_float_or_double(type) && source.stride == 0)
        return load_rows(source, extent, type, false, 0, lower, upper);
    if (is_float_or_double(type) && source.stride == -size)
        return load_rows(source, extent, type, false, -size, lower, upper);
    if (is_float_or_double(type) && source.stride == 2 * size)
        return load_rows(source, extent, type, false, 2 * size, lower, upper);
    return load_rows(source, extent, type, false, source.stride, lower, upper);
}

EFP_INLINE bool starts_large(efp_source source, efp_extent extent, efp_type type) {
    double lower = 0;
    return extent.rows * extent.columns > 0 &&
           load_one(source.data, type, source.swapped, &lower, NULL, 0);
}

__attribute__((nonnull)) static bool load_block(efp_source source, efp_extent extent, double *lower,
                                                double *upper) {
    extent = joined(extent, source.pitch, source.stride);
#define CASE(type)                                                \
    case type:                                                    \
        return (starts_large(source, extent, type) ||             \
                load_typed(source, extent, type, lower, NULL)) && \
               load_typed(source, extent, type, lower, upper)
    switch (source.type) {
        CASE(EFP_BOOL);
        CASE(EFP_INT8);
        CASE(EFP_INT16);
        CASE(EFP_INT32);
        CASE(EFP_INT64);
        CASE(EFP_UINT8);
        CASE(EFP_UINT16);
        CASE(EFP_UINT32);
        CASE(EFP_UINT64);
        CASE(EFP_FLOAT16);
        CASE(EFP_FLOAT32);
    default:
        return load_typed(source, extent, EFP_FLOAT64, lower, upper);
    }
#undef CASE
}

EFP_INLINE void copy_float(const char *from, bool swapped, float *to) {
    const uint32_t bits = (uint32_t)read_bits(from, sizeof bits, swapped);
    memcpy(to, &bits, sizeof bits);
}

EFP_INLINE void float_rows(efp_source source, efp_extent extent, bool swapped, ptrdiff_t stride,
                           float *restrict out) {
    for (size_t row = 0; row < extent.rows; row++, out += extent.columns) {
        const char *restrict from = source.data + (ptrdiff_t)row * source.pitch;
        FOR_EACH_I_PREFETCHING(extent.columns, beyond(from, source.ahead), stride,
                               copy_float(from + (ptrdiff_t)i * stride, swapped, out + i));
    }
}

static void gather_floats(efp_source source, efp_extent extent, float *out) {
    const ptrdiff_t size = sizeof(float);
    extent = joined(extent, source.pitch, source.stride);
    if (source.stride == (source.swapped ? size : -size)) {
        source.swapped ? float_rows(source, extent, true, size, out)
                       : float_rows(source, extent, false, -size, out);
    } else {
        source.swapped ? float_rows(source, extent, true, source.stride, out)
                       : float_rows(source, extent, false, source.stride, out);
    }
}

EFP_INLINE void mask_rows(efp_source mask, efp_extent extent, ptrdiff_t stride, bool drops,
                          bool combine, uint8_t *restrict keep) {
    uint8_t fresh = !combine;
    for (size_t row = 0; row < extent.rows; row++, keep += extent.columns) {
        const char *restrict from = mask.data + (ptrdiff_t)row * mask.pitch;
        FOR_EACH_I_PREFETCHING(extent.columns, beyond(from, mask.ahead), stride,
                               keep[i] = (keep[i] | fresh) &
                                         ((from[(ptrdiff_t)i * stride] != 0) ^ (uint8_t)drops));
    }
}

static void load_mask(efp_source mask, efp_extent extent, bool drops, bool combine, uint8_t *keep) {
    extent = joined(extent, mask.pitch, mask.stride);
    if (mask.stride == 1) {
        mask_rows(mask, extent, 1, drops, combine, keep);
    } else if (mask.stride == 0) {
        mask_rows(mask, extent, 0, drops, combine, keep);
    } else {
        mask_rows(mask, extent, mask.stride, drops, combine, keep);
    }
}

/* `word` is the unsigned integer as wide as `real`. */
#define DEFINE_SELECT(name, real, word)                                                   \
    EFP_INLINE void name##_one(const char *from, uint8_t *keep, bool skip_nan, char *out, \
                               size_t i) {                                                \
        real value = 0;                                                                   \
        word bits = 0;                                                                    \
        memcpy(&value, from + i * sizeof value, sizeof value);                            \
        memcpy(&bits, from + i * sizeof bits, sizeof bits);                               \
        bool kept = (keep[i] != 0) & (!skip_nan | (value == value));                      \
        if (skip_nan) keep[i] = kept;                                                     \
        bits = kept ? bits : 0;                                                           \
        memcpy(out + i * sizeof bits, &bits, sizeof bits);                                \
    }
DEFINE_SELECT(select_float, float, uint32_t)
DEFINE_SELECT(select_double, double, uint64_t)

EFP_INLINE void select_rows(efp_stream values, efp_extent extent, bool single,
                            uint8_t *restrict keep, bool skip_nan, char *restrict out) {
    ptrdiff_t size = single ? sizeof(float) : sizeof(double);
    extent = joined(extent, values.pitch, size);
    for (size_t row = 0; row < extent.rows;
         row++, keep += extent.columns, out += extent.columns * (size_t)size) {
        const char *restrict from = values.data + (ptrdiff_t)row * values.pitch;
        FOR_EACH_I_PREFETCHING(extent.columns, beyond(from, values.ahead), size,
                               single ? select_float_one(from, keep, skip_nan, out, i)
                                      : select_double_one(from, keep, skip_nan, out, i));
    }
}

static void select_kept(efp_stream values, efp_extent extent, uint8_t *keep, bool skip_nan,
                        void *out) {
    if (values.single) {
        skip_nan ? select_rows(values, extent, true, keep, true, out)
                 : select_rows(values, extent, true, keep, false, out);
    } else {
        skip_nan ? select_rows(values, extent, false, keep, true, out)
                 : select_rows(values, extent, false, keep, false, out);
    }
}

static void widen_range(const double *values, const uint8_t *keep, size_t n, double range[2]) {
    vec least = splat(range[0]);
    vec greatest = splat(range[1]);
    ivec met_nan = ~is_number(least);
    for (size_t i = 0; i < n; i += WIDTH) {
        vec value = load_rest(values, i, n);
        ivec is_nan = ~is_number(value);
        prefetch_ahead(values + i);
        if (keep || n - i < WIDTH) {
            size_t count = LEAST(n - i, WIDTH);
            ivec kept = keep ? set_bytes((const char *)keep + i, count) : lanes_below(count);
            is_nan &= kept;
            value = (vec)((ivec)value | ~kept);
        }
        met_nan |= is_nan;
        least = lesser(least, value);
        greatest = greater(greatest, value);
    }
    range[0] = any(met_nan) ? NAN : -largest_lane(-least);
    range[1] = any(met_nan) ? NAN : largest_lane(greatest);
}

const efp_load_loops FOR_THIS_TARGET(efp_load_loops) = {.load = load_block,
                                                        .load_floats = gather_floats,
                                                        .load_mask = load_mask,
                                                        .select = select_kept,
                                                        .widen_range = widen_range};

#endif
