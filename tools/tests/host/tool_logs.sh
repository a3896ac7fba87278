# SPDX-License-Identifier: BSD-3-Clause
# What biosnoop, iosnoop and fio print, and the log that amp convert writes for fio.

# shellcheck source=../support/sim.sh
. "$REPO/tools/tests/support/sim.sh"

test_biosnoop() {
	local file=$samples/disks.biosnoop all='0:100 0:101 0:200w 1:100 0:101'

	assert_eq "$(shape "$file")" 'biosnoop 5 4'
	assert_eq "$(accesses "$file")" "$all"
	assert_eq "$(accesses --reads-only "$file")" '0:100 0:101 1:100 0:101'
	assert_eq "$(last_time "$file")" 2000000000
	assert_eq "$(sed '1s/LAT/QUE(ms) &/; 1!s/$/ 0.50/' "$file" | accesses -)" "$all" 'with -Q'
	warns 'skipped 1 request' 'biosnoop 5 4' <(sed 's/ R / RA /; s/ W 184[0-9]*/ FF -1/' "$file")
	assert_eq "$(tail -n +2 "$file" | accesses -format biosnoop -)" "$all"
	refuses "line 6: the sector 'R'" <(sed '$s/ *0.29$//' "$file")
}

test_iosnoop() {
	local file=$samples/disks.iosnoop all='0:100 0:101 0:200w 1:100 0:101'

	assert_eq "$(shape "$file")" 'iosnoop 5 4'
	assert_eq "$(accesses "$file")" "$all"
	assert_eq "$(cat "$file" "$file" | accesses -)" "$all $all"
	assert_eq "$(grep 254, "$file" | accesses -format iosnoop -)" "$all"
	sed '2s/^/STARTs ENDs /; 3,5s/^/7.5 7.6 /; 6s/^/9.5 9.6 /' "$file" >timed
	assert_eq "$(accesses timed)" "$all"
	assert_eq "$(last_time timed)" 2000000000
}

test_iolog() {
	local file=$samples/files.iolog all='0:1 0:2 1:1w 0:2'

	assert_eq "$(shape "$file")" 'fio 4 3'
	assert_eq "$(accesses "$file")" "$all"
	assert_eq "$(last_time "$file")" 500000
	sed '1s/3/2/; 1!s/^[0-9]* //' "$file" >second
	assert_eq "$(cat second second | accesses -)" "$all $all"
	printf '/data/a %s\n' 'wait 500 0' 'sync 0 0' 'trim 0 65536' >>second
	warns 'skipped 3 requests' 'fio 4 3' second
	refuses "does not start with 'fio version" -format fio <(tail -n +2 "$file")
	refuses "line 6: the offset 'read'" <(sed '6s/ 8192$//' "$file")
}

test_fios_logs_need_offsets() {
	local file=$samples/latencies.fio-log

	assert_eq "$(accesses "$file")" '0:1 0:2 0:10w 0:2'
	assert_eq "$(last_time "$file")" 3000000
	warns 'skipped 1 request' 'fio-log 4 3' <(cat "$file" && echo '4, 900, 2, 4096, 0, 0x4004')
	cut -d, -f-5 "$file" >older
	refuses 'it may be fio-log' older
	assert_eq "$(shape -format fio-log older)" 'fio-log 4 3'
	refuses 'log_offset=1' -format fio-log <(cut -d, -f-4,6 "$file")
	refuses 'without log_avg_msec' <(echo '500, 53009, 0, 0, 0, 0')
}

test_what_fio_itself_writes() {
	fio --name=job --filename=data --size=256k --rw=randrw --write_iolog=iolog \
		--write_lat_log=job --log_offset=1 >/dev/null
	assert_eq "$(shape iolog)" 'fio 64 64'
	assert_eq "$(accesses job_clat.1.log)" "$(accesses iolog)"
}

# requests ARGUMENT...
requests() {
	amp convert --to fio "$@" 2>said | awk 'NF == 5 { print $3, $4, $5 }' | paste -sd,
}

test_convert_gives_each_page_a_place() {
	assert_eq "$(requests "$samples/disk.vscsi")" 'read 0 8192,write 8192 4096,read 4096 4096'
	assert_eq "$(requests <(printf '%s\n' 1000000 5))" 'read 4096000000 4096,read 20480 4096'
	assert_match 'amp-replay of 4096004096 bytes' "$(<said)"
	assert_eq "$(requests <(printf '%s\n' 18446744073709551615 0))" 'read 135168 4096,read 0 4096'
	assert_eq "$(requests "$samples/files.iolog")" 'read 4096 8192,write 143360 4096,read 8192 4096'
	assert_eq "$(requests <(printf '%s\n' page,pages 0,16385))" 'read 0 67108864,read 67108864 4096'
}

test_fio_replays_a_converted_trace() {
	local trace=$REPO/Documentation/example/glimpse.dat log

	amp convert --to fio "$trace" iolog 2>said
	truncate -s "$(grep -oP '\d+(?= bytes)' said)" amp-replay
	fio --name=replay --read_iolog=iolog --replay_no_stall=1 \
		--write_lat_log=replay --log_offset=1 >/dev/null
	for log in iolog replay_clat.1.log; do
		assert_eq "$(amp sim -lru -opt -sizes 9,500 --csv $log)" \
			"$(amp sim -lru -opt -sizes 9,500 --csv "$trace")" $log
	done
}
