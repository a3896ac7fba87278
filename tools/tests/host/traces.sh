# SPDX-License-Identifier: BSD-3-Clause
# amp dump and amp top on stored samples, and what amp trace refuses without a kernel.

readonly SAMPLE=$REPO/tools/tests/samples/trace-v1 PROFILE=$REPO/tools/tests/samples/profile-v1.txt

copy_sample() {
	local suffix

	for suffix in dat bt files; do
		cp "$SAMPLE.$suffix" "t.$suffix"
	done
}

# refused STATUS PATTERN COMMAND...: with one line, and nothing on standard output.
refused() {
	assert_status "$1" "${@:3}" >out 2>err
	assert_match "$2" "$(<err)"
	assert_eq "$(wc -l <err) $(wc -c <out)" '1 0' "lines and output of ${*:3}"
}

test_the_first_format_still_reads() {
	amp dump --json "$SAMPLE.dat" >events
	# shellcheck disable=SC2016 # a variable of jq
	assert_json events '.dropped == 0' \
		'[.events[].op] | unique | length == 15' \
		'[.events[].time_ns] | . == sort' \
		'[.events[] | select(.path == "/scratch/data" and .op == "read") | [.page, .pages, .result]]
			== [("miss", "hit") as $result | range(0; 64; 16) | [., 16, $result]]' \
		'[.events[] | select(.path == "/scratch/log" and .cause and .op != "close") | [.cause, .size]]
			== [["fsync", 8192], ["range", 8192], ["dirty", 4096]]'
	amp dump "$SAMPLE" >text
	assert_match '^# context 893024ce30b9322b known_io: __libc_pread < scan < main < ' "$(<text)"
	assert_match '^0.631065578 known_io 78/78 read +893024ce30b9322b miss offset=0 size=65536 page=0 pages=16 latency_ns=11888467 /scratch/data$' "$(<text)"
	assert_eq "$(amp dump --no-stacks "$SAMPLE" | wc -l)" "$(jq '.events | length' events)"
}

test_csv_has_whole_rows_and_paths_stay_text() {
	copy_sample
	sed -i 's|/scratch/data$|=1+1\\x0a\\x1b[2J|' t.files
	amp dump --csv -o t.csv t
	assert_eq "$(stat -c %a t.csv)" 600
	assert_match '^time_ns,pid,tid,command,op,context,file,path,offset,size,page,pages,result,' "$(<t.csv)"
	assert_match ',"/scratch/odd, ""name""",' "$(<t.csv)"
	assert_eq "$(sed -E 's/"[^"]*"//g' t.csv | awk -F, '{ print NF }' | sort -u)" 21
	assert_fails grep -E ',"?=1' t.csv
	assert_fails grep $'\e' t.csv <(amp dump t)
}

test_companions_may_be_saved_by_an_editor() {
	copy_sample
	sed -i -e '1s/^/\xef\xbb\xbf/' -e 's/$/\r/' -e '2i# a note' t.bt t.files
	amp dump t | cmp - <(amp dump "$SAMPLE")
}

test_a_bad_trace_gets_one_line() {
	refused 1 'cannot open absent.dat' amp dump absent
	refused 1 'is not an AMP trace' amp dump "$PROFILE"
	copy_sample
	refused 1 't.bt' amp dump -o t.bt t
	truncate -s -1 t.dat
	refused 1 't.dat is truncated' amp dump t
	copy_sample
	sed -i '$d' t.files
	refused 1 't.files is truncated' amp dump t
	sed -i '1s/[0-9a-f]*$/1234/' t.files
	refused 1 't.files belongs to another trace' amp dump t
	rm t.files
	refused 1 't.files is missing' amp dump t
}

test_wrong_command_lines() {
	local line

	for line in '' '16' '0 t' 'many t' '16 t extra' '16 t --' '16 dir/' '-e some t' '-p x t' \
		'--context xyz t' '--hottest 65 t' '--sort disk t' '-d 0 t' '-a -p 1 t'; do
		# shellcheck disable=SC2086 # each line is several words
		refused 2 "amp trace --help" amptrace $line
	done
	for line in 'extra' '--sort size' '-n 0' '-d soon' '--on -- true' '--top x'; do
		# shellcheck disable=SC2086
		refused 2 "amp top --help" amp top $line
	done
}

test_a_kernel_without_amp_is_named() {
	[[ ! -e /proc/tracectl ]] || skip 'this kernel has AMP'
	refused 1 'this kernel has no AMP: /proc/tracectl is missing' amptrace 16 t -- touch ran
	refused 1 'this kernel has no AMP: /proc/amp_profile is missing' amp top
	assert_eq "$(echo t.* ran*)" 't.* ran*' 'files left behind'
}

test_a_saved_profile() {
	amp top --json --input "$PROFILE" >report
	assert_json report '.sample_period == 64 and .sampled == ["accesses", "hits"]' \
		'.contexts[0] | .context == "893024ce30b9322b" and .command == "known_io" and
			[.misses, .readahead, .disk_bytes] == [16, 48, 262144]'
	assert_match '^2db25fd21d1e5c59 +3712 +3712 +0 +0 +0 +0 B .* 2 +0.00 +known_io: ' \
		"$(amp top --input "$PROFILE" --sort accesses --top 1 | tail -n 1)"
	sed 's/^version: 1/version: 2/' "$PROFILE" >newer
	refused 1 'needs a newer amp' amp top --input newer
	refused 1 'is not a copy of /proc/amp_profile' amp top --input "$SAMPLE.bt"
}
