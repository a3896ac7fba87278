/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A stream is one context in one cgroup: the same loop may fit in another. */
#ifndef _MM_AMP_STREAMS_H
#define _MM_AMP_STREAMS_H

#include "evidence.h"
#include "samples.h"

#define AMP_NR_STREAMS		2048
#define AMP_STREAM_WAYS		8
#define AMP_NR_FILES		4096

/*
 * Samples and page tags outlive the stream that they name, so a name is a slot
 * and the slot's generation. After a wrap, leftovers count for the newcomer.
 */
#define AMP_STREAM_GENERATIONS	4
#define AMP_NR_STREAM_IDS	(AMP_NR_STREAMS * AMP_STREAM_GENERATIONS)
#define AMP_NO_STREAM		AMP_NR_STREAM_IDS

#define AMP_COMM_SIZE		16

/* In samples. */
struct amp_stream_counts {
	u64 fetched;
	u64 near;
	u64 far;
	u64 returned;
	u64 demoted;
	s64 saved;
};

struct amp_stream {
	u64 context;
	u64 cgroup;
	u16 id;
	u8 rule;	/* enum amp_pattern, from the policy */
	u8 verdict;	/* enum amp_pattern */
	bool demoting;	/* read without the lock */
	u32 last_fetch;	/* on the table's clock */
	struct amp_evidence evidence;
	struct amp_stream_counts counts;
	char comm[AMP_COMM_SIZE];
};

/* One stream's dealings with one file. */
struct amp_file {
	u32 key;
	bool overrides;	/* both read without the lock */
	bool demoting;
	struct amp_evidence evidence;
};

struct amp_streams {
	u64 keys[AMP_NR_STREAMS];	/* apart, so that a set is one cache line */
	struct amp_stream slots[AMP_NR_STREAMS];
	struct amp_file files[AMP_NR_FILES];
	u32 clock;			/* ticks at each sampled fetch */
};

struct amp_stream *amp_stream_find(struct amp_streams *streams, u64 context, u64 cgroup);
struct amp_stream *amp_stream_add(struct amp_streams *streams, u64 context, u64 cgroup,
				  enum amp_pattern rule);
struct amp_stream *amp_stream_by_id(struct amp_streams *streams, u16 id);

struct amp_file *amp_file_find(struct amp_streams *streams, const struct amp_stream *stream,
			       u64 file);
struct amp_file *amp_file_get(struct amp_streams *streams, const struct amp_stream *stream,
			      u64 file);
struct amp_file *amp_file_by_id(struct amp_streams *streams, u16 id);

static inline enum amp_pattern amp_first_verdict(enum amp_pattern rule)
{
	return rule == AMP_PATTERN_AUTO ? AMP_PATTERN_DEFAULT : rule;
}

static inline u16 amp_file_id(const struct amp_file *file)
{
	return file->key;
}

#endif /* _MM_AMP_STREAMS_H */
