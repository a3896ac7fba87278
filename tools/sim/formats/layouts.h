/* SPDX-License-Identifier: BSD-3-Clause */
/* The layouts of published traces: by the places of their columns, or by their headings. */
#ifndef AMP_SIM_LAYOUTS_H
#define AMP_SIM_LAYOUTS_H

#include "sim/formats/columns.h"

/* A header whose words would mislead, if it were not known as a whole. */
struct dialect {
	enum input_format format;
	const char *signature[6]; /* it has all of these */
	const char *headings[ROLES]; /* that differ from the usual */
	const char *ignored[5];
	const char *wide;
	double time_unit_ns;
	unsigned int notations;
};

/* NULL where there is none. */
const struct layout *layout_of_format(enum input_format format);
/* Never NULL: any other header, and none, is plain CSV. */
const struct dialect *dialect_of_header(const struct row *header);

#endif
