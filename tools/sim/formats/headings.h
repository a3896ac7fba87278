/* SPDX-License-Identifier: BSD-3-Clause */
/* Gives the columns of a trace their roles, from its header and from --columns. */
#ifndef AMP_SIM_HEADINGS_H
#define AMP_SIM_HEADINGS_H

#include "sim/formats/columns.h"

/* @header may be NULL. Returns NULL, or what is missing, to be freed. */
char *layout_from_header(struct layout *layout, const struct row *header,
			 const struct column_choice *choice);
/*
 * Says what each of the @width columns is taken for. Fails if one that could
 * change the result is left without a role, unless the user has left it so.
 */
int layout_explain(const struct layout *layout, const struct row *header, size_t width,
		   const struct column_choice *choice, const char *name);

#endif
