// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: odd_stacks FILE garbage | jit | ring | load LIBRARY... | hold LIBRARY
 *        odd_stacks FILE many STACKS PAGES
 *
 * Reads FILE from stacks that are hard to walk. Page 0 is for reads whose
 * rules may still be on disk; the other pages tell the cases apart. "many" takes
 * stacks of 16 frames and pages in turn, and prints the nanoseconds of a read.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE 4096L
#define MAX_STACKS (1L << 20)
#define GARBAGE_WORDS 4096
#define GARBAGE_STACKS 500
#define BARRIER() __asm__ volatile("" ::: "memory")
#define DISTINCT __attribute__((noinline, used))

typedef void callback(long page);
typedef void relay(long page, callback *function);

static int file;
static char byte;

DISTINCT static void read_page(long page)
{
	if (pread(file, &byte, 1, page * PAGE) != 1)
		err(1, "read");
}

static void *map_memory(size_t size, int protection)
{
	void *memory = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

DISTINCT static void read_with_registers(uintptr_t sp, uintptr_t bp)
{
#ifdef __aarch64__
	register long result __asm__("x0") = file;

	__asm__ volatile("mov x1, %[to]; mov x2, 1; mov x3, %[offset]; mov x8, %[call]\n"
			 "mov x9, sp; mov x10, x29; mov sp, %[sp]; mov x29, %[bp]; svc 0\n"
			 "mov sp, x9; mov x29, x10"
			 : "+&r"(result)
			 : [to] "r"(&byte), [offset] "r"((long)PAGE), [call] "i"(SYS_pread64),
			   [sp] "r"(sp), [bp] "r"(bp)
			 : "x1", "x2", "x3", "x8", "x9", "x10", "memory");
#else
	register long offset __asm__("r10") = PAGE;
	long result = SYS_pread64;

	__asm__ volatile("xchg %[sp], %%rsp; xchg %[bp], %%rbp; syscall\n"
			 "xchg %[sp], %%rsp; xchg %[bp], %%rbp"
			 : "+a"(result), [sp] "+r"(sp), [bp] "+r"(bp)
			 : "D"(file), "S"(&byte), "d"(1), "r"(offset)
			 : "rcx", "r11", "rbp", "memory");
#endif
	if (result != 1)
		errx(1, "the read gave %ld", result);
}

static void read_from_garbage(void)
{
	uintptr_t *stack = map_memory(GARBAGE_WORDS * sizeof(*stack), PROT_READ | PROT_WRITE);
	const uintptr_t nowhere[] = {
		0, 1, 1UL << 63, -PAGE, (1UL << 47) - PAGE, (uintptr_t)map_memory(PAGE, PROT_NONE),
	};
	const uintptr_t plausible[] = { (uintptr_t)stack, (uintptr_t)dlsym(RTLD_NEXT, "qsort") };
	unsigned int seed = 1;

	for (size_t i = 0; i < sizeof(nowhere) / sizeof(*nowhere); i++)
		read_with_registers(nowhere[i], nowhere[i]);
	for (size_t i = 0; i < GARBAGE_WORDS; i++)
		stack[i] =
			plausible[rand_r(&seed) % 8 != 0] + 8UL * (rand_r(&seed) % GARBAGE_WORDS);
	for (size_t i = 0; i < GARBAGE_STACKS; i++)
		read_with_registers((uintptr_t)&stack[i], (uintptr_t)&stack[i + 9]);
}

/* Makes a relay that passes through @frames frames of generated code, each at a new address. */
static relay *generate(int frames)
{
#ifdef __aarch64__
	/* stp x29, x30, [sp, -16]!; mov x29, sp; bl the next one, or blr x1; ldp x29, x30; ret */
	static const uint32_t outer[] = { 0xa9bf7bfd, 0x910003fd, 0x94000003, 0xa8c17bfd,
					  0xd65f03c0 };
	static const uint32_t inner[] = { 0xa9bf7bfd, 0x910003fd, 0xd63f0020, 0xa8c17bfd,
					  0xd65f03c0 };
#else
	/* push %rbp; mov %rsp,%rbp; call the next one, or *%rsi; pop %rbp; ret */
	static const char outer[] = "\x55\x48\x89\xe5\xe8\x03\0\0\0\x5d\xc3";
	static const char inner[] = "\x55\x48\x89\xe5\xff\xd6\x5d\xc3";
#endif
	char *code = map_memory(frames * sizeof(outer), PROT_READ | PROT_WRITE | PROT_EXEC);

	for (int i = 0; i < frames; i++)
		memcpy(code + i * sizeof(outer), outer, sizeof(outer));
	memcpy(code + (frames - 1) * sizeof(outer), inner, sizeof(inner));
	__builtin___clear_cache(code, code + frames * sizeof(outer));
	return (relay *)code;
}

DISTINCT static void read_through(relay *through, long page)
{
	through(page, read_page);
	BARRIER();
}

static void read_from_generated_code(void)
{
	for (volatile int turn = 0; turn < 4; turn++) {
		read_through(generate(1 + turn), turn ? 1 : 0);
		read_through(generate(1 + turn), turn ? 2 : 0);
		read_through(generate(20 + 90 * turn), turn ? 3 : 0);
	}
}

/* A worker thread, which has no user stack, does the reading. */
static void read_from_ring(void)
{
	struct io_uring_params params = {};
	int ring = (int)syscall(SYS_io_uring_setup, 1, &params);
	char *queue = mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQ_RING);
	struct io_uring_sqe *entry =
		mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES);

	if (queue == MAP_FAILED || entry == MAP_FAILED)
		err(1, "io_uring");
	for (unsigned int turn = 0; turn < 2; turn++) {
		*entry = (struct io_uring_sqe){ .opcode = IORING_OP_READ,
						.flags = IOSQE_ASYNC,
						.fd = file,
						.off = turn * PAGE,
						.addr = (uintptr_t)&byte,
						.len = 1 };
		*(unsigned int *)(queue + params.sq_off.tail) = turn + 1;
		if (syscall(SYS_io_uring_enter, ring, 1, turn + 1, IORING_ENTER_GETEVENTS, 0, 0) !=
		    1)
			err(1, "io_uring_enter");
	}
}

/* Each level calls the next from one of four places, by two bits of @path. */
#define CALL_IF(bits, next)                                  \
	if (path % 4 == (bits)) {                            \
		next(path / 4);                              \
		__asm__ volatile("# " #bits : : : "memory"); \
	}
#define LEVEL(name, next)                                                           \
	DISTINCT static void name(long path)                                        \
	{                                                                           \
		CALL_IF(0, next) CALL_IF(1, next) CALL_IF(2, next) CALL_IF(3, next) \
	}

LEVEL(level1, read_page);
LEVEL(level2, level1);
LEVEL(level3, level2);
LEVEL(level4, level3);
LEVEL(level5, level4);
LEVEL(level6, level5);
LEVEL(level7, level6);
LEVEL(level8, level7);
LEVEL(level9, level8);
LEVEL(level10, level9);

static void read_from_many(long stacks, long pages)
{
	long reads = stacks > pages ? stacks : pages;
	struct timespec start, end;

	if (stacks < 1 || stacks > MAX_STACKS || pages < 1)
		errx(2, "there can be 1 to %ld stacks, and at least 1 page", MAX_STACKS);
	clock_gettime(CLOCK_MONOTONIC, &start);
	for (long i = 0; i < reads; i++)
		level10(i % pages * MAX_STACKS + i % stacks);
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%ld\n",
	       ((end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec) / reads);
}

static relay *load(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	relay *through = library ? (relay *)dlsym(library, "relay") : NULL;

	if (!through)
		errx(1, "%s", dlerror());
	return through;
}

DISTINCT static void read_twice(relay *through, long page)
{
	for (volatile int turn = 0; turn < 2; turn++)
		read_through(through, turn ? page : 0);
}

/* Page 1 now; then, after a line of input, pages 2 and 3. A child has no walks to repeat. */
static void hold(relay *through)
{
	for (volatile long page = 0; page < 4; page++) {
		if (page == 2 && (puts("ready") < 0 || fflush(stdout) || getchar() < 0))
			errx(1, "nobody answers");
		if (fork() == 0) {
			read_through(through, page);
			_exit(0);
		}
		wait(NULL);
	}
	/* The library's data may be gone, so its destructors must not run. */
	_exit(0);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 2 ? argv[2] : "";

	file = argc > 2 ? open(argv[1], O_RDONLY | O_CLOEXEC) : -1;
	if (file < 0)
		errx(2, "usage: odd_stacks FILE MODE [ARGUMENT...]");

	if (strcmp(mode, "garbage") == 0) {
		read_from_garbage();
	} else if (strcmp(mode, "jit") == 0) {
		read_from_generated_code();
	} else if (strcmp(mode, "ring") == 0) {
		read_from_ring();
	} else if (strcmp(mode, "many") == 0 && argc == 5) {
		read_from_many(strtol(argv[3], NULL, 10), strtol(argv[4], NULL, 10));
	} else if (strcmp(mode, "load") == 0) {
		for (int i = 3; i < argc; i++)
			read_twice(load(argv[i]), 1);
	} else if (strcmp(mode, "hold") == 0 && argc == 4) {
		hold(load(argv[3]));
	} else {
		errx(2, "unknown mode %s", mode);
	}
	return 0;
}
