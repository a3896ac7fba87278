# SPDX-License-Identifier: BSD-3-Clause
# Runs workloads and measures what they read. A guest test, given
# a second disk by "# vm: --disk ext4 --disk ext4", goes like this:
#
#   SCALE=8
#   . "$REPO/scripts/lib/trial.sh"
#   use_disk /dev/vdb ext4
#   prepare_workload cat
#   run_trial cat auto mglru
#   assert_le "${trial[read_kib]}" $((trial[floor_kib] * 115 / 100))

# shellcheck source=workloads.sh
. "$REPO/scripts/lib/workloads.sh"

DATA=/data
# Where a workload keeps its own counts.
: "${TRIAL_NOTES:=/run}"
CGROUPS=/sys/fs/cgroup CGROUP_V1=false
[[ ! -d $CGROUPS/memory ]] || CGROUPS+=/memory CGROUP_V1=true
: "${TRIAL_PARENT:=$CGROUPS/trials}"
TRIAL_CGROUP=$TRIAL_PARENT/work
TRACE_BUFFER_MIB=64
PAGE_KIB=$(($(getconf PAGESIZE) / 1024))
# Whose limit binds: the workload's own cgroup's, its parent's, the machine's (global), or none.
: "${PRESSURE:=cgroup}"
# Chooses the pages that AMP samples. The Nth of several runs has the secret N.
: "${SECRET:=1}"
SECRET_FILE=/sys/module/amp/parameters/secret
# The disk's read_ahead_kb, unless the workload sets it; empty for the kernel's own.
: "${READAHEAD:=}"
# Whether fresh_stats runs beside a trial, without which classic LRU is noisy.
: "${FRESH_STATS:=true}"
# The seconds after which a trial is given up, and recorded as unfinished; empty for never.
: "${PATIENCE:=}"
declare -gA trial=() preloaded=()

# use_disk DEVICE ext4|xfs|overlay: the disk of the trials; an overlay lies on ext4. Another
# file system brings a function mount_NAME and, if umount is not enough, unmount_NAME.
use_disk() {
	DISK=$1 FILE_SYSTEM=$2
	mkdir -p "$DATA" /run/layers /run/ballast
	unmount_data
	mount_data
}

# use_folder FOLDER DEVICE: instead, a folder on a disk that stays mounted.
use_folder() {
	DATA=$1 DISK=$2 FILE_SYSTEM=folder
}

# A kernel thread may still hold the mappings of a process that has ended.
unmount_soon() {
	for _ in {1..50}; do
		! /run/vm/busybox umount "$1" 2>/dev/null || return 0
		sleep 0.1
	done
	/run/vm/busybox umount "$1"
}

unmount_data() {
	local device place rest places=()

	! declare -F "unmount_$FILE_SYSTEM" >/dev/null || "unmount_$FILE_SYSTEM"
	while read -r device place rest; do
		[[ $device != "$DISK" && $place != "$DATA" && $place != /run/ballast ]] ||
			places=("$place" "${places[@]}")
	done </proc/mounts
	for place in "${places[@]}"; do unmount_soon "$place"; done
}

mount_data() {
	local ext4=(-t ext4 -o 'noatime,noinit_itable,no_prefetch_block_bitmaps') layers=/run/layers

	case $FILE_SYSTEM in
	ext4) /run/vm/busybox mount "${ext4[@]}" "$DISK" "$DATA" ;;
	xfs) /run/vm/busybox mount -t xfs -o noatime "$DISK" "$DATA" ;;
	overlay)
		/run/vm/busybox mount "${ext4[@]}" "$DISK" $layers
		mkdir -p $layers/{lower,upper,work}
		/run/vm/busybox mount -t overlay data "$DATA" \
			-o noatime,lowerdir=$layers/lower,upperdir=$layers/upper,workdir=$layers/work
		;;
	*) "mount_$FILE_SYSTEM" ;;
	esac
}

# prepare_workload NAME: makes its data, unless the disk has it.
prepare_workload() {
	describe "$1"
	# shellcheck disable=SC2086 # A list of words.
	(cd "$DATA" && make_data ${this[data]})
}

# Pages that are cached before the trial stay charged to the root cgroup.
preload_programs() {
	local program path libraries

	for program in ${this[programs]}; do
		[[ ! -v preloaded[$program] ]] || continue
		preloaded[$program]=yes
		path=$(type -P "$program") || { echo "$program is missing" >&2; return 1; }
		mapfile -t libraries < <(LD_TRACE_LOADED_OBJECTS=1 "$path" | grep -o '/[^ ]*')
		cat "$path" "${libraries[@]}" >/dev/null
	done
	if [[ -v this[preload] && ! -v preloaded[${this[preload]}] ]]; then
		preloaded[${this[preload]}]=yes
		(cd "$DATA" && "${this[preload]}") >/dev/null
	fi
}

# set_lru classic|mglru
set_lru() {
	[[ $1 != classic || -e /sys/kernel/mm/lru_gen ]] || return 0
	case $1 in
	classic) echo n ;;
	mglru) echo y ;;
	*) echo "no LRU is called '$1'" >&2; return 1 ;;
	esac >/sys/kernel/mm/lru_gen/enabled
}

# set_readahead KIB, or nothing to undo what an earlier trial set.
set_readahead() {
	local setting default=$TRIAL_NOTES/read_ahead_kb.${DISK##*/}

	setting=$(readahead_setting "$DISK")
	[[ -z $1 || -e $default ]] || echo "$(<"$setting")" >"$default"
	[[ ! -e $default ]] || echo "${1:-$(<"$default")}" >"$setting"
}

# set_mode stock|auto|observe|POLICY_FILE
set_mode() {
	[[ ! -e /proc/amp_partitions ]] || echo "$SECRET" >"$SECRET_FILE"
	case $1 in
	stock) [[ ! -e /proc/amp_partitions ]] || echo off >/proc/amp_partitions ;;
	auto) echo auto >/proc/amp_partitions ;;
	observe) printf '%s\n' 'amp-policy 1' observe auto >/proc/amp_partitions ;;
	*) cat "$1" >/proc/amp_partitions ;;
	esac
}

# counter FILE NAME: sets $count from a file of "NAME VALUE" lines.
counter() {
	[[ $'\n'$(<"$1") =~ $'\n'$2\ +([0-9]+) ]]
	count=${BASH_REMATCH[1]}
}

# Under a cgroup's limit the programs lie outside it. Under the machine's they must stay as well.
protect_programs() {
	local cgroup=$CGROUPS/programs

	[[ $(</proc/self/cgroup) != */programs ]] || return 0
	mkdir -p "$cgroup"
	echo max >"$cgroup/memory.min"
	echo "$BASHPID" >"$cgroup/cgroup.procs"
	sync
	echo 3 >/proc/sys/vm/drop_caches
	preloaded=()
}

# Takes away all free memory, that on per-CPU lists too, but Linux's reserve and the limit.
add_ballast() {
	local room

	room=$(awk -v kib="$PAGE_KIB" '$2 == "free" { pages += $3 } $1 == "count:" { pages += $2 }
		$1 == "high" { pages -= $2 } END { print pages * kib }' /proc/zoneinfo)
	/run/vm/busybox mount -t tmpfs -o size=100%,noswap ballast /run/ballast
	fallocate -l $((room - this[limit_kib]))K /run/ballast/file
}

# set_limit CGROUP KIB
set_limit() {
	if $CGROUP_V1; then echo "$2K" >"$1/memory.limit_in_bytes"; else echo "$2K" >"$1/memory.max"; fi
}

make_cgroups() {
	local pressure=${this[pressure]-$PRESSURE}

	[[ ! -d $TRIAL_PARENT ]] || find "$TRIAL_PARENT" -depth -type d -exec rmdir {} +
	mkdir "$TRIAL_PARENT" "$TRIAL_CGROUP"
	if ! $CGROUP_V1; then
		echo +memory >"$TRIAL_PARENT/cgroup.subtree_control"
		[[ ${this[swap]} == yes || ! -e $TRIAL_PARENT/memory.swap.max ]] ||
			echo 0 >"$TRIAL_PARENT/memory.swap.max"
	fi
	[[ $pressure != cgroup ]] || set_limit "$TRIAL_CGROUP" "${this[limit_kib]}"
	# Always, so that a workload which makes a second cgroup gains no memory by it.
	[[ $pressure =~ global|none ]] || set_limit "$TRIAL_PARENT" "${this[limit_kib]}"
	[[ $pressure != global ]] || add_ballast
}

enter_workload() {
	describe "$1"
	echo "$BASHPID" >"$TRIAL_CGROUP/cgroup.procs"
	cd "$DATA" || return
	"${this[run]}" </dev/null >/dev/null
}

# What AMP says that it has saved, or would.
note_savings() {
	local key value

	[[ -e /proc/amp_partitions ]] || return 0
	while read -r key value; do
		case $key in
		saved_pages:) trial[saved_read_kib]=$((value * PAGE_KIB)) ;;
		saved_requests:) trial[saved_requests]=$value ;;
		saved_writes:) trial[saved_written_kib]=$((value * PAGE_KIB)) ;;
		fault:) break ;;
		esac
	done <<<"$(</proc/amp_partitions)"
}

# Sets $ran to the nanoseconds for which all tasks have run, or to nothing if Linux does not say.
read_cpu_time() {
	local fields

	ran=''
	[[ -e /proc/schedstat ]] || return 0
	while read -ra fields; do
		[[ ${fields[0]} != cpu* ]] || ran=$((ran + fields[7]))
	done <<<"$(</proc/schedstat)"
}

# patiently COMMAND...: in a subshell. Sets $unfinished if $PATIENCE ran out first.
patiently() {
	local work timer first

	unfinished=false
	[[ -n $PATIENCE ]] || { ("$@"); return; }
	"$@" &
	work=$!
	sleep "$PATIENCE" &
	timer=$!
	wait -n -p first "$work" "$timer"
	if [[ $first == "$work" ]]; then
		kill "$timer"
	else
		unfinished=true
		echo 1 >"$TRIAL_PARENT/cgroup.kill"
		while grep -qx 'populated 1' "$TRIAL_PARENT/cgroup.events"; do sleep 0.1; done
	fi
}

# measure COMMAND...: fills trial[].
measure() {
	local before after start count swapped refresher ran ran_before unfinished names=(file shmem)

	if $FRESH_STATS; then
		fresh_stats "$CGROUPS/memory.stat" &
		refresher=$!
	fi
	counter /proc/vmstat pswpin
	swapped=$count
	read -ra before <"/sys/class/block/${DISK##*/}/stat"
	read_cpu_time
	ran_before=$ran start=${EPOCHREALTIME/./}
	patiently "$@"
	trial=([elapsed_ms]=$(((${EPOCHREALTIME/./} - start) / 1000)) [limit_kib]=${this[limit_kib]})
	read_cpu_time
	[[ -z $ran ]] || trial[cpu_us]=$(((ran - ran_before) / 1000))
	if $FRESH_STATS; then
		kill "$refresher"
		wait "$refresher" || true
	fi
	read -ra after <"/sys/class/block/${DISK##*/}/stat"
	trial[requests]=$((after[0] - before[0]))
	trial[read_kib]=$(((after[2] - before[2]) / 2))
	trial[write_requests]=$((after[4] - before[4]))
	trial[written_kib]=$(((after[6] - before[6]) / 2))
	note_savings
	counter /proc/vmstat pswpin
	trial[swapped_in_kib]=$(((count - swapped) * PAGE_KIB))

	# Nothing refills what the programs' exit has freed, so this is the cache that they had.
	! $CGROUP_V1 || names=(total_cache total_shmem)
	counter "$TRIAL_PARENT/memory.stat" "${names[0]}"
	trial[cache_kib]=$((count / 1024))
	counter "$TRIAL_PARENT/memory.stat" "${names[1]}"
	trial[cache_kib]=$((trial[cache_kib] - count / 1024))
	[[ ! -v this[floor] ]] || trial[floor_kib]=$(cd "$DATA" && "${this[floor]}" "${trial[cache_kib]}")
	if $unfinished; then
		trial[unfinished_percent]=100
	elif [[ -v this[inspect] ]]; then
		"${this[inspect]}"
	fi
}

start_cold() {
	describe "$1"
	set_mode stock
	[[ ${this[pressure]-$PRESSURE} != global ]] || protect_programs
	preload_programs
	[[ ! -v this[reset] ]] || (cd "$DATA" && "${this[reset]}")
	if [[ $FILE_SYSTEM == folder ]]; then amp evict "$DATA" >/dev/null; else unmount_data; fi
	set_lru "$2"
	set_readahead "${this[readahead]-$READAHEAD}"
	[[ $FILE_SYSTEM == folder ]] || mount_data
	# At the first open, ext4 notes where it is mounted, and would write that 5 s into the trial.
	: >>"$DATA/.opened"
	sync
	[[ ! -v this[settle] ]] || (cd "$DATA" && "${this[settle]}") >/dev/null
	make_cgroups
}

# run_trial NAME stock|auto|observe|POLICY_FILE classic|mglru
# Sets trial[read_kib], [requests], [written_kib], [cache_kib], [elapsed_ms] and, where known,
# [floor_kib].
# The cache, $TRIAL_CGROUP and AMP stay as the run left them.
run_trial() {
	start_cold "$1" "$3"
	[[ ! -v this[prime] ]] || (cd "$DATA" && TRIAL_MODE=$2 "${this[prime]}") >/dev/null
	# A workload that sets the mode early does not want a reset now.
	[[ $2 != stock && $(head -n 1 /proc/amp_partitions) != 'mode: off' ]] || set_mode "$2"
	measure enter_workload "$1"
}

# trace_trial NAME TRACE classic|mglru: a stock trial that leaves TRACE.dat and its companions.
trace_trial() {
	start_cold "$1" "$3"
	# shellcheck disable=SC2016 # For the inner shell.
	SCALE=$SCALE measure amp trace "$TRACE_BUFFER_MIB" "$2" -- bash -eu -o pipefail -c \
		'. "$REPO/scripts/lib/trial.sh"; enter_workload "$0"' "$1" </dev/null
}
