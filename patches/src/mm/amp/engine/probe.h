/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A probe: which of the absent pages near one miss its task went on to use. */
#ifndef _MM_AMP_PROBE_H
#define _MM_AMP_PROBE_H

#include "../portable.h"

/* In pages, on each side. A run that is longer counts as a stream. */
#define AMP_PROBE_REACH		256
#define AMP_PROBE_WORDS		(AMP_PROBE_REACH / 64)

enum amp_side {
	AMP_BEHIND,
	AMP_AHEAD,
	AMP_NR_SIDES
};

/* Indices into a file; @end is exclusive. */
struct amp_span {
	u64 start;
	u64 end;
};

/* Bit 0 of a side is the page next to @wanted. */
struct amp_probe {
	u64 file;
	struct amp_span wanted;
	u64 known[AMP_NR_SIDES][AMP_PROBE_WORDS];	/* cached, or not in the file */
	u64 used[AMP_NR_SIDES][AMP_PROBE_WORDS];
	u16 cached;
	u16 evicted;
	u16 uses;
	u16 strays;	/* uses of pages beyond its reach */
};

static inline u64 amp_span_pages(struct amp_span span)
{
	return span.end - span.start;
}

static inline bool amp_span_has(struct amp_span span, u64 index)
{
	return index >= span.start && index < span.end;
}

static inline struct amp_span amp_span_widen(struct amp_span span, u64 behind, u64 ahead)
{
	return (struct amp_span){ span.start - min(span.start, behind), span.end + ahead };
}

static inline struct amp_span amp_probe_span(const struct amp_probe *probe)
{
	return amp_span_widen(probe->wanted, AMP_PROBE_REACH, AMP_PROBE_REACH);
}

static inline bool amp_probe_bit(const u64 *bits, unsigned int distance)
{
	return bits[distance / 64] >> distance % 64 & 1;
}

void amp_probe_start(struct amp_probe *probe, u64 file, struct amp_span wanted, u64 file_pages);
void amp_probe_cached(struct amp_probe *probe, struct amp_span pages);
bool amp_probe_use(struct amp_probe *probe, u64 file, struct amp_span pages);

#endif /* _MM_AMP_PROBE_H */
