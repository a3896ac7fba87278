/* SPDX-License-Identifier: GPL-2.0 */
/* What narrow windows save. These need the reader's lock. */
#ifndef _MM_AMP_READAHEAD_SAVINGS_H
#define _MM_AMP_READAHEAD_SAVINGS_H

#include "tables.h"

void amp_savings_stock_missed(struct amp_reader *reader, struct amp_span wanted, bool first);
void amp_savings_stock_read(struct amp_reader *reader, struct amp_span pages,
			    struct amp_span wanted);
void amp_savings_narrowed(struct amp_reader *reader, struct amp_span window, bool first);
bool amp_savings_stock_gave_up(struct amp_trail *trail, struct file *file);
void amp_savings_gathered(struct amp_reader *reader, struct amp_span window);
void amp_savings_observed_read(struct amp_reader *reader, struct amp_span pages);
void amp_savings_predict(struct amp_reader *reader, unsigned long wasted_pages);

#endif /* _MM_AMP_READAHEAD_SAVINGS_H */
