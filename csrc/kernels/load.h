/* The loader: any dtype, byte order, stride and mask becomes doubles. */
#ifndef EFP_LOAD_H
#define EFP_LOAD_H

#include "vector.h"

enum { CHUNK = 64 };

/* Evaluates `expression` for i < n, in chunks of fixed length that the compiler vectorises, and
 * prefetches `step` bytes for each element, starting at `ahead`. */
#define FOR_EACH_I_PREFETCHING(n, ahead, step, expression)                                     \
    do {                                                                                       \
        size_t start = 0;                                                                      \
        for (; start + CHUNK <= (n); start += CHUNK) {                                         \
            prefetch_chunk((ahead) + start * (size_t)(step), step);                            \
            for (size_t i = start; i != start + CHUNK; i++) (expression);                      \
        }                                                                                      \
        if (start < (n)) __builtin_prefetch((const void *)((ahead) + start * (size_t)(step))); \
        for (size_t i = start; i < (n); i++) (expression);                                     \
    } while (0)

/* An address to prefetch may lie outside any object, so it is an integer. */
EFP_INLINE uintptr_t beyond(const char *data, ptrdiff_t distance) {
    return (uintptr_t)data + (uintptr_t)distance;
}

/* For loops that may be reading an input in place. */
EFP_INLINE void prefetch_ahead(const double *values) {
    __builtin_prefetch((const void *)beyond((const char *)values, LOOK_AHEAD));
}

EFP_INLINE void prefetch_chunk(uintptr_t address, ptrdiff_t step) {
    if (!__builtin_constant_p(step)) return; /* the hardware follows long strides */
    UNROLLED for (ptrdiff_t offset = 0; offset < CHUNK * step; offset += CACHE_LINE) {
        __builtin_prefetch((const void *)(address + (uintptr_t)offset));
    }
}

EFP_INLINE int size_of(efp_type type) {
    if (type == EFP_INT64 || type == EFP_UINT64 || type == EFP_FLOAT64) return 8;
    if (type == EFP_INT32 || type == EFP_UINT32 || type == EFP_FLOAT32) return 4;
    return type == EFP_INT16 || type == EFP_UINT16 || type == EFP_FLOAT16 ? 2 : 1;
}

EFP_INLINE uint64_t read_bits(const char *from, int size, bool swapped) {
    uint16_t two = 0;
    uint32_t four = 0;
    uint64_t eight = 0;
    switch (size) {
    case 1:
        return (uint8_t)*from;
    case 2:
        memcpy(&two, from, 2);
        return swapped ? __builtin_bswap16(two) : two;
    case 4:
        memcpy(&four, from, 4);
        return swapped ? __builtin_bswap32(four) : four;
    default:
        memcpy(&eight, from, 8);
        return swapped ? __builtin_bswap64(eight) : eight;
    }
}

EFP_INLINE double from_half(uint64_t bits) {
    uint64_t fraction = (bits & 0x7fff) << 42;
    uint64_t sign = (bits & 0x8000) << 48;
    uint64_t special = (bits & 0x7c00) == 0x7c00 ? INFINITY_BITS : 0;
    /* With the exponent raised by one, a subnormal is read as a normal 2**-14 too large. */
    uint64_t subnormal = (bits & 0x7c00) == 0 ? bits_of(0x1p-14) : 0;
    double value = double_of((fraction + bits_of(0x1p-15)) + (subnormal ? FRACTION_MASK + 1 : 0)) -
                   double_of(subnormal);
    return double_of(bits_of(value) | special | sign);
}

EFP_INLINE double from_single(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

EFP_INLINE double convert(uint64_t bits, efp_type type) {
    switch (type) {
    case EFP_BOOL:
        return bits != 0;
    case EFP_INT8:
        return (int8_t)bits;
    case EFP_INT16:
        return (int16_t)bits;
    case EFP_UINT32:
        return (uint32_t)bits;
    case EFP_FLOAT16:
        return from_half(bits);
    case EFP_FLOAT32:
        return from_single((uint32_t)bits);
    case EFP_FLOAT64:
        return double_of(bits);
    default:
        return (int32_t)bits;
    }
}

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
    uint64_t half = ((bits ^ offset) >> 32) + (bits >> 31 & 1);
    lower[i] =
        double_of(bits_of(0x1p52) | ((bits ^ UINT64_C(1) << 31) & UINT32_MAX)) - (0x1p52 + 0x1p31);
    upper[i] = double_of(bits_of(0x1p84) | half) - (0x1p84 + (double)offset);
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
    if (is_float_or_double(type) && source.stride == 2 * size)
        return load_rows(source, extent, type, false, 2 * size, lower, upper);
    return load_rows(source, extent, type, false, source.stride, lower, upper);
}

/* Rows that follow each other without a gap are one row. */
EFP_INLINE efp_extent joined(efp_extent extent, ptrdiff_t pitch, ptrdiff_t stride) {
    return pitch == (ptrdiff_t)extent.columns * stride
               ? (efp_extent){1, extent.rows * extent.columns}
               : extent;
}

EFP_INLINE bool starts_large(efp_source source, efp_extent extent, efp_type type) {
    double lower = 0;
    return extent.rows * extent.columns > 0 &&
           load_one(source.data, type, source.swapped, &lower, NULL, 0);
}

__attribute__((nonnull)) static bool load_panel(efp_source source, efp_extent extent, double *lower,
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

static void widen_mask(const uint8_t *restrict keep, size_t n, float *restrict ones) {
    for (size_t i = 0; i < n; i++) ones[i] = keep[i];
}

#endif
