/* The calls of efp.h on shared ids. Every id is rounded where it is, and then those that are shared
 * are overwritten, from exact totals that the neighbours have added to. */
#include <stdio.h>
#include <stdlib.h>

#include "../../core/plain_total.h"
#include "../../core/shared.h"
#include "../../core/votes.h"

/* A Python rank whose piece is masked needs the count, to tell whether anything was added. */
enum { SHARED_QUANTITIES = 1U << SUM_REAL | 1U << COUNT, SHAPED_CALL_LENGTH = 32 + 24 * MAX_AXES };

static efp_status read_global_ids(const efp_array *given, int64_t **ids, size_t *count) {
    efp_input input;
    efp_status status = input_of_arrays(&input, given, NULL, NULL, count);
    if (status) return status;
    if (given->type != EFP_INT32 && given->type != EFP_INT64) return EFP_BAD_TYPE;
    if (given->dimensions != 1) return EFP_BAD_SHAPE;
    if (*count > EFP_MAX_SHARED_IDS) return EFP_BAD_COUNT;
    *ids = malloc((*count + 1) * sizeof **ids);
    for (size_t i = 0; *ids && i < *count; i++) {
        int32_t narrow = 0;
        const char *from = (const char *)given->data + (ptrdiff_t)i * input.axes->stride.of[VALUES];
        memcpy(&narrow, from, sizeof narrow);
        (*ids)[i] = narrow;
        if (given->type == EFP_INT64) memcpy(*ids + i, from, sizeof **ids);
    }
    return *ids ? EFP_OK : EFP_NO_MEMORY;
}

efp_status efp_share(const efp_array *global_ids, const efp_ranks *ranks, const efp_messages *layer,
                     efp_shared **shared) {
    if (shared) *shared = NULL;
    if (!ranks || !layer) return EFP_BAD_ARGUMENT;
    int64_t *ids = NULL;
    size_t count = 0;
    efp_totals none = {0};
    efp_status own = shared ? read_global_ids(global_ids, &ids, &count) : EFP_BAD_ARGUMENT;
    efp_status status = run(exchange_of(&none, "share ids", ranks->count), ranks, own);
    efp_link link = {.layer = *layer};
    if (!status && layer->open(ranks->context, &link.context)) status = EFP_COMM_FAILED;
    if (!status) status = efp_shared_find(ids, count, ranks, &link, shared);
    free(ids);
    return status;
}

/* The totals of the shared ids of one array. */
typedef struct {
    efp_totals *totals;
    efp_segment segment;
    char text[SHAPED_CALL_LENGTH];
    int dtype;
    bool votes_on_dtype;
} shared_part;

/* Word for word what a Python rank signs: the shape, without the length of the ids. */
static void describe_part(shared_part *part, const char *name, int dimensions, const size_t *shape,
                          int axis_of_ids) {
    char *end = part->text + sprintf(part->text, "%s [", name);
    part->segment = (efp_segment){1, 1};
    for (int axis = 0; axis < dimensions; axis++) {
        end += axis == axis_of_ids ? sprintf(end, "ids") : sprintf(end, "%zu", shape[axis]);
        end += sprintf(end, "%s", axis + 1 < dimensions ? ", " : "]");
        if (axis < axis_of_ids) part->segment.outer *= shape[axis];
        if (axis > axis_of_ids) part->segment.inner *= shape[axis];
    }
}

/* A rank's own failure comes before the news of another's. */
static efp_status exchange_part(efp_shared *shared, const shared_part *part, efp_status own) {
    efp_shared_call call = {own ? NULL : part->totals, part->text, &part->segment, 1, part->dtype,
                            part->votes_on_dtype,      false};
    efp_status status = efp_shared_exchange(shared, &call);
    return own ? own : status;
}

/* Copies the entries of shared ids between an array of all ids and one of those alone. */
static void copy_shared(const efp_shared *shared, efp_segment segment, size_t size, char *all,
                        char *only_shared, bool to_all) {
    size_t bytes = segment.inner * size;
    for (size_t outer = 0; outer < segment.outer; outer++, all += shared->count * bytes) {
        for (size_t i = 0; i < shared->shared_count; i++, only_shared += bytes) {
            char *own = all + (size_t)shared->places[i] * bytes;
            memcpy(to_all ? own : only_shared, to_all ? only_shared : own, bytes);
        }
    }
}

/* Exchanges the part, and completes and writes the result. It frees both. */
static efp_status finish_result(const efp_engine *engine, efp_shared *shared, shared_part *part,
                                pending_result *made, efp_status own) {
    char *rounded = own ? NULL : calloc(part->totals->count + 1, made->size);
    if (!own && !rounded) own = EFP_NO_MEMORY;
    efp_status status = exchange_part(shared, part, own);
    if (!status && part->totals->count > 0)
        status = efp_round(engine, part->totals, &made->formula, (efp_target){.values = rounded});
    if (!status) copy_shared(shared, part->segment, made->size, made->values, rounded, true);
    if (!status) write_result(made);
    free(rounded);
    free(made->values);
    efp_destroy(part->totals);
    return status;
}

/* sum_groups, with a group for each of this rank's ids. */
static efp_status sum_shared_groups(grouping *work, pending_result *made, efp_shared *shared,
                                    const char *name, const efp_array *result, efp_status own) {
    shared_part part = {.votes_on_dtype = true};
    if (!own && work->input.groups.count != shared->count) own = EFP_BAD_COUNT;
    if (!own) own = round_groups(work, made);
    if (!own) {
        describe_part(&part, name, result->dimensions, result->shape, work->kept);
        part.dtype = efp_dtype_number(result->type);
        work->input.groups.numbers = shared->numbers;
        work->input.groups.id_count = shared->count;
        set_groups(work, shared->shared_count);
        own = total_groups(work, SHARED_QUANTITIES, &part.totals);
    }
    return finish_result(&work->engine, shared, &part, made, own);
}

efp_status efp_shared_sum_by(const efp_grouped *terms, efp_shared *shared,
                             const efp_array *result) {
    if (!shared) return EFP_BAD_ARGUMENT;
    FPU_ENTER_FOR_BLOCK();
    grouping work;
    pending_result made;
    made.values = NULL;
    efp_status own = plan_sums(&work, &made, terms, result);
    const char *name = !own && terms->weights ? "sum weighted" : "sum";
    return sum_shared_groups(&work, &made, shared, name, result, own);
}

/* A sum of one value is that value, but for the sign of a zero and the bits of a NaN. */
static efp_status total_shared_values(const efp_engine *engine, const efp_shared *shared,
                                      shared_part *part, pending_result *made) {
    size_t n = shared->shared_count * part->segment.inner;
    efp_status status = efp_create(n, &part->totals);
    if (status || made->count == 0) return status;
    keep_all_axes(&made->array);
    status = efp_reduce(engine, &made->array, 1U << SUM_REAL, NULL, &made->formula,
                        (efp_target){.values = made->values});
    if (status || n == 0) return status;
    char *values = malloc(n * made->size);
    if (!values) return EFP_NO_MEMORY;
    copy_shared(shared, part->segment, made->size, made->values, values, false);
    efp_input input;
    efp_input_vector(&input, made->formula.type, values, n);
    status = efp_reduce(engine, &input, SHARED_QUANTITIES, part->totals, NULL, (efp_target){0});
    free(values);
    return status;
}

efp_status efp_shared_allreduce_array(const efp_array *values, efp_shared *shared) {
    if (!shared) return EFP_BAD_ARGUMENT;
    FPU_ENTER_FOR_BLOCK();
    efp_engine engine;
    shared_part part = {0};
    pending_result made;
    made.values = NULL;
    efp_status own = start_result(&made, values);
    if (!own && values->shape[0] != shared->count) own = EFP_BAD_COUNT;
    if (!own) own = efp_engine_start(&engine, EFP_API_KERNEL);
    if (!own) {
        describe_part(&part,
                      values->type == EFP_FLOAT32 ? "allreduce float32" : "allreduce float64",
                      values->dimensions, values->shape, 0);
        own = total_shared_values(&engine, shared, &part, &made);
    }
    return finish_result(&engine, shared, &part, &made, own);
}

efp_status efp_shared_allreduce_totals(efp_total *totals, size_t count, efp_shared *shared) {
    if (!shared) return EFP_BAD_ARGUMENT;
    size_t shape[] = {shared->count, shared->count ? count / shared->count : 1};
    size_t n = shared->shared_count * shape[1];
    shared_part part = {0};
    describe_part(&part, "allreduce accumulators", shape[1] == 1 ? 1 : 2, shape, 0);
    bool fits = shape[0] * shape[1] == count && count <= PTRDIFF_MAX / sizeof *totals;
    efp_status own = count > 0 && !totals ? EFP_BAD_ARGUMENT : fits ? EFP_OK : EFP_BAD_COUNT;
    efp_total *copies = own ? NULL : malloc(n * sizeof *copies + 1);
    if (!own && !copies) own = EFP_NO_MEMORY;
    if (!own && n > 0)
        copy_shared(shared, part.segment, sizeof *totals, (char *)totals, (char *)copies, false);
    if (!own) own = efp_total_to_list(copies, n, &part.totals);
    efp_status status = exchange_part(shared, &part, own);
    if (!status) status = efp_total_from_list(part.totals, copies, n);
    if (!status && n > 0)
        copy_shared(shared, part.segment, sizeof *totals, (char *)totals, (char *)copies, true);
    free(copies);
    efp_destroy(part.totals);
    return status;
}
