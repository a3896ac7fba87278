// SPDX-License-Identifier: BSD-3-Clause
#include "trace/companions.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/lines.h"
#include "lib/output.h"
#include "lib/symbols.h"
#include "lib/text.h"
#include "lib/units.h"

/* Stands for an empty word. */
#define NOTHING "-"
#define MAX_DEPTH 256

void companion_print_title(FILE *out, const char *title, uint64_t id)
{
	fprintf(out, "%s %d %016" PRIx64 "\n", title, AMP_TRACE_VERSION, id);
}

void companion_print_path(FILE *out, uint32_t file, const char *path)
{
	fprintf(out, "%" PRIu32 " ", file);
	text_put(out, path, TEXT_REVERSIBLE);
	fputc('\n', out);
}

static void print_word(FILE *out, const char *word)
{
	if (!word || !*word)
		fputs(NOTHING, out);
	else if (!strcmp(word, NOTHING))
		fprintf(out, "\\x%02x", *word);
	else
		text_put(out, word, TEXT_WORD);
}

void companion_print_stack(FILE *out, const struct trace_stack *stack)
{
	fprintf(out, "\ncontext %s ", format_context(stack->context).text);
	print_word(out, stack->command);
	fputc('\n', out);
	for (size_t i = 0; i < stack->depth; i++) {
		const struct trace_frame *frame = &stack->frames[i];

		fputc('\t', out);
		print_word(out, frame->function);
		fputc(' ', out);
		print_word(out, frame->object);
		fprintf(out, "+0x%" PRIx64 " ", frame->offset);
		print_word(out, frame->build_id);
		fputc('\n', out);
	}
}

/* Like lines_next(), without comments, blank lines and outer blanks. */
static int next_line(struct lines *lines, char **line)
{
	int status;

	while ((status = lines_next(lines, line, NULL)) > 0) {
		*line = text_trim(*line);
		if (**line && **line != '#')
			break;
	}
	return status;
}

static int check_title(struct lines *lines, const char *title, uint64_t id)
{
	char *line, *word[3];
	uint64_t version, found_id;
	int status = next_line(lines, &line);

	if (status <= 0)
		return status ?: failure("%s is empty", lines_name(lines));
	for (int i = 0; i < 3; i++)
		word[i] = text_next_word(&line);
	if (!word[2] || strcasecmp(word[0], title) != 0 || !parse_count(word[1], &version) ||
	    !parse_context(word[2], &found_id))
		return lines_failure(lines, "expected \"%s VERSION ID\"", title);
	if (version != AMP_TRACE_VERSION)
		return lines_failure(lines, "version %" PRIu64 " needs a newer amp", version);
	if (found_id != id)
		return failure("%s belongs to another trace", lines_name(lines));
	return 0;
}

/* A later line for the same number renames the file. */
static int parse_path(struct companions *companions, struct lines *lines, char *line)
{
	uint64_t file;

	if (!parse_count(text_next_word(&line), &file) || file > companions->path_count)
		return lines_failure(lines, "expected a file number up to %zu, and a path",
				     companions->path_count);
	if (file == companions->path_count)
		(void)ARRAY_APPEND(companions->paths, companions->path_count,
				   companions->path_capacity);
	free(companions->paths[file]);
	companions->paths[file] = xstrdup(text_unescape(text_trim(line)));
	return 0;
}

static const char *parse_word(struct companions *companions, char *word)
{
	if (!word || !strcmp(word, NOTHING))
		return NULL;
	return pool_add(&companions->strings, text_unescape(word));
}

static int parse_stack(struct companions *companions, struct lines *lines, uint64_t context,
		       char *command)
{
	bool added;
	uint64_t *index = map_insert(&companions->stack_by_context, context, &added);
	struct trace_stack *stack;

	if (!added)
		return lines_failure(lines, "context %s appears twice",
				     format_context(context).text);
	*index = companions->stack_count;
	stack = ARRAY_APPEND(companions->stacks, companions->stack_count,
			     companions->stack_capacity);
	stack->context = context;
	stack->command = parse_word(companions, command) ?: "";
	return 0;
}

static int parse_stack_line(struct companions *companions, struct lines *lines, char *line)
{
	char *first = text_next_word(&line), *second = text_next_word(&line);
	char *third = text_next_word(&line), *plus = second ? strrchr(second, '+') : NULL;
	struct trace_stack *stack;
	struct trace_frame *frames;
	uint64_t number;

	if (second && !strcasecmp(first, "context") && parse_context(second, &number))
		return parse_stack(companions, lines, number, third);
	if (!companions->stack_count || !plus || !parse_context(plus + 1, &number))
		return lines_failure(lines, "expected \"context ID COMMAND\", or after it "
					    "\"FUNCTION OBJECT+OFFSET BUILD-ID\"");
	stack = &companions->stacks[companions->stack_count - 1];
	if (stack->depth == MAX_DEPTH)
		return lines_failure(lines, "a stack has at most %d frames", MAX_DEPTH);
	*plus = '\0';
	frames = xreallocarray((void *)stack->frames, stack->depth + 1, sizeof(*frames));
	frames[stack->depth++] = (struct trace_frame){
		.function = parse_word(companions, first),
		.object = parse_word(companions, second) ?: "",
		.offset = number,
		.build_id = parse_word(companions, third),
	};
	stack->frames = frames;
	return 0;
}

struct companion_format {
	const char *suffix, *title, *items;
	int (*parse)(struct companions *companions, struct lines *lines, char *line);
};

static int parse_lines(struct companions *companions, const struct companion_format *format,
		       const char *path, uint64_t id)
{
	struct lines *lines;
	char *line;
	int status;

	if (access(path, F_OK) && errno == ENOENT)
		return failure("%s is missing: a trace is its .dat, .bt and .files together", path);
	lines = lines_open(path);
	if (!lines)
		return -1;
	status = check_title(lines, format->title, id);
	while (!status && (status = next_line(lines, &line)) > 0)
		status = format->parse(companions, lines, line);
	lines_close(lines);
	return status;
}

static int read_companion(struct companions *companions, const struct companion_format *format,
			  const char *name, uint64_t id, const size_t *found, size_t expected)
{
	char *path = trace_member(name, format->suffix);
	int status = parse_lines(companions, format, path, id);

	if (!status && *found < expected)
		status = failure("%s is truncated: it has %zu of %zu %s", path, *found, expected,
				 format->items);
	free(path);
	return status;
}

int companions_read(struct companions *companions, const char *name,
		    const struct trace_header *header)
{
	static const struct companion_format paths = { ".files", PATHS_TITLE, "paths", parse_path };
	static const struct companion_format stacks = { ".bt", STACKS_TITLE, "stacks",
							parse_stack_line };

	if (read_companion(companions, &paths, name, header->id, &companions->path_count,
			   header->files))
		return -1;
	return read_companion(companions, &stacks, name, header->id, &companions->stack_count,
			      header->stacks);
}

void companions_free(struct companions *companions)
{
	for (size_t i = 0; i < companions->path_count; i++)
		free(companions->paths[i]);
	for (size_t i = 0; i < companions->stack_count; i++)
		free((void *)companions->stacks[i].frames);
	free(companions->paths);
	free(companions->stacks);
	map_free(&companions->stack_by_context);
	pool_free(&companions->strings);
}

static int rewrite_stacks(const struct companions *companions, const char *name, uint64_t id)
{
	char *path = trace_member(name, ".bt");
	struct symbols symbols = { 0 };
	struct output output;
	int status = output_open(&output, path, OUTPUT_PRIVATE);

	free(path);
	if (status)
		return -1;
	companion_print_title(output.file, STACKS_TITLE, id);
	for (size_t i = 0; i < companions->stack_count; i++) {
		symbols_name_stack(&symbols, &companions->stacks[i]);
		companion_print_stack(output.file, &companions->stacks[i]);
	}
	symbols_free(&symbols);
	return output_commit(&output);
}

int companions_add_symbols(const char *name)
{
	char *path = trace_member(name, ".dat");
	int fd = open(path, O_RDONLY | O_CLOEXEC), status;
	struct companions companions = { 0 };
	struct trace_header header;

	if (fd < 0 || read(fd, &header, sizeof(header)) != sizeof(header))
		status = failure("cannot read %s again: %m", path);
	else
		status = companions_read(&companions, name, &header) ?:
				 rewrite_stacks(&companions, name, header.id);
	if (fd >= 0)
		close(fd);
	companions_free(&companions);
	free(path);
	return status;
}
