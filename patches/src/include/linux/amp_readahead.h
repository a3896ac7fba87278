/* SPDX-License-Identifier: GPL-2.0 */
/* Where AMP may choose a readahead window. It is not asked if the program gave advice. */
#ifndef _LINUX_AMP_READAHEAD_H
#define _LINUX_AMP_READAHEAD_H

#include <linux/amp.h>
#include <linux/pagemap.h>

#define amp_readahead_on()	(IS_ENABLED(CONFIG_AMP_READAHEAD) && amp_partitions_on())

bool __amp_read_missed(struct file *file, pgoff_t index, unsigned long nr);
bool __amp_fault_missed(struct vm_fault *vmf, struct file **fpin);
bool __amp_read_marked(struct file *file, struct folio *folio);
bool __amp_fault_marked(struct vm_fault *vmf, struct folio *folio, struct file **fpin);
void __amp_readahead_starts(struct readahead_control *ractl);
void __amp_fault_around(struct vm_fault *vmf, pgoff_t *from_pte, pgoff_t *to_pte);

/* These two may sleep. They return true if they have started the read. */
static __always_inline bool amp_read_missed(struct file *file, pgoff_t index, unsigned long nr)
{
	return amp_readahead_on() && !(file->f_mode & FMODE_RANDOM) &&
	       __amp_read_missed(file, index, nr);
}

/* Like do_sync_mmap_readahead(), it may pin the file and drop the fault's lock. */
static __always_inline bool amp_fault_missed(struct vm_fault *vmf, struct file **fpin)
{
	return amp_readahead_on() && __amp_fault_missed(vmf, fpin);
}

/* The same two for a folio with PG_readahead. They may also decide that nothing is read. */
static __always_inline bool amp_read_marked(struct file *file, struct folio *folio)
{
	return amp_readahead_on() && __amp_read_marked(file, folio);
}

static __always_inline bool amp_fault_marked(struct vm_fault *vmf, struct folio *folio,
					     struct file **fpin)
{
	return amp_readahead_on() && __amp_fault_marked(vmf, folio, fpin);
}

/* The folios are locked, and in the page cache. */
static __always_inline void amp_readahead_starts(struct readahead_control *ractl)
{
	if (amp_readahead_on() && readahead_count(ractl) > 1)
		__amp_readahead_starts(ractl);
}

/* May narrow the range, which is inclusive, but keeps the fault's own page in it. */
static __always_inline void amp_fault_around(struct vm_fault *vmf, pgoff_t *from_pte,
					     pgoff_t *to_pte)
{
	if (amp_readahead_on())
		__amp_fault_around(vmf, from_pte, to_pte);
}

#endif /* _LINUX_AMP_READAHEAD_H */
