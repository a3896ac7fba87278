/* SPDX-License-Identifier: BSD-3-Clause */
/* Rounds of an eviction, a cold run and a warm run, and the report on them. */
#ifndef AMP_COLD_STUDY_H
#define AMP_COLD_STUDY_H

#include "cold/eviction.h"
#include "cold/runner.h"
#include "cold/walk.h"

struct studied_file {
	const char *path;
	struct stat status; /* at the last eviction */
	struct eviction eviction; /* the last */
	uint64_t loaded; /* pages that the cold runs brought in, together */
	bool is_image;
	bool written; /* by a cold run, so that not all of those pages were read */
};

enum temperature { COLD, WARM, TEMPERATURES };

struct study {
	struct runner *runner;
	enum discovery_method method; /* that found the files */
	struct studied_file *files;
	size_t file_count, file_capacity;
	struct walk walk; /* that chose them */
	struct run_result *runs[TEMPERATURES];
	size_t rounds;
	bool cold_only;
};

/* Takes each regular file in @list once, then their images. @list must outlive the study. */
void study_choose_files(struct study *study, const struct file_list *list);
/* Returns 0, or the status to exit with after a failure that it has reported. */
int study_round(struct study *study);
/* That of the first timed run that failed, or 0. */
int study_status(const struct study *study);
void study_free(struct study *study);

/* Both sort the files, the costliest first. */
void study_print(struct study *study, size_t top);
void study_print_json(struct study *study);

#endif
