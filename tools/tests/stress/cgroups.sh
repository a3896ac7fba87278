# SPDX-License-Identifier: BSD-3-Clause
# The cgroups of the stress run, and the jobs in them.
# shellcheck disable=SC2154 # Each lane declares $started.

make_cgroups() {
	mkdir "$@"
	tally cgroups_made $#
}

# remove_cgroups TOP: it and all below it go while their pages are still cached.
remove_cgroups() {
	local tree=("$1"/*/*/ "$1"/*/ "$1")

	rmdir "${tree[@]}"
	tally cgroups_removed ${#tree[@]}
}

# in_cgroup FOLDER COMMAND... &
in_cgroup() {
	echo 0 >"$1/cgroup.procs"
	exec "${@:2}"
}

# start_job CGROUP COMMAND...
start_job() {
	in_cgroup "$@" &
	started[$!]="${*:2}, in $PWD"
}

finish_jobs() {
	local job

	for job in "${!started[@]}"; do
		wait "$job" || fail "status $? from: ${started[$job]}"
	done
	cd / || exit
}
