// SPDX-License-Identifier: BSD-3-Clause
/* The table of policies, in the order in which the help lists them. */
#include <ctype.h>
#include <string.h>

#include "sim/policy.h"

/* clang-format off */
#define EACH_POLICY(DO) \
	DO(opt) \
	DO(lru) \
	DO(mru) \
	DO(arc) \
	DO(lirs) \
	DO(s3fifo) \
	DO(sieve) \
	DO(dear) \
	DO(pcc) \
	DO(ampc) \
	DO(amp) \
	DO(auto)
/* clang-format on */

#define DECLARE(name) extern const struct sim_policy name##_policy;
#define ADDRESS(name) &name##_policy,

EACH_POLICY(DECLARE)

const struct sim_policy *const sim_policies[] = { EACH_POLICY(ADDRESS) NULL };

const struct sim_policy *sim_policy_named(const char *name)
{
	for (size_t i = 0; sim_policies[i]; i++)
		if (!strcmp(sim_policies[i]->name, name))
			return sim_policies[i];
	return NULL;
}

struct short_text sim_policy_title(const struct sim_policy *policy)
{
	struct short_text title = { "" };

	for (size_t i = 0; policy->name[i] && i < sizeof(title.text) - 1; i++)
		title.text[i] = (char)toupper(policy->name[i]);
	return title;
}
