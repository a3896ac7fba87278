// SPDX-License-Identifier: BSD-3-Clause
#include "profile/profile.h"

#include <inttypes.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/command.h"
#include "lib/fields.h"
#include "lib/kernel_compat.h"
#include "lib/lines.h"
#include "lib/sort.h"
#include "lib/text.h"
#include "lib/units.h"
#include "lib/module.h"

#define MAX_FRAMES 256
/* The kernel measures a thread's age in ticks, which are at most this long. */
#define TICK_MS 10

#define COUNTER(name)                                                      \
	{                                                                  \
#name, FIELD_COUNT, offsetof(struct profiled, totals.name) \
	}

static const struct field context_fields[] = {
	COUNTER(accesses),
	COUNTER(samples),
	COUNTER(traced),
	COUNTER(hits),
	COUNTER(misses),
	COUNTER(readahead),
	COUNTER(ahead_used),
	COUNTER(ahead_wasted),
	COUNTER(disk_bytes),
	COUNTER(io_wait_ns),
	COUNTER(lock_wait_ns),
	FIELD(struct profiled, comm, FIELD_WORD),
	{ 0 },
};

const char *const profile_order_names[PROFILE_ORDERS] = {
	[BY_DISK] = "disk",	      [BY_ACCESSES] = "accesses",   [BY_HITS] = "hits",
	[BY_MISSES] = "misses",	      [BY_READAHEAD] = "readahead", [BY_IO_WAIT] = "io-wait",
	[BY_LOCK_WAIT] = "lock-wait", [BY_THREADS] = "threads",	    [BY_WASTED] = "wasted",
};

struct parser {
	struct profile *profile;
	const struct profile *earlier;
	struct lines *lines;
	uint64_t version;
};

int profile_request(const char *word)
{
	int fd = kernel_file_open(PROFILE_PATH, "CONFIG_AMP_PROFILE");

	if (fd < 0 || write(fd, word, strlen(word)) >= 0)
		return fd;
	failure("cannot start the profile: %m");
	close(fd);
	return -1;
}

const struct profiled *profile_find(const struct profile *profile, uint64_t context)
{
	for (size_t i = 0; i < profile->count; i++)
		if (profile->contexts[i].stack.context == context)
			return &profile->contexts[i];
	return NULL;
}

/* A count that fell belongs to a context that the kernel forgot and met again. */
static void subtract(struct counters *counts, const struct counters *earlier)
{
	uint64_t now[sizeof(*counts) / sizeof(uint64_t)], before[ARRAY_SIZE(now)];
	struct counters base = *earlier;

	/* Loading a policy resets these two alone. */
	if (counts->ahead_used < base.ahead_used || counts->ahead_wasted < base.ahead_wasted)
		base.ahead_used = base.ahead_wasted = 0;
	memcpy(now, counts, sizeof(now));
	memcpy(before, &base, sizeof(before));
	for (size_t i = 0; i < ARRAY_SIZE(now); i++) {
		if (now[i] < before[i])
			return;
		now[i] -= before[i];
	}
	memcpy(counts, now, sizeof(now));
}

static int parse_counters(struct parser *parser, char *rest)
{
	struct profile *profile = parser->profile;
	struct profiled *profiled =
		ARRAY_APPEND(profile->contexts, profile->count, profile->capacity);
	char *id = text_next_word(&rest), *site = text_next_word(&rest);
	const struct profiled *earlier;

	if (!site || !parse_context(id, &profiled->stack.context) ||
	    !parse_context(site, &profiled->site))
		return lines_failure(parser->lines, "expected \"context ID SITE KEY=VALUE...\"");
	if (fields_parse(parser->lines, rest, context_fields, profiled))
		return -1;
	profiled->stack.command = profiled->stack.context ? profiled->comm : NULL;
	profiled->counts = profiled->totals;
	earlier = parser->earlier ? profile_find(parser->earlier, profiled->stack.context) : NULL;
	if (earlier)
		subtract(&profiled->counts, &earlier->totals);
	return 0;
}

static int parse_threads(struct parser *parser, struct profiled *profiled, char *rest)
{
	uint64_t age_ms;

	for (char *word; (word = text_next_word(&rest));) {
		if (!parse_count(word, &age_ms))
			return lines_failure(parser->lines, "'%.40s' is not a thread's age", word);
		profiled->threads += age_ms <= parser->profile->span_ns / NS_PER_MS + TICK_MS ||
				     !parser->earlier;
	}
	return 0;
}

static int parse_frame(struct parser *parser, struct trace_stack *stack, char *rest)
{
	char *offset = text_next_word(&rest), *id = text_next_word(&rest);
	char *path = text_next_word(&rest);
	struct string_pool *strings = &parser->profile->strings;
	struct trace_frame frame = { 0 }, *frames;

	if (!path || !parse_context(offset, &frame.offset) || stack->depth == MAX_FRAMES)
		return lines_failure(parser->lines, "expected \"frame OFFSET BUILD-ID PATH\"");
	frame.build_id = strcmp(id, "-") != 0 ? pool_add(strings, id) : NULL;
	frame.object = pool_add(strings, text_unescape(path));
	frames = xreallocarray((void *)stack->frames, stack->depth + 1, sizeof(*frames));
	frames[stack->depth++] = frame;
	stack->frames = frames;
	return 0;
}

static int parse_number(struct parser *parser, const char *key, char *rest, uint64_t *number)
{
	if (!parse_count(text_trim(rest), number))
		return lines_failure(parser->lines, "expected a number after '%s'", key);
	return 0;
}

/* Counting goes back to the start if the profile was turned off and on in between. */
static int parse_time(struct parser *parser, const char *key, char *rest)
{
	struct profile *profile = parser->profile;

	if (parse_number(parser, key, rest, &profile->time_ns))
		return -1;
	if (parser->earlier && parser->earlier->time_ns > profile->time_ns)
		parser->earlier = NULL;
	profile->span_ns = profile->time_ns - (parser->earlier ? parser->earlier->time_ns : 0);
	return 0;
}

static int parse_line(struct parser *parser, char *rest)
{
	struct profile *profile = parser->profile;
	struct profiled *last = profile->count ? &profile->contexts[profile->count - 1] : NULL;
	const char *key = text_next_word(&rest) ?: "";

	if (!strcasecmp(key, "state:"))
		profile->running = strcasecmp(text_trim(rest), "off") != 0;
	if (!strcasecmp(key, "version:"))
		return parse_number(parser, key, rest, &parser->version);
	if (parser->version != PROFILE_VERSION)
		return 0;
	if (!strcasecmp(key, "sample_period:"))
		return parse_number(parser, key, rest, &profile->sample_period);
	if (!strcasecmp(key, "time_ns:"))
		return parse_time(parser, key, rest);
	if (!strcasecmp(key, "context"))
		return parse_counters(parser, rest);
	if (last && !strcasecmp(key, "threads"))
		return parse_threads(parser, last, rest);
	if (last && !strcasecmp(key, "frame"))
		return parse_frame(parser, &last->stack, rest);
	return 0;
}

int profile_read(struct profile *profile, const char *path, const struct profile *earlier)
{
	struct parser parser = { profile, earlier, lines_open(path), 0 };
	int status = parser.lines ? 0 : -1;
	char *line;

	while (!status && (status = lines_next(parser.lines, &line, NULL)) > 0)
		status = parse_line(&parser, line);
	lines_close(parser.lines);
	if (status || parser.version == PROFILE_VERSION)
		return status;
	if (!parser.version)
		return failure("%s is not a copy of " PROFILE_PATH, path);
	return failure("%s has version %" PRIu64 ", which needs a newer amp", path, parser.version);
}

void profile_free(struct profile *profile)
{
	for (size_t i = 0; i < profile->count; i++) {
		free((void *)profile->contexts[i].stack.frames);
		free(profile->contexts[i].comm);
	}
	free(profile->contexts);
	pool_free(&profile->strings);
	*profile = (struct profile){ 0 };
}

bool profiled_is_active(const struct profiled *profiled)
{
	return memcmp(&profiled->counts, &(struct counters){ 0 }, sizeof(struct counters)) != 0;
}

static int compare_ranks(const void *one, const void *other)
{
	const struct profiled *a = one, *b = other;

	return COMPARE(b->rank, a->rank)			       ?:
		       COMPARE(b->counts.accesses, a->counts.accesses) ?:
		       COMPARE(a->stack.context, b->stack.context);
}

void profile_sort(struct profile *profile, enum profile_order order)
{
	for (size_t i = 0; i < profile->count; i++) {
		struct profiled *profiled = &profile->contexts[i];
		const uint64_t ranks[PROFILE_ORDERS] = {
			[BY_DISK] = profiled->counts.disk_bytes,
			[BY_ACCESSES] = profiled->counts.accesses,
			[BY_HITS] = profiled->counts.hits,
			[BY_MISSES] = profiled->counts.misses,
			[BY_READAHEAD] = profiled->counts.readahead,
			[BY_WASTED] = profiled->counts.ahead_wasted,
			[BY_IO_WAIT] = profiled->counts.io_wait_ns,
			[BY_LOCK_WAIT] = profiled->counts.lock_wait_ns,
			[BY_THREADS] = profiled->threads,
		};

		profiled->rank = ranks[order];
	}
	SORT(profile->contexts, profile->count, compare_ranks);
}

int profile_parse_order(void *target, const char *word)
{
	enum profile_order *order = target;

	for (*order = 0; *order < PROFILE_ORDERS; ++*order)
		if (!strcasecmp(word, profile_order_names[*order]))
			return 0;
	return usage_error(
		"cannot sort by '%s': there are disk, accesses, hits, misses, readahead, "
		"wasted, io-wait, lock-wait and threads",
		word);
}
