/* SPDX-License-Identifier: BSD-3-Clause */
/* What commands check about the trace that they are given. */
#ifndef AMP_ANALYSIS_SOURCE_H
#define AMP_ANALYSIS_SOURCE_H

#include "lib/trace.h"

/* Like trace_open(), but refuses a trace that lacks one of the AMP_EVENTS_* @classes. */
struct trace *source_open(const char *path, unsigned int classes);
/* Reports and returns true if writing @output would destroy a file of the trace. */
bool source_is_output(const char *path, const char *output);

#endif
