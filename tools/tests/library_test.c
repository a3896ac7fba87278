// SPDX-License-Identifier: BSD-3-Clause
/* The parts of tools/lib that no command's test covers whole. */
#include "lib/string_pool.h"
#include "tests/support/recording.h"

#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/map.h"
#include "lib/stack.h"
#include "lib/text.h"
#include "lib/units.h"

#define KEYS 600

static void assert_text(char *text, const char *expected)
{
	assert_string_equal(text, expected);
	free(text);
}

static void clear_value(void *values, uint64_t value)
{
	uint64_t *slot = (uint64_t *)values + value % KEYS;

	assert_int_equal(*slot, value);
	*slot = 0;
}

static void a_map_matches_an_array(void **state)
{
	uint64_t values[KEYS] = { 0 };
	struct map map = { 0 };

	(void)state;
	for (uint64_t i = 1; i < 50000; i++) {
		uint64_t random = hash_u64(i), key = random % KEYS * (i % 50 != 0);
		const uint64_t *found = map_find(&map, key);

		assert_int_equal(found ? *found : 0, values[key]);
		if (i % 97 == 0) {
			uint64_t count = i % 2 ? 20 : 1ULL << 40;

			map_take_range(&map, key, count, clear_value, values);
			for (uint64_t gone = key; gone < KEYS && gone - key < count; gone++)
				assert_int_equal(values[gone], 0);
		} else if (random >> 62) {
			*map_insert(&map, key, NULL) = values[key] = i * KEYS + key;
		} else {
			assert_int_equal(map_remove(&map, key), !!values[key]);
			values[key] = 0;
		}
	}
	map_free(&map);
}

static void any_bytes_survive_escaping(void **state)
{
	static const char alphabet[] = " #\\x41\n\t\x1b\xc3\xa9\xff\xe2\x80\xae";

	(void)state;
	for (uint64_t i = 0; i < 20000; i++) {
		char raw[9] = { 0 }, *word, *rest;

		for (size_t at = 0; at < sizeof(raw) - 1; at++)
			raw[at] = alphabet[hash_u64(i * sizeof(raw) + at) % strlen(alphabet)];
		word = text_escape(raw, TEXT_WORD);
		rest = text_escape(raw, TEXT_REVERSIBLE);
		assert_null(strpbrk(word, " #\n\t\x1b\xff"));
		assert_string_equal(text_unescape(text_trim(rest)), raw);
		assert_text(text_unescape(word), raw);
		free(rest);
	}
}

static void names_stay_text(void **state)
{
	(void)state;
	assert_text(text_escape("\x1b[2J\xc3\xa9\xff", TEXT_TERMINAL), "\\x1b[2J\xc3\xa9\\xff");
	assert_text(text_escape("<b>&", TEXT_XML), "&lt;b&gt;&amp;");
	assert_text(text_escape("\"\xc2\x9b\xff\"", TEXT_JSON), "\"\\u009b\\\\xff\"");
}

static void units_are_read_and_shown(void **state)
{
	uint64_t value;

	(void)state;
	assert_true(parse_size("1.5GiB", 1, &value) && value == 3ULL << 29);
	assert_true(parse_duration("250us", 1, &value) && value == 250000);
	assert_true(parse_rows("ALL", &value) && value == UINT64_MAX);
	assert_false(parse_rows("0", &value));
	assert_false(parse_size("-1M", 1, &value));
	assert_false(parse_size("99999999999T", 1, &value));
	assert_false(parse_count("18446744073709551616", &value));
	assert_string_equal(format_size(279 << 20).text, "279 MiB");
	assert_string_equal(format_signed_size(-1536).text, "-1.5 KiB");
}

static void a_stack_shows_symbols_or_offsets(void **state)
{
	const struct trace_frame frames[] = { { .object = "/lib/libc.so.6", .function = "read" },
					      { .object = "/usr/bin/cat", .offset = 0x2f0 } };
	const struct trace_stack stack = { .command = "cat", .depth = 2, .frames = frames };

	(void)state;
	assert_text(stack_describe(&stack, STACK_WHOLE), "cat: read < cat+0x2f0");
	assert_text(stack_describe(&stack, 1), "cat: read < ...");
	assert_null(stack_describe(NULL, 1));
}

static void a_pool_keeps_each_string_once(void **state)
{
	struct string_pool pool = { 0 };

	(void)state;
	assert_int_equal(pool_index(&pool, "a"), 0);
	assert_int_equal(pool_index(&pool, ""), 1);
	assert_int_equal(pool_index(&pool, ""), 1);
	assert_ptr_equal(pool_add(&pool, "a"), pool.strings[0]);
	assert_null(pool_add(&pool, NULL));
	assert_int_equal(pool.count, 2);
	pool_free(&pool);
	/* FNV-1a, on which stored .bps files of CSV traces rely. */
	assert_int_equal(hash_text("foobar"), 0x85944171f73967e8);
}

static void only_a_near_miss_gets_a_suggestion(void **state)
{
	static const char *const names[] = { "status", "spill", "sim" };

	(void)state;
	assert_string_equal(closest_name("stauts", names, ARRAY_SIZE(names)), "status");
	assert_string_equal(closest_name("simulate", names, ARRAY_SIZE(names)), "sim");
	assert_null(closest_name("banana", names, ARRAY_SIZE(names)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_map_matches_an_array),
		cmocka_unit_test(any_bytes_survive_escaping),
		cmocka_unit_test(names_stay_text),
		cmocka_unit_test(units_are_read_and_shown),
		cmocka_unit_test(a_stack_shows_symbols_or_offsets),
		cmocka_unit_test(a_pool_keeps_each_string_once),
		cmocka_unit_test(only_a_near_miss_gets_a_suggestion),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
