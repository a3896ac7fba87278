/* SPDX-License-Identifier: BSD-3-Clause */
/* One line on standard error that says how far a long run is. Silent unless that is a terminal. */
#ifndef AMP_SIM_PROGRESS_H
#define AMP_SIM_PROGRESS_H

#include <stdint.h>

/* Call it as often as is convenient, from any thread. A total of 0 is unknown. */
void progress_show(const char *activity, uint64_t done, uint64_t total);
void progress_clear(void);

#endif
