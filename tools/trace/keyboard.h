/* SPDX-License-Identifier: BSD-3-Clause */
/* Single keys from standard input, which need not be a terminal. */
#ifndef AMP_TRACE_KEYBOARD_H
#define AMP_TRACE_KEYBOARD_H

#include <stdbool.h>
#include <termios.h>

struct keyboard {
	int fd; /* for poll(); -1 when no key can come */
	bool is_terminal;
	struct termios saved;
};

/* A job in the background leaves its terminal alone. */
void keyboard_open(struct keyboard *keyboard);
/* After poll() has reported @fd: the key, or -1. */
int keyboard_read(struct keyboard *keyboard);
void keyboard_close(struct keyboard *keyboard);

#endif
