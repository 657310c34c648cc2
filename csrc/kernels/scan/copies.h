/* From arrays in any layout to lane buffers, and back. */
#ifndef EFP_KERNELS_SCAN_COPIES_H
#define EFP_KERNELS_SCAN_COPIES_H

#include "../simd/interface.h"
#include "../simd/load.h"
#include "terms.h"

enum { ROWS_AHEAD = 4 }; /* the fewest to prefetch, across lines */

/* In a lane buffer, a bool is a lane of equal bits, and a mask tells what is kept. */
EFP_INLINE vec kept_by(efp_strided mask, ivec is_set) {
    return (vec)(is_set ^ -(int64_t)mask.drops);
}

EFP_INLINE vec read_adjacent(const char *from, efp_strided array, size_t n) {
    if (array.type == EFP_BOOL) return kept_by(array, set_bytes(from, n));
    if (array.type == EFP_FLOAT32) return widen_floats(from, n, array.swapped);
    return array.swapped ? swap_bytes(load_first(from, n)) : load_first(from, n);
}

EFP_INLINE double read_element(const char *from, efp_strided array) {
    if (array.type == EFP_BOOL) return double_of(!*from == array.drops ? UINT64_MAX : 0);
    return convert(read_bits(from, size_of(array.type), array.swapped), array.type);
}

EFP_INLINE void write_adjacent(char *to, vec values, efp_type type) {
    if (type == EFP_BOOL) { /* bit i is copied to every byte, kept in byte i, and moved down */
        const uint64_t ones = UINT64_MAX / 255;
        uint64_t bits = lane_bits((ivec)values) * ones & UINT64_C(0x8040201008040201);
        store_integer(to, WIDTH, (bits + 127 * ones) >> 7 & ones);
        return;
    }
    narrow_vec floats = __builtin_convertvector(values, narrow_vec);
    type == EFP_FLOAT32 ? (void)memcpy(to, &floats, sizeof floats) : store(to, values);
}

EFP_INLINE void write_element(char *to, double value, efp_type type) {
    if (is_float_or_double(type)) {
        store_float(to, type, value);
    } else {
        store_integer(to, size_of(type), bits_of(value) & (type == EFP_BOOL ? 1 : UINT64_MAX));
    }
}

/* Whole lane buffers whose lanes are adjacent in memory, a row at a time. */
EFP_INLINE void copy_across(efp_strided array, bool reads, vec *buffers, size_t count, size_t pitch,
                            size_t steps) {
    bool is_reversed = array.lane < 0;
    char *row = array.data + (is_reversed ? (WIDTH - 1) * array.lane : 0);
    const ptrdiff_t rows_ahead =
        GREATEST(ROWS_AHEAD, LOOK_AHEAD / GREATEST(__builtin_labs(array.step), 1));
    for (size_t step = 0; step < steps; step++, row += array.step) {
        char *place = row;
        for (vec *own = buffers + step, *end = own + count * pitch; own < end;
             own += pitch, place += WIDTH * array.lane) {
            __builtin_prefetch((const void *)beyond(place, rows_ahead * array.step));
            vec values = reads ? read_adjacent(place, array, WIDTH) : *own;
            if (is_reversed) values = mirrored(values);
            reads ? (void)(*own = values) : write_adjacent(place, values, array.type);
        }
    }
}

/* At least WIDTH steps that are adjacent in memory. The last square may overlap the one before. */
EFP_INLINE void copy_along(efp_strided array, bool reads, vec *buffer, size_t lanes, size_t steps) {
    ptrdiff_t direction = array.step < 0 ? -1 : 1;
    for (size_t done = 0; done < steps; done += WIDTH) {
        ptrdiff_t step = (ptrdiff_t)LEAST(done, steps - WIDTH) + (direction < 0 ? WIDTH - 1 : 0);
        char *place = array.data + step * array.step;
        vec rows[WIDTH];
        UNROLLED for (ptrdiff_t i = 0; i < WIDTH; i++) {
            char *own = place + i * array.lane;
            rows[i] = !reads                 ? buffer[step + i * direction]
                      : i < (ptrdiff_t)lanes ? read_adjacent(own, array, WIDTH)
                                             : splat(0);
        }
        transpose(rows);
        UNROLLED for (ptrdiff_t i = 0; i < WIDTH; i++) {
            if (reads) buffer[step + i * direction] = rows[i];
            if (!reads && i < (ptrdiff_t)lanes)
                write_adjacent(place + i * array.lane, rows[i], array.type);
        }
    }
}

/* At least eight adjacent bools of each lane. A lane holds eight of them, so none is transposed. */
EFP_INLINE void copy_bools_along(efp_strided array, bool reads, vec *buffer, size_t steps) {
    for (size_t done = 0; done < steps; done += 8) {
        const size_t step = LEAST(done, steps - 8);
        char *place = array.data + step;
#define WORD(i, unused) (reads ? read_bits(place + (i) * array.lane, 8, false) : 0)
        uvec words = {EACH_LANE(WORD, 0)};
#undef WORD
        UNROLLED for (ptrdiff_t i = 0; i < WIDTH; i++) {
            if (reads && done % CACHE_LINE == 0)
                __builtin_prefetch((const void *)beyond(place + i * array.lane, array.ahead), 0, 2);
        }
        UNROLLED for (size_t k = 0; k < 8; k++) {
            if (reads) buffer[step + k] = kept_by(array, (words & UINT64_C(255) << 8 * k) != 0);
            if (!reads) words |= (uvec)buffer[step + k] & UINT64_C(1) << 8 * k;
        }
        UNROLLED for (ptrdiff_t i = 0; i < WIDTH; i++) {
            if (!reads) store_integer(place + i * array.lane, 8, words[i]);
        }
    }
}

EFP_INLINE void copy_singly(efp_strided array, bool reads, vec *buffer, size_t lanes,
                            size_t steps) {
    char *place = array.data;
    for (size_t step = 0; step < steps; step++, place += array.step) {
#define ELEMENT(i, unused) ((i) < lanes ? read_element(place + (i) * array.lane, array) : 0)
        if (reads) {
            buffer[step] = lanes < WIDTH && array.lane == size_of(array.type)
                               ? read_adjacent(place, array, lanes)
                               : (vec){EACH_LANE(ELEMENT, 0)};
            continue;
        }
#undef ELEMENT
        UNROLLED for (ptrdiff_t i = 0; i < WIDTH; i++) {
            if (i < (ptrdiff_t)lanes)
                write_element(place + i * array.lane, buffer[step][i], array.type);
        }
    }
}

EFP_INLINE void copy_buffers(efp_strided array, efp_type type, bool swapped, bool reads,
                             vec *buffers, size_t pitch, size_t lanes, size_t steps) {
    array.type = type;
    array.swapped = swapped;
    bool is_along = __builtin_labs(array.step) == size_of(array.type) && steps >= WIDTH;
    size_t done = __builtin_labs(array.lane) == size_of(array.type) ? lanes / WIDTH : 0;
    if (done) copy_across(array, reads, buffers, done, pitch, steps);
    char *first = array.data;
    for (; done * WIDTH < lanes; done++) {
        size_t rest = lanes - done * WIDTH;
        vec *buffer = buffers + done * pitch;
        array.data = first + (ptrdiff_t)(done * WIDTH) * array.lane;
        if (type == EFP_BOOL && array.step == 1 && steps >= 8 && rest >= WIDTH) {
            copy_bools_along(array, reads, buffer, steps);
        } else if (is_along && type != EFP_BOOL) {
            rest >= WIDTH ? copy_along(array, reads, buffer, WIDTH, steps)
                          : copy_along(array, reads, buffer, rest, steps);
        } else {
            rest >= WIDTH ? copy_singly(array, reads, buffer, WIDTH, steps)
                          : copy_singly(array, reads, buffer, rest, steps);
        }
    }
}

/* Bools, floats or doubles. Lanes that the last buffer has over get zeros. */
static void read_buffers(const efp_strided *from, vec *buffers, size_t pitch, size_t lanes,
                         size_t steps) {
#define READ(type, swapped) copy_buffers(*from, type, swapped, true, buffers, pitch, lanes, steps)
    if (from->type == EFP_BOOL) {
        READ(EFP_BOOL, false);
    } else if (from->type == EFP_FLOAT32) {
        from->swapped ? READ(EFP_FLOAT32, true) : READ(EFP_FLOAT32, false);
    } else {
        from->swapped ? READ(EFP_FLOAT64, true) : READ(EFP_FLOAT64, false);
    }
#undef READ
}

static void write_buffers(const efp_strided *to, vec *buffers, size_t lanes, size_t steps) {
#define WRITE(type) copy_buffers(*to, type, false, false, buffers, steps, lanes, steps)
    if (to->type == EFP_BOOL) {
        WRITE(EFP_BOOL);
    } else if (to->type == EFP_FLOAT32) {
        WRITE(EFP_FLOAT32);
    } else if (size_of(to->type) == sizeof(double)) {
        WRITE(EFP_FLOAT64);
    } else {
        efp_strided own = *to;
        for (size_t lane = 0; lane < lanes; lane += WIDTH, own.data += WIDTH * own.lane)
            copy_singly(own, false, buffers + lane / WIDTH * steps, lanes - lane, steps);
    }
#undef WRITE
}

/* Returns false, having done nothing, unless they lie in runs. */
static bool clear_bools(const efp_strided *to, size_t lanes, size_t steps) {
    const bool is_across = to->lane == 1;
    const size_t run = is_across ? lanes : steps;
    if ((!is_across && to->step != 1) || run < 16) return false;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)(is_across ? steps : lanes); i++)
        memset(to->data + i * (is_across ? to->step : to->lane), false, run);
    return true;
}

EFP_INLINE size_t vectors_of(const efp_scan_request *request) {
    return (request->lanes + WIDTH - 1) / WIDTH * request->steps;
}

/* The steps that are absent, in each lane buffer. */
static void clear_absent(const efp_scan_request *request, vec *buffers) {
    const size_t before = request->absent[0], after = request->absent[1];
    for (size_t i = 0; before + after > 0 && i < vectors_of(request); i += request->steps) {
        memset(buffers + i, 0, before * sizeof(vec));
        memset(buffers + i + request->steps - after, 0, after * sizeof(vec));
    }
}

/* The kernel's loader makes doubles of the other dtypes, in the order of memory. */
static void read_converted(const efp_scan_request *request, const efp_strided *from, vec *buffers,
                           size_t steps) {
    const size_t lanes = request->lanes;
    bool is_across = lanes > 1 && __builtin_labs(from->lane) < __builtin_labs(from->step);
    efp_extent extent = is_across ? (efp_extent){steps, lanes} : (efp_extent){lanes, steps};
    efp_source source = {from->data,
                         is_across ? from->step : from->lane,
                         is_across ? from->lane : from->step,
                         from->ahead,
                         from->type,
                         from->swapped};
    double *dense = request->arrays[CONVERTED];
    request->kernel->load->load(source, extent, dense, NULL);
    ptrdiff_t pitch = (ptrdiff_t)(extent.columns * sizeof(double)), size = sizeof(double);
    efp_strided doubles = {.data = (char *)dense,
                           .lane = is_across ? size : pitch,
                           .step = is_across ? pitch : size,
                           .type = EFP_FLOAT64};
    read_buffers(&doubles, buffers, request->steps, lanes, steps);
}

/* Fills the steps that are not absent. */
static void read_rows(const efp_scan_request *request, efp_strided from, vec *buffers,
                      bool converts) {
    size_t steps = request->steps - request->absent[0] - request->absent[1];
    if (request->rows > 1) steps /= request->rows;
    buffers += request->absent[0];
    for (size_t row = 0; row < request->rows; row++, buffers += steps, from.data += from.row)
        converts ? read_converted(request, &from, buffers, steps)
                 : read_buffers(&from, buffers, request->steps, request->lanes, steps);
}

/* Makes the nearest double and the rest from the bits of each 64-bit integer. Its halves become the
 * last bits of two doubles. Returns whether any rest is not zero. */
static bool split_integers(vec *restrict highs, vec *restrict lows, size_t n, bool is_signed) {
    const double upper_unit = NOT_A_BOUND(0x1p84), lower_unit = NOT_A_BOUND(0x1p52);
    const uint64_t upper_bits = bits_of(upper_unit) + ((uint64_t)is_signed << 31);
    uvec rests = {0};
    for (size_t i = 0; i < n; i++) {
        const uvec bits = (uvec)highs[i];
        const vec upper = (vec)(bits >> 32 ^ upper_bits) - double_of(upper_bits);
        const vec lower = (vec)((bits & UINT32_MAX) | bits_of(lower_unit)) - lower_unit;
        const vec high = highs[i] = upper + lower;
        rests |= (uvec)(lows[i] = (upper - high) + lower);
    }
    return any(rests << 1 != 0);
}

/* Into array `name`, and the next if doubles cannot hold them. Returns whether that is so. */
static bool read_numbers(const efp_scan_request *request, const efp_strided *from, int name) {
    if (!from->data) return false;
    vec *first = (vec *)request->arrays[name], *second = (vec *)request->arrays[name + 1];
    const bool is_long = from->type == EFP_INT64 || from->type == EFP_UINT64;
    efp_strided own = *from;
    if (is_long) own.type = EFP_FLOAT64; /* whose bits are only moved */
    clear_absent(request, first);
    read_rows(request, own, first, !is_float_or_double(own.type));
    return is_long && split_integers(first, second, vectors_of(request), from->type == EFP_INT64);
}

/* Marks what is kept, if there are masks or absent steps. */
static void read_masks(const efp_scan_request *request) {
    mask_vec *kept = (mask_vec *)request->arrays[KEPT_BUFFER];
    const size_t n = vectors_of(request);
    if (request->mask_count == 0 && (request->absent[0] || request->absent[1]))
        memset(kept, UINT8_MAX, n * sizeof(vec));
    for (int number = 0; number < request->mask_count; number++) {
        mask_vec *own = number ? (mask_vec *)request->arrays[CONVERTED] : kept;
        read_rows(request, request->masks[number], (vec *)own, false);
        for (size_t i = 0; i < n && number > 0; i++) kept[i] &= own[i];
    }
    clear_absent(request, (vec *)kept);
}

#endif
