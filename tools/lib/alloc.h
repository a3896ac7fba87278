/* SPDX-License-Identifier: BSD-3-Clause */
/* Allocation that ends the program, with a message, when memory runs out. */
#ifndef AMP_ALLOC_H
#define AMP_ALLOC_H

#include <stdarg.h>
#include <stdio.h>

void out_of_memory(void) __attribute__((noreturn));
/* Returns @memory, which a library has just allocated, unless that failed. */
void *allocated(void *memory) __attribute__((returns_nonnull));

void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t length) __attribute__((returns_nonnull));
char *xvasprintf(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));
char *xasprintf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Prints into memory: once the stream is closed, *@text is the caller's to free. */
FILE *xmemstream(char **text, size_t *size) __attribute__((returns_nonnull));
void xmemstream_close(FILE *stream);

/* Returns @array with room for at least @count items. New items are zero. */
void *xgrow(void *array, size_t *capacity, size_t count, size_t size)
	__attribute__((returns_nonnull));

/* Adds a zeroed item to a growing array and yields its address. */
#define ARRAY_APPEND(array, count, capacity) \
	((array) = xgrow(array, &(capacity), (count) + 1, sizeof(*(array))), &(array)[(count)++])

#endif
