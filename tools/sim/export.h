/* SPDX-License-Identifier: BSD-3-Clause */
/* Writes a trace for other simulators, one record for each access to a page. */
#ifndef AMP_SIM_EXPORT_H
#define AMP_SIM_EXPORT_H

#include <stdio.h>

#include "sim/input.h"

/* Pages get ids from 1, in order of first use. Both report a failure and return -1. */
int export_oracle(struct input *input, FILE *out);
int export_csv(struct input *input, FILE *out);

#endif
