/* SPDX-License-Identifier: GPL-2.0 */
/* The events that only AMP's profile takes; it shares the rest with the tracer. */
#ifndef _LINUX_AMP_PROFILE_H
#define _LINUX_AMP_PROFILE_H

#include <linux/jump_label.h>
#include <linux/types.h>

struct address_space;
struct folio;

#ifdef CONFIG_AMP_PROFILE
DECLARE_STATIC_KEY_FALSE(amp_profile_key);
#define amp_profile_on()	static_branch_unlikely(&amp_profile_key)
#else
#define amp_profile_on()	false
#endif

void __amp_profile_missed(struct address_space *mapping, pgoff_t index, unsigned long nr);
u64 __amp_profile_wait(struct folio *folio, int bit);
void __amp_profile_waited(u64 token);

/* An access found nothing at @index, and has just started to read these pages. */
static __always_inline void amp_profile_missed(struct address_space *mapping, pgoff_t index,
					       unsigned long nr)
{
	if (amp_profile_on())
		__amp_profile_missed(mapping, index, nr);
}

/* Before waiting for a bit of @folio. Returns the token for amp_profile_waited(). */
static __always_inline u64 amp_profile_wait(struct folio *folio, int bit)
{
	return amp_profile_on() ? __amp_profile_wait(folio, bit) : 0;
}

static __always_inline void amp_profile_waited(u64 token)
{
	if (amp_profile_on())
		__amp_profile_waited(token);
}

#endif /* _LINUX_AMP_PROFILE_H */
