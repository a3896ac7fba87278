/* SPDX-License-Identifier: BSD-3-Clause */
/* Makes a trace from events that a test spells out. One at a time. */
#ifndef TESTS_RECORDING_H
#define TESTS_RECORDING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/trace_writer.h"

/* Files 0 to 7 are /f0 to /f6 and /f0 again. Process 1 is "one", and 2 is "two". */
void recording_start(void);
void recording_wait(uint64_t ns);
/* Fills in the time, and a process and thread of 1 where they are 0. */
void recording_add(struct trace_event event);
/* The files are gone already; the caller closes the trace. */
struct trace *recording_finish(void);

#endif
