/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the shared files use and Linux does not export. The compiler reads this first,
 * so Linux's own headers declare the stand-ins, and check their types.
 */
#ifndef _AMP_MODULE_UNEXPORTED_H
#define _AMP_MODULE_UNEXPORTED_H

#include <linux/version.h>

/* backend.c */
#define __mod_lruvec_state		amp_mod_lruvec_state
#define mem_cgroup_update_lru_size	amp_mem_cgroup_update_lru_size
#if LINUX_VERSION_MAJOR >= 7
#define mod_lruvec_state		amp_mod_lruvec_state
#endif

/* stand_ins_mm.c */
#define css_from_id			amp_css_from_id
#define folio_lruvec_lock_irq		amp_folio_lruvec_lock_irq
#define lock_vma_under_rcu		amp_lock_vma_under_rcu
#define lru_add_drain			amp_lru_add_drain
#define lru_add_drain_all		amp_lru_add_drain_all
#define mem_cgroup_get_nr_swap_pages	amp_mem_cgroup_get_nr_swap_pages
#define mem_cgroup_iter			amp_mem_cgroup_iter
#define root_mem_cgroup			amp_root_mem_cgroup
#define vm_swappiness			amp_vm_swappiness

/* stand_ins_trace.c */
#define __d_path			amp_d_path_from
#define __vmalloc_node_noprof		amp_vmalloc_node_noprof
#define d_absolute_path			amp_d_absolute_path
#define find_task_by_pid_ns		amp_find_task_by_pid_ns
#define find_task_by_vpid		amp_find_task_by_vpid
#define walk_process_tree		amp_walk_process_tree

#endif /* _AMP_MODULE_UNEXPORTED_H */
