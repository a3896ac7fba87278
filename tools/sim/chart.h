/* SPDX-License-Identifier: BSD-3-Clause */
/* The frame of an SVG chart: its axes, grid and labels. Callers draw the data. */
#ifndef AMP_SIM_CHART_H
#define AMP_SIM_CHART_H

#include <stdbool.h>
#include <stdio.h>

enum axis_unit { AXIS_COUNT, AXIS_RATIO, AXIS_BYTES, AXIS_NS };

struct axis {
	const char *title;
	enum axis_unit unit;
	double low, high;
	bool logarithmic; /* then @low is above 0 */
};

struct chart {
	FILE *out;
	const char *description; /* for those who cannot see it */
	const char *heading; /* may be NULL */
	int width, height;
	int legend_width; /* kept free on the right */
	struct axis x, y;
};

void chart_begin(struct chart *chart);
void chart_end(const struct chart *chart);

/* From a value to pixels. */
double chart_x(const struct chart *chart, double value);
double chart_y(const struct chart *chart, double value);

/* Lines differ in both colour and dashes, by their @style, counted from 0. */
void chart_line(const struct chart *chart, size_t style, const double *x, const double *y,
		size_t count);
void chart_legend(const struct chart *chart, size_t place, size_t style, const char *name);

#endif
