// SPDX-License-Identifier: BSD-3-Clause
#include "lib/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 4

void out_of_memory(void)
{
	fputs("amp: out of memory\n", stderr);
	exit(EXIT_FAILURE);
}

void *allocated(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *xmalloc(size_t size)
{
	return allocated(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
	return allocated(calloc(count ? count : 1, size ? size : 1));
}

void *xreallocarray(void *array, size_t count, size_t size)
{
	return allocated(reallocarray(array, count ? count : 1, size ? size : 1));
}

char *xstrdup(const char *text)
{
	return allocated(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return allocated(strndup(text, length));
}

char *xvasprintf(const char *format, va_list arguments)
{
	char *text;

	return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = xvasprintf(format, arguments);
	va_end(arguments);
	return text;
}

void *xgrow(void *array, size_t *capacity, size_t count, size_t size)
{
	size_t old = array ? *capacity : 0;
	size_t wanted = old ? old * 2 : FIRST_CAPACITY;

	if (array && count <= old)
		return array;
	if (wanted < count)
		wanted = count;
	array = xreallocarray(array, wanted, size);
	memset((char *)array + old * size, 0, (wanted - old) * size);
	*capacity = wanted;
	return array;
}

FILE *xmemstream(char **text, size_t *size)
{
	return allocated(open_memstream(text, size));
}

void xmemstream_close(FILE *stream)
{
	if (ferror(stream) || fclose(stream))
		out_of_memory();
}
