/* SPDX-License-Identifier: BSD-3-Clause */
/* Talks to the kernel's tracer. Failures are reported here. */
#ifndef AMP_TRACE_KERNEL_H
#define AMP_TRACE_KERNEL_H

#include <stdbool.h>

#define TRACECTL_PATH "/proc/tracectl"

/* Returns a descriptor, unless the kernel's records are ones that we cannot read. */
int tracectl_open(void);
/* The AMP_EVENTS_* that the open tracer cannot record. */
unsigned int tracectl_missing_classes(void);
/* Whether the caller could start a trace of any class now. Prints and loads nothing. */
bool tracectl_is_free(void);
/* Sends one command. A refusal is reported in the kernel's words. */
int tracectl_send(int fd, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
