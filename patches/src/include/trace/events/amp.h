/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM amp

#if !defined(_TRACE_AMP_H) || defined(TRACE_HEADER_MULTI_READ)
#define _TRACE_AMP_H

#include <linux/mm.h>
#include <linux/tracepoint.h>

/* The folio need not be locked, so its mapping is not followed. */
DECLARE_EVENT_CLASS(mm_amp_folio,

	TP_PROTO(struct folio *folio),

	TP_ARGS(folio),

	TP_STRUCT__entry(
		__field(unsigned long, pfn)
		__field(unsigned long, index)
		__field(unsigned char, order)
	),

	TP_fast_assign(
		__entry->pfn = folio_pfn(folio);
		__entry->index = folio->index;
		__entry->order = folio_order(folio);
	),

	TP_printk("pfn=0x%lx index=%lu order=%u", __entry->pfn, __entry->index, __entry->order)
);

/* The folio goes to the end of its list that reclaim takes from next. */
DEFINE_EVENT(mm_amp_folio, mm_amp_demote,
	TP_PROTO(struct folio *folio),
	TP_ARGS(folio)
);

/* A sweep has found the folio to be worth little, and is about to demote or unmap it. */
DEFINE_EVENT(mm_amp_folio, mm_amp_release,
	TP_PROTO(struct folio *folio),
	TP_ARGS(folio)
);

/* A refault in this cgroup has made the guard stop AMP. */
TRACE_EVENT(mm_amp_backoff,

	TP_PROTO(u64 cgroup, u64 context),

	TP_ARGS(cgroup, context),

	TP_STRUCT__entry(
		__field(u64, cgroup)
		__field(u64, context)
	),

	TP_fast_assign(
		__entry->cgroup = cgroup;
		__entry->context = context;
	),

	TP_printk("cgroup=%llu context=%016llx", __entry->cgroup, __entry->context)
);

#endif /* _TRACE_AMP_H */

#include <trace/define_trace.h>
