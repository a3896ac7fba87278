# SPDX-License-Identifier: BSD-3-Clause
# Access patterns over files of random bytes, most from tools/tests/programs/patterns.c.

make_file200() { patterns fill $((200 * MIB)) file200; }
make_file96() { patterns fill $((96 * MIB)) file96; }
make_file48() { patterns fill $((48 * MIB)) file48; }
make_file16() { patterns fill $((16 * MIB)) file16; }
make_files160() { mkdir files160 && patterns fill "$MIB" files160/{000..159}; }

# Where there is something to win.

workload cat group=gains goal=loop image=files data=file200 limit=140 programs=cat \
	about='cat 10 times over a file of 200'
run_cat() { for _ in {1..10}; do cat file200; done; }
floor_cat() { loop_floor $((200 * MIB)) 10 "$1"; }

workload shuffled like=cat programs=patterns about='10 shuffled passes over 200'
run_shuffled() { patterns shuffled 10 file200; }

workload mapped like=cat programs=patterns mapped=yes about='10 passes over a mapped file of 200'
run_mapped() { patterns mapped 10 file200; }

workload mapped-large group=gains image=cgroups data=file300 limit=200 mapped=yes \
	about='6 passes over a mapped file of 300'
run_mapped_large() { patterns mapped 6 file300; }
floor_mapped_large() { loop_floor $((300 * MIB)) 6 "$1"; }

workload scan-lookup group=gains goal=gain image=files data='file200 file48' limit=100 \
	about='Random reads of 48 amid 10 scans of 200'
run_scan_lookup() { patterns scan-and-look-up 10 file200 file48; }

workload log-writer group=gains goal=gain image=files data=file48 limit=64 \
	about='12 passes over 48 beside a log writer'
run_log_writer() { patterns loop-and-log 12 file48 log; }
reset_log_writer() { rm -f log; }
floor_log_writer() { echo $((48 * MIB)); }

# Where plain MRU does harm.

workload warm-start group=traps image=files data='file200 file48' limit=100 \
	programs='cat patterns' about='Another program reads 200 once, then 20 passes over 48'
run_warm_start() { cat file200 && patterns loop 20 file48; }
floor_warm_start() { echo $((248 * MIB)); }

workload new-loop like=warm-start about='3 passes over 200, then 20 over another 48'
run_new_loop() { patterns loop 3 file200 && patterns other-loop 20 file48; }
floor_new_loop() { echo $(($(loop_floor $((200 * MIB)) 3 "$1") + 48 * MIB)); }

workload new-file like=warm-start about='3 passes over 200, then 20 over 48 from the same context'
run_new_file() { patterns loop 3 file200 && patterns loop 20 file48; }
floor_new_file() { floor_new_loop "$1"; }

workload window group=traps image=files data=files160 limit=64 noisy=yes \
	about='A loop over a window of 40 that moves by 10 a pass'
run_window() { patterns window 40 10 files160/*; }
floor_window() { echo $((160 * MIB)); }

workload idle-memory group=traps image=files data=file48 limit=64 swap=yes noisy=yes \
	about='20 passes over 48 beside 40 of idle anonymous memory, with swap'
run_idle_memory() { patterns idle-memory $((40 * MIB)) 20 file48; }
floor_idle_memory() { echo $((48 * MIB)); }

workload two-readers group=traps image=files data=file200 limit=64 programs=cat noisy=yes \
	about='Two cats of 200 at once'
run_two_readers() {
	cat file200 &
	cat file200
	wait $!
}
floor_two_readers() { echo $((200 * MIB)); }

workload read-twice like=window about='160 files of 1, each read twice running'
run_read_twice() { patterns repeat-each 2 files160/*; }

workload two-loops group=traps image=files data='file96 file16' limit=64 \
	about='Loops over 96 and 16, periods 12:1'
run_two_loops() { patterns two-loops 4 file96 file16; }
floor_two_loops() { echo $(($(loop_floor $((96 * MIB)) 4 $(($1 - 16 * MIB))) + 16 * MIB)); }

workload crossing like=window noisy=no \
	about='A backup of 160 that crosses 32 of scattered hot files'
run_crossing() {
	patterns loop 3 files160/*[05]
	patterns other-loop 1 files160/*
	patterns loop 1 files160/*[05]
}

# Where recency is already right, or nothing is.

workload zipf group=patterns image=files data=file96 limit=24 fixed=1 \
	about='Zipf reads of 4 KiB in 96'
run_zipf() { patterns zipf $((120000 / SCALE)) file96; }

workload uniform group=patterns image=files data=file48 limit=32 \
	about='Uniform reads of 4 KiB in 48'
run_uniform() { patterns uniform $((60000 / SCALE)) file48; }

workload drifting group=patterns image=files data=file96 limit=32 \
	about='Uniform reads of 4 KiB in a window of 24 that drifts over 96'
run_drifting() { patterns drifting $((120000 / SCALE)) file96; }

workload back-and-forth group=patterns image=files data=file96 limit=64 \
	about='10 passes over 96, every other one backwards'
run_back_and_forth() { patterns back-and-forth 10 file96; }
floor_back_and_forth() { loop_floor $((96 * MIB)) 10 "$1"; }

# One loop, from far too little cache to enough.

for percent in 20 35 50 65 80 95 110; do
	workload "sweep-$percent" like=cat group=sweep goal= limit=$((2 * percent)) \
		about="cat 10 times over 200, in $percent% of that"
done
