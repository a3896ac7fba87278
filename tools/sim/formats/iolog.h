/* SPDX-License-Identifier: BSD-3-Clause */
/* fio's iolog: "[MICROSECONDS] FILE ACTION [OFFSET LENGTH]", with the time from version 3 on. */
#ifndef AMP_SIM_IOLOG_H
#define AMP_SIM_IOLOG_H

#include "sim/formats/columns.h"

/* Fills @layout if @title is the first line of version 2 or 3. */
bool iolog_layout(struct layout *layout, const struct row *title);
/* Whether @line only adds, opens or closes a file. It may lose its last blanks. */
bool iolog_manages_file(char *line);

#endif
