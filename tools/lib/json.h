/* SPDX-License-Identifier: BSD-3-Clause */
/* Builds json-c's documents and prints them. @key is NULL where @parent is an array. */
#ifndef AMP_JSON_H
#define AMP_JSON_H

#include <json_object.h>
#include <stdbool.h>
#include <stdio.h>

json_object *json_new(void);
/* Takes over @value and returns it. NULL is null. */
json_object *json_add(json_object *parent, const char *key, json_object *value);
/* NULL for NaN and the infinities. */
json_object *json_new_real(double value);

#define json_child(parent, key) json_add(parent, key, json_new())
#define json_array(parent, key) json_add(parent, key, json_object_new_array())
#define json_uint(parent, key, value) json_add(parent, key, json_object_new_uint64(value))
#define json_int(parent, key, value) json_add(parent, key, json_object_new_int64(value))
#define json_bool(parent, key, value) json_add(parent, key, json_object_new_boolean(value))
#define json_double(parent, key, value) json_add(parent, key, json_new_real(value))
/* Takes raw bytes, or NULL. */
void json_string(json_object *parent, const char *key, const char *value);

/* Prints arrays that may not fit in memory, an item at a time. Each call frees what it prints. */
struct json_stream {
	FILE *out;
	int depth; /* of open arrays: 2 at most */
	bool has_item;
};

/* Prints a whole document, or an item of the open array. */
void json_print(struct json_stream *stream, json_object *object);
/* The same, but @object ends in the array @key, which stays open. */
void json_open(struct json_stream *stream, json_object *object, const char *key);
/* Closes it, and its object after the members of @rest, which may be NULL. */
void json_close(struct json_stream *stream, json_object *rest);

#define JSON_TO(file) (&(struct json_stream){ .out = (file) })

#endif
