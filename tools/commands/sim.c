// SPDX-License-Identifier: BSD-3-Clause

#include "analysis/source.h"
#include "lib/bps.h"
#include "lib/command.h"
#include "lib/options.h"
#include "lib/output.h"
#include "sim/formats/open.h"
#include "sim/plot.h"
#include "sim/results.h"
#include "sim/sizes.h"

#define PLOT_HEIGHT 520
#define MAX_THREADS 4096

static const char help[] =
	"Usage: amp sim [OPTION...] [POLICY...] TRACE [PATTERNS.bps]\n"
	"\n"
	"Replays a trace through caches of several policies and sizes, and prints their\n"
	"hit rates. It picks the policies and sizes that are not given. TRACE is one of\n"
	"ours, or else it may be packed with gzip or zstd, and - is standard input.\n"
	"\n"
	"  -size FROM [TO]    sizes that double: a number of pages, or 64M, or 70% of the\n"
	"                     trace's distinct pages\n"
	"  -sizes A,B,...     just these sizes\n"
	"  -format NAME       alibaba, arc, biosnoop, blkparse, cloudphysics, csv, fio,\n"
	"                     fio-log, fiu, iosnoop, lcs, lirs, msr, oracleGeneral, spc,\n"
	"                     tencent, twitter or vscsi, where the file does not tell\n"
	"  --columns LIST     CSV columns by heading or number: page=2,context=caller\n"
	"                     (page, pages, offset, sector, size, sectors, key, file,\n"
	"                     volume, host, op, repeats, context, pid, time_ns); op=none\n"
	"                     drops a role, ignore=NAME a column; read=0 if 0 is a read\n"
	"  --reads-only       leave out writes\n"
	"  --under PATH       keep just the files at or below this path (our traces)\n"
	"  --contexts         break the results down by context\n"
	"  --csv, --json      print for scripts\n"
	"  --plot FILE.svg    also draw the miss-ratio curves\n"
	"  --seed N           for the policies' random choices (default 1)\n"
	"  --threads N        default: one a core\n";

struct job {
	char **argv;
	const char *trace_path, *patterns_path, *plot_path;
	struct input_options reading;
	struct size_choice sizes;
	const struct sim_policy *policies[MAX_OPTIONS]; /* each is an option */
	bool all_policies, csv, json;

	struct bps patterns;
	struct input *input;
	struct simulation simulation;
};

static void print_rest_of_help(void)
{
	puts("\nPolicies:");
	for (size_t i = 0; sim_policies[i]; i++)
		printf("  -%-9s%s\n", sim_policies[i]->name, sim_policies[i]->summary);
	printf("  -%-9s%s\n", "all", "all of these");
	puts("\nExample:\n  amp sim -size 16 1024 -ampc -arc trace1.dat trace1.bps");
}

static void add_policy(struct job *job, const struct sim_policy *policy)
{
	if (simulation_find_policy(&job->simulation, policy->name) == job->simulation.policy_count)
		job->policies[job->simulation.policy_count++] = policy;
}

static void add_if_usable(struct job *job, const struct sim_policy *policy)
{
	if (policy && (job->patterns_path || !(policy->needs & SIM_NEEDS_PATTERNS)))
		add_policy(job, policy);
}

static int take_policy(void *job, const char *name)
{
	add_policy(job, sim_policy_named(name));
	return EXIT_OK;
}

static int take_size(void *target, const char *from)
{
	struct job *job = target;

	if (job->argv[optind] && size_is_well_formed(job->argv[optind]))
		return size_choice_add_doubling(&job->sizes, from, job->argv[optind++]);
	return size_choice_add_list(&job->sizes, from);
}

static int take_operand(void *target, const char *path)
{
	struct job *job = target;
	const char *ending = strrchr(path, '.');
	bool is_patterns = job->trace_path || (ending && !strcmp(ending, ".bps"));

	if (is_patterns && job->patterns_path)
		return usage_error("'%s' is one file too many: give a trace and at most one .bps",
				   path);
	*(is_patterns ? &job->patterns_path : &job->trace_path) = path;
	return EXIT_OK;
}

static int check_job(const struct job *job)
{
	if (job->csv && job->json)
		return usage_error("choose one of --csv and --json");
	if (!job->trace_path)
		return usage_error("name a trace");
	for (size_t i = 0; i < job->simulation.policy_count; i++)
		if ((job->policies[i]->needs & SIM_NEEDS_PATTERNS) && !job->patterns_path)
			return usage_error(
				"-%s needs a .bps file after the trace; 'amp genbps' makes "
				"one, and -amp needs none",
				job->policies[i]->name);
	if (source_is_output(job->trace_path, job->plot_path) ||
	    output_refuse_input(job->plot_path, job->patterns_path))
		return EXIT_USAGE;
	return EXIT_OK;
}

static int parse_arguments(struct job *job, int argc, char **argv)
{
	struct option_rule rules[MAX_OPTIONS + 1] = {
		{ "size", .take = take_size, .target = job },
		{ "sizes", .take = size_choice_add_list, .target = &job->sizes },
		{ "format", .take = input_choose_format, .target = &job->reading },
		{ "columns", .take = input_choose_columns, .target = &job->reading },
		{ "reads-only", .given = &job->reading.reads_only },
		{ "under", .text = &job->reading.under },
		{ "contexts", .given = &job->simulation.by_context },
		{ "csv", .given = &job->csv },
		{ "json", .given = &job->json },
		{ "plot", .text = &job->plot_path },
		{ "seed", .number = &job->simulation.seed,
		  .complaint = "--seed takes a whole number, not '%s'" },
		{ "threads", .number = &job->simulation.threads, .least = 1, .most = MAX_THREADS,
		  .complaint = "--threads takes 1 to " DIGITS_OF(MAX_THREADS) ", not '%s'" },
		{ "all", .given = &job->all_policies },
	};
	struct option_rule *rule = rules;

	while (rule->name)
		rule++;
	for (size_t i = 0; sim_policies[i]; i++)
		*rule++ = (struct option_rule){ sim_policies[i]->name, .take = take_policy,
						.target = job, .implied = sim_policies[i]->name };
	*rule = (struct option_rule){ .take = take_operand, .target = job };
	return options_read(argc, argv, rules, OPTIONS_ONE_DASH) ?: check_job(job);
}

static void choose_policies(struct job *job)
{
	static const char *const with_contexts[] = { "opt", "lru",  "arc", "ampc",
						     "amp", "auto", NULL };
	static const char *const without[] = {
		"opt", "lru", "arc", "lirs", "s3fifo", "sieve", NULL
	};

	for (size_t i = 0; job->all_policies && sim_policies[i]; i++)
		add_if_usable(job, sim_policies[i]);
	if (job->simulation.policy_count)
		return;
	for (const char *const *name = job->input->has_contexts ? with_contexts : without; *name;
	     name++)
		add_if_usable(job, sim_policy_named(*name));
}

static unsigned int needs(const struct job *job)
{
	unsigned int all = 0;

	for (size_t i = 0; i < job->simulation.policy_count; i++)
		all |= job->policies[i]->needs;
	return all;
}

static void warn_of_gaps(const struct job *job, const struct workload *workload)
{
	const struct input *input = job->input;
	bool matched = false;

	for (size_t i = 0; i < job->simulation.policy_count; i++) {
		const struct sim_policy *policy = job->policies[i];

		if ((policy->needs & SIM_NEEDS_CONTEXTS) && !input->has_contexts)
			warning("%s has no contexts: -%s treats it as one context", input->name,
				policy->name);
		if ((policy->needs & SIM_NEEDS_PROCESSES) && !input->has_processes)
			warning("%s has no processes: -%s treats it as one process", input->name,
				policy->name);
	}
	for (uint32_t context = 0; context < workload->contexts; context++)
		matched |= bps_find(&job->patterns, workload->context_ids[context]) != NULL;
	if (!matched && (needs(job) & SIM_NEEDS_PATTERNS))
		warning("%s lists no context of %s, so all are default", job->patterns_path,
			input->name);
}

static int simulate(struct job *job, FILE *plot)
{
	__auto_type print = job->csv  ? results_print_csv :
			    job->json ? results_print_json :
					results_print_table;
	struct simulation *simulation = &job->simulation;
	struct workload *workload;
	uint64_t *sizes;
	int result;

	choose_policies(job);
	workload = input_load(job->input, needs(job) & SIM_NEEDS_PAGE_NAMES);
	if (!workload)
		return -1;
	warn_of_gaps(job, workload);
	sizes = size_choice_resolve(&job->sizes, workload->pages, &simulation->size_count);
	simulation->workload = workload;
	simulation->sizes = sizes;
	result = sizes ? simulation_run(simulation) : -1;
	if (!result && plot != stdout)
		print(simulation, job->input, stdout);
	if (!result && plot)
		plot_curves(simulation, job->input->page_size, basename(job->input->name),
			    PLOT_HEIGHT, plot);
	simulation_free_results(simulation);
	free(sizes);
	workload_free(workload);
	return result;
}

static int simulate_and_plot(struct job *job)
{
	struct output plot;

	if (!job->plot_path)
		return simulate(job, NULL);
	if (output_open(&plot, job->plot_path, OUTPUT_SHARED))
		return -1;
	return output_finish(&plot, simulate(job, plot.file));
}

/* Every file is opened before the long work starts. Returns an exit status. */
static int run_job(struct job *job)
{
	if (job->patterns_path) {
		if (bps_read(&job->patterns, job->patterns_path))
			return EXIT_FAILED;
		job->simulation.patterns = &job->patterns;
	}
	job->input = input_open(job->trace_path, &job->reading);
	if (!job->input)
		return EXIT_FAILED;
	if (size_choice_settle(&job->sizes, job->input->page_size))
		return EXIT_USAGE;
	return simulate_and_plot(job) ? EXIT_FAILED : EXIT_OK;
}

static int run(int argc, char **argv)
{
	struct job job = { .argv = argv, .simulation.seed = 1 };
	int status;

	if (argc == 1) {
		fputs(help, stdout);
		print_rest_of_help();
		return EXIT_OK;
	}
	job.simulation.policies = job.policies;
	status = parse_arguments(&job, argc, argv);
	if (!status)
		status = run_job(&job);
	input_close(job.input);
	bps_free(&job.patterns);
	size_choice_free(&job.sizes);
	return status;
}

static const struct command command = {
	.name = "sim",
	.summary = "Replay a trace through AMP and other cache policies",
	.help = help,
	.more_help = print_rest_of_help,
	.run = run,
};
REGISTER_COMMAND(command);
