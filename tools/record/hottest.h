/* SPDX-License-Identifier: BSD-3-Clause */
/* Tells the tracer which contexts to trace, from what the profile knows of them. */
#ifndef AMP_RECORD_HOTTEST_H
#define AMP_RECORD_HOTTEST_H

#include "profile/profile.h"

/* AMP_MAX_SELECTED in the kernel. */
#define MAX_SELECTED_CONTEXTS 64

struct hottest {
	/* Set by the caller. */
	uint64_t wanted; /* 0 if there is nothing to pick */
	enum profile_order order;
	uint64_t warm_up_ns; /* 0 to go by how much has been seen */
	bool quiet;

	bool picked;
	/* Private. */
	int hold;
	struct profile start;
};

/* These return 0 or -1. @control is the tracer's descriptor. */

/* Selects @contexts, with their sites if a profile is running that has seen them. */
int select_known_contexts(int control, const uint64_t *contexts, size_t count);

/* Begins step one, before the tracer starts. */
int hottest_begin(struct hottest *hottest, int control);
/* Call it now and then. Once step one has seen enough, it picks and ends it. */
int hottest_poll(struct hottest *hottest, int control);
void hottest_end(struct hottest *hottest);

#endif
