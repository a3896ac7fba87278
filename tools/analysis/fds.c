// SPDX-License-Identifier: BSD-3-Clause
/*
 * A descriptor is a number in a table. fork() gives the child a new table, whose
 * inherited descriptors were never seen to open, so closing them ends nothing in
 * the parent. That is why copies of tables need no handling here.
 */
#include "analysis/fds.h"

#include <math.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/kernel_compat.h"
#include "lib/sort.h"

#define NO_GROUP UINT32_MAX
/* A table is contended if two threads each open or close so often, and all at such a rate. */
#define BUSY_OPERATIONS 50
#define CONTENDED_PER_SECOND 100

enum state { UNUSED, OPENED, DUPLICATED, CLOSED };

struct descriptor {
	uint64_t opened_ns;
	uint32_t groups[FDS_GROUPINGS];
	uint8_t state;
	bool standard; /* input, output or error */
};

struct analysis {
	struct fds *fds;
	const struct trace *trace;
	struct map group_numbers[FDS_GROUPINGS];
	struct map descriptor_numbers; /* by table and number */
	struct descriptor *descriptors;
	size_t descriptor_capacity;
	struct map table_numbers;
	struct map thread_operations; /* by table and thread */
	uint64_t second, opens_in_second;
};

static uint64_t in_table(const struct trace_event *event, uint32_t number)
{
	return (uint64_t)event->table << 32 | number;
}

static const char *command_of(struct analysis *analysis, uint32_t pid)
{
	return pool_add(&analysis->fds->commands, trace_command(analysis->trace, pid));
}

static uint32_t find_group(struct analysis *analysis, enum fds_grouping grouping, uint64_t key,
			   const char *name)
{
	struct fds_groups *by = &analysis->fds->by[grouping];
	size_t number = map_number(&analysis->group_numbers[grouping], key);

	if (number == by->count)
		*ARRAY_APPEND(by->groups, by->count, by->capacity) =
			(struct fds_group){ .key = key, .name = name };
	return number;
}

static void join_groups(struct analysis *analysis, const struct trace_event *event,
			uint32_t *groups)
{
	struct fds *fds = analysis->fds;
	size_t command = pool_index(&fds->commands, trace_command(analysis->trace, event->pid));

	groups[FDS_BY_TYPE] =
		find_group(analysis, FDS_BY_TYPE, event->type, trace_type_name(event->type));
	groups[FDS_BY_COMMAND] =
		find_group(analysis, FDS_BY_COMMAND, command, fds->commands.strings[command]);
	groups[FDS_BY_CONTEXT] = find_group(analysis, FDS_BY_CONTEXT, event->context, NULL);
	groups[FDS_BY_NUMBER] = find_group(analysis, FDS_BY_NUMBER, event->fd, NULL);
	groups[FDS_BY_PATH] = NO_GROUP;
	if (event->file != TRACE_NO_FILE) {
		size_t path = path_number(&fds->paths, analysis->trace, event->file);

		groups[FDS_BY_PATH] =
			find_group(analysis, FDS_BY_PATH, path, fds->paths.pool.strings[path]);
	}
}

static void add_counts(struct fds_counts *sum, const struct fds_counts *change)
{
	sum->opens += change->opens;
	sum->dups += change->dups;
	sum->closes += change->closes;
	sum->left_at_exit += change->left_at_exit;
	sum->still_open += change->still_open;
	sum->recycled += change->recycled;
	sum->aged += change->aged;
	sum->short_lived += change->short_lived;
	sum->age_sum_ns += change->age_sum_ns;
}

static void count(struct fds *fds, const struct descriptor *descriptor, struct fds_counts change)
{
	add_counts(&fds->total, &change);
	for (int by = 0; by < FDS_GROUPINGS; by++)
		if (descriptor->groups[by] != NO_GROUP)
			add_counts(&fds->by[by].groups[descriptor->groups[by]].counts, &change);
}

/* Nobody closes a redirected standard stream. */
static bool should_be_closed(const struct descriptor *descriptor)
{
	return descriptor->state == OPENED ||
	       (descriptor->state == DUPLICATED && !descriptor->standard);
}

static void note_rate(struct analysis *analysis, uint64_t time_ns)
{
	if (time_ns / NS_PER_S != analysis->second)
		analysis->opens_in_second = 0;
	analysis->second = time_ns / NS_PER_S;
	analysis->fds->peak_opens = max(analysis->fds->peak_opens, ++analysis->opens_in_second);
}

static void note_open(struct analysis *analysis, const struct trace_event *event,
		      struct descriptor *descriptor)
{
	bool opens = event->kind == TRACE_OPEN;
	struct fds_counts change = {
		.opens = opens,
		.dups = !opens,
		.recycled = opens && descriptor->state != UNUSED,
	};

	descriptor->state = opens ? OPENED : DUPLICATED;
	descriptor->standard = event->fd <= STDERR_FILENO;
	descriptor->opened_ns = event->time_ns;
	join_groups(analysis, event, descriptor->groups);
	count(analysis->fds, descriptor, change);
	if (opens)
		note_rate(analysis, event->time_ns);
}

static void note_close(struct fds *fds, const struct trace_event *event,
		       struct descriptor *descriptor)
{
	uint64_t age = event->time_ns - descriptor->opened_ns;

	fds->closes_by_cause[event->cause < FDS_CLOSE_CAUSES ? event->cause : AMP_CLOSE_CALL]++;
	if (descriptor->state == UNUSED || descriptor->state == CLOSED) {
		fds->inherited_closes++;
	} else if (event->cause == AMP_CLOSE_EXIT) {
		count(fds, descriptor,
		      (struct fds_counts){ .left_at_exit = should_be_closed(descriptor) });
	} else if (descriptor->state == DUPLICATED) {
		count(fds, descriptor, (struct fds_counts){ .closes = 1 });
	} else {
		durations_add(&fds->ages, age);
		count(fds, descriptor,
		      (struct fds_counts){ .closes = 1,
					   .aged = 1,
					   .short_lived = age < fds->short_ns,
					   .age_sum_ns = (double)age });
	}
	descriptor->state = CLOSED;
}

static void note_thread(struct analysis *analysis, const struct trace_event *event)
{
	struct fds *fds = analysis->fds;
	size_t number = map_number(&analysis->table_numbers, event->table);
	uint64_t own =
		++*map_insert(&analysis->thread_operations, in_table(event, event->tid), NULL);
	struct fds_table *table;

	if (number == fds->table_count)
		ARRAY_APPEND(fds->tables, fds->table_count, fds->table_capacity)->first_ns =
			event->time_ns;
	table = &fds->tables[number];
	table->operations++;
	table->last_ns = event->time_ns;
	table->busy_threads += own == BUSY_OPERATIONS;
	/* A table outlives exec, so take its name once it has threads. */
	if (own == 1 && ++table->threads > 1) {
		table->pid = event->pid;
		table->command = command_of(analysis, event->pid);
	}
}

static void take_event(struct analysis *analysis, const struct trace_event *event)
{
	size_t number;

	if (event->kind != TRACE_OPEN && event->kind != TRACE_DUP && event->kind != TRACE_CLOSE)
		return;
	number = map_number(&analysis->descriptor_numbers, in_table(event, event->fd));
	analysis->descriptors = xgrow(analysis->descriptors, &analysis->descriptor_capacity,
				      number + 1, sizeof(*analysis->descriptors));
	if (event->kind == TRACE_CLOSE)
		note_close(analysis->fds, event, &analysis->descriptors[number]);
	else
		note_open(analysis, event, &analysis->descriptors[number]);
	if (event->kind != TRACE_CLOSE || event->cause != AMP_CLOSE_EXIT)
		note_thread(analysis, event);
}

static int most_opens_first(const void *one, const void *other)
{
	const struct fds_group *a = one, *b = other;

	return COMPARE(b->counts.opens, a->counts.opens)       ?:
		       COMPARE(b->counts.dups, a->counts.dups) ?:
								 COMPARE(a->key, b->key);
}

static int contended_first(const void *one, const void *other)
{
	const struct fds_table *a = one, *b = other;

	return COMPARE(b->contended, a->contended)	     ?:
		       COMPARE(b->operations, a->operations) ?:
							       COMPARE(a->first_ns, b->first_ns);
}

static void keep_shared_tables(struct fds *fds)
{
	size_t kept = 0;

	for (size_t i = 0; i < fds->table_count; i++) {
		struct fds_table *table = &fds->tables[i];
		double seconds = (double)(table->last_ns - table->first_ns) / NS_PER_S;

		table->contended = table->busy_threads > 1 &&
				   (double)table->operations >= CONTENDED_PER_SECOND * seconds;
		if (table->threads > 1)
			fds->tables[kept++] = *table;
	}
	fds->table_count = kept;
	SORT(fds->tables, fds->table_count, contended_first);
}

static void finish(struct analysis *analysis)
{
	struct fds *fds = analysis->fds;

	for (size_t i = 0; i < analysis->descriptor_numbers.count; i++)
		if (should_be_closed(&analysis->descriptors[i]))
			count(fds, &analysis->descriptors[i],
			      (struct fds_counts){ .still_open = 1 });
	for (int by = 0; by < FDS_GROUPINGS; by++) {
		SORT(fds->by[by].groups, fds->by[by].count, most_opens_first);
		map_free(&analysis->group_numbers[by]);
	}
	keep_shared_tables(fds);
	map_free(&analysis->descriptor_numbers);
	map_free(&analysis->table_numbers);
	map_free(&analysis->thread_operations);
	free(analysis->descriptors);
}

struct fds *fds_analyse(struct trace *trace, uint64_t short_ns)
{
	struct analysis analysis = { .fds = xcalloc(1, sizeof(struct fds)), .trace = trace };
	struct trace_event event;
	int result;

	analysis.fds->short_ns = short_ns;
	analysis.fds->duration_ns = trace_duration_ns(trace);
	while ((result = trace_next(trace, &event)) > 0)
		take_event(&analysis, &event);
	finish(&analysis);
	if (!result)
		return analysis.fds;
	fds_free(analysis.fds);
	return NULL;
}

void fds_free(struct fds *fds)
{
	if (!fds)
		return;
	for (int by = 0; by < FDS_GROUPINGS; by++)
		free(fds->by[by].groups);
	free(fds->tables);
	path_numbers_free(&fds->paths);
	pool_free(&fds->commands);
	free(fds);
}

double fds_per_second(const struct fds *fds, uint64_t count)
{
	return fds->duration_ns ? (double)count * NS_PER_S / (double)fds->duration_ns : NAN;
}
