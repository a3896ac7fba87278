/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The few operations in which the series and the module differ. Built in, the hooks are
 * always there, behind static keys. A module has to attach them first, which can fail.
 */
#ifndef _MM_AMP_BACKEND_H
#define _MM_AMP_BACKEND_H

#include <linux/init.h>

struct folio;
struct folio_batch;
struct lruvec;
struct seq_file;

/* Moves a folio to the end that reclaim takes from next. The caller has isolated and locked. */
void amp_move_to_tail(struct lruvec *lruvec, struct folio *folio);
/* Frees those that are clean and unused, drops all references, and returns the pages freed. */
unsigned long amp_evict_batch(struct folio_batch *batch);

enum amp_client {
	AMP_CLIENT_PARTITIONS,
	AMP_CLIENT_OBSERVERS,
	NR_AMP_CLIENTS
};

#ifdef MODULE

/* A module has only one initcall, which calls these. */
#define amp_initcall(function)			\
	int __init amp_##function(void)		\
	{					\
		return function();		\
	}

int amp_partitions_proc_init(void);
int amp_tracectl_init(void);
int amp_profile_proc_init(void);

/* They nest and sleep. Only one caller at a time for each client. */
int amp_attach(enum amp_client client);
void amp_detach(enum amp_client client);
/* Why the last amp_attach() failed. */
const char *amp_attach_refusal(enum amp_client client);

/* The tracer's classes that have no hooks. */
unsigned int amp_missing_events(void);
/* A line of the status that names all that is missing. */
void amp_missing_show(struct seq_file *seq);
/* Events that the partitions' hooks have missed since they were attached. */
unsigned long amp_missed_events(void);

#else

#define amp_initcall(function)	late_initcall(function)

static inline int amp_attach(enum amp_client client)
{
	return 0;
}

static inline void amp_detach(enum amp_client client)
{
}

static inline const char *amp_attach_refusal(enum amp_client client)
{
	return "";
}

static inline unsigned int amp_missing_events(void)
{
	return 0;
}

static inline void amp_missing_show(struct seq_file *seq)
{
}

static inline unsigned long amp_missed_events(void)
{
	return 0;
}

#endif /* MODULE */

#endif /* _MM_AMP_BACKEND_H */
