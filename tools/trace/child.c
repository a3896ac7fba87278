// SPDX-License-Identifier: BSD-3-Clause
#include "trace/child.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/shell_status.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

int child_split_arguments(int argc, char **argv, char ***command)
{
	int own = 1;

	while (own < argc && strcmp(argv[own], "--") != 0)
		own++;
	if (own == argc - 1) {
		usage_error("no command follows '--'");
		return -1;
	}
	*command = own < argc ? argv + own + 1 : NULL;
	return own;
}

/* Returns 0 or an error number. */
static int check_program(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return errno;
	if (S_ISDIR(status.st_mode))
		return EISDIR;
	return access(path, X_OK) ? errno : 0;
}

/* Searching beforehand keeps a mistyped command from replacing an older trace. */
static char *find_program(const char *name, int *error)
{
	const char *folder = getenv("PATH") ?: DEFAULT_PATH;

	if (strchr(name, '/')) {
		*error = check_program(name);
		return *error ? NULL : xstrdup(name);
	}
	for (*error = ENOENT;; folder++) {
		int length = (int)strcspn(folder, ":");
		char *path = xasprintf("%.*s/%s", length ?: 1, length ? folder : ".", name);
		int result = check_program(path);

		if (!result)
			return path;
		if (result == EACCES)
			*error = result;
		free(path);
		folder += length;
		if (!*folder)
			return NULL;
	}
}

static int cannot_run(const char *name, int error)
{
	bool searched = error == ENOENT && !strchr(name, '/');

	failure("cannot run %s: %s", name, searched ? "command not found" : strerror(error));
	return shell_status_of_exec_error(error);
}

static void __attribute__((noreturn))
become(const char *program, char **argv, const int *own, const sigset_t *mask)
{
	for (; *own >= 0; own++)
		close(*own);
	/* If amp is killed now, nobody else would wake this process. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	raise(SIGSTOP);
	prctl(PR_SET_PDEATHSIG, 0);
	sigprocmask(SIG_SETMASK, mask, NULL);
	execvp(program, argv);
	_exit(cannot_run(program, errno));
}

int child_prepare(struct child *child, char **argv, const int *own, const sigset_t *mask)
{
	int error, status;
	char *program = find_program(argv[0], &error);
	pid_t pid;

	if (!program)
		return cannot_run(argv[0], error);
	/* If our parent left it ignored, there would be no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	pid = fork();
	if (!pid)
		become(program, argv, own, mask);
	free(program);
	if (pid < 0 || waitpid(pid, &status, WUNTRACED) < 0)
		return cannot_run(argv[0], errno);
	if (!WIFSTOPPED(status))
		return cannot_run(argv[0], EINTR);
	child->pid = pid;
	return 0;
}

void child_release(const struct child *child)
{
	if (child->pid)
		kill(child->pid, SIGCONT);
}

void child_pass_signal(struct child *child, const struct signalfd_siginfo *info)
{
	if (!child->pid)
		return;
	child->exit_status = EXIT_SIGNAL_BASE + (int)info->ssi_signo;
	if (info->ssi_code != SI_KERNEL)
		kill(child->pid, (int)info->ssi_signo);
}

bool child_reap(struct child *child, bool wait)
{
	int status;

	if (child->pid && waitpid(child->pid, &status, wait ? 0 : WNOHANG) == child->pid) {
		child->pid = 0;
		child->exit_status = shell_status(status);
	}
	return !child->pid;
}

void child_cancel(struct child *child)
{
	if (child->pid)
		kill(child->pid, SIGKILL);
	child_reap(child, true);
}
