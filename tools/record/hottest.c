// SPDX-License-Identifier: BSD-3-Clause
#include "record/hottest.h"

#include <inttypes.h>
#include <unistd.h>

#include "lib/clock.h"
#include "lib/command.h"
#include "lib/units.h"
#include "trace/kernel.h"

/* Step one ends at the first of these; a program's start-up makes far fewer accesses. */
#define ENOUGH_ACCESSES 10000
#define ENOUGH_NS (2 * NS_PER_S)

static int select_context(int control, uint64_t context, const struct profiled *known)
{
	return tracectl_send(control, "context %" PRIx64 " %" PRIx64, context,
			     known ? known->site : 0);
}

int select_known_contexts(int control, const uint64_t *contexts, size_t count)
{
	struct profile profile = { 0 };
	int status = 0;

	if (count && !access(PROFILE_PATH, R_OK))
		status = profile_read(&profile, PROFILE_PATH, NULL);
	for (size_t i = 0; i < count && !status; i++)
		status = select_context(control, contexts[i], profile_find(&profile, contexts[i]));
	profile_free(&profile);
	return status;
}

int hottest_begin(struct hottest *hottest, int control)
{
	hottest->hold = profile_request("hold");
	if (hottest->hold < 0 || profile_read(&hottest->start, PROFILE_PATH, NULL))
		return -1;
	return tracectl_send(control, "select");
}

static bool is_candidate(const struct profiled *profiled)
{
	return profiled->counts.traced && profiled->stack.context != TRACE_CONTEXT_UNKNOWN;
}

static bool has_seen_enough(const struct hottest *hottest, const struct profile *profile)
{
	uint64_t accesses = 0;

	for (size_t i = 0; i < profile->count; i++)
		if (is_candidate(&profile->contexts[i]))
			accesses += profile->contexts[i].counts.traced;
	if (!accesses)
		return false;
	if (hottest->warm_up_ns)
		return profile->span_ns >= hottest->warm_up_ns;
	return accesses >= ENOUGH_ACCESSES || profile->span_ns >= ENOUGH_NS;
}

static int pick(struct hottest *hottest, struct profile *profile, int control)
{
	uint64_t picked = 0;

	profile_sort(profile, hottest->order);
	for (size_t i = 0; i < profile->count && picked < hottest->wanted; i++) {
		const struct profiled *profiled = &profile->contexts[i];

		if (!is_candidate(profiled))
			continue;
		if (select_context(control, profiled->stack.context, profiled))
			return -1;
		picked++;
		if (!hottest->quiet)
			warning("picked context %s of %s: about %" PRIu64
				" accesses and %s from disk in %s",
				format_context(profiled->stack.context).text, profiled->comm ?: "?",
				profiled->counts.accesses,
				format_size(profiled->counts.disk_bytes).text,
				format_duration(profile->span_ns).text);
	}
	hottest->picked = true;
	hottest_end(hottest);
	return 0;
}

int hottest_poll(struct hottest *hottest, int control)
{
	struct profile profile = { 0 };
	int status;

	if (!hottest->wanted || hottest->picked)
		return 0;
	status = profile_read(&profile, PROFILE_PATH, &hottest->start);
	if (!status && has_seen_enough(hottest, &profile))
		status = pick(hottest, &profile, control);
	profile_free(&profile);
	return status;
}

void hottest_end(struct hottest *hottest)
{
	if (hottest->hold > STDERR_FILENO)
		close(hottest->hold);
	hottest->hold = -1;
	profile_free(&hottest->start);
}
