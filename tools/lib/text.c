// SPDX-License-Identifier: BSD-3-Clause
#include "lib/text.h"

#include "lib/alloc.h"
#include "lib/kernel_compat.h"

#define BLANKS " \t\r\n\v\f"
#define NOT_UTF8 UINT32_MAX

/* Returns the length of the character at @text; a stray byte is NOT_UTF8, of length 1. */
static size_t decode(const char *text, uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	uint32_t value = bytes[0] & (0x7f >> length);

	*code = bytes[0] < 0x80 ? bytes[0] : NOT_UTF8;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 1;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 1;
		value = value << 6 | (bytes[i] & 0x3f);
	}
	if (value < least[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
		return 1;
	*code = value;
	return length;
}

/* False for what moves the cursor, reorders or hides text, or is forbidden in XML. */
static bool is_visible(uint32_t code)
{
	if (code < 0x7f)
		return code >= ' ';
	return code >= 0xa0 && code != NOT_UTF8 && code != 0x200e && code != 0x200f &&
	       !(code >= 0x2028 && code <= 0x202e) && !(code >= 0x2066 && code <= 0x2069) &&
	       code != 0xfeff && code != 0xfffe && code != 0xffff;
}

static const char *const xml_entities[] = {
	['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;",
};

/* What stands for a visible character, or NULL if it stands for itself. */
static const char *replacement(uint32_t code, enum text_style style, bool at_edge)
{
	bool reversible = style == TEXT_REVERSIBLE || style == TEXT_WORD;

	if (style == TEXT_XML)
		return code < ARRAY_SIZE(xml_entities) ? xml_entities[code] : NULL;
	if (code == '\\' && reversible)
		return "\\\\";
	if (code == '"' && style == TEXT_CSV)
		return "\"\"";
	if (code == ' ' && (style == TEXT_WORD || (reversible && at_edge)))
		return "\\x20";
	if (code == '#' && style == TEXT_WORD)
		return "\\x23";
	return NULL;
}

static void put_invisible(FILE *out, const char *at, size_t length, uint32_t code, bool json)
{
	if (json && code != NOT_UTF8) {
		fprintf(out, "\\u%04x", code);
		return;
	}
	for (size_t i = 0; i < length; i++)
		fprintf(out, "%s\\x%02x", json ? "\\" : "", (unsigned char)at[i]);
}

static void put_characters(FILE *out, const char *raw, enum text_style style)
{
	const char *pending = raw, *at;
	size_t length;

	for (at = raw; *at; at += length) {
		const char *instead;
		uint32_t code;

		length = 1;
		if (style == TEXT_JSON && *at >= ' ' && *at <= '~')
			continue;
		length = decode(at, &code);
		instead = replacement(code, style, at == raw || !at[length]);
		if (!instead && is_visible(code))
			continue;
		fwrite_unlocked(pending, 1, at - pending, out);
		pending = at + length;
		if (instead)
			fputs(instead, out);
		else
			put_invisible(out, at, length, code, style == TEXT_JSON);
	}
	fwrite_unlocked(pending, 1, at - pending, out);
}

void text_put(FILE *out, const char *raw, enum text_style style)
{
	bool quoted = style == TEXT_CSV && strpbrk(raw, "\",; ");
	char first = raw[strspn(raw, " ")];

	if (quoted)
		fputc('"', out);
	if (style == TEXT_CSV && first && strchr("=+-@", first))
		fputc('\'', out);
	put_characters(out, raw, style);
	if (quoted)
		fputc('"', out);
}

char *text_escape(const char *raw, enum text_style style)
{
	char *text;
	size_t size;
	FILE *out = xmemstream(&text, &size);

	text_put(out, raw, style);
	xmemstream_close(out);
	return text;
}

/* The byte that the three characters after a backslash spell, or 0. */
static unsigned char escaped_byte(const char *digits)
{
	char copy[4] = { 0 };

	memcpy(copy, digits, strnlen(digits, 3));
	if (copy[0] == 'x' && isxdigit((unsigned char)copy[1]) && isxdigit((unsigned char)copy[2]))
		return strtoul(copy + 1, NULL, 16);
	if (strspn(copy, "01234567") == 3 && copy[0] <= '3')
		return strtoul(copy, NULL, 8);
	return 0;
}

char *text_unescape(char *text)
{
	const char *from = text;
	char *to = text;

	while (*from) {
		unsigned char byte = *from == '\\' ? escaped_byte(from + 1) : 0;

		if (byte) {
			*to++ = (char)byte;
			from += 4;
			continue;
		}
		if (from[0] == '\\' && from[1] == '\\')
			from++;
		*to++ = *from++;
	}
	*to = '\0';
	return text;
}

char *text_trim(char *text)
{
	size_t length;

	text += strspn(text, BLANKS);
	length = strlen(text);
	while (length && strchr(BLANKS, text[length - 1]))
		length--;
	text[length] = '\0';
	return text;
}

char *text_next_word(char **rest)
{
	char *word = *rest + strspn(*rest, BLANKS);
	char *end = word + strcspn(word, BLANKS);

	*rest = *end ? end + 1 : end;
	*end = '\0';
	return *word ? word : NULL;
}
