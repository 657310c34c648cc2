#include "loaded.h"

#include <stdlib.h>

/* Input streams have a buffer for converting and one for selecting. The factors of wide sums have
 * none of their own, and take the four of the covariate. */
enum { SECOND_BUFFERS = POWER_BASE, BUFFERS = SECOND_BUFFERS + KEPT + 1, BYTE_BUFFERS = 2 };

/* A row's last vector may be written whole. The odd lines keep buffers from falling on the same
 * cache sets. */
static size_t buffer_length(size_t capacity) {
    return padded(capacity) + (size_t)(capacity > 256 ? 5 : 1) * LANE_PADDING;
}

size_t efp_loaded_bytes(size_t capacity) {
    return ((BUFFERS + BYTE_BUFFERS + 1) * buffer_length(capacity) + EXACT_BLOCK) * sizeof(double);
}

static double *buffer(const efp_loaded_block *loaded, size_t number) {
    return loaded->buffers + number * buffer_length(loaded->capacity);
}

void efp_loaded_start(efp_loaded_block *loaded, const efp_kernel *kernel, const efp_input *input,
                      size_t capacity, void *memory) {
    loaded->kernel = kernel;
    loaded->input = input;
    loaded->capacity = capacity;
    loaded->keeps_repeats = loaded->keeps_floats = false;
    loaded->extent = (efp_extent){0};
    loaded->buffers = memory;
    loaded->keep_buffer = (uint8_t *)buffer(loaded, BUFFERS);
    loaded->list = (uint32_t *)buffer(loaded, BUFFERS + 1);
    loaded->scratch = buffer(loaded, BUFFERS + BYTE_BUFFERS);
}

/* The stream's buffer that does not hold it now. */
static double *free_buffer(const efp_loaded_block *loaded, efp_stream_name name) {
    double *first = buffer(loaded, name);
    return loaded->streams[name].data == (const char *)first ? buffer(loaded, SECOND_BUFFERS + name)
                                                             : first;
}

static void set_dense(efp_loaded_block *loaded, efp_stream_name name, const void *data,
                      bool single) {
    size_t size = single ? sizeof(float) : sizeof(double);
    loaded->streams[name] = (efp_stream){
        .data = data, .pitch = (ptrdiff_t)(loaded->extent.columns * size), .single = single};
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
    const efp_operand *values = &input->operands[VALUES];
    const ptrdiff_t size = efp_types[values->type].size;
    if (stride->of[VALUES] == 2 * size && is_readable(values, size)) return SKIP_GAPS;
    if (values->is_complex || stride->of[VALUES] != size) return KEEP_ALL;
    if (values->swapped) return is_float_or_double(values->type) ? SWAP_BYTES : KEEP_ALL;
    return values->type == EFP_INT64 ? HALVE_INTEGERS : KEEP_ALL;
}

static bool is_readable_or_repeats(const efp_operand *operand, ptrdiff_t stride) {
    return is_readable(operand, stride ? stride : efp_types[operand->type].size);
}

bool efp_loaded_is_direct(const efp_input *input, const efp_offsets *stride, bool can_filter) {
    const efp_operand *weights = &input->operands[WEIGHTS];
    const efp_operand *covariate = &input->operands[COVARIATE];
    bool filtered = layout_filter(input, stride) != KEEP_ALL;
    return (input->mask_count || skips_nan(input)) + filtered <= can_filter &&
           (filtered || is_readable_or_repeats(&input->operands[VALUES], stride->of[VALUES])) &&
           (!covariate->data || is_readable_or_repeats(covariate, stride->of[COVARIATE])) &&
           (!weights->data || is_readable_or_repeats(weights, stride->of[WEIGHTS]));
}

efp_offsets efp_view_ahead(const efp_block_view *view) {
    efp_offsets ahead = {0};
    size_t elements =
        LOOK_AHEAD / (size_t)GREATEST(LEAST(labs(efp_leading_stride(view->stride)), CACHE_LINE), 4);
    if (view->extent.rows == 1 || view->extent.columns > elements) {
        efp_advance(&ahead, view->stride, (ptrdiff_t)elements);
    } else {
        efp_advance(&ahead, view->pitch, (ptrdiff_t)(elements / view->extent.columns));
    }
    return ahead;
}

static efp_stream stream_of(efp_source source) {
    return (efp_stream){source.data, source.pitch, source.ahead, source.type == EFP_FLOAT32, false};
}

static void load_repeats(efp_loaded_block *loaded, efp_stream_name name, efp_source source) {
    bool single = source.type == EFP_FLOAT32;
    size_t size = single ? sizeof(float) : sizeof(double);
    char *to = (char *)buffer(loaded, name);
    loaded->streams[name] = (efp_stream){to, (ptrdiff_t)(REPEATS * size), 0, single, true};
    for (size_t row = 0; row < loaded->extent.rows; row++) {
        const char *from = source.data + (ptrdiff_t)row * source.pitch;
        char word[sizeof(double)];
        memcpy(word, from, sizeof(float));
        memcpy(word + sizeof(float), single ? from : from + sizeof(float), sizeof(float));
        for (size_t i = 0; i < REPEATS * size; i += sizeof word, to += sizeof word)
            memcpy(to, word, sizeof word);
    }
}

static void convert_operand(efp_loaded_block *loaded, int number, efp_source source) {
    efp_stream_name first = first_stream(number);
    efp_stream_name second = second_stream(number);
    bool is_complex = loaded->input->operands[number].is_complex;
    if (loaded->keeps_floats) {
        loaded->kernel->load->load_floats(source, loaded->extent, (float *)buffer(loaded, first));
        set_dense(loaded, first, buffer(loaded, first), true);
        return;
    }
    bool has_second = loaded->kernel->load->load(source, loaded->extent, buffer(loaded, first),
                                                 buffer(loaded, second));
    set_dense(loaded, first, buffer(loaded, first), false);
    if (is_complex) {
        source.data += efp_types[source.type].size;
        loaded->kernel->load->load(source, loaded->extent, buffer(loaded, second), loaded->scratch);
    }
    if (has_second || is_complex) set_dense(loaded, second, buffer(loaded, second), false);
}

/* Values that wait for a filter stay as they are. */
static void load_operand(efp_loaded_block *loaded, const efp_block_view *view,
                         const efp_offsets *ahead, int number) {
    const efp_operand *operand = &loaded->input->operands[number];
    efp_stream_name first = first_stream(number);
    loaded->streams[first].data = loaded->streams[second_stream(number)].data = NULL;
    if (!operand->data) return;
    efp_source source = efp_source_in(view, loaded->input, number, ahead->of[number]);
    if (number == VALUES && loaded->filter == KEEP_ALL) {
        loaded->filter = layout_filter(loaded->input, view->stride);
        loaded->unconverted = source;
    }
    if (is_readable(operand, source.stride) || (number == VALUES && loaded->filter > BY_MASK)) {
        loaded->streams[first] = stream_of(source);
    } else if (loaded->keeps_repeats && loaded->extent.columns >= REPEATS &&
               is_readable_or_repeats(operand, source.stride)) {
        load_repeats(loaded, first, source);
    } else {
        convert_operand(loaded, number, source);
    }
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

/* Returns false if the view lies between two blocks. Marks it only if it crosses an edge. */
static bool mark_blocks(efp_loaded_block *loaded, const efp_block_view *view) {
    ptrdiff_t first = view->at.of[INDEX];
    ptrdiff_t down = view->pitch->of[INDEX] * (ptrdiff_t)(view->extent.rows - 1);
    ptrdiff_t across = view->stride->of[INDEX] * (ptrdiff_t)(view->extent.columns - 1);
    size_t passed = edges_passed(loaded->input, first + LEAST(down, 0) + LEAST(across, 0));
    if (passed == edges_passed(loaded->input, first + GREATEST(down, 0) + GREATEST(across, 0)))
        return passed % 2;
    for (size_t row = 0; row < view->extent.rows; row++) {
        mark_row(loaded->input, first + (ptrdiff_t)row * view->pitch->of[INDEX],
                 view->stride->of[INDEX], view->extent.columns,
                 loaded->keep_buffer + row * view->extent.columns);
    }
    loaded->keep = loaded->keep_buffer;
    return true;
}

/* Makes dense doubles of a stream. */
static const double *convert(efp_loaded_block *loaded, efp_stream_name name) {
    efp_stream stream = loaded->streams[name];
    efp_type type = stream.single ? EFP_FLOAT32 : EFP_FLOAT64;
    ptrdiff_t stride = stream.repeats ? 0 : efp_types[type].size;
    efp_source source = {stream.data, stream.pitch, stride, stream.ahead, type, false};
    double *out = free_buffer(loaded, name);
    loaded->kernel->load->load(source, loaded->extent, out, loaded->scratch);
    set_dense(loaded, name, out, false);
    return out;
}

static void select_stream(efp_loaded_block *loaded, efp_stream_name name, bool skip_nan) {
    if (!loaded->streams[name].data) return;
    if (loaded->streams[name].repeats) convert(loaded, name);
    efp_stream stream = loaded->streams[name];
    double *out = free_buffer(loaded, name);
    loaded->kernel->load->select(stream, loaded->extent, loaded->keep_buffer, skip_nan, out);
    set_dense(loaded, name, out, stream.single);
}

static void load_mask(efp_loaded_block *loaded, efp_source mask, bool drops) {
    loaded->kernel->load->load_mask(mask, loaded->extent, drops, loaded->keep != NULL,
                                    loaded->keep_buffer);
    loaded->keep = loaded->keep_buffer;
}

bool efp_loaded_fetch(efp_loaded_block *loaded, const efp_block_view *view,
                      const efp_offsets *ahead) {
    const efp_input *input = loaded->input;
    loaded->extent = view->extent;
    loaded->size = view->extent.rows * view->extent.columns;
    loaded->keep = NULL;
    loaded->mask_drops = false;
    loaded->drops_nan = skips_nan(input);
    loaded->streams[KEPT].data = NULL;
    if (input->block_edges && !mark_blocks(loaded, view)) return false;
    for (int m = 0; m < input->mask_count; m++) {
        efp_source mask = efp_source_in(view, input, FIRST_MASK + m, ahead->of[FIRST_MASK + m]);
        if (input->mask_count == 1 && mask.stride == 1 && !loaded->keep) {
            loaded->unconverted = mask;
            loaded->mask = stream_of(mask);
            loaded->mask_drops = input->masks[m].drops;
        } else {
            load_mask(loaded, mask, input->masks[m].drops);
        }
    }
    if (loaded->keep)
        loaded->mask = (efp_stream){.data = (const char *)loaded->keep,
                                    .pitch = (ptrdiff_t)view->extent.columns};
    loaded->filter = input->mask_count || loaded->keep ? BY_MASK
                     : loaded->drops_nan               ? DROP_NAN
                                                       : KEEP_ALL;
    load_operand(loaded, view, ahead, WEIGHTS);
    load_operand(loaded, view, ahead, COVARIATE);
    load_operand(loaded, view, ahead, VALUES);
    return true;
}

void efp_loaded_select(efp_loaded_block *loaded) {
    const efp_filter filter = loaded->filter;
    const bool skip = loaded->drops_nan;
    loaded->filter = KEEP_ALL;
    loaded->drops_nan = false;
    if (filter > BY_MASK) convert_operand(loaded, VALUES, loaded->unconverted);
    if (!leaves_out(filter)) return;
    if (filter == DROP_NAN) loaded->keep = memset(loaded->keep_buffer, 1, loaded->size);
    if (!loaded->keep) load_mask(loaded, loaded->unconverted, loaded->mask_drops);
    select_stream(loaded, VALUE_FIRST, skip);
    select_stream(loaded, VALUE_SECOND, skip);
    select_stream(loaded, COVARIATE_FIRST, skip);
    select_stream(loaded, COVARIATE_SECOND, false);
    /* A NaN in a later stream takes the earlier ones with it. */
    bool has_covariate = loaded->streams[COVARIATE_FIRST].data;
    if (skip && (has_covariate || loaded->streams[VALUE_SECOND].data))
        select_stream(loaded, VALUE_FIRST, false);
    if (skip && has_covariate) select_stream(loaded, VALUE_SECOND, false);
    select_stream(loaded, WEIGHT_FIRST, false);
    select_stream(loaded, WEIGHT_SECOND, false);
}

const double *efp_loaded_doubles(efp_loaded_block *loaded, efp_stream_name name) {
    efp_stream stream = loaded->streams[name];
    bool is_dense = loaded->extent.rows == 1 ||
                    stream.pitch == (ptrdiff_t)(loaded->extent.columns * sizeof(double));
    return is_dense && !stream.single && !stream.repeats ? (const double *)stream.data
                                                         : convert(loaded, name);
}

double *efp_loaded_output(efp_loaded_block *loaded, efp_stream_name name) {
    const size_t factor = name - POWER_BASE;
    double *out = buffer(loaded, name < POWER_BASE
                                     ? name
                                     : COVARIATE_FIRST + factor % 2 + factor / 2 * SECOND_BUFFERS);
    set_dense(loaded, name, out, false);
    return out;
}

void *efp_loaded_replace(efp_loaded_block *loaded, efp_stream_name name, bool single) {
    double *out = free_buffer(loaded, name);
    set_dense(loaded, name, out, single);
    return out;
}

void efp_loaded_prefetch(const efp_loaded_block *loaded) {
    efp_stream stream = loaded->streams[VALUE_FIRST];
    for (size_t i = 0; stream.ahead && !stream.single && i < loaded->size * sizeof(double);
         i += CACHE_LINE) {
        __builtin_prefetch((const void *)((uintptr_t)stream.data + (uintptr_t)stream.ahead + i));
    }
}

bool efp_loaded_count(efp_loaded_block *loaded) {
    if (loaded->keep && !loaded->streams[KEPT].data) {
        efp_source keep = {.data = (const char *)loaded->keep, .stride = 1, .type = EFP_UINT8};
        loaded->kernel->load->load(keep, (efp_extent){1, loaded->size},
                                   efp_loaded_output(loaded, KEPT), loaded->scratch);
    }
    return loaded->keep != NULL;
}

const double *efp_loaded_whole(efp_loaded_block *loaded, int operand) {
    efp_stream_name first = first_stream(operand);
    efp_stream_name second = second_stream(operand);
    const double *lower = efp_loaded_doubles(loaded, first);
    if (!loaded->streams[second].data) return lower;
    const double *upper = efp_loaded_doubles(loaded, second);
    double *whole = efp_loaded_output(loaded, PAIR_HIGH);
    for (size_t i = 0; i < loaded->size; i++) whole[i] = lower[i] + upper[i];
    return whole;
}
