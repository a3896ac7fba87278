// SPDX-License-Identifier: BSD-3-Clause
#include "cold/supervisor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cold/processes.h"
#include "lib/clock.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/shell_status.h"
#include "trace/kernel.h"

/* From SIGTERM to SIGKILL, and from then until a process counts as unkillable. */
#define GRACE_NS (5 * NS_PER_S)
#define KILL_ROUND_NS (20 * NS_PER_MS)
#define RUSAGE_BLOCK_BYTES 512

struct supervisor {
	const struct run_orders *orders;
	struct run_result *result;
	struct discovery *discovery; /* or NULL */
	bool discovery_failed;
	int signals;
	pid_t command; /* 0 once it has ended */
	uint64_t start_ns;
};

struct census {
	uint64_t processes, read_bytes, major_faults;
	bool incomplete;
};

void execute(const struct run_orders *orders, char **argv)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (orders->streams[fd] >= 0 && dup2(orders->streams[fd], fd) < 0)
			return;
	sigprocmask(SIG_SETMASK, &orders->command_mask, NULL);
	execvp(argv[0], argv);
}

static void __attribute__((noreturn)) become_command(const struct supervisor *supervisor, int gate)
{
	const struct run_orders *orders = supervisor->orders;
	int own_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), error;
	char go;

	if (read(gate, &go, 1) != 1)
		_exit(EXIT_FAILED);
	execute(orders, orders->argv);
	error = errno;
	dup2(own_stderr, STDERR_FILENO);
	failure("cannot run %s: %s", orders->argv[0], strerror(error));
	supervisor->result->end = RUN_NOT_STARTED;
	_exit(shell_status_of_exec_error(error));
}

/* The child waits at a gate until discovery follows it and the clock runs. */
static int start_command(struct supervisor *supervisor)
{
	struct discovery *discovery = supervisor->discovery;
	int gate[2], result = 0;

	if (pipe2(gate, O_CLOEXEC) || (supervisor->command = fork()) < 0)
		return failure("cannot start a process: %s", strerror(errno));
	if (!supervisor->command) {
		close(gate[1]);
		become_command(supervisor, gate[0]);
	}
	if (discovery && discovery->follow)
		result = discovery->follow(discovery, supervisor->command);
	supervisor->start_ns = monotonic_ns();
	if (!result && write(gate[1], "", 1) != 1)
		result = failure("cannot start a process: %s", strerror(errno));
	close(gate[0]);
	close(gate[1]);
	return result;
}

/* Returns whether any descendant is left. */
static bool reap(struct supervisor *supervisor)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
		if (pid != supervisor->command)
			continue;
		supervisor->result->status = shell_status(status);
		supervisor->command = 0;
	}
	return !pid;
}

/* Keeps discovery going meanwhile. Returns 0 at @deadline_ns, which may be NEVER. */
static int next_signal(struct supervisor *supervisor, uint64_t deadline_ns)
{
	struct discovery *discovery = supervisor->discovery;
	struct signalfd_siginfo signal;

	while (read(supervisor->signals, &signal, sizeof(signal)) < 0) {
		bool collecting = discovery && !supervisor->discovery_failed;
		struct pollfd sources[] = { { supervisor->signals, POLLIN, 0 },
					    { collecting ? discovery->fd : -1, POLLIN, 0 } };
		struct timespec rest = time_until(deadline_ns);

		if (monotonic_ns() >= deadline_ns)
			return 0;
		ppoll(sources, ARRAY_SIZE(sources), &rest, NULL);
		if (collecting && sources[1].revents && discovery->collect(discovery))
			supervisor->discovery_failed = true;
	}
	return (int)signal.ssi_signo;
}

static enum run_end await_end(struct supervisor *supervisor)
{
	const struct run_orders *orders = supervisor->orders;
	uint64_t deadline_ns =
		orders->timeout_ns ? time_after(supervisor->start_ns, orders->timeout_ns) : NEVER;
	int signal;

	while ((signal = next_signal(supervisor, deadline_ns)) == SIGCHLD) {
		bool any_left = reap(supervisor);

		if (supervisor->result->end == RUN_NOT_STARTED && !supervisor->command)
			return RUN_NOT_STARTED;
		if (!any_left || (!supervisor->command && !orders->is_service))
			return RUN_EXITED;
	}
	if (!signal)
		return RUN_TIMED_OUT;
	return signal == READY_SIGNAL ? RUN_READY : RUN_INTERRUPTED;
}

static void count_descendant(pid_t pid, void *data)
{
	struct census *census = data;
	struct process_status status;
	uint64_t bytes;

	if (!process_descends_from(pid, getpid()))
		return;
	census->processes++;
	if (process_read_status(pid, &status) && process_read_disk_bytes(pid, &bytes)) {
		census->major_faults += status.major_faults;
		census->read_bytes += bytes;
	} else {
		census->incomplete = true;
	}
}

static void signal_descendant(pid_t pid, void *signal)
{
	if (!process_descends_from(pid, getpid()))
		return;
	kill(pid, *(int *)signal);
	kill(pid, SIGCONT);
}

/* Returns whether all have ended by then. */
static bool signal_and_wait(struct supervisor *supervisor, int signal, uint64_t patience_ns)
{
	uint64_t deadline_ns = monotonic_ns() + patience_ns;

	for_each_process(signal_descendant, &signal);
	while (reap(supervisor))
		if (!next_signal(supervisor, deadline_ns))
			return false;
	return true;
}

static int stop_descendants(struct supervisor *supervisor)
{
	if (signal_and_wait(supervisor, SIGTERM, GRACE_NS))
		return 0;
	/* A process may fork just before it is hit. */
	for (uint64_t waited = 0; waited < GRACE_NS; waited += KILL_ROUND_NS)
		if (signal_and_wait(supervisor, SIGKILL, KILL_ROUND_NS))
			return 0;
	return failure("a process of %s cannot be stopped", supervisor->orders->argv[0]);
}

static void take_reaped_costs(uint64_t *cost)
{
	struct rusage usage;

	getrusage(RUSAGE_CHILDREN, &usage);
	cost[COST_READ_BYTES] = (uint64_t)usage.ru_inblock * RUSAGE_BLOCK_BYTES;
	cost[COST_MAJOR_FAULTS] = usage.ru_majflt;
}

/* What a service reads while it shuts down is left out, unless /proc hides one of its processes. */
static int measure_and_stop(struct supervisor *supervisor)
{
	struct run_result *result = supervisor->result;
	bool any_left = reap(supervisor);
	int status = result->status, stopped;
	struct census alive = { 0 };

	take_reaped_costs(result->cost);
	if (!any_left)
		return 0;
	for_each_process(count_descendant, &alive);
	result->stopped = alive.processes;
	result->cost[COST_READ_BYTES] += alive.read_bytes;
	result->cost[COST_MAJOR_FAULTS] += alive.major_faults;

	stopped = stop_descendants(supervisor);
	result->status = status;
	if (alive.incomplete)
		take_reaped_costs(result->cost);
	return stopped;
}

static int start_discovery(struct supervisor *supervisor)
{
	enum discovery_method method = supervisor->orders->method;

	if (method == DISCOVERY_NONE)
		return 0;
	if (method == DISCOVERY_TRACER || (method == DISCOVERY_ANY && tracectl_is_free()))
		supervisor->discovery = tracer_discovery();
	else
		supervisor->discovery = fanotify_discovery();
	return supervisor->discovery ? 0 : -1;
}

static int hand_over_files(struct supervisor *supervisor)
{
	struct discovery *discovery = supervisor->discovery;
	FILE *found = supervisor->orders->found;

	if (!discovery)
		return 0;
	if (supervisor->discovery_failed || discovery->finish(discovery))
		return -1;
	supervisor->result->method = discovery->method;
	for (size_t i = 0; i < discovery->files.count; i++)
		fwrite(discovery->files.files[i]->path, strlen(discovery->files.files[i]->path) + 1,
		       1, found);
	if (fflush(found) || ferror(found))
		return failure("cannot keep the list of files: %s", strerror(errno));
	return 0;
}

static enum run_end supervise(struct supervisor *supervisor, const sigset_t *awaited, pid_t parent)
{
	enum run_end end;

	/* Even if amp is killed outright, no service stays behind. */
	supervisor->signals = signalfd(-1, awaited, SFD_NONBLOCK | SFD_CLOEXEC);
	if (supervisor->signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) ||
	    prctl(PR_SET_PDEATHSIG, SIGTERM)) {
		failure("cannot supervise a process: %s", strerror(errno));
		return RUN_BROKEN;
	}
	if (getppid() != parent || start_discovery(supervisor) || start_command(supervisor))
		return RUN_BROKEN;
	end = await_end(supervisor);
	supervisor->result->cost[COST_TIME] = monotonic_ns() - supervisor->start_ns;
	return measure_and_stop(supervisor) || hand_over_files(supervisor) ? RUN_BROKEN : end;
}

pid_t supervisor_start(const struct run_orders *orders, struct run_result *result)
{
	struct supervisor supervisor = { .orders = orders, .result = result };
	sigset_t awaited = orders->awaited, previous;
	pid_t parent = getpid(), pid;

	*result = (struct run_result){ .end = RUN_BROKEN };
	sigaddset(&awaited, READY_SIGNAL);
	sigaddset(&awaited, SIGTERM);
	sigprocmask(SIG_BLOCK, &awaited, &previous);
	pid = fork();
	if (!pid) {
		result->end = supervise(&supervisor, &awaited, parent);
		_exit(EXIT_OK);
	}
	sigprocmask(SIG_SETMASK, &previous, NULL);
	return pid < 0 ? failure("cannot start a process: %s", strerror(errno)) : pid;
}
