# SPDX-License-Identifier: BSD-3-Clause
# What the stress run does to AMP and the machine while the workloads run.
# shellcheck disable=SC2034,SC2154 # Variables are shared with ./guest.

readonly FAIL_AMP=/sys/kernel/debug/fail_amp

# set_allocation_failures PERCENT; only the debug kernel can.
set_allocation_failures() {
	starved=0
	[[ -d $FAIL_AMP ]] || return 0
	starved=$1
	echo 0 >"$FAIL_AMP/verbose"
	echo -1 >"$FAIL_AMP/times"
	echo "$1" >"$FAIL_AMP/probability"
}

# Runs a command that may fail only while allocations do.
unless_starved() {
	if ((starved)); then "$@" 2>/dev/null || tally refusals; else "$@"; fi
}

write_partitions() {
	printf '%s\n' "$@" >"$PARTITIONS"
}

# Adds to the contexts that policies are made of, and to the summary.
survey_partitions() {
	local status kind context rest pages=0 demoted=0

	status=$(<"$PARTITIONS")
	[[ $status == *'fault: none'* ]] || fail "AMP turned itself off: $status"
	while read -r kind context rest; do
		[[ $kind == partition && $rest =~ ^pages=([0-9]+).*demoted=([0-9]+) ]] || continue
		pages=$((pages + BASH_REMATCH[1])) demoted=$((demoted + BASH_REMATCH[2]))
		[[ $rest != *comm=@(stress|fio)* ]] || echo "$context" >>"$WORK/contexts"
	done <<<"$status"
	echo "$pages $demoted" >>"$WORK/surveys"
}

# Wrong patterns are as good as right ones here.
load_random_policy() {
	local lines=('amp-policy 1') context

	while read -r context; do
		pick loop loop loop oneshot oneshot default auto
		lines+=("context $context $picked")
	done < <(sort -u "$WORK/contexts")
	pick 'unlisted auto' 'unlisted auto' 'unlisted default' observe \
		"only-cgroup ${CGROUPS#/sys/fs/cgroup}" "skip-cgroup ${CGROUPS#/sys/fs/cgroup}"
	write_partitions "${lines[@]}" "$picked" end
}

change_policy() {
	pause $((1 + RANDOM % 8))
	survey_partitions
	running || return 0
	pick auto auto policy policy policy policy off unfinished malformed
	case $picked in
	policy) unless_starved load_random_policy; tally policies ;;
	unfinished) unless_starved write_partitions 'amp-policy 1' 'context 1 loop' ;;
	malformed) ! write_partitions 'amp-policy 1' nonsense end 2>/dev/null || fail 'nonsense loaded' ;;
	*) unless_starved write_partitions "$picked"; tally "$picked" ;;
	esac
}

trace_for() {
	{ pause "$2"; echo; } | amp trace "$1" "$WORK/trace" >/dev/null 2>"$WORK/trace.log" ||
		{ cat "$WORK/trace.log" >&2; return 1; }
	amp genbps "$WORK/trace.dat" >"$WORK/trace.bps" 2>"$WORK/trace.log" ||
		{ cat "$WORK/trace.log" >&2; return 1; }
}

kill_tracer_after() {
	amp trace "$1" "$WORK/trace" <&"$silence" &>/dev/null &
	pause "$2"
	kill -KILL $! 2>/dev/null || true
	wait $! 2>/dev/null || true
}

use_tracer() {
	pause $((RANDOM % 6))
	running || return 0
	: >"$WORK/tracing"
	pick 1 4 16
	if ((RANDOM % 3)); then
		unless_starved trace_for "$picked" $((2 + RANDOM % 6))
		tally traces
	else
		kill_tracer_after "$picked" $((2 + RANDOM % 6))
		tally killed-tracers
	fi
	rm "$WORK/tracing"
}

replug_processor() {
	local processors=(/sys/devices/system/cpu/cpu[1-9]*/online)

	[[ -e ${processors[0]} ]] || return 0
	pick "${processors[@]}"
	echo 0 >"$picked"
	pause 2
	echo 1 >"$picked"
}

# tail keeps an endless line in memory.
run_out_of_memory() {
	local cgroup=$CGROUPS/doomed status=0

	mkdir "$cgroup"
	echo 6M >"$cgroup/memory.max"
	echo 2M >"$cgroup/memory.swap.max"
	in_cgroup "$cgroup" tail /dev/zero &
	wait $! 2>/dev/null || status=$?
	assert_eq "$status" 137 'the status after an OOM kill'
	rmdir "$cgroup"
}

# soften_limit CGROUP, which may go away meanwhile.
soften_limit() {
	local limit

	{
		read -r limit <"$1/memory.max" && [[ $limit != max ]] &&
			echo "$limit" >"$1/memory.high" && echo max >"$1/memory.max"
	} 2>/dev/null || true
}

# During the switch, reclaim finds no pages, so even stock Linux kills at a hard limit.
switch_lru() {
	local file=/sys/kernel/mm/lru_gen/enabled state cgroup

	: >"$WORK/switching"
	for cgroup in "$CGROUPS"/*/own; do
		soften_limit "$cgroup"
	done
	read -r state <"$file"
	if ((state)); then echo n; else echo y; fi >"$file"
	rm "$WORK/switching"
}

drop_caches() {
	echo $((1 + RANDOM % 3)) >/proc/sys/vm/drop_caches
}

compact_memory() {
	echo 1 >/proc/sys/vm/compact_memory
}

split_huge_pages() {
	[[ ! -e /sys/kernel/debug/split_huge_pages ]] || echo 1 >/sys/kernel/debug/split_huge_pages
}

# Reclaim from the root is global reclaim. It may find less than it is asked for.
reclaim_globally() {
	echo "16M swappiness=$((RANDOM % 200))" 2>/dev/null >/sys/fs/cgroup/memory.reclaim || true
}

disturb_machine() {
	local action

	pause $((RANDOM % 3)).5
	pick replug_processor run_out_of_memory switch_lru drop_caches compact_memory \
		compact_memory split_huge_pages reclaim_globally
	action=$picked
	"$action"
	tally "${action//_/-}"
}
