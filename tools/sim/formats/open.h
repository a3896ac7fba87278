/* SPDX-License-Identifier: BSD-3-Clause */
/* Finds the reader for a trace. */
#ifndef AMP_SIM_OPEN_H
#define AMP_SIM_OPEN_H

#include "sim/formats/options.h"

/* These two take an option's value, and return an exit status. */
int input_choose_format(void *options, const char *name);
int input_choose_columns(void *options, const char *columns);

/* "-" is standard input. Reports a failure and returns NULL. */
struct input *input_open(const char *path, const struct input_options *options);

#endif
