# SPDX-License-Identifier: BSD-3-Clause
# The engine, driven on the host, does as well for a large machine as for a small one.

test_a_hot_set_outlives_a_scan_and_a_loop_reaches_its_floor() {
	local gib kept ratio

	for gib in 1 16 128; do
		read -r kept ratio _ < <(engine_scale $gib)
		assert_le 99 "$kept" "percent kept at $gib GiB"
		assert_le "$ratio" 1.02 "the loop at $gib GiB"
	done
}
