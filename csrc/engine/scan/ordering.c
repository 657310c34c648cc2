/* Brings the elements of each group side by side for a running sum, and their results back. */
#include <stdlib.h>

#include "scan.h"

enum { MOVED_AT_ONCE = 1 << 16 }; /* elements between polls */

/* An array and its ordered copy, with the bytes from one line and one step to the next. */
typedef struct {
    char *data;
    ptrdiff_t line, step;
} lines_in_memory;

EFP_INLINE void move_element(char *line, int64_t place, ptrdiff_t step, char *ordered, bool gathers,
                             size_t size) {
    if (__builtin_expect(place < 0, 0)) {
        if (gathers) memset(ordered, 0, size);
    } else {
        char *given = line + place * step;
        memcpy(gathers ? ordered : given, gathers ? given : ordered, size);
    }
}

EFP_INLINE void prefetch_at(const char *data, ptrdiff_t distance) {
    __builtin_prefetch((const void *)((uintptr_t)data + (uintptr_t)distance));
}

/* The steps of one line. Those of a long one may each miss the cache, and are asked for early. */
EFP_INLINE void move_line(lines_in_memory given, lines_in_memory ordered, const int64_t *order,
                          ptrdiff_t steps, bool gathers, size_t size) {
    enum { TOGETHER = 8, STEPS_AHEAD = 64, LONG = MOVED_AT_ONCE / 2 };
    ptrdiff_t i = 0;
    for (; i + TOGETHER <= steps; i += TOGETHER) {
        prefetch_at(ordered.data + i * ordered.step, LOOK_AHEAD / 2);
        if (steps >= LONG && i + STEPS_AHEAD + TOGETHER <= steps) {
            for (ptrdiff_t k = i + STEPS_AHEAD; k < i + STEPS_AHEAD + TOGETHER; k++)
                prefetch_at(given.data, order[k] * given.step);
        }
        for (ptrdiff_t k = i; k < i + TOGETHER; k++)
            move_element(given.data, order[k], given.step, ordered.data + k * ordered.step, gathers,
                         size);
    }
    for (; i < steps; i++)
        move_element(given.data, order[i], given.step, ordered.data + i * ordered.step, gathers,
                     size);
}

EFP_INLINE void move_of_size(lines_in_memory given, lines_in_memory ordered, const int64_t *order,
                             ptrdiff_t steps, bool gathers, size_t size) {
    gathers ? move_line(given, ordered, order, steps, true, size)
            : move_line(given, ordered, order, steps, false, size);
}

/* Step i of `ordered` belongs with step order[i] of `given`. This gathers elements of `size` bytes,
 * with zeros for a negative step, or else scatters them. Lines that are adjacent in both move as
 * one large element. */
static void move_tile(lines_in_memory given, lines_in_memory ordered, size_t lines,
                      const int64_t *order, ptrdiff_t steps, bool gathers, size_t size) {
    if ((size_t)labs(given.line) == size && ordered.line == given.line) {
        given.data += LEAST(given.line, 0) * (ptrdiff_t)(lines - 1);
        ordered.data += LEAST(given.line, 0) * (ptrdiff_t)(lines - 1);
        size *= lines;
        lines = 1;
    }
    for (size_t line = 0; line < lines; line++) {
        if (line > 0) given.data += given.line;
        if (line > 0) ordered.data += ordered.line;
        if (size == sizeof(double)) {
            move_of_size(given, ordered, order, steps, gathers, sizeof(double));
        } else if (size == sizeof(float)) {
            move_of_size(given, ordered, order, steps, gathers, sizeof(float));
        } else if (size == 1) {
            move_line(given, ordered, order, steps, gathers, 1);
        } else {
            move_line(given, ordered, order, steps, gathers, size);
        }
    }
}
