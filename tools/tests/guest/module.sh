# SPDX-License-Identifier: BSD-3-Clause
# AMP as a module on Debian's unmodified kernel. make check-module has the longer checks.
# vm: --disk ext4 --disk ext4 --disk xfs --kernel stock --module installed
# vm: --disk ext4 --disk ext4 --disk xfs --kernel stock --module installed --linux 7.3

SCALE=8 RUNS=1
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"
# shellcheck source=../support/tracing.sh
. "$REPO/tools/tests/support/tracing.sh"
# shellcheck source=../support/counting.sh
. "$REPO/tools/tests/support/counting.sh"
# shellcheck source=../support/module.sh
. "$REPO/tools/tests/support/module.sh"

test_commands_load_it_and_off_hooks_nothing() {
	unload
	assert_eq "$(amp load off)" 'mode: off'
	assert_match "not loaded; 'amp load'" "$(assert_fails amp status 2>&1)"
	assert_match 'only root may load' "$(assert_fails amp_as_nobody load auto 2>&1)"
	assert_eq "$(amp load --observe auto)" 'mode: auto, observing only'
	assert_match '^as a module, AMP lacks: writeback-events fds-events' "$(amp status)"
	assert_match '^filemap_map_pages$' "$(hooked_functions)"
	assert_match '^filemap_fault$' "$(hooked_functions)"
	amp load off
	assert_eq "$(hooked_functions)" ''
}

test_what_it_cannot_do_is_refused_by_name() {
	modprobe amp
	assert_match 'fds events need the patched kernel' "$(assert_fails amp trace -e fds t -- true 2>&1)"
}

test_it_says_when_it_cannot_hook() {
	modprobe amp
	echo off >$PROC
	sysctl -q kernel.ftrace_enabled=0 || skip 'this Linux cannot turn ftrace off'
	assert_fails amp load auto 2>refusal
	assert_fails amp top -- true 2>top-refusal
	sysctl -q kernel.ftrace_enabled=1
	assert_match 'cannot start the profile: Operation not supported' "$(<top-refusal)"
	assert_match 'cannot hook ' "$(<refusal)"
	assert_eq "$(status_of mode)" off
}

test_a_trace_is_exact_and_the_tools_take_it() {
	unload
	cold_file scanned 1024
	cold_file loaded 1024
	cold_file /scratch3/patched 1024
	amp trace -q t -- bash -ec 'known_io scanned scan 131072 4; known_io loaded load_mapped
		known_io /scratch3/patched patch 5000 20000'
	assert_eq "$(tally t scanned read), $(bytes_of t scanned fetch)" '32 4194304 256, 1048576'
	assert_match ' 1048576 256$' "$(tally t loaded fault)"
	assert_eq "$(tally t patched write)" '1 20000 2'
	amp genbps t.dat >t.bps
	assert_match "^(context )?$(context_of t scan) .*loop" "$(<t.bps)"
}

# Linux has no event for a batch of pages that ends in a wait.
test_reads_that_wait_for_the_disk_are_seen_whole() {
	local cgroup=$CGROUPS/slow file before

	mkdir "$cgroup"
	amp load auto >/dev/null
	# The first file gives the context its name and partition.
	for file in first second; do
		cold_file $file 4096
		before=$(partition_sum pages " cgroup=$(stat -c %i "$cgroup") ")
		amp trace -q t -- bash -c "echo 0 >$cgroup/cgroup.procs && exec known_io $file scan 100000 1"
		echo "$(</sys/block/vda/dev) riops=20" >"$cgroup/io.max"
	done
	assert_eq "$(partition_sum pages " cgroup=$(stat -c %i "$cgroup") ")" $((before + 1024)) pages
	assert_eq "$(tally t second read)" '42 4194304 1024'
}

test_it_unloads_under_io_and_blocks_no_unmount() {
	local seconds

	start_churn /dev/vdc 12
	for _ in 1 2; do reload_round 2s; done
	# On a slow host, that is too short to learn the loop.
	for seconds in 4 8 16 32; do ((demoted)) || reload_round ${seconds}s; done
	stop_churn
	assert_le 1 "$demoted" 'pages demoted'
	assert_eq "$(hooked_functions)" ''
}

# A page that is added and never used would leave as unused readahead, and count for no service.
test_pages_that_a_write_adds_count_as_used() {
	local folder

	modprobe amp
	mountpoint -q /scratch3 || mount /dev/vdc /scratch3
	for folder in . /scratch3; do
		echo auto >$PROC
		in_cgroup writer dd if=/dev/zero of=$folder/log bs=64K count=64 oflag=append conv=notrunc status=none
		in_cgroup writer cat $folder/log
		assert_le "$(service_count writer read)" 256 "of 1,024 pages in $folder, those that seem read from disk"
	done
}
