/* SPDX-License-Identifier: BSD-3-Clause */
/* SplitMix64: the same numbers from the same seed, on every machine and in every thread. */
#ifndef AMP_SIM_RANDOM_H
#define AMP_SIM_RANDOM_H

#include <stdint.h>

#define RANDOM_STEP 0x9e3779b97f4a7c15ULL

/* One-to-one, and every bit of the input affects every bit of the result. */
static inline uint64_t random_mix(uint64_t value)
{
	value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9ULL;
	value = (value ^ (value >> 27)) * 0x94d049bb133111ebULL;
	return value ^ (value >> 31);
}

static inline uint64_t random_next(uint64_t *state)
{
	*state += RANDOM_STEP;
	return random_mix(*state);
}

static inline uint32_t random_below(uint64_t *state, uint32_t limit)
{
	return ((random_next(state) >> 32) * limit) >> 32;
}

#endif
