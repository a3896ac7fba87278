// SPDX-License-Identifier: BSD-3-Clause
#include "report/html.h"

#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/stack.h"
#include "lib/text.h"

/* C++ symbols run to kilobytes. */
#define MAX_TEXT_BYTES 240

static const char style[] =
	"body{font:15px/1.5 system-ui,sans-serif;color:#222;background:#fff;max-width:900px;"
	"margin:24px auto;padding:0 20px;overflow-wrap:anywhere}\n"
	"h1{font-size:22px;margin:0}\n"
	"h2{font-size:18px;margin:32px 0 8px;border-bottom:1px solid #ddd}\n"
	"h3{font-size:15px;margin:16px 0 4px}\n"
	"p{margin:8px 0}\n"
	"svg{max-width:100%;height:auto}\n"
	"code,pre{font:13px/1.4 ui-monospace,monospace}\n"
	"pre{background:#f5f5f5;padding:10px;max-height:420px;overflow:auto}\n"
	".finding code{font-size:inherit}\n"
	"nav a{margin-right:14px}\n"
	"a{color:#0072b2}\n"
	"table{border-collapse:collapse;font-size:13px}\n"
	"th,td{padding:2px 16px 2px 0;text-align:left;vertical-align:top}\n"
	"th{color:#666;font-weight:500;border-bottom:1px solid #ddd;white-space:nowrap}\n"
	".number{text-align:right;white-space:nowrap}\n"
	".note,footer{color:#666;font-size:13px}\n"
	"footer{margin-top:32px}\n"
	".finding{font-size:17px;background:#eaf4fa;border-left:4px solid #0072b2;"
	"padding:10px 14px;margin:14px 0}\n"
	".warning{background:#fdf1e7;border-left:4px solid #d55e00;padding:6px 14px}\n"
	".context{display:flex;flex-wrap:wrap;gap:0 16px;border-top:1px solid #eee;"
	"margin-top:10px;break-inside:avoid}\n"
	".context>div{flex:1 1 300px;min-width:0}\n"
	".context p{margin:2px 0;font-size:14px}\n"
	".context figure{margin:10px 0 0;max-width:460px}\n"
	".context ol{margin:4px 0;padding-left:32px;font:12px/1.35 ui-monospace,monospace}\n"
	"summary{cursor:pointer}\n"
	".pattern{color:#fff;background:#666;border-radius:3px;padding:1px 7px;font-size:13px}\n"
	".loop{background:#0072b2}.oneshot{background:#b34f00}\n";

void html_begin(FILE *out, const char *name)
{
	char *title = xasprintf("Page cache report: %s", name);

	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
	      "<meta http-equiv=\"Content-Security-Policy\" "
	      "content=\"default-src 'none'; style-src 'unsafe-inline'\"/>\n",
	      out);
	html_element(out, "title", title);
	fprintf(out, "\n<style>\n%s</style>\n</head>\n<body>\n", style);
	html_element(out, "h1", title);
	fputc('\n', out);
	free(title);
}

void html_end(FILE *out)
{
	fputs("<footer>Written by amp " AMP_VERSION ".</footer>\n</body>\n</html>\n", out);
}

static char *shortened(const char *raw)
{
	int length = (int)strnlen(raw, MAX_TEXT_BYTES);

	if (!raw[length])
		return xstrdup(raw);
	while (length && (raw[length] & 0xc0) == 0x80)
		length--;
	return xasprintf("%.*s...", length, raw);
}

void html_element(FILE *out, const char *tag, const char *raw)
{
	char *text = shortened(raw);

	fprintf(out, "<%s>", tag);
	text_put(out, text, TEXT_XML);
	fprintf(out, "</%s>", tag);
	free(text);
}

void html_add_stack(struct table *table, const struct trace *trace, uint64_t context)
{
	char *stack = stack_describe(trace_stack(trace, context), STACK_BRIEF);
	char *text = shortened(stack ? stack : "unnamed code");

	table_text(table, text);
	free(text);
	free(stack);
}

void html_table(FILE *out, const char *heading, struct table *table)
{
	if (table_rows(table)) {
		html_element(out, "h3", heading);
		table_print_html(table, out);
	}
	table_free(table);
}
