/* SPDX-License-Identifier: BSD-3-Clause */
/* Draws the miss-ratio curves of a simulation as SVG. */
#ifndef AMP_SIM_PLOT_H
#define AMP_SIM_PLOT_H

#include <stdio.h>

#include "sim/simulation.h"

/* @heading is raw bytes, or NULL. */
void plot_curves(const struct simulation *simulation, uint32_t page_size, const char *heading,
		 int height, FILE *out);

#endif
