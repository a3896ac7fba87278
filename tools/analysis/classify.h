/* SPDX-License-Identifier: BSD-3-Clause */
/* Finds the access pattern of each context in a trace. */
#ifndef AMP_CLASSIFY_H
#define AMP_CLASSIFY_H

#include "lib/bps.h"
#include "lib/trace.h"

struct classifier;

struct classifier *classifier_new(void);
/* Takes events in time order, and ignores all but accesses. File numbers are dense. */
void classifier_add(struct classifier *classifier, const struct trace_event *event);
/*
 * Fills an empty @bps, the busiest context first, and frees @classifier. @trace
 * gives the stacks, and may be NULL.
 */
void classifier_finish(struct classifier *classifier, const struct trace *trace, struct bps *bps);

/* All of the above, for the rest of @trace. Returns 0, or -1 after reporting why. */
int classify_trace(struct trace *trace, struct bps *bps);

/* What a reason in a .bps file means, as a phrase; NULL for an unknown one. */
const char *classify_explain(const char *reason);

#endif
