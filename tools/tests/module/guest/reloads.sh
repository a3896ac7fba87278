# SPDX-License-Identifier: BSD-3-Clause
# The module comes and goes under I/O, on ext4 and XFS, while disks are unmounted.
# Debian's kernel has no KASAN, but can poison and check what is freed.
# vm: --disk ext4 --disk ext4 --disk xfs --kernel stock --module installed --append 'slub_debug=FZP page_poison=1 preempt=full'

# shellcheck source=../../support/module.sh
. "$REPO/tools/tests/support/module.sh"

readonly KMEMLEAK=/sys/kernel/debug/kmemleak
# A leak of one page in each of 200 rounds is over this.
readonly GROWTH_KIB=512
# In these, even a slow guest's readers get their verdicts. An odd period meets both LRUs.
readonly LONG_ROUND_EVERY=25 LONG_ROUND_SECONDS=40

# Of the memory that the module's tables come from, and that the readers leave alone.
tables_kib() {
	awk '$1 ~ /^(VmallocUsed|Percpu):/ { sum += $2 } END { print sum }' /proc/meminfo
}

test_rounds_of_load_auto_trace_and_unload() {
	local round before

	[[ ! -e $KMEMLEAK ]] || echo scan=off >$KMEMLEAK
	reload_round 1s
	before=$(tables_kib)
	start_churn /dev/vdb 12
	start_churn /dev/vdc 12
	for ((round = 0; round < ${ROUNDS:-200}; round++)); do
		if ((round % 2)); then echo y; else echo n; fi >/sys/kernel/mm/lru_gen/enabled
		echo "<4>round $round, $demoted pages demoted" >/dev/kmsg
		reload_round $((round % LONG_ROUND_EVERY ? 1 : LONG_ROUND_SECONDS))s
	done
	stop_churn
	echo "$round rounds, $demoted pages demoted, $(wc -l <unmounts) unmounts;" \
		"tables went from $before to $(tables_kib) KiB"
	assert_le 1 "$demoted" 'pages demoted'
	assert_eq "$(hooked_functions)" ''
	if [[ -e $KMEMLEAK ]]; then
		# An object counts as leaked once it is 5 s old, and unchanged over two scans.
		sleep 5
		echo scan >$KMEMLEAK
		echo scan >$KMEMLEAK
		assert_eq "$(<$KMEMLEAK)" '' leaks
	else
		assert_le "$(tables_kib)" $((before + GROWTH_KIB)) 'KiB of vmalloc and per-CPU memory'
	fi
}
