# SPDX-License-Identifier: BSD-3-Clause
# With no limit at all, the machine is the cache. Its memory is the MACHINE_MIB of this scale.
# vm: --disk ext4 --disk ext4 --memory 148

SCALE=2 RUNS=1
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

test_a_loop_reaches_its_floor_whoever_else_has_pages() {
	# How reclaim splits its work between the two memcgs varies from run to run.
	RUNS=3 assert_near_floor 10 auto machine-idle
	assert_near_floor 10 auto machine-jobs
}

# When RAM binds, MGLRU visits the memcgs in a random order, so what stock keeps varies.
test_a_hot_set_outlasts_a_siblings_scan() {
	HOT_SET_MIB=$MIB assert_hot_set_kept machine-known-scan 5
}
