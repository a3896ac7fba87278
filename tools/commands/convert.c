// SPDX-License-Identifier: BSD-3-Clause
#include <unistd.h>

#include "analysis/source.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/options.h"
#include "lib/output.h"
#include "sim/export.h"
#include "sim/formats/open.h"

static const char help[] =
	"Usage: amp convert [OPTION...] TRACE [OUTPUT]\n"
	"\n"
	"Writes a trace for other cache simulators, or for fio to replay on a disk.\n"
	"TRACE is anything that 'amp sim' reads.\n"
	"\n"
	"  -o, --output FILE  in place of OUTPUT (default: standard output)\n"
	"  --to NAME          oracleGeneral, csv or fio (default: csv for a file named\n"
	"                     *.csv and for standard output, else oracleGeneral)\n"
	"  -format NAME       the format of TRACE, as for 'amp sim' (default: detect)\n"
	"  --columns LIST     its CSV columns, as for 'amp sim'\n"
	"  --reads-only       leave out writes\n"
	"  --under PATH       keep just the files at or below this path (our traces)\n"
	"\n"
	"Example:\n"
	"  amp convert --to oracleGeneral trace1.dat trace1.oracleGeneral\n";

struct job {
	const char *trace_path, *output_path;
	struct input_options reading;
	int (*export)(struct input *input, FILE *out);
};

static int take_export(void *target, const char *name)
{
	struct job *job = target;

	job->export = !strcasecmp(name, "csv") ? export_csv :
		      !strcasecmp(name, "fio") ? export_fio :
						 export_oracle;
	if (job->export == export_oracle && strcasecmp(name, "oracleGeneral") != 0)
		return usage_error("--to takes oracleGeneral, csv or fio, not '%s'", name);
	return EXIT_OK;
}

static int parse_arguments(struct job *job, int argc, char **argv)
{
	const struct option_rule rules[] = {
		{ "output", 'o', .text = &job->output_path },
		{ "to", .take = take_export, .target = job },
		{ "format", .take = input_choose_format, .target = &job->reading },
		{ "columns", .take = input_choose_columns, .target = &job->reading },
		{ "reads-only", .given = &job->reading.reads_only },
		{ "under", .text = &job->reading.under },
		{ 0 },
	};
	const char *ending;
	bool to_stdout;

	if (options_read(argc, argv, rules, OPTIONS_ONE_DASH))
		return EXIT_USAGE;
	if (optind == argc)
		return usage_error("name a trace");
	job->trace_path = argv[optind++];
	if (optind < argc && !job->output_path)
		job->output_path = argv[optind++];
	if (optind < argc)
		return usage_error("'%s' is one file too many", argv[optind]);

	to_stdout = !job->output_path || !strcmp(job->output_path, "-");
	ending = to_stdout ? ".csv" : strrchr(job->output_path, '.');
	if (!job->export)
		job->export = ending && !strcasecmp(ending, ".csv") ? export_csv : export_oracle;
	if (to_stdout && job->export == export_oracle && isatty(STDOUT_FILENO))
		return usage_error("oracleGeneral is binary: name a file for it");
	return source_is_output(job->trace_path, job->output_path) ? EXIT_USAGE : EXIT_OK;
}

static int run(int argc, char **argv)
{
	struct job job = { 0 };
	struct output output;
	struct input *input;
	int status = parse_arguments(&job, argc, argv);

	if (status)
		return status;
	input = input_open(job.trace_path, &job.reading);
	if (!input)
		return EXIT_FAILED;
	status = output_open(&output, job.output_path, OUTPUT_SHARED) ?:
			 output_finish(&output, job.export(input, output.file));
	input_close(input);
	return status;
}

static const struct command command = {
	.name = "convert",
	.summary = "Write a trace as oracleGeneral, CSV or fio's iolog",
	.help = help,
	.run = run,
};
REGISTER_COMMAND(command);
