/* How many elements each window of time has. The elements that enter and those that leave are two
 * sorted lists, which are merged. */
#include <math.h>

#include "scan.h"

enum {
    MERGES = 4,       /* go on at once, since each step of one waits for the step before */
    MERGE_RUN = 4096, /* outputs of each, which repay the search for its start */
};

typedef struct {
    size_t oldest, next, end;
} time_merge;

/* Whether `late` less `early` is at least the window, exactly (lemma "difference of times"). */
EFP_INLINE bool has_left(efp_times times, size_t early, size_t late, bool are_floats) {
    if (!are_floats) {
        const uint64_t *ticks = times.data;
        return ticks[late] - ticks[early] > times.most_ticks;
    }
    const double a = ((const double *)times.data)[early], b = ((const double *)times.data)[late];
    return (int)(b - a >= times.window) & (int)(b - times.window >= a) &
           (int)(a + times.window <= b);
}

EFP_INLINE time_merge start_merge(efp_times times, size_t first, size_t end, bool are_floats) {
    size_t low = 0;
    for (size_t high = first; low < high && first < end;) {
        const size_t middle = low + (high - low) / 2;
        has_left(times, middle, first, are_floats) ? (low = middle + 1) : (high = middle);
    }
    return (time_merge){low, first, end};
}

/* It has no branch, since irregular times would defeat the CPU's guesses. If there is an element
 * after the next, it may look at `two` at once, and then mostly finishes a window. */
EFP_INLINE void merge_step(efp_times times, time_merge *merge, int64_t *lengths, bool two,
                           bool are_floats) {
    const size_t first = has_left(times, merge->oldest, merge->next, are_floats);
    const size_t last =
        two ? first & (size_t)has_left(times, merge->oldest + 1, merge->next, are_floats) : first;
    merge->oldest += two ? first + last : first;
    lengths[merge->next] = (int64_t)(merge->next + 1 - merge->oldest);
    merge->next += 1 - last;
}

EFP_INLINE void merge_times(efp_times times, step_range wanted, int64_t *lengths, bool are_floats) {
    const size_t share = (wanted.end - wanted.first) / MERGES;
    time_merge merges[MERGES];
#pragma GCC unroll 4
    for (size_t m = 0; m < MERGES; m++) {
        const size_t first = wanted.first + m * share;
        merges[m] =
            start_merge(times, first, m + 1 < MERGES ? first + share : wanted.end, are_floats);
    }
    for (size_t steps = share; steps > 1;) {
        for (; steps > 1; steps--) {
#pragma GCC unroll 4
            for (size_t m = 0; m < MERGES; m++)
                merge_step(times, &merges[m], lengths, true, are_floats);
        }
        steps = share;
#pragma GCC unroll 4
        for (size_t m = 0; m < MERGES; m++) steps = LEAST(steps, merges[m].end - merges[m].next);
    }
#pragma GCC unroll 4
    for (size_t m = 0; m < MERGES; m++) {
        while (merges[m].next < merges[m].end)
            merge_step(times, &merges[m], lengths, false, are_floats);
    }
}

/* Whether the times of a piece are finite and rise from the one before. The loop of integers has no
 * comparison, so that it is vectorized: the sign of a difference is wrong only if it overflows. */
static bool are_valid(efp_times times, step_range piece) {
    const uint64_t *ticks = times.data;
    const double *floats = times.data;
    const size_t first = GREATEST(piece.first, 1);
    uint64_t falls = 0;
    if (times.are_floats) {
        for (size_t i = first; i < piece.end; i++)
            if (!(floats[i] >= floats[i - 1])) return false;
        return isfinite(floats[piece.first]) && isfinite(floats[piece.end - 1]);
    }
    for (size_t i = first; i < piece.end; i++) {
        const uint64_t late = ticks[i], early = ticks[i - 1], step = late - early;
        falls |= step ^ ((late ^ early) & (step ^ late));
    }
    return !(falls >> 63);
}

/* Most blocks have none that is longer, which a vectorized loop finds. */
static size_t longest_of(const int64_t *lengths, step_range piece, size_t longest) {
    enum { BLOCK = 32 };
    for (size_t first = piece.first; first < piece.end; first += BLOCK) {
        const size_t end = LEAST(first + BLOCK, piece.end);
        uint64_t exceeds = 0;
        for (size_t i = first; i < end; i++) exceeds |= (uint64_t)longest - (uint64_t)lengths[i];
        for (size_t i = first; exceeds >> 63 && i < end; i++)
            longest = GREATEST(longest, (size_t)lengths[i]);
    }
    return longest;
}

efp_status efp_window_lengths(const efp_engine *engine, efp_times times, int64_t *lengths,
                              efp_times_found *found) {
    *found = (efp_times_found){1, true};
    const size_t most = MERGES * efp_piece_size(engine, MERGE_RUN, 3);
    const fpu_state saved = fpu_enter();
    efp_status status = EFP_OK;
    for (step_range piece = {0}; piece.end < times.count && !status;) {
        piece = (step_range){piece.end, LEAST(piece.end + most, times.count)};
        times.are_floats ? merge_times(times, piece, lengths, true)
                         : merge_times(times, piece, lengths, false);
        found->longest = longest_of(lengths, piece, found->longest);
        found->are_valid = found->are_valid && are_valid(times, piece);
        status = efp_progress(engine->poll, most);
    }
    fpu_leave(saved);
    return status;
}
