/* efp_matmul: the product of two dense matrices, or of one and a vector. */
#include <stdlib.h>

#include "../../core/exchange.h"

/* The axes of the engine's input. A vector has one row or one column. */
enum { ROWS, COLUMNS, SUMMED, PRODUCT_AXES };

enum {
    SLAB_OUTPUTS = 1 << 16, /* that have totals at once, or that wait in a copy for success */
    SLAB_SIDE = 240         /* whole blocks of the exact product */
};

typedef struct {
    efp_engine engine;
    efp_input input;
    pending_result made; /* with no values, if the sums go straight to the caller's array */
    char *target;
} product;

/* Gives an operand's axis of outputs, if it is a matrix, and its summed one to the input. */
static efp_status attach_factor(efp_input *input, int operand, const efp_array *factor) {
    efp_input own;
    size_t elements = 0;
    efp_status status = input_of_arrays(&own, factor, NULL, NULL, &elements);
    if (status) return status;
    if (own.dimensions < 1 || own.dimensions > 2) return EFP_BAD_PRODUCT;
    const int summed = operand == VALUES ? own.dimensions - 1 : 0;
    const int kept = operand == VALUES ? ROWS : COLUMNS;
    if (operand != VALUES && own.axes[summed].length != input->axes[SUMMED].length)
        return EFP_BAD_PRODUCT;
    for (int i = 0; i < own.dimensions; i++) {
        efp_axis *axis = &input->axes[i == summed ? SUMMED : kept];
        axis->length = own.axes[i].length;
        axis->stride.of[operand] = own.axes[i].stride.of[VALUES];
    }
    input->operands[operand] = operand_of(factor);
    return EFP_OK;
}

/* The addresses from an operand's lowest byte to just past its highest. It has elements. */
static void find_bytes(const efp_input *input, int operand, uintptr_t bytes[2]) {
    bytes[0] = (uintptr_t)input->operands[operand].data;
    bytes[1] = bytes[0] + (uintptr_t)efp_types[input->operands[operand].type].size;
    for (const efp_axis *axis = input->axes; axis < input->axes + input->dimensions; axis++) {
        const ptrdiff_t stride = axis->stride.of[operand];
        bytes[stride > 0] += (uintptr_t)stride * (axis->length - 1);
    }
}

/* The engine writes whole, aligned elements, and reads the operands until its last output. */
static bool can_write_in_place(const product *work) {
    const efp_input *result = &work->made.array;
    uintptr_t written[2];
    uintptr_t read[2];
    find_bytes(result, VALUES, written);
    bool can = written[0] % work->made.size == 0;
    for (int axis = 0; axis < result->dimensions; axis++)
        can &= result->axes[axis].stride.of[VALUES] % (ptrdiff_t)work->made.size == 0;
    for (int operand = VALUES; operand <= WEIGHTS && work->input.axes[SUMMED].length; operand++) {
        find_bytes(&work->input, operand, read);
        can &= read[1] <= written[0] || written[1] <= read[0];
    }
    return can;
}

/* `first` is the input's axis for the first of the result. */
static efp_status choose_target(product *work, int first) {
    pending_result *made = &work->made;
    const bool in_place = made->count > SLAB_OUTPUTS && can_write_in_place(work);
    keep_all_axes(&made->array);
    for (int i = 0; i < made->array.dimensions; i++) {
        const ptrdiff_t *stride = made->array.axes[i].stride.of;
        work->input.axes[first + i].stride.of[OUTPUT] =
            in_place ? stride[VALUES] / (ptrdiff_t)made->size : stride[OUTPUT];
    }
    efp_status status = in_place ? EFP_OK : allocate_result(made);
    work->target = in_place ? (char *)made->array.operands[VALUES].data : made->values;
    return status;
}

static efp_status plan_product(product *work, const efp_array *a, const efp_array *b,
                               const efp_array *result) {
    efp_input *input = &work->input;
    efp_input_clear(input);
    input->dimensions = PRODUCT_AXES;
    input->reduced = 1U << SUMMED;
    for (int axis = 0; axis < PRODUCT_AXES; axis++) input->axes[axis] = (efp_axis){.length = 1};
    efp_status status = attach_factor(input, VALUES, a);
    if (!status) status = attach_factor(input, WEIGHTS, b);
    if (!status) status = read_result(&work->made, result);
    if (status) return status == EFP_BAD_SHAPE ? EFP_BAD_PRODUCT : status;
    if (result->dimensions != a->dimensions + b->dimensions - 2) return EFP_BAD_PRODUCT;
    const int first = a->dimensions == 2 ? ROWS : COLUMNS;
    for (int i = 0; i < result->dimensions; i++) {
        if (result->shape[i] != input->axes[first + i].length) return EFP_BAD_PRODUCT;
    }
    ptrdiff_t products = 0;
    if (__builtin_mul_overflow(work->made.count, input->axes[SUMMED].length, &products))
        return EFP_BAD_ARGUMENT;
    status = efp_engine_start(&work->engine, EFP_API_KERNEL);
    return status ? status : choose_target(work, first);
}

/* Some of the outputs, in C order, and where their rounded sums go. */
typedef struct {
    efp_input input;
    efp_exchanged_array rounded;
    efp_rounder rounder;
    efp_totals *totals;
} slab;

/* As near to square as the result allows, so that each factor is packed for many outputs. */
static efp_extent slab_extent(size_t rows, size_t columns) {
    const size_t width = LEAST(columns, GREATEST(SLAB_OUTPUTS / rows, SLAB_SIDE));
    const size_t height = SLAB_OUTPUTS / width;
    return (efp_extent){height >= rows ? rows : height / SLAB_SIDE * SLAB_SIDE, width};
}

static efp_status total_slab(const product *work, slab *part, const size_t first[2],
                             efp_extent most) {
    efp_input *input = &part->input;
    efp_input *to = &part->rounded.input;
    *input = work->input;
    efp_input_vector(to, work->made.formula.type, work->target, 0);
    to->dimensions = 2;
    for (int i = ROWS; i <= COLUMNS; i++) {
        efp_axis *axis = &input->axes[i];
        const ptrdiff_t stride = axis->stride.of[OUTPUT] * (ptrdiff_t)work->made.size;
        axis->length = LEAST(axis->length - first[i], i == ROWS ? most.rows : most.columns);
        to->axes[i] = (efp_axis){axis->length, {{[VALUES] = stride}}};
        to->operands[VALUES].data += (ptrdiff_t)first[i] * stride;
        axis->stride.of[OUTPUT] = 0;
        efp_advance(&input->origin, &axis->stride, (ptrdiff_t)first[i]);
    }
    input->axes[ROWS].stride.of[OUTPUT] = (ptrdiff_t)input->axes[COLUMNS].length;
    input->axes[COLUMNS].stride.of[OUTPUT] = 1;
    part->rounded.formula = work->made.formula;
    part->rounded.result = keep_all_axes(to) ? (char *)to->operands[VALUES].data : NULL;
    part->rounder.kernel = work->engine.kernel;
    efp_status status = efp_create(to->axes[ROWS].length * to->axes[COLUMNS].length, &part->totals);
    return status ? status
                  : efp_multiply(&work->engine, input, 1U << SUM_REAL, part->totals, NULL,
                                 (efp_target){0});
}

/* `totals` is NULL if this rank has failed, and then the result may not have been read. */
static efp_exchange exchange_of_slab(const product *work, efp_totals *totals, size_t ranks) {
    return exchange_of_result(totals, "matrix product", &work->made, ranks);
}

/* Sets `is_told` unless it fails after the messages, which the next slab's must then report. */
static efp_status exchange_slab(const product *work, slab *part, const efp_ranks *ranks,
                                efp_status own, bool *is_told) {
    efp_exchange exchange = exchange_of_slab(work, own ? NULL : part->totals, ranks->count);
    efp_status status = efp_exchange_run(&exchange, channel_of(ranks));
    *is_told = own || exchange.all_failed;
    if (own) status = own;
    for (size_t first = 0; !status && first < part->totals->count; first += PAGE_TOTALS)
        status = round_page_into(&part->rounded, part->totals, first, &part->rounder);
    efp_destroy(part->totals);
    part->totals = NULL;
    return status;
}

static efp_status multiply_across(const product *work, const efp_ranks *ranks, efp_status own) {
    if (!ranks->sum) return EFP_BAD_ARGUMENT;
    slab *part = own || work->made.count == 0 ? NULL : calloc(1, sizeof *part);
    if (!part) {
        if (!own && work->made.count > 0) own = EFP_NO_MEMORY;
        return run(exchange_of_slab(work, own ? NULL : &(efp_totals){0}, ranks->count), ranks, own);
    }
    const size_t rows = work->input.axes[ROWS].length;
    const size_t columns = work->input.axes[COLUMNS].length;
    const efp_extent most = slab_extent(rows, columns);
    bool is_told = false;
    for (size_t row = 0; row < rows && !(own && is_told); row += most.rows) {
        for (size_t column = 0; column < columns && !(own && is_told); column += most.columns) {
            if (!own) own = total_slab(work, part, (size_t[]){row, column}, most);
            own = exchange_slab(work, part, ranks, own, &is_told);
        }
    }
    free(part);
    return own;
}

efp_status efp_matmul(const efp_array *a, const efp_array *b, const efp_ranks *ranks,
                      const efp_array *result) {
    FPU_ENTER_FOR_BLOCK();
    product work;
    work.made.values = NULL;
    efp_status status = plan_product(&work, a, b, result);
    if (ranks) {
        status = multiply_across(&work, ranks, status);
    } else if (!status && work.made.count > 0) {
        status = efp_multiply(&work.engine, &work.input, 1U << SUM_REAL, NULL, &work.made.formula,
                              (efp_target){.values = work.target});
    }
    if (!status && work.made.values) write_result(&work.made);
    free(work.made.values);
    return status;
}
