/* The covariances and correlations that need more sums than the totals of one output have places
 * for: those of complex variables, and those whose divisor has the squares of the weights. */
#ifndef EFP_COMOMENTS_H
#define EFP_COMOMENTS_H

#include "formula.h"

/* `totals` has a run of the form's totals for all outputs, or for a complex formula four. Run
 * number p + 2 q has part p of the values and part q of the covariate, which is the one to be
 * conjugated.
 *
 * With `squares_weights`, the first run has the sum V of those squares in the place WEIGHT_IMAG,
 * and a covariance is Cxy / (W**2 - ddof V). No weight may be negative. */
efp_status efp_round_comoments(const efp_totals *totals, const efp_formula *formula,
                               bool squares_weights, efp_target target, efp_poll *poll);

#endif
