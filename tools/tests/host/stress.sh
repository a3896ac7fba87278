# SPDX-License-Identifier: BSD-3-Clause
# The stress run's sums, and proof that its workloads notice wrong data.

# shellcheck source=../support/stress.sh
. "$REPO/tools/tests/support/stress.sh"

test_a_run_has_one_goal() {
	assert_match 'not both' "$(assert_status 2 "$REPO/scripts/stress" --seconds 40 --gib 1 2>&1)"
	assert_match 'at least 1' "$(assert_status 2 "$REPO/scripts/stress" --gib 0 2>&1)"
}

# survey LINE...: gives the host a survey of a status with these lines.
survey() {
	local words

	printf '%s\n' "$@" |
		awk -v totals=totals -v contexts=contexts -f "$REPO/tools/tests/stress/survey.awk" >report
	while read -ra words; do
		count_work "${words[@]}"
	done <report
}

test_work_is_summed_across_resets_and_boots() {
	local ours='partition 1 pages=7 comm=stress_tenant'

	# shellcheck source=../stress/summary.sh
	. "$REPO/tools/tests/stress/summary.sh"
	echo 0 0 0 >totals
	survey 'fault: none' "$ours demoted=256" 'partition 2 pages=5 comm=cat demoted=9999'
	survey 'fault: none' "$ours demoted=512" 'evicted_pages: 30'
	survey 'fault: none' 'observe: yes' "$ours demoted=9999"
	survey 'fault: none' "$ours demoted=256" 'evicted_pages: 4'
	this_boot=()
	echo 0 0 0 >totals
	survey 'fault: none' "$ours demoted=1024"
	print_summary >summary
	assert_eq "$(summed demoted_mib)" 7
	assert_eq "$(summed evicted_pages)" 34
	assert_eq "$(summed peak_partition_pages)" 12
}

# overwrite FILE OFFSET
overwrite() {
	printf 'XY' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

test_every_reader_notices_a_wrong_byte() {
	local seed ways=''

	stress_read make data 1
	overwrite data 70000
	for seed in {1..24}; do
		ways+=$(assert_fails stress_read loop "$seed" 5 data 2>&1)$'\n'
	done
	assert_match 'wrong byte at 7000[01] by read' "$ways"
	assert_match 'wrong byte at 7000[01] by sendfile' "$ways"
	assert_match 'wrong byte at 7000[01] by mapping' "$ways"
}

test_every_tenant_notices_a_wrong_byte() {
	local role offset

	# In a sector's first word, and in its last.
	for offset in 69632 70142; do
		stress_read make data 1
		overwrite data $offset
		for role in loop mapped scan hot; do
			assert_match "wrong byte at $offset " "$(assert_fails stress_tenant $role 1 0 data 99 2>&1)"
		done
	done
}

test_a_tenant_makes_its_passes_and_reports_them() {
	stress_read make data 2
	STRESS_REPORT=1 stress_tenant loop 1 0 data 3 >report
	assert_eq "$(awk '$2 == "checked_bytes" { sum += $3 } END { print sum }' report)" $((6 << 20))
}

test_a_lost_sync_is_noticed() {
	local step

	step=$(stress_sync write 1 0.5 data label | awk 'END { print $3 }')
	stress_sync check data "$step"
	assert_match 'was synced, but' "$(assert_fails stress_sync check data $((step + 1)) 2>&1)"
	overwrite data 100
	assert_match 'wrong byte' "$(assert_fails stress_sync check data "$step" 2>&1)"
}
