/* SPDX-License-Identifier: BSD-3-Clause */
/* The exit status of a program that amp runs, as a shell would give it. */
#ifndef AMP_SHELL_STATUS_H
#define AMP_SHELL_STATUS_H

#include <errno.h>
#include <sys/wait.h>

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL_BASE 128

static inline int shell_status(int wait_status)
{
	return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) :
					EXIT_SIGNAL_BASE + WTERMSIG(wait_status);
}

static inline int shell_status_of_exec_error(int error)
{
	return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

#endif
