// SPDX-License-Identifier: BSD-3-Clause
/* The finding in a sentence, the curves behind it, and the policy that follows from it. */
#include <math.h>

#include "lib/alloc.h"
#include "lib/stack.h"
#include "lib/text.h"
#include "lib/units.h"
#include "policy/writer.h"
#include "report/html.h"
#include "report/sections.h"
#include "sim/plot.h"

#define CURVES_HEIGHT 290
/* A longer policy is shown without its comments. */
#define MAX_COMMENTED_POLICY (24 << 10)

static struct short_text pages_as_size(uint64_t pages)
{
	return format_size(pages * TRACE_PAGE_SIZE);
}

static double ratio_to_lru(const struct caching *caching, enum curve curve)
{
	return (double)caching_misses(caching, curve) / (double)caching_misses(caching, CURVE_LRU);
}

static void put_change(double ratio, FILE *out)
{
	double percent = round(100 * (ratio - 1));

	if (percent)
		fprintf(out, "%.0f%% %s", fabs(percent), percent < 0 ? "less" : "more");
	else
		fputs("the same", out);
}

static void put_command(const struct caching *caching, const struct trace *trace, size_t context,
			FILE *out)
{
	const struct trace_stack *stack =
		trace_stack(trace, caching->simulation.workload->context_ids[context]);

	if (stack)
		html_element(out, "code", stack_command(stack));
	else
		fputs("unnamed code", out);
}

/* The place in the ranking of the context with a pattern that misses most; or else @shown. */
static size_t find_cause(const struct caching *caching)
{
	size_t rank = 0;

	while (rank < caching->shown &&
	       caching_pattern(caching, caching->ranking[rank])->pattern == AMP_PATTERN_DEFAULT)
		rank++;
	return rank;
}

static void put_gain(const struct caching *caching, const struct trace *trace, FILE *out)
{
	size_t rank = find_cause(caching);
	const struct bps_context *cause;

	fputs("AMP would miss <b>", out);
	put_change(ratio_to_lru(caching, CURVE_AMP), out);
	fprintf(out, "</b> than LRU (%s in place of %s)",
		pages_as_size(caching_misses(caching, CURVE_AMP)).text,
		pages_as_size(caching_misses(caching, CURVE_LRU)).text);
	if (rank == caching->shown)
		return;
	cause = caching_pattern(caching, caching->ranking[rank]);
	fputs(": ", out);
	put_command(caching, trace, caching->ranking[rank], out);
	fprintf(out, " <a href=\"#context%zu\">%s %s</a>", rank + 1,
		cause->pattern == AMP_PATTERN_LOOP ? "loops over" : "makes a single pass over",
		pages_as_size(cause->pages).text);
}

static void put_no_gain(const struct caching *caching, FILE *out)
{
	double first_uses = caching->simulation.workload->pages;

	if (ratio_to_lru(caching, CURVE_AMP) * CACHING_WORTHWHILE >= 1) {
		fputs("<b>AMP would do harm</b>: it would miss ", out);
		put_change(ratio_to_lru(caching, CURVE_AMP), out);
		fputs(" than LRU", out);
		return;
	}
	fputs("<b>AMP would gain little</b>: ", out);
	if (first_uses > CACHING_WORTHWHILE * (double)caching_misses(caching, CURVE_LRU))
		fputs("almost every miss is the first use of a page, which no cache can avoid",
		      out);
	else if (ratio_to_lru(caching, CURVE_OPT) > CACHING_WORTHWHILE)
		fputs("LRU is already close to the best that any policy can do", out);
	else
		fputs("it finds no loop or scan to treat better than LRU does", out);
}

static void put_losses(const struct caching *caching, enum curve curve, const char *name, FILE *out)
{
	struct sim_change best, worst;

	simulation_compare(&caching->simulation, curve, CURVE_LRU, &best, &worst);
	if (worst.size == caching->focus || worst.ratio * CACHING_WORTHWHILE < 1)
		return;
	fprintf(out, " With %s, %s would miss ",
		pages_as_size(caching->simulation.sizes[worst.size]).text, name);
	put_change(worst.ratio, out);
	fputs(" than LRU.", out);
}

static void put_no_prediction(const struct caching *caching, const struct trace *trace, FILE *out)
{
	fprintf(out,
		"<b>AMP's gain cannot be predicted</b>: %.0f%% of the reads go through a mapping or "
		"waste readahead.</p>\n<p>A trace misses the uses of pages that stay mapped, and the "
		"simulations below know no readahead. <code>amp load auto</code> often gains much "
		"on such code, so try it.</p>\n",
		100 * caching->blind_share);
	section_unpredictable(caching, trace, out);
}

void section_finding(const struct caching *caching, const struct trace *trace, FILE *out)
{
	bool gains = ratio_to_lru(caching, CURVE_AMP) <= CACHING_WORTHWHILE;

	fprintf(out, "<p class=\"finding\">With %s of cache for %s of data, ",
		pages_as_size(caching->simulation.sizes[caching->focus]).text,
		pages_as_size(caching->simulation.workload->pages).text);
	if (caching->blind_share > CACHING_MOST_BLIND) {
		put_no_prediction(caching, trace, out);
		return;
	}
	if (gains)
		put_gain(caching, trace, out);
	else
		put_no_gain(caching, out);
	fputs(".</p>\n<p>The kernel's automatic mode (<code>amp load auto</code>) would miss ",
	      out);
	put_change(ratio_to_lru(caching, CURVE_AUTO), out);
	fputs(", and a perfect cache ", out);
	put_change(ratio_to_lru(caching, CURVE_OPT), out);
	fputs(". These are simulations", out);
	if (!caching->focus_is_given)
		fprintf(out, "%s; <code>--cache</code> sets another size",
			gains ? ", at the size where AMP gains most" : "");
	fputc('.', out);
	put_losses(caching, CURVE_AMP, "AMP", out);
	put_losses(caching, CURVE_AUTO, "the automatic mode", out);
	fputs("</p>\n", out);
}

void section_curves(const struct caching *caching, FILE *out)
{
	plot_curves(&caching->simulation, TRACE_PAGE_SIZE, NULL, CURVES_HEIGHT, out);
	fputs("<p class=\"note\">Lower is better. LRU stands for stock Linux. AMP knows the patterns "
	      "below from the start, AUTO learns them as the kernel does, and OPT knows the "
	      "future.</p>\n",
	      out);
}

static void put_policy(char *text, size_t size, FILE *out)
{
	fputs("<pre id=\"policy-text\">", out);
	for (const char *line; (line = strsep(&text, "\n")) && text;) {
		if (size > MAX_COMMENTED_POLICY && (*line == '#' || !*line))
			continue;
		text_put(out, line, TEXT_XML);
		fputc('\n', out);
	}
	fputs("</pre>\n", out);
}

void section_policy(const struct caching *caching, FILE *out)
{
	size_t size, rules;
	char *text;
	FILE *policy = xmemstream(&text, &size);

	rules = policy_from_bps(&caching->patterns, AMP_PATTERN_DEFAULT, policy);
	xmemstream_close(policy);
	if (!rules)
		fputs("<p>No context loops or scans enough to need a rule.</p>\n", out);
	else
		fprintf(out,
			"<p>%sSave this policy of %zu rule%s as a file and run <code>amp load FILE</code>, or "
			"leave it all to the kernel with <code>amp load auto</code>.</p>\n",
			ratio_to_lru(caching, CURVE_AMP) > CACHING_WORTHWHILE ?
				"The simulation promises no gain from it. " :
				"",
			rules, plural(rules));
	put_policy(text, size, out);
	free(text);
}
