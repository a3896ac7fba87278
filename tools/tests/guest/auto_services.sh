# SPDX-License-Identifier: BSD-3-Clause
# Under systemd, with amp.service on, a backup from a timer leaves PostgreSQL its pages.
# vm: --systemd --memory 176

# No smaller: the timer's processes cost the database a few MiB at any size.
SCALE=2
# shellcheck source=../../../scripts/lib/bench/services.sh
. "$REPO/scripts/lib/bench/services.sh"

test_a_database_reads_a_fifth_of_stock_during_a_backup() {
	local lru stock

	assert_eq "$(services_ram)" 176
	# 7.3's windows of 8 MiB would fill much of so small a machine.
	echo 128 >/sys/block/vda/queue/read_ahead_kb
	make_services_data
	for lru in classic mglru; do
		services_trial stock $lru
		stock=${trial[victim_read_kib]}
		services_trial auto $lru
		echo "$lru: the database read $stock KiB under stock, ${trial[victim_read_kib]} under auto"
		assert_le $((5 * trial[victim_read_kib])) "$stock"
	done
}
