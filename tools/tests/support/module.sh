# SPDX-License-Identifier: BSD-3-Clause
# What the guest tests of the module share.

is_loaded() {
	[[ -e /sys/module/amp/initstate ]]
}

# A task that the module has asked to load unwind tables holds it for a moment.
unload() {
	local deadline=$((SECONDS + 60))

	while is_loaded && ! rmmod amp 2>/dev/null; do
		((SECONDS < deadline)) || fail "the module stays in use"
	done
}

# Prints the functions that are hooked through ftrace, kprobes included.
hooked_functions() {
	mountpoint -q /sys/kernel/tracing || mount -t tracefs tracefs /sys/kernel/tracing
	awk '/^[a-z_]/ { print $1 }' /sys/kernel/tracing/enabled_functions
}

# churn DEVICE FOLDER CGROUP: until ./stop exists, mounts a disk that has "data" and "sums",
# loops over it in CGROUP by read and by mapping, copies it, checks every byte, and unmounts it.
churn() {
	echo "$BASHPID" >"$3/cgroup.procs"
	until [[ -e stop ]]; do
		mount "$1" "$2"
		(
			cd "$2" || exit
			patterns loop 3 data
			patterns mapped 2 data
			dd if=data of=copy bs=100000 status=none
			md5sum --quiet -c sums
			rm copy
		)
		umount "$2" || fail "$2 cannot be unmounted"
		echo >>unmounts
	done
}

# start_churn DEVICE MIB: in the background, with memory for two thirds of the data.
start_churn() {
	local folder=$PWD/${1##*/} cgroup=/sys/fs/cgroup/churn-${1##*/}

	mkdir -p "$folder" "$cgroup/reader"
	echo +memory >"$cgroup/cgroup.subtree_control"
	echo "$(($2 * 2 / 3))M" >"$cgroup/memory.high"
	umount -q "$1" || true
	mount "$1" "$folder"
	head -c "$2M" /dev/urandom >"$folder/data"
	md5sum <"$folder/data" | sed 's/-$/data/; p; s/data$/copy/' >"$folder/sums"
	umount "$folder"
	churn "$1" "$folder" "$cgroup/reader" &
	churners+=($!)
}

stop_churn() {
	local job

	touch stop
	for job in "${churners[@]}"; do wait "$job" || fail 'a reader failed, or read a wrong byte'; done
}

# reload_round SECONDS: one life of the module. Adds what it demoted to $demoted.
reload_round() {
	amp load auto >/dev/null
	amp trace -q --all --duration "$1" 1 t </dev/null 2>/dev/null
	assert_match '^fault: none$' "$(</proc/amp_partitions)"
	demoted=$((${demoted-0} + $(awk -F ' demoted=' '{ sum += $2 } END { print sum }' /proc/amp_partitions)))
	unload
}
