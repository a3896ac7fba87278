# SPDX-License-Identifier: BSD-3-Clause
# Under systemd, with amp.service on, a backup from a timer leaves PostgreSQL its pages.
# vm: --systemd --memory 176

# No smaller: the timer's processes cost the database a few MiB at any size.
SCALE=2
# shellcheck source=../../../scripts/lib/bench/services.sh
. "$REPO/scripts/lib/bench/services.sh"

# How much reclaim takes before the backup is known for a scan varies, so auto gets three runs.
test_a_database_reads_a_fifth_of_stock_during_a_backup() {
	local lru stock sum SECRET

	assert_eq "$(services_ram)" 176
	make_services_data
	for lru in classic mglru; do
		services_trial stock $lru
		stock=${trial[victim_read_kib]} sum=0
		for SECRET in 1 2 3; do
			services_trial auto $lru
			echo "$lru, run $SECRET: the database read ${trial[victim_read_kib]} KiB, and $stock under stock"
			sum=$((sum + trial[victim_read_kib]))
		done
		assert_le $((5 * sum / 3)) "$stock" "$lru"
	done
}
