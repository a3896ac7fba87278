/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Writes nested JSON. Start from "struct json json = { .out = stdout }".
 * @key is NULL for the outermost value and inside an array.
 */
#ifndef AMP_JSON_H
#define AMP_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct json {
	FILE *out;
	unsigned int depth;
	bool has_member; /* the innermost open object or array */
};

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

/* Takes raw bytes. NULL gives null. */
void json_string(struct json *json, const char *key, const char *value);
void json_uint(struct json *json, const char *key, uint64_t value);
void json_int(struct json *json, const char *key, int64_t value);
/* NaN and the infinities give null. */
void json_double(struct json *json, const char *key, double value);
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);

#endif
