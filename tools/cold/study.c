// SPDX-License-Identifier: BSD-3-Clause
/* Files are opened anew at each step: a run may replace them, and there may be very many. */
#include "cold/study.h"

#include "cold/residency.h"
#include "lib/alloc.h"
#include "lib/kernel_compat.h"

static void add_file(const struct open_file *file, void *data)
{
	struct study *study = data;

	/* An image that is listed too must still be evicted last, and counted once. */
	for (size_t i = 0; file->is_repeat && i < study->file_count; i++)
		if (study->files[i].status.st_ino == file->status.st_ino &&
		    study->files[i].status.st_dev == file->status.st_dev)
			memmove(&study->files[i], &study->files[i + 1],
				(--study->file_count - i) * sizeof(*study->files));
	*ARRAY_APPEND(study->files, study->file_count, study->file_capacity) =
		(struct studied_file){ .path = file->path,
				       .status = file->status,
				       .is_image = file->is_image };
}

void study_choose_files(struct study *study, const struct file_list *list)
{
	study->walk = (struct walk){ .visit = add_file,
				     .data = study,
				     .expect_stale = study->method != DISCOVERY_NONE };
	walk_list(&study->walk, list);
	walk_images(&study->walk);
}

static int evict_all(struct study *study)
{
	struct evictor evictor = { 0 };
	int result = 0;

	for (size_t i = 0; i < study->file_count && !result; i++) {
		struct studied_file *studied = &study->files[i];
		struct open_file file;

		studied->eviction = (struct eviction){ 0 };
		if (open_file_or_device(&file, studied->path))
			continue;
		studied->status = file.status;
		result = evict_file(&evictor, &file, ALL_PAGES, &studied->eviction);
		open_file_close(&file);
	}
	evictor_free(&evictor);
	return result;
}

static bool has_changed(const struct stat *before, const struct stat *after)
{
	return before->st_ino != after->st_ino || before->st_size != after->st_size ||
	       before->st_mtim.tv_sec != after->st_mtim.tv_sec ||
	       before->st_mtim.tv_nsec != after->st_mtim.tv_nsec;
}

/* Whatever has come back since the eviction was read, unless the run itself made it. */
static void count_loaded_pages(struct studied_file *studied)
{
	struct page_range old_pages = pages_of_bytes(0, studied->status.st_size);
	struct residency now;
	struct open_file file;

	if (open_file_or_device(&file, studied->path))
		return;
	now = residency_count(&file, old_pages);
	studied->written |= has_changed(&studied->status, &file.status);
	if (file.status.st_ino == studied->status.st_ino)
		studied->loaded +=
			now.resident -
			min(now.resident, studied->eviction.survived + now.dirty + now.writeback);
	open_file_close(&file);
}

static int timed_run(struct study *study, enum temperature temperature)
{
	struct run_result **runs = &study->runs[temperature];
	int status = runner_prepare(study->runner);

	if (status)
		return status;
	if (temperature == COLD && evict_all(study))
		return EXIT_COLD_FAILED;
	*runs = xreallocarray(*runs, study->rounds + 1, sizeof(**runs));
	return runner_run(study->runner, DISCOVERY_NONE, NULL, &(*runs)[study->rounds]);
}

int study_round(struct study *study)
{
	int status = timed_run(study, COLD);

	if (status)
		return status;
	for (size_t i = 0; i < study->file_count; i++)
		count_loaded_pages(&study->files[i]);
	if (!study->cold_only)
		status = timed_run(study, WARM);
	study->rounds += !status;
	return status;
}

int study_status(const struct study *study)
{
	for (size_t round = 0; round < study->rounds; round++)
		for (int temperature = COLD; temperature < TEMPERATURES; temperature++)
			if (study->runs[temperature] && study->runs[temperature][round].status)
				return study->runs[temperature][round].status;
	return 0;
}

void study_free(struct study *study)
{
	walk_free(&study->walk);
	free(study->files);
	free(study->runs[COLD]);
	free(study->runs[WARM]);
}
