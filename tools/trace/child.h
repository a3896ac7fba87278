/* SPDX-License-Identifier: BSD-3-Clause */
/* The command that amp trace runs. */
#ifndef AMP_TRACE_CHILD_H
#define AMP_TRACE_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/* As in a shell. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL_BASE 128

struct child {
	pid_t pid; /* 0 before it exists, and once it has ended */
	int exit_status;
};

/*
 * Makes a process that is stopped just before it runs @argv, so that a trace
 * holds next to nothing of ours. It has none of our descriptors in @own, which
 * ends with -1, and the signal mask @mask. Returns 0, or an exit status.
 */
int child_prepare(struct child *child, char **argv, const int *own, const sigset_t *mask);
void child_release(const struct child *child);
/* Returns whether it has ended. */
bool child_reap(struct child *child, bool wait);
/* For one that was never released. */
void child_cancel(struct child *child);

#endif
