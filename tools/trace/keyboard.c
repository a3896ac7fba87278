// SPDX-License-Identifier: BSD-3-Clause
#include "trace/keyboard.h"

#include <errno.h>
#include <unistd.h>

static bool in_background(void)
{
	pid_t foreground = tcgetpgrp(STDIN_FILENO);

	return foreground > 0 && foreground != getpgrp();
}

void keyboard_open(struct keyboard *keyboard)
{
	struct termios single_keys;

	*keyboard = (struct keyboard){ .fd = in_background() ? -1 : STDIN_FILENO };
	if (keyboard->fd < 0 || tcgetattr(STDIN_FILENO, &keyboard->saved))
		return;
	single_keys = keyboard->saved;
	single_keys.c_lflag &= ~(ICANON | ECHO);
	single_keys.c_cc[VMIN] = 1;
	single_keys.c_cc[VTIME] = 0;
	keyboard->is_terminal = !tcsetattr(STDIN_FILENO, TCSANOW, &single_keys);
}

int keyboard_read(struct keyboard *keyboard)
{
	unsigned char key;
	ssize_t size = in_background() ? 0 : read(STDIN_FILENO, &key, 1);

	if (size == 1)
		return key;
	if (!size || (errno != EINTR && errno != EAGAIN))
		keyboard->fd = -1;
	return -1;
}

void keyboard_close(struct keyboard *keyboard)
{
	/* Flushing keeps the rest of an arrow key from the shell. */
	if (keyboard->is_terminal && !in_background())
		tcsetattr(STDIN_FILENO, TCSAFLUSH, &keyboard->saved);
	*keyboard = (struct keyboard){ .fd = -1 };
}
