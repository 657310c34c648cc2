#include "panel.h"

#include <stdlib.h>

/* Input streams have a buffer for converting and one for selecting. */
enum { BUFFERS = STREAMS + KEPT + 1, BYTE_BUFFERS = 2 };

/* The odd line keeps buffers from falling on the same cache sets. */
static size_t buffer_length(size_t capacity) {
    return padded(capacity) + (capacity > 256 ? 5 * LANE_PADDING : 0);
}

size_t efp_panel_bytes(size_t capacity) {
    return ((BUFFERS + BYTE_BUFFERS + 1) * buffer_length(capacity) + DEEP_BLOCK) * sizeof(double);
}

static double *buffer(const efp_panel *panel, size_t number) {
    return panel->buffers + number * buffer_length(panel->capacity);
}

void efp_panel_start(efp_panel *panel, const efp_kernel *kernel, const efp_input *input,
                     size_t capacity, void *memory) {
    panel->kernel = kernel;
    panel->input = input;
    panel->capacity = capacity;
    panel->keeps_repeats = false;
    panel->buffers = memory;
    panel->keep_buffer = (uint8_t *)buffer(panel, BUFFERS);
    panel->list = (uint32_t *)buffer(panel, BUFFERS + 1);
    panel->scratch = buffer(panel, BUFFERS + BYTE_BUFFERS);
}

/* The stream's buffer that does not hold it now. */
static double *free_buffer(const efp_panel *panel, efp_stream_name name) {
    double *first = buffer(panel, name);
    return panel->streams[name].data == (const char *)first ? buffer(panel, STREAMS + name) : first;
}

static void set_dense(efp_panel *panel, efp_stream_name name, const void *data, bool single) {
    size_t size = single ? sizeof(float) : sizeof(double);
    panel->streams[name] = (efp_stream){
        .data = data, .pitch = (ptrdiff_t)(panel->extent.columns * size), .single = single};
}

static bool is_readable(const efp_operand *operand, ptrdiff_t stride) {
    return is_float_or_double(operand->type) && !operand->swapped && !operand->is_complex &&
           stride == efp_types[operand->type].size;
}

static bool skips_nan(const efp_input *input) {
    const efp_operand *covariate = &input->operands[COVARIATE];
    return input->skip_nan && (!is_integer(input->operands[VALUES].type) ||
                               (covariate->data && !is_integer(covariate->type)));
}

/* The filter with which a sweep can read the values in place, if it needs one. */
static efp_filter layout_filter(const efp_input *input, const efp_offsets *stride) {
    efp_operand native = input->operands[VALUES];
    native.swapped = false;
    if (input->operands[VALUES].swapped)
        return is_readable(&native, stride->of[VALUES]) ? SWAP_BYTES : KEEP_ALL;
    return stride->of[VALUES] % 2 == 0 && is_readable(&native, stride->of[VALUES] / 2) ? KEEP_EVEN
                                                                                       : KEEP_ALL;
}

static bool is_readable_or_repeats(const efp_operand *operand, ptrdiff_t stride) {
    return is_readable(operand, stride ? stride : efp_types[operand->type].size);
}

bool efp_panel_is_direct(const efp_input *input, const efp_offsets *stride, bool can_filter) {
    const efp_operand *weights = &input->operands[WEIGHTS];
    const efp_operand *covariate = &input->operands[COVARIATE];
    bool filtered = layout_filter(input, stride) != KEEP_ALL;
    return input->mask_count + skips_nan(input) + filtered <= can_filter &&
           (filtered || is_readable_or_repeats(&input->operands[VALUES], stride->of[VALUES])) &&
           (!covariate->data || is_readable_or_repeats(covariate, stride->of[COVARIATE])) &&
           (!weights->data || is_readable_or_repeats(weights, stride->of[WEIGHTS]));
}

efp_offsets efp_cell_ahead(const efp_cell *cell) {
    efp_offsets ahead = {0};
    size_t elements =
        LOOK_AHEAD / (size_t)GREATEST(LEAST(labs(efp_leading_stride(cell->stride)), CACHE_LINE), 4);
    if (cell->extent.rows == 1 || cell->extent.columns > elements) {
        efp_advance(&ahead, cell->stride, (ptrdiff_t)elements);
    } else {
        efp_advance(&ahead, cell->pitch, (ptrdiff_t)(elements / cell->extent.columns));
    }
    return ahead;
}

static efp_source source_of(const char *data, const efp_cell *cell, const efp_offsets *ahead,
                            int operand) {
    return (efp_source){.data = data + cell->at.of[operand],
                        .pitch = cell->pitch->of[operand],
                        .stride = cell->stride->of[operand],
                        .ahead = ahead->of[operand]};
}

static void load_repeats(efp_panel *panel, efp_stream_name name, efp_source source) {
    bool single = source.type == EFP_FLOAT32;
    size_t size = single ? sizeof(float) : sizeof(double);
    char *to = (char *)buffer(panel, name);
    panel->streams[name] = (efp_stream){to, (ptrdiff_t)(REPEATS * size), 0, single, true};
    for (size_t row = 0; row < panel->extent.rows; row++) {
        const char *from = source.data + (ptrdiff_t)row * source.pitch;
        char word[sizeof(double)];
        memcpy(word, from, sizeof(float));
        memcpy(word + sizeof(float), single ? from : from + sizeof(float), sizeof(float));
        for (size_t i = 0; i < REPEATS * size; i += sizeof word, to += sizeof word)
            memcpy(to, word, sizeof word);
    }
}

static void load_operand(efp_panel *panel, const efp_cell *cell, const efp_offsets *ahead,
                         int number) {
    const efp_operand *operand = &panel->input->operands[number];
    efp_stream_name first = first_stream(number);
    efp_stream_name second = second_stream(number);
    panel->streams[first].data = panel->streams[second].data = NULL;
    if (!operand->data) return;
    efp_source source = source_of(operand->data, cell, ahead, number);
    source.type = operand->type;
    source.swapped = operand->swapped;
    if (is_readable(operand, source.stride)) {
        panel->streams[first] = (efp_stream){source.data, source.pitch, source.ahead,
                                             source.type == EFP_FLOAT32, false};
        return;
    }
    if (panel->keeps_repeats && panel->extent.columns >= REPEATS &&
        is_readable_or_repeats(operand, source.stride)) {
        load_repeats(panel, first, source);
        return;
    }
    bool has_second =
        panel->kernel->load(source, panel->extent, buffer(panel, first), buffer(panel, second));
    set_dense(panel, first, buffer(panel, first), false);
    if (operand->is_complex) {
        source.data += efp_types[source.type].size;
        panel->kernel->load(source, panel->extent, buffer(panel, second), panel->scratch);
    }
    if (has_second || operand->is_complex) set_dense(panel, second, buffer(panel, second), false);
}

/* How many block edges are at or below `index`: an odd number inside a block. */
static size_t edges_passed(const efp_input *input, ptrdiff_t index) {
    size_t low = 0;
    size_t high = input->block_edge_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (input->block_edges[middle] <= index) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void mark_row(const efp_input *input, ptrdiff_t index, ptrdiff_t stride, size_t n,
                     uint8_t *keep) {
    size_t passed = edges_passed(input, index);
    for (size_t done = 0; done < n;) {
        size_t run = n - done; /* up to the next edge in the direction of travel */
        if (stride > 0 && passed < input->block_edge_count) {
            run = LEAST(run, (size_t)((input->block_edges[passed] - 1 - index) / stride + 1));
        } else if (stride < 0 && passed > 0) {
            run = LEAST(run, (size_t)((input->block_edges[passed - 1] - index) / stride + 1));
        }
        memset(keep + done, (int)(passed % 2), run);
        done += run;
        index += (ptrdiff_t)run * stride;
        passed = stride == 1 ? passed + 1 : edges_passed(input, index);
    }
}

/* Returns false if the cell lies between two blocks. Marks it only if it crosses an edge. */
static bool mark_blocks(efp_panel *panel, const efp_cell *cell) {
    ptrdiff_t first = cell->at.of[INDEX];
    ptrdiff_t down = cell->pitch->of[INDEX] * (ptrdiff_t)(cell->extent.rows - 1);
    ptrdiff_t across = cell->stride->of[INDEX] * (ptrdiff_t)(cell->extent.columns - 1);
    size_t passed = edges_passed(panel->input, first + LEAST(down, 0) + LEAST(across, 0));
    if (passed == edges_passed(panel->input, first + GREATEST(down, 0) + GREATEST(across, 0)))
        return passed % 2;
    for (size_t row = 0; row < cell->extent.rows; row++) {
        mark_row(panel->input, first + (ptrdiff_t)row * cell->pitch->of[INDEX],
                 cell->stride->of[INDEX], cell->extent.columns,
                 panel->keep_buffer + row * cell->extent.columns);
    }
    panel->keep = panel->keep_buffer;
    return true;
}

/* Makes dense doubles of a stream that is laid out as `filter` says. */
static const double *convert(efp_panel *panel, efp_stream_name name, efp_filter filter) {
    efp_stream stream = panel->streams[name];
    efp_type type = stream.single ? EFP_FLOAT32 : EFP_FLOAT64;
    ptrdiff_t stride = stream.repeats ? 0 : efp_types[type].size << (filter == KEEP_EVEN);
    efp_source source = {stream.data,  stream.pitch, stride,
                         stream.ahead, type,         filter == SWAP_BYTES};
    double *out = free_buffer(panel, name);
    panel->kernel->load(source, panel->extent, out, panel->scratch);
    set_dense(panel, name, out, false);
    return out;
}

static void select_stream(efp_panel *panel, efp_stream_name name, bool skip_nan) {
    if (!panel->streams[name].data) return;
    if (panel->streams[name].repeats) convert(panel, name, KEEP_ALL);
    efp_stream stream = panel->streams[name];
    double *out = free_buffer(panel, name);
    panel->kernel->select(stream, panel->extent, panel->keep_buffer, skip_nan, out);
    set_dense(panel, name, out, stream.single);
}

static void load_mask(efp_panel *panel, efp_source mask, bool drops) {
    panel->kernel->load_mask(mask, panel->extent, drops, panel->keep != NULL, panel->keep_buffer);
    panel->keep = panel->keep_buffer;
}

bool efp_panel_fetch(efp_panel *panel, const efp_cell *cell, const efp_offsets *ahead) {
    const efp_input *input = panel->input;
    panel->extent = cell->extent;
    panel->size = cell->extent.rows * cell->extent.columns;
    panel->keep = NULL;
    panel->mask_drops = false;
    panel->streams[KEPT].data = NULL;
    if (input->block_edges && !mark_blocks(panel, cell)) return false;
    panel->filter = skips_nan(input) ? DROP_NAN : KEEP_ALL;
    for (int m = 0; m < input->mask_count; m++) {
        efp_source mask = source_of(input->masks[m].data, cell, ahead, FIRST_MASK + m);
        if (input->mask_count == 1 && mask.stride == 1 && !panel->keep &&
            panel->filter == KEEP_ALL) {
            panel->mask = (efp_stream){mask.data, mask.pitch, mask.ahead, false, false};
            panel->mask_drops = input->masks[m].drops;
            panel->filter = BY_MASK;
        } else {
            load_mask(panel, mask, input->masks[m].drops);
        }
    }
    if (panel->keep && panel->filter == KEEP_ALL) {
        panel->mask = (efp_stream){.data = (const char *)panel->keep,
                                   .pitch = (ptrdiff_t)cell->extent.columns};
        panel->filter = BY_MASK;
    }
    load_operand(panel, cell, ahead, WEIGHTS);
    load_operand(panel, cell, ahead, COVARIATE);
    efp_filter layout = panel->filter == KEEP_ALL ? layout_filter(input, cell->stride) : KEEP_ALL;
    if (layout != KEEP_ALL) {
        efp_source source = source_of(input->operands[VALUES].data, cell, ahead, VALUES);
        panel->streams[VALUE_FIRST] =
            (efp_stream){source.data, source.pitch, source.ahead,
                         input->operands[VALUES].type == EFP_FLOAT32, false};
        panel->streams[VALUE_SECOND].data = NULL;
        panel->filter = layout;
    } else {
        load_operand(panel, cell, ahead, VALUES);
    }
    return true;
}

void efp_panel_select(efp_panel *panel) {
    if (panel->filter == KEEP_EVEN || panel->filter == SWAP_BYTES) {
        convert(panel, VALUE_FIRST, panel->filter);
        panel->filter = KEEP_ALL;
    }
    bool skip = panel->filter == DROP_NAN;
    if (panel->filter == KEEP_ALL) return;
    if (!panel->keep && skip) panel->keep = memset(panel->keep_buffer, 1, panel->size);
    if (!panel->keep) {
        efp_stream mask = panel->mask;
        load_mask(
            panel,
            (efp_source){.data = mask.data, .pitch = mask.pitch, .stride = 1, .ahead = mask.ahead},
            panel->mask_drops);
    }
    panel->filter = KEEP_ALL;
    select_stream(panel, VALUE_FIRST, skip);
    select_stream(panel, VALUE_SECOND, skip);
    select_stream(panel, COVARIATE_FIRST, skip);
    select_stream(panel, COVARIATE_SECOND, false);
    /* A NaN in a later stream takes the earlier ones with it. */
    bool has_covariate = panel->streams[COVARIATE_FIRST].data;
    if (skip && (has_covariate || panel->streams[VALUE_SECOND].data))
        select_stream(panel, VALUE_FIRST, false);
    if (skip && has_covariate) select_stream(panel, VALUE_SECOND, false);
    select_stream(panel, WEIGHT_FIRST, false);
    select_stream(panel, WEIGHT_SECOND, false);
}

const double *efp_panel_doubles(efp_panel *panel, efp_stream_name name) {
    efp_stream stream = panel->streams[name];
    bool is_dense = panel->extent.rows == 1 ||
                    stream.pitch == (ptrdiff_t)(panel->extent.columns * sizeof(double));
    return is_dense && !stream.single && !stream.repeats ? (const double *)stream.data
                                                         : convert(panel, name, KEEP_ALL);
}

double *efp_panel_output(efp_panel *panel, efp_stream_name name) {
    set_dense(panel, name, buffer(panel, name), false);
    return buffer(panel, name);
}

void efp_panel_prefetch(const efp_panel *panel) {
    efp_stream stream = panel->streams[VALUE_FIRST];
    for (size_t i = 0; stream.ahead && !stream.single && i < panel->size * sizeof(double);
         i += CACHE_LINE) {
        __builtin_prefetch((const void *)((uintptr_t)stream.data + (uintptr_t)stream.ahead + i));
    }
}

bool efp_panel_count(efp_panel *panel) {
    if (panel->keep && !panel->streams[KEPT].data) {
        panel->kernel->widen_mask(panel->keep, panel->size, (float *)buffer(panel, KEPT));
        set_dense(panel, KEPT, buffer(panel, KEPT), true);
    }
    return panel->keep != NULL;
}

const double *efp_panel_whole(efp_panel *panel, int operand) {
    efp_stream_name first = first_stream(operand);
    efp_stream_name second = second_stream(operand);
    const double *lower = efp_panel_doubles(panel, first);
    if (!panel->streams[second].data) return lower;
    const double *upper = efp_panel_doubles(panel, second);
    double *whole = efp_panel_output(panel, PAIR_HIGH);
    for (size_t i = 0; i < panel->size; i++) whole[i] = lower[i] + upper[i];
    return whole;
}
