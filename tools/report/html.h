/* SPDX-License-Identifier: BSD-3-Clause */
/* The page around a report. It has no script and loads nothing. */
#ifndef AMP_REPORT_HTML_H
#define AMP_REPORT_HTML_H

#include <stdio.h>

#include "lib/table.h"
#include "lib/trace.h"

/* @name and every @raw are raw bytes, which stay text. */
void html_begin(FILE *out, const char *name);
void html_end(FILE *out);
/* An element that holds @raw, cut short if it is very long. */
void html_element(FILE *out, const char *tag, const char *raw);
/* Adds a cell that names @context. */
void html_add_stack(struct table *table, const struct trace *trace, uint64_t context);
/* Prints and frees @table, under @heading. An empty one leaves no trace. */
void html_table(FILE *out, const char *heading, struct table *table);

#endif
