/* The calls of efp.h that add by id. */
#include <stdlib.h>

#include "../../core/exchange.h"
#include "../../core/plain_total.h"

/* A checked call. Its outputs have the shape (kept axes, ids), in C order. */
typedef struct {
    efp_engine engine;
    efp_input input;
    efp_status (*sum)(const efp_engine *, const efp_input *, unsigned, efp_totals *,
                      const efp_formula *, efp_target); /* as efp_group */
    const char *name;                                   /* which the ranks must agree on */
    int kept;                                           /* the first so many axes */
    size_t outputs;
    bool is_empty; /* so `sum` has nothing to add or to check */
} grouping;

static void set_groups(grouping *work, size_t count) {
    work->input.groups.count = work->outputs = count;
    work->input.groups.step = 1;
    for (int axis = work->kept - 1; axis >= 0; axis--) {
        work->input.axes[axis].stride.of[OUTPUT] = (ptrdiff_t)work->outputs;
        work->outputs *= work->input.axes[axis].length;
    }
}

/* For an input that is complete but for its outputs. */
static efp_status start_groups(grouping *work, int kept, size_t count) {
    if (kept > work->input.dimensions) return EFP_BAD_SHAPE;
    work->kept = kept;
    work->input.reduced = UINT64_MAX << kept;
    set_groups(work, count);
    return efp_engine_start(&work->engine, EFP_API_KERNEL);
}

static efp_status check_ids(const grouping *work, const efp_grouped *terms, size_t count) {
    efp_input ids;
    size_t elements = 0;
    double largest = -1;
    efp_status status = input_of_arrays(&ids, terms->ids, NULL, NULL, &elements);
    if (!status && elements > 0)
        status = efp_largest_id(&work->engine, &ids, terms->first_id - 1, &largest);
    return !status && largest >= (double)count + terms->first_id ? EFP_BAD_ID : status;
}

static efp_status plan_groups(grouping *work, const efp_grouped *terms, int kept, size_t count) {
    if (!terms || !terms->ids || (unsigned)terms->first_id > 1) return EFP_BAD_ARGUMENT;
    efp_input *input = &work->input;
    size_t elements = 0;
    efp_status status =
        input_of_arrays(input, terms->values, terms->weights, terms->mask, &elements);
    if (!status) status = attach(input, GROUP, terms->ids, elements);
    if (status) return status;
    if (terms->ids->type != EFP_INT32 && terms->ids->type != EFP_INT64) return EFP_BAD_TYPE;
    work->sum = efp_group;
    work->name = "sum by id";
    work->is_empty = elements == 0;
    input->groups.first_id = terms->first_id;
    status = start_groups(work, kept, count);
    return status ? status : check_ids(work, terms, count);
}

static efp_status total_groups(const grouping *work, unsigned quantities, efp_totals **totals) {
    efp_status status = efp_create(work->outputs, totals);
    return status || work->is_empty
               ? status
               : work->sum(&work->engine, &work->input, quantities, *totals, NULL, (efp_target){0});
}

efp_status efp_total_add_by(efp_total *totals, size_t count, const efp_grouped *terms) {
    if (count > 0 && !totals) return EFP_BAD_ARGUMENT;
    if (count > PTRDIFF_MAX / sizeof *totals) return EFP_BAD_COUNT;
    FPU_ENTER_FOR_BLOCK();
    grouping work;
    efp_totals *sums = NULL;
    efp_status status = plan_groups(&work, terms, 0, count);
    if (!status) status = total_groups(&work, 1U << SUM_REAL, &sums);
    /* The first pass only finds whether a total would leave the range. */
    for (size_t i = 0; i < 2 * count && !status; i++) {
        efp_exact exact;
        efp_total unused;
        efp_total *total = &totals[i % count];
        efp_exact_from_totals(&exact, sums, i % count);
        status = efp_total_plus_exact(total, &exact, i < count ? &unused : total);
    }
    efp_destroy(sums);
    return status;
}

/* Rounded sums on their way to the caller's array, which changes only once they are all known. */
typedef struct {
    efp_input array; /* with every axis kept */
    size_t count, size;
    efp_formula formula;
    char *values; /* contiguous; the owner frees them */
} pending_result;

static efp_status read_result(pending_result *made, const efp_array *result) {
    efp_status status = input_of_arrays(&made->array, result, NULL, NULL, &made->count);
    if (status) return status;
    if (!is_float_or_double(result->type)) return EFP_BAD_TYPE;
    if (result->dimensions == 0) return EFP_BAD_SHAPE;
    made->size = (size_t)efp_types[result->type].size;
    made->formula = (efp_formula){.form = TOTAL, .type = result->type, .count = COUNT};
    return EFP_OK;
}

static efp_status allocate_result(pending_result *made) {
    made->values = calloc(made->count + 1, made->size);
    return made->values ? EFP_OK : EFP_NO_MEMORY;
}

static efp_status start_result(pending_result *made, const efp_array *result) {
    efp_status status = read_result(made, result);
    return status ? status : allocate_result(made);
}

static void write_result(const pending_result *made) {
    const efp_axis *last = &made->array.axes[made->array.dimensions - 1];
    ptrdiff_t stride = last->stride.of[VALUES];
    size_t run = stride == (ptrdiff_t)made->size ? last->length : 1;
    for (size_t first = 0; first < made->count; first += last->length) {
        char *row = element(&made->array, first);
        for (size_t i = 0; i < last->length; i += run)
            memcpy(row + (ptrdiff_t)i * stride, made->values + (first + i) * made->size,
                   run * made->size);
    }
}

static bool has_kept_axes(const grouping *work, const efp_array *result) {
    bool has = true;
    for (int axis = 0; axis < work->kept; axis++)
        has &= result->shape[axis] == work->input.axes[axis].length;
    return has;
}

static efp_status plan_sums(grouping *work, pending_result *made, const efp_grouped *terms,
                            const efp_array *result) {
    efp_status status = start_result(made, result);
    if (status) return status;
    int kept = result->dimensions - 1;
    status = plan_groups(work, terms, kept, result->shape[kept]);
    return !status && !has_kept_axes(work, result) ? EFP_BAD_SHAPE : status;
}

static efp_status round_groups(const grouping *work, const pending_result *made) {
    return work->is_empty ? EFP_OK
                          : work->sum(&work->engine, &work->input, 1U << SUM_REAL, NULL,
                                      &made->formula, (efp_target){.values = made->values});
}

/* The ranks must agree on the result's shape and type. One that has failed has no `totals`. */
static efp_exchange exchange_of_result(efp_totals *totals, const char *name,
                                       const pending_result *made, size_t ranks) {
    efp_exchange exchange = exchange_of(totals, name, ranks);
    for (int axis = 0; totals && axis < made->array.dimensions; axis++) {
        uint64_t facts[] = {made->array.axes[axis].length, made->size};
        exchange.signature = efp_hash_call(exchange.signature, facts, sizeof facts);
    }
    return exchange;
}

static efp_status round_across(const grouping *work, const pending_result *made,
                               const efp_ranks *ranks, efp_status own) {
    efp_totals *totals = NULL;
    if (!own) own = total_groups(work, 1U << SUM_REAL, &totals);
    efp_exchange exchange =
        exchange_of_result(own ? NULL : totals, own ? "" : work->name, made, ranks->count);
    efp_status status = run(exchange, ranks, own);
    if (!status && made->count > 0)
        status =
            efp_round(&work->engine, totals, &made->formula, (efp_target){.values = made->values});
    efp_destroy(totals);
    return status;
}

/* Makes and writes the result, and frees its copy. `status` is that of the plan. */
static efp_status sum_groups(const grouping *work, pending_result *made, const efp_ranks *ranks,
                             efp_status status) {
    if (ranks) {
        status = round_across(work, made, ranks, status);
    } else if (!status) {
        status = round_groups(work, made);
    }
    if (!status) write_result(made);
    free(made->values);
    return status;
}

efp_status efp_sum_by(const efp_grouped *terms, const efp_ranks *ranks, const efp_array *result) {
    FPU_ENTER_FOR_BLOCK();
    grouping work;
    pending_result made;
    made.values = NULL;
    efp_status own = plan_sums(&work, &made, terms, result);
    return sum_groups(&work, &made, ranks, own);
}
