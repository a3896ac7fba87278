// SPDX-License-Identifier: BSD-3-Clause
#include "sim/chart.h"

#include <math.h>

#include "lib/kernel_compat.h"
#include "lib/text.h"
#include "lib/units.h"

#define MARGIN_LEFT 78
#define MARGIN_RIGHT 30
#define MARGIN_TOP 12
#define MARGIN_BOTTOM 44
#define HEADING_HEIGHT 28
#define LEGEND_ROW 20
#define X_TICK_SPACING 90
#define Y_TICK_SPACING 45
#define MAX_MARKED_POINTS 32

/* The colours start with Okabe and Ito's, which the colour-blind can tell apart. */
static const struct {
	const char *colour, *dashes;
} styles[] = {
	{ "#000000", "2 4" },  { "#d55e00", "none" },	 { "#0072b2", "none" },
	{ "#009e73", "9 4" },  { "#cc79a7", "5 3" },	 { "#e69f00", "12 3 3 3" },
	{ "#56b4e9", "7 7" },  { "#7f7f7f", "none" },	 { "#882255", "3 2" },
	{ "#999933", "14 5" }, { "#332288", "6 2 2 2" }, { "#44aa99", "none" },
};

static int top(const struct chart *chart)
{
	return MARGIN_TOP + (chart->heading ? HEADING_HEIGHT : 0);
}

static int bottom(const struct chart *chart)
{
	return chart->height - MARGIN_BOTTOM;
}

static int right(const struct chart *chart)
{
	return chart->width - MARGIN_RIGHT - chart->legend_width;
}

static double share(const struct axis *axis, double value)
{
	if (axis->logarithmic)
		return log(value / axis->low) / log(axis->high / axis->low);
	return (value - axis->low) / (axis->high - axis->low);
}

double chart_x(const struct chart *chart, double value)
{
	return MARGIN_LEFT + share(&chart->x, value) * (right(chart) - MARGIN_LEFT);
}

double chart_y(const struct chart *chart, double value)
{
	return bottom(chart) - share(&chart->y, value) * (bottom(chart) - top(chart));
}

/* The round distance, or on a logarithmic axis factor, that gives at most @ticks steps. */
static double tick_step(const struct axis *axis, int ticks)
{
	double least = (axis->high - axis->low) / ticks, decade;

	if (axis->logarithmic)
		return exp2(ceil(log2(axis->high / axis->low) / ticks));
	if (axis->unit != AXIS_RATIO)
		least = max(least, 1.0);
	if (axis->unit == AXIS_BYTES)
		return exp2(ceil(log2(least)));
	decade = pow(10, floor(log10(least)));
	if (least <= decade)
		return decade;
	return least <= 2 * decade ? 2 * decade : least <= 5 * decade ? 5 * decade : 10 * decade;
}

static void put_value(FILE *out, enum axis_unit unit, double value)
{
	if (unit == AXIS_RATIO) {
		fprintf(out, "%.4g%%", 100 * value);
	} else if (value < 1) {
		fputc('0', out);
	} else if (unit == AXIS_COUNT) {
		double scale = value >= 1e6 ? 1e6 : value >= 1e4 ? 1e3 : 1;

		fprintf(out, "%.5g%s", value / scale, scale == 1e6 ? "M" : scale == 1e3 ? "k" : "");
	} else {
		uint64_t whole = (uint64_t)min(value, 0x1p63);
		struct short_text label =
			unit == AXIS_BYTES ? format_size(whole) : format_duration(whole);
		char *needless = strstr(label.text, ".0 ");

		if (needless)
			memmove(needless, needless + 2, strlen(needless + 2) + 1);
		fputs(label.text, out);
	}
}

static void put_tick(const struct chart *chart, const struct axis *axis, double value)
{
	if (axis == &chart->x)
		fprintf(chart->out,
			"<path d=\"M%.1f %dV%d\" stroke=\"#e4e4e4\"/>"
			"<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">",
			chart_x(chart, value), top(chart), bottom(chart), chart_x(chart, value),
			bottom(chart) + 17);
	else
		fprintf(chart->out,
			"<path d=\"M%d %.1fH%d\" stroke=\"#e4e4e4\"/>"
			"<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">",
			MARGIN_LEFT, chart_y(chart, value), right(chart), MARGIN_LEFT - 7,
			chart_y(chart, value) + 4);
	put_value(chart->out, axis->unit, value);
	fputs("</text>\n", chart->out);
}

static void put_ticks(const struct chart *chart, const struct axis *axis, int ticks)
{
	double step = tick_step(axis, ticks);
	double first =
		axis->logarithmic ? exp2(ceil(log2(axis->low))) : ceil(axis->low / step) * step;

	for (int i = 0; i <= ticks; i++) {
		double value = axis->logarithmic ? first * pow(step, i) : first + i * step;

		if (share(axis, value) < 1.001)
			put_tick(chart, axis, value);
	}
}

static void put_text(FILE *out, const char *raw, const char *closing)
{
	text_put(out, raw, TEXT_XML);
	fputs(closing, out);
}

static void widen_if_empty(struct axis *axis)
{
	if (axis->high <= axis->low)
		axis->high = axis->low > 0 ? 2 * axis->low : 1;
}

void chart_begin(struct chart *chart)
{
	FILE *out = chart->out;

	widen_if_empty(&chart->x);
	widen_if_empty(&chart->y);
	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
		"viewBox=\"0 0 %d %d\" role=\"img\" font-family=\"sans-serif\" font-size=\"12\" "
		"fill=\"#333\">\n<title>",
		chart->width, chart->height, chart->width, chart->height);
	put_text(out, chart->description, "</title>\n");
	fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", out);
	if (chart->heading) {
		fprintf(out, "<text x=\"%d\" y=\"24\" font-size=\"15\">", MARGIN_LEFT);
		put_text(out, chart->heading, "</text>\n");
	}
	put_ticks(chart, &chart->x, max((right(chart) - MARGIN_LEFT) * 3 / 2 / X_TICK_SPACING, 2));
	put_ticks(chart, &chart->y, max((bottom(chart) - top(chart)) * 3 / 2 / Y_TICK_SPACING, 2));
	fprintf(out, "<path d=\"M%d %dV%dH%d\" fill=\"none\" stroke=\"#777\"/>\n", MARGIN_LEFT,
		top(chart), bottom(chart), right(chart));
	fprintf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">",
		(MARGIN_LEFT + right(chart)) / 2, chart->height - 8);
	put_text(out, chart->x.title, "</text>\n");
	fprintf(out, "<text transform=\"translate(14 %d) rotate(-90)\" text-anchor=\"middle\">",
		(top(chart) + bottom(chart)) / 2);
	put_text(out, chart->y.title, "</text>\n");
}

void chart_end(const struct chart *chart)
{
	fputs("</svg>\n", chart->out);
}

static void end_path(FILE *out, size_t style)
{
	style %= ARRAY_SIZE(styles);
	fprintf(out,
		"\" fill=\"none\" stroke=\"%s\" stroke-dasharray=\"%s\" stroke-width=\"2\" "
		"stroke-linejoin=\"round\"/>\n",
		styles[style].colour, styles[style].dashes);
}

void chart_line(const struct chart *chart, size_t style, const double *x, const double *y,
		size_t count)
{
	fputs("<path d=\"", chart->out);
	for (size_t i = 0; i < count; i++)
		fprintf(chart->out, "%c%.1f %.1f", i ? 'L' : 'M', chart_x(chart, x[i]),
			chart_y(chart, y[i]));
	end_path(chart->out, style);
	for (size_t i = 0; count <= MAX_MARKED_POINTS && i < count; i++)
		fprintf(chart->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\" fill=\"%s\"/>\n",
			chart_x(chart, x[i]), chart_y(chart, y[i]),
			styles[style % ARRAY_SIZE(styles)].colour);
}

void chart_legend(const struct chart *chart, size_t place, size_t style, const char *name)
{
	int x = right(chart) + 18, y = top(chart) + 10 + (int)place * LEGEND_ROW;

	fprintf(chart->out, "<path d=\"M%d %dh34", x, y);
	end_path(chart->out, style);
	fprintf(chart->out, "<text x=\"%d\" y=\"%d\">", x + 41, y + 4);
	put_text(chart->out, name, "</text>\n");
}
