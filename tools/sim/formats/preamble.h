/* SPDX-License-Identifier: BSD-3-Clause */
/* Finds the layout of a text trace, and where its rows start, from its first lines. */
#ifndef AMP_SIM_PREAMBLE_H
#define AMP_SIM_PREAMBLE_H

#include "sim/formats/columns.h"
#include "sim/formats/options.h"

#define PREAMBLE_LINES 32

struct preamble {
	struct layout layout;
	char separator;
	const struct sample *header; /* or NULL */

	/* What was read ahead, without fillers. Those from @next on are rows. */
	struct sample lines[PREAMBLE_LINES];
	size_t next, count;
	struct sample last_comment; /* above the first of them; some tools write their header so */
};

/* Fills a zeroed @preamble, or reports the cause and returns -1. Free it in any case. */
int preamble_read(struct preamble *preamble, struct lines *lines,
		  const struct input_options *options);
void preamble_free(struct preamble *preamble);

#endif
