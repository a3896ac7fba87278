# SPDX-License-Identifier: BSD-3-Clause
# Where stock reclaim does worse than plain LRU, auto leads it to the idlest pages.
# vm: --disk ext4 --disk ext4

# Noticing the lag costs 16 samples, which in a smaller cache would hide the gain.
SCALE=1
# Classic LRU lags because its statistics do, as on any real machine.
FRESH_STATS=false RUNS=3
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

test_new_pages_stay_until_their_second_use() {
	assert_near_floor 15 auto read-twice window
}

test_a_drifting_working_set_is_followed() {
	local allowed near_floor=$((96 * MIB * 110 / 100))

	begin_trials drifting
	run_trial drifting stock mglru
	# Where stock hardly lags there is no quarter to save, since nobody can read less than the file.
	allowed=$((trial[read_kib] * 3 / 4))
	((allowed > near_floor)) || allowed=$near_floor
	amp_trial drifting auto mglru
	assert_le "${trial[read_kib]}" $allowed
}
