/* Groups of one value. It is their sum and their mean, and their spread is zero. */
#include <math.h>

#include "groups.h"

enum { SINGLES_BLOCK = 256 };

bool efp_can_round_singles(const efp_group_call *call) {
    const efp_input *input = call->input;
    const efp_formula *formula = call->formula;
    return !call->totals && !call->target.empty && !input->mask_count &&
           !input->operands[WEIGHTS].data && !input->operands[VALUES].is_complex &&
           is_float_or_double(input->operands[VALUES].type) && is_float_or_double(formula->type) &&
           !formula->is_complex && !formula->zero_weight_fails && formula->form <= STD &&
           formula->ddof == 0 && formula->min_count <= 0 && formula->initial[0][0] == 0 &&
           formula->initial[0][1] == 0;
}

/* `type` is a constant, and so may `step` be. */
EFP_INLINE void store_singles(const double *restrict values, size_t n, efp_type type,
                              char *restrict to, ptrdiff_t step) {
    for (size_t i = 0; i < n; i++) store_float(to + (ptrdiff_t)i * step, type, values[i]);
}

void efp_round_singles(const efp_group_call *call, const efp_block_view *view) {
    _Alignas(CACHE_LINE) double values[SINGLES_BLOCK], unused[SINGLES_BLOCK];
    const efp_operand *operand = &call->input->operands[VALUES];
    efp_form form = call->formula->form;
    bool is_single = call->formula->type == EFP_FLOAT32;
    double factor = form == VARIANCE || form == STD ? 0 : 1; /* which makes an infinity NaN */
    double for_nan = form == TOTAL && call->input->skip_nan ? 0 : NAN;
    ptrdiff_t size = is_single ? sizeof(float) : sizeof(double);
    /* Rows are taken inside, since they may share cache lines. */
    for (size_t first = 0; first < view->extent.columns; first += SINGLES_BLOCK) {
        size_t n = LEAST(view->extent.columns - first, SINGLES_BLOCK);
        efp_offsets at = view->at;
        efp_advance(&at, view->stride, (ptrdiff_t)first);
        for (size_t row = 0; row < view->extent.rows; row++, efp_advance(&at, view->pitch, 1)) {
            efp_source source = {operand->data + at.of[VALUES],
                                 0,
                                 view->stride->of[VALUES],
                                 LOOK_AHEAD / 4,
                                 operand->type,
                                 operand->swapped};
            call->engine->kernel->load->load(source, (efp_extent){1, n}, values, unused);
            for (size_t i = 0; i < n; i++) {
                double result = values[i] * factor + 0;
                values[i] = isnan(result) ? for_nan : result;
            }
            char *to = call->target.values + at.of[OUTPUT] * size;
            ptrdiff_t step = view->stride->of[OUTPUT] * size;
            if (is_single) {
                step == sizeof(float) ? store_singles(values, n, EFP_FLOAT32, to, sizeof(float))
                                      : store_singles(values, n, EFP_FLOAT32, to, step);
            } else {
                step == sizeof(double) ? store_singles(values, n, EFP_FLOAT64, to, sizeof(double))
                                       : store_singles(values, n, EFP_FLOAT64, to, step);
            }
        }
    }
}
