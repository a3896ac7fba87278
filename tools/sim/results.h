/* SPDX-License-Identifier: BSD-3-Clause */
/* Shows what a simulation found. Each form has the contexts too, if they were counted. */
#ifndef AMP_SIM_RESULTS_H
#define AMP_SIM_RESULTS_H

#include <stdio.h>

#include "sim/input.h"
#include "sim/simulation.h"

void results_print_table(const struct simulation *simulation, const struct input *input, FILE *out);
void results_print_csv(const struct simulation *simulation, const struct input *input, FILE *out);
void results_print_json(const struct simulation *simulation, const struct input *input, FILE *out);

#endif
