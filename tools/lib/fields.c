// SPDX-License-Identifier: BSD-3-Clause
#include "lib/fields.h"

#include "amp/engine/policy.h"
#include "lib/alloc.h"
#include "lib/lines.h"
#include "lib/text.h"
#include "lib/units.h"

static bool parse_signed(const char *text, int64_t *value)
{
	bool negative = *text == '-';
	uint64_t size;

	if (!parse_count(text + negative, &size) || size > INT64_MAX)
		return false;
	*value = negative ? -(int64_t)size : (int64_t)size;
	return true;
}

static bool parse_ratio(const char *text, double *value)
{
	char *end;

	*value = strtod(text, &end);
	return end != text && !*end && *value >= 0 && *value <= 1;
}

static bool store(enum field_type type, char *text, void *place)
{
	switch (type) {
	case FIELD_COUNT:
		return parse_count(text, place);
	case FIELD_SIGNED:
		return parse_signed(text, place);
	case FIELD_RATIO:
		return parse_ratio(text, place);
	case FIELD_FLAG:
		*(bool *)place = !strcasecmp(text, "yes");
		return *(bool *)place || !strcasecmp(text, "no");
	case FIELD_PATTERN:
		return amp_pattern_parse(text, strlen(text), place);
	case FIELD_WORD:
	case FIELD_REST:
		free(*(char **)place);
		*(char **)place = xstrdup(text_unescape(text));
		return true;
	}
	return false;
}

static const struct field *find_field(const struct field *fields, const char *key, size_t length)
{
	for (; fields->key; fields++)
		if (strlen(fields->key) == length && !strncasecmp(key, fields->key, length))
			return fields;
	return NULL;
}

int fields_store(const struct lines *lines, const char *key, char *value,
		 const struct field *fields, void *record)
{
	const struct field *field = find_field(fields, key, strlen(key));

	if (field && !store(field->type, value, (char *)record + field->offset))
		return lines_failure(lines, "bad value '%.40s' for '%s'", value, field->key);
	return 0;
}

int fields_parse(const struct lines *lines, char *rest, const struct field *fields, void *record)
{
	for (rest = text_trim(rest); *rest && *rest != '#'; rest = text_trim(rest)) {
		const struct field *field = find_field(fields, rest, strcspn(rest, "="));
		bool to_the_end = field && field->type == FIELD_REST;
		char *word = to_the_end ? rest : text_next_word(&rest);
		char *equals = strchr(word, '=');

		if (!equals)
			return lines_failure(lines, "'%.40s' is not of the form key=value", word);
		*equals = '\0';
		if (fields_store(lines, word, equals + 1, fields, record))
			return -1;
		if (to_the_end)
			break;
	}
	return 0;
}

void fields_free(const struct field *fields, void *record)
{
	for (; fields->key; fields++)
		if (fields->type == FIELD_WORD || fields->type == FIELD_REST)
			free(*(char **)((char *)record + fields->offset));
}
