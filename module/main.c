// SPDX-License-Identifier: GPL-2.0
/*
 * AMP as a module for an unmodified kernel. All that decides is the series' own code.
 * This layer gives it its hooks, through the kernel's tracing interfaces, and its
 * actions, through exported functions. While AMP is off, nothing is attached.
 */
#define pr_fmt(fmt) "amp: " fmt

#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "amp/backend.h"
#include "amp/control.h"
#include "amp/trace/trace_format.h"
#include "layer.h"

static struct client {
	struct amp_hooks *hooks;
	unsigned int users;
	char refusal[96];
} clients[NR_AMP_CLIENTS] = {
	[AMP_CLIENT_PARTITIONS] = { &amp_cache_hooks },
	[AMP_CLIENT_OBSERVERS] = { &amp_trace_hooks },
};

static const struct {
	const char *name;
	int (*create)(void);
} proc_files[] __refconst = {
	{ "amp_partitions", amp_partitions_proc_init },
	{ "tracectl", amp_tracectl_init },
	{ "amp_profile", amp_profile_proc_init },
};

static __printf(3, 4) int refuse(struct client *client, int error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(client->refusal, sizeof(client->refusal), format, arguments);
	va_end(arguments);
	pr_err("%s\n", client->refusal);
	return error;
}

static int attach_hooks(struct client *client)
{
	const char *failed;
	int error = amp_hooks_attach(client->hooks, &failed);

	if (!error || error == -ENOMEM)
		return error;
	return refuse(client, -EOPNOTSUPP, "cannot hook %s (%pe); %s", failed, ERR_PTR(error),
		      error == -ENOENT ? "this kernel lacks it" : "is kernel.ftrace_enabled 0?");
}

static int prove(struct client *client, int (*selftest)(const char **cause))
{
	const char *cause;
	int error = selftest(&cause);

	if (error == -EOPNOTSUPP)
		return refuse(client, error, "self-test: %s", cause);
	return error ? refuse(client, error, "cannot run the self-test (%pe)", ERR_PTR(error)) : 0;
}

/* A profile that was left on keeps the module, as somebody wants its counts. */
static int start_observers(struct client *client)
{
	int error;

	if (!try_module_get(THIS_MODULE))
		return refuse(client, -ENODEV, "the module is being unloaded");
	error = attach_hooks(client);
	if (error)
		module_put(THIS_MODULE);
	return error;
}

/* The LRU can be switched at any time, so each policy gets a test of the actions. */
static int start_partitions(struct client *client)
{
	int error = prove(client, amp_selftest_actions);

	if (error || client->users)
		return error;
	error = attach_hooks(client);
	if (error)
		return error;
	error = prove(client, amp_selftest_hooks);
	if (error)
		amp_hooks_detach(client->hooks);
	return error;
}

int amp_attach(enum amp_client which)
{
	struct client *client = &clients[which];
	int error;

	if (which == AMP_CLIENT_PARTITIONS)
		error = start_partitions(client);
	else
		error = client->users ? 0 : start_observers(client);
	if (!error)
		client->users++;
	return error;
}

void amp_detach(enum amp_client which)
{
	struct client *client = &clients[which];

	if (--client->users)
		return;
	amp_hooks_detach(client->hooks);
	if (which == AMP_CLIENT_OBSERVERS)
		module_put(THIS_MODULE);
}

const char *amp_attach_refusal(enum amp_client which)
{
	return clients[which].refusal;
}

unsigned int amp_missing_events(void)
{
	return AMP_EVENTS_WRITEBACK | AMP_EVENTS_FDS;
}

/* Documentation/module.md explains each word. */
void amp_missing_show(struct seq_file *seq)
{
	seq_puts(seq, "module_lacks: writeback-events fds-events huge-fault-events");
	seq_puts(seq, " other-writes shadows boot-option");
	/* There a kretprobe runs with interrupts masked, and no stack is walked. */
	seq_puts(seq, IS_ENABLED(CONFIG_KRETPROBE_ON_RETHOOK) ? "\n" : " write-stacks\n");
}

/* Once nobody can send a command: whatever runs ends, and all that it left to do. */
static void shut_down(unsigned int nr_proc_files)
{
	while (nr_proc_files--)
		remove_proc_entry(proc_files[nr_proc_files].name, NULL);
	amp_state_exit();
	for (int which = 0; which < NR_AMP_CLIENTS; which++)
		amp_hooks_destroy(clients[which].hooks);
	amp_errands_exit();
	rcu_barrier();
}

static int __init amp_init(void)
{
	int error;

	amp_backend_init();
	error = prove(&clients[AMP_CLIENT_PARTITIONS], amp_selftest_actions) ?: amp_errands_init();

	for (unsigned int i = 0; !error && i < ARRAY_SIZE(proc_files); i++) {
		error = proc_files[i].create();
		if (error)
			shut_down(i);
	}
	return error;
}
module_init(amp_init);

static void __exit amp_exit(void)
{
	shut_down(ARRAY_SIZE(proc_files));
}
module_exit(amp_exit);

MODULE_DESCRIPTION("A page cache that knows which code is reading");
MODULE_LICENSE("GPL");
