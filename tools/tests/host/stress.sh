# SPDX-License-Identifier: BSD-3-Clause
# A short stress run, and proof that its workloads notice wrong data.

test_a_short_stress_run_passes() {
	"$REPO/scripts/stress" --seconds 40 --seed 1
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

test_a_lost_sync_is_noticed() {
	local step

	step=$(stress_sync write 1 0.5 data label | awk 'END { print $3 }')
	stress_sync check data "$step"
	assert_match 'was synced, but' "$(assert_fails stress_sync check data $((step + 1)) 2>&1)"
	overwrite data 100
	assert_match 'wrong byte' "$(assert_fails stress_sync check data "$step" 2>&1)"
}
