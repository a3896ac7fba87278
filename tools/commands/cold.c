// SPDX-License-Identifier: BSD-3-Clause
#include <inttypes.h>

#include "cold/list_formats.h"
#include "cold/study.h"
#include "lib/clock.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/options.h"
#include "lib/output.h"
#include "lib/units.h"

#define DEFAULT_TOP 10
#define DEFAULT_READY_TIMEOUT_NS (90 * NS_PER_S)
#define MAX_ROUNDS 100000

struct cold {
	struct runner runner;
	struct study study;
	struct file_list list;
	enum discovery_method method;
	bool has_list, has_timeout, json;
	const char *save_path;
	uint64_t rounds, top;
};

static int take_method(void *method, const char *name)
{
	if (strcmp(name, "tracer") != 0 && strcmp(name, "fanotify") != 0)
		return usage_error("--discover takes 'tracer' or 'fanotify', not '%s'", name);
	*(enum discovery_method *)method =
		strcmp(name, "tracer") ? DISCOVERY_FANOTIFY : DISCOVERY_TRACER;
	return EXIT_OK;
}

static int take_list(void *list, const char *path)
{
	return file_list_read(list, path) ? EXIT_COLD_FAILED : EXIT_OK;
}

static int read_options(struct cold *cold, int argc, char **argv, unsigned int syntax)
{
	const struct option_rule rules[] = {
		{ "runs", 'n', .number = &cold->rounds, .most = MAX_ROUNDS,
		  .complaint = "'%s' is no number of runs up to " DIGITS_OF(MAX_ROUNDS) },
		{ "cold-only", .given = &cold->study.cold_only },
		{ "timeout", 't', .given = &cold->has_timeout, .number = &cold->runner.timeout_ns,
		  .parse = parse_seconds, .complaint = "'%s' is no duration, such as 30 or 500ms" },
		{ "ready", .text = &cold->runner.ready },
		{ "prepare", 'p', .text = &cold->runner.prepare },
		{ "files-from", 'f', .given = &cold->has_list, .take = take_list,
		  .target = &cold->list },
		{ "save", 's', .text = &cold->save_path },
		{ "discover", .take = take_method, .target = &cold->method },
		{ "top", .number = &cold->top, .complaint = "'%s' is no number of files" },
		{ "quiet", 'q', .given = &cold->runner.quiet },
		{ "json", 'J', .given = &cold->json },
		{ 0 },
	};

	return options_read(argc, argv, rules, OPTIONS_FIRST | syntax);
}

static int find_program(int argc, char **argv)
{
	read_options(&(struct cold){ 0 }, argc, argv, OPTIONS_SKIP);
	return optind;
}

static int parse_options(struct cold *cold, int argc, char **argv)
{
	int status = read_options(cold, argc, argv, 0);
	bool saves_to_stdout;

	if (status)
		return status;
	saves_to_stdout = cold->save_path && !strcmp(cold->save_path, "-");
	if (optind == argc)
		return usage_error("name a command to run");
	if (!cold->rounds && !cold->save_path)
		return usage_error("-n 0 only finds the files, so it needs --save");
	if (cold->json && (!cold->rounds || saves_to_stdout))
		return usage_error("--json goes neither with -n 0 nor with --save -");
	if (cold->has_list && cold->method != DISCOVERY_ANY)
		return usage_error("--files-from takes the place of --discover");
	if (cold->runner.ready && !cold->has_timeout)
		cold->runner.timeout_ns = DEFAULT_READY_TIMEOUT_NS;
	cold->runner.argv = argv + optind;
	cold->runner.keep_stdout_clean = cold->json || saves_to_stdout;
	return EXIT_OK;
}

static void announce(const struct cold *cold)
{
	uint64_t warm = cold->study.cold_only ? 0 : cold->rounds;
	uint64_t runs = !cold->has_list + cold->rounds + warm;

	if (runs > 1)
		warning("%s will run %" PRIu64 " times, side effects and all: %s%" PRIu64
			" cold, %" PRIu64 " warm",
			cold->runner.argv[0], runs, cold->has_list ? "" : "1 to find its files, ",
			cold->rounds, warm);
}

static int find_files(struct cold *cold, struct run_result *run)
{
	int status = 0;

	if (!cold->has_list)
		status = runner_prepare(&cold->runner) ?:
				 runner_run(&cold->runner, cold->method, &cold->list, run);
	if (status)
		return status;
	cold->study.method = run->method;
	study_choose_files(&cold->study, &cold->list);
	if (!cold->study.file_count) {
		failure("there is no file to evict: %s",
			cold->list.count ? "every path is gone or no regular file" :
					   "the list is empty");
		return EXIT_COLD_FAILED;
	}
	return 0;
}

/* Opens the list first, so that a bad path costs no run. */
static int find_and_save_files(struct cold *cold, struct run_result *run)
{
	struct file_list chosen = { 0 };
	struct output output;
	int status;

	if (!cold->save_path)
		return find_files(cold, run);
	if (output_open(&output, cold->save_path, OUTPUT_SHARED))
		return EXIT_COLD_FAILED;
	status = find_files(cold, run);
	if (status) {
		output_finish(&output, true);
		return status;
	}
	for (size_t i = 0; i < cold->study.file_count; i++)
		if (!cold->study.files[i].is_image)
			file_list_add(&chosen, cold->study.files[i].path);
	file_list_write(&chosen, output.file);
	file_list_free(&chosen);
	return output_commit(&output) ? EXIT_COLD_FAILED : 0;
}

static void warn_about_runs(const struct cold *cold, const struct run_result *discovery)
{
	const struct run_result *first = &cold->study.runs[COLD][0];
	const char *name = cold->runner.argv[0];
	int status = study_status(&cold->study);

	if (first->end == RUN_EXITED && first->stopped)
		warning("stopped %" PRIu64
			" process%s that %s left behind; for a daemon, use --ready",
			first->stopped, first->stopped == 1 ? "" : "es", name);
	if (status)
		warning("%s ended with status %d", name, status);
	if (!cold->has_list && discovery->status != first->status)
		warning("the runs differ: the first ended with status %d, the cold one with %d (see --prepare)",
			discovery->status, first->status);
}

static int study_command(struct cold *cold)
{
	struct run_result discovery = { .method = DISCOVERY_NONE };
	int status;

	announce(cold);
	status = find_and_save_files(cold, &discovery);
	while (!status && cold->study.rounds < cold->rounds)
		status = study_round(&cold->study);
	if (status || !cold->rounds)
		return status ?: discovery.status;

	warn_about_runs(cold, &discovery);
	if (cold->json)
		study_print_json(&cold->study);
	else
		study_print(&cold->study, cold->top);
	return study_status(&cold->study);
}

static int run_cold(int argc, char **argv)
{
	struct cold cold = { .method = DISCOVERY_ANY, .rounds = 1, .top = DEFAULT_TOP };
	int status = parse_options(&cold, argc, argv) ?: runner_open(&cold.runner);

	if (!status) {
		cold.study.runner = &cold.runner;
		status = study_command(&cold);
		runner_close(&cold.runner);
	}
	study_free(&cold.study);
	file_list_free(&cold.list);
	return status;
}

static const struct command cold_command = {
	.name = "cold",
	.summary = "Measure a command's cold start, evicting only its own files",
	.help = "Usage: amp cold [OPTION...] -- COMMAND [ARGUMENT...]\n"
		"\n"
		"COMMAND RUNS MORE THAN ONCE: to find the files that it and its descendants use\n"
		"(as root), cold after those have been evicted, and warm. Reports the time, disk\n"
		"reads and major faults of both, and exits with COMMAND's status.\n"
		"\n"
		"  -n, --runs N           N cold and N warm runs (1); 0 only saves the list\n"
		"      --cold-only        no warm runs\n"
		"  -t, --timeout TIME     stop each run after TIME: 30, 500ms, 2m\n"
		"      --ready LINE       stop each run once this shell line succeeds; fail if\n"
		"                         it has not by the time-out (90 s)\n"
		"  -p, --prepare LINE     a shell line to run before each run\n"
		"  -s, --save LIST        save the list of files\n"
		"  -f, --files-from LIST  evict these files, which needs no root: a saved list,\n"
		"                         lines, NUL-separated names, strace or opensnoop output\n"
		"      --discover METHOD  tracer or fanotify (the tracer if it is there and free)\n"
		"      --top N            show N files (10)\n"
		"  -q, --quiet            discard COMMAND's output\n"
		"  -J, --json             write JSON; COMMAND's output goes to standard error\n"
		"\n"
		"Example:\n"
		"  amp cold -n 5 --save python.list -- python3 -c 'import json'\n",
	.run = run_cold,
	.find_program = find_program,
};
REGISTER_COMMAND(cold_command);
