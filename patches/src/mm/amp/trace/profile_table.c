// SPDX-License-Identifier: GPL-2.0
/* Finds the counters of a context, and makes them at its first use. */

#include <linux/cred.h>
#include <linux/hash.h>
#include <linux/jiffies.h>
#include <linux/sizes.h>

#include "profile_table.h"
#include "trace_filter.h"

#define PROBES		16
#define STACK_MAX	SZ_2K
#define IDLE_JIFFIES	(60 * HZ)

static struct amp_profiled *create(size_t stack_size, gfp_t gfp)
{
	size_t size = struct_size_t(struct amp_profiled, stack, stack_size);
	struct amp_profiled *profiled = amp_alloc(AMP_MEMORY_COUNTERS, size, gfp);

	if (profiled && !amp_alloc_should_fail())
		profiled->counters = alloc_percpu_gfp(struct amp_counters, gfp | __GFP_NOWARN);
	if (!profiled || !profiled->counters) {
		amp_free(AMP_MEMORY_COUNTERS, profiled, size);
		return NULL;
	}
	amp_memory_charge(AMP_MEMORY_COUNTERS, sizeof(struct amp_counters) * num_possible_cpus());
	profiled->stack_size = stack_size;
	profiled->last_used = jiffies;
	return profiled;
}

static void destroy(struct amp_profiled *profiled)
{
	amp_free_percpu(AMP_MEMORY_COUNTERS, profiled->counters, sizeof(struct amp_counters));
	amp_free(AMP_MEMORY_COUNTERS, profiled, struct_size(profiled, stack, profiled->stack_size));
}

static void destroy_later(struct rcu_head *rcu)
{
	destroy(container_of(rcu, struct amp_profiled, rcu));
}

static noinline_for_stack struct amp_profiled *describe_current(u64 context, enum amp_entry entry)
{
	struct amp_profiled *profiled;
	struct amp_stack stack;

	if (amp_context_stack(entry, &stack) != context)
		return NULL;
	profiled = create(amp_stack_pack(&stack, NULL, STACK_MAX), GFP_NOWAIT);
	if (!profiled)
		return NULL;
	amp_stack_pack(&stack, profiled->stack, profiled->stack_size);
	profiled->context = context;
	profiled->user = current_uid();
	profiled->site = amp_context_site(entry);
	strscpy(profiled->command, current->group_leader->comm);
	return profiled;
}

/* Returns the entry that is in @slot now, if it is for @context. */
static struct amp_profiled *install(struct amp_profiled __rcu **slot, struct amp_profiled *old,
				    u64 context, enum amp_entry entry)
{
	struct amp_profiled *new = describe_current(context, entry), *found;

	if (!new)
		return NULL;
	found = unrcu_pointer(cmpxchg(slot, RCU_INITIALIZER(old), RCU_INITIALIZER(new)));
	if (found != old) {
		destroy(new);
		return found->context == context ? found : NULL;
	}
	if (old)
		call_rcu(&old->rcu, destroy_later);
	return new;
}

static unsigned int share_of(struct amp_profiled *const *window, kuid_t user)
{
	unsigned int share = 0;

	for (unsigned int i = 0; i < PROBES; i++)
		share += uid_eq(window[i]->user, user);
	return share;
}

/*
 * The stalest entry of the user who has most of the window, if it is idle or that
 * user has more than the newcomer's would. So nobody can crowd the others out.
 */
static int choose_victim(struct amp_profiled *const *window)
{
	unsigned int victim = 0, most = 0;

	for (unsigned int i = 0; i < PROBES; i++) {
		unsigned int share = share_of(window, window[i]->user);

		if (share > most || (share == most &&
				     time_before(READ_ONCE(window[i]->last_used),
						 READ_ONCE(window[victim]->last_used)))) {
			victim = i;
			most = share;
		}
	}
	if (most > share_of(window, current_uid()) + 1 ||
	    time_is_before_jiffies(READ_ONCE(window[victim]->last_used) + IDLE_JIFFIES))
		return victim;
	return -ENOSPC;
}

static struct amp_profiled __rcu **slot_at(struct amp_profile *profile, u64 context,
					   unsigned int probe)
{
	return &profile->slots[(hash_64(context, AMP_PROFILE_BITS) + probe) % AMP_PROFILE_CONTEXTS];
}

/* A slot never becomes empty again, so an empty one ends the search. */
static struct amp_profiled *find(struct amp_profile *profile, u64 context, enum amp_entry entry)
{
	struct amp_profiled *window[PROBES];
	int probe;

	for (probe = 0; probe < PROBES; probe++) {
		window[probe] = rcu_dereference(*slot_at(profile, context, probe));
		if (!window[probe])
			break;
		if (window[probe]->context == context)
			return window[probe];
	}
	if (probe == PROBES)
		probe = choose_victim(window);
	if (probe < 0)
		return NULL;
	return install(slot_at(profile, context, probe), window[probe], context, entry);
}

/* These are shared between CPUs, so each is written only when it changes. */
static void note_use(struct amp_profiled *profiled)
{
	u32 *thread = &profiled->threads[current->pid % AMP_PROFILE_THREADS];
	unsigned long now = jiffies;

	if (READ_ONCE(*thread) == ((u32)now ?: 1))
		return;
	WRITE_ONCE(*thread, (u32)now ?: 1);
	if (time_after(now, READ_ONCE(profiled->last_used) + HZ))
		WRITE_ONCE(profiled->last_used, now);
}

struct amp_counters __percpu *amp_profile_counters(struct amp_profile *profile,
						   enum amp_entry entry)
{
	u64 context = amp_context_current(entry);
	struct amp_profiled *profiled = NULL;

	if (context != AMP_CONTEXT_UNKNOWN)
		profiled = find(profile, context, entry);
	if (!profiled)
		profiled = rcu_dereference(profile->slots[AMP_PROFILE_CONTEXTS]);
	note_use(profiled);
	return profiled->counters;
}

int amp_profile_table_init(struct amp_profile *profile)
{
	struct amp_profiled *rest = create(0, GFP_KERNEL);

	RCU_INIT_POINTER(profile->slots[AMP_PROFILE_CONTEXTS], rest);
	return rest ? 0 : -ENOMEM;
}

void amp_profile_table_destroy(struct amp_profile *profile)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(profile->slots); i++) {
		struct amp_profiled *profiled = rcu_dereference_protected(profile->slots[i], true);

		if (profiled)
			destroy(profiled);
	}
}
