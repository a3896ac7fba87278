# SPDX-License-Identifier: BSD-3-Clause
# Reads /proc/amp_partitions and /proc/vmstat. Prints counters for the host, adds the workloads'
# contexts to the file `contexts`, and keeps in the file `totals` what the next survey needs.

function value(key) {
	return match($0, " " key "=[0-9]+") ? substr($0, RSTART + length(key) + 2) + 0 : 0
}

# A count falls at a reset, or when a partition is forgotten. So sums err low, never high.
function growth(count, before) {
	return count > before ? count - before : 0
}

BEGIN {
	getline <totals
	close(totals)
	all_demoted = $1; last_demoted = $2; last_evicted = $3
}

$1 == "fault:" { fault = $0 }
$1 == "observe:" { observing = $2 == "yes" }
$1 == "evicted_pages:" { evicted = $2 }
$1 == "partition" && $2 != "default" {
	pages += value("pages")
	# Only these programs' data is known to be checked.
	if (/ comm=stress_/ && !observing)
		demoted += value("demoted")
	if (/ comm=(stress|fio)/ && !seen[$2]++)
		print $2 >>contexts
}
/^(pgsteal_file|pswpout|pgmigrate_success|thp_split_page|oom_kill) / { print "since-boot", $0 }

END {
	if (fault != "fault: none") {
		print "failed: AMP turned itself off: " fault >"/dev/stderr"
		exit 1
	}
	all_demoted += growth(demoted, last_demoted)
	printf "%.0f %.0f %.0f\n", all_demoted, demoted, evicted >totals
	printf "since-boot demoted_pages %.0f\n", all_demoted
	printf "add evicted_pages %.0f\n", growth(evicted, last_evicted)
	printf "peak partition_pages %.0f\n", pages
}
