/* The table of statistics: what each one sums, and its exact formula. */
#ifndef EFP_STATISTICS_H
#define EFP_STATISTICS_H

#include "totals.h"

/* With S the sum, W the weight and Q the squares. For two variables, x is the covariate, y the
 * values, and Cxy = W Sxy - Sx Sy is their comoment. */
typedef enum {
    TOTAL,        /* (S + initial) / divisor */
    MEAN,         /* S / W */
    VARIANCE,     /* (W Q - |S|**2) / (W (W - ddof)) */
    STD,          /* the root of that */
    NORM,         /* the root of Q */
    COVARIANCE,   /* Cxy / (W (W - ddof)) */
    CORRELATION,  /* Cxy / the root of Cxx Cyy */
    REGRESSION,   /* two parts: the slope Cxy / Cxx, and the intercept (Sy Sxx - Sx Sxy) / Cxx */
    SKEWNESS,     /* C3 / C2**1.5, where Cn is W**n times the central moment of order n */
    KURTOSIS,     /* C4 / C2**2 - 3 */
    RMSE,         /* the root of (Syy - 2 Sxy + Sxx) / W */
    TRIPLE_TOTAL, /* Sxy, which with the weights is a sum of products of three */
    FORMS
} efp_form;

typedef struct {
    efp_form form;
    efp_type type;
    bool is_complex;       /* a result has two parts, as that of a REGRESSION always does */
    uintptr_t parts_apart; /* if not zero, second parts have an array of their own, so far on */
    double initial[2][2];  /* the real and the imaginary part, each a sum of two doubles */
    double ddof;
    bool ddof_of_count;   /* with n the count, a COVARIANCE is Cxy / W**2 times n / (n - ddof) */
    bool squares_weights; /* with V their sum, a COVARIANCE is Cxy / (W**2 - ddof V) */
    double slope_unit;    /* a REGRESSION's slope is the change over this much of x */
    double divisor;       /* of a TOTAL, if it is above one: a whole number of up to 2**53 */
    double min_count;     /* fewer contributions give NaN */
    efp_quantity count;   /* the quantity that counts contributions */
    bool skips_nan;       /* too few values for ddof give NaN, never inf, as in numpy.nanvar */
    bool weight_is_count; /* is known, so that a weight of one means a single value */
    bool masks_too_few;   /* an output with fewer than `min_count` is empty too */
    bool times_weight; /* a VARIANCE is so multiplied. With `skips_nan`, no weight then gives 0 */
    bool is_unbiased;  /* a SKEWNESS or a KURTOSIS has the correction for a sample of W */
    bool is_pearsons;  /* a KURTOSIS keeps its 3 */
    bool zero_weight_fails; /* a zero weight is EFP_ZERO_WEIGHT, not NaN */
} efp_formula;

enum { WIDE_NUMBERS = 23 };

/* Everything that was summed for one output. */
typedef struct {
    efp_number finite[QUANTITIES];
    double poison[QUANTITIES][PLANES_PER_QUANTITY];
    efp_wide_number *unused; /* while the formula of a row with wide sums runs */
} efp_exact;

/* The weight times powers of the values and of the covariate. A square of complex values is that of
 * their modulus. The imaginary parts of a sum and of a weight go to the next quantity. */
typedef struct {
    uint8_t powers[2];
} efp_monomial;

/* Leaves a part of the result in `result` and returns zero, or returns a NaN or an infinity. The
 * sums are normalized and have these `signs`. It may change those that its form does not have. */
typedef double efp_exact_formula(efp_exact *exact, const efp_formula *formula,
                                 const int signs[QUANTITIES], int part, efp_number *result);

enum { MOST_SUMS = QUANTITIES - 1 }; /* the count is not listed */

/* What the values may lose before they are summed, with no change in the result. */
typedef enum {
    NO_SHIFT,
    ANY_CONSTANT, /* for each output, if there is one variable */
    ITS_COVARIATE /* which then counts as zero: only y - x matters */
} efp_shift;

typedef struct { /* NOLINT(*.Padding): in the order of the table's columns */
    /* SUMS fills in these four from a list of monomials. */
    efp_monomial sums[MOST_SUMS];
    bool has_covariate;
    unsigned quantities;  /* a bit for each place that they may take */
    unsigned wide_places; /* those of them that wide sums take */
    efp_exact_formula *exact;
    bool is_real; /* even for complex data */
    /* For each part: scaling a variable scales the result by this power. */
    int8_t degrees[2][2];
    efp_shift shift;
} efp_form_row;

extern const efp_form_row efp_forms[FORMS];

EFP_INLINE bool efp_form_is_known(efp_form form) { return (unsigned)form < FORMS; }

/* What a form needs of real data; nothing for an unknown form. */
EFP_INLINE unsigned efp_quantities_of(efp_form form) {
    return (unsigned)form < FORMS ? efp_forms[form].quantities : 0;
}

EFP_INLINE bool efp_form_is_real(efp_form form) { return efp_forms[form].is_real; }

EFP_INLINE bool efp_form_has_covariate(efp_form form) {
    return (unsigned)form < FORMS && efp_forms[form].has_covariate;
}

EFP_INLINE bool efp_form_is_wide(efp_form form) {
    return (unsigned)form < FORMS && efp_forms[form].wide_places;
}

/* Of a wide form. */
EFP_INLINE int efp_highest_power(efp_form form) {
    return efp_forms[form].wide_places >> FOURTHS & 1 ? 4 : 3;
}

EFP_INLINE efp_monomial efp_monomial_of(efp_form form, efp_quantity quantity) {
    if (efp_forms[form].wide_places >> quantity & 1)
        return (efp_monomial){{quantity == CUBES || quantity == CUBES_BEYOND ? 3 : 4, 0}};
    static const efp_monomial of[QUANTITIES] = {[SUM_REAL] = {{1, 0}},
                                                [SQUARES] = {{2, 0}},
                                                [COVARIATE_SUM] = {{0, 1}},
                                                [COVARIATE_SQUARES] = {{0, 2}},
                                                [PRODUCTS] = {{1, 1}}};
    return of[quantity == SUM_IMAG && !efp_forms[form].has_covariate ? SUM_REAL : quantity];
}

/* The quantity that counts contributions: the weight, where that is a count. */
EFP_INLINE efp_quantity efp_count_quantity(efp_form form, bool is_weighted) {
    return !is_weighted && (efp_quantities_of(form) >> WEIGHT_REAL & 1) ? WEIGHT_REAL : COUNT;
}

/* Whether sums of zero leave nothing to write in a target of zeros. `initial` is told by its bits,
 * since the caller's mode may take a subnormal for zero. */
EFP_INLINE bool efp_zeros_are_done(const efp_formula *formula, bool marks_empty) {
    bool has_initial = (bits_of(formula->initial[0][0]) | bits_of(formula->initial[1][0])) << 1;
    return formula->form == TOTAL && formula->min_count <= 0 && !marks_empty && !has_initial;
}

/* A sum of third or fourth powers is wide: its products pass the range of a total. So it takes two
 * places. One has the products within that range. The other has those beyond it, each brought
 * WIDE_SHIFT digits nearer to one. An exact formula finds the whole sum in the first. */
enum { WIDE_SHIFT = 60 };

EFP_INLINE efp_quantity efp_wide_place(int power, bool is_beyond) {
    return power == 3 ? (is_beyond ? CUBES_BEYOND : CUBES) : is_beyond ? FOURTHS_BEYOND : FOURTHS;
}

/* The place of the sum of w y**power. */
EFP_INLINE efp_quantity efp_place_of_power(int power) {
    return power > 2 ? efp_wide_place(power, false) : power == 2 ? SQUARES : SUM_REAL;
}

/* A zero of WIDE_REACH. The formula of a row with wide sums has WIDE_NUMBERS for each output. */
EFP_INLINE efp_number *efp_new_wide_number(efp_exact *exact) {
    efp_number *number = &exact->unused++->number;
    efp_number_clear(number);
    number->extra_reach = WIDE_REACH - NUMBER_REACH;
    return number;
}

/* Zero for a finite quantity, otherwise what its poison adds up to. */
double efp_poison_of(const efp_exact *exact, int quantity);

#endif
