/* From arrays in any layout to strips of doubles, and back. */
#ifndef EFP_KERNELS_SCAN_STRIP_COPIES_H
#define EFP_KERNELS_SCAN_STRIP_COPIES_H

#include "../simd/load.h"
#include "strip_loops.h"

enum { ROWS_AHEAD = 4 }; /* to prefetch, across lines */

/* In a strip, a bool is a lane of equal bits. */
EFP_INLINE vec read_adjacent(const char *from, efp_strided array, size_t n) {
    if (array.type == EFP_BOOL) return (vec)set_bytes(from, n);
    if (array.type == EFP_FLOAT32) return widen_floats(from, n, array.swapped);
    return array.swapped ? swap_bytes(load_first(from, n)) : load_first(from, n);
}

EFP_INLINE double read_element(const char *from, efp_strided array) {
    if (array.type == EFP_BOOL) return double_of(*from ? UINT64_MAX : 0);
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
    type == EFP_BOOL ? store_integer(to, 1, bits_of(value) & 1) : store_float(to, type, value);
}

/* Whole strips of lanes that are adjacent in memory, a row at a time. */
EFP_INLINE void copy_across(efp_strided array, bool reads, vec *strips, size_t count, size_t pitch,
                            size_t steps) {
    bool is_reversed = array.lane < 0;
    char *row = array.data + (is_reversed ? (WIDTH - 1) * array.lane : 0);
    for (size_t step = 0; step < steps; step++, row += array.step) {
        char *place = row;
        for (vec *own = strips + step, *end = own + count * pitch; own < end;
             own += pitch, place += WIDTH * array.lane) {
            __builtin_prefetch((const void *)beyond(place, ROWS_AHEAD * array.step));
            vec values = reads ? read_adjacent(place, array, WIDTH) : *own;
            if (is_reversed) values = mirrored(values);
            reads ? (void)(*own = values) : write_adjacent(place, values, array.type);
        }
    }
}

/* At least WIDTH steps that are adjacent in memory. The last square may overlap the one before. */
EFP_INLINE void copy_along(efp_strided array, bool reads, vec *strip, size_t lanes, size_t steps) {
    ptrdiff_t direction = array.step < 0 ? -1 : 1;
    for (size_t done = 0; done < steps; done += WIDTH) {
        ptrdiff_t step = (ptrdiff_t)LEAST(done, steps - WIDTH) + (direction < 0 ? WIDTH - 1 : 0);
        char *place = array.data + step * array.step;
        vec rows[WIDTH];
        UNROLLED for (ptrdiff_t i = 0; i < WIDTH; i++) {
            char *own = place + i * array.lane;
            rows[i] = !reads                 ? strip[step + i * direction]
                      : i < (ptrdiff_t)lanes ? read_adjacent(own, array, WIDTH)
                                             : splat(0);
        }
        transpose(rows);
        UNROLLED for (ptrdiff_t i = 0; i < WIDTH; i++) {
            if (reads) strip[step + i * direction] = rows[i];
            if (!reads && i < (ptrdiff_t)lanes)
                write_adjacent(place + i * array.lane, rows[i], array.type);
        }
    }
}

EFP_INLINE void copy_singly(efp_strided array, bool reads, vec *strip, size_t lanes, size_t steps) {
    char *place = array.data;
    for (size_t step = 0; step < steps; step++, place += array.step) {
#define ELEMENT(i, unused) ((i) < lanes ? read_element(place + (i) * array.lane, array) : 0)
        if (reads) {
            strip[step] = lanes < WIDTH && array.lane == size_of(array.type)
                              ? read_adjacent(place, array, lanes)
                              : (vec){EACH_LANE(ELEMENT, 0)};
            continue;
        }
#undef ELEMENT
        UNROLLED for (ptrdiff_t i = 0; i < WIDTH; i++) {
            if (i < (ptrdiff_t)lanes)
                write_element(place + i * array.lane, strip[step][i], array.type);
        }
    }
}

EFP_INLINE void copy_strips(efp_strided array, efp_type type, bool swapped, bool reads, vec *strips,
                            size_t pitch, size_t lanes, size_t steps) {
    array.type = type;
    array.swapped = swapped;
    bool is_along = __builtin_labs(array.step) == size_of(array.type) && steps >= WIDTH;
    size_t done = __builtin_labs(array.lane) == size_of(array.type) ? lanes / WIDTH : 0;
    if (done) copy_across(array, reads, strips, done, pitch, steps);
    char *first = array.data;
    for (; done * WIDTH < lanes; done++) {
        size_t rest = lanes - done * WIDTH;
        vec *strip = strips + done * pitch;
        array.data = first + (ptrdiff_t)(done * WIDTH) * array.lane;
        if (is_along) {
            rest >= WIDTH ? copy_along(array, reads, strip, WIDTH, steps)
                          : copy_along(array, reads, strip, rest, steps);
        } else {
            rest >= WIDTH ? copy_singly(array, reads, strip, WIDTH, steps)
                          : copy_singly(array, reads, strip, rest, steps);
        }
    }
}

/* Lanes that the last strip has over get zeros. */
static void read_strips(const efp_strided *from, vec *strips, size_t pitch, size_t lanes,
                        size_t steps) {
#define READ(type, swapped) copy_strips(*from, type, swapped, true, strips, pitch, lanes, steps)
    if (from->type == EFP_BOOL) {
        READ(EFP_BOOL, false);
    } else if (from->type == EFP_FLOAT32) {
        from->swapped ? READ(EFP_FLOAT32, true) : READ(EFP_FLOAT32, false);
    } else {
        from->swapped ? READ(EFP_FLOAT64, true) : READ(EFP_FLOAT64, false);
    }
#undef READ
}

static void write_strips(const efp_strided *to, vec *strips, size_t pitch, size_t lanes,
                         size_t steps) {
#define WRITE(type) copy_strips(*to, type, false, false, strips, pitch, lanes, steps)
    if (to->type == EFP_BOOL) {
        WRITE(EFP_BOOL);
    } else {
        to->type == EFP_FLOAT32 ? WRITE(EFP_FLOAT32) : WRITE(EFP_FLOAT64);
    }
#undef WRITE
}

#endif
