/* SPDX-License-Identifier: BSD-3-Clause */
/* Runs one command again and again, under the same conditions each time. */
#ifndef AMP_COLD_RUNNER_H
#define AMP_COLD_RUNNER_H

#include "cold/supervisor.h"

/* As env and timeout have them, to stay clear of the command's own statuses. */
enum { EXIT_NOT_READY = 124, EXIT_COLD_FAILED = 125 };

struct runner {
	char **argv;
	const char *prepare, *ready; /* lines for the shell, or NULL */
	uint64_t timeout_ns; /* or 0 */
	bool quiet, keep_stdout_clean;

	/* Private. */
	struct run_orders orders;
	struct run_result *shared;
	int null_device;
	off_t input_offset; /* -1 unless standard input is a file */
	int interruption; /* a signal */
};

/* Each returns 0 to go on; otherwise it has said why, and returns the status to exit with. */
int runner_open(struct runner *runner);
/* Due before each run, and before the eviction. */
int runner_prepare(struct runner *runner);
/* Adds to @found unless @method is DISCOVERY_NONE. */
int runner_run(struct runner *runner, enum discovery_method method, struct file_list *found,
	       struct run_result *result);
/* Does not return if a signal interrupted a run. */
void runner_close(struct runner *runner);

#endif
