# SPDX-License-Identifier: BSD-3-Clause
# A short stress run.

# shellcheck source=../../support/stress.sh
. "$REPO/tools/tests/support/stress.sh"

# However slow the guest, its last boot loops three times over 16 MiB under a limit of 6,
# with no reset. At least 10 MiB must leave in each pass, and AMP knows the loop by the last.
test_a_short_stress_run_does_real_work() {
	"$REPO/scripts/stress" --seconds 30 --seed 1 | tee summary
	assert_le 48 "$(summed checked_mib)" 'MiB checked'
	assert_le 30 $(($(summed reclaimed_mib) + $(summed evicted_pages) / 256)) 'MiB evicted'
	assert_le 5 "$(summed demoted_mib)" 'MiB demoted'
	assert_le 512 "$(summed peak_partition_pages)" 'pages in partitions'
}
