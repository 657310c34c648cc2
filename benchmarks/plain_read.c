/* The fastest way we know to look at every byte once: the limit for any sum. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __AVX512F__
typedef uint64_t piece __attribute__((vector_size(64)));
#else
typedef uint64_t piece __attribute__((vector_size(32)));
#endif

/* Reads `streams` equal parts side by side, each with a prefetch `ahead` bytes on. */
uint64_t plain_read(const char *bytes, size_t size, size_t streams, size_t ahead) {
    enum { CHAINS = 4, LINE = 64 };
    piece seen[CHAINS] = {{0}};
    size_t part = size / streams / sizeof seen * sizeof seen;
    for (size_t i = 0; i < part; i += sizeof seen) {
        for (const char *from = bytes + i; from < bytes + streams * part; from += part) {
            for (size_t chain = 0; chain < CHAINS; chain++) {
                piece next;
                memcpy(&next, from + chain * sizeof next, sizeof next);
                if (chain * sizeof next % LINE == 0)
                    __builtin_prefetch(from + chain * sizeof next + ahead);
                seen[chain] |= next;
            }
        }
    }
    piece all = seen[0] | seen[1] | seen[2] | seen[3];
    uint64_t word = 0;
    for (size_t i = 0; i < sizeof all / sizeof word; i++) word |= all[i];
    return word;
}
