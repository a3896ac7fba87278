# SPDX-License-Identifier: BSD-3-Clause
# Cgroups that share a parent's limit are one cache, and each keeps its rights in it.
# vm: --disk ext4 --disk ext4

SCALE=4
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

test_a_loop_is_found_across_live_and_removed_cgroups() {
	assert_near_floor 10 auto parent-turns parent-jobs after-jobs
}

test_a_hot_set_outlasts_a_siblings_scan() {
	assert_hot_set_kept known-scan
}

test_memory_that_is_no_page_cache_hides_no_dead_pages() {
	RUNS=5 assert_no_worse 3 auto beside-shmem beside-locked beside-huge
}

workload high-turns like=parent-turns pressure=none about='The same under memory.high'
prime_high_turns() { echo "${this[limit_kib]}K" >"$TRIAL_PARENT/memory.high"; }

test_memory_high_binds_too() {
	assert_near_floor 10 auto high-turns
}

workload sibling-scan data='file32 file150' limit=64 pressure=parent about='A hot set, then a scan'
run_sibling_scan() { patterns loop 2 file32 && in_child scan patterns other-loop 1 file150; }

workload roomy like=sibling-scan limit=220 about='The same with room for both'

test_nothing_leaves_while_there_is_room() {
	begin_trials roomy
	amp_trial roomy auto classic
	assert_eq "$(status_of evicted_pages)" 0
	assert_le $((182 * MIB)) "${trial[cache_kib]}"
}

# Classic LRU keeps pages that were read three times for ever, unless AMP steps in.
workload neighbour like=parent-turns data='file150 file32' about='A loop beside an idle set of 32'
prime_neighbour() {
	mkdir "$TRIAL_PARENT/idle"
	[[ -z ${PROTECTION-} ]] || echo $((40 * MIB))K >"$TRIAL_PARENT/idle/$PROTECTION"
	[[ -z ${SCOPE-} ]] || printf '%s\n' "$SCOPE" auto >"$TRIAL_MODE"
	set_mode "$TRIAL_MODE"
	in_child idle patterns other-loop 3 file32
}
run_neighbour() { patterns loop 8 file150; }
inspect_neighbour() { note_kept_percent "$DATA/file32"; }

test_a_loop_takes_an_idle_siblings_room() {
	local lru

	begin_trials neighbour
	for lru in "${LRUS[@]}"; do
		amp_trial neighbour auto "$lru"
		assert_le "${trial[kept_percent]}" 10 "$lru"
	done
}

test_protected_pages_stay_and_cost_the_loop_only_their_room() {
	local lru PROTECTION

	begin_trials neighbour
	for PROTECTION in memory.min memory.low; do
		for lru in "${LRUS[@]}"; do
			amp_trial neighbour auto "$lru"
			assert_eq "${trial[kept_percent]}" 100 "$PROTECTION, $lru"
			assert_le "${trial[read_kib]}" \
				$(($(loop_floor $((150 * MIB)) 8 $((trial[cache_kib] - 32 * MIB))) * 110 / 100))
		done
	done
}

# The KiB that the idle cgroup has lost, but not to stock reclaim.
released_from_idle() {
	local count pages

	counter "$TRIAL_PARENT/idle/memory.stat" pgsteal
	pages=$(patterns resident "$DATA/file32")
	echo $(((${pages#* } - ${pages% *} - count) * PAGE_KIB))
}

test_a_context_pinned_default_has_no_page_released() {
	local idle pins

	begin_trials neighbour
	# The two loops share a call site.
	SCOPE='names stacks' amp_trial neighbour "$PWD/policy" classic
	assert_le $((8 * MIB)) "$(released_from_idle)"
	idle=$(stat -c %i "$TRIAL_PARENT/idle")
	pins=$(awk "/^partition .* cgroup=$idle .*comm=patterns/ { print \"context\", \$2, \"default\" }" $PROC)
	SCOPE=$pins amp_trial neighbour "$PWD/policy" classic
	assert_le "$(released_from_idle)" 0
}

workload skipped-scan like=sibling-scan about='The same, the scan left out'
prime_skipped_scan() { mkdir "$TRIAL_PARENT/scan"; }

test_a_cgroup_that_is_left_out_is_never_evicted_from() {
	printf '%s\n' 'skip-cgroup /trials/scan' auto >policy
	begin_trials skipped-scan
	amp_trial skipped-scan "$PWD/policy" classic
	assert_eq "$(partition_sum pages " cgroup=$(stat -c %i "$TRIAL_PARENT/scan") ")" 0
	assert_le $(($(status_of evicted_pages) * PAGE_KIB)) $((32 * MIB))
}

workload loose-limit like=known-scan about='The same, the scan with a limit that it never reaches'
prime_loose_limit() {
	mkdir "$TRIAL_PARENT/scan"
	set_limit "$TRIAL_PARENT/scan" $((56 * MIB))
	prime_known_scan
}

test_a_limit_that_does_not_bind_makes_no_cache() {
	assert_hot_set_kept loose-limit
}

test_removed_cgroups_leave_nothing_behind() {
	begin_trials after-churn
	amp_trial after-churn auto mglru
	assert_le "${trial[read_kib]}" $((trial[floor_kib] * 110 / 100))
	assert_le "${trial[amp_growth_kib]}" 64
	assert_eq "$(status_of unmanaged_pages)" 0
	amp status --prometheus >metrics
	assert_match '^amp_cgroup_saved_bytes.*cgroup="/trials/last"' "$(<metrics)"
	assert_fails grep 'cgroup=""' metrics
}

workload after-scan like=known-scan data='hot32 scan160 file150 file28' about='The same, then new work'
run_after_scan() {
	run_known_scan
	head -c $((12 * MIB))K file28
}

test_new_work_takes_the_room_that_a_siblings_scan_kept() {
	assert_hot_set_kept after-scan
}
