// SPDX-License-Identifier: BSD-3-Clause
/* What RAM absorbed and what spilled to disk, in brief. */
#include "lib/kernel_compat.h"
#include "lib/units.h"
#include "report/html.h"
#include "report/sections.h"
#include "sim/chart.h"

#define CHART_WIDTH 440
#define CHART_HEIGHT 220
#define CHART_STYLE 2
#define REPLAY_POINTS 65

static void draw(struct chart chart, const double *x, const double *y, size_t count)
{
	chart.width = CHART_WIDTH;
	chart.height = CHART_HEIGHT;
	chart.description = chart.heading;
	chart.x.high = x[count - 1];
	for (size_t i = 0; i < count; i++)
		chart.y.high = max(chart.y.high, 1.05 * y[i]);
	chart_begin(&chart);
	chart_line(&chart, CHART_STYLE, x, y, count);
	chart_end(&chart);
}

static void draw_dirty_memory(const struct spill *spill, FILE *out)
{
	double times[SPILL_MOMENTS + 1] = { 0 }, bytes[SPILL_MOMENTS + 1] = { 0 };

	for (size_t i = 1; i <= spill->moment_count; i++) {
		times[i] = (double)i * (double)spill->moment_ns;
		bytes[i] = (double)spill->moments[i - 1].dirty_bytes;
	}
	draw((struct chart){ .out = out,
			     .heading = "Dirty memory over time",
			     .x = { .title = "time", .unit = AXIS_NS },
			     .y = { .title = "dirty", .unit = AXIS_BYTES } },
	     times, bytes, spill->moment_count + 1);
}

static void draw_replay(const struct replay *replay, FILE *out)
{
	/* A little past the last size that matters, to show the level part. */
	double last = 1.25 * (double)replay_peak(replay) + 1;
	double sizes[REPLAY_POINTS], bytes[REPLAY_POINTS];

	for (size_t i = 0; i < REPLAY_POINTS; i++) {
		uint64_t pages = (uint64_t)(last * (double)i / (REPLAY_POINTS - 1));

		sizes[i] = (double)pages * TRACE_PAGE_SIZE;
		bytes[i] = (double)replay_at(replay, pages).disk * TRACE_PAGE_SIZE;
	}
	draw((struct chart){ .out = out,
			     .heading = "The same writes with other RAM",
			     .x = { .title = "size of the write cache", .unit = AXIS_BYTES },
			     .y = { .title = "sent to disk", .unit = AXIS_BYTES } },
	     sizes, bytes, REPLAY_POINTS);
}

static void put_accounts(const struct spill *spill, const struct trace *trace, bool by_file,
			 FILE *out)
{
	const struct spill_accounts *list = by_file ? &spill->files : &spill->contexts;
	struct table *table = table_with_headings("Written", "Absorbed", "To disk",
						  by_file ? "Path" : "Call stack", NULL);

	for (size_t i = 0; i < list->count && i < SECTION_ROWS; i++) {
		const struct spill_account *account = &list->accounts[i];

		table_size(table, account->written_bytes);
		table_size(table, spill_absorbed(account));
		table_size(table, account->disk_bytes);
		if (by_file)
			table_text(table, account->path);
		else
			html_add_stack(table, trace, account->context);
	}
	html_table(out, by_file ? "Files written most" : "Code that writes most", table);
}

void section_spill(const struct spill *spill, const struct trace *trace, FILE *out)
{
	const struct spill_account *total = &spill->total;
	uint64_t enough = replay_enough(spill->replay);

	if (!spill->files.count) {
		fputs("<p>Nothing was written through the page cache.</p>\n", out);
		return;
	}
	fprintf(out,
		"<p><b>%s written</b>: RAM absorbed %s, %s went to disk, and %s was still waiting at "
		"the end. Dirty memory peaked at %s",
		format_size(total->written_bytes).text, format_size(spill_absorbed(total)).text,
		format_size(total->disk_bytes).text, format_size(total->pending_bytes).text,
		format_size(spill->peak_dirty_bytes).text);
	if (spill->overflowed)
		fprintf(out, ", and began to overflow after %s",
			format_duration(spill->overflow_ns).text);
	if (enough)
		fprintf(out, ". A write cache past <b>%s</b> no longer helps.",
			format_size(enough * TRACE_PAGE_SIZE).text);
	else
		fputs(". A write cache only delays these disk writes.", out);
	fputs(" <code>amp spill</code> tells more.</p>\n", out);
	draw_dirty_memory(spill, out);
	draw_replay(spill->replay, out);
	put_accounts(spill, trace, true, out);
	put_accounts(spill, trace, false, out);
}
