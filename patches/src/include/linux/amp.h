/* SPDX-License-Identifier: GPL-2.0 */
/* Page cache events for AMP's partitions. None of the hooks sleeps. */
#ifndef _LINUX_AMP_H
#define _LINUX_AMP_H

#include <linux/backing-dev-defs.h>
#include <linux/jiffies.h>
#include <linux/jump_label.h>
#include <linux/mm.h>

#ifdef CONFIG_AMP_PARTITIONS
DECLARE_STATIC_KEY_FALSE(amp_partitions_key);
#define amp_partitions_on()	static_branch_unlikely(&amp_partitions_key)
#else
#define amp_partitions_on()	false
#endif

struct folio_batch;

extern unsigned long amp_awake_until;

/* Nothing has been evicted or read from disk for a while; see mm/amp/rest.c. */
static __always_inline bool amp_hooks_rest(void)
{
	return time_is_before_jiffies(READ_ONCE(amp_awake_until));
}

/* In fs/fs-writeback.c: starts to write all of @wb's dirty pages, as reclaim would. */
void amp_wake_flusher(struct bdi_writeback *wb);

/* Unlike shmem, DAX or a device, which cannot read a folio. */
static __always_inline bool amp_has_tags(const struct address_space *mapping)
{
	return mapping->a_ops->read_folio;
}

/* Not every such file system has ->map_pages(). */
static inline bool amp_maps_page_cache(const struct vm_area_struct *vma)
{
	return vma->vm_file && amp_has_tags(vma->vm_file->f_mapping);
}

void __amp_folio_added(struct folio *folio, bool for_write);
void __amp_folio_read(struct inode *inode, struct folio *folio, size_t offset, size_t bytes);
void __amp_folio_written(struct inode *inode, struct folio *folio, size_t offset, size_t bytes);
void __amp_folio_migrated(struct folio *old, struct folio *new);
void __amp_folio_removed(struct folio *folio, bool reclaimed);
void __amp_file_fault(struct vm_fault *vmf, pgoff_t first, pgoff_t last);

void amp_note_batch(struct inode *inode, const struct folio_batch *batch, pgoff_t first,
		    pgoff_t last);
void amp_note_write(const struct kiocb *iocb, size_t bytes);

static __always_inline void amp_folio_added(struct folio *folio, gfp_t gfp)
{
	if (amp_partitions_on())
		__amp_folio_added(folio, gfp & __GFP_WRITE);
}

/* A reader that wants these pages has got @batch. At rest, this stands for the next two hooks. */
static __always_inline void amp_batch_found(struct inode *inode, const struct folio_batch *batch,
					    pgoff_t first, pgoff_t last)
{
	if (amp_partitions_on() && amp_hooks_rest())
		amp_note_batch(inode, batch, first, last);
}

/* The reader wanted these bytes; a bad buffer may have cut the copy short. */
static __always_inline void amp_folio_read(struct inode *inode, struct folio *folio,
					   size_t offset, size_t bytes)
{
	if (amp_partitions_on() && !amp_hooks_rest())
		__amp_folio_read(inode, folio, offset, bytes);
}

static __always_inline void amp_folio_spliced(struct file *file, struct folio *folio, loff_t pos,
					      size_t bytes)
{
	if (amp_partitions_on() && !amp_hooks_rest())
		__amp_folio_read(file->f_mapping->host, folio, offset_in_folio(folio, pos), bytes);
}

static __always_inline void amp_folio_written(struct inode *inode, struct folio *folio,
					      size_t offset, size_t bytes)
{
	if (amp_partitions_on() && !amp_hooks_rest() && amp_has_tags(inode->i_mapping))
		__amp_folio_written(inode, folio, offset, bytes);
}

/* A call is about to write. At rest, this stands for the hook above. */
static __always_inline void amp_write_checked(const struct kiocb *iocb, size_t bytes)
{
	if (amp_partitions_on() && amp_hooks_rest())
		amp_note_write(iocb, bytes);
}

static __always_inline void amp_folio_migrated(struct folio *old, struct folio *new)
{
	if (amp_partitions_on())
		__amp_folio_migrated(old, new);
}

/* Call while @folio is locked and still has its mapping. */
static __always_inline void amp_folio_removed(struct folio *folio, bool reclaimed)
{
	if (amp_partitions_on())
		__amp_folio_removed(folio, reclaimed);
}

/* The fault is about to map those of these pages that are cached. */
static __always_inline void amp_file_fault(struct vm_fault *vmf, pgoff_t first, pgoff_t last)
{
	if (amp_partitions_on() && !amp_hooks_rest())
		__amp_file_fault(vmf, first, last);
}

#endif /* _LINUX_AMP_H */
