# SPDX-License-Identifier: BSD-3-Clause
# The workloads that use a file system in every way, between a mount and an unmount.
# shellcheck disable=SC2034,SC2154 # Variables are shared with ./guest.

readonly FILE_SYSTEMS=(ext4 xfs overlay)
declare -rA DISKS=([ext4]=/dev/vda [xfs]=/dev/vdb [overlay]=/dev/vdc)

# attach TYPE: mounts it as $WORK/TYPE.
attach() {
	local layers=$WORK/layers

	if [[ $1 == overlay ]]; then
		/run/vm/busybox mount -t ext4 "${DISKS[$1]}" "$layers"
		/run/vm/busybox mount -t overlay overlay "$WORK/$1" \
			-o "lowerdir=$layers/lower,upperdir=$layers/upper,workdir=$layers/work"
	else
		/run/vm/busybox mount -t "$1" "${DISKS[$1]}" "$WORK/$1"
	fi
}

# amp trace opens programs for their symbols, and Linux may close a dead process's
# files a little late. Anything else that holds a file is a fault.
unmount() {
	local tries=10

	until /run/vm/busybox umount "$1" 2>/dev/null; do
		[[ -e $WORK/tracing && ! -e $WORK/failed ]] || ((--tries)) || fail "$1 stays busy"
		pause 1
	done
}

detach() {
	unmount "$WORK/$1"
	[[ $1 != overlay ]] || unmount "$WORK/layers"
}

start_fio() {
	pick psync mmap io_uring
	start_job "$1" fio --name=fio --ioengine="$picked" --rw=randwrite --bsrange=4k-64k --size=3m \
		--verify=crc32c --verify_fatal=1 --verify_state_save=0 --randseed=$RANDOM --fsync=16 \
		--loops=2 --thread --max-jobs=4 --clocksource=clock_gettime --disk_util=0 --output=/dev/null
	tally fio
}

start_stress_ng() {
	pick '--hdd 1 --hdd-bytes 4m' '--mmap 1 --mmap-file --mmap-bytes 4m' \
		'--readahead 1 --readahead-bytes 4m' '--fallocate 1 --fallocate-bytes 4m' \
		'--iomix 1 --iomix-bytes 4m' '--msync 1 --msync-bytes 4m' '--copy-file 1'
	# shellcheck disable=SC2086 # A list of words.
	start_job "$1" stress-ng $picked --verify --quiet --timeout "$2" --seed $RANDOM --temp-path .
	tally stress-ng
}

# The corpus never fits, and the limit is now the cgroup's own, now its parent's.
make_file_system_cgroups() {
	make_cgroups "$1"{,/own,/own/work,/others}
	echo +memory >"$1/cgroup.subtree_control"
	echo 64M >"$1/others/memory.high"
	echo $((10 + RANDOM % 4))M >"$1/own/$limit_file"
	((RANDOM % 2)) || echo +memory >"$1/own/cgroup.subtree_control"
}

# Sets $seconds.
choose_turn_length() {
	seconds=$((8 + RANDOM % 20))
	((seconds < phase_end - SECONDS)) || seconds=$((phase_end - SECONDS + 1))
}

# One turn of a file system's lane, from mounting to unmounting.
use_file_system() {
	local cgroup=$CGROUPS/$1 seconds
	local -A started=()

	choose_turn_length
	attach "$1"
	cd "$WORK/$1" || exit
	# With its unwind tables on disk, a program gets no name until it has read a good deal.
	((RANDOM % 3 == 0)) || cat stress_* >/dev/null
	make_file_system_cgroups "$cgroup"
	start_job "$cgroup/own/work" ./stress_read loop $RANDOM "$seconds" corpus
	start_job "$cgroup/own/work" ./stress_sync write $RANDOM "$seconds" synced "$1"
	start_job "$cgroup/own/work" ./stress_model $RANDOM "$seconds" model
	case $((RANDOM % 6)) in
	0) start_fio "$cgroup/others" ;;
	1) start_stress_ng "$cgroup/others" "$seconds" ;;
	2) start_job "$cgroup/others" ./stress_read loop $RANDOM "$seconds" corpus ;;
	*) start_job "$cgroup/own/work" ./stress_read race $RANDOM "$seconds" race ;;
	esac
	finish_jobs
	remove_cgroups "$cgroup"
	detach "$1"
	tally mounts
}

# The host kills QEMU just after a sync, so every phase has some.
only_sync() {
	local type seconds
	local -A started=()

	pick "${FILE_SYSTEMS[@]}"
	type=$picked
	choose_turn_length
	attach "$type"
	cd "$WORK/$type" || exit
	start_job "$CGROUPS/lobby" ./stress_sync write $RANDOM "$seconds" synced "$type"
	finish_jobs
	detach "$type"
	tally mounts
}
