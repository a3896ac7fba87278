/* SPDX-License-Identifier: GPL-2.0 */
/* What one CPU has lately done in a few files. These are hints, which preemption can spoil. */
#ifndef _MM_AMP_RUNS_H
#define _MM_AMP_RUNS_H

#include <linux/hash.h>
#include <linux/mm.h>

#include "engine/tuning.h"

#define AMP_RUN_BITS	5

/**
 * struct amp_file_run - positions are the mapping's address plus an index
 * @mapping: Which had it last; only compared.
 * @end: Of the pages that were last added side by side, and so are read together.
 * @length: Of those.
 * @visited: The page that was used last.
 * @left: The end of what last was to leave at its first use.
 * @mapped_start: Of what the last fault mapped.
 * @mapped_end: Of the same.
 * @program: The mapping, if that fault was in a program or library.
 * @record: The ID of the code that added the pages before @end, or 0.
 * @was_passing: The last fault was known to be a passing reader's.
 */
struct amp_file_run {
	const struct address_space *mapping;
	unsigned long end;
	unsigned long length;
	unsigned long visited;
	unsigned long left;
	unsigned long mapped_start;
	unsigned long mapped_end;
	const struct address_space *program;
	u32 record;
	bool was_passing;
};

/* In pairs, for if the two files of a copy shared a place, their small calls would seem hits. */
struct amp_runs {
	struct amp_file_run pairs[1 << AMP_RUN_BITS][2];
	bool older[1 << AMP_RUN_BITS];
};

static __always_inline struct amp_file_run *amp_run_of(struct amp_runs *runs,
						       const struct address_space *mapping)
{
	unsigned int place = hash_ptr(mapping, AMP_RUN_BITS);
	struct amp_file_run *pair = runs->pairs[place];
	bool older;

	if (READ_ONCE(pair[0].mapping) == mapping)
		return &pair[0];
	if (READ_ONCE(pair[1].mapping) == mapping)
		return &pair[1];
	older = READ_ONCE(runs->older[place]);
	WRITE_ONCE(runs->older[place], !older);
	WRITE_ONCE(pair[older].mapping, mapping);
	return &pair[older];
}

/* Returns true if the folio comes right after the last. */
static __always_inline bool amp_run_add(struct amp_file_run *run, const struct folio *folio,
					unsigned long nr)
{
	unsigned long start = (unsigned long)folio->mapping + folio->index;
	unsigned long gap = start - READ_ONCE(run->end);

	/* Cached pages in its way split a window, but they would not if they had left too. */
	WRITE_ONCE(run->length, nr + (gap < AMP_REQUEST_PAGES ? READ_ONCE(run->length) + gap : 0));
	WRITE_ONCE(run->end, start + nr);
	return !gap;
}

/*
 * Returns 0 if the run that held @index is forgotten. A stream's run is many requests, of
 * @ra_pages or more, and ends one to two of them ahead of its reader.
 */
static inline unsigned long amp_request_pages(struct amp_runs *runs,
					      const struct address_space *mapping, pgoff_t index,
					      unsigned long ra_pages)
{
	const struct amp_file_run *run = amp_run_of(runs, mapping);
	unsigned long length = READ_ONCE(run->length);
	unsigned long ahead = READ_ONCE(run->end) - 1 - ((unsigned long)mapping + index);

	return ahead < length ? min(length, max3(ra_pages, ahead * 2 / 3, 1UL)) : 0;
}

/* Whether the pages that were last added are a stream's, or the start of a small file. */
static inline bool amp_run_is_stream(struct amp_runs *runs, const struct address_space *mapping)
{
	const struct amp_file_run *run = amp_run_of(runs, mapping);
	unsigned long length = READ_ONCE(run->length);

	return length > 2 * AMP_REQUEST_PAGES ||
	       READ_ONCE(run->end) - length == (unsigned long)mapping;
}

#endif /* _MM_AMP_RUNS_H */
