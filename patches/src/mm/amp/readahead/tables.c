// SPDX-License-Identifier: GPL-2.0
/* The tables of readers and trails, and their part of the status. */
#include <linux/seq_file.h>
#include <linux/string_helpers.h>

#include "../memory.h"
#include "../readahead.h"

static size_t trails_bytes(const struct amp_readahead *tables)
{
	return (tables->trail_mask + 1) * sizeof(*tables->trails);
}

static size_t readers_bytes(const struct amp_readahead *tables)
{
	return (tables->reader_mask + 1) * sizeof(*tables->readers);
}

int amp_readahead_init(struct amp_state *state)
{
	struct amp_readahead *tables = amp_alloc(AMP_MEMORY_SAMPLES, sizeof(*tables), GFP_KERNEL);

	if (!tables)
		return -ENOMEM;
	state->readahead = tables;
	tables->trail_mask = state->engine->record_mask / 2;
	tables->reader_mask = state->engine->record_mask;
	tables->trails = amp_alloc(AMP_MEMORY_SAMPLES, trails_bytes(tables), GFP_KERNEL);
	tables->readers = amp_alloc(AMP_MEMORY_SAMPLES, readers_bytes(tables), GFP_KERNEL);
	if (!tables->trails || !tables->readers)
		return -ENOMEM;

	for (unsigned int slot = 0; slot <= tables->trail_mask; slot++)
		spin_lock_init(&tables->trails[slot].lock);
	for (unsigned int slot = 0; slot <= tables->reader_mask; slot++)
		spin_lock_init(&tables->readers[slot].lock);
	return 0;
}

void amp_readahead_destroy(struct amp_state *state)
{
	struct amp_readahead *tables = state->readahead;

	if (!tables)
		return;
	amp_free(AMP_MEMORY_SAMPLES, tables->readers, readers_bytes(tables));
	amp_free(AMP_MEMORY_SAMPLES, tables->trails, trails_bytes(tables));
	amp_free(AMP_MEMORY_SAMPLES, tables, sizeof(*tables));
}

/* The pages that the old reader left unused will count for the new one. */
static void replace(struct amp_readahead *tables, struct amp_reader *reader, u32 key, u64 context)
{
	if (reader->key == key)
		return;

	for (unsigned int wasted = 0; wasted < ARRAY_SIZE(reader->ended); wasted++) {
		atomic_long_add(atomic_long_xchg(&reader->ended[wasted], 0),
				&tables->retired[wasted]);
		reader->accounted[wasted] = 0;
	}
	atomic64_add(reader->saved.pages, &tables->retired_saved_pages);
	atomic64_add(reader->saved.requests, &tables->retired_saved_requests);
	reader->saved = (struct amp_read_parts){};
	reader->stock = (struct amp_stock_reads){};
	memset(&reader->habit, 0, sizeof(reader->habit));
	strscpy_pad(reader->comm, current->comm);
	reader->context = context;
	WRITE_ONCE(reader->key, key);
}

struct amp_reader_ref amp_reader_get(struct amp_readahead *tables, const struct amp_record *record,
				     u64 cgroup)
{
	u32 key = READ_ONCE(record->id);
	struct amp_reader *reader = &tables->readers[key & tables->reader_mask];

	if (READ_ONCE(reader->key) != key || READ_ONCE(reader->cgroup) != cgroup) {
		spin_lock(&reader->lock);
		replace(tables, reader, key, READ_ONCE(record->context));
		WRITE_ONCE(reader->cgroup, cgroup);
		spin_unlock(&reader->lock);
	}
	return (struct amp_reader_ref){ reader, key };
}

/* Reclaim calls this under the i_pages lock, so the habit hears of it later. */
void amp_reader_count(struct amp_readahead *tables, u32 record, bool wasted)
{
	atomic_long_inc(&tables->readers[record & tables->reader_mask].ended[wasted]);
}

/* Returns the samples that were wasted since the last call. */
unsigned long amp_reader_account(struct amp_reader *reader)
{
	unsigned long used, wasted;

	lockdep_assert_held(&reader->lock);

	used = atomic_long_read(&reader->ended[false]) - reader->accounted[false];
	wasted = atomic_long_read(&reader->ended[true]) - reader->accounted[true];
	amp_habit_account(&reader->habit, used, wasted);
	reader->accounted[false] += used;
	reader->accounted[true] += wasted;
	return wasted;
}

static long ended_pages(const struct amp_state *state, const atomic_long_t *samples)
{
	return atomic_long_read(samples) << state->engine->shift;
}

static long all_ended_pages(const struct amp_state *state, bool wasted)
{
	const struct amp_readahead *tables = state->readahead;
	long pages = ended_pages(state, &tables->retired[wasted]);

	for (unsigned int slot = 0; slot <= tables->reader_mask; slot++)
		pages += ended_pages(state, &tables->readers[slot].ended[wasted]);
	return pages;
}

struct amp_readahead_pages amp_readahead_pages_of(u64 context, u64 site)
{
	const struct amp_state *state = rcu_dereference(amp_state);
	struct amp_readahead_pages pages = {};

	for (unsigned int slot = 0; state && slot <= state->readahead->reader_mask; slot++) {
		const struct amp_reader *reader = &state->readahead->readers[slot];
		/* A slot that is changing hands has next to nothing to count. */
		u64 name = data_race(reader->context);

		if (state->names_stacks ? name != context : (name ^ site) > 1)
			continue;
		pages.used += ended_pages(state, &reader->ended[false]);
		pages.wasted += ended_pages(state, &reader->ended[true]);
	}
	return pages;
}

static const char *window_name(const struct amp_state *state, const struct amp_reader *reader)
{
	enum amp_window_mode mode = amp_policy_window(&state->policy, reader->context).mode;

	if (mode == AMP_WINDOW_MODE_PINNED)
		return "pinned";
	if (amp_habit_streams(&reader->habit))
		return "stream";
	return amp_habit_narrows(&reader->habit) ? "learned" : "stock";
}

static void show_reader(struct seq_file *seq, struct amp_state *state, struct amp_reader *reader)
{
	const struct amp_habit *habit = &reader->habit;

	if (!reader->key)
		return;
	seq_printf(seq, "readahead %016llx cgroup=%llu window=%s behind=%u ahead=%u",
		   reader->context, reader->cgroup, window_name(state, reader),
		   habit->reach[AMP_BEHIND], habit->reach[AMP_AHEAD]);
	seq_printf(seq, " used=%ld wasted=%ld backoffs=%u comm=",
		   ended_pages(state, &reader->ended[false]),
		   ended_pages(state, &reader->ended[true]), habit->backoffs);
	seq_escape_str(seq, reader->comm, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, " \\");
	seq_putc(seq, '\n');
}

void amp_readahead_show(struct seq_file *seq, struct amp_state *state)
{
	seq_printf(seq, "readahead_used_pages: %ld\n", all_ended_pages(state, false));
	seq_printf(seq, "readahead_wasted_pages: %ld\n", all_ended_pages(state, true));
	for (unsigned int slot = 0; slot <= state->readahead->reader_mask; slot++) {
		struct amp_reader *reader = &state->readahead->readers[slot];

		spin_lock(&reader->lock);
		show_reader(seq, state, reader);
		spin_unlock(&reader->lock);
	}
}
