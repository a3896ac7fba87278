// SPDX-License-Identifier: BSD-3-Clause
/*
 * pcc_period() grows with time for some loops and not for others, so no order
 * lasts. But the slowest loop has either the longest measured period or the
 * longest silence, and those orders do last. A tournament tree keeps both. Its
 * matches are replayed at a search, and only for the contexts that changed.
 */
#include "sim/pcc_loops.h"

#define NOBODY 0

/* The winners among the contexts below a node, each plus 1. */
struct pcc_match {
	uint32_t by_period, by_silence;
};

void pcc_loops_init(struct pcc_loops *loops, const struct pcc_detector *detector, uint32_t contexts)
{
	id_set_init(&loops->held, contexts);
	id_set_init(&loops->changed, contexts);
	loops->detector = detector;
	loops->leaves = contexts;
	loops->matches = xcalloc(2 * loops->leaves, sizeof(*loops->matches));
}

void pcc_loops_destroy(struct pcc_loops *loops)
{
	id_set_destroy(&loops->held);
	id_set_destroy(&loops->changed);
	free(loops->matches);
}

void pcc_loops_note(struct pcc_loops *loops, uint32_t context)
{
	if (id_set_has(&loops->held, context) && !id_set_has(&loops->changed, context))
		id_set_add(&loops->changed, context);
}

void pcc_loops_add(struct pcc_loops *loops, uint32_t context)
{
	id_set_add(&loops->held, context);
	pcc_loops_note(loops, context);
}

void pcc_loops_remove(struct pcc_loops *loops, uint32_t context)
{
	pcc_loops_note(loops, context);
	/* The last takes its place, and so wins other ties. */
	pcc_loops_note(loops, loops->held.members[loops->held.size - 1]);
	id_set_remove(&loops->held, context);
}

static double measured_period(const struct pcc_detector *detector, uint32_t context)
{
	return detector->contexts[context].period;
}

static inline uint32_t winner(const struct pcc_loops *loops, uint32_t one, uint32_t other,
			      double (*score)(const struct pcc_detector *detector,
					      uint32_t context))
{
	double lead;

	if (one == NOBODY || other == NOBODY)
		return one == NOBODY ? other : one;
	lead = score(loops->detector, one - 1) - score(loops->detector, other - 1);
	if (lead)
		return lead > 0 ? one : other;
	return loops->held.place[one - 1] < loops->held.place[other - 1] ? one : other;
}

static void replay_matches(struct pcc_loops *loops, uint32_t context)
{
	uint32_t entrant = id_set_has(&loops->held, context) ? context + 1 : NOBODY;
	size_t node = loops->leaves + context;

	loops->matches[node] = (struct pcc_match){ entrant, entrant };
	while (node /= 2) {
		const struct pcc_match *left = &loops->matches[2 * node], *right = left + 1;

		loops->matches[node] = (struct pcc_match){
			winner(loops, left->by_period, right->by_period, measured_period),
			winner(loops, left->by_silence, right->by_silence, pcc_silence),
		};
	}
}

uint32_t pcc_loops_slowest(struct pcc_loops *loops)
{
	const struct pcc_match *final = &loops->matches[1];

	while (loops->changed.size)
		replay_matches(loops, loops->changed.members[--loops->changed.size]);
	return winner(loops, final->by_period, final->by_silence, pcc_period) - 1;
}
