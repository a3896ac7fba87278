/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads our own traces. */
#ifndef AMP_SIM_NATIVE_H
#define AMP_SIM_NATIVE_H

#include "sim/input.h"

struct trace;

/* Keeps just the files at or below @under, unless that is NULL. */
struct input *native_open(const char *path, const char *under);
/* Reads the rest of @trace, which stays the caller's. */
struct input *input_from_trace(struct trace *trace, const char *name);

#endif
