// SPDX-License-Identifier: BSD-3-Clause
#include "lib/json.h"

#include <math.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/text.h"

#define STYLE (JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE)
/* An item stands in an array in an object. */
#define ITEM_INDENT 4
#define NEW_LINE "\n        "

json_object *json_new(void)
{
	return allocated(json_object_new_object());
}

json_object *json_add(json_object *parent, const char *key, json_object *value)
{
	if (key ? json_object_object_add(parent, key, value) : json_object_array_add(parent, value))
		out_of_memory();
	return value;
}

json_object *json_new_real(double value)
{
	char text[32];

	snprintf(text, sizeof(text), "%.12g", value);
	return isfinite(value) ? allocated(json_object_new_double_s(value, text)) : NULL;
}

void json_string(json_object *parent, const char *key, const char *value)
{
	json_add(parent, key, value ? allocated(json_object_new_string(value)) : NULL);
}

/* It lies in @object's own buffer. */
static char *text_of(json_object *object)
{
	return allocated((char *)json_object_to_json_string_ext(object, STYLE));
}

static void put(const struct json_stream *stream, char *text)
{
	while (text) {
		text_put(stream->out, strsep(&text, "\n"), TEXT_JSON);
		if (text)
			fwrite_unlocked(NEW_LINE, 1, 1 + stream->depth * ITEM_INDENT, stream->out);
	}
}

static void put_item(struct json_stream *stream, char *text)
{
	if (stream->depth)
		put(stream, (char[]){ ",\n" } + !stream->has_item);
	put(stream, text);
}

static void end_item(struct json_stream *stream, json_object *object)
{
	stream->has_item = true;
	if (!stream->depth)
		fputc('\n', stream->out);
	json_object_put(object);
}

void json_print(struct json_stream *stream, json_object *object)
{
	put_item(stream, text_of(object));
	end_item(stream, object);
}

void json_open(struct json_stream *stream, json_object *object, const char *key)
{
	char *text;

	json_array(object, key);
	text = text_of(object);
	strrchr(text, '[')[1] = '\0';
	put_item(stream, text);
	json_object_put(object);
	stream->depth++;
	stream->has_item = false;
}

void json_close(struct json_stream *stream, json_object *rest)
{
	stream->depth--;
	put(stream, stream->has_item ? (char[]){ "\n  ]" } : (char[]){ "]" });
	fputs(rest ? "," : "", stream->out);
	put(stream, rest ? text_of(rest) + strlen("{") : (char[]){ "\n}" });
	end_item(stream, rest);
}
