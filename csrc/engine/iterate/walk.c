#include "walk.h"

#include <stdlib.h>

enum { SHORT_ROW = 16 };

size_t efp_axis_spacing(const efp_axis *axis) {
    ptrdiff_t stride = efp_leading_stride(&axis->stride);
    if (!stride) stride = axis->stride.of[WEIGHTS];
    return stride ? (size_t)labs(stride) : SIZE_MAX;
}

static bool continues(const efp_axis *fast, const efp_axis *slow) {
    for (int operand = 0; operand < OPERANDS; operand++) {
        if (slow->stride.of[operand] != fast->stride.of[operand] * (ptrdiff_t)fast->length)
            return false;
    }
    return true;
}

void efp_walk_arrange(efp_walk *walk, const efp_input *input, uint64_t chosen,
                      efp_offsets *origin) {
    int count = 0;
    walk->elements = 1;
    for (int source = input->dimensions - 1; source >= 0; source--) {
        if (!(chosen >> source & 1) || input->axes[source].length == 1) continue;
        efp_axis axis = input->axes[source];
        walk->elements *= axis.length;
        if (origin && axis.length > 0 && efp_leading_stride(&axis.stride) < 0) {
            efp_advance(origin, &axis.stride, (ptrdiff_t)axis.length - 1);
            for (int operand = 0; operand < OPERANDS; operand++) axis.stride.of[operand] *= -1;
        }
        int place = count++;
        for (; origin && place > 0 &&
               efp_axis_spacing(&walk->axes[place - 1]) > efp_axis_spacing(&axis);
             place--) {
            walk->axes[place] = walk->axes[place - 1];
        }
        walk->axes[place] = axis;
    }
    walk->dimensions = LEAST(count, 1);
    for (int next = 1; next < count; next++) {
        efp_axis *last = &walk->axes[walk->dimensions - 1];
        if (continues(last, &walk->axes[next])) {
            last->length *= walk->axes[next].length;
        } else {
            walk->axes[walk->dimensions++] = walk->axes[next];
        }
    }
    while (walk->dimensions < 2) walk->axes[walk->dimensions++] = (efp_axis){.length = 1};
}

void efp_walk_copy(efp_walk *copy, const efp_walk *walk) {
    memcpy(copy, walk, offsetof(efp_walk, axes) + (size_t)walk->dimensions * sizeof(efp_axis));
}

int efp_walk_long_axis(const efp_walk *walk, size_t length) {
    int best = 0;
    for (int axis = 1; axis < walk->dimensions && walk->axes[best].length < length; axis++) {
        if (walk->axes[axis].length > walk->axes[best].length) best = axis;
    }
    return best;
}

static size_t span(const efp_walk *walk, int axis) {
    if (axis == walk->inner) return walk->size.columns;
    return axis == walk->outer ? walk->size.rows : 1;
}

static size_t pieces(const efp_walk *walk, int axis) {
    size_t length = walk->axes[axis].length;
    return length <= span(walk, axis) ? length > 0 : (length - 1) / span(walk, axis) + 1;
}

void efp_walk_cut(efp_walk *walk, int inner, efp_extent size) {
    walk->inner = inner;
    walk->outer = inner == 0;
    walk->size.columns = GREATEST(LEAST(size.columns, walk->axes[inner].length), 1);
    walk->size.rows = GREATEST(LEAST(size.rows, walk->axes[walk->outer].length), 1);
    walk->views = 1;
    for (int axis = 0; axis < walk->dimensions; axis++) walk->views *= pieces(walk, axis);
}

void efp_walk_cut_whole(efp_walk *walk, size_t elements, bool in_order) {
    int inner = in_order ? 0 : efp_walk_long_axis(walk, SHORT_ROW);
    size_t room = inner == 0 ? elements : elements / GREATEST(walk->axes[0].length, 1);
    size_t columns = GREATEST(LEAST(walk->axes[inner].length, room), 1);
    efp_walk_cut(walk, inner, (efp_extent){elements / columns, columns});
}

void efp_walk_locate(const efp_walk *walk, size_t number, const efp_offsets *origin,
                     efp_block_view *view) {
    const efp_axis *inner = &walk->axes[walk->inner];
    const efp_axis *outer = &walk->axes[walk->outer];
    *view = (efp_block_view){*origin, walk->size, &outer->stride, &inner->stride};
    for (int axis = 0; number > 0; axis++) {
        size_t count = GREATEST(pieces(walk, axis), 1);
        size_t start = number % count * span(walk, axis);
        number /= count;
        efp_advance(&view->at, &walk->axes[axis].stride, (ptrdiff_t)start);
        if (axis == walk->inner)
            view->extent.columns = LEAST(walk->size.columns, inner->length - start);
        if (axis == walk->outer) view->extent.rows = LEAST(walk->size.rows, outer->length - start);
    }
}

bool efp_walk_fold(const efp_walk *walk, size_t number, size_t rows, efp_block_view *view,
                   efp_offsets *pitch) {
    size_t columns = walk->size.columns;
    if (walk->inner != 0 || walk->size.rows > 1 || view->extent.columns < columns ||
        columns % rows != 0)
        return false;
    size_t part = columns / rows;
    *pitch = (efp_offsets){0};
    efp_advance(pitch, view->stride, (ptrdiff_t)(walk->axes[0].length / columns * part));
    efp_advance(&view->at, view->stride,
                -(ptrdiff_t)(number % GREATEST(pieces(walk, 0), 1) * (columns - part)));
    view->extent = (efp_extent){rows, part};
    view->pitch = pitch;
    return true;
}
