// SPDX-License-Identifier: BSD-3-Clause
#include "trace/signals.h"

#include <fcntl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "lib/command.h"

/* Otherwise a descriptor of ours would stand in for a closed one, and be read for keys. */
static void fill_standard_descriptors(void)
{
	int fd;

	do {
		fd = open("/dev/null", O_RDWR);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

int signals_open(sigset_t *old)
{
	struct sigaction hangup;
	sigset_t read, blocked;
	int fd;

	fill_standard_descriptors();
	sigemptyset(&read);
	sigaddset(&read, SIGINT);
	sigaddset(&read, SIGQUIT);
	sigaddset(&read, SIGTERM);
	sigaddset(&read, SIGCHLD);
	/* A blocked signal arrives even if it is ignored, which would undo nohup. */
	if (sigaction(SIGHUP, NULL, &hangup) || hangup.sa_handler != SIG_IGN)
		sigaddset(&read, SIGHUP);
	blocked = read;
	sigaddset(&blocked, SIGPIPE);
	sigaddset(&blocked, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &blocked, old);

	fd = signalfd(-1, &read, SFD_CLOEXEC | SFD_NONBLOCK);
	return fd < 0 ? failure("cannot watch for signals: %m") : fd;
}
