/* A formula is evaluated for a batch of lanes, one operation at a time. Each is a short loop over
 * the batch, so that its long chains of dependent instructions overlap. */
#ifndef EFP_KERNELS_BALL_BATCH_H
#define EFP_KERNELS_BALL_BATCH_H

#include "interface.h"
#include "long_arithmetic.h"

enum {
    BATCH = 256,
    ARENA = 2560,         /* doubles; they are on the stack, which may have only 64 KiB */
    MOST_BALLS = 18,      /* that one formula makes */
    MOST_WIDE_BALLS = 30, /* or one of wide sums */
    MOST_OPERANDS = 40    /* those, and the ones that it reads in place */
};

static const _Alignas(CACHE_LINE) double no_lanes[BATCH];

/* A ball for each lane of the batch. The parts that it lacks are no_lanes. */
typedef struct {
    const double *parts[LONG_LENGTH], *bound;
    size_t mask;     /* of an index: zero if all lanes are alike, and only one vector is stored */
    bool are_counts; /* exact whole numbers below LARGEST_COUNT, in one part */
    double least, greatest; /* around counts */
} balls;

typedef struct {
    /* Results that are certainly NaN or infinite, with zeros between. They add as IEEE numbers. */
    _Alignas(CACHE_LINE) double specials[BATCH], arena[ARENA];
    const efp_formula *formula;
    const efp_summary *summaries;
    batch lanes;
    size_t arrays;           /* that are taken from the arena */
    const double *scales[2]; /* of the values and of the covariate, or NULL */
    const double *raised[2]; /* the part of those that is yet to be applied to the sums, or NULL */
    /* Formulas pass pointers to these, since a copy would wait for the stores that filled it. */
    balls operands[MOST_OPERANDS];
    size_t operand_count;
    /* The next part of the same lanes may go on from what the last one kept. */
    const balls *kept[4];
    int part;   /* the last that was evaluated */
    int length; /* the doubles of a ball */
    bool goes_on, has_specials;
    uint8_t unproved[BATCH / WIDTH]; /* a bit for each lane, unless it is special */
} evaluation;

/* A formula must take as many for every batch, whatever its values. */
EFP_INLINE double *new_array(evaluation *work) {
    PRECONDITION((work->arrays + 1) * padded(work->lanes.n) <= ARENA);
    return work->arena + work->arrays++ * padded(work->lanes.n);
}

EFP_INLINE balls *exact_balls(evaluation *work, const double *values, size_t mask) {
    PRECONDITION(work->operand_count < MOST_OPERANDS);
    balls *fresh = &work->operands[work->operand_count++];
    *fresh = (balls){{values, no_lanes, no_lanes}, no_lanes, mask, false, 0, 0};
    return fresh;
}

EFP_INLINE balls *new_balls(evaluation *work, size_t mask) {
    balls *fresh = exact_balls(work, no_lanes, mask);
    for (int i = 0; i < work->length; i++) fresh->parts[i] = new_array(work);
    fresh->bound = new_array(work);
    return fresh;
}

/* The lanes of the batch that `of` stores. */
EFP_INLINE batch stored_lanes(const evaluation *work, const balls *of) {
    return (batch){work->lanes.first, of->mask ? work->lanes.n : 1};
}

EFP_INLINE vec part_at(const balls *of, int part, size_t i) {
    return load(of->parts[part] + (i & of->mask));
}

EFP_INLINE ball ball_at(const balls *of, size_t i, int length) {
    return (ball){part_at(of, 0, i), length > 1 ? part_at(of, 1, i) : splat(0),
                  load(of->bound + (i & of->mask))};
}

EFP_INLINE long_ball long_ball_at(const balls *of, size_t i) {
    ball two = ball_at(of, i, 2);
    return (long_ball){{two.high, two.low, part_at(of, 2, i)}, two.bound};
}

/* These two take what new_balls made. */
EFP_INLINE void put_ball(const balls *to, size_t i, ball value, int length) {
    store((double *)to->parts[0] + i, value.high);
    if (length > 1) store((double *)to->parts[1] + i, value.low);
    store((double *)to->bound + i, value.bound);
}

EFP_INLINE void put_long_ball(const balls *to, size_t i, long_ball value) {
    put_ball(to, i, (ball){value.parts[0], value.parts[1], value.bound}, 2);
    store((double *)to->parts[2] + i, value.parts[2]);
}

/* Sums and products of whole numbers are exact in this range, and suit divide_by_count
 * (lemma "quotient by a count"). */
EFP_INLINE bool are_in_range_of_counts(double least, double greatest) {
    return GREATEST(greatest, -least) < LOWER_BOUND(LARGEST_COUNT);
}

/* Finds out whether the first part of some exact balls holds only counts. */
static void look_for_counts(const evaluation *work, balls *of) {
    const batch lanes = stored_lanes(work, of);
    vec least = splat(of->parts[0][0]), greatest = least;
    ivec fractions = {0};
    EACH_VECTOR(i, lanes) {
        vec count = load(of->parts[0] + i);
        if (lanes.n - i < WIDTH) count = pick(lanes_below(lanes.n - i), count, least);
        fractions |= (count + 0x1.8p52) - 0x1.8p52 != count;
        least = lesser(least, count);
        greatest = greater(greatest, count);
    }
    of->least = -largest_lane(-least);
    of->greatest = largest_lane(greatest);
    of->are_counts = !any(fractions) && are_in_range_of_counts(of->least, of->greatest);
}

/* Operations */

typedef enum { ADD, MULTIPLY, DETERMINANT, DIVIDE, ROOT } operation;

/* What a loop knows of its operands, each of which spares it some instructions. */
typedef enum {
    ANY_OPERANDS,
    SECOND_COUNTS,
    SECOND_UNIFORM_COUNT,
    SECOND_COUNTS_LAST_TWO_EQUAL
} operands;

EFP_INLINE void apply_as(operation what, operands known, int length, const balls *const of[4],
                         balls to, batch lanes) {
    const balls a = *of[0], b = *of[1], c = *of[2], d = *of[3];
    count_reciprocal by = {0};
    if (known == SECOND_UNIFORM_COUNT) by = reciprocal_of_count(part_at(&b, 0, 0));
#define READ(of) (length > 1 ? renormalize(ball_at(&(of), i, 2)) : ball_at(&(of), i, 1))
    EACH_VECTOR(i, lanes) {
        ball x = READ(a), y = known == ANY_OPERANDS ? READ(b) : (ball){.high = part_at(&b, 0, i)};
        if (what == ADD) {
            x = add_checked(add_checked((ball){x.high, x.low, x.bound + y.bound}, y.high), y.low);
            if (length == 1) x = shortened(x);
        } else if (what == MULTIPLY) {
            x = multiply(x, y, length);
        } else if (what == DETERMINANT) {
            ball z = READ(c);
            x = determinant(x, y, z, known == SECOND_COUNTS_LAST_TWO_EQUAL ? z : READ(d), length);
        } else if (what == DIVIDE) {
            if (known == SECOND_COUNTS) by = reciprocal_of_count(y.high);
            x = known == ANY_OPERANDS ? divide(x, y, length) : divide_by_count(x, by, length);
        } else {
            x = root(x, length);
        }
        put_ball(&to, i, x, length);
    }
#undef READ
}

static void apply_long(operation what, const balls *const of[4], balls to, batch lanes) {
    EACH_VECTOR(i, lanes) {
        long_ball a = long_ball_at(of[0], i), b = long_ball_at(of[1], i), result = {0};
        if (what == ADD) long_add_product(&a, &b, &(long_ball){.parts = {splat(1)}}, 1);
        if (what == MULTIPLY || what == DETERMINANT) long_add_product(&result, &a, &b, 1);
        if (what == DETERMINANT) {
            long_ball c = long_ball_at(of[2], i), d = long_ball_at(of[3], i);
            long_add_product(&result, &c, &d, -1);
        }
        if (what == DIVIDE) result = long_divide(a, &b);
        if (what == ROOT) result = long_root(a);
        put_long_ball(&to, i, what == ADD ? a : result);
    }
}

/* Sums and products of counts are exact if they are counts too. */
static bool apply_to_counts(operation what, const balls *const of[4], balls *to, batch lanes) {
    const balls a = *of[0], b = *of[1];
    const double ends[] = {a.least * b.least, a.least * b.greatest, a.greatest * b.least,
                           a.greatest * b.greatest};
    double least =
        what == ADD ? a.least + b.least : LEAST(LEAST(ends[0], ends[1]), LEAST(ends[2], ends[3]));
    double greatest = what == ADD
                          ? a.greatest + b.greatest
                          : GREATEST(GREATEST(ends[0], ends[1]), GREATEST(ends[2], ends[3]));
    if (!are_in_range_of_counts(least, greatest)) return false;
    double *results = (double *)to->parts[0];
    EACH_VECTOR(i, lanes) {
        vec x = part_at(&a, 0, i), y = part_at(&b, 0, i);
        store(results + i, what == ADD ? x + y : product_of(x, y));
    }
    *to = (balls){{results, no_lanes, no_lanes}, no_lanes, to->mask, true, least, greatest};
    return true;
}

/* An operation ignores the operands that it has no use for. */
EFP_INLINE const balls *apply(evaluation *work, operation what, const balls *a, const balls *b,
                              const balls *c, const balls *d) {
    const balls *const of[] = {a, b, c, d};
    balls *to = new_balls(work, a->mask | b->mask | c->mask | d->mask);
    batch lanes = stored_lanes(work, to);
    if (what <= MULTIPLY && a->are_counts && b->are_counts && apply_to_counts(what, of, to, lanes))
        return to;
#define APPLY(known)                                              \
    (work->length == 1 ? apply_as(what, known, 1, of, *to, lanes) \
                       : apply_as(what, known, 2, of, *to, lanes))
    if (work->length == LONG_LENGTH) {
        apply_long(what, of, *to, lanes);
    } else if (what == DIVIDE && b->are_counts && !b->mask) {
        APPLY(SECOND_UNIFORM_COUNT);
    } else if (what == DETERMINANT && b->are_counts && c == d) {
        APPLY(SECOND_COUNTS_LAST_TWO_EQUAL);
    } else if ((what == DIVIDE || what == DETERMINANT) && b->are_counts) {
        APPLY(SECOND_COUNTS);
    } else {
        APPLY(ANY_OPERANDS);
    }
#undef APPLY
    return to;
}

static const balls *sum_of(evaluation *work, const balls *a, const balls *b) {
    return apply(work, ADD, a, b, b, b);
}

static const balls *times(evaluation *work, const balls *a, const balls *b) {
    return apply(work, MULTIPLY, a, b, b, b);
}

/* a b - c d */
static const balls *determinant_of(evaluation *work, const balls *a, const balls *b, const balls *c,
                                   const balls *d) {
    bool is_square =
        c->parts[0] == d->parts[0] && c->parts[1] == d->parts[1] && c->bound == d->bound;
    return apply(work, DETERMINANT, a, b, c, is_square ? c : d);
}

static const balls *quotient_of(evaluation *work, const balls *a, const balls *b) {
    if (!b->are_counts || b->least != 1 || b->greatest != 1) return apply(work, DIVIDE, a, b, b, b);
    new_balls(work, 0); /* the room that other counts would take */
    return a;
}

static const balls *root_of(evaluation *work, const balls *a) {
    return apply(work, ROOT, a, a, a, a);
}

static const balls *constant_of(evaluation *work, double value) {
    double *lanes = new_array(work);
    store(lanes, splat(value));
    balls *constant = exact_balls(work, lanes, 0);
    constant->are_counts = are_in_range_of_counts(value, value) && value == (double)(int64_t)value;
    constant->least = constant->greatest = value;
    return constant;
}

#endif
