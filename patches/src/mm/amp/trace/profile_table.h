/* SPDX-License-Identifier: GPL-2.0 */
/* The profile's contexts and their counters. No lock covers them; RCU keeps them alive. */
#ifndef _MM_AMP_PROFILE_TABLE_H
#define _MM_AMP_PROFILE_TABLE_H

#include "profile.h"

#define AMP_PROFILE_BITS	11
#define AMP_PROFILE_CONTEXTS	BIT(AMP_PROFILE_BITS)
#define AMP_PROFILE_THREADS	256
/* One in this many accesses to used pages is counted, with this weight. */
#define AMP_PROFILE_PERIOD	64

/* Accesses and hits are estimates if there are samples. The rest is exact. */
enum amp_counter {
	AMP_COUNT_ACCESSES,
	AMP_COUNT_SAMPLES,
	AMP_COUNT_TRACED,	/* the accesses of tasks that pass the tracer's filter */
	AMP_COUNT_HITS,		/* pages that had been used before */
	AMP_COUNT_MISSES,	/* pages that were absent when they were wanted */
	AMP_COUNT_READAHEAD,	/* first uses of pages that were read ahead */
	AMP_COUNT_DISK_BYTES,
	AMP_COUNT_IO_WAIT_NS,
	AMP_COUNT_LOCK_WAIT_NS,
	NR_AMP_COUNTERS
};

struct amp_counters {
	u64 count[NR_AMP_COUNTERS];
};

struct amp_profiled {
	u64 context, site;
	struct amp_counters __percpu *counters;
	unsigned long last_used;		/* in jiffies, to the second */
	struct rcu_head rcu;
	kuid_t user;				/* who came first */
	char command[TASK_COMM_LEN];
	u32 threads[AMP_PROFILE_THREADS];	/* by thread ID: the jiffy of its last use, or 0 */
	size_t stack_size;
	u8 stack[] __counted_by(stack_size);	/* from amp_stack_pack() */
};

struct amp_profile {
	struct amp_page_states pages;
	u64 started_ns;
	/* The last is for unknown contexts, and for those that find no room. */
	struct amp_profiled __rcu *slots[AMP_PROFILE_CONTEXTS + 1];
};

/* profile.c. The caller keeps these apart from each other. The first may give an ERR_PTR(). */
struct amp_profile *amp_profile_start(void);
void amp_profile_stop(struct amp_profile *profile);

int amp_profile_table_init(struct amp_profile *profile);
void amp_profile_table_destroy(struct amp_profile *profile);
/* The counters of the current task's context, under rcu_read_lock(). Never NULL. */
struct amp_counters __percpu *amp_profile_counters(struct amp_profile *profile,
						   enum amp_entry entry);

#endif /* _MM_AMP_PROFILE_TABLE_H */
