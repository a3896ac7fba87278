# SPDX-License-Identifier: BSD-3-Clause
# For guest tests that compare disk reads. They boot with a second disk.

# shellcheck source=../../../scripts/lib/trial.sh
. "$REPO/scripts/lib/trial.sh"

readonly PROC=/proc/amp_partitions
MORE_REQUESTS=10
# TEST_LRUS narrows a run by hand to one of them.
read -ra LRUS <<<"${TEST_LRUS:-classic mglru}"
: "${RUNS:=2}"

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
	awk -v pattern="$1" 'BEGIN { print "amp-policy 1\nnames call-sites" } END { print "end" }
		/ comm=patterns$/ && !seen[$2]++ { print "context", $2, pattern }' $PROC
}

# amp_trial NAME MODE LRU. After a fault AMP turns itself off, which would pass for doing no harm.
amp_trial() {
	run_trial "$@"
	assert_eq "$(status_of fault)" none fault
}

# average_trials NAME MODE LRU: fills mean[] from $RUNS runs, each with other samples.
average_trials() {
	local key SECRET
	local -A sum=()

	for ((SECRET = 1; SECRET <= RUNS; SECRET++)); do
		amp_trial "$@"
		for key in "${!trial[@]}"; do sum[$key]=$((${sum[$key]-0} + trial[$key])); done
	done
	declare -gA mean=()
	for key in "${!sum[@]}"; do mean[$key]=$(((sum[$key] + RUNS / 2) / RUNS)); done
	echo "$*: read ${mean[read_kib]} KiB in ${mean[requests]} requests," \
		"wrote ${mean[written_kib]} KiB${mean[floor_kib]:+; floor ${mean[floor_kib]} KiB}"
}

# assert_near_floor PERCENT MODE WORKLOAD...
assert_near_floor() {
	local name lru

	begin_trials "${@:3}"
	for name in "${@:3}"; do
		for lru in "${LRUS[@]}"; do
			average_trials "$name" "$2" "$lru"
			assert_le "${mean[read_kib]}" $((mean[floor_kib] * (100 + $1) / 100)) "$name, $lru, near the floor"
		done
	done
}

# assert_no_worse PERCENT MODE WORKLOAD...: than stock, in bytes read and written.
# Requests, which depend on where readahead is cut, may be up to $MORE_REQUESTS percent more.
assert_no_worse() {
	local name lru key
	local -A margin=([read_kib]=$1 [written_kib]=$1 [requests]=$MORE_REQUESTS) allowed=()

	begin_trials "${@:3}"
	for name in "${@:3}"; do
		for lru in "${LRUS[@]}"; do
			average_trials "$name" stock "$lru"
			for key in "${!margin[@]}"; do
				allowed[$key]=$((mean[$key] * (100 + margin[$key]) / 100))
			done
			average_trials "$name" "$2" "$lru"
			for key in "${!margin[@]}"; do
				assert_le "${mean[$key]}" "${allowed[$key]}" "$name, $lru, $key"
			done
		done
	done
}

# assert_hot_set_kept WORKLOAD [STOCK_RUNS]: under auto, where MGLRU alone loses much of it.
# The scan's code must have scanned before: a first scan cannot be told from new work.
assert_hot_set_kept() {
	# At full size, since reclaim hardly looks at a cgroup of under 16 MiB.
	# shellcheck disable=SC2034 # The workloads read it.
	local lru MIB=${HOT_SET_MIB:-1024} RUNS=1

	begin_trials "$1"
	RUNS=${2-1} average_trials "$1" stock mglru
	assert_le "${mean[kept_percent]}" 70 stock
	for lru in "${LRUS[@]}"; do
		average_trials "$1" auto "$lru"
		assert_le 95 "${mean[kept_percent]}" "$lru"
	done
}
