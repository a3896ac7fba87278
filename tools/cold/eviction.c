// SPDX-License-Identifier: BSD-3-Clause
/*
 * POSIX_FADV_DONTNEED succeeds while it passes over pages that are dirty, under
 * I/O, mapped or on tmpfs, and over large folios that the range cuts. Hence the
 * count before and after. Each further step is taken only if pages are left.
 */
#include "cold/eviction.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "cold/own_libraries.h"
#include "cold/processes.h"
#include "cold/residency.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/text.h"
#include "lib/units.h"

/* The pauses for I/O in flight double up to the first limit. The second is for all files. */
#define LONGEST_PAUSE_MS 128
#define MAX_FUTILE_WAIT_MS 1000

static const struct {
	const char *name, *explanation;
} causes[] = {
	[SURVIVAL_NONE] = { NULL, "" },
	[SURVIVAL_LARGE_FOLIO] = { "large-folio", "a large folio lies across the range's end" },
	[SURVIVAL_MAPPED] = { "mapped", "mapped" },
	[SURVIVAL_MEMORY] = { "tmpfs", "on tmpfs or the like, with no disk behind it" },
	[SURVIVAL_DIRTY] = { "dirty", "being written" },
	[SURVIVAL_BUSY] = { "busy", "in use: being read, or mapped by a process out of sight" },
	[SURVIVAL_UNCHECKED] = { "unchecked", "tried, but only its owner or a writer may check" },
	[SURVIVAL_UNREADABLE] = { "unreadable", "not evicted: no permission to read it" },
};

struct attempt {
	struct evictor *evictor;
	const struct open_file *file;
	struct page_range range;
	off_t offset, length; /* the same, for the kernel */
	struct residency left;
	struct eviction *result;
};

static int drop(struct attempt *attempt)
{
	const struct open_file *file = attempt->file;
	int error = posix_fadvise(file->fd, attempt->offset, attempt->length, POSIX_FADV_DONTNEED);

	if (error)
		return failure("%s: cannot evict: %s", file->path, strerror(error));
	attempt->left = residency_count(file, attempt->range);
	return 0;
}

static int check_sync(const struct attempt *attempt, int result)
{
	/* A file system that cannot sync has nothing to lose. */
	if (!result || errno == EINVAL || errno == EROFS || errno == ENOSYS)
		return 0;
	return failure("%s: cannot write dirty pages: %s", attempt->file->path, strerror(errno));
}

/* Unlike fdatasync(), this costs no journal commit and no flush of the disk's cache. */
static int write_and_drop(struct attempt *attempt)
{
	unsigned int flags =
		SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;
	const struct residency *left = &attempt->left;

	if ((!left->dirty_known || left->dirty || left->writeback) &&
	    check_sync(attempt,
		       sync_file_range(attempt->file->fd, attempt->offset, attempt->length, flags)))
		return -1;
	return drop(attempt);
}

/* This reaches the layers of overlayfs, and pages that a journal or a server holds back. */
static int sync_and_drop(struct attempt *attempt)
{
	return check_sync(attempt, fdatasync(attempt->file->fd)) ?: drop(attempt);
}

/* In pages: what one page table maps. */
static uint64_t largest_folio(void)
{
	return page_bytes() / sizeof(uint64_t);
}

/* Whether one folio may hold both @outside and all of @run. */
static bool shares_folio(const struct open_file *file, struct page_range run, uint64_t outside)
{
	uint64_t largest = largest_folio();

	return run.first / largest == outside / largest &&
	       (run.end - 1) / largest == outside / largest &&
	       residency_count(file, (struct page_range){ outside, outside + 1 }).resident;
}

static bool is_cut_folio(const struct attempt *attempt, struct page_range run)
{
	struct page_range range = attempt->range;

	if (run.first == range.first && run.first &&
	    shares_folio(attempt->file, run, run.first - 1))
		return true;
	return run.end == range.end && shares_folio(attempt->file, run, run.end);
}

static void explain_run(struct page_range run, void *data)
{
	struct attempt *attempt = data;
	struct eviction *result = attempt->result;
	struct page_range head = run, tail = run;
	uint64_t largest = largest_folio();

	if (result->cause == SURVIVAL_MAPPED)
		return;
	result->mapper = mappers_find(&attempt->evictor->mappers, attempt->file, run);
	/* The folios at the two ends of a short range may touch. */
	if (run.first / largest + 1 == (run.end - 1) / largest)
		head.end = tail.first = (run.end - 1) / largest * largest;
	if (result->mapper)
		result->cause = SURVIVAL_MAPPED;
	else if (!is_cut_folio(attempt, head) || !is_cut_folio(attempt, tail))
		result->cause = SURVIVAL_BUSY;
	else if (result->cause == SURVIVAL_NONE)
		result->cause = SURVIVAL_LARGE_FOLIO;
}

static enum survival explain(struct attempt *attempt)
{
	struct eviction *result = attempt->result;

	result->cause = SURVIVAL_NONE;
	if (!attempt->left.resident)
		return SURVIVAL_NONE;
	residency_ranges(attempt->file, attempt->range, explain_run, attempt);
	if (result->cause == SURVIVAL_NONE)
		attempt->left.resident = 0;
	if (result->cause == SURVIVAL_BUSY && (attempt->left.dirty || attempt->left.writeback))
		result->cause = SURVIVAL_DIRTY;
	return result->cause;
}

/* Readahead that a program left behind keeps its pages locked until they arrive. */
static int outwait_io(struct attempt *attempt)
{
	unsigned int *futile = &attempt->evictor->futile_wait_ms;
	unsigned int waited = 0;

	for (unsigned int pause = 1; explain(attempt) >= SURVIVAL_DIRTY; pause *= 2) {
		if (pause > LONGEST_PAUSE_MS || *futile >= MAX_FUTILE_WAIT_MS) {
			*futile += waited;
			break;
		}
		usleep(pause * 1000);
		waited += pause;
		if (write_and_drop(attempt))
			return -1;
	}
	return 0;
}

static int evict_checked(struct attempt *attempt)
{
	if (attempt->file->backing == BACKING_MEMORY) {
		attempt->result->cause = SURVIVAL_MEMORY;
		return 0;
	}
	if (write_and_drop(attempt) || (attempt->left.resident && sync_and_drop(attempt))) {
		attempt->result->cause = SURVIVAL_DIRTY;
		return -1;
	}
	return outwait_io(attempt);
}

static int evict_unchecked(struct attempt *attempt)
{
	const struct open_file *file = attempt->file;

	attempt->result->cause = file->fd < 0 ? SURVIVAL_UNREADABLE : SURVIVAL_UNCHECKED;
	if (file->fd < 0)
		return 0;
	return file->backing == BACKING_STACKED ? sync_and_drop(attempt) : write_and_drop(attempt);
}

int evict_file(struct evictor *evictor, const struct open_file *file, struct page_range range,
	       struct eviction *result)
{
	struct residency before = residency_count(file, range);
	struct attempt attempt = { .evictor = evictor,
				   .file = file,
				   .range = open_file_clip(file, range),
				   .left = before,
				   .result = result };
	struct process_status mapper;
	int status;

	*result = (struct eviction){ 0 };
	release_own_library(&file->status);
	attempt.offset = (off_t)(attempt.range.first * page_bytes());
	/* The length 0 takes in a last folio that reaches past the end of the file. */
	if (attempt.range.end < open_file_pages(file))
		attempt.length = (off_t)(range_pages(attempt.range) * page_bytes());
	if (!before.known)
		return evict_unchecked(&attempt);
	if (!before.resident)
		return 0;

	status = evict_checked(&attempt);
	result->survived = attempt.left.resident;
	result->evicted = before.resident - min(before.resident, result->survived);
	if (result->cause == SURVIVAL_MAPPED && process_read_status(result->mapper, &mapper))
		memcpy(result->mapper_name, mapper.name, sizeof(result->mapper_name));
	return status;
}

void evictor_free(struct evictor *evictor)
{
	mappers_free(&evictor->mappers);
}

void eviction_print(const struct eviction *eviction, const char *path, bool is_image)
{
	text_put(stdout, path, TEXT_TERMINAL);
	fputs(is_image ? IMAGE_MARK : "", stdout);
	if (!eviction_is_checked(eviction))
		printf(": unknown: ");
	else if (!eviction->survived)
		printf(": %s evicted", format_size(eviction->evicted * page_bytes()).text);
	else
		printf(": %s survived: ", format_size(eviction->survived * page_bytes()).text);
	fputs(causes[eviction->cause].explanation, stdout);
	if (eviction->cause == SURVIVAL_MAPPED) {
		printf(" by ");
		text_put(stdout, eviction->mapper_name, TEXT_TERMINAL);
		printf(" (pid %d)", eviction->mapper);
	}
	putchar('\n');
}

void eviction_print_rest(uint64_t survived, uint64_t unknown_files)
{
	if (survived)
		printf("; %s survived", format_size(survived * page_bytes()).text);
	if (unknown_files)
		printf("; %" PRIu64 " file%s unknown", unknown_files, plural(unknown_files));
	puts(".");
}

void eviction_to_json(const struct eviction *eviction, json_object *json)
{
	bool checked = eviction_is_checked(eviction);

	pages_to_json(json, "evicted", eviction->evicted, checked);
	pages_to_json(json, "survived", eviction->survived, checked);
	json_string(json, "cause", causes[eviction->cause].name);
	if (eviction->cause == SURVIVAL_MAPPED) {
		json_int(json, "mapper_pid", eviction->mapper);
		json_string(json, "mapper_command", eviction->mapper_name);
	}
}
