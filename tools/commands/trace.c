// SPDX-License-Identifier: BSD-3-Clause
/* amp trace: its command line. */
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "amp/trace/trace_format.h"
#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/options.h"
#include "lib/units.h"
#include "trace/child.h"
#include "record/recorder.h"

#define MIB (1 << 20)
#define DEFAULT_BUFFER (16ULL * MIB)
#define CGROUP_ROOT "/sys/fs/cgroup"

static const char *const class_names[] = AMP_EVENTS_NAMES;

struct arguments {
	struct recorder_options recorder;
	const char *cgroup;
	bool all, tunes_hottest;
};

static int take_class(void *target, const char *word)
{
	unsigned int *classes = target, named = 0;

	for (size_t i = 0; i < ARRAY_SIZE(class_names); i++)
		if (!strcasecmp(word, class_names[i]) || !strcasecmp(word, "all"))
			named |= BIT(i);
	if (!named)
		return usage_error("no events are called '%s': there are cache, writeback, "
				   "fds, latency and all",
				   word);
	*classes |= named;
	return 0;
}

static int take_context(void *target, const char *word)
{
	struct id_list *ids = target;

	if (!parse_context(word, ARRAY_APPEND(ids->ids, ids->count, ids->capacity)))
		return usage_error("'%s' is not a context: 16 hexadecimal digits", word);
	return 0;
}

static int take_pid(void *target, const char *word)
{
	struct id_list *ids = target;

	if (!parse_count(word, ARRAY_APPEND(ids->ids, ids->count, ids->capacity)))
		return usage_error("'%s' is not a process ID", word);
	return 0;
}

static int take_time(void *target, const char *text)
{
	uint64_t *ns = target;

	if (!parse_seconds(text, ns) || !*ns || *ns > INT64_MAX)
		return usage_error("'%s' is not a time, such as 10s or 500ms", text);
	return 0;
}

static int take_cgroup(void *target, const char *path)
{
	const char **cgroup = target;

	if (*cgroup)
		return usage_error("name one cgroup; those below it are traced too");
	*cgroup = path;
	return 0;
}

static int parse_operands(struct recorder_options *recorder, int count, char **operands)
{
	uint64_t size;

	if (count > 2)
		return usage_error("too many arguments; a command to trace goes after '--'");
	if (!count || !*operands[count - 1] || (count == 1 && parse_count(operands[0], &size)))
		return usage_error("name the trace, as in 'amp trace 16 trace1'");
	recorder->name = operands[count - 1];
	if (recorder->name[strlen(recorder->name) - 1] == '/')
		return usage_error("'%s' is a folder; name the trace in it", recorder->name);
	recorder->buffer_bytes = DEFAULT_BUFFER;
	if (count == 2 &&
	    (!parse_size(operands[0], MIB, &recorder->buffer_bytes) || !recorder->buffer_bytes))
		return usage_error("'%s' is not a buffer size, such as 16 (MiB)", operands[0]);
	return 0;
}

static void fill_defaults(struct arguments *arguments)
{
	struct recorder_options *recorder = &arguments->recorder;

	recorder->hottest.quiet = recorder->quiet;
	recorder->follow_command =
		recorder->command && !arguments->all && !arguments->cgroup && !recorder->pids.count;
	if (recorder->contexts.count || recorder->hottest.wanted)
		recorder->classes |= AMP_EVENTS_LATENCY;
	else if (!recorder->classes && recorder->command)
		recorder->default_classes = AMP_EVENTS_WRITEBACK | AMP_EVENTS_FDS;
	if (!recorder->classes || recorder->classes & AMP_EVENTS_NEED_CACHE)
		recorder->classes |= AMP_EVENTS_CACHE;
}

static int parse_arguments(struct arguments *arguments, int argc, char **argv)
{
	struct recorder_options *recorder = &arguments->recorder;
	const struct option_rule rules[] = {
		{ "all", 'a', .given = &arguments->all },
		{ "context", .take = take_context, .target = &recorder->contexts, .is_list = true },
		{ "duration", 'd', .take = take_time, .target = &recorder->duration_ns },
		{ "events", 'e', .take = take_class, .target = &recorder->classes,
		  .is_list = true },
		{ "cgroup", .take = take_cgroup, .target = &arguments->cgroup },
		{ "pid", 'p', .take = take_pid, .target = &recorder->pids, .is_list = true },
		{ "hottest", .number = &recorder->hottest.wanted, .least = 1,
		  .most = MAX_SELECTED_CONTEXTS,
		  .complaint =
			  "--hottest takes a number from 1 to " DIGITS_OF(MAX_SELECTED_CONTEXTS) },
		{ "sort", .given = &arguments->tunes_hottest, .take = profile_parse_order,
		  .target = &recorder->hottest.order },
		{ "warm-up", .given = &arguments->tunes_hottest, .take = take_time,
		  .target = &recorder->hottest.warm_up_ns },
		{ "quiet", 'q', .given = &recorder->quiet },
		{ 0 },
	};
	int own = child_split_arguments(argc, argv, &recorder->command);

	if (own < 0 || options_read(own, argv, rules, 0))
		return EXIT_USAGE;
	if (arguments->all && (arguments->cgroup || recorder->pids.count))
		return usage_error("--all goes with neither --pid nor --cgroup");
	if (arguments->tunes_hottest && !recorder->hottest.wanted)
		return usage_error("--sort and --warm-up are for --hottest");
	fill_defaults(arguments);
	return parse_operands(recorder, own - optind, argv + optind);
}

static uint64_t cgroup_id(const char *folder)
{
	struct statfs system;
	struct stat status;

	if (statfs(folder, &system) || system.f_type != CGROUP2_SUPER_MAGIC ||
	    stat(folder, &status) || !S_ISDIR(status.st_mode))
		return 0;
	return status.st_ino;
}

/* Takes a cgroup's folder, or its path as /proc/PID/cgroup has it. */
static int find_cgroup(const char *path, uint64_t *id)
{
	char *folder = xasprintf(CGROUP_ROOT "/%s", path);

	*id = *path ? cgroup_id(path) ?: cgroup_id(folder) : 0;
	free(folder);
	return *id ? 0 : failure("there is no cgroup '%s' under " CGROUP_ROOT " (v2)", path);
}

static int run_trace(int argc, char **argv)
{
	struct arguments arguments = { .recorder.hottest.order = BY_ACCESSES };
	int status = parse_arguments(&arguments, argc, argv);

	if (!status && arguments.cgroup)
		status = find_cgroup(arguments.cgroup, &arguments.recorder.cgroup);
	status = status ?: recorder_run(&arguments.recorder);
	free(arguments.recorder.pids.ids);
	free(arguments.recorder.contexts.ids);
	return status;
}

static const struct command trace_command_entry = {
	.name = "trace",
	.summary = "Record file accesses with the call stacks that make them",
	.help = "Usage: amp trace [OPTION...] [MIB] NAME [-- COMMAND [ARGUMENT...]]\n"
		"\n"
		"Traces COMMAND and its descendants, or else the whole machine until a key or a\n"
		"signal. Writes NAME.dat (events), NAME.bt (stacks) and NAME.files (paths). The\n"
		"buffer of MIB in all (16) is drained meanwhile, so a trace may be longer.\n"
		"The exit status is COMMAND's.\n"
		"\n"
		"  -e, --events LIST     of cache, writeback, fds, latency, or all; the default is\n"
		"                        cache, and with COMMAND cache,writeback,fds. The module\n"
		"                        has only cache and latency\n"
		"  -p, --pid LIST        trace these processes and their descendants\n"
		"      --cgroup PATH     trace this cgroup and those below it\n"
		"  -a, --all             trace the whole machine, even with COMMAND\n"
		"      --context LIST    only these contexts, with the latency of each access\n"
		"      --hottest N       count first, as amp top does, then trace the N busiest so\n"
		"      --sort KEY        what busiest means: accesses, or another key of amp top\n"
		"      --warm-up TIME    how long to count (10,000 accesses or 2s)\n"
		"  -d, --duration TIME   stop after this long, such as 10s\n"
		"  -q, --quiet           report nothing but errors and dropped events\n"
		"\n"
		"With --pid, --cgroup or --all, COMMAND only sets how long the trace lasts.\n"
		"\n"
		"Example:\n"
		"  amp trace 16 trace1 -- grep -r needle src\n",
	.run = run_trace,
};
REGISTER_COMMAND(trace_command_entry);
