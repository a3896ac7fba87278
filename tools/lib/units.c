// SPDX-License-Identifier: BSD-3-Clause
#include "lib/units.h"

#include <inttypes.h>

#include "lib/clock.h"
#include "lib/kernel_compat.h"

#define DIGITS "0123456789"
#define MAX_FRACTION_SCALE 1000000000000000000ULL

struct time_unit {
	const char *name;
	uint64_t ns;
};

static const struct time_unit time_units[] = {
	{ "ns", 1 },	     { "us", 1000 },	     { "ms", 1000000 },
	{ "s", 1000000000 }, { "min", 60000000000 }, { "h", 3600000000000 },
};

static const char size_prefixes[] = "KMGTPE";

static bool read_digits(const char **text, uint64_t *value)
{
	for (*value = 0; isdigit((unsigned char)**text); ++*text)
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, **text - '0', value))
			return false;
	return true;
}

bool parse_count(const char *text, uint64_t *count)
{
	return *text && read_digits(&text, count) && !*text;
}

bool parse_rows(const char *text, uint64_t *rows)
{
	*rows = UINT64_MAX;
	return !strcasecmp(text, "all") || (parse_count(text, rows) && *rows);
}

bool parse_context(const char *text, uint64_t *context)
{
	size_t length;

	if (!strncasecmp(text, "0x", 2))
		text += 2;
	length = strspn(text, DIGITS "abcdefABCDEF");
	if (!length || length > 16 || text[length])
		return false;
	*context = strtoull(text, NULL, 16);
	return true;
}

/* What follows the decimal number that starts @text, or NULL without one. */
static const char *suffix_of(const char *text)
{
	size_t digits = strspn(text, DIGITS);
	const char *end = text + digits;

	if (*end == '.') {
		digits += strspn(end + 1, DIGITS);
		end = text + digits + 1;
	}
	return digits ? end + strspn(end, " ") : NULL;
}

/* The number that starts @text, times @unit, rounded down. */
static bool scale(const char *text, uint64_t unit, uint64_t *result)
{
	uint64_t whole, fraction = 0, divisor = 1;

	if (!read_digits(&text, &whole) || __builtin_mul_overflow(whole, unit, result))
		return false;
	if (*text != '.')
		return true;
	while (isdigit((unsigned char)*++text) && divisor < MAX_FRACTION_SCALE) {
		fraction = fraction * 10 + (*text - '0');
		divisor *= 10;
	}
	return !__builtin_add_overflow(*result, (unsigned __int128)fraction * unit / divisor,
				       result);
}

bool parse_size(const char *text, uint64_t unit, uint64_t *bytes)
{
	const char *suffix = suffix_of(text), *prefix;

	if (!suffix)
		return false;
	if (!*suffix)
		return scale(text, unit, bytes);
	if (!strcasecmp(suffix, "B"))
		return scale(text, 1, bytes);
	prefix = strchr(size_prefixes, toupper((unsigned char)*suffix++));
	if (!prefix || !(!*suffix || !strcasecmp(suffix, "B") || !strcasecmp(suffix, "i") ||
			 !strcasecmp(suffix, "iB")))
		return false;
	return scale(text, 1024ULL << (10 * (prefix - size_prefixes)), bytes);
}

bool parse_duration(const char *text, uint64_t unit_ns, uint64_t *ns)
{
	const char *suffix = suffix_of(text);

	if (!suffix)
		return false;
	if (!*suffix)
		return scale(text, unit_ns, ns);
	if (!strcmp(suffix, "m"))
		suffix = "min";
	else if (!strcmp(suffix, "\u00b5s"))
		suffix = "us";
	for (size_t i = 0; i < ARRAY_SIZE(time_units); i++)
		if (!strcasecmp(suffix, time_units[i].name))
			return scale(text, time_units[i].ns, ns);
	return false;
}

bool parse_seconds(const char *text, uint64_t *ns)
{
	return parse_duration(text, NS_PER_S, ns);
}

static struct short_text with_unit(double value, const char *unit, bool whole)
{
	struct short_text result;

	snprintf(result.text, sizeof(result.text), "%.*f %s", whole || value >= 99.95 ? 0 : 1,
		 value, unit);
	return result;
}

struct short_text format_size(uint64_t bytes)
{
	double value = (double)bytes;
	char unit[] = "KiB";

	if (bytes < 1024)
		return with_unit(value, "B", true);
	for (const char *prefix = size_prefixes; *prefix && value >= 1023.5; prefix++) {
		value /= 1024;
		unit[0] = *prefix;
	}
	return with_unit(value, unit, false);
}

struct short_text format_signed_size(int64_t bytes)
{
	struct short_text result;

	if (bytes >= 0)
		return format_size(bytes);
	snprintf(result.text, sizeof(result.text), "-%.30s", format_size(-(uint64_t)bytes).text);
	return result;
}

struct short_text format_duration(uint64_t ns)
{
	size_t i = ARRAY_SIZE(time_units) - 1;

	while (i && ns < time_units[i].ns)
		i--;
	return with_unit((double)ns / (double)time_units[i].ns, time_units[i].name,
			 ns % time_units[i].ns == 0);
}

struct short_text format_context(uint64_t context)
{
	struct short_text result;

	snprintf(result.text, sizeof(result.text), "%016" PRIx64, context);
	return result;
}
