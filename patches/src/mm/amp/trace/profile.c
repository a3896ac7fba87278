// SPDX-License-Identifier: GPL-2.0
/*
 * The profile: per-CPU counters for each context.
 *
 * Naming a context costs more than we may add to a cached read. So whatever
 * involves the disk or a wait is counted exactly, where that cost is lost in
 * the rest, and accesses to pages that were used before are sampled.
 */

#include <linux/backing-dev.h>
#include <linux/pagemap.h>
#include <linux/random.h>

#include "profile_table.h"
#include "trace.h"

/* In a wait's token, which is otherwise its start. */
#define WAIT_FOR_IO	1ULL

DEFINE_STATIC_KEY_FALSE(amp_profile_key);
DEFINE_PER_CPU(int, amp_profile_countdown);
struct amp_page_states __rcu *amp_profile_pages __read_mostly;

static struct amp_profile *running_profile(void)
{
	struct amp_page_states *pages = rcu_dereference(amp_profile_pages);

	return pages ? container_of(pages, struct amp_profile, pages) : NULL;
}

/* The gaps are random, or a loop of the right length would show one context only. */
static bool sample_is_due(void)
{
	int gap;

	if (this_cpu_dec_return(amp_profile_countdown) > 0)
		return false;
	gap = 1 + reciprocal_scale((u32)get_random_u16() << 16, 2 * AMP_PROFILE_PERIOD - 1);
	this_cpu_write(amp_profile_countdown, gap);
	return true;
}

/* Going on in the middle of a page is not using it again. */
static bool continues_page(const struct amp_access *access)
{
	if (!offset_in_page(access->pos))
		return false;
	if (access->kind == AMP_RECORD_WRITE)
		return access->pos >= i_size_read(access->file->f_mapping->host);
	return access->pos == READ_ONCE(access->file->f_ra.prev_pos);
}

/* Returns whether any page was used for the first time. */
static bool count_pages(struct amp_profile *profile, const struct amp_access *access, u64 *count)
{
	pgoff_t first = access->pos >> PAGE_SHIFT, last = (access->end - 1) >> PAGE_SHIFT;
	struct folio *const *folio = access->folios;
	bool first_use = false;

	for (pgoff_t index = first; index <= last; index++) {
		enum amp_page_state state;

		if (index >= folio_next_index(*folio))
			folio++;
		state = amp_page_state_take(&profile->pages, amp_file_pfn(*folio, index));
		if (likely(state == AMP_PAGE_USED)) {
			count[AMP_COUNT_HITS] += index != first || !continues_page(access);
			continue;
		}
		first_use = true;
		if (state == AMP_PAGE_FETCHED) {
			count[AMP_COUNT_READAHEAD]++;
		} else if (state == AMP_PAGE_DEMANDED) {
			count[AMP_COUNT_MISSES]++;
		} else if (amp_write_reads_page(access, index)) {
			count[AMP_COUNT_MISSES]++;
			count[AMP_COUNT_DISK_BYTES] += PAGE_SIZE;
		}
	}
	return first_use;
}

void amp_profile_access(const struct amp_access *access)
{
	u64 count[NR_AMP_COUNTERS] = { [AMP_COUNT_ACCESSES] = !access->continued };
	struct amp_counters __percpu *counters;
	struct amp_profile *profile;

	guard(rcu)();
	profile = running_profile();
	if (!profile)
		return;
	if (!count_pages(profile, access, count)) {
		if (!sample_is_due())
			return;
		count[AMP_COUNT_SAMPLES] = 1;
		count[AMP_COUNT_ACCESSES] *= AMP_PROFILE_PERIOD;
		count[AMP_COUNT_HITS] *= AMP_PROFILE_PERIOD;
	}
	if (amp_tracer_of_current())
		count[AMP_COUNT_TRACED] = count[AMP_COUNT_ACCESSES];

	counters = amp_profile_counters(profile, access->entry);
	for (unsigned int i = 0; i < NR_AMP_COUNTERS; i++)
		this_cpu_add(counters->count[i], count[i]);
}

static void count_for_current(struct amp_profile *profile, enum amp_counter counter, u64 amount)
{
	struct amp_counters __percpu *counters = amp_profile_counters(profile, amp_current_entry());

	this_cpu_add(counters->count[counter], amount);
}

void amp_profile_added(struct folio *folio)
{
	struct amp_profile *profile;

	guard(rcu)();
	profile = running_profile();
	if (profile)
		amp_page_states_fill(&profile->pages, folio, AMP_PAGE_BLANK);
}

void amp_profile_fetched(struct file *file, pgoff_t index, unsigned long nr, bool ahead)
{
	struct amp_profile *profile;

	guard(rcu)();
	profile = running_profile();
	if (!profile)
		return;
	amp_page_states_change(&profile->pages, file->f_mapping, index, nr, ULONG_MAX,
			       ahead ? AMP_PAGE_FETCHED : AMP_PAGE_DEMANDED);
	count_for_current(profile, AMP_COUNT_DISK_BYTES, (u64)nr << PAGE_SHIFT);
}

void __amp_profile_missed(struct address_space *mapping, pgoff_t index, unsigned long nr)
{
	struct backing_dev_info *bdi = inode_to_bdi(mapping->host);
	struct amp_profile *profile;

	/* No more was read at once, however large the access is. */
	nr = min(nr, max3(bdi->ra_pages, bdi->io_pages, 1UL));
	guard(rcu)();
	profile = running_profile();
	if (profile)
		amp_page_states_change(&profile->pages, mapping, index, nr, BIT(AMP_PAGE_FETCHED),
				       AMP_PAGE_DEMANDED);
}

void amp_profile_migrated(struct folio *old, struct folio *new)
{
	struct amp_profile *profile;

	guard(rcu)();
	profile = running_profile();
	if (profile)
		amp_page_states_move(&profile->pages, old, new);
}

u64 __amp_profile_wait(struct folio *folio, int bit)
{
	/* A folio stays locked while it is read, so that wait is for the disk too. */
	bool for_io = bit != PG_locked || !folio_test_uptodate(folio);

	if (!current->mm || folio_test_swapbacked(folio))
		return 0;
	return (ktime_get_ns() & ~WAIT_FOR_IO) | (for_io ? WAIT_FOR_IO : 0);
}

void __amp_profile_waited(u64 token)
{
	enum amp_counter wait = token & WAIT_FOR_IO ? AMP_COUNT_IO_WAIT_NS : AMP_COUNT_LOCK_WAIT_NS;
	struct amp_profile *profile;

	guard(rcu)();
	profile = running_profile();
	if (profile && token)
		count_for_current(profile, wait, ktime_get_ns() - (token & ~WAIT_FOR_IO));
}

static void free_profile(struct amp_profile *profile)
{
	amp_profile_table_destroy(profile);
	amp_page_states_destroy(&profile->pages);
	amp_free(AMP_MEMORY_COUNTERS, profile, sizeof(*profile));
}

struct amp_profile *amp_profile_start(void)
{
	struct amp_profile *profile = amp_alloc(AMP_MEMORY_COUNTERS, sizeof(*profile), GFP_KERNEL);
	int error = -ENOMEM;

	if (!profile)
		return ERR_PTR(error);
	if (!amp_page_states_init(&profile->pages, AMP_MEMORY_COUNTERS) &&
	    !amp_profile_table_init(profile))
		error = amp_observe_start();
	if (error) {
		free_profile(profile);
		return ERR_PTR(error);
	}
	static_branch_enable(&amp_profile_key);
	profile->started_ns = ktime_get_ns();
	rcu_assign_pointer(amp_profile_pages, &profile->pages);
	return profile;
}

void amp_profile_stop(struct amp_profile *profile)
{
	RCU_INIT_POINTER(amp_profile_pages, NULL);
	static_branch_disable(&amp_profile_key);
	synchronize_rcu();
	amp_observe_stop();
	/* Replaced entries count as our memory until they are gone. */
	rcu_barrier();
	free_profile(profile);
}
