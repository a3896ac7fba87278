# SPDX-License-Identifier: BSD-3-Clause
# From a trace to fewer disk reads, with each command typed as the manual gives it.

readonly PROC=/proc/amp_partitions GROUP=/sys/fs/cgroup/workflow

# verdict FUNCTION BPS: the ID and pattern of the busiest context with that in its stack.
verdict() {
	awk -v name="$1" '$1 == "context" && index($0, name) { print $2, $3; exit }' "$2"
}

resident() {
	local counts

	counts=$(patterns resident "$1")
	echo "${counts%% *}"
}

# read_mib COMMAND...: runs it in a new cgroup of 17 MiB, and prints what it read from disk.
read_mib() {
	local before

	mkdir $GROUP
	echo 17M >$GROUP/memory.max
	before=$(kib_read vda)
	(echo $BASHPID >$GROUP/cgroup.procs && exec "$@")
	rmdir $GROUP
	echo $((($(kib_read vda) - before) / 1024))
}

# For the tracer that was just started in the background; it must not outlive a failed test.
await_tracer() {
	local tries

	trap 'kill $! 2>/dev/null || true' EXIT
	for ((tries = 0; tries < 600; tries++)); do
		[[ $(</proc/tracectl) != *'state: tracing'* ]] || return 0
		sleep 0.1
	done
	fail "the tracer did not start: $(</proc/tracectl)"
}

test_the_bare_commands_list_what_there_is() {
	assert_match '^  genbps ' "$(amp)"
	assert_match '^ *-ampc ' "$(amp sim)"
}

test_a_traced_loop_reads_less_under_its_policy() {
	local stock with_policy context

	patterns fill 24576 data
	mkfifo keyboard
	exec 3<>keyboard
	amptrace 16 trace1 <keyboard &
	await_tracer
	for _ in 1 2 3; do patterns loop 1 data; done
	assert_match '^events_dropped: 0$' "$(cat /proc/tracectl)"
	echo -n x >&3
	wait $!
	assert_match "$PWD/data\$" "$(<trace1.files)"
	assert_match 'loop' "$(<trace1.bt)"

	amp genbps trace1.dat >trace1.bps
	context=$(verdict 'patterns: ' trace1.bps)
	assert_match "^context ${context% *} loop .* accesses=18432 pages=6144 .* recency=0.000" "$(<trace1.bps)"
	amp -o trace1.policy trace1.dat trace1.bps
	amp policy -o again.policy trace1.dat trace1.bps
	cmp trace1.policy again.policy
	assert_match '^ *1024 ' "$(amp sim -size 16 1024 -ampc -arc trace1.dat trace1.bps)"

	amp evict data
	stock=$(read_mib patterns loop 6 data)
	amp evict data
	cat trace1.policy >$PROC
	with_policy=$(read_mib patterns loop 6 data)
	echo "stock read $stock MiB, and the policy $with_policy"
	assert_le $((with_policy * 19 / 10)) "$stock"
	cat $PROC >status
	assert_eq "$(head -n 1 status)" 'mode: policy'
	assert_match "^partition ${context% *} pages=[0-9]{4} pattern=loop source=policy matched=yes" "$(<status)"
	assert_match '^partition default pages=[1-9]' "$(<status)"
	assert_match " loop +policy .* patterns: .*loop" "$(amp status --trace trace1)"

	# A new policy frees what the loop held; auto and off free nothing.
	cat trace1.policy >$PROC
	assert_le "$(resident data)" 64
	patterns loop 1 data
	echo auto >$PROC
	assert_eq "$(head -n 1 $PROC)" 'mode: auto'
	assert_fails grep "${context% *}" $PROC
	echo off >$PROC
	assert_eq "$(head -n 1 $PROC)" 'mode: off'
	assert_eq "$(resident data)" 6144
}

test_without_input_a_signal_ends_the_trace() {
	patterns fill 2048 data
	amp trace 16 trace1 </dev/null &
	await_tracer
	patterns shuffled 4 data
	kill -TERM $!
	wait $!
	amp genbps trace1.dat >trace1.bps
	assert_match ' loop$' "$(verdict shuffled trace1.bps)"
}

test_sqlites_scan_and_lookups_get_different_patterns() {
	local scan lookups

	sqlite3 db 'pragma journal_mode = off' \
		'create table hot (k integer primary key, v)' 'create table big (k integer primary key, v)' \
		'insert into hot select value, printf("%950d", value) from generate_series(1, 2000)' \
		'insert into big select value, printf("%950d", value) from generate_series(1, 5000)'
	{
		echo 'pragma cache_size = 170;'
		for _ in 1 2 3 4; do
			echo 'select sum((select length(v) from hot where k = 1 + abs(random() + 0 * value) % 2000))
				from generate_series(1, 600);'
			echo 'select sum(length(v)) from big;'
		done
	} >queries
	amp trace 16 trace1 -- sqlite3 db '.read queries'
	amp genbps trace1.dat >trace1.bps
	scan=$(verdict sqlite3_step trace1.bps) lookups=$(verdict Moveto trace1.bps)
	assert_eq "${scan#* } ${lookups#* }" 'loop default'
	assert_match ' default$' "$(verdict '[code]' trace1.bps)"
	amp -o trace1.policy trace1.dat trace1.bps
	assert_match "^context $scan\$" "$(<trace1.policy)"
	assert_match "^# context $lookups\$" "$(<trace1.policy)"
}

test_a_live_policy_keeps_its_scope() {
	local root=/sys/fs/cgroup odd='b\x2d "c#é' mode before

	mkdir "$root/$odd" "$root/d #e"
	for mode in auto $'context 1 loop\nend' $'observe\nauto'; do
		printf '%s\n' 'only-cgroup /' "skip-cgroup /$odd" "$mode" |
			amp load --skip-cgroup '/d #e' -
		before=$(grep -e -cgroup /proc/amp_partitions)
		assert_eq "$(wc -l <<<"$before")" 3
		amp policy --live -o learned
		amp load off
		amp load learned
		assert_eq "$(grep -e -cgroup /proc/amp_partitions)" "$before" "$mode"
	done
	amp load off
	rmdir "$root/$odd" "$root/d #e"
}
