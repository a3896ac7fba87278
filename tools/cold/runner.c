// SPDX-License-Identifier: BSD-3-Clause
#include "cold/runner.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/command.h"
#include "lib/descriptor.h"
#include "lib/kernel_compat.h"
#include "lib/shell_status.h"
#include "lib/units.h"

/* The pause between probes is this part of the time so far, within the two limits. */
#define PAUSE_DIVISOR 50
#define SHORTEST_PAUSE_NS (5 * NS_PER_MS)
#define LONGEST_PAUSE_NS (250 * NS_PER_MS)

static const int interrupting_signals[] = { SIGHUP, SIGINT, SIGTERM };

static void choose_signals(struct run_orders *orders)
{
	struct sigaction action;

	/* Children of a process that ignores SIGCHLD leave no status and no figures. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&orders->awaited);
	sigaddset(&orders->awaited, SIGCHLD);
	for (size_t i = 0; i < ARRAY_SIZE(interrupting_signals); i++)
		if (!sigaction(interrupting_signals[i], NULL, &action) &&
		    action.sa_handler != SIG_IGN)
			sigaddset(&orders->awaited, interrupting_signals[i]);
	sigprocmask(SIG_BLOCK, NULL, &orders->command_mask);
}

/* Every run must see the same input, which a pipe cannot give. */
static void choose_streams(struct runner *runner)
{
	int *streams = runner->orders.streams;
	struct stat input;
	bool is_open = !fstat(STDIN_FILENO, &input);

	streams[STDIN_FILENO] = streams[STDOUT_FILENO] = streams[STDERR_FILENO] = -1;
	runner->input_offset = -1;
	if (is_open && S_ISREG(input.st_mode))
		runner->input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
	else if (!is_open || !S_ISCHR(input.st_mode))
		streams[STDIN_FILENO] = runner->null_device;
	if (runner->quiet)
		streams[STDOUT_FILENO] = streams[STDERR_FILENO] = runner->null_device;
	else if (runner->keep_stdout_clean)
		streams[STDOUT_FILENO] = STDERR_FILENO;
}

int runner_open(struct runner *runner)
{
	runner->null_device = open("/dev/null", O_RDWR | O_CLOEXEC);
	runner->shared = mmap(NULL, sizeof(*runner->shared), PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (runner->null_device < 0 || runner->shared == MAP_FAILED) {
		failure("cannot prepare to run %s: %s", runner->argv[0], strerror(errno));
		return EXIT_COLD_FAILED;
	}
	runner->orders.argv = runner->argv;
	runner->orders.timeout_ns = runner->timeout_ns;
	runner->orders.is_service = runner->ready || runner->timeout_ns;
	choose_signals(&runner->orders);
	choose_streams(runner);
	return 0;
}

void runner_close(struct runner *runner)
{
	int waiting = 0;

	if (runner->interruption)
		raise(runner->interruption);
	if (runner->orders.streams[STDIN_FILENO] >= 0 && !ioctl(STDIN_FILENO, FIONREAD, &waiting) &&
	    waiting)
		warning("%s got no input, since a pipe cannot be read twice; redirect from a file",
			runner->argv[0]);
	munmap(runner->shared, sizeof(*runner->shared));
	close(runner->null_device);
}

/* Signals are awaited only while there are children; in between, they end amp at once. */
static void hold_signals(const struct runner *runner)
{
	sigprocmask(SIG_BLOCK, &runner->orders.awaited, NULL);
}

/* Returns @status, or that of an interruption. */
static int release_signals(const struct runner *runner, int status)
{
	sigprocmask(SIG_SETMASK, &runner->orders.command_mask, NULL);
	return runner->interruption ? EXIT_SIGNAL_BASE + runner->interruption : status;
}

/* Returns at the deadline, when a child may have ended, or on an interruption. */
static void await_signal(struct runner *runner, uint64_t deadline_ns)
{
	struct timespec rest = time_until(deadline_ns);
	int signal = sigtimedwait(&runner->orders.awaited, NULL, &rest);

	if (signal > 0 && signal != SIGCHLD)
		runner->interruption = signal;
}

/* Leaves the child to be reaped, so that its number stays ours. */
static bool has_ended(pid_t child)
{
	siginfo_t info = { 0 };

	return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

/* Gives up at the deadline or with @supervisor (if not 0), and returns -1. Else the status. */
static int run_shell(struct runner *runner, const char *line, pid_t supervisor,
		     uint64_t deadline_ns)
{
	char *argv[] = { "/bin/sh", "-c", (char *)line, NULL };
	struct run_orders orders = runner->orders;
	pid_t shell = fork();
	bool is_probe = line == runner->ready, ended;
	int status;

	if (shell < 0)
		return failure("cannot start a process: %s", strerror(errno));
	/* A probe is killed with all its children; --prepare may need the terminal. */
	if (is_probe)
		setpgid(shell, shell);
	if (!shell) {
		orders.streams[STDIN_FILENO] = runner->null_device;
		if (is_probe)
			orders.streams[STDOUT_FILENO] = orders.streams[STDERR_FILENO] =
				runner->null_device;
		execute(&orders, argv);
		_exit(EXIT_NOT_FOUND);
	}
	while (!(ended = has_ended(shell)) && !runner->interruption &&
	       !(supervisor && has_ended(supervisor)) && monotonic_ns() < deadline_ns)
		await_signal(runner, deadline_ns);
	if (!ended)
		kill(is_probe ? -shell : shell, SIGKILL);
	waitpid(shell, &status, 0);
	return ended ? shell_status(status) : -1;
}

static int prepare(struct runner *runner)
{
	int status = runner->prepare ? run_shell(runner, runner->prepare, 0, NEVER) : 0;

	if (status)
		return status < 0 ? -1 : failure("--prepare failed with status %d", status);
	if (!runner->ready)
		return 0;
	/* A probe may well wait for the service, so it gets only a moment here. */
	status = run_shell(runner, runner->ready, 0, monotonic_ns() + 2 * NS_PER_S);
	if (status == EXIT_CANNOT_RUN || status == EXIT_NOT_FOUND)
		return failure("the shell cannot run '%s' (status %d)", runner->ready, status);
	if (!status)
		return failure(
			"'%s' succeeds before %s has started; stop the other instance, or remove what the last run left with --prepare",
			runner->ready, runner->argv[0]);
	return 0;
}

int runner_prepare(struct runner *runner)
{
	hold_signals(runner);
	return release_signals(runner, prepare(runner) ? EXIT_COLD_FAILED : 0);
}

static void probe_until_ready(struct runner *runner, pid_t supervisor)
{
	uint64_t start_ns = monotonic_ns();

	while (!runner->interruption && !has_ended(supervisor)) {
		uint64_t pause_ns, next_ns;

		if (!run_shell(runner, runner->ready, supervisor, NEVER)) {
			kill(supervisor, READY_SIGNAL);
			return;
		}
		pause_ns = max_t(uint64_t, (monotonic_ns() - start_ns) / PAUSE_DIVISOR,
				 SHORTEST_PAUSE_NS);
		next_ns = monotonic_ns() + min_t(uint64_t, pause_ns, LONGEST_PAUSE_NS);
		while (monotonic_ns() < next_ns && !runner->interruption)
			await_signal(runner, next_ns);
	}
}

static int supervised_run(struct runner *runner)
{
	pid_t supervisor = supervisor_start(&runner->orders, runner->shared);
	int status;

	if (supervisor < 0)
		return -1;
	if (runner->ready)
		probe_until_ready(runner, supervisor);
	while (!runner->interruption && !has_ended(supervisor))
		await_signal(runner, NEVER);
	if (runner->interruption)
		kill(supervisor, SIGTERM);
	waitpid(supervisor, &status, 0);
	if (WIFSIGNALED(status))
		return failure("the process that supervised %s was killed: %s", runner->argv[0],
			       strsignal(WTERMSIG(status)));
	return 0;
}

static int judge(const struct runner *runner, const struct run_result *result)
{
	switch (result->end) {
	case RUN_BROKEN:
		return EXIT_COLD_FAILED;
	case RUN_NOT_STARTED:
		return result->status;
	case RUN_INTERRUPTED:
		if (!runner->interruption)
			failure("the run of %s was interrupted", runner->argv[0]);
		return EXIT_COLD_FAILED;
	case RUN_EXITED:
		if (!runner->ready)
			return 0;
		failure("%s ended with status %d before it was ready", runner->argv[0],
			result->status);
		return result->status ?: EXIT_COLD_FAILED;
	case RUN_TIMED_OUT:
		if (!runner->ready)
			return 0;
		failure("%s was not ready after %s (see --timeout)", runner->argv[0],
			format_duration(runner->timeout_ns).text);
		return EXIT_NOT_READY;
	default:
		return 0;
	}
}

static void take_found_files(const struct runner *runner, struct file_list *found)
{
	FILE *paths = runner->orders.found;
	char *path = runner->input_offset < 0 ? NULL : path_of_descriptor(STDIN_FILENO);
	size_t size = 0;

	/* The shell opened this one, before anything was watched. */
	if (path)
		file_list_add(found, path);
	free(path);
	path = NULL;
	rewind(paths);
	while (getdelim(&path, &size, '\0', paths) > 0)
		file_list_add(found, path);
	free(path);
}

int runner_run(struct runner *runner, enum discovery_method method, struct file_list *found,
	       struct run_result *result)
{
	struct run_orders *orders = &runner->orders;
	int status;

	orders->method = method;
	orders->found = NULL;
	if (method != DISCOVERY_NONE) {
		orders->found = fdopen(memfd_create("files", MFD_CLOEXEC), "w+");
		if (!orders->found) {
			failure("cannot keep the list of files: %s", strerror(errno));
			return EXIT_COLD_FAILED;
		}
	}
	if (runner->input_offset >= 0)
		lseek(STDIN_FILENO, runner->input_offset, SEEK_SET);

	hold_signals(runner);
	status = supervised_run(runner) ? EXIT_COLD_FAILED : judge(runner, runner->shared);
	*result = *runner->shared;
	if (orders->found) {
		take_found_files(runner, found);
		fclose(orders->found);
	}
	return release_signals(runner, status);
}
