// SPDX-License-Identifier: BSD-3-Clause
#include "lib/symbols.h"

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/alloc.h"

#define RUST_HASH_DIGITS 16

struct symbol_object {
	Dwfl *session;
	Dwfl_Module *module; /* NULL if the file is of no use */
	struct map name_by_offset; /* an index into the pool, plus one */
};

/* Looks under /usr/lib/debug. The standard search would also ask a debuginfod server. */
static const Dwfl_Callbacks callbacks = {
	.find_debuginfo = dwfl_build_id_find_debuginfo,
	.section_address = dwfl_offline_section_address,
};

static bool has_build_id(Dwfl_Module *module, const char *expected)
{
	const unsigned char *bytes;
	GElf_Addr unused;
	int size = dwfl_module_build_id(module, &bytes, &unused);

	/* The kernel keeps only the start of a long one. */
	for (int i = 0; i < size && *expected; i++, expected += 2) {
		char digits[3];

		snprintf(digits, sizeof(digits), "%02x", bytes[i]);
		if (strncmp(expected, digits, 2) != 0)
			return false;
	}
	return !*expected;
}

static void open_object(struct symbol_object *object, const struct trace_frame *frame)
{
	struct stat status;
	int fd;

	/* Something else may have the path by now, and opening a device can do harm. */
	if (frame->object[0] != '/' || stat(frame->object, &status) || !S_ISREG(status.st_mode))
		return;
	fd = open(frame->object, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return;
	object->session = allocated(dwfl_begin(&callbacks));
	object->module =
		dwfl_report_elf(object->session, frame->object, frame->object, fd, 0, true);
	dwfl_report_end(object->session, NULL, NULL);
	if (!object->module)
		close(fd);
	else if (!has_build_id(object->module, frame->build_id ?: ""))
		object->module = NULL;
}

static const char *function_at(Dwfl_Module *module, uint64_t offset)
{
	GElf_Addr bias;
	Elf *elf = dwfl_module_getelf(module, &bias);
	GElf_Phdr segment;

	for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
		GElf_Off distance;
		GElf_Sym symbol;
		const char *name;

		if (segment.p_type != PT_LOAD || offset - segment.p_offset >= segment.p_filesz)
			continue;
		name = dwfl_module_addrinfo(module,
					    bias + segment.p_vaddr + offset - segment.p_offset,
					    &distance, &symbol, NULL, NULL, NULL);
		/* In a stripped file the nearest symbol is often another function's. */
		return name && distance < symbol.st_size ? name : NULL;
	}
	return NULL;
}

/* Leaves "space::Class::method" of a C++ name, and drops the hash that ends a Rust one. */
static void shorten(char *name)
{
	char *end = strrchr(name, ')'), *hash = strrchr(name, ':');

	for (int depth = 0; end && end > name; end--) {
		depth += (*end == ')') - (*end == '(');
		if (!depth) {
			*end = '\0';
			return;
		}
	}
	if (hash && hash > name + 1 && hash[1] == 'h' && strlen(hash + 2) == RUST_HASH_DIGITS &&
	    strspn(hash + 2, "0123456789abcdef") == RUST_HASH_DIGITS)
		hash[-1] = '\0';
}

/* The demangler is in the C++ library, which a machine that runs C++ programs has. */
static char *readable_name(const char *symbol)
{
	static char *(*demangle)(const char *name, char *buffer, size_t *size, int *status);
	static bool searched;
	char *name = xstrndup(symbol, strcspn(symbol, "@")), *plain;

	if (strncmp(name, "_Z", 2) != 0)
		return name;
	if (!searched) {
		void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

		demangle = library ? dlsym(library, "__cxa_demangle") : NULL;
		searched = true;
	}
	plain = demangle ? demangle(name, NULL, NULL, NULL) : NULL;
	if (!plain)
		return name;
	free(name);
	shorten(plain);
	return plain;
}

static struct symbol_object *find_object(struct symbols *symbols, const struct trace_frame *frame)
{
	char *key = xasprintf("%s %s", frame->build_id ?: "", frame->object);
	size_t index = pool_index(&symbols->keys, key);

	free(key);
	if (index == symbols->object_count)
		open_object(ARRAY_APPEND(symbols->objects, symbols->object_count,
					 symbols->object_capacity),
			    frame);
	return &symbols->objects[index];
}

static void name_frame(struct symbols *symbols, struct trace_frame *frame)
{
	struct symbol_object *object = find_object(symbols, frame);
	bool added;
	uint64_t *known = map_insert(&object->name_by_offset, frame->offset, &added);
	const char *symbol =
		added && object->module ? function_at(object->module, frame->offset) : NULL;

	if (symbol) {
		char *name = readable_name(symbol);

		*known = pool_index(&symbols->names, name) + 1;
		free(name);
	}
	if (*known)
		frame->function = symbols->names.strings[*known - 1];
}

void symbols_name_stack(struct symbols *symbols, const struct trace_stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++)
		name_frame(symbols, (struct trace_frame *)&stack->frames[i]);
}

void symbols_free(struct symbols *symbols)
{
	for (size_t i = 0; i < symbols->object_count; i++) {
		dwfl_end(symbols->objects[i].session);
		map_free(&symbols->objects[i].name_by_offset);
	}
	free(symbols->objects);
	pool_free(&symbols->keys);
	pool_free(&symbols->names);
}
