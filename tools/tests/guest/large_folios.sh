# SPDX-License-Identifier: BSD-3-Clause
# A partition counts pages, whatever becomes of the folios that hold them.
# vm: --disk xfs

# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

readonly PAGES=4096

splits() {
	local count

	counter /proc/vmstat thp_split_page
	echo "$count"
}

# assert_size PAGES: of the writer's partition, which a recount confirms.
assert_size() {
	echo recount >$PROC
	assert_eq "$(partition_sum pages " cgroup=$(stat -c %i "$cgroup") ")" "$1"
}

# Large writes give folios of 2 MiB.
write_file() (
	echo 0 >"$cgroup/cgroup.procs"
	exec dd if=/tmp/original of=file bs=4M conv=fsync status=none
)

write_huge_pages() {
	cgroup=$(mktemp -d -p /sys/fs/cgroup)
	head -c $((PAGES * 4096)) /dev/urandom >/tmp/original
	# Or the writer's cgroup would fetch it.
	cat "$(type -P dd)" >/dev/null
	echo auto >$PROC
	# A program's first access has no name yet.
	write_file
	rm file
	write_file
	assert_size $PAGES
}

test_a_hole_splits_a_huge_page() {
	local before

	write_huge_pages
	before=$(splits)
	fallocate --punch-hole --offset 64K --length 40K file
	assert_le $((before + 1)) "$(splits)"
	assert_size $((PAGES - 10))
	echo 1 >/proc/sys/vm/compact_memory
	assert_size $((PAGES - 10))
	cmp --ignore-initial 104K file /tmp/original
	echo 1 >/proc/sys/vm/drop_caches
	assert_size 0
}

test_truncation_splits_a_huge_page() {
	local before

	write_huge_pages
	before=$(splits)
	truncate -s 3M file
	assert_le $((before + 1)) "$(splits)"
	assert_size 768
	cmp --bytes 3M file /tmp/original
	rm file
	assert_size 0
}
