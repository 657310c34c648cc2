/* What the files of the core's test program share. */
#ifndef EFP_TESTS_H
#define EFP_TESTS_H

#include "../../csrc/engine/engine.h"
#include "../../csrc/kernels/reduce/interface.h"
#include "check.h"

/* main.c */

enum { MODES = 5 }; /* to nearest, up, down, toward zero, and to nearest with flush-to-zero */
void enter_mode(int mode);
/* Checks that the mode is still as it was entered, and returns to the default one. */
void leave_mode(void);

bool same_double(double a, double b); /* any two NaNs are */
void digest_bytes(const void *bytes, size_t size);
void digest_totals(const efp_totals *totals);
bool have_same_bytes(const efp_totals *a, const efp_totals *b);

/* samples.c */

typedef enum {
    ORDINARY,
    SHORT_INTEGERS,
    WIDE,
    CANCELLING,
    TIES,
    CARRIES,
    SUBNORMALS,
    OVERFLOWING,
    POISONED,
    PATTERNS
} pattern;

/* A matrix in C order. It is made by integer arithmetic, so it is the same everywhere. */
typedef struct {
    pattern kind;
    bool single;
    size_t rows, columns;
    char *values, *weights;
} sample;

sample make_sample(pattern kind, bool single, size_t rows, size_t columns);
void free_sample(sample *data);
double element(const char *array, bool single, size_t i);

enum { DOWN_COLUMNS = 1, ALONG_ROWS = 2, WHOLE = 3 }; /* the axes that are reduced */
/* Outputs are numbered by line, or with `running` by element. */
efp_input input_of(const sample *data, unsigned reduced, bool weighted, bool running);

/* interface.c */

/* The sum over `*ranks` ranks that hold the same buffer. It fails if there are none. */
efp_sum_function sum_identical_ranks;

/* The suites. */

void test_engine(void);
void test_terms(void);
void test_interface(void);
void test_arrays(void);
void test_groups(void);
void test_products(void);
void test_allocations(void);

#endif
