// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * A probe follows a task from one of its misses until it has moved on. Only pages
 * that were absent at the miss tell anything: no window would have read the others,
 * and those that are mapped are used unseen.
 */
#include "../portable.h"
#include "probe.h"

/* Enough for code that reads from a few places in turn, too few for chance to matter. */
#define MAX_STRAYS	8
#define MAX_USES	(AMP_NR_SIDES * AMP_PROBE_REACH)

static void set_distance(u64 *bits, u64 distance)
{
	bits[distance / 64] |= 1ULL << distance % 64;
}

/* Returns how many of @pages lie within the probe's reach. */
static unsigned int mark(const struct amp_probe *probe, u64 (*sides)[AMP_PROBE_WORDS],
			 struct amp_span pages)
{
	struct amp_span reach = amp_probe_span(probe);
	u64 start = max(pages.start, reach.start), end = min(pages.end, reach.end);

	for (u64 index = start; index < min(end, probe->wanted.start); index++)
		set_distance(sides[AMP_BEHIND], probe->wanted.start - 1 - index);
	for (u64 index = max(start, probe->wanted.end); index < end; index++)
		set_distance(sides[AMP_AHEAD], index - probe->wanted.end);
	return start < end ? end - start : 0;
}

void amp_probe_start(struct amp_probe *probe, u64 file, struct amp_span wanted, u64 file_pages)
{
	*probe = (struct amp_probe){ .file = file, .wanted = wanted };
	mark(probe, probe->known, (struct amp_span){ file_pages, U64_MAX });
	for (u64 distance = wanted.start; distance < AMP_PROBE_REACH; distance++)
		set_distance(probe->known[AMP_BEHIND], distance);
}

/* Reports pages that were in the cache when the probe started. */
void amp_probe_cached(struct amp_probe *probe, struct amp_span pages)
{
	probe->cached += mark(probe, probe->known, pages);
}

/* Returns false once the probe has seen enough. */
bool amp_probe_use(struct amp_probe *probe, u64 file, struct amp_span pages)
{
	if (file == probe->file && mark(probe, probe->used, pages))
		probe->uses++;
	else
		probe->strays++;
	return probe->strays < MAX_STRAYS && probe->uses < MAX_USES;
}
