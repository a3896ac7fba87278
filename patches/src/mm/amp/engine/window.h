/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* How much to read at a miss. */
#ifndef _MM_AMP_WINDOW_H
#define _MM_AMP_WINDOW_H

#include "tables.h"

/* Pages of a file, without @end. */
struct amp_span {
	u64 start;
	u64 end;
};

/**
 * struct amp_visit - a miss, and those that followed beside it
 * @file: Its key.
 * @pages: All that was read for them.
 * @record: The ID of the code that missed first, which answers for the rest.
 * @beyond: Pages by which it has outgrown its first window.
 * @calm: Its record's, when it began. A long visit says little if it is a rare one.
 * @sequels: Misses after the first.
 * @is_stream: Its last window had a mark.
 */
struct amp_visit {
	u64 file;
	struct amp_span pages;
	u32 record;
	u32 beyond;
	u32 calm;
	u32 sequels;
	bool is_stream;
};

/* One task's latest visits; a ring. The caller does the locking. */
struct amp_trail {
	struct amp_visit visits[AMP_FEW_SAMPLES];
	u32 next;
};

/**
 * struct amp_miss - a read or fault that needs the disk
 * @file: Its key.
 * @wanted: The first of these pages is not cached.
 * @begun: What its visit is expected to use, if that began with a cached page; or empty.
 * @linux_pages: Linux's largest window.
 * @stock_pages: As much of that as the cache has room for.
 * @io_pages: The device's largest request.
 * @most_pages: The greater of those two.
 * @mapped: It is a fault.
 * @in_program: That is in code, or in the data beside it.
 * @goes_back: The page after @wanted is cached, and the one before is not.
 * @is_given_up: Linux has stopped reading around faults in this file.
 */
struct amp_miss {
	u64 file;
	struct amp_span wanted;
	struct amp_span begun;
	u32 linux_pages;
	u32 stock_pages;
	u32 io_pages;
	u32 most_pages;
	bool mapped;
	bool in_program;
	bool goes_back;
	bool is_given_up;
};

/**
 * struct amp_window - what to read
 * @pages: Empty if Linux is to choose.
 * @is_stream: Linux is to go on from there, ahead of the reader.
 * @is_sequel: The visit's last window was too small.
 */
struct amp_window {
	struct amp_span pages;
	bool is_stream;
	bool is_sequel;
};

/* These need no lock of the engine's. What they learn is a hint, which a race can spoil. */
bool amp_window_is_ours(struct amp_engine *engine, const struct amp_record *record, u64 file);
struct amp_window amp_window_choose(struct amp_engine *engine, struct amp_record *record,
				    struct amp_trail *trail, const struct amp_miss *miss);
bool amp_window_follow(struct amp_record *record,
		       struct amp_trail *trail, const struct amp_miss *ahead, bool is_ours);

static inline u32 amp_reach_pages(const struct amp_habit *habit, enum amp_side side)
{
	return (READ_ONCE(habit->reach[side]) + AMP_REACH_MEMORY / 2) / AMP_REACH_MEMORY;
}

/* The pages that a visit which starts at @index is expected to use. */
static inline struct amp_span amp_visit_around(const struct amp_habit *habit, u64 index)
{
	return (struct amp_span){ index - min_t(u64, index, amp_reach_pages(habit, AMP_BEHIND)),
				  index + 1 + amp_reach_pages(habit, AMP_AHEAD) };
}

static inline bool amp_span_has(struct amp_span span, u64 index)
{
	return index >= span.start && index < span.end;
}

#endif /* _MM_AMP_WINDOW_H */
