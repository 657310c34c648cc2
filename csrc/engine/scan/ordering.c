/* Brings the elements of each group side by side for a running sum, and their results back. */
#include "scan.h"

enum { MOVED_AT_ONCE = 1 << 16 }; /* elements between polls */

efp_status efp_place_by_ids(const efp_engine *engine, const int64_t *ids, size_t n, size_t groups,
                            int64_t *restrict cursors, int64_t *restrict places) {
    efp_status status = EFP_OK;
    for (size_t first = 0; first < n && !status; first += MOVED_AT_ONCE) {
        const size_t end = LEAST(first + MOVED_AT_ONCE, n);
        for (size_t i = first; i < end; i++) {
            const uint64_t id = (uint64_t)ids[i];
            const int64_t place = id < groups ? cursors[id]++ : -1;
            if (places) places[i] = place;
        }
        status = efp_progress(engine->poll, end - first);
    }
    return status;
}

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

EFP_INLINE void move_adjacent(char *given, char *ordered, const int64_t *order, ptrdiff_t steps,
                              bool gathers, ptrdiff_t size) {
    const lines_in_memory from = {given, 0, size}, to = {ordered, 0, size};
    gathers ? move_line(from, to, order, steps, true, (size_t)size)
            : move_line(from, to, order, steps, false, (size_t)size);
}

/* Lines that are adjacent in both move as one large element. */
static void move_tile(lines_in_memory given, lines_in_memory ordered, size_t lines,
                      const int64_t *order, ptrdiff_t steps, bool gathers, size_t size) {
    if (given.line == (ptrdiff_t)size && ordered.line == given.line) {
        size *= lines;
        lines = 1;
    }
    const bool is_dense = given.step == (ptrdiff_t)size && ordered.step == given.step;
    for (size_t line = 0; line < lines; line++) {
        if (line > 0) given.data += given.line;
        if (line > 0) ordered.data += ordered.line;
        if (is_dense && size == sizeof(double)) {
            move_adjacent(given.data, ordered.data, order, steps, gathers, sizeof(double));
        } else if (is_dense && size == sizeof(float)) {
            move_adjacent(given.data, ordered.data, order, steps, gathers, sizeof(float));
        } else if (size == 1) {
            move_line(given, ordered, order, steps, gathers, 1);
        } else {
            move_line(given, ordered, order, steps, gathers, size);
        }
    }
}

efp_status efp_move_steps(const efp_engine *engine, const efp_input *input, size_t size,
                          const int64_t *order, bool gathers) {
    const efp_axis *along = &input->axes[__builtin_ctzll(input->reduced)];
    efp_offsets origin = input->origin;
    efp_walk lines;
    efp_walk_arrange(&lines, input, ~input->reduced, &origin);
    efp_walk_cut(&lines, 0, (efp_extent){1, MOVED_AT_ONCE});
    const size_t most = MOVED_AT_ONCE / lines.size.columns;
    efp_status status = EFP_OK;
    for (size_t number = 0; number < lines.views && !status; number++) {
        efp_block_view view;
        efp_walk_locate(&lines, number, &origin, &view);
        lines_in_memory sides[2];
        for (int side = VALUES; side <= WEIGHTS; side++)
            sides[side] = (lines_in_memory){(char *)input->operands[side].data + view.at.of[side],
                                            view.stride->of[side], along->stride.of[side]};
        for (size_t first = 0; first < along->length && !status; first += most) {
            const size_t steps = LEAST(most, along->length - first);
            lines_in_memory ordered = sides[VALUES];
            ordered.data += (ptrdiff_t)first * ordered.step;
            move_tile(sides[WEIGHTS], ordered, view.extent.columns, order + first, (ptrdiff_t)steps,
                      gathers, size);
            status = efp_progress(engine->poll, steps * view.extent.columns);
        }
    }
    return status;
}
