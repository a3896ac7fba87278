# SPDX-License-Identifier: BSD-3-Clause
# File systems with paths of their own, and readers in the kernel.
# vm: --kernel fs --memory 256 --disk ext4 --disk raw,size=1024
# shellcheck disable=SC2034,SC2154 # The trials read and set these variables.

SCALE=4 RUNS=1
# shellcheck source=../../support/file_systems.sh
. "$REPO/tools/tests/support/file_systems.sh"
# shellcheck source=../../support/tracing.sh
. "$REPO/tools/tests/support/tracing.sh"

# Direct reads leave the server's cache as the only one.
read_files() {
	local file

	if [[ $FILE_SYSTEM == nfs ]]; then
		for file; do dd if="$file" of=/dev/null iflag=direct bs=128K status=none; done
	else
		cat "$@"
	fi
}

make_hot() { patterns fill $((32 * MIB)) hot; }

workload passes like=cat programs='cat dd' about='6 passes over 200'
run_passes() { for _ in {1..6}; do read_files file200; done; }
floor_passes() { loop_floor $((200 * MIB)) 6 "$1"; }

workload scan like=passes data='hot file150 file200' limit=140 programs='cat dd' \
	about='After an earlier backup: 32 twice, a backup of 200, and the 32 again'
prime_scan() { scan_before work read_files file150; }
run_scan() { read_files hot hot && read_files file200 && read_files hot; }
floor_scan() { echo $((232 * MIB)); }

# A loop comes near its floor, and a backup spares a hot set.
assert_gains() {
	assert_near_floor 15 auto passes
	assert_near_floor 5 auto scan
}

# Part of the memory holds what is on its way to the client, so there is no exact floor.
assert_gains_through_the_kernel() {
	local lru

	begin_trials passes
	for lru in "${LRUS[@]}"; do
		average_trials passes auto "$lru"
		assert_le "${mean[read_kib]}" $((6 * 200 * MIB * 7 / 10)) "$lru"
		assert_le $((100 * MIB)) $(($(partition_sum fetched ' pattern=loop .* comm=(nfsd|kworker)') * PAGE_KIB))
	done
	# Losing the hot set would cost 14%.
	assert_near_floor 7 auto scan
	assert_no_worse 3 auto scan
}

# The file is new, so neither its writes nor the read after them have anything to fetch.
assert_writes_are_traced() {
	amp trace -q -e cache t -- bash -ec "dd if=/dev/zero of=$1/written bs=64K count=16 status=none
		cat $1/written >/dev/null"
	assert_eq "$(tally t written write)" '16 1048576 0'
	assert_match ' 1048576 0$' "$(tally t written read)"
}

# assert_kernel_writes FUNCTION FILE: it writes our MiB to that file, under a context of its own.
assert_kernel_writes() {
	local context

	amp trace -q -e cache --all t -- dd if=/dev/zero of="$DATA/written" bs=64K count=16 conv=fsync status=none
	context=$(awk -v frame="[kernel:$1" '$1 == "context" { id = $2 } index($0, frame) { print id }' t.bt)
	assert_le 1048576 "$(query t 'name == "'"$2"'" && c["op"] == "write" &&
		index("'"${context//$'\n'/ }"'", c["context"]) { bytes += c["size"] } END { print bytes + 0 }')"
}

test_btrfs() {
	format btrfs
	assert_gains
	assert_writes_are_traced "$DATA"
}

test_fuse() {
	format fuse
	assert_gains
	assert_writes_are_traced "$DATA"
}

# Without the io controller, Linux charges the image's pages to the parent.
test_a_loop_device() {
	PRESSURE=parent
	format loop
	assert_gains_through_the_kernel
	assert_kernel_writes loop_ image
}

# Linux charges the pages of nfsd to no cgroup.
test_nfsd() {
	PRESSURE=global
	format nfs
	assert_gains_through_the_kernel
	assert_kernel_writes nfsd written
}

test_mappings_without_fault_around() {
	format ocfs2
	assert_near_floor 15 auto mapped
	cold_file "$DATA/loaded" 1024
	amp trace -q -e cache t -- known_io "$DATA/loaded" load_mapped
	assert_match ' 1048576 256$' "$(tally t loaded fault)"
}
