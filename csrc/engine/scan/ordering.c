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

EFP_INLINE void move_element(char *given, char *ordered, bool is_padding, bool gathers,
                             size_t size) {
    if (__builtin_expect(is_padding, 0)) {
        if (gathers) memset(ordered, 0, size);
    } else {
        memcpy(gathers ? ordered : given, gathers ? given : ordered, size);
    }
}

EFP_INLINE void move_lines(lines_in_memory given, lines_in_memory ordered, ptrdiff_t lines,
                           const int64_t *order, ptrdiff_t steps, bool gathers, size_t size) {
    for (ptrdiff_t line = 0; line < lines; line++) {
        char *from = given.data + line * given.line, *to = ordered.data + line * ordered.line;
#pragma GCC unroll 4
        for (ptrdiff_t i = 0; i < steps; i++, to += ordered.step)
            move_element(from + order[i] * given.step, to, order[i] < 0, gathers, size);
    }
}

/* Lines that are adjacent in both move as one large element. */
static void move_tile(lines_in_memory given, lines_in_memory ordered, size_t lines,
                      const int64_t *order, size_t steps, bool gathers, size_t size) {
    if (given.line == (ptrdiff_t)size && ordered.line == given.line) {
        size *= lines;
        lines = 1;
    }
#define MOVE(size)                                                                               \
    (gathers ? move_lines(given, ordered, (ptrdiff_t)lines, order, (ptrdiff_t)steps, true, size) \
             : move_lines(given, ordered, (ptrdiff_t)lines, order, (ptrdiff_t)steps, false, size))
    size == 8 ? MOVE(8) : size == 4 ? MOVE(4) : size == 1 ? MOVE(1) : MOVE(size);
#undef MOVE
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
            move_tile(sides[WEIGHTS], ordered, view.extent.columns, order + first, steps, gathers,
                      size);
            status = efp_progress(engine->poll, steps * view.extent.columns);
        }
    }
    return status;
}
