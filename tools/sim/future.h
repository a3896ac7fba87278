/* SPDX-License-Identifier: BSD-3-Clause */
/* When each page is used next. */
#ifndef AMP_SIM_FUTURE_H
#define AMP_SIM_FUTURE_H

#include "sim/workload.h"

/* No access can be followed by the first one. */
#define FUTURE_NEVER 0

/*
 * Returns, for each access, the position of the next one to the same page; to
 * be freed. Reports a failure and returns NULL.
 */
uint32_t *future_compute(const struct workload *workload);

#endif
