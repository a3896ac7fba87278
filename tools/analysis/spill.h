/* SPDX-License-Identifier: BSD-3-Clause */
/* What became of the bytes that programs wrote: absorbed in RAM, or sent to disk. */
#ifndef AMP_SPILL_H
#define AMP_SPILL_H

#include "analysis/durations.h"
#include "analysis/paths.h"
#include "analysis/replay.h"

#define SPILL_CAUSES (AMP_WRITEBACK_FLUSH + 1)
#define SPILL_REGIONS 16
#define SPILL_MOMENTS 256

/* A stretch of offsets. */
struct spill_region {
	uint64_t written_bytes, disk_bytes;
};

/* Of a path, a context, or everything. A page's fate counts for its last writer. */
struct spill_account {
	uint64_t context;
	const char *path; /* raw bytes; NULL for a context */
	uint64_t written_bytes, written_ops;
	uint64_t overwritten_bytes, deleted_bytes, absorbed_ops;
	uint64_t pending_bytes; /* still in RAM at the end */
	uint64_t disk_bytes, disk_ops; /* whole pages, and the requests that they need */
	uint64_t disk_bytes_by_cause[SPILL_CAUSES], disk_ops_by_cause[SPILL_CAUSES];
	/* From a page's first write to its writeback. */
	uint64_t delayed_pages, longest_delay_ns;
	double delay_sum_ns;
	/* Region i starts at offset i << @region_shift. */
	struct spill_region *regions;
	unsigned int region_count, region_shift;
};

struct spill_accounts {
	struct spill_account *accounts; /* the most written first */
	size_t count, capacity;
};

/* A stretch of time: the most that was dirty in it, and the totals at its end. */
struct spill_moment {
	uint64_t dirty_bytes, written_bytes, disk_bytes;
};

struct spill {
	struct spill_account total;
	struct spill_accounts files, contexts;
	struct durations delays; /* of pages */
	uint64_t earlier_bytes; /* of the disk's: pages that were not seen to become dirty */
	uint64_t peak_dirty_bytes, peak_ns;
	/* The first writeback for lack of room, and how things stood just before. */
	bool overflowed;
	uint64_t overflow_ns;
	struct spill_moment overflow;
	/* Moment i starts at i * @moment_ns. */
	struct spill_moment moments[SPILL_MOMENTS];
	size_t moment_count;
	uint64_t moment_ns;
	struct replay *replay;
	/* Private. */
	struct path_numbers paths;
};

/* Reads the rest of @trace. Returns NULL after reporting a failure. */
struct spill *spill_analyse(struct trace *trace);
void spill_free(struct spill *spill);

/* The size after @pages in a series from 0 that suits a table or a plot; 0 after the last. */
uint64_t spill_next_size(const struct spill *spill, uint64_t pages);

static inline uint64_t spill_absorbed(const struct spill_account *account)
{
	return account->overwritten_bytes + account->deleted_bytes;
}

#endif
