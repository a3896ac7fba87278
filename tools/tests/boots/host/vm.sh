# SPDX-License-Identifier: BSD-3-Clause
# What the other tests trust scripts/vm to do.

test_streams_files_and_status_come_back() {
	local status=0

	mkdir data
	echo content >data/file
	"$REPO/scripts/vm" --disk xfs,from=data --output 'out, put' -- \
		'cat; echo error >&2; cp /scratch/file /output; exit 3' <<<input >out 2>errors || status=$?
	assert_eq "$status $(<out) $(<'out, put/file')" '3 input content'
	assert_match '^error$' "$(<errors)"
}

test_a_kernel_warning_fails_the_run() {
	local status=0

	"$REPO/scripts/vm" -- 'echo "<4>WARNING: from a test" >/dev/kmsg' 2>errors || status=$?
	assert_eq "$status" 125
	assert_match 'WARNING: from a test' "$(<errors)"
}

test_a_guest_is_stopped_in_time() {
	local status=0

	"$REPO/scripts/vm" --timeout 1 -- sleep 600 2>errors || status=$?
	assert_eq "$status" 124
}

# QEMU is told of a second one, which the kernel must not count.
test_a_guest_has_one_processor() {
	assert_eq "$("$REPO/scripts/vm" -- cat /sys/devices/system/cpu/possible </dev/null)" 0
}

test_nodes_share_memory_and_processors() {
	local node

	"$REPO/scripts/vm" --nodes 2 --cpus 4 --memory 513 -- \
		'cd /sys/devices/system/node; cat node?/cpulist node?/meminfo' >out
	assert_eq "$(head -n 2 out | xargs)" '0,2 1,3'
	for node in 0 1; do
		assert_le 200000 "$(awk -v node=$node '$2 == node && $3 == "MemTotal:" { print $4 }' out)"
	done
}

# The frame number is the low 55 bits of an entry in pagemap.
test_high_memory_is_used_and_has_long_frame_numbers() {
	local frame mib

	cat >check <<-'END'
		heap=$(grep -m1 -F '[heap]' /proc/$$/maps)
		entry=$(dd if=/proc/$$/pagemap bs=8 skip=$((0x${heap%%-*} / 4096)) count=1 status=none | od -An -td8)
		echo $((entry & (1 << 55) - 1)) "$(awk '/^MemTotal/ { print int($2 / 1024) }' /proc/meminfo)"
	END
	"$REPO/scripts/vm" --memory 256 --high-memory 256 -- bash "$PWD/check" >out
	read -r frame mib <out
	assert_le $((1 << 32)) "$frame"
	assert_le 460 "$mib"
}

test_a_machine_that_cannot_be_had_is_refused() {
	assert_match 'multiple of 128' "$(assert_status 2 "$REPO/scripts/vm" --high-memory 100 2>&1)"
	assert_match 'takes 1 to' "$(assert_status 2 "$REPO/scripts/vm" --nodes 0 2>&1)"
	assert_match 'not online' "$(assert_status 125 "$REPO/scripts/vm" --high-memory 128 \
		--append memhp_default_state=offline -- true 2>&1)"
}

test_a_limit_of_cgroup_v1_binds() {
	cat >check <<-'END'
		cd /sys/fs/cgroup/memory
		mkdir small
		echo 8M >small/memory.limit_in_bytes
		echo $$ >small/cgroup.procs
		head -c 24M /dev/vda | wc -c >/dev/null
		cat small/memory.max_usage_in_bytes
	END
	assert_eq "$("$REPO/scripts/vm" --cgroup-v1 -- bash -e "$PWD/check")" $((8 << 20))
}

test_systemd_runs_the_command_and_nothing_else() {
	cat >check <<-'END'
		cat - /proc/1/comm /proc/self/cgroup
		systemctl is-system-running
		systemctl list-units --all --plain --no-legend --type service,socket,timer | cut -d' ' -f1
		systemd-detect-virt --container
		ls /sys/class/net
		echo error >&2
		sleep 600 &
		exit 3
	END
	assert_status 3 "$REPO/scripts/vm" --systemd -- bash "$PWD/check" <<<input >out 2>errors
	assert_eq "$(xargs <out)" 'input systemd 0::/system.slice/command.service running command.service none lo'
	assert_match '^error$' "$(<errors)"
}

# script(1) gives a terminal of no size.
test_a_shell_on_a_terminal_runs_under_systemd() {
	assert_status 7 script -qec "${REPO@Q}/scripts/vm --systemd --timeout 300" /dev/null < <(
		timeout 300 sh -c 'until grep -qs guest: out; do sleep 0.2; done'
		echo 'cat /proc/1/comm; exit 7'
	) >out
	assert_match 'systemd' "$(<out)"
}

test_an_image_boots_whatever_lies_beside_it() {
	cp "$("$REPO/scripts/kernel")" bzImage
	cp "$("$REPO/scripts/module")" amp.ko
	assert_eq "$("$REPO/scripts/vm" --kernel "$PWD/bzImage" -- head -n 1 /proc/amp_partitions)" 'mode: off'
}

test_several_processors_have_a_thread_each() {
	"$REPO/scripts/vm" --kernel stock --no-kvm --cpus 2 --pidfile "$PWD/pid" -- 'echo up; cat' < <(
		timeout 300 sh -c 'until grep -qs up out; do sleep 0.2; done'
		tr '\0' ' ' <"/proc/$(<pid)/cmdline" >options
	) >out
	assert_match ' -accel tcg -' "$(<options)"
}
