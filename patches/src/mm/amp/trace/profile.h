/* SPDX-License-Identifier: GPL-2.0 */
/* What the hooks tell the profile: counters for each context, cheap enough to leave on. */
#ifndef _MM_AMP_PROFILE_H
#define _MM_AMP_PROFILE_H

#include <linux/percpu.h>

#include "access.h"
#include "page_states.h"

void amp_profile_access(const struct amp_access *access);
void amp_profile_added(struct folio *folio);
void amp_profile_fetched(struct file *file, pgoff_t index, unsigned long nr, bool ahead);
void amp_profile_migrated(struct folio *old, struct folio *new);

#ifdef CONFIG_AMP_PROFILE

#include <linux/amp_profile.h>

/* Not NULL while the profile runs. */
extern struct amp_page_states __rcu *amp_profile_pages;
/* Accesses to used pages until the next sample. */
DECLARE_PER_CPU(int, amp_profile_countdown);

#define amp_profiling()		amp_profile_on()
#define amp_profile_exists()	rcu_access_pointer(amp_profile_pages)

/* The common case, in few instructions: the page was used before, and no sample is due. */
static __always_inline bool amp_profile_skips(struct folio *folio, loff_t pos)
{
	struct amp_page_states *pages;

	guard(rcu)();
	pages = rcu_dereference(amp_profile_pages);
	return pages && !amp_page_state(pages, amp_file_pfn(folio, pos >> PAGE_SHIFT)) &&
	       this_cpu_dec_return(amp_profile_countdown) > 0;
}

#else

#define amp_profiling()		false
#define amp_profile_exists()	false

static inline bool amp_profile_skips(struct folio *folio, loff_t pos)
{
	return true;
}

#endif

#endif /* _MM_AMP_PROFILE_H */
