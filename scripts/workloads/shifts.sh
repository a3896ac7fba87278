# SPDX-License-Identifier: BSD-3-Clause
# Work whose pattern changes, or that has two patterns at one call site.

make_other96() { patterns fill $((96 * MIB)) other96; }
make_file24() { patterns fill $((24 * MIB)) file24; }

workload moving-loop group=shifts image=shifts data=files160 limit=40 \
	about='A loop over 30 that moves on by 10 after every third pass'
run_moving_loop() {
	local first files=(files160/*) passes=()

	for ((first = 0; first + 30 <= ${#files[@]}; first += 10)); do
		for _ in 1 2 3; do passes+=("${files[@]:first:30}"); done
	done
	patterns loop 1 "${passes[@]}"
}
floor_moving_loop() { echo $((160 * MIB)); }

workload taking-turns group=shifts image=shifts data='file96 other96 file24' limit=68 \
	about='Loops of 4 passes over two files of 96 take 3 turns, with a loop over 24 between'
run_taking_turns() {
	local file

	for file in file96 file24 other96 file24 file96; do patterns loop 4 $file; done
}

workload deploy group=shifts image=shifts data=files40 limit=68 programs='patterns dd' \
	about='40 are hot; dd reads 40 others once; those are then used'
run_deploy() {
	patterns loop 4 files40/1
	dd if=files40/2 of=/dev/null bs=128K status=none
	patterns loop 4 files40/2
}
floor_deploy() { echo $((80 * MIB)); }

workload one-site group=shifts image=shifts data='files160 file16' limit=64 \
	about='One call site makes 8 passes over 96, and reads a hot 16 after each 32 of them'
run_one_site() { patterns loop 8 files160/{000..031} file16 files160/{032..063} file16 files160/{064..095} file16; }
floor_one_site() { echo $((16 * MIB + $(loop_floor $((96 * MIB)) 8 $(($1 - 16 * MIB))))); }

workload sent-twice group=shifts image=shifts data=files320 limit=64 \
	about='One call site reads 256, each MiB twice running, and a hot 32 at half that pace'
run_sent_twice() {
	local place files=(files320/*) hot=(files320/{256..287}) order=()

	for ((place = 0; place < 256; place++)); do
		order+=("${files[place]}" "${files[place]}")
		((place % 2)) || order+=("${hot[place / 2 % 32]}")
	done
	patterns loop 1 "${hot[@]}" "${hot[@]}" "${order[@]}"
}
floor_sent_twice() { echo $((288 * MIB)); }
