// SPDX-License-Identifier: BSD-3-Clause
#include <inttypes.h>

#include "analysis/source.h"
#include "lib/command.h"
#include "lib/options.h"
#include "lib/output.h"
#include "lib/text.h"
#include "lib/units.h"
#include "report/html.h"
#include "report/sections.h"

#define DEFAULT_CONTEXTS 12
#define MAX_CONTEXTS 500

static const char help[] =
	"Usage: amp report [OPTION...] -o FILE.html TRACE\n"
	"\n"
	"Writes one self-contained page about a trace: what AMP would gain, the code that\n"
	"misses most or wastes readahead, descriptor churn, writes that spill to disk,\n"
	"and a policy.\n"
	"\n"
	"  -o, --output FILE   where to write it; - is standard output\n"
	"      --cache SIZE    the cache that the workload has: pages, 64M or 70%\n"
	"                      (default: the size at which AMP gains most)\n"
	"      --contexts N    how many contexts to show (default 12)\n"
	"\n"
	"Example:\n"
	"  amp trace 16 build -- make\n"
	"  amp report -o build.html build.dat\n";

struct report {
	const char *trace_path, *output_path;
	struct size_choice cache;
	uint64_t contexts_shown;

	struct trace *trace;
	struct caching caching;
	bool has_accesses;
	/* NULL where the trace was recorded without their events. */
	struct fds *fds;
	struct spill *spill;
};

static int take_cache(void *target, const char *size)
{
	struct size_choice *cache = target;

	if (cache->count)
		return usage_error("--cache takes one size");
	return size_choice_add_doubling(cache, size, size) ?:
		       size_choice_settle(cache, TRACE_PAGE_SIZE);
}

static int parse_arguments(struct report *report, int argc, char **argv)
{
	const struct option_rule rules[] = {
		{ "output", 'o', .text = &report->output_path },
		{ "cache", .take = take_cache, .target = &report->cache },
		{ "contexts", .number = &report->contexts_shown, .least = 1, .most = MAX_CONTEXTS,
		  .complaint = "--contexts takes 1 to " DIGITS_OF(MAX_CONTEXTS) ", not '%s'" },
		{ 0 },
	};

	if (options_read(argc, argv, rules, 0))
		return EXIT_USAGE;
	if (argc - optind != 1)
		return usage_error("name one trace");
	report->trace_path = argv[optind];
	if (!report->output_path)
		return usage_error("name the page to write, as in -o report.html");
	return source_is_output(report->trace_path, report->output_path) ? EXIT_USAGE : EXIT_OK;
}

static bool recorded(const struct report *report, unsigned int classes)
{
	return (trace_classes(report->trace) & classes) == classes;
}

static int analyse(struct report *report)
{
	struct trace *trace = report->trace;
	int result;

	if (!trace_event_count(trace))
		return failure("%s: the trace is empty", report->trace_path);
	result = caching_analyse(&report->caching, trace, report->trace_path, &report->cache,
				 report->contexts_shown);
	if (result < 0)
		return -1;
	report->has_accesses = result;
	if (recorded(report, AMP_EVENTS_FDS)) {
		report->fds = trace_rewind(trace) ? NULL : fds_analyse(trace, FDS_SHORT_NS);
		if (!report->fds)
			return -1;
	}
	if (recorded(report, AMP_EVENTS_CACHE | AMP_EVENTS_WRITEBACK)) {
		report->spill = trace_rewind(trace) ? NULL : spill_analyse(trace);
		if (!report->spill)
			return -1;
	}
	return 0;
}

static void put_overview(const struct report *report, FILE *out)
{
	uint64_t events = trace_event_count(report->trace), dropped = trace_dropped(report->trace);

	fprintf(out,
		"<nav class=\"note\">%s<a href=\"#churn\">Churn</a> <a href=\"#spill\">Spill</a> %s",
		report->has_accesses ?
			"<a href=\"#curves\">Curves</a> <a href=\"#contexts\">Contexts</a> "
			"<a href=\"#readahead\">Readahead</a> " :
			"",
		report->has_accesses ? "<a href=\"#policy\">Policy</a> " : "");
	fprintf(out, "%" PRIu64 " event%s in %s</nav>\n", events, plural(events),
		format_duration(trace_duration_ns(report->trace)).text);
	if (dropped)
		fprintf(out,
			"<p class=\"warning\">The tracer dropped %" PRIu64
			" more event%s, so counts are "
			"too low and patterns may be wrong. Trace again with a larger buffer.</p>\n",
			dropped, plural(dropped));
}

static void put_not_recorded(const char *class, FILE *out)
{
	fprintf(out,
		"<p>The trace lacks the events for this; <code>amp trace --events cache,%s</code> "
		"records them.</p>\n",
		class);
}

static void write_page(const struct report *report, FILE *out)
{
	const struct caching *caching = &report->caching;

	html_begin(out, basename(report->trace_path));
	put_overview(report, out);
	if (report->has_accesses) {
		section_finding(caching, report->trace, out);
		fputs("<h2 id=\"curves\">Miss ratio by cache size</h2>\n", out);
		section_curves(caching, out);
		fputs("<h2 id=\"contexts\">Contexts that miss most</h2>\n", out);
		section_contexts(caching, report->trace, out);
		fputs("<h2 id=\"readahead\">Wasted readahead</h2>\n", out);
		section_readahead(&caching->fetches, report->trace, out);
	} else {
		fputs("<p class=\"finding\">The trace holds no access to the page cache.</p>\n",
		      out);
	}
	fputs("<h2 id=\"churn\">Descriptor churn</h2>\n", out);
	if (report->fds)
		section_churn(report->fds, report->trace, out);
	else
		put_not_recorded("fds", out);
	fputs("<h2 id=\"spill\">Writes that spill to disk</h2>\n", out);
	if (report->spill)
		section_spill(report->spill, report->trace, out);
	else
		put_not_recorded("writeback", out);
	if (report->has_accesses) {
		fputs("<h2 id=\"policy\">Suggested policy</h2>\n", out);
		section_policy(caching, out);
	}
	html_end(out);
}

static int make_report(struct report *report)
{
	struct output output;

	report->trace = trace_open(report->trace_path);
	/* It names the files that the trace names. */
	if (!report->trace || output_open(&output, report->output_path, OUTPUT_PRIVATE))
		return -1;
	if (analyse(report))
		return output_finish(&output, true);
	write_page(report, output.file);
	return output_commit(&output);
}

static int run(int argc, char **argv)
{
	struct report report = { .contexts_shown = DEFAULT_CONTEXTS };
	int status = parse_arguments(&report, argc, argv);

	if (!status && make_report(&report))
		status = EXIT_FAILED;
	spill_free(report.spill);
	fds_free(report.fds);
	caching_free(&report.caching);
	trace_close(report.trace);
	size_choice_free(&report.cache);
	return status;
}

static const struct command command = {
	.name = "report",
	.summary = "Write a page that explains a trace",
	.help = help,
	.run = run,
};
REGISTER_COMMAND(command);
