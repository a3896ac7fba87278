# SPDX-License-Identifier: BSD-3-Clause
# The workloads that give AMP steady patterns to learn, in cgroups that contend for memory.
# shellcheck disable=SC2034,SC2154 # Variables are shared with ./guest.

declare -rA TENANT_DISKS=([ext4]=/dev/vdd [xfs]=/dev/vde)
readonly SPARED_MIB=80

# Both disks stay mounted. ext4 has small folios, and XFS large ones.
attach_tenant_disks() {
	local type

	for type in "${!TENANT_DISKS[@]}"; do
		mkdir -p "$WORK/tenants/$type"
		/run/vm/busybox mount -t "$type" "${TENANT_DISKS[$type]}" "$WORK/tenants/$type"
	done
}

vary_readahead() {
	local device

	for device in "${TENANT_DISKS[@]}"; do
		pick 128 512 1024
		echo "$picked" >"/sys/block/${device#/dev/}/queue/read_ahead_kb"
	done
}

# start_tenant CGROUP ROLE FILE SECONDS [PASSES]; lanes that name one file may share its pages.
start_tenant() {
	pick "${!TENANT_DISKS[@]}"
	cd "$WORK/tenants" || exit
	[[ $2 == writer ]] || echo "$picked/$3" >>"$WORK/files-in-use"
	start_job "$1" stress_tenant "$2" $RANDOM "$4" "$picked/$3" "${@:5}"
}

# start_short_jobs PARENT SECONDS: their pages outlive their cgroups.
start_short_jobs() {
	make_cgroups "$1/jobs"
	echo +memory >"$1/jobs/cgroup.subtree_control"
	JOBS_CGROUP=$1/jobs start_tenant "$CGROUPS/lobby" jobs loop3 "$2"
}

# vary_limit CGROUP LEAST_MIB, until the phase ends. Where RAM is to bind, there is none.
vary_limit() {
	while running; do
		[[ $phase == machine ]] || echo $(($2 + RANDOM % ($2 / 2)))M >"$1/$limit_file"
		rest $((3 + RANDOM % 12))
	done
}

# A protection counts only as far as each ancestor below the limit has one too.
protect() {
	local cgroup

	pick memory.min memory.low
	for cgroup; do
		echo 4M >"$cgroup/$picked"
	done
}

share_a_limit() {
	local top=$CGROUPS/shared seconds=$((phase_end - SECONDS))
	local -A started=()

	make_cgroups "$top"{,/loop,/hot,/nest,/nest/mapped,/nest/passing}
	echo +memory >"$top/cgroup.subtree_control"
	# Without the controller, the two below are charged to it.
	((RANDOM % 4 == 0)) || echo +memory >"$top/nest/cgroup.subtree_control"
	[[ $phase == machine ]] || ((RANDOM % 2)) || echo 16M >"$top/nest/$limit_file"
	pick hot hot loop nest
	protect "$CGROUPS" "$top" "$top/$picked"

	start_tenant "$top/loop" loop loop1 $seconds
	start_tenant "$top/hot" hot hot $seconds
	pick loop1 loop2 loop2
	start_tenant "$top/nest/mapped" mapped "$picked" $seconds
	if ((RANDOM % 2)); then
		start_tenant "$top/nest/passing" scan large $seconds
	else
		start_tenant "$top/nest/passing" writer written-below $seconds
	fi
	start_short_jobs "$top" $seconds
	vary_limit "$top" 24
	finish_jobs
	remove_cgroups "$top"
}

keep_own_limit() {
	local cgroup=$CGROUPS/alone
	local -A started=()

	make_cgroups "$cgroup"
	pick 'loop large' 'loop loop4' 'mapped loop4' 'writer written-alone'
	[[ $phase != machine ]] || pick 'loop large' 'scan large'
	start_tenant "$cgroup" "${picked% *}" "${picked#* }" $((phase_end - SECONDS))
	vary_limit "$cgroup" 10
	finish_jobs
	remove_cgroups "$cgroup"
}

# start_pacer SECONDS PASSES: a loop that AMP must learn, by which resets wait for work done.
start_pacer() {
	make_cgroups "$CGROUPS"/pacer{,/loop}
	echo +memory >"$CGROUPS/pacer/cgroup.subtree_control"
	pick pacer pacer/loop
	echo 6M >"$CGROUPS/$picked/$limit_file"
	start_tenant "$CGROUPS/pacer/loop" loop pacer "$@"
}

# Sets $ballast to the process that holds the memory.
fill_memory() {
	local news

	exec {news}< <(exec stress_ballast "$SPARED_MIB")
	ballast=$!
	read -r -u "$news" || fail 'cannot fill the memory'
	exec {news}<&-
}
