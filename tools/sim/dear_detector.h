/* SPDX-License-Identifier: BSD-3-Clause */
/* DEAR's detector (Choi, Noh, Min and Cho, 1999): a verdict per process, renewed periodically. */
#ifndef AMP_SIM_DEAR_DETECTOR_H
#define AMP_SIM_DEAR_DETECTOR_H

#include "sim/workload.h"

#define DEAR_PERIOD 500

enum dear_pattern { DEAR_OTHER, DEAR_SEQUENTIAL, DEAR_LOOP, DEAR_CLUSTERED, DEAR_PROBABILISTIC };

struct dear_detector;

struct dear_detector *dear_detector_new(const struct workload *workload);
void dear_detector_free(struct dear_detector *detector);
void dear_observe(struct dear_detector *detector, const struct sim_access *access);
enum dear_pattern dear_pattern(const struct dear_detector *detector, uint32_t process);
/* How often the page has been used, by any process. */
uint32_t dear_frequency(const struct dear_detector *detector, uint32_t page);

#endif
