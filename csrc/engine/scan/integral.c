/* An integral as a weighted sum: of each point once, or else of both ends of each step. */
#include <math.h>
#include <stdlib.h>

#include "scan.h"

enum {
    BLOCKED_LINE = 1 << 12,   /* so long that blocks let the sum pass over most of a second part */
    LONG_EVEN_LINE = 1 << 16, /* and that they cost less than writing one weight for each point */
    BLOCKED_ROW = 64,         /* of coordinates across the lines */
    MANY_USES = 8             /* of each weight, which repay writing it, or making a float of it */
};

typedef struct {
    const efp_engine *engine;
    const efp_input *given;
    int axis;
    size_t points, lines, weights; /* of a line, and then of all */
    half_steps halves;
    bool has_lows;
    ptrdiff_t edges[6];
    double room[POINT_BUFFERS][STEPS_CONVERTED + LANE_PADDING];
    efp_input terms;
    double parts[];
} integral;

/* A reduced axis of two. Where it is spaced as the steps are, the walk takes it last. */
static efp_offsets *add_pair_axis(integral *work) {
    efp_input *terms = &work->terms;
    memmove(terms->axes + 1, terms->axes, (size_t)terms->dimensions++ * sizeof(efp_axis));
    terms->reduced = terms->reduced << 1 | 1;
    terms->axes[0] = (efp_axis){.length = 2};
    return &terms->axes[0].stride;
}

/* Returns the axis of the lines. */
static efp_axis *start_terms(integral *work, bool at_points) {
    efp_input *terms = &work->terms;
    memcpy(terms, work->given,
           offsetof(efp_input, axes) + (size_t)work->given->dimensions * sizeof(efp_axis));
    terms->steps = NO_STEPS;
    terms->axes[work->axis].length += at_points;
    return &terms->axes[work->axis];
}

/* Adds an axis for two parts of the weights, `apart` bytes from each other. With `edge_count`, only
 * the elements between the edges count, where those of the second part follow those of the first.
 */
static void weigh_twice(integral *work, size_t apart, size_t edge_count) {
    work->terms.axes[work->axis].stride.of[INDEX] = edge_count > 0;
    work->terms.block_edges = edge_count ? work->edges : NULL;
    work->terms.block_edge_count = edge_count;
    efp_offsets *stride = add_pair_axis(work);
    stride->of[WEIGHTS] = (ptrdiff_t)apart;
    /* There are no ids, but the walk takes the widest spacing last. Offsets are multiples of it. */
    stride->of[GROUP] = (ptrdiff_t)1 << 36;
    stride->of[INDEX] = edge_count ? (ptrdiff_t)work->points : 0;
}

/* Floats are weighed twice as fast by floats as by doubles. The parts of `n` weights are room for
 * both. */
static void narrow_weights(integral *work, size_t n) {
    efp_input *terms = &work->terms;
    if (terms->operands[VALUES].type != EFP_FLOAT32 || work->lines * work->points < MANY_USES * n)
        return;
    float *floats = (float *)(work->parts + n);
    for (size_t i = 0; i < n; i++) {
        floats[i] = (float)work->parts[i];
        if (floats[i] != work->parts[i]) return;
    }
    terms->operands[WEIGHTS] = (efp_operand){(const char *)floats, .type = EFP_FLOAT32};
    for (int axis = 0; axis < terms->dimensions; axis++) terms->axes[axis].stride.of[WEIGHTS] /= 2;
}

static efp_status weigh_evenly(integral *work, efp_axis *line, bool at_points) {
    const ptrdiff_t n = (ptrdiff_t)work->points;
    const point_pairs step = {work->halves.points, NULL, work->halves.points.data, 1};
    double *parts = work->parts;
    if (halve_lengths(work->engine->kernel, step, work->halves.room, parts, parts + 1).end)
        return EFP_NOT_FINITE;
    work->has_lows = parts[1] != 0;
    if (work->has_lows || !at_points) {
        line->length = work->points - 1;
        if (work->has_lows) weigh_twice(work, sizeof(double), 0);
    } else if (work->weights < work->points) {
        parts[1] = 2 * parts[0];
        memcpy(work->edges, (ptrdiff_t[]){0, 1, n - 1, n, n + 1, 2 * n - 1}, sizeof work->edges);
        weigh_twice(work, sizeof(double), 6);
        narrow_weights(work, 2);
    } else {
        const double half = parts[n - 1] = parts[0];
        for (ptrdiff_t i = 1; i < n - 1; i++) parts[i] = 2 * half;
        line->stride.of[WEIGHTS] = sizeof(double);
        narrow_weights(work, work->points);
    }
    return EFP_OK;
}

/* Usually only the few steps near zero have second parts. */
static efp_status weigh_by_coordinates(integral *work, bool at_points) {
    const ptrdiff_t n = (ptrdiff_t)work->points, size = work->halves.points.stride;
    /* Or their edges cross few rows, and spare writing a field of zeros. */
    const bool has_blocks = work->points >= efp_piece_size(work->engine, BLOCKED_LINE, 4) ||
                            work->halves.shape[2] >= efp_piece_size(work->engine, BLOCKED_ROW, 2);
    step_range lows = {0}, lost = {0};
    work->halves.are_at_points = at_points;
    efp_status status =
        halve_steps(work->engine, &work->halves, (step_range){0, SIZE_MAX}, false, &lows);
    work->has_lows = lows.end;
    if (lows.end && !has_blocks) memset(work->halves.parts[1], 0, work->weights * sizeof(double));
    if (!status && lows.end) status = halve_steps(work->engine, &work->halves, lows, true, &lost);
    if (status || lost.end) return status ? status : EFP_NOT_FINITE;
    for (int axis = 0; axis < work->terms.dimensions; axis++)
        work->terms.axes[axis].stride.of[WEIGHTS] *= (ptrdiff_t)sizeof(double) / size;
    if (!lows.end) {
        if (at_points) narrow_weights(work, work->weights);
        return EFP_OK;
    }
    size_t count = 1;
    work->edges[0] = 0;
    if (lows.first) work->edges[count++] = n;
    if (lows.first) work->edges[count++] = n + (ptrdiff_t)lows.first;
    work->edges[count++] = n + (ptrdiff_t)lows.end;
    weigh_twice(work, work->weights * sizeof(double), has_blocks ? count : 0);
    return EFP_OK;
}

static efp_status sum_terms(integral *work, bool at_points, unsigned quantities,
                            efp_totals **totals, const efp_formula *formula, efp_target target) {
    const bool is_even = work->given->steps == STEPS_OF_ONE_WEIGHT;
    efp_axis *line = start_terms(work, at_points);
    const ptrdiff_t next = line->stride.of[VALUES];
    work->terms.operands[WEIGHTS] = (efp_operand){(const char *)work->parts, .type = EFP_FLOAT64};
    const fpu_state saved = fpu_enter();
    efp_status status =
        is_even ? weigh_evenly(work, line, at_points) : weigh_by_coordinates(work, at_points);
    fpu_leave(saved);
    if (!at_points || (is_even && work->has_lows)) add_pair_axis(work)->of[VALUES] = next;
    if (!status && totals) status = efp_create(work->lines, totals);
    return status ? status
                  : efp_reduce(work->engine, &work->terms, quantities, totals ? *totals : NULL,
                               formula, target);
}

/* Whether any result may be infinite, or if that `counts_nan`, be NaN. */
static bool has_poison(const integral *work, const efp_totals *totals, const efp_formula *formula,
                       const char *results, bool counts_nan) {
    const unsigned kinds =
        1U << POSITIVE_INFINITIES | 1U << NEGATIVE_INFINITIES | (unsigned)counts_nan << NANS;
    if (totals)
        return efp_totals_planes(totals) &
               (kinds << plane_of(SUM_REAL, 0) | kinds << plane_of(SUM_IMAG, 0));
    const size_t n = work->lines << formula->is_complex;
    int found = formula->type == EFP_FLOAT16;
    for (size_t i = 0; formula->type == EFP_FLOAT32 && i < n; i++) {
        const float size = fabsf(((const float *)results)[i]);
        found |= (size == INFINITY) | (counts_nan & (isnan(size) != 0));
    }
    for (size_t i = 0; formula->type == EFP_FLOAT64 && i < n; i++) {
        const double size = fabs(((const double *)results)[i]);
        found |= (size == INFINITY) | (counts_nan & (isnan(size) != 0));
    }
    return found;
}

/* A sum of all values but NaN is the quickest way. If that overflows, only time is lost. */
static efp_status find_infinity(integral *work, bool *is_found) {
    efp_input *terms = &work->terms;
    efp_operand *values = &terms->operands[VALUES];
    start_terms(work, true);
    terms->operands[WEIGHTS].data = NULL;
    terms->mask_count = 0;
    terms->skip_nan = true;
    if (values->is_complex) add_pair_axis(work)->of[VALUES] = efp_types[values->type].size;
    values->is_complex = false;
    terms->reduced = UINT64_MAX >> (MAX_AXES - terms->dimensions);
    for (efp_axis *axis = terms->axes; axis < terms->axes + terms->dimensions; axis++)
        axis->stride = (efp_offsets){.of[VALUES] = axis->stride.of[VALUES]};
    const efp_formula formula = {.form = TOTAL, .count = COUNT, .type = EFP_FLOAT64};
    double sum = 0;
    const efp_status status = efp_reduce(work->engine, terms, efp_quantities_of(TOTAL), NULL,
                                         &formula, (efp_target){.values = (char *)&sum});
    *is_found = !isfinite(sum);
    return status;
}

static integral *create_integral(const efp_engine *engine, const efp_input *input) {
    const int axis = __builtin_ctzll(input->reduced);
    const efp_axis *line = &input->axes[axis];
    const efp_operand *x = &input->operands[WEIGHTS];
    const size_t points = line->length + 1, size = (size_t)efp_types[x->type].size;
    size_t lines = 1, weights = points;
    for (int i = 0; i < input->dimensions; i++) {
        if (i != axis) lines *= input->axes[i].length;
        if (i != axis && input->axes[i].stride.of[WEIGHTS]) weights *= input->axes[i].length;
    }
    /* A long line of even steps has only two weights. */
    if (input->steps == STEPS_OF_ONE_WEIGHT && lines < MANY_USES &&
        points >= efp_piece_size(engine, LONG_EVEN_LINE, 4))
        weights = 2;
    if (weights > SIZE_MAX / 4 / sizeof(double)) return NULL;
    integral *work = malloc(sizeof *work + 2 * weights * sizeof(double));
    if (!work) return NULL;
    efp_use_large_pages((char *)work->parts, weights * sizeof(double));
    const size_t inner = GREATEST((size_t)line->stride.of[WEIGHTS] / size, 1);
    work->engine = engine;
    work->given = input;
    work->axis = axis;
    work->points = points;
    work->lines = lines;
    work->weights = weights;
    work->has_lows = false;
    work->halves = (half_steps){{x->data, 0, (ptrdiff_t)size, 0, x->type, x->swapped},
                                {weights / points / inner, points, inner},
                                .parts = {work->parts, work->parts + weights}};
    for (int i = 0; i < POINT_BUFFERS; i++) work->halves.room[i] = work->room[i];
    return work;
}

/* Each point once has the wrong poison only if it is infinite, and the line turns back or stands
 * still there, or its weight has a second part. */
efp_status efp_integrate(const efp_engine *engine, const efp_input *input, unsigned quantities,
                         efp_totals **totals, const efp_formula *formula, efp_target target) {
    integral *work = create_integral(engine, input);
    if (!work) return EFP_NO_MEMORY;
    const bool at_points = !input->mask_count;
    bool is_infinite = false;
    efp_status status = sum_terms(work, at_points, quantities, totals, formula, target);
    if (!status && (work->has_lows || (at_points && input->steps == STEPS_BETWEEN_WEIGHTS)) &&
        has_poison(work, totals ? *totals : NULL, formula, target.values, work->has_lows))
        status = find_infinity(work, &is_infinite);
    if (!status && is_infinite && at_points) {
        if (totals) efp_destroy(*totals);
        if (totals) *totals = NULL;
        status = sum_terms(work, false, quantities, totals, formula, target);
    }
    if (!status && is_infinite && work->has_lows) status = EFP_NOT_FINITE;
    free(work);
    return status;
}
