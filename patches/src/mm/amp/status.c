// SPDX-License-Identifier: GPL-2.0
/* The text of /proc/amp_partitions. Lines and keys may be added, never changed. */
#include <linux/mm.h>
#include <linux/seq_file.h>
#include <linux/string_choices.h>
#include <linux/string_helpers.h>

#include "context/context.h"
#include "control.h"
#include "memory.h"
#include "status.h"

#define STATUS_VERSION	1

static s64 in_pages(const struct amp_state *state, s64 samples)
{
	return samples * (1LL << state->engine->shift);
}

static bool backing_off(const struct amp_cache *cache)
{
	return amp_guard_backing_off(&cache->guard, cache->clock);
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

static void show_summary(struct seq_file *seq, struct amp_state *state)
{
	struct amp_engine *engine = state->engine;
	bool any_backing_off = false;
	u64 backoffs;
	s64 saved;

	scoped_guard(spinlock_irqsave, &state->lock) {
		saved = engine->saved;
		backoffs = engine->backoffs;
		for (unsigned int i = 0; i < AMP_NR_CACHES; i++)
			any_backing_off |= engine->caches[i].resident &&
					   backing_off(&engine->caches[i]);
	}

	seq_printf(seq, "observe: %s\n", str_yes_no(state->policy.observe));
	seq_printf(seq, "unlisted: %s\n", amp_pattern_name(state->policy.unlisted));
	show_scope(seq, &state->policy);
	seq_printf(seq, "sample: %lld\n", in_pages(state, 1));
	seq_printf(seq, "saved_pages: %lld\n", in_pages(state, saved));
	seq_printf(seq, "backoffs: %llu\n", backoffs);
	seq_printf(seq, "guard: %s\n", any_backing_off ? "backing off" : "watching");
}

/* It has every file page that no listed partition has. */
static void show_default(struct seq_file *seq, struct amp_state *state)
{
	long pages = global_node_page_state(NR_INACTIVE_FILE) +
		     global_node_page_state(NR_ACTIVE_FILE);

	for (unsigned int slot = 0; state && slot < AMP_NR_PARTITIONS; slot++) {
		const struct amp_partition *partition = &state->engine->partitions.slots[slot];

		/* A slot that changes hands now only shifts pages between two lines. */
		if (data_race(partition->context))
			pages -= amp_tags_size(&state->tags, READ_ONCE(partition->id));
	}
	seq_printf(seq, "partition default pages=%ld\n", max(pages, 0L));
}

static void show_partition(struct seq_file *seq, struct amp_state *state,
			   const struct amp_partition *partition, long pages, bool matched)
{
	const struct amp_partition_counts *counts = &partition->counts;

	seq_printf(seq, "partition %016llx pages=%ld pattern=%s source=%s matched=%s cgroup=%llu",
		   partition->context, pages, amp_pattern_name(partition->verdict),
		   partition->rule == AMP_PATTERN_AUTO ? "auto" : "policy", str_yes_no(matched),
		   partition->cgroup);
	seq_printf(seq, " fetched=%lld near=%lld far=%lld returned=%lld period=%lld",
		   in_pages(state, counts->fetched), in_pages(state, counts->near),
		   in_pages(state, counts->far), in_pages(state, counts->returned),
		   in_pages(state, amp_evidence_period(&partition->evidence)));
	seq_printf(seq, " demoted=%lld saved=%lld comm=", in_pages(state, counts->demoted),
		   in_pages(state, counts->saved));
	show_word(seq, partition->comm);
	seq_putc(seq, '\n');
}

static void show_partitions(struct seq_file *seq, struct amp_state *state)
{
	struct amp_partition partition;

	for (unsigned int slot = 0; slot < AMP_NR_PARTITIONS; slot++) {
		scoped_guard(spinlock_irqsave, &state->lock)
			partition = state->engine->partitions.slots[slot];
		if (partition.context)
			show_partition(seq, state, &partition, amp_tags_size(&state->tags, partition.id),
				       true);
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
	struct amp_cache cache;

	for (unsigned int i = 0; i < AMP_NR_CACHES; i++) {
		scoped_guard(spinlock_irqsave, &state->lock)
			cache = state->engine->caches[i];
		if (cache.cgroup)
			seq_printf(seq, "cgroup %llu pages=%lld saved=%lld backoffs=%u guard=%s\n",
				   cache.cgroup, in_pages(state, cache.resident),
				   in_pages(state, cache.saved), cache.guard.backoffs,
				   backing_off(&cache) ? "backing-off" : "watching");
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
		amp_context_show(seq);
	}
	amp_memory_show(seq);
}
