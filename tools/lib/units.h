/* SPDX-License-Identifier: BSD-3-Clause */
/* Numbers, sizes and durations, as typed and as shown. Parsers print nothing. */
#ifndef AMP_UNITS_H
#define AMP_UNITS_H

#include <stdbool.h>
#include <stdint.h>

/* Decimal digits and nothing else. */
bool parse_count(const char *text, uint64_t *count);
/* A count above 0, or "all" for UINT64_MAX. */
bool parse_rows(const char *text, uint64_t *rows);
/* 1 to 16 hexadecimal digits, with or without 0x. */
bool parse_context(const char *text, uint64_t *context);
/* "64M", "1.5GiB", "4 kB", "512B": all powers of 1024. A bare number counts @unit bytes. */
bool parse_size(const char *text, uint64_t unit, uint64_t *bytes);
/* "250us", "1.5ms", "2s", "5m", "1h". A bare number counts @unit_ns. */
bool parse_duration(const char *text, uint64_t unit_ns, uint64_t *ns);
bool parse_seconds(const char *text, uint64_t *ns);

/* Returned by value, so that format_size(n).text can be an argument of printf(). */
struct short_text {
	char text[32];
};

struct short_text format_size(uint64_t bytes); /* "512 B", "1.5 MiB", "279 MiB" */
struct short_text format_signed_size(int64_t bytes);
struct short_text format_duration(uint64_t ns); /* "250 us", "1.5 s" */
struct short_text format_context(uint64_t context); /* 16 hexadecimal digits */

#endif
