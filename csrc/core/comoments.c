/* Each part of an output is written as the sums of a real statistic with the same value, and the
 * table's formula rounds that. The numbers are no longer than those of a real correlation. */
#include "comoments.h"

#include <stdlib.h>

enum { RUNS = 4, OUTPUT_COST = 4 * EFP_DIGITS };

typedef struct {
    efp_exact runs[RUNS], real;
    efp_number ddof;
} workspace;

/* Returns false if there is any poison. */
static bool read_output(workspace *work, const efp_totals *totals, size_t index) {
    bool is_finite = true;
    for (int run = 0; run < RUNS; run++) {
        efp_exact *own = &work->runs[run];
        efp_exact_from_totals(own, totals, index + run * (totals->count / RUNS));
        for (int q = 0; q < QUANTITIES; q++) {
            efp_number_normalize(&own->finite[q]);
            is_finite &= efp_poison_of(own, q) == 0;
        }
    }
    return is_finite;
}

/* Adds sign times W Sab - Sa Sb. The run of an imaginary part that the data lacks is all zeros. */
static void add_comoment(const workspace *work, int run, const efp_quantity of[3], int sign,
                         efp_number *sum) {
    const efp_number *sums = work->runs[run].finite;
    efp_number_add_times(sum, &sums[of[0]], &sums[WEIGHT_REAL], sign);
    efp_number_add_times(sum, &sums[of[1]], &sums[of[2]], -sign);
}

static void add_joint_comoment(const workspace *work, int part, efp_number *sum) {
    static const efp_quantity joint[3] = {PRODUCTS, SUM_REAL, COVARIATE_SUM};
    add_comoment(work, part, joint, 1, sum);
    add_comoment(work, 3 - part, joint, part ? -1 : 1, sum);
}

/* As a MEAN, whose weight is the divisor. Too few values leave that zero. */
static void write_covariance(workspace *work, int part, bool squares_weights) {
    const efp_number *sums = work->runs[0].finite;
    efp_number *divisor = &work->real.finite[WEIGHT_REAL];
    add_joint_comoment(work, part, &work->real.finite[SUM_REAL]);
    efp_number_add_times(divisor, &sums[WEIGHT_REAL], &sums[WEIGHT_REAL], 1);
    efp_number_add_times(divisor, &sums[squares_weights ? SQUARED_WEIGHTS : WEIGHT_REAL],
                         &work->ddof, -1);
    if (efp_number_normalize(divisor) < 0) efp_number_clear(divisor);
}

/* As a CORRELATION of variables with a weight of one and means of zero. */
static void write_correlation(workspace *work, int part) {
    static const efp_quantity of_y[3] = {SQUARES, SUM_REAL, SUM_REAL};
    static const efp_quantity of_x[3] = {COVARIATE_SQUARES, COVARIATE_SUM, COVARIATE_SUM};
    efp_number *sums = work->real.finite;
    add_joint_comoment(work, part, &sums[PRODUCTS]);
    for (int own = 0; own < 2; own++) {
        add_comoment(work, own, of_y, 1, &sums[SQUARES]);
        add_comoment(work, 2 * own, of_x, 1, &sums[COVARIATE_SQUARES]);
    }
    efp_number_add_double(&sums[WEIGHT_REAL], 1);
}

efp_status efp_round_comoments(const efp_totals *totals, const efp_formula *formula,
                               efp_target target, efp_poll *poll) {
    workspace *work = malloc(sizeof *work); /* too large for a small stack */
    if (!work) return EFP_NO_MEMORY;
    const efp_formula real = {.form = formula->form == COVARIANCE ? MEAN : CORRELATION,
                              .type = formula->type,
                              .count = COUNT};
    fpu_state saved = fpu_enter();
    efp_number_clear(&work->ddof);
    efp_number_add_double(&work->ddof, formula->ddof);
    efp_number_normalize(&work->ddof);
    efp_status status = EFP_OK;
    for (size_t i = 0; i < totals->count / RUNS && !status; i++) {
        const bool is_finite = read_output(work, totals, i);
        for (int part = 0; part < 2 && !status; part++) {
            efp_exact_clear(&work->real); /* whose weight of zero gives NaN */
            efp_number_add(&work->real.finite[COUNT], &work->runs[0].finite[formula->count], 1);
            if (is_finite && real.form == MEAN)
                write_covariance(work, part, formula->squares_weights);
            if (is_finite && real.form != MEAN) write_correlation(work, part);
            char *output = efp_part_of(formula, target.values + i * efp_result_size(formula), part);
            efp_target own = {output, target.empty ? target.empty + i : NULL};
            status = efp_exact_round(&work->real, &real, own, 0);
        }
        if (!status) status = efp_progress(poll, OUTPUT_COST);
    }
    fpu_leave(saved);
    free(work);
    return status;
}
