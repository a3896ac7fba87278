/* SPDX-License-Identifier: BSD-3-Clause */
/* Points in monotonic time, in nanoseconds. */
#ifndef AMP_CLOCK_H
#define AMP_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL
#define NEVER UINT64_MAX

static inline uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline uint64_t time_after(uint64_t start_ns, uint64_t duration_ns)
{
	return duration_ns > NEVER - start_ns ? NEVER : start_ns + duration_ns;
}

static inline struct timespec time_until(uint64_t deadline_ns)
{
	uint64_t now = monotonic_ns(), rest = deadline_ns > now ? deadline_ns - now : 0;

	return (struct timespec){ (time_t)(rest / NS_PER_S), (long)(rest % NS_PER_S) };
}

#endif
