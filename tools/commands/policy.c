// SPDX-License-Identifier: BSD-3-Clause
/* amp policy: from patterns, traced or learned by the kernel, to a policy. */
#include <unistd.h>

#include "analysis/classify.h"
#include "analysis/source.h"
#include "lib/command.h"
#include "lib/options.h"
#include "lib/output.h"
#include "lib/stack.h"
#include "policy/writer.h"
#include "trace/header.h"

struct request {
	const char *output, *trace, *bps, *saved_status;
	enum amp_pattern unlisted;
	bool live;
};

/* The trace names the contexts that the .bps file leaves unnamed. */
static void join_trace(struct bps *bps, const struct trace *trace, const struct request *request)
{
	if (bps->trace_events && bps->trace_events != trace_event_count(trace))
		warning("%s was made from another trace than %s", request->bps, request->trace);
	for (size_t i = 0; i < bps->count; i++) {
		struct bps_context *entry = &bps->contexts[i];

		if (!entry->stack)
			entry->stack =
				stack_describe(trace_stack(trace, entry->context), STACK_WHOLE);
	}
}

static int find_patterns(const struct request *request, struct bps *bps)
{
	struct trace *trace;
	int result;

	if (!request->trace) {
		result = bps_read(bps, request->bps);
		if (bps->dropped)
			warning("%s comes from a trace that dropped %llu events", request->bps,
				(unsigned long long)bps->dropped);
		return result;
	}
	trace = source_open(request->trace, AMP_EVENTS_CACHE);
	if (!trace)
		return -1;
	result = request->bps ? bps_read(bps, request->bps) : classify_trace(trace, bps);
	if (!result)
		join_trace(bps, trace, request);
	trace_close(trace);
	return result;
}

static int write_traced(const struct request *request, FILE *out)
{
	struct bps bps = { 0 };

	if (find_patterns(request, &bps))
		return -1;
	if (!policy_from_bps(&bps, request->unlisted, out))
		warning("no context is a loop or one-shot, so the policy has no rules");
	bps_free(&bps);
	return 0;
}

static int write_live(const struct request *request, FILE *out)
{
	struct status status = { 0 };
	int result = 0;

	if (status_read(&status, request->saved_status))
		return -1;
	if (status_is_off(&status))
		result = failure("AMP is off and has learned nothing; 'amp load auto' starts it");
	else if (!policy_from_status(&status, request->unlisted, out))
		warning("no loop or one-shot context has been found yet, so the policy has no rules");
	status_free(&status);
	return result;
}

static int make_policy(const struct request *request)
{
	struct output output;

	if (output_refuse_input(request->output, request->bps) ||
	    output_refuse_input(request->output, request->saved_status))
		return -1;
	if (request->trace && source_is_output(request->trace, request->output))
		return -1;
	if (output_open(&output, request->output, OUTPUT_SHARED))
		return -1;
	return output_finish(&output,
			     (request->live ? write_live : write_traced)(request, output.file));
}

static bool has_suffix(const char *path, const char *suffix)
{
	const char *dot = strrchr(path, '.');

	return dot && !strcasecmp(dot, suffix);
}

static bool names_trace(const char *operand)
{
	char *data = trace_member(operand, ".dat");
	bool found = has_suffix(operand, ".dat") || !access(data, F_OK);

	free(data);
	return found;
}

static int take_operands(struct request *request, int count, char **operands)
{
	if (request->live)
		return count ? usage_error("--live takes no trace") : 0;
	if (count < 1 || count > 2)
		return usage_error("name a trace, its .bps file, or both");
	if (count == 2) {
		bool swapped = has_suffix(operands[0], ".bps");

		request->trace = operands[swapped];
		request->bps = operands[!swapped];
	} else if (names_trace(operands[0])) {
		request->trace = operands[0];
	} else {
		request->bps = operands[0];
	}
	return 0;
}

static int run_policy(int argc, char **argv)
{
	struct request request = { 0 };
	bool automatic = false;
	const struct option_rule rules[] = {
		{ "output", 'o', .text = &request.output },
		{ "auto", .given = &automatic },
		{ "live", .given = &request.live },
		{ "from", .given = &request.live, .text = &request.saved_status },
		{ 0 },
	};

	if (options_read(argc, argv, rules, 0))
		return EXIT_USAGE;
	request.unlisted = automatic ? AMP_PATTERN_AUTO : AMP_PATTERN_DEFAULT;
	return take_operands(&request, argc - optind, argv + optind) ?: make_policy(&request);
}

static const struct command policy_command = {
	.name = "policy",
	.summary = "Write a policy from a trace, or from what the kernel has learned",
	.help = "Usage: amp policy [OPTION...] TRACE [BPS]\n"
		"       amp policy [OPTION...] BPS\n"
		"       amp policy [OPTION...] --live\n"
		"\n"
		"Writes a policy, as text to edit and load: a rule for each loop and each one-shot\n"
		"context. The patterns are those of the .bps file, or else are found in TRACE.\n"
		"\n"
		"  -o, --output FILE   write to FILE; 'amp -o' is short for 'amp policy -o'\n"
		"      --auto          leave the contexts without a rule to the kernel's detector\n"
		"      --live          save the verdicts of the running kernel\n"
		"      --from FILE     the same, from a saved copy of /proc/amp_partitions\n"
		"\n"
		"Example:\n"
		"  amp policy -o trace1.policy trace1.dat trace1.bps\n",
	.run = run_policy,
};
REGISTER_COMMAND(policy_command);
