// SPDX-License-Identifier: BSD-3-Clause
/* The contexts that waste readahead, and those that the simulation cannot speak for. */
#include "lib/units.h"
#include "report/html.h"
#include "report/sections.h"

static void put_wasters(const struct fetches *fetches, const struct trace *trace, FILE *out)
{
	struct table *table = table_with_headings("Wasted", "Read", "Context", "Call stack", NULL);

	for (size_t i = 0; i < fetches->count && i < SECTION_ROWS && fetches->fetchers[i].wasted;
	     i++) {
		const struct fetcher *fetcher = &fetches->fetchers[i];

		table_size(table, fetcher->wasted * TRACE_PAGE_SIZE);
		table_size(table, fetcher->fetched * TRACE_PAGE_SIZE);
		table_text(table, format_context(fetcher->context).text);
		html_add_stack(table, trace, fetcher->context);
	}
	html_table(out, "Code that wastes most", table);
}

void section_readahead(const struct fetches *fetches, const struct trace *trace, FILE *out)
{
	if (!fetches->fetched) {
		fputs("<p>No data was read from disk.</p>\n", out);
		return;
	}
	fprintf(out,
		"<p>Of %s of data read from disk, <b>%s</b> was never used. Through a mapping it is "
		"more, since a trace takes the pages mapped around a fault for used. Where such "
		"pages are evicted, <code>amp load auto</code> stops reading them.</p>\n",
		format_size(fetches->fetched * TRACE_PAGE_SIZE).text,
		format_size(fetches->wasted * TRACE_PAGE_SIZE).text);
	put_wasters(fetches, trace, out);
}

void section_unpredictable(const struct caching *caching, const struct trace *trace, FILE *out)
{
	struct table *table = table_with_headings("Share", "Why", "Context", "Call stack", NULL);

	for (size_t i = 0; i < caching->blind_count && i < SECTION_ROWS; i++) {
		const struct blind_spot *spot = &caching->blind_spots[i];

		table_percent(table, spot->share);
		table_text(table, spot->fetcher->maps ? "mapping" : "readahead");
		table_text(table, format_context(spot->fetcher->context).text);
		html_add_stack(table, trace, spot->fetcher->context);
	}
	html_table(out, "Contexts that cannot be predicted", table);
}
