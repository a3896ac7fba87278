# SPDX-License-Identifier: BSD-3-Clause
# A loop is found however it reads, on each file system, and whoever sets the limit.
# At this scale the readahead and the sample's grain take a tenth of the cache.
# vm: --disk ext4 --disk ext4 --disk xfs --cpus 2

SCALE=8
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

workload other-call like=cat programs=read_by about='10 passes by the system call in CALL'
run_other_call() { for _ in {1..10}; do read_by "$CALL" file200; done; }

test_sendfile() {
	CALL=sendfile assert_near_floor 25 auto other-call
}

test_splice() {
	CALL=splice assert_near_floor 25 auto other-call
}

test_io_uring() {
	CALL=io_uring assert_near_floor 25 auto other-call
}

workload backwards like=cat programs=patterns about='10 passes backwards over a mapping'
run_backwards() { patterns mapped-turning 10 1 file200; }
workload headers like=cat programs=patterns about='10 passes that never read a page to its end'
run_headers() { patterns headers 10 file200; }

test_passes_backwards_and_partial_reads() {
	assert_near_floor 35 auto backwards headers
}

workload copies like=cat programs=private_copies about='5 passes over a private mapping with copied pages'
run_copies() { private_copies 5 file200; }

test_unmapping_spares_private_copies() {
	begin_trials copies
	amp_trial copies auto classic
	assert_le 1 "$(partition_sum demoted ' comm=private_copies$')" 'pages demoted'
}

# Two samples are neighbours once in 128 MiB, so the file is a large hole.
workload straddling like=cat data=hole programs=patterns limit=128 fixed=128 \
	about='2 passes of loads that each need two pages of a mapping'
make_hole() { truncate -s 768M hole; }
run_straddling() { (ulimit -t 300 && patterns straddling 2 hole); }

test_a_load_across_two_samples_completes() {
	begin_trials straddling
	run_trial straddling auto classic
	assert_le 1 "$(partition_sum demoted ' comm=patterns$')" 'pages demoted'
	counter "$TRIAL_CGROUP/memory.stat" pgfault
	assert_le "$count" $((2 * 768 * 1024 / 16)) 'faults, against one in 16 KiB'
}

test_xfs_with_large_folios() {
	DEVICE=/dev/vdc FILE_SYSTEM=xfs assert_near_floor 25 auto cat headers
	echo recount >$PROC
}

test_overlayfs() {
	FILE_SYSTEM=overlay assert_near_floor 25 auto cat
}

test_under_a_parents_limit() {
	PRESSURE=parent assert_near_floor 25 auto cat
}

workload large like=cat data=large limit=100 about='cat 6 times over 200'
make_large() { patterns fill $((200 * MIB)) large; }
run_large() { for _ in {1..6}; do cat large; done; }

test_under_global_pressure() {
	local lru

	MIB=512
	begin_trials large
	for lru in "${LRUS[@]}"; do
		PRESSURE=global run_trial large auto "$lru"
		echo "$lru: read ${trial[read_kib]} KiB with a cache of ${trial[cache_kib]}"
		assert_le 1 "$(partition_sum demoted ' comm=cat$')" "$lru"
		assert_le "${trial[read_kib]}" $((6 * 200 * MIB * 4 / 5)) "$lru"
	done
	unmount_data
}
