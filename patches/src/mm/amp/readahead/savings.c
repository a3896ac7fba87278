// SPDX-License-Identifier: GPL-2.0
/*
 * The engine's model of stock has no readahead, so what narrow windows save is reckoned
 * here, for the status alone. Linux is taken to miss as often as we do, and to read at each
 * miss what it last did for this context. When observing, its waste is there to be counted.
 */
#include <linux/math64.h>

#include "../compat.h"
#include "../readahead.h"
#include "savings.h"

/* The mean follows half to all of so many misses. */
#define REMEMBERED_MISSES	32
#define PROBED_PAGES		((unsigned int)AMP_NR_SIDES * AMP_PROBE_REACH)

/* A record may take several misses, which count as one, the @first. */
void amp_savings_stock_missed(struct amp_reader *reader, struct amp_span wanted, bool first)
{
	struct amp_stock_reads *stock = &reader->stock;

	lockdep_assert_held(&reader->lock);

	if (first && stock->misses == REMEMBERED_MISSES) {
		stock->misses /= 2;
		stock->pages /= 2;
		stock->requests /= 2;
	}
	stock->misses += first;
	stock->pages += amp_span_pages(wanted);
	stock->requests++;
}

/* Adds what the miss for @wanted has not counted. */
void amp_savings_stock_read(struct amp_reader *reader, struct amp_span pages,
			    struct amp_span wanted)
{
	struct amp_span both = { max(pages.start, wanted.start), min(pages.end, wanted.end) };

	lockdep_assert_held(&reader->lock);

	reader->stock.pages += amp_span_pages(pages);
	if (both.start < both.end)
		reader->stock.pages -= amp_span_pages(both);
	else
		reader->stock.requests++;
}

static s64 parts_per_miss(const struct amp_stock_reads *stock, u32 count)
{
	return div_u64((u64)count * AMP_REQUEST_PARTS, stock->misses);
}

/*
 * The mean is mostly from while the cache was filling. Once over half of a miss's
 * neighbours are cached, Linux would skip ever more of its window.
 */
static s64 stock_page_parts(const struct amp_stock_reads *stock)
{
	s64 parts = parts_per_miss(stock, stock->pages);
	unsigned int absent = PROBED_PAGES - stock->cached;

	return div_s64(parts * min(2 * absent, PROBED_PAGES), PROBED_PAGES);
}

/* A window that is larger than Linux's costs no pages: Linux would go on to read them. */
void amp_savings_narrowed(struct amp_reader *reader, struct amp_span window, bool first)
{
	const struct amp_stock_reads *stock = &reader->stock;
	struct amp_read_parts *saved = &reader->saved;
	s64 own = amp_span_pages(window) * AMP_REQUEST_PARTS;

	lockdep_assert_held(&reader->lock);

	if (!stock->misses)
		return;
	if (first) {
		saved->pages += max(stock_page_parts(stock), own) - own;
		saved->requests += parts_per_miss(stock, stock->requests);
	}
	saved->requests -= AMP_REQUEST_PARTS;
}

/* Counts a narrowed miss in a mapping. Returns true if Linux would by now read single pages. */
bool amp_savings_stock_gave_up(struct amp_trail *trail, struct file *file)
{
	if (trail->narrowed_faults < U8_MAX)
		trail->narrowed_faults++;
	return READ_ONCE(file->f_ra.mmap_miss) + trail->narrowed_faults > AMP_READAROUND_MISSES;
}

/* Where Linux would make a request for each page. */
void amp_savings_gathered(struct amp_reader *reader, struct amp_span window)
{
	lockdep_assert_held(&reader->lock);

	reader->saved.requests += (amp_span_pages(window) - 1) * AMP_REQUEST_PARTS;
}

/* When observing. What Linux reads before a context is known to waste, it would read anyway. */
void amp_savings_observed_read(struct amp_reader *reader, struct amp_span pages)
{
	struct amp_stock_reads *stock = &reader->stock;

	lockdep_assert_held(&reader->lock);

	if (reader->habit.wasteful)
		stock->avoidable = min_t(u64, stock->avoidable + amp_span_pages(pages), U32_MAX);
}

void amp_savings_predict(struct amp_reader *reader, unsigned long wasted_pages)
{
	u32 avoided = min_t(u64, wasted_pages, reader->stock.avoidable);

	lockdep_assert_held(&reader->lock);

	reader->stock.avoidable -= avoided;
	reader->saved.pages += (s64)avoided * AMP_REQUEST_PARTS;
}

/* A @record or a @cgroup of 0 stands for all. */
struct amp_read_parts amp_readahead_saved(const struct amp_state *state, u32 record, u64 cgroup)
{
	const struct amp_readahead *tables = state->readahead;
	struct amp_read_parts sum = {};

	if (!record && !cgroup) {
		sum.pages = atomic64_read(&tables->retired_saved_pages);
		sum.requests = atomic64_read(&tables->retired_saved_requests);
	}
	for (unsigned int slot = 0; slot <= tables->reader_mask; slot++) {
		struct amp_reader *reader = &tables->readers[slot];

		/* A slot that is changing hands has next to nothing to count. */
		if (data_race((record && reader->key != record) ||
			      (cgroup && reader->cgroup != cgroup)))
			continue;
		spin_lock(&reader->lock);
		sum.pages += reader->saved.pages;
		sum.requests += reader->saved.requests;
		spin_unlock(&reader->lock);
	}
	return sum;
}
