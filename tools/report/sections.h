/* SPDX-License-Identifier: BSD-3-Clause */
/* The parts of a report, without their headings. */
#ifndef AMP_REPORT_SECTIONS_H
#define AMP_REPORT_SECTIONS_H

#include "analysis/fds.h"
#include "analysis/spill.h"
#include "report/caching.h"

#define SECTION_ROWS 8

void section_finding(const struct caching *caching, const struct trace *trace, FILE *out);
void section_curves(const struct caching *caching, FILE *out);
void section_contexts(const struct caching *caching, const struct trace *trace, FILE *out);
void section_unpredictable(const struct caching *caching, const struct trace *trace, FILE *out);
void section_readahead(const struct fetches *fetches, const struct trace *trace, FILE *out);
void section_churn(const struct fds *fds, const struct trace *trace, FILE *out);
void section_spill(const struct spill *spill, const struct trace *trace, FILE *out);
void section_policy(const struct caching *caching, FILE *out);

#endif
