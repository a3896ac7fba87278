// SPDX-License-Identifier: GPL-2.0
/*
 * The hook at the end of a fault sleeps, which no probe may. So the probe only notes
 * the address, and the task calls the hook on its way back to user mode. Its user
 * registers, and so its context, are still those of the fault.
 */
#include <linux/amp.h>
#include <linux/delay.h>
#include <linux/task_work.h>

#include "layer.h"

#define NR_FAULTS	1024

/* One for each task, however often its fault is retried. If another has it, that goes unseen. */
static struct fault {
	struct callback_head work;
	unsigned long address;
	unsigned long busy;
} ____cacheline_aligned_in_smp faults[NR_FAULTS];

static pmd_t *find_pmd(struct mm_struct *mm, unsigned long address)
{
	pgd_t *pgd = pgd_offset(mm, address);
	p4d_t *p4d;
	pud_t *pud;

	if (!pgd_present(pgdp_get(pgd)))
		return NULL;
	p4d = p4d_offset(pgd, address);
	if (!p4d_present(p4dp_get(p4d)))
		return NULL;
	pud = pud_offset(p4d, address);
	if (!pud_present(pudp_get(pud)) || pud_leaf(pudp_get(pud)))
		return NULL;
	return pmd_offset(pud, address);
}

static void report_fault(struct vm_area_struct *vma, unsigned long address)
{
	struct vm_fault vmf = {
		.vma = vma,
		.address = address,
		.pgoff = vma->vm_pgoff + ((address - vma->vm_start) >> PAGE_SHIFT),
		.flags = FAULT_FLAG_USER,
		.pmd = find_pmd(vma->vm_mm, address),
	};

	if (vmf.pmd)
		__amp_file_fault_done(&vmf, 0);
}

static void finish(struct callback_head *work)
{
	struct fault *fault = container_of(work, struct fault, work);
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;

	if (mm && !mmap_read_lock_killable(mm)) {
		/* Another thread may have mapped something else there. */
		vma = vma_lookup(mm, fault->address);
		if (vma && amp_maps_page_cache(vma))
			report_fault(vma, fault->address);
		mmap_read_unlock(mm);
		amp_demotion_tick();
	}
	clear_bit_unlock(0, &fault->busy);
}

/* A read fault starts in the first, if its file system has fault-around. Code is spared the rest. */
AMP_EXPECT(filemap_map_pages, vm_fault_t, struct vm_fault *, pgoff_t, pgoff_t);
AMP_EXPECT(filemap_fault, vm_fault_t, struct vm_fault *);
AMP_ENTRY_HANDLER(on_fault)
{
	struct fault *fault = &faults[current->pid % NR_FAULTS];
	struct vm_fault *vmf = amp_entry_pointer(regs, 0);

	if ((vmf->flags & (FAULT_FLAG_USER | FAULT_FLAG_WRITE)) != FAULT_FLAG_USER ||
	    (vmf->vma->vm_flags & VM_EXEC) || !amp_maps_page_cache(vmf->vma) ||
	    test_and_set_bit_lock(0, &fault->busy))
		return;
	fault->address = vmf->address;
	init_task_work(&fault->work, finish);
	if (task_work_add(current, &fault->work, TWA_RESUME))
		clear_bit_unlock(0, &fault->busy);
}

struct amp_probe amp_fault_around_probe = { AMP_ENTRY(filemap_map_pages, on_fault) };
struct amp_probe amp_fault_probe = { AMP_ENTRY(filemap_fault, on_fault) };

/* A reference to the module would be one more shared counter in every fault. */
void amp_faults_wait(void)
{
	for (unsigned int i = 0; i < NR_FAULTS; i++)
		while (test_bit_acquire(0, &faults[i].busy))
			msleep(20);
}
