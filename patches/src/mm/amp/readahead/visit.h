/* SPDX-License-Identifier: GPL-2.0 */
/* Who has come to the disk, and which window it gets. Nothing here sleeps. */
#ifndef _MM_AMP_READAHEAD_VISIT_H
#define _MM_AMP_READAHEAD_VISIT_H

#include "tables.h"

/**
 * struct amp_visit - a read or a fault that finds a page missing, or marked for readahead
 * @file: Set by the caller.
 * @vmf: Set by the caller; NULL for a read.
 * @window: The answer.
 * @islands: Narrow windows may have left some in the file (islands.c).
 * @cgroup: The ID of the task's memcg.
 * @state: From here on private, and valid under RCU.
 * @miss: What is wanted.
 * @rule: The policy's, for the context.
 * @reader: The context's.
 * @limit: The least of the task's memory limits, in pages.
 * @slack: Pages that can be added before one of them counts as nearly reached.
 */
struct amp_visit {
	struct file *file;
	struct vm_fault *vmf;
	struct amp_window window;
	bool islands;
	u64 cgroup;

	struct amp_state *state;
	struct amp_miss miss;
	struct amp_window_rule rule;
	struct amp_reader_ref reader;
	unsigned long limit;
	unsigned long slack;
};

bool amp_file_has_advice(struct file *file, struct vm_fault *vmf);
void amp_visit_missing(struct amp_visit *visit, pgoff_t index, unsigned long nr);
void amp_visit_marked(struct amp_visit *visit, struct folio *folio);

#endif /* _MM_AMP_READAHEAD_VISIT_H */
