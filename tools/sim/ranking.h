/* SPDX-License-Identifier: BSD-3-Clause */
/* Orders things by a number each. Equals keep their order. */
#ifndef AMP_SIM_RANKING_H
#define AMP_SIM_RANKING_H

#include <stddef.h>
#include <stdint.h>

/* These return indexes into @values, to be freed. */
size_t *rank_rising(const uint64_t *values, size_t count);
size_t *rank_falling(const uint64_t *values, size_t count);

#endif
