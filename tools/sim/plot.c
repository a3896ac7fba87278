// SPDX-License-Identifier: BSD-3-Clause
#include "sim/plot.h"

#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "sim/chart.h"
#include "sim/ranking.h"

#define WIDTH 860
#define LEGEND_WIDTH 90
/* The axis is logarithmic if half the sizes would crowd into this part of a linear one. */
#define CROWDED_ONE_IN 5

/* A policy looks the same in every plot. These come first because they are compared most. */
static size_t style_of(const struct sim_policy *policy)
{
	static const char *const first[] = { "opt", "lru", "amp", "arc", "auto", "ampc" };
	size_t style = ARRAY_SIZE(first);

	for (size_t i = 0; i < ARRAY_SIZE(first); i++)
		if (!strcmp(policy->name, first[i]))
			return i;
	for (size_t i = 0; sim_policies[i] && sim_policies[i] != policy; i++) {
		bool listed = false;

		for (size_t j = 0; j < ARRAY_SIZE(first); j++)
			listed |= !strcmp(sim_policies[i]->name, first[j]);
		style += !listed;
	}
	return style;
}

/* From the most misses to the fewest, as the curves lie. */
static size_t *legend_order(const struct simulation *simulation)
{
	uint64_t *totals = xcalloc(simulation->policy_count, sizeof(*totals));
	size_t *order;

	for (size_t policy = 0; policy < simulation->policy_count; policy++)
		for (size_t size = 0; size < simulation->size_count; size++)
			totals[policy] += simulation_misses(simulation, policy, size);
	order = rank_falling(totals, simulation->policy_count);
	free(totals);
	return order;
}

static double highest_ratio(const struct simulation *simulation)
{
	double highest = 0;

	for (size_t policy = 0; policy < simulation->policy_count; policy++)
		for (size_t size = 0; size < simulation->size_count; size++)
			highest = max(highest, simulation_miss_ratio(simulation, policy, size));
	return highest;
}

static struct axis size_axis(const double *bytes, size_t count)
{
	struct axis axis = { "cache size", AXIS_BYTES, 0, bytes[count - 1], false };

	if (count > 2 && bytes[(count - 1) / 2] * CROWDED_ONE_IN <= axis.high) {
		axis.title = "cache size (logarithmic)";
		axis.logarithmic = true;
		axis.low = bytes[0];
	}
	return axis;
}

void plot_curves(const struct simulation *simulation, uint32_t page_size, const char *heading,
		 int height, FILE *out)
{
	size_t count = simulation->size_count;
	size_t *sizes = rank_rising(simulation->sizes, count), *policies = legend_order(simulation);
	double *bytes = xcalloc(count, sizeof(*bytes)), *ratios = xcalloc(count, sizeof(*ratios));
	struct chart chart = {
		.out = out,
		.description = "Miss ratio against cache size, a curve for each policy",
		.heading = heading,
		.width = WIDTH,
		.height = height,
		.legend_width = LEGEND_WIDTH,
		.y = { "miss ratio", AXIS_RATIO, 0, min(1.08 * highest_ratio(simulation), 1.0),
		       false },
	};

	for (size_t i = 0; i < count; i++)
		bytes[i] = (double)simulation->sizes[sizes[i]] * page_size;
	chart.x = size_axis(bytes, count);
	chart_begin(&chart);
	for (size_t place = 0; place < simulation->policy_count; place++) {
		const struct sim_policy *policy = simulation->policies[policies[place]];

		for (size_t i = 0; i < count; i++)
			ratios[i] = simulation_miss_ratio(simulation, policies[place], sizes[i]);
		chart_line(&chart, style_of(policy), bytes, ratios, count);
		chart_legend(&chart, place, style_of(policy), sim_policy_title(policy).text);
	}
	chart_end(&chart);
	free(ratios);
	free(bytes);
	free(policies);
	free(sizes);
}
