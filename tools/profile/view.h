/* SPDX-License-Identifier: BSD-3-Clause */
/* A profile as amp top shows it. */
#ifndef AMP_PROFILE_VIEW_H
#define AMP_PROFILE_VIEW_H

#include <stdio.h>

#include "profile/profile.h"
#include "lib/symbols.h"

struct profile_view {
	enum profile_order order;
	uint64_t limit; /* of contexts; 0 for all */
	bool json;
	/* The screen to fill; zeroes for output that may be as wide and long as it likes. */
	unsigned int columns, rows;
	struct symbols symbols;
};

void profile_print(struct profile_view *view, struct profile *profile, FILE *out);

#endif
