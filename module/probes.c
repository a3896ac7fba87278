// SPDX-License-Identifier: GPL-2.0
/* Attaches and detaches lists of probes. */
#include <linux/pagemap.h>

#include "probes.h"

/* Calls through one probe that can be in progress, asleep or not. Any more go unseen. */
#define MAX_CALLS	1024

static void match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct amp_probe *probe = data;

	if (!strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

static int attach_tracepoint(struct amp_probe *probe)
{
	if (!probe->tracepoint)
		for_each_kernel_tracepoint(match_tracepoint, probe);
	if (!probe->tracepoint)
		return -ENOENT;
	return tracepoint_probe_register(probe->tracepoint, probe->handler, NULL);
}

static int set_filter(struct amp_probe *probe)
{
	char name[KSYM_NAME_LEN];

	if (probe->address)
		return ftrace_set_filter_ip(&probe->ops, (unsigned long)probe->address, 0, 1);
	strscpy(name, probe->name);
	return ftrace_set_filter(&probe->ops, name, strlen(name), 1);
}

static int attach_entry(struct amp_probe *probe)
{
	int error = probe->filtered ? 0 : set_filter(probe);

	if (error)
		return error;
	probe->filtered = true;
	return register_ftrace_function(&probe->ops);
}

static int attach_call(struct amp_probe *probe)
{
	probe->call.kp = (struct kprobe){ .symbol_name = probe->name };
	probe->call.maxactive = MAX_CALLS;
	return register_kretprobe(&probe->call);
}

static int attach(struct amp_probe *probe)
{
	switch (probe->kind) {
	case AMP_PROBE_TRACEPOINT:
		return attach_tracepoint(probe);
	case AMP_PROBE_ENTRY:
		return attach_entry(probe);
	default:
		return attach_call(probe);
	}
}

static void detach(struct amp_probe *probe)
{
	switch (probe->kind) {
	case AMP_PROBE_TRACEPOINT:
		tracepoint_probe_unregister(probe->tracepoint, probe->handler, NULL);
		break;
	case AMP_PROBE_ENTRY:
		unregister_ftrace_function(&probe->ops);
		break;
	default:
		unregister_kretprobe(&probe->call);
	}
}

static void detach_first(struct amp_probe * const *probes, unsigned int count)
{
	while (count--)
		detach(probes[count]);
	tracepoint_synchronize_unregister();
}

/*
 * In order, so a call must come before the probes that look for it. All attach, or none.
 *
 * The first must be an entry, which attaches only while ftrace is on, and keeps it on.
 * A kprobe that comes and goes while it is off leaves a stale record behind, and when
 * ftrace finds that, it warns and shuts down until the next boot.
 */
int amp_probes_attach(struct amp_probe * const *probes, const char **failed)
{
	WARN_ON_ONCE(probes[0]->kind != AMP_PROBE_ENTRY);
	for (unsigned int i = 0; probes[i]; i++) {
		int error = attach(probes[i]);

		if (error) {
			*failed = probes[i]->name;
			detach_first(probes, i);
			return error;
		}
	}
	return 0;
}

void amp_probes_detach(struct amp_probe * const *probes)
{
	unsigned int count = 0;

	while (probes[count])
		count++;
	detach_first(probes, count);
}

void amp_probes_destroy(struct amp_probe * const *probes)
{
	for (; *probes; probes++)
		if ((*probes)->kind == AMP_PROBE_ENTRY)
			ftrace_free_filter(&(*probes)->ops);
}

/* A call from before the last detach keeps its old rethook alive, so it cannot match. */
void *amp_probe_current_call(const struct amp_probe *probe)
{
	struct kretprobe_instance *call;

	llist_for_each_entry(call, current->rethooks.first, node.llist)
		if (call->node.rethook == READ_ONCE(probe->call.rh))
			return call->data;
	return NULL;
}

int amp_io_begin(struct kretprobe_instance *call, struct pt_regs *regs)
{
	const struct kiocb *iocb = amp_call_pointer(regs, 0);
	const struct iov_iter *iter = amp_call_pointer(regs, 1);

	*(struct amp_io *)call->data = (struct amp_io){
		.file = iocb->ki_filp,
		.start = iocb->ki_pos,
		.next = iocb->ki_pos,
		.end = iocb->ki_pos + iov_iter_count(iter),
	};
	return 0;
}

/* Returns NULL unless the task is in such a call, on @mapping. */
struct amp_io *amp_current_io(const struct amp_probe *probe, const struct address_space *mapping)
{
	struct amp_io *io = in_task() ? amp_probe_current_call(probe) : NULL;

	return io && io->file->f_mapping == mapping ? io : NULL;
}

/* Returns how many of the call's unreported bytes lie in @folio, from *@pos on. */
size_t amp_io_part(const struct amp_io *io, struct folio *folio, loff_t *pos)
{
	loff_t end = min_t(loff_t, io->end, folio_pos(folio) + folio_size(folio));

	*pos = max(io->next, folio_pos(folio));
	return end > *pos ? end - *pos : 0;
}

/* In 6.12 it takes a page, which may be a tail. */
int amp_copy_begin(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct page *page = amp_call_pointer(regs, 0);
	struct folio *folio = page_folio(page);

	*(struct amp_copy *)call->data = (struct amp_copy){
		.folio = folio,
		.offset = folio_page_idx(folio, page) * PAGE_SIZE + regs_get_kernel_argument(regs, 1),
		.bytes = regs_get_kernel_argument(regs, 2),
	};
	/* The end of a call that returns 1 is not wanted. */
	return !folio_test_locked(folio) || folio_test_swapbacked(folio) || !folio_mapping(folio);
}
