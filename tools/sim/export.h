/* SPDX-License-Identifier: BSD-3-Clause */
/* Writes a trace for other programs. Each reports a failure and returns -1. */
#ifndef AMP_SIM_EXPORT_H
#define AMP_SIM_EXPORT_H

#include <stdio.h>

#include "sim/input.h"

/* One record for each access to a page. Pages get ids from 1, in order of first use. */
int export_oracle(struct input *input, FILE *out);
int export_csv(struct input *input, FILE *out);
/* One line for each request. */
int export_fio(struct input *input, FILE *out);

#endif
