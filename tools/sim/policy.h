/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * What a replacement policy implements. To add one, write a file that defines
 * NAME_policy, and add NAME to the list in policies.c.
 */
#ifndef AMP_SIM_POLICY_H
#define AMP_SIM_POLICY_H

#include "lib/units.h"
#include "sim/workload.h"

struct bps;

struct sim_setup {
	const struct workload *workload;
	const struct bps *patterns; /* NULL unless a .bps file was given */
	uint64_t seed;
	const void *shared; /* what prepare() returned */
	uint32_t cache_pages; /* at least 1; not set for prepare(); depth() ignores it */
};

enum sim_needs {
	SIM_NEEDS_CONTEXTS = 1 << 0,
	SIM_NEEDS_PROCESSES = 1 << 1,
	SIM_NEEDS_PATTERNS = 1 << 2,
	SIM_NEEDS_PAGE_NAMES = 1 << 3, /* fills workload->page_names */
};

#define SIM_DEPTH_INFINITE UINT32_MAX

/* Several caches of one policy run at once, so a policy keeps no global state. */
struct sim_policy {
	const char *name; /* its option, and its name in the output */
	const char *summary;
	unsigned int needs; /* enum sim_needs */

	/* Optional: work that serves all cache sizes. Reports a failure and returns NULL. */
	void *(*prepare)(const struct sim_setup *setup);
	void (*release)(void *shared);

	void *(*create)(const struct sim_setup *setup);
	void (*destroy)(void *cache);

	/* Returns true for a hit. After a miss the page is in the cache. */
	bool (*access)(void *cache, const struct sim_access *access);
	/*
	 * Optional, where one pass can answer for every size. In place of access(), it
	 * returns the size of the smallest cache in which this is a hit.
	 */
	uint32_t (*depth)(void *cache, const struct sim_access *access);
	/* Optional: this access comes soon, so start loading what it will need. */
	void (*prefetch)(const void *cache, uint64_t position, uint32_t page);
	/* Optional: a faster way through many calls of access(); see replay.h. */
	void (*replay)(void *cache, const struct workload *workload,
		       const struct workload_batch *batch, uint32_t *missed);
};

/* Ends with NULL. */
extern const struct sim_policy *const sim_policies[];

/* Returns NULL for an unknown name. */
const struct sim_policy *sim_policy_named(const char *name);
/* Its name in capitals. */
struct short_text sim_policy_title(const struct sim_policy *policy);

#endif
