// SPDX-License-Identifier: BSD-3-Clause
#include "cold/plan.h"

#include <linux/fiemap.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cold/range_set.h"
#include "cold/residency.h"
#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"

/* The unit of waiting for the disk. */
#define MAX_PIECE_PAGES 1024

/* Remembers the extent that was last asked for, since ranges come in order. */
struct locator {
	const struct open_file *file;
	struct page_range pages;
	uint64_t position; /* of the first of those */
	bool known;
};

static void find_extent(struct locator *locator, uint64_t page)
{
	union {
		struct fiemap map;
		char room[sizeof(struct fiemap) + sizeof(struct fiemap_extent)];
	} request = { .map = { .fm_start = page * page_bytes(),
			       .fm_length = FIEMAP_MAX_OFFSET,
			       .fm_extent_count = 1 } };
	const struct fiemap_extent *extent = request.map.fm_extents;

	locator->pages = ALL_PAGES;
	locator->known = false;
	if (ioctl(locator->file->fd, FS_IOC_FIEMAP, &request) || !request.map.fm_mapped_extents)
		return;
	locator->pages = pages_of_bytes(extent->fe_logical, extent->fe_logical + extent->fe_length);
	locator->pages.end = max(locator->pages.end, page + 1);
	locator->position = extent->fe_physical;
	locator->known = !(extent->fe_flags & FIEMAP_EXTENT_UNKNOWN);
}

static uint64_t position_of(const struct locator *locator, uint64_t page)
{
	if (!locator->known)
		return locator->file->status.st_ino;
	return locator->position + (page - min(page, locator->pages.first)) * page_bytes();
}

static void add_pieces(struct plan *plan, struct locator *locator, struct page_range range)
{
	for (uint64_t first = range.first, end; first < range.end; first = end) {
		if (first >= locator->pages.end)
			find_extent(locator, first);
		end = min(range.end, locator->pages.end);
		end = min(end, first + MAX_PIECE_PAGES);
		*ARRAY_APPEND(plan->pieces, plan->piece_count, plan->piece_capacity) =
			(struct plan_piece){ .file = plan->file_count - 1,
					     .pages = { first, end },
					     .device = device_of(locator->file),
					     .position = position_of(locator, first) };
	}
}

void plan_add_ranges(struct plan *plan, const struct open_file *file,
		     const struct page_range *ranges, size_t count)
{
	struct locator locator = { .file = file };
	bool known = true;

	if (file->fd < 0) {
		warning("%s: %s", file->path, strerror(EACCES));
		plan->failed_files++;
		return;
	}
	if (file->backing == BACKING_NONE)
		return;
	plan->has_device |= S_ISBLK(file->status.st_mode);
	ARRAY_APPEND(plan->files, plan->file_count, plan->file_capacity)->path =
		xstrdup(file->path);
	for (size_t i = 0; i < count; i++) {
		struct page_range range = open_file_clip(file, ranges[i]);
		struct residency residency = residency_count(file, range);

		plan->wanted += range_pages(range);
		plan->doubled += layers_add(&plan->layers, file) ? range_pages(range) : 0;
		plan->cached += residency.resident;
		if (residency.resident < range_pages(range))
			add_pieces(plan, &locator, range);
		known &= residency.known;
	}
	plan->unknown_files += !known;
}

/* The first run of data in @rest; empty if there is none. Without an answer, all is data. */
static struct page_range next_data(const struct open_file *file, struct page_range rest)
{
	off_t start = lseek(file->fd, (off_t)(rest.first * page_bytes()), SEEK_DATA), end;
	struct page_range data;

	if (start < 0)
		return errno == ENXIO ? (struct page_range){ rest.end, rest.end } : rest;
	end = lseek(file->fd, start, SEEK_HOLE);
	if (end <= start)
		return rest;
	data = pages_of_bytes(start, end);
	return (struct page_range){ min(data.first, rest.end), min(data.end, rest.end) };
}

void plan_add_data(struct plan *plan, const struct open_file *file, struct page_range range)
{
	struct page_range rest = open_file_clip(file, range);
	struct range_set found = { 0 };

	while (file->backing != BACKING_NONE && range_pages(rest)) {
		struct page_range data = next_data(file, rest);

		plan->holes += data.first - rest.first;
		range_set_add(&found, data);
		rest.first = data.end;
	}
	plan_add_ranges(plan, file, found.ranges, found.count);
	free(found.ranges);
}

void plan_free(struct plan *plan)
{
	for (size_t i = 0; i < plan->file_count; i++)
		free(plan->files[i].path);
	free(plan->files);
	free(plan->pieces);
	layers_free(&plan->layers);
	*plan = (struct plan){ 0 };
}
