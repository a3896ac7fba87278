// SPDX-License-Identifier: BSD-3-Clause
#include "report/timeline.h"

#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "sim/chart.h"

#define WIDTH 460
#define HEIGHT 180
/* A picture with more vertical strokes than this is drawn more coarsely. */
#define MAX_STROKES 1500
/* So few strokes are drawn thicker, to be seen. */
#define FEW_STROKES 60
#define COARSE_FOR_FEW 3

struct extent {
	uint64_t first, last; /* pages of the file */
	double base; /* where @first lies in the picture */
};

void timeline_free(struct timeline *timeline)
{
	free(timeline->extents);
	map_free(&timeline->files);
}

static void measure(struct timeline *timeline, const struct trace_event *event)
{
	size_t known = timeline->files.count, number = map_number(&timeline->files, event->file);
	struct extent *extent;

	if (!known)
		timeline->first_ns = event->time_ns;
	timeline->last_ns = max(timeline->last_ns, event->time_ns);
	if (number == known) {
		timeline->extents =
			xgrow(timeline->extents, &timeline->capacity, known + 1, sizeof(*extent));
		timeline->extents[number].first = event->page;
	}
	extent = &timeline->extents[number];
	extent->first = min(extent->first, event->page);
	extent->last = max(extent->last, event->page + event->pages - 1);
}

static void stack_extents(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->files.count; i++) {
		struct extent *extent = &timeline->extents[i];

		extent->base = timeline->height;
		timeline->height += (double)(extent->last - extent->first) + 1;
	}
	timeline->accesses = 0;
}

static size_t cell(double share, size_t cells)
{
	return (size_t)min(share * (double)cells, (double)cells - 1);
}

static void mark(struct timeline *timeline, const struct trace_event *event)
{
	const uint64_t *number = map_find(&timeline->files, event->file);
	double time = (double)(event->time_ns - timeline->first_ns), bottom, top;
	size_t column, row, last_row;

	/* A trace that is still being written may have changed since it was measured. */
	if (!number)
		return;
	column = cell(time / ((double)(timeline->last_ns - timeline->first_ns) + 1),
		      TIMELINE_COLUMNS);
	bottom = timeline->extents[*number].base +
		 (double)(event->page - timeline->extents[*number].first);
	top = bottom + (double)event->pages - 1e-3;
	last_row = cell(top / timeline->height, TIMELINE_ROWS);
	for (row = cell(bottom / timeline->height, TIMELINE_ROWS); row <= last_row; row++)
		timeline->used[column][row] = true;
}

static int each_access(struct timeline *timelines, const struct map *places, struct trace *trace,
		       void (*visit)(struct timeline *timeline, const struct trace_event *event))
{
	struct trace_event event;
	int result;

	if (trace_rewind(trace))
		return -1;
	while ((result = trace_next(trace, &event)) > 0) {
		const uint64_t *place = map_find(places, event.context);

		if (place && trace_is_access(&event) &&
		    timelines[*place].accesses < timelines[*place].limit) {
			timelines[*place].accesses += event.pages;
			visit(&timelines[*place], &event);
		}
	}
	return result;
}

int timelines_fill(struct timeline *timelines, size_t count, struct trace *trace)
{
	struct map places = { 0 };
	int result;

	for (size_t i = 0; i < count; i++)
		*map_insert(&places, timelines[i].context, NULL) = i;
	result = each_access(timelines, &places, trace, measure);
	for (size_t i = 0; i < count; i++)
		stack_extents(&timelines[i]);
	if (!result)
		result = each_access(timelines, &places, trace, mark);
	map_free(&places);
	return result;
}

/* Of a picture whose cells are @grain by @grain of the finest. */
static bool is_used(const struct timeline *timeline, int grain, int column, int row)
{
	for (int x = column * grain; x < min((column + 1) * grain, TIMELINE_COLUMNS); x++)
		for (int y = row * grain; y < min((row + 1) * grain, TIMELINE_ROWS); y++)
			if (timeline->used[x][y])
				return true;
	return false;
}

/* Returns the number of strokes. With @out NULL it only counts them. */
static int put_strokes(const struct timeline *timeline, int grain, FILE *out)
{
	int strokes = 0, pen_x = 0, pen_y = 0;

	for (int column = 0; column * grain < TIMELINE_COLUMNS; column++) {
		for (int row = 0; row * grain < TIMELINE_ROWS; row++) {
			int start = row;

			while (is_used(timeline, grain, column, row))
				row++;
			if (row == start)
				continue;
			if (out)
				fprintf(out, "m%d %dv%d", column - pen_x, start - pen_y,
					row - start);
			pen_x = column;
			pen_y = row;
			strokes++;
		}
	}
	return strokes;
}

void timeline_draw(const struct timeline *timeline, FILE *out)
{
	struct chart chart = {
		.out = out,
		.description = "The pages that this context used, against time",
		.width = WIDTH,
		.height = HEIGHT,
		.x = { "time since its first access", AXIS_NS, 0,
		       (double)(timeline->last_ns - timeline->first_ns), false },
		.y = { "place in its files", AXIS_BYTES, 0, timeline->height * TRACE_PAGE_SIZE,
		       false },
	};
	int grain = put_strokes(timeline, 1, NULL) <= FEW_STROKES ? COARSE_FOR_FEW : 1;
	double left, bottom;

	while (put_strokes(timeline, grain, NULL) > MAX_STROKES)
		grain++;
	chart_begin(&chart);
	left = chart_x(&chart, 0);
	bottom = chart_y(&chart, 0);
	fprintf(out,
		"<path transform=\"translate(%.1f %.1f) scale(%.4f %.4f)\" stroke=\"#0072b2\" "
		"stroke-width=\"1.2\" d=\"M.5 0",
		left, bottom, (chart_x(&chart, chart.x.high) - left) * grain / TIMELINE_COLUMNS,
		(chart_y(&chart, chart.y.high) - bottom) * grain / TIMELINE_ROWS);
	put_strokes(timeline, grain, out);
	fputs("\"/>\n", out);
	chart_end(&chart);
}
