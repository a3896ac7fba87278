/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The process that stands between amp and one run of the command. It adopts
 * orphans, so its descendants are exactly the command's: all of them are
 * counted and stopped, and nobody else is.
 */
#ifndef AMP_COLD_SUPERVISOR_H
#define AMP_COLD_SUPERVISOR_H

#include <signal.h>
#include <stdint.h>
#include <stdio.h>

#include "cold/discovery.h"

/* Tells the supervisor that the service is ready. Any other signal that it waits for interrupts. */
#define READY_SIGNAL SIGUSR1

enum run_end {
	RUN_BROKEN, /* the supervisor failed, and has said why */
	RUN_NOT_STARTED, /* likewise; the status is 126 or 127 */
	RUN_EXITED,
	RUN_READY,
	RUN_TIMED_OUT,
	RUN_INTERRUPTED,
};

enum cost { COST_TIME, COST_READ_BYTES, COST_MAJOR_FAULTS, COSTS };

struct run_result {
	enum run_end end;
	int status; /* as a shell gives it; 0 if the command had to be stopped */
	uint64_t cost[COSTS];
	uint64_t stopped; /* processes that were alive at the end */
	enum discovery_method method;
};

struct run_orders {
	char **argv;
	int streams[3]; /* the command's descriptors 0 to 2; -1 inherits */
	sigset_t command_mask;
	sigset_t awaited; /* blocked in the caller: SIGCHLD and the interrupting signals */
	bool is_service; /* then the run lasts while any descendant does */
	uint64_t timeout_ns; /* or 0 */
	enum discovery_method method;
	FILE *found; /* receives the discovered paths, each with its NUL */
};

/* Returns the supervisor, or reports and returns -1. @result lies in shared memory. */
pid_t supervisor_start(const struct run_orders *orders, struct run_result *result);

/* In a new child: takes on the streams and the signal mask. Returns only on failure. */
void execute(const struct run_orders *orders, char **argv);

#endif
