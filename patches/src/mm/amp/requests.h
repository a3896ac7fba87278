/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How large the request was that brought a page in. Pages that one CPU adds to a file
 * side by side, a run, are read together.
 */
#ifndef _MM_AMP_REQUESTS_H
#define _MM_AMP_REQUESTS_H

#include <linux/hash.h>
#include <linux/mm.h>

#define AMP_RUN_BITS	3

struct amp_added_run {
	unsigned long end;	/* the mapping's address plus the next index */
	unsigned long length;
};

/* One CPU's latest runs. A task that is preempted here spoils one estimate. */
struct amp_runs {
	struct amp_added_run by_mapping[1 << AMP_RUN_BITS];
};

static __always_inline struct amp_added_run *amp_run_of(struct amp_runs *runs,
							const struct address_space *mapping)
{
	return &runs->by_mapping[hash_ptr(mapping, AMP_RUN_BITS)];
}

static __always_inline void amp_runs_add(struct amp_runs *runs, const struct folio *folio,
					 unsigned long nr)
{
	struct amp_added_run *run = amp_run_of(runs, folio->mapping);
	unsigned long start = (unsigned long)folio->mapping + folio->index;

	WRITE_ONCE(run->length, nr + (READ_ONCE(run->end) == start ? READ_ONCE(run->length) : 0));
	WRITE_ONCE(run->end, start + nr);
}

/*
 * Returns 0 if the run that held @index is forgotten. A stream's run is many requests, of
 * @ra_pages or more, and ends one to two of them ahead of its reader.
 */
static inline unsigned long amp_request_pages(struct amp_runs *runs,
					      const struct address_space *mapping, pgoff_t index,
					      unsigned long ra_pages)
{
	const struct amp_added_run *run = amp_run_of(runs, mapping);
	unsigned long length = READ_ONCE(run->length);
	unsigned long ahead = READ_ONCE(run->end) - 1 - ((unsigned long)mapping + index);

	return ahead < length ? min(length, max3(ra_pages, ahead * 2 / 3, 1UL)) : 0;
}

#endif /* _MM_AMP_REQUESTS_H */
