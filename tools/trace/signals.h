/* SPDX-License-Identifier: BSD-3-Clause */
/* For commands that run until they are told to stop, and must then tidy up. */
#ifndef AMP_TRACE_SIGNALS_H
#define AMP_TRACE_SIGNALS_H

#include <signal.h>

/*
 * Blocks the signals that would end the program, and SIGCHLD. Returns a signalfd
 * for them, or -1 after a report. Broken pipes and file size limits become errors
 * of write(). @old, which may be NULL, gets the mask from before.
 */
int signals_open(sigset_t *old);

#endif
