/* SPDX-License-Identifier: BSD-3-Clause */
/* Tells the format of a trace without a header from the kinds of its fields. */
#ifndef AMP_SIM_SHAPES_H
#define AMP_SIM_SHAPES_H

#include "sim/formats/row.h"
#include "sim/input.h"

/* The format that the rows can only be, or else, with *@is_sure false, one that they may be. */
enum input_format format_of_rows(const struct sample *rows, size_t count, bool *is_sure);
/* In a log of fio's without offsets, a priority stands in their place. */
bool fio_log_has_offsets(const struct sample *rows, size_t count);

#endif
