// SPDX-License-Identifier: BSD-3-Clause
/* amp top: the kernel's counters for each context, live or once. */
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/options.h"
#include "lib/units.h"
#include "profile/view.h"
#include "trace/child.h"
#include "trace/keyboard.h"
#include "trace/signals.h"

#define DEFAULT_INTERVAL (2 * NS_PER_S)
#define DEFAULT_LIMIT 20
#define CLEAR_SCREEN "\033[H\033[2J"

struct top {
	struct profile_view view;
	uint64_t interval_ns;
	uint64_t reports; /* 0 for no end */
	bool has_limit, total;
	const char *input, *request;
	char **command;

	bool live;
	int signals;
	struct keyboard keyboard;
	struct child child;
};

enum news { NEWS_TIME_UP, NEWS_SORT, NEWS_QUIT };

static bool take_signals(struct top *top)
{
	struct signalfd_siginfo info;
	bool quit = false;

	while (read(top->signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD) {
			quit |= top->child.pid && child_reap(&top->child, false);
			continue;
		}
		child_pass_signal(&top->child, &info);
		quit = true;
	}
	return quit;
}

static enum news wait_until(struct top *top, uint64_t deadline_ns)
{
	for (uint64_t now; (now = monotonic_ns()) < deadline_ns;) {
		struct pollfd watched[] = {
			{ .fd = top->keyboard.fd, .events = POLLIN },
			{ .fd = top->signals, .events = POLLIN },
		};
		int key;

		poll(watched, ARRAY_SIZE(watched),
		     min_t(uint64_t, (deadline_ns - now) / NS_PER_MS + 1, INT_MAX));
		key = watched[0].revents ? keyboard_read(&top->keyboard) : -1;
		if (take_signals(top) || tolower(key) == 'q')
			return NEWS_QUIT;
		if (tolower(key) == 's')
			return NEWS_SORT;
	}
	return NEWS_TIME_UP;
}

static int show(struct top *top, struct profile *profile)
{
	struct winsize screen;

	if (top->live) {
		if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen) || !screen.ws_col)
			screen = (struct winsize){ .ws_row = 24, .ws_col = 80 };
		top->view.columns = screen.ws_col;
		top->view.rows = screen.ws_row;
		fputs(CLEAR_SCREEN, stdout);
	}
	profile_print(&top->view, profile, stdout);
	return fflush(stdout) ? -1 : 0;
}

/* Returns whether to go on. Meanwhile the last report stays up, and can be sorted. */
static bool pass_interval(struct top *top, struct profile *shown)
{
	uint64_t deadline = top->command ? NEVER : monotonic_ns() + top->interval_ns;
	enum news news;

	while ((news = wait_until(top, deadline)) == NEWS_SORT) {
		top->view.order = (top->view.order + 1) % PROFILE_ORDERS;
		show(top, shown);
	}
	return news == NEWS_TIME_UP;
}

static int report_intervals(struct top *top)
{
	struct profile shown = { 0 };
	int status = profile_read(&shown, PROFILE_PATH, NULL);
	bool go_on = true;

	if (!status && top->live)
		status = show(top, &shown);
	if (!status)
		child_release(&top->child);
	else
		child_cancel(&top->child);

	for (uint64_t done = 0; !status && go_on && (!top->reports || done < top->reports);
	     done++) {
		struct profile next = { 0 };

		go_on = pass_interval(top, &shown);
		if (!go_on && top->live)
			break;
		status = profile_read(&next, PROFILE_PATH, top->total ? NULL : &shown);
		profile_free(&shown);
		shown = next;
		status = status ?: show(top, &shown);
	}
	profile_free(&shown);
	return status;
}

static int watch(struct top *top)
{
	sigset_t mask;
	int hold, status;

	top->signals = signals_open(&mask);
	hold = top->signals < 0 ? -1 : profile_request("hold");
	if (hold < 0)
		return EXIT_FAILED;
	status = top->command ? child_prepare(&top->child, top->command,
					      (int[]){ top->signals, hold, -1 }, &mask) :
				EXIT_OK;
	if (top->live)
		keyboard_open(&top->keyboard);
	status = status ?: report_intervals(top);
	keyboard_close(&top->keyboard);
	close(hold);
	return status ?: top->child.exit_status;
}

static int report_totals(struct top *top)
{
	struct profile profile = { 0 };
	/* An empty request only checks for the file and for privilege. */
	int fd = top->input ? 0 : profile_request("");
	int status = fd < 0 ? -1 : profile_read(&profile, top->input ?: PROFILE_PATH, NULL);

	if (!status && !profile.running)
		status = failure("the profile is off; 'amp top --on' leaves it on");
	status = status ?: show(top, &profile);
	profile_free(&profile);
	return status;
}

static int parse_arguments(struct top *top, int argc, char **argv)
{
	const struct option_rule rules[] = {
		{ "once", '1', .number = &top->reports, .implied = "1" },
		{ "count", 'n', .number = &top->reports, .least = 1,
		  .complaint = "'%s' is not a number of reports" },
		{ "interval", 'd', .number = &top->interval_ns, .parse = parse_seconds, .least = 1,
		  .most = INT64_MAX, .complaint = "'%s' is not a time, such as 5s or 500ms" },
		{ "top", .given = &top->has_limit, .number = &top->view.limit,
		  .complaint = "'%s' is not a number of contexts" },
		{ "sort", 's', .take = profile_parse_order, .target = &top->view.order },
		{ "json", .given = &top->view.json },
		{ "total", .given = &top->total },
		{ "input", .text = &top->input },
		{ "on", .text = &top->request, .implied = "on" },
		{ "off", .text = &top->request, .implied = "off" },
		{ 0 },
	};
	int own = child_split_arguments(argc, argv, &top->command);

	if (own < 0 || options_read(own, argv, rules, 0))
		return EXIT_USAGE;
	if (optind < own)
		return usage_error("unexpected '%s'; a command goes after '--'", argv[optind]);
	if (!!top->request + !!top->input + !!top->command > 1)
		return usage_error("choose one of --on, --off, --input and a command");

	top->live = isatty(STDOUT_FILENO) && !top->view.json && !top->command && !top->input &&
		    top->reports != 1;
	if (!top->live && !top->reports)
		top->reports = 1;
	if (!top->has_limit && !top->live && !top->view.json)
		top->view.limit = DEFAULT_LIMIT;
	return 0;
}

static int run_top(int argc, char **argv)
{
	struct top top = { .interval_ns = DEFAULT_INTERVAL, .keyboard.fd = -1 };
	int status = parse_arguments(&top, argc, argv);

	if (status)
		return status;
	if (top.request)
		return profile_request(top.request) < 0 ? EXIT_FAILED : EXIT_OK;
	if (top.input || (top.total && top.reports == 1 && !top.command))
		status = report_totals(&top);
	else
		status = watch(&top);
	symbols_free(&top.view.symbols);
	return status;
}

static const struct command top_command = {
	.name = "top",
	.summary = "Show which call stacks miss the cache and wait for the disk",
	.help = "Usage: amp top [OPTION...] [-- COMMAND [ARGUMENT...]]\n"
		"\n"
		"Shows each context's accesses, hits, misses, first uses of pages that were read\n"
		"ahead, bytes from disk, time waited, threads, and how many of them wait on\n"
		"average. It is live on a terminal; otherwise it reports one interval, or the\n"
		"time that COMMAND takes. 'amp trace --context ID' then traces a context in full.\n"
		"\n"
		"  -d, --interval TIME  between reports (2s)\n"
		"  -1, --once           one report, even on a terminal\n"
		"  -n, --count N        this many reports\n"
		"  -s, --sort KEY       disk (the default), accesses, hits, misses, readahead,\n"
		"                       wasted, io-wait, lock-wait or threads\n"
		"      --top N          this many contexts (20; 0, and --json, show all)\n"
		"      --json           for scripts\n"
		"      --on, --off      leave the kernel counting after amp has ended, or stop that\n"
		"      --total          count from when it was turned on\n"
		"      --input FILE     show a saved copy of /proc/amp_profile\n"
		"\n"
		"Example:\n"
		"  amp top --once --interval 10s --sort io-wait\n",
	.run = run_top,
};
REGISTER_COMMAND(top_command);
