/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads the traces that have a request a line. */
#ifndef AMP_SIM_TEXT_TRACE_H
#define AMP_SIM_TEXT_TRACE_H

#include "lib/stream.h"
#include "sim/formats/options.h"

/* Takes over @stream, and closes it on failure too. */
struct input *text_trace_open(struct stream *stream, const struct input_options *options);

#endif
