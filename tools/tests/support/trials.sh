# SPDX-License-Identifier: BSD-3-Clause
# For guest tests that compare disk reads. They boot with a second disk.

# shellcheck source=../../../scripts/lib/trial.sh
. "$REPO/scripts/lib/trial.sh"

readonly PROC=/proc/amp_partitions LRUS=(classic mglru)

# begin_trials WORKLOAD...
begin_trials() {
	local name

	use_disk "${DEVICE:-/dev/vdb}" "${FILE_SYSTEM:-ext4}"
	for name; do prepare_workload "$name"; done
}

# status_of KEY: a value of the summary.
status_of() {
	sed -n "s/^$1: //p" $PROC
}

# partition_sum KEY PATTERN: the sum of KEY over the partitions whose line matches.
partition_sum() {
	awk -v key="$1=" -v pattern="$2" '$1 == "partition" && $0 ~ pattern {
		for (i = 3; i <= NF; i++)
			if (index($i, key) == 1)
				sum += substr($i, length(key) + 1)
	} END { print sum + 0 }' $PROC
}

# policy_of_all PATTERN: gives it to each context that the program "patterns" has had.
policy_of_all() {
	awk -v pattern="$1" 'BEGIN { print "amp-policy 1" } END { print "end" }
		/ comm=patterns$/ && !seen[$2]++ { print "context", $2, pattern }' $PROC
}

# amp_trial NAME MODE LRU. After a fault AMP turns itself off, which would pass for doing no harm.
amp_trial() {
	run_trial "$@"
	assert_eq "$(status_of fault)" none fault
}

# assert_near_floor PERCENT MODE WORKLOAD...
# Each load samples other pages, and a small cache has few, so a run gets three tries.
assert_near_floor() {
	local name lru allowed

	begin_trials "${@:3}"
	for name in "${@:3}"; do
		for lru in "${LRUS[@]}"; do
			for _ in 1 2 3; do
				amp_trial "$name" "$2" "$lru"
				allowed=$((trial[floor_kib] * (100 + $1) / 100))
				((trial[read_kib] > allowed)) || break
			done
			assert_le "${trial[read_kib]}" "$allowed" "$name, $lru"
		done
	done
}

# assert_no_worse PERCENT MODE WORKLOAD...
# Classic LRU acts on statistics that lag, so identical runs differ. A loss counts
# if each of ten runs with AMP reads more than each of ten without, which chance
# does at most once in 184,756. The rounds stop as soon as that cannot happen.
assert_no_worse() {
	local name lru round stock best

	begin_trials "${@:3}"
	for name in "${@:3}"; do
		for lru in "${LRUS[@]}"; do
			stock=0 best=$((1 << 40))
			for ((round = 0; round < 10 && best * 100 > stock * (100 + $1); round++)); do
				((round == 0)) || shift_phase "$lru"
				run_trial "$name" stock "$lru"
				stock=$((trial[read_kib] > stock ? trial[read_kib] : stock))
				((round == 0)) || shift_phase "$lru"
				amp_trial "$name" "$2" "$lru"
				best=$((trial[read_kib] < best ? trial[read_kib] : best))
			done
			assert_le $((best * 100)) $((stock * (100 + $1))) "$name, $lru"
		done
	done
}
