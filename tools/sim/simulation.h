/* SPDX-License-Identifier: BSD-3-Clause */
/* Runs several policies at several cache sizes over one workload, on all cores. */
#ifndef AMP_SIM_SIMULATION_H
#define AMP_SIM_SIMULATION_H

#include "sim/policy.h"

struct simulation {
	const struct workload *workload;
	const struct bps *patterns;
	const struct sim_policy *const *policies;
	size_t policy_count;
	const uint64_t *sizes; /* in pages, at least 1, in any order */
	size_t size_count;
	uint64_t seed;
	uint64_t threads; /* 0 for one a core */
	bool by_context;

	/* Results. */
	uint64_t *context_accesses; /* only with by_context */
	uint64_t *misses; /* by policy, size and, with by_context, context */
};

/* Reports a failure and returns -1. */
int simulation_run(struct simulation *simulation);
void simulation_free_results(struct simulation *simulation);

/* These take indexes into policies and sizes. */
uint64_t simulation_misses(const struct simulation *simulation, size_t policy, size_t size);
/* Without those of writes, which need not read the disk. */
uint64_t simulation_read_misses(const struct simulation *simulation, size_t policy, size_t size);
double simulation_miss_ratio(const struct simulation *simulation, size_t policy, size_t size);
/* By context. */
const uint64_t *simulation_context_misses(const struct simulation *simulation, size_t policy,
					  size_t size);
/* Returns policy_count for one that was not run. */
size_t simulation_find_policy(const struct simulation *simulation, const char *name);

struct sim_change {
	size_t size;
	double ratio; /* of one policy's misses to another's */
};

/* Finds the sizes at which @policy does best and worst against @base. */
void simulation_compare(const struct simulation *simulation, size_t policy, size_t base,
			struct sim_change *best, struct sim_change *worst);

#endif
