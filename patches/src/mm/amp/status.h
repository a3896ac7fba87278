/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _MM_AMP_STATUS_H
#define _MM_AMP_STATUS_H

struct seq_file;

void amp_status_show(struct seq_file *seq);

#endif /* _MM_AMP_STATUS_H */
