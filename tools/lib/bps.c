// SPDX-License-Identifier: BSD-3-Clause
#include "lib/bps.h"

#include <inttypes.h>
#include <math.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/fields.h"
#include "lib/lines.h"
#include "lib/text.h"
#include "lib/units.h"

struct reader {
	struct bps *bps;
	struct lines *lines;
	bool has_content;
	bool awaits_end; /* what genbps wrote must be whole; a typed list need not say "end" */
};

static const struct field trace_fields[] = {
	{ "events", FIELD_COUNT, offsetof(struct bps, trace_events) },
	FIELD(struct bps, dropped, FIELD_COUNT),
	{ 0 },
};

static const struct field context_fields[] = {
	FIELD(struct bps_context, reason, FIELD_WORD),
	FIELD(struct bps_context, accesses, FIELD_COUNT),
	FIELD(struct bps_context, pages, FIELD_COUNT),
	FIELD(struct bps_context, files, FIELD_COUNT),
	FIELD(struct bps_context, repeats, FIELD_COUNT),
	FIELD(struct bps_context, reused, FIELD_COUNT),
	FIELD(struct bps_context, misses, FIELD_COUNT),
	FIELD(struct bps_context, recency, FIELD_RATIO),
	FIELD(struct bps_context, stack, FIELD_REST),
	{ 0 },
};

void bps_free(struct bps *bps)
{
	for (size_t i = 0; i < bps->count; i++)
		fields_free(context_fields, &bps->contexts[i]);
	free(bps->contexts);
	map_free(&bps->index);
	*bps = (struct bps){ 0 };
}

struct bps_context *bps_find(const struct bps *bps, uint64_t context)
{
	const uint64_t *place = map_find(&bps->index, context);

	return place ? &bps->contexts[*place] : NULL;
}

struct bps_context *bps_add(struct bps *bps, uint64_t context)
{
	size_t place = map_number(&bps->index, context);

	if (place == bps->count)
		*ARRAY_APPEND(bps->contexts, bps->count, bps->capacity) =
			(struct bps_context){ .context = context, .recency = NAN };
	return &bps->contexts[place];
}

static int read_version(const struct lines *lines, char *rest)
{
	const char *word = text_next_word(&rest);
	uint64_t version;

	if (!word || !parse_count(word, &version) || !version)
		return lines_failure(lines, "'amp-bps' needs a version number");
	if (version > BPS_VERSION)
		return lines_failure(lines,
				     ".bps version %s is too new: this amp reads up to version %d",
				     word, BPS_VERSION);
	return 0;
}

static int read_context(struct reader *reader, char *rest)
{
	const char *id = text_next_word(&rest), *name = text_next_word(&rest);
	const struct lines *lines = reader->lines;
	struct bps_context *entry;
	enum amp_pattern pattern;
	uint64_t context;

	if (!name)
		return lines_failure(lines, "'context' needs an ID and a pattern");
	if (!parse_context(id, &context))
		return lines_failure(
			lines, "'%.40s' is not a context ID (up to 16 hexadecimal digits)", id);
	if (!amp_pattern_parse(name, strlen(name), &pattern) || pattern == AMP_PATTERN_AUTO)
		return lines_failure(
			lines, "unknown pattern '%.40s' (use loop, oneshot or default)", name);
	entry = bps_find(reader->bps, context);
	if (entry && entry->pattern != pattern)
		return lines_failure(lines, "context %s is '%s' here but '%s' above", id, name,
				     amp_pattern_name(entry->pattern));
	entry = bps_add(reader->bps, context);
	entry->pattern = pattern;
	return fields_parse(lines, rest, context_fields, entry);
}

static int read_line(struct reader *reader, char *rest)
{
	const char *keyword = text_next_word(&rest);
	bool first = !reader->has_content;

	if (!keyword || *keyword == '#')
		return 0;
	reader->has_content = true;
	if (!strcasecmp(keyword, "amp-bps"))
		return read_version(reader->lines, rest);
	if (!strcasecmp(keyword, "context"))
		return read_context(reader, rest);
	if (!strcasecmp(keyword, "trace")) {
		reader->awaits_end = true;
		return fields_parse(reader->lines, rest, trace_fields, reader->bps);
	}
	if (!strcasecmp(keyword, "end")) {
		reader->awaits_end = false;
		return 0;
	}
	if (!strcasecmp(keyword, "amp-policy"))
		return lines_failure(reader->lines, "this is a policy, not a .bps file");
	return lines_failure(reader->lines, "unknown word '%.40s'%s", keyword,
			     first ? "; is this a .bps file from 'amp genbps'?" : "");
}

static int read_lines(struct reader *reader)
{
	const char *name = lines_name(reader->lines);
	char *line;
	int result;

	while ((result = lines_next(reader->lines, &line, NULL)) > 0)
		if (read_line(reader, line))
			return -1;
	if (result)
		return -1;
	if (!reader->has_content)
		return failure("%s is empty; 'amp genbps' writes a .bps file", name);
	if (reader->awaits_end)
		return failure("%s is cut short: its closing line, 'end', is missing", name);
	return 0;
}

int bps_read(struct bps *bps, const char *path)
{
	struct reader reader = { .bps = bps, .lines = lines_open(path) };
	int result = reader.lines ? read_lines(&reader) : -1;

	lines_close(reader.lines);
	if (result)
		bps_free(bps);
	return result;
}

static void write_context(const struct bps_context *entry, FILE *out)
{
	fprintf(out, "context %s %-7s", format_context(entry->context).text,
		amp_pattern_name(entry->pattern));
	if (entry->reason) {
		fputs(" reason=", out);
		text_put(out, entry->reason, TEXT_WORD);
	}
	for (const struct field *field = context_fields; field->key; field++)
		if (field->type == FIELD_COUNT)
			fprintf(out, " %s=%" PRIu64, field->key,
				*(const uint64_t *)((const char *)entry + field->offset));
	if (!isnan(entry->recency))
		fprintf(out, " recency=%.3f", entry->recency);
	if (entry->stack) {
		fputs(" stack=", out);
		text_put(out, entry->stack, TEXT_REVERSIBLE);
	}
	fputc('\n', out);
}

void bps_write(const struct bps *bps, FILE *out)
{
	fprintf(out, "amp-bps %d\n", BPS_VERSION);
	fputs("# The access pattern of each context, and the evidence, in pages: see amp-genbps(1).\n",
	      out);
	fprintf(out, "trace events=%" PRIu64 " dropped=%" PRIu64 "\n", bps->trace_events,
		bps->dropped);
	for (size_t i = 0; i < bps->count; i++)
		write_context(&bps->contexts[i], out);
	fputs("end\n", out);
}
