/* SPDX-License-Identifier: BSD-3-Clause */
/* How the user wants a trace to be read. */
#ifndef AMP_SIM_OPTIONS_H
#define AMP_SIM_OPTIONS_H

#include "sim/input.h"

struct input_options {
	enum input_format format;
	const char *columns; /* "page=2,context=caller"; or NULL */
	const char *under; /* keeps just the files at or below this path; or NULL */
	bool reads_only;
};

#endif
