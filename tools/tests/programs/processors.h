/* SPDX-License-Identifier: BSD-3-Clause */
/* For programs whose threads race on two CPUs. */
#ifndef TESTS_PROCESSORS_H
#define TESTS_PROCESSORS_H

#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <time.h>

#define NS_PER_SECOND 1000000000L

static inline long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static inline void move_to_cpu(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot run on CPU %d", cpu);
}

/* It runs until the program ends. */
static inline void start_thread(void *(*work)(void *), void *argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, work, argument))
		errx(1, "cannot start a thread");
}

#endif
