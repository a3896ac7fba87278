/* SPDX-License-Identifier: BSD-3-Clause */
#ifndef TESTS_RUN_THREADS_H
#define TESTS_RUN_THREADS_H

#include <err.h>
#include <pthread.h>

#define MOST_THREADS 64

/* Runs @work in @count threads at once, and waits for them all. */
static inline void run_threads(long count, void *(*work)(void *))
{
	pthread_t threads[MOST_THREADS];

	if (count < 1 || count > MOST_THREADS)
		errx(2, "there may be 1 to %d threads", MOST_THREADS);
	for (long i = 0; i < count; i++)
		if (pthread_create(&threads[i], NULL, work, NULL))
			errx(1, "cannot start a thread");
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

#endif
