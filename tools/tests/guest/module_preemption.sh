# SPDX-License-Identifier: BSD-3-Clause
# On 7.3 a tracepoint can be preempted, and a reload must not free what it is using.
# PREEMPTED_SECONDS makes the test longer. Poison makes a use after the free crash.
# vm: --kernel stock --linux 7.3 --cpus 2 --append slub_debug=P

test_a_preempted_reader_survives_reloads() {
	local reloads

	patterns fill 64 file
	reloads=$(preempted_reader "${PREEMPTED_SECONDS:-10}" file)
	echo "$reloads reloads"
	assert_le 2 "$reloads" 'reloads with the reader held in the module'
	assert_match '^fault: none$' "$(</proc/amp_partitions)"
}
