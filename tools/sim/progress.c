// SPDX-License-Identifier: BSD-3-Clause
#include "sim/progress.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/clock.h"

#define FIRST_AFTER_NS NS_PER_S
#define EVERY_NS (200 * NS_PER_MS)
#define ERASE_LINE "\033[K"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* covers the two below */
static uint64_t due;
static bool visible;

/* The cursor stays at the start of the line, so that a message overwrites it. */
static void draw(const char *activity, double done, double total)
{
	if (total)
		fprintf(stderr, ERASE_LINE "%s: %.0f%%\r", activity, 100 * done / total);
	else
		fprintf(stderr, ERASE_LINE "%s: %.1f million\r", activity, done / 1e6);
	visible = true;
}

void progress_show(const char *activity, uint64_t done, uint64_t total)
{
	uint64_t now = monotonic_ns();

	pthread_mutex_lock(&lock);
	if (!due)
		due = now + FIRST_AFTER_NS;
	if (now >= due) {
		due = now + EVERY_NS;
		if (isatty(STDERR_FILENO))
			draw(activity, (double)done, (double)total);
	}
	pthread_mutex_unlock(&lock);
}

void progress_clear(void)
{
	pthread_mutex_lock(&lock);
	if (visible)
		fputs(ERASE_LINE, stderr);
	visible = false;
	pthread_mutex_unlock(&lock);
}
