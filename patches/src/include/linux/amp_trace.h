/* SPDX-License-Identifier: GPL-2.0 */
/* Events for AMP's tracer and profile. No hook sleeps, and an idle one is a no-op. */
#ifndef _LINUX_AMP_TRACE_H
#define _LINUX_AMP_TRACE_H

#include <linux/jump_label.h>
#include <linux/types.h>

struct address_space;
struct file;
struct files_struct;
struct folio;
struct folio_batch;
struct kiocb;
struct page;
struct task_struct;
struct vm_fault;
struct writeback_control;

#ifdef CONFIG_AMP_TRACE
DECLARE_STATIC_KEY_FALSE(amp_observe_key);	/* the tracer or the profile runs */
DECLARE_STATIC_KEY_FALSE(amp_trace_key);
DECLARE_STATIC_KEY_FALSE(amp_latency_key);
DECLARE_STATIC_KEY_FALSE(amp_writeback_key);
DECLARE_STATIC_KEY_FALSE(amp_fds_key);
#define amp_wants(what)	static_branch_unlikely(&amp_##what##_key)
#else
#define amp_wants(...)	false
#endif

#define amp_hook(what, call) do {	\
	if (amp_wants(what))		\
		call;			\
} while (0)

void __amp_trace_call(void);
void __amp_trace_read(struct kiocb *iocb, struct folio_batch *batch, loff_t end, size_t done);
/* The same while no trace runs, which spares the profile the tracer's tests. */
void __amp_count_read(struct kiocb *iocb, struct folio_batch *batch, loff_t end, size_t done);
void __amp_trace_splice(struct file *file, struct folio *folio, loff_t pos, size_t bytes,
			size_t done);
void __amp_trace_write(struct kiocb *iocb, struct folio *folio, loff_t pos, size_t bytes,
		       size_t copied);
void __amp_trace_fault(struct vm_fault *vmf);
void __amp_trace_map(struct vm_fault *vmf, struct page *page, unsigned int nr,
		     unsigned long address);
void __amp_trace_add(struct folio *folio);
void __amp_trace_fetch(struct file *file, struct address_space *mapping, pgoff_t index,
		       unsigned long nr, bool ahead);
void __amp_trace_migrate(struct folio *old, struct folio *new);

/* A buffered read or write starts. */
#define amp_trace_call()	amp_hook(latency, __amp_trace_call())
/* @batch is being copied, up to @end at most, by a call that had @done bytes before it. */
#define amp_trace_read(iocb, batch, end, done) \
	(amp_wants(trace) ? __amp_trace_read(iocb, batch, end, done) : \
			    __amp_count_read(iocb, batch, end, done))
#define amp_trace_splice(file, folio, pos, bytes, done) \
	amp_hook(observe, __amp_trace_splice(file, folio, pos, bytes, done))
/* Of @bytes, @copied are in the locked @folio, which has yet to be dirtied. */
#define amp_trace_write(iocb, folio, pos, bytes, copied) \
	amp_hook(observe, __amp_trace_write(iocb, folio, pos, bytes, copied))
/* A fault on a file starts, or starts again. */
#define amp_trace_fault(vmf)	amp_hook(observe, __amp_trace_fault(vmf))
#define amp_trace_map(vmf, page, nr, address) \
	amp_hook(observe, __amp_trace_map(vmf, page, nr, address))
#define amp_trace_add(folio)	amp_hook(observe, __amp_trace_add(folio))
/* These pages are locked in the cache, and about to be read. The file may be NULL. */
#define amp_trace_readahead(file, mapping, index, nr) \
	amp_hook(observe, __amp_trace_fetch(file, mapping, index, nr, true))
#define amp_trace_read_folio(file, mapping, index, nr) \
	amp_hook(observe, __amp_trace_fetch(file, mapping, index, nr, false))
#define amp_trace_migrate(old, new)	amp_hook(observe, __amp_trace_migrate(old, new))

void __amp_trace_store(struct file *file);
void __amp_trace_dirty(struct folio *folio);
void __amp_trace_discard(struct folio *folio);
void __amp_trace_truncate(struct address_space *mapping, loff_t first, loff_t last);
void __amp_trace_flusher(unsigned int reason);
void __amp_trace_writepages(const struct writeback_control *wbc);
void __amp_trace_writeback(struct folio *folio);

/* A mapped page of @file becomes writable. */
#define amp_trace_store(file)		amp_hook(writeback, __amp_trace_store(file))
#define amp_trace_dirty(folio)		amp_hook(writeback, __amp_trace_dirty(folio))
#define amp_trace_discard(folio)	amp_hook(writeback, __amp_trace_discard(folio))
/* @last is included, or -1 for the end of the file. */
#define amp_trace_truncate(mapping, first, last) \
	amp_hook(writeback, __amp_trace_truncate(mapping, first, last))
/* The task's next call of do_writepages() is for this enum wb_reason. */
#define amp_trace_flusher(reason)	amp_hook(writeback, __amp_trace_flusher(reason))
/* The task starts to write a file's pages; with NULL, it has finished. */
#define amp_trace_writepages(wbc)	amp_hook(writeback, __amp_trace_writepages(wbc))
#define amp_trace_writeback(folio)	amp_hook(writeback, __amp_trace_writeback(folio))

enum amp_closer {
	AMP_BY_CLOSE,
	AMP_BY_RANGE,
	AMP_BY_DUP2,
	AMP_BY_EXEC,
	AMP_BY_EXIT,
};

void __amp_trace_install(struct files_struct *files, unsigned int fd, struct file *file);
void __amp_trace_close(struct files_struct *files, unsigned int fd, struct file *file,
		       enum amp_closer closer);
void __amp_trace_copy_fds(struct files_struct *old, struct files_struct *new, unsigned int nr);
void __amp_trace_fork(struct task_struct *child);
void __amp_trace_exec(struct file *file);
void __amp_trace_exit(void);

/* Call both before anybody else can close or reuse @fd. A close of NULL is ignored. */
#define amp_trace_install(files, fd, file)	amp_hook(fds, __amp_trace_install(files, fd, file))
#define amp_trace_close(files, fd, file, closer) \
	amp_hook(fds, __amp_trace_close(files, fd, file, closer))
/* @new has the first @nr descriptors of @old, which is still locked. */
#define amp_trace_copy_fds(old, new, nr)	amp_hook(fds, __amp_trace_copy_fds(old, new, nr))
/* @child has not run yet. */
#define amp_trace_fork(child)	amp_hook(trace, __amp_trace_fork(child))
#define amp_trace_exec(file)	amp_hook(fds, __amp_trace_exec(file))
#define amp_trace_exit()	amp_hook(fds, __amp_trace_exit())

#endif /* _LINUX_AMP_TRACE_H */
