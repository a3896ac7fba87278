// SPDX-License-Identifier: BSD-3-Clause
/* .bps files and saved statuses. Whatever is read must give a policy that the kernel takes. */
#include "lib/alloc.h"
#include "policy/prometheus.h"
#include "policy/writer.h"
#include "tests/fuzz/input.h"

/* Escaped, a longer stack may outgrow a line. */
#define LONGEST_REWRITTEN 60000

static char *text;
static size_t length;

static void check_policy(size_t rules, FILE *out)
{
	static struct amp_policy_parser parser;

	xmemstream_close(out);
	memset(&parser, 0, sizeof(parser));
	REQUIRE(!amp_policy_feed(&parser, text, length) && parser.complete);
	REQUIRE(parser.policy.nr_rules == rules);
	free(text);
}

static void check_rewriting(const struct bps *bps)
{
	FILE *out = xmemstream(&text, &length);
	struct bps again = { 0 };

	bps_write(bps, out);
	xmemstream_close(out);
	if (length < LONGEST_REWRITTEN) {
		REQUIRE(!bps_read(&again, input_path(text, length)) && again.count == bps->count);
		for (size_t i = 0; i < bps->count; i++) {
			const struct bps_context *a = &bps->contexts[i], *b = &again.contexts[i];

			REQUIRE(a->pattern == b->pattern && a->pages == b->pages);
			REQUIRE(!strcmp(a->stack ?: "", b->stack ?: ""));
		}
	}
	bps_free(&again);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct cgroup_paths no_paths = { 0 };
	struct status status = { 0 };
	struct bps bps = { 0 };
	bool is_status = memmem(data, size, "mode:", strlen("mode:"));
	FILE *out;

	if (!is_status && !bps_read(&bps, input_path(data, size))) {
		out = xmemstream(&text, &length);
		check_policy(policy_from_bps(&bps, AMP_PATTERN_DEFAULT, out), out);
		check_rewriting(&bps);
		bps_free(&bps);
	} else if (is_status && !status_read(&status, input_path(data, size))) {
		out = xmemstream(&text, &length);
		check_policy(policy_from_status(&status, AMP_PATTERN_AUTO, out), out);
		prometheus_write(&status, &no_paths, stdout);
		status_free(&status);
	}
	return 0;
}
