# SPDX-License-Identifier: BSD-3-Clause
# Without cgroup writeback, as on NFS or under cgroup v1, a disk has one flusher for all its tenants.
# vm: --disk ext4 --disk ext4 --cgroup-v1
# vm: --disk ext4 --disk ext4 --kernel stock
# vm: --disk ext4 --disk ext4 --kernel stock --linux 7.3

SCALE=1
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"
# shellcheck source=../support/tracing.sh
. "$REPO/tools/tests/support/tracing.sh"

readonly TENANT_KIB=8192

# The writer syncs its own file, so reclaim meets no dirty page and wakes no flusher itself.
workload syncing-writer data=file48 limit=64 programs='cat dd' \
	about='A loop over 48 and a log that is synced, while another tenant has 8 that are dirty'
reset_syncing_writer() { rm -f log tenant; }
prime_syncing_writer() { dd if=/dev/zero of=tenant bs=${TENANT_KIB}K count=1 status=none; }
run_syncing_writer() {
	for _ in {1..8}; do
		cat file48
		dd if=/dev/zero of=log bs=1M count=32 oflag=dsync,append conv=notrunc status=none
	done
}

# Debian's kernels have no memory controller for v1, but moving the other half there will do.
end_cgroup_writeback() {
	! $CGROUP_V1 || return 0
	echo -io >"$CGROUPS/cgroup.subtree_control"
	mkdir /run/blkio
	await mount -t cgroup -o blkio blkio /run/blkio
}

test_one_writer_flushes_no_other_tenant() {
	local mode count

	# Or the tenant's pages would be written for their age, on a slow host.
	echo 360000 >/proc/sys/vm/dirty_expire_centisecs
	end_cgroup_writeback
	begin_trials syncing-writer
	for mode in stock auto; do
		amp_trial syncing-writer $mode classic
		counter /proc/meminfo Dirty:
		assert_le $((TENANT_KIB * 9 / 10)) "$count" "KiB still dirty under $mode"
	done
}
