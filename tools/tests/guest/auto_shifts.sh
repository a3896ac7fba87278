# SPDX-License-Identifier: BSD-3-Clause
# Auto follows work that changes, and tells two patterns at one call site apart.
# vm: --disk ext4 --disk ext4

SCALE=2 RUNS=1
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

test_a_loop_that_moves_on_is_followed() {
	assert_near_floor 50 auto moving-loop
}

test_loops_that_take_turns_cost_no_more_than_under_stock() {
	assert_no_worse 3 auto taking-turns
}

test_one_call_site_keeps_its_hot_file_and_part_of_its_loop() {
	assert_near_floor 35 auto one-site
}

test_a_second_touch_hides_no_scan() {
	assert_near_floor 10 auto sent-twice
}
