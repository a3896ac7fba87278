/* SPDX-License-Identifier: BSD-3-Clause */
/* The command that amp trace or amp top runs. */
#ifndef AMP_TRACE_CHILD_H
#define AMP_TRACE_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <sys/signalfd.h>
#include <sys/types.h>

struct child {
	pid_t pid; /* 0 before it exists, and once it has ended */
	/* Its own once it has ended; until then, that of the last signal which amp got. */
	int exit_status;
};

/* Finds the @command after "--", if any. Returns how many arguments precede it, or -1. */
int child_split_arguments(int argc, char **argv, char ***command);

/*
 * Makes a process that is stopped just before it runs @argv, so that a trace
 * holds next to nothing of ours. It has none of our descriptors in @own, which
 * ends with -1, and the signal mask @mask. Returns 0, or an exit status.
 */
int child_prepare(struct child *child, char **argv, const int *own, const sigset_t *mask);
void child_release(const struct child *child);
/* Hands on a signal that amp got, unless the terminal sent it to both. */
void child_pass_signal(struct child *child, const struct signalfd_siginfo *info);
/* Returns whether it has ended. */
bool child_reap(struct child *child, bool wait);
/* For one that was never released. */
void child_cancel(struct child *child);

#endif
