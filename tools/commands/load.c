// SPDX-License-Identifier: BSD-3-Clause
/*
 * amp load: hands a policy to the kernel. It runs the kernel's parser first, and
 * then writes the text in one piece, so that nothing bad can follow a closing
 * word that has taken effect.
 */
#include <fcntl.h>
#include <getopt.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/lines.h"
#include "lib/module.h"
#include "lib/stream.h"
#include "lib/text.h"
#include "lib/trace.h"
#include "policy/control.h"
#include "trace/header.h"

struct draft {
	const char *name;
	struct amp_policy_parser parser;
	/* The file's lines, then those that options add, then the closing word. */
	FILE *out;
	char *text;
	size_t size;
	unsigned int file_lines;
	char *added;
};

static int refuse(const struct draft *draft, unsigned int line, const char *cause)
{
	if (line > draft->file_lines)
		return failure("%s: %s", draft->name, cause);
	return failure("%s: line %u: %s", draft->name, line, cause);
}

static int refuse_parsed(const struct draft *draft)
{
	return refuse(draft, draft->parser.refusal.line, draft->parser.refusal.cause);
}

static struct lines *open_policy(const char *path)
{
	struct stream *stream = stream_open(path);
	const void *start;
	ssize_t size = stream ? stream_peek(stream, &start, TRACE_MAGIC_SIZE) : -1;

	if (size > 0 && !trace_has_magic(start, size))
		return lines_from_stream(stream);
	if (size > 0)
		failure("%s is a trace; 'amp policy' makes a policy from it", stream_name(stream));
	else if (!size)
		failure("%s is empty; 'amp load off' turns AMP off", stream_name(stream));
	stream_close(stream);
	return NULL;
}

/* Copies what precedes the closing word. */
static int copy_lines(struct draft *draft, struct lines *lines)
{
	struct amp_policy_parser *parser = &draft->parser;
	size_t length;
	char *line;
	int result;

	while ((result = lines_next(lines, &line, &length)) > 0) {
		line[length++] = '\n';
		if (amp_policy_feed(parser, line, length))
			break;
		if (!parser->complete) {
			fwrite(line, 1, length, draft->out);
			draft->file_lines++;
		}
	}
	if (result < 0)
		return -1;
	if (amp_policy_finish(parser))
		return failure("%s: line %u: %s", draft->name, parser->refusal.line,
			       parser->refusal.cause);
	return 0;
}

/* Returns the closing word, or NULL after a failure. */
static const char *read_source(struct draft *draft, const char *source)
{
	struct lines *lines;
	int result;

	if (!strcasecmp(source, "auto") || !strcasecmp(source, "off"))
		return source;
	lines = open_policy(source);
	result = lines ? copy_lines(draft, lines) : -1;
	lines_close(lines);
	if (result)
		return NULL;
	if (draft->parser.policy.mode == AMP_MODE_POLICY)
		return "end";
	return amp_mode_name(draft->parser.policy.mode);
}

static int compose(struct draft *draft, const char *source)
{
	const char *closing_word;

	draft->name = strcmp(source, "-") != 0 ? source : "standard input";
	draft->out = xmemstream(&draft->text, &draft->size);
	closing_word = read_source(draft, source);
	if (closing_word)
		fprintf(draft->out, "%s%s\n", draft->added, closing_word);
	xmemstream_close(draft->out);
	if (!closing_word)
		return -1;

	memset(&draft->parser, 0, sizeof(draft->parser));
	if (amp_policy_feed(&draft->parser, draft->text, draft->size) ||
	    amp_policy_finish(&draft->parser))
		return refuse_parsed(draft);
	return 0;
}

/* The kernel knows more than its parser: which cgroups have a memory controller, for one. */
static int report_refusal(const struct draft *draft, int error)
{
	struct status status = { 0 };
	unsigned long line;
	char *end;

	if (error == EPERM || error == EINTR)
		return failure("cannot load %s: %s", draft->name, strerror(error));
	if (status_read(&status, NULL))
		return -1;
	if (status.refusal && !strncmp(status.refusal, "line ", strlen("line "))) {
		line = strtoul(status.refusal + strlen("line "), &end, 10);
		refuse(draft, line ? line : UINT_MAX, end + strspn(end, ": "));
	} else {
		failure("the kernel refused %s: %s", draft->name, strerror(error));
	}
	status_free(&status);
	return -1;
}

static int install(const struct draft *draft)
{
	int fd, error;

	if (draft->parser.policy.mode != AMP_MODE_OFF && module_load_for(CONTROL_PATH))
		return -1;
	fd = control_open(O_WRONLY);
	if (fd < 0)
		return -1;
	errno = EIO;
	error = write(fd, draft->text, draft->size) == (ssize_t)draft->size ? 0 : errno;
	close(fd);
	return error ? report_refusal(draft, error) : 0;
}

static void describe(const struct amp_policy *policy)
{
	unsigned int counts[AMP_PATTERN_AUTO + 1] = { 0 };

	for (unsigned int i = 0; i < policy->nr_rules; i++)
		counts[policy->rules[i].pattern]++;
	printf("mode: %s", amp_mode_name(policy->mode));
	if (policy->mode == AMP_MODE_POLICY || policy->nr_rules)
		printf(", %u rule%s (%u loop, %u oneshot), unlisted %s", policy->nr_rules,
		       plural(policy->nr_rules), counts[AMP_PATTERN_LOOP],
		       counts[AMP_PATTERN_ONESHOT], amp_pattern_name(policy->unlisted));
	for (unsigned int i = 0; i < policy->nr_cgroups; i++) {
		fputs(policy->cgroups[i].skip ? ", not in " : ", in ", stdout);
		text_put(stdout, policy->cgroups[i].path, TEXT_TERMINAL);
	}
	puts(policy->observe ? ", observing only" : "");
}

static void add_line(struct draft *draft, const char *keyword, const char *path)
{
	char *longer = path ? xasprintf("%s%s \"%s\"\n", draft->added, keyword, path) :
			      xasprintf("%s%s\n", draft->added, keyword);

	free(draft->added);
	draft->added = longer;
}

static int load(struct draft *draft, int argc, char **argv)
{
	static const struct option options[] = {
		{ "check", no_argument, NULL, 'c' },
		{ "observe", no_argument, NULL, 'o' },
		{ "names", required_argument, NULL, 'n' },
		{ "only-cgroup", required_argument, NULL, 's' },
		{ "skip-cgroup", required_argument, NULL, 's' },
		{ 0 },
	};
	bool check = false;
	int option, index = 0;

	while ((option = getopt_long(argc, argv, ":", options, &index)) != -1) {
		if (option == 'c')
			check = true;
		else if (option == 'o')
			add_line(draft, "observe", NULL);
		else if (option == 'n' && !strcmp(optarg, "stacks"))
			add_line(draft, "names stacks", NULL);
		else if (option == 'n' && !strcmp(optarg, "call-sites"))
			add_line(draft, "names call-sites", NULL);
		else if (option == 'n')
			return usage_error("--names takes 'call-sites' or 'stacks', not '%s'",
					   optarg);
		else if (option != 's')
			return option_error(option, argv, options);
		else if (strpbrk(optarg, "\"\r\n"))
			return usage_error("a cgroup's path may hold no quote or line end");
		else
			add_line(draft, options[index].name, optarg);
	}
	if (argc - optind != 1)
		return usage_error("name one policy file, or 'auto' or 'off'");
	if (compose(draft, argv[optind]) || (!check && install(draft)))
		return EXIT_FAILED;
	describe(&draft->parser.policy);
	return EXIT_OK;
}

static int run_load(int argc, char **argv)
{
	struct draft *draft = xcalloc(1, sizeof(*draft));
	int result;

	draft->added = xstrdup("");
	result = load(draft, argc, argv);
	free(draft->added);
	free(draft->text);
	free(draft);
	return result;
}

static const struct command load_command = {
	.name = "load",
	.summary = "Load a policy, start automatic detection, or turn AMP off",
	.help = "Usage: amp load [OPTION...] FILE|auto|off\n"
		"\n"
		"Starts the policy in FILE ('-' for standard input), the kernel's own detection\n"
		"(auto) or stock behaviour (off). A refused policy changes nothing, and is\n"
		"reported by line and cause. If AMP is installed as a module, it is loaded.\n"
		"\n"
		"  --check              only check FILE; needs neither AMP nor root\n"
		"  --observe            give verdicts and predict savings, but change nothing\n"
		"  --names HOW          name contexts by call-sites, or by stacks as traces do\n"
		"  --only-cgroup PATH   act only in this cgroup and below, such as /system.slice\n"
		"  --skip-cgroup PATH   leave this cgroup and those below it alone\n"
		"\n"
		"Example:\n"
		"  amp load trace1.policy\n",
	.run = run_load,
};
REGISTER_COMMAND(load_command);
