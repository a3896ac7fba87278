# SPDX-License-Identifier: BSD-3-Clause
# Windows with large folios, where Linux would read 4 MiB at a time.
# vm: --disk ext4 --disk xfs

SCALE=1 RUNS=1 FILE_SYSTEM=xfs
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

test_mapped_lookups_soon_stop_reading_around() {
	begin_trials lookups-4m
	average_trials lookups-4m auto mglru
	# Stock reads over 2 MiB for each of the 6,000.
	assert_le "${mean[read_kib]}" $((120 << 10))
	echo recount >$PROC
}
