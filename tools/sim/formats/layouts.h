/* SPDX-License-Identifier: BSD-3-Clause */
/* The layouts of published traces, and how to tell them apart. */
#ifndef AMP_SIM_LAYOUTS_H
#define AMP_SIM_LAYOUTS_H

#include "sim/formats/columns.h"

/* Each returns NULL where there is none. */
const struct layout *layout_of_format(enum input_format format);
/* The one that a row can only be. */
const struct layout *layout_of_row(const struct row *row, char separator);
/* The one whose publisher's header this is, if its headings alone would mislead. */
const struct layout *layout_of_header(const struct row *header);

#endif
