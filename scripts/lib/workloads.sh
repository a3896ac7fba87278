# SPDX-License-Identifier: BSD-3-Clause
# The workloads of scripts/workloads/, for the benchmark and the guest tests.
# Set SCALE before sourcing this file to divide every size by it.
#
# "workload NAME KEY=VALUE..." declares one, with these keys:
#
#   group      one of WORKLOAD_GROUPS
#   about      a line for the reader, with sizes in MiB at full scale
#   image      the disk image that holds its data
#   data       the files or folders that it needs; make_PIECE makes each
#   limit      the memory of its cgroup, in MiB
#   fixed      the MiB of that limit that no scale shrinks: heap and kernel memory
#   programs   what to load beforehand (default: patterns)
#   swap       "yes" if it may swap
#   mapped     "yes" if it reads through mappings
#   noisy      "yes" if runs differ by several percent, so that it needs repeats
#   pressure   whose limit binds, whatever the run asks for; see PRESSURE in trial.sh
#   memory     the MiB of RAM that its guest needs, if that is what binds
#   readahead  the disk's read_ahead_kb, where that is its subject
#   linux      the version that it needs
#   timeout    the seconds that a trial may take, where 900 are too few
#   vm         further options of scripts/vm
#   like       another workload, whose keys and steps are its defaults
#   remedy     what people use today for the trouble of the workload that it is like
#   goal       gain: a loop or scan that AMP should speed up; loop: the same, and a pure loop
#
# Its steps are functions, which start in the data's folder. Only the first is a must:
#
#   run_NAME       the work, inside the cgroup
#   reset_NAME     undoes what an earlier run wrote
#   preload_NAME   loads what "programs" does not cover
#   settle_NAME    runs on the freshly mounted disk, outside the cgroup and the count
#   prime_NAME     fills the cgroups, before the mode is set and outside the count
#   floor_NAME     prints the fewest KiB that a run can read, given $1 KiB of cache
#   inspect_NAME   adds numbers to trial[] after a run

: "${SCALE:=1}"
# One MiB of a workload's description, in KiB.
MIB=$((1024 / SCALE))
# shellcheck disable=SC2034 # The order of scripts/bench's report.
WORKLOAD_GROUPS=(gains programs readahead readahead-4m backups cgroups neighbours shifts mixed traps patterns
	controls sweep large peers mixes)
WORKLOADS=()
declare -gA definition=()

workload() {
	local name=$1 pair

	WORKLOADS+=("$name")
	for pair in "${@:2}"; do
		definition[$name.${pair%%=*}]=${pair#*=}
	done
}

# describe NAME: fills this[] with the workload's keys, and with the function for each step.
describe() {
	local lineage=("$1") key step name

	[[ -v definition[$1.about] ]] || { echo "no workload is called '$1'" >&2; return 1; }
	declare -gA this=([name]=$1 [fixed]=0 [programs]=patterns [swap]=no [mapped]=no [noisy]=no [goal]='')
	while [[ -v definition[${lineage[0]}.like] ]]; do lineage=("${definition[${lineage[0]}.like]}" "${lineage[@]}"); done
	for name in "${lineage[@]}"; do
		# Workloads that run the same step on the same disk do the same work, and share a trace.
		if declare -F "run_${name//-/_}" >/dev/null ||
			[[ -v definition[$name.image] && ${definition[$name.image]} != "${this[image]-}" ]]; then
			this[work]=${name//-/_}
		fi
		for key in group about image data limit fixed programs swap mapped noisy goal pressure memory vm linux \
			readahead timeout; do
			[[ ! -v definition[$name.$key] ]] || this[$key]=${definition[$name.$key]}
		done
		for step in run reset preload settle prime floor inspect; do
			! declare -F "${step}_${name//-/_}" >/dev/null || this[$step]=${step}_${name//-/_}
		done
	done
	[[ ! -v definition[$1.remedy] ]] || this+=([remedy]=${definition[$1.remedy]} [like]=${definition[$1.like]})
	this[limit_kib]=$(((this[limit] - this[fixed]) * MIB + this[fixed] * 1024))
}

# make_data PIECE...: makes those that the current folder lacks.
make_data() {
	local piece

	for piece; do
		[[ -e $piece ]] || "make_$piece"
	done
}

# readahead_setting DEVICE: prints the file. A partition has that of its disk.
readahead_setting() {
	local device=/sys/class/block/${1##*/}

	[[ ! -e $device/partition ]] || device+=/..
	echo "$device/queue/read_ahead_kb"
}

# loop_floor DATA_KIB PASSES CACHE_KIB
loop_floor() {
	echo $(($1 + ($2 - 1) * ($1 > $3 ? $1 - $3 : 0)))
}

for definitions in "$REPO"/scripts/workloads/*.sh; do
	# shellcheck source=/dev/null
	. "$definitions"
done
