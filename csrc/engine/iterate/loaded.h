/* One view of the inputs as streams of floats or doubles, with zeros for what is left out. */
#ifndef EFP_ENGINE_ITERATE_LOADED_H
#define EFP_ENGINE_ITERATE_LOADED_H

#include "walk.h"

/* An operand's second stream is its imaginary part, or the upper half of a 64-bit integer. The
 * KEPT stream has ones for the kept elements, and no data if all are kept. The rest are products.
 */
typedef enum {
    VALUE_FIRST,
    VALUE_SECOND,
    WEIGHT_FIRST,
    WEIGHT_SECOND,
    COVARIATE_FIRST,
    COVARIATE_SECOND,
    KEPT,
    PAIR_HIGH,
    PAIR_LOW,
    THIRD_FACTOR,
    PRODUCT_HIGH,
    PRODUCT_LOW,
    /* The factors of wide sums, from efp_terms_split_squares. */
    POWER_BASE,
    SQUARE_HIGH,
    SQUARE_LOW,
    SQUARE_LOW_TWICE,
    STREAMS
} efp_stream_name;

_Static_assert(KEPT == 2 * GROUP, "two streams for each operand but the ids");
EFP_INLINE efp_stream_name first_stream(int operand) { return (efp_stream_name)(2 * operand); }
EFP_INLINE efp_stream_name second_stream(int operand) { return (efp_stream_name)(2 * operand + 1); }

typedef struct {
    const efp_kernel *kernel;
    const efp_input *input;
    size_t capacity;
    double *buffers;
    efp_extent extent;
    size_t size;
    efp_stream streams[STREAMS];
    efp_filter filter; /* what a sweep, or else efp_loaded_select, has still to do */
    efp_stream mask;
    bool mask_drops;
    bool drops_nan;         /* under DROP_NAN, and perhaps under BY_MASK */
    efp_source unconverted; /* the mask or the values that the filter reads in place */
    bool has_extremes;      /* that efp_terms_split_squares left out */
    bool keeps_repeats; /* an operand that broadcasts along rows may become a stream that repeats */
    bool keeps_floats;  /* that must be copied, in place of making doubles of them */
    const uint8_t *keep; /* once selected, NULL if all are kept */
    uint8_t *keep_buffer;
    uint32_t *list;  /* room for the place of every element */
    double *scratch; /* room for what add_exact and deposit need */
} efp_loaded_block;

/* Bytes that a block for views of `capacity` elements needs; a multiple of a cache line. */
size_t efp_loaded_bytes(size_t capacity);
void efp_loaded_start(efp_loaded_block *loaded, const efp_kernel *kernel, const efp_input *input,
                      size_t capacity, void *memory);

/* Whether the kernel can read the input in place, along an axis with these strides. */
bool efp_loaded_is_direct(const efp_input *input, const efp_offsets *stride, bool can_filter);

/* Where a view has an operand or a mask. */
EFP_INLINE efp_source efp_source_in(const efp_block_view *view, const efp_input *input, int number,
                                    ptrdiff_t ahead) {
    efp_operand operand =
        number < FIRST_MASK
            ? input->operands[number]
            : (efp_operand){input->masks[number - FIRST_MASK].data, .type = EFP_BOOL};
    return (efp_source){operand.data + view->at.of[number],
                        view->pitch->of[number],
                        view->stride->of[number],
                        ahead,
                        operand.type,
                        operand.swapped};
}

/* Returns false if the whole view lies outside the blocks. The view at `ahead` is prefetched. */
bool efp_loaded_fetch(efp_loaded_block *loaded, const efp_block_view *view,
                      const efp_offsets *ahead);
/* Puts zeros in the values, covariate and weights that are left out. All but a filtering sweep need
 * this first. */
void efp_loaded_select(efp_loaded_block *loaded);
/* The offsets of a view a little further on, for a walk that follows memory. */
efp_offsets efp_view_ahead(const efp_block_view *view);

/* The stream as dense doubles, converted if need be. The pointer may be unaligned. */
const double *efp_loaded_doubles(efp_loaded_block *loaded, efp_stream_name name);
/* Makes a product stream dense, and returns its buffer to fill. */
double *efp_loaded_output(efp_loaded_block *loaded, efp_stream_name name);
/* Returns a dense buffer of floats or doubles that takes the place of an operand's stream. */
void *efp_loaded_replace(efp_loaded_block *loaded, efp_stream_name name, bool single);
/* Prefetches for doubles that are read in place by a loop that does not. */
void efp_loaded_prefetch(const efp_loaded_block *loaded);
/* Fills in the KEPT stream, and returns whether it has data. */
bool efp_loaded_count(efp_loaded_block *loaded);
/* An operand as one double for each element; a 64-bit integer is rounded. */
const double *efp_loaded_whole(efp_loaded_block *loaded, int operand);

EFP_INLINE bool has_two_streams(const efp_operand *operand) {
    return operand->is_complex || operand->type == EFP_INT64 || operand->type == EFP_UINT64;
}

#endif
