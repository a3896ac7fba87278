// SPDX-License-Identifier: BSD-3-Clause
/* Descriptor churn, in brief. */
#include <inttypes.h>
#include <math.h>

#include "lib/text.h"
#include "lib/units.h"
#include "report/html.h"
#include "report/sections.h"

static void put_groups(const struct fds *fds, const struct trace *trace, enum fds_grouping by,
		       FILE *out)
{
	struct table *table = table_with_headings("Opens", "Short-lived", "Never closed",
						  by == FDS_BY_PATH ? "Path" : "Call stack", NULL);

	for (size_t i = 0; i < fds->by[by].count && i < SECTION_ROWS; i++) {
		const struct fds_group *group = &fds->by[by].groups[i];

		table_count(table, group->counts.opens);
		table_count(table, group->counts.short_lived);
		table_count(table, fds_never_closed(&group->counts));
		if (by == FDS_BY_PATH)
			table_text(table, group->name);
		else
			html_add_stack(table, trace, group->key);
	}
	html_table(out, by == FDS_BY_PATH ? "Paths opened most" : "Code that opens most", table);
}

static void put_contention(const struct fds *fds, FILE *out)
{
	for (size_t i = 0; i < fds->table_count && i < SECTION_ROWS && fds->tables[i].contended;
	     i++) {
		const struct fds_table *shared = &fds->tables[i];

		fprintf(out, "<p class=\"warning\">%" PRIu32 " threads of ", shared->threads);
		html_element(out, "code", shared->command ? shared->command : "");
		fprintf(out,
			" (process %" PRIu32 ") opened or closed %" PRIu64
			" descriptors within %s, "
			"and contend for the lock of their one descriptor table.</p>\n",
			shared->pid, shared->operations,
			format_duration(shared->last_ns - shared->first_ns).text);
	}
}

void section_churn(const struct fds *fds, const struct trace *trace, FILE *out)
{
	const struct fds_counts *total = &fds->total;
	double rate = fds_per_second(fds, total->opens);

	if (!total->opens) {
		fputs("<p>Nothing was opened.</p>\n", out);
		return;
	}
	fprintf(out, "<p><b>%" PRIu64 " open%s</b>", total->opens, plural(total->opens));
	if (isfinite(rate))
		fprintf(out, ", %.1f a second", rate);
	fprintf(out,
		". Closed again within %s: %" PRIu64 ". Given a recycled number: %" PRIu64
		". Never closed: %" PRIu64 ".",
		format_duration(fds->short_ns).text, total->short_lived, total->recycled,
		fds_never_closed(total));
	if (fds->ages.count)
		fprintf(out, " Half of those closed lived at most %s, and 99%% at most %s.",
			format_duration(durations_quantile(&fds->ages, 0.5)).text,
			format_duration(durations_quantile(&fds->ages, 0.99)).text);
	fputs(" <code>amp fds</code> tells more.</p>\n", out);
	put_contention(fds, out);
	put_groups(fds, trace, FDS_BY_PATH, out);
	put_groups(fds, trace, FDS_BY_CONTEXT, out);
}
