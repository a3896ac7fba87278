/* SPDX-License-Identifier: BSD-3-Clause */
/* Pages to load into the cache, and loading them in the order in which they lie on disk. */
#ifndef AMP_COLD_PLAN_H
#define AMP_COLD_PLAN_H

#include <stddef.h>

#include "cold/layers.h"

/* Pages of one file that follow each other on disk too. */
struct plan_piece {
	size_t file;
	struct page_range pages;
	dev_t device;
	uint64_t position; /* on the device; the inode's number where that is not known */
};

struct planned_file {
	char *path;
	bool failed; /* and reported */
};

/* Starts zeroed. The counts are in pages. */
struct plan {
	struct planned_file *files;
	size_t file_count, file_capacity;
	struct plan_piece *pieces;
	size_t piece_count, piece_capacity;
	uint64_t wanted;
	uint64_t cached; /* of those, beforehand, as far as is known */
	uint64_t holes; /* left out */
	uint64_t unknown_files, failed_files;
	uint64_t doubled; /* of the wanted, those that come through an image's cache */
	struct layers layers;
	bool has_device;
};

/* Adds what @range holds of the file's data: a hole costs no disk read, but would cost memory. */
void plan_add_data(struct plan *plan, const struct open_file *file, struct page_range range);
/* Adds @ranges, which are in order and apart. */
void plan_add_ranges(struct plan *plan, const struct open_file *file,
		     const struct page_range *ranges, size_t count);
/* Adds the pages that the trace's programs read. Returns 0, or reports and returns -1. */
struct walk;
int plan_add_trace(struct plan *plan, const char *path, struct walk *walk);

/* Returns once the pages have arrived. Reports each file that fails. */
void plan_load(struct plan *plan);
/* How many of the pages are known not to be cached. */
uint64_t plan_count_missing(struct plan *plan);
void plan_free(struct plan *plan);

#endif
