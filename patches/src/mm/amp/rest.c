// SPDX-License-Identifier: GPL-2.0
/*
 * Where no page is evicted or read from disk, there is nothing to decide, so after a while the
 * hooks leave tags and engine alone. The engine's time stands still, and a page that is written
 * meanwhile is like one from before the load. Only each service's need is still measured.
 *
 * The hooks stay attached, so a backup wakes them with the first page that it reads.
 */
#include <linux/moduleparam.h>

#include "compat.h"
#include "rest.h"
#include "services.h"

/* Bounds the time that one event takes, and covers any batch of a read. */
#define MAX_PAGES	(FOLIO_BATCH_SIZE << max(MAX_PAGECACHE_ORDER, 9))

unsigned long amp_awake_until __read_mostly;
EXPORT_SYMBOL_GPL(amp_awake_until);

/* For tests and benchmarks. */
static unsigned int seconds_until_rest = 60;
module_param(seconds_until_rest, uint, 0600);

void amp_wake_hooks(void)
{
	unsigned long until = jiffies + (unsigned long)READ_ONCE(seconds_until_rest) * HZ;

	/* Every CPU reads it, so it changes only once in a second. */
	if (until - READ_ONCE(amp_awake_until) > HZ)
		WRITE_ONCE(amp_awake_until, until);
}

void amp_note_samples(struct inode *inode, pgoff_t first, pgoff_t last, bool write)
{
	struct amp_touch touch = { .inode = inode, .write = write, .passing = true };
	unsigned long base = (unsigned long)inode->i_mapping;
	struct amp_file_run *run;
	struct amp_state *state;
	pgoff_t end = min(last + 1, first + MAX_PAGES);
	struct amp_page page;
	unsigned int shift;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	if (!state || !S_ISREG(inode->i_mode))
		return;
	run = amp_run_of(raw_cpu_ptr(&state->cpus->runs), inode->i_mapping);
	page = amp_page_of(state, inode, first);
	shift = state->engine->shift;
	if (!write)
		end = min_t(u64, end, DIV_ROUND_UP(i_size_read(inode), PAGE_SIZE));
	/* Small calls consume a page together. */
	first += READ_ONCE(run->visited) == base + first;
	WRITE_ONCE(run->visited, base + end - 1);

	for (; page.index < end; page.index = round_up(page.index + 1, BIT(shift))) {
		pgoff_t sample = amp_sample_near(page, shift);

		if (sample >= first && sample < end)
			amp_services_note(state, &touch, sample, false);
	}
}
