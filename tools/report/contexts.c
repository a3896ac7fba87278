// SPDX-License-Identifier: BSD-3-Clause
/* The contexts that miss most, each with its stack, its pattern and its picture. */
#include <inttypes.h>

#include "analysis/classify.h"
#include "lib/kernel_compat.h"
#include "lib/stack.h"
#include "lib/text.h"
#include "lib/units.h"
#include "report/html.h"
#include "report/sections.h"

#define OPEN_FRAMES 8
#define MAX_FRAMES 32

static void put_frames(const struct trace_stack *stack, size_t first, size_t end, FILE *out)
{
	fprintf(out, "<ol start=\"%zu\">", first + 1);
	for (size_t i = first; i < end; i++) {
		char *name = frame_describe(&stack->frames[i]);

		html_element(out, "li", name);
		free(name);
	}
	fputs("</ol>\n", out);
}

static void put_stack(const struct trace_stack *stack, FILE *out)
{
	size_t depth = stack ? min_t(size_t, stack->depth, MAX_FRAMES) : 0;

	if (depth)
		put_frames(stack, 0, min_t(size_t, depth, OPEN_FRAMES), out);
	if (depth <= OPEN_FRAMES)
		return;
	fprintf(out, "<details><summary class=\"note\">%zu more caller%s</summary>",
		depth - OPEN_FRAMES, plural(depth - OPEN_FRAMES));
	put_frames(stack, OPEN_FRAMES, depth, out);
	fputs("</details>\n", out);
}

static void put_evidence(const struct caching *caching, size_t context, FILE *out)
{
	const struct bps_context *found = caching_pattern(caching, context);
	uint64_t misses = caching_context_misses(caching, CURVE_LRU, context);
	const char *phrase = classify_explain(found->reason);

	fprintf(out, "<p>%s in %" PRIu64 " file%s, %.1f accesses a page%s%s.</p>\n",
		format_size(found->pages * TRACE_PAGE_SIZE).text, found->files,
		plural(found->files),
		(double)found->accesses / (double)max_t(uint64_t, found->pages, 1),
		phrase ? "; it " : "", phrase ? phrase : "");
	fprintf(out,
		"<p>Misses <b>%s</b> under LRU (%.0f%% of all), and <b>%s</b> under AMP.</p>\n",
		format_size(misses * TRACE_PAGE_SIZE).text,
		100 * (double)misses / (double)caching_misses(caching, CURVE_LRU),
		format_size(caching_context_misses(caching, CURVE_AMP, context) * TRACE_PAGE_SIZE)
			.text);
}

static void put_context(const struct caching *caching, const struct trace *trace, size_t rank,
			FILE *out)
{
	const struct timeline *timeline = &caching->timelines[rank];
	const struct trace_stack *stack = trace_stack(trace, timeline->context);
	size_t context = caching->ranking[rank];
	const char *pattern = amp_pattern_name(caching_pattern(caching, context)->pattern);

	fprintf(out, "<section class=\"context\" id=\"context%zu\"><div>\n<h3>%zu. ", rank + 1,
		rank + 1);
	html_element(out, "span", stack ? stack_command(stack) : "unnamed code");
	fprintf(out, " <span class=\"pattern %s\">%s</span> <code class=\"note\">%s</code></h3>\n",
		pattern, pattern, format_context(timeline->context).text);
	put_evidence(caching, context, out);
	put_stack(stack, out);
	fputs("</div><figure>\n", out);
	timeline_draw(timeline, out);
	if (timeline->limit != UINT64_MAX)
		fprintf(out, "<figcaption class=\"note\">Its first %d passes.</figcaption>",
			CACHING_PASSES_SHOWN);
	fputs("</figure></section>\n", out);
}

void section_contexts(const struct caching *caching, const struct trace *trace, FILE *out)
{
	size_t rest = caching->simulation.workload->contexts - caching->shown;
	uint64_t misses = caching_misses(caching, CURVE_LRU);

	fprintf(out,
		"<p class=\"note\">A context is a call stack. They are ranked by their misses under LRU "
		"with %s. A loop looks like a sawtooth, and a scan like one slope.</p>\n",
		format_size(caching->simulation.sizes[caching->focus] * TRACE_PAGE_SIZE).text);
	for (size_t rank = 0; rank < caching->shown; rank++) {
		put_context(caching, trace, rank, out);
		misses -= caching_context_misses(caching, CURVE_LRU, caching->ranking[rank]);
	}
	if (rest)
		fprintf(out,
			"<p class=\"note\">Not shown: %zu context%s with %.1f%% of the misses. "
			"<code>--contexts</code> shows more.</p>\n",
			rest, plural(rest),
			100 * (double)misses / (double)caching_misses(caching, CURVE_LRU));
}
