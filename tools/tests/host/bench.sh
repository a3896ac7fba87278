# SPDX-License-Identifier: BSD-3-Clause
# The benchmark's options and its report. Nothing here boots a guest.

bench() {
	"$REPO/scripts/bench" "$@"
}

# add_trial FOLDER WORKLOAD MODE LRU MIB [MORE_JSON]
add_trial() {
	mkdir -p "$1"
	jq -nc --arg workload "$2" --arg mode "$3" --arg lru "$4" "{version: 1, scale: 1, fs: \"ext4\",
		pressure: \"cgroup\", cpus: 1, throttled: false, \$workload, \$mode,
		lru: (\$lru | if . == \"\" then null else . end), read_kib: ($5 * 1024), ${6-}}" \
		>>"$1/trials.jsonl"
}

# report_on GROUP WORKLOAD: the report of the folder "run", for a workload of the test's own.
report_on() {
	printf '%s\t%s\t\t64\tone | two\n' "$2" "$1" |
		PYTHONPATH=$REPO/scripts/lib/bench /usr/bin/python3 -B -m report run run
	cat run/report.txt
}

# A copy of scripts/bench with three workloads, whose guests only write down how they are called.
make_dry_bench() {
	cp -r "$REPO/scripts" .
	touch image
	echo 'build/programs/%: ;' >Makefile
	echo 'cached_image() { echo image; }' >scripts/lib/bench/images.sh
	cat >scripts/lib/workloads.sh <<-'END'
		WORKLOADS=(calm noisy large ${REMEDY-}) WORKLOAD_GROUPS=(all)
		declare -A WORKLOAD_SETS=([peers]=calm)
		describe() {
			declare -gA this=([name]=$1 [group]=all [image]=files [noisy]=no [goal]= [limit]=1 [about]=)
			[[ $1 != noisy ]] || this[noisy]=yes
			[[ $1 != cure ]] || this+=([group]=all [remedy]=Cure [like]=calm)
			[[ $1 != large ]] || this+=([memory]=256 [vm]='--nodes 2')
		}
	END
	printf '#!/bin/sh\necho image\n' >scripts/kernel
	cat >scripts/vm <<-'END'
		#!/bin/bash
		echo "$LINUX $*" >>boots
		for job; do
			[[ $job =~ ^(.*):(.*):(classic)$ ]] || continue
			printf '{"workload":"%s","mode":"%s","lru":"%s",' "${BASH_REMATCH[@]:1}"
			printf '"elapsed_ms":1000,"cpu_us":500000,'
			[[ $job == *:stock:* ]] && echo '"read_kib":1024}' || echo '"read_kib":2048}'
		done
	END
}

test_trials_of_version_1_are_read() {
	mkdir old
	cp "$REPO/tools/tests/samples/trials-v1.jsonl" old/trials.jsonl
	assert_match '^\| cat +\| +140 \| +139 \| +2000 \| +2000 \| +749 \|$' \
		"$(bench --report --merge old --output new)"
}

test_runs_are_merged_and_judged_by_their_means() {
	add_trial first window stock classic 100
	add_trial second window stock classic 200
	add_trial second window auto classic 154
	assert_match '150 ±635 \(n=2\)' "$(bench --report --check --merge first --output second)"

	add_trial second window auto classic 158
	assert_fails bench --report --check --merge first --output second >report
	assert_match '^MISSED .*1\.04 \(window, classic\)' "$(<report)"
}

test_a_folder_named_twice_counts_once() {
	add_trial run cat stock classic 100
	bench --report --merge ./run --merge run/ --output run
	assert_eq "$(jq '.rows[0].cells["stock/classic"].runs' run/report.json)" 1
}

test_the_gap_is_measured_from_the_better_stock() {
	add_trial run postgres stock classic 900
	add_trial run postgres stock mglru 800
	add_trial run postgres auto classic 500
	add_trial run postgres sim-opt '' 400
	assert_match '^MISSED .*gap.*: 0\.75 ' "$(bench --report --output run)"
	assert_match '>56%<' "$(<run/reads.svg)"
}

# Student's t for 4 degrees of freedom is 2.776, and these have a standard error of 7.07.
test_several_runs_give_an_interval() {
	local mib

	for mib in 100 110 120 130 140; do
		add_trial run cat stock classic $mib "requests: $((mib * 10)), written_kib: 2048"
	done
	bench --report --output run >report
	assert_json run/report.json '.rows[0].cells["stock/classic"] |
		[.runs, .read_mib, .least_mib, .most_mib, .margins] ==
		[5, 120, 100, 140, {read_mib: 19.63, requests: 196.32, written_mib: 0}]'
	assert_match '^\| cat +\| +1200 ±196 \|$' "$(<report)"
	assert_match '^\| .cat.: cat 10 times .* \| 120 ±19.6 \(n=5\) \|$' "$(<run/report.md)"
}

test_requests_and_writes_count_as_harm() {
	add_trial run zipf stock classic 100 'requests: 100, written_kib: 102400'
	add_trial run zipf auto classic 90 'requests: 120, written_kib: 112640'
	add_trial run uniform stock classic 100 'requests: 100, written_kib: 8'
	add_trial run uniform auto classic 100 'requests: 100, written_kib: 40'
	assert_fails bench --report --check --output run >report
	assert_match '^met .*reads over stock' "$(<report)"
	assert_match '^MISSED .*requests.*: 1\.2 \(zipf, classic\)$' "$(<report)"
	assert_match '^MISSED .*written.*: 7 \(zipf, classic\)$' "$(<report)"
}

test_lookups_beside_a_loop_are_judged_by_their_own_requests() {
	add_trial run lookups-loop stock classic 100 'requests: 1000, lookup_requests: 100'
	add_trial run lookups-loop auto classic 80 'requests: 900, lookup_requests: 111'
	assert_match '^MISSED .*lookups beside a loop.*: 1\.11 ' "$(bench --report --output run)"
}

test_seeded_mixes_have_their_own_limit_and_chart() {
	add_trial run mix-1 stock classic 100 'requests: 100, written_kib: 0'
	add_trial run mix-1 auto classic 109 'requests: 111, written_kib: 2048'
	bench --report --output run mixes >report
	assert_match '^met .*reads over .*seeded mixes.*: 1\.09 ' "$(<report)"
	assert_match '^MISSED .*requests over .*seeded mixes.*: 1\.11 ' "$(<report)"
	assert_match '^MISSED .*written.*seeded mixes.*: 2 ' "$(<report)"
	assert_fails grep anywhere report
	assert_match '>Read requests<' "$(<run/mixes.svg)"
}

test_seeded_mixes_run_only_when_named() {
	assert_eq "$(bench --list mixes | wc -l)" 100
	assert_fails grep '^mix-' <(bench --list)
}

test_rows_across_cgroups_have_their_own_numbers_and_targets() {
	add_trial run siblings auto classic 111 'floor_kib: 102400, kept_percent: 95,
		victim_read_kib: 3072, victim_requests: 17'
	add_trial run siblings auto mglru 110 'floor_kib: 102400, kept_percent: 94'
	report_on cgroups siblings >report
	assert_match '^MISSED .*floor, across cgroups.*: 1\.11 \(siblings, classic\)$' "$(<report)"
	assert_match '^MISSED .*kept, across cgroups.*: 94 \(siblings, mglru\)$' "$(<report)"
	assert_match 'siblings +\| +3 \|$' "$(grep -A4 '^MiB: victim read' report)"
	assert_match 'siblings +\| +17 \|$' "$(grep -A4 '^Requests: victim' report)"
	assert_match 'one \\\| two' "$(<run/report.md)"
}

test_the_database_must_read_a_fifth_of_what_it_does_under_stock() {
	add_trial run services stock classic 900 'victim_read_kib: 102400'
	add_trial run services auto classic 825 'victim_read_kib: 25600'
	assert_match '^MISSED .*database.*: 0\.25 \(services, classic\)$' "$(report_on services services)"
}

test_the_two_kernels_are_compared_and_never_mixed() {
	add_trial full sqlite auto classic 200
	add_trial cheap sqlite auto classic 300 'kernel: "core"'
	assert_match '^\| sqlite, classic +\| +200 \| +300 \| +1\.50 \|$' \
		"$(bench --report --merge cheap --output full)"
	assert_json full/report.json '[.rows[].setting.kernel] == [null, "core"]'
}

test_the_sweep_is_drawn() {
	add_trial run sweep-50 auto mglru 1100
	add_trial run sweep-70 auto mglru 750
	bench --report --output run
	assert_match '>auto, MGLRU<' "$(<run/sweep.svg)"
}

test_the_number_of_runs_does_not_depend_on_their_results() {
	make_dry_bench
	scripts/bench --kernel core --lru classic --output run all
	assert_json run/report.json '[.rows[].cells[].runs] == [1, 1, 5, 5, 1, 1]' \
		'all(.rows[]; .setting.kernel == "core" and (.cells | keys) == ["auto/classic", "stock/classic"])'
}

test_a_workload_gets_the_machine_that_it_asks_for() {
	make_dry_bench
	scripts/bench --kernel image --modes stock --lru classic --repeats 1 --output run all
	assert_eq "$(wc -l <boots)" 2
	assert_match '--memory 1024 .*=false -- .* ext4 calm:stock:classic noisy:stock:classic$' "$(<boots)"
	assert_match '--memory 256 .* --nodes 2 -- .* ext4 large:stock:classic$' "$(<boots)"
}

test_timed_rows_meet_the_slow_disk_the_counter_the_next_linux_and_their_remedies() {
	make_dry_bench
	REMEDY=cure scripts/bench --timed --lru classic --output run peers >report
	assert_eq "$(wc -l <boots)" 3
	assert_match '^6.12 .*--throttle .* calm:stock:classic calm:auto:classic cure:stock:classic$' "$(<boots)"
	assert_match '^6.12 .*--icount .* ext4 calm:stock:classic calm:auto:classic$' "$(<boots)"
	assert_match '^7.3 .*--throttle .*PATIENCE=300 --module absent .* ext4 calm:stock:classic$' "$(<boots)"
	assert_match 'calm +\| +500 \| +500 \|$' "$(grep -A4 '^Millions of instructions' report)"
	assert_match 'calm +\| +50 \| +50 \|$' "$(grep -A4 'CPU was busy' report)"
	assert_match 'calm +\| +stock 7.3 \| +1 \|' "$(<report)"
	assert_match 'calm +\| +.Cure. \| +1 \|' "$(<report)"
}

test_a_slower_disk_is_a_setting_of_its_own() {
	make_dry_bench
	scripts/bench --timed --lru classic --no-report --output run calm
	scripts/bench --timed --slowdown 4 --lru classic --output run calm >report
	assert_match '--throttle 25000000,1000 ' "$(<boots)"
	assert_match '--throttle 6250000,250 ' "$(<boots)"
	assert_match 'disk of 25 MB/s and 1,000 requests' "$(<report)"
	assert_match 'disk of 6.25 MB/s and 250 requests' "$(<report)"
	assert_json run/report.json '[.rows[] | select(.setting.throttled) | .cells[].runs] == [1, 1, 1, 1]'
}

test_times_are_judged_against_the_better_stock() {
	local slow='throttled: true, elapsed_ms'

	add_trial run search stock classic 1 "$slow: 30000"
	add_trial run search stock mglru 1 "$slow: 23000"
	add_trial run search auto classic 1 "$slow: 10000"
	add_trial run ycsb-c stock classic 1 "$slow: 1000, operations_per_second: 100, p99_us: 9000"
	add_trial run ycsb-c stock mglru 1 "$slow: 1000, operations_per_second: 125, p99_us: 4000"
	add_trial run ycsb-c auto classic 1 "$slow: 1040, operations_per_second: 110, p99_us: 5000"
	add_trial run ycsb-c sim-auto '' 103
	add_trial run ycsb-c sim-best '' 100
	add_trial run jvm stock classic 1 'instructions: 100000000'
	add_trial run jvm auto classic 1 'instructions: 106000000'
	bench --report --output run >report
	assert_match '^MISSED .*file search.*: 2\.3 ' "$(<report)"
	assert_match '^MISSED .*throughput.*: 0\.88 ' "$(<report)"
	assert_match '^MISSED .*p99.*: 1\.25 ' "$(<report)"
	assert_match '^MISSED .*best online.*: 1\.03 ' "$(<report)"
	assert_match '^MISSED .*seconds over .*anywhere.*: 1\.04 \(ycsb-c, classic\)$' "$(<report)"
	assert_match '^MISSED .*instructions.*: 1\.06 \(jvm, classic\)$' "$(<report)"
}

# A copy of the scripts and pages, and in the folders "classic" and "mglru" a whole run.
make_run_to_publish() {
	local lru

	cp -r "$REPO"/{scripts,README.md} .
	install -D "$REPO/Documentation/evaluation.md" Documentation/evaluation.md
	bench --list manual | cut -d' ' -f1 >names
	for lru in classic mglru; do
		mkdir $lru
		jq -Rc --arg lru $lru '{version: 1, scale: 4, fs: "ext4", pressure: "cgroup", cpus: 1, $lru,
			kernel: "stock", commit: "abc1234", accelerator: "tcg", workload: .} +
			({mode: "stock", read_kib: 4096, requests: 10, elapsed_ms: 8000},
				{mode: "auto", read_kib: 1024, requests: 11, elapsed_ms: 2500}) |
			. + ({throttled: true}, {throttled: false, instructions: (1e9 + .requests * 1e8)})' \
			names >$lru/trials.jsonl
	done
}

publish() { scripts/bench --report --output run --publish "$@" manual; }

test_publishing_changes_only_what_is_between_the_markers() {
	outside() { cat "$1"/{README.md,Documentation/evaluation.md} | perl -0pe 's/<!--(\w+)-->.*?<!--\/\1-->//gs'; }
	make_run_to_publish
	publish --merge classic --merge mglru
	assert_match '^\| ripgrep.* \| 8 / 8 \| 2.5 / 2.5 \|$' "$(<README.md)"
	assert_match '^\| .jvm.: .* \| 2.5 / 2.5 \| -75 / -75 \| \+10 / \+10 \| \+5 / \+5 \|$' \
		"$(<Documentation/evaluation.md)"
	assert_match 'commit abc1234, with sizes divided by 4' "$(<Documentation/evaluation.md)"
	assert_eq "$(outside .)" "$(outside "$REPO")"
}

test_only_a_whole_run_of_one_commit_is_published() {
	make_run_to_publish
	assert_match 'missing for: rg ' "$(assert_fails publish --merge classic 2>&1)"
	sed -i '1s/abc1234/abc1234-dirty/' mglru/trials.jsonl
	assert_match 'abc1234, abc1234-dirty$' "$(assert_fails publish --merge classic --merge mglru 2>&1)"
	cmp README.md "$REPO/README.md"
}

# The workloads are read last, so theirs would win.
test_no_two_functions_share_a_name() {
	cat "$REPO"/scripts/{bench,lib/{common,trial,workloads}.sh,lib/bench/*.sh,workloads/*.sh} |
		grep -oE '^\w+\(\)' | grep -v '^make_file' | sort >names
	assert_match '^run_jobs' "$(<names)"
	assert_eq "$(uniq -d names)" ''
}

test_workloads_share_a_trace_only_on_one_disk() {
	local name

	# shellcheck source=../../../scripts/lib/workloads.sh
	. "$REPO/scripts/lib/workloads.sh"
	for name in "${WORKLOADS[@]}"; do
		describe "$name"
		echo "${this[work]} ${this[image]}"
	done >traces
	assert_match '^cat ' "$(sort traces | uniq -d)"
	assert_eq "$(sort -u traces | cut -d' ' -f1 | uniq -d)" ''
}

test_trials_that_an_editor_saved_are_read() {
	mkdir run
	sed -e '1s/^/\xef\xbb\xbf/' -e 's/$/\r\n\r/' "$REPO/tools/tests/samples/trials-v1.jsonl" \
		>run/trials.jsonl
	bench --report --output run
	assert_json run/report.json '[.rows[].cells[].runs] | add == 6'
}

test_bad_input_is_named() {
	assert_match "called 'rgg'" "$(assert_fails bench rgg 2>&1)"
	assert_match "not '3'" "$(assert_fails bench --scale 3 2>&1)"
	assert_match "not 'fast'" "$(assert_fails bench --modes stock,fast 2>&1)"
	assert_match 'nowhere holds no' "$(assert_fails bench --report --merge nowhere 2>&1)"
	assert_match 'policy .* no tracer' "$(assert_fails bench --kernel core --modes auto,policy 2>&1)"
	assert_match 'timed does not go with --throttle' "$(assert_fails bench --timed --throttle 2>&1)"
	assert_match 'slowdown needs --throttle' "$(assert_fails bench --slowdown 2 2>&1)"
	assert_match "not '0'" "$(assert_fails bench --throttle --slowdown 0 2>&1)"
	assert_match 'need --kernel stock' "$(assert_fails bench --instructions --kernel core 2>&1)"
	add_trial wrong cat stock classic 1
	add_trial wrong cat stock classic 1 'written_kib: "much"'
	assert_match 'trials.jsonl:2: written_kib' "$(assert_fails bench --report --output wrong 2>&1)"
	add_trial typo cat stock MGLRU 1
	assert_match "trials.jsonl:1: lru: .*'mglru'" "$(assert_fails bench --report --output typo 2>&1)"
	add_trial newer cat stock classic 1 'version: 2'
	assert_match 'version 1' "$(assert_fails bench --report --output newer 2>&1)"
}
