// SPDX-License-Identifier: GPL-2.0
/*
 * Traces the life of dirty pages. Anybody may write them back or delete them,
 * so those events are chosen by file: one that a traced task has dirtied.
 */

#include <linux/backing-dev.h>
#include <linux/pagemap.h>
#include <linux/writeback.h>

#include "../compat.h"
#include "trace_names.h"

/* Other pages belong to swap, or hold a file system's metadata. */
static u64 file_of(struct folio *folio)
{
	struct address_space *mapping = folio->mapping;

	if (!mapping || folio_test_swapbacked(folio) || !S_ISREG(mapping->host->i_mode))
		return 0;
	return amp_file_number(mapping->host);
}

static unsigned long dirtied_bit(u64 file)
{
	return file >> (64 - AMP_DIRTIED_BITS);
}

void __amp_trace_store(struct file *file)
{
	struct amp_tracer *tracer;

	guard(rcu)();
	tracer = amp_tracer_of_current();
	/* The page may have been mapped before the trace, and no access has named its file. */
	if (tracer && file && amp_name_command(tracer))
		amp_name_file(tracer, file, amp_file_number(file->f_mapping->host));
}

void __amp_trace_dirty(struct folio *folio)
{
	u64 file = file_of(folio);
	struct amp_tracer *tracer;

	guard(rcu)();
	tracer = amp_tracer_of_current();
	/* Writeback that gives up on a folio dirties it again, and nothing has happened. */
	if (!tracer || !file || !in_task() || amp_note()->writeback_cause)
		return;
	if (!test_bit(dirtied_bit(file), tracer->tables->dirtied))
		set_bit(dirtied_bit(file), tracer->tables->dirtied);
	amp_trace_pages(tracer, AMP_RECORD_DIRTY, file, folio, 0);
}

static unsigned int current_cause(void)
{
	unsigned int cause = amp_note()->writeback_cause;

	if (cause)
		return cause - 1;
	return current->flags & PF_MEMALLOC ? AMP_WRITEBACK_RECLAIM : AMP_WRITEBACK_OTHER;
}

static struct amp_tracer *tracer_of_file(u64 file)
{
	struct amp_tracer *tracer = rcu_dereference(amp_tracer);

	if (!tracer || !file || !test_bit(dirtied_bit(file), tracer->tables->dirtied))
		return NULL;
	return tracer;
}

static void record_cleaning(unsigned int kind, struct folio *folio)
{
	u64 file = file_of(folio);
	struct amp_tracer *tracer;

	guard(rcu)();
	tracer = tracer_of_file(file);
	if (!tracer)
		return;
	if (kind == AMP_RECORD_DISCARD) {
		amp_trace_pages(tracer, kind, file, folio, AMP_DISCARD_DIRTY);
		return;
	}
	/* Without room for the flusher's name the event is still of use. */
	amp_name_command(tracer);
	amp_trace_pages(tracer, kind, file, folio, current_cause());
}

void __amp_trace_discard(struct folio *folio)
{
	record_cleaning(AMP_RECORD_DISCARD, folio);
}

void __amp_trace_truncate(struct address_space *mapping, loff_t first, loff_t last)
{
	struct inode *inode = mapping->host;
	u64 start = round_up((u64)first, PAGE_SIZE);
	u64 end = round_down(min_t(u64, last, MAX_LFS_FILESIZE - 1) + 1, PAGE_SIZE);
	u64 field[AMP_EVENT_FIELDS] = {
		[AMP_FIELD_OFFSET] = start,
		[AMP_FIELD_BYTES] = end - start,
		[AMP_FIELD_CAUSE] = AMP_DISCARD_RANGE,
	};
	struct amp_tracer *tracer;

	/* An inode that merely leaves memory is truncated too. */
	if (start >= end || !inode || !S_ISREG(inode->i_mode) ||
	    (mapping_exiting(mapping) && inode->i_nlink))
		return;
	field[AMP_FIELD_FILE] = amp_file_number(inode);
	guard(rcu)();
	tracer = tracer_of_file(field[AMP_FIELD_FILE]);
	if (tracer)
		amp_trace_event(tracer, AMP_RECORD_DISCARD, field);
}

void __amp_trace_writeback(struct folio *folio)
{
	/* One that is dirty again only passes through, to have its marks put right. */
	if (!folio_test_dirty(folio))
		record_cleaning(AMP_RECORD_WRITEBACK, folio);
}

static enum amp_writeback_cause cause_of(enum wb_reason reason)
{
	switch (reason) {
	case WB_REASON_BACKGROUND:
	case WB_REASON_FOREIGN_FLUSH:
		return AMP_WRITEBACK_BACKGROUND;
	case WB_REASON_PERIODIC:
	case AMP_WB_REASON_LAPTOP:
		return AMP_WRITEBACK_PERIODIC;
	case WB_REASON_VMSCAN:
		return AMP_WRITEBACK_RECLAIM;
	case WB_REASON_SYNC:
		return AMP_WRITEBACK_SYNC;
	default:
		return AMP_WRITEBACK_OTHER;
	}
}

void __amp_trace_flusher(unsigned int reason)
{
	guard(rcu)();
	if (rcu_access_pointer(amp_tracer))
		amp_note()->writeback_cause = cause_of(reason) + 1;
}

void __amp_trace_writepages(const struct writeback_control *wbc)
{
	struct amp_note *note;

	guard(rcu)();
	if (!rcu_access_pointer(amp_tracer))
		return;
	note = amp_note();
	if (!wbc)
		note->writeback_cause = 0;
	else if (!note->writeback_cause && wbc->sync_mode == WB_SYNC_ALL)
		note->writeback_cause = AMP_WRITEBACK_FSYNC + 1;
	else if (!note->writeback_cause)
		note->writeback_cause = AMP_WRITEBACK_FLUSH + 1;
}
