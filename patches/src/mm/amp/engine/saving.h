/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What I/O costs, and how much of it has been saved. */
#ifndef _MM_AMP_SAVING_H
#define _MM_AMP_SAVING_H

#include "../portable.h"

/* Requests are counted in parts, since a page is often only a share of one. */
#define AMP_REQUEST_PARTS	(1 << 15)
/*
 * A request is reckoned as dear as moving this many pages. That is about right for a disk
 * or a cloud volume. On flash it errs towards leaving small reads as they are under stock.
 */
#define AMP_REQUEST_PAGES	(64 >> AMP_PAGE_ORDER)

/* Against stock reclaim, in samples; a negative figure is I/O that we caused. */
struct amp_saving {
	s64 reads;
	s64 request_parts;	/* of the reads */
	s64 writes;
};

/* Reads that are not counted by sample. Both figures are in AMP_REQUEST_PARTS. */
struct amp_read_parts {
	s64 pages;
	s64 requests;
};

/* Of moving a page that is so many parts of its request. */
static inline u32 amp_page_cost(u32 request_parts)
{
	return AMP_REQUEST_PARTS / AMP_REQUEST_PAGES + request_parts;
}

static inline void amp_saving_add(struct amp_saving *sum, const struct amp_saving *more)
{
	sum->reads += more->reads;
	sum->request_parts += more->request_parts;
	sum->writes += more->writes;
}

#endif /* _MM_AMP_SAVING_H */
