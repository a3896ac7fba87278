// SPDX-License-Identifier: BSD-3-Clause
/* The kernel's policy parser. How a text is split into writes must not change its meaning. */
#include "amp/engine/policy.h"
#include "tests/fuzz/input.h"

static int parse(struct amp_policy_parser *parser, const char *text, size_t size, size_t piece)
{
	memset(parser, 0, sizeof(*parser));
	for (size_t at = 0; at < size; at += piece)
		amp_policy_feed(parser, text + at, min(piece, size - at));
	return amp_policy_finish(parser);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct amp_policy_parser whole, split;
	const struct amp_policy *policy = &whole.policy;
	int error = parse(&whole, (const char *)data, size, size);

	REQUIRE(!error == !parse(&split, (const char *)data, size, 1 + size % 7));
	if (error) {
		REQUIRE(whole.refusal.line && whole.refusal.cause[0] && !whole.complete);
		return 0;
	}
	REQUIRE(policy->mode == split.policy.mode && policy->unlisted == split.policy.unlisted);
	REQUIRE(policy->nr_rules == split.policy.nr_rules);
	REQUIRE(policy->nr_windows == split.policy.nr_windows);
	REQUIRE(policy->nr_cgroups == split.policy.nr_cgroups);
	for (unsigned int i = 0; i < policy->nr_rules; i++) {
		const struct amp_context_rule *rule =
			amp_policy_find(policy, split.policy.rules[i].context);

		REQUIRE(rule == &policy->rules[i] &&
			rule->pattern == split.policy.rules[i].pattern);
	}
	return 0;
}
