# SPDX-License-Identifier: BSD-3-Clause
# only-cgroup and skip-cgroup hold for whatever cgroup has that path, now or later.
# vm: --disk ext4
# vm: --disk ext4 --kernel stock
# vm: --disk ext4 --kernel stock --linux 7.3

# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

load_rule() {
	printf '%s\n' 'amp-policy 1' "$1" auto >$PROC
}

# managed_kib PATH: of a file of 4 MiB that is read in that cgroup, which is then removed.
managed_kib() {
	local cgroup=$CGROUPS$1

	mkdir -p "$cgroup"
	dd if=/dev/zero of=file bs=4M count=1 oflag=direct status=none
	(echo "$BASHPID" >"$cgroup/cgroup.procs" && exec cat file >/dev/null)
	echo $(($(partition_sum pages ' comm=cat$') * PAGE_KIB))
	rm file
	rmdir "$cgroup"
}

assert_managed() {
	assert_le 3072 "$(managed_kib "$1")" "KiB managed in $1"
}

# A few pages of its libraries may be left from an earlier cat.
assert_left_alone() {
	assert_le "$(managed_kib "$1")" 256 "KiB managed in $1"
}

absent_cgroups() {
	sed -n 's/^absent-cgroup //p' $PROC | tr -d '"' | xargs
}

test_a_skipped_service_stays_skipped_when_it_restarts() {
	mkdir "$CGROUPS/skipped"
	load_rule 'skip-cgroup /skipped'
	assert_eq "$(absent_cgroups)" ''
	assert_left_alone /skipped
	assert_left_alone /skipped
	assert_match '^skip-cgroup "?/skipped' "$(<$PROC)"
	assert_eq "$(absent_cgroups)" /skipped
	assert_managed /other
}

test_the_only_service_stays_managed_when_it_restarts() {
	mkdir "$CGROUPS/only"
	load_rule 'only-cgroup /only'
	assert_managed /only
	assert_left_alone /other
	assert_managed /only
}

test_a_rule_may_name_a_cgroup_that_does_not_exist_yet() {
	load_rule 'skip-cgroup /timer'
	assert_eq "$(absent_cgroups)" /timer
	assert_left_alone /timer/job
	assert_eq "$(absent_cgroups)" ''
	assert_managed /timer2

	load_rule 'only-cgroup /later'
	assert_left_alone /other
	assert_managed /later
}

test_a_saved_policy_keeps_a_rule_whose_cgroup_is_absent() {
	amp load --skip-cgroup /absent auto
	assert_match '/absent' "$(amp status)"
	amp policy --live -o saved
	assert_match '^skip-cgroup "/absent"$' "$(<saved)"
}
