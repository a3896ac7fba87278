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
	assert_match '150 \(100-200, n=2\)' "$(bench --report --check --merge first --output second)"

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

test_bad_input_is_named() {
	assert_match "called 'rgg'" "$(assert_fails bench rgg 2>&1)"
	assert_match "not '3'" "$(assert_fails bench --scale 3 2>&1)"
	assert_match "not 'fast'" "$(assert_fails bench --modes stock,fast 2>&1)"
	assert_match 'nowhere holds no' "$(assert_fails bench --report --merge nowhere 2>&1)"
	add_trial newer cat stock classic 1 'version: 2'
	assert_match 'version 1' "$(assert_fails bench --report --output newer 2>&1)"
}
