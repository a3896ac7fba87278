// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/tracectl. Commands set up a tracer that belongs to their descriptor, so
 * it ends when that is closed, however its process ends. Once it has started,
 * that descriptor reads the events; any other reads the status.
 */

#include <linux/poll.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/string_helpers.h>

#include "../backend.h"
#include "../memory.h"
#include "../privilege.h"
#include "trace_drain.h"

#define MAX_WRITE	4096
#define MIN_RING	SZ_32K
#define MAX_BUFFER	SZ_4G
/* How long a read waits for a ring to fill before it takes what there is. */
#define READ_WAIT	(HZ / 10)

struct client {
	struct mutex lock;	/* one read or write at a time; taken before @control_lock */
	struct amp_tracer *tracer;
	bool started;
	struct amp_drain drain;
};

/* Covers the rest of these, and the owner's tracer but for the copying from its rings. */
static DEFINE_MUTEX(control_lock);
static struct client *owner;
static struct pid *owner_pid;
static char owner_command[TASK_COMM_LEN];
static struct amp_trace_totals last_totals;
static char last_refusal[128];

static const char * const class_names[] = AMP_EVENTS_NAMES;

static __printf(2, 3) int refuse(int error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(last_refusal, sizeof(last_refusal), format, args);
	va_end(args);
	return error;
}

static char *next_word(char **rest)
{
	char *word;

	do {
		word = strsep(rest, " \t\r");
	} while (word && !*word);
	return word;
}

static int set_size(struct file *file, struct client *client, char **words)
{
	size_t least = MIN_RING * num_present_cpus();
	size_t most = min_t(size_t, MAX_BUFFER, totalram_pages() / 2 << PAGE_SHIFT);
	char *word = next_word(words);
	u64 size;

	if (!word || kstrtou64(word, 10, &size))
		return refuse(-EINVAL, "size takes a number of bytes");
	if (size < least || size > most)
		return refuse(-ERANGE, "on this machine the buffer takes from %zu KiB to %zu MiB",
			      least / SZ_1K, most / SZ_1M);
	client->tracer->size = size;
	return 0;
}

static int set_events(struct file *file, struct client *client, char **words)
{
	unsigned int classes = 0;
	char *word;

	while ((word = next_word(words))) {
		int class = match_string(class_names, ARRAY_SIZE(class_names), word);

		if (class < 0)
			return refuse(-EINVAL, "no events are called '%.32s'", word);
		if (amp_missing_events() & BIT(class))
			return refuse(-EOPNOTSUPP, "%s events need the patched kernel", word);
		classes |= BIT(class);
	}
	if (!classes)
		return refuse(-EINVAL, "events takes cache, writeback, fds or latency");
	if (classes & AMP_EVENTS_NEED_CACHE)
		classes |= AMP_EVENTS_CACHE;
	client->tracer->classes = classes;
	return 0;
}

static int add_process(struct file *file, struct client *client, char **words)
{
	char *word = next_word(words);
	int pid, error;

	if (!word || kstrtoint(word, 10, &pid) || pid <= 0)
		return refuse(-EINVAL, "pid takes a process ID");
	error = amp_filter_add_process(&client->tracer->filter, pid);
	if (error == -ESRCH)
		return refuse(error, "there is no process %d", pid);
	if (error == -E2BIG)
		return refuse(error, "a trace follows at most %d process trees", AMP_MAX_ROOTS);
	return error;
}

static int set_cgroup(struct file *file, struct client *client, char **words)
{
	char *word = next_word(words);
	u64 id;

	if (!word || kstrtou64(word, 10, &id))
		return refuse(-EINVAL, "cgroup takes the inode number of a cgroup's directory");
	if (amp_filter_set_cgroup(&client->tracer->filter, id))
		return refuse(-ENOENT, "there is no cgroup %llu", id);
	return 0;
}

static int select_contexts(struct file *file, struct client *client, char **words)
{
	struct amp_tracer *tracer = client->tracer;

	if (tracer->selection)
		return 0;
	if (client->started)
		return refuse(-EBUSY, "this trace was started for all contexts");
	tracer->selection = amp_alloc(AMP_MEMORY_TRACE_TABLES, sizeof(*tracer->selection),
				      GFP_KERNEL);
	return tracer->selection ? 0 : -ENOMEM;
}

static int add_context(struct file *file, struct client *client, char **words)
{
	char *first = next_word(words), *second = next_word(words);
	u64 context, site = 0;
	int error;

	if (!first || kstrtou64(first, 16, &context) || (second && kstrtou64(second, 16, &site)))
		return refuse(-EINVAL, "context takes an ID, and maybe a site, in hexadecimal");
	error = select_contexts(file, client, words);
	if (!error && amp_selection_add(client->tracer->selection, context, site))
		return refuse(-E2BIG, "a trace selects at most %d contexts", AMP_MAX_SELECTED);
	return error;
}

static int start(struct file *file, struct client *client, char **words)
{
	size_t size = client->tracer->size;
	int error;

	if (owner)
		return refuse(-EBUSY, "the tracer is held by %s (process %d)", owner_command,
			      pid_vnr(owner_pid));
	if (!(file->f_mode & FMODE_READ))
		return refuse(-EBADF, "this descriptor could not read the events");
	error = size >> PAGE_SHIFT > si_mem_available() ? -ENOMEM :
							  amp_tracer_start(client->tracer);
	if (error == -ENOMEM)
		return refuse(error, "no memory for a buffer of %zu KiB", size / SZ_1K);
	if (error)
		return refuse(error, "%s", amp_attach_refusal(AMP_CLIENT_OBSERVERS));
	owner = client;
	owner_pid = get_task_pid(current, PIDTYPE_TGID);
	get_task_comm(owner_command, current);
	/* Pairs with the acquire in has_started(). */
	smp_store_release(&client->started, true);
	return 0;
}

static int stop(struct file *file, struct client *client, char **words)
{
	if (owner)
		amp_tracer_stop(owner->tracer);
	return 0;
}

static const struct command {
	const char *name;
	int (*run)(struct file *file, struct client *client, char **words);
	unsigned int max_words;
	bool while_started;
} commands[] = {
	{ "size", set_size, 1 },
	{ "events", set_events, ARRAY_SIZE(class_names) },
	{ "pid", add_process, 1 },
	{ "cgroup", set_cgroup, 1 },
	{ "select", select_contexts, 0 },
	{ "context", add_context, 2, true },
	{ "start", start, 0 },
	{ "stop", stop, 0, true },
};

static unsigned int count_words(const char *text)
{
	unsigned int words = 0;

	for (; text && *(text = skip_spaces(text)); words++) {
		while (*text && !isspace(*text))
			text++;
	}
	return words;
}

static int run_line(struct file *file, struct client *client, char *line)
{
	const char *name = next_word(&line);

	if (!name)
		return 0;
	for (const struct command *it = commands; it < commands + ARRAY_SIZE(commands); it++) {
		if (strcmp(name, it->name))
			continue;
		if (count_words(line) > it->max_words)
			return refuse(-EINVAL, "too many words after %s", name);
		if (client->started && !it->while_started)
			return refuse(-EBUSY, "%s must come before the start", name);
		return it->run(file, client, &line);
	}
	return refuse(-EINVAL, "unknown command '%.32s'", name);
}

static int run_lines(struct file *file, struct client *client, char *text, size_t size)
{
	int error = 0;
	char *line;

	guard(mutex)(&control_lock);
	last_refusal[0] = '\0';
	if (!text || strlen(text) != size)
		return refuse(-EINVAL, "a write holds at most %d bytes of text", MAX_WRITE);
	string_lower(text, text);
	if (!client->tracer)
		client->tracer = amp_tracer_create();
	if (!client->tracer)
		error = -ENOMEM;
	while (!error && (line = strsep(&text, "\n")))
		error = run_line(file, client, line);
	return error && !last_refusal[0] ? refuse(error, "out of memory") : error;
}

static struct client *client_of(struct file *file)
{
	return ((struct seq_file *)file->private_data)->private;
}

static ssize_t tracectl_write(struct file *file, const char __user *in, size_t size, loff_t *pos)
{
	struct client *client = client_of(file);
	char *text = NULL;
	int error;

	if (!amp_privileged(file))
		return -EPERM;
	if (size <= MAX_WRITE)
		text = memdup_user_nul(in, size);
	if (IS_ERR(text))
		return PTR_ERR(text);
	scoped_guard(mutex, &client->lock)
		error = run_lines(file, client, text, size);
	kfree(text);
	return error ?: size;
}

static void show_escaped(struct seq_file *seq, const char *text)
{
	seq_escape_str(seq, text, ESCAPE_OCTAL | ESCAPE_NAP, "\\");
	seq_putc(seq, '\n');
}

static void show_classes(struct seq_file *seq, const char *key, unsigned int classes)
{
	seq_printf(seq, "%s:", key);
	for (unsigned int class = 0; class < ARRAY_SIZE(class_names); class++) {
		if (classes & BIT(class))
			seq_printf(seq, " %s", class_names[class]);
	}
	seq_putc(seq, '\n');
}

static void show_owner(struct seq_file *seq)
{
	const struct amp_tracer *tracer = owner->tracer;

	seq_printf(seq, "owner: %d ", pid_vnr(owner_pid));
	show_escaped(seq, owner_command);
	show_classes(seq, "events", tracer->classes);
	seq_puts(seq, "filter:");
	for (unsigned int i = 0; i < tracer->filter.root_count; i++)
		seq_printf(seq, " pid=%d", tracer->filter.roots[i]);
	if (tracer->filter.cgroup)
		seq_printf(seq, " cgroup=%llu", cgroup_id(tracer->filter.cgroup));
	if (tracer->selection)
		seq_printf(seq, " contexts=%u", tracer->selection->count);
	else if (!tracer->filter.root_count && !tracer->filter.cgroup)
		seq_puts(seq, " none");
	seq_putc(seq, '\n');
}

static int tracectl_show(struct seq_file *seq, void *unused)
{
	struct amp_trace_totals totals;
	const char *state = "idle";

	guard(mutex)(&control_lock);
	totals = last_totals;
	if (owner) {
		amp_tracer_sync(owner->tracer);
		totals = amp_tracer_totals(owner->tracer);
		state = owner->tracer->stopped ? "stopped" : "tracing";
	}
	seq_printf(seq, "state: %s\nversion: %d\n", state, AMP_TRACE_VERSION);
	if (amp_missing_events())
		show_classes(seq, "missing_events", amp_missing_events());
	if (owner)
		show_owner(seq);
	seq_printf(seq, "bytes_used: %llu\nbytes_free: %llu\nbytes_recorded: %llu\n", totals.used,
		   totals.size - totals.used, totals.written);
	seq_printf(seq, "events_kept: %llu\nevents_dropped: %llu\n", totals.kept, totals.dropped);
	seq_puts(seq, "refusal: ");
	show_escaped(seq, last_refusal[0] ? last_refusal : "none");
	return 0;
}

static bool has_news(const struct client *client)
{
	return READ_ONCE(client->drain.in_round) || READ_ONCE(client->tracer->needs_draining) ||
	       READ_ONCE(client->tracer->stopped);
}

static ssize_t read_events(struct file *file, struct client *client, char __user *out, size_t size)
{
	struct amp_drain *drain = &client->drain;

	if (size <= sizeof(struct amp_chunk))
		return -EINVAL;
	if (!(file->f_flags & O_NONBLOCK) &&
	    wait_event_interruptible_timeout(client->tracer->reader, has_news(client),
					     READ_WAIT) < 0)
		return -ERESTARTSYS;

	guard(mutex)(&client->lock);
	if (!drain->in_round) {
		if (drain->last_round)
			return 0;
		scoped_guard(mutex, &control_lock)
			amp_drain_begin(drain, client->tracer);
	}
	return amp_drain_copy(drain, client->tracer, out, size);
}

static bool has_started(const struct client *client)
{
	/* Pairs with the release in start(). */
	return smp_load_acquire(&client->started);
}

static ssize_t tracectl_read(struct file *file, char __user *out, size_t size, loff_t *pos)
{
	struct client *client = client_of(file);

	if (!amp_privileged(file))
		return -EPERM;
	if (has_started(client))
		return read_events(file, client, out, size);
	return seq_read(file, out, size, pos);
}

static __poll_t tracectl_poll(struct file *file, poll_table *table)
{
	struct client *client = client_of(file);

	if (!has_started(client))
		return DEFAULT_POLLMASK;
	poll_wait(file, &client->tracer->reader, table);
	return EPOLLOUT | EPOLLWRNORM | (has_news(client) ? EPOLLIN | EPOLLRDNORM : 0);
}

static int tracectl_open(struct inode *inode, struct file *file)
{
	struct client *client;
	int error;

	if (!amp_privileged(file))
		return -EPERM;
	client = amp_alloc_should_fail() ? NULL : kzalloc(sizeof(*client), GFP_KERNEL);
	if (!client)
		return -ENOMEM;
	mutex_init(&client->lock);
	error = single_open(file, tracectl_show, client);
	if (error)
		kfree(client);
	return error;
}

static void release_tracer(struct client *client)
{
	guard(mutex)(&control_lock);
	if (client == owner) {
		amp_tracer_stop(client->tracer);
		last_totals = amp_tracer_totals(client->tracer);
		last_totals.size = 0;
		last_totals.used = 0;
		put_pid(owner_pid);
		owner = NULL;
	}
	amp_tracer_destroy(client->tracer);
}

static int tracectl_release(struct inode *inode, struct file *file)
{
	struct client *client = client_of(file);

	if (client->tracer)
		release_tracer(client);
	kfree(client);
	return single_release(inode, file);
}

static const struct proc_ops tracectl_ops = {
	.proc_open	= tracectl_open,
	.proc_read	= tracectl_read,
	.proc_write	= tracectl_write,
	.proc_poll	= tracectl_poll,
	.proc_lseek	= seq_lseek,
	.proc_release	= tracectl_release,
};

static int __init tracectl_init(void)
{
	return proc_create("tracectl", 0600, NULL, &tracectl_ops) ? 0 : -ENOMEM;
}
amp_initcall(tracectl_init);
