// SPDX-License-Identifier: BSD-3-Clause
/*
 * The paper's detector (lib/recency.h) sees one context's pages and nothing
 * else. Real traces need four more things:
 *
 * - Small reads visit a page several times running, between those of other
 *   threads and files. A visit counts once.
 * - A page that a context reads once may be read by other code, so each page is
 *   followed to its next use by anyone.
 * - A loop may also consult a few hot pages, whose recency hides it in the mean.
 * - A program's own cache hides the recent repeats of random lookups, which
 *   lowers their mean to that of a loop.
 *
 * Processes play no part, so each pass of a loop may be a new one. Shuffled
 * passes need no rule of their own: their mean recency is 1/4.
 */
#include "analysis/classify.h"

#include <math.h>

#include "lib/alloc.h"
#include "lib/recency.h"
#include "lib/sort.h"
#include "lib/stack.h"

/* One-shot code may have one page in so many used again. */
#define REUSED_ONE_IN 16
/* Repeats above this recency are of hot pages. Without them, random access has a mean of 0.45. */
#define HOT_RECENCY 0.9
#define COLD_LOOP_BELOW 0.3
/* Standard deviation over mean of the wait: 0.41 for a shuffled pass, 0.58 for a reversed one. */
#define RELAY_SPREAD_BELOW 0.5
/* A repeat this close in recency to the one before keeps the order of the last pass. */
#define SAME_ORDER_WITHIN 0.01
#define MOSTLY_IN_ORDER 0.75
/* Below this mean, even random lookups come back oldest first. */
#define SURELY_A_LOOP 0.1
#define STRAGGLERS_ONE_IN 10

#define THREAD_SLOTS 4096
/* Accesses wait this long in a queue while their hash slots are being loaded. */
#define QUEUE_LENGTH 16

enum reason {
	IN_ORDER,
	BESIDE_HOT,
	RELAY,
	ONCE,
	CROSSING,
	SHARED,
	BUFFERED,
	RANDOM,
	CLUSTERED,
	ONE_PAGE,
	CODE,
	UNNAMED
};

static const struct {
	const char *word;
	enum amp_pattern pattern;
	const char *phrase;
} reasons[] = {
	[IN_ORDER] = { "oldest-first", AMP_PATTERN_LOOP, "returns to its oldest pages" },
	[BESIDE_HOT] = { "beside-hot", AMP_PATTERN_LOOP, "loops, apart from a few hot pages" },
	[RELAY] = { "relay", AMP_PATTERN_LOOP, "makes one pass, and other code makes the next" },
	[ONCE] = { "once", AMP_PATTERN_ONESHOT, "uses pages that nobody uses again" },
	[CROSSING] = { "crossing", AMP_PATTERN_ONESHOT, "adds pages that nobody uses again" },
	[SHARED] = { "shared", AMP_PATTERN_DEFAULT,
		     "uses pages once, but other code uses them too" },
	[BUFFERED] = { "buffered", AMP_PATTERN_DEFAULT,
		       "reads at random, behind a cache of its own" },
	[RANDOM] = { "random", AMP_PATTERN_DEFAULT, "returns to old and new pages alike" },
	[CLUSTERED] = { "clustered", AMP_PATTERN_DEFAULT, "returns to its newest pages" },
	[ONE_PAGE] = { "one-page", AMP_PATTERN_DEFAULT, "stays on one page" },
	[CODE] = { "code", AMP_PATTERN_DEFAULT, "is the code of every program" },
	[UNNAMED] = { "unnamed", AMP_PATTERN_DEFAULT, "has no known call stack" },
};

struct context {
	uint64_t id;
	struct recency recency;
	struct map files;
	uint64_t misses, reused;
	uint64_t introduced, introduced_reused; /* pages that it was the first of all to use */
	/* Of the repeats that are not of hot pages. */
	uint64_t cold_repeats, in_order;
	double cold_sum, last_recency;
	/* From the first use of each reused page to the next, in accesses by anyone. */
	double wait_sum, wait_squares;
};

/* The value in the map of pages. No machine holds enough contexts to overflow it. */
union last_use {
	uint64_t value;
	struct {
		uint64_t time : 36;
		uint64_t context : 26;
		uint64_t first : 1; /* that context had not used the page before */
		uint64_t introduced : 1; /* nor had any other */
	};
};

struct thread_position {
	uint64_t context, page;
	uint32_t tid;
};

struct file_position {
	uint64_t context, end;
};

struct access {
	uint64_t page;
	uint32_t context, file;
	bool miss;
};

struct classifier {
	struct context *contexts;
	size_t count, capacity;
	struct map numbers;
	struct map last_uses;
	struct file_position *files;
	size_t file_capacity;
	struct thread_position threads[THREAD_SLOTS];
	struct access queue[QUEUE_LENGTH];
	uint64_t queued, time;
};

struct classifier *classifier_new(void)
{
	return xcalloc(1, sizeof(struct classifier));
}

static void follow_page(struct classifier *classifier, const struct access *access, bool first)
{
	bool introduced;
	uint64_t *place = map_insert(&classifier->last_uses, access->page, &introduced);
	union last_use now = { .time = classifier->time,
			       .context = access->context,
			       .first = first,
			       .introduced = introduced };
	union last_use before = { .value = *place };

	if (before.first) {
		struct context *user = &classifier->contexts[before.context];
		union last_use elapsed = { .time = classifier->time - before.time };
		double wait = (double)elapsed.time;

		user->reused++;
		user->introduced_reused += before.introduced;
		user->wait_sum += wait;
		user->wait_squares += wait * wait;
	}
	classifier->contexts[access->context].introduced += introduced;
	*place = now.value;
}

static void count_oldest_queued(struct classifier *classifier)
{
	const struct access *access = &classifier->queue[classifier->time++ % QUEUE_LENGTH];
	struct context *context = &classifier->contexts[access->context];
	double recency = recency_access(&context->recency, access->page);
	bool first = recency < 0;

	context->misses += access->miss;
	if (first) {
		map_insert(&context->files, access->file, NULL);
	} else if (recency <= HOT_RECENCY) {
		context->cold_repeats++;
		context->cold_sum += recency;
		context->in_order += fabs(recency - context->last_recency) < SAME_ORDER_WITHIN;
		context->last_recency = recency;
	}
	follow_page(classifier, access, first);
}

static void enqueue(struct classifier *classifier, struct access access)
{
	if (classifier->queued - classifier->time == QUEUE_LENGTH)
		count_oldest_queued(classifier);
	classifier->queue[classifier->queued++ % QUEUE_LENGTH] = access;
	map_prefetch(&classifier->last_uses, access.page);
	map_prefetch(&classifier->contexts[access.context].recency.stamps, access.page);
}

static uint32_t context_number(struct classifier *classifier, uint64_t id)
{
	size_t number = map_number(&classifier->numbers, id);

	if (number == classifier->count)
		*ARRAY_APPEND(classifier->contexts, classifier->count, classifier->capacity) =
			(struct context){ .id = id, .recency.count_consecutive = true };
	return number;
}

/* Whether the event's first page is one that the context is still visiting. */
static bool continues_visit(struct classifier *classifier, const struct trace_event *event,
			    uint64_t first_page)
{
	struct thread_position *thread =
		&classifier->threads[(event->tid + hash_u64(event->context)) % THREAD_SLOTS];
	struct file_position *file;
	bool continues;

	if (event->file >= classifier->file_capacity)
		classifier->files = xgrow(classifier->files, &classifier->file_capacity,
					  (size_t)event->file + 1, sizeof(*file));
	file = &classifier->files[event->file];

	continues = (thread->page == first_page && thread->tid == event->tid &&
		     thread->context == event->context) ||
		    (file->end == event->offset && file->context == event->context &&
		     event->offset % TRACE_PAGE_SIZE);
	*thread = (struct thread_position){ event->context, first_page + event->pages - 1,
					    event->tid };
	*file = (struct file_position){ event->context, event->offset + event->bytes };
	return continues;
}

void classifier_add(struct classifier *classifier, const struct trace_event *event)
{
	uint64_t first_page;
	uint32_t context;

	if (!trace_is_access(event))
		return;
	/* Files lie at random in a space of 2^64 pages, where none will overlap. */
	first_page = hash_u64(event->file + 1ULL) + event->page;
	context = context_number(classifier, event->context);
	for (uint64_t i = continues_visit(classifier, event, first_page); i < event->pages; i++)
		enqueue(classifier,
			(struct access){ first_page + i, context, event->file, event->miss });
}

/* Most of its pages come back, each after about one pass or a like delay. */
static bool starts_relay(const struct context *context)
{
	double pages = (double)recency_pages(&context->recency), reused = (double)context->reused;
	double mean = context->wait_sum / reused;
	double variance = context->wait_squares / reused - mean * mean;

	return reused > pages / 2 && mean > pages / 2 &&
	       variance < pow(mean * RELAY_SPREAD_BELOW, 2);
}

/* Like a backup that crosses hot files. The kernel gives up only pages that a scan brought in. */
static bool crosses_shared_pages(const struct context *context)
{
	return context->introduced > recency_pages(&context->recency) / 2 &&
	       context->introduced_reused <= context->introduced / REUSED_ONE_IN;
}

static bool loops_beside_hot_pages(const struct context *context)
{
	return context->cold_repeats > recency_pages(&context->recency) / 2 &&
	       context->cold_sum < COLD_LOOP_BELOW * (double)context->cold_repeats;
}

static uint64_t tally_of(const struct map *tally, uint64_t accesses)
{
	const uint64_t *pages = map_find(tally, accesses);

	return pages ? *pages : 0;
}

/*
 * Passes, in any order, leave their pages with one of two adjacent counts of
 * accesses. Chance leaves many with one more or one less than that.
 */
static bool counts_are_scattered(const struct context *context)
{
	uint64_t commonest = 0, beside = 0;
	const struct map_entry *entry;
	struct map tally = { 0 };
	size_t cursor = 0;

	recency_tally(&context->recency, &tally);
	while ((entry = map_next(&tally, &cursor))) {
		uint64_t pair = entry->value + tally_of(&tally, entry->key + 1);

		if (pair > commonest) {
			commonest = pair;
			beside =
				tally_of(&tally, entry->key - 1) + tally_of(&tally, entry->key + 2);
		}
	}
	map_free(&tally);
	return beside > commonest / STRAGGLERS_ONE_IN;
}

static bool is_buffered_random(const struct context *context)
{
	double repeats = (double)context->cold_repeats;

	return context->cold_sum > SURELY_A_LOOP * repeats &&
	       (double)context->in_order < MOSTLY_IN_ORDER * repeats &&
	       counts_are_scattered(context);
}

/* All programs share these two contexts, so one trace says nothing about them. */
static bool loads_code(const struct trace_stack *stack)
{
	const char *label = stack && stack->depth ? stack->frames[0].object : NULL;

	return label && (!strcmp(label, "[code]") || !strcmp(label, "[exec]"));
}

static enum reason judge(const struct context *context)
{
	enum amp_pattern alone = recency_pattern(&context->recency);
	uint64_t pages = recency_pages(&context->recency);

	if (context->id == TRACE_CONTEXT_UNKNOWN)
		return UNNAMED;
	if (pages <= 1)
		return ONE_PAGE;
	if (alone == AMP_PATTERN_LOOP)
		return is_buffered_random(context) ? BUFFERED : IN_ORDER;
	if (alone == AMP_PATTERN_ONESHOT && context->reused <= pages / REUSED_ONE_IN)
		return ONCE;
	if (alone == AMP_PATTERN_ONESHOT && crosses_shared_pages(context))
		return CROSSING;
	if (alone == AMP_PATTERN_ONESHOT)
		return starts_relay(context) ? RELAY : SHARED;
	if (loops_beside_hot_pages(context))
		return is_buffered_random(context) ? BUFFERED : BESIDE_HOT;
	return recency_mean(&context->recency) <= 1 - RECENCY_LOOP_BELOW ? RANDOM : CLUSTERED;
}

static void record_verdict(const struct context *context, const struct trace *trace,
			   struct bps *bps)
{
	const struct trace_stack *stack = trace ? trace_stack(trace, context->id) : NULL;
	enum reason reason = loads_code(stack) ? CODE : judge(context);

	*bps_add(bps, context->id) = (struct bps_context){
		.context = context->id,
		.pattern = reasons[reason].pattern,
		.reason = xstrdup(reasons[reason].word),
		.accesses = context->recency.accesses,
		.pages = recency_pages(&context->recency),
		.files = context->files.count,
		.repeats = context->recency.repeats,
		.reused = context->reused,
		.misses = context->misses,
		.recency = recency_mean(&context->recency),
		.stack = stack_describe(stack, STACK_WHOLE),
	};
}

static int busiest_first(const void *one, const void *other)
{
	const struct context *a = one, *b = other;

	return COMPARE(b->recency.accesses, a->recency.accesses) ?: COMPARE(a->id, b->id);
}

void classifier_finish(struct classifier *classifier, const struct trace *trace, struct bps *bps)
{
	while (classifier->time < classifier->queued)
		count_oldest_queued(classifier);
	SORT(classifier->contexts, classifier->count, busiest_first);
	for (size_t i = 0; i < classifier->count; i++) {
		record_verdict(&classifier->contexts[i], trace, bps);
		recency_free(&classifier->contexts[i].recency);
		map_free(&classifier->contexts[i].files);
	}
	if (trace) {
		bps->trace_events = trace_event_count(trace);
		bps->dropped = trace_dropped(trace);
	}
	map_free(&classifier->numbers);
	map_free(&classifier->last_uses);
	free(classifier->contexts);
	free(classifier->files);
	free(classifier);
}

int classify_trace(struct trace *trace, struct bps *bps)
{
	struct classifier *classifier = classifier_new();
	struct trace_event event;
	int result;

	while ((result = trace_next(trace, &event)) > 0)
		classifier_add(classifier, &event);
	classifier_finish(classifier, trace, bps);
	if (result)
		bps_free(bps);
	return result;
}

const char *classify_explain(const char *reason)
{
	for (size_t i = 0; reason && i < ARRAY_SIZE(reasons); i++)
		if (!strcasecmp(reason, reasons[i].word))
			return reasons[i].phrase;
	return NULL;
}
