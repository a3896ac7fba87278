// SPDX-License-Identifier: BSD-3-Clause
#include "record/recorder.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/command.h"
#include "lib/text.h"
#include "lib/units.h"
#include "trace/child.h"
#include "trace/header.h"
#include "trace/intake.h"
#include "trace/kernel.h"
#include "trace/keyboard.h"
#include "trace/signals.h"
#include "trace/companions.h"

#define READ_SIZE (256 << 10)
#define ROUND_MS 100
/* A tracer that is killed loses at most this much. */
#define FLUSH_NS NS_PER_S
/* How long a command is still traced after a signal that should end it. */
#define GRACE_NS NS_PER_S

struct recorder {
	const struct recorder_options *options;
	int control, signals;
	unsigned int classes;
	struct keyboard keyboard;
	struct child child;
	struct hottest hottest;
	struct merge merge;
	struct intake intake;
	uint64_t deadline_ns, flushed_ns; /* on the clock, and on the trace's time */
	bool signalled, stopping, ended;
	u8 buffer[READ_SIZE];
};

static int send_classes(int control, unsigned int classes)
{
	static const char *const names[] = AMP_EVENTS_NAMES;
	char words[64] = "", *end = words;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (classes & BIT(i))
			end = stpcpy(stpcpy(end, " "), names[i]);
	return tracectl_send(control, "events%s", words);
}

static int start_tracer(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;
	int control = recorder->control;

	if (tracectl_send(control, "size %" PRIu64, options->buffer_bytes) ||
	    send_classes(control, recorder->classes) ||
	    (options->follow_command && tracectl_send(control, "pid %d", recorder->child.pid)) ||
	    (options->cgroup && tracectl_send(control, "cgroup %" PRIu64, options->cgroup)))
		return -1;
	for (size_t i = 0; i < options->pids.count; i++)
		if (tracectl_send(control, "pid %" PRIu64, options->pids.ids[i]))
			return -1;
	if (select_known_contexts(control, options->contexts.ids, options->contexts.count) ||
	    (recorder->hottest.wanted && hottest_begin(&recorder->hottest, control)))
		return -1;
	return tracectl_send(control, "start");
}

/* Reads up to the next mark, or to the end. */
static int drain_round(struct recorder *recorder)
{
	struct merge *merge = &recorder->merge;

	for (uint64_t marks = merge->marks; marks == merge->marks && !recorder->ended;) {
		ssize_t size = read(recorder->control, recorder->buffer, READ_SIZE);

		if (size < 0)
			return failure("cannot read %s: %m", TRACECTL_PATH);
		if (merge_feed(merge, recorder->buffer, size))
			return -1;
		recorder->ended = !size;
	}
	trace_progress(recorder->intake.writer, merge->time_ns, merge->dropped);
	if (merge->time_ns - recorder->flushed_ns < FLUSH_NS)
		return 0;
	recorder->flushed_ns = merge->time_ns;
	return trace_flush(recorder->intake.writer);
}

static void take_signals(struct recorder *recorder)
{
	struct signalfd_siginfo info;

	while (read(recorder->signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD) {
			recorder->stopping |=
				recorder->child.pid && child_reap(&recorder->child, false);
			continue;
		}
		child_pass_signal(&recorder->child, &info);
		recorder->stopping |= !recorder->child.pid || recorder->signalled;
		recorder->deadline_ns =
			min_t(uint64_t, recorder->deadline_ns, monotonic_ns() + GRACE_NS);
		recorder->signalled = true;
	}
}

static void wait_for_news(struct recorder *recorder)
{
	struct pollfd watched[] = {
		{ .fd = recorder->keyboard.fd, .events = POLLIN },
		{ .fd = recorder->signals, .events = POLLIN },
		{ .fd = recorder->control, .events = POLLIN },
	};

	poll(watched, ARRAY_SIZE(watched), ROUND_MS);
	if (watched[0].revents && keyboard_read(&recorder->keyboard) >= 0)
		recorder->stopping = true;
	take_signals(recorder);
	if (monotonic_ns() >= recorder->deadline_ns)
		recorder->stopping = true;
}

static int record_events(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;
	int status = 0;

	if (!options->command && !options->duration_ns)
		keyboard_open(&recorder->keyboard);
	if (!options->command && !options->quiet)
		fprintf(stderr, "amp: tracing; %s stops it\n",
			recorder->keyboard.fd >= 0 ? "any key" : "Ctrl-C");
	if (options->duration_ns)
		recorder->deadline_ns = monotonic_ns() + options->duration_ns;
	/* Or busy threads that share our CPU fill the buffer. The command is forked already. */
	setpriority(PRIO_PROCESS, 0, PRIO_MIN / 2);
	child_release(&recorder->child);

	while (!status && !recorder->ended) {
		wait_for_news(recorder);
		if (recorder->stopping)
			status = tracectl_send(recorder->control, "stop");
		else
			status = hottest_poll(&recorder->hottest, recorder->control);
		status = status ?: drain_round(recorder);
	}
	keyboard_close(&recorder->keyboard);
	return status;
}

static void summarize(const struct recorder *recorder)
{
	uint64_t events = recorder->intake.events, dropped = recorder->merge.dropped;
	char *path = trace_member(recorder->options->name, ".dat");

	if (dropped)
		warning("%s: %" PRIu64 " event%s kept and %" PRIu64
			" dropped; a larger buffer avoids that",
			path, events, plural(events), dropped);
	else if (!recorder->options->quiet)
		warning("%s: %" PRIu64 " event%s in %s, none dropped", path, events, plural(events),
			format_duration(recorder->merge.time_ns).text);
	free(path);
}

/* The command is not ours to end: it runs on after a full disk or the time limit. */
static int wait_for_command(struct recorder *recorder)
{
	struct pollfd signals = { .fd = recorder->signals, .events = POLLIN };

	while (!child_reap(&recorder->child, false) && !recorder->signalled) {
		poll(&signals, 1, -1);
		take_signals(recorder);
	}
	return recorder->child.exit_status;
}

static int record(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;
	int failed, status;

	recorder->classes =
		options->classes | (options->default_classes & ~tracectl_missing_classes());
	/* In this order a second tracer cannot replace the first one's files. */
	if (!start_tracer(recorder))
		recorder->intake.writer = trace_create(options->name, recorder->classes);
	if (!recorder->intake.writer) {
		child_cancel(&recorder->child);
		return EXIT_FAILED;
	}
	failed = record_events(recorder);
	close(recorder->control);
	/* The search takes time, in which no event should be at risk. */
	if (!trace_flush(recorder->intake.writer))
		intake_follow_renames(&recorder->intake);
	failed |= trace_finish(recorder->intake.writer);
	if (!failed) {
		/* Only now, since it takes time and fills the cache that was being watched. */
		failed = companions_add_symbols(options->name);
		summarize(recorder);
	}
	if (!failed && recorder->hottest.wanted && !recorder->hottest.picked)
		failed = failure("the trace ended before the hottest contexts were known; "
				 "give it longer, or a shorter --warm-up");
	status = wait_for_command(recorder);
	return failed ? EXIT_FAILED : status;
}

int recorder_run(const struct recorder_options *options)
{
	struct recorder *recorder = xcalloc(1, sizeof(*recorder));
	int status = EXIT_FAILED;
	sigset_t mask;

	recorder->options = options;
	recorder->hottest = options->hottest;
	recorder->keyboard.fd = -1;
	recorder->deadline_ns = NEVER;
	recorder->merge = (struct merge){ .deliver = intake_record, .data = &recorder->intake };
	recorder->signals = signals_open(&mask);
	recorder->control = recorder->signals < 0 ? -1 : tracectl_open();
	if (recorder->control >= 0) {
		const int own[] = { recorder->signals, recorder->control, -1 };

		status = options->command ?
				 child_prepare(&recorder->child, options->command, own, &mask) :
				 EXIT_OK;
		status = status ?: record(recorder);
	}
	hottest_end(&recorder->hottest);
	merge_free(&recorder->merge);
	intake_free(&recorder->intake);
	free(recorder);
	return status;
}
