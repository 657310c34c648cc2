/* Covariances and correlations of complex variables, which need more sums than the totals of one
 * output have places for. */
#ifndef EFP_COMOMENTS_H
#define EFP_COMOMENTS_H

#include "formula.h"

/* `totals` has four runs of the form's totals for all outputs. Run number p + 2 q has part p of the
 * values and part q of the covariate, which is the one to be conjugated. No weight is negative. */
efp_status efp_round_comoments(const efp_totals *totals, const efp_formula *formula,
                               efp_target target, efp_poll *poll);

#endif
