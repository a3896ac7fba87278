# SPDX-License-Identifier: BSD-3-Clause
# For guest tests that follow the pages of one file into a partition. Needs trials.sh.

readonly FILE_KIB=8192

# start_counting [cached]: a file that is cached beforehand can join only by being used.
start_counting() {
	cgroup=$(mktemp -d -p "$CGROUPS")
	dd if=/dev/zero of=file bs=${FILE_KIB}K count=1 oflag=direct status=none
	set_mode stock
	(($# == 0)) || counted cat file
	set_mode auto
}

counted() {
	in_cgroup "${cgroup##*/}" "$@"
}

# The KiB in the partitions of $cgroup, which a recount confirms.
counted_kib() {
	echo recount >"$PROC" || fail "a recount disagrees: $(status_of refusal)"
	echo $(($(partition_sum pages " cgroup=$(stat -c %i "$cgroup") ") * PAGE_KIB))
}

assert_file_is_counted() {
	assert_le $((FILE_KIB * 9 / 10)) "$(counted_kib)" "$1"
}

# service_count NAME KEY
service_count() {
	sed -n "s|^service .* $2=\([0-9]*\) .*/$1\$|\1|p" "$PROC"
}

# in_cgroup NAME COMMAND...
in_cgroup() (
	mkdir -p "$CGROUPS/$1"
	echo "$BASHPID" >"$CGROUPS/$1/cgroup.procs"
	exec "${@:2}" >/dev/null
)
