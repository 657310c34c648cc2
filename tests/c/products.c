/* Dense and sparse matrix products, on one rank and on threads as ranks. */
#include <math.h>

#include "reference.h"
#include "tests.h"
#include "thread_ranks.h"

typedef struct {
    char *data;
    bool single;
    size_t shape[2];
    ptrdiff_t strides[2];
} matrix;

static efp_type type_of(bool single) { return single ? EFP_FLOAT32 : EFP_FLOAT64; }

typedef enum { PACKED, TRANSPOSED, REVERSED, SPREAD, LAYOUTS } layout;

/* A spread matrix needs room for twice its elements. */
static matrix matrix_in(void *memory, bool single, size_t rows, size_t columns, layout order) {
    const ptrdiff_t size = efp_types[type_of(single)].size, width = (ptrdiff_t)columns * size;
    const ptrdiff_t strides[LAYOUTS][2] = {
        {width, size}, {size, (ptrdiff_t)rows * size}, {-width, -size}, {2 * width, 2 * size}};
    const ptrdiff_t last =
        order == REVERSED && rows * columns > 0 ? (ptrdiff_t)rows * width - size : 0;
    return (matrix){
        (char *)memory + last, single, {rows, columns}, {strides[order][0], strides[order][1]}};
}

static char *place_of(const matrix *of, size_t row, size_t column) {
    return of->data + (ptrdiff_t)row * of->strides[0] + (ptrdiff_t)column * of->strides[1];
}

static double at(const matrix *of, size_t row, size_t column) {
    double value = 0;
    memcpy(&value, place_of(of, row, column), of->single ? sizeof(float) : sizeof value);
    float narrow = 0;
    memcpy(&narrow, &value, sizeof narrow);
    return of->single ? narrow : value;
}

/* An array of `count` axes from `first` on. */
static efp_array axes_of(const matrix *of, int first, int count) {
    return (efp_array){of->data, type_of(of->single), count, of->shape + first,
                       of->strides + first};
}

static efp_status multiply(const matrix *a, const matrix *b, const efp_ranks *ranks,
                           const matrix *c) {
    const bool has_rows = c->shape[0] != 1 || c->shape[1] == 1, has_columns = c->shape[1] != 1;
    const efp_array left = axes_of(a, !has_rows, 1 + has_rows);
    const efp_array right = axes_of(b, 0, 1 + has_columns);
    const efp_array result = axes_of(c, !has_rows, has_rows + has_columns);
    return efp_matmul(&left, &right, ranks, &result);
}

static void check_product(const matrix *a, const matrix *b, const matrix *c) {
    for (size_t i = 0; i < c->shape[0]; i++) {
        for (size_t j = 0; j < c->shape[1]; j++) {
            plain_sum sum = {0};
            for (size_t k = 0; k < a->shape[1]; k++) plain_add(&sum, at(a, i, k), at(b, k, j));
            CHECK(same_double(at(c, i, j), plain_quotient(sum, 1, c->single)));
        }
    }
}

enum { MOST_ELEMENTS = 2000 };

/* A length of 1 makes a vector. */
static void check_dense(const sample *left, const sample *right, unsigned number) {
    static const size_t shapes[][3] = {{13, 37, 9}, {21, 40, 1}, {1, 40, 21}, {2, 3, 2},
                                       {1, 5, 1},   {4, 0, 7},   {0, 3, 4}};
    static double room[MOST_ELEMENTS];
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++, number += 7) {
        const size_t rows = shapes[i][0], depth = shapes[i][1], columns = shapes[i][2];
        const matrix a = matrix_in(left->values, left->single, rows, depth, number % LAYOUTS);
        const matrix b =
            matrix_in(right->weights, right->single, depth, columns, number / 3 % LAYOUTS);
        const matrix c = matrix_in(room, number / 2 % 2, rows, columns, number / 5 % LAYOUTS);
        memset(room, 0x55, sizeof room);
        enter_mode((int)(number % MODES));
        CHECK(multiply(&a, &b, NULL, &c) == EFP_OK);
        leave_mode();
        check_product(&a, &b, &c);
        digest_bytes(room, sizeof room);
    }
}

/* These have more outputs than a slab. Their terms are integers, which doubles add exactly. */
enum { LARGE_OUTPUTS = 80000, DEPTH = 5 };
static const size_t large_shapes[][2] = {{290, 270}, {70000, 1}, {1, 70000}, {3, 23000}};

static double left_at(size_t i, size_t k) { return (double)((i * 31 + k * 7) % 1009) - 500; }
static double right_at(size_t k, size_t j) { return (double)((j * 17 + k * 5) % 997) - 400; }

static matrix filled(size_t rows, size_t columns, double (*formula)(size_t, size_t), void *room) {
    const matrix made = matrix_in(room, false, rows, columns, PACKED);
    for (size_t i = 0; i < rows * columns; i++)
        ((double *)room)[i] = formula(i / columns, i % columns);
    return made;
}

static void check_integers(const matrix *c, size_t depth) {
    for (size_t i = 0; i < c->shape[0]; i++) {
        for (size_t j = 0; j < c->shape[1]; j++) {
            double sum = 0;
            for (size_t k = 0; k < depth; k++) sum += left_at(i, k) * right_at(k, j);
            CHECK(same_double(at(c, i, j), sum));
        }
    }
}

/* Of three ranks, the second has none of the summed axis. */
static void take_piece(matrix *a, matrix *b, const efp_ranks *ranks) {
    if (!ranks) return;
    const size_t edges[THREAD_RANKS + 1] = {0, a->shape[1] / 2, a->shape[1] / 2, a->shape[1]};
    const size_t first = edges[ranks->rank];
    a->data = place_of(a, 0, first);
    b->data = place_of(b, first, 0);
    a->shape[1] = b->shape[0] = edges[ranks->rank + 1] - first;
}

/* The result has each layout, then lies on each operand, and then is not aligned. */
static void check_large(const efp_ranks *ranks) {
    enum { ON_LEFT = LAYOUTS, ON_RIGHT, UNALIGNED, NO_TERMS, CASES };
    double (*rooms)[DEPTH * LARGE_OUTPUTS] = malloc(3 * sizeof *rooms);
    CHECK(rooms);
    for (size_t number = 0; number < CASES + 3; number++) {
        const size_t *shape = large_shapes[number < CASES ? 0 : number - CASES + 1];
        const size_t which = (number + (ranks ? ranks->rank : 0)) % NO_TERMS;
        const size_t depth = number == NO_TERMS ? 0 : DEPTH;
        matrix a = filled(shape[0], depth, left_at, rooms[0]);
        matrix b = filled(depth, shape[1], right_at, rooms[1]);
        char *room = (char *)rooms[which == ON_LEFT ? 0 : which == ON_RIGHT ? 1 : 2];
        const matrix c = matrix_in(room + (which == UNALIGNED), number % 3 == 1, shape[0], shape[1],
                                   which % LAYOUTS);
        memset(rooms[2], 0x55, sizeof *rooms);
        take_piece(&a, &b, ranks);
        CHECK(multiply(&a, &b, ranks, &c) == EFP_OK);
        check_integers(&c, depth);
    }
    free((void *)rooms);
}

static void check_dense_across(const efp_ranks *ranks) {
    for (unsigned kind = 0; kind < 2 * PATTERNS; kind++) {
        double room[2 * 13 * 9];
        sample data = make_sample((pattern)(kind / 2), kind % 2, 1, MOST_ELEMENTS);
        const matrix a = matrix_in(data.values, data.single, 13, 37, kind % LAYOUTS);
        const matrix b = matrix_in(data.weights, data.single, 37, 9, kind / 3 % LAYOUTS);
        const matrix c = matrix_in(room, data.single, 13, 9, (kind + ranks->rank) % LAYOUTS);
        matrix own_a = a, own_b = b;
        take_piece(&own_a, &own_b, ranks);
        CHECK(multiply(&own_a, &own_b, ranks, &c) == EFP_OK);
        check_product(&a, &b, &c);
        free_sample(&data);
    }
}

#define ARRAY(data, type, ...)                                                  \
    (&(efp_array){data, type, sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t), \
                  (size_t[]){__VA_ARGS__}, NULL})
#define DOUBLES(data, ...) ARRAY(data, EFP_FLOAT64, __VA_ARGS__)
#define INDICES(...) \
    ARRAY(((int64_t[]){__VA_ARGS__}), EFP_INT64, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

static void check_dense_misuse(void) {
    const double x[8] = {1, 2, 3, 4, 5, 6};
    double c[] = {7, 7, 7, 7};
    const efp_array *a = DOUBLES(x, 2, 3), *b = DOUBLES(x, 3, 2), *result = DOUBLES(c, 2, 2);
    const efp_array *misfits[][3] = {
        {a, a, result},
        {a, b, DOUBLES(c, 4)},
        {a, b, DOUBLES(c, 2, 1)},
        {a, b, DOUBLES(c, 1, 2)},
        {a, DOUBLES(x, 2), DOUBLES(c, 2)},
        {a, DOUBLES(x, 3), DOUBLES(c, 2, 1)},
        {DOUBLES(x, 3), b, DOUBLES(c, 3)},
        {DOUBLES(x, 3), DOUBLES(x, 3), DOUBLES(c, 1)},
        {DOUBLES(x, 3), DOUBLES(x, 3), &(efp_array){.data = c, .type = EFP_FLOAT64}},
        {&(efp_array){.data = x, .type = EFP_FLOAT64}, b, result},
        {DOUBLES(x, 1, 2, 3), b, DOUBLES(c, 1, 2, 2)}};
    for (size_t i = 0; i < sizeof misfits / sizeof *misfits; i++)
        CHECK(efp_matmul(misfits[i][0], misfits[i][1], NULL, misfits[i][2]) == EFP_BAD_PRODUCT);
    CHECK(efp_matmul(NULL, b, NULL, result) == EFP_BAD_ARGUMENT);
    CHECK(efp_matmul(a, DOUBLES(NULL, 3, 2), NULL, result) == EFP_BAD_ARGUMENT);
    CHECK(efp_matmul(a, b, NULL, NULL) == EFP_BAD_ARGUMENT);
    CHECK(efp_matmul(a, b, &(efp_ranks){.count = 1}, result) == EFP_BAD_ARGUMENT);
    CHECK(efp_matmul(a, b, NULL, ARRAY(c, EFP_INT64, 2, 2)) == EFP_BAD_TYPE);
    CHECK(efp_matmul(ARRAY(x, EFP_TYPES, 2, 3), b, NULL, result) == EFP_BAD_TYPE);
    CHECK(c[0] == 7 && c[1] == 7 && c[2] == 7 && c[3] == 7);
    CHECK(efp_matmul(DOUBLES(NULL, 2, 0), DOUBLES(NULL, 0, 2), NULL, result) == EFP_OK);
    CHECK(c[0] == 0 && c[3] == 0);
    const int64_t large[] = {INT64_MAX, 0, 1 - INT64_MAX};
    CHECK(efp_matmul(ARRAY(large, EFP_INT64, 3), DOUBLES(((double[]){3, 5, 3}), 3, 1), NULL,
                     DOUBLES(c, 1)) == EFP_OK);
    CHECK(c[0] == 3);
}

enum { SPARSE_ROWS = 45, WIDTH = 24, ENTRIES = 400, VECTORS = 7 };

/* Some rows are empty, one is long, columns repeat, and some entries come after the last row. */
static size_t start_of(size_t row) { return row / 3 * 17 + row % 3 / 2 * 5 + (row > 20 ? 130 : 0); }
static size_t column_of(size_t entry) { return entry * entry / 3 % WIDTH; }

typedef struct {
    int64_t room[2 * ENTRIES + 1];
    size_t count;
    ptrdiff_t stride;
    efp_array array;
} index_list;

/* `form` chooses the type, and whether they are adjacent, strided or unaligned. */
static const efp_array *list_indices(index_list *list, size_t (*formula)(size_t), size_t count,
                                     int first, unsigned form) {
    const efp_type type = form % 2 ? EFP_INT32 : EFP_INT64;
    char *data = (char *)list->room + (form / 2 % 3 == 2);
    list->count = count;
    list->stride = efp_types[type].size << (form / 2 % 3 == 1);
    for (size_t i = 0; i < count; i++) {
        const int64_t index = (int64_t)formula(i) + first;
        memcpy(data + (ptrdiff_t)i * list->stride, &index, (size_t)efp_types[type].size);
    }
    list->array = (efp_array){data, type, 1, &list->count, &list->stride};
    return &list->array;
}

/* On ranks, each has the same matrix and vectors, so every term counts that many times. */
static void check_sparse(const sample *weights, const sample *data, unsigned number,
                         const efp_ranks *ranks) {
    const int first = (int)(number / 7 % 2);
    const size_t vectors = (size_t[]){1, 2, VECTORS}[number % 3];
    const matrix entries =
        matrix_in(weights->weights, weights->single, 1, ENTRIES, number / 3 % LAYOUTS);
    const matrix x = matrix_in(data->values, data->single, vectors, WIDTH, number % LAYOUTS);
    double room[2 * VECTORS * SPARSE_ROWS];
    const matrix y = matrix_in(room, number / 2 % 2, vectors, SPARSE_ROWS, number / 5 % LAYOUTS);
    index_list starts, columns;
    const efp_array stored = axes_of(&entries, 1, 1);
    const efp_csr csr = {list_indices(&starts, start_of, SPARSE_ROWS + 1, first, number),
                         list_indices(&columns, column_of, ENTRIES, first, number / 4), &stored,
                         first};
    const int kept = vectors > 1;
    const efp_array given = axes_of(&x, !kept, 1 + kept), result = axes_of(&y, !kept, 1 + kept);
    memset(room, 0x55, sizeof room);
    if (!ranks) enter_mode((int)(number % MODES));
    CHECK(efp_csr_matvec(&csr, &given, ranks, &result) == EFP_OK);
    if (!ranks) leave_mode();
    for (size_t i = 0; i < vectors * SPARSE_ROWS; i++) {
        const size_t line = i / SPARSE_ROWS, row = i % SPARSE_ROWS;
        plain_sum sum = {0};
        for (size_t k = start_of(row); k < start_of(row + 1); k++) {
            for (size_t n = ranks ? ranks->count : 1; n > 0 && at(&entries, 0, k) != 0; n--)
                plain_add(&sum, at(&entries, 0, k), at(&x, line, column_of(k)));
        }
        CHECK(same_double(at(&y, line, i % SPARSE_ROWS), plain_quotient(sum, 1, y.single)));
    }
    if (!ranks) digest_bytes(room, sizeof room);
}

static void check_sparse_misuse(void) {
    const double w[] = {1, 2, 0};
    double y[] = {7, 7};
    const efp_array *starts = INDICES(0, 1, 3), *columns = INDICES(1, 0, 1);
    const efp_array *entries = DOUBLES(w, 3), *x = DOUBLES(w, 2), *result = DOUBLES(y, 2);
    const struct {
        efp_csr matrix;
        efp_status expected;
    } faults[] = {{{starts, INDICES(1, 2, 1), entries, 0}, EFP_BAD_COLUMN},
                  {{starts, INDICES(1, 0, -1), entries, 0}, EFP_BAD_COLUMN},
                  {{starts, INDICES(1, INT64_C(1) << 32, 1), entries, 0}, EFP_BAD_COLUMN},
                  {{INDICES(1, 2, 4), columns, entries, 1}, EFP_BAD_COLUMN},
                  {{INDICES(1, 2, 4), INDICES(1, INT64_MIN, 1), entries, 1}, EFP_BAD_COLUMN},
                  {{starts, columns, entries, 1}, EFP_BAD_STARTS},
                  {{INDICES(1, 1, 3), columns, entries, 0}, EFP_BAD_STARTS},
                  {{INDICES(0, 2, 1), columns, entries, 0}, EFP_BAD_STARTS},
                  {{INDICES(0, -1, 3), columns, entries, 0}, EFP_BAD_STARTS},
                  {{INDICES(0, 1, 4), columns, entries, 0}, EFP_BAD_STARTS},
                  {{INDICES(0, 1, (INT64_C(1) << 32) + 3), columns, entries, 0}, EFP_BAD_STARTS},
                  {{INDICES(0, 1), columns, entries, 0}, EFP_BAD_PRODUCT},
                  {{starts, INDICES(1, 0), entries, 0}, EFP_BAD_PRODUCT},
                  {{starts, columns, DOUBLES(w, 3, 1), 0}, EFP_BAD_PRODUCT},
                  {{entries, columns, entries, 0}, EFP_BAD_TYPE},
                  {{starts, entries, entries, 0}, EFP_BAD_TYPE},
                  {{starts, NULL, entries, 0}, EFP_BAD_ARGUMENT},
                  {{starts, columns, entries, 2}, EFP_BAD_ARGUMENT}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        CHECK(efp_csr_matvec(&faults[i].matrix, x, NULL, result) == faults[i].expected);
    const efp_csr csr = {starts, columns, entries, 0};
    CHECK(efp_csr_matvec(NULL, x, NULL, result) == EFP_BAD_ARGUMENT);
    CHECK(efp_csr_matvec(&csr, NULL, NULL, result) == EFP_BAD_ARGUMENT);
    CHECK(efp_shared_csr_matvec(&csr, x, NULL, result) == EFP_BAD_ARGUMENT);
    CHECK(efp_csr_matvec(&csr, DOUBLES(NULL, 0), NULL, result) == EFP_BAD_COLUMN);
    CHECK(efp_csr_matvec(&csr, x, NULL, DOUBLES(y, 1, 2)) == EFP_BAD_PRODUCT);
    CHECK(efp_csr_matvec(&csr, DOUBLES(w, 0, 2), NULL, DOUBLES(y, 1, 2)) == EFP_BAD_PRODUCT);
    CHECK(efp_csr_matvec(&csr, DOUBLES(w, 0, 2), NULL, DOUBLES(y, 0, 2)) == EFP_OK);
    CHECK(efp_csr_matvec(&csr, x, NULL, ARRAY(y, EFP_INT64, 2)) == EFP_BAD_TYPE);
    CHECK(y[0] == 7 && y[1] == 7);
    y[1] = INFINITY; /* which the entry of zero leaves out, and the vector is its own result */
    CHECK(efp_csr_matvec(&csr, result, NULL, result) == EFP_OK && y[0] == INFINITY && y[1] == 14);
    const efp_csr none = {INDICES(0, 0, 0), ARRAY(NULL, EFP_INT32, 0), DOUBLES(NULL, 0), 0};
    CHECK(efp_csr_matvec(&none, DOUBLES(NULL, 0), NULL, result) == EFP_OK && y[0] == 0 &&
          y[1] == 0);
}

/* Only the last rank is at fault. */
static void check_faults_across(const efp_ranks *ranks) {
    const bool fails = ranks->rank == THREAD_RANKS - 1;
    const double ones[] = {1, 1, 1, 1};
    double c[] = {7, 7, 7, 7};
    const efp_array *square = DOUBLES(ones, 2, 2), *pair = DOUBLES(ones, 2);
    CHECK(efp_matmul(square, DOUBLES(ones, 2 + fails), ranks, DOUBLES(c, 2)) ==
          (fails ? EFP_BAD_PRODUCT : EFP_RANK_FAILED));
    CHECK(efp_matmul(DOUBLES(ones, fails ? 0 : 2, 2), pair, ranks, DOUBLES(c, fails ? 0 : 2)) ==
          EFP_MISMATCH);
    CHECK(efp_matmul(DOUBLES(ones, 1 + fails, 2), DOUBLES(ones, 2, 2 - fails), ranks,
                     DOUBLES(c, 1 + fails, 2 - fails)) == EFP_MISMATCH);
    CHECK(efp_matmul(square, pair, ranks, ARRAY(c, type_of(fails), 2)) == EFP_MISMATCH);
    CHECK(efp_matmul(DOUBLES(ones, 0, 2), pair, ranks, DOUBLES(c, 0)) == EFP_OK);
    efp_csr csr = {INDICES(0, 1, 2), INDICES(0, 1 + fails), pair, 0};
    CHECK(efp_csr_matvec(&csr, pair, ranks, DOUBLES(c, 2)) ==
          (fails ? EFP_BAD_COLUMN : EFP_RANK_FAILED));
    CHECK((fails ? efp_matmul(square, pair, ranks, DOUBLES(c, 2))
                 : efp_csr_matvec(&csr, pair, ranks, DOUBLES(c, 2))) == EFP_MISMATCH);
    efp_shared *shared = NULL;
    CHECK(efp_share(INDICES(9, (int64_t)ranks->rank), ranks, &thread_messages, &shared) == EFP_OK);
    CHECK(efp_shared_csr_matvec(&csr, pair, shared, DOUBLES(c, 2)) ==
          (fails ? EFP_BAD_COLUMN : EFP_RANK_FAILED));
    const efp_csr one_row = {INDICES(0, 1), INDICES(0), DOUBLES(ones, 1), 0};
    CHECK(efp_shared_csr_matvec(fails ? &one_row : &csr, pair, shared, DOUBLES(c, 2 - fails)) ==
          (fails ? EFP_BAD_COUNT : EFP_RANK_FAILED));
    CHECK(c[0] == 7 && c[1] == 7 && c[2] == 7 && c[3] == 7);
    csr.columns = INDICES(0, 1);
    const double x[2][2] = {{(double[]){0x1p80, 1, -0x1p80}[ranks->rank], 5}, {2, 3}};
    CHECK(efp_shared_csr_matvec(&csr, DOUBLES(x, 2, 2), shared, DOUBLES(c, 2, 2)) == EFP_OK);
    CHECK(c[0] == 1 && c[1] == 5 && c[2] == 6 && c[3] == 3);
    efp_shared_destroy(shared);
}

static void check_across(const efp_ranks *ranks) {
    check_faults_across(ranks);
    check_dense_across(ranks);
    check_large(ranks);
    for (unsigned kind = 0; kind < 2 * PATTERNS; kind++) {
        sample data = make_sample((pattern)(kind / 2), kind % 2, 1, MOST_ELEMENTS);
        check_sparse(&data, &data, kind, ranks);
        free_sample(&data);
    }
}

void test_products(void) {
    for (unsigned number = 0; number < 4 * PATTERNS; number++) {
        sample left = make_sample((pattern)(number / 4), number % 2, 1, MOST_ELEMENTS);
        sample right = make_sample((pattern)(number / 4), number / 2 % 2, 1, MOST_ELEMENTS);
        check_dense(&left, &right, number + number / 4);
        for (unsigned i = 0; i < 3; i++) check_sparse(&left, &right, 7 * number + i, NULL);
        free_sample(&left);
        free_sample(&right);
    }
    check_large(NULL);
    check_dense_misuse();
    check_sparse_misuse();
    run_thread_ranks(check_across);
}
