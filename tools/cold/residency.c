// SPDX-License-Identifier: BSD-3-Clause
/*
 * cachestat() (Linux 6.5) takes time by the pages that are cached, mincore()
 * by the size of the file. But cachestat() looks at the opened file's own cache,
 * which on a stacked file system is empty, while a mapping leads to the real
 * one. So mincore() serves there, and wherever cachestat() fails.
 */
#include "cold/residency.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/kernel_compat.h"

#ifndef SYS_cachestat
#define SYS_cachestat 451
#endif

/* How much of a file is mapped at a time. */
#define WINDOW_PAGES 32768
/* No folio reaches this far past the end of its file. */
#define FAR_PAGES 65536

/* struct cachestat, which older headers lack. */
struct cache_counts {
	uint64_t cached, dirty, writeback, evicted, recently_evicted;
};

/* Joins adjacent runs of pages before the visitor sees them. */
struct run_joiner {
	struct page_range run;
	range_visitor *visit;
	void *data;
};

static void flush_run(const struct run_joiner *joiner)
{
	if (range_pages(joiner->run))
		joiner->visit(joiner->run, joiner->data);
}

static void add_run(struct run_joiner *joiner, uint64_t first, uint64_t end)
{
	if (first != joiner->run.end) {
		flush_run(joiner);
		joiner->run.first = first;
	}
	joiner->run.end = end;
}

/* @range is not empty: to the kernel, a length of 0 means all. */
static bool ask_cachestat(const struct open_file *file, struct page_range range,
			  struct cache_counts *counts)
{
	static bool missing;
	uint64_t bytes[2] = { range.first * page_bytes(), range_pages(range) * page_bytes() };

	if (missing || file->backing == BACKING_STACKED)
		return false;
	if (!syscall(SYS_cachestat, file->fd, bytes, counts, 0))
		return true;
	missing = errno == ENOSYS;
	return false;
}

/* Fills @flags with 0 or 1 for each page. */
static bool ask_mincore(int fd, uint64_t first, size_t pages, unsigned char *flags)
{
	size_t length = pages * page_bytes();
	void *map = mmap(NULL, length, PROT_NONE, MAP_PRIVATE, fd, (off_t)(first * page_bytes()));
	bool answered;

	if (map == MAP_FAILED)
		return false;
	answered = !mincore(map, length, flags);
	munmap(map, length);
	for (size_t i = 0; answered && i < pages; i++)
		flags[i] &= 1;
	return answered;
}

/* To those whom it does not trust, mincore() says that even this page is there. */
static bool denies_impossible_page(const struct open_file *file)
{
	unsigned char flag;

	return ask_mincore(file->fd, open_file_pages(file) + FAR_PAGES, 1, &flag) && !flag;
}

static void add_flagged_runs(struct run_joiner *joiner, uint64_t first, const unsigned char *flags,
			     size_t pages)
{
	const unsigned char *end = flags + pages, *start = memchr(flags, 1, pages);

	while (start) {
		const unsigned char *gap = memchr(start, 0, end - start) ?: end;

		add_run(joiner, first + (start - flags), first + (gap - flags));
		start = memchr(gap, 1, end - gap);
	}
}

static bool scan_with_mincore(const struct open_file *file, struct page_range range,
			      struct run_joiner *joiner)
{
	unsigned char flags[WINDOW_PAGES + 1];

	for (uint64_t first = range.first; first < range.end; first += WINDOW_PAGES) {
		size_t pages = min_t(uint64_t, range.end - first, WINDOW_PAGES);

		/* Any 0 proves the answer true, and the extra page usually has one. */
		if (!ask_mincore(file->fd, first, pages + 1, flags))
			return false;
		if (first == range.first && !memchr(flags, 0, pages + 1) &&
		    !denies_impossible_page(file))
			return false;
		add_flagged_runs(joiner, first, flags, pages);
	}
	return true;
}

/* Halves the step where pages are mixed and doubles it where they are all alike. */
static bool scan_with_cachestat(const struct open_file *file, struct page_range *rest,
				struct run_joiner *joiner)
{
	uint64_t step = range_pages(*rest);

	while (range_pages(*rest)) {
		struct page_range part = { rest->first, min(rest->first + step, rest->end) };
		struct cache_counts counts;

		if (!ask_cachestat(file, part, &counts))
			return false;
		if (counts.cached && counts.cached < range_pages(part)) {
			step = range_pages(part) / 2;
			continue;
		}
		if (counts.cached)
			add_run(joiner, part.first, part.end);
		rest->first = part.end;
		step *= 2;
	}
	return true;
}

bool residency_ranges(const struct open_file *file, struct page_range range, range_visitor *visit,
		      void *data)
{
	struct run_joiner joiner = { .visit = visit, .data = data };
	bool known;

	range = open_file_clip(file, range);
	if (!range_pages(range) || file->backing == BACKING_NONE)
		return true;
	known = file->fd >= 0 && (scan_with_cachestat(file, &range, &joiner) ||
				  scan_with_mincore(file, range, &joiner));
	flush_run(&joiner);
	return known;
}

static void count_run(struct page_range run, void *total)
{
	*(uint64_t *)total += range_pages(run);
}

struct residency residency_count(const struct open_file *file, struct page_range range)
{
	uint64_t resident = 0;
	struct run_joiner joiner = { .visit = count_run, .data = &resident };
	struct cache_counts counts = { 0 };

	range = open_file_clip(file, range);
	if (!range_pages(range) || file->backing == BACKING_NONE ||
	    ask_cachestat(file, range, &counts))
		return (struct residency){ .known = true,
					   .dirty_known = true,
					   .resident = counts.cached,
					   .dirty = counts.dirty,
					   .writeback = counts.writeback };
	if (file->fd < 0 || !scan_with_mincore(file, range, &joiner))
		return (struct residency){ .known = false };
	flush_run(&joiner);
	return (struct residency){ .known = true, .dirty_known = !resident, .resident = resident };
}
