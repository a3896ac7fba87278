// SPDX-License-Identifier: BSD-3-Clause
#include "lib/options.h"

#include "lib/command.h"
#include "lib/kernel_compat.h"

/* What getopt returns for an operand, and for the first rule if that has no letter. */
#define OPERAND 1
#define FIRST_LONG_ONLY 256

static int follow(const struct option_rule *rule, char *value)
{
	const char *text = rule->implied ?: value;
	int status = EXIT_OK;

	if (rule->given)
		*rule->given = true;
	if (rule->text)
		*rule->text = text;
	if (rule->number &&
	    (!(rule->parse ?: parse_count)(text, rule->number) || *rule->number < rule->least ||
	     *rule->number > (rule->most ?: U64_MAX)))
		return usage_error(rule->complaint, text);
	if (!rule->is_list)
		return rule->take ? rule->take(rule->target, text) : EXIT_OK;
	while (value && !status)
		status = rule->take(rule->target, strsep(&value, ","));
	return status;
}

int options_read(int argc, char **argv, const struct option_rule *rules, unsigned int syntax)
{
	__auto_type next = syntax & OPTIONS_ONE_DASH ? getopt_long_only : getopt_long;
	struct option options[MAX_OPTIONS + 1] = { 0 };
	char letters[2 * MAX_OPTIONS + 3], *end = letters;
	int count = 0, found, status = EXIT_OK;

	while (rules[count].name)
		count++;
	assert(count <= MAX_OPTIONS);
	end = stpcpy(end, syntax & OPTIONS_FIRST ? "+:" : rules[count].take ? "-:" : ":");
	for (int i = 0; i < count; i++) {
		const struct option_rule *rule = &rules[i];
		bool has_value = (rule->text || rule->number || rule->take) && !rule->implied;

		options[i] = (struct option){ rule->name, has_value, NULL,
					      rule->letter ?: FIRST_LONG_ONLY + i };
		if (rule->letter)
			end += sprintf(end, "%c%s", rule->letter, has_value ? ":" : "");
	}
	optind = 0; /* getopt starts afresh */
	while (!status && (found = next(argc, argv, letters, options, NULL)) != -1) {
		int i = 0;

		if (syntax & OPTIONS_SKIP)
			continue;
		while (i < count && options[i].val != found)
			i++;
		status = i < count || found == OPERAND ? follow(&rules[i], optarg) :
							 option_error(found, argv, options);
	}
	while (!status && rules[count].take && optind < argc)
		status = follow(&rules[count], argv[optind++]);
	return status;
}
