// SPDX-License-Identifier: BSD-3-Clause
#include "sim/progress.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define FIRST_AFTER_SECONDS 1.0
#define EVERY_SECONDS 0.2
#define ERASE_LINE "\033[K"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* covers the two below */
static double due;
static bool visible;

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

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
	double now = seconds();

	pthread_mutex_lock(&lock);
	if (!due)
		due = now + FIRST_AFTER_SECONDS;
	if (now >= due) {
		due = now + EVERY_SECONDS;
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
