#include "totals.h"

#include <stdlib.h>

static const efp_rows zero_page;

static size_t page_count(const efp_totals *totals) {
    return (totals->count + PAGE_TOTALS - 1) / PAGE_TOTALS;
}

efp_status efp_create(size_t count, efp_totals **zeros) {
    if (!zeros) return EFP_BAD_ARGUMENT;
    *zeros = count <= PTRDIFF_MAX ? malloc(sizeof(efp_totals)) : NULL;
    if (!*zeros) return EFP_NO_MEMORY;
    **zeros = (efp_totals){.count = count, .lock = PTHREAD_MUTEX_INITIALIZER};
    return EFP_OK;
}

void efp_destroy(efp_totals *totals) {
    if (!totals || totals->sharers-- > 0) return;
    for (int plane = 0; plane < PLANES; plane++) {
        if (!totals->pages[plane]) continue;
        for (size_t t = 0; t < page_count(totals); t++) free(totals->pages[plane][t].digits);
        free(totals->pages[plane]);
    }
    free(totals);
}

size_t efp_count(const efp_totals *totals) { return totals ? totals->count : 0; }

efp_totals *efp_totals_share(efp_totals *totals) {
    totals->sharers++;
    return totals;
}

void efp_totals_replace(efp_totals *totals, efp_totals *fresh) {
    for (int plane = 0; plane < PLANES; plane++) {
        efp_rows *old = totals->pages[plane];
        totals->pages[plane] = fresh->pages[plane];
        fresh->pages[plane] = old;
    }
    efp_destroy(fresh);
}

const efp_rows *efp_totals_page(const efp_totals *totals, int plane, size_t index) {
    return totals->pages[plane] ? &totals->pages[plane][index / PAGE_TOTALS] : &zero_page;
}

const efp_rows *efp_totals_next_page(const efp_totals *totals, int plane, size_t index) {
    size_t next = index + PAGE_TOTALS;
    return next < totals->count ? efp_totals_page(totals, plane, next) : &zero_page;
}

unsigned efp_totals_planes(const efp_totals *totals) {
    unsigned planes = 0;
    for (int plane = 0; plane < PLANES; plane++)
        planes |= (unsigned)(totals->pages[plane] != NULL) << plane;
    return planes;
}

size_t efp_totals_bytes(const efp_totals *totals) {
    size_t bytes = sizeof *totals;
    for (int plane = 0; plane < PLANES; plane++) {
        for (size_t t = 0; totals->pages[plane] && t < page_count(totals); t++) {
            const efp_rows *page = &totals->pages[plane][t];
            bytes +=
                sizeof *page + (size_t)(page->high - page->low) * page->stride * sizeof(double);
        }
    }
    return bytes;
}

efp_status efp_totals_reserve(efp_totals *totals, int plane, size_t index, int low, int high,
                              bool overwrites) {
    const efp_rows old = *efp_totals_page(totals, plane, index);
    if (low == high || (low >= old.low && high <= old.high)) return EFP_OK;
    if (!totals->pages[plane]) totals->pages[plane] = calloc(page_count(totals), sizeof(efp_rows));
    if (!totals->pages[plane]) return EFP_NO_MEMORY;
    if (!efp_rows_empty(&old)) {
        low = LEAST(low, old.low);
        high = GREATEST(high, old.high);
    }
    size_t lanes = efp_page_lanes(index - index % PAGE_TOTALS, totals->count).n;
    efp_rows page = {.stride = totals->count == 1 ? 1 : padded(lanes), .origin = (int16_t)low};
    page.digits = malloc((size_t)(high - low) * page.stride * sizeof(double));
    if (!page.digits) return EFP_NO_MEMORY;
    page.low = (int16_t)low;
    page.high = (int16_t)(overwrites ? high : low);
    efp_rows_cover(&page, low, high);
    if (!overwrites) efp_rows_add(&page, 0, &old, 0, lanes, 1);
    free(old.digits);
    totals->pages[plane][index / PAGE_TOTALS] = page;
    return EFP_OK;
}

void efp_totals_get(const efp_totals *totals, int plane, size_t index, efp_number *number) {
    efp_rows_get(efp_totals_page(totals, plane, index), index % PAGE_TOTALS, number);
}

void efp_totals_overwrite(efp_totals *totals, int plane, size_t index, const efp_number *number) {
    const efp_rows *page = efp_totals_page(totals, plane, index);
    for (int k = page->low; k < page->high; k++) {
        bool used = k >= number->low && k < number->high;
        efp_row(page, k)[index % PAGE_TOTALS] = used ? (double)DIGIT(number, k) : 0;
    }
}

efp_status efp_totals_set(efp_totals *totals, int plane, size_t index, efp_number *number) {
    efp_number_normalize(number);
    if (!efp_number_is_in_range(number)) return EFP_OUT_OF_RANGE;
    efp_status status = efp_totals_reserve(totals, plane, index, number->low, number->high, false);
    if (!status) efp_totals_overwrite(totals, plane, index, number);
    return status;
}

/* How many lanes from number `i` on lie side by side in one page. */
static size_t run_length(efp_lanes lanes, size_t i) {
    size_t start = efp_lane(lanes, i);
    size_t most = LEAST(lanes.n - i, PAGE_TOTALS - start % PAGE_TOTALS);
    if (!lanes.index && lanes.step == 1) return most;
    size_t length = 1;
    while (length < most && efp_lane(lanes, i + length) == start + length) length++;
    return length;
}

void efp_totals_read(const efp_totals *totals, int plane, efp_lanes lanes, int sign,
                     efp_rows *scratch) {
    if (!totals->pages[plane]) return;
    for (size_t i = 0, length = 0; i < lanes.n; i += length) {
        size_t start = efp_lane(lanes, i);
        length = run_length(lanes, i);
        efp_rows_add(scratch, i, efp_totals_page(totals, plane, start), start % PAGE_TOTALS, length,
                     sign);
    }
}

/* Likewise, but a rising step apart. */
static size_t spaced_run_length(efp_lanes lanes, size_t i) {
    if (lanes.index || lanes.step <= 1) return run_length(lanes, i);
    size_t room = PAGE_TOTALS - 1 - efp_lane(lanes, i) % PAGE_TOTALS, step = (size_t)lanes.step;
    return room < step ? 1 : LEAST(lanes.n - i, room / step + 1);
}

/* `from` is NULL for zeros. */
static void copy_digits(double *restrict to, size_t step, const double *restrict from, size_t n) {
    if (step > 1) {
        for (size_t i = 0; i < n; i++) to[i * step] = from ? from[i] : 0;
    } else {
        from ? memcpy(to, from, n * sizeof(double)) : memset(to, 0, n * sizeof(double));
    }
}

/* Each run gets only the rows that it uses, so one outlier widens one page. Without `commit` the
 * room is made and nothing is stored. */
static efp_status store(efp_totals *totals, int plane, efp_lanes lanes, const efp_rows *rows,
                        bool commit) {
    const size_t step = lanes.index ? 1 : (size_t)GREATEST(lanes.step, 1);
    for (size_t i = 0, length = 0; i < lanes.n; i += length) {
        size_t start = efp_lane(lanes, i);
        length = spaced_run_length(lanes, i);
        const efp_rows *page = efp_totals_page(totals, plane, start);
        int low = rows->low;
        int high = rows->high;
        while (low < high && (low < page->low || low >= page->high) &&
               !efp_any_exceeds(efp_row(rows, low) + i, length, 0))
            low++;
        while (low < high && (high <= page->low || high > page->high) &&
               !efp_any_exceeds(efp_row(rows, high - 1) + i, length, 0))
            high--;
        if (low < page->low || high > page->high) {
            efp_status status = efp_totals_reserve(totals, plane, start, low, high,
                                                   commit && length == PAGE_TOTALS);
            if (status) return status;
            page = efp_totals_page(totals, plane, start);
        }
        for (int k = page->low; commit && k < page->high; k++) {
            double *digits = efp_row(page, k) + start % PAGE_TOTALS;
            const double *from = k >= low && k < high ? efp_row(rows, k) + i : NULL;
            length > 1 ? copy_digits(digits, step, from, length)
                       : (void)(*digits = from ? *from : 0);
        }
    }
    return EFP_OK;
}

efp_status efp_totals_write(efp_totals *totals, int plane, efp_lanes lanes, efp_rows *scratch) {
    efp_status status = efp_rows_carry(scratch, lanes.n);
    if (!status) status = store(totals, plane, lanes, scratch, true);
    efp_rows_clear(scratch);
    return status;
}

efp_status efp_totals_assign(efp_totals *totals, efp_lanes to, const efp_totals *values,
                             size_t from, const int source[PLANES], efp_poll *poll) {
    efp_rows scratch;
    efp_status status = efp_rows_create(&scratch, LEAST(to.n, PAGE_TOTALS));
    /* The first pass makes all the room, so the second cannot fail. */
    for (int pass = 0; pass < 2 * PLANES && !status; pass++) {
        int plane = pass % PLANES;
        int origin = source[plane];
        if (origin < 0 || (!values->pages[origin] && !totals->pages[plane])) continue;
        for (size_t i = 0; i < to.n && !status; i += PAGE_TOTALS) {
            efp_lanes part = to;
            part.first += i * (size_t)to.step;
            part.n = LEAST(to.n - i, PAGE_TOTALS);
            efp_rows_clear(&scratch);
            efp_totals_read(values, origin, efp_page_lanes(from + i, from + to.n), 1, &scratch);
            status = store(totals, plane, part, &scratch, pass >= PLANES);
            if (!status) status = efp_progress(poll, part.n);
        }
    }
    efp_rows_destroy(&scratch);
    return status;
}
