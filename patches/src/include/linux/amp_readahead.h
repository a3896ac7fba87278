/* SPDX-License-Identifier: GPL-2.0 */
/* Where AMP may change a readahead window. None of the hooks sleeps. */
#ifndef _LINUX_AMP_READAHEAD_H
#define _LINUX_AMP_READAHEAD_H

#include <linux/amp.h>
#include <linux/pagemap.h>

#define amp_readahead_on()	(IS_ENABLED(CONFIG_AMP_READAHEAD) && amp_partitions_on())

void __amp_read_missed(struct readahead_control *ractl, unsigned long nr);
void __amp_fault_starts(struct vm_fault *vmf);
void __amp_window_chosen(struct readahead_control *ractl);
void __amp_fault_around(struct vm_fault *vmf, pgoff_t *first, pgoff_t *last);

/* These two come before Linux looks at the file's hints. */
static __always_inline void amp_read_missed(struct readahead_control *ractl, unsigned long nr)
{
	if (amp_readahead_on())
		__amp_read_missed(ractl, nr);
}

static __always_inline void amp_fault_starts(struct vm_fault *vmf)
{
	if (amp_readahead_on())
		__amp_fault_starts(vmf);
}

/* May move and resize the window, before anything is done about it. */
static __always_inline void amp_window_chosen(struct readahead_control *ractl)
{
	if (amp_readahead_on())
		__amp_window_chosen(ractl);
}

/* May narrow the range, which is inclusive, but keeps the fault's own page in it. */
static __always_inline void amp_fault_around(struct vm_fault *vmf, pgoff_t *from_pte,
					     pgoff_t *to_pte)
{
	if (amp_readahead_on() && !amp_hooks_rest() && amp_maps_page_cache(vmf->vma)) {
		pgoff_t base = vmf->pgoff - pte_index(vmf->address);
		pgoff_t first = base + *from_pte, last = base + *to_pte;

		__amp_fault_around(vmf, &first, &last);
		*from_pte = first - base;
		*to_pte = last - base;
	}
}

#endif /* _LINUX_AMP_READAHEAD_H */
