# SPDX-License-Identifier: BSD-3-Clause
# Where evicting a loop's newest pages would do harm, AMP does none.
# vm: --disk ext4 --disk ext4 --swap 64

SCALE=8 RUNS=5
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

test_auto_is_no_worse_where_the_data_changes() {
	assert_no_worse 3 auto warm-start new-loop new-file window deploy
}

# Left to the scheduler, one cat now and then gets a whole cache ahead, with AMP or without.
workload two-in-step like=two-readers programs='cat cmp' about='Two cats of 200, which cmp keeps in step'
run_two_in_step() { cmp <(cat file200) <(cat file200); }

test_auto_is_no_worse_where_pages_are_used_again_soon() {
	assert_no_worse 3 auto two-in-step read-twice two-loops crossing
}

test_auto_lets_idle_memory_be_swapped() {
	assert_no_worse 3 auto idle-memory
}

test_auto_is_no_worse_where_recency_is_right() {
	assert_no_worse 3 auto zipf uniform
}

test_auto_is_no_worse_on_passes_back_and_forth() {
	assert_no_worse 3 auto back-and-forth
}

# With half as many samples, what auto gains under MGLRU would be left to chance.
make_file192() { patterns fill $((192 * MIB)) file192; }
workload wide-drift like=drifting data=file192 limit=64 about='drifting, at twice the size'
run_wide_drift() { patterns drifting $((240000 / SCALE)) file192; }

test_auto_is_no_worse_on_a_drifting_working_set() {
	RUNS=3 assert_no_worse 3 auto wide-drift
}

test_a_policy_of_loops_is_no_worse_where_the_data_changes() {
	local name

	for name in warm-start new-loop; do
		begin_trials "$name"
		run_trial "$name" auto mglru
		policy_of_all loop >policy
		assert_no_worse 10 policy "$name"
		assert_le 1 "$(partition_sum pages 'pattern=loop source=policy')"
	done
}
