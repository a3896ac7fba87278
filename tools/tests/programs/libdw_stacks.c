// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: libdw_stacks PREFIX OUTPUT -- COMMAND...
 *        libdw_stacks PREFIX TRACE
 *
 * Prints the stack of each read of a file whose path starts with PREFIX, as one
 * line of build IDs and file offsets: as libdw finds it while COMMAND is stopped
 * in the call, or as the kernel found it for TRACE.
 */
#include <elfutils/libdwfl.h>
#include <err.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/trace.h"

#define DEPTH 16
#define SYSCALL_STOP (SIGTRAP | 0x80)

static const char *prefix;

struct walk {
	FILE *output;
	Dwfl *dwfl;
	Dwarf_Addr functions[DEPTH];
	int depth;
};

static GElf_Phdr find_segment(Elf *elf, GElf_Word type, Dwarf_Addr address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == type &&
		    (type != PT_LOAD || address - segment.p_vaddr < segment.p_filesz))
			return segment;
	}
	errx(1, "no segment of type %#x", type);
}

/* libdw does not tell where a function without a symbol starts, but .eh_frame_hdr does. */
static Dwarf_Addr function_at(Elf *elf, Dwarf_Addr address)
{
	GElf_Phdr index = find_segment(elf, PT_GNU_EH_FRAME, 0);
	const int32_t *words = (const int32_t *)(elf_rawfile(elf, NULL) + index.p_offset);
	const int32_t *table = words + 3;
	size_t count = words[2];

	while (count > 1 && index.p_vaddr + table[2 * (count - 1)] > address)
		count--;
	return index.p_vaddr + table[2 * (count - 1)];
}

/* Without a rule, as in some programs' _start, each address is a function of its own. */
static bool has_rule(Dwfl_Module *module, Dwarf_Addr pc)
{
	Dwarf_Addr bias;
	Dwarf_CFI *cfi = dwfl_module_eh_cfi(module, &bias);
	Dwarf_Frame *frame = NULL;
	bool found = dwarf_cfi_addrframe(cfi, pc - bias, &frame) == 0;

	free(frame);
	return found;
}

static bool is_new_function(struct walk *walk, Dwarf_Addr function)
{
	for (int i = 0; i < walk->depth; i++) {
		if (walk->functions[i] == function)
			return false;
	}
	walk->functions[walk->depth++] = function;
	return true;
}

static int print_frame(Dwfl_Frame *frame, void *data)
{
	struct walk *walk = data;
	const unsigned char *id;
	Dwarf_Addr pc, bias, id_address;
	Dwfl_Module *module;
	GElf_Phdr segment;
	Elf *elf;
	int size;

	if (!dwfl_frame_pc(frame, &pc, NULL))
		errx(1, "%s", dwfl_errmsg(-1));
	module = dwfl_addrmodule(walk->dwfl, --pc);
	elf = dwfl_module_getelf(module, &bias);
	if (!elf)
		errx(1, "%s", dwfl_errmsg(-1));
	if (!is_new_function(walk, has_rule(module, pc) ? bias + function_at(elf, pc - bias) : pc))
		return DWARF_CB_OK;

	size = dwfl_module_build_id(module, &id, &id_address);
	for (int i = 0; i < size; i++)
		fprintf(walk->output, "%02x", id[i]);
	segment = find_segment(elf, PT_LOAD, pc - bias);
	fprintf(walk->output, "+%" PRIx64 " ", pc - bias - segment.p_vaddr + segment.p_offset);
	return walk->depth < DEPTH ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static int no_debug_file(void)
{
	return -1;
}

/* The command has loaded its libraries by its first read of our files. */
static Dwfl *attach(pid_t pid)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = dwfl_linux_proc_find_elf,
		.find_debuginfo = (void *)no_debug_file,
	};
	Dwfl *dwfl = dwfl_begin(&callbacks);

	if (dwfl_linux_proc_report(dwfl, pid) || dwfl_report_end(dwfl, NULL, NULL) ||
	    dwfl_linux_proc_attach(dwfl, pid, true))
		errx(1, "%s", dwfl_errmsg(-1));
	return dwfl;
}

static bool has_prefix(const char *path)
{
	return strncmp(path, prefix, strlen(prefix)) == 0;
}

/* Tells at a call's exit whether it read from our files. */
static bool has_read(pid_t pid)
{
	static long fd = -1;
	struct __ptrace_syscall_info call = {};
	char link[64], path[PATH_MAX] = "";

	ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof(call), &call);
	if (call.op == PTRACE_SYSCALL_INFO_ENTRY) {
		bool reads = call.entry.nr == SYS_read || call.entry.nr == SYS_pread64;

		fd = reads ? (long)call.entry.args[0] : -1;
		return false;
	}
	snprintf(link, sizeof(link), "/proc/%d/fd/%ld", pid, fd);
	return fd >= 0 && call.exit.rval > 0 && readlink(link, path, sizeof(path) - 1) > 0 &&
	       has_prefix(path);
}

static int print_live_stacks(FILE *output, char **command)
{
	Dwfl *dwfl = NULL;
	pid_t pid = fork();
	int status;

	if (pid == 0) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	while (waitpid(pid, &status, 0) == pid && WIFSTOPPED(status)) {
		if (WSTOPSIG(status) != SYSCALL_STOP) {
			ptrace(PTRACE_SETOPTIONS, pid, NULL, PTRACE_O_TRACESYSGOOD);
		} else if (has_read(pid)) {
			dwfl = dwfl ? dwfl : attach(pid);
			dwfl_getthread_frames(dwfl, pid, print_frame,
					      &(struct walk){ .output = output, .dwfl = dwfl });
			fputc('\n', output);
		}
		ptrace(PTRACE_SYSCALL, pid, NULL, NULL);
	}
	return fclose(output) || status;
}

static int print_traced_stacks(struct trace *trace)
{
	struct trace_event event;
	int result;

	while ((result = trace_next(trace, &event)) > 0) {
		const struct trace_stack *stack = trace_stack(trace, event.context);

		if (event.kind != TRACE_READ || event.continued ||
		    !has_prefix(trace_file_path(trace, event.file)))
			continue;
		for (size_t i = 0; stack && i < stack->depth; i++)
			printf("%s+%" PRIx64 " ", stack->frames[i].build_id,
			       stack->frames[i].offset);
		putchar('\n');
	}
	return result != 0;
}

int main(int argc, char **argv)
{
	prefix = argv[1];
	if (argc == 3) {
		struct trace *trace = trace_open(argv[2]);

		return !trace || print_traced_stacks(trace);
	}
	if (argc > 4) {
		FILE *output = fopen(argv[2], "we");

		if (!output)
			err(1, "%s", argv[2]);
		return print_live_stacks(output, argv + 4);
	}
	errx(2, "usage: libdw_stacks PREFIX OUTPUT -- COMMAND... | libdw_stacks PREFIX TRACE");
}
