# SPDX-License-Identifier: BSD-3-Clause
# The first patches gain alone, with neither unwinder nor tracer.
# vm: --disk ext4 --disk ext4 --kernel core

SCALE=4 RUNS=1
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

test_loops_come_within_10_percent_of_their_floor() {
	assert_near_floor 10 auto cat mapped parent-jobs
	assert_match '^contexts eh_frame=0 frame_pointers=0 call_site=[1-9]' "$(<$PROC)"
	assert_fails grep -E ' amp_(elf_parse|walk|tracer_start)$' /proc/kallsyms
	assert_match ' amp_engine_added$' "$(</proc/kallsyms)"
}

test_a_hot_set_outlasts_a_siblings_scan() {
	assert_hot_set_kept known-scan
}
