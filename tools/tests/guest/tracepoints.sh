# SPDX-License-Identifier: BSD-3-Clause
# Demotions, releases and back-offs can be watched as mm's other events can.
# vm: --disk ext4 --disk ext4 --kernel debug

SCALE=8 FRESH_STATS=false
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

readonly TRACING=/sys/kernel/tracing

test_a_wrong_policy_shows_each_event() {
	local events

	begin_trials warm-start
	run_trial warm-start auto mglru
	policy_of_all oneshot >policy
	mount -t tracefs tracefs $TRACING
	echo 1 >$TRACING/events/amp/enable
	run_trial warm-start policy mglru
	events=$(<$TRACING/trace)
	assert_match 'mm_amp_demote: pfn=0x[0-9a-f]+ index=[0-9]+ order=0' "$events"
	assert_match 'mm_amp_release: pfn=' "$events"
	assert_eq "$(grep -c "mm_amp_backoff: cgroup=$(stat -c %i "$TRIAL_CGROUP") " <<<"$events")" \
		"$(status_of backoffs)"
	assert_le 1 "$(status_of backoffs)"
}
