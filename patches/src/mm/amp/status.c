// SPDX-License-Identifier: GPL-2.0
/*
 * The text of /proc/amp_partitions. Lines and keys may be added, never changed.
 *
 * It takes no cache's lock, so a line may mix two moments.
 */
#include <linux/mm.h>
#include <linux/seq_file.h>
#include <linux/string_choices.h>
#include <linux/string_helpers.h>

#include "context/context.h"
#include "control.h"
#include "memory.h"
#include "readahead.h"
#include "status.h"

#define STATUS_VERSION	1

static s64 in_pages(const struct amp_state *state, s64 samples)
{
	return samples * (1LL << state->engine->shift);
}

/* In pages and requests. */
struct saved_io {
	s64 reads;
	s64 requests;
	s64 writes;
};

/* Adds what windows saved to what the engine did. A @context or @cgroup of 0 stands for all. */
static struct saved_io all_saved(const struct amp_state *state, const struct amp_saving *engine,
				 u64 context, u64 cgroup)
{
	struct amp_read_parts windows = amp_readahead_saved(state, context, cgroup);

	return (struct saved_io){
		.reads = in_pages(state, engine->reads) + windows.pages / AMP_REQUEST_PARTS,
		.requests = (in_pages(state, engine->request_parts) + windows.requests) /
			    AMP_REQUEST_PARTS,
		.writes = in_pages(state, engine->writes),
	};
}

static void show_saving(struct seq_file *seq, const struct saved_io *saved)
{
	seq_printf(seq, " saved_requests=%lld saved_writes=%lld", saved->requests, saved->writes);
}

static bool is_gone(u32 handle, u64 id)
{
	guard(rcu)();
	return !id || amp_memcg_is_gone(handle, id);
}

static bool backing_off(const struct amp_cache *cache, const struct amp_guard *guard)
{
	/* It may have changed by the time that it is read anyway. */
	return data_race(amp_guard_backing_off(guard, cache->clock));
}

static const struct amp_cache *cache_of(const struct amp_state *state,
					const struct amp_cgroup *cgroup)
{
	return &state->engine->caches[cgroup->cache];
}

static bool held_back(const struct amp_state *state, const struct amp_cgroup *cgroup)
{
	const struct amp_cache *cache = cache_of(state, cgroup);

	return backing_off(cache, &cache->guard) || backing_off(cache, &cgroup->guard);
}

/* Copies the entry, and returns true if its cgroup exists. */
static bool read_cgroup(const struct amp_state *state, unsigned int slot, struct amp_cgroup *cgroup)
{
	/* A torn copy still names one of the caches. */
	*cgroup = data_race(state->engine->cgroups.slots[slot]);
	return !is_gone(cgroup->handle, cgroup->id);
}

static void show_word(struct seq_file *seq, const char *text)
{
	seq_escape_str(seq, text, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, " \\");
}

static void show_scope(struct seq_file *seq, const struct amp_policy *policy)
{
	for (unsigned int i = 0; i < policy->nr_cgroups; i++) {
		seq_puts(seq, policy->cgroups[i].skip ? "skip-cgroup " : "only-cgroup ");
		show_word(seq, policy->cgroups[i].path);
		seq_putc(seq, '\n');
	}
}

static bool any_held_back(const struct amp_state *state)
{
	struct amp_cgroup cgroup;

	for (unsigned int slot = 0; slot < state->engine->cgroups.size; slot++)
		if (read_cgroup(state, slot, &cgroup) && cgroup.resident &&
		    held_back(state, &cgroup))
			return true;
	return false;
}

static void show_counts(struct seq_file *seq, struct amp_state *state)
{
	struct amp_engine *engine = state->engine;
	u64 evicted = 0, unmanaged = in_pages(state, atomic_long_read(&engine->unmanaged));
	int cpu;

	for_each_possible_cpu(cpu) {
		evicted += READ_ONCE(per_cpu_ptr(state->cpus, cpu)->evicted);
		unmanaged += READ_ONCE(per_cpu_ptr(state->cpus, cpu)->untagged);
	}
	seq_printf(seq, "evicted_pages: %llu\n", evicted);
	seq_printf(seq, "unmanaged_pages: %llu\n", unmanaged);
	seq_printf(seq, "replaced_partitions: %ld\n",
		   atomic_long_read(&engine->partitions.replaced));
}

static void show_summary(struct seq_file *seq, struct amp_state *state)
{
	const struct amp_engine *engine = state->engine;
	struct amp_saving sum = {};
	struct saved_io saved;
	u64 backoffs = 0;

	for (unsigned int i = 0; i < engine->nr_caches; i++) {
		/* Three counts, which need not be of one moment. */
		struct amp_saving more = data_race(engine->caches[i].saved);

		amp_saving_add(&sum, &more);
		backoffs += READ_ONCE(engine->caches[i].backoffs);
	}
	saved = all_saved(state, &sum, 0, 0);

	seq_printf(seq, "observe: %s\n", str_yes_no(state->policy.observe));
	seq_printf(seq, "unlisted: %s\n", amp_pattern_name(state->policy.unlisted));
	show_scope(seq, &state->policy);
	seq_printf(seq, "sample: %lld\n", in_pages(state, 1));
	seq_printf(seq, "saved_pages: %lld\n", saved.reads);
	seq_printf(seq, "saved_requests: %lld\n", saved.requests);
	seq_printf(seq, "saved_writes: %lld\n", saved.writes);
	seq_printf(seq, "backoffs: %llu\n", backoffs);
	seq_printf(seq, "guard: %s\n", any_held_back(state) ? "backing off" : "watching");
	show_counts(seq, state);
}

/* It has every file page that no listed partition has. */
static void show_default(struct seq_file *seq, struct amp_state *state)
{
	long pages = global_node_page_state(NR_INACTIVE_FILE) +
		     global_node_page_state(NR_ACTIVE_FILE);

	for (unsigned int slot = 0; state && slot < AMP_NR_PARTITIONS; slot++) {
		const struct amp_partition *partition = &state->engine->partitions.slots[slot];

		/* A slot that changes hands now only shifts pages between two lines. */
		if (READ_ONCE(partition->context))
			pages -= amp_tags_size(&state->tags, READ_ONCE(partition->id));
	}
	seq_printf(seq, "partition default pages=%ld\n", max(pages, 0L));
}

static void show_partition(struct seq_file *seq, struct amp_state *state,
			   const struct amp_partition *partition, long pages, bool matched)
{
	const struct amp_partition_counts *counts = &partition->counts;
	struct saved_io saved = {};

	if (matched)
		saved = all_saved(state, &counts->saved, partition->context, partition->cgroup);
	seq_printf(seq, "partition %016llx pages=%ld pattern=%s source=%s matched=%s cgroup=%llu",
		   partition->context, pages, amp_pattern_name(partition->verdict),
		   partition->rule == AMP_PATTERN_AUTO ? "auto" : "policy", str_yes_no(matched),
		   partition->cgroup);
	seq_printf(seq, " fetched=%lld near=%lld far=%lld returned=%lld period=%lld",
		   in_pages(state, counts->fetched), in_pages(state, counts->near),
		   in_pages(state, counts->far), in_pages(state, counts->returned),
		   in_pages(state, amp_evidence_period(&partition->evidence)));
	seq_printf(seq, " demoted=%lld saved=%lld",
		   state->policy.observe ? 0 : in_pages(state, counts->demoted), saved.reads);
	show_saving(seq, &saved);
	seq_puts(seq, " comm=");
	show_word(seq, partition->comm);
	seq_putc(seq, '\n');
}

static void show_partitions(struct seq_file *seq, struct amp_state *state)
{
	struct amp_partition partition;

	for (unsigned int slot = 0; slot < AMP_NR_PARTITIONS; slot++) {
		/* Its name may be torn, but always ends. */
		partition = data_race(state->engine->partitions.slots[slot]);
		if (partition.context)
			show_partition(seq, state, &partition,
				       max(amp_tags_size(&state->tags, partition.id), 0L), true);
	}

	for (unsigned int i = 0; i < state->policy.nr_rules; i++) {
		const struct amp_context_rule *rule = &state->policy.rules[i];

		/* It only ever turns true. */
		if (data_race(state->engine->rule_matched[i]))
			continue;
		partition = (struct amp_partition){
			.context = rule->context,
			.rule = rule->pattern,
			.verdict = amp_first_verdict(rule->pattern),
		};
		show_partition(seq, state, &partition, 0, false);
	}
}

static void show_cgroups(struct seq_file *seq, struct amp_state *state)
{
	struct amp_cgroup cgroup;
	struct saved_io saved;

	for (unsigned int slot = 0; slot < state->engine->cgroups.size; slot++) {
		if (!read_cgroup(state, slot, &cgroup))
			continue;
		saved = all_saved(state, &cgroup.saved, 0, cgroup.id);
		seq_printf(seq, "cgroup %llu pages=%lld saved=%lld backoffs=%u guard=%s cache=%llu",
			   cgroup.id, in_pages(state, cgroup.resident), saved.reads,
			   cgroup.guard.backoffs,
			   held_back(state, &cgroup) ? "backing-off" : "watching",
			   READ_ONCE(state->limits.slots[cgroup.cache].cgroup));
		show_saving(seq, &saved);
		seq_putc(seq, '\n');
	}
}

static void show_caches(struct seq_file *seq, struct amp_state *state)
{
	for (unsigned int i = 0; i < state->engine->nr_caches; i++) {
		const struct amp_limit *limit = &state->limits.slots[i];
		const struct amp_cache *cache = limit->cache;
		u64 id = READ_ONCE(limit->cgroup);

		if (is_gone(READ_ONCE(limit->handle), id) || READ_ONCE(cache->yielded))
			continue;
		seq_printf(seq, "cache %llu pages=%lld unseen=%lld shared=%s guard=%s\n", id,
			   in_pages(state, amp_cache_size(cache)),
			   in_pages(state, READ_ONCE(cache->unseen)),
			   str_yes_no(READ_ONCE(cache->shared)),
			   backing_off(cache, &cache->guard) ? "backing-off" : "watching");
	}
}

void amp_status_show(struct seq_file *seq)
{
	struct amp_state *state = amp_state_locked();

	lockdep_assert_held(&amp_state_mutex);

	seq_printf(seq, "mode: %s\n", amp_mode_name(state ? state->policy.mode : AMP_MODE_OFF));
	seq_printf(seq, "version: %d\n", STATUS_VERSION);
	if (state)
		show_summary(seq, state);
	seq_printf(seq, "fault: %s\n", amp_last_fault() ?: "none");
	show_default(seq, state);
	if (state) {
		show_partitions(seq, state);
		show_cgroups(seq, state);
		show_caches(seq, state);
		amp_readahead_show(seq, state);
		amp_context_show(seq);
	}
	amp_memory_show(seq);
}
