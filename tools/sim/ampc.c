// SPDX-License-Identifier: BSD-3-Clause
/* AMP with the patterns of a .bps file, fixed for the whole trace. */
#include "lib/alloc.h"
#include "lib/bps.h"
#include "sim/page_list.h"
#include "sim/partitions.h"

static void *ampc_prepare(const struct sim_setup *setup)
{
	const struct workload *workload = setup->workload;
	struct verdicts *verdicts = xcalloc(1, sizeof(*verdicts));

	for (uint32_t context = 0; context < workload->contexts; context++) {
		const struct bps_context *known =
			bps_find(setup->patterns, workload->context_ids[context]);
		struct verdict verdict = { .context = context };

		if (!known)
			continue;
		verdict.pattern = known->pattern;
		/* A file written by hand may leave the size out. */
		verdict.loop_pages = known->pages ? known->pages : workload->pages;
		verdicts_add(verdicts, verdict);
	}
	return verdicts;
}

const struct sim_policy ampc_policy = {
	.name = "ampc",
	.summary = "AMP with the patterns of a .bps file",
	.needs = SIM_NEEDS_CONTEXTS | SIM_NEEDS_PATTERNS,
	.prepare = ampc_prepare,
	.release = verdicts_free,
	.create = partitions_create,
	.destroy = partitions_destroy,
	.access = partitions_access,
	.prefetch = page_nodes_prefetch,
};
