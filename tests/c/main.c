/* Runs the suites, and prints a digest of their results, which every build must share. */
#include <fenv.h>
#include <inttypes.h>
#include <math.h>

#include "tests.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static uint64_t digest = UINT64_C(0xcbf29ce484222325);
static uint64_t entered;

/* The control register, with `bits` switched on. */
static uint64_t control(uint64_t bits) {
#ifdef __x86_64__
    enum { STATUS_FLAGS = 0x3f };
    _mm_setcsr(_mm_getcsr() | (unsigned)bits);
    return _mm_getcsr() & ~(unsigned)STATUS_FLAGS;
#else
    uint64_t state = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(state));
    __asm__ volatile("msr fpcr, %0" : : "r"(state | bits));
    return state | bits;
#endif
}

void enter_mode(int mode) {
#ifdef __x86_64__
    enum { FLUSH_TO_ZERO = 0x8040 }; /* results and operands */
#else
    enum { FLUSH_TO_ZERO = 1 << 24 };
#endif
    static const int directions[MODES] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO,
                                          FE_TONEAREST};
    bool flushes = mode == MODES - 1;
    CHECK(fesetround(directions[mode]) == 0);
    entered = control(flushes ? FLUSH_TO_ZERO : 0);
    volatile double least_normal = DBL_MIN;
    CHECK((bits_of(least_normal / 2) == 0) == flushes);
}

void leave_mode(void) {
    CHECK(control(0) == entered);
    CHECK(fesetenv(FE_DFL_ENV) == 0);
}

bool same_double(double a, double b) { return bits_of(a) == bits_of(b) || (isnan(a) && isnan(b)); }

/* FNV-1a. */
void digest_bytes(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
}

typedef struct {
    unsigned char *bytes;
    size_t size;
} stored;

static stored store(const efp_totals *totals) {
    stored form = {0};
    CHECK(efp_to_bytes(totals, &form.bytes, &form.size) == EFP_OK);
    return form;
}

void digest_totals(const efp_totals *totals) {
    stored form = store(totals);
    digest_bytes(form.bytes, form.size);
    free(form.bytes);
}

bool have_same_bytes(const efp_totals *a, const efp_totals *b) {
    stored first = store(a);
    stored second = store(b);
    bool same = first.size == second.size && memcmp(first.bytes, second.bytes, first.size) == 0;
    free(first.bytes);
    free(second.bytes);
    return same;
}

int main(void) {
    CHECK(fesetenv(FE_DFL_ENV) == 0); /* linking with -Ofast switches on flush-to-zero */
    test_interface();
    test_arrays();
    test_groups();
    test_products();
    test_engine();
    test_terms();
    test_allocations();
    printf("%016" PRIx64 "\n", digest);
    return 0;
}
