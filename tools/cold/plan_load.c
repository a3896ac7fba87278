// SPDX-License-Identifier: BSD-3-Clause
/*
 * One cursor runs ahead and asks for pages, which keeps the disk's queue full.
 * A second follows and waits for them. Neither sets off the kernel's readahead,
 * so no other page comes in.
 */
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "cold/plan.h"
#include "cold/residency.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/sort.h"

#define LEAD_PAGES 8192
/* The kernel silently cuts a request to the device's limit, which is this by default or more. */
#define REQUEST_BYTES (128 << 10)

/* Keeps the file of the last piece open. */
struct cursor {
	struct plan *plan;
	struct open_file file;
	size_t index;
};

static void fail(struct plan *plan, size_t index, const char *cause)
{
	warning("%s: %s", plan->files[index].path, cause);
	plan->files[index].failed = true;
	plan->failed_files++;
}

/* Returns NULL for a file that has failed, or is gone by now. */
static const struct open_file *move_to(struct cursor *cursor, const struct plan_piece *piece)
{
	const struct planned_file *planned = &cursor->plan->files[piece->file];
	int result;

	if (planned->failed)
		return NULL;
	if (cursor->file.fd >= 0 && cursor->index == piece->file)
		return &cursor->file;
	open_file_close(&cursor->file);
	cursor->index = piece->file;
	result = open_file_or_device(&cursor->file, planned->path);
	if (result == -ENOENT || result == NOT_REGULAR)
		return NULL;
	if (result || cursor->file.fd < 0) {
		fail(cursor->plan, piece->file, strerror(result ? -result : EACCES));
		return NULL;
	}
	/* Only the owner may spare the access time. */
	fcntl(cursor->file.fd, F_SETFL, O_NOATIME);
	posix_fadvise(cursor->file.fd, 0, 0, POSIX_FADV_RANDOM);
	return &cursor->file;
}

static void request(struct cursor *cursor, const struct plan_piece *piece)
{
	const struct open_file *file = move_to(cursor, piece);
	off_t end = (off_t)(piece->pages.end * page_bytes());

	for (off_t at = (off_t)(piece->pages.first * page_bytes()); file && at < end;
	     at += REQUEST_BYTES)
		posix_fadvise(file->fd, at, min_t(off_t, end - at, REQUEST_BYTES),
			      POSIX_FADV_WILLNEED);
}

/* Sending to /dev/null copies nothing, but not every file system can. */
static ssize_t consume(int fd, int sink, off_t offset, size_t size)
{
	static char buffer[REQUEST_BYTES];
	off_t position = offset;
	ssize_t sent = sendfile(sink, fd, &position, size);

	return sent >= 0 ? sent : pread(fd, buffer, min(size, sizeof(buffer)), offset);
}

static void await(struct cursor *cursor, const struct plan_piece *piece, int sink)
{
	const struct open_file *file = move_to(cursor, piece);
	off_t at = (off_t)(piece->pages.first * page_bytes());
	off_t end = (off_t)(piece->pages.end * page_bytes());
	ssize_t got = 0;

	if (!file)
		return;
	end = min(end, file->status.st_size);
	while (at < end && (got = consume(file->fd, sink, at, end - at)) > 0)
		at += got;
	if (got < 0)
		fail(cursor->plan, piece->file, strerror(errno));
}

static int in_disk_order(const void *one, const void *other)
{
	const struct plan_piece *a = one, *b = other;

	if (a->device != b->device)
		return COMPARE(a->device, b->device);
	return COMPARE(a->position, b->position) ?: COMPARE(a->pages.first, b->pages.first);
}

void plan_load(struct plan *plan)
{
	struct cursor ahead = { .plan = plan, .file.fd = -1 }, behind = ahead;
	size_t requested = 0;
	uint64_t lead = 0;
	int sink = open("/dev/null", O_WRONLY | O_CLOEXEC);

	SORT(plan->pieces, plan->piece_count, in_disk_order);
	for (size_t i = 0; i < plan->piece_count; i++) {
		for (; requested < plan->piece_count && lead < LEAD_PAGES; requested++) {
			request(&ahead, &plan->pieces[requested]);
			lead += range_pages(plan->pieces[requested].pages);
		}
		await(&behind, &plan->pieces[i], sink);
		lead -= range_pages(plan->pieces[i].pages);
	}
	open_file_close(&ahead.file);
	open_file_close(&behind.file);
	if (sink >= 0)
		close(sink);
}

uint64_t plan_count_missing(struct plan *plan)
{
	struct cursor cursor = { .plan = plan, .file.fd = -1 };
	uint64_t missing = 0;

	for (size_t i = 0; i < plan->piece_count; i++) {
		const struct plan_piece *piece = &plan->pieces[i];
		const struct open_file *file = move_to(&cursor, piece);
		struct residency residency = { .known = true };

		if (file)
			residency = residency_count(file, piece->pages);
		if (residency.known)
			missing += range_pages(piece->pages) - residency.resident;
	}
	open_file_close(&cursor.file);
	return missing;
}
